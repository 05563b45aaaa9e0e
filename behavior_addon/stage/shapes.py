"""Triangle meshes as arrays: the primitives, and the few ways of building larger ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..space.arrays import Floats, Indices, Mask, Vectors
from ..space.vectors import UP, cross, dot, left_of, stack, unit


@dataclass(frozen=True)
class Shape:
    """A mesh that knows nothing of Blender."""

    vertices: Vectors  # (n, 3)
    triangles: Indices  # (t, 3), anticlockwise seen from outside
    colors: Floats | None = None  # (n, 3) linear RGB
    smooth: bool = False
    marked: Mask | None = None  # (t,) triangles that stay pale whatever the object's colour


def box() -> Shape:
    """The cube from -0.5 to 0.5, which the other primitives fill."""
    square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    return loft(np.array([[(x, y, z) for x, y in square] for z in (-0.5, 0.5)]))


def block(size: Sequence[float], at: Sequence[float]) -> Shape:
    """A box of a given size and centre."""
    cube = box()
    return replace(cube, vertices=cube.vertices * size + at)


def sphere() -> Shape:
    """A smooth ball."""
    return replace(globe(12, 24), smooth=True)


def globe(bands: int, sides: int) -> Shape:
    """A faceted ball, with so many bands from pole to pole."""
    angles = np.linspace(0, np.pi, bands + 1)
    return lathe([(np.sin(a) / 2, -np.cos(a) / 2) for a in angles], sides)


def cylinder() -> Shape:
    """A cylinder along Z."""
    return lathe([(0.5, -0.5), (0.5, 0.5)], 32)


def cone() -> Shape:
    """A cone with its tip at +Z."""
    return lathe([(0.5, -0.5), (0.0, 0.5)], 32)


def plane() -> Shape:
    """A square at z = 0, facing up."""
    corners = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
    return Shape(corners, fan(4))


def fan(corners: int) -> Indices:
    """The triangles of a convex polygon."""
    return np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])


def loft(rings: Floats) -> Shape:
    """A closed skin over (rings, sides, 3) convex outlines. An end ring may shrink to a point."""
    count, sides, _ = rings.shape
    index = np.arange(count * sides).reshape(count, sides)
    following = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], following[:-1], following[1:], index[1:]], axis=-1)
    # The diagonals change direction half way round, so that symmetric rings give a symmetric skin.
    quads[:, sides // 2 :] = np.roll(quads[:, sides // 2 :], 1, axis=-1)
    walls = quads[..., fan(4)].reshape(-1, 3)
    triangles = np.concatenate([index[0][fan(sides)[:, ::-1]], walls, index[-1][fan(sides)]])
    vertices, merged = _distinct(rings.reshape(-1, 3))
    triangles = merged[triangles]
    shape = Shape(vertices, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)])
    return shape if volume(shape) > 0 else replace(shape, triangles=shape.triangles[:, ::-1])


def lathe(profile: Sequence[tuple[float, float]], sides: int, turn: float = 0.0) -> Shape:
    """A closed solid from (radius, z) pairs spun about Z, starting `turn` radians from X."""
    angles = turn + np.arange(sides) * 2 * np.pi / sides
    x, y = np.cos(angles), np.sin(angles)
    return loft(np.array([stack(r * x, r * y, np.full(sides, z)) for r, z in profile]))


def wall(line: Vectors, sides: tuple[float, float], height: float, *, closed: bool) -> Shape:
    """A solid that stands on a polyline, between two distances to its left."""
    padded = np.pad(line, ((1, 1), (0, 0)), "wrap" if closed else "edge")
    left = left_of(unit(padded[2:] - padded[:-2]))
    near, far = (line + side * left for side in sides)
    rings = np.stack([near, far, far + height * UP, near + height * UP], axis=1)
    return loft(np.concatenate([rings, rings[:1]]) if closed else rings)


def join(*shapes: Shape) -> Shape:
    """One flat-shaded shape from several, with colors if they all have them."""
    starts = np.cumsum([0] + [len(shape.vertices) for shape in shapes[:-1]])
    colors = [shape.colors for shape in shapes if shape.colors is not None]
    return Shape(
        np.concatenate([shape.vertices for shape in shapes]),
        np.concatenate([s.triangles + start for s, start in zip(shapes, starts, strict=True)]),
        np.concatenate(colors) if len(colors) == len(shapes) else None,
    )


def paired(shape: Shape) -> Shape:
    """A shape together with its mirror image across x = 0."""
    image = Shape(shape.vertices * (-1, 1, 1), shape.triangles[:, ::-1], shape.colors)
    return join(shape, image)


def painted(shape: Shape, colors: Floats) -> Shape:
    """One (3,) color, or (t, 3) by triangle. Vertices split where colors meet, for crisp edges."""
    by_corner = np.repeat(np.broadcast_to(colors, shape.triangles.shape), 3, axis=0)
    corners = shape.vertices[shape.triangles.ravel()]
    rows, merged = _distinct(np.hstack([corners, by_corner.clip(0, 1)]))
    return Shape(rows[:, :3], merged.reshape(-1, 3), rows[:, 3:])


def blend(start: Floats, end: Floats, share: Floats | Mask | float) -> Floats:
    """Colors from `start` at 0 to `end` at 1, one for each share."""
    result: Floats = start + (end - start) * np.clip(share, 0, 1)[..., None]
    return result


def centers(shape: Shape) -> Vectors:
    """The middle of each triangle."""
    result: Vectors = shape.vertices[shape.triangles].mean(axis=1)
    return result


def normals(shape: Shape) -> Vectors:
    """The way each triangle faces."""
    a, b, c = shape.vertices[shape.triangles.T]
    return unit(cross(b - a, c - a))


def volume(shape: Shape) -> float:
    """What a closed shape holds; negative if it is inside out."""
    a, b, c = shape.vertices[shape.triangles.T]
    return float(dot(a, cross(b, c)).sum() / 6)


def _distinct(rows: Floats) -> tuple[Floats, Indices]:
    """The different rows, and where each of the given ones is among them."""
    # Rounding lets sin(pi) meet zero.
    distinct, merged = np.unique(rows.round(9) + 0.0, axis=0, return_inverse=True)
    return distinct, merged.ravel()
