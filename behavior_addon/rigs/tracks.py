"""A foot's track through a clip: what the feet are placed from, in place of the leg's own pose.

Its base is a point on the floor that stays still while the foot rolls over it.
"""

from itertools import pairwise

import numpy as np

from ..space import rotations
from ..space.arrays import Floats, Mask
from .legs import MOST_POINTS, Leg, runs_of
from .skeleton import ROTATION, points_of, rotation_of, unflipped

# AIR counts the seconds to the nearest lift or landing, and is below 0 on the ground.
# LEFT counts those until it lands.
BASE, AIR, LEFT = slice(0, 2), 2, 3
ANKLE, TURN, HIP = slice(4, 7), slice(7, 11), slice(11, 14)  # ANKLE is from the base
POINTS = slice(14, 14 + 3 * MOST_POINTS)  # that it rolls on, from the ankle and before its TURN
POSED, COLUMNS = slice(ANKLE.start, POINTS.stop), POINTS.stop
LONGEST = 0.2  # seconds; AIR counts no further, so that a blend tips where its weights do
HEIGHT = ANKLE.stop - 1
_CLEARANCE = 0.07  # of a leg's length


def track_of(leg: Leg, placed: Floats, down: Mask, step: float, *, loops: bool) -> Floats:
    """(samples, COLUMNS), given whether the foot is down in each step between two samples."""
    ankles, track = leg.ankles(placed), np.zeros((len(placed), COLUMNS))
    track[:, ANKLE] = np.column_stack([_roll(leg, placed, down, loops=loops), ankles[:, 2]])
    track[:, BASE] = (ankles - track[:, ANKLE])[:, :2]
    turns = np.zeros((len(placed), 10))
    turns[:, ROTATION] = rotation_of(placed[:, leg.end])
    track[:, TURN], track[:, HIP] = unflipped(turns)[:, ROTATION], placed[:, leg.upper, :3, 3]
    offsets = points_of(placed[:, leg.bearers], leg.points) - ankles[:, None]
    own = offsets @ rotations.to_matrix(track[:, TURN])
    track[:, POINTS] = own[:, leg.padding].reshape(len(placed), -1)
    track[:, AIR], track[:, LEFT] = _timing(down, step, loops=loops)
    return track


def _roll(leg: Leg, placed: Floats, down: Mask, *, loops: bool) -> Floats:
    """How far the ankle is from over its base. It is right over it where it is lowest."""
    ankles, samples = leg.ankles(placed), np.arange(len(placed))
    shifts = np.diff(ankles[:, :2], axis=0) - leg.pivot(placed, 1)[1][:, :2]
    known, rolled = [], []
    for start, end in runs_of(down, loops=loops):
        own = np.vstack([np.zeros(2), shifts[np.arange(start, end)].cumsum(axis=0)])
        if loops and down.all():
            own -= np.outer(samples / len(down), own[-1])
        known.append(np.arange(start, end + 1))
        rolled.append(own - own[ankles[known[-1], 2].argmin()])
    if not known:
        return np.zeros((len(placed), 2))
    at, period = np.concatenate(known), len(down) if loops else None
    return np.array([np.interp(samples, at, x, period=period) for x in np.vstack(rolled).T]).T


def _timing(down: Mask, step: float, *, loops: bool) -> tuple[Floats, Floats]:
    samples, period = np.arange(len(down) + 1), len(down)
    runs = [] if loops and down.all() else runs_of(down, loops=loops)
    shifts = (-period, 0, period) if loops else (0,)
    landings = np.array([np.inf, *(a + x for a, _ in runs for x in shifts if loops or a > 0)])
    lifts = np.array([b + x for _, b in runs for x in shifts if loops or b < period])
    nearest = np.abs(samples[:, None] - np.concatenate([landings, lifts])).min(axis=1)
    air = np.minimum(nearest * step, LONGEST) * np.where(np.append(down, down[-1]), -1, 1)
    ahead = landings - samples[:, None]
    left = np.where(ahead >= 0, ahead, np.inf).min(axis=1) * step
    return air, np.minimum(left, 1.0) * (air >= 0)


def true_up(track: Floats, leg: Leg, placed: Floats, down: Mask, ground: Floats) -> None:
    """Mend a gait's track: on the ground and at its pace in a contact, and clear of it between.

    `ground` is its shift in one step. A swing takes up the difference, so that no speed jumps.
    """
    period, runs = len(down), runs_of(down, loops=True)
    base, heights = track[:period, BASE].copy(), leg.pivot(placed, 1)[0][:period]
    mended, raised = base.copy(), heights.copy()
    for start, end in runs:
        own = np.arange(start, end + 1)
        mended[own % period] = base[own % period].mean(axis=0) + np.outer(own - own.mean(), ground)
        raised[own % period] = 0
    for (_, lift), (landing, _) in pairwise([*runs, *((a + period, b) for a, b in runs[:1])]):
        own, ends = np.arange(lift + 1, landing), np.array([lift, landing]) % period
        share = ((own - lift) / (landing - lift))[:, None]
        gaps, eased = mended[ends] - base[ends], share * share * (3 - 2 * share)
        leaving = ground - (base[(lift + 1) % period] - base[lift % period])
        arriving = ground - (base[landing % period] - base[(landing - 1) % period])
        kinks = leaving * (1 - share) ** 6 * share - arriving * share**6 * (1 - share)
        mended[own % period] += gaps[0] + (gaps[1] - gaps[0]) * eased + kinks * (landing - lift)
        sunk = heights[ends[0]] + (heights[ends[1]] - heights[ends[0]]) * eased[:, 0]
        clear = _CLEARANCE * leg.length * np.sin(np.pi * share[:, 0]) ** 0.6
        raised[own % period] = np.maximum(heights[own % period] - sunk, clear)
    track[:period, BASE] = mended
    track[:period, HEIGHT] += raised - heights
    track[period, BASE], track[period, ANKLE] = track[0, BASE], track[0, ANKLE]
