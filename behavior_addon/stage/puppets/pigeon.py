"""The pigeon, which flies and walks. Its wings span 1 unit, and its origin is at its feet."""

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats, Vectors
from ..shapes import Shape, blend, block, centers, loft, normals, painted
from .birds import fly, fold_wings, glide
from .curves import keyed, swell, wave
from .posing import Amount, Poser, turning
from .rigging import SIDES, Patch, both_sides, chain, graded, rigid, tube
from .strides import Sole, Stride

SPAN, WALK_SPEED = 0.66, 0.33  # metres, and metres a second
_HIP = 0.035  # from the middle to each leg
_BACK = np.array([0.0, 1.0, 0.0])
_CORAL = np.array([0.7, 0.14, 0.12])
_SHEEN = np.array([0.03, 0.16, 0.12])
_WHITE = np.array([0.85, 0.85, 0.85])
_ORANGE = np.array([0.9, 0.3, 0.02])

BONES = (
    *chain(
        None, "Body Neck Head", (0, 0, 0.17), (0, -0.11, 0.185), (0, -0.22, 0.22), (0, -0.3, 0.21)
    ),
    *chain("Body", "Tail", (0, 0.13, 0.175), (0, 0.35, 0.175)),
    *chain(
        "Body",
        "Shoulder.L Wing.L MidWing.L WingTip.L",
        *((0.02, -0.04, 0.19), (0.072, -0.095, 0.215), (0.2, -0.09, 0.25)),
        *((0.31, -0.07, 0.26), (0.5, 0.09, 0.235)),
    ),
    *chain(
        "Body",
        "Thigh.L Shin.L Foot.L",
        *((_HIP, 0.0, 0.13), (_HIP, 0.05, 0.075), (_HIP, 0, 0.01), (_HIP, -0.055, 0.005)),
    ),
)


def skin(color: Floats) -> list[Patch]:
    """Plumage of the given color, with a dark head, a green neck, and barred wings and tail."""
    dark = color * 0.16
    trunk = tube(
        8,
        (0, -0.155, 0.17, 0.035, 0.035),
        (0, -0.115, 0.168, 0.078, 0.078),
        (0, -0.04, 0.162, 0.094, 0.092),
        (0, 0.06, 0.165, 0.078, 0.074),
        (0, 0.15, 0.174, 0.045, 0.036),
        (0, 0.21, 0.175, 0.02, 0.01),
    )
    is_rump = (centers(trunk)[:, 1] > 0.06) & (normals(trunk)[:, 2] > 0.5)
    trunk = painted(trunk, blend(color * 0.8, _WHITE, 0.6 * is_rump))
    tail = tube(
        4,
        (0, 0.12, 0.178, 0.045, 0.02),
        (0, 0.3, 0.175, 0.085, 0.011),
        (0, 0.35, 0.175, 0.07, 0.005),
    )
    tail = painted(tail, blend(color * 0.7, dark, centers(tail)[:, 1] > 0.3))
    eye = block((0.01, 0.013, 0.013), (0.032, -0.245, 0.232))
    return [
        graded(trunk, (0, 1, 0), (0.08, "Body"), (0.2, "Tail")),
        rigid(tail, "Tail"),
        *_head(color),
        *both_sides(_wing(color, dark), rigid(painted(eye, _ORANGE), "Head"), *_leg(color)),
    ]


def _head(color: Floats) -> list[Patch]:
    neck = tube(
        8,
        (0, -0.08, 0.178, 0.068, 0.068),
        (0, -0.15, 0.197, 0.056, 0.056),
        (0, -0.22, 0.22, 0.034, 0.034),
    )
    skull = tube(
        6,
        (0, -0.188, 0.222, 0.016, 0.016),
        (0, -0.21, 0.223, 0.038, 0.038),
        (0, -0.245, 0.223, 0.037, 0.037),
        (0, -0.272, 0.216, 0.013, 0.014),
        (0, -0.282, 0.214, 0.009, 0.01),
        (0, -0.312, 0.204, 0, 0),
    )
    feathers = blend(color * 0.45, _WHITE, centers(skull)[:, 1] < -0.272)
    skull = painted(skull, blend(feathers, color * 0.1, centers(skull)[:, 1] < -0.282))
    neck = painted(neck, blend(color * 0.5, _SHEEN, 0.7))
    return [graded(neck, (0, 1, 0), (-0.15, "Neck"), (-0.08, "Body")), rigid(skull, "Head")]


def _wing(color: Floats, dark: Floats) -> Patch:
    ribs = (  # x, z, and the y of the leading and trailing edges
        (0.05, 0.21, -0.11, 0.1),
        (0.16, 0.24, -0.135, 0.095),
        (0.2, 0.25, -0.14, 0.09),
        (0.23, 0.253, -0.137, 0.09),
        (0.27, 0.257, -0.13, 0.09),
        (0.3, 0.26, -0.12, 0.09),
        (0.4, 0.252, -0.06, 0.1),
        (0.5, 0.235, 0.08, 0.1),
    )
    rings = [
        [(x, front, z), (x, front + 0.3 * (back - front), z + 0.014), (x, back, z)]
        for x, z, front, back in ribs
    ]
    wing: Shape = loft(np.array(rings))
    band = np.digitize(centers(wing)[:, 0], (0.2, 0.23, 0.27, 0.3, 0.4))
    above = np.array([color * 1.25, dark, color * 1.25, dark, color * 0.7, dark * 2])[band]
    below = blend(color, _WHITE, 0.6 * (band < 5))
    wing = painted(wing, blend(above, below, normals(wing)[:, 2] < 0))
    return graded(wing, (1, 0, 0), (0.14, "Wing.L"), (0.26, "MidWing.L"), (0.37, "WingTip.L"))


def _leg(color: Floats) -> list[Patch]:
    thigh = tube(5, (_HIP, -0.005, 0.135, 0.03, 0.036), (_HIP, 0.05, 0.072, 0.01, 0.011))
    shin = tube(4, (_HIP, 0.051, 0.078, 0.009, 0.009), (_HIP, 0, 0.009, 0.008, 0.008))
    ankle = np.array([(_HIP - 0.009, 0, 0), (_HIP + 0.009, 0, 0), (_HIP, 0, 0.016)])
    toes = [
        loft(np.array([ankle, [(_HIP + aside, y, 0)] * 3]))
        for aside, y in ((-0.024, -0.045), (0, -0.055), (0.028, -0.045), (0, 0.03))
    ]
    return [
        rigid(painted(thigh, color * 0.8), "Thigh.L"),
        rigid(painted(shin, _CORAL), "Shin.L"),
        *(rigid(painted(toe, _CORAL), "Foot.L") for toe in toes),
    ]


def clips(skeleton: Skeleton) -> list[Recording]:
    return [
        _tucked(fly(skeleton, 0.25, 44)).recording("Fly"),
        _tucked(glide(skeleton, 2.0)).recording("Glide"),
        *(clip(skeleton) for clip in (_flare, _idle, _peck, _walk)),
    ]


def _tucked(poser: Poser) -> Poser:
    for side, _ in SIDES:
        poser.turn(f"Thigh.{side}", 42)
        poser.turn(f"Shin.{side}", 78)
        poser.turn(f"Foot.{side}", 55)
    return poser


def _flare(skeleton: Skeleton) -> Recording:
    """Stands on its tail and beats against the air, with its feet reaching for the perch."""
    poser = fly(skeleton, 0.25, 45)
    poser.move(ahead=-0.02, up=0.012)
    poser.turn("Body", -48)
    poser.turn("Neck", 14)
    poser.turn("Head", 48)
    poser.turn("Tail", 22)
    for side, _ in SIDES:
        poser.turn(f"Thigh.{side}", 15)
        poser.orient(f"Foot.{side}", turning(-10))
    return poser.recording("Flare")


def _idle(skeleton: Skeleton) -> Recording:
    """Looks about in jerks."""
    poser = _upright(skeleton, 3.0)
    phase = poser.phase
    look = keyed(phase, (0.15, 0), (0.19, 1), (0.42, 1), (0.47, -0.9), (0.75, -0.9), (0.79, 0))
    poser.move(up=-0.002 * swell(2 * phase % 1, 0, 1))
    poser.turn("Tail", 12 * swell(phase, 0.55, 0.63))
    poser.orient("Head", turning(4, 8 * look, 45 * look))
    return _standing(poser, "Idle")


def _peck(skeleton: Skeleton) -> Recording:
    """Tips forwards, and strikes twice at the level of its feet."""
    poser = _upright(skeleton, 1.0)
    bow = keyed(poser.phase, (0.03, 0), (0.3, 1), (0.43, 0.7), (0.55, 1), (0.92, 0))
    poser.move(up=-0.012 * bow)
    poser.turn("Body", 37 * bow)
    poser.turn("Neck", 58 * bow)
    poser.turn("Tail", -14 * bow)
    poser.orient("Head", turning(4 + 62 * bow))
    return _standing(poser, "Peck")


def _walk(skeleton: Skeleton) -> Recording:
    """With each step the head darts ahead, and then waits for the body."""
    seconds = 0.4
    poser = _upright(skeleton, seconds)
    phase = poser.phase
    poser.move(left=0.003 * wave(phase, 0.3), up=-0.004 + 0.002 * wave(phase, 0.3, 2))
    poser.turn("Body", 6, 0, 3 * wave(phase))
    poser.turn("Neck", 6 + 17 * wave(phase, 0.1, 2) + 4 * wave(phase, 0.04, 4))
    poser.turn("Tail", 0, 0, 7 * wave(phase, 0.1))
    poser.orient("Head", turning(6))
    sole = Sole(np.array([0, 0.03, -0.01]) * SPAN, np.array([0, -0.055, -0.01]) * SPAN)
    rocking, swing = ((0.7, 0.0), (1.5, 25.0)), ((0.5, 0.0, 0.02, 25.0),)
    stride = Stride(WALK_SPEED * seconds, 0.6, 0.038, rocking, swing)
    for (side, _), lands in zip(SIDES, (0, 0.5), strict=True):
        _stand(poser, side, *stride.track(sole, phase - lands))
    return poser.recording("Walk")


def _upright(skeleton: Skeleton, seconds: float) -> Poser:
    poser = Poser(skeleton, seconds)
    fold_wings(poser)
    poser.turn("Body", -20)
    poser.turn("Neck", -32)
    poser.turn("Tail", 4)
    return poser


def _standing(poser: Poser, name: str) -> Recording:
    for side, _ in SIDES:
        _stand(poser, side, np.zeros(3), 0)
    return poser.recording(name)


def _stand(poser: Poser, side: str, offset: Vectors, pitch: Amount) -> None:
    foot = f"Foot.{side}"
    poser.reach(f"Thigh.{side}", f"Shin.{side}", foot, poser.rest(foot) + offset, _BACK)
    poser.orient(foot, turning(pitch))
