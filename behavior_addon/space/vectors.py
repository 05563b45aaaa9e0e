"""Vector maths on (n, 3) arrays. Zero vectors never give NaN."""

import numpy as np

from .arrays import Array, Floats, Mask, Vectors, take

TINY = 1e-12
UP = np.array([0.0, 0.0, 1.0])


def stack(*components: Array) -> Vectors:
    return np.array(components).T


def zeros(count: int) -> Vectors:
    return np.zeros((3, count)).T


def dot(a: Vectors, b: Vectors) -> Floats:
    product = a * b
    return product[..., 0] + product[..., 1] + product[..., 2]


def cross(a: Vectors, b: Vectors) -> Vectors:
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return stack(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def length(a: Vectors) -> Floats:
    return np.sqrt(dot(a, a))


def scaled(a: Vectors, factor: Array | float) -> Vectors:
    return (a.T * factor).T if a.ndim == 2 else np.multiply.outer(a, factor).T


def where(mask: Mask, a: Vectors, b: Vectors) -> Vectors:
    return np.where(mask[:, None], a, b)


def unit(a: Vectors, fallback: Vectors | None = None, size: Floats | None = None) -> Vectors:
    """Directions. A zero vector stays zero, or takes the fallback. `size` is a known length."""
    size = length(a) if size is None else size
    result = scaled(a, 1 / np.maximum(size, TINY))
    if fallback is not None and (lost := size < 1e-9).any():
        return where(lost, fallback, result)
    return result


def limited(a: Vectors, most: Floats) -> Vectors:
    return scaled(a, np.minimum(1.0, most / np.maximum(length(a), TINY)))


def across(a: Vectors, direction: Vectors) -> Vectors:
    """The part of `a` at right angles to a unit direction."""
    return a - scaled(direction, dot(a, direction))


def flattened(a: Vectors, planar: Mask) -> Vectors:
    """`a` without its vertical part, in the rows that are planar."""
    if not planar.any():
        return a
    result = a.copy(order="F")
    result[:, 2] *= ~planar
    return result


def left_of(direction: Vectors) -> Vectors:
    """The level unit vector to the left; +Y for a vertical direction."""
    x, y, _ = direction.T
    return unit(stack(-y, x, np.zeros_like(x)), np.array([0.0, 1.0, 0.0]))


def mix(a: Vectors, b: Vectors, share: Floats) -> Vectors:
    """From `a` at 0 to `b` at 1, exactly at both ends."""
    return scaled(a, 1 - share) + scaled(b, share)


def turned(direction: Vectors, wanted: Vectors, most: Floats) -> Vectors:
    """Unit directions turned towards others by at most `most` radians; leftwards if opposite."""
    most = np.minimum(most, np.pi)
    cosine = np.cos(most)
    rows = np.flatnonzero(dot(direction, wanted) < cosine)
    if not len(rows):
        return wanted
    start = take(direction, rows)
    side = across(take(wanted, rows), start)
    size = length(side)
    side = unit(side, left_of(start) if size.min() < 1e-9 else None, size)
    reached = unit(scaled(start, cosine.take(rows)) + scaled(side, np.sin(most.take(rows))))
    result = wanted.copy(order="F")
    for component, part in zip(result.T, reached.T, strict=True):
        component[rows] = part
    return result


def transformed(points: Vectors, matrix: Floats) -> Vectors:
    """Points through a 4x4 matrix or directions through a 3x3, the same under any BLAS."""
    x, y, z = points.T
    result = stack(*(row[0] * x + row[1] * y + row[2] * z for row in matrix[:3]))
    return result + matrix[:3, 3] if len(matrix) == 4 else result
