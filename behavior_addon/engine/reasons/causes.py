"""Follow a value back to the lines that set it, and the things that those looked at."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...model.expressions import Call
from ...vocabulary.parameters import Kind
from ..machines.transitions import Trigger
from .replay import Testimony
from .traces import Setting, Spot, Trace


@dataclass
class Causes:
    """Both are in the order found, from the effect back."""

    settings: list[Setting] = field(default_factory=list)
    things: list[int] = field(default_factory=list)


def causes_of(testimony: Testimony, traces: Iterable[Trace], *, states: bool = False) -> Causes:
    """With `states`, also whatever keeps the actor in the states that set those values."""
    found, seen = Causes(), set[Trace | Setting]()
    pending: list[Trace | Setting] = [*reversed(list(traces))]
    later: list[Trace | Setting] = []
    is_direct = True
    while pending or later:
        if not pending:
            pending, later, is_direct = later[::-1], [], False
        if (each := pending.pop()) in seen:
            continue
        seen.add(each)
        if isinstance(each, Trace):
            found.things += [x for x in things_in(testimony, each) if x not in found.things]
            if each.kind is Kind.THING and isinstance(each.expression, Call):
                continue  # how it was looked for does not matter
            pending += [*each.decisive[::-1], *([each.setting] if each.setting else [])]
            continue
        pending += [*reversed(each.children), *reversed(each.parts)]
        if each.spot is not None:
            is_new = all((x.name, x.spot) != (each.name, each.spot) for x in found.settings)
            found.settings += [each] if is_direct and is_new else []
            later += keeping(testimony, each.spot) if states else ()
    return found


def things_in(testimony: Testimony, trace: Trace) -> list[int]:
    """The actor or object that a value is, or is false for. A group of one counts."""
    if trace.blamed >= 0 and not trace.value:
        return [trace.blamed]
    if not isinstance(value := trace.value, int) or trace.kind not in (Kind.THING, Kind.GROUP):
        return []
    groups = testimony.program.cast.groups
    ids = [value] if trace.kind is Kind.THING or value < 0 else groups[value].ids[:2].tolist()
    return ids if len(ids) == 1 and ids[0] not in (-1, testimony.witness.row) else []


def condition_of(testimony: Testimony, table: int, trigger: Trigger) -> Trace | None:
    """A transition's condition, as it was last worked out."""
    written, path = trigger.arrow.line.condition, trigger.arrow.source.path
    for each in reversed(testimony.witness.roots):
        if each.expression is written and (each.spot.table, each.spot.within) == (table, path):
            return each
    return None


def keeping(testimony: Testimony, spot: Spot) -> Iterator[Trace]:
    """The conditions that keep the actor in the state that a line is in."""
    for machine in (x for x in testimony.program.roll.machines if x.handle.index == spot.table):
        for trigger in (x for x in machine.triggers if x.arrow.source.path == spot.within):
            if (found := condition_of(testimony, spot.table, trigger)) and not found.value:
                yield found
