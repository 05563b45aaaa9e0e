"""The few moves that all steering is made of. Forces are accelerations, in m/s2.

Reynolds steers by `desired - velocity` once a step. Here that difference is mended over the
actor's `reaction` time, so that motion is the same at any tick rate.
"""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from ..space.surfaces import Surface
from .context import Actors, Group, Target


def offset_to(me: Actors, point: Vectors) -> Vectors:
    """From each actor to a point, as far as the actor can move that way."""
    return v.flattened(point - me.position, me.planar)


def to_velocity(me: Actors, desired: Vectors) -> Vectors:
    change = v.flattened(desired - me.velocity, me.planar)
    return v.limited(
        v.scaled(change, 1 / np.maximum(me["reaction"], me.dt)), me["max_acceleration"]
    )


def along(me: Actors, direction: Vectors) -> Vectors:
    """Go this way at top speed."""
    direction = v.unit(v.flattened(direction, me.planar), me.heading)
    return to_velocity(me, v.scaled(direction, me["max_speed"]))


def approach_speed(me: Actors, distance: Floats, slowing: Floats | float = 0.0) -> Floats:
    """The speed at which to close a gap, and still be able to stop at its end."""
    # Four reaction times is critical damping; below that an actor would overshoot and swing back.
    settle = np.maximum(4 * np.maximum(me["reaction"], me.dt), slowing / (me["max_speed"] + v.TINY))
    braking = np.sqrt(me["max_acceleration"] * distance)
    result: Floats = np.minimum(np.minimum(distance / settle, braking), me["max_speed"])
    return result


def to_rest_at(
    me: Actors,
    point: Vectors,
    drift: Vectors,
    slowing: Floats | float = 0.0,
    gap: Floats | float = 0.0,
) -> Vectors:
    """Come to rest `gap` short of a point that moves with the velocity `drift`."""
    offset = offset_to(me, point)
    left = np.maximum(v.length(offset) - gap, 0)
    desired = v.scaled(v.unit(offset), approach_speed(me, left, slowing)) + drift
    return to_velocity(me, v.limited(desired, me["max_speed"]))


def predicted(me: Actors, target: Target, most: Floats) -> Vectors:
    """Where a target will be by the time the actor could get to it, at most `most` s ahead."""
    offset = offset_to(me, target.position)
    receding = v.dot(target.velocity, v.unit(offset))
    closing = np.maximum(me["max_speed"] - receding, 0.5 * me["max_speed"]) + v.TINY
    return target.position + v.scaled(target.velocity, np.minimum(v.length(offset) / closing, most))


def sideways(me: Actors, away: Vectors, course: Vectors) -> Vectors:
    """The unit direction across `course` that is nearest to `away`; left, if they are in line."""
    side = v.flattened(v.across(away, course), me.planar)
    return v.unit(side + 1e-4 * v.left_of(course))


def barrier(me: Actors, obstacles: Group) -> Surface:
    """What is in these actors' way. A floor among the obstacles does not hinder a walker."""
    return obstacles.walls if me.planar.all() else obstacles.surface


def course_of(me: Actors) -> Vectors:
    return v.unit(me.velocity, me.heading)
