"""The shapes that collide, and the search for those whose bounds overlap."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices, Mask, Vectors, take
from .tree import Tree

_PAIRS_PER_BOX = 500  # up to here, comparing every pair is faster than building a tree


@dataclass(frozen=True)
class Solids:
    """Boxes, each grown by its `rounding`.

    A sphere has no `half`, a capsule has one on any one axis, and an oriented box, which may be
    flat, has no rounding.
    """

    centre: Vectors
    axes: Floats  # (n, 3, 3) rotation matrices; the columns are the solid's own axes
    half: Vectors  # along those axes, before rounding
    rounding: Floats

    def only(self, rows: Indices) -> "Solids":
        return Solids(self.centre[rows], self.axes[rows], self.half[rows], self.rounding[rows])

    def extent(self) -> Vectors:
        """How far each reaches from its centre along the world's axes."""
        core: Vectors = np.einsum("nij,nj->ni", np.abs(self.axes), self.half)
        return core + self.rounding[:, None]

    def bounds(self, travel: Vectors) -> tuple[Vectors, Vectors]:
        """The low and the high corner of all that each sweeps."""
        extent, end = self.extent(), self.centre + travel
        return np.minimum(self.centre, end) - extent, np.maximum(self.centre, end) + extent


def overlapping(
    low_a: Vectors, high_a: Vectors, low_b: Vectors, high_b: Vectors
) -> tuple[Indices, Indices]:
    """Every box of `a` and box of `b` that overlap or touch, sorted by `a` and then by `b`."""
    if len(low_a) * len(low_b) <= _PAIRS_PER_BOX * (len(low_a) + len(low_b)):
        met = np.ones((len(low_a), len(low_b)), bool)
        for axis in range(3):
            met &= low_a[:, axis, None] <= np.ascontiguousarray(high_b[:, axis])
            met &= high_a[:, axis, None] >= np.ascontiguousarray(low_b[:, axis])
        return np.divmod(np.flatnonzero(met), max(len(low_b), 1))
    low_a, high_a = np.asfortranarray(low_a), np.asfortranarray(high_a)

    def meets(rows: Indices, low: Vectors, high: Vectors) -> Mask:
        x, y, z = ((take(low_a, rows) <= high) & (take(high_a, rows) >= low)).T
        result: Mask = x & y & z
        return result

    return Tree(low_b, high_b).meeting(len(low_a), meets)
