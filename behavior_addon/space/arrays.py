"""Names for the kinds of array, and the few ways of regrouping them that kernels share."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]  # (n,), unless a comment gives another shape
Vectors = NDArray[np.floating[Any]]  # (n, 3)
Quaternions = NDArray[np.floating[Any]]  # (..., 4): w, x, y, z
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

_FEW = 4000  # rows, for which checking them beforehand costs more than it saves


def take(array: Array, rows: Indices) -> Array:
    """`array[rows]`, with each component contiguous: numpy is several times faster that way."""
    # numpy's own check of each index doubles the cost, and "wrap" is its fastest way without.
    is_checked = rows.size > _FEW and -len(array) <= rows.min() and rows.max() < len(array)
    mode: Literal["wrap", "raise"] = "wrap" if is_checked else "raise"
    return array.take(rows, mode=mode) if array.ndim == 1 else array.T.take(rows, 1, mode=mode).T


def spread(starts: Indices, counts: Indices) -> Indices:
    """The runs `start, start + 1, ...` of the given lengths, end to end."""
    counts = np.maximum(counts, 0)
    result: Indices = (starts - counts.cumsum() + counts).repeat(counts)
    result += np.arange(len(result))
    return result


def least_per_owner(owners: Indices, values: Floats) -> Indices:
    """For each distinct owner (given in ascending order), the index of its first least value."""
    if not len(owners):
        return np.zeros(0, np.intp)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    least = np.repeat(np.minimum.reduceat(values, starts), np.diff(starts, append=len(owners)))
    winners = np.flatnonzero(values == least)
    return winners[np.diff(owners[winners], prepend=-1) > 0]


def order_of(keys: Indices, size: int) -> Indices:
    """A stable sort of keys from 0 to under `size`. On 16-bit digits it is a fast radix sort."""
    if size > 2**32:
        return np.argsort(keys, kind="stable")
    order = np.argsort(keys.astype(np.uint16), kind="stable")
    if size <= 2**16:
        return order
    return order.take(np.argsort((keys >> 16).astype(np.uint16).take(order), kind="stable"))


def ranks_of(order: Indices) -> Indices:
    """Where each comes in an order."""
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks
