"""Going to and from things."""

import numpy as np

from ..model.expressions import Name
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Vectors
from . import parameters as p
from .aspects import FORCE
from .context import Actors, Group, Maybe, Target
from .flocking import separate
from .registry import action
from .steering import along, offset_to, predicted, sideways, to_rest_at, to_velocity

_FORESIGHT = p.seconds("The furthest ahead that the target's course is predicted.", 2)
_AT_REST = 0.02  # of a follower's top speed
_WITHIN = p.metres("Threats further away than this are ignored; 0 is no limit.", 0)


@action(FORCE, target=p.target("Where to go."))
def seek(me: Actors, target: Target) -> Vectors:
    """Head for a target at top speed."""
    return along(me, target.position - me.position)


@action(FORCE, threat=p.target("What to get away from."), within=_WITHIN)
def flee(me: Actors, threat: Target, within: Floats) -> Maybe:
    """Head straight away from a threat at top speed."""
    away = -offset_to(me, threat.position)
    return Maybe(along(me, away), (within == 0) | (v.length(away) < within))


@action(
    FORCE,
    target=p.target("Where to stop."),
    slowing=p.metres("How far out to start slowing, if earlier than the body needs.", 0),
    gap=p.metres("How far short to stop.", 0),
)
def arrive(me: Actors, target: Target, slowing: Floats, gap: Floats) -> Vectors:
    """Head for a target, slow down, and stop on it."""
    return to_rest_at(me, target.position, v.zeros(me.count), slowing, gap)


@action(FORCE, target=p.target("What to catch."), foresight=_FORESIGHT)
def pursue(me: Actors, target: Target, foresight: Floats) -> Vectors:
    """Head for where a moving target will be."""
    return along(me, predicted(me, target, foresight) - me.position)


@action(FORCE, threat=p.target("What to get away from."), within=_WITHIN, foresight=_FORESIGHT)
def evade(me: Actors, threat: Target, within: Floats, foresight: Floats) -> Maybe:
    """Head away from where a moving threat will be."""
    distance = v.length(offset_to(me, threat.position))
    # A prediction that passed the actor would send it back into the threat.
    horizon = np.minimum(foresight, 0.75 * distance / (v.length(threat.velocity) + v.TINY))
    force = along(me, me.position - predicted(me, threat, horizon))
    return Maybe(force, (within == 0) | (distance < within))


@action(
    FORCE,
    threat=p.target("What is coming."),
    margin=p.metres("The room to leave as it passes.", p.own("radius")),
)
def sidestep(me: Actors, threat: Target, margin: Floats) -> Maybe:
    """Step sideways out of the path of something that is coming this way."""
    course, away = v.flattened(threat.velocity, me.planar), -offset_to(me, threat.position)
    is_coming, course = v.dot(course, away) > 1e-9, v.unit(course, me.heading)
    in_its_path = v.length(v.across(away, course)) < threat.radius + me["radius"] + margin
    return Maybe(along(me, sideways(me, away, course)), is_coming & in_its_path)


@action(
    FORCE,
    target=p.target("What to draw alongside."),
    offset=p.metres("How far to its side.", p.own("size", 3)),
    foresight=_FORESIGHT,
)
def offset_pursue(me: Actors, target: Target, offset: Floats, foresight: Floats) -> Vectors:
    """Head for a point to the side of where a target will be, and keep pace there."""
    moving = v.length(target.velocity) > 1e-6
    approach = v.unit(offset_to(me, target.position), me.heading)
    course = v.where(moving, v.unit(target.velocity), approach)
    beside = v.scaled(sideways(me, me.position - target.position, course), offset)
    station = Target(target.position + beside, target.read)
    chase = along(me, predicted(me, station, foresight) - me.position)
    far = np.clip(v.length(offset_to(me, station.position)) / (offset + v.TINY) - 2, 0, 1)
    return v.mix(to_rest_at(me, station.position, target.velocity), chase, np.where(moving, far, 1))


@action(
    FORCE,
    first=p.target("One of the two."),
    second=p.target("The other."),
    share=p.number("Where between them: 0 is at the first, 1 at the second.", 0.5, low=0, high=1),
)
def interpose(me: Actors, first: Target, second: Target, share: Floats) -> Vectors:
    """Get between two others, and stay there as they move."""
    between = v.mix(first.position, second.position, share)
    return to_rest_at(me, between, v.mix(first.velocity, second.velocity, share))


@action(
    FORCE,
    threat=p.target("Who must not see the actor."),
    cover=p.group("What to hide behind."),
    gap=p.metres("The room to leave between the actor and its cover.", p.own("radius", 2)),
)
def hide(me: Actors, threat: Target, cover: Group, gap: Floats) -> Maybe:
    """Put the nearest cover between the actor and a threat."""
    nearest = me.nearest(cover)
    centre, size = me.seen(".centre", nearest), me.seen("size", nearest)
    behind = v.unit(v.flattened(centre - threat.position, me.planar), me.heading)
    centre = centre - v.scaled(v.UP, (centre - me.position)[:, 2] * me.planar)
    # Look back at the cover from beyond it, to find its far side whatever its shape.
    far_side = cover.surface.ray(centre + v.scaled(behind, size), -behind, size, me.ids)
    depth = np.where(far_side.found, size - far_side.distance, me.seen("radius", nearest))
    spot = centre + v.scaled(behind, depth + me["radius"] + gap)
    return Maybe(to_rest_at(me, spot, v.zeros(me.count)), nearest >= 0)


@action(
    FORCE,
    target=p.target("Whom to shadow."),
    distance=p.metres("How close counts as close.", p.own("size", 4)),
)
def shadow(me: Actors, target: Target, distance: Floats) -> Vectors:
    """Arrive near a target; once close, match its velocity."""
    return to_rest_at(me, target.position, target.velocity, gap=distance)


@action(
    FORCE,
    leader=p.target("Whom to follow."),
    behind=p.metres("How far behind the leader to gather.", p.own("size", 2)),
    spacing=p.metres("The distance to keep from other followers.", p.own("size", 2)),
    among=p.group("The other followers.", Name("kin")),
)
def follow_leader(
    me: Actors, leader: Target, behind: Floats, spacing: Floats, among: Group
) -> Vectors:
    """Gather behind a leader, step out of its way, and do not crowd each other."""
    course = v.unit(v.flattened(leader.heading, me.planar), me.heading)
    width = leader.radius + me["radius"] + spacing / 2
    station = leader.position - v.scaled(course, leader.radius + behind)
    follow = to_rest_at(me, station, leader.velocity, gap=spacing / 2)

    from_leader = -offset_to(me, leader.position)
    ahead, aside = v.dot(from_leader, course), v.length(v.across(from_leader, course))
    lane = width + 2 * v.length(leader.velocity)  # the region that the leader will soon sweep
    in_the_way = np.clip(3 - 2 * aside / (width + v.TINY), 0, 1) * ((ahead > 0) & (ahead < lane))
    dodge = to_velocity(me, v.scaled(sideways(me, from_leader, course), me["max_speed"]))

    room = np.maximum(1 - v.length(from_leader) / (width + v.TINY), 0)
    off_leader = v.scaled(v.unit(from_leader), 3 * room * me["max_acceleration"])
    apart = separate(me, spacing, np.full(me.count, 360.0), among).data
    push = 2 * apart + off_leader
    force = v.mix(follow, dodge, in_the_way)
    if (halted := v.length(leader.velocity) < _AT_REST * me["max_speed"]).any():
        # Those with a place stop pressing in, and stand against a light push, so the crowd settles.
        placed = halted & _has_a_place(me, station, spacing, among)
        force = v.where(placed, to_velocity(me, leader.velocity), force)
        push = v.scaled(push, ~placed | (v.length(push) > 0.4 * me["max_acceleration"]))
    result: Vectors = force + push
    return result


def _has_a_place(me: Actors, station: Vectors, spacing: Floats, among: Group) -> Mask:
    """Whether each is at the station, or in the crowd round it with another just ahead."""
    left = v.length(offset_to(me, station))
    near = me.neighbours(among, 1.25 * spacing, np.full(me.count, 360.0)).pairs()
    theirs = v.flattened(
        station[near.first] - me.seen("position", near.second), me.planar[near.first]
    )
    placed: Mask = left < 0.75 * spacing
    is_ahead = v.length(theirs) < left[near.first] - near.distance / 2
    placed[near.first[is_ahead]] = True
    placed &= left < spacing * (1 + 2 * np.sqrt(len(among.members)))
    return placed
