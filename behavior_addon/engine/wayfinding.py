"""Survey a shot's ground and walls for those who ask the way, and keep what was found."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Indices, Vectors
from ..space.floors import Marking, Walker, survey
from ..space.routes import Routes
from ..space.surfaces import Mesh
from ..vocabulary.context import Actors, Group, Terms
from .cast import Cast
from .destinations import Area, Points, beside_nearest
from .props import PropShape
from .world import View, is_planar

_KEPT = 12  # surveys
_ALIKE = 1.4  # the ratio of radii within which walkers share a survey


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
            faces = Mesh(whole, np.arange(len(whole))).owners  # those that have an area
            owners = np.arange(len(floor)).repeat([len(x.prop.triangles) for x in floor])
            ground = Mesh(whole[faces], owners[faces])
            paint = np.concatenate([x.paint for x in floor])[faces]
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
    """Each actor's direction, and how far it has to go."""
    if isinstance(goal, np.ndarray):
        return _routed(view, me, Points(goal), terms)
    if (view.group(goal.id).members < view.cast.count).any():
        points, room = beside_nearest(view, me, goal)
        ways, lengths = _routed(view, me, Points(points), terms)
        return ways, np.maximum(lengths - room, 0)
    area = Area(goal, me, moves=any(x.moves for x in view.cast.groups[goal.id].props))
    ways, lengths = _routed(view, me, area, terms)
    return ways, area.short_of_the_throng(lengths)


def _routed(view: View, me: Actors, goal: Points | Area, terms: Terms) -> tuple[Vectors, Floats]:
    """Whoever has no route at all goes straight."""
    feet = me.position - v.scaled(v.UP, me[".foot"])
    straight = v.flattened(goal.offsets(me.position), me.planar)
    ways, lengths = v.unit(straight), v.length(straight)
    if view.cast.surveys is None:
        view.cast.surveys = Surveys(view.cast)
    for rows, ground, walker in _kinds(view, me.ids):
        groups = ground, terms.walls.id, terms.prefer.id, terms.shun.id
        props = {x for group in groups if group >= 0 for x in view.cast.groups[group].props}
        parked = sorted((x.thing, at) for x in props if (at := x.parked_since(view.index)) >= 0)
        # A door that is shut bars the way, unless there is no other. Then they wait at it.
        attempts = (tuple(parked), False), ((), False), ((), True)
        for still, or_near in dict.fromkeys(attempts):
            request = _Request(*groups, float(terms.width.max()), walker, still)
            if not len(rows) or (routes := view.cast.surveys.routes(request)) is None:
                break
            found, costs = goal.ways(routes, rows, feet[rows], or_near=or_near)
            leads = np.isfinite(costs)
            led, rows = rows[leads], rows[~leads]
            ways[led] = found[leads]
            lengths[led] = np.maximum(lengths[led], costs[leads] / routes.dearest)
    return ways, lengths


def _kinds(view: View, ids: Indices) -> Iterator[tuple[Indices, int, Walker]]:
    """Walkers that are much alike share a survey, which is made for the widest of them.

    All the actors are sorted, and not just those who ask, so that kinds last from tick to tick.
    """
    columns = view.world.columns
    radius, grounds, slopes = (columns[x] for x in ("radius", "ground", "max_slope"))
    feet = columns["position"][:, 2] - columns[".foot"]
    left = is_planar(columns) & (radius > 0) & columns[".present"]
    while left[ids].any():
        widest = int((radius * left).argmax())
        ground, wide = int(grounds[widest]), _rounded(radius[widest])
        alike = left & (grounds == ground) & (np.abs(slopes - slopes[widest]) < 5)
        alike &= radius > radius[widest] / _ALIKE
        level = 0.0
        if ground < 0:
            alike &= np.abs(feet - feet[widest]) <= columns["size"][widest] / 2
            level = float(np.round(np.median(feet[alike]) * 4 / wide) * wide / 4)
        left = left & ~alike
        if len(rows := np.flatnonzero(alike[ids])):
            size, step = (_rounded(columns[x][alike].mean()) for x in ("size", "step_height"))
            height, slope = max(min(0.8 * size, 9 * wide), 2 * wide), 5 * round(slopes[widest] / 5)
            yield rows, ground, Walker(wide, height, max(step, wide), slope, level)


def _rounded(length: float) -> float:
    """To a few sizes, so that a crowd that comes and goes keeps its survey."""
    return float(0.2 * 2 ** (np.round(4 * np.log2(max(length, 1e-6) / 0.2)) / 4))
