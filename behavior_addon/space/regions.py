"""Volumes and areas to stay inside, wrap around or scatter in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from . import chance
from . import vectors as v
from .arrays import Array, Floats, Mask, Vectors
from .surfaces import Mesh


class Region(ABC):
    """A region within a turned box, given by its centre, 3x3 rotation and half sizes.

    A box with no thickness, such as a plane, sets no limit along that axis.
    """

    def __init__(self, centre: Floats, rotation: Floats, half: Floats) -> None:
        self.centre, self.rotation, self.half = centre, rotation, half
        self.bounded = half > 1e-6 * max(float(half.max()), 1e-9)

    def to_local(self, points: Vectors) -> Vectors:
        return v.transformed(points - self.centre, self.rotation.T)

    def to_world(self, points: Vectors) -> Vectors:
        return v.transformed(points, self.rotation) + self.centre

    @abstractmethod
    def inward(self, points: Vectors, margin: Floats) -> Vectors:
        """The step that brings each point `margin` inside; zero for one that is there already."""

    def holds(self, points: Vectors) -> Mask:
        return v.length(self.inward(points, np.zeros(len(points)))) < 1e-9

    def wrapping(self, points: Vectors) -> Vectors:
        """The step that brings a point which left the box back in at the opposite side."""
        local = self.to_local(points)
        size = 2 * np.where(self.bounded, self.half, 1.0)
        laps = np.where(self.bounded & (np.abs(local) > self.half), np.round(local / size), 0.0)
        return v.transformed(-laps * size, self.rotation)


class Box(Region):
    def inward(self, points: Vectors, margin: Floats) -> Vectors:
        local = self.to_local(points)
        limit = np.maximum(self.half[:, None] - margin, 0).T
        step = (np.minimum(np.maximum(local, -limit), limit) - local) * self.bounded
        return v.transformed(step, self.rotation)


class Ellipsoid(Region):
    def inward(self, points: Vectors, margin: Floats) -> Vectors:
        local = self.to_local(points) * self.bounded
        reach = v.length(local / np.maximum(self.half[:, None] - margin, 1e-9).T)
        return v.transformed(v.scaled(local, 1 / np.maximum(reach, 1) - 1), self.rotation)


class Solid(Region):
    """The inside of a closed mesh, which is given relative to the box."""

    def __init__(self, centre: Floats, rotation: Floats, half: Floats, mesh: Mesh) -> None:
        super().__init__(centre, rotation, half)
        self._mesh = mesh

    def inward(self, points: Vectors, margin: Floats) -> Vectors:
        local = self.to_local(points)
        inside = self._mesh.encloses(local)
        wall = self._mesh.nearest(local, np.where(inside, margin, np.inf))
        distance = np.where(wall.found, wall.distance, margin)
        depth = np.where(inside, margin - distance, -margin - distance)
        # A point on the wall came from neither side, so look which side its normal is on.
        touching = np.flatnonzero(wall.distance < 1e-9)
        beyond = local[touching] + 1e-6 * wall.normal[touching]
        depth[touching] = np.where(self._mesh.encloses(beyond), 1, -1) * margin[touching]
        return v.transformed(v.scaled(wall.normal, depth), self.rotation)


class Footprint(Region):
    """Everything over or under an open mesh. `flat` is that mesh pressed to the world's z = 0.

    Only a point that is already outside is brought in by the margin.
    """

    def __init__(self, centre: Floats, rotation: Floats, half: Floats, flat: Mesh) -> None:
        super().__init__(centre, rotation, half)
        self._flat = flat

    def inward(self, points: Vectors, margin: Floats) -> Vectors:
        edge = self._flat.nearest(points * np.array([1.0, 1.0, 0.0]), np.full(len(points), np.inf))
        outside = edge.found & (edge.distance > 1e-9)
        return v.scaled(edge.normal, np.where(outside, -edge.distance - margin, 0.0))


def drawn_inside(regions: Sequence[Region], keys: Array) -> tuple[Vectors, Mask]:
    """A point in one of the regions' boxes for each random key, and if it is in that region."""
    sizes = np.cumsum([np.prod(region.half[region.bounded]) for region in regions])
    chosen = sizes.searchsorted(chance.uniform(keys, 3) * sizes[-1])
    local = 2 * v.stack(*(chance.uniform(keys, axis) for axis in range(3))) - 1
    points, good = v.zeros(len(keys)), np.zeros(len(keys), bool)
    for index, region in enumerate(regions):
        rows = chosen == index
        points[rows] = region.to_world(local[rows] * region.half)
        good[rows] = region.holds(points[rows])
    return points, good
