"""Which vehicle makes one of the traffic's tests fail for another. Each gives a row, or -1."""

import numpy as np

from .arrays import Floats, Mask
from .traffic import GOING, SILENT, Traffic


def ahead_in_lane(traffic: Traffic, row: int) -> int:
    """For `is_first`."""
    is_ahead = (traffic.lane == traffic.lane[row]) & (traffic.along > traffic.along[row])
    return _least(traffic.along, is_ahead)


def rival(traffic: Traffic, row: int) -> int:
    """For `has_priority`: one that is across its turn, has taken its way, or outranks it."""
    places, road = traffic.places, traffic.road
    if places["intent"][row] == SILENT:
        return -1
    turns, left = road.conflicts[traffic.turn[row]], traffic.bodies.half_length - traffic.along
    is_across = (places["came"][:, None] == turns) & (places["came"][:, None] >= 0)
    is_across &= left[:, None] > road.clear_ends[traffic.turn[row]]
    if is_across.any():
        return _least(-left, is_across.any(axis=1))
    asks = np.isin(traffic.turn, turns) & (places["intent"] != SILENT)
    return _least(np.where(places["intent"] == GOING, -np.inf, -places["rank"]), asks)


def last_beyond(traffic: Traffic, row: int) -> int:
    """For `has_room`: one that overtakes in the lane after its turn, or else the last in that."""
    road, places = traffic.road, traffic.places
    onto = road.target[traffic.turn[row]]
    if (passes := places["passing"] & (road.opposite[traffic.lane] == onto)).any():
        return _least(traffic.to_line, passes)
    is_bound = (road.target[traffic.turn] == onto) & (places["intent"] == GOING)
    is_bound[row] = False
    return _least(np.where(is_bound, np.inf, traffic.along), is_bound | (traffic.lane == onto))


def _least(values: Floats, among: Mask) -> int:
    rows = np.flatnonzero(among)
    return int(rows[values[rows].argmin()]) if len(rows) else -1
