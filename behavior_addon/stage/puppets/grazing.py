"""The clips of the quadruped and the wolf. Gaits are on the spot, from the left hind's landing."""

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats, Vectors
from ...space.vectors import length
from .curves import keyed, ramp, swell, wave
from .posing import Amount, Poser, turning
from .rigging import SIDES, mirrored
from .strides import Sole, Stride

WALK_SPEED, TROT_SPEED, RUN_SPEED = 0.9, 2.4, 6.0  # metres a second
_BACK = np.array([0.0, 1.0, 0.0])


def clips(skeleton: Skeleton) -> list[Recording]:
    return [_idle(skeleton), _graze(skeleton), _walk(skeleton), _trot(skeleton), _run(skeleton)]


def wolf_clips(skeleton: Skeleton) -> list[Recording]:
    """The same gaits on the same legs, with a tail that streams behind and is never raised."""
    return [_idle(skeleton), _walk(skeleton), _trot(skeleton, tail=22), _run(skeleton, tail=42)]


def _idle(skeleton: Skeleton) -> Recording:
    """Breathes, and looks to each side."""
    poser = Poser(skeleton, 5.0)
    phase = poser.phase
    look = keyed(phase, (0.08, 0), (0.2, 1), (0.42, 1), (0.58, -0.8), (0.8, -0.8), (0.95, 0))
    poser.move(left=0.008 * wave(phase, 0.3), up=-0.005 + 0.003 * wave(phase, 0, 2))
    poser.turn("Neck", 1.5 * wave(phase, 0.1, 2), 0, 8 * look)
    poser.turn("UpperNeck", yaw=10 * look)
    poser.turn("Head", -4 * look**2, 0, 16 * look)
    return _standing(poser, "Idle")


def _graze(skeleton: Skeleton) -> Recording:
    """Keeps its muzzle in the grass, and tugs at it."""
    poser = Poser(skeleton, 4.0)
    phase = poser.phase
    tug = wave(phase, 0, 6) * (0.6 + 0.4 * wave(phase, 0.2, 2))
    poser.move(ahead=-0.02 + 0.008 * wave(phase), up=-0.008)
    poser.turn("Hips", 3)
    poser.turn("Spine", 2)
    poser.turn("Chest", 3)
    poser.turn("Neck", 95 + 1.5 * wave(phase, 0.1, 2), 0, 9 * wave(phase, 0.25))
    poser.turn("UpperNeck", 28 + tug)
    poser.orient("Head", turning(54 + 5 * tug, 0, 16 * wave(phase, 0.3)))
    return _standing(poser, "Graze")


def _walk(skeleton: Skeleton) -> Recording:
    """A lateral sequence: left hind, left fore, right hind, right fore."""
    poser = Poser(skeleton, 1.0)
    phase = poser.phase
    poser.move(left=0.008 * wave(phase, 0.3), up=-0.026 + 0.009 * wave(phase, 0.32, 2))
    poser.turn("Hips", 0.2 + 1.4 * wave(phase, 0.32, 2), -2 * wave(phase, 0.25), -3 * wave(phase))
    poser.turn("Spine", 0, 1.5 * wave(phase, 0.25), 3.5 * wave(phase))
    poser.turn("Chest", 0, -1.5 * wave(phase, 0.55), 2 * wave(phase, 0.8))
    poser.turn("Neck", 16 + 3 * wave(phase, 0.42, 2), 0, -2 * wave(phase, 0.85))
    poser.orient("Head", turning(6 + 2 * wave(phase, 0.5, 2)))
    poser.turn("Tail", 4 * wave(phase, 0.45, 2), 12 * wave(phase, 0.2))
    rocking = (0.65, 0.0), (1.3, 70.0)
    fore = Stride(WALK_SPEED, 0.65, 0.24, rocking, ((0.35, -0.2, 0.11, 85), (0.72, 0.15, 0.07, 28)))
    hind = Stride(WALK_SPEED, 0.65, 0.31, rocking, ((0.35, -0.14, 0.09, 70), (0.72, 0.2, 0.05, 22)))
    _stride(poser, fore, hind, (0.25, 0.75), (0, 0.5))
    return poser.recording("Walk")


def _trot(skeleton: Skeleton, tail: float = 35) -> Recording:
    """Diagonal pairs, with a moment in the air between them."""
    seconds = 0.6
    poser = Poser(skeleton, seconds)
    phase, metres = poser.phase, TROT_SPEED * seconds
    poser.move(up=-0.04 - 0.018 * wave(phase, 0.2, 2))
    poser.turn("Hips", 0.5 * wave(phase, 0.1, 2), -2 * wave(phase, 0.2), -2 * wave(phase))
    poser.turn("Spine", 0, 2 * wave(phase, 0.2), 2 * wave(phase))
    poser.turn("Chest", 0, 1.5 * wave(phase, 0.2), 1.5 * wave(phase))
    poser.turn("Neck", 10 + 2.5 * wave(phase, 0.27, 2))
    poser.orient("Head", turning(1.5 * wave(phase, 0.35, 2)))
    poser.turn("Tail", tail - 9 * wave(phase, 0.32, 2), 6 * wave(phase, 0.2))
    rocking, duty = ((0.55, 0.0), (1.4, 75.0)), 5 / 12
    fore = Stride(metres, duty, 0.24, rocking, ((0.33, -0.2, 0.17, 100), (0.7, 0.19, 0.14, 48)))
    hind = Stride(metres, duty, 0.3, rocking, ((0.33, -0.24, 0.15, 80), (0.7, 0.2, 0.11, 35)))
    _stride(poser, fore, hind, (0.5, 0), (0, 0.5))
    return poser.recording("Trot")


def _run(skeleton: Skeleton, tail: float = 95) -> Recording:
    """A rotary gallop. The back stretches after the hind legs push, and arches as they gather."""
    seconds = 0.5
    poser = Poser(skeleton, seconds)
    phase, metres = poser.phase, RUN_SPEED * seconds
    arch = wave(phase, 0.88)
    poser.move(
        ahead=0.02 * arch, up=-0.04 + 0.04 * wave(phase, 0.68) + 0.012 * wave(phase, 0.87, 2)
    )
    poser.turn("Hips", -9 * arch + 6 * wave(phase, 0.66))
    poser.turn("Spine", 9 * arch)
    poser.turn("Chest", 7 * arch)
    poser.orient("Neck", turning(26 + 6 * wave(phase, 0.68)))
    poser.orient("Head", turning(-2 + 3 * wave(phase, 0.8)))
    poser.turn("Tail", tail + 16 * wave(phase, 0.9))
    rocking = (0.45, 0.0), (1.6, 85.0)
    fore = Stride(
        metres,
        0.2,
        0.28,
        rocking,
        (
            (0.16, -0.46, 0.2, 95),
            (0.42, -0.15, 0.3, 135),
            (0.68, 0.27, 0.29, 55),
            (0.87, 0.41, 0.16, 0),
        ),
    )
    hind = Stride(
        metres,
        0.2,
        0.34,
        rocking,
        (
            (0.18, -0.52, 0.24, 100),
            (0.42, -0.3, 0.29, 110),
            (0.68, 0.22, 0.24, 50),
            (0.87, 0.47, 0.11, 0),
        ),
    )
    for side, _ in SIDES:
        poser.turn(f"Ear.{side}", -40 + 6 * wave(phase, 0.9))
    _stride(poser, fore, hind, (17 / 30, 14 / 30), (0, 0.1), straddle=0.03)
    return poser.recording("Run")


def _standing(poser: Poser, name: str) -> Recording:
    """On four flat hooves, with a flick of the tail and of each ear."""
    phase = poser.phase
    flick = swell(phase, 0.6, 0.8)
    poser.turn("Tail", 18 * flick, 28 * flick * wave(phase, 0, 12))
    for side, sign in SIDES:
        twitch = swell(phase, 0.33 - 0.15 * sign, 0.43 - 0.15 * sign)
        poser.turn(f"Ear.{side}", -25 * twitch, 0, 30 * twitch)
        _foreleg(poser, side, np.zeros((len(phase), 3)), 0, 0)
        _hind_leg(poser, side, np.zeros((len(phase), 3)), 0)
    return poser.recording(name)


def _stride(
    poser: Poser,
    fore: Stride,
    hind: Stride,
    fore_lands: tuple[float, float],
    hind_lands: tuple[float, float],
    straddle: float = 0.0,
) -> None:
    """Move all four legs, given the phases at which the left and right of each pair land.

    The hind hooves go `straddle` metres outwards and the fore inwards, so that they can pass.
    """
    tip = poser.rest_tip("Toe.L") - poser.rest("Toe.L")
    sole = Sole(tip + 0.068 * _BACK, tip)
    for (side, sign), first, second in zip(SIDES, fore_lands, hind_lands, strict=True):
        offset, pitch = fore.track(sole, poser.phase - first)
        fold = _folding(fore.swung(poser.phase - first), max(up for _, _, up, _ in fore.swing))
        outwards = mirrored((straddle, 0, 0), sign)
        _foreleg(poser, side, offset - outwards, pitch, fold)
        offset, pitch = hind.track(sole, poser.phase - second)
        _hind_leg(poser, side, offset + outwards, pitch)


def _folding(swung: Floats, lift: float) -> Floats:
    """Degrees of bend in the wrist, which is straight whenever it bears weight."""
    return (20 + 340 * lift) * (ramp(swung, 0, 0.45) - ramp(swung, 0.48, 0.95))


def _foreleg(poser: Poser, side: str, offset: Vectors, pitch: Amount, fold: Amount) -> None:
    """The shoulder blade swings with the leg."""
    hoof = f"Finger.{side}"
    poser.turn(f"Shoulder.{side}", 60 * offset[:, 1])
    poser.turn(f"Hand.{side}", fold)
    poser.reach(f"UpperArm.{side}", f"Forearm.{side}", hoof, poser.rest(hoof) + offset, _BACK)
    poser.orient(hoof, turning(pitch))


def _hind_leg(poser: Poser, side: str, offset: Vectors, pitch: Amount) -> None:
    """The hock bends with the knee, as the tendons of a hoofed animal make it."""
    thigh, hoof = f"Thigh.{side}", f"Toe.{side}"
    target = poser.rest(hoof) + offset
    slack = length(poser.rest(hoof) - poser.rest(thigh)) - length(target - poser.place(thigh))
    poser.turn(f"Foot.{side}", -230 * slack + 170 * slack**2)
    poser.reach(thigh, f"Shin.{side}", hoof, target, -_BACK)
    poser.orient(hoof, turning(pitch))
