"""One machine during one tick: its rows, their configurations, and the events that await them."""

from functools import cached_property

import numpy as np

from ...model.statements import WORLD
from ...space.arrays import Floats, Indices, Mask
from ...vocabulary.context import Maybe
from ..moment import Moment
from ..parts import Part
from ..selection import Selection, WorldSelection
from ..tasks import Firing, Task
from ..threads.events import Via
from ..values import holds
from .compiled import CompiledMachine
from .states import CompiledState
from .status import BITS, FINGERPRINT

STARTED = 1  # a machine's counter, once it is under way


class MachineRun:
    def __init__(
        self, machine: CompiledMachine, moment: Moment, part: Part, weight: Floats
    ) -> None:
        self.machine, self.moment, handle = machine, moment, machine.handle
        self.table, self.layout = moment.tables[handle.index], machine.chart.layout
        self.is_world, index = handle.owner == WORLD, moment.view.index
        inputs = part.settings(moment.view, of_world=self.is_world)
        weight = moment.directions.weight(machine.item.name, weight)
        self.task = Task(inputs, weight, len(self.table.counter), self.table.variables)
        self.task.period = machine.period
        self.decides = moment.view.world.tick % machine.period == 0
        # Changed in place from here on, and read by index, never through a selection's cache.
        self.bits: Mask = self.table.variables[BITS].data.copy(order="F")
        self.table.variables[BITS] = Maybe(self.bits)
        self.fingerprints = self.table.variables[FINGERPRINT].data.copy()
        self.table.variables[FINGERPRINT] = Maybe(self.fingerprints)
        self.present: Mask = np.ones(1, bool) if self.is_world else moment.columns[".present"]
        is_on = part.is_on(index) if self.is_world else weight > 0
        self._may_run: Mask = handle.runs_for & self.present & is_on
        if machine.guard is not None and self._may_run.any():
            me = self.select(np.flatnonzero(self._may_run))
            self._may_run[me.slots] = holds(machine.guard.run(me))
        self.was_live: Mask = ~self.bits[:, self.layout.paused]
        self.take_holds(after_step=False)
        self._cursor = 0  # in the moment's overheard events
        references = [each for trigger in machine.triggers for each in trigger.events]
        self._listens = {each.event for each in references}
        self._one_by_one = {x.event for x in references if x.via in (Via.GROUP, Via.WHOLE)}

    def take_holds(self, *, after_step: bool) -> None:
        """Pause where it is suspended. Its step has told its states of any pause before that."""
        if after_step:
            self.was_live = self.live
        suspended = self.table.suspended()
        self.live: Mask = self._may_run if suspended is None else self._may_run & ~suspended
        self.bits[:, self.layout.paused] = ~self.live

    def select(self, slots: Indices) -> Selection:
        if self.is_world:
            return WorldSelection.of(self.moment, self.task)
        return Selection(self.moment, self.task, slots)

    @cached_property
    def everyone(self) -> Selection:
        return self.select(self.machine.slots)

    def holding(self, state: CompiledState) -> Mask:
        """Where a state is active, and not suspended with the whole machine."""
        result: Mask = self.bits[:, state.node.index] & self.live
        return result

    def news(self) -> list[Firing]:
        """Its events since it last asked. No row can hear two in one of these."""
        found, self._cursor = self.moment.overheard[self._cursor :], len(self.moment.overheard)
        news = []
        for each in (each for each in found if each.number in self._listens):
            if each.first is None or each.number not in self._one_by_one:
                news.append(each)
                continue
            for one in (slice(at, at + 1) for at in range(len(each.first))):
                second = None if each.second is None else each.second[one]
                news.append(Firing(each.event, each.first[one], second, each.number))
        return news

    def keep_the_unheard(self) -> None:
        self.table.unheard = (*self.table.unheard, *self.news())
