"""When each foot is down, and how far it is from where the clips want it.

A planted foot gathers an error, which its next swing undoes. Too much error starts a swing.
"""

from dataclasses import dataclass

import numpy as np

from ..space.arrays import Floats, Mask
from .frames import wrapped
from .tracks import AIR, LEFT, LONGEST

STEP_TIME = 0.28  # seconds that a step of its own takes
_ASTRAY, _TWISTED = 0.09, 0.45  # in legs' lengths, and radians: a standing foot further off steps
_WRENCHED = 1.4  # radians
_SETTLING = 2  # frames before it lands in which a foot slows down


@dataclass(frozen=True)
class Steps:
    """Arrays are (n, legs, ...). A place is x, y and yaw in the world."""

    place: Floats
    error: Floats
    trend: Floats  # of the error, in a second
    planted: Mask
    swing: Floats  # how far through it is
    least: Floats  # the seconds that it still lasts, whatever the clips say
    lift: Floats  # from 0 to 1: how much it needs to clear the ground

    @property
    def support(self) -> Floats:
        """1 for a foot that has to be reached, and 0 for one that may hang."""
        ends = np.maximum(1 - self.swing / 0.1, (self.swing - 0.8) / 0.2)
        return np.where(self.planted, 1, np.maximum(ends, 0))


def first_steps(goal: Floats, lifted: Mask) -> Steps:
    zeros = np.zeros(lifted.shape)
    return Steps(goal, 0 * goal, 0 * goal, ~lifted, zeros, zeros, zeros)


def advanced(
    old: Steps, goal: Floats, track: Floats, lifted: Mask, strained: Mask, length: Floats, dt: float
) -> Steps:
    """One frame on. `lifted` is by the clips, and a `strained` leg cannot reach much further."""
    held = old.place - goal
    held[..., 2] = wrapped(held[..., 2])
    off = np.hypot(held[..., 0], held[..., 1]) / length
    need = np.maximum(off / _ASTRAY, np.abs(held[..., 2]) / _TWISTED)
    must = strained & (need > 1) | (np.abs(held[..., 2]) > _WRENCHED) | (off > 1)
    # At leisure, one foot steps at a time: the one that is furthest off.
    at_leisure = (old.planted & (track[..., AIR] <= -0.999 * LONGEST)).all(axis=1, keepdims=True)
    may = at_leisure & (need > 1) & (np.arange(need.shape[1]) == need.argmax(axis=1)[:, None])
    lifts = old.planted & (lifted | must | may)
    least = np.where(lifts, STEP_TIME * np.where(lifted, np.minimum(need / 4, 0.6), 1), old.least)
    lift = np.where(lifts, np.minimum(need, 1), old.lift)
    stays, lands = old.planted & ~lifts, ~old.planted & ~lifted & (least <= dt)

    left = np.maximum(least, np.where(lifted, np.minimum(track[..., LEFT], 0.6) + dt, dt))
    before = np.where(old.planted, 0, old.swing)
    swing = before + (1 - before) * dt / left
    error = _undone(old.error, old.trend, dt / np.maximum(left, 2 * dt), dt)
    pace = np.where(stays, 0, np.minimum(left / (_SETTLING * dt), 1))
    error = held + (error - held) * pace[..., None]
    trend, least = (error - old.error) / dt, np.maximum(least - dt, 0)
    return Steps(goal + error, error, trend, stays | lands, swing, least, lift)


def _undone(error: Floats, trend: Floats, share: Floats, dt: float) -> Floats:
    """One frame along the cubic that comes to rest at 0, of which that is this share."""
    share = share[..., None]
    return (error * (1 + 2 * share) + trend * dt) * (1 - share) ** 2
