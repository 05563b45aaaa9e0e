"""Hard walls."""

from dataclasses import replace

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Indices, Vectors
from ..space.surfaces import Surface
from . import parameters as p
from .context import Actors, Group, Motion
from .registry import constraint


@constraint(
    obstacles=p.obstacles(),
    margin=p.metres("The room to leave beyond the actor's radius, as for a long nose.", 0),
)
def keep_out(me: Actors, motion: Motion, obstacles: Group, margin: Floats) -> Motion:
    """Slide along obstacles at the actor's radius, however hard it is steered into them."""
    radius, walks = me["radius"], bool(me.planar.all())
    room = radius + margin
    low = v.scaled(v.UP, np.maximum(radius / 2 - me[".foot"], 0) * me.planar)
    # Of a mesh that is also its ground, a walker meets only what is higher than a step.
    high = v.scaled(v.UP, np.maximum(me["step_height"], radius) + room - me[".foot"])
    for mover, carry in obstacles.movers:
        carried = v.transformed(me.position + low, carry) - low
        start = me.position + v.flattened(carried - me.position, me.planar)
        motion = _slid(me, motion, mover, start, low, room)
    ground = int(me["ground"].max()) if walks else -1
    apart, underfoot = obstacles.standing(ground, walls_only=walks)
    for surface, lift in ((underfoot, high), (apart, low)):
        if surface is not None:
            motion = _slid(me, motion, surface, me.position, lift, room)
    return motion


def _slid(
    me: Actors, motion: Motion, surface: Surface, start: Vectors, lift: Vectors, room: Floats
) -> Motion:
    """From `start`, which is on the right side, as near the motion's end as the surface allows."""
    step = v.length(motion.position - start)
    near = surface.nearest(motion.position + lift, room + step * ~motion.jumped, me.ids)
    if not len(rows := np.flatnonzero(near.found)):
        return motion
    ids, radius, planar = me.ids[rows], room[rows], me.planar[rows]
    start, velocity = (start + lift)[rows], motion.velocity[rows]
    aim = (motion.position + lift)[rows]
    end = v.where(motion.jumped[rows], aim, _stopped(surface, start, aim, ids))
    for _ in range(2):  # a corner has two walls
        wall = surface.nearest(end, radius, ids)
        if not wall.found.any():
            break
        normal, depth = (
            v.flattened(wall.normal, planar),
            radius - v.dot(end - wall.point, wall.normal),
        )
        pushed = end + v.scaled(normal, np.where(wall.found, depth, 0))
        end = _stopped(surface, end, pushed, ids)
        velocity = velocity - v.scaled(normal, np.minimum(v.dot(velocity, normal), 0))
    position, velocities = (x.copy(order="F") for x in (motion.position, motion.velocity))
    position[rows], velocities[rows] = end - lift[rows], velocity
    return replace(motion, position=position, velocity=velocities)


def _stopped(surface: Surface, start: Vectors, end: Vectors, ids: Indices) -> Vectors:
    """The end of a step, or halfway to the face that it would cross."""
    length: Floats = v.length(end - start)
    course = v.unit(end - start, v.UP)
    crossed = surface.ray(start, course, length * (1 + 1e-9), ids)
    return v.where(
        crossed.found, start + v.scaled(course, np.minimum(crossed.distance, length) / 2), end
    )
