"""The actors that a block is running for, and the tick in progress that they act on."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import numpy as np

from ..model.problems import BehaviorError, Origin
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors, take
from ..space.neighbours import Pairs, pairs_between
from ..vocabulary.aspects import Aspect
from ..vocabulary.context import Group, Maybe, Motion, Neighbourhood, Side
from .resolver import Proposal
from .world import GroupView, View


class Moment:
    """A tick in progress: what actors see, and what their blocks have asked for so far."""

    def __init__(self, view: View, *, at_birth: bool = False) -> None:
        self.view, self.at_birth = view, at_birth
        self.count = view.cast.count
        self.columns = dict(view.world.columns)
        self.memory: dict[int, Array] = {}
        self.proposals: defaultdict[Aspect, list[Proposal]] = defaultdict(list)
        self.constraints: list[tuple[Indices, Callable[[Motion], Motion]]] = []


@dataclass
class Task:
    """What one behavior keeps while it runs for one tick. Arrays have a row per actor, or one."""

    inputs: Mapping[str, Array]  # parameters and slots
    weight: Floats
    variables: dict[str, Maybe] = field(default_factory=dict)
    limits: dict[str, Floats] = field(default_factory=dict)


def written(column: Array, rows: Indices, value: Array) -> Array:
    """A copy of a column with some rows replaced."""
    result = column.copy(order="F")
    result[slice(None) if len(rows) == len(column) else rows] = value
    return result


class Selection:
    """Some rows, in ascending order. This is the vocabulary's `Actors`."""

    def __init__(self, moment: Moment, task: Task, rows: Indices, site: int = 0) -> None:
        self.moment, self.task, self.ids, self.site = moment, task, rows, site
        self.count = len(rows)
        timing = moment.view.cast.shot.timing
        self.dt = timing.dt
        self.time = moment.view.world.tick * timing.dt
        self.frame = timing.start + moment.view.index
        self._gathered: dict[int, tuple[Array, Array]] = {}
        self._neighbourhoods: dict[tuple[int, float, float], Neighbourhood] = {}

    def only(self, mask: Mask | None) -> "Selection":
        if mask is None or mask.all():
            return self
        return Selection(self.moment, self.task, self.ids[self.full(mask)], self.site)

    def full(self, array: Array) -> Array:
        """An array with one row per selected actor, given that or a single row."""
        if len(array) == self.count:
            return array
        result = np.empty((self.count, *array.shape[1:]), array.dtype, order="F")
        result[:] = array
        return result

    def gather(self, column: Array) -> Array:
        """The selected rows of a column. One that is the same for all stays a single row."""
        if len(column) == self.count or len(column) == 1:
            return column
        if id(column) not in self._gathered:
            self._gathered[id(column)] = column, take(column, self.ids)
        return self._gathered[id(column)][1]

    def fail(self, origin: Origin, culprits: Mask, message: str) -> NoReturn:
        name = self.moment.view.cast.names[self.ids[np.argmax(culprits)]]
        raise BehaviorError(origin, f"On frame {self.frame:g}, for '{name}', {message}")

    def __getitem__(self, attribute: str) -> Array:
        return self.gather(self.task.limits.get(attribute, self.moment.columns[attribute]))

    @property
    def position(self) -> Vectors:
        return self["position"]

    @property
    def velocity(self) -> Vectors:
        return self["velocity"]

    @property
    def heading(self) -> Vectors:
        return self["heading"]

    @cached_property
    def speed(self) -> Floats:
        return v.length(self.velocity)

    @property
    def planar(self) -> Mask:
        result: Mask = self["planar"] | (self["ground"] >= 0)
        return result

    def seen(self, attribute: str, ids: Indices | None = None) -> Array:
        column = self.moment.view.things(attribute)
        return column if ids is None else take(column, ids)

    def keys(self, stream: Floats | None = None, *, lasting: bool = False) -> Array:
        own = self.gather(self.moment.view.cast.keys)
        keys = chance.combine(own, self.site)
        if stream is not None and stream.any():
            named = chance.combine(own, np.ascontiguousarray(stream, float).view(np.uint64))
            keys = np.where(stream != 0, named, keys)
        if lasting or self.moment.at_birth:
            return keys
        return chance.combine(keys, self.moment.view.world.tick)

    def recall(self) -> Floats:
        column = self.moment.view.world.memory.get(self.site)
        return np.full(self.count, np.nan) if column is None else self.gather(column)

    def remember(self, value: Floats) -> None:
        column = self.moment.memory.get(self.site, np.full(self.moment.count, np.nan))
        self.moment.memory[self.site] = written(column, self.ids, value)

    def nearest(self, group: Group) -> Indices:
        assert isinstance(group, GroupView)
        return group.nearest(self.position, self.ids)

    def neighbours(self, group: Group, radius: Floats, angle: Floats) -> Neighbourhood:
        assert isinstance(group, GroupView)
        widest, narrowest = float(radius.max()), float(angle.min())
        alike = radius.min() == widest and angle.max() == narrowest
        key = id(group), widest, narrowest
        if alike and key in self._neighbourhoods:
            return self._neighbourhoods[key]
        pairs, sides = self._candidates(group, widest)
        if narrowest < 360 or not alike:
            sides = tuple(self._seen_by(side, pairs, radius, angle, alike=alike) for side in sides)
        found = Neighbourhood(self.count, pairs.offset, pairs.distance, sides)
        if alike:
            self._neighbourhoods[key] = found
        return found

    def _seen_by(
        self, side: Side, pairs: Pairs, radius: Floats, angle: Floats, *, alike: bool
    ) -> Side:
        """A side without the pairs that are beyond the asker's own radius or behind its back."""

        def per_pair(values: Array) -> Array:
            return values.astype(np.float32).take(side.askers, mode="clip")

        ahead = sum(
            per_pair(side.sign * self.heading[:, axis]) * pairs.offset[:, axis] for axis in range(3)
        )
        edge = np.cos(np.radians(angle[:1] / 2 if alike else angle / 2)) - 1e-5
        unseen = ahead < (edge.astype(np.float32) if alike else per_pair(edge)) * pairs.distance
        if not alike:
            unseen |= pairs.distance >= per_pair(radius)
        return Side(np.maximum(side.askers, unseen * self.count), side.others, side.sign)

    def _candidates(self, group: GroupView, radius: float) -> tuple[Pairs, tuple[Side, ...]]:
        members = group.members
        everyone = len(members) == self.count and np.array_equal(members, self.ids)
        if not everyone and not (
            3 * self.count > len(members) and np.isin(self.ids, members).all()
        ):
            pairs = pairs_between(self.seen("position", self.ids), group.positions, radius)
            others = members.take(pairs.second)
            askers = np.where(self.ids.take(pairs.first) == others, self.count, pairs.first)
            return pairs, (Side(askers, others, 1),)
        pairs = group.pairs(radius)
        askers_by_end = things_by_end = [pairs.first, pairs.second]
        if members[-1] != len(members) - 1:
            things_by_end = [members.take(end) for end in things_by_end]
        if not everyone:
            asker = np.full(len(members), self.count)
            asker[members.searchsorted(self.ids)] = np.arange(self.count)
            askers_by_end = [asker.take(end) for end in askers_by_end]
        return pairs, tuple(map(Side, askers_by_end, reversed(things_by_end), (1, -1)))
