"""Bodies as oriented rectangles on the map, and which of them lie across a path."""

from dataclasses import dataclass

import numpy as np

from . import vectors as v
from .arrays import Array, Floats, Indices, Mask, least_per_owner
from .neighbours import pairs_between

_BRUTE_FORCE_PAIRS = 40_000


@dataclass(frozen=True)
class Footprints:
    """Places and directions are complex numbers."""

    centre: Array
    axis: Array
    half_length: Floats
    half_width: Floats
    level: Floats  # the height of its middle
    half_height: Floats

    def __getitem__(self, rows: Indices) -> "Footprints":
        return Footprints(*(column[rows] for column in vars(self).values()))

    @property
    def nose(self) -> Array:
        result: Array = self.centre + self.axis * self.half_length
        return result

    def nearest(self, places: Array) -> Array:
        """The point of each that is nearest to a place."""
        own = (places - self.centre) * self.axis.conj()
        along = np.minimum(np.maximum(own.real, -self.half_length), self.half_length)
        across = np.minimum(np.maximum(own.imag, -self.half_width), self.half_width)
        result: Array = self.centre + (along + 1j * across) * self.axis
        return result


def first_across(
    bodies: Footprints,
    askers: Indices,
    others: Indices,
    paths: Array,
    clearance: Floats,
    cone: Floats | None = None,
) -> Indices:
    """For each of (askers, k) paths, the first other body within `clearance` of it, or -1.

    With a `cone`, in radians, an asker overlooks what is outside it.
    """
    found = np.full(len(askers), -1)
    middle = paths[:, paths.shape[1] // 2]
    reach = np.abs(paths - middle[:, None]).max(axis=1) + clearance
    extent = np.hypot(bodies.half_length[others], bodies.half_width[others])
    row, column = _near(middle, reach, bodies.centre[others], extent)
    own, other = bodies[askers[row]], bodies[others[column]]
    matters: Mask = askers[row] != others[column]
    matters &= np.abs(own.level - other.level) < 2 * own.half_height + other.half_height
    if cone is not None:
        bearing = np.angle((other.nearest(own.nose) - own.centre) * own.axis.conj())
        matters &= np.abs(bearing) <= cone[row] / 2
    row, things = row[matters], others[column[matters]]
    other, margin = bodies[things], clearance[row]
    local = (paths[row] - other.centre[:, None]) * other.axis.conj()[:, None]
    along = np.maximum(np.abs(local.real) - other.half_length[:, None], 0)
    across = np.maximum(np.abs(local.imag) - other.half_width[:, None], 0)
    inside = along**2 + across**2 < margin[:, None] ** 2
    hits = np.flatnonzero(inside.any(axis=1))
    first = hits[least_per_owner(row[hits], inside[hits].argmax(axis=1).astype(float))]
    found[row[first]] = things[first]
    return found


def _near(places: Array, reach: Floats, others: Array, extent: Floats) -> tuple[Indices, Indices]:
    """The pairs whose discs overlap, in the order of the first."""
    if len(places) * len(others) <= _BRUTE_FORCE_PAIRS:
        row, column = np.nonzero(np.abs(places[:, None] - others) < reach[:, None] + extent)
        return row, column
    first, second = (v.stack(x.real, x.imag, np.zeros(len(x))) for x in (places, others))
    pairs = pairs_between(first, second, float(reach.max() + extent.max()), exact=True)
    order = np.argsort(pairs.first, kind="stable")
    return pairs.first[order], pairs.second[order]
