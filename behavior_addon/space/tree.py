"""A bounding-box tree that answers many queries at once, a level at a time."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Indices, Mask, Vectors, least_per_owner, take
from .vectors import dot

# Given matching query and item indices, their distances; infinite for a miss.
Measure = Callable[[Indices, Indices], Floats]
_BoxMeasure = Callable[[Indices, Vectors, Vectors], Floats]
# Given query indices and a box for each, whether the query meets the box.
BoxTest = Callable[[Indices, Vectors, Vectors], Mask]

_LEAF = 4
_STRIDE = 2  # levels passed in one step: fewer, larger array operations
_BATCH = 4096  # queries at a time, which bounds the memory


class Tree:
    """A balanced tree over items with the given boxes. Node i has the children 2i and 2i + 1."""

    def __init__(self, low: Vectors, high: Vectors) -> None:
        count = len(low)
        self._low, self._high = np.asfortranarray(low), np.asfortranarray(high)
        self._depth = max(0, int(np.ceil(np.log2(max(count, 1) / _LEAF))))
        leaves = 2**self._depth
        size = leaves * -(-count // leaves)
        order = np.arange(size) * count // max(size, 1)  # a few items twice, to fill the leaves
        centres = np.ascontiguousarray((low + high).T)
        for level in range(self._depth):
            nodes = order.reshape(2**level, -1)
            points = centres[:, nodes]
            widest = np.ptp(points, axis=2).argmax(axis=0)
            along = points[widest, np.arange(len(nodes))]
            order = np.take_along_axis(nodes, along.argsort(axis=1, kind="stable"), axis=1).ravel()
        self._items = order.reshape(leaves, size // leaves)
        lows = [low[self._items].min(axis=1, initial=np.inf)]
        highs = [high[self._items].max(axis=1, initial=-np.inf)]
        for _ in range(self._depth):
            lows.insert(0, np.minimum(lows[0][0::2], lows[0][1::2]))
            highs.insert(0, np.maximum(highs[0][0::2], highs[0][1::2]))
        self._boxes = [
            (np.asfortranarray(a), np.asfortranarray(b)) for a, b in zip(lows, highs, strict=True)
        ]

    def nearest(self, points: Vectors, reach: Floats, measure: Measure) -> tuple[Indices, Floats]:
        """Each point's nearest item closer than `reach` (or -1), and the distance to it."""

        def to_box(queries: Indices, low: Vectors, high: Vectors) -> Floats:
            at = take(points, queries)
            gap = np.maximum(np.maximum(low - at, at - high), 0)
            return np.sqrt(dot(gap, gap))

        items, best = np.full(len(points), -1), np.array(reach, float)
        # A dive to one likely leaf gives a bound that rules out most of the tree.
        self._search(to_box, measure, items, best, dive=True)
        if self._depth:
            self._search(to_box, measure, items, best, dive=False)
        return items, best

    def first_hit(
        self, origins: Vectors, directions: Vectors, reach: Floats, measure: Measure
    ) -> tuple[Indices, Floats]:
        """Each ray's first item closer than `reach` (or -1), and the distance to it."""
        inverse = 1 / np.where(np.abs(directions) < 1e-30, 1e-30, directions)

        def to_box(queries: Indices, low: Vectors, high: Vectors) -> Floats:
            at, rate = take(origins, queries), take(inverse, queries)
            a, b = (low - 1e-7 - at) * rate, (high + 1e-7 - at) * rate
            enter = np.maximum(np.minimum(a, b).max(axis=1), 0)
            return np.where(enter <= np.maximum(a, b).min(axis=1), enter, np.inf)

        items, best = np.full(len(origins), -1), np.array(reach, float)
        self._search(to_box, measure, items, best, dive=False)
        return items, best

    def meeting(self, count: int, meets: BoxTest) -> tuple[Indices, Indices]:
        """Each of `count` queries with every item whose box it meets, by query and then by item."""

        def to_box(queries: Indices, low: Vectors, high: Vectors) -> Floats:
            return np.where(meets(queries, low, high), 0.0, np.inf)

        size, reach = max(len(self._low), 1), np.ones(count)
        keys = [np.zeros(0, np.int64)]
        for begin in range(0, count if self._items.size else 0, _BATCH):
            queries: Indices = np.arange(begin, min(begin + _BATCH, count), dtype=np.int64)
            queries, leaves = self._descend(queries, to_box, reach, dive=False)
            queries, items = np.repeat(queries, self._items.shape[1]), self._items[leaves].ravel()
            met = meets(queries, take(self._low, items), take(self._high, items))
            keys.append(np.unique(queries[met] * size + items[met]))  # a few items are held twice
        return np.divmod(np.concatenate(keys), size)

    def _search(
        self, to_box: _BoxMeasure, measure: Measure, items: Indices, best: Floats, *, dive: bool
    ) -> None:
        """Improve `items` and `best` in place."""
        for begin in range(0, len(best) if self._items.size else 0, _BATCH):
            queries: Indices = np.arange(begin, min(begin + _BATCH, len(best)))
            queries, leaves = self._descend(queries, to_box, best, dive=dive)
            if not len(queries):
                continue
            queries = np.repeat(queries, self._items.shape[1])
            candidates = self._items[leaves].ravel()
            distance = measure(queries, candidates)
            winners = least_per_owner(queries, distance)
            winners = winners[distance[winners] < best[queries[winners]]]
            items[queries[winners]] = candidates[winners]
            best[queries[winners]] = distance[winners]

    def _descend(
        self, queries: Indices, to_box: _BoxMeasure, best: Floats, *, dive: bool
    ) -> tuple[Indices, Indices]:
        nodes = np.zeros(len(queries), np.intp)
        level, fan = 0, 1
        while True:
            low, high = self._boxes[level]
            distance = to_box(queries, take(low, nodes), take(high, nodes))
            if dive:
                kept = np.arange(0, len(nodes), fan) + distance.reshape(-1, fan).argmin(axis=1)
                kept = kept[distance[kept] < best[queries[kept]]]
            else:
                kept = np.flatnonzero(distance < best[queries])
            queries, nodes = queries[kept], nodes[kept]
            if level == self._depth or not len(queries):
                return queries, nodes
            step = min(_STRIDE, self._depth - level)
            level, fan = level + step, 2**step
            queries = np.repeat(queries, fan)
            nodes = (nodes[:, None] * fan + np.arange(fan)).ravel()
