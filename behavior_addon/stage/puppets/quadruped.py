"""The quadruped's bones and skin: a deer, 1 m tall at the shoulder."""

import numpy as np

from ...space.arrays import Floats
from ..shapes import Shape, blend, block, centers, loft, normals, painted
from .rigging import Patch, both_sides, chain, graded, rigid, tube

_Y, _Z = (0, 1, 0), (0, 0, 1)
_CREAM = np.array([0.85, 0.78, 0.65])
_DARK = np.array([0.02, 0.015, 0.012])
TRACK = 0.09  # from the middle to each hoof

BACK_BONES = chain(
    None, "Hips Spine Chest", (0, 0.36, 0.86), (0, 0.14, 0.86), (0, -0.1, 0.85), (0, -0.38, 0.83)
)
LEG_BONES = (
    *chain(
        "Chest",
        "Shoulder.L UpperArm.L Forearm.L Hand.L Finger.L",
        *((TRACK, -0.32, 0.96), (TRACK, -0.39, 0.77), (TRACK, -0.27, 0.6)),
        *((TRACK, -0.305, 0.33), (TRACK, -0.3, 0.085), (TRACK, -0.365, 0.0)),
    ),
    *chain(
        "Hips",
        "Thigh.L Shin.L Foot.L Toe.L",
        *((TRACK, 0.36, 0.85), (TRACK, 0.24, 0.61), (TRACK, 0.44, 0.39)),
        *((TRACK, 0.41, 0.085), (TRACK, 0.345, 0.0)),
    ),
)
BONES = (
    *BACK_BONES,
    *chain(
        "Chest",
        "Neck UpperNeck Head",
        *((0, -0.38, 0.83), (0, -0.54, 1.03), (0, -0.62, 1.26), (0, -0.89, 1.19)),
    ),
    *chain("Hips", "Tail", (0, 0.5, 0.92), (0, 0.62, 0.78)),
    *chain("Head", "Ear.L", (0.045, -0.615, 1.31), (0.15, -0.585, 1.44)),
    *LEG_BONES,
)


def skin(color: Floats) -> list[Patch]:
    """A coat of the given color, pale below, with dark hooves."""
    pale = blend(color, _CREAM, 0.8)
    trunk = tube(
        10,
        (0, -0.5, 0.79, 0.05, 0.07),
        (0, -0.43, 0.795, 0.115, 0.155),
        (0, -0.3, 0.795, 0.145, 0.21),
        (0, -0.1, 0.78, 0.165, 0.2),
        (0, 0.08, 0.79, 0.16, 0.18),
        (0, 0.25, 0.825, 0.14, 0.155),
        (0, 0.4, 0.835, 0.135, 0.15),
        (0, 0.5, 0.83, 0.1, 0.115),
        (0, 0.54, 0.83, 0.04, 0.055),
    )
    is_pale = (normals(trunk)[:, 2] < -0.6) | (centers(trunk)[:, 1] > 0.5)
    trunk = painted(trunk, blend(_dark_backed(trunk, color), pale, is_pale))
    tail = tube(
        6, (0, 0.48, 0.94, 0.025, 0.02), (0, 0.575, 0.87, 0.045, 0.03), (0, 0.62, 0.76, 0, 0)
    )
    return [
        graded(trunk, _Y, (-0.22, "Chest"), (0.02, "Spine"), (0.27, "Hips")),
        rigid(painted(tail, blend(color * 0.6, _CREAM, normals(tail)[:, 2] < 0)), "Tail"),
        *_head(color, pale),
        *both_sides(*_features(color, pale), *_foreleg(color), *_hind_leg(color)),
    ]


def _dark_backed(shape: Shape, color: Floats) -> Floats:
    return blend(color, color * 0.7, normals(shape)[:, 2] > 0.85)


def _head(color: Floats, pale: Floats) -> list[Patch]:
    neck = tube(
        8,
        (0, -0.31, 0.75, 0.05, 0.06),
        (0, -0.385, 0.84, 0.1, 0.14),
        (0, -0.475, 0.945, 0.08, 0.108),
        (0, -0.54, 1.04, 0.063, 0.08),
        (0, -0.585, 1.15, 0.053, 0.065),
        (0, -0.625, 1.27, 0.05, 0.058),
    )
    neck = painted(neck, blend(color, pale, normals(neck)[:, 1] < -0.7))
    skull = tube(
        8,
        (0, -0.565, 1.275, 0.03, 0.035),
        (0, -0.61, 1.27, 0.066, 0.072),
        (0, -0.69, 1.255, 0.072, 0.08),
        (0, -0.77, 1.225, 0.046, 0.056),
        (0, -0.86, 1.197, 0.032, 0.038),
        (0, -0.89, 1.193, 0.02, 0.022),
    )
    coat = blend(color, pale, normals(skull)[:, 2] < -0.5)
    skull = painted(skull, blend(coat, _DARK, centers(skull)[:, 1] < -0.865))
    stops = (1.02, "Neck"), (1.29, "UpperNeck")
    return [graded(neck, (0, -0.5, 0.85), *stops), rigid(skull, "Head")]


def _features(color: Floats, pale: Floats) -> list[Patch]:
    root, tip = np.array([0.04, -0.615, 1.3]), np.array([0.155, -0.585, 1.445])
    outline = np.array([(0.8, -0.2, -0.6), (0, 0.8, 0), (-0.8, -0.2, 0.6)])
    widths = (0, 0.015), (0.5, 0.048), (1, 0)
    ear = loft(np.array([root + (tip - root) * at + outline * half for at, half in widths]))
    eye = block((0.02, 0.026, 0.022), (0.058, -0.71, 1.275))
    return [
        rigid(painted(ear, blend(color * 0.7, pale, normals(ear)[:, 1] < -0.6)), "Ear.L"),
        rigid(painted(eye, _DARK), "Head"),
    ]


def _foreleg(color: Floats) -> list[Patch]:
    leg = tube(
        6,
        (0.08, -0.33, 0.93, 0.03, 0.05),
        (0.1, -0.345, 0.78, 0.058, 0.105),
        (0.098, -0.29, 0.61, 0.046, 0.068),
        (TRACK, -0.288, 0.5, 0.034, 0.046),
        (TRACK, -0.302, 0.37, 0.022, 0.026),
        (TRACK, -0.305, 0.33, 0.027, 0.032),
        (TRACK, -0.304, 0.29, 0.019, 0.022),
        (TRACK, -0.3, 0.12, 0.017, 0.02),
        (TRACK, -0.3, 0.08, 0.023, 0.027),
    )
    stops = (0.29, "Hand.L"), (0.37, "Forearm.L"), (0.54, "Forearm.L"), (0.7, "UpperArm.L")
    leg = _stockinged(leg, color)
    return [graded(leg, _Z, *stops, (0.84, "Shoulder.L")), _hoof(-0.365, "Finger.L", color)]


def _hind_leg(color: Floats) -> list[Patch]:
    leg = tube(
        6,
        (0.07, 0.38, 0.95, 0.035, 0.07),
        (0.095, 0.37, 0.82, 0.068, 0.145),
        (0.1, 0.32, 0.64, 0.055, 0.115),
        (0.094, 0.35, 0.52, 0.036, 0.06),
        (TRACK, 0.42, 0.43, 0.023, 0.032),
        (TRACK, 0.445, 0.385, 0.026, 0.038),
        (TRACK, 0.436, 0.33, 0.019, 0.025),
        (TRACK, 0.413, 0.12, 0.017, 0.021),
        (TRACK, 0.41, 0.08, 0.023, 0.027),
    )
    stops = (0.34, "Foot.L"), (0.44, "Shin.L"), (0.54, "Shin.L"), (0.7, "Thigh.L")
    leg = _stockinged(leg, color)
    return [graded(leg, _Z, *stops, (0.98, "Hips")), _hoof(0.345, "Toe.L", color)]


def _stockinged(leg: Shape, color: Floats) -> Shape:
    return painted(leg, blend(color, color * 0.6, centers(leg)[:, 2] < 0.35))


def _hoof(tip: float, bone: str, color: Floats) -> Patch:
    """It stands flat, and tips over its front edge."""
    outline = np.array([(-0.5, -1), (0.5, -1), (1, 0.2), (0.6, 1), (-0.6, 1), (-1, 0.2)])
    sections = (0.0, 0.034, 0.034), (0.04, 0.046, 0.025), (0.1, 0.068, 0.02)
    rings = [
        [(TRACK + 0.8 * a * half, tip + back + b * half, z) for a, b in outline]
        for z, back, half in sections
    ]
    shape = loft(np.array(rings))
    return rigid(painted(shape, blend(color * 0.6, _DARK, centers(shape)[:, 2] < 0.04)), bone)
