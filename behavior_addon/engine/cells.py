"""Named values that live in a machine's or a signal network's table, and that others can read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..space.arrays import Mask
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Parameter
from .selection import Selection
from .tasks import store
from .values import Compiled, blank, both


@dataclass(frozen=True)
class Cell:
    table: int
    key: str
    type: Parameter
    of_world: bool = False
    read_only: str = ""  # if so, what to do instead
    gate: Callable[[Selection], Mask] | None = None  # where it can be present at all

    def read(self, me: Selection) -> Maybe:
        stored = me.moment.tables[self.table].variables.get(self.key)
        if stored is None:
            return Maybe(blank(self.type.kind, 1), np.zeros(1, bool))
        present = None if stored.present is None else me.gather(stored.present)
        return Maybe(me.gather(stored.data), both(present, self.gate(me) if self.gate else None))

    def write(self, me: Selection, value: Maybe) -> None:
        if me.moment.witness is not None:
            me.moment.witness.wrote(self, me, value)
        table = me.moment.tables[self.table]
        store(
            table.variables,
            self.key,
            len(table.counter),
            me.slots if self.of_world else me.ids,
            value,
        )

    def clear(self, me: Selection) -> None:
        if self.key in me.moment.tables[self.table].variables:
            self.write(me, Maybe(blank(self.type.kind, 1), np.zeros(1, bool)))

    @property
    def value(self) -> Compiled:
        return Compiled(self.type.kind, self.read)


@dataclass(frozen=True)
class StateView:
    """What any line can ask of a state or relation. Its cells are filled in as that is compiled."""

    of_world: bool
    cells: dict[str, Cell]
    questions: Mapping[str, Compiled]  # status, active and ended
