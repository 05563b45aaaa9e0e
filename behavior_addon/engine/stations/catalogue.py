"""The spots that a group's objects offer, and where they are on any frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...space import vectors as v
from ...space.arrays import Floats, Indices, Mask, Vectors
from ..props import PropShape
from ..shot import sample

_CODES = 2.0**24  # for each object
_MOST = 100_000  # along one spline
_KEPT = 64
_FRONT = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True)
class Spots:
    """A spot's code tells its object, and its vertex or how far along the curve it is.

    Two spots overlap where their codes are nearer than the mean of their rooms. So lines that
    space one curve differently still share no stretch of it.
    """

    code: Floats
    room: Floats
    point: Vectors  # in its object's own space
    facing: Vectors

    @cached_property
    def _order(self) -> Indices:
        return self.code.argsort()

    def find(self, codes: Floats) -> Indices:
        """The spot that each code lies in, or -1."""
        order = self._order
        at = order[np.maximum((self.code - self.room / 2)[order].searchsorted(codes) - 1, 0)]
        inside = np.abs(self.code[at] - codes) <= self.room[at]
        result: Indices = np.where(inside & (owners(codes) == owners(self.code[at])), at, -1)
        return result

    def overlapped(self, codes: Floats, rooms: Floats) -> Indices:
        """For each spot, how many of these others overlap it."""
        reach = self.room * (0.5 - 1e-3)
        begun = np.sort(codes - rooms / 2).searchsorted(self.code + reach)
        result: Indices = begun - np.sort(codes + rooms / 2).searchsorted(self.code - reach)
        return result

    def overlap(self, spots: Indices, codes: Floats, rooms: Floats) -> Mask:
        """Which of these others overlap any of some spots."""
        some = Spots(codes, rooms, v.zeros(0), v.zeros(0))
        return some.overlapped(self.code[spots], self.room[spots]) > 0


def owners(codes: Floats) -> Indices:
    """Positions among the shot's props."""
    return (codes // _CODES).astype(np.intp)


class Catalogue:
    """Made once for a shot."""

    def __init__(self, props: list[PropShape]) -> None:
        self._props = props
        self._first = np.array([x.prop.matrices[0] for x in props]).reshape(-1, 4, 4)
        self._moves = np.array([x.moves for x in props], bool)
        self._known: dict[tuple[tuple[PropShape, ...], float, bool], Spots] = {}

    def spots(self, props: tuple[PropShape, ...], spacing: float, *, vertices: bool) -> Spots:
        if (key := (props, spacing, vertices)) not in self._known:
            if len(self._known) >= _KEPT:
                self._known.clear()
            parts = [self._of(prop, spacing, vertices=vertices) for prop in props]
            self._known[key] = Spots(*map(np.concatenate, zip(*parts, strict=True)))
        return self._known[key]

    def _of(
        self, shape: PropShape, spacing: float, *, vertices: bool
    ) -> tuple[Floats, Floats, Vectors, Vectors]:
        prop, base = shape.prop, (shape.thing - self._props[0].thing + 0.25) * _CODES
        if prop.line is not None:
            return _along(shape, base, spacing)
        points: Vectors = v.zeros(1)
        codes: Floats = np.zeros(1)
        if not prop.is_marker and (vertices or not shape.has_faces):
            kept = np.sort(np.unique(prop.vertices.round(6), axis=0, return_index=True)[1])
            points, codes = prop.vertices[kept], kept + 1.0
        return base + codes, np.ones(len(codes)), points, np.tile(_FRONT, (len(codes), 1))

    def placed(
        self, codes: Floats, points: Vectors, facings: Vectors, index: float
    ) -> tuple[Vectors, Vectors]:
        """Spots and their facings in the world, at a fractional frame index."""
        props, each = np.unique(owners(codes), return_inverse=True)
        matrices = self._first[props]
        for at in np.flatnonzero(self._moves[props]):
            matrices[at] = sample(self._props[props[at]].prop.matrices, index)
        turns, origins = matrices[each, :3, :3], matrices[each, :3, 3]
        return origins + v.dot(turns, points[:, None]), v.dot(turns, facings[:, None])


def _along(
    shape: PropShape, base: float, spacing: float
) -> tuple[Floats, Floats, Vectors, Vectors]:
    """Centred on each open spline, and spread evenly round a closed one."""
    to_own, parts = np.linalg.pinv(shape.prop.matrices[0]), []
    for path in shape.paths():
        count = int(min(max(path.length / spacing + 1e-6, path.closed), _MOST)) + (not path.closed)
        gap = path.length / count if path.closed else max(spacing, path.length / _MOST)
        along = np.arange(count) * gap + (0 if path.closed else path.length - (count - 1) * gap) / 2
        points, tangents = path.at(along)
        own = v.transformed(points, to_own), v.transformed(tangents, to_own[:3, :3])
        parts.append((base + along, np.full(count, gap), *own))
        base += path.length + 1000
    codes, rooms, points, facings = map(np.concatenate, zip(*parts, strict=True))
    return codes, rooms, points, facings
