"""The mannequin's gestures. Each plays once, from and to the stance in which idling starts."""

from ...rigs.skeleton import Recording, Skeleton
from .curves import keyed, ramp, swell, wave
from .posing import Poser
from .rigging import SIDES
from .walking import standing


def clips(skeleton: Skeleton) -> list[Recording]:
    return [clip(skeleton) for clip in (_wave_hand, _head_right, _flinch)]


def _wave_hand(skeleton: Skeleton) -> Recording:
    """Only the right arm moves, so that the clip can play over any other."""
    poser = Poser(skeleton, 2.4)
    time = poser.time
    raised = ramp(time, 0.05, 0.6) - ramp(time, 1.8, 2.4)
    bent = ramp(time, 0, 0.45) - ramp(time, 1.9, 2.4)
    waving = ramp(time, 0.35, 0.65) - ramp(time, 1.65, 1.95)
    poser.turn("Shoulder.R", roll=-10 * raised)
    poser.turn("UpperArm.R", yaw=80 * raised)
    poser.turn("UpperArm.R", 0, (-66 + 4 * waving * wave(time, 0.2, 2)) * raised, -18 * raised)
    poser.turn("Forearm.R", -84 * bent + 24 * waving * wave(time, 0.25, 2))
    poser.turn("Hand.R", 18 * waving * wave(time, 0.33, 2))
    return standing(poser, "Wave")


def _head_right(skeleton: Skeleton) -> Recording:
    """Only the neck and the head move."""
    poser = Poser(skeleton, 1.6)
    time = poser.time
    nod = swell(time, 0, 0.45) + swell(time, 1.05, 1.55)
    poser.turn("Neck", yaw=-24 * (ramp(time, 0.05, 0.55) - ramp(time, 1.1, 1.6)))
    poser.turn("Head", 4 * nod, 0, -44 * (ramp(time, 0, 0.45) - ramp(time, 1.05, 1.55)))
    return standing(poser, "HeadRight")


def _flinch(skeleton: Skeleton) -> Recording:
    """Ducks back behind raised arms, and recovers more slowly."""
    poser = Poser(skeleton, 1.1)
    jolt, guard, late = (
        keyed(poser.time, (0, 0), (peak, 1), (peak + 0.22, 0.85), (1.1, 0))
        for peak in (0.16, 0.2, 0.26)
    )
    poser.move(ahead=-0.07 * jolt, up=-0.055 * late)
    poser.turn("Hips", -5 * jolt + 7 * late, 0, -7 * guard)
    poser.turn("Spine", -7 * jolt + 6 * late, 0, -6 * guard)
    poser.turn("Chest", 9 * late, -3 * guard, -7 * guard)
    poser.turn("Neck", 8 * guard)
    poser.turn("Head", 12 * late, 0, -22 * guard)
    for side, sign in SIDES:
        poser.turn(f"Shoulder.{side}", 0, -12 * jolt, -10 * guard)
        poser.turn(f"UpperArm.{side}", yaw=-25 * guard)
        poser.turn(f"UpperArm.{side}", -(55 + 12 * sign) * guard, -6 * guard)
        poser.turn(f"Forearm.{side}", -100 * jolt)
        poser.turn(f"Hand.{side}", roll=-20 * late)
    return standing(poser, "Flinch")
