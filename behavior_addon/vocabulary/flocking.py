"""Moving as a group."""

import numpy as np

from ..model.expressions import Name
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Floats
from . import parameters as p
from .aspects import FORCE
from .context import Actors, Group, Maybe
from .registry import action
from .steering import to_velocity

ANGLE = p.number("The whole field of view, centred on the heading.", 360, "deg", low=0, high=360)
AMONG = p.group("Who counts as a neighbour.", Name("kin"))
SIGHT = p.metres("How far it sees.", p.own("size", 5))


@action(FORCE, radius=p.metres("The room it wants.", p.own("size", 2)), angle=ANGLE, among=AMONG)
def separate(me: Actors, radius: Floats, angle: Floats, among: Group) -> Maybe:
    """Steer away from neighbours, the harder the closer they are."""
    near = me.neighbours(among, radius, angle)
    # Each neighbour pushes by 1 - distance / radius, along the unit vector away from it.
    to_unit, rate = 1 / np.maximum(near.distance, np.float32(1e-9)), 1 / np.maximum(radius, 1e-9)
    if rate.min() == rate.max():
        away = near.total_offset(np.float32(rate[0]) - to_unit)
    else:
        away = v.scaled(near.total_offset(), rate) - near.total_offset(to_unit)
    if (stacked := near.distance < 1e-9).any():
        rows = np.concatenate([side.askers[stacked] for side in near.sides])
        rows = rows[rows < me.count]
        away[rows] += chance.direction(me.keys()[rows])
    force = v.limited(v.flattened(away, me.planar), np.ones(me.count))
    return Maybe(v.scaled(force, me["max_acceleration"]), near.size > 0)


@action(FORCE, radius=SIGHT, angle=ANGLE, among=AMONG)
def align(me: Actors, radius: Floats, angle: Floats, among: Group) -> Maybe:
    """Match the mean velocity of neighbours."""
    near = me.neighbours(among, radius, angle)
    velocity, present = near.mean(near.total(me.seen("velocity")))
    return Maybe(to_velocity(me, velocity), present)


@action(FORCE, radius=SIGHT, angle=ANGLE, among=AMONG)
def cohere(me: Actors, radius: Floats, angle: Floats, among: Group) -> Maybe:
    """Steer towards the centre of neighbours."""
    near = me.neighbours(among, radius, angle)
    centre, present = near.mean(near.total_offset())
    pull = me["max_acceleration"] / np.maximum(radius, v.TINY)
    return Maybe(v.scaled(v.flattened(centre, me.planar), pull), present)
