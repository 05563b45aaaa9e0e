"""Carry out a step's plans: leave states, take transitions and enter states."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ...space import vectors as v
from ...space.arrays import Array, Indices, Mask
from ...vocabulary.context import Maybe
from ..selection import Selection
from ..tasks import written
from ..threads.scheduler import Scheduler
from ..values import or_zero
from .chart import ENTER, LEAVE, Plan
from .runs import MachineRun
from .states import CompiledState
from .transitions import Trigger

_ZERO, _TRUE = Maybe(np.zeros(1)), Maybe(np.ones(1, bool))


class Changes:
    def __init__(self, run: MachineRun, scheduler: Scheduler) -> None:
        self._run, self._scheduler = run, scheduler

    def follow(
        self, slots: Indices, keys: Array, planner: Callable[[int, int], Plan]
    ) -> dict[int, Indices]:
        """Plan once for each distinct key, then do each part for all the slots that have it.

        The planner gets a key and one of its slots. Gives the slots that took each transition.
        Slots are sorted only where a block needs a selection of them.
        """
        run, states, layout = self._run, self._run.machine.states, self._run.layout
        # Sorting on 16 bits is a radix sort. Keys that share those only make more, smaller groups.
        order = keys.astype(np.uint16).argsort(kind="stable")
        keys, slots = keys.take(order), slots.take(order)
        starts = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist()]
        parts: defaultdict[tuple[int, int, str], list[Indices]] = defaultdict(list)
        for key, (start, end) in zip(
            keys[starts].tolist(), pairwise([*starts, len(keys)]), strict=True
        ):
            group = slots[start:end]
            plan = planner(key, int(group[0]))
            for part in plan.parts:
                parts[part].append(group)
            run.fingerprints[group] = plan.fingerprint
            if layout.memories:
                run.bits[group, layout.suspended.stop : layout.key] = plan.memory
        taken = {}
        for kind, at, hook in sorted(parts):
            rows = np.concatenate(parts[kind, at, hook])
            if kind == LEAVE:
                self._leave(states[-at], rows, hook)
            elif kind == ENTER:
                self._enter(states[at], rows, hook)
            else:
                taken[at] = rows
                self._take(run.machine.triggers[at], rows)
        return taken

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
            state.hooks[hook](self._run.select(np.sort(slots)))

    def hold_threads(self, state: CompiledState) -> None:
        for handle in state.threads:
            self._scheduler.runs[handle.index].hold(self._run.holding(state))

    def _leave(self, state: CompiledState, slots: Indices, hook: str) -> None:
        run, at = self._run, state.node.index
        self._hook(state, hook, slots)
        run.bits[:, at][slots] = False
        if run.layout.suspends:
            run.bits[:, run.layout.suspended.start + at][slots] = hook == "suspend"
        if hook == "exit":
            run.table.moves += ((hook, at, slots),)
            for table in (run.moment.tables[handle.index] for handle in state.threads):
                table.stop(table.slots_of(slots))
        self.hold_threads(state)

    def _take(self, trigger: Trigger, slots: Indices) -> None:
        if not ((line := trigger.arrow.line).body or line.blend or line.suspend):
            return
        me, columns = self._run.select(np.sort(slots)), self._run.moment.columns
        clock = self._run.machine.states[trigger.arrow.source.index].clock
        if line.suspend and trigger.deadline and trigger.after and clock:
            # The clock will be as it is now on resuming, so the time has to count again from here.
            data, present = trigger.after.run(me)
            trigger.deadline.write(me, Maybe(clock.read(me).data + data, present))
        trigger.body(me)
        if trigger.blend is not None:
            time = or_zero(trigger.blend.run(me))
            way = v.scaled(me[".velocity"], 1 / np.maximum(me["time_scale"], 1e-9))
            for name, value in {"time": time, "left": time, "way": way}.items():
                columns[f".blend {name}"] = written(columns[f".blend {name}"], me.ids, value)

    def _enter(self, state: CompiledState, slots: Indices, hook: str) -> None:
        run, node = self._run, state.node
        run.bits[:, node.index][slots] = True
        if hook == "entry":
            run.table.moves += ((hook, node.index, slots),)
        else:
            run.bits[:, run.layout.suspended.start + node.index][slots] = False
        if state.has_work or state.resets or state.threads:
            self._prepare(state, run.select(np.sort(slots)), afresh=hook == "entry")
        self._hook(state, hook, slots)
        if node.parent is not None:
            self._scheduler.announce(run.machine.handle.owner, node.name, slots, node.origin)

    def _prepare(self, state: CompiledState, me: Selection, *, afresh: bool) -> None:
        for output in state.outputs.values():
            output.clear(me)
        if afresh:
            self._start(state, me)
        self.hold_threads(state)
        if state.signals is not None:
            (state.signals.restart if afresh else state.signals.forget_events)(me)
            state.signals.run(me)

    def _start(self, state: CompiledState, me: Selection) -> None:
        run = self._run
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
