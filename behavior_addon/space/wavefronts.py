"""Travel costs over linked cells, by the eikonal equation, which favours no axis."""

import numpy as np

from .arrays import Floats, Indices, Mask

_BAND = 6  # cells of the front that advance together; those behind it are seldom revised


def spread_from(links: Indices, costs: Floats, seeds: Floats, most: float = np.inf) -> Floats:
    """The least cost from each node to a seed, as far as `most`. Seeds are its finite values.

    `links` is (4, n + 1): east, west, north and south. The last node stands for no node, and a
    node that costs infinitely much is never entered.
    """
    values, marks = np.array(seeds, np.float32), np.zeros(len(seeds), np.intp)
    costs = np.where(np.isfinite(values), np.inf, costs).astype(np.float32)
    band, is_open = _BAND * costs.min(), np.isfinite(costs)
    waiting: Indices = np.flatnonzero(np.isfinite(values) & is_open.take(links).any(axis=0))
    with np.errstate(invalid="ignore"):
        while len(waiting) and (front := (known := values.take(waiting)).min()) < most:
            due = known <= front + band
            nodes = links.take(waiting[due], axis=1).ravel()
            nodes = _distinct(nodes[is_open.take(nodes)], marks)
            east, west, north, south = values.take(links.take(nodes, axis=1))
            a, b, cost = np.minimum(east, west), np.minimum(north, south), costs.take(nodes)
            gap = np.minimum(np.abs(a - b), cost)
            new = np.minimum(a, b) + (gap + np.sqrt(2 * cost * cost - gap * gap)) / 2
            better = new < values.take(nodes) - 0.01 * cost
            values[nodes[better]] = new[better]
            waiting = _distinct(np.concatenate([waiting[~due], nodes[better]]), marks)
    return values


def connected(links: Indices, is_joined: Mask) -> Indices:
    """For each node, the first of all those that the joined links connect it to."""
    first: Indices = np.arange(links.shape[1])
    a: Indices = np.nonzero(is_joined)[1]
    b: Indices = links[is_joined]
    while len(a):
        np.minimum.at(first, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(further := first.take(first), first):
            first = further
        a, b = first.take(a), first.take(b)
        a, b = a[a != b], b[a != b]
    return first


def _distinct(nodes: Indices, marks: Indices) -> Indices:
    """Without sorting."""
    marks[nodes] = places = np.arange(len(nodes))
    result: Indices = nodes[marks.take(nodes) == places]
    return result
