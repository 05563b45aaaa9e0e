"""Run the active states' actions, from the root down, and integrate on the way back up."""

from dataclasses import replace

import numpy as np

from ...space.arrays import Floats, Mask
from ...vocabulary.context import Maybe
from ..selection import Selection
from ..tasks import BUSY, Held
from ..values import or_zero
from . import integration
from .runs import STARTED, MachineRun
from .states import CompiledState


def run_states(run: MachineRun, ticked: Mask) -> None:
    machine, moment, table = run.machine, run.moment, run.table
    rows = run.holding(machine.states[0]) & ticked & (table.counter == STARTED)
    me = run.select(machine.slots if rows.all() else np.flatnonzero(rows))
    if run.decides:
        before, sites = _marks(me), set(moment.memory)
        if rows.any():
            _run(run, machine.states[0], me)
        if machine.period > 1:
            made = [
                x
                for aspect, each in moment.proposals.items()
                for x in each[before.get(aspect, 0) :]
            ]
            table.held = Held(
                tuple(made), {x: moment.memory[x] for x in moment.memory.keys() - sites}
            )
    else:
        moment.memory |= table.held.memory
        for proposal in table.held.proposals:
            weight = proposal.weight * rows[proposal.rows]
            moment.proposals[proposal.aspect].append(replace(proposal, weight=weight))
    run.task.period = 1
    if rows.any() and "then" in machine.states[0].hooks:
        machine.states[0].hooks["then"](me)


def _marks(me: Selection) -> integration.Marks:
    return {aspect: len(proposals) for aspect, proposals in me.moment.proposals.items()}


def _run(run: MachineRun, state: CompiledState, me: Selection) -> None:
    for output in state.outputs.values():
        output.clear(me)
    if state.ages:
        me.keep(BUSY, Maybe(np.zeros(1, bool)))
    if state.running is not None:
        state.running(me)
    if state.ages and (busy := me.variable(BUSY)):
        run.machine.statuses.busy[state.node].write(me, busy)
    if state.signals is not None:
        state.signals.act(me)
    children, marks = [run.machine.states[x.index] for x in state.node.children], []
    for child in children:
        marks += [] if state.motion_by == "sum" else [_marks(me)]
        if child.has_work and (active := run.bits[:, child.node.index].take(me.slots)).any():
            _run(run, child, me.only(active))
    if marks or state.integrations:
        _integrate(state, me, marks, np.array([_priority(child, me) for child in children]))
    if "then" in state.hooks and state.node.parent is not None:
        state.hooks["then"](me)
    if state.clock is not None:
        state.clock.write(me, Maybe(state.clock.read(me).data + me.dt))


def _priority(state: CompiledState, me: Selection) -> Floats:
    if state.priority is None:
        return np.zeros(me.count)
    return me.full(or_zero(state.priority.run(me)))


def _integrate(
    state: CompiledState, me: Selection, marks: list[integration.Marks], priorities: Floats
) -> None:
    if marks:
        integration.reweigh(me, state.motion_by, [*marks, _marks(me)], priorities)
    for each in state.integrations:
        if each.value is not None:
            data, present = each.value.run(me)
        else:
            giving = [at for at, part in enumerate(each.parts) if part is not None]
            parts = [part.read(me) for part in each.parts if part is not None]
            data, present = integration.integrated(me, each.by, parts, priorities[giving])
        present = me.full(np.ones(1, bool) if present is None else present)
        if present.any():
            each.output.write(me.only(present), Maybe(me.full(data)[present]))
