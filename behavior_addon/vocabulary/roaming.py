"""Getting about."""

import numpy as np

from ..model.expressions import Name
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Vectors
from ..space.paths import Path
from . import parameters as p
from .aspects import FORCE, REST
from .context import Actors, Group, Maybe, Target
from .maths import STREAM
from .registry import action
from .steering import (
    along,
    approach_speed,
    barrier,
    course_of,
    offset_to,
    sideways,
    to_rest_at,
    to_velocity,
)

_SPEED = p.speed("The speed to go at.", p.own("max_speed"))


@action(FORCE, speed=_SPEED)
def forward(me: Actors, speed: Floats) -> Vectors:
    """Keep going the same way, and come up to speed."""
    return to_velocity(me, v.scaled(me.heading, speed))


@action(
    FORCE,
    turning=p.number("The fastest that it veers.", 90, "deg/s", low=0),
    rate=p.number("How often it changes its mind.", 0.7, "Hz", low=0),
    speed=_SPEED,
    stream=STREAM,
)
def wander(me: Actors, turning: Floats, rate: Floats, speed: Floats, stream: Floats) -> Vectors:
    """Roam at random, by seeking a point ahead that drifts smoothly from side to side."""
    keys, phase = me.keys(stream, lasting=True), me.time * rate
    veer = np.minimum(np.radians(turning) * np.maximum(me["reaction"], me.dt), 1.5)
    left = v.left_of(me.heading)
    aim = me.heading + v.scaled(left, veer * chance.noise(keys, phase))
    if not me.planar.all():
        # Climbs and dives fade, or a flyer would spend as long going straight up as along.
        climb = 0.5 * chance.noise(chance.combine(keys, 1), phase) - 0.5 * me.heading[:, 2]
        aim = aim + v.scaled(v.cross(me.heading, left), veer * climb * ~me.planar)
    return to_velocity(me, v.scaled(v.unit(aim), speed))


@action(
    FORCE,
    path=p.curve("The corridor's spine."),
    radius=p.metres("Half of the corridor's width.", p.own("radius")),
    ahead=p.seconds("How far ahead the actor predicts its position.", 0.5),
    travel=p.truth("Go along it, and stop at an open end. If false, only keep in.", default=True),
)
def follow_path(me: Actors, path: Group, radius: Floats, ahead: Floats, travel: Mask) -> Maybe:
    """Keep within a corridor round a curve, and travel in the curve's direction."""
    line = path.path
    progress = me.recall().copy()
    if (new := np.isnan(progress)).any():
        progress[new] = line.nearest(me.position[new])
    window = 2 * me["max_speed"] * me.dt + me["radius"] + radius
    progress = line.nearest_around(me.position, progress, window)
    me.remember(progress)

    force = _along_path(me, line, progress, radius, ahead)
    if travel.all():
        return Maybe(force)
    future = me.position + v.scaled(me.velocity, ahead)
    spine = line.at(line.nearest_around(future, progress, me.speed * ahead + window))[0]
    strays = v.length(v.flattened(future - spine, me.planar)) > radius
    return Maybe(v.where(travel, force, along(me, spine - me.position)), travel | strays)


def _along_path(me: Actors, line: Path, progress: Floats, radius: Floats, ahead: Floats) -> Vectors:
    """The prediction follows the path's bends, or every actor would cut its corners."""
    spine, tangent = line.at(progress)
    reaction = np.maximum(me["reaction"], me.dt)
    lead = np.maximum(me.speed * reaction, me["radius"] / 4) + v.TINY
    onward = line.at(progress + lead)[1]
    drift = v.scaled(v.across(me.velocity, tangent), ahead / 2)
    inward = offset_to(me, spine) - drift
    # The pull fades in before the corridor's edge, so that nobody rattles along it.
    pull = np.maximum(v.length(inward) - radius / 3, 0) / (2 * lead)
    aim = v.unit(v.flattened(onward + v.scaled(v.unit(inward), pull), me.planar), me.heading)

    bend = v.length(line.at(progress + 2 * lead)[1] - tangent) / (2 * lead) + v.TINY
    cornering = np.minimum(
        np.sqrt(0.7 * me["max_acceleration"] / bend), np.radians(me["turn_rate"]) / bend
    )
    pace = np.clip(cornering, me["max_speed"] / 4, me["max_speed"])
    if line.closed:
        return to_velocity(me, v.scaled(aim, pace))
    end = line.at(np.full(me.count, line.length))[0]
    left = np.maximum(line.length - progress, v.length(offset_to(me, end)))
    going = to_velocity(me, v.scaled(aim, np.minimum(pace, approach_speed(me, left))))
    return v.where(
        line.length - progress < lead + radius, to_rest_at(me, end, v.zeros(me.count)), going
    )


@action(
    FORCE,
    wall=p.obstacles(),
    offset=p.metres("The distance to keep from them.", p.own("size", 1.5)),
    ahead=p.seconds("How far ahead the actor predicts its position.", 0.5),
)
def follow_wall(me: Actors, wall: Group, offset: Floats, ahead: Floats) -> Maybe:
    """Travel along a wall at a set distance from it."""
    surface = barrier(me, wall)
    course, far = course_of(me), np.full(me.count, np.inf)
    lead = np.maximum(me.speed * ahead, me["radius"])
    # The prediction stops short of the wall, or the nearest point would be on its other side.
    blocked = surface.ray(me.position, course, lead, me.ids).distance
    future = me.position + v.scaled(course, np.minimum(lead, 0.9 * blocked))
    nearest = surface.nearest(future, far, me.ids)
    normal = v.unit(v.flattened(nearest.normal, me.planar), -course)
    onward = sideways(me, course, normal)
    goal = nearest.point + v.scaled(normal, offset) + v.scaled(onward, lead / 4)
    return Maybe(along(me, goal - me.position), nearest.found)


@action(
    FORCE,
    radius=p.metres("How far it may stray."),
    centre=p.target("What to stay near.", Name("home")),
)
def stay_near(me: Actors, radius: Floats, centre: Target) -> Maybe:
    """Turn back on straying too far from a point."""
    offset = offset_to(me, centre.position)
    future = v.length(offset - v.scaled(me.velocity, 2 * me["reaction"]))
    urgency = np.clip(4 * future / (radius + v.TINY) - 3, 0, 1)
    return Maybe(v.scaled(along(me, offset), urgency), urgency > 0)


@action(FORCE)
def level(me: Actors) -> Vectors:
    """Resist climbing and diving."""
    return to_velocity(me, me.velocity * np.array([1.0, 1.0, 0.0]))


@action(FORCE)
def brake(me: Actors) -> Vectors:
    """Come to a stop."""
    return to_velocity(me, v.zeros(me.count))


@action(FORCE, force=p.vector("An acceleration, in m/s2."))
def steer(me: Actors, force: Vectors) -> Vectors:
    """Steer with a force of your own making."""
    return force


@action(REST)
def settle(me: Actors) -> Floats:
    """Come to rest, unless anything else steers the actor."""
    return np.ones((me.count, 1))
