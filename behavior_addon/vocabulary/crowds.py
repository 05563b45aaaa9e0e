"""Walking in a crowd."""

import numpy as np

from ..model.expressions import Name
from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from . import parameters as p
from .aspects import FORCE, ROOM
from .context import Actors, Group, Target, Terms
from .parameters import Kind, Parameter
from .registry import action
from .steering import approach_speed, to_velocity

_WAY = {
    "walls": p.optional_group("Meshes to find a way round."),
    "speed": p.speed("The speed to go at.", p.own("max_speed")),
    "prefer": p.optional_group("Guide curves, or meshes as seen from above, to keep to."),
    "shun": p.optional_group("Curves, or meshes as seen from above, to keep out of."),
    "width": p.metres("The width of those curves.", p.own("radius", 10)),
}


@action(FORCE, target=p.target("Where to stop."), **_WAY, gap=p.metres("How far short to stop.", 0))
def walk_to(
    me: Actors,
    target: Target,
    walls: Group,
    speed: Floats,
    prefer: Group,
    shun: Group,
    width: Floats,
    gap: Floats,
) -> Vectors:
    """Find the way to a target, round walls and over the actor's ground, and stop on it."""
    way, length = me.way_to(target.position, Terms(walls, prefer, shun, width))
    return _going(me, way, np.maximum(length - gap, 0), speed)


@action(FORCE, area=p.group("Meshes or empties. It takes the nearest by the way there."), **_WAY)
def walk_into(
    me: Actors, area: Group, walls: Group, speed: Floats, prefer: Group, shun: Group, width: Floats
) -> Vectors:
    """Find the way into an area, such as any of the exits, and stop just inside it."""
    way, length = me.way_to(area, Terms(walls, prefer, shun, width))
    return _going(me, way, 3 * length, speed)


def _going(me: Actors, way: Vectors, length: Floats, speed: Floats) -> Vectors:
    return to_velocity(me, v.scaled(way, np.minimum(approach_speed(me, length), speed)))


@action(
    ROOM,
    to=Parameter(
        Kind.GROUP,
        "Whom else to keep clear of: actors that do not give way, or objects such as a keyed hero.",
        Name("everyone"),
        may_be_empty=True,
    ),
    sight=p.metres("How far it looks.", p.own("radius", 15)),
    ahead=p.seconds("Collisions further off than this are ignored.", 2),
    margin=p.metres("The room to leave on passing.", p.own("radius", 0.75)),
    headway=p.seconds("The time gap that it keeps to whoever is in front.", 1),
)
def give_way(
    me: Actors, to: Group, sight: Floats, ahead: Floats, margin: Floats, headway: Floats
) -> Floats:
    """Go where it is steered, but veer early, queue, and never overlap the others who give way."""
    return v.stack(np.full(me.count, float(to.id)), sight, ahead, margin, headway)
