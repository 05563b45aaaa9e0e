"""The bird and the hawk: the plain creatures' bodies, on bones. Their wings span 1 unit."""

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats
from .. import creatures
from ..shapes import Shape, loft, painted
from .curves import keyed, swell, wave
from .posing import Amount, Poser, turning
from .rigging import SIDES, Bone, Patch, both_sides, chain, graded, parted, rigid, tube

BIRD_SPAN, HAWK_SPAN = 0.36, 1.2  # metres
_WING = "Shoulder.L Wing.L MidWing.L WingTip.L"
_HORN = np.array([0.5, 0.25, 0.06])
_PERCH = -0.185  # the level of the bird's soles


def _body(beak: float, tail: float) -> list[Bone]:
    return [
        *chain(None, "Body Head", (0, 0, 0), (0, -0.14, 0.012), (0, beak, 0.012)),
        *chain("Body", "Tail", (0, 0.09, 0), (0, tail, 0)),
    ]


BIRD_BONES = (
    *_body(-0.33, 0.33),
    *chain(
        "Body",
        _WING,
        *((0.01, -0.05, 0), (0.05, -0.11, 0.025), (0.19, -0.1, 0.075)),
        *((0.3, -0.08, 0.085), (0.5, 0.125, 0.045)),
    ),
    *chain(
        "Body",
        "Thigh.L Shin.L Foot.L",
        *((0.032, 0.0, -0.04), (0.032, 0.045, -0.105), (0.032, 0, -0.175), (0.032, -0.06, -0.18)),
    ),
)
HAWK_BONES = (
    *_body(-0.277, 0.3),
    *chain(
        "Body",
        _WING,
        *((0.01, -0.05, 0), (0.04, -0.08, 0.02), (0.19, -0.08, 0.06)),
        *((0.31, -0.07, 0.072), (0.5, -0.05, 0.1)),
    ),
)


def bird_skin(color: Floats) -> list[Patch]:
    x = 0.032
    thigh = tube(5, (x, -0.005, -0.035, 0.026, 0.032), (x, 0.045, -0.108, 0.008, 0.009))
    shin = tube(4, (x, 0.046, -0.102, 0.008, 0.008), (x, 0, -0.177, 0.007, 0.007))
    ankle = np.array([(x - 0.008, 0, _PERCH), (x + 0.008, 0, _PERCH), (x, 0, _PERCH + 0.015)])
    toes = [
        loft(np.array([ankle, [(x + aside, y, _PERCH)] * 3]))
        for aside, y in ((-0.025, -0.05), (0, -0.065), (0.028, -0.05), (0, 0.04))
    ]
    leg = [
        rigid(painted(thigh, color * 0.45 + 0.45), "Thigh.L"),
        rigid(painted(shin, _HORN), "Shin.L"),
        *(rigid(painted(toe, _HORN), "Foot.L") for toe in toes),
    ]
    return [*_feathered(creatures.bird(color).shape), *both_sides(*leg)]


def hawk_skin(color: Floats) -> list[Patch]:
    return _feathered(creatures.hawk(color).shape)


def bird_clips(skeleton: Skeleton) -> list[Recording]:
    clips = []
    for name, poser in (("Fly", fly(skeleton, 0.3, 44)), ("Glide", glide(skeleton, 2.0))):
        for side, _ in SIDES:
            poser.turn(f"Thigh.{side}", 42)
            poser.turn(f"Shin.{side}", 78)
            poser.turn(f"Foot.{side}", 55)
        clips.append(poser.recording(name))
    return [*clips, _idle(skeleton), _peck(skeleton)]


def hawk_clips(skeleton: Skeleton) -> list[Recording]:
    return [fly(skeleton, 0.5, 30).recording("Fly"), glide(skeleton, 4.0).recording("Glide")]


def _feathered(shape: Shape) -> list[Patch]:
    patches = []
    for side, sign in SIDES:
        wing, shape = parted(shape, sign * shape.vertices[:, 0] > 0.2)
        stops = (0.13, f"Wing.{side}"), (0.25, f"MidWing.{side}"), (0.36, f"WingTip.{side}")
        patches.append(graded(wing, (sign, 0, 0), *stops))
    spine = (-0.19, "Head"), (-0.09, "Body"), (0.06, "Body"), (0.2, "Tail")
    return [*patches, graded(shape, (0, 1, 0), *spine)]


def fly(skeleton: Skeleton, seconds: float, beat: float) -> Poser:
    """From the top of the stroke. Wings push down spread, and come up with their tips trailing."""
    poser = Poser(skeleton, seconds)
    # The downstroke takes the longer.
    phase = poser.phase - 0.025 * (1 - wave(poser.phase))
    tucked = swell((phase - 0.4) % 1, 0, 0.7)
    poser.move(up=0.0008 * beat * poser.rest_tip("WingTip.L")[0] * wave(phase, 0.55))
    poser.turn("Body", -2 + 2 * wave(phase, 0.1))
    poser.turn("Head", 2 - 2 * wave(phase, 0.1))
    poser.turn("Tail", 6 * wave(phase, 0.25))
    for side, _ in SIDES:
        poser.turn(f"Wing.{side}", 9 * wave(phase, 0.25), 8 - beat * wave(phase), -8 * tucked)
        poser.turn(f"MidWing.{side}", 0, 4 - 0.45 * beat * wave(phase, 0.17), 0.5 * beat * tucked)
        poser.turn(f"WingTip.{side}", 0, -0.4 * beat * wave(phase, 0.25), 0.3 * beat * tucked)
    return poser


def glide(skeleton: Skeleton, seconds: float) -> Poser:
    """Rocks on spread wings, with its head level and its tail trimming."""
    poser = Poser(skeleton, seconds)
    phase = poser.phase
    poser.turn("Body", roll=3 * wave(phase, 0.25))
    poser.turn("Head", 4, -3 * wave(phase, 0.25), 7 * wave(phase, 0.4))
    poser.turn("Tail", 2 * wave(phase, 0.1, 2), -8 * wave(phase, 0.1))
    for side, sign in SIDES:
        poser.turn(f"Wing.{side}", sign * wave(phase), 6 + 2 * wave(phase, 0, 2))
        poser.turn(f"MidWing.{side}", 0, 2 * wave(phase, 0.07, 2), 2 * sign * wave(phase, 0.2))
        poser.turn(f"WingTip.{side}", roll=-3 + 2.5 * wave(phase, 0.12, 3))
    return poser


def _idle(skeleton: Skeleton) -> Recording:
    """Looks about in jerks, and flicks its tail."""
    poser = Poser(skeleton, 3.0)
    phase = poser.phase
    look = keyed(phase, (0.15, 0), (0.19, 1), (0.42, 1), (0.47, -0.9), (0.75, -0.9), (0.79, 0))
    poser.move(up=-0.001 * swell(2 * phase % 1, 0, 1))
    poser.turn("Tail", 20 * swell(phase, 0.55, 0.63))
    poser.turn("Head", 0, 10 * look, 35 * look)
    return _perched(poser, "Idle", 0)


def _peck(skeleton: Skeleton) -> Recording:
    """Bows, and strikes twice at the level of its feet."""
    poser = Poser(skeleton, 1.0)
    keys = (0.05, 0), (0.3, 1), (0.42, 0.72), (0.52, 1), (0.9, 0)
    bow = keyed(poser.phase, *keys)
    poser.move(up=-0.012 * bow)
    poser.turn("Head", -12 * bow)
    poser.turn("Tail", -6 * bow)
    return _perched(poser, "Peck", 46 * bow)


def fold_wings(poser: Poser) -> None:
    """Wings lie along the back, scaled down as overlapping feathers would make them."""
    for side, sign in SIDES:
        poser.turn(f"Shoulder.{side}", 32, 0, 16)
        poser.orient(f"Wing.{side}", turning(0, 58 * sign) @ turning(0, 14 * sign, 79 * sign))
        poser.turn(f"MidWing.{side}", 0, 10, 12)
        poser.turn(f"WingTip.{side}", 0, -10, -26)
        poser.shrink(f"Wing.{side}", 0.6)


def _perched(poser: Poser, name: str, bow: Amount) -> Recording:
    fold_wings(poser)
    poser.turn("Body", -24 + bow)
    poser.turn("Head", 24)
    poser.turn("Tail", 8)
    for side, _ in SIDES:
        foot = f"Foot.{side}"
        poser.reach(f"Thigh.{side}", f"Shin.{side}", foot, poser.rest(foot), np.array([0, 1.0, 0]))
        poser.orient(foot, turning())
    return poser.recording(name)
