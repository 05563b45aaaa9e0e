"""Where a walker can stand: a grid in which a cell has a node for each storey."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors
from .paths import Path
from .rasters import Raster
from .surfaces import Mesh
from .wavefronts import spread_from

MOST_CELLS = 300_000  # a larger set gets larger cells
_FINE_CELLS = 40_000  # a set that needs no more gets cells of half a radius
MARGIN = 8  # radii of grid round all that is in the way
_STOREYS = 8
_SHY = 3.0  # radii from a wall within which a way costs more
_DETOUR, _FORBIDDEN = 5.0, 60.0  # the cost of a metre off what is preferred, and on what is shunned


@dataclass(frozen=True)
class Walker:
    """The body that floors are worked out for."""

    radius: float
    height: float
    step: float
    slope: float  # degrees
    level: float  # of its feet, where there is no ground


@dataclass(frozen=True)
class Marking:
    """Areas to prefer or shun: meshes as seen from above, and strips along curves."""

    corners: Floats
    paths: Sequence[Path]
    width: float


@dataclass(frozen=True, eq=False)
class Floors:
    """Arrays by node have one more entry, which stands for no node."""

    raster: Raster
    walker: Walker
    storeys: Indices  # (storeys, cells): nodes
    places: Vectors
    links: Indices  # (4, nodes)
    clearance: Floats  # metres to the nearest wall or edge
    costs: Floats  # of a metre

    @cached_property
    def passable(self) -> Mask:
        return self.clearance >= max(self.walker.radius - 0.25 * self.raster.cell, 1e-9)

    def nodes_at(self, feet: Vectors, *, clamped: bool = False) -> Indices:
        """The node under each point, or failing that one beside it. Off the grid there is none."""
        nodes, nothing = self.nodes_under(feet, clamped=clamped), len(self.costs) - 1
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)):
            if not len(lost := np.flatnonzero(nodes == nothing)):
                break
            beside = feet[lost] + np.array([x, y, 0]) * 0.7 * self.raster.cell
            nodes[lost] = self.nodes_under(beside, clamped=clamped)
        return nodes

    def nodes_under(self, feet: Vectors, *, clamped: bool = False) -> Indices:
        cells, within = self.raster.cells_of(feet)
        nodes: Indices = self.storeys.take(cells, axis=1)
        if len(nodes) > 1:
            nodes = np.take_along_axis(nodes, self._nearest(nodes, feet[:, 2])[None], axis=0)
        is_there = (within | clamped) & (self.clearance.take(nodes[0]) > 0)
        return np.where(is_there, nodes[0], len(self.costs) - 1)

    def _nearest(self, nodes: Indices, heights: Floats) -> Indices:
        """A point in the air belongs to the storey below it."""
        above = self.places[:, 2].take(nodes) - heights
        result: Indices = np.where(
            above > self.walker.height / 2, 100 * above, np.abs(above)
        ).argmin(0)
        return result


def survey(
    ground: Mesh | None,
    paint: Floats | None,
    walls: Floats,
    markings: tuple[Marking, Marking],
    walker: Walker,
) -> Floors | None:
    """None where nothing is in the way. `paint` is (t, 3) on the ground: 1 prefers, -1 shuns."""
    marked = [x.corners.reshape(-1, 3) for x in markings]
    marked += [x.points + y * each.width for each in markings for x in each.paths for y in (-1, 1)]
    features = np.concatenate([walls.reshape(-1, 3), *marked])
    if (raster := _raster(*_extent(ground, paint, features, walker), walker)) is None:
        return None
    cells: Indices = np.arange(raster.wide * raster.deep)
    liking: Floats = np.zeros(len(cells))
    heights, steep = liking + walker.level, walls[:0]
    if ground is not None:
        cells, heights, liking = _standing(raster, ground, paint, walker)
        sheer = np.cos(np.radians(max(walker.slope, 60) - 1e-3)) + 1e-3
        steep = ground.corners[np.abs(ground.normals[:, 2]) < sheer]
    storeys = _stacked(raster, cells)
    places = np.vstack([np.column_stack([raster.centres(cells), heights]), np.full(3, 1e30)])
    places = np.asfortranarray(places)
    blocked = _blocked(raster, storeys, places, walls, (walker.radius / 4, walker.height))
    blocked |= _blocked(raster, storeys, places, steep, (walker.step + raster.cell, walker.height))
    links, at_edge = _linked(raster, storeys, cells, places, blocked, walker)
    clearance = _clearance(links, blocked, at_edge, raster.cell, walker)
    preferred, shunned = (_within(raster, places, each) for each in markings)
    liking = np.append(liking, 0)
    preferred, shunned = np.maximum(preferred, liking), np.maximum(shunned, -liking)
    costs = 1 + (_DETOUR - 1) * (preferred.max() - preferred) + _FORBIDDEN * shunned
    return Floors(raster, walker, storeys, places, links, clearance, costs)


def step_costs(floors: Floors) -> Floats:
    """What it costs to cross each node, passable or not."""
    shyness = np.maximum(1 - floors.clearance / (_SHY * floors.walker.radius), 0)
    costs = floors.costs * (1 + 1.5 * shyness**2) * floors.raster.cell
    return np.where(floors.clearance > 0, costs, np.inf)


def _extent(
    ground: Mesh | None, paint: Floats | None, features: Vectors, walker: Walker
) -> tuple[Floats, Floats]:
    """The corners of what needs a grid: a set need not be coarse for standing on a wide plain."""
    low, high = features.min(axis=0, initial=np.inf), features.max(axis=0, initial=-np.inf)
    if ground is None or not len(ground.corners):
        return low, high
    lows, highs = ground.bounds
    start, end = lows.min(axis=0), highs.max(axis=0)
    sides = (end - start)[:2]
    if (plain := _plain(ground, float(sides.prod()))) is not None:
        matters = ~plain if paint is None else ~plain | paint.any(axis=1)
    elif sides.prod() < MOST_CELLS * walker.radius**2:
        return start, end
    else:
        matters = (highs - lows)[:, :2].min(axis=1) < sides.min() / 4
        if len(lows) > 12 and not (matters.any() or len(features)):
            return start, end
    low = np.minimum(low, lows[matters].min(axis=0, initial=np.inf))
    high = np.maximum(high, highs[matters].max(axis=0, initial=-np.inf))
    return np.maximum(low, start), np.minimum(high, end)


def _plain(ground: Mesh, area: float) -> Mask | None:
    """The faces of a level rectangle that spans all of the ground, if there is one."""
    (lows, highs), (a, b, c) = ground.bounds, ground.corners.transpose(1, 0, 2)
    areas = v.cross(b - a, c - a)[:, 2] / 2
    for owner in np.unique(ground.owners[np.abs(areas).argsort()[-8:]]).tolist():
        own = ground.owners == owner
        is_level = highs[own, 2].max() - lows[own, 2].min() < 1e-6 * np.sqrt(area)
        if is_level and abs(np.abs(areas[own]).sum() - area) < 1e-5 * area:
            result: Mask = own
            return result
    return None


def _raster(low: Floats, high: Floats, walker: Walker) -> Raster | None:
    margin = MARGIN * walker.radius
    if not (high >= low)[:2].all():
        return None
    sides = (high - low)[:2] + 2 * margin
    cell = np.clip(np.sqrt(sides.prod() / _FINE_CELLS), walker.radius / 2, walker.radius)
    cell = float(max(cell, np.sqrt(sides.prod() / MOST_CELLS), sides.max() / 20_000))
    wide, deep = np.ceil(sides / cell).astype(int) + 4
    return Raster(low[:2] - margin - 2.01 * cell, cell, int(wide), int(deep))


def _standing(
    raster: Raster, ground: Mesh, paint: Floats | None, walker: Walker
) -> tuple[Indices, Floats, Floats]:
    """The cell, height and paint of each place that is level enough and has headroom, by cell."""
    cells, faces, weights = raster.covered(ground.corners)
    heights = (ground.corners[faces, :, 2] * weights).sum(axis=1)
    order = np.lexsort((heights, cells))
    cells, faces, heights, weights = cells[order], faces[order], heights[order], weights[order]
    kept = np.abs(ground.normals[faces, 2]) > np.cos(np.radians(walker.slope)) - 1e-6
    kept[:-1] &= (cells[1:] != cells[:-1]) | (np.diff(heights) > walker.height)
    liking = np.zeros(len(cells)) if paint is None else (paint[faces] * weights).sum(axis=1)
    return cells[kept], heights[kept], liking[kept]


def _stacked(raster: Raster, cells: Indices) -> Indices:
    """(storeys, cells): the nodes of each cell from the lowest up, given their sorted cells."""
    storey = np.arange(len(cells)) - cells.searchsorted(cells)
    nodes = np.flatnonzero(storey < _STOREYS)
    result = np.full((storey[nodes].max(initial=0) + 1, raster.wide * raster.deep), len(cells))
    result[storey[nodes], cells[nodes]] = nodes
    return result


def _clearance(links: Indices, blocked: Mask, at_edge: Mask, cell: float, walker: Walker) -> Floats:
    steps = np.append(np.full(len(blocked) - 1, cell), np.inf)
    seeds = np.where(blocked, 0, np.where(at_edge, 0.75 * cell, np.inf))
    seeds[-1] = np.inf
    most = max(_SHY * walker.radius, 30 * cell)
    result: Floats = np.minimum(spread_from(links, steps, seeds, most), most) * ~blocked
    return result


def _blocked(
    raster: Raster, storeys: Indices, places: Vectors, walls: Floats, between: tuple[float, float]
) -> Mask:
    """The nodes that have a wall in their cell, between two heights over them."""
    result, heights = np.zeros(len(places), bool), places[:-1, 2]
    span = heights.min(initial=np.inf) + between[0], heights.max(initial=-np.inf) + between[1]
    for points in raster.samples(walls, span):
        cells, within = raster.cells_of(points)
        nodes = storeys.take(cells, axis=1)
        over = points[:, 2] - places[:, 2].take(nodes)
        result[
            nodes[(over > between[0]) & (over < max(between[1], between[0] + raster.cell)) & within]
        ] = True
    result[-1] = True
    return result


def _linked(
    raster: Raster, storeys: Indices, cells: Indices, places: Vectors, blocked: Mask, walker: Walker
) -> tuple[Indices, Mask]:
    """Each node's neighbours, and whether it is at the edge of its floor."""
    count, (y, x) = len(cells), np.divmod(cells, raster.wide)
    most = max(walker.step, raster.cell * np.tan(np.radians(min(walker.slope, 70))))
    links, at_edge = np.full((4, count + 1), count), np.zeros(count + 1, bool)
    for side, (east, north) in enumerate(((1, 0), (-1, 0), (0, 1), (0, -1))):
        within = (
            (x + east >= 0)
            & (x + east < raster.wide)
            & (y + north >= 0)
            & (y + north < raster.deep)
        )
        others = storeys.take((cells + east + north * raster.wide) * within, axis=1)
        rises = np.abs(places[:, 2].take(others) - places[:-1, 2])
        is_linked = within & (rises.min(axis=0) <= 1.02 * most)
        links[side, :-1] = np.where(
            is_linked, others[rises.argmin(axis=0), np.arange(count)], count
        )
        at_edge[:-1] |= within & ~is_linked
    return links, at_edge & ~blocked


def _within(raster: Raster, places: Vectors, marking: Marking) -> Floats:
    inside = np.zeros(raster.wide * raster.deep)
    inside[raster.covered(marking.corners)[0]] = 1
    for path in marking.paths:
        spine, along = path.at(np.linspace(0, path.length, 2 + int(path.length / raster.cell / 2)))
        half = max(marking.width / 2, raster.cell)
        left, right = (spine + x * half * v.left_of(along) for x in (1, -1))
        for a, b, c in ((left[:-1], left[1:], right[1:]), (left[:-1], right[:-1], right[1:])):
            inside[raster.covered(np.stack([a, b, c], axis=1))[0]] = 1
    return np.append(inside[raster.cells_of(places[:-1])[0]], 0)
