"""A vehicle obeys its notes by its pedals and wheel, so that it never slides or spins."""

import numpy as np

from ...space import vectors as v
from ...space.arrays import Floats, Mask, Vectors
from ...space.plan_view import flat
from ...vocabulary.aspects import WHEELS
from .. import resolver
from ..selection import Selection

# In its own lengths a second, each second.
_POWER, _EASY, _HARD = 0.7, 0.75, 2.0
_RESPONSE = 0.15  # seconds in which it makes up a difference in speed


def are_driven(me: Selection) -> Mask:
    """Those whose behaviors work their wheels on this tick."""
    return resolver.asking(me.moment.proposals[WHEELS], me.moment.count)[me.ids]


def _controls(me: Selection) -> Floats:
    """What their drivers ask for, in the columns of `WHEELS`."""
    asked = resolver.blend(me.moment.proposals[WHEELS], me.moment.count)
    assert asked is not None
    return np.array(asked.data[me.ids])


def halting(me: Selection) -> Floats:
    """Full brakes, with the wheel left as it is, for those whose drivers are suspended."""
    nothing = np.zeros(me.count)
    return v.stack(-_HARD * me["size"], nothing, nothing, *me.road.axles.T)


def braking(me: Selection) -> Floats:
    """Full brakes, while their drivers steer."""
    controls = _controls(me)
    controls[:, 0] = -_HARD * me["size"]
    return controls


def stopping_way(me: Selection) -> Floats:
    """In metres from its middle, to where its nose would be after an easy stop."""
    size, speed = me["size"], me.speed
    result: Floats = size / 2 + _RESPONSE * speed + speed**2 / (2 * _EASY * size)
    return result


def towards(me: Selection, way: Vectors, length: Floats, left: float) -> Floats:
    """The controls that stop it on a mark, in `left` seconds if that is more than 0."""
    controls, size = _controls(me), me["size"]
    lock, rear = controls[:, 2], controls[:, 4]
    seen = flat(way) * length * np.exp(-1j * np.angle(flat(me.heading)))
    # The arc of the rear axle that takes the vehicle's own origin through the mark.
    spread = np.abs(seen - rear) ** 2 - rear**2
    bend = 2 * seen.imag / np.maximum(spread, v.TINY)
    angle = np.abs(np.angle(seen))
    is_wide = (angle > np.pi / 2) | (np.abs(bend) > lock)
    # From a mark inside its turning circle it draws away first, or it would circle for ever.
    is_inside = (np.abs(bend) > 1.05 * lock) & (length > size / 2)
    bend = np.where(is_inside, 0, np.where(is_wide, np.copysign(lock, seen.imag), bend))
    road = length + np.where(is_inside, 2 * np.pi, angle - np.sin(angle)) / lock * (
        length > size / 2
    )
    is_there = (length < 0.01 * size) | ((length <= size / 2) & (angle > np.pi / 3))
    easy = _EASY * size
    top = np.minimum(me["max_speed"], np.sqrt(easy / np.maximum(np.abs(bend), v.TINY)))
    if left > 0:
        # The steady pace that leaves just the time for an easy stop.
        spare = (easy * left) ** 2 - 2 * easy * road
        top = np.minimum(top, np.where(spare > 0, easy * left - np.sqrt(np.abs(spare)), np.inf))
    push, needed = (top - me.speed) / _RESPONSE, me.speed**2 / (2 * np.maximum(road, v.TINY))
    push = np.where(needed > 0.9 * easy, np.minimum(push, -needed), push)
    controls[:, 0] = np.clip(np.where(is_there, -np.inf, push), -_HARD * size, _POWER * size)
    controls[:, 1] = np.clip(bend, -lock, lock) * ~is_there
    return controls
