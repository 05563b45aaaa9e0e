"""Sensing."""

from dataclasses import replace

import numpy as np

from ..model.expressions import Name
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Floats, Indices, Mask, Vectors
from ..space.regions import drawn_inside
from ..space.surfaces import Hits
from . import parameters as p
from .context import Actors, Group, Maybe, Target
from .flocking import AMONG, ANGLE, SIGHT
from .parameters import Kind, Parameter
from .registry import sensor
from .steering import offset_to

_SURFACE = p.group("Meshes, or actors and empties as balls.")
_RAY = {
    "surface": _SURFACE,
    "direction": p.vector("Which way to look.", Name("heading")),
    "reach": p.metres("How far to look.", 1000),
}
_FROM = p.vector("The point to ask about.", Name("position"))
_ATTEMPTS = 40


@sensor(Kind.NUMBER)
def time(me: Actors) -> Floats:
    """Seconds since the shot's first frame. It is negative during a pre-roll."""
    return np.full(me.count, me.time)


@sensor(Kind.NUMBER)
def dt(me: Actors) -> Floats:
    """The length of a tick, in seconds on the actor's own clock."""
    return np.full(me.count, me.dt)


@sensor(Kind.NUMBER)
def clock(me: Actors) -> Floats:
    """Seconds on the actor's own clock, since the shot or its pre-roll began, or it came in."""
    return me[".clock"]


@sensor(Kind.NUMBER)
def elapsed(me: Actors) -> Floats:
    """Seconds on this thread's or script's own clock, since it started."""
    return me.elapsed


@sensor(Kind.NUMBER)
def frame(me: Actors) -> Floats:
    """The frame on which this tick starts."""
    return np.full(me.count, me.frame)


@sensor(Kind.NUMBER)
def speed(me: Actors) -> Floats:
    """The actor's speed."""
    return me.speed


@sensor(Kind.THING)
def self(me: Actors) -> Indices:
    """The actor itself: `self.radius` reaches an attribute that a parameter's name hides."""
    return me.ids


@sensor(Kind.GROUP)
def kin(me: Actors) -> Indices:
    """The actor's population. For a lone object, the lone objects that share this text."""
    return me[".kin"]


@sensor(Kind.GROUP)
def everyone(me: Actors) -> Indices:
    """All actors."""
    return me[".everyone"]


@sensor(Kind.THING, group=p.group("Where to look."))
def nearest(me: Actors, group: Group) -> Maybe:
    """The nearest member of a group, other than the actor itself."""
    found = me.nearest(group)
    return Maybe(found, found >= 0)


@sensor(Kind.THING, group=p.group("Where to look."), number=p.number("Counted from 0.", low=0))
def member(me: Actors, group: Group, number: Floats) -> Indices:
    """One member of a group, by its place. Actors come in order of `serial`."""
    roll = np.append(group.roll, -1)
    result: Indices = roll[np.minimum(np.round(number), len(roll) - 1).astype(np.intp)]
    return result


@sensor(Kind.GROUP)
def nobody(me: Actors) -> Indices:
    """The empty group, which is absent."""
    return np.full(me.count, -1)


@sensor(Kind.NUMBER, target=p.target("What to measure to."))
def distance(me: Actors, target: Target) -> Floats:
    """The distance to a target's origin. A planar actor ignores height."""
    return v.length(offset_to(me, target.position))


@sensor(Kind.VECTOR, target=p.target("What to point at."))
def direction(me: Actors, target: Target) -> Vectors:
    """The unit vector towards a target."""
    return v.unit(offset_to(me, target.position))


@sensor(Kind.NUMBER, radius=SIGHT, angle=ANGLE, among=replace(AMONG, may_be_empty=True))
def crowd(me: Actors, radius: Floats, angle: Floats, among: Group) -> Floats:
    """How many neighbours the actor sees."""
    return me.neighbours(among, radius, angle).size


@sensor(Kind.NUMBER, group=Parameter(Kind.GROUP, "What to count.", may_be_empty=True))
def count(me: Actors, group: Group) -> Floats:
    """How many members a group has now."""
    return np.full(me.count, float(len(group.members)))


@sensor(Kind.VECTOR, group=p.group("Whose centre."))
def centre(me: Actors, group: Group) -> Vectors:
    """The mean position of a whole group."""
    return np.broadcast_to(me.seen("position", group.members).mean(axis=0), (me.count, 3))


@sensor(Kind.TRUTH, region=p.group("Meshes or empties."), point=_FROM)
def inside(me: Actors, region: Group, point: Vectors) -> Mask:
    """Whether a point is inside a region."""
    result: Mask = np.any(
        [np.zeros(me.count, bool), *(part.holds(point) for part in region.regions)], 0
    )
    return result


@sensor(Kind.VECTOR, region=p.group("Meshes or empties."))
def random_point(me: Actors, region: Group) -> Maybe:
    """Anywhere inside a region."""
    if not region.regions:
        return Maybe(v.zeros(me.count), np.zeros(me.count, bool))
    keys, points, rows = me.keys(), v.zeros(me.count), np.arange(me.count)
    for attempt in range(_ATTEMPTS):
        points[rows], good = drawn_inside(region.regions, chance.combine(keys[rows], attempt))
        if not len(rows := rows[~good]):
            break
    return Maybe(points, ~np.isin(np.arange(me.count), rows))


@sensor(
    Kind.TRUTH,
    target=p.target("What to look for."),
    walls=p.group("What blocks sight."),
    angle=ANGLE,
)
def sees(me: Actors, target: Target, walls: Group, angle: Floats) -> Mask:
    """Whether a target is in the field of view, with no wall in between."""
    offset = target.position - me.position
    aim = v.unit(offset, me.heading)
    blocked = walls.surface.ray(me.position, aim, v.length(offset) - target.radius, me.ids).found
    result: Mask = ~blocked & (v.dot(aim, me.heading) >= np.cos(np.radians(angle / 2)) - 1e-9)
    return result


def _cast(me: Actors, surface: Group, direction: Vectors, reach: Floats) -> Hits:
    return surface.surface.ray(me.position, v.unit(direction, me.heading), reach, me.ids)


@sensor(Kind.NUMBER, **_RAY)
def ray(me: Actors, surface: Group, direction: Vectors, reach: Floats) -> Maybe:
    """The distance to the first hit of a ray from the actor. Absent for a miss."""
    hits = _cast(me, surface, direction, reach)
    return Maybe(np.where(hits.found, hits.distance, 0), hits.found)


@sensor(Kind.VECTOR, **_RAY)
def ray_normal(me: Actors, surface: Group, direction: Vectors, reach: Floats) -> Maybe:
    """The surface's normal where a ray from the actor hits it. Absent for a miss."""
    hits = _cast(me, surface, direction, reach)
    return Maybe(hits.normal, hits.found)


@sensor(Kind.VECTOR, surface=_SURFACE, point=_FROM)
def nearest_point(me: Actors, surface: Group, point: Vectors) -> Maybe:
    """The nearest point on a surface."""
    hits = surface.surface.nearest(point, np.full(me.count, np.inf), me.ids)
    return Maybe(hits.point, hits.found)


@sensor(Kind.NUMBER, surface=_SURFACE, point=_FROM)
def ground_height(me: Actors, surface: Group, point: Vectors) -> Maybe:
    """The height of the ground under a point. Absent where there is none."""
    hits = surface.surface.ground(point, me["radius"])
    return Maybe(hits.point[:, 2], hits.found)
