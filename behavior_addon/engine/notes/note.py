"""A note, as plain data. It holds all that it needs, and changes nothing else in a shot."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ...model.problems import Origin
from ...space.arrays import Array, Floats

if TYPE_CHECKING:
    from ..shot import Prop

FORBID, HOLD, GO_TO, PLAY, LOOK_AT, OVERRIDE, EXEMPT, KEEP_OUT, LOCK, HIDE, HAND_OVER = KINDS = (
    *("forbid", "hold", "go to", "play", "look at", "override", "exempt", "keep out"),
    *("lock", "hide", "hand over"),
)

# A column, set once a locked actor would have gone another way. Until then the rest deal with it
# as before, so that a lock alone changes nothing.
FORCED = ".forced"

Identity = tuple[int, int]  # a population's key, and a serial


@dataclass(frozen=True, eq=False)
class Recording:
    """Some actors' motion, tick by tick."""

    actors: tuple[Identity, ...]
    first_tick: int
    dt: float
    columns: Mapping[str, Array]  # (ticks, actors, ...)
    keys: Array  # the actors' random keys, from which their gaits follow
    clips: tuple[tuple[str, ...], ...]  # each actor's, by the numbers that the columns use
    seeds: tuple[int, ...]  # each actor's, from which a scene text drew its size

    def only(self, actors: Collection[Identity]) -> "Recording":
        at = [place for place, each in enumerate(self.actors) if each in actors]
        return replace(
            self,
            actors=tuple(self.actors[x] for x in at),
            columns={name: track[:, at] for name, track in self.columns.items()},
            keys=self.keys[at],
            clips=tuple(self.clips[x] for x in at),
            seeds=tuple(self.seeds[x] for x in at),
        )


@dataclass(frozen=True, eq=False)
class Kept:
    """What a new scattering has to respect of a locked actor."""

    seed: int  # that gave it its size, without which its feet would not keep their places
    start: Floats
    heading: Floats  # from which its keyed angles count their turns


def kept_of(recordings: Iterable[Recording | None]) -> dict[Identity, Kept]:
    found = (
        zip(x.actors, x.seeds, x.columns["position"][0], x.columns["heading"][0], strict=True)
        for x in recordings
        if x
    )
    return {actor: Kept(seed, at, way) for each in found for actor, seed, at, way in each}


@dataclass(frozen=True, eq=False)
class Note:
    """It is for the actors that meet all that is given of `actors`, class and `region`.

    It acts from the frame `start` until `end`, so `start` itself shows no change. Of two notes that
    disagree, the later one wins. A lock is for its recording's actors, and like a hand-over has no
    range or region.
    """

    name: str = field(repr=False)
    kind: str
    actors: tuple[Identity, ...] | None = None
    class_name: str = ""  # or a population's name
    region: "tuple[Prop, ...] | None" = None
    start: float = -np.inf
    end: float = np.inf
    word: str = ""  # what is forbidden, played, overridden or lifted
    value: Floats | None = None  # of an override: (1,) or (3,)
    places: "tuple[Prop, ...]" = ()  # a mark, a volume, or what to look at
    whom: Identity | None = None  # an actor to look at
    due: float | None = None  # the frame on which to be at the mark; None is as soon as it can
    part: str = "body"  # that plays the clip
    loop: bool = False
    recording: Recording | None = None
    population: int | None = None  # its key, which unlike its name outlives a renaming

    @property
    def origin(self) -> Origin:
        return Origin(f"Note '{self.name}'")
