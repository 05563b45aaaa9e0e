"""The mannequin's ballroom patterns. Each starts and ends in the same closed hold, so they chain.

Those that travel do so in the hips, and leave a foot where it was put.
"""

from dataclasses import dataclass

import numpy as np

from ...rigs.skeleton import Recording, Skeleton
from ...space.arrays import Floats
from ...space.vectors import stack
from .curves import keyed, ramp, swell, wave
from .posing import Poser
from .walking import set_foot, sole_of

_BEAT, _QUICK, _SLOW = 0.6, 0.45, 0.9  # seconds: the waltz's, and the foxtrot's
_LONG, _WIDE = 0.5, 0.35  # metres: a step forwards, and one to the side
_TIPTOE = 26.0  # degrees


@dataclass(frozen=True)
class _Step:
    side: str
    left: float  # where the foot goes, in metres from where it was at the start of the pattern
    ahead: float
    seconds: float
    rise: tuple[float, float] = (0, 0)  # midway and at the end: 1 on tiptoe, -1 with knees bent
    weight: float = 0.62  # the share of the body that ends up over this foot


def _bar(first: str, second: str, start: tuple[float, float], ahead: float) -> list[_Step]:
    """Three beats of a waltz: down into a long step, up through a side step, close and lower."""
    left, level = start[0] + (_WIDE if second == "L" else -_WIDE), start[1] + ahead
    return [
        _Step(first, start[0], level, _BEAT, (-1, -0.3)),
        _Step(second, left, level, _BEAT, (0.45, 0.85)),
        _Step(first, left, level, _BEAT, (1, 0)),
    ]


def _side_close(ahead: float) -> list[_Step]:
    """The foxtrot's two quick steps."""
    return [
        _Step("L", 0.3, ahead, _QUICK, (0.15, 0.4)),
        _Step("R", 0.3, ahead, _QUICK, (0.45, 0)),
    ]


def _step_close(first: str, second: str, left: float, ahead: float) -> list[_Step]:
    return [_Step(first, left, ahead, 0.55, (-0.3, 0)), _Step(second, left, ahead, 0.55, (0.2, 0))]


_PATTERNS = {
    "WaltzBox": _bar("L", "R", (0, 0), _LONG) + _bar("R", "L", (-_WIDE, _LONG), -_LONG),
    "WaltzProgressive": _bar("L", "R", (0, 0), _LONG) + _bar("R", "L", (-_WIDE, _LONG), _LONG),
    "FoxtrotBasic": [
        _Step("L", 0, _LONG, _SLOW, (-0.3, 0)),
        _Step("R", 0, 2 * _LONG, _SLOW, (0, 0)),
        *_side_close(2 * _LONG),
    ],
    "FoxtrotRock": [
        _Step("L", 0, _LONG, _SLOW, (-0.4, -0.4), weight=0.8),
        _Step("R", 0, 0, _SLOW, (0, -0.3), weight=0.8),
        *_side_close(0),
    ],
    "SideStep": _step_close("R", "L", -_WIDE, 0),
    "ForwardStep": _step_close("L", "R", 0, _LONG),
    "BackStep": _step_close("R", "L", 0, -_LONG),
    "CloseStep": [
        _Step("L", 0, 0, 0.35, (-0.3, -0.3), weight=0.65),
        _Step("R", 0, 0, 0.35, (-0.2, 0)),
    ],
}


def clips(skeleton: Skeleton) -> list[Recording]:
    return [_pause(skeleton), *(_pattern(skeleton, *each) for each in _PATTERNS.items())]


def _pause(skeleton: Skeleton) -> Recording:
    poser = Poser(skeleton, 2.4)
    breath = swell(poser.phase, 0, 1)
    poser.move(left=0.012 * breath * wave(poser.phase, 0.25), up=-0.004 * breath)
    poser.turn("Chest", -1.5 * breath)
    poser.turn("Neck", 1.5 * breath)
    _hold(poser, 1.5 * breath)
    for side in "LR":
        set_foot(poser, side, np.zeros(3))
    return poser.recording("Pause")


def _pattern(skeleton: Skeleton, name: str, steps: list[_Step]) -> Recording:
    ends = np.cumsum([step.seconds for step in steps]).round(9)
    poser = Poser(skeleton, float(ends[-1]))
    time, starts = poser.time, np.append(0, ends[:-1])
    rises = [(0.0, 0.0)]
    for step, start, end in zip(steps, starts, ends, strict=True):
        rises += [((start + end) / 2, step.rise[0]), (end, step.rise[1])]
    rise = keyed(time, *rises)
    tiptoe = np.maximum(rise, 0) * ramp(rise, 0, 0.4)
    body = _centre(time, steps, ends, float(poser.rest("Foot.L")[0]))
    feet = {side: _foot(time, side, steps, starts) for side in "LR"}
    gaps = {side: foot[:, :2] - body for side, foot in feet.items()}
    # The hips sink as far as the leg that is stretched further needs.
    stretch = np.hypot(*((gap**2).sum(axis=1) for gap in gaps.values()))
    poser.move(body[:, 0], body[:, 1], 0.028 * rise + 0.02 * tiptoe - 0.33 * stretch)
    poser.move(ahead=0.035 * tiptoe)
    apart = gaps["L"] - gaps["R"]
    # The body leans away from a side step, and turns against the leading leg.
    sway = keyed(time, *_sways(steps, starts))
    poser.turn("Hips", 0, 0.4 * sway, -9 * apart[:, 1])
    poser.turn("Spine", 0, 0.4 * sway, 11 * apart[:, 1])
    poser.turn("Chest", -2 * tiptoe, 0.4 * sway, 11 * apart[:, 1])
    poser.turn("Head", -3 * tiptoe, 0.3 * sway, -8 * apart[:, 1])
    _hold(poser, 3 * rise)
    sole = sole_of(poser)
    for side, (left, ahead, lift) in ((side, foot.T) for side, foot in feet.items()):
        aside, lead = gaps[side].T
        # A foot that trails or is off to the side is on its ball, and one that leads on its heel.
        pitch = _TIPTOE * tiptoe + 36 * ramp(-lead, 0.1, 0.5) + 250 * lift
        pitch += 16 * ramp(np.abs(aside), 0.1, 0.35) - 20 * ramp(lead, 0.14, 0.4) * (1 - tiptoe)
        _, back, up = sole.rocked(pitch).T
        # In the air, the ankle need not dip as the foot passes from its ball to its heel.
        offset = stack(left, back - ahead, 0.5 * lift + np.hypot(up, 0.7 * lift))
        set_foot(poser, side, offset, pitch, np.minimum(pitch, 0))
    return poser.recording(name, travels=bool(steps[-1].left or steps[-1].ahead))


def _foot(time: Floats, side: str, steps: list[_Step], starts: Floats) -> Floats:
    """(samples, 3): left, ahead and up. A foot passes its partner before it goes sideways."""
    track = np.zeros((len(time), 3))
    left = ahead = 0.0
    for step, start in zip(steps, starts, strict=True):
        if step.side != side:
            continue
        share = (time - start) / step.seconds
        is_diagonal = step.left != left and step.ahead != ahead
        track[:, 0] += (step.left - left) * ramp(share, 0.25 if is_diagonal else 0.06, 0.86)
        track[:, 1] += (step.ahead - ahead) * ramp(share, 0.06, 0.75 if is_diagonal else 0.86)
        track[:, 2] += 0.024 * swell(share, 0, 0.94)
        left, ahead = step.left, step.ahead
    return track


def _centre(time: Floats, steps: list[_Step], ends: Floats, half_stance: float) -> Floats:
    """(samples, 2): how far left and ahead the hips are."""
    feet = {"L": np.array([half_stance, 0]), "R": np.array([-half_stance, 0])}
    places = [np.zeros(2)]
    for step in steps:
        is_left = step.side == "L"
        feet[step.side] = np.array([step.left + (1 if is_left else -1) * half_stance, step.ahead])
        weight = 0.5 if step is steps[-1] else step.weight
        places.append(weight * feet[step.side] + (1 - weight) * feet["R" if is_left else "L"])
    tracks = (zip([0, *ends], values, strict=True) for values in np.array(places).T)
    return np.column_stack([keyed(time, *keys) for keys in tracks])


def _sways(steps: list[_Step], starts: Floats) -> list[tuple[float, float]]:
    """Keys for the body's roll, which is greatest as a foot closes sideways."""
    keys, left = [(0.0, 0.0)], {"L": 0.0, "R": 0.0}
    for step, start in zip(steps, starts, strict=True):
        closes = left[step.side] != step.left and step.left in left.values()
        lean = 18 * (left[step.side] - step.left) * step.rise[0] if closes else 0.0
        left[step.side] = step.left
        keys.append((start + (0.3 if closes else 0.5) * step.seconds, lean))
    return [*keys, (starts[-1] + steps[-1].seconds, 0.0)]


def _hold(poser: Poser, lift: Floats) -> None:
    """A leader's frame: the left hand up and out, the right arm round a partner's back."""
    poser.move(ahead=0.03, up=-0.008)
    poser.turn("Chest", -3)
    poser.turn("Head", -2, 0, 10)
    for side, twist, raised, forward, bent in (("L", 52, 64, 18, 88), ("R", -4, 62, 40, 72)):
        poser.turn(f"Shoulder.{side}", roll=-4)
        poser.turn(f"UpperArm.{side}", yaw=twist)
        poser.turn(f"UpperArm.{side}", 0, -raised - lift, -forward)
        poser.turn(f"Forearm.{side}", -bent)
    poser.turn("Hand.L", 10)
    poser.turn("Hand.R", yaw=70)
