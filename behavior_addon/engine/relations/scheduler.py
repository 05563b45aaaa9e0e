"""All of a tick's relations: one pass for their statuses, and then their responses."""

from collections.abc import Sequence

import numpy as np

from ...model import statements as st
from ...space.arrays import Floats, Mask
from ...vocabulary.context import Maybe
from ..compiler import Program
from ..machines.changes import Changes
from ..machines.runs import MachineRun
from ..moment import Moment
from ..selection import Selection
from ..tasks import HELD, Task
from ..threads.events import TICK
from ..threads.scheduler import Scheduler
from ..values import holds
from . import status
from .runs import Pressure, RelationRun
from .wiring import Gate


class RelationScheduler:
    def __init__(
        self,
        program: Program,
        moment: Moment,
        weights: Sequence[Floats],
        machines: Sequence[MachineRun],
        scheduler: Scheduler,
    ) -> None:
        self._program, self._moment, self._weights = program, moment, weights
        self._scheduler, self._rows = scheduler, np.arange(moment.count)
        self.arbitrated: dict[str, Mask] = {}  # by aspect, once the relations have responded
        self._machines = {run.machine.handle.index: run for run in machines}
        self.runs = {
            x.handle.index: RelationRun(
                x, moment, program.parts[x.handle.part], weights[x.handle.part]
            )
            for x in program.relations_in_turn
        }

    def decide(self) -> None:
        """Each relation in turn senses, takes its status, and issues its controls."""
        if self.runs:
            frozen = self._scheduler.blocked("", TICK, self._rows)
            for run in self.runs.values():
                began = np.flatnonzero(run.decide(self._pressure(run, frozen), self.is_open))
                if len(began):
                    item = run.relation.item
                    self._scheduler.announce("", item.name, began, item.origin)
            controlled = {target for _, target in self._program.wiring.controls}
            for run in (run for table, run in self.runs.items() if table in controlled):
                run.show(self._pressure(run, frozen))
                run.table.variables.pop(status.ORDERED, None)
                run.table.variables.pop(status.ISSUER, None)
            self._scheduler.settle()
        self.hold_the_rest(after_step=True)

    def _pressure(self, run: RelationRun, frozen: Mask) -> Pressure:
        suspended, armed, active = (self._held(run.relation.handle.index, x) for x in st.CHANGES)
        suspended = suspended | self._scheduler.blocked("", run.relation.item.name, self._rows)
        return Pressure(suspended, armed, active, frozen)

    def _held(self, table: int, kind: str) -> Mask:
        size = len(self._moment.tables[table].counter)
        result = np.zeros(size, bool)
        for hold in self._program.holds.get((table, kind), ()):
            result |= np.all([self.is_open(gate, size) for gate in hold.gates], axis=0)
        return result

    def is_open(self, gate: Gate, size: int | None = None) -> Mask:
        if gate.table in self.runs:
            mask = self.runs[gate.table].acting
        elif machine := self._machines.get(gate.table):
            mask = machine.holding(machine.machine.states[gate.at])
        else:
            thread = self._scheduler.runs[gate.table]
            mask = thread.active & (thread.table.counter == gate.at)
        return np.broadcast_to(mask, size or self._moment.count)

    def hold_the_rest(self, *, after_step: bool = False) -> None:
        """Suspend the threads and machines that are held, and the machines that are blocked."""
        scheduler = self._scheduler
        for handle in self._program.holdable:
            table, held = self._moment.tables[handle.index], self._held(handle.index, st.SUSPEND)
            if machine := self._machines.get(handle.index):
                held |= scheduler.blocked(handle.owner, handle.item.name, machine.machine.slots)
            table.variables[HELD] = Maybe(held)
            if machine is None:
                scheduler.runs[handle.index].take_holds()
                continue
            machine.take_holds(after_step=after_step)
            changes = Changes(machine, scheduler)
            for state in machine.machine.states:
                changes.hold_threads(state)
            if after_step:
                changes.tell_of_pauses(machine.bits[:, 0] & machine.present)
        if self._program.holdable:
            scheduler.settle()

    def respond(self, ticked: Mask) -> None:
        """Where an aspect is arbitrated, only the active relation of highest priority responds."""
        runs = sorted(self.runs.values(), key=lambda run: run.relation.handle.index)
        nowhere = np.zeros(self._moment.count, bool)
        arbitrated, chosen = self._arbitrated(), dict.fromkeys(runs, ~nowhere)
        self.arbitrated = arbitrated
        for aspect, actors in arbitrated.items():
            if rivals := [run for run in runs if run.relation.aspect == aspect]:
                winner = np.argmax([run.priorities() for run in rivals], axis=0)
                chosen |= {run: ~actors | (winner == at) for at, run in enumerate(rivals)}
        for run in runs:
            run.respond(ticked, chosen[run], arbitrated.get(run.relation.aspect, nowhere))

    def _arbitrated(self) -> dict[str, Mask]:
        moment, result = self._moment, dict[str, Mask]()
        for each in self._program.arbitrations:
            weight = self._weights[each.part]
            actors = each.members & (weight > 0) & moment.columns[".present"]
            if each.guard is not None and actors.any():
                inputs = self._program.parts[each.part].settings(moment.view)
                me = Selection(moment, Task(inputs, weight, moment.count), np.flatnonzero(actors))
                actors[me.ids] = holds(each.guard.run(me))
            for aspect in each.aspects if actors.any() else ():
                result[aspect] = actors | result.get(aspect, False)
        return result
