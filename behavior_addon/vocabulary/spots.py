"""Spots and queues."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Vectors
from . import parameters as p
from .aspects import FACING, FORCE, POSITION, QUEUE, SPOT
from .context import Actors, Group, Joint, Maybe, Station, Terms
from .parameters import Kind, Parameter
from .registry import action, sensor
from .steering import approach_speed, offset_to, to_velocity

PICKS = "nearest", "random", "first"
_THERE = 1.5  # radii from its place, within which an actor turns to that place's facing
_WALLS = p.optional_group("Meshes to find a way round.")
_SPEED = p.speed("The speed to go at.", p.own("max_speed"))
_SPOTS = {
    "spots": Parameter(
        Kind.GROUP,
        "Objects, curves or bare vertices. A spot faces its object's -Y, or along its curve.",
        needs_objects=True,
    ),
    "spacing": p.number("The distance between spots on a curve.", 1, "m", low=0.001),
    "vertices": p.truth("Whether a mesh with faces has a spot on each vertex.", default=False),
}


@action(
    SPOT,
    **_SPOTS,
    pick=p.choice("Which of the free ones to take.", *PICKS),
    number=p.number("Take only this one, counted from 0; -1 is any.", -1, low=-1),
    turn=p.number("How far to the left of the spot's facing to face.", 0, "deg"),
)
def claim_spot(
    me: Actors,
    spots: Group,
    spacing: Floats,
    vertices: Mask,
    pick: Array,
    number: Floats,
    turn: Floats,
) -> Floats:
    """Get a spot that nobody else has, from the next tick and for as long as the actor asks.

    Where none is free, it takes one from a lower priority.
    """
    way = np.full(me.count, PICKS.index(pick[0]))
    return v.stack(np.full(me.count, spots.id), spacing, vertices, way, np.round(number), turn)


@action(FORCE, walls=_WALLS, speed=_SPEED)
def go_to_spot(me: Actors, walls: Group, speed: Floats) -> Joint:
    """Find the way to the actor's spot, stop on it, and turn to its facing."""
    station = me.station(SPOT)
    return to_station(me, station, station.number >= 0, walls, speed)


@action(POSITION, speed=p.speed("The fastest that it closes in.", p.own("max_speed")))
def hold_spot(me: Actors, speed: Floats) -> Joint:
    """Settle exactly on the actor's spot, facing its way, and ride on it if it moves.

    This beats steering and `give_way`, so use it for the last stretch.
    """
    station, most, dt = me.station(SPOT), me["max_acceleration"], me.dt
    offset = offset_to(me, station.position)
    gap, closing = v.length(offset), v.flattened(me.velocity - station.velocity, me.planar)
    wanted = v.scaled(v.unit(offset), np.minimum(np.sqrt(most * gap / 2), speed))
    closing = closing + v.limited(wanted - closing, 2 * most * dt)
    lands = gap <= np.maximum(v.length(wanted), v.length(closing)) * dt
    step = v.where(lands, offset, v.scaled(closing, dt)) + v.scaled(station.velocity, dt)
    holds, near = station.number >= 0, gap < 4 * _THERE * me["radius"]
    facing = v.where(near, station.heading, v.unit(offset * (1, 1, 0), station.heading))
    return Joint(Maybe(me.position + step, holds), {FACING: Maybe(facing, holds)})


@sensor(Kind.VECTOR)
def spot(me: Actors) -> Maybe:
    """Where the actor's origin is when it stands on its spot. Absent if it has none."""
    station = me.station(SPOT)
    return Maybe(station.position, station.number >= 0)


@sensor(Kind.VECTOR)
def spot_facing(me: Actors) -> Maybe:
    """The level direction that the actor's spot faces. Absent if it has none."""
    station = me.station(SPOT)
    return Maybe(station.heading, station.number >= 0)


@sensor(Kind.NUMBER)
def spot_number(me: Actors) -> Maybe:
    """Which of the spots that it asked for the actor has, from 0. Absent if it has none."""
    number = me.station(SPOT).number
    return Maybe(number.astype(float), number >= 0)


@sensor(Kind.TRUTH)
def no_spot_left(me: Actors) -> Mask:
    """Whether the actor asked for a spot on the last tick, and got none."""
    station = me.station(SPOT)
    return station.asked & (station.number < 0)


@sensor(Kind.NUMBER, **_SPOTS)
def free_spots(me: Actors, spots: Group, spacing: Floats, vertices: Mask) -> Floats:
    """How many of some spots nobody has."""
    return np.full(me.count, me.free_spots(spots, float(spacing.max()), vertices=bool(vertices[0])))


@action(
    FORCE,
    line=p.curve("Curves that end at the front. Of several, it takes a short one nearby."),
    walls=_WALLS,
    spacing=p.number("The distance to the one in front.", p.own("radius", 3.5), "m", low=0.001),
    speed=_SPEED,
)
def queue_along(me: Actors, line: Group, walls: Group, spacing: Floats, speed: Floats) -> Joint:
    """Walk to the tail of a queue, and move up as those in front stop asking."""
    station = me.station(QUEUE)
    going = to_station(me, station, station.asked, walls, speed)
    return going.also(QUEUE, v.stack(np.full(me.count, line.id), spacing))


@sensor(Kind.NUMBER)
def place_in_queue(me: Actors) -> Maybe:
    """How many are in front of the actor in its queue. Absent until it has reached the tail."""
    number = me.station(QUEUE).number
    return Maybe(number.astype(float), number >= 0)


@sensor(Kind.TRUTH)
def at_front(me: Actors) -> Mask:
    """Whether the actor is first in its queue, and has stepped up to the front."""
    station = me.station(QUEUE)
    there = v.length(offset_to(me, station.position)) < _THERE * me["radius"]
    result: Mask = there & (station.number == 0)
    return result


def to_station(me: Actors, station: Station, has: Mask, walls: Group, speed: Floats) -> Joint:
    """Go to a place and keep up with it. On one that stands still, turn its way."""
    goal: Vectors = v.where(has, station.position, me.position)
    offset = offset_to(me, goal)
    way, length = v.unit(offset), v.length(offset)
    if has.any() and (len(walls.members) or (me["ground"] >= 0).any()):
        way, length = me.way_to(goal, Terms(walls, me.nobody, me.nobody, np.zeros(1)))
    wanted = v.scaled(way, np.minimum(approach_speed(me, 2 * length), speed)) + station.velocity
    force = to_velocity(me, v.limited(wanted, me["max_speed"]))
    rests = v.length(station.velocity) < 0.1 * me["max_speed"]
    there = has & rests & (length < _THERE * me["radius"])
    return Joint(Maybe(force, has), {FACING: Maybe(station.heading, there)})
