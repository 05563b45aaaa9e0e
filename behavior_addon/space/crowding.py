"""How people in a crowd keep out of each other's way. Level vectors are complex numbers.

Each looks ahead for a near miss and veers, keeps a time gap to whoever is in front, and slides
along those that it would touch. Nobody pushes, so a jam builds no pressure.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats, Indices, Mask

_KEEP_RIGHT = 0.08, 0.5  # of the room, when free and when stalled: it breaks a head-on tie
_VEERING = 2.0  # times the sidestep that would just clear, since it is mended over a reaction time
_LANE = 1.25  # of two summed radii: whoever is further to one side is not in front
_PASSING = 0.27  # how hard one that is held up edges to the freer side, so that streams widen
_CREEP = 0.08  # of its speed: what is left to one that is hemmed in, so that no jam is for good
_TOUCH = 0.15  # seconds in which a gap may be closed
_YIELDING, _TURNS = 3.0, 40.0  # the strength of a right of way, and the seconds of its round
_ROUNDS = 4


@dataclass(frozen=True)
class Meetings:
    """Pairs of bodies, each pair once. `first` always gives way; `second` does if it `yields`."""

    first: Indices
    second: Indices
    offset: Array  # from first to second
    distance: Floats
    reach: Floats  # their summed radii

    def only(self, mask: Mask) -> "Meetings":
        at = np.flatnonzero(mask)
        parts: tuple[Array, ...] = (self.first, self.second, self.offset, self.distance, self.reach)
        return Meetings(*(each.take(at) for each in parts))

    @property
    def normal(self) -> Array:
        """From first to second. Two on one point part in a direction of their own."""
        result: Array = self.offset / np.maximum(self.distance, np.float32(1e-9))
        if len(tied := np.flatnonzero(self.distance < 1e-9)):
            result[tied] = np.exp(2.399j * (self.first[tied] + 7 * self.second[tied]))
        return result


def capped(values: Array, most: Floats) -> Array:
    result: Array = values * np.minimum(most / np.maximum(np.abs(values), 1e-12), 1)
    return result


def summed(owners: Indices, values: Array, count: int) -> Array:
    result: Array = np.bincount(owners, values.real, count) * (1 + 0j)
    result.imag = np.bincount(owners, values.imag, count)
    return result


def sidesteps(
    met: Meetings, courses: Array, give: Floats, stalled: Floats, margin: Floats, ahead: Floats
) -> Array:
    """The change of velocity that clears each near miss. Two share it by their `give`."""
    closing = courses.take(met.first) - courses.take(met.second)
    room = met.reach + margin.take(met.first)
    seen, squared = met.offset * closing.conj(), closing.real**2 + closing.imag**2
    at = np.flatnonzero((seen.real > 0) & (seen.imag**2 < room * room * squared))
    first, second, room = met.first.take(at), met.second.take(at), room.take(at)
    speed = np.sqrt(squared.take(at))
    seen = seen.take(at) / speed
    bias = np.interp(np.minimum(stalled.take(first), stalled.take(second)), (0, 1), _KEEP_RIGHT)
    hand = np.copysign(np.float32(1), seen.imag + bias * room)
    urgency = np.clip(1 - (seen.real - room) / (speed * ahead.take(first) + 1e-9), 0, 1)
    urgency *= np.minimum(seen.real / (0.5 * room), 1)  # it fades as they draw level
    angle = (room - hand * seen.imag) / np.maximum(seen.real, room)
    own, other = give.take(first), give.take(second)
    step = closing.take(at) * (-1j * _VEERING * hand * angle * urgency / (own + other))
    return summed(first, step * own, len(give)) - summed(second, step * other, len(give))


def off_the_path(seen: Array, room: Floats, ahead: float) -> Array:
    """The change of velocity that keeps `room` from something whose path is known.

    `seen` is (times, pairs): its offset at even times, from now until `ahead` seconds on.
    """
    legs = np.diff(seen, axis=0)
    shares = np.clip(-(seen[:-1] * legs.conj()).real / (np.abs(legs) ** 2 + 1e-12), 0, 1)
    misses = seen[:-1] + shares * legs
    closest = np.abs(misses).argmin(axis=0), np.arange(len(room))
    when = (closest[0] + shares[closest]) * ahead / len(legs)
    miss, leg = misses[closest], legs[closest]
    aside = -1j * leg * np.copysign(1, (miss * leg.conj()).imag)
    away = np.where(np.abs(leg) > 1e-6, aside, -miss)
    need = np.maximum(room - np.abs(miss), 0) * np.minimum(2 - 2 * when / (ahead + 1e-9), 1)
    result: Array = away / (np.abs(away) + 1e-12) * 3 * need / np.maximum(when / 2, 0.3)
    return result


def elbowing(met: Meetings, facing: Array, margin: Floats, time: float) -> Array:
    """The way to more room, up to 1 for each that is too close, and less for one that is behind.

    Of two who are face to face, one backs off. The direction that has the right of way goes slowly
    round, so that two crowds take turns at a door.
    """
    met = met.only(met.distance < met.reach + margin.take(met.first))
    normal, count = met.normal, len(facing)
    push = normal * np.minimum(1 - (met.distance - met.reach) / margin.take(met.first), 1)
    first, second = facing.take(met.first), facing.take(met.second)
    favour = np.clip(2 * ((first - second) * np.exp(2j * np.pi * time / _TURNS)).real, -1, 1)
    favour *= _YIELDING * np.maximum(-(first * second.conj()).real, 0)
    own, other = ((x * normal.conj()).real for x in (first, second))
    total = summed(met.second, push * (0.6 - 0.4 * other) * (1 + favour), count)
    total -= summed(met.first, push * (0.6 + 0.4 * own) * (1 - favour), count)
    return capped(total, np.ones(1))


def paces(met: Meetings, ways: Array, velocities: Array, headway: Floats) -> Array:
    """A factor on each way, to keep `headway` seconds behind those in front and edge past.

    Each one in front sets a top speed, and these combine as a soft minimum.
    """
    speeds = np.abs(ways)
    units, strain = (ways / np.maximum(speeds, 1e-9)).conj().astype(np.complex64), 0 * headway
    lean = strain
    for own, other, sign in ((met.first, met.second, 1), (met.second, met.first, -1)):
        seen = met.offset * units.take(own)
        at = np.flatnonzero((sign * seen.real > 0) & (np.abs(seen.imag) < _LANE * met.reach))
        own, reach, seen = own.take(at), met.reach.take(at), seen.take(at)
        along = np.abs(seen.real)
        overlap = (1 - (seen.imag / (_LANE * reach)) ** 2) * np.minimum(along / reach, 1)
        # One who crosses will be gone, and needs less of a gap.
        crossing = np.abs((velocities.take(other.take(at)) * units.take(own)).imag)
        gap = np.maximum(met.distance.take(at) - reach, 0.05 * reach) + crossing * headway.take(own)
        load = overlap * (speeds * headway).take(own) / gap
        load = load * load * load
        strain = strain + np.bincount(own, load, len(ways))
        lean = lean - sign * np.bincount(
            own, load * np.clip(seen.imag / (0.4 * reach), -1, 1), len(ways)
        )
    pace = 1 / np.cbrt(1 + strain)
    result: Array = np.maximum(pace, _CREEP) + 1j * _PASSING * lean / (1 + strain) * np.sqrt(pace)
    return result


def slid(met: Meetings, velocities: Array, yields: Mask, dt: float) -> Array:
    """Velocities that close no gap too fast. Whoever is closing it gives up the most."""
    time, speeds = max(_TOUCH, 2 * dt), np.abs(velocities)
    most = (speeds.take(met.first) + speeds.take(met.second)) * time
    met = met.only(met.distance - met.reach < most + 0.1 * met.reach)
    normal, allowed, count = met.normal, (met.distance - met.reach) / time, len(velocities)
    back, gives = normal.conj(), yields.take(met.second)
    for _ in range(_ROUNDS if gives.all() else 4 * _ROUNDS):
        own, other = ((velocities.take(x) * back).real for x in (met.first, met.second))
        at = np.flatnonzero(own - other > allowed + 1e-4)
        if not len(at):
            break
        excess, first, second = (own - other - allowed)[at], met.first[at], met.second[at]
        a = np.maximum(own[at], 0) + 0.1 * excess
        b = (np.maximum(-other[at], 0) + 0.1 * excess) * gives[at]
        change = normal[at] * excess / (a + b)
        total = summed(second, change * b, count) - summed(first, change * a, count)
        rivals = np.bincount(first, minlength=count) + np.bincount(second, minlength=count)
        velocities = velocities + total / np.sqrt(np.maximum(rivals, 1))
    return velocities


def trespassers(met: Meetings, steps: Array, free: Mask, least: float) -> Mask:
    """Those of the `free` that must stay put, for no pair to close within `least` of its reach."""
    lengths = np.abs(steps)
    limit = np.minimum(least * met.reach, met.distance * (1 - 1e-5))
    near = met.distance - lengths.take(met.first) - lengths.take(met.second) < limit
    met, limit, held = met.only(near), limit[near], np.zeros(len(steps), bool)
    while True:
        own, other = (steps.take(x) * ~held.take(x) for x in (met.first, met.second))
        close = np.abs(met.offset + other - own) < limit
        first = met.first[close & ((own * met.offset.conj()).real > 0)]
        second = met.second[close & ((other * met.offset.conj()).real < 0)]
        culprits = np.concatenate([first, second])
        if not len(culprits := culprits[free[culprits]]):
            return held
        held[culprits] = True
