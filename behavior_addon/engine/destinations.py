"""What a walker may be sent to: a point, an area or another actor."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Indices, Vectors
from ..space.floors import Floors
from ..space.regions import Box, Footprint, Region, Solid
from ..space.routes import Routes
from ..vocabulary.context import Actors, Group
from .world import View

_WITHIN = 2.0  # radii that a walker goes into an area
_STANDING = 4.0  # radii along the side of the square that each of a throng stands in


class Points:
    """One for each walker."""

    def __init__(self, points: Vectors) -> None:
        self._points = points

    def offsets(self, positions: Vectors) -> Vectors:
        return self._points - positions

    def ways(
        self, routes: Routes, rows: Indices, feet: Vectors, *, or_near: bool
    ) -> tuple[Vectors, Floats]:
        return routes.to_points(feet, self._points[rows], or_near=or_near)


class Area:
    """Some regions, of which each walker takes the nearest."""

    def __init__(self, group: Group, me: Actors, *, moves: bool) -> None:
        self._id, self._regions, self._moves = group.id, group.regions, moves
        self._radius = me["radius"]
        steps = [x.inward(me.position, _WITHIN * self._radius) for x in self._regions]
        self._steps = np.array(steps or [v.zeros(me.count)])  # (regions, walkers, 3)
        self._nearest = v.length(self._steps).argmin(axis=0)

    def offsets(self, positions: Vectors) -> Vectors:
        """The shortest straight step to well within any region."""
        result: Vectors = self._steps[self._nearest, np.arange(len(positions))]
        return result

    def ways(
        self, routes: Routes, rows: Indices, feet: Vectors, *, or_near: bool
    ) -> tuple[Vectors, Floats]:
        """The regions on the grid share a field. One beyond it has its own, to be told apart."""
        if self._moves:
            steps = self._steps[self._nearest[rows], rows]
            return routes.to_points(feet, feet + steps, or_near=or_near)
        centres = np.array([x.centre for x in self._regions]).reshape(-1, 3)
        on_grid = routes.floors.raster.cells_of(centres)[1]
        parts = [np.flatnonzero(on_grid), *np.flatnonzero(~on_grid)[:, None]]
        ways, least = v.zeros(len(rows)), np.full(len(rows), np.inf)
        for part in filter(len, parts):
            steps = self._steps[np.ix_(part, rows)] * (1.0, 1.0, 0.0)
            straight = steps[v.length(steps).argmin(axis=0), np.arange(len(rows))]
            gaps = partial(
                _gaps, routes.floors, [self._regions[x] for x in part], everywhere=or_near
            )
            found, costs = routes.to_area((self._id, *part), gaps, feet, straight, or_near=or_near)
            ways, least = v.where(costs < least, found, ways), np.minimum(costs, least)
        return ways, least

    def short_of_the_throng(self, lengths: Floats) -> Floats:
        """Where a region cannot hold all who come, each stops short by the room of those ahead."""
        result = lengths.copy()
        for at, region in enumerate(self._regions):
            rows = np.flatnonzero(self._nearest == at)
            if len(rows) < 2:
                continue
            rows = rows[lengths[rows].argsort(kind="stable")]
            radius = self._radius[rows]
            sides = 2 * np.maximum(np.abs(region.rotation[:2]) @ region.half - radius.mean(), 0)
            taken = ((_STANDING * radius) ** 2).cumsum()
            throng = np.sqrt(taken / np.pi) - np.sqrt(sides.prod() / np.pi)
            result[rows[1:]] -= np.maximum(throng[1:], 0)
        return np.maximum(result, 0)


def beside_nearest(view: View, me: Actors, group: Group) -> tuple[Vectors, Floats]:
    """Where the nearest member other than the asker is, and how far short of it to stop."""
    nearest = view.group(group.id).nearest(me.position, me.ids)
    nearest = np.where(nearest < 0, me.ids, nearest)
    room = 1.5 * (me["radius"] + view.things("radius")[nearest])
    return view.things("position")[nearest], room


def _gaps(floors: Floors, regions: Sequence[Region], *, everywhere: bool) -> Floats:
    """The distance from each node to any region. Unless `everywhere`, only the nearest have one.

    Those are the nodes inside a region, unless it is off the grid or smaller than a cell.
    """
    result, nodes = np.full(len(floors.costs), np.inf), np.flatnonzero(floors.passable)
    places, height = floors.places[nodes], floors.walker.height
    for region in regions:
        tall = np.abs(region.rotation[2]) @ region.half
        over = places[:, 2] - region.centre[2]
        upright = np.maximum(np.maximum(over - tall - height / 2, -over - tall - height), 0)
        level = _level_gaps(region, places, 2 * (floors.walker.radius + floors.raster.cell))
        if everywhere:
            gaps = np.hypot(level, upright)
        else:
            gaps = level if upright.all() else np.where(upright > 0, np.inf, level)
            gaps = np.where(gaps <= gaps.min(initial=np.inf) + 1e-6, gaps, np.inf)
        result[nodes] = np.minimum(result[nodes], gaps)
    return result


def _level_gaps(region: Region, places: Vectors, close: float) -> Floats:
    """A mesh is costly to ask, so beyond `close` its box stands in for it."""
    points = v.stack(places[:, 0], places[:, 1], np.full(len(places), region.centre[2]))
    if not isinstance(region, Solid | Footprint):
        return v.length(region.inward(points, np.zeros(len(points))))
    box = Box(region.centre, region.rotation, region.half)
    gaps = v.length(box.inward(points, np.zeros(len(points))))
    near = np.flatnonzero(gaps <= gaps.min(initial=np.inf) + close)
    gaps += 2 * v.length(region.half)
    gaps[near] = v.length(region.inward(points[near], np.zeros(len(near))))
    return gaps
