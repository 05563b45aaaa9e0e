"""Settle the steps of all the actors that give way, together."""

from dataclasses import dataclass, replace

import numpy as np

from ..space import crowding
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors, take
from ..space.crowding import Meetings, capped
from ..space.neighbours import Pairs, pairs_between, pairs_within
from ..space.plan_view import level, upright
from ..vocabulary.aspects import ROOM
from . import resolver
from .body import Limits
from .moment import Moment
from .shot import sample
from .stations.formations import strangers
from .world import View, is_planar

_FORESEEN = 0.4  # how much of a course is the wish, and not the present velocity
_SIDEWAYS = 0.4  # of its top speed: how fast a body goes in a way that it does not face
_TURNING = 0.15  # seconds in which a heading comes most of the way round
_ELBOWS = 0.25  # of its top speed
_CLOSEST = 0.97  # of two summed radii
_LEGS = 8  # the straight pieces that a keyed path is foreseen in


@dataclass(frozen=True)
class Crowd:
    """Arrays are by thing id."""

    yields: Mask
    met: Meetings

    def held(self, view: View, start: Vectors, end: Vectors, jumped: Mask) -> Mask:
        """The actors whose step would end in another, once walls and ground have had their say."""
        steps = level(view.things("velocity")) * np.float32(view.cast.shot.timing.dt)
        steps[: len(start)] = level(end - start) * ~jumped
        free, met = self.yields.copy(), self.met
        free[: len(start)] &= ~jumped
        free[met.first[~self.yields.take(met.second) & (met.distance < 1.1 * met.reach)]] = False
        return crowding.trespassers(met, steps, free, _CLOSEST)[: len(start)]


@dataclass(frozen=True)
class _Manners:
    """By thing id, in single precision."""

    radius: Floats
    top: Floats  # speed
    sight: Floats
    ahead: Floats
    margin: Floats
    headway: Floats


def give_way(
    moment: Moment, wish: Vectors, limits: Limits, placed: Mask, facing: Mask
) -> tuple[Crowd, Vectors, Vectors] | None:
    """The crowd, and each actor's velocity and heading. Those `placed` cannot give way."""
    view, columns, count = moment.view, moment.columns, moment.count
    asked = resolver.blend(moment.proposals[ROOM], count)
    if asked is None or asked.present is None or not (asked.present & ~placed).any():
        return None

    def by_thing(values: Array) -> Array:
        return np.append(values, np.zeros(len(view.cast.props), values.dtype))

    yields, heading = by_thing(asked.present & ~placed), level(columns["heading"], complex)
    radius = np.append(columns["radius"], view.cast.girths)
    own = limits.max_speed, *asked.data.T[1:]
    manners = _Manners(*(x.astype(np.float32) for x in (radius, *map(by_thing, own))))
    velocity = level(view.things("velocity"))
    velocity[:count] = level(columns["velocity"])
    wanted = np.where(yields, by_thing(level(wish)), velocity)
    others = _others(moment, yields)
    met = _meetings(view, yields, others, manners)
    aside, foreseen = _keyed_sidesteps(view, others, manners, wanted)
    unforeseen = met.only(~foreseen.take(met.second)) if foreseen.any() else met
    way = wanted + aside + _sidesteps(unforeseen, manners, yields, wanted, velocity)
    way = capped(way, np.maximum(manners.top, np.abs(wanted)))

    met = met.only(met.distance < met.reach + 1.5 * (manners.top * manners.headway).max())
    if moment.witness is not None:
        moment.witness.gave_way(strangers(view, met), way, velocity, manners.headway)
    safe = way * crowding.paces(strangers(view, met), way, velocity, manners.headway)
    met = met.only(met.distance < 1.2 * met.reach + manners.margin.max() + 0.4 * manners.top.max())
    aims, time = capped(wanted * 1e3, np.ones(1)), view.world.tick * view.cast.shot.timing.dt
    elbows = crowding.elbowing(met, aims, manners.margin + 1e-9, time)
    safe += elbows * _ELBOWS * manners.top

    urge = np.abs(wanted + 0.3 * way)[:count]
    heading = _turned(heading, (0.4 * wanted + velocity)[:count], urge, limits, moment.dt)
    safe = np.where(facing, safe[:count], _as_a_body_can(safe[:count], heading, limits.max_speed))
    share = moment.dt / np.maximum(columns["reaction"], moment.dt)
    velocity[:count] += (safe - velocity[:count]) * share * yields[:count]
    velocity = crowding.slid(met, velocity, yields, view.cast.shot.timing.dt)
    velocities, headings = upright(velocity[:count]), upright(heading)
    if (flies := ~is_planar(columns)).any():
        climb = columns["velocity"][:, 2]
        velocities[:, 2] = (climb + (wish[:, 2] - climb) * share) * flies
        velocities = v.where(flies, v.limited(velocities, limits.max_speed), velocities)
        headings = v.where(flies, _pitched(headings, velocities, limits.max_speed), headings)
    return Crowd(yields, met), velocities, headings


def _pitched(headings: Vectors, velocities: Vectors, top: Floats) -> Vectors:
    """A flyer points up or down its course, and levels out as it slows."""
    forward = np.maximum(np.hypot(velocities[:, 0], velocities[:, 1]), 0.3 * top)
    return v.unit(v.scaled(headings, forward) + v.scaled(v.UP, velocities[:, 2]), headings)


def _sidesteps(
    met: Meetings, manners: _Manners, yields: Mask, wanted: Array, velocity: Array
) -> Array:
    """One who walks gives more than one who stands."""
    give = (np.abs(wanted) + np.float32(0.2) * manners.top + np.float32(1e-9)) * yields
    course = velocity + np.float32(_FORESEEN) * (wanted - velocity)
    stalled = 1.3 - 3 * np.abs(velocity) / (np.abs(wanted) + 1e-9)
    return crowding.sidesteps(met, course, give, stalled, manners.margin, manners.ahead)


def _turned(heading: Array, aim: Array, urge: Floats, limits: Limits, dt: Floats | float) -> Array:
    """One with hardly an urge to go anywhere shuffles, and does not turn."""
    eagerness = np.clip(urge / (0.15 * limits.max_speed + v.TINY) - 0.3, 0, 1)
    most = np.radians(limits.turn_rate) * dt * eagerness
    turn = np.clip(np.angle(aim * heading.conj()) * np.minimum(dt / _TURNING, 1), -most, most)
    result: Array = heading * (1 + 1j * np.tan(np.clip(turn, -1.5, 1.5)))
    result /= np.maximum(np.abs(result), v.TINY)
    return result


def _as_a_body_can(velocity: Array, heading: Array, top: Floats) -> Array:
    own = velocity * heading.conj()
    forward = np.maximum(own.real, 0)
    result: Array = (forward + capped(own - forward, _SIDEWAYS * top)) * heading
    return result


def _others(moment: Moment, yields: Mask) -> list[tuple[Indices, Indices]]:
    """For each group that is named: who names it, and those of it that give way to nobody."""
    askers: dict[int, Mask] = {}
    for each in moment.proposals[ROOM]:
        groups = np.rint(each.value[:, 0]).astype(np.intp)
        for group in (
            {int(groups[0])} if len(groups) and not np.ptp(groups) else set(groups.tolist())
        ):
            mask = askers.setdefault(group, np.zeros(len(yields), bool))
            mask[each.rows[(groups == group) & (each.weight > 0)]] = True
    found: list[tuple[Indices, Indices]] = []
    for group, mask in askers.items():
        members = moment.view.group(group).members
        if len(members := members[~yields[members]]) and (mask & yields).any():
            found.append((np.flatnonzero(mask & yields), members))
    return found


def _meetings(
    view: View, yields: Mask, others: list[tuple[Indices, Indices]], manners: _Manners
) -> Meetings:
    rows, places = np.flatnonzero(yields), view.things(".centre")
    points, radius = take(places, rows), manners.radius
    sight = max(float(manners.sight.max()), 3 * float(radius[rows].max()))
    pairs = pairs_within(points, sight)
    if pairs.sampled:  # the closest matter most, and none of those may be missed
        close = min(7 * float(radius[rows].max()), sight)
        pairs = _joined(
            [pairs_within(points, close), pairs.only(np.flatnonzero(pairs.distance >= close))]
        )
    if len(rows) < len(yields):
        pairs = replace(pairs, first=rows.take(pairs.first), second=rows.take(pairs.second))
    found = [pairs]
    for askers, members in others:
        reach = sight + float(radius[members].max())
        pairs = pairs_between(take(places, askers), take(places, members), reach, exact=True)
        found.append(replace(pairs, first=askers[pairs.first], second=members[pairs.second]))
    pairs = _joined(found)
    offset, distance = level(pairs.offset), pairs.distance
    reaches = radius.take(pairs.first) + radius.take(pairs.second)
    if not pairs.offset[:, 2].any():
        return Meetings(pairs.first, pairs.second, offset, distance, reaches)
    sizes = view.things("size").astype(np.float32)
    tallest = np.maximum(sizes.take(pairs.first), sizes.take(pairs.second))
    met = Meetings(pairs.first, pairs.second, offset, np.abs(offset), reaches)
    same_floor = np.abs(pairs.offset[:, 2]) < np.maximum(tallest, reaches)
    return met if same_floor.all() else met.only(same_floor)


def _joined(parts: list[Pairs]) -> Pairs:
    names = ("first", "second", "offset", "distance")
    if len(parts) == 1:
        return parts[0]
    return Pairs(*(np.concatenate([getattr(each, name) for each in parts]) for name in names))


def _keyed_sidesteps(
    view: View, others: list[tuple[Indices, Indices]], manners: _Manners, wanted: Array
) -> tuple[Array, Mask]:
    """Clear the known paths of keyed objects, bends and all. Also gives those that have one."""
    cast, result = view.cast, np.zeros(len(wanted), np.complex64)
    foreseen = np.zeros(len(wanted), bool)
    for askers, members in others:
        if not len(heroes := members[cast.keyed[members]]):
            continue
        ahead, track = 1.5 * float(manners.ahead[askers].max()), cast.prop_tracks[".centre"]
        times = np.linspace(0, ahead, _LEGS + 1)
        path = np.array([sample(track, view.index + x * cast.shot.timing.fps) for x in times])
        path = path[:, heroes - cast.count]  # (times, heroes, 3)
        travel = v.length(path - path[0]).max() + ahead * float(np.abs(wanted[askers]).max())
        reach = float(travel + manners.radius[heroes].max() + manners.sight.max())
        pairs = pairs_between(take(view.things(".centre"), askers), path[0], reach, exact=True)
        tall = view.things("size")[heroes[pairs.second]] + manners.radius[askers[pairs.first]]
        pairs = pairs.only(np.flatnonzero(np.abs(pairs.offset[:, 2]) < tall))
        own, hero = askers[pairs.first], heroes[pairs.second]
        # Where the hero is as seen from the actor, were that to go on as it wishes.
        gone = ((path - path[0])[..., :2] @ (1, 1j))[:, pairs.second]
        seen = level(pairs.offset) + gone - times[:, None] * wanted[own]
        room = manners.radius[own] + manners.radius[hero] + 1.5 * manners.margin[own]
        steps = crowding.off_the_path(seen, room, ahead) * gone.any(axis=0)
        result += crowding.summed(own, steps, len(wanted))
        foreseen[heroes[(path != path[0]).any(axis=(0, 2))]] = True
    return result, foreseen
