"""Where a foot goes: rolling on the ground, and swinging to its next place."""

from dataclasses import dataclass

import numpy as np

from ...space.arrays import Floats, Vectors
from ...space.vectors import stack
from .curves import keyed, spline
from .posing import turned, turning

_INSTANT = 1e-5  # of a stance, for measuring how a foot moves as it lands and leaves


@dataclass(frozen=True)
class Sole:
    """The points on which a foot rocks, from its ankle."""

    heel: Vectors
    ball: Vectors

    def rocked(self, pitch: Floats) -> Vectors:
        """How far the ankle moves as the foot tips onto its ball, or below zero onto its heel."""
        pivot: Vectors = np.where(pitch[:, None] > 0, self.ball, self.heel)
        return pivot - turned(turning(pitch), pivot)


@dataclass(frozen=True)
class Stride:
    """One foot's cycle in a gait on the spot. It lands at phase 0."""

    length: float  # metres that the ground passes in a cycle
    duty: float  # the share of the cycle that the foot is down
    ahead: float  # where it lands, in metres from its place at rest
    rocking: tuple[tuple[float, float], ...]  # a share of the stance, and the foot's pitch
    swing: tuple[tuple[float, float, float, float], ...]  # a share of it; ahead, up and pitch

    def swung(self, phase: Floats) -> Floats:
        """How far through its swing the foot is: 0 all the while that it is down."""
        result: Floats = np.maximum(phase % 1 - self.duty, 0) / (1 - self.duty)
        return result

    def track(self, sole: Sole, phase: Floats) -> tuple[Vectors, Floats]:
        """The ankle's offset from rest, and the foot's pitch."""
        landed, later, earlier, left = self._down(sole, np.array([0, _INSTANT, 1 - _INSTANT, 1]))
        pace = (1 - self.duty) / self.duty / _INSTANT
        times = np.array([0, *(share for share, *_ in self.swing), 1])
        places = np.array([left, *((0, -x, up, pitch) for _, x, up, pitch in self.swing), landed])
        swung = self.swung(phase)
        aloft = spline(swung, times, places, (left - earlier) * pace, (later - landed) * pace)
        both = np.where(swung[:, None] > 0, aloft, self._down(sole, phase % 1 / self.duty))
        return both[:, :3], both[:, 3]

    def _down(self, sole: Sole, share: Floats) -> Floats:
        pitch = keyed(share, *self.rocking)
        flat = stack(0 * share, share * self.duty * self.length - self.ahead, 0 * share)
        return np.column_stack([flat + sole.rocked(pitch), pitch])
