"""An actor's states, and why each transition out of them is not taken."""

from collections.abc import Iterator

from ...engine.machines.chart import ENTER
from ...engine.machines.runs import MachineRun
from ...engine.machines.transitions import Trigger
from ...engine.machines.tree import Node
from ...engine.reasons.causes import condition_of
from ...engine.reasons.spans import is_in
from ...language.line_text import events_text
from ...model.problems import listed
from .case import Case, number, reason
from .explanation import REFUSED, STATES, WAITING, Reason


def of_machines(case: Case) -> Iterator[Reason]:
    for at, run in enumerate(case.company.machines):
        if run.is_world or not run.bits[case.row, 0]:
            continue
        inside = run.bits[case.row]
        for node in run.machine.chart.nodes:
            if inside[node.index] and not node.children and not node.is_machine:
                yield _state(case, at, node)
        for index, trigger in enumerate(run.machine.triggers if run.live[case.row] else ()):
            if inside[trigger.arrow.source.index] and trigger.arrow.targets:
                yield from _not_taken(case, run, index, trigger)


def _state(case: Case, machine: int, node: Node) -> Reason:
    way = [x.name for x in node.ancestors[: node.ancestors.index(node.machine) + 1]]
    began = case.since(lambda poses: is_in(poses.states[machine], node, case.row))
    return reason(STATES, f"it is in {node.name} ({'.'.join(way[::-1])})", node.origin, began)


def _not_taken(case: Case, run: MachineRun, index: int, trigger: Trigger) -> Iterator[Reason]:
    line, source = trigger.arrow.line, trigger.arrow.source
    move = f"from {source.name} to {listed([x.name for x in trigger.arrow.targets])}"
    lacks, names = [], list[str]()
    if line.events:
        lacks.append(f"it waits for {listed([events_text((x,)) for x in line.events], 'or')}")
    if (left := _time_left(case, run, trigger)) > 1e-9:
        lacks.append(f"it has {number(left)} s to go")
    condition = condition_of(case.testimony, run.machine.handle.index, trigger)
    if condition is not None and not condition.value:
        text, names = case.why_false(condition)
        lacks.append(text)
    if line.chance is not None and not lacks:
        lacks.append("its chance has not come up")
    plan = run.machine.chart.step(run.bits[case.row], [index], set())
    entered = [run.machine.chart.nodes[at] for move_, at, _ in sorted(plan.parts) if move_ == ENTER]
    for node in entered:
        for culprit in case.culprits(case.testimony.blocks.get(node.name, ())):
            text = f"it cannot go {move}: {node.name} is blocked by {culprit.words}"
            yield reason(REFUSED, text, culprit.origin, culprit.since)
    if lacks:
        yield reason(WAITING, f"it does not go {move}: {listed(lacks)}", line.origin, None, names)


def _time_left(case: Case, run: MachineRun, trigger: Trigger) -> float:
    clock = run.machine.states[trigger.arrow.source.index].clock
    if trigger.deadline is None or clock is None:
        return 0
    me = run.select(run.machine.slots[case.row : case.row + 1])
    return float(trigger.deadline.read(me).data[0] - clock.read(me).data[0])
