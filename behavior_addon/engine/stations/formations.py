"""Give each member of a formation its place: along a leader's trail, or round a party's middle."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...space import formations, matching, rotations
from ...space import vectors as v
from ...space.arrays import Array, Floats, Indices, Mask, Vectors
from ...space.crowding import Meetings
from ...space.formations import COLUMN, LINE, NO_TRAILS, SHAPES, Trails
from ...vocabulary.aspects import FORMATION
from ..world import View, is_planar
from .books import Book, FormationBook, Requests, kinds, nowhere
from .spots import offered

_LED, _NAMED, _MET = range(3)  # how a unit came about, which is its key's remainder
_WHEELING = 0.5  # of a party's pace: how fast its flanks swing round
_SINGLE_FILE = 0.5  # seconds that a party stays in file once there is room
_STRIDES = 4  # points ahead at which it looks for room


@dataclass(frozen=True)
class _Members:
    """Arrays have a row for each member."""

    rows: Indices
    key: Indices
    leader: Indices
    shape: Indices
    abreast: Indices
    spots: Indices
    walls: Indices
    wanted_spacing: Floats

    @cached_property
    def units(self) -> Indices:
        return np.unique(self.key, return_inverse=True)[1]

    @cached_property
    def first(self) -> Indices:
        """Each one's first fellow, whose line speaks for the unit."""
        result: Indices = np.unique(self.key, return_index=True)[1][self.units]
        return result

    @cached_property
    def count(self) -> Indices:
        return np.bincount(self.units)[self.units]

    @cached_property
    def spacing(self) -> Floats:
        return self.mean(self.wanted_spacing)

    def only(self, mask: Mask) -> "_Members":
        return _Members(*(getattr(self, name)[mask] for name in self.__dataclass_fields__))

    def mean(self, values: Array) -> Array:
        if values.ndim == 2:
            return v.stack(*map(self.mean, values.T))
        return np.bincount(self.units, values)[self.units] / self.count

    def most(self, values: Array) -> Array:
        result = np.full(len(values), -np.inf)
        np.maximum.at(result, self.units, values)
        return result[self.units]


def settle(view: View, asked: Requests, old: Book | None) -> FormationBook:
    count = view.cast.count
    last = old if isinstance(old, FormationBook) else _blank(count)
    book = _blank(count)
    book.station.asked[asked.rows] = True
    everyone = _members(view, asked, last, book)
    trails = NO_TRAILS
    if (led := everyone.leader >= 0).any():
        trails = _follow(view, everyone.only(led), last, book)
    if not led.all():
        _accompany(view, everyone.only(~led), last, book)
    return replace(book, trails=trails)


def strangers(view: View, met: Meetings) -> Meetings:
    """Without the pairs in one formation, who keep its spacing and no time gap."""
    if not isinstance(book := view.world.books.get(FORMATION), FormationBook):
        return met
    unit = np.append(book.unit, np.full(len(view.cast.props), -1))
    led = np.unique(book.unit[(book.unit >= 0) & (book.unit % 3 == _LED)])
    unit[led // 3] = led
    return met.only((unit[met.first] < 0) | (unit[met.first] != unit[met.second]))


def _blank(count: int) -> FormationBook:
    unit, party = np.full((2, count), -1)
    return FormationBook(
        nowhere(count), unit, np.zeros((count, 4)), party, np.zeros(count), NO_TRAILS
    )


def _members(view: View, asked: Requests, last: FormationBook, book: FormationBook) -> _Members:
    """Those who are in no full party yet are grouped with the nearest of their kin."""
    rows, spacing = asked.rows, asked.values[:, -1]
    leader, size, named, *rest = np.rint(asked.values[:, :-1]).astype(np.intp).T
    kin, meets = view.world.columns[".kin"][rows], (leader < 0) & (named < 0)
    party = book.party[rows] = np.where(meets, last.party[rows], -1)
    if len(new := np.flatnonzero(meets & (party < 0))):
        sizes = np.where(size[new] > 0, np.minimum(size[new], len(kin)), len(kin) + 1)
        labels = kin[new] * (len(kin) + 2) + sizes
        first = matching.clusters(view.things("position")[rows[new]], labels, sizes)
        is_full = np.bincount(first)[first] == sizes
        # Never an earlier party's number, though its first member may have come in again.
        ticks = view.world.tick - view.cast.shot.timing.first_tick
        party[new] = rows[new][first] + view.cast.count * ticks * is_full
        book.party[rows[new][is_full]] = party[new][is_full]
    key = np.select(
        [leader >= 0, named >= 0], [3 * leader + _LED, 3 * named + _NAMED], 3 * party + _MET
    )
    shape, abreast, spots, walls = rest
    members = _Members(rows, key, leader, shape, abreast, spots, walls, spacing)
    return members.only(leader != rows)


def _follow(view: View, members: _Members, last: FormationBook, book: FormationBook) -> Trails:
    """Ranks keep to where the leader has been, so a long formation bends round a corner."""
    planar, leader = is_planar(view.world.columns), members.leader
    at = view.things("position")[leader]
    level = members.most(planar[members.rows]) > 0
    heading = v.unit(v.flattened(view.things("heading")[leader], level), np.array([0.0, -1.0, 0.0]))
    offsets, placed = _offsets(view, members, members.shape[members.first], at, heading, last, book)
    # A rank faces along this much of the trail, so its inner end never has to back in a turn.
    span = np.maximum(4 * members.most(np.abs(offsets[:, 1])), 2 * members.spacing)
    back = np.maximum(-offsets[:, 0], 0)
    leaders, one = np.unique(leader, return_index=True)
    known = np.isin(leaders, last.trails.leaders)
    before = last.trails.points[last.trails.leaders.searchsorted(leaders[known]), 0]
    length, cut = (members.most(back) + span)[one], np.zeros(len(leaders), bool)
    travel = v.length(view.things("velocity")[leaders]) * view.cast.shot.timing.dt
    cut[known] = v.length(at[one][known] - before) > (length / 2 + 3 * travel)[known]
    trails = last.trails.followed(leaders, at[one], heading[one], length, cut)

    fore = np.maximum(back - span / 2, 0)
    chord = trails.behind(members.units, fore) - trails.behind(members.units, fore + span)
    heading, spine = v.unit(v.flattened(chord, level), heading), trails.behind(members.units, back)
    radius = view.world.columns["radius"][members.rows]
    room = np.maximum(_clearance(view, members, spine, span + radius) - 1.5 * radius, 0)
    rest = v.stack(offsets[:, 0] + back, np.clip(offsets[:, 1], -room, room), offsets[:, 2])
    position = spine + formations.to_world(rest, heading)

    station, rows = book.station, members.rows
    moved = (position - last.station.position[rows]) / view.cast.shot.timing.dt
    steady = (last.plan[rows] == book.plan[rows]).all(axis=1) & ~cut[members.units]
    steady &= (last.unit[rows] == members.key) & (last.station.number[rows] == station.number[rows])
    station.velocity[rows] = v.where(steady, moved, view.things("velocity")[leader])
    station.position[rows], station.heading[rows], station.head[rows] = position, heading, leader
    station.number[rows[~placed]] = -1
    return trails


def _accompany(view: View, members: _Members, last: FormationBook, book: FormationBook) -> None:
    """A party faces the way that it goes, and falls into file where walls leave it no room."""
    columns, rows, dt = view.world.columns, members.rows, view.cast.shot.timing.dt
    middle, velocity = (members.mean(view.things(x)[rows]) for x in ("position", "velocity"))
    pace, shape = -members.most(-columns["max_speed"][rows]), members.shape[members.first]
    level = members.most(is_planar(columns)[rows]) > 0
    known = last.unit[rows] >= 0
    faced = members.mean(v.where(known, last.station.heading[rows], columns["heading"][rows]))
    heading = v.unit(v.flattened(faced, level), columns["heading"][rows][members.first])
    aim = v.unit(v.flattened(velocity, level), heading)

    wide = _layout(view, members, shape, formations.places_in(members.units))[0]
    half = members.most(np.abs(wide[:, 1] - members.mean(wide[:, 1])))
    moving = np.clip(5 * v.length(velocity) / (pace + v.TINY) - 0.5, 0, 1)
    # A rank or a file is dealt afresh on each tick, so it can turn about without wheeling.
    supple = np.isin(shape, [SHAPES.index(LINE), SHAPES.index(COLUMN)])
    supple &= members.spots[members.first] == view.cast.nobody
    heading = v.where(supple & (v.dot(aim, heading) * moving < -0.5), -heading, heading)
    reach = np.maximum(members.most(v.length(wide - members.mean(wide))), members.spacing / 4)
    heading = v.turned(heading, aim, moving * _WHEELING * pace / reach * dt)

    need = half + 1.6 * members.most(columns["radius"][rows])
    tight = np.zeros(len(rows), bool)
    for stride in range(_STRIDES):
        ahead = middle + v.scaled(aim, stride * need * moving)
        tight |= _clearance(view, members, ahead, need) < need
    left = np.maximum(members.most(last.single_file[rows]) - dt, 0)
    left = book.single_file[rows] = np.where(members.most(tight) > 0, _SINGLE_FILE, left)
    files = supple & (left > 0)
    shape = np.where(files, SHAPES.index(COLUMN), shape)
    offsets, placed = _offsets(view, members, shape, middle, heading, last, book, afresh=supple)
    station = book.station
    station.position[rows] = middle + formations.to_world(offsets - members.mean(offsets), heading)
    station.velocity[rows], station.heading[rows], station.pace[rows] = velocity, heading, pace
    station.head[rows], station.number[rows[~placed]] = rows[members.first], -1


def _offsets(
    view: View,
    members: _Members,
    shape: Indices,
    origin: Vectors,
    heading: Vectors,
    last: FormationBook,
    book: FormationBook,
    *,
    afresh: Mask | bool = False,
) -> tuple[Vectors, Mask]:
    """Each one's offset, and if it has any. A change of unit or plan deals the places anew."""
    rows, first = members.rows, members.first
    plan = v.stack(shape, members.count, members.abreast[first], members.spots[first])
    changed = (last.unit[rows] != members.key) | (last.plan[rows] != plan).any(axis=1) | afresh
    places = last.station.number[rows]
    if (deals := members.most(changed) > 0).any():
        in_order = formations.places_in(members.units)
        offsets, exists = _layout(view, members, shape, in_order)
        offsets[~exists, 0] = -1e9  # so that the hindmost go without
        now = formations.to_offsets(view.things("position")[rows] - origin, heading)
        dealt = formations.dealt(members.units, now, offsets, members.spacing / 2)
        places = np.where(deals, in_order[dealt], places)
    book.unit[rows], book.plan[rows], book.station.number[rows] = members.key, plan, places
    return _layout(view, members, shape, places)


def _layout(view: View, members: _Members, shape: Indices, places: Indices) -> tuple[Vectors, Mask]:
    abreast, spots = members.abreast[members.first], members.spots[members.first]
    offsets = formations.layout(shape, places, members.count, abreast, members.leader >= 0)
    offsets, exists = v.scaled(offsets, members.spacing), places >= 0
    for at in (at for at in kinds(spots) if view.cast.groups[spots[at[0]]].props):
        own = offered(view, spots[at[0]], members.wanted_spacing[at].max(), vertices=False)
        if len(own.code) == 1:  # one mesh makes no formation by its origin
            own = offered(view, spots[at[0]], members.wanted_spacing[at].max(), vertices=True)
        points = view.cast.catalogue.placed(own.code, own.point, own.facing, 0)[0]
        exists[at] &= places[at] < len(points)
        origin, heading = _start(view, members.leader[at])
        ways = points[np.clip(places[at], 0, len(points) - 1)] - origin
        offsets[at] = formations.to_offsets(ways, heading)
    return v.scaled(offsets, exists), exists


def _start(view: View, leaders: Indices) -> tuple[Vectors, Vectors]:
    """Where each leader is and how it faces on the first frame. With none, the front is -Y."""
    cast, front = view.cast, np.array([0.0, -1.0, 0.0])
    turns = np.concatenate([each.rotation[0] for each in cast.shot.populations])
    headings = rotations.rotate(turns, cast.column("forward", v.zeros(0)))
    headings = np.concatenate([headings, cast.prop_tracks["heading"][0], front[None]])
    places = [view.world.columns["home"], cast.prop_tracks["position"][0], v.zeros(1)]
    return np.concatenate(places)[leaders], v.unit(headings[leaders] * (1, 1, 0), front)


def _clearance(view: View, members: _Members, points: Vectors, most: Floats) -> Floats:
    """How far each point is from its member's walls, up to `most`."""
    result, columns = most.copy(), view.world.columns
    for at in (at for at in kinds(members.walls) if members.walls[at[0]] != view.cast.nobody):
        rows, walls = members.rows[at], view.group(int(members.walls[at[0]])).walls
        knee = np.maximum(columns["step_height"][rows], columns["radius"][rows])
        height = columns[".position"][rows, 2] - columns[".foot"][rows] + knee
        asked = points[at]
        asked[:, 2] = np.where(is_planar(columns)[rows], height, asked[:, 2])
        hits = walls.nearest(asked, most[at], rows)
        result[at] = np.where(hits.found, hits.distance, most[at])
    return result
