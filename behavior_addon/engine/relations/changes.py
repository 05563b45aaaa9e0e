"""`suspend`, `arm` and `activate`: once, or for as long as something is active."""

from collections.abc import Callable, Iterator

import numpy as np

from ...model import statements as st
from ...model.problems import suggest
from ...model.relations import Relation
from ...space.arrays import Indices
from ...vocabulary.context import Maybe
from ..commands import slots_of
from ..links import Handle
from ..names import Scope
from ..selection import Selection
from ..tasks import IDLE, PAUSED, Table, written
from ..values import Step
from . import status
from .wiring import Gate, Hold, Reaction


def _targets(scope: Scope, line: st.Change) -> Iterator[tuple[Handle, Callable[..., Indices]]]:
    handles = scope.links.handles
    for name in line.targets:
        if not (found := [each for each in handles if each.item.name == name]):
            mend = suggest(name, [each.item.name for each in handles], "Write one in this text.")
            if name in scope.links.state_names:
                mend = "It is a state or a part. Name its machine, or have a thread block it."
            raise scope.fail(f"There is no relation, machine or thread '{name}'. {mend}")
        for handle in found:
            if scope.handle is not None:
                scope.links.wiring.controls.add((scope.handle.index, handle.index))
            yield handle, slots_of(scope, handle)


def hold(scope: Scope, line: st.Change, *gates: Gate) -> None:
    for handle, _ in _targets(scope, line):
        if line.kind != st.SUSPEND and not isinstance(handle.item, Relation):
            raise scope.fail(
                f"Only a relation can be held so, and '{handle.item.name}' is none. "
                "Remove 'while active', or 'run' it in a state."
            )
        scope.links.wiring.holds.append(Hold(line.kind, handle.index, gates))


def react(scope: Scope, line: st.Upon, gate: Gate) -> None:
    relations = [each for each in scope.links.handles if isinstance(each.item, Relation)]
    if not (found := [each for each in relations if each.item.name == line.relation]):
        mend = suggest(line.relation, [x.item.name for x in relations], "Write one in this text.")
        raise scope.fail(f"There is no relation '{line.relation}'. {mend}")
    scope.links.wiring.reactions += [Reaction(gate, each.index, line) for each in found]


def compile_change(scope: Scope, line: st.Change) -> Step:
    if line.held:
        raise scope.fail(
            "Nothing here is active or not. Put this line directly under a relation, a state or "
            "a pattern, or remove 'while active'."
        )
    targets = list(_targets(scope, line))

    def run(me: Selection) -> None:
        for handle, find in targets:
            table, slots = me.moment.tables[handle.index], find(me)
            if isinstance(handle.item, Relation):
                slots = slots[table.counter[slots] != IDLE]
                if scope.firm and scope.handle is not None:
                    slots = _first(table, line.kind, slots, scope.handle.index)
                _change(table, line.kind, slots)
                continue
            _set(table, PAUSED, slots, to=line.kind == st.SUSPEND)
            if line.kind == st.ACTIVATE:
                table.start(slots)

    return run


def _set(table: Table, key: str, slots: Indices, *, to: bool) -> None:
    table.variables[key] = Maybe(written(status.flags(table, key), slots, np.array([to])))


def _first(table: Table, kind: str, slots: Indices, issuer: int) -> Indices:
    """Of the relations that change one in a tick, only the first has its way."""
    made = status.flags(table, status.ORDERED).astype(np.int8)
    issuers = status.flags(table, status.ISSUER).astype(np.int32)
    free: Indices = slots[(made[slots] == 0) | (issuers[slots] == issuer)]
    made[free], issuers[free] = st.CHANGES.index(kind) + 1, issuer
    table.variables[status.ORDERED], table.variables[status.ISSUER] = Maybe(made), Maybe(issuers)
    return free


def _change(table: Table, kind: str, slots: Indices) -> None:
    _set(table, status.WANTED, slots, to=kind == st.ACTIVATE)
    if kind == st.ARM:
        table.counter[slots] = status.POTENTIAL
        _set(table, status.SPENT, slots, to=False)
    elif kind == st.SUSPEND:
        table.counter[slots] = status.SUSPENDED
        _set(table, status.CALLED, slots, to=False)
