"""Sounds on their way: each is a shell that grows from where it was made, until it dies away."""

from dataclasses import dataclass, fields

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Vectors
from .resolver import Proposal


@dataclass(frozen=True)
class Sounds:
    maker: Indices
    point: Vectors
    name: Floats  # as `fields.named` numbers it
    loudness: Floats
    reach: Floats
    speed: Floats
    front: Floats  # how far it has come

    @property
    def columns(self) -> list[Array]:
        return [getattr(self, each.name) for each in fields(self)]

    def only(self, rows: Array) -> "Sounds":
        return Sounds(*(column[rows] for column in self.columns))


SILENCE = Sounds(np.zeros(0, np.intp), v.zeros(0), *np.zeros((5, 0)))


def advanced(old: Sounds, made: list[Proposal], positions: Vectors, dt: float) -> Sounds:
    """One tick later, with those that were made during it."""
    if not made and not len(old.maker):
        return old
    parts = [old.only(old.front < old.reach)]
    for each in made:
        name, loudness, reach, speed = each.value.T
        new = (each.rows, positions[each.rows], name, loudness * each.weight, reach, speed)
        parts.append(Sounds(*new, np.zeros(len(name))).only(loudness * each.weight > 0))
    *rest, speed, front = map(np.concatenate, zip(*(x.columns for x in parts), strict=True))
    return Sounds(*rest, speed, front + speed * dt)  # type: ignore[call-arg]
