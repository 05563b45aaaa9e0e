"""Points sorted into columns one radius wide, and along each column.

The points of a column that could be near some place are then one run of the sorted order. Empty
space takes no memory, so a far-away point costs nothing.
"""

import numpy as np

from .arrays import Indices, Vectors, order_of, ranks_of

_STEP_BITS = 4
_STEPS = 2**_STEP_BITS  # positions per radius
_EDGE = 2**22  # steps from the origin; keys then fit 63 bits
_AROUND = np.array([(y, z) for y in (-1, 0, 1) for z in (-1, 0, 1)])
_AHEAD = _AROUND[4:]  # a point's own column, and one of each opposite two
_SAMPLE = 128  # points
_SORTED_FROM = 200  # queries; in order, they are searched for several times as fast

Runs = tuple[Indices, Indices]  # starts and lengths, each (columns, queries)


def _reach() -> Indices:
    """The steps to look along each column ahead, by a point's steps in Y and Z within its own."""
    gaps = {-1: np.arange(_STEPS), 0: np.zeros(_STEPS), 1: np.arange(_STEPS)[::-1]}
    squares = np.array([_STEPS**2 - gaps[y][:, None] ** 2 - gaps[z] ** 2 for y, z in _AHEAD])
    result: Indices = np.ceil(np.sqrt(squares.clip(0))).astype(np.int64)
    return result.reshape(len(_AHEAD), -1)


_REACH = _reach()


class SortedGrid:
    """The first `count` places are the points. Any others are queries."""

    def __init__(self, places: Vectors, count: int, radius: float) -> None:
        steps = np.floor(places.T * (_STEPS / max(radius, 1e-9)))
        self._steps = np.clip(steps, -_EDGE, _EDGE, out=steps).astype(np.int64)
        keys, self._strides, self._size = _keys(self._steps)
        self.order = order_of(keys[:count], self._size)
        self._keys, self._queries = keys.take(self.order), keys[count:]

    def runs_around(self) -> Runs:
        """For each query, in the nine columns round it."""
        if len(self._queries) < _SORTED_FROM or self._is_compact(len(self._queries)):
            return _as_runs(*self._bounds(self._queries, _AROUND))
        order = order_of(self._queries, self._size)
        ranks = ranks_of(order)
        starts, ends = self._bounds(self._queries.take(order), _AROUND)
        return _as_runs(starts.take(ranks, axis=1), ends.take(ranks, axis=1))

    def runs_ahead(self) -> Runs:
        """For each sorted point, such that two close points are in just one of each other's."""
        return _as_runs_ahead(*self._bounds(self._keys, _AHEAD))

    def short_runs_ahead(self) -> Runs:
        """The same, each only as long as the ball is wide in that column: a third less."""
        y, z = self._steps[1:] & (_STEPS - 1)
        across, shifts = (y * _STEPS + z).take(self.order, mode="clip"), self._shifts(_AHEAD)
        low = (shifts - _REACH).take(across, axis=1, mode="clip")
        high = (shifts + _REACH + 1).take(across, axis=1, mode="clip")
        low += self._keys
        high += self._keys
        return _as_runs_ahead(*self._found(low, high))

    def mean_run(self) -> float:
        """The length of a run, going by a sample of the points."""
        starts, ends = self._bounds(self._keys[:: len(self._keys) // _SAMPLE + 1], _AHEAD)
        return float((ends - starts).mean())

    def _is_compact(self, queries: int) -> bool:
        """Whether a table of every position costs less than searching."""
        return self._size <= 40 * queries

    def _shifts(self, columns: Indices) -> Indices:
        result: Indices = (columns * self._strides).sum(axis=1, keepdims=True)
        return result

    def _bounds(self, keys: Indices, columns: Indices) -> tuple[Indices, Indices]:
        shifts = self._shifts(columns)
        return self._found(keys + (shifts - _STEPS), keys + (shifts + _STEPS + 1))

    def _found(self, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        """How many points come before each key."""
        if not self._is_compact(low.shape[1]):
            return self._keys.searchsorted(low), self._keys.searchsorted(high)
        before = np.bincount(self._keys + 1, minlength=self._size + 1).cumsum()
        return before.take(low, mode="clip"), before.take(high, mode="clip")


def _as_runs(starts: Indices, ends: Indices) -> Runs:
    return starts, np.subtract(ends, starts, out=ends)


def _as_runs_ahead(starts: Indices, ends: Indices) -> Runs:
    starts[0] = np.arange(1, starts.shape[1] + 1)
    return _as_runs(starts, ends)


def _keys(steps: Indices) -> tuple[Indices, Indices, int]:
    """Each place's key, what the next column in Y and in Z adds to it, and the grid's size."""
    if not steps.size:
        return np.zeros(0, np.int64), np.zeros(2, np.int64), 0
    margins, bits = np.array([_STEPS, 1, 1]), np.array([0, _STEP_BITS, _STEP_BITS])
    least, most = (steps.min(axis=1) >> bits) - margins, (steps.max(axis=1) >> bits) + margins
    (left, front, bottom), (along, wide, high) = least.tolist(), (most - least + 1).tolist()
    y, z = steps[1:] >> _STEP_BITS
    keys = (y * high + z) * along + (steps[0] - ((front * high + bottom) * along + left))
    return keys, np.array([high * along, along], np.int64), along * wide * high
