"""Formations and parties."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices
from ..space.formations import SHAPES
from . import parameters as p
from .aspects import FACING, FORCE, FORMATION
from .context import Actors, Group, Joint, Maybe
from .parameters import Kind, Parameter
from .registry import action, sensor
from .spots import to_station
from .steering import offset_to

_CLOSING = 1.5  # the speed at which to close a gap, for each metre of it
_ASIDE = 0.45  # of a party's pace: the most that goes into getting back beside the others
_PLAN = {
    "shape": p.choice("A line is abreast, and a column is in file.", *SHAPES),
    "spacing": p.number("The distance between neighbours.", p.own("radius", 3.5), "m", low=0.001),
    "walls": p.optional_group("Meshes that it narrows to get past."),
    "abreast": p.number("How many a grid has in each rank; 0 makes it square.", 0, low=0, high=1e6),
    "spots": p.optional_group("Objects, vertices or a curve that give it a shape of your own."),
}


@action(FORCE, leader=Parameter(Kind.THING, "An actor or a keyed object."), **_PLAN)
def keep_formation(
    me: Actors,
    leader: Indices,
    shape: Array,
    spacing: Floats,
    walls: Group,
    abreast: Floats,
    spots: Group,
) -> Joint:
    """Take a place among all who follow a leader, and keep it along the leader's trail."""
    station = me.station(FORMATION)
    going = to_station(me, station, station.number >= 0, walls, me["max_speed"])
    request = _request(
        me, leader, 0, -1, SHAPES.index(shape[0]), abreast, spots.id, walls.id, spacing
    )
    return going.also(FORMATION, request)


@action(
    FORCE,
    size=p.number("How many make a party; 0 is all its kin.", 2, low=0, high=1e6),
    **_PLAN,
    party=p.number("All with one number are a party; -1 takes the nearest.", -1, "", -1, 1e9),
)
def stay_together(
    me: Actors,
    size: Floats,
    shape: Array,
    spacing: Floats,
    walls: Group,
    abreast: Floats,
    spots: Group,
    party: Floats,
) -> Joint:
    """Keep beside the others of a party, at the pace of its slowest, wherever they are steered."""
    station = me.station(FORMATION)
    pace, course = np.maximum(station.pace, v.TINY), station.heading
    offset, halted = offset_to(me, station.position), 1 - v.length(station.velocity) / pace
    # At a goal that all of them press towards, they hold their places more firmly.
    pull = v.scaled(offset, _CLOSING * (1 + 2 * np.clip(3 * halted - 2, 0, 1)))
    # One who is ahead waits, and does not turn back unless the others are far off.
    far = np.clip(v.length(offset) / spacing - 2, 0, 1)
    along = np.clip(v.dot(pull, course), -(0.8 + far) * pace, pace)
    aside = v.limited(v.across(pull, course), (_ASIDE + far) * pace)
    spare = np.maximum(me["max_speed"] / pace - 1, 0) * station.pace.astype(bool)
    change = v.scaled(course, along) + aside - v.scaled(station.velocity, np.minimum(spare, 10))
    change += 0.5 * (station.velocity - me.velocity)
    force = v.scaled(v.flattened(change, me.planar), 1 / np.maximum(me["reaction"], me.dt))
    request = _request(
        me, -1, size, party, SHAPES.index(shape[0]), abreast, spots.id, walls.id, spacing
    )
    has = station.number >= 0
    stands = has & (halted > 0.93) & (me.speed < 0.1 * pace) & (v.length(offset) < spacing / 2)
    return Joint(Maybe(force, has), {FACING: Maybe(course, stands)}).also(FORMATION, request)


def _request(me: Actors, *values: Array | int) -> Floats:
    return v.stack(*(np.broadcast_to(each, me.count) for each in values))


@sensor(Kind.THING)
def party_leader(me: Actors) -> Indices:
    """The leader of the actor's formation, or the first of its party, which may be itself."""
    return me.station(FORMATION).head


@sensor(Kind.VECTOR)
def formation_place(me: Actors) -> Maybe:
    """Where the actor belongs in its formation or party. Absent if it has no place."""
    station = me.station(FORMATION)
    return Maybe(station.position, station.number >= 0)
