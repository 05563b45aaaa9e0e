"""Choose starts for a population.

An actor's start depends on its serial and on the actors before it, so raising the count never
moves anyone.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..model.problems import BehaviorError, Origin
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from ..space.paths import Path
from ..space.regions import Region, drawn_inside

_ATTEMPTS = 200
_LEAST_SPACING = 1e-12  # metres; a finer grid's cells could not be numbered
_BATCH, _BATCHED_ATTEMPTS = 256, 12

# Given each actor's random keys and serial: a point, a heading (or zero), and if the point is good.
Sampler = Callable[[Array, Indices], tuple[Vectors, Vectors, Mask]]


@dataclass(frozen=True)
class Starts:
    position: Vectors
    heading: Vectors
    scale: Floats


def inside(regions: Sequence[Region]) -> Sampler:
    def sample(keys: Array, _: Indices) -> tuple[Vectors, Vectors, Mask]:
        points, good = drawn_inside(regions, keys)
        return points, v.zeros(len(keys)), good

    return sample


def on(corners: Floats, weights: Floats | None = None) -> Sampler:
    """On (t, 3, 3) triangles, by area and by the (t, 3) weights of their corners."""
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    density = np.ones((len(corners), 3)) if weights is None else weights
    peak = density.max(axis=1)
    shares = np.cumsum(v.length(v.cross(b - a, c - a)) * peak)

    def sample(keys: Array, _: Indices) -> tuple[Vectors, Vectors, Mask]:
        face = shares.searchsorted(chance.uniform(keys, 2) * shares[-1])
        root, across = np.sqrt(chance.uniform(keys, 0)), chance.uniform(keys, 1)
        mix = v.stack(1 - root, root * (1 - across), root * across)
        good = chance.uniform(keys, 3) * peak[face] < v.dot(mix, density[face])
        return (corners[face] * mix[:, :, None]).sum(axis=1), v.zeros(len(keys)), good

    return sample


def along(paths: Sequence[Path]) -> Sampler:
    ends = np.cumsum([0, *(path.length for path in paths)])

    def sample(keys: Array, _: Indices) -> tuple[Vectors, Vectors, Mask]:
        distance = chance.uniform(keys, 0) * ends[-1]
        chosen = ends.searchsorted(distance, "right") - 1
        points, headings = v.zeros(len(keys)), v.zeros(len(keys))
        for index in np.unique(chosen):
            rows = chosen == index
            points[rows], headings[rows] = paths[index].at(distance[rows] - ends[index])
        return points, headings, np.ones(len(keys), bool)

    return sample


def around(centre: Floats, gap: float, *, flat: bool) -> Sampler:
    """In a dome or disc that grows with the serial, at about `gap` between neighbours."""

    def sample(keys: Array, serials: Indices) -> tuple[Vectors, Vectors, Mask]:
        aim = v.unit(v.flattened(chance.direction(keys), np.full(len(keys), flat)))
        aim[:, 2] = np.abs(aim[:, 2])  # above the centre, which may stand on a floor
        room = (serials + 3) * (1 if flat else 2) * (0.3 + 0.7 * chance.uniform(keys, 2))
        reach = gap * room ** (1 / 2 if flat else 1 / 3) * (serials > 0)
        return centre + v.scaled(aim, reach), v.zeros(len(keys)), np.ones(len(keys), bool)

    return sample


def scatter(
    sampler: Sampler,
    key: int,
    serials: Indices,
    *,
    spacing: float,
    variation: float,
    origin: Origin,
    taken: Vectors | None = None,
) -> Starts:
    """Starts for these serials, at least `spacing` from each other and from those `taken`."""
    keys = chance.keys_for(key, serials)
    position, heading = v.zeros(len(keys)), v.zeros(len(keys))
    attempts = np.zeros(len(keys), np.intp)

    def draw(rows: Indices) -> None:
        while len(rows):
            if attempts[rows].max() >= _ATTEMPTS:
                raise BehaviorError(
                    origin,
                    f"There is no room for actor {serials[rows[0]] + 1} with a spacing of "
                    f"{spacing:g} m. Lower the count or the spacing, or enlarge the place.",
                )
            attempts[rows] += 1
            drawn = sampler(chance.combine(keys[rows], attempts[rows]), serials[rows])
            position[rows], heading[rows], good = drawn
            rows = rows[~good]

    @lru_cache(maxsize=_BATCHED_ATTEMPTS)
    def batch(first: int, attempt: int) -> tuple[Vectors, Vectors, Mask]:
        rows = slice(first, first + _BATCH)
        return sampler(chance.combine(keys[rows], np.full(len(keys[rows]), attempt)), serials[rows])

    def draw_again(row: int) -> None:
        """As `draw` would, but a draw for many costs little more than a draw for one."""
        while attempts[row] < _BATCHED_ATTEMPTS:
            attempts[row] += 1
            at = row % _BATCH
            points, headings, good = batch(row - at, int(attempts[row]))
            if good[at]:
                position[row], heading[row] = points[at], headings[at]
                return
        draw(np.array([row]))

    draw(np.arange(len(keys)))
    if spacing > _LEAST_SPACING:
        grid = _Grid(spacing, [] if taken is None else taken.tolist())
        for row in range(len(keys)):
            while not grid.add(position[row].tolist()):
                draw_again(row)
    angle = 2 * np.pi * chance.uniform(keys, -1)
    heading = v.unit(heading, v.stack(np.cos(angle), np.sin(angle), np.zeros(len(keys))))
    return Starts(position, heading, scales(key, serials, variation))


def scales(key: int, serials: Indices, variation: float) -> Floats:
    return 1 + variation * (2 * chance.uniform(chance.keys_for(key, serials), -2) - 1)


class _Grid:
    """Points that keep their distance."""

    def __init__(self, spacing: float, taken: list[list[float]]) -> None:
        self._spacing = spacing
        self._cells: defaultdict[tuple[int, ...], list[list[float]]] = defaultdict(list)
        for point in taken:
            self._cells[self._cell(point, 0)].append(point)

    def _cell(self, point: list[float], shift: float) -> tuple[int, ...]:
        (x, y, z), side = point, 2 * self._spacing
        return (
            math.floor((x + shift) / side),
            math.floor((y + shift) / side),
            math.floor((z + shift) / side),
        )

    def add(self, point: list[float]) -> bool:
        """Keep a point if there is room for it."""
        spacing, cells = self._spacing, self._cells
        corners = zip(self._cell(point, -spacing), self._cell(point, spacing), strict=True)
        for cell in itertools.product(*corners):
            for other in cells.get(cell, ()):
                if math.dist(point, other) < spacing:
                    return False
        self._cells[self._cell(point, 0)].append(point)
        return True
