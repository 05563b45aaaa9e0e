"""One machine during one tick: its macro-step."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields

import numpy as np

from ...model.statements import OTHER, WORLD
from ...space import chance
from ...space.arrays import Floats, Indices, Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..moment import Moment
from ..names import stored
from ..parts import Part
from ..selection import Selection, WorldSelection
from ..tasks import Firing, Task, written
from ..threads.events import TICK, Reference, Via
from ..threads.references import groups_of
from ..threads.scheduler import MAX_EVENTS, Scheduler
from ..values import holds
from .chart import Plan
from .states import CompiledMachine, CompiledState, Trigger
from .status import BITS

MAX_REPEATS = 100
_RUNNING = 1  # a machine's counter, once it has started
_ZERO, _TRUE = Maybe(np.zeros(1)), Maybe(np.ones(1, bool))


class Stepper:
    def __init__(
        self, machine: CompiledMachine, moment: Moment, part: Part, weight: Floats
    ) -> None:
        self.machine, self.moment, handle = machine, moment, machine.handle
        self.table, self._layout = moment.tables[handle.index], machine.chart.layout
        self.is_world, index = handle.owner == WORLD, moment.view.index
        inputs = part.world_inputs(index) if self.is_world else part.inputs(index)
        self.task = Task(inputs, weight, len(self.table.counter), self.table.variables)
        self.task.period = machine.period
        self.decides = moment.view.world.tick % machine.period == 0
        # Changed in place from here on, and read by index, never through a selection's cache.
        self.bits: Mask = self.table.variables[BITS].data.copy(order="F")
        self.table.variables[BITS] = Maybe(self.bits)
        self._present = np.ones(1, bool) if self.is_world else moment.columns[".present"]
        self.live: Mask = handle.runs_for & (
            part.is_on(index) if self.is_world else (weight > 0) & self._present
        )
        if machine.guard is not None and self.live.any():
            me = self.select(np.flatnonzero(self.live))
            self.live[me.slots] = holds(machine.guard.run(me))
        self.bits[:, self._layout.paused] = ~self.live
        self._cursor = 0  # in the moment's overheard events
        self._listens = {x.event for trigger in machine.triggers for x in trigger.events}

    def select(self, slots: Indices) -> Selection:
        if self.is_world:
            return WorldSelection.of(self.moment, self.task)
        return Selection(self.moment, self.task, slots)

    def holding(self, state: CompiledState) -> Mask:
        """Where a state's threads may run."""
        result: Mask = self.bits[:, state.node.index] & self.live
        return result

    def _news(self) -> list[Firing]:
        found, self._cursor = self.moment.overheard[self._cursor :], len(self.moment.overheard)
        return [firing for firing in found if firing.number in self._listens]

    def keep_the_unheard(self) -> None:
        self.table.unheard = (*self.table.unheard, *self._news())

    def step(self, scheduler: Scheduler) -> None:
        if not self.decides:
            return
        self._scheduler, counter = scheduler, self.table.counter
        outside, self.table.unheard = [*self.table.unheard, *self._news()], ()
        self.bits[:, self._layout.started.start : self._layout.paused] = False
        self._used = np.zeros((len(self.machine.triggers), len(counter)), bool)
        self.task.draws = self._draws = np.zeros(len(counter), np.intp)
        chart, everyone = self.machine.chart, np.arange(len(counter))
        self._follow(
            np.flatnonzero(self.bits[:, 0] & (counter != _RUNNING) & self._present), chart.stop
        )
        self._awake = self.live & ~scheduler.blocked(self.machine.handle.owner, TICK, everyone)
        for state in (state for state in self.machine.states if state.signals):
            if state.signals and (rows := self._awake & self.bits[:, state.node.index]).any():
                state.signals.run(self.select(np.flatnonzero(rows)))
        if (starting := self._awake & (counter == 0)).any():
            counter[starting] = _RUNNING
            self._follow(np.flatnonzero(starting), chart.start)
            self._complete(starting)
        for firing in outside:
            self._complete(self._microstep(self._awake, firing))
        self._complete(self._awake)

    def _complete(self, moved: Mask) -> None:
        """Take transitions that need no event, and each event raised on the way, to the end."""
        inside: deque[Firing] = deque()
        while True:
            while moved.any():
                moved = self._microstep(moved, None)
            self._scheduler.settle()
            inside += self._news()
            if not inside:
                return
            moved = self._microstep(self._awake, inside.popleft())

    def _microstep(self, among: Mask, firing: Firing | None) -> Mask:
        """Gives the rows that took a transition."""
        triggers, among = self.machine.triggers, among & (self.table.counter == _RUNNING)
        enabled = np.zeros((len(among), len(triggers)), bool, order="F")
        for at, trigger in enumerate(triggers):
            events = [x for x in trigger.events if firing and x.event == firing.number]
            if not events and (firing or trigger.events):
                continue
            rows = among & self.bits[:, trigger.arrow.source.index]
            if firing is None and not self.machine.chart.scxml:
                rows &= ~self._used[at]
            if len(slots := np.flatnonzero(rows)):
                enabled[self._passing(trigger, self.select(slots), events, firing), at] = True
        moved = np.asarray(enabled.any(axis=1))
        if len(slots := np.flatnonzero(moved)):
            self._draws[slots] += 1
            most = MAX_REPEATS + len(triggers) if firing is None else MAX_EVENTS
            if (looping := self._draws[slots] > most).any():
                origin = triggers[enabled[slots[looping.argmax()]].argmax()].arrow.line.origin
                message = "transitions go round and round in one tick. Add 'after 0.1 s' to one."
                self.select(slots).fail(origin, looping, message)
            self._follow(slots, self.machine.chart.step, enabled[slots])
        return moved

    def _passing(
        self, trigger: Trigger, me: Selection, events: Sequence[Reference], firing: Firing | None
    ) -> Indices:
        """The slots for which all of a transition's triggers hold."""
        for mask in self._tests(trigger, events, firing):
            if not (passes := mask(me)).any():
                return me.slots[:0]
            me = me.only(passes)
        return me.slots

    def _tests(
        self, trigger: Trigger, events: Sequence[Reference], firing: Firing | None
    ) -> Iterator[Callable[[Selection], Mask]]:
        state = self.machine.states[trigger.arrow.source.index]
        clock, deadline, condition, odds = (
            state.clock,
            trigger.deadline,
            trigger.condition,
            trigger.chance,
        )
        owner = self.machine.handle.owner
        if firing is not None:
            yield lambda me: np.any([self._hears(me, each, firing) for each in events], axis=0)
        elif deadline or odds:
            # Time must pass in a state before time can end it.
            yield lambda me: ~self.bits[me.slots, self._layout.started.start + state.node.index]
        if deadline is not None and clock is not None:
            yield lambda me: clock.read(me).data >= deadline.read(me).data - 1e-9
        if condition is not None:
            yield lambda me: holds(condition.run(me))
        if odds is not None:

            def lucky(me: Selection) -> Mask:
                data, present = odds.run(me)
                me.site, self.task.draws = trigger.site, None if firing is None else self._draws
                draw, self.task.draws = (
                    chance.uniform(me.keys(), self._cursor if firing else 0),
                    self._draws,
                )
                return holds(Maybe(draw < (data if firing else -np.expm1(-data * me.dt)), present))

            yield lucky
        for name in (name for name in trigger.enters if self._scheduler.can_block(owner, name)):
            yield lambda me, name=name: ~self._scheduler.blocked(owner, name, me.slots)  # type: ignore[misc]

    def _hears(self, me: Selection, reference: Reference, firing: Firing) -> Mask:
        if firing.first is None or reference.via is Via.WHOLE:
            return np.ones(me.count, bool)
        others = np.full(me.count, -1)
        if reference.via is Via.GROUP:
            for rows, members in groups_of(me, reference):
                others[rows] = next(iter(firing.first[np.isin(firing.first, members)]), -1)
        else:
            partner = np.full(self.moment.count + len(self.moment.view.cast.props), -1)
            if firing.second is not None:
                partner[firing.second] = firing.first
            partner[firing.first] = firing.first if firing.second is None else firing.second
            others = partner[me.ids]
        if reference.via is not Via.SELF and (others >= 0).any():
            me.only(others >= 0).keep(stored(OTHER, Kind.THING), Maybe(others[others >= 0]))
        return others >= 0

    def _follow(
        self, slots: Indices, planner: Callable[[Mask], Plan], enabled: Mask | None = None
    ) -> None:
        """Plan once for each distinct configuration, then do each part for all its rows."""
        if not len(slots):
            return
        keys = self.bits[slots, : self._layout.key]
        keys = np.ascontiguousarray(keys if enabled is None else np.hstack([keys, enabled]))
        packed = np.packbits(keys, axis=1)
        _, examples, which = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
        )
        plans = [planner(keys[at]) for at in examples]
        plan = Plan(*(np.array([getattr(x, part.name) for x in plans]) for part in fields(Plan)))
        states, layout = self.machine.states, self._layout

        def rows(masks: Mask, at: int) -> Indices:
            return slots[masks[which, at]] if masks[:, at].any() else slots[:0]

        for at in reversed(np.flatnonzero((plan.aborts | plan.suspends).any(axis=0)).tolist()):
            self._leave(states[at], rows(plan.aborts, at), rows(plan.suspends, at))
        self.bits[slots, layout.suspended.stop : layout.key] = plan.memory[which]
        for at in np.flatnonzero(plan.taken.any(axis=0)).tolist():
            self._take(at, self.select(rows(plan.taken, at)))
        for at in np.flatnonzero((plan.starts | plan.resumes).any(axis=0)).tolist():
            self._enter(states[at], rows(plan.starts, at), rows(plan.resumes, at))

    def _leave(self, state: CompiledState, aborting: Indices, suspending: Indices) -> None:
        at, layout = state.node.index, self._layout
        for hook, slots in (("exit", aborting), ("suspend", suspending)):
            if len(slots) and hook in state.hooks:
                state.hooks[hook](self.select(slots))
            self.bits[slots, at] = False
            self.bits[slots, layout.suspended.start + at] = hook == "suspend"
        self.bits[aborting, layout.aborted.start + at] = True
        for handle in state.threads:
            table = self.moment.tables[handle.index]
            table.stop(aborting if table.ends is None else np.isin(table.ends[0], aborting))
            self._scheduler.runs[handle.index].hold(self.holding(state))

    def _take(self, at: int, me: Selection) -> None:
        trigger, columns = self.machine.triggers[at], self.moment.columns
        self._used[at, me.slots] = True
        trigger.body(me)
        if trigger.blend is not None:
            data, present = trigger.blend.run(me)
            time = data if present is None else data * present
            own_way = me[".velocity"] / np.maximum(me["time_scale"], 1e-9)[:, None]
            values = {"time": time, "left": time, "way": own_way, "velocity": me.velocity}
            for name, value in values.items():
                columns[f".blend {name}"] = written(columns[f".blend {name}"], me.ids, value)

    def _enter(self, state: CompiledState, starting: Indices, resuming: Indices) -> None:
        at, layout = state.node.index, self._layout
        for hook, slots in (("entry", starting), ("resume", resuming)):
            if not len(slots):
                continue
            me = self.select(slots)
            self.bits[slots, at], self.bits[slots, layout.suspended.start + at] = True, False
            for output in state.outputs.values():
                output.clear(me)
            if hook == "entry":
                self._start(state, me)
            for handle in state.threads:
                self._scheduler.runs[handle.index].hold(self.holding(state))
            if state.signals is not None:
                state.signals.run(me)
            if hook in state.hooks:
                state.hooks[hook](me)
            if at:
                self._scheduler.announce(
                    self.machine.handle.owner, state.node.name, slots, state.node.origin
                )

    def _start(self, state: CompiledState, me: Selection) -> None:
        self.bits[me.slots, self._layout.started.start + state.node.index] = True
        if state.clock is not None:
            state.clock.write(me, _ZERO)
        for cell, value, kept in state.resets:
            unset = ~me.full(cell.read(me).present) if kept else np.ones(1, bool)  # type: ignore[arg-type]
            if unset.any():
                cell.write(some := me.only(unset), value.run(some))
        for age in state.ages:
            me.keep(age, _ZERO)
        if state.ages:
            self.machine.statuses.busy[state.node].write(me, _TRUE)
        if state.signals is not None:
            state.signals.restart(me)
        for handle in state.threads:
            table = self.moment.tables[handle.index]
            slots = me.slots[handle.runs_for[me.slots]]
            if not getattr(handle.item, "idle", False):
                table.start(
                    slots if table.ends is None else np.flatnonzero(np.isin(table.ends[0], slots))
                )
