"""Motion by formula."""

import numpy as np

from ..model.expressions import Name
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Vectors
from . import parameters as p
from .aspects import ACCELERATION, DRIFT, ROLL
from .context import Actors
from .registry import action, primitive

_DIRECTION = p.vector("Which way it sets out.", Name("heading"))
_DURATION = p.seconds("How long it lasts.", 1)
_AXIS = p.vector("What it turns about, anticlockwise.", (0, 0, 1))
_RATE = p.number("How fast it goes round; below 0 is clockwise.", 90, "deg/s")

Course = tuple[Vectors, Floats]  # the offset from the start at a time, and the whole duration


@action(ACCELERATION, acceleration=p.vector("In m/s2."))
def accelerate(me: Actors, acceleration: Vectors) -> Vectors:
    """Change the velocity, as gravity or friction does. Several add up, outside any budget."""
    return acceleration


@action(DRIFT, velocity=p.vector("In m/s."))
def drift(me: Actors, velocity: Vectors) -> Vectors:
    """Move at this velocity, on top of any other motion. Several add up, and leave no momentum."""
    return velocity


@action(ROLL, radius=p.metres("The radius that it rolls on.", p.own("radius")))
def roll(me: Actors, radius: Floats) -> Floats:
    """Turn like a ball on a level floor, in place of facing the way it goes."""
    return v.stack(1 / np.maximum(radius, 1e-9))


@primitive(speed=p.speed("How fast.", 1), duration=_DURATION, direction=_DIRECTION)
def uniform(time: Floats, speed: Floats, duration: Floats, direction: Vectors) -> Course:
    """Go straight at one speed."""
    return v.scaled(v.unit(direction), speed * time), duration


@primitive(
    speed=p.speed("How fast it starts.", 0),
    acceleration=p.number("Along its direction; below 0 slows it.", 1, "m/s2"),
    duration=_DURATION,
    direction=_DIRECTION,
)
def varied(
    time: Floats, speed: Floats, acceleration: Floats, duration: Floats, direction: Vectors
) -> Course:
    """Go straight, with a speed that changes uniformly."""
    return v.scaled(v.unit(direction), (speed + acceleration * time / 2) * time), duration


@primitive(
    radius=p.metres("The circle's radius.", 1),
    rate=_RATE,
    turns=p.number("How many times it goes round.", 1, low=0),
    axis=_AXIS,
    direction=_DIRECTION,
)
def circular(
    time: Floats, radius: Floats, rate: Floats, turns: Floats, axis: Vectors, direction: Vectors
) -> Course:
    """Go round a circle that starts where the actor is."""
    offset = _round(radius, radius, rate * time, rate < 0, axis, direction)
    return offset, 360 * turns / np.maximum(np.abs(rate), v.TINY)


@primitive(
    radius=p.metres("The radius that it starts at.", 2),
    final=p.metres("The radius that it ends at.", 0),
    step=p.number("How fast the radius changes. Its sign does not matter.", 0.25, "m/s"),
    rate=_RATE,
    axis=_AXIS,
    direction=_DIRECTION,
)
def spiral(
    time: Floats,
    radius: Floats,
    final: Floats,
    step: Floats,
    rate: Floats,
    axis: Vectors,
    direction: Vectors,
) -> Course:
    """Go round a centre while the radius shrinks or grows."""
    now = radius + np.copysign(step, final - radius) * time
    offset = _round(radius, now, rate * time, rate < 0, axis, direction)
    return offset, np.abs(final - radius) / np.maximum(np.abs(step), v.TINY)


def _round(
    first: Floats, now: Floats, degrees: Floats, clockwise: Mask, axis: Vectors, direction: Vectors
) -> Vectors:
    axis = v.unit(axis, v.UP)
    ahead = v.unit(v.across(direction, axis), v.left_of(axis))
    outward = v.scaled(v.cross(ahead, axis), np.where(clockwise, -1.0, 1.0))
    angle = np.radians(np.abs(degrees))
    return v.scaled(outward, now * np.cos(angle) - first) + v.scaled(ahead, now * np.sin(angle))


@primitive(
    speed=p.speed("How fast it leaves.", 10),
    angle=p.number("Above the ground.", 45, "deg", low=-90, high=90),
    turn=p.number("To the left of its direction.", 0, "deg"),
    gravity=p.number("The pull downwards.", 9.81, "m/s2", low=0),
    drop=p.metres("How far below its start it lands.", 0),
    direction=_DIRECTION,
)
def launch(
    time: Floats,
    speed: Floats,
    angle: Floats,
    turn: Floats,
    gravity: Floats,
    drop: Floats,
    direction: Vectors,
) -> Course:
    """Fly as a projectile, until it lands."""
    bearing = np.arctan2(direction[:, 1], direction[:, 0]) + np.radians(turn)
    along, up = speed * np.cos(np.radians(angle)), speed * np.sin(np.radians(angle))
    rise = up - gravity * time / 2
    offset = v.scaled(v.stack(along * np.cos(bearing), along * np.sin(bearing), rise), time)
    return offset, (up + np.sqrt(up**2 + 2 * gravity * drop)) / np.maximum(gravity, v.TINY)
