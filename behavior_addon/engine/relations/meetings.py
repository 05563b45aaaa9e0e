"""Responders, each with the sources that it has sensed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...space import chance
from ...space.arrays import Array, Floats, Indices, Mask, least_per_owner, take
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..names import stored
from ..selection import Selection

SOURCE, LEVEL = stored("source", Kind.THING), stored("level", Kind.NUMBER)
MERIT = ".merit"  # a computed priority
RANK = ".rank"  # the highest is the strongest source


class PairSelection(Selection):
    """A responder once for each of its sources. The slots are those of the `Meetings`."""

    def in_slots(self, column: Array) -> Array:
        return column if len(column) == self.count else super().in_slots(column)

    def keys(self, stream: Floats | None = None, *, lasting: bool = False) -> Array:
        keys, sources = super().keys(stream, lasting=lasting), self.variable(SOURCE)
        if lasting or sources is None:
            return keys
        return chance.combine(keys, self.moment.view.cast.thing_keys[sources.data])


@dataclass(frozen=True)
class Meetings:
    """`values` are the variables that a relation's lines read, with a row for each pair."""

    responders: Indices  # ascending
    values: Mapping[str, Maybe]
    _who: dict[int, Mask] = field(default_factory=dict, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.responders)

    def only(self, mask: Mask) -> "Meetings":
        if mask.all():
            return self
        return self.at(np.flatnonzero(mask) if len(mask) == len(self) else self.responders[:0])

    def at(self, rows: Indices) -> "Meetings":
        values = {
            key: Maybe(take(data, rows), None if present is None else present.take(rows))
            for key, (data, present) in self.values.items()
        }
        return Meetings(take(self.responders, rows), values)

    def of(self, actors: Mask) -> "Meetings":
        return self if actors.all() else self.only(actors.take(self.responders))

    def having(self, key: str, data: Array) -> "Meetings":
        return Meetings(self.responders, {**self.values, key: Maybe(data)})

    def who(self, count: int) -> Mask:
        """A relation asks several times on a tick, so the answer is shared: never write to it."""
        if not len(self):  # `NOBODY` outlives every shot
            return np.zeros(count, bool)
        if count not in self._who:
            self._who[count] = np.zeros(count, bool)
            self._who[count][self.responders] = True
        return self._who[count]

    @cached_property
    def one_each(self) -> bool:
        return not (self.responders[1:] == self.responders[:-1]).any()

    @cached_property
    def strongest(self) -> "Meetings":
        if self.one_each:
            return self
        return self.at(least_per_owner(self.responders, -self.values[RANK].data))

    def turns(self) -> Iterator["Meetings"]:
        """No responder is twice in one turn, and its strongest source comes last."""
        if self.one_each:
            yield self
            return
        order = np.lexsort([self.values[RANK].data, self.responders])
        turn = np.arange(len(self)) - self.responders.searchsorted(self.responders)
        by_turn = order[turn.argsort(kind="stable")]
        yield from map(self.at, np.split(by_turn, np.bincount(turn).cumsum()[:-1]))

    def select(self, like: Selection, draw: int = 0) -> Selection:
        task = replace(like.task, slots=len(self), variables=dict(self.values), limits={})
        task.draws, slots = np.array([draw]), np.arange(len(self))
        return PairSelection(like.moment, task, self.responders, slots, distinct=self.one_each)

    @staticmethod
    def joined(parts: Sequence["Meetings"]) -> "Meetings":
        if len(parts := [each for each in parts if len(each)]) < 2:
            return parts[0] if parts else NOBODY

        def column(key: str) -> Maybe:
            found = [each.values[key] for each in parts]
            has = [np.ones(len(x.data), bool) if x.present is None else x.present for x in found]
            return Maybe(np.concatenate([x.data for x in found]), np.concatenate(has))

        responders = np.concatenate([each.responders for each in parts])
        whole = Meetings(responders, {key: column(key) for key in parts[0].values})
        return whole.at(responders.argsort(kind="stable"))


NOBODY = Meetings(np.zeros(0, np.intp), {})
