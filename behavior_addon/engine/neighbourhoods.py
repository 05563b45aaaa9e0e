"""Which members of a group each actor sees, within its radius and its field of view."""

from typing import TYPE_CHECKING

import numpy as np

from ..space.arrays import Array, Floats
from ..space.neighbours import Pairs, pairs_between
from ..vocabulary.context import Neighbourhood, Side
from .world import GroupView

if TYPE_CHECKING:
    from .selection import Selection


def neighbourhood(
    me: "Selection", group: GroupView, radius: Floats, angle: Floats
) -> Neighbourhood:
    """Those who ask alike, on one tick, share the answer."""
    widest, narrowest = float(radius.max()), float(angle.min())
    alike = radius.min() == widest and angle.max() == narrowest
    whole = me.distinct and me.count == me.moment.count
    key = None if whole else me.ids.tobytes(), widest, narrowest
    if alike and key in group.neighbourhoods:
        return group.neighbourhoods[key]
    pairs, sides = _candidates(me, group, widest)
    if narrowest < 360 or not alike:
        sides = tuple(_seen_by(me, side, pairs, radius, angle, alike=alike) for side in sides)
    found = Neighbourhood(me.count, pairs.offset, pairs.distance, sides, pairs.order)
    if alike:
        group.neighbourhoods[key] = found
    return found


def _seen_by(
    me: "Selection", side: Side, pairs: Pairs, radius: Floats, angle: Floats, *, alike: bool
) -> Side:
    """A side without the pairs that are beyond the asker's own radius or behind its back."""

    def per_pair(values: Array) -> Array:
        return values.astype(np.float32).take(side.askers, mode="clip")

    heading = me.as_seen("heading")
    ahead = sum(per_pair(side.sign * heading[:, axis]) * pairs.offset[:, axis] for axis in range(3))
    edge = np.cos(np.radians(angle[:1] / 2 if alike else angle / 2)) - 1e-5
    unseen = ahead < (edge.astype(np.float32) if alike else per_pair(edge)) * pairs.distance
    if not alike:
        unseen |= pairs.distance >= per_pair(radius)
    return Side(np.maximum(side.askers, unseen * me.count), side.others, side.sign)


def _candidates(me: "Selection", group: GroupView, radius: float) -> tuple[Pairs, tuple[Side, ...]]:
    members = group.members
    everyone = len(members) == me.count and np.array_equal(members, me.ids)
    if not everyone and not (
        me.distinct and 3 * me.count > len(members) and np.isin(me.ids, members).all()
    ):
        pairs = pairs_between(me.as_seen("position"), group.positions, radius)
        others = members.take(pairs.second)
        askers = np.where(me.ids.take(pairs.first) == others, me.count, pairs.first)
        return pairs, (Side(askers, others, 1),)
    pairs = group.pairs(radius)
    askers_by_end = things_by_end = [pairs.first, pairs.second]
    if members[-1] != len(members) - 1:
        things_by_end = [members.take(end) for end in things_by_end]
    if not everyone:
        asker = np.full(len(members), me.count)
        asker[members.searchsorted(me.ids)] = np.arange(me.count)
        askers_by_end = [asker.take(end) for end in askers_by_end]
    return pairs, tuple(map(Side, askers_by_end, reversed(things_by_end), (1, -1)))
