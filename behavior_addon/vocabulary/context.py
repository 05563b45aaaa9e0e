"""What a word's function is given. The engine provides these; all arrays have a row per actor."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from ..space.arrays import Array, Floats, Indices, Mask, Vectors, take
from ..space.footprints import Footprints
from ..space.grids import Grid
from ..space.neighbours import Pairs, paired, total
from ..space.paths import Path
from ..space.regions import Region
from ..space.surfaces import Surface
from ..space.traffic import Traffic
from ..space.vectors import scaled, zeros
from .aspects import Aspect


class Maybe(NamedTuple):
    """Values that are absent where `present` is false. None stands for all present."""

    data: Array
    present: Mask | None = None


@dataclass(frozen=True)
class Joint:
    """What an action proposes for its own aspect, and with that for others."""

    own: Maybe
    others: Mapping[Aspect, Maybe]

    def also(self, aspect: Aspect, value: Array) -> "Joint":
        return Joint(self.own, {**self.others, aspect: Maybe(value)})


class Station(NamedTuple):
    """The place that each actor has been given: a spot, or one in a queue or a formation."""

    asked: Mask  # on the last tick
    number: Indices  # -1 for none
    position: Vectors  # for the actor's origin
    velocity: Vectors
    heading: Vectors
    head: Indices  # of a formation, as a thing id
    pace: Floats  # of a party


@dataclass(frozen=True)
class Target:
    """Each actor's target as it was at the tick's start. A bare point stands still."""

    position: Vectors
    read: Callable[[str], Array]  # another attribute, which most words never ask for

    @cached_property
    def velocity(self) -> Vectors:
        return self.read("velocity")

    @cached_property
    def heading(self) -> Vectors:
        return self.read("heading")

    @cached_property
    def radius(self) -> Floats:
        return self.read("radius")


@dataclass(frozen=True)
class Motion:
    """Where actors are about to go, and which of them get there by a jump."""

    position: Vectors
    velocity: Vectors
    jumped: Mask


@dataclass(frozen=True)
class Side:
    """Close pairs as seen from one end. Mutual neighbours are found once, and have two sides."""

    askers: Indices  # counts the asking actors; their number marks a pair that does not count
    others: Indices  # thing ids
    sign: int  # times the pairs' offset, the way from asker to other


@dataclass(frozen=True)
class Neighbourhood:
    """Who sees whom. Sums have a row for each asking actor."""

    count: int
    offset: Vectors
    distance: Floats
    sides: tuple[Side, ...]
    order: Callable[[], Indices]  # see `Pairs.order`; sums do without it

    @cached_property
    def size(self) -> Floats:
        counts = (np.bincount(side.askers, minlength=self.count + 1) for side in self.sides)
        return np.asarray(sum(counts), float)[:-1]

    def total_offset(self, factor: Floats | None = None) -> Vectors:
        """The sum of the offsets to neighbours, each times a factor given for its pair."""
        level, z = paired(self.offset if factor is None else scaled(self.offset, factor))
        result = zeros(self.count)
        for side in self.sides:
            combine = np.add if side.sign > 0 else np.subtract
            self._add(result, combine, side, level, z)
        return result

    def total(self, by_thing: Vectors) -> Vectors:
        """The sum of the neighbours' values."""
        parts, result = paired(by_thing), zeros(self.count)
        for side in self.sides:
            self._add(result, np.add, side, *(x.take(side.others, mode="clip") for x in parts))
        return result

    def _add(self, result: Vectors, combine: np.ufunc, side: Side, level: Array, z: Floats) -> None:
        level, z = total(side.askers, level, self.count), total(side.askers, z, self.count)
        for component, part in zip(result.T, (level.real, level.imag, z), strict=True):
            combine(component, part, out=component)

    def mean(self, totals: Vectors) -> Maybe:
        return Maybe(scaled(totals, 1 / np.maximum(self.size, 1)), self.size > 0)

    def pairs(self) -> Pairs:
        """Each asker (`first`) with each of its neighbours' thing ids."""
        both = Pairs(
            np.concatenate([side.askers for side in self.sides]),
            np.concatenate([side.others for side in self.sides]),
            np.concatenate([side.sign * self.offset for side in self.sides]).astype(float),
            np.tile(self.distance, len(self.sides)).astype(float),
        )
        order = self.order()
        rows = np.concatenate([order + nth * len(order) for nth in range(len(self.sides))])
        return both.only(rows[take(both.first, rows) < self.count])


class Group(Protocol):
    """Some actors and objects: a class, a population, a collection, or whatever fills a slot."""

    id: int

    @property
    def members(self) -> Indices:
        """Thing ids, ascending."""

    @property
    def roll(self) -> Indices:
        """All that ever belong to it: the actors, and then the objects in the user's order."""

    @property
    def surface(self) -> Surface:
        """Its meshes, with balls for its actors and empties."""

    @property
    def walls(self) -> Surface:
        """The surface without the faces of still meshes that are level enough to walk on."""

    def standing(self, ground: int, *, walls_only: bool) -> tuple[Surface | None, Surface | None]:
        """All but its keyed meshes: what is not in the group with the id `ground`, and what is."""

    @property
    def movers(self) -> list[tuple[Surface, Floats]]:
        """Each keyed mesh at the tick's end, and the 4x4 matrix that takes it there."""

    @property
    def path(self) -> Path:
        """Its first curve."""

    @property
    def regions(self) -> tuple[Region, ...]:
        """The inside of each member that is not an actor."""


@dataclass(frozen=True)
class Terms:
    """What a way has to go round, and where it would rather go."""

    walls: Group
    prefer: Group
    shun: Group
    width: Floats  # of a curve among those two


class Road(Protocol):
    """What the words for vehicles know about some actors."""

    @property
    def bodies(self) -> Footprints:
        """Every thing's box, by thing id."""

    @property
    def axles(self) -> Floats:
        """(n, 2): how far ahead of each actor's origin its front and rear axles are."""

    def maps(self) -> Iterator[tuple[Mask | None, "Actors", Traffic, Indices]]:
        """For each map: which actors are on it (None is all), those, its traffic, their rows."""

    def join(self, roads: Group, lanes: Group, side: Indices, width: Floats) -> None:
        """Put the actors on the map of these curves, unless they are. A side of -1 keeps left."""

    def set_places(self, **values: Array | float) -> None:
        """Set fields of the actors' places. All see them from the next tick."""

    def blame(self, traffic: Traffic, rows: Indices, find: Callable[[Traffic, int], int]) -> None:
        """Say how to find the vehicle that makes a sensor false, should anyone ask why."""


class Actors(Protocol):
    """The actors that a word runs for. Never write to the arrays."""

    @property
    def count(self) -> int: ...
    @property
    def ids(self) -> Indices: ...
    @property
    def time(self) -> float: ...
    @property
    def dt(self) -> Floats | float: ...
    @property
    def elapsed(self) -> Floats: ...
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
    @property
    def road(self) -> Road: ...
    @property
    def site(self) -> int: ...
    @property
    def nobody(self) -> Group: ...

    def __getitem__(self, attribute: str) -> Array:
        """A built-in attribute."""

    def seen(self, attribute: str, ids: Indices | None = None) -> Array:
        """An attribute of some things, or of all by thing id, as it was at the tick's start."""

    def neighbours(self, group: Group, radius: Floats, angle: Floats) -> Neighbourhood:
        """The members within each actor's radius and field of view, other than itself."""

    def nearest(self, group: Group) -> Indices:
        """Each actor's nearest member other than itself, or -1."""

    def way_to(self, goal: Vectors | Group, terms: Terms) -> tuple[Vectors, Floats]:
        """The direction to a point or into an area, and about how far that is."""

    def station(self, aspect: Aspect) -> Station:
        """The places that the last tick's requests were given."""

    def free_spots(self, spots: Group, spacing: float, *, vertices: bool) -> float:
        """How many nobody holds."""

    def grids(self, field: int) -> list[Grid]:
        """The layers that add up to a field, as they were at the tick's start."""

    def keys(self, stream: Floats | None = None, *, lasting: bool = False) -> Array:
        """Random keys for this place in the text: new on each tick, unless `lasting`."""

    def gait_speed(self, gait: str) -> Floats:
        """In metres a second."""

    def recall(self) -> Floats:
        """The number that this place in the text remembered on the last tick, or NaN."""

    def remember(self, value: Floats) -> None:
        """Keep a number for each actor until the next tick."""
