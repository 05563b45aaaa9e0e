"""Constraints on direction."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from ..space.neighbours import total
from . import parameters as p
from .aspects import DIRECTION
from .context import Actors, Group, Maybe
from .registry import action
from .steering import offset_to

_GROUP = p.group("A class, or objects.")


def _to_centre(me: Actors, group: Group) -> Maybe:
    """From each actor to the mean of the group's other members."""
    inside = np.isin(me.ids, group.members)
    others = len(group.members) - inside
    whole = me.seen("position", group.members).sum(axis=0)
    rest = whole - v.scaled(me.seen("position", me.ids), inside)
    return Maybe(offset_to(me, v.scaled(rest, 1 / np.maximum(others, 1))), others > 0)


def _eagerness(me: Actors, gap: Floats) -> Floats:
    """From -1 to 1, easing off within a few steps so that an actor settles and does not shake."""
    pace = np.maximum(np.maximum(me.speed, v.length(me[".velocity"])), me["max_speed"])
    result: Floats = np.clip(gap / (3 * pace * me.dt + v.TINY), -1, 1)
    return result


@action(DIRECTION, group=_GROUP)
def head_for(me: Actors, group: Group) -> Maybe:
    """Cohen's seek: go towards all of a group, which is to say their centre."""
    offset, present = _to_centre(me, group)
    return Maybe(v.scaled(v.unit(offset), _eagerness(me, v.length(offset))), present)


@action(DIRECTION, group=_GROUP, distance=p.metres("The least distance to any member."))
def approach(me: Actors, group: Group, distance: Floats) -> Maybe:
    """Go towards a group, but keep a distance from its nearest member's origin."""
    offset, present = _to_centre(me, group)
    near = offset_to(me, me.seen("position", me.nearest(group)))
    gap = v.length(near) - distance
    aim = v.where(gap < 0, v.unit(near, me.heading), v.unit(offset))
    return Maybe(v.scaled(aim, _eagerness(me, np.minimum(gap, v.length(offset)))), present)


@action(DIRECTION, group=_GROUP, distance=p.metres("The gap within which it minds them."))
def keep_away(me: Actors, group: Group, distance: Floats) -> Maybe:
    """Cohen's avoid approaching: go away from a group's members, without bound as a gap closes."""
    radii = me.seen("radius")
    reach = distance + me["radius"] + radii[group.members].max()
    near = me.neighbours(group, reach, np.full(me.count, 360.0)).pairs()
    offset: Vectors = v.flattened(near.offset, me.planar[near.first])
    minded, heading = distance[near.first], me.heading[near.first]
    gap = v.length(offset) - me["radius"][near.first] - radii[near.second]
    strength = np.maximum(minded / np.maximum(gap, minded / 100 + v.TINY) - 1, 0)
    # Dead ahead, a push straight back would only balance a pull, so it leans to one side.
    away = -v.unit(offset, heading)
    aside = v.unit(v.across(away, heading) + 1e-4 * v.left_of(heading))
    away += v.scaled(aside, np.maximum(-v.dot(away, heading), 0) / 2)
    push = total(near.first, v.scaled(away, strength), me.count)
    return Maybe(push, v.length(push) > 0)
