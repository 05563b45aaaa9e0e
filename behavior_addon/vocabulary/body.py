"""Commanding the body."""

from dataclasses import replace

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from . import parameters as p
from .aspects import FACING, LIMITS, POSITION, VELOCITY
from .context import Actors, Group, Maybe, Motion, Target
from .registry import action, constraint

TELEPORTING = ("teleport", "wrap")


@action(
    LIMITS,
    max_speed=p.speed("Top speed.", p.own("max_speed")),
    min_speed=p.speed("Least speed.", p.own("min_speed")),
    max_acceleration=p.number("The most force.", p.own("max_acceleration"), "m/s2", low=0),
    turn_rate=p.number("How fast the heading can turn.", p.own("turn_rate"), "deg/s", low=0),
)
def limit(
    me: Actors, max_speed: Floats, min_speed: Floats, max_acceleration: Floats, turn_rate: Floats
) -> Floats:
    """Change the body's limits for this tick only. The lines below steer within the new ones."""
    return v.stack(max_speed, min_speed, max_acceleration, turn_rate)


@action(VELOCITY, velocity=p.vector("In m/s."))
def move(me: Actors, velocity: Vectors) -> Vectors:
    """Set the velocity outright. This beats steering, and ignores the limits on speed."""
    return velocity


@action(POSITION, at=p.target("Where to be."))
def place(me: Actors, at: Target) -> Vectors:
    """Set the position outright. This beats `move` and steering."""
    return at.position


@action(FACING, target=p.target("What to look at."))
def face(me: Actors, target: Target) -> Maybe:
    """Turn towards a target at the turn rate, whichever way the actor moves."""
    offset = v.flattened(target.position - me.position, me.planar)
    return Maybe(v.unit(offset), v.length(offset) > 1e-9)


@constraint(to=p.target("Where to appear."))
def teleport(me: Actors, motion: Motion, to: Target) -> Motion:
    """Jump to a point, with no motion blur on the way."""
    return replace(motion, position=to.position, jumped=np.ones(me.count, bool))


@constraint(region=p.group("The object whose box is the bounds."))
def wrap(me: Actors, motion: Motion, region: Group) -> Motion:
    """Come back in at the opposite side on leaving a box, with no motion blur on the way."""
    if not region.regions:
        return motion
    step = v.flattened(region.regions[0].wrapping(motion.position), me.planar)
    return Motion(motion.position + step, motion.velocity, motion.jumped | (v.length(step) > 0))
