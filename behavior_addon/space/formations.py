"""The shapes of formations, who takes which place, and the trail that a formation bends along.

An offset is ahead, to the left and up. A unit is one formation, and units are numbered from 0.
"""

from dataclasses import dataclass

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors
from .matching import firsts, ranks

SHAPES = LINE, COLUMN, WEDGE, RING, GRID = "line", "column", "wedge", "ring", "grid"
_CRUMBS = 32


def layout(shape: Indices, place: Indices, count: Indices, abreast: Indices, led: Mask) -> Vectors:
    """Offsets from the leader, in spacings. Without a leader, place 0 is where it would be."""
    step = place + led
    out, side = (step + 1) // 2, 2 * (step % 2) - 1
    angle = 2 * np.pi * place / count
    ring = np.maximum(0.5 / np.sin(np.pi / np.maximum(count, 2)), led) * np.exp(1j * angle)
    wide = np.where(abreast > 0, abreast, np.ceil(np.sqrt(count))).astype(np.intp)
    row, file = np.divmod(place, wide)
    grid = -row - led + 1j * (file - (np.minimum(wide, count - row * wide) - 1) / 2)
    level = np.choose(shape, [1j * out * side, -step, out * (1j * side - 1) / 2**0.5, ring, grid])
    return v.stack(level.real, level.imag, np.zeros(len(level)))


def dealt(units: Indices, members: Vectors, places: Vectors, grain: Floats) -> Indices:
    """For each member, a row of `places`, so that few ways cross. Both are offsets, by unit.

    The foremost members make the front rank, and each rank keeps its order from left to right.
    """
    depth = np.round(places[:, 0] / grain)
    by_rank = np.lexsort((places[:, 1], -depth, units))
    rank, result = np.empty(len(units), np.intp), np.empty(len(units), np.intp)
    starts = firsts(units[by_rank]) | firsts(depth[by_rank])
    rank[np.lexsort((-members[:, 0], units))] = starts.cumsum()
    result[np.lexsort((members[:, 1], rank))] = by_rank
    return result


def places_in(units: Indices) -> Indices:
    """0, 1, 2 and so on within each unit, in the order of the rows."""
    order, result = units.argsort(kind="stable"), np.empty(len(units), np.intp)
    result[order] = ranks(units[order])
    return result


def to_world(offsets: Vectors, heading: Vectors) -> Vectors:
    ahead, left = v.scaled(heading, offsets[:, 0]), v.scaled(v.left_of(heading), offsets[:, 1])
    return ahead + left + v.scaled(v.UP, offsets[:, 2])


def to_offsets(ways: Vectors, heading: Vectors) -> Vectors:
    return v.stack(v.dot(ways, heading), v.dot(ways, v.left_of(heading)), ways[:, 2])


@dataclass(frozen=True)
class Trails:
    """Where leaders have been: (leaders, crumbs, 3), starting with where each is."""

    leaders: Indices  # ascending
    points: Floats

    def followed(
        self, leaders: Indices, position: Vectors, heading: Vectors, length: Floats, cut: Mask
    ) -> "Trails":
        """The trails of these leaders, at least so long. A new or cut one lies straight behind."""
        step = length / (_CRUMBS - 2)
        points = (
            position[:, None] - (heading * step[:, None])[:, None] * np.arange(_CRUMBS)[:, None]
        )
        known = np.isin(leaders, self.leaders) & ~cut
        old = self.points[self.leaders.searchsorted(leaders[known])]
        drops = v.length(old[:, 0] - old[:, 1]) >= step[known]
        points[known, 1:] = np.where(drops[:, None, None], old[:, :-1], old[:, 1:])
        return Trails(leaders, points)

    def behind(self, trails: Indices, back: Floats) -> Vectors:
        """The points so far back along these trails, which run straight on past their ends."""
        legs = np.diff(self.points, axis=1)
        lengths = v.length(legs)
        starts = lengths.cumsum(axis=1) - lengths
        leg = np.maximum((starts[trails] <= back[:, None]).sum(axis=1) - 1, 0)
        way = v.scaled(v.unit(legs[trails, leg]), back - starts[trails, leg])
        result: Vectors = self.points[trails, leg] + way
        return result


NO_TRAILS = Trails(np.zeros(0, np.intp), np.zeros((0, _CRUMBS, 3)))
