"""Curves as polylines, addressed by the distance along them."""

from functools import cached_property

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Vectors
from .tree import Tree


class Path:
    """A line through (n, 3) points. A closed one returns to its first point."""

    def __init__(self, points: Vectors, *, closed: bool) -> None:
        self.closed = closed
        points = np.concatenate([points, points[:1]]) if closed else points
        points = points[np.concatenate([[True], v.length(np.diff(points, axis=0)) > 1e-9])]
        if len(points) == 1:
            points = np.concatenate([points, points + np.array([1e-6, 0, 0])])
        self.points = points
        self._lengths = v.length(np.diff(points, axis=0))
        self._tangents = v.unit(np.diff(points, axis=0))
        self._starts = np.concatenate([[0.0], np.cumsum(self._lengths)])
        self.length = float(self._starts[-1])

    @cached_property
    def _tree(self) -> Tree:
        starts, ends = self.points[:-1], self.points[1:]
        return Tree(np.minimum(starts, ends), np.maximum(starts, ends))

    def on_path(self, along: Floats) -> Floats:
        """Distances brought into range: round a closed path, or to an open one's ends."""
        return along % self.length if self.closed else np.clip(along, 0, self.length)

    def at(self, along: Floats) -> tuple[Vectors, Vectors]:
        """The points at these distances, and the path's direction there."""
        along = self.on_path(along)
        segment = np.clip(self._starts.searchsorted(along, "right") - 1, 0, len(self._lengths) - 1)
        tangent = self._tangents[segment]
        return self.points[segment] + v.scaled(tangent, along - self._starts[segment]), tangent

    def nearest(self, points: Vectors) -> Floats:
        """The distance along the path of its nearest point to each of these."""

        def projected(queries: Indices, segments: Indices) -> Floats:
            along = v.dot(points[queries] - self.points[segments], self._tangents[segments])
            return np.clip(along, 0, self._lengths[segments])

        def measure(queries: Indices, segments: Indices) -> Floats:
            step = v.scaled(self._tangents[segments], projected(queries, segments))
            return v.length(self.points[segments] + step - points[queries])

        segments, _ = self._tree.nearest(points, np.full(len(points), np.inf), measure)
        starts: Floats = self._starts[segments]
        return starts + projected(np.arange(len(points)), segments)

    def nearest_around(self, points: Vectors, along: Floats, window: Floats) -> Floats:
        """Like `nearest`, but within about `window` of `along`, so a crossing is no short cut."""
        spread = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4]) / 4
        for span in (window, window / 4):
            trials = self.on_path(along[:, None] + span[:, None] * spread)
            gaps = v.length(self.at(trials.ravel())[0] - np.repeat(points, len(spread), axis=0))
            along = trials[np.arange(len(points)), gaps.reshape(trials.shape).argmin(axis=1)]
        spine, tangent = self.at(along)
        rest = np.clip(v.dot(points - spine, tangent), -window / 16, window / 16)
        return self.on_path(along + rest)
