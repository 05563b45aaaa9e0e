"""What the function of an add-on's word is given. Every array has a row for each actor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...model.problems import suggest
from ...space import chance
from ...space.arrays import Array, Floats, Vectors
from ...vocabulary import context
from ...vocabulary.attributes import ATTRIBUTES
from ...vocabulary.parameters import Kind
from ...vocabulary.steering import to_velocity

_READABLE = [x for x, each in ATTRIBUTES.items() if each.kind is not Kind.GROUP]


def read_only(array: Array) -> Array:
    """The engine's snapshots share their arrays, so a write would change frames gone by."""
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Target:
    """Each actor's target, as it was when the tick started. A bare point stands still."""

    position: Vectors
    velocity: Vectors


class Actors:
    """The actors that a word runs for, in metres, seconds and degrees."""

    def __init__(self, actors: context.Actors) -> None:
        self._actors, self._draws = actors, 0

    @property
    def count(self) -> int:
        return self._actors.count

    @property
    def time(self) -> float:
        """Seconds since the shot's first frame."""
        return self._actors.time

    @property
    def position(self) -> Vectors:
        return self["position"]

    @property
    def velocity(self) -> Vectors:
        return self["velocity"]

    @property
    def heading(self) -> Vectors:
        return self["heading"]

    def __getitem__(self, attribute: str) -> Array:
        """A built-in attribute, such as "max_speed"."""
        if attribute not in _READABLE:
            mend = suggest(attribute, _READABLE, "Take it as an input.")
            raise LookupError(f"'{attribute}' is no built-in attribute to read. {mend}")
        return read_only(self._actors[attribute])

    def random(self) -> Floats:
        """From 0 up to 1, anew for each call, actor and tick; the same whenever a shot is run."""
        self._draws += 1
        return chance.uniform(self._actors.keys(), self._draws)

    def steer(self, velocity: ArrayLike) -> Vectors:
        """The force that takes each actor to a velocity, as our own steering does."""
        wanted = np.broadcast_to(np.asarray(velocity, float), (self.count, 3))
        return to_velocity(self._actors, wanted)
