"""Turn a prop's arrays into things to query: surfaces, regions, paths and its motion."""

from functools import cached_property

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Indices, Vectors
from ..space.paths import Path
from ..space.regions import Box, Ellipsoid, Footprint, Region, Solid
from ..space.surfaces import Mesh, Placed, Surface
from .shot import Prop, sample

_LONG_REST = 24  # frames


class PropShape:
    """A prop at any fractional frame index. Work that motion does not spoil is kept."""

    def __init__(self, prop: Prop, thing: int = 0) -> None:
        self.prop, self.thing = prop, thing
        self.moves = len(prop.matrices) > 1
        points = prop.vertices if len(prop.vertices) else np.zeros((1, 3))
        self._middle = (points.min(axis=0) + points.max(axis=0)) / 2
        self._half = np.ptp(points, axis=0) / 2
        sides = np.sort(2 * self._half * v.length(prop.matrices[0, :3, :3].T))
        self.size = float(np.sqrt((sides**2).sum()))
        self.radius = float(np.sqrt(sides[1] * sides[2]) / 2)
        if not (self.has_faces or prop.round or prop.line is not None):
            self.radius = 0.0  # a plain empty is a point, however large it is drawn
        self._scaled: tuple[Floats, Mesh] | None = None
        self._posed: tuple[float, Mesh] | None = None
        self._region: tuple[float, Region] | None = None
        self._path: tuple[float, Path] | None = None

    @property
    def has_faces(self) -> bool:
        return len(self.prop.triangles) > 0

    @property
    def girth(self) -> float:
        """Its radius from above, with its flesh round it: a T-pose's arms count for little."""
        points = v.transformed(self.prop.vertices - self._middle, self.prop.matrices[0, :3, :3])
        return float(np.percentile(np.hypot(*points.T[:2]), 75)) if self.radius else 0.0

    def motion(self, fps: float) -> dict[str, Vectors]:
        """Tracks of its position, centre, velocity and heading. It faces the way it last moved."""
        matrices = self.prop.matrices
        position = matrices[:, :3, 3]
        velocity = np.gradient(position, axis=0) * fps if self.moves else np.zeros((1, 3))
        heading = v.unit(-matrices[:, :3, 1], np.array([0.0, -1.0, 0.0]))
        if len(moving := np.flatnonzero(v.length(velocity) > 1e-4)):
            latest = np.maximum(moving.searchsorted(np.arange(len(position)), "right") - 1, 0)
            heading = v.unit(velocity[moving[latest]])
        centre = position + v.dot(matrices[:, :3, :3], self._middle)
        return {"position": position, ".centre": centre, "velocity": velocity, "heading": heading}

    def corners(self, index: float) -> Floats:
        """Its triangles in the world, as (t, 3, 3)."""
        matrix = sample(self.prop.matrices, index)
        return v.transformed(self.prop.vertices, matrix)[self.prop.triangles]

    @property
    def paint(self) -> Floats:
        """(t, 3): from -1 where walkers keep out, to 1 where they would rather go."""
        paint = self.prop.paint
        return (np.zeros(len(self.prop.vertices)) if paint is None else paint)[self.prop.triangles]

    def carry(self, start: float, end: float) -> Floats:
        """The 4x4 matrix that takes it from where it is at one index to where it is at another."""
        before, after = (sample(self.prop.matrices, x) for x in (start, end))
        return np.asarray(after @ np.linalg.pinv(before) if np.linalg.det(before) else np.eye(4))

    def parked_since(self, index: float) -> int:
        """The first frame of the long rest that a keyed prop is in, or -1."""
        return int(sample(self._rests, int(index))) if self.moves else -1

    @cached_property
    def _rests(self) -> Indices:
        moved = np.append(True, np.abs(np.diff(self.prop.matrices, axis=0)).max(axis=(1, 2)) > 1e-7)
        starts, spells = np.flatnonzero(moved), moved.cumsum() - 1
        result: Indices = np.where(np.bincount(spells) >= _LONG_REST, starts, -1)[spells]
        return result

    def mesh(self, index: float) -> Mesh:
        if self._posed is None or self._posed[0] != index:
            self._posed = index, Mesh(self.corners(index), self.thing)
        return self._posed[1]

    def surface(self, index: float) -> Surface:
        centre, rotation, stretch = self._placement(index)
        return Placed(self._mesh(stretch), rotation, centre)

    def path(self, index: float) -> Path:
        index *= self.moves
        if self._path is None or self._path[0] != index:
            assert self.prop.line is not None
            points = v.transformed(self.prop.line, sample(self.prop.matrices, index))
            self._path = index, Path(points, closed=self.prop.closed)
        return self._path[1]

    def paths(self) -> list[Path]:
        """Every spline, on the first frame."""
        matrix = self.prop.matrices[0]
        return [Path(v.transformed(x, matrix), closed=closed) for x, closed in self.prop.splines]

    def region(self, index: float) -> Region:
        index *= self.moves
        if self._region is None or self._region[0] != index:
            self._region = index, self._make_region(index)
        return self._region[1]

    def _make_region(self, index: float) -> Region:
        centre, rotation, stretch = self._placement(index)
        half = v.dot(np.abs(stretch), self._half)
        if self.prop.round:
            return Ellipsoid(centre, rotation, half)
        if not self.has_faces or self._is_box:
            return Box(centre, rotation, half)
        if self._is_closed:
            return Solid(centre, rotation, half, self._mesh(stretch))
        return Footprint(centre, rotation, half, Mesh(self.corners(index) * [1.0, 1.0, 0.0]))

    def _placement(self, index: float) -> tuple[Floats, Floats, Floats]:
        """Its centre, its rotation, and the scale and shear that come before that rotation."""
        matrix = sample(self.prop.matrices, index)
        rotation = rotations.to_matrix(rotations.from_matrix(matrix[:3, :3]))
        centre = matrix[:3, 3] + v.dot(matrix[:3, :3], self._middle)
        return centre, rotation, rotation.T @ matrix[:3, :3]

    def _mesh(self, stretch: Floats) -> Mesh:
        # Rounded to a fixed grid, so that the mesh depends on the frame and not on what is cached.
        step = 2.0 ** np.floor(np.log2(np.abs(stretch).max() + 1e-30) - 14)
        stretch = np.round(stretch / step) * step
        if self._scaled is None or not np.array_equal(self._scaled[0], stretch):
            vertices = v.transformed(self.prop.vertices - self._middle, stretch)
            self._scaled = stretch, Mesh(vertices[self.prop.triangles], self.thing)
        return self._scaled[1]

    @cached_property
    def _is_box(self) -> bool:
        """Whether it is a cube or a plane, which need no mesh query."""
        offsets = self.prop.vertices - self._middle
        corners = 2 ** np.count_nonzero(self._half > 1e-9)
        at_corners = np.allclose(np.abs(offsets), self._half)
        return bool(at_corners and len(np.unique(np.sign(offsets), axis=0)) == corners)

    @cached_property
    def _is_closed(self) -> bool:
        """Whether it has no open edges, once vertices in one place count as one."""
        welded = np.unique(self.prop.vertices, axis=0, return_inverse=True)[1].ravel()
        corners = welded[self.prop.triangles]
        edges = np.sort(np.stack([corners, np.roll(corners, 1, axis=1)], -1).reshape(-1, 2), axis=1)
        uses = np.unique(edges[:, 0] * len(welded) + edges[:, 1], return_counts=True)[1]
        # A few open edges are forgiven: they are holes, such as a mouth, in a solid.
        return bool((uses % 2).sum() <= 0.005 * len(uses))
