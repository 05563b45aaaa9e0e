"""Quaternions (w, x, y, z) and rotation matrices, with any leading axes."""

import numpy as np

from .arrays import Array, Floats, Quaternions, Vectors
from .vectors import cross

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def split(array: Array) -> list[Array]:
    """The components along the last axis."""
    return [array[..., index] for index in range(array.shape[-1])]


def join(*components: Array) -> Array:
    """The inverse of `split`, with each component contiguous in memory."""
    stacked = np.array(components)
    return stacked.transpose(*range(1, stacked.ndim), 0)


def multiply(a: Quaternions, b: Quaternions) -> Quaternions:
    (aw, ax, ay, az), (bw, bx, by, bz) = split(a), split(b)
    return join(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(q: Quaternions) -> Quaternions:
    signs: Floats = np.array([1.0, -1.0, -1.0, -1.0])
    return q * signs


def normalized(q: Quaternions) -> Quaternions:
    w, x, y, z = split(q)
    size: Floats = np.maximum(np.sqrt(w * w + x * x + y * y + z * z), 1e-300)
    return q / size[..., None]


def rotate(q: Quaternions, vectors: Vectors) -> Vectors:
    """(n, 3) vectors turned by (n, 4) quaternions."""
    twice = 2 * cross(q[:, 1:], vectors)
    return vectors + twice * q[:, :1] + cross(q[:, 1:], twice)


def about(axis: Vectors, angle: Floats) -> Quaternions:
    """Turns of `angle` radians about unit axes."""
    sine = np.sin(angle / 2)
    return join(np.cos(angle / 2), *(part * sine for part in split(axis)))


def blend(a: Quaternions, b: Quaternions, share: Floats | float) -> Quaternions:
    """The short way from `a` at 0 to `b` at 1."""
    weight = np.asarray(share)[..., None]
    side = np.where((a * b).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return normalized(a * (1 - weight) + b * side * weight)


def from_axes(x: Vectors, y: Vectors, z: Vectors) -> Quaternions:
    """The rotations that take the world's axes to these."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = split(x), split(y), split(z)
    wx, wy, wz = yz - zy, zx - xz, xy - yx
    sxy, sxz, syz = xy + yx, xz + zx, yz + zy
    # Each row below is the answer times one of its components; the largest is the most exact.
    ww, x2, y2, z2 = 1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz
    rows = [[ww, wx, wy, wz], [wx, x2, sxy, sxz], [wy, sxy, y2, syz], [wz, sxz, syz, z2]]
    later = np.maximum(y2, z2) > np.maximum(ww, x2)
    best = np.ravel(2 * later + (later & (z2 > y2) | ~later & (x2 > ww)))
    picks = best * best.size + np.arange(best.size)
    # The table is symmetric, so a component's values in the four rows are also a row.
    return normalized(join(*(np.array(row).take(picks).reshape(np.shape(ww)) for row in rows)))


def from_facing(forward: Vectors, up: Vectors) -> Quaternions:
    """The rotations that take +X to `forward` and +Z to `up`."""
    return from_axes(forward, cross(up, forward), up)


def from_matrix(matrix: Floats) -> Quaternions:
    """The rotation in (..., 3, 3) matrices, without their scale, shear or mirroring."""
    left, scales, right = np.linalg.svd(matrix)
    # An axis scaled to nothing may come out pointing either way, which is no mirroring.
    flat = scales[..., 2] <= 1e-7 * scales[..., 1]
    left[..., 2] *= np.where(flat, np.sign(np.linalg.det(left @ right)), 1.0)[..., None]
    nearest = left @ right
    nearest *= np.sign(np.linalg.det(nearest))[..., None, None]
    return from_axes(*split(nearest))


def to_matrix(q: Quaternions) -> Floats:
    """(..., 3, 3) matrices."""
    w, x, y, z = split(q)
    rows = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )
    return np.moveaxis(rows, (0, 1), (-2, -1))


def from_euler(angles: Floats, order: str = "XYZ") -> Quaternions:
    """(..., 3) radians about X, Y and Z, applied in the given order."""
    result = IDENTITY
    for axis in map("XYZ".index, order):
        result = multiply(about(np.eye(3)[axis], angles[..., axis]), result)
    return result
