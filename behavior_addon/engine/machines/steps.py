"""A machine's macro-step: each event since the last one, and all that follows from it."""

from collections import deque

import numpy as np

from ...space.arrays import Indices, Mask
from ...vocabulary.context import Maybe
from ..tasks import Firing
from ..threads.events import TICK
from ..threads.scheduler import MAX_EVENTS, Scheduler
from .changes import Changes
from .runs import STARTED, MachineRun
from .triggers import passing

MAX_REPEATS = 100
_MISSED = ".missed"  # how many of the table's unheard events came before a row was created


class MacroStep:
    def __init__(self, run: MachineRun, scheduler: Scheduler) -> None:
        self._run, self._scheduler, self._changes = run, scheduler, Changes(run, scheduler)
        self._machine, size = run.machine, len(run.table.counter)
        self._owner = run.machine.handle.owner
        self._used = np.zeros((size, len(run.machine.triggers)), bool, order="F")
        run.task.draws = self._draws = np.zeros(size, np.intp)
        self._repeats = np.zeros(size, np.intp)  # since the last event from outside
        self._events = 0
        self._awake: Mask = run.live & ~scheduler.blocked(self._owner, TICK, np.arange(size))

    def take(self) -> None:
        """A slow machine starts, stops and pauses at once, and does the rest when it decides."""
        run, chart, counter = self._run, self._machine.chart, self._run.table.counter
        earlier = len(run.table.unheard)
        run.keep_the_unheard()
        if run.decides:
            run.bits[:, run.layout.started.start : run.layout.paused] = False
        under_way = run.bits[:, 0] & run.present
        if len(stopping := np.flatnonzero(under_way & (counter != STARTED))):
            self._changes.follow(stopping, chart.stop)
        self._changes.tell_of_pauses(under_way)
        for state in self._machine.states if run.decides else ():
            if state.signals and (rows := self._awake & run.bits[:, state.node.index]).any():
                state.signals.run(run.select(np.flatnonzero(rows)))
        if len(slots := np.flatnonzero(starting := self._awake & (counter == 0))):
            counter[slots] = STARTED
            if earlier and not run.is_world:
                created = run.moment.view.cast.created[slots]
                run.select(slots).keep(_MISSED, Maybe(earlier * created))
            self._changes.follow(slots, chart.start)
            self._complete(starting, hears=run.decides)
        if run.decides:
            self._decide()

    def _decide(self) -> None:
        table = self._run.table
        outside, table.unheard, missed = table.unheard, (), table.variables.pop(_MISSED, None)
        for at, firing in enumerate(outside):
            self._repeats[:] = 0
            among = self._awake if missed is None else self._awake & (missed.data <= at)
            self._complete(self._microstep(among, firing))
        self._complete(self._awake)

    def _complete(self, moved: Mask, *, hears: bool = True) -> None:
        """Take transitions that need no event, and each event raised on the way, to the end."""
        inside: deque[Firing] = deque()
        while True:
            while moved.any():
                moved = self._microstep(moved, None)
            self._scheduler.settle()
            inside += self._run.news() if hears else ()
            if not inside:
                return
            moved = self._microstep(self._awake, inside.popleft())

    def _microstep(self, among: Mask, firing: Firing | None) -> Mask:
        """Gives the rows that took a transition."""
        run, triggers = self._run, self._machine.triggers
        among, self._events = among & (run.table.counter == STARTED), self._events + bool(firing)
        enabled = np.zeros((len(among), len(triggers)), bool, order="F")
        for at, trigger in enumerate(triggers):
            if all(x.event != firing.number for x in trigger.events) if firing else trigger.events:
                continue
            rows = among & run.bits[:, trigger.arrow.source.index]
            if firing is None and not self._machine.chart.scxml:
                rows &= ~self._used[:, at]
            if len(slots := np.flatnonzero(rows)):
                enabled[passing(run, trigger, slots, firing, self._events), at] = True
        moved = np.zeros(len(among), bool)
        if len(slots := np.flatnonzero(enabled.any(axis=1))):
            self._draws[slots] += 1
            step = self._machine.chart.step
            taken = self._changes.follow(slots, step, enabled[slots], self._blocked(slots))
            self._used[slots] |= taken
            moved[slots] = taken.any(axis=1)
            self._repeats += moved
            self._refuse_circles(
                slots, taken, MAX_EVENTS if firing else MAX_REPEATS + len(triggers)
            )
        return moved

    def _blocked(self, slots: Indices) -> Mask:
        """(slots, states), or with no columns if no thread ever blocks one."""
        names = [node.name for node in self._machine.chart.nodes]
        if not any(self._scheduler.can_block(self._owner, name) for name in names):
            return np.zeros((len(slots), 0), bool)
        return np.column_stack([self._scheduler.blocked(self._owner, x, slots) for x in names])

    def _refuse_circles(self, slots: Indices, taken: Mask, most: int) -> None:
        if (looping := (self._repeats[slots] > most) & taken.any(axis=1)).any():
            line = self._machine.triggers[taken[looping.argmax()].argmax()].arrow.line
            message = "transitions go round and round in one tick. Add 'after 0.1 s' to one."
            self._run.select(slots).fail(line.origin, looping, message)
