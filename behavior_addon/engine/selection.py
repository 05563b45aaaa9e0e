"""The actors that a block is running for."""

import math
from typing import NoReturn

import numpy as np

from ..model.problems import BehaviorError, Origin
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors, spread, take
from ..space.grids import Grid
from ..vocabulary.aspects import SPOT, Aspect
from ..vocabulary.context import Group, Maybe, Neighbourhood, Station, Terms
from .moment import Moment
from .neighbourhoods import neighbourhood
from .roads import RoadSense
from .stations import books
from .stations.spots import free, offered
from .tasks import CLOCK, Task, store, written
from .wayfinding import way_to
from .world import GroupView, is_planar


class Selection:
    """Some actors, with the slots of a task that they run in. This is the vocabulary's `Actors`.

    Ids ascend. They may repeat, unless `distinct`; code that writes to actors needs them distinct.
    """

    def __init__(
        self,
        moment: Moment,
        task: Task,
        ids: Indices,
        slots: Indices | None = None,
        *,
        distinct: bool = True,
    ) -> None:
        self.moment, self.task, self.ids, self.distinct = moment, task, ids, distinct
        self.slots = ids if slots is None else slots
        self.count, self.site = len(ids), 0
        self.copies: Indices | None = None  # tells repeats of one actor apart, for chance
        timing = moment.view.cast.shot.timing
        self.time = moment.view.world.tick * timing.dt
        self.frame = timing.start + moment.view.index
        self._gathered: dict[int, tuple[Array, Array]] = {}

    def only(self, mask: Mask | None) -> "Selection":
        if mask is None or mask.all():
            return self
        return self._picked(np.flatnonzero(self.full(mask)), distinct=self.distinct)

    def repeated(self, counts: Indices) -> "Selection":
        """Each actor several times over, with draws of its own for each time."""
        result = self._picked(np.arange(self.count).repeat(counts), distinct=False)
        result.copies = spread(np.zeros_like(counts), counts)
        return result

    def _picked(self, rows: Indices, *, distinct: bool) -> "Selection":
        slots = None if self.slots is self.ids else self.slots[rows]
        result = type(self)(self.moment, self.task, self.ids[rows], slots, distinct=distinct)
        result.site, result.copies = self.site, None if self.copies is None else self.copies[rows]
        return result

    def full(self, array: Array) -> Array:
        """An array with one row per selected actor, given that or a single row."""
        if len(array) == self.count:
            return array
        result = np.empty((self.count, *array.shape[1:]), array.dtype, order="F")
        result[:] = array
        return result

    def gather(self, column: Array) -> Array:
        """The selected rows of a column. One that is the same for all stays a single row."""
        if len(column) == 1 or (len(column) == self.count and self.distinct):
            return column
        if id(column) not in self._gathered:
            self._gathered[id(column)] = column, take(column, self.ids)
        return self._gathered[id(column)][1]

    def in_slots(self, column: Array) -> Array:
        """The selected rows of one of the task's own columns."""
        if self.slots is self.ids:
            return self.gather(column)
        return column if len(column) == 1 else take(column, self.slots)

    def variable(self, key: str) -> Maybe | None:
        if key not in self.task.variables:
            return None
        data, present = self.task.variables[key]
        return Maybe(self.in_slots(data), None if present is None else self.in_slots(present))

    def keep(self, key: str, value: Maybe) -> None:
        store(self.task.variables, key, self.task.slots, self.slots, value)

    def name_of(self, at: int) -> str:
        cast = self.moment.view.cast
        name = f"'{cast.names[self.ids[at]]}'"
        if self.task.partners is None:
            return name
        return f"{name} and '{cast.name_of(self.task.partners[self.slots[at]])}'"

    def fail(self, origin: Origin, culprits: Mask, message: str) -> NoReturn:
        name = self.name_of(int(np.argmax(culprits)))
        raise BehaviorError(origin, f"On frame {math.floor(self.frame)}, for {name}, {message}")

    def __getitem__(self, attribute: str) -> Array:
        column = self.task.limits.get(attribute, self.moment.columns[attribute])
        if len(column) == self.count and self.distinct:
            return column
        return self.full(self.gather(column))

    @property
    def dt(self) -> Floats | float:
        dt = self.moment.dt
        return (dt if isinstance(dt, float) else self.full(self.gather(dt))) * self.task.period

    @property
    def elapsed(self) -> Floats:
        own = self.variable(CLOCK)
        return self[".clock"] if own is None else self.full(own.data)

    @property
    def position(self) -> Vectors:
        return self["position"]

    @property
    def velocity(self) -> Vectors:
        return self["velocity"]

    @property
    def heading(self) -> Vectors:
        return self["heading"]

    @property
    def speed(self) -> Floats:
        return v.length(self.velocity)

    @property
    def planar(self) -> Mask:
        return is_planar(self)

    @property
    def road(self) -> RoadSense:
        return RoadSense(self)

    def seen(self, attribute: str, ids: Indices | None = None) -> Array:
        column = self.moment.view.things(attribute)
        return column if ids is None else take(column, ids)

    def as_seen(self, attribute: str) -> Array:
        """The actors' own attribute, as others see it."""
        return self.seen(attribute, self.ids)

    def about(self, attribute: str, ids: Indices) -> Array:
        """Like `seen`, but a pair thread reads its other end as it is now."""
        frozen, partners = self.seen(attribute, ids), self.task.partners
        if partners is None:
            return frozen
        ids, result = self.full(ids), self.full(frozen).copy(order="F")
        live = (ids == self.in_slots(partners)) & (ids < self.moment.count)
        result[live] = self.moment.columns[attribute][ids[live]]
        return result

    @property
    def identities(self) -> Array:
        return self.full(self.gather(self.moment.view.cast.keys))

    def keys(self, stream: Floats | None = None, *, lasting: bool = False) -> Array:
        own = self.identities
        keys = chance.combine(own, self.site)
        if stream is not None and stream.any():
            named = chance.combine(own, np.ascontiguousarray(stream, float).view(np.uint64))
            keys = np.where(stream != 0, named, keys)
        if lasting or self.moment.at_birth:
            return keys
        if self.task.partners is not None:
            others = self.moment.view.cast.thing_keys[self.in_slots(self.task.partners)]
            keys = chance.combine(keys, others)
        if self.task.draws is not None:
            keys = chance.combine(keys, self.in_slots(self.task.draws))
        if self.copies is not None:
            keys = chance.combine(keys, self.copies)
        return chance.combine(keys, self.moment.view.world.tick)

    def gait_speed(self, gait: str) -> Floats:
        return self.full(self.gather(self.moment.view.cast.ensemble.speeds(gait)))

    def recall(self) -> Floats:
        column = self.moment.view.world.memory.get(self.site)
        return np.full(self.count, np.nan) if column is None else self.gather(column)

    def remember(self, value: Floats) -> None:
        column = self.moment.memory.get(self.site, np.full(self.moment.count, np.nan))
        ids = self.ids
        if not self.distinct:
            ids, first = np.unique(ids, return_index=True)
            value = self.full(value)[first]
        self.moment.memory[self.site] = written(column, ids, value)

    def way_to(self, goal: Vectors | Group, terms: Terms) -> tuple[Vectors, Floats]:
        return way_to(self.moment.view, self, goal, terms)

    @property
    def nobody(self) -> Group:
        return self.moment.view.group(self.moment.view.cast.nobody)

    def station(self, aspect: Aspect) -> Station:
        book = self.moment.view.world.books.get(aspect)
        if book is None or (self.ids < 0).any():
            return books.nowhere(self.count)
        return Station(*(take(column, self.ids) for column in book.station))

    def free_spots(self, spots: Group, spacing: float, *, vertices: bool) -> float:
        view = self.moment.view
        return len(
            free(view.world.books.get(SPOT), offered(view, spots.id, spacing, vertices=vertices))
        )

    def grids(self, field: int) -> list[Grid]:
        return [x.grid for key, x in self.moment.view.world.fields.items() if key.field == field]

    def nearest(self, group: Group) -> Indices:
        assert isinstance(group, GroupView)
        return group.nearest(self.position, self.ids)

    def neighbours(self, group: Group, radius: Floats, angle: Floats) -> Neighbourhood:
        assert isinstance(group, GroupView)
        found = neighbourhood(self, group, radius, angle)
        if self.moment.witness is not None:
            self.moment.witness.saw_neighbours(self, found)
        return found


class WorldSelection(Selection):
    """The one row of a world thread. To sensors, it is a point at the origin with the id -1."""

    def __getitem__(self, attribute: str) -> Array:
        column = self.moment.columns[attribute]
        if attribute == ".everyone":
            return np.full(self.count, self.moment.view.cast.everyone)
        if attribute == ".clock":
            timing = self.moment.view.cast.shot.timing
            return np.full(self.count, self.time - timing.first_tick * timing.dt)
        nothing = -1 if column.dtype.kind == "i" else 0
        return np.full((self.count, *column.shape[1:]), nothing, column.dtype)

    def as_seen(self, attribute: str) -> Array:
        return self[attribute]

    def name_of(self, at: int) -> str:
        return "the world"

    @property
    def dt(self) -> float:
        return self.moment.view.cast.shot.timing.dt * self.task.period

    @property
    def identities(self) -> Array:
        return chance.keys_for(self.moment.view.cast.shot.timing.seed, np.zeros(self.count, int))

    @staticmethod
    def of(moment: Moment, task: Task) -> "WorldSelection":
        return WorldSelection(moment, task, np.full(1, -1), np.zeros(1, np.intp), distinct=False)
