"""The mannequin's bones and skin: a figure 1.75 m tall, standing at ease."""

import numpy as np

from ...space.arrays import Floats
from ..shapes import Shape, blend, block, centers, loft, painted
from .rigging import Patch, both_sides, chain, graded, rigid, tube

HEEL = (0.09, 0.065, 0.0)  # the back edge of the left sole
_Y, _Z = (0, 1, 0), (0, 0, 1)
_WOOD = np.array([0.72, 0.47, 0.28])
_DARK = np.array([0.025, 0.02, 0.02])

BONES = (
    *chain(
        None,
        "Hips Spine Chest Neck Head",
        *((0, 0, 0.95), (0, 0, 1.06), (0, 0, 1.23), (0, 0.01, 1.47), (0, 0, 1.56), (0, 0, 1.75)),
    ),
    *chain(
        "Chest",
        "Shoulder.L UpperArm.L Forearm.L Hand.L",
        *((0.03, 0.005, 1.43), (0.182, 0.01, 1.405), (0.22, 0.025, 1.125)),
        *((0.24, -0.005, 0.875), (0.245, -0.02, 0.72)),
    ),
    *chain(
        "Hips",
        "Thigh.L Shin.L Foot.L Toe.L",
        *((0.09, 0, 0.92), (0.09, -0.025, 0.5), (0.09, 0, 0.08)),
        *((0.09, -0.13, 0.02), (0.09, -0.2, 0.02)),
    ),
)


def skin(color: Floats) -> list[Patch]:
    """A wooden figure in a shirt of the given color, with darker trousers."""
    trousers = color * 0.2 + 0.025
    return [
        _trunk(color, trousers),
        *_head(),
        *both_sides(*_arm(color), _leg(trousers), _shoe(), *_features()),
    ]


def _trunk(shirt: Floats, trousers: Floats) -> Patch:
    shape = tube(
        12,
        (0, 0.005, 0.83, 0.05, 0.05),
        (0, 0.01, 0.9, 0.16, 0.1),
        (0, 0.008, 0.99, 0.162, 0.108),
        (0, 0.0, 1.09, 0.138, 0.096),
        (0, -0.004, 1.2, 0.15, 0.106),
        (0, -0.006, 1.32, 0.172, 0.12),
        (0, 0.004, 1.41, 0.19, 0.1),
        (0, 0.01, 1.455, 0.172, 0.07),
        (0, 0.012, 1.495, 0.055, 0.05),
    )
    shape = painted(shape, blend(trousers, shirt, centers(shape)[:, 2] > 0.99))
    return graded(shape, _Z, (1.0, "Hips"), (1.13, "Spine"), (1.3, "Chest"))


def _head() -> list[Patch]:
    neck = tube(8, (0, 0.014, 1.46, 0.05, 0.05), (0, 0.002, 1.58, 0.044, 0.046))
    skull = tube(
        10,
        (0, -0.035, 1.515, 0.03, 0.035),
        (0, -0.022, 1.55, 0.062, 0.07),
        (0, -0.012, 1.6, 0.077, 0.09),
        (0, -0.008, 1.66, 0.082, 0.098),
        (0, -0.006, 1.71, 0.068, 0.082),
    )
    hair = tube(
        10,
        (0, 0.045, 1.585, 0.052, 0.04),
        (0, 0.02, 1.645, 0.086, 0.088),
        (0, -0.004, 1.695, 0.087, 0.106),
        (0, -0.004, 1.73, 0.068, 0.084),
        (0, -0.004, 1.75, 0.03, 0.04),
    )
    bridge = [(0, -0.095, 1.655), (0.018, -0.09, 1.595), (-0.018, -0.09, 1.595)]
    nose = loft(np.array([bridge, [(0, -0.128, 1.603)] * 3]))
    return [
        graded(painted(neck, _WOOD), _Z, (1.46, "Neck"), (1.64, "Head")),
        rigid(painted(skull, _WOOD), "Head"),
        rigid(painted(nose, _WOOD), "Head"),
        rigid(painted(hair, _DARK * (3, 2, 1)), "Head"),
    ]


def _features() -> list[Patch]:
    eye = block((0.018, 0.02, 0.018), (0.034, -0.09, 1.645))
    return [rigid(painted(eye, _DARK), "Head")]


def _arm(shirt: Floats) -> list[Patch]:
    arm = tube(
        8,
        (0.172, 0.01, 1.452, 0.025, 0.032),
        (0.183, 0.01, 1.42, 0.052, 0.058),
        (0.196, 0.013, 1.35, 0.053, 0.057),
        (0.214, 0.022, 1.18, 0.042, 0.045),
        (0.22, 0.025, 1.125, 0.04, 0.043),
        (0.225, 0.018, 1.06, 0.041, 0.043),
        (0.239, -0.003, 0.89, 0.028, 0.031),
    )
    hand = tube(
        6,
        (0.239, -0.003, 0.9, 0.02, 0.027),
        (0.245, -0.011, 0.82, 0.021, 0.047),
        (0.242, -0.016, 0.76, 0.016, 0.043),
        (0.232, -0.02, 0.715, 0.009, 0.026),
    )
    thumb = tube(4, (0.238, -0.025, 0.855, 0.018, 0.02), (0.228, -0.074, 0.79, 0.011, 0.011))
    return [
        graded(painted(arm, shirt), _Z, (1.07, "Forearm.L"), (1.18, "UpperArm.L")),
        rigid(painted(hand, _WOOD), "Hand.L"),
        rigid(painted(thumb, _WOOD), "Hand.L"),
    ]


def _leg(trousers: Floats) -> Patch:
    shape = tube(
        8,
        (0.082, 0.006, 0.98, 0.068, 0.08),
        (0.088, 0.002, 0.87, 0.086, 0.098),
        (0.09, -0.012, 0.72, 0.077, 0.086),
        (0.09, -0.022, 0.56, 0.059, 0.064),
        (0.09, -0.025, 0.5, 0.056, 0.062),
        (0.09, -0.016, 0.44, 0.054, 0.06),
        (0.09, -0.003, 0.34, 0.055, 0.063),
        (0.09, 0.002, 0.085, 0.037, 0.042),
    )
    stops = (0.44, "Shin.L"), (0.56, "Thigh.L"), (0.84, "Thigh.L"), (1.0, "Hips")
    return graded(painted(shape, trousers), _Z, *stops)


def _shoe() -> Patch:
    """Its sole is flat, and creases under the ball of the foot."""
    x, heel, _ = HEEL
    outline = np.array([(-1, 0), (1, 0), (1, 0.5), (0.55, 1), (-0.55, 1), (-1, 0.5)])
    sections = (
        (heel, 0.028, 0.07),
        (0.03, 0.04, 0.1),
        (-0.04, 0.043, 0.098),
        (-0.13, 0.05, 0.052),
        (-0.18, 0.043, 0.04),
        (-0.205, 0.024, 0.026),
    )
    rings = [[(x + a * half, y, b * top) for a, b in outline] for y, half, top in sections]
    shape: Shape = painted(loft(np.array(rings)), _DARK)
    return graded(shape, _Y, (-0.13, "Toe.L"), (-0.05, "Foot.L"))
