"""A population as instances would draw it, whether or not they do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ...engine.shot import Population
from ...space.arrays import Indices, Mask, Vectors
from ..characters.figures import Part


@dataclass(frozen=True)
class Models:
    """What its actors look like: each is one of some variants."""

    parts: list[Part | None]  # the character of each variant
    variants: Indices  # of each actor
    likeness: Callable[[], str]  # a digest that changes with their looks, but not on saving
    make: Callable[[int, Collection], list[Object]]  # a variant's object, and then its parts


@dataclass(frozen=True, eq=False)
class Crowd:
    key: str  # its holder's
    population: Population
    scale: Vectors  # in Blender's units
    modelling: Callable[[Indices], Models]  # given the serials
    choice: Any  # the settings that have its `form`
    collection: Callable[[], Collection]  # where its holder goes
    owner: Object | None = None  # whose behaviors it has, unless they are a scene text's
    troupe: str = ""  # as an actor of that text would have it
    may_be_instanced: bool = True
    first_row: int | None = None  # in the shot; None while it has no behavior
    objects: Sequence[Object] = ()  # of the actors that have one
    holder: Object | None = None

    @cached_property
    def models(self) -> Models:
        return self.modelling(self.population.serials)

    @property
    def count(self) -> int:
        return len(self.population.serials)

    @property
    def rows(self) -> slice:
        first = self.first_row or 0
        return slice(first, first + self.count)

    @property
    def is_instanced(self) -> bool:
        return self.population.instanced is not None

    @property
    def drawn(self) -> Mask:
        """The actors that have no object."""
        instanced = self.population.instanced
        return np.zeros(self.count, bool) if instanced is None else instanced

    def place_of(self, serial: int) -> int | None:
        found = np.flatnonzero(self.population.serials == serial)
        return int(found[0]) if len(found) else None
