"""What a word's function is given. The engine provides these; all arrays have a row per actor."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from ..space.neighbours import Pairs, total
from ..space.paths import Path
from ..space.regions import Region
from ..space.surfaces import Surface


class Maybe(NamedTuple):
    """Values that are absent where `present` is false. None stands for all present."""

    data: Array
    present: Mask | None = None


@dataclass(frozen=True)
class Target:
    """Each actor's target as it was at the tick's start. A bare point stands still."""

    position: Vectors
    velocity: Vectors
    heading: Vectors
    radius: Floats


@dataclass(frozen=True)
class Motion:
    """Where actors are about to go, and which of them get there by a jump."""

    position: Vectors
    velocity: Vectors
    jumped: Mask


@dataclass(frozen=True)
class Neighbourhood:
    """Who sees whom. `pairs.first` counts the asking actors; `pairs.second` holds thing ids."""

    pairs: Pairs
    askers: int

    def total(self, values: Array) -> Array:
        """The sum, for each asker, of values given for each pair."""
        return total(self.pairs.first, values, self.askers)

    @cached_property
    def size(self) -> Indices:
        return np.bincount(self.pairs.first, minlength=self.askers)

    def mean(self, values: Vectors) -> Maybe:
        return Maybe((self.total(values).T / np.maximum(self.size, 1)).T, self.size > 0)


class Group(Protocol):
    """Some actors and objects: a class, a population, a collection, or whatever fills a slot."""

    @property
    def members(self) -> Indices:
        """Thing ids, ascending."""

    @property
    def surface(self) -> Surface:
        """Its meshes, with balls for its actors and empties."""

    @property
    def path(self) -> Path:
        """Its first curve."""

    @property
    def regions(self) -> tuple[Region, ...]:
        """The inside of each member that is not an actor."""


class Actors(Protocol):
    """The actors that a word runs for. Never write to the arrays."""

    @property
    def count(self) -> int: ...
    @property
    def ids(self) -> Indices: ...
    @property
    def time(self) -> float: ...
    @property
    def dt(self) -> float: ...
    @property
    def frame(self) -> float: ...
    @property
    def position(self) -> Vectors: ...
    @property
    def velocity(self) -> Vectors: ...
    @property
    def heading(self) -> Vectors: ...
    @property
    def speed(self) -> Floats: ...
    @property
    def planar(self) -> Mask: ...

    def __getitem__(self, attribute: str) -> Array:
        """A built-in attribute."""

    def seen(self, attribute: str, ids: Indices) -> Array:
        """Other things' position, velocity, heading or radius at the tick's start."""

    def neighbours(self, group: Group, radius: Floats, angle: Floats) -> Neighbourhood:
        """The members within each actor's radius and field of view, other than itself."""

    def nearest(self, group: Group) -> Indices:
        """Each actor's nearest member other than itself, or -1."""

    def keys(self, stream: Floats | None = None, *, lasting: bool = False) -> Array:
        """Random keys for this place in the text: new on each tick, unless `lasting`."""

    def recall(self) -> Floats:
        """The number that this place in the text remembered on the last tick, or NaN."""

    def remember(self, value: Floats) -> None:
        """Keep a number for each actor until the next tick."""
