"""Amounts on a grid without bounds, of which only the cells that hold something are stored."""

import math
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from .arrays import Floats, Indices, Vectors

# A cell's key is linear in its coordinates, so a neighbour's key is one addition away.
_PERIOD = 2**21  # cells after which an axis repeats
_STRIDES = np.array([1, _PERIOD, _PERIOD**2], np.int64)
_MOST_SHARED = 0.2  # with each neighbour in one step; above a quarter, a peak would turn to ripples


@dataclass(frozen=True)
class Grid:
    """Cells `grain` wide. With two `axes` it ignores height. Its arrays are never written to."""

    grain: float
    axes: int
    keys: Indices = field(default_factory=lambda: np.zeros(0, np.int64))  # ascending
    amounts: Floats = field(default_factory=lambda: np.zeros(0))

    def added(self, points: Vectors, amounts: Floats) -> "Grid":
        """With each amount shared among the cells round its point."""
        keys, shares = self._corners(points)
        return self._of([self.keys, keys.ravel()], [self.amounts, (shares * amounts).ravel()])

    def blurred(self, variance: float) -> "Grid":
        """Diffused by so many square metres along each axis. The total stays the same."""
        share = variance / (2 * self.grain**2)
        grid, steps = self, math.ceil(share / _MOST_SHARED)
        for _, stride in product(range(steps), _STRIDES[: self.axes]):
            given = grid.amounts * (share / steps)
            keys = [grid.keys - stride, grid.keys, grid.keys + stride]
            grid = grid._of(keys, [given, grid.amounts - 2 * given, given])
        return grid

    def faded(self, factor: float, least: float) -> "Grid":
        """Scaled, and without the cells that are then left with no more than `least`."""
        amounts = self.amounts * factor
        kept = amounts > least
        return replace(self, keys=self.keys[kept], amounts=amounts[kept])

    def level(self, points: Vectors) -> Floats:
        """The amount to a square or cubic metre, interpolated between cells."""
        if not len(self.keys):
            return np.zeros(len(points))
        keys, shares = self._corners(points)
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        held = self.amounts[at] * (self.keys[at] == keys)
        result: Floats = (held * shares).sum(axis=0) / self.grain**self.axes
        return result

    def gradient(self, points: Vectors) -> Vectors:
        """The level's rise in a metre. It is taken across a whole cell, and so has no steps."""
        result = np.zeros((len(points), 3), order="F")
        for axis, half in enumerate(np.eye(3)[: self.axes] * self.grain / 2):
            result[:, axis] = (self.level(points + half) - self.level(points - half)) / self.grain
        return result

    def _corners(self, points: Vectors) -> tuple[Indices, Floats]:
        """(corners, n): the cells round each point, and their shares of it."""
        keys, shares = np.zeros((1, len(points)), np.int64), np.ones((1, len(points)))
        for along, stride in zip(points.T[: self.axes] / self.grain, _STRIDES, strict=False):
            cell = np.floor(along)
            keys = keys + np.fmod(cell, _PERIOD).astype(np.int64) * stride
            keys = np.concatenate([keys, keys + stride])
            shares = np.concatenate([shares * (1 - (along - cell)), shares * (along - cell)])
        return keys, shares

    def _of(self, key_runs: list[Indices], amounts: list[Floats]) -> "Grid":
        keys = np.concatenate(key_runs)
        if not len(keys):
            return self
        order = np.argsort(keys, kind="stable")  # which merges sorted runs in linear time
        keys = keys[order]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        totals = np.add.reduceat(np.concatenate(amounts)[order], starts)
        return replace(self, keys=keys[starts], amounts=totals)
