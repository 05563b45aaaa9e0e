"""Find, for some actors, all of a group's members within a distance. None is left out."""

from typing import NoReturn

import numpy as np

from ..model.problems import Origin
from ..space.arrays import Indices
from ..space.neighbours import pairs_between
from .selection import Selection
from .values import Compiled, or_zero

MAX_PAIRS = 2_000_000
_SHORTER = "Name a smaller class, or a shorter distance with 'within'."


def within_reach(
    me: Selection, group: int, reach: Compiled | None, origin: Origin
) -> tuple[Indices, Indices]:
    """Positions in the selection, each with a member other than that actor, in ascending order."""
    view = me.moment.view.group(group)
    if reach is None:
        return all_with(me, view.members, origin)
    radius = me.full(or_zero(reach.run(me)))
    points, widest = me.as_seen("position"), float(radius.max(initial=0))
    found = [(0, pairs_between(points, view.positions, widest))]
    if found[0][1].sampled:
        step, found = max(MAX_PAIRS // len(view.members), 1), []
        for start in range(0, me.count, step):
            some = points[start : start + step]
            found.append((start, pairs_between(some, view.positions, widest, exact=True)))
            if sum(len(each.first) for _, each in found) > MAX_PAIRS:
                _too_many(me, origin)
    at = np.concatenate([start + each.first for start, each in found])
    things = view.members[np.concatenate([each.second for _, each in found])]
    near = np.concatenate([each.distance for _, each in found]) < radius[at]
    order = np.lexsort([things, at])
    order = order[(near & (things != me.ids[at]))[order]]
    return at[order], things[order]


def all_with(
    me: Selection, things: Indices, origin: Origin, mend: str = _SHORTER
) -> tuple[Indices, Indices]:
    """Every position in the selection with every thing but its own actor."""
    if me.count * len(things) > MAX_PAIRS:
        _too_many(me, origin, mend)
    at, others = np.arange(me.count).repeat(len(things)), np.tile(things, me.count)
    apart = others != me.ids[at]
    return at[apart], others[apart]


def _too_many(me: Selection, origin: Origin, mend: str = _SHORTER) -> NoReturn:
    message = (
        f"and the others that run it, this line joins over {MAX_PAIRS:,} pairs of actors. {mend}"
    )
    me.fail(origin, np.ones(1, bool), message)
