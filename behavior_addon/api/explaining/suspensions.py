"""The threads, machines and relations that do not run for an actor, and who sees to that."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...engine.links import Handle
from ...engine.notes.note import EXEMPT
from ...engine.poses import Poses
from ...engine.reasons import spans
from ...engine.relations import status
from ...engine.relations.wiring import Gate
from ...engine.tasks import IDLE, PAUSED
from ...model import statements as st
from ...model.machines import Machine
from ...model.relations import Relation
from .case import Case, Culprit, reason, title
from .explanation import REFUSED, WAITING, Reason


def of_suspensions(case: Case) -> Iterator[Reason]:
    row = case.row
    for handle in (x for x in case.program.roll.handles if not x.owner and x.members[row]):
        if handle.runs_for[row] and _is_suspended(case, handle):
            if not (culprits := _culprits(case, handle)):
                yield reason(WAITING, f"{title(handle)} waits to be armed", handle.item.origin)
            for each in culprits:
                text = f"{title(handle)} is suspended {each.words}"
                yield reason(REFUSED, text, each.origin, each.since)
        elif not handle.runs_for[row] and handle not in case.program.roll.holders:
            yield reason(REFUSED, f"{title(handle)} is muted", handle.item.origin)


def _is_suspended(case: Case, handle: Handle) -> bool:
    """A state's thread that only waits for its state is not."""
    row, table = case.row, case.moment.tables[handle.index]
    if isinstance(handle.item, Relation):
        return bool(status.shown(table)[row] == status.SUSPENDED)
    if table.counter[row] == IDLE:
        return False
    if isinstance(handle.item, Machine):
        return not next(x for x in case.company.machines if x.table is table).live[row]
    if holder := case.program.roll.holders.get(handle):
        its_state = Gate(holder[0].handle.index, holder[1].index)
        if not case.company.relations.is_open(its_state)[row]:
            return False
    return not case.company.runs[handle.index].active[row]


def _culprits(case: Case, handle: Handle) -> list[Culprit]:
    row, name, table = case.row, handle.item.name, case.moment.tables[handle.index]
    found = []
    for hold in case.program.holds.get((handle.index, st.SUSPEND), ()):
        if all(case.company.relations.is_open(gate)[row] for gate in hold.gates):
            found.append(_holder(case, hold.gates[0]))
    if isinstance(handle.item, Relation | Machine):
        found += case.culprits(case.testimony.blocks.get(name, ()))
    exempting = (x.note for x, mask in case.moment.directions.of(EXEMPT) if mask[row])
    found += [case.noted(note) for note in exempting if note.word == name]
    is_relation = isinstance(handle.item, Relation)
    if table.counter[row] == status.SUSPENDED if is_relation else status.flags(table, PAUSED)[row]:
        found.append(_issuer(case, handle))
    found = [replace(each, words=f"by {each.words}") for each in found]
    guard = getattr(handle.item, "guard", None)
    for each in reversed(case.witness.last_roots):
        if each.expression is guard and each.spot.table == handle.index:
            if not each.value:
                found.append(Culprit(f"while {case.why_false(each)[0]}", handle.item.origin))
            break
    if not found and not case.company.weights[handle.part][row]:
        return [Culprit("while its whole behavior is off", handle.item.origin)]
    return found


def _holder(case: Case, gate: Gate) -> Culprit:
    """The relation, state or thread that holds something for as long as it is active."""
    roll, row = case.program.roll, case.row
    handle = roll.handles[gate.table]
    slot, at = 0 if handle.owner == st.WORLD else row, gate.table - len(roll.threads)
    if at < 0:
        began = case.since(lambda poses: spans.stands_at(poses, gate.table, slot, gate.at))
        return Culprit(title(handle), handle.item.origin, began)
    if at < len(roll.machines):
        node = roll.machines[at].chart.nodes[gate.at]
        began = case.since(lambda poses: spans.is_in(poses.states[at], node, slot))
        return Culprit(f"state {node.name}", node.origin, began)
    at -= len(roll.machines)
    began = case.since(lambda poses: poses.relations[at][row] == status.ACTIVE)
    return Culprit(title(handle), handle.item.origin, began)


def _issuer(case: Case, handle: Handle) -> Culprit:
    """The line that suspended it until further notice."""
    roll, name = case.program.roll, handle.item.name
    lines = case.program.parts[handle.part].document.lines()
    orders = [x for x in lines if _suspends(x, name)]
    began = case.since(_shows_suspended(case, handle))
    then = case.replayer.testimony(case.row, case.timeline.clamp(began.frame + 1))
    for deed in (x for x in reversed(then.witness.deeds) if _suspends(x.line, name)):
        who = title(roll.handles[deed.spot.table]) if deed.spot.table >= 0 else "a behavior"
        return Culprit(who, deed.spot.origin, began)
    origin = orders[0].origin if len(orders) == 1 else handle.item.origin
    return Culprit("an earlier `suspend`", origin, began)


def _suspends(line: st.Element, name: str) -> bool:
    is_order = isinstance(line, st.Change) and line.kind == st.SUSPEND and not line.held
    return is_order and name in getattr(line, "targets", ())


def _shows_suspended(case: Case, handle: Handle) -> Callable[[Poses], object]:
    roll, row = case.program.roll, case.row
    if isinstance(handle.item, Relation):
        at = handle.index - len(roll.threads) - len(roll.machines)
        return lambda poses: poses.relations[at][row] == status.SUSPENDED
    if isinstance(handle.item, Machine):
        at = handle.index - len(roll.threads)
        return lambda poses: np.unpackbits(poses.paused[at])[row]
    return lambda poses: (
        (active := poses.places[handle.index].active) is not None and not active[row]
    )
