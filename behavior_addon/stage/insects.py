"""An ant. Like a creature, it faces -Y with +Z up, and its largest dimension is 1."""

from dataclasses import replace

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from .bodies import Creature
from .shapes import Shape, globe, join, loft, painted, paired

_FLOOR = -0.14
_HIP = 0.07  # how far from the middle a leg starts to swing
# Each is a size and a centre: the head, thorax, waist and gaster.
_SEGMENTS = (
    ((0.19, 0.21, 0.15), (0, -0.24, 0.04)),
    ((0.12, 0.28, 0.13), (0, -0.02, 0.03)),
    ((0.06, 0.08, 0.09), (0, 0.135, 0.03)),
    ((0.24, 0.35, 0.22), (0, 0.325, 0.03)),
)
# Hip, knee and foot, from front to back.
_LEGS = (
    ((0.03, -0.08, 0), (0.17, -0.15, 0.09), (0.27, -0.28, _FLOOR)),
    ((0.03, -0.02, 0), (0.2, -0.01, 0.1), (0.36, 0.03, _FLOOR)),
    ((0.03, 0.04, 0), (0.19, 0.14, 0.11), (0.33, 0.37, _FLOOR)),
)
_FEELER = ((0.04, -0.3, 0.08), (0.14, -0.36, 0.13), (0.17, -0.5, 0.05))
_JAW = ((0.05, -0.31, 0.01), (0.055, -0.37, 0.0), (0.01, -0.41, 0.0))


def ant(color: Floats | None) -> Creature:
    """An ant with a pinched waist and elbowed feelers, that runs on three legs at a time."""
    main = np.full(3, 0.5) if color is None else color
    shades = (0.8, 1.3, 1.0, 0.5)
    trunk = [painted(_egg(*x), main * shade) for x, shade in zip(_SEGMENTS, shades, strict=True)]
    head = [paired(painted(_limb(np.array(x), 0.012), main * 0.5)) for x in (_FEELER, _JAW)]
    legs = [paired(painted(_limb(np.array(x), 0.016), main * 0.6)) for x in _LEGS]
    parts = [*trunk, *head, *legs]
    shape = join(*parts)
    # The middle leg of one side steps with the front and hind legs of the other.
    turn = np.repeat([0] * (len(parts) - 3) + [1, -1, 1], [len(x.vertices) for x in parts])
    x, y, _ = shape.vertices.T
    swing = turn * np.sign(x) * np.maximum(np.abs(x) - _HIP, 0)
    still, length = np.zeros_like(x), np.ptp(y)
    strokes = v.stack(still, -0.35 * swing, still), v.stack(still, still, 0.08 * swing)
    colors = None if color is None else shape.colors
    return Creature(replace(shape, vertices=shape.vertices / length, colors=colors), strokes, 5.0)


def _egg(size: tuple[float, ...], at: tuple[float, ...]) -> Shape:
    ball = globe(6, 8)
    return replace(ball, vertices=ball.vertices[:, [0, 2, 1]] * (1, -1, 1) * size + at)


def _limb(joints: Vectors, radius: float) -> Shape:
    """A square tube through three joints, that tapers towards the last."""
    along = v.unit(np.gradient(joints, axis=0))
    left = v.left_of(along)
    up = v.cross(along, left)
    outline = np.stack([left, up, -left, -up], axis=1) * np.array([1, 1, 0.6])[:, None, None]
    return loft(joints[:, None] + radius * outline)
