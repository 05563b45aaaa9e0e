"""Find where curves cross, meet or turn a corner, and cut them into the streets in between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from . import vectors as v
from .arrays import Array, Floats, Vectors
from .neighbours import pairs_between
from .plan_view import flat

# Lengths are in lane widths.
STEP = 1 / 8
SETBACK = 2.3  # from a junction's middle to its mouths, which leaves room for a car's turn
_LONGEST_SETBACK = 8.0
_JOINT = 0.25  # the setback where one curve just carries on from another
_TOUCH = 0.5
_SHORTEST_STREET = 1.0
_CORNER = np.radians(35)


def distances_along(points: Array) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.abs(np.diff(points)))])


class Spline:
    """A road's middle line, or a one-way lane. A closed one is cut open at its first point."""

    def __init__(self, points: Vectors, *, closed: bool, two_way: bool) -> None:
        points = np.concatenate([points, points[:1]]) if closed else points
        self.points = points[np.append(True, np.abs(np.diff(flat(points))) > 1e-6)]
        self.two_way = two_way
        self.along = distances_along(flat(self.points))
        self.length = float(self.along[-1])

    def at(self, along: Floats) -> Vectors:
        return v.stack(*(np.interp(along, self.along, axis) for axis in self.points.T))

    def samples(self, start: float, end: float, step: float) -> Floats:
        return np.linspace(start, end, max(round((end - start) / step), 2) + 1)


@dataclass(frozen=True)
class Street:
    """The stretch of a spline between two junctions. A free end is a junction of its own."""

    points: Vectors
    two_way: bool
    start: int
    end: int


@dataclass(frozen=True, order=True)
class _Cut:
    """The part of a spline that a junction takes up."""

    start: float
    end: float
    junction: int


def streets_of(splines: Sequence[Spline], width: float) -> list[Street]:
    """Junctions that leave no room for a street between them become one."""
    cuts: list[list[_Cut]] = [[] for _ in splines]
    merged: list[int] = []  # for each junction, itself or one that it is part of

    def add(reach: float, *marks: tuple[int, float]) -> None:
        for index, along in marks:
            cuts[index].append(_Cut(along - reach, along + reach, len(merged)))
        merged.append(len(merged))

    def whole(junction: int) -> int:
        while merged[junction] != junction:
            junction = merged[junction] = merged[merged[junction]]
        return junction

    for (first, here), (second, there) in _contacts(splines, width):
        reach = _setback(splines[first], here, splines[second], there, width)
        add(reach, (first, here), (second, there))
    for index, spline in enumerate(splines):
        add(0, (index, 0))
        add(0, (index, spline.length))
        course = np.diff(flat(spline.points))
        angles = np.abs(np.angle(course[1:] / course[:-1]))
        for at in np.flatnonzero(angles > _CORNER):
            add(_corner_setback(angles[at]) * width, (index, spline.along[at + 1]))

    stretches = []
    for spline, own in zip(splines, cuts, strict=True):
        last, *others = sorted(own)
        for cut in others:
            if cut.start - last.end >= _SHORTEST_STREET * width:
                stretches.append((spline, last, cut))
            else:
                merged[whole(cut.junction)] = whole(last.junction)
            last = max(last, cut, key=lambda each: each.end)
    return [
        Street(
            spline.at(spline.samples(before.end, after.start, STEP * width)),
            spline.two_way,
            whole(before.junction),
            whole(after.junction),
        )
        for spline, before, after in stretches
    ]


def _contacts(
    splines: Sequence[Spline], width: float
) -> Iterator[tuple[tuple[int, float], tuple[int, float]]]:
    """Each place where two splines, or two parts of one, come closest. A bridge is no contact."""
    samples = [each.samples(0, each.length, STEP * width) for each in splines]
    points = np.concatenate([x.at(along) for x, along in zip(splines, samples, strict=True)])
    owner = np.repeat(np.arange(len(splines)), [len(each) for each in samples])
    along = np.concatenate(samples)
    pairs = pairs_between(points, points, _TOUCH * width, exact=True)
    first, second = pairs.first, pairs.second
    apart = (owner[first] < owner[second]) | (along[second] - along[first] > 4 * _TOUCH * width)
    apart &= first < second
    first, second, gap = first[apart], second[apart], pairs.distance[apart]
    order = np.lexsort((second, first, owner[second]))
    first, second, gap = first[order], second[order], gap[order]
    breaks = (np.diff(first) > 1) | (np.diff(owner[first]) != 0) | (np.diff(owner[second]) != 0)
    for start, end in pairwise([0, *(np.flatnonzero(breaks) + 1), len(first)]):
        left = np.arange(start, end)
        while len(left):  # a spline may pass one place more than once
            best = left[gap[left].argmin()]
            a, b = first[best], second[best]
            yield (int(owner[a]), float(along[a])), (int(owner[b]), float(along[b]))
            left = left[np.abs(along[second[left]] - along[b]) > SETBACK * width]


def _corner_setback(angle: float) -> float:
    """No corner is rounded more tightly than a right angle is."""
    return float(np.clip(SETBACK * np.tan(angle / 2), SETBACK, _LONGEST_SETBACK))


def _setback(first: Spline, here: float, second: Spline, there: float, width: float) -> float:
    """How far from a contact the two roads have come clear of each other."""

    def mouths(spline: Spline, along: float, reach: float) -> Array:
        ends = np.array([along - reach, along + reach])
        return flat(spline.at(ends[(ends >= 0) & (ends <= spline.length)]))

    def opening(reach: float) -> Floats:
        gaps: Floats = np.abs(mouths(first, here, reach)[:, None] - mouths(second, there, reach))
        return gaps.ravel()

    if len(near := opening(width)) == 1:
        angle = 2 * np.arccos(min(near[0] / (2 * width), 1))
        return width * (_corner_setback(angle) if angle > _CORNER else _JOINT)
    clear = width * (2 + first.two_way + second.two_way) / 2
    reaches = width * np.arange(SETBACK, _LONGEST_SETBACK, 0.5)
    return float(next((x for x in reaches if (opening(x) >= clear).all()), reaches[-1]))
