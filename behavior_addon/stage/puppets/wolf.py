"""The wolf's bones and skin. It has the quadruped's back and legs, and so its gaits."""

import numpy as np

from ...space.arrays import Floats
from ..shapes import Shape, blend, block, centers, loft, normals, painted
from .quadruped import BACK_BONES, LEG_BONES, TRACK
from .rigging import Patch, both_sides, chain, graded, rigid, tube

_Y, _Z = (0, 1, 0), (0, 0, 1)
_CREAM = np.array([0.72, 0.68, 0.6])
_DARK = np.array([0.012, 0.012, 0.014])
_AMBER = np.array([0.9, 0.55, 0.05])

BONES = (
    *BACK_BONES,
    *chain(
        "Chest",
        "Neck UpperNeck Head",
        *((0, -0.38, 0.83), (0, -0.53, 0.9), (0, -0.68, 0.97), (0, -1.07, 0.9)),
    ),
    *chain("Hips", "Tail", (0, 0.5, 0.9), (0, 0.92, 0.46)),
    *chain("Head", "Ear.L", (0.075, -0.72, 1.05), (0.105, -0.73, 1.22)),
    *LEG_BONES,
)


def skin(color: Floats) -> list[Patch]:
    """A coat of the given color, with a dark saddle, and pale cheeks, belly and paws."""
    trunk = tube(
        10,
        (0, -0.52, 0.76, 0.07, 0.1),
        (0, -0.43, 0.76, 0.16, 0.22),
        (0, -0.27, 0.765, 0.19, 0.27),
        (0, -0.06, 0.76, 0.18, 0.235),
        (0, 0.14, 0.8, 0.145, 0.175),
        (0, 0.28, 0.82, 0.14, 0.15),
        (0, 0.44, 0.815, 0.14, 0.15),
        (0, 0.55, 0.8, 0.06, 0.08),
    )
    brush = tube(
        6,
        (0, 0.48, 0.91, 0.035, 0.035),
        (0, 0.62, 0.8, 0.07, 0.075),
        (0, 0.76, 0.65, 0.088, 0.098),
        (0, 0.86, 0.52, 0.06, 0.068),
        (0, 0.93, 0.41, 0, 0),
    )
    brush = painted(brush, blend(color, _DARK, centers(brush)[:, 2] < 0.54))
    return [
        graded(_coated(trunk, color), _Y, (-0.22, "Chest"), (0.02, "Spine"), (0.27, "Hips")),
        rigid(brush, "Tail"),
        *_head(color),
        *both_sides(*_features(color), *_foreleg(color), *_hind_leg(color)),
    ]


def _coated(shape: Shape, color: Floats) -> Shape:
    up = normals(shape)[:, 2]
    return painted(shape, blend(blend(color, color * 0.45, up > 0.7), _CREAM, 0.8 * (up < -0.55)))


def _head(color: Floats) -> list[Patch]:
    ruff = tube(
        8,
        (0, -0.28, 0.8, 0.12, 0.16),
        (0, -0.43, 0.84, 0.185, 0.225),
        (0, -0.57, 0.895, 0.17, 0.19),
        (0, -0.71, 0.96, 0.11, 0.115),
    )
    skull = tube(
        8,
        (0, -0.64, 0.97, 0.08, 0.08),
        (0, -0.72, 0.965, 0.155, 0.13),
        (0, -0.83, 0.965, 0.11, 0.108),
        (0, -0.9, 0.93, 0.06, 0.068),
        (0, -1.05, 0.905, 0.04, 0.045),
        (0, -1.085, 0.912, 0.022, 0.024),
    )
    coat = blend(color, _CREAM, normals(skull)[:, 2] < -0.1)
    skull = painted(skull, blend(coat, _DARK, centers(skull)[:, 1] < -1.05))
    stops = (-0.66, "UpperNeck"), (-0.5, "Neck"), (-0.32, "Chest")
    return [graded(_coated(ruff, color), _Y, *stops), rigid(skull, "Head")]


def _features(color: Floats) -> list[Patch]:
    root = [(0.135, -0.73, 1.02), (0.08, -0.66, 1.04), (0.02, -0.75, 1.07)]
    ear = loft(np.array([root, [(0.105, -0.73, 1.22)] * 3]))
    eye = block((0.024, 0.03, 0.018), (0.066, -0.855, 1.0))
    return [rigid(painted(ear, color * 0.6), "Ear.L"), rigid(painted(eye, _AMBER), "Head")]


def _foreleg(color: Floats) -> list[Patch]:
    leg = tube(
        6,
        (0.11, -0.33, 0.92, 0.04, 0.07),
        (0.125, -0.345, 0.77, 0.075, 0.125),
        (0.11, -0.29, 0.59, 0.06, 0.085),
        (TRACK, -0.29, 0.48, 0.048, 0.06),
        (TRACK, -0.305, 0.33, 0.04, 0.046),
        (TRACK, -0.3, 0.08, 0.036, 0.038),
    )
    stops = (0.29, "Hand.L"), (0.37, "Forearm.L"), (0.54, "Forearm.L"), (0.7, "UpperArm.L")
    leg = _socked(leg, color)
    return [graded(leg, _Z, *stops, (0.84, "Shoulder.L")), _paw(-0.365, "Finger.L", color)]


def _hind_leg(color: Floats) -> list[Patch]:
    leg = tube(
        6,
        (0.07, 0.38, 0.94, 0.04, 0.08),
        (0.1, 0.37, 0.81, 0.078, 0.16),
        (0.105, 0.32, 0.63, 0.068, 0.135),
        (0.095, 0.36, 0.5, 0.048, 0.075),
        (TRACK, 0.44, 0.385, 0.038, 0.05),
        (TRACK, 0.434, 0.31, 0.034, 0.04),
        (TRACK, 0.41, 0.08, 0.034, 0.036),
    )
    stops = (0.34, "Foot.L"), (0.44, "Shin.L"), (0.54, "Shin.L"), (0.7, "Thigh.L")
    leg = _socked(leg, color)
    return [graded(leg, _Z, *stops, (0.98, "Hips")), _paw(0.345, "Toe.L", color)]


def _socked(leg: Shape, color: Floats) -> Shape:
    return painted(leg, blend(color, _CREAM, 0.3 * (centers(leg)[:, 2] < 0.35)))


def _paw(tip: float, bone: str, color: Floats) -> Patch:
    """It stands flat, and tips over its front edge."""
    outline = np.array([(-0.6, -1), (0.6, -1), (1, 0), (0.6, 1), (-0.6, 1), (-1, 0)])
    sections = (0.0, 0.045, 0.045), (0.04, 0.056, 0.052), (0.105, 0.066, 0.034)
    rings = [
        [(TRACK + a * half, tip + back + b * half, z) for a, b in outline]
        for z, back, half in sections
    ]
    return rigid(painted(loft(np.array(rings)), blend(color, _CREAM, 0.45)), bone)
