"""Roads."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from ..model.expressions import Name
from ..space import chance, holdups
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask
from ..space.footprints import first_across
from ..space.plan_view import flat
from ..space.traffic import ASKING, GOING, SILENT, Traffic
from . import parameters as p
from .aspects import ROUTE
from .context import Actors, Group, Maybe
from .parameters import Kind, Parameter
from .registry import WORDS, action, sensor
from .vehicle import BRAKING

_STRAIGHT = np.radians(35)  # a turn of less is straight on
_MOST_SAMPLES = 128
_SIGNS = p.group(
    "Objects or actors that stand beside the road, on the side of the lane they are for."
)
_AMONG = Parameter(
    Kind.GROUP,
    "Actors and objects to look for, as boxes, besides the vehicles on the same roads.",
    Name("nothing"),
    may_be_empty=True,
)
_SHIFT = p.number("How far from its lane's middle; above 0 is towards the other lane.", 0, "m")
_REACH = p.metres("How far along its route it looks.", p.own("size", 11))
_MARGIN = p.metres("The room that it wants on each side.", p.own("size", 0.07))


def _curves(doc: str) -> Parameter:
    return Parameter(Kind.GROUP, doc, Name("nothing"), needs_curve=True, may_be_empty=True)


def _on_roads(function: Callable[..., Maybe]) -> Callable[..., Maybe]:
    """Run a word for each road map, with its `Traffic` and the actors' rows in that.

    It gives nothing to an actor that is on no map.
    """

    @wraps(function)
    def run(me: Actors, **given: Any) -> Maybe:
        whole = None
        for mask, some, traffic, rows in me.road.maps():
            if mask is None:
                return function(some, traffic, rows, **given)
            own = {k: x[mask] if isinstance(x, np.ndarray) else x for k, x in given.items()}
            data, present = function(some, traffic, rows, **own)
            if whole is None:
                whole = np.zeros((me.count, *data.shape[1:]), data.dtype), np.zeros(me.count, bool)
            whole[0][mask], whole[1][mask] = data, True if present is None else present
        return Maybe(*whole) if whole else _nothing(me, WORDS[function.__name__].result)

    return run


def _nothing(me: Actors, kind: Kind | None = None) -> Maybe:
    shape = (me.count, 3) if kind in (Kind.VECTOR, None) else me.count
    dtype = bool if kind is Kind.TRUTH else np.intp if kind is Kind.THING else float
    return Maybe(np.zeros(shape, dtype), np.zeros(me.count, bool))


def _finite(values: Floats) -> Maybe:
    present = np.isfinite(values)
    return Maybe(np.where(present, values, 0), present)


def _thing(ids: Indices, index: Indices) -> Maybe:
    return Maybe(np.where(index >= 0, ids[index], -1), index >= 0)


@sensor(Kind.GROUP)
def nothing(me: Actors) -> Maybe:
    """An empty group, like an empty slot."""
    return Maybe(np.full(me.count, -1), np.zeros(me.count, bool))


@action(
    ROUTE,
    roads=_curves("Curves down the middle of two-way roads. Every spline counts."),
    lanes=_curves("Curves that are one-way lanes, each in its own direction."),
    width=p.metres("Of a lane; 0 suits the vehicle. The widest that any asks for is used.", 0),
    keep_left=p.truth("Whether traffic keeps to the left.", default=False),
)
def navigate(me: Actors, roads: Group, lanes: Group, width: Floats, keep_left: Mask) -> Maybe:
    """Be on a road map, without which the other words here give nothing.

    It also takes back `ask_way`, `take_way` and `borrow_lane`, so call it first in each decision.
    """
    own = me.road.bodies[me.ids]
    roomy = np.maximum(1.75 * own.half_length, 3 * own.half_width * (len(roads.members) > 0))
    width = np.maximum(np.where(width > 0, width, roomy), 1e-6)
    me.road.join(roads, lanes, np.where(keep_left, -1, 1), width)
    me.road.set_places(intent=SILENT, passing=False)
    return _nothing(me)


@action(
    ROUTE,
    left=p.number("The odds of turning left.", 1, low=0),
    straight=p.number("The odds of going straight on.", 1, low=0),
    right=p.number("The odds of turning right.", 1, low=0),
)
@_on_roads
def choose_turn(
    me: Actors, traffic: Traffic, rows: Indices, left: Floats, straight: Floats, right: Floats
) -> Maybe:
    """Pick the turn at its lane's end, unless it has asked its way. Unpicked, it is straight on."""
    places = traffic.places[rows]
    turns = traffic.road.choices[places["lane"]]
    angle = traffic.road.angle[turns].T
    odds = np.where(np.abs(angle) < _STRAIGHT, straight, np.where(angle > 0, left, right))
    shares = np.cumsum((odds + 1e-9) * (turns.T >= 0), axis=0)
    picked = (shares < chance.uniform(me.keys(), 0) * shares[-1]).sum(axis=0)
    is_fixed = places["intent"] != SILENT
    turn = np.where(is_fixed, places["turn"], turns[np.arange(me.count), picked])
    me.road.set_places(turn=turn, chosen=True)
    return _nothing(me)


@action(ROUTE, rank=p.number("Where requests cross, the higher rank goes first.", 0))
def ask_way(me: Actors, rank: Floats) -> Maybe:
    """Let other drivers see that it wants to enter the next crossing."""
    me.road.set_places(intent=ASKING, rank=rank)
    return _nothing(me)


@action(ROUTE)
def take_way(me: Actors) -> Maybe:
    """Let other drivers see that it will enter the next crossing."""
    me.road.set_places(intent=GOING)
    return _nothing(me)


@action(ROUTE)
def borrow_lane(me: Actors) -> Maybe:
    """Let other drivers see that it is overtaking."""
    me.road.set_places(passing=True)
    return _nothing(me)


@sensor(Kind.NUMBER)
@_on_roads
def lane_offset(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """How far it is from its lane's middle; above 0 is towards the other lane."""
    return Maybe(traffic.offset[rows])


@sensor(Kind.NUMBER)
@_on_roads
def lane_width(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """The width of the lanes on its map."""
    return Maybe(np.full(me.count, traffic.road.width))


@sensor(Kind.VECTOR, shift=_SHIFT)
@_on_roads
def lane_ahead(me: Actors, traffic: Traffic, rows: Indices, shift: Floats) -> Maybe:
    """The point on its route to steer for. It is further off at speed, and eases into a shift."""
    ahead = 0.7 * traffic.bodies.half_length[rows] + 0.35 * traffic.speed[rows]
    aim = _path(traffic, rows, ahead[:, None], shift, lead=0.7)[:, 0]
    return Maybe(v.stack(aim.real, aim.imag, me.position[:, 2]))


def _path(traffic: Traffic, rows: Indices, ahead: Floats, shift: Floats, lead: float) -> Array:
    """Places at (rows, k) distances from the middle, drifting over to a shift as a driver would."""
    half, speed = traffic.bodies.half_length[rows], traffic.speed[rows]
    now = traffic.offset[rows]
    slope = np.minimum(1.2 * half / (speed + v.TINY), 0.6)
    slope = np.where(np.abs(shift - now) > 1.5 * traffic.road.width, 1.5, slope)
    most = slope[:, None] * np.maximum(ahead + (lead * half)[:, None], 0)
    aside = now[:, None] + np.minimum(np.maximum((shift - now)[:, None], -most), most)
    place, course, _ = traffic.at(rows, traffic.along[rows, None] + ahead)
    result: Array = place + 1j * traffic.road.side * aside * course
    return result


@sensor(
    Kind.NUMBER,
    grip=p.number("The sideways acceleration that it allows itself.", 3, "m/s2", low=0),
    braking=BRAKING,
    reach=_REACH,
)
@_on_roads
def bend_speed(
    me: Actors, traffic: Traffic, rows: Indices, grip: Floats, braking: Floats, reach: Floats
) -> Maybe:
    """The highest speed from which it can take every bend ahead."""
    ahead = reach[:, None] * np.linspace(0, 1, 24) ** 1.5
    bend = np.maximum(traffic.at(rows, traffic.along[rows, None] + ahead)[2], 1e-9)
    return Maybe(np.sqrt((grip[:, None] / bend + 2 * braking[:, None] * ahead).min(axis=1)))


@sensor(Kind.NUMBER)
@_on_roads
def to_fork(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """From its nose to its lane's end, if it has yet to choose among several turns there."""
    is_fork = (traffic.road.choices[traffic.lane[rows]] >= 0).sum(axis=1) > 1
    return Maybe(traffic.to_line[rows], is_fork & ~traffic.places["chosen"][rows])


@sensor(Kind.NUMBER)
@_on_roads
def to_crossing(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """From its nose to the next place where its route crosses or joins another, if one is near."""
    return _finite(traffic.to_turn(traffic.road.is_crossing)[rows])


@sensor(Kind.NUMBER)
@_on_roads
def to_dead_end(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """From its nose to where a one-way lane stops. A two-way road ends in a turning loop."""
    return _finite(traffic.to_turn(traffic.road.is_end)[rows])


@sensor(Kind.NUMBER)
@_on_roads
def to_lane_end(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """From its nose to the next junction or corner, once its tail is out of the last."""
    return Maybe(traffic.to_line[rows], (traffic.along > traffic.bodies.half_length)[rows])


@sensor(Kind.NUMBER)
@_on_roads
def turn_angle(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """The degrees that it will turn at its lane's end; above 0 is across the oncoming lane."""
    return Maybe(np.degrees(traffic.road.angle[traffic.turn[rows]]) * traffic.road.side)


@sensor(Kind.TRUTH)
@_on_roads
def first_in_line(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """Whether its lane ends in a crossing, and any vehicle ahead in it has taken its way."""
    me.road.blame(traffic, rows, holdups.ahead_in_lane)
    return Maybe(traffic.is_first[rows] & traffic.road.is_crossing[traffic.turn[rows]])


@sensor(Kind.TRUTH)
@_on_roads
def way_clear(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """Whether it has asked its way, and nobody is across that, has taken it, or outranks it.

    It is never true for two vehicles whose turns cross.
    """
    me.road.blame(traffic, rows, holdups.rival)
    return Maybe(traffic.has_priority[rows])


@sensor(Kind.TRUTH)
@_on_roads
def has_way(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """Whether it has taken its way, and its nose has not yet entered the crossing."""
    return Maybe(traffic.places["intent"][rows] == GOING)


@sensor(Kind.TRUTH)
@_on_roads
def room_beyond(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """Whether it would fit in the lane after its turn, with nobody overtaking towards it there."""
    me.road.blame(traffic, rows, holdups.last_beyond)
    return Maybe(traffic.has_room[rows])


def _next_sign(me: Actors, traffic: Traffic, signs: Group) -> tuple[Indices, Floats]:
    return traffic.next_post(*traffic.road.posts(flat(me.seen("position", signs.members))))


@sensor(Kind.THING, signs=_SIGNS)
@_on_roads
def next_sign(me: Actors, traffic: Traffic, rows: Indices, signs: Group) -> Maybe:
    """The next of some signs or lights on its route, on this side of any crossing."""
    return _thing(signs.members, _next_sign(me, traffic, signs)[0][rows])


@sensor(Kind.NUMBER, signs=_SIGNS)
@_on_roads
def to_sign(me: Actors, traffic: Traffic, rows: Indices, signs: Group) -> Maybe:
    """From its nose to the line of its `next_sign`: level with that, or at the crossing's mouth."""
    return _finite(_next_sign(me, traffic, signs)[1][rows])


def _strides(
    traffic: Traffic, rows: Indices, reach: Floats, margin: Floats
) -> tuple[Floats, Floats]:
    """Distances up to a reach, so close that nothing fits between; and each one's clearance."""
    clearance = np.maximum(traffic.bodies.half_width[rows] + margin, reach / _MOST_SAMPLES / 1.2)
    count = int(np.ceil((reach / (1.2 * clearance + v.TINY)).max())) + 1
    return np.minimum(1.2 * clearance[:, None] * np.arange(count), reach[:, None]), clearance


@sensor(
    Kind.THING,
    among=_AMONG,
    shift=_SHIFT,
    reach=_REACH,
    angle=p.number("The width of its vision cone.", 160, "deg", low=0, high=360),
    margin=_MARGIN,
)
@_on_roads
def obstacle_ahead(
    me: Actors,
    traffic: Traffic,
    rows: Indices,
    among: Group,
    shift: Floats,
    reach: Floats,
    angle: Floats,
    margin: Floats,
) -> Maybe:
    """The first thing in its vision cone that it would hit by following its route at a shift."""
    ahead, clearance = _strides(traffic, rows, reach, margin)
    path = _path(traffic, rows, ahead + traffic.bodies.half_length[rows, None], shift, lead=-0.7)
    others, cone = np.append(traffic.ids, among.members), np.radians(angle)
    found = first_across(me.road.bodies, me.ids, others, path, clearance, cone)
    # Two that overlap while going the same way would wait for each other. The one in front goes.
    at = np.minimum(me.ids.searchsorted(found), me.count - 1)
    mutual = (
        (me.ids[at] == found) & (found[at] == me.ids) & (v.dot(me.heading, me.heading[at]) > 0.7)
    )
    lead = v.dot(me.position - me.position[at], me.heading + me.heading[at])
    goes = mutual & ((lead > 0) | ((lead == 0) & (me.ids < found)))
    found = np.where(goes, -1, found)
    return Maybe(found, found >= 0)


@sensor(Kind.NUMBER, other=Parameter(Kind.THING, "An actor or object."))
def gap_to(me: Actors, other: Indices) -> Floats:
    """From the middle of its nose to the nearest point of another's box."""
    nose = me.road.bodies[me.ids].nose
    result: Floats = np.abs(me.road.bodies[other].nearest(nose) - nose)
    return result


@sensor(
    Kind.TRUTH,
    among=_AMONG,
    start=p.number("Where the stretch begins, from its nose; below 0 is behind that.", 0, "m"),
    length=p.metres("The stretch's length.", p.own("size", 3)),
    shift=_SHIFT,
    margin=_MARGIN,
)
@_on_roads
def lane_blocked(
    me: Actors,
    traffic: Traffic,
    rows: Indices,
    among: Group,
    start: Floats,
    length: Floats,
    shift: Floats,
    margin: Floats,
) -> Maybe:
    """Whether anything is on a stretch of its route, seen directly or in its mirrors."""
    ahead, clearance = _strides(traffic, rows, length, margin)
    place, course, _ = traffic.at(rows, (traffic.nose[rows] + start)[:, None] + ahead)
    path = place + 1j * traffic.road.side * shift[:, None] * course
    others = np.append(traffic.ids, among.members)
    return Maybe(first_across(me.road.bodies, me.ids, others, path, clearance) >= 0)


@sensor(Kind.NUMBER)
@_on_roads
def to_oncoming(me: Actors, traffic: Traffic, rows: Indices) -> Maybe:
    """From its nose to the next vehicle in or bound for the other lane; 0 on a one-way lane."""
    is_two_way = traffic.road.opposite[traffic.lane[rows]] >= 0
    return _finite(np.where(is_two_way, traffic.to_oncoming[rows], 0))


@sensor(Kind.NUMBER, among=p.group("Vehicles on the same roads."))
@_on_roads
def behind_by(me: Actors, traffic: Traffic, rows: Indices, among: Group) -> Maybe:
    """How far back the nearest of some vehicles is in its lane, until that is clear ahead."""
    return _finite(traffic.behind(np.isin(traffic.ids, among.members))[1][rows])


@sensor(Kind.TRUTH, within=p.metres("How far back it looks.", p.own("size", 10)))
@_on_roads
def being_overtaken(me: Actors, traffic: Traffic, rows: Indices, within: Floats) -> Maybe:
    """Whether a vehicle behind or beside it has borrowed the other lane."""
    return Maybe(traffic.behind(traffic.places["passing"])[1][rows] < within)
