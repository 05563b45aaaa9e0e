"""The mannequin's legs, and its idling, walking and running on the spot."""

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats, Vectors
from .curves import ramp, wave
from .mannequin import HEEL
from .posing import Amount, Poser, turned, turning
from .rigging import SIDES, mirrored
from .strides import Sole, Stride

WALK_SPEED, RUN_SPEED = 1.3, 3.5  # metres a second
_FORWARD = np.array([0.0, -1.0, 0.0])


def clips(skeleton: Skeleton) -> list[Recording]:
    return [_idle(skeleton), _walk(skeleton), _run(skeleton)]


def sole_of(poser: Poser) -> Sole:
    ankle = poser.rest("Foot.L")
    return Sole(HEEL - ankle, poser.rest("Toe.L") - ankle)


def set_foot(
    poser: Poser, side: str, offset: Vectors, pitch: Amount = 0.0, toe: Amount = 0.0
) -> None:
    """Put an ankle at an offset from rest. The foot's and the toe's pitch are from level."""
    foot, ahead = f"Foot.{side}", turned(turning(0.5 * pitch), _FORWARD)
    poser.reach(f"Thigh.{side}", f"Shin.{side}", foot, poser.rest(foot) + offset, ahead)
    poser.orient(foot, turning(pitch))
    poser.orient(f"Toe.{side}", turning(toe))


def standing(poser: Poser, name: str) -> Recording:
    """Finish a clip in which both feet stay flat where they are."""
    poser.move(ahead=0.025, up=-0.004)
    for side, _ in SIDES:
        poser.turn(f"Forearm.{side}", -6)
        set_foot(poser, side, np.zeros(3))
    return poser.recording(name)


def _idle(skeleton: Skeleton) -> Recording:
    """Two breaths, and a shift of weight to each side."""
    poser = Poser(skeleton, 6.0)
    sway, breath = wave(poser.phase, 0.25), (1 - wave(poser.phase, 0, 2)) / 2
    poser.move(left=0.022 * sway, ahead=0.005 * breath, up=-0.003 * sway**2)
    poser.turn("Hips", 0, -1.8 * sway, 1.5 * sway)
    poser.turn("Spine", -0.6 * breath, 1.4 * sway)
    poser.turn("Chest", -1.6 * breath, 1.2 * sway, -sway)
    poser.turn("Neck", 1.2 * breath)
    poser.turn("Head", 0.6 * breath, -0.8 * sway, 4 * sway * breath)
    for side, _ in SIDES:
        poser.turn(f"Shoulder.{side}", roll=-2 * breath)
        poser.turn(f"UpperArm.{side}", 2 * breath, 1.5 * breath)
        poser.turn(f"Forearm.{side}", -2 * breath)
    return standing(poser, "Idle")


def _walk(skeleton: Skeleton) -> Recording:
    """The left heel strikes at the start."""
    seconds = 16 / 15
    poser = Poser(skeleton, seconds)
    phase = poser.phase
    poser.move(left=0.02 * wave(phase, 0.28), up=-0.028 + 0.016 * wave(phase, 0.27, 2))
    poser.turn("Hips", 2, -3 * wave(phase, 0.16), -6 * wave(phase))
    poser.turn("Spine", 0.5, 2.2 * wave(phase, 0.16), 5 * wave(phase, 0.01))
    poser.turn("Chest", 0.8 * wave(phase, 0.1, 2), 1.4 * wave(phase, 0.2), 6 * wave(phase, 0.03))
    poser.turn("Neck", 1, 0, -2.5 * wave(phase, 0.04))
    poser.orient("Head", turning(1 + 0.8 * wave(phase, 0.17, 2), 0, wave(phase, 0.1)))
    stride = Stride(
        WALK_SPEED * seconds,
        duty=0.6,
        ahead=0.315,
        rocking=((-0.08, -23), (0.17, 0), (0.45, 0), (0.81, 17), (1.12, 62)),
        swing=((0.3, -0.25, 0.135, 46), (0.62, 0.1, 0.05, 6)),
    )
    for side, sign in SIDES:
        own = phase + (1 - sign) / 4
        _step(poser, side, stride, own, mirrored((-0.015, 0, 0), sign))
        poser.turn(f"Shoulder.{side}", yaw=2.5 * wave(own, 0.03))
        poser.turn(f"UpperArm.{side}", 3 + 17 * wave(own, 0.03), -1)
        poser.turn(f"Forearm.{side}", -15 + 12 * wave(own, 0.09))
        poser.turn(f"Hand.{side}", 7 * wave(own, 0.17))
    return poser.recording("Walk")


def _run(skeleton: Skeleton) -> Recording:
    """The left foot lands at the start."""
    seconds = 0.7
    poser = Poser(skeleton, seconds)
    phase = poser.phase
    poser.move(left=0.01 * wave(phase, 0.18), up=-0.05 - 0.03 * wave(phase, 0.13, 2))
    poser.turn("Hips", 8, -3.5 * wave(phase, 0.14), -7 * wave(phase, 0.9))
    poser.turn("Spine", 1 + wave(phase, 0.18, 2), 2.5 * wave(phase, 0.14), 8 * wave(phase, 0.9))
    poser.turn("Chest", 1.2 * wave(phase, 0.22, 2), 1.5 * wave(phase, 0.2), 10 * wave(phase, 0.92))
    poser.turn("Neck", -2, 0, -5 * wave(phase, 0.92))
    poser.orient("Head", turning(3 + 1.5 * wave(phase, 0.27, 2), 0, 1.5 * wave(phase)))
    stride = Stride(
        RUN_SPEED * seconds,
        duty=2 / 7,
        ahead=0.235,
        rocking=((-0.15, -14), (0.16, 0), (0.38, 0), (1.45, 76)),
        swing=(
            (0.17, -0.5, 0.27, 80),
            (0.4, -0.3, 0.37, 78),
            (0.64, 0.08, 0.22, 24),
            (0.86, 0.31, 0.085, -8),
        ),
    )
    for side, sign in SIDES:
        own = phase + (1 - sign) / 4
        _step(poser, side, stride, own, mirrored((-0.03, 0, 0), sign))
        poser.turn(f"Shoulder.{side}", roll=-2, yaw=4 * wave(own, 0.92))
        poser.turn(f"UpperArm.{side}", yaw=-14 + 8 * wave(own, 0.92))
        poser.turn(f"UpperArm.{side}", 8 + 33 * wave(own, 0.92), -5)
        poser.turn(f"Forearm.{side}", -84 + 15 * wave(own, 0.97))
        poser.turn(f"Hand.{side}", 7 * wave(own, 0.07), 10)
    return poser.recording("Run")


def _step(poser: Poser, side: str, stride: Stride, phase: Floats, inwards: Vectors) -> None:
    offset, pitch = stride.track(sole_of(poser), phase)
    # The toes stay flat under a raised heel, and straighten once they are off the ground.
    toe = pitch - np.maximum(pitch, 0) * (1 - ramp(stride.swung(phase), 0, 0.45))
    set_foot(poser, side, offset + inwards, pitch, toe)
