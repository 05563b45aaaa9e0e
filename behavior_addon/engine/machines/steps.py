"""A machine's macro-step: each event since the last one, and all that follows from it."""

from collections import Counter, deque
from collections.abc import Callable
from functools import reduce

import numpy as np

from ...space.arrays import Indices, Mask
from ...vocabulary.context import Maybe
from ..tasks import Firing
from ..threads.events import TICK
from ..threads.scheduler import MAX_EVENTS, Scheduler
from .changes import Changes
from .chart import Plan
from .runs import STARTED, MachineRun
from .triggers import passing

MAX_REPEATS = 100
_MOST_PLANS = 50_000
_MISSED = ".missed"  # how many of the table's unheard events came before a row was created


class MacroStep:
    def __init__(self, run: MachineRun, scheduler: Scheduler) -> None:
        self._run, self._scheduler, self._changes = run, scheduler, Changes(run, scheduler)
        self._machine, size = run.machine, len(run.table.counter)
        self._owner = run.machine.handle.owner
        self._used: dict[int, Indices] = {}  # by transition, the slots that have taken it
        run.task.draws = self._draws = np.zeros(size, np.int16)
        self._repeats = Counter[int]()  # by transition, since the last event from outside
        self._events = 0
        self._awake: Mask = run.live & ~scheduler.blocked(self._owner, TICK, run.machine.slots)

    def take(self) -> None:
        """A slow machine starts, stops and pauses at once, and does the rest when it decides."""
        run, chart, counter = self._run, self._machine.chart, self._run.table.counter
        earlier = len(run.table.unheard)
        run.keep_the_unheard()
        if run.decides:
            run.table.moves = ()
        under_way = run.bits[:, 0] & run.present
        if len(stopping := np.flatnonzero(under_way & (counter != STARTED))):
            self._follow_all(stopping, chart.stop)
        self._changes.tell_of_pauses(under_way)
        for state in self._machine.states if run.decides else ():
            if state.signals and (rows := self._awake & run.bits[:, state.node.index]).any():
                state.signals.run(run.select(np.flatnonzero(rows)))
        if len(slots := np.flatnonzero(starting := self._awake & (counter == 0))):
            counter[slots] = STARTED
            if earlier and not run.is_world:
                created = run.moment.view.cast.created[slots]
                run.select(slots).keep(_MISSED, Maybe(earlier * created))
            self._follow_all(slots, chart.start)
            self._complete(starting, hears=run.decides)
        if run.decides:
            self._decide()

    def _decide(self) -> None:
        table = self._run.table
        outside, table.unheard, missed = table.unheard, (), table.variables.pop(_MISSED, None)
        for at, firing in enumerate(outside):
            self._repeats.clear()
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
        enabled: dict[int, Mask] = {}
        for at, trigger in enumerate(triggers):
            if all(x.event != firing.number for x in trigger.events) if firing else trigger.events:
                continue
            rows = among & run.bits[:, trigger.arrow.source.index]
            if firing is None and at in self._used and not self._machine.chart.scxml:
                rows[self._used[at]] = False
            if np.count_nonzero(rows) and np.count_nonzero(
                rows := passing(run, trigger, rows, firing, self._events)
            ):
                enabled[at] = rows
        moved = np.zeros(len(among), bool)
        for at, slots in self._follow(enabled).items() if enabled else ():
            self._used[at] = np.concatenate([self._used[at], slots]) if at in self._used else slots
            moved[slots] = True
            self._repeats[at] += 1
            self._refuse_circles(at, slots, MAX_EVENTS if firing else MAX_REPEATS)
        return moved

    def _follow(self, enabled: dict[int, Mask]) -> dict[int, Indices]:
        run, chart = self._run, self._machine.chart
        slots = np.flatnonzero(reduce(np.logical_or, enabled.values()))
        self._draws[slots] += 1
        keys = run.fingerprints.take(slots)
        blocked = {
            node.index: self._scheduler.blocked(self._owner, node.name, run.machine.slots)
            for node in chart.nodes
            if self._scheduler.can_block(self._owner, node.name)
        }
        for marks, masks in zip(self._machine.marks, (enabled, blocked), strict=True):
            for at, mask in masks.items():
                keys ^= mask.take(slots) * marks[at]
        if len(chart.plans) > _MOST_PLANS:
            chart.plans.clear()

        def planner(key: int, slot: int) -> Plan:
            if key not in chart.plans:
                arrows, states = ([at for at in x if x[at][slot]] for x in (enabled, blocked))
                chart.plans[key] = chart.step(run.bits[slot], arrows, set(states))
            return chart.plans[key]

        return self._changes.follow(slots, keys, planner)

    def _follow_all(self, slots: Indices, plan: Callable[[Mask], Plan]) -> None:
        run = self._run
        self._changes.follow(slots, run.fingerprints[slots], lambda _, slot: plan(run.bits[slot]))

    def _refuse_circles(self, transition: int, slots: Indices, most: int) -> None:
        if self._repeats[transition] > most:
            message = "transitions go round and round in one tick. Add 'after 0.1 s' to one."
            origin = self._machine.triggers[transition].arrow.line.origin
            self._run.select(np.sort(slots)).fail(origin, np.ones(1, bool), message)
