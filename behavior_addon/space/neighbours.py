"""Find close pairs, and sum over them.

Points are sorted into columns one radius wide, and along each column. A point's candidates in a
column are then one run of the sorted order. Empty space takes no memory, so a far-away point
costs nothing. Once a flock condenses past `CANDIDATES` for each point, long runs are sampled
evenly, which bounds the work. Offsets are single precision, as Blender's own positions are.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats, Indices, Vectors, spread, take
from .vectors import stack

CANDIDATES = 16  # the mean for each point and column, past which runs are sampled
RUN_LIMIT = 12  # the samples taken from a long run
_ALWAYS_EXACT = 20_000  # candidates in all
_STEPS = 16  # positions along a column, per radius
_EDGES = np.array([2**22, 2**18, 2**18])[:, None]  # cells from the origin; keys then fit 63 bits
_BATCH = 32_768  # candidates at a time, so that they stay in the processor's cache
_ADDS_FAST = np.lib.NumpyVersion(np.__version__) >= "1.25.0"  # `add.at` was slow before
_AROUND = [(y, z) for y in (-1, 0, 1) for z in (-1, 0, 1)]

# Freeing one large block makes glibc keep that much memory for reuse. Otherwise it hands a tick's
# temporaries back to the system each time, and faulting them in again takes a third of the tick.
np.empty(30 * 2**20, np.uint8)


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
    """Every two points closer than `radius`, each pair once."""
    keys, strides, size = _keys(points, radius)
    order = _order(keys, size)
    keys, points = keys.take(order), take(points, order)
    starts, ends = _runs(keys, keys, strides, size, _AROUND[4:])
    starts[0] = np.arange(1, len(keys) + 1)
    return _close(_packed(points, -order), _packed(points, 0), order, starts, ends, radius)


def pairs_between(
    queries: Vectors, points: Vectors, radius: float, *, exact: bool = False
) -> Pairs:
    """Every query and point closer than `radius`. If `exact`, crowding leaves none out."""
    keys, strides, size = _keys(np.concatenate([points, queries]), radius)
    order = _order(keys[: len(points)], size)
    starts, ends = _runs(keys.take(order), keys[len(points) :], strides, size, _AROUND)
    asking = _packed(queries, -np.arange(len(queries)))
    return _close(asking, _packed(take(points, order), 0), order, starts, ends, radius, exact)


def total(owners: Indices, values: Array, count: int) -> Array:
    """Sum (p,) or (p, 3) values into `count` rows. Those whose owner is `count` are left out."""
    if values.ndim > 1:
        return stack(*(total(owners, component, count) for component in values.T))
    is_complex = values.dtype.kind == "c"
    if _ADDS_FAST:
        result = np.zeros(count + 1, complex if is_complex else float)
        np.add.at(result, owners, values.astype(result.dtype, copy=False))
        return result[:count]
    if is_complex:
        return total(owners, values.real, count) + 1j * total(owners, values.imag, count)
    return np.bincount(owners, values, count + 1)[:count].astype(float, copy=False)


def paired(vectors: Vectors) -> tuple[Array, Floats]:
    """X and Y as one complex number, which is moved and summed as fast as a real one; and Z."""
    level = np.empty(len(vectors), complex)
    level.real, level.imag = vectors[:, 0], vectors[:, 1]
    return level, np.ascontiguousarray(vectors[:, 2], float)


def _keys(points: Vectors, radius: float) -> tuple[Indices, Indices, int]:
    """Each point's key, the steps to the next column in Y and in Z, and the grid's size."""
    if not len(points):
        return np.zeros(0, np.int64), np.zeros(2, np.int64), 0
    margins = np.array([_STEPS, 1, 1])[:, None]
    cells = np.floor(points.T * (margins / max(radius, 1e-9)))
    cells = np.minimum(np.maximum(cells, -_EDGES), _EDGES).astype(np.int64)
    cells -= cells.min(axis=1, keepdims=True) - margins
    along, wide, high = (cells.max(axis=1) + margins[:, 0] + 1).tolist()
    keys = (cells[1] * high + cells[2]) * along + cells[0]
    return keys, np.array([high * along, along], np.int64), along * wide * high


def _runs(
    keys: Indices, queries: Indices, strides: Indices, size: int, columns: list[tuple[int, int]]
) -> tuple[Array, Array]:
    """Where each query's run starts and ends in each column: two (columns, queries) arrays."""
    centres = queries + (np.array(columns) * strides).sum(axis=1)[:, None]
    low, high = centres - _STEPS, centres + _STEPS + 1
    if size > 40 * len(queries):
        return keys.searchsorted(low), keys.searchsorted(high)
    before = np.bincount(keys + 1, minlength=size + 1).cumsum()  # a compact grid needs no search
    return before.take(low, mode="clip"), before.take(high, mode="clip")


def _order(keys: Indices, size: int) -> Indices:
    """A stable sort. On 16-bit digits numpy uses a radix sort, which is far faster."""
    if size > 2**32:
        return np.argsort(keys, kind="stable")
    order = np.argsort(keys.astype(np.uint16), kind="stable")
    return order.take(np.argsort((keys >> 16).astype(np.uint16).take(order), kind="stable"))


def _packed(points: Vectors, tag: Indices | int) -> Array:
    """Each point and a tag as one 16-byte item, which numpy moves as fast as a single number."""
    rows = np.empty((len(points), 4), np.float32)
    rows[:, :3], rows[:, 3] = points, tag
    return rows.view(np.complex128).ravel()


def _close(
    queries: Array,
    points: Array,
    names: Indices,
    starts: Array,
    ends: Array,
    radius: float,
    exact: bool = False,
) -> Pairs:
    """Measure every query against its runs, and keep what is within the radius."""
    starts, lengths = starts.T.ravel(), (ends - starts).T.ravel()
    columns = len(ends)
    sampled = not exact and bool(lengths.sum() > CANDIDATES * len(lengths) + _ALWAYS_EXACT)
    counts = np.minimum(lengths, RUN_LIMIT) if sampled else lengths
    if sampled:
        strides = lengths / np.maximum(counts, 1)
        # Each run starts at another fraction of a stride, so that no point is always missed.
        starts = starts + strides * (np.arange(len(starts)) * 0.6180339887 % 1)
    per_query = sum(counts[column::columns] for column in range(columns))
    assert isinstance(per_query, np.ndarray)
    step = max(_BATCH * len(queries) // max(int(counts.sum()), 1), 1)
    found_rows, found_seconds, found_squares = [], [], []
    for begin in range(0, max(len(queries), 1), step):
        batch, runs = slice(begin, begin + step), slice(begin * columns, (begin + step) * columns)
        count = counts[runs]
        if sampled:
            base = starts[runs] - strides[runs] * (count.cumsum() - count)
            places = strides[runs].repeat(count)
            places *= np.arange(len(places))
            second = (places + base.repeat(count) + 1e-7).astype(np.intp)
        else:
            second = spread(starts[runs], count)
        packed = points.take(second, mode="clip")
        rows = packed.view(np.float32)
        rows -= queries[batch].repeat(per_query[batch]).view(np.float32)
        squares = rows * rows
        squared = squares[0::4] + squares[1::4]
        squared += squares[2::4]
        near = np.flatnonzero(squared < np.float32(min(radius, 1e18) ** 2))
        found_rows.append(packed.take(near, mode="clip"))
        found_seconds.append(names.take(second.take(near, mode="clip"), mode="clip"))
        found_squares.append(squared.take(near, mode="clip"))
    table = np.concatenate(found_rows).view(np.float32).reshape(-1, 4)
    offset, distance = np.asfortranarray(table[:, :3]), np.sqrt(np.concatenate(found_squares))
    return Pairs(
        table[:, 3].astype(np.intp), np.concatenate(found_seconds), offset, distance, sampled
    )
