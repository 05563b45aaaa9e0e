"""Find close pairs, and sum over them.

A point's candidates are a few runs of a `SortedGrid`. Once a flock condenses past `CANDIDATES` for
each point and column, long runs are sampled evenly, which bounds the work. Offsets are single
precision, as Blender's own positions are.
"""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, Floats, Indices, Vectors, order_of, ranks_of, spread, take
from .sorted_grid import SortedGrid
from .strips import close_in_strips
from .vectors import stack

CANDIDATES = 16  # the mean for each point and column, past which runs are sampled
RUN_LIMIT = 12  # the samples taken from a long run
MANY = 3000  # points, from which strips repay their set-up
_ALWAYS_EXACT = 20_000  # candidates in all
_FILLS_STRIPS = 4  # the mean run past which strips are faster
_BATCH = 32_768  # candidates at a time, so that they stay in the processor's cache
_ADDS_FAST = np.lib.NumpyVersion(np.__version__) >= "1.25.0"  # `add.at` was slow before

# Freeing one large block makes glibc keep that much memory for reuse. Otherwise it hands a tick's
# temporaries back to the system each time, and faulting them in again takes a third of the tick.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True)
class Pairs:
    """Pairs of a query (`first`) and a point (`second`).

    They come in the grid's order, unless `any_order` was asked for. That order settles ties, as
    between two neighbours that are equally urgent, so saved shots depend on it.
    """

    first: Indices
    second: Indices
    offset: Vectors  # from first to second
    distance: Floats
    sampled: bool = False  # whether crowding left some pairs out
    grid_order: Indices | None = None  # of the points; given only if the pairs do not follow it

    def only(self, chosen: Indices) -> "Pairs":
        parts = (self.first, self.second, self.offset, self.distance)
        first, second, offset, distance = (take(part, chosen) for part in parts)
        return Pairs(first, second, offset, distance, self.sampled, self.grid_order)

    def order(self) -> Indices:
        """The indices that put these pairs in the grid's order."""
        if self.grid_order is None:
            return np.arange(len(self.first))
        ranks, count = ranks_of(self.grid_order), len(self.grid_order)
        return order_of(take(ranks, self.first) * count + take(ranks, self.second), count * count)

    def in_order(self) -> "Pairs":
        if self.grid_order is None:
            return self
        return replace(self.only(self.order()), grid_order=None)


def pairs_within(points: Vectors, radius: float, *, any_order: bool = False) -> Pairs:
    """Every two points closer than `radius`, each pair once. In `any_order` it can be faster."""
    grid = SortedGrid(points, len(points), radius)
    order, points, limit = grid.order, take(points, grid.order), _square(radius)
    if any_order and len(points) >= MANY and _FILLS_STRIPS < grid.mean_run() < CANDIDATES:
        found = close_in_strips(points, order, *grid.short_runs_ahead(), limit)
        return Pairs(*found, grid_order=order)
    return _close(_packed(points, -order), _packed(points, 0), order, *grid.runs_ahead(), limit)


def pairs_between(
    queries: Vectors, points: Vectors, radius: float, *, exact: bool = False
) -> Pairs:
    """Every query and point closer than `radius`. If `exact`, crowding leaves none out."""
    grid = SortedGrid(np.concatenate([points, queries]), len(points), radius)
    asking = _packed(queries, -np.arange(len(queries)))
    asked = _packed(take(points, grid.order), 0)
    return _close(asking, asked, grid.order, *grid.runs_around(), _square(radius), exact)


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


def _square(radius: float) -> np.float32:
    return np.float32(min(radius, 1e18) ** 2)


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
    lengths: Array,
    limit: np.float32,
    exact: bool = False,
) -> Pairs:
    """Measure every query against its runs, and keep those whose square is under `limit`."""
    columns, starts, lengths = len(starts), starts.T.ravel(), lengths.T.ravel()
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
        near = np.flatnonzero(squared < limit)
        found_rows.append(packed.take(near, mode="clip"))
        found_seconds.append(names.take(second.take(near, mode="clip"), mode="clip"))
        found_squares.append(squared.take(near, mode="clip"))
    table = np.concatenate(found_rows).view(np.float32).reshape(-1, 4)
    offset, distance = np.asfortranarray(table[:, :3]), np.sqrt(np.concatenate(found_squares))
    return Pairs(
        table[:, 3].astype(np.intp), np.concatenate(found_seconds), offset, distance, sampled
    )
