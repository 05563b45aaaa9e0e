"""Keeping clear."""

import numpy as np

from ..model.expressions import Name
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Vectors, least_per_owner, take
from . import parameters as p
from .aspects import FORCE
from .context import Actors, Group, Maybe
from .registry import action
from .steering import along, barrier, course_of, sideways

_PROBES = 4
_RESOLVE_TIME = 1.0  # seconds


@action(
    FORCE,
    obstacles=p.obstacles(),
    margin=p.metres("The room to leave beyond the actor's radius.", p.own("radius")),
    ahead=p.seconds("How far ahead to look, on top of the distance that it needs to stop.", 0.6),
)
def avoid(me: Actors, obstacles: Group, margin: Floats, ahead: Floats) -> Maybe:
    """Steer round the first obstacle in the region ahead, which grows with speed."""
    course, clearance = course_of(me), me["radius"] + margin
    stopping = me.speed**2 / (2 * me["max_acceleration"] + v.TINY)
    reach = me.speed * ahead + np.minimum(stopping, 5 * me.speed) + me["radius"]
    # On the ground an actor's origin is often at its feet, where it would see under things.
    eye = me.position + v.scaled(v.UP, np.maximum(me["radius"] / 2 - me[".foot"], 0) * me.planar)
    surface = barrier(me, obstacles)
    blocked = surface.ray(eye, course, reach, me.ids)

    # Probe for room along the free part of the course. The last probe is just short of any hit.
    free = np.where(blocked.found, np.maximum(blocked.distance - clearance / 2, 0), reach)
    owner = np.repeat(np.arange(me.count), _PROBES)
    travelled = free[owner] * np.tile(np.linspace(0, 1, _PROBES), me.count)
    probes = take(eye, owner) + v.scaled(take(course, owner), travelled)
    width = clearance[owner] + v.TINY
    near = surface.nearest(probes, width, me.ids[owner])
    squeeze = np.clip(2 - 2 * near.distance / width, 0, 1)
    threat = squeeze * (1 - 0.6 * travelled / (reach[owner] + v.TINY))
    worst = least_per_owner(owner, -threat)
    urgency, hit = threat[worst], near.only(worst)

    # A face met squarely gives no side to pass on, so the obstacle's centre breaks the tie.
    normal = v.unit(v.flattened(hit.normal, me.planar), -course)
    off_centre = v.unit(v.across(hit.point - me.seen(".centre", hit.owner), course))
    onward, resolve = _way_along(me, course + 0.3 * off_centre, normal, urgency > 0)
    side = sideways(me, onward + normal, course)
    pace = me.speed / (me["max_speed"] + v.TINY)
    looming = np.where(blocked.found, 1 - free / (reach + v.TINY), 0) ** 2
    # One that is being held up presses on along the wall, or its goal would pin it there.
    pressing = 2 * resolve * np.maximum(1 - pace, 0)
    push = v.unit(side + v.scaled(onward, pressing) - v.scaled(course, looming * pace))
    return Maybe(v.scaled(push, np.minimum(1.5 * urgency, 1) * me["max_acceleration"]), urgency > 0)


def _way_along(me: Actors, course: Vectors, normal: Vectors, near: Mask) -> tuple[Vectors, Floats]:
    """Which way to go along a surface, and the actor's resolve to keep to it, from 0 to 1.

    Resolve grows while the surface is near and fades after. Until it is gone the actor keeps to
    the same hand, where choosing afresh on each tick would make it dither.
    """
    onward, left = sideways(me, course, normal), v.left_of(normal)
    lean, memory = v.dot(onward, left), np.nan_to_num(me.recall())
    # One that is already running the other way would have to turn through the surface.
    running = (np.abs(v.dot(me.velocity, left)) > me["max_speed"] / 3) & near
    hand = np.where((memory != 0) & ~running, np.sign(memory), np.where(lean < 0, -1.0, 1.0))
    upright = near & (np.abs(normal[:, 2]) < 0.7)
    resolve = np.clip(np.abs(memory) + np.where(upright, me.dt, -2 * me.dt) / _RESOLVE_TIME, 0, 1)
    me.remember(hand * resolve)
    return onward - v.scaled(left, 2 * lean * (upright & (lean * hand < 0))), resolve


@action(
    FORCE,
    among=p.group("Whom to look out for.", Name("kin")),
    radius=p.metres("How far it looks.", p.own("size", 8)),
    ahead=p.seconds("Collisions further off than this are ignored.", 2),
    margin=p.metres("The room to leave on passing.", p.own("radius")),
)
def avoid_collisions(
    me: Actors, among: Group, radius: Floats, ahead: Floats, margin: Floats
) -> Maybe:
    """Predict the nearest approach to each neighbour, and steer away from the first collision."""
    pairs = me.neighbours(among, radius, np.full(me.count, 360.0)).pairs()
    closing = me.seen("velocity", pairs.second) - take(me.velocity, pairs.first)
    when = np.maximum(-v.dot(pairs.offset, closing) / (v.dot(closing, closing) + v.TINY), 0)
    miss = pairs.offset + v.scaled(closing, when)
    room = (me["radius"] + margin)[pairs.first] + me.seen("radius", pairs.second)
    threats = np.flatnonzero((when < ahead[pairs.first]) & (v.length(miss) < room))
    threats = threats[np.argsort(pairs.first[threats], kind="stable")]
    first = threats[least_per_owner(pairs.first[threats], when[threats])]
    rows = pairs.first[first]

    # Dead ahead, both turn to their own left of the closing line, and so pass each other.
    aside = 0.05 * v.scaled(v.left_of(-closing[first]), room[first])
    away = v.unit(v.flattened(aside - miss[first], me.planar[rows]))
    depth = np.minimum(3 - 3 * v.length(miss[first]) / room[first], 1)
    force, present = v.zeros(me.count), np.zeros(me.count, bool)
    urgency = depth * (1 - 0.7 * when[first] / ahead[rows])
    force[rows], present[rows] = v.scaled(away, urgency * me["max_acceleration"][rows]), True
    return Maybe(force, present)


@action(
    FORCE,
    region=p.group("A mesh or empty to stay inside. An open mesh is an area seen from above."),
    margin=p.metres("How far inside its edge to keep.", p.own("size")),
    ahead=p.seconds("How far ahead the actor predicts its position.", 1),
)
def contain(me: Actors, region: Group, margin: Floats, ahead: Floats) -> Maybe:
    """Stay inside a region, by seeking an inside point when about to leave."""
    lead = np.maximum(ahead, me.speed / (me["max_acceleration"] + v.TINY)).clip(max=10)
    future = me.position + v.scaled(me.velocity, lead)
    step, depth = v.zeros(me.count), np.full(me.count, np.inf if region.regions else 0.0)
    for part in region.regions:
        inward = v.flattened(part.inward(future, margin), me.planar)
        closer = v.length(inward) < depth
        step, depth = v.where(closer, inward, step), np.minimum(v.length(inward), depth)
    if not (leaving := depth > 1e-9).any():
        return Maybe(step, leaving)
    # Aim along the edge and inwards, and keep level: turning looks better than braking or climbing.
    normal = v.unit(step)
    onward, _ = _way_along(me, course_of(me) * np.array([1.0, 1.0, 0.2]), normal, leaving)
    aim = v.scaled(onward + 0.7 * normal, me.speed * lead) + step
    urgency = np.minimum(2.5 * depth / (me.speed * lead + margin + v.TINY), 1)
    return Maybe(v.scaled(along(me, aim), urgency), leaving)
