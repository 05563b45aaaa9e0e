"""Survey a shot's ground and walls for those who ask the way, and keep what was found."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Indices, Mask, Vectors
from ..space.floors import Marking, Walker, survey
from ..space.routes import Routes
from ..space.surfaces import Mesh
from ..vocabulary.context import Actors, Group, Terms
from .cast import Cast
from .props import PropShape
from .world import View

_KEPT = 12  # surveys


@dataclass(frozen=True)
class _Request:
    ground: int
    walls: int
    prefer: int
    shun: int
    width: float
    walker: Walker
    parked: tuple[tuple[int, int], ...]  # keyed props that are at rest, and since which frame


class Surveys:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._found: OrderedDict[_Request, Routes | None] = OrderedDict()

    def routes(self, request: _Request) -> Routes | None:
        if request not in self._found:
            self._found[request] = self._surveyed(request)
            while len(self._found) > _KEPT:
                self._found.popitem(last=False)
        self._found.move_to_end(request)
        return self._found[request]

    def _surveyed(self, request: _Request) -> Routes | None:
        cast, since = self._cast, dict(request.parked)

        def standing(group: int) -> list[PropShape]:
            props = cast.groups[group].props if group >= 0 else ()
            return [x for x in props if not x.moves or x.thing in since]

        def corners(props: list[PropShape]) -> Floats:
            each = (x.corners(since.get(x.thing, 0)) for x in props)
            return np.concatenate([np.zeros((0, 3, 3)), *each])

        floor, ground, paint = standing(request.ground), None, None
        if len(whole := corners(floor)):
            ground = Mesh(whole, np.arange(len(whole)))
            paint = np.concatenate([x.paint for x in floor])[ground.owners]
        walls = Mesh(corners([x for x in standing(request.walls) if x not in floor])).steep
        prefer, shun = (
            Marking(
                corners([x for x in props if x.prop.line is None]),
                [path for x in props for path in x.paths()],
                request.width,
            )
            for props in map(standing, (request.prefer, request.shun))
        )
        floors = survey(ground, paint, walls.corners, (prefer, shun), request.walker)
        return None if floors is None else Routes(floors)


def way_to(view: View, me: Actors, goal: Vectors | Group, terms: Terms) -> tuple[Vectors, Floats]:
    """Each actor's direction, and how far it has to go. With no way, that is the straight line."""
    feet = me.position - v.scaled(v.UP, me[".foot"])
    straight = v.flattened(
        goal - me.position if isinstance(goal, np.ndarray) else _into(me, goal), me.planar
    )
    ways, lengths = v.unit(straight), v.length(straight)
    if view.cast.surveys is None:
        view.cast.surveys = Surveys(view.cast)
    for rows, ground, walker in _kinds(me, feet):
        groups = ground, terms.walls.id, terms.prefer.id, terms.shun.id
        props = {x for group in groups if group >= 0 for x in view.cast.groups[group].props}
        parked = sorted((x.thing, at) for x in props if (at := x.parked_since(view.index)) >= 0)
        # A door that is shut bars the way, unless there is no other. Then they wait at it.
        for still in dict.fromkeys([tuple(parked), ()]):
            request = _Request(*groups, float(terms.width.max()), walker, still)
            if not len(rows) or (routes := view.cast.surveys.routes(request)) is None:
                break
            if isinstance(goal, np.ndarray):
                found = routes.to_points(feet[rows], goal[rows])
            else:
                found = _to_area(view, routes, goal, feet[rows], straight[rows])
            leads = np.isfinite(found[1])
            ways[rows[leads]], lengths[rows[leads]] = found[0][leads], found[1][leads]
            rows = rows[~leads]
    return ways, lengths


def _into(me: Actors, area: Group) -> Vectors:
    """The shortest straight step to well within any part of an area."""
    best, least = v.zeros(me.count), np.full(me.count, np.inf)
    for region in area.regions:
        step = region.inward(me.position, 2 * me["radius"])
        best, least = v.where(v.length(step) < least, step, best), np.minimum(v.length(step), least)
    return best


def _to_area(
    view: View, routes: Routes, area: Group, feet: Vectors, straight: Vectors
) -> tuple[Vectors, Floats]:
    floors = routes.floors

    def holds(places: Vectors) -> Mask:
        """An area that is off the grid, or smaller than a cell, has its nearest nodes."""
        result = np.zeros(len(places), bool)
        for region in area.regions:
            top = region.centre[2] + np.abs(region.rotation[2]) @ region.half
            bottom = 2 * region.centre[2] - top - floors.walker.height
            near = np.flatnonzero(
                floors.passable[:-1]
                & (places[:, 2] < top + floors.walker.height / 2)
                & (places[:, 2] > bottom)
            )
            near = near if len(near) else np.flatnonzero(floors.passable[:-1])
            points = v.stack(*places[near, :2].T, np.full(len(near), region.centre[2]))
            gaps = v.length(region.inward(points, np.zeros(len(near))))
            result[near[gaps <= gaps.min(initial=np.inf) + 1e-6]] = True
        return result

    if any(x.moves for x in view.cast.groups[area.id].props):
        return routes.to_points(feet, feet + straight)
    return routes.to_area(("area", area.id), holds, feet, straight)


def _kinds(me: Actors, feet: Vectors) -> Iterator[tuple[Indices, int, Walker]]:
    """Walkers that are much alike share a survey."""
    left, radius = me.planar & (me["radius"] > 0), me["radius"]
    while left.any():
        first = int(left.argmax())
        ground, slope = int(me["ground"][first]), float(me["max_slope"][first])
        alike = left & (me["ground"] == ground) & (np.abs(me["max_slope"] - slope) < 5)
        alike &= (radius < 2 * radius[first]) & (radius > radius[first] / 2)
        if ground < 0:
            alike &= np.abs(feet[:, 2] - feet[first, 2]) <= me["size"][first] / 2
        rows, left = np.flatnonzero(alike), left & ~alike
        size, step = (_rounded(me[x][rows].mean()) for x in ("size", "step_height"))
        wide = _rounded(radius[rows].mean())
        level = float(np.round(feet[rows, 2].mean() * 4 / wide) * wide / 4) if ground < 0 else 0.0
        yield (
            rows,
            ground,
            Walker(
                wide,
                max(min(0.8 * size, 9 * wide), 2 * wide),
                max(step, wide),
                5 * round(slope / 5),
                level,
            ),
        )


def _rounded(length: float) -> float:
    """To a few sizes, so that a crowd that comes and goes keeps its survey."""
    return float(0.2 * 2 ** (np.round(4 * np.log2(max(length, 1e-6) / 0.2)) / 4))
