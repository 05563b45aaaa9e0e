"""All of a simulation's mutable state, and the view of it that actors share during one tick."""

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from ..model.problems import Origin
from ..space.arrays import Array, Floats, Indices, Mask, Vectors, take
from ..space.neighbours import Pairs, pairs_within
from ..space.paths import Path
from ..space.regions import Region
from ..space.surfaces import Joined, Spheres, Surface
from ..vocabulary.aspects import Aspect
from ..vocabulary.context import Maybe, Neighbourhood
from .cast import Cast
from .fields import Layers
from .resolver import Proposal
from .shot import SHOWN, sample
from .sounds import SILENCE, Sounds
from .stations.books import Book
from .tasks import Table

_BRUTE_FORCE_PAIRS = 200_000
_SHOWN = {"position": ".position", ".centre": ".position", "velocity": ".velocity"}


class _Columns(Protocol):
    def __getitem__(self, attribute: str, /) -> Array: ...


def is_planar(columns: _Columns) -> Mask:
    result: Mask = columns["planar"] | (columns["ground"] >= 0)
    return result


@dataclass(frozen=True)
class Mail:
    """What one `send` line sent. Arrays have a row for each copy that is to be delivered."""

    origin: Origin
    senders: Indices  # -1 for the world
    recipients: Indices
    values: Mapping[str, Maybe]  # by attribute, and the "text"

    @staticmethod
    def sorted(outbox: Sequence["Mail"]) -> tuple["Mail", ...]:
        """One batch for each line, however often it ran."""
        by_line: dict[object, list[Mail]] = {}
        for mail in outbox:
            by_line.setdefault((mail.origin, *mail.values), []).append(mail)
        return tuple(Mail._joined(batches) for batches in by_line.values())

    @staticmethod
    def _joined(batches: list["Mail"]) -> "Mail":
        values = {
            name: Maybe(*map(np.concatenate, zip(*(x.values[name] for x in batches), strict=True)))
            for name in batches[0].values
        }
        senders = np.concatenate([each.senders for each in batches])
        recipients = np.concatenate([each.recipients for each in batches])
        return Mail(batches[0].origin, senders, recipients, values)


@dataclass(frozen=True)
class World:
    """The state between two ticks. Columns are never written to, so a world is its own snapshot.

    Each attribute has a column. The engine's own start with a dot, which no user's name can:
    `.up`, `.rest` (the object's rotation relative to its body), `.foot`, `.swing`, `.jumps`
    (teleports so far), `.kin`, `.everyone`, `.clock`, `.present`, `.born` (a tick), and
    `.position` and `.velocity`, which are what others see: the motion after blending
    with the user's own animation.
    """

    tick: int
    columns: Mapping[str, Array]
    memory: Mapping[int, Array] = field(default_factory=dict)  # by site
    reach: Mapping[int, float] = field(default_factory=dict)  # each group's widest last search
    shared: Mapping[str, Array] = field(default_factory=dict)  # the world's own, as single rows
    tables: tuple[Table, ...] = ()  # by thread
    mail: tuple[Mail, ...] = ()
    late: tuple[Proposal, ...] = ()  # made after the body had decided, and kept for the next tick
    fields: Layers = field(default_factory=dict)
    sounds: Sounds = SILENCE
    books: Mapping[Aspect, Book] = field(default_factory=dict)  # who holds which place

    @property
    def size_in_bytes(self) -> int:
        arrays = sum(array.nbytes for array in (*self.columns.values(), *self.memory.values()))
        arrays += sum(2 * layer.grid.amounts.nbytes for layer in self.fields.values())
        arrays += sum(column.nbytes for column in self.sounds.columns)
        arrays += sum(book.size_in_bytes for book in self.books.values())
        mail = sum(each.recipients.nbytes * (2 + 3 * len(each.values)) for each in self.mail)
        return arrays + mail + sum(table.size_in_bytes for table in self.tables)


class View:
    """The actors and props, frozen at one tick's start."""

    def __init__(self, cast: Cast, world: World) -> None:
        self.cast, self.world = cast, world
        self.index = world.tick * cast.shot.timing.frames_per_tick  # frames since the start
        self.reach: dict[int, float] = {}
        self.searches: dict[tuple[int, float], Pairs] = {}  # that relations share
        self._things: dict[str, Array] = {}
        self._groups: dict[int, GroupView] = {}

    def things(self, attribute: str) -> Array:
        """An attribute for every thing id. Props have only those in `Cast.prop_tracks`."""
        if attribute not in self._things:
            column = self.world.columns[_SHOWN.get(attribute, attribute)]
            if self.cast.props:
                props = np.zeros((len(self.cast.props), *column.shape[1:]), column.dtype)
                if attribute in self.cast.prop_tracks:
                    props = sample(self.cast.prop_tracks[attribute], self.index)
                    props = props.astype(column.dtype, copy=False)
                if attribute == "velocity" and self.index < 0:  # keys wait for the first frame
                    props = np.zeros_like(props)
                column = np.asfortranarray(np.concatenate([column, props]))
            self._things[attribute] = column
        return self._things[attribute]

    @cached_property
    def present(self) -> Mask | None:
        """By thing id, unless nobody is absent."""
        actors = self.world.columns[".present"]
        return None if actors.all() else np.append(actors, np.ones(len(self.cast.props), bool))

    @cached_property
    def hidden(self) -> Indices:
        """The props that keys hide on this frame, which ends their relations."""
        if SHOWN not in self.cast.prop_tracks:
            return np.zeros(0, np.intp)
        gone = self.cast.prop_has[SHOWN] & (
            sample(self.cast.prop_tracks[SHOWN], self.index // 1) < 1
        )
        return self.cast.count + np.flatnonzero(gone)

    def group(self, group: int) -> "GroupView":
        if group not in self._groups:
            self._groups[group] = GroupView(self, group)
        return self._groups[group]


class GroupView:
    """One group during one tick. Whoever asks first pays for a search; the rest share it."""

    def __init__(self, view: View, group: int) -> None:
        # Weak, since a cycle would keep each tick's searches in memory until the next collection.
        self._view: View = weakref.proxy(view)
        self.id = group
        self._props = view.cast.groups[group].props
        self.members = view.cast.groups[group].ids
        if view.present is not None:
            self.members = self.members[view.present[self.members]]
        self.neighbourhoods: dict[object, Neighbourhood] = {}  # by who asks, and how
        self._searches: dict[float, Pairs] = {}

    @property
    def roll(self) -> Indices:
        ids, count = self._view.cast.groups[self.id].ids, self._view.cast.count
        return np.array([*ids[ids < count].tolist(), *(x.thing for x in self._props)], np.intp)

    @cached_property
    def positions(self) -> Vectors:
        return take(self._view.things("position"), self.members)

    @cached_property
    def surface(self) -> Surface:
        return self._with_movers(self._view.cast.still_mesh(self.id))

    @cached_property
    def walls(self) -> Surface:
        return self._with_movers(self._view.cast.still_mesh(self.id).steep)

    def _with_movers(self, still: Surface) -> Surface:
        keyed = [x.surface(self._view.index) for x in self._props if x.has_faces and x.moves]
        parts = [still, *keyed, *self._balls]
        return Joined(parts) if len(parts) > 1 else parts[0]

    def standing(self, ground: int, *, walls_only: bool) -> tuple[Surface | None, Surface | None]:
        meshes = (self._view.cast.still_mesh(self.id, ground, underfoot=x) for x in (False, True))
        apart, underfoot = (x.steep if walls_only else x for x in meshes)
        parts = [apart] * bool(len(apart.corners)) + self._balls
        whole = Joined(parts) if len(parts) > 1 else next(iter(parts), None)
        return whole, underfoot if len(underfoot.corners) else None

    @cached_property
    def movers(self) -> list[tuple[Surface, Floats]]:
        now = self._view.index
        then = now + self._view.cast.shot.timing.frames_per_tick
        return [
            (x.surface(then), x.carry(now, then)) for x in self._props if x.has_faces and x.moves
        ]

    @cached_property
    def _balls(self) -> list[Surface]:
        view, count = self._view, self._view.cast.count
        bare = [at for at in self.members[self.members >= count] if self._is_bare(at - count)]
        if not len(
            balls := np.concatenate([self.members[self.members < count], bare]).astype(np.intp)
        ):
            return []
        return [Spheres(view.things(".centre")[balls], view.things("radius")[balls], balls)]

    def _is_bare(self, prop: int) -> bool:
        return not self._view.cast.props[prop].has_faces

    @property
    def path(self) -> Path:
        curves = (prop for prop in self._props if prop.prop.line is not None)
        return next(curves).path(self._view.index)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        return tuple(prop.region(self._view.index) for prop in self._props)

    def pairs(self, radius: float) -> Pairs:
        """Members closer than a radius, by their position in `members`, in any order."""
        self._view.reach[self.id] = max(self._view.reach.get(self.id, 0.0), radius)
        # The widest radius of the last tick will most likely be asked for again in this one.
        wide = max(radius, self._view.world.reach.get(self.id, 0.0))
        if wide not in self._searches:
            self._searches[wide] = pairs_within(self.positions, wide, any_order=True)
        if radius not in self._searches:
            found = self._searches[wide]
            if found.sampled:  # it may have missed the closest pairs, which matter most
                self._searches[radius] = pairs_within(self.positions, radius, any_order=True)
            else:
                self._searches[radius] = found.only(np.flatnonzero(found.distance < radius))
        return self._searches[radius]

    def nearest(self, points: Vectors, askers: Indices) -> Indices:
        """The nearest member to each point, other than the asker; -1 if there is none."""
        if not len(self.members):
            return np.full(len(points), -1)
        if len(self.members) == 1:
            return np.where(askers == self.members[0], -1, self.members[0])
        if len(points) * len(self.members) > _BRUTE_FORCE_PAIRS:
            return self._points.nearest(points, np.full(len(points), np.inf), askers).owner
        squared = sum((points[:, axis, None] - self.positions[:, axis]) ** 2 for axis in range(3))
        result: Indices = self.members[
            np.where(askers[:, None] == self.members, np.inf, squared).argmin(1)
        ]
        return result

    @cached_property
    def _points(self) -> Spheres:
        return Spheres(self.positions, np.zeros(len(self.members)), self.members)
