"""Measure many points against runs of their own sorted order, eight at a time.

numpy fetches eight neighbouring numbers as fast as one, so a run is cut into strips of eight. Which
points of a strip are close is one byte. With the strips ranked by their number of hits, all that
have a first hit, a second and so on are a leading slice, so nothing is searched for or repeated.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Array, Floats, Indices, Vectors, spread

_WIDTH = 8
_BATCH = 8192  # strips measured at a time, so that they stay in the processor's cache
_BLOCK = 16_384  # points whose strips are ranked together, likewise
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
_MISSES = _WIDTH - _BITS.sum(axis=1, dtype=np.uint8)  # by byte
_PLACES = np.argsort(1 - _BITS, axis=1, kind="stable").T.copy()  # of the nth hit, by n and byte
_LEADING = np.packbits(np.tri(_WIDTH + 1, _WIDTH, -1, dtype=bool))  # by n: the first n bits


class _Strips(NamedTuple):
    owners: Indices  # the point that each is measured from, counted within its block
    starts: Indices
    hits: Array  # a byte each


def close_in_strips(
    points: Vectors, names: Indices, starts: Indices, lengths: Indices, limit: np.float32
) -> tuple[Indices, Indices, Vectors, Floats]:
    """The two names, the offset and the distance of each pair whose square is under `limit`.

    `starts` and `lengths` are each point's runs, as (runs, points) arrays.
    """
    places = np.ascontiguousarray(points.T, np.float32)
    windows = _windows(places)
    blocks = [slice(at, at + _BLOCK) for at in range(0, len(points), _BLOCK)]
    ranked = [
        _ranked(_measured(places[:, x], windows, starts[:, x], lengths[:, x], limit))
        for x in blocks
    ]
    count = sum(sum(sizes) for _, sizes in ranked)
    first, second = np.empty(count, np.intp), np.empty(count, np.intp)
    offset, end = np.empty((3, count), np.float32), 0
    for block, (strips, sizes) in zip(blocks, ranked, strict=True):
        origins = places[:, block].take(strips.owners, axis=1, mode="clip")
        askers = names[block].take(strips.owners, mode="clip")
        for nth, size in zip(_PLACES, sizes, strict=True):
            rows, end = slice(end, end + size), end + size
            others = nth.take(strips.hits[:size], mode="clip")
            others += strips.starts[:size]
            first[rows] = askers[:size]
            names.take(others, mode="clip", out=second[rows])
            goals = places.take(others, axis=1, mode="clip")
            np.subtract(goals, origins[:, :size], out=offset[:, rows])
    x, y, z = offset
    return first, second, offset.T, np.sqrt(x * x + y * y + z * z)


def _windows(places: Floats) -> Floats:
    """(3, n, 8): each point with the seven after it."""
    count = places.shape[1]
    padded = np.zeros((3, count + _WIDTH), np.float32)
    padded[:, :count] = places
    overlapping: Array = np.ndarray((3, count), f"V{4 * _WIDTH}", padded, strides=padded.strides)
    return overlapping.copy().view(np.float32).reshape(3, count, _WIDTH)


def _measured(
    places: Floats, windows: Floats, starts: Indices, lengths: Indices, limit: np.float32
) -> _Strips:
    """Every run has a first strip, so those need no list of owners. Few runs have more."""
    runs, count = starts.shape
    origins = places.repeat(_WIDTH, axis=1).reshape(3, count, _WIDTH)
    hits, step = _LEADING.take(lengths, mode="clip"), _BATCH // runs
    for batch in (slice(at, at + step) for at in range(0, count, step)):
        hits[:, batch] &= _hits(origins[:, None, batch], windows, starts[:, batch], limit)
    later = _later(starts.ravel(), lengths.ravel(), count)
    for batch in (slice(at, at + _BATCH) for at in range(0, len(later.hits), _BATCH)):
        own = origins.take(later.owners[batch], axis=1, mode="clip")
        later.hits[batch] &= _hits(own, windows, later.starts[batch], limit)
    return _Strips(
        np.concatenate([*[np.arange(count)] * runs, later.owners]),
        np.concatenate([*starts, later.starts]),
        np.concatenate([*hits, later.hits]),
    )


def _later(starts: Indices, lengths: Indices, count: int) -> _Strips:
    """The strips after each run's first, with a hit for every point that is in the run."""
    long = np.flatnonzero(lengths > _WIDTH)
    more = (lengths.take(long) - 1) // _WIDTH
    runs, passed = long.repeat(more), _WIDTH * spread(np.ones_like(more), more)
    inside = _LEADING.take(lengths.take(runs) - passed, mode="clip")
    return _Strips(runs % count, starts.take(runs) + passed, inside)


def _hits(origins: Floats, windows: Floats, starts: Indices, limit: np.float32) -> Array:
    along = windows.take(starts, axis=1, mode="clip")
    along -= origins
    along *= along
    squared = along[0] + along[1]
    squared += along[2]
    return np.packbits(squared < limit).reshape(starts.shape)


def _ranked(strips: _Strips) -> tuple[_Strips, list[int]]:
    """Those with hits, the fullest first; and how many have at least one, two and so on."""
    misses = _MISSES.take(strips.hits, mode="clip")
    sizes = [int(np.count_nonzero(misses < _WIDTH - nth)) for nth in range(_WIDTH)]
    order = misses.argsort(kind="stable")[: sizes[0]]
    owners, starts, hits = (column.take(order, mode="clip") for column in strips)
    return _Strips(owners, starts, hits.astype(np.intp)), sizes
