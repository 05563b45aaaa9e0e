"""Which notes bear on which actors during one tick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...space.arrays import Floats, Indices, Mask
from ..props import PropShape
from .note import EXEMPT, FORBID, GO_TO, HAND_OVER, HOLD, Note


@dataclass(frozen=True, eq=False)
class BoundNote:
    """A note, with what it names in one shot."""

    note: Note
    actors: Mask
    region: tuple[PropShape, ...] | None
    places: tuple[PropShape, ...]
    whom: int  # a row, or -1

    @property
    def is_for_all(self) -> bool:
        """Then it is for the world too."""
        note = self.note
        return not note.class_name and (note.actors, note.region, note.population) == (None,) * 3

    def under_it(self, frame: float, index: float, positions: Floats) -> Mask | None:
        if not self.note.start <= frame + 1e-9 < self.note.end:
            return None
        if self.region is None:
            return self.actors
        rows, result = np.flatnonzero(self.actors), np.zeros(len(self.actors), bool)
        for shape in self.region:
            result[rows] |= shape.region(index).holds(positions[rows] + (0, 0, 1e-3))
        return result


def settled(active: Sequence[tuple[BoundNote, Mask]]) -> list[tuple[BoundNote, Mask]]:
    """An actor cannot both hold and go, so of such notes it is only under the last."""
    result, taken = [], np.zeros(1, bool)
    for bound, mask in reversed(active):
        places = bound.note.kind in (HOLD, GO_TO)
        result.append((bound, mask & ~taken if places else mask))
        taken = taken | mask if places else taken
    return result[::-1]


@dataclass(frozen=True)
class Directions:
    """The notes in force, in order, each with its actors."""

    active: Sequence[tuple[BoundNote, Mask]] = field(default_factory=tuple)

    def of(self, *kinds: str) -> Iterator[tuple[BoundNote, Mask]]:
        return (each for each in self.active if each[0].note.kind in kinds)

    def naming(self, kind: str, word: str) -> Mask | None:
        found = [mask for bound, mask in self.of(kind) if bound.note.word == word]
        return np.any(found, axis=0) if found else None

    def forbids(self, word: str, actors: Indices | None) -> Mask | None:
        """For each of some actors, or with None for the world."""
        if actors is None:
            found = any(x.is_for_all and x.note.word == word for x, _ in self.of(FORBID))
            return np.ones(1, bool) if found else None
        mask = self.naming(FORBID, word)
        return None if mask is None else np.append(mask, False).take(actors, mode="clip")

    def weight(self, rule: str, weight: Floats) -> Floats:
        """How strongly a behavior, thread, machine or relation runs, given who is exempt."""
        exempt = self.naming(EXEMPT, rule) if self.active else None
        return weight if exempt is None else weight * ~exempt

    def stilled(self, weights: list[Floats]) -> list[Floats]:
        """The layers' weights, but none for those who are held or handed over."""
        for _, mask in self.of(HOLD, HAND_OVER):
            weights = [each * ~mask for each in weights]
        return weights


NO_DIRECTIONS = Directions()
