"""The sources near some responders. Relations on the same two groups share one search a tick."""

from dataclasses import dataclass

import numpy as np

from ...space import chance
from ...space import vectors as v
from ...space.arrays import Floats, Indices, Mask, order_of, take
from ...space.neighbours import Pairs, pairs_between
from ..world import View

_ALWAYS_EXACT = 250_000  # responders times sources; above this, a crush is sampled
_FEW = 4  # sources, for which measuring every pair beats a search


@dataclass(frozen=True)
class Responders:
    """All who may ever respond, whether or not they do on this tick."""

    rows: Indices
    key: int

    @staticmethod
    def of(mask: Mask) -> "Responders":
        return Responders(np.flatnonzero(mask), chance.key_of(np.packbits(mask).tobytes().hex()))


def nearby(
    view: View, everyone: Responders, group: int, reach: Floats, *, flat: bool = False
) -> tuple[Pairs, Indices]:
    """Pairs of an actor and a thing, sorted by actor; and which are within that actor's `reach`.

    Distances are between origins, and if `flat`, ignore height.
    """
    radius, key = float(reach.max()), hash((everyone.key, group, flat))
    view.reach[key] = max(view.reach.get(key, 0.0), radius)
    # The widest radius of the last tick will most likely be asked for again in this one.
    for width in (max(radius, view.world.reach.get(key, 0.0)), radius):
        if (key, width) not in view.searches:
            view.searches[key, width] = _search(view, everyone.rows, group, width, flat=flat)
        if not (pairs := view.searches[key, width]).sampled:
            break
    limit = radius if reach.min() == radius else reach.take(pairs.first)
    return pairs, np.flatnonzero(pairs.distance < limit)


def _search(view: View, rows: Indices, group: int, radius: float, *, flat: bool) -> Pairs:
    sources, positions = view.group(group), view.things("position")
    members = sources.members
    is_small = len(rows) * len(members) <= _ALWAYS_EXACT
    if flat:
        positions = positions * np.array([1.0, 1.0, 0.0])
    if len(members) <= _FEW:
        first, second = rows.repeat(len(members)), np.tile(members, len(rows))
        offset = take(positions, second) - take(positions, first)
        pairs = Pairs(first, second, offset, v.length(offset))
    elif not (is_small or flat) and np.array_equal(rows, members):
        return _both_ways(sources.pairs(radius).in_order(), members)
    else:
        found = pairs_between(
            take(positions, rows), take(positions, members), radius, exact=is_small
        )
        first, second = rows.take(found.first), members.take(found.second)
        pairs = Pairs(first, second, found.offset, found.distance, found.sampled)
    return pairs.only(np.flatnonzero(pairs.first != pairs.second))


def _both_ways(pairs: Pairs, members: Indices) -> Pairs:
    first = np.concatenate([pairs.first, pairs.second])
    order = order_of(first, len(members))
    first, second = first.take(order), np.concatenate([pairs.second, pairs.first]).take(order)
    if members[-1] != len(members) - 1:
        first, second = members.take(first), members.take(second)
    offset = np.concatenate([pairs.offset.T, -pairs.offset.T], axis=1).take(order, axis=1).T
    return Pairs(first, second, offset, np.tile(pairs.distance, 2).take(order), pairs.sampled)
