"""Find close pairs, and sum over them.

Points are sorted into columns one radius wide, and along each column. A point's candidates in a
column are then one run of the sorted order, found by bisection. Empty space takes no memory, so
a far-away point costs nothing. A run longer than `RUN_LIMIT` is sampled evenly, which bounds the
work per point however tightly a flock condenses.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats, Indices, Vectors, spread, take
from .vectors import stack

RUN_LIMIT = 32
_STEPS = 16  # positions along a column, per radius
_COLUMN_BITS, _STEP_BITS = 19, 24
_BATCH = 1024  # points at a time, so that their candidates stay in the processor's cache
_AROUND = [(y, z) for y in (-1, 0, 1) for z in (-1, 0, 1)]


@dataclass(frozen=True)
class Pairs:
    """Pairs of a query (`first`) and a point (`second`), in no promised order."""

    first: Indices
    second: Indices
    offset: Vectors  # from first to second
    distance: Floats
    sampled: bool = False  # whether crowding left some pairs out

    def only(self, chosen: Indices) -> "Pairs":
        parts = (self.first, self.second, self.offset, self.distance)
        first, second, offset, distance = (take(part, chosen) for part in parts)
        return Pairs(first, second, offset, distance, self.sampled)


def pairs_within(points: Vectors, radius: float) -> Pairs:
    """Every two points closer than `radius`, both ways round."""
    keys = _keys(points, radius)
    order = np.argsort(keys, kind="stable")
    keys, points = keys[order], take(points, order)
    # Half of the columns are enough, since each pair found is also used in reverse.
    starts, ends = _runs(keys, keys, _AROUND[4:])
    starts[0] = np.arange(1, len(keys) + 1)
    half = _close(points, points, starts, ends, radius)
    first, second = order.take(half.first), order.take(half.second)
    return Pairs(
        np.concatenate([first, second]),
        np.concatenate([second, first]),
        np.concatenate([half.offset.T, -half.offset.T], axis=1).T,
        np.concatenate([half.distance, half.distance]),
        half.sampled,
    )


def pairs_between(queries: Vectors, points: Vectors, radius: float) -> Pairs:
    """Every query and point closer than `radius`."""
    keys = _keys(points, radius)
    order = np.argsort(keys, kind="stable")
    starts, ends = _runs(keys[order], _keys(queries, radius), _AROUND)
    found = _close(queries, take(points, order), starts, ends, radius)
    return Pairs(found.first, order[found.second], found.offset, found.distance, found.sampled)


def total(owners: Indices, values: Array, count: int) -> Array:
    """Sum (p,) or (p, 3) values into `count` rows."""
    if values.ndim == 1:
        return np.bincount(owners, values, count).astype(float, copy=False)
    return stack(*(total(owners, component, count) for component in values.T))


def _keys(points: Vectors, radius: float) -> Indices:
    def cell(axis: int, per_radius: int, bits: int) -> Indices:
        edge = 2 ** (bits - 1) - 2 * _STEPS
        index = np.floor(points[:, axis] * (per_radius / max(radius, 1e-9)))
        result: Indices = np.minimum(np.maximum(index, -edge), edge).astype(np.int64)
        return result

    column = cell(1, 1, _COLUMN_BITS) * 2**_COLUMN_BITS + cell(2, 1, _COLUMN_BITS)
    return column * 2**_STEP_BITS + cell(0, _STEPS, _STEP_BITS)


def _runs(keys: Indices, queries: Indices, columns: list[tuple[int, int]]) -> tuple[Array, Array]:
    """Where each query's run starts and ends in each column: two (columns, queries) arrays."""
    shifts = np.array([(y * 2**_COLUMN_BITS + z) * 2**_STEP_BITS for y, z in columns], np.int64)
    centres = queries + shifts[:, None]
    return keys.searchsorted(centres - _STEPS), keys.searchsorted(centres + _STEPS + 1)


def _close(queries: Vectors, points: Vectors, starts: Array, ends: Array, radius: float) -> Pairs:
    """Measure every query against its runs, and keep what is within the radius."""
    lengths = (ends - starts).T
    sampled = bool(lengths.max(initial=0) > RUN_LIMIT)
    counts = np.minimum(lengths, RUN_LIMIT)
    per_query = counts.sum(axis=1)
    found = []
    for begin in range(0, max(len(queries), 1), _BATCH):
        batch = slice(begin, begin + _BATCH)
        start, count = starts.T[batch].ravel(), counts[batch].ravel()
        first = np.repeat(np.arange(begin, begin + len(per_query[batch])), per_query[batch])
        if sampled:
            stride = np.repeat(lengths[batch].ravel() / np.maximum(count, 1), count)
            phase = (first * 0.6180339887) % 1  # each query samples other points
            steps = (spread(np.zeros_like(start), count) + phase) * stride
            second = np.repeat(start, count) + steps.astype(np.intp)
        else:
            second = spread(start, count)
        offset = points.T.take(second, axis=1, mode="clip")
        offset -= queries.T.take(first, axis=1, mode="clip")
        squared = offset[0] * offset[0]
        squared += offset[1] * offset[1]
        squared += offset[2] * offset[2]
        near = np.flatnonzero(squared < radius * radius)
        found.append([part.take(near, axis=-1) for part in (first, second, offset, squared)])
    first, second, offset, squared = (np.concatenate(x, axis=-1) for x in zip(*found, strict=True))
    return Pairs(first, second, offset.T, np.sqrt(squared), sampled)
