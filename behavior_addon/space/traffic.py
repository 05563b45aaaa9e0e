"""The vehicles on one road map at one moment: where each is, and how it stands to the others.

Distances run along a vehicle's route, and are infinite where there is nothing to measure to.
"""

from functools import cached_property

import numpy as np

from .arrays import Array, Floats, Indices, Mask
from .footprints import Footprints
from .roads import RoadMap

# What a vehicle keeps from tick to tick. Its lane is the one that its nose is on or turning into.
PLACE = np.dtype(
    [
        ("roads", np.intp),  # with `lanes` and `side`, which map it is on
        ("lanes", np.intp),
        ("side", np.intp),  # 0 on no map
        ("width", float),  # of that map's lanes
        ("came", np.intp),  # the turn that led to its lane, or -1
        ("lane", np.intp),  # -1 until it is located
        ("turn", np.intp),
        ("along", float),  # from its lane's start to its middle
        ("centre", complex),
        ("chosen", bool),  # whether the turn is its own choice
        ("intent", np.intp),
        ("rank", float),
        ("passing", bool),
    ]
)
SILENT, ASKING, GOING = range(3)

_LANE = 2  # the place of a vehicle's lane in its route
_LOST = 6  # lane widths; a vehicle that has gone further in one go is located afresh
_STANDING = 0.2  # lengths a second
_QUEUED = 1.7  # the lengths that a vehicle takes up in a queue
_PASSING_REACH = 50  # lengths from a lane's end within which overtaking shuts the other lane


class Traffic:
    """Arrays have a row per vehicle."""

    def __init__(
        self, road: RoadMap, ids: Indices, places: Array, bodies: Footprints, speed: Floats
    ) -> None:
        self.road, self.ids, self.bodies, self.speed = road, ids, bodies, speed
        self.places = places = places.copy()
        self._posts: dict[bytes, tuple[Indices, Floats]] = {}
        self.everyone = np.arange(len(places))
        moved = np.abs(bodies.centre - places["centre"])
        if (lost := (places["lane"] < 0) | (moved > _LOST * road.width)).any():
            self._locate(np.flatnonzero(lost))
        self._plan()
        self._follow(np.where(lost, road.width, moved))
        self.lane, self.turn, self.along = places["lane"], places["turn"], places["along"]
        self.nose = self.along + bodies.half_length
        self.to_line: Floats = road.length[self.lane] - self.nose

    def _locate(self, rows: Indices) -> None:
        road, own = self.road, self.bodies[rows]
        link, along = road.locate(own.centre, own.level, own.axis)
        is_turn = link >= road.lanes
        self._enter(rows, np.where(is_turn, link, -1), road.target[link])
        self.places["along"][rows] = along - road.length[link] * is_turn

    def _enter(self, rows: Indices, came: Indices, lane: Indices) -> None:
        fresh = {"came": came, "lane": lane, "turn": self.road.choices[lane, 0]}
        for field, value in {**fresh, "chosen": False, "intent": SILENT}.items():
            self.places[field][rows] = value

    def _plan(self) -> None:
        """Routes as (n, 7) links. Past the turn that it has chosen, a route goes straight on."""
        road, came, turn = self.road, self.places["came"], self.places["turn"]
        later = road.choices[road.target[turn], 0]
        links = [road.source[came], came, self.places["lane"], turn, road.target[turn], later]
        self._route = np.array([*links, road.target[later]]).T
        starts = np.cumsum(lengths := road.length[self._route], axis=1) - lengths
        self._starts = starts - starts[:, _LANE, None]
        self._bounds = self._starts[:, 1:].copy()
        self._bounds[came < 0, :_LANE] = -np.inf

    def _follow(self, moved: Floats) -> None:
        road, places, centre = self.road, self.places, self.bodies.centre
        # Far from a bend, the nearest point can leap about. It may not outrun the vehicle by much.
        start, most = places["along"].copy(), 2 * moved + 0.05 * road.width
        for _ in range(2):
            point, course, _ = self.at(self.everyone, places["along"][:, None])
            seen = (centre - point[:, 0]) * course[:, 0].conj()
            places["along"] = np.clip(places["along"] + seen.real, start - most, start + most)
        places["centre"] = centre
        self.offset: Floats = seen.imag * road.side  # towards the road's middle
        is_over = places["along"] + self.bodies.half_length > road.length[places["lane"]]
        if len(rows := np.flatnonzero(is_over & ~road.is_end[places["turn"]])):
            turn = places["turn"][rows]
            places["along"][rows] -= road.length[places["lane"][rows]] + road.length[turn]
            self._enter(rows, turn, road.target[turn])
            self._plan()

    def at(self, rows: Indices, along: Floats) -> tuple[Array, Array, Floats]:
        """The place, direction and curvature at (rows, k) distances from their lanes' starts."""
        slot = (along >= self._bounds[rows].T[:, :, None]).sum(axis=0)
        slot += rows[:, None] * self._route.shape[1]
        return self.road.at(self._route.ravel()[slot], along - self._starts.ravel()[slot])

    def to_turn(self, kind: Mask) -> Floats:
        """From its nose to the first turn of some kind, among the next two."""
        later = np.where(kind[self._route[:, 5]], self._starts[:, 5] - self.nose, np.inf)
        return np.where(kind[self.turn], self.to_line, later)

    def next_post(self, lanes: Indices, along: Floats) -> tuple[Indices, Floats]:
        """Which of some signs comes next before any crossing, or -1, and how far off it is."""
        if (key := lanes.tobytes() + along.tobytes()) not in self._posts:
            self._posts[key] = self._next_post(lanes, along)
        return self._posts[key]

    def _next_post(self, lanes: Indices, along: Floats) -> tuple[Indices, Floats]:
        row = _Row(self.road, lanes, along)
        here, there = row.after(self.lane, self.nose), row.after(self._route[:, 4], -np.inf)
        there[self.road.is_crossing[self.turn] | self.road.is_end[self.turn]] = -1
        found = np.where(here >= 0, here, there)
        gap = along[found] + np.where(here >= 0, 0, self._starts[:, 4]) - self.nose
        return found, np.where(found >= 0, gap, np.inf)

    def behind(self, among: Mask) -> tuple[Indices, Floats]:
        """The nearest of some vehicles in its lane that is not clear ahead, and how far back."""
        row = _Row(self.road, np.where(among, self.lane, -1), self.along)
        found = row.before(self.lane, self.along + 3 * self.bodies.half_length)
        found = np.where(found == self.everyone, row.before(self.lane, self.along - 1e-6), found)
        return found, np.where(found >= 0, self.along - self.along[found], np.inf)

    @cached_property
    def is_first(self) -> Mask:
        """Whether the vehicle ahead in its lane, if there is one, has taken its way."""
        ahead = _Row(self.road, self.lane, self.along).after(self.lane, self.along + 1e-6)
        result: Mask = (ahead < 0) | (self.places["intent"][ahead] == GOING)
        return result

    @cached_property
    def has_priority(self) -> Mask:
        """Whether it has asked, and no rival is across its turn, has taken one, or outranks it.

        All see the same requests in the same order, so two rivals never both have priority.
        """
        intent, count = self.places["intent"], len(self.places)
        standing = np.empty(count, np.intp)
        standing[np.argsort(self.places["rank"], kind="stable")] = np.arange(1, count + 1)
        standing = np.where(intent == GOING, count + 1, standing * (intent == ASKING))
        best = np.zeros(len(self.road.length) + 1, np.intp)  # the last is for the padding
        np.maximum.at(best, self.turn, standing)
        left, came = np.zeros(len(best)), self.places["came"]  # of each turn, for the last tail
        np.maximum.at(left, came, (self.bodies.half_length - self.along) * (came >= 0))
        rivals = self.road.conflicts[self.turn]
        is_across = (left[rivals] > self.road.clear_ends[self.turn]).any(axis=1)
        result: Mask = (standing > best[rivals].max(axis=1)) & ~is_across
        return result

    @cached_property
    def has_room(self) -> Mask:
        """Whether it fits in the lane after its turn, once those ahead have queued in that."""
        road, half = self.road, self.bodies.half_length
        onto, is_going = road.target[self.turn], self.places["intent"] == GOING
        room = road.length[: road.lanes].copy()
        is_standing = (self.speed < _STANDING * 2 * half) & (self.along > 0)
        np.minimum.at(room, self.lane[is_standing], (self.along - half)[is_standing])
        taken = 2 * _QUEUED * half
        room -= np.bincount(self.lane, taken * (self.along < room[self.lane]), road.lanes)
        room -= np.bincount(onto, taken * is_going, road.lanes)
        is_used = np.bincount(np.append(self.lane, onto[is_going]), minlength=road.lanes) > 0
        room[~is_used] = np.inf
        shuts = self.places["passing"] & (self.to_line < _PASSING_REACH * 2 * half)
        room[road.opposite[self.lane[shuts & (road.opposite[self.lane] >= 0)]]] = 0
        result: Mask = room[onto] >= taken * ~is_going
        return result

    @cached_property
    def to_oncoming(self) -> Floats:
        """To the nearest vehicle that is in the other lane, or is bound for it."""
        road, other = self.road, self.road.opposite[self.lane]
        is_bound = (self.places["intent"] != SILENT) | ~road.is_crossing[self.turn]
        lanes = np.append(self.lane, np.where(is_bound, road.target[self.turn], -1))
        noses = np.append(self.nose, -self.to_line - road.length[self.turn])
        level = self.to_line * road.length[other] / road.length[self.lane]
        found = _Row(road, lanes, noses).before(other, level + 4 * self.bodies.half_length)
        return np.where(found >= 0, np.maximum(level - noses[found], 0), np.inf)


class _Row:
    """Things in their order along lanes. Those whose lane is -1 are never found."""

    def __init__(self, road: RoadMap, lanes: Indices, along: Floats) -> None:
        self._span = road.longest + 100 * road.width
        keys = self._key(lanes, along)
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._things, self._lanes = np.append(order, -1), np.append(lanes[order], -1)

    def _key(self, lanes: Indices, along: Floats | float) -> Floats:
        result: Floats = 3 * self._span * lanes + np.clip(along, -self._span, self._span)
        return result

    def _found(self, lanes: Indices, index: Indices) -> Indices:
        return np.where((self._lanes[index] == lanes) & (lanes >= 0), self._things[index], -1)

    def after(self, lanes: Indices, along: Floats | float) -> Indices:
        return self._found(lanes, self._keys.searchsorted(self._key(lanes, along)))

    def before(self, lanes: Indices, along: Floats) -> Indices:
        return self._found(lanes, self._keys.searchsorted(self._key(lanes, along)) - 1)
