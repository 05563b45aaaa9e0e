"""When two convex shapes first touch, from the directions that could separate them.

Along any direction, the gap between two shapes closes at a steady rate, and they cannot touch
before it has closed. So the touch is at the latest of those times. The direction that decides it
is a face's normal, a cross product of two edges, or points away from a rounded corner or edge.
All of these have closed forms, so nothing is iterated, and a direction that rounding has spoiled
can only make the answer early, never late.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from .arrays import Floats, Indices, Mask, Vectors
from .solids import Solids

CLOSING = 1e-9  # the least travel into each other that counts as closing
SKIN = 2e-14  # of the coordinates: a touch is reported this far out, so rounding cannot cross it
NEAR = 1e-10  # of the sizes: shapes this close at the start are touching
FIXED = np.array([1.0, 0.0, 0.0])  # the normal where no direction is better than another

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


@dataclass(frozen=True)
class Contact:
    time: Floats  # infinite for a miss
    normal: Vectors
    gap: Floats  # along the normal at that time; negative in an overlap
    closing: Mask


@dataclass(frozen=True)
class Difference:
    """Where the first shape's centre would touch the second, seen from that centre at the start.

    It is a point or a triangle, drawn out both ways along each spoke and grown by the rounding.
    """

    corners: Floats  # (n, 1 or 3, 3)
    spokes: Floats  # (n, s, 3) half edges of the solids
    rounding: Floats
    flats: Floats  # (n, f, 3) normals that its flat sides may have; a triangle's own comes first
    remoteness: Floats  # the size of the world coordinates, which sets their precision

    @staticmethod
    def of_solids(first: Solids, second: Solids, spokes: tuple[int, int]) -> "Difference":
        """`spokes` is how many the first and the second have in every row: 0, 1 or 3."""
        (a, edges_a), (b, edges_b) = _spokes(first, spokes[0]), _spokes(second, spokes[1])
        frames = [second.axes.transpose(0, 2, 1), first.axes.transpose(0, 2, 1)]
        return Difference(
            np.subtract(second.centre, first.centre, dtype=float)[:, None],
            np.concatenate([a, b], axis=1),
            np.add(first.rounding, second.rounding, dtype=float),
            np.concatenate([*frames, _crossed(edges_a, edges_b)], axis=1),
            np.abs(first.centre).max(axis=1),
        )

    @staticmethod
    def of_triangles(solids: Solids, spokes: int, corners: Floats, faces: Vectors) -> "Difference":
        halves, edges = _spokes(solids, spokes)
        flats = faces[:, None]
        if spokes:
            crossed = _crossed(edges, corners[:, _NEXT] - corners)
            flats = np.concatenate([flats, edges, crossed], axis=1)
        corners = corners - solids.centre[:, None]
        remoteness = np.abs(solids.centre).max(axis=1)
        return Difference(corners, halves, solids.rounding, flats, remoteness)

    def gaps(self, directions: Floats) -> Floats:
        """(n, k): how far apart the shapes start along (n, k, 3) unit directions."""
        reach: Floats = np.einsum("nci,nki->cnk", self.corners, directions, order="C").max(axis=0)
        if self.spokes.size:
            reach += np.abs(np.einsum("nsi,nki->snk", self.spokes, directions, order="C")).sum(0)
        return -self.rounding[:, None] - reach

    def contact(self, travel: Vectors) -> Contact:
        size = np.abs(self.spokes).sum(axis=(1, 2)) + self.rounding
        span = np.abs(self.corners).max(axis=(1, 2)) + np.abs(travel).max(axis=1)
        skin = (SKIN * (size + span + self.remoteness) + 1e-100)[:, None]
        near = NEAR * size[:, None] + 4 * skin
        parts = [self.flats, -self.flats]
        if self.rounding.any():
            # Wider than the skin, so that the barest graze still has a direction that closes.
            parts.append(self._curved(travel, self.rounding[:, None] + 3 * skin))
        directions = np.concatenate(parts, axis=1)
        lengths = np.sqrt(_dot(directions, directions))
        directions /= np.maximum(lengths, 1e-150)[..., None]
        directions[lengths < 1e-150] = FIXED

        gaps, rates = self.gaps(directions), _dot(directions, travel[:, None])
        widest = gaps.max(axis=1, keepdims=True)
        entries = (gaps - skin) / np.maximum(-rates, 1e-150)
        time = np.where(widest <= near, 0.0, np.minimum(entries.max(axis=1, keepdims=True), 1))
        left = gaps + rates * time
        missed = (left > np.where(time > 0, 2 * skin, near)).any(axis=1)

        flats, is_triangle = self.flats.shape[1], self.corners.shape[1] == 3
        score = left.copy()
        if is_triangle:  # a tie goes to the face, since its edge may lie inside a flat surface
            score[:, : flats + 1 : flats] += 4 * skin
        best = np.arange(len(time)), score.argmax(axis=1)

        # Shapes slide past each other if some direction holds them as far apart as they start.
        sliding = (rates >= -CLOSING) & (gaps >= np.minimum(widest, 0) - near)
        if not self.rounding.all():  # but two flat boxes in one plane do meet, edge to edge
            sliding &= gaps + self.gaps(-directions) < -near
        slides = sliding.any(axis=1)
        if is_triangle:  # or a point could slip between two triangles
            slides &= (best[1] != 0) & (best[1] != flats)
        closing = (rates[best] < -CLOSING) & ~slides
        return Contact(np.where(missed, np.inf, time[:, 0]), directions[best], left[best], closing)

    def _curved(self, travel: Vectors, radius: Floats) -> Floats:
        """From each corner and edge to the centre: at the start, in passing, and on arrival."""
        corner, signs, line = _features(self.corners.shape[1], self.spokes.shape[1])
        start, onward = -self.corners[:, corner], travel[:, None]
        if self.spokes.size:
            start -= np.einsum("fs,nsi->nfi", signs, self.spokes)
        sides = np.roll(self.corners, -1, axis=1) - self.corners
        lines = _unit(np.concatenate([0 * onward, self.spokes, sides], axis=1))[:, line]
        start, onward = _across(start, lines), _unit(_across(onward, lines))
        # Taking a long part away leaves a trace of it, so it is taken away twice.
        passing = _across(_across(start, onward), onward)
        short = np.sqrt(np.maximum(radius * radius - _dot(passing, passing), 0))
        ways = _across(np.array([start, passing, passing - onward * short[..., None]]), lines)
        return ways.transpose(1, 0, 2, 3).reshape(len(travel), -1, 3)


def spoke_counts(solids: Solids, sharp: Mask) -> Indices:
    """0 for a sphere, 1 for a capsule, 3 for a box. With no rounding, any shape is a box."""
    counts = np.count_nonzero(solids.half, axis=1)
    return np.where(sharp | (counts > 1), 3, counts)


def _spokes(solids: Solids, count: int) -> tuple[Floats, Floats]:
    """Two (n, count, 3) arrays: the half edges, and their unit directions."""
    edges, half = solids.axes.transpose(0, 2, 1).astype(float), solids.half
    if count == 1:
        longest = np.arange(len(half))[:, None], half.argmax(axis=1)[:, None]
        edges, half = edges[longest], half[longest]
    return edges[:, :count] * half[:, :count, None], edges[:, :count]


@cache
def _features(corners: int, spokes: int) -> tuple[Indices, Floats, Indices]:
    """Each corner and edge of a difference: its base corner, its sign for each spoke, its line.

    Line 0 is none, for a corner. The spokes follow, then the triangle's sides.
    """
    found = []
    for corner, signs in product(range(corners), product((-1, 0, 1), repeat=spokes)):
        if signs.count(0) == 1:
            found.append((corner, signs, 1 + signs.index(0)))
        elif 0 not in signs:
            found.append((corner, signs, 0))
            if corners == 3:
                found.append((corner, signs, 1 + spokes + corner))
    bases, patterns, lines = zip(*found, strict=True)
    return np.array(bases), np.array(patterns, float), np.array(lines)


# Those in `vectors` take one vector a row. These take any number, in fewer numpy calls.
def _dot(a: Floats, b: Floats) -> Floats:
    result: Floats = np.einsum("...i,...i->...", a, b)
    return result


def _unit(a: Floats) -> Floats:
    result: Floats = a / np.sqrt(_dot(a, a) + 1e-300)[..., None]
    return result


def _across(a: Floats, direction: Floats) -> Floats:
    return a - direction * _dot(a, direction)[..., None]


def _crossed(a: Floats, b: Floats) -> Floats:
    """The cross product of each of a row's `a` with each of its `b`."""
    a, b = a[:, :, None], b[:, None]
    crossed = a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]
    return crossed.reshape(len(a), a.shape[1] * b.shape[2], 3)
