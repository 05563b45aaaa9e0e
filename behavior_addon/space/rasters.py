"""Lay triangles on a level grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors, spread

_AT_ONCE = 1_000_000  # samples, which bounds the memory


@dataclass(frozen=True)
class Raster:
    """Cell `x + y * wide` has its centre at `corner + (x + 0.5, y + 0.5) * cell`."""

    corner: Floats
    cell: float
    wide: int
    deep: int

    @property
    def far(self) -> Floats:
        return np.asarray(self.corner + np.array([self.wide, self.deep]) * self.cell)

    def cells_of(self, points: Vectors) -> tuple[Indices, Mask]:
        """The nearest cell to each point, and whether the point is in it."""
        x, y = (np.floor((points[:, at] - self.corner[at]) / self.cell) for at in (0, 1))
        kept_x, kept_y = np.clip(x, 0, self.wide - 1), np.clip(y, 0, self.deep - 1)
        return (kept_x + kept_y * self.wide).astype(np.intp), (x == kept_x) & (y == kept_y)

    def centres(self, cells: Indices) -> Floats:
        y, x = np.divmod(cells, self.wide)
        result: Floats = self.corner + (np.column_stack([x, y]) + 0.5) * self.cell
        return result

    def rim(self, count: int) -> Indices:
        """(4, count): cells along the west, south, east and north sides."""
        x, y = (np.linspace(0, n - 1, count).astype(np.intp) for n in (self.wide, self.deep))
        return np.array([y * self.wide, x, y * self.wide + x[-1], x + y[-1] * self.wide])

    def covered(self, corners: Floats) -> tuple[Indices, Indices, Floats]:
        """For each cell centre that a triangle covers: the cell, the triangle and its weights."""
        flat = (corners[..., :2] - self.corner) / self.cell - 0.5
        last = np.array([self.wide, self.deep]) - 1
        low = np.clip(np.ceil(flat.min(axis=1) - 1e-6), 0, last + 1).astype(np.intp)
        high = np.clip(np.floor(flat.max(axis=1) + 1e-6), -1, last).astype(np.intp)
        a, b, c = (flat @ (1, 1j)).T
        area = ((b - a).conj() * (c - a)).imag
        sides = np.maximum(high - low + 1, 0) * (np.abs(area) > 1e-9)[:, None]
        found = [(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((0, 3)))]
        for face, x, y in _lattices(sides):
            x, y = x + low[face, 0], y + low[face, 1]
            offset = x + 1j * y - a[face]
            s = (offset.conj() * (c - a)[face]).imag / area[face]
            t = ((b - a)[face].conj() * offset).imag / area[face]
            weights = np.column_stack([1 - s - t, s, t])
            within = weights.min(axis=1) > -1e-6
            found.append(((x + y * self.wide)[within], face[within], weights[within]))
        cells, faces, weights = map(np.concatenate, zip(*found, strict=True))
        return cells, faces, weights

    def samples(self, corners: Floats, heights: tuple[float, float]) -> Iterator[Vectors]:
        """Points all over some triangles, under a cell apart, as far as they are on the grid."""
        low, high = np.append(self.corner, heights[0]), np.append(self.far, heights[1])
        while len(corners):
            corners = corners[((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high)).all(1)]
            lengths = v.length((np.roll(corners, 1, 1) - np.roll(corners, -1, 1)).reshape(-1, 3))
            lengths = lengths.reshape(-1, 3)
            order = (lengths.argmax(axis=1)[:, None] + np.arange(3)) % 3
            a, b, c = corners[np.arange(len(corners))[:, None], order].transpose(1, 0, 2)
            large = lengths.max(axis=1) > 200 * self.cell
            steps = np.ceil(np.column_stack([v.length(b - a), v.length(c - a)]) / (0.7 * self.cell))
            steps = np.maximum(steps, 1).astype(np.intp)
            for face, x, y in _lattices((steps + 1) * ~large[:, None]):
                s, t = x / steps[face, 0], y / steps[face, 1]
                s, t = (each / np.maximum(s + t, 1) for each in (s, t))
                yield a[face] + v.scaled((b - a)[face], s) + v.scaled((c - a)[face], t)
            halves = [np.stack([a, x, (b + c) / 2], axis=1)[large] for x in (b, c)]
            corners = np.concatenate(halves)


def _lattices(sides: Indices) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Every point of some (n, 2) lattices, in batches: which lattice, and where in it."""
    counts = sides.prod(axis=1)
    ends = np.flatnonzero(np.diff(counts.cumsum() // _AT_ONCE)) + 1
    for some in np.split(np.arange(len(counts)), ends):
        owners = some.repeat(counts[some])
        y, x = np.divmod(spread(0 * some, counts[some]), np.maximum(sides[owners, 0], 1))
        yield owners, x, y
