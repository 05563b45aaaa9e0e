"""What the words for vehicles see of the world: bodies as boxes, road maps, and their traffic.

Each actor's place on its roads is the column `.place`, which exists once any actor navigates.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..model.problems import BehaviorError, Origin
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask
from ..space.footprints import Footprints
from ..space.junctions import Spline
from ..space.plan_view import flat
from ..space.roads import MAX_LENGTH, RoadMap
from ..space.traffic import PLACE, Traffic
from ..vocabulary.context import Group
from .cast import Cast
from .shot import sample
from .world import GroupView, View

if TYPE_CHECKING:
    from .selection import Selection

_PLACE = ".place"
_MAP = ["roads", "lanes", "side"]
_WHEELBASE = 0.65  # of its length, for a body with no wheels to go by


class Atlas:
    """What stays the same throughout a shot. Roads are where they are on its first frame."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._maps: dict[tuple[int, int, int, float], RoadMap] = {}
        forward, up = (cast.column(name, v.zeros(0)) for name in ("forward", "up"))
        # (n, 2, 3): the lowest and highest corners, ahead, to the left and up.
        axes = np.stack([forward, v.cross(up, forward), up], axis=1)
        corners = np.sort(v.dot(cast.bounds[:, :, None], axes[:, None]), axis=1)
        self.middle, self.half = corners.mean(axis=1), np.ptp(corners, axis=1) / 2
        guessed = self.middle[:, :1] + _WHEELBASE * self.half[:, :1] * np.array([1, -1])
        known = [
            np.full((len(x.serials), 2), np.nan) if x.axles is None else x.axles
            for x in cast.shot.populations
        ]
        axles = np.concatenate([np.zeros((0, 2)), *known])
        self.axles: Floats = np.where(np.isnan(axles), guessed, axles)
        self._still_props: list[Array] | None = None

    @staticmethod
    def of(cast: Cast) -> "Atlas":
        cast.atlas = cast.atlas or Atlas(cast)
        return cast.atlas

    def road_map(self, roads: int, lanes: int, side: int, width: float) -> RoadMap:
        if (key := (roads, lanes, side, width)) not in self._maps:
            splines = [*self._splines(roads, two_way=True), *self._splines(lanes, two_way=False)]
            props = (*self._cast.groups[roads].props, *self._cast.groups[lanes].props)
            here = Origin(next(x.prop.name for x in props if x.prop.line is not None))
            if sum(each.length for each in splines) > MAX_LENGTH * width:
                message = f"Roads are at most {MAX_LENGTH:,} lane widths long in all."
                raise BehaviorError(here, f"{message} Shorten them, or widen the lanes.")
            made = RoadMap([x for x in splines if x.length > 0], width, side)
            if not made.lanes:
                raise BehaviorError(
                    here,
                    f"With lanes {width:.3g} m wide, no road is left between the corners and "
                    "crossings. Scale the curves up, or make the vehicle and its lanes smaller.",
                )
            self._maps[key] = made
        return self._maps[key]

    def _splines(self, group: int, *, two_way: bool) -> Iterator[Spline]:
        for prop in (each.prop for each in self._cast.groups[group].props):
            for line, closed in prop.splines:
                yield Spline(v.transformed(line, prop.matrices[0]), closed=closed, two_way=two_way)

    def prop_boxes(self, index: float) -> list[Array]:
        """The columns of the props' `Footprints`. Each lies along its most level axis."""
        if self._still_props is not None:
            return self._still_props
        props = self._cast.props
        matrices = np.array([sample(x.prop.matrices, index) for x in props]).reshape(-1, 4, 4)
        edges = matrices[:, :3, :3].transpose(0, 2, 1) * self._prop_halves[:, :, None]
        level = flat(edges)
        axis = np.exp(1j * np.angle(level[np.arange(len(props)), np.abs(level).argmax(axis=1)]))
        level = level * axis.conj()[:, None]
        centre = sample(self._cast.prop_tracks[".centre"], index)
        half = [np.abs(each).sum(axis=1) for each in (level.real, level.imag, edges[..., 2])]
        columns = [flat(centre), axis, half[0], half[1], centre[:, 2], half[2]]
        if not any(each.moves for each in props):
            self._still_props = columns
        return columns

    @cached_property
    def _prop_halves(self) -> Floats:
        sides = [np.ptp(each.prop.vertices, axis=0) for each in self._cast.props]
        halves: Floats = np.array(sides).reshape(-1, 3) / 2
        return halves


class Streets:
    """The bodies and the traffic at one tick's start."""

    def __init__(self, view: View) -> None:
        self.atlas = Atlas.of(view.cast)
        self._columns, self._index = view.world.columns, view.index
        self.traffic: list[Traffic] = []
        self.row = np.zeros(view.cast.count, np.intp)  # each actor's, in its traffic
        self.map = np.full(view.cast.count, -1)  # which traffic that is, by order
        self.places = self._columns.get(_PLACE, np.zeros(view.cast.count, PLACE))
        self.survey(self.places)

    @cached_property
    def bodies(self) -> Footprints:
        """By thing id."""
        middle, half, position = self.atlas.middle, self.atlas.half, self._columns[".position"]
        axis = np.exp(1j * np.angle(flat(self._columns["heading"])))
        centre, level = flat(position) + axis * flat(middle), position[:, 2] + middle[:, 2]
        actors = [centre, axis, half[:, 0], half[:, 1], level, half[:, 2]]
        both = zip(actors, self.atlas.prop_boxes(self._index), strict=True)
        return Footprints(*map(np.concatenate, both))

    def survey(self, places: Array) -> None:
        """Bring each place up to date with where its actor now is."""
        self.places, self.traffic = (places := places.copy()), []
        self.map[:] = -1
        left = (places["side"] != 0) & self._columns[".present"]
        while left.any():
            key = places[_MAP][left.argmax()]
            ids = np.flatnonzero(left & (places[_MAP] == key))
            # All share the widest lanes that any of them wants, or they would not see each other.
            width = places["width"][ids].max()
            places["lane"][ids[places["width"][ids] != width]] = -1
            places["width"][ids] = width
            speed = v.length(self._columns[".velocity"][ids])
            road = self.atlas.road_map(key["roads"], key["lanes"], key["side"], width)
            traffic = Traffic(road, ids, places[ids], self.bodies[ids], speed)
            places[ids], left[ids] = traffic.places, False
            self.row[ids], self.map[ids] = np.arange(len(ids)), len(self.traffic)
            self.traffic.append(traffic)


class RoadSense:
    """The vocabulary's `Road`, for one selection."""

    def __init__(self, me: "Selection") -> None:
        self._me, self._moment = me, me.moment

    @property
    def _streets(self) -> Streets:
        moment = self._moment
        if moment.streets is None:
            moment.streets = Streets(moment.view)
            moment.columns[_PLACE] = moment.streets.places
        return moment.streets

    @property
    def bodies(self) -> Footprints:
        return self._streets.bodies

    @property
    def axles(self) -> Floats:
        return Atlas.of(self._moment.view.cast).axles[self._me.ids]

    def maps(self) -> Iterator[tuple[Mask | None, "Selection", Traffic, Indices]]:
        me, streets = self._me, self._streets
        own = streets.map[me.ids] if me.ids[0] >= 0 else me.ids  # the world is on no map
        for index, traffic in enumerate(streets.traffic):
            if (mask := own == index).all():
                yield None, me, traffic, streets.row[me.ids]
            elif mask.any():
                yield mask, me.only(mask), traffic, streets.row[me.ids[mask]]

    def join(self, roads: Group, lanes: Group, side: Indices, width: Floats) -> None:
        assert isinstance(roads, GroupView)
        assert isinstance(lanes, GroupView)
        streets, ids = self._streets, self._me.ids
        wanted = np.zeros(len(ids), PLACE)
        if len(roads.members) or len(lanes.members):
            wanted["roads"], wanted["lanes"], wanted["side"] = roads.id, lanes.id, side
        if not (is_new := streets.places[_MAP][ids] != wanted[_MAP]).any():
            return
        wanted["width"], wanted["lane"] = width, -1
        before, seen = streets.places, streets.places.copy()
        seen[ids[is_new]] = wanted[is_new]
        streets.survey(seen)
        changed = before[[*_MAP, "width"]] != streets.places[[*_MAP, "width"]]
        self._moment.columns[_PLACE] = np.where(
            changed, streets.places, self._moment.columns[_PLACE]
        )

    def blame(self, traffic: Traffic, rows: Indices, find: Callable[[Traffic, int], int]) -> None:
        witness = self._moment.witness
        at = None if witness is None else witness.place_in(self._me)
        if witness and at is not None and (other := find(traffic, int(rows[at]))) >= 0:
            witness.blame(int(traffic.ids[other]))

    def set_places(self, **values: Array | float) -> None:
        _ = self._streets
        places = self._moment.columns[_PLACE] = self._moment.columns[_PLACE].copy()
        for field, value in values.items():
            places[field][self._me.ids] = value
