"""Everything that a simulation depends on, as plain arrays in metres and seconds.

A "track" is an array whose first axis has one entry per frame, or one entry if it never changes.
"""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..model.document import Document
from ..model.problems import BehaviorError, Origin
from ..rigs.character import Casting
from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from .notes.note import Note, Recording

MAX_ACTORS = 1_000_000
MAX_FRAMES = 1_000_000
MAX_TICKS = 10_000_000
MAX_ACTOR_FRAMES = 10_000_000_000
MAX_TRACKED = 50_000_000  # objects x frames, where any of them is keyed
MAX_PRE_ROLL = 3600  # seconds
SHOWN = ".shown"  # an attribute of the props whose visibility is keyed
_ADDED = "added"  # marks a field that digests skip while empty, so older bakes stay fresh


@dataclass(frozen=True)
class Timing:
    start: int = 1
    end: int = 250
    fps: float = 24.0
    tick_rate: float = 0.0  # ticks a second; 0 is one a frame
    seed: int = 1
    pre_roll: float = field(default=0.0, metadata={_ADDED: True})  # seconds before the start

    def __post_init__(self) -> None:
        if not 0 <= self.end - self.start < MAX_FRAMES:
            raise BehaviorError(
                self._origin,
                f"A shot runs forwards for at most {MAX_FRAMES:,} frames. Change the range.",
            )
        if not 0 <= self.pre_roll <= MAX_PRE_ROLL:
            message = f"{self.pre_roll:g} is no pre-roll. Give 0 to {MAX_PRE_ROLL} seconds."
            raise BehaviorError(Origin("pre-roll"), message)
        if (ticks := (self.end - self.earliest) / self.frames_per_tick) > MAX_TICKS:
            raise BehaviorError(
                self._origin,
                f"With its pre-roll this is {ticks:,.0f} ticks, over the limit of {MAX_TICKS:,}. "
                "Shorten it, or lower the tick rate.",
            )

    @property
    def _origin(self) -> Origin:
        return Origin(f"Frames {self.start} to {self.end}")

    def refuse_too_many(self, actors: int, origin: Origin | None = None) -> None:
        origin = origin or self._origin
        if actors > MAX_ACTORS:
            raise BehaviorError(origin, f"A shot holds {MAX_ACTORS:,} actors. Lower the counts.")
        if actors * (frames := self.end - self.earliest + 1) > MAX_ACTOR_FRAMES:
            raise BehaviorError(
                origin,
                f"{actors:,} actors on {frames:,} frames are over the limit of "
                f"{MAX_ACTOR_FRAMES:,} actors times frames. Lower the counts, or shorten the shot.",
            )

    @property
    def frames(self) -> range:
        return range(self.start, self.end + 1)

    @property
    def dt(self) -> float:
        return 1 / (self.tick_rate or self.fps)

    @property
    def frames_per_tick(self) -> float:
        return self.fps / self.tick_rate if self.tick_rate else 1.0

    @property
    def earliest(self) -> int:
        """The frame on which the pre-roll begins."""
        return self.start - round(self.pre_roll * self.fps)

    @property
    def first_tick(self) -> int:
        """Tick 0 is on the first frame, so those of the pre-roll are negative."""
        return math.floor(self.ticks_at(self.earliest))

    def ticks_at(self, frame: int) -> float:
        return round((frame - self.start) / self.frames_per_tick, 9)


@dataclass(frozen=True, eq=False)
class Prop:
    """An object that actors read and never move. Its shape is given in its own space."""

    name: str = field(repr=False)
    matrices: Floats  # track of 4x4
    vertices: Vectors  # without triangles, they only mark its extent
    triangles: Indices = field(default_factory=lambda: np.zeros((0, 3), np.intp))
    line: Vectors | None = None  # a curve's points
    closed: bool = False
    round: bool = False  # as a region, an ellipsoid and not a box
    more_lines: tuple[tuple[Vectors, bool], ...] = ()  # a curve's other splines, and if closed
    # Tracks: `color`, or numbers.
    attributes: Mapping[str, Floats] = field(default_factory=dict, metadata={_ADDED: True})
    paint: Floats | None = field(default=None, metadata={_ADDED: True})  # by vertex, -1 to 1
    is_marker: bool = field(default=False, repr=False)  # an empty: the vertices are its extent

    @property
    def splines(self) -> tuple[tuple[Vectors, bool], ...]:
        return () if self.line is None else ((self.line, self.closed), *self.more_lines)


@dataclass(frozen=True)
class Things:
    """What a name or slot points at, by position in the shot's lists."""

    props: tuple[int, ...] = ()
    populations: tuple[int, ...] = ()
    actors: tuple[tuple[int, int], ...] = ()  # population, then position within it


@dataclass(frozen=True, eq=False)
class Layer:
    """One document in a population's stack, with what the animator set on it."""

    document: Document
    values: Mapping[str, Array]  # a track for every parameter
    slots: Mapping[str, Things] = field(default_factory=dict)
    influence: Floats = field(default_factory=lambda: np.ones(1))  # track
    in_range: Floats = field(default_factory=lambda: np.ones(1))  # track, fading from 0 to 1
    class_name: str | None = None  # None is the document's first class
    muted: tuple[str, ...] = ()  # by name
    # It comes from a prop, and only joins in while the actor's own run.
    guest: bool = field(default=False, metadata={_ADDED: True})


@dataclass(frozen=True, eq=False)
class Population:
    """Actors that share a stack. A lone object is a population of one.

    One that is `created` is absent at the start. Its rows are filled, in order, by `create` lines
    that name its class, run by actors of its document and `family`. See `census` for its size.
    """

    name: str = field(repr=False)
    key: int  # with a serial, an actor's identity
    serials: Indices
    names: tuple[str, ...] = field(repr=False)
    position: Floats  # track of (n, 3): the start, or the user's own animation
    rotation: Floats  # track of (n, 4)
    forward: Vectors  # in each object's own space
    up: Vectors
    size: Floats
    radius: Floats
    foot: Floats  # the origin's height above the lowest point
    color: Vectors
    stack: tuple[Layer, ...]
    planar: bool | None = None  # the animator's choices, which beat the documents'
    ground: Things | None = None
    lone: bool = False
    bounds: Floats | None = (
        None  # (n, 2, 3): the corners of its own box; None is a ball of `radius`
    )
    axles: Floats | None = None  # (n, 2): front and rear, ahead of the origin; NaN if unknown
    family: int = 0
    created: bool = False
    casting: Casting | None = field(default=None, metadata={_ADDED: True})
    instanced: Mask | None = field(default=None, repr=False)  # who shows no feet or gaze


@dataclass(frozen=True, eq=False)
class Shot:
    timing: Timing
    populations: tuple[Population, ...] = ()
    props: tuple[Prop, ...] = ()
    names: Mapping[str, Things] = field(default_factory=dict)  # what documents may mention
    other_names: tuple[str, ...] = field(default=(), repr=False)  # to suggest for a misspelling
    cues: tuple[tuple[int, str], ...] = ()  # frame and name, in firing order
    notes: tuple[Note, ...] | None = field(default=None, metadata={_ADDED: True})

    def digest(self) -> str:
        """Equal for shots that give the same motion. Labels and comments are left out."""
        return digest_of(self)


# Recordings are large, and never change.
_DIGESTS: WeakKeyDictionary[Recording, str] = WeakKeyDictionary()


def digest_of(whole: object) -> str:
    digest = hashlib.blake2b(digest_size=16)

    def feed(value: object) -> None:
        if isinstance(value, Document):
            digest.update(value.digest)
        elif isinstance(value, Recording):
            if value not in _DIGESTS:
                _DIGESTS[value] = digest_of(tuple(getattr(value, x.name) for x in fields(value)))
            digest.update(_DIGESTS[value].encode())
        elif isinstance(value, np.ndarray):
            # Rounded, since Blender's last digits differ between versions and platforms.
            digest.update(f"{value.shape}".encode())
            digest.update((np.round(value.astype(float), 5) + 0.0).tobytes())
        elif is_dataclass(value):
            parts = ((getattr(value, x.name), x.metadata) for x in fields(value) if x.repr)
            feed(tuple(x for x, marks in parts if _ADDED not in marks or not _is_unset(x)))
        elif isinstance(value, Mapping):
            feed(tuple((key, value[key]) for key in sorted(value)))
        elif isinstance(value, tuple):
            digest.update(f"({len(value)}".encode())
            for part in value:
                feed(part)
        else:
            digest.update(f"{value!r},".encode())

    feed(whole)
    return digest.hexdigest()


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, int | float | Mapping) and not value)


def sample(track: Array, index: float) -> Array:
    """A track's value at a fractional frame index, held at both ends."""
    index = min(max(index, 0), len(track) - 1)
    before = math.floor(index + 1e-9)
    share = index - before
    value: Array = track[before]
    if share < 1e-9 or track.dtype in (bool, object):
        return value
    result: Array = value + (track[before + 1] - value) * share
    return result


def refuse_too_long_tracks(objects: int, frames: int) -> None:
    if objects * frames > MAX_TRACKED:
        raise BehaviorError(
            Origin(),
            f"Following keys for {objects:,} objects on {frames:,} frames is over the limit of "
            f"{MAX_TRACKED:,} objects times frames. Shorten the shot, or use fewer objects.",
        )


def side_by_side(tracks: list[Array]) -> Array:
    """Tracks of (n, ...) joined into one, with the constant ones repeated if need be."""
    length = max(len(track) for track in tracks)
    refuse_too_long_tracks(sum(track.shape[1] for track in tracks), length)
    return np.concatenate([np.broadcast_to(t, (length, *t.shape[1:])) for t in tracks], axis=1)
