"""What a world remembers of who holds which place. Arrays have a row for each actor."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...space import vectors as v
from ...space.arrays import Array, Floats, Indices, Mask, Vectors
from ...space.formations import Trails
from ...vocabulary.context import Station
from ..resolver import Proposal


@dataclass(frozen=True)
class Book:
    station: Station

    @property
    def size_in_bytes(self) -> int:
        arrays = (*self.station, *vars(self).values())
        return sum(each.nbytes for each in arrays if isinstance(each, np.ndarray))


@dataclass(frozen=True)
class SpotBook(Book):
    code: Floats  # see `Spots`; -1 for none
    room: Floats
    priority: Floats
    point: Vectors  # in the space of the object that it is on
    facing: Vectors


@dataclass(frozen=True)
class QueueBook(Book):
    curve: Indices  # a thing id; -1 until the actor has joined


@dataclass(frozen=True)
class FormationBook(Book):
    unit: Indices  # the same for all of one formation; -1 for none
    plan: Floats  # (n, 4): the shape, count, width and spots that its place was dealt for
    party: Indices  # the party that it was put in for good, or -1
    single_file: Floats  # seconds left
    trails: Trails


def nowhere(count: int) -> Station:
    """New arrays, for those who hold nothing."""
    asked, number, head = np.zeros(count, bool), np.full(count, -1), np.full(count, -1)
    position, velocity, heading = (v.zeros(count) for _ in range(3))
    return Station(asked, number, position, velocity, heading, head, np.zeros(count))


@dataclass(frozen=True)
class Requests:
    """What some actors ask for, one request each."""

    rows: Indices
    values: Floats
    priority: Floats

    @staticmethod
    def of(proposals: list[Proposal], present: Mask) -> "Requests":
        """Each actor's highest priority counts, and then its first line."""
        best = np.full(len(present), -np.inf)
        values = np.zeros((len(present), proposals[0].value.shape[1]))
        for each in proposals:
            priority = np.broadcast_to(each.priority, len(each.rows))
            wins = (each.weight > 0) & (priority > best[each.rows])
            best[each.rows[wins]], values[each.rows[wins]] = priority[wins], each.value[wins]
        rows = np.flatnonzero(present & (best > -np.inf))
        return Requests(rows, values[rows], best[rows])


def kinds(*columns: Array) -> Iterator[Indices]:
    """The rows of each combination of values, in the order of those."""
    order = np.lexsort(columns[::-1])
    changes = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    yield from np.split(order, np.flatnonzero(changes) + 1) if len(order) else ()
