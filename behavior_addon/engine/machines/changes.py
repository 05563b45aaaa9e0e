"""Carry out a step's plans: leave states, take transitions and enter states."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from ...space import vectors as v
from ...space.arrays import Indices, Mask
from ...vocabulary.context import Maybe
from ..selection import Selection
from ..tasks import written
from ..threads.scheduler import Scheduler
from .chart import Plan
from .runs import MachineRun
from .states import CompiledState, Trigger

_ZERO, _TRUE = Maybe(np.zeros(1)), Maybe(np.ones(1, bool))


class Changes:
    def __init__(self, run: MachineRun, scheduler: Scheduler) -> None:
        self._run, self._scheduler = run, scheduler

    def follow(self, slots: Indices, planner: Callable[[Mask], Plan], *more: Mask) -> Mask:
        """Plan once for each distinct row of bits, then do each part for all its slots.

        Gives (slots, transitions): which were taken.
        """
        run, states, layout = self._run, self._run.machine.states, self._run.layout
        keys = np.ascontiguousarray(np.hstack([run.bits[slots, : layout.key], *more]))
        packed = np.packbits(keys, axis=1)
        whole_rows = packed.view(f"V{packed.shape[1]}").ravel()
        _, examples, which = np.unique(whole_rows, return_index=True, return_inverse=True)
        plans = [planner(keys[at]) for at in examples]
        plan = Plan(*(np.array([getattr(x, part.name) for x in plans]) for part in fields(Plan)))

        def rows(masks: Mask, at: int) -> Indices:
            return slots[masks[which, at]] if masks[:, at].any() else slots[:0]

        for at in reversed(_used(plan.aborts | plan.suspends)):
            self._leave(states[at], rows(plan.aborts, at), rows(plan.suspends, at))
        run.bits[slots, layout.suspended.stop : layout.key] = plan.memory[which]
        for at in _used(plan.taken):
            self._take(run.machine.triggers[at], run.select(rows(plan.taken, at)))
        for at in _used(plan.starts | plan.resumes):
            self._enter(states[at], rows(plan.starts, at), "entry")
            self._enter(states[at], rows(plan.resumes, at), "resume")
        result: Mask = plan.taken[which]
        return result

    def tell_of_pauses(self, among: Mask) -> None:
        """Run the hooks of states that the whole machine's pause has just suspended or let go."""
        run = self._run
        if not (changed := among & (run.live != run.was_live)).any():
            return
        for hook, rows, order in (("suspend", ~run.live, -1), ("resume", run.live, 1)):
            for state in run.machine.states[::order]:
                if len(slots := np.flatnonzero(changed & rows & run.bits[:, state.node.index])):
                    if state.signals is not None:
                        state.signals.forget_events(run.select(slots))
                    self._hook(state, hook, slots)

    def _hook(self, state: CompiledState, hook: str, slots: Indices) -> None:
        if len(slots) and hook in state.hooks:
            state.hooks[hook](self._run.select(slots))

    def _hold_threads(self, state: CompiledState) -> None:
        for handle in state.threads:
            self._scheduler.runs[handle.index].hold(self._run.holding(state))

    def _leave(self, state: CompiledState, aborting: Indices, suspending: Indices) -> None:
        run, at = self._run, state.node.index
        for hook, slots in (("exit", aborting), ("suspend", suspending)):
            self._hook(state, hook, slots)
            run.bits[slots, at] = False
            run.bits[slots, run.layout.suspended.start + at] = hook == "suspend"
        run.bits[aborting, run.layout.aborted.start + at] = True
        for table in (run.moment.tables[handle.index] for handle in state.threads):
            table.stop(table.slots_of(aborting))
        self._hold_threads(state)

    def _take(self, trigger: Trigger, me: Selection) -> None:
        columns, clock = (
            me.moment.columns,
            self._run.machine.states[trigger.arrow.source.index].clock,
        )
        if trigger.arrow.line.suspend and trigger.deadline and trigger.after and clock:
            # The clock will be as it is now on resuming, so the time has to count again from here.
            data, present = trigger.after.run(me)
            trigger.deadline.write(me, Maybe(clock.read(me).data + data, present))
        trigger.body(me)
        if trigger.blend is not None:
            data, present = trigger.blend.run(me)
            time = data if present is None else data * present
            way = v.scaled(me[".velocity"], 1 / np.maximum(me["time_scale"], 1e-9))
            for name, value in {"time": time, "left": time, "way": way}.items():
                columns[f".blend {name}"] = written(columns[f".blend {name}"], me.ids, value)

    def _enter(self, state: CompiledState, slots: Indices, hook: str) -> None:
        if not len(slots):
            return
        run, node, me = self._run, state.node, self._run.select(slots)
        run.bits[slots, node.index] = True
        run.bits[slots, run.layout.suspended.start + node.index] = False
        for output in state.outputs.values():
            output.clear(me)
        if hook == "entry":
            self._start(state, me)
        self._hold_threads(state)
        if state.signals is not None:
            (state.signals.restart if hook == "entry" else state.signals.forget_events)(me)
            state.signals.run(me)
        self._hook(state, hook, slots)
        if node.parent is not None:
            self._scheduler.announce(run.machine.handle.owner, node.name, slots, node.origin)

    def _start(self, state: CompiledState, me: Selection) -> None:
        run = self._run
        run.bits[me.slots, run.layout.started.start + state.node.index] = True
        if state.clock is not None:
            state.clock.write(me, _ZERO)
        for cell, value, kept in state.resets:
            has = cell.read(me).present if kept else np.zeros(1, bool)
            if has is not None and not has.all():
                cell.write(some := me.only(~has), value.run(some))
        for age in state.ages:
            me.keep(age, _ZERO)
        if state.ages:
            run.machine.statuses.busy[state.node].write(me, _TRUE)
        for handle in (each for each in state.threads if not getattr(each.item, "idle", False)):
            table = run.moment.tables[handle.index]
            table.start(table.slots_of(me.slots[handle.runs_for[me.slots]]))


def _used(masks: Mask) -> list[int]:
    return [int(at) for at in np.flatnonzero(masks.any(axis=0))]
