"""Asking a state how it stands."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...model.expressions import Call, dotted
from ...model.problems import suggest
from ...space.arrays import Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..cells import Cell
from ..links import Handle
from ..names import Scope
from ..selection import Selection
from ..tasks import IDLE
from ..values import Compiled, holds
from .chart import Layout
from .tree import Node

BITS = ".bits"  # a machine's configurations, as (rows, bits)
FINGERPRINT = ".fingerprint"  # of each row's bits, up to the layout's `key`
STATUSES = ("suspended", "terminated", "started", "active", "idle")


class Statuses:
    """`busy` is filled in for the states that turn out to have primitives."""

    def __init__(
        self, table: int, layout: Layout, threads: Mapping[Node, Sequence[Handle]]
    ) -> None:
        self._table, self._layout, self._threads = table, layout, threads
        self.busy: dict[Node, Cell] = {}

    def _bit(self, me: Selection, index: int) -> Mask:
        bits = me.moment.tables[self._table].variables[BITS].data[:, index]
        return me.full(bits.copy()) if len(bits) == 1 else bits.take(me.ids)

    def active(self, node: Node, me: Selection) -> Mask:
        return self._bit(me, node.index) & ~self._bit(me, self._layout.paused)

    def ended(self, node: Node, me: Selection) -> Mask:
        result = self._bit(me, node.index)
        if node.final:
            return result
        if node.children:
            finals = [x for x in node.children if node.parallel or x.final]
            each = [self.ended(child, me) for child in finals] or [np.zeros(me.count, bool)]
            return np.asarray(np.all(each, axis=0) if node.parallel else np.any(each, axis=0))
        tables = [me.moment.tables[handle.index] for handle in self._threads[node]]
        for table in tables:
            result = result & (table.ends is None and me.gather(table.counter == IDLE))
        if node in self.busy:
            result = result & ~holds(self.busy[node].read(me))
        return result & bool(tables or node in self.busy)

    def status(self, node: Node, me: Selection) -> Maybe:
        layout, active = self._layout, self._bit(me, node.index)
        table = me.moment.tables[self._table]
        cases = [
            (layout.suspends and self._bit(me, layout.suspended.start + node.index))
            | active & self._bit(me, layout.paused),
            self.ended(node, me) | ~active & me.gather(table.just("exit", node.index)),
            active & me.gather(table.just("entry", node.index)),
            active,
        ]
        return Maybe(np.array(STATUSES, object)[np.select(cases, list(range(4)), 4)])

    def questions(self, node: Node) -> dict[str, Compiled]:
        return {
            "status": Compiled(Kind.TEXT, partial(self.status, node), choices=STATUSES),
            "active": Compiled(Kind.TRUTH, lambda me: Maybe(self.active(node, me))),
            "ended": Compiled(Kind.TRUTH, lambda me: Maybe(self.ended(node, me))),
        }


def _ask(scope: Scope, call: Call) -> Compiled:
    path = dotted(call.arguments[0]) if len(call.arguments) == 1 and not call.keywords else ""
    if not path:
        raise scope.fail(f"'{call.name}' takes a state's name. Write it like: {call.name}(Calm)")
    if (state := scope.state(path)) is None:
        mend = suggest(path, scope.links.state_names, "Add it to a machine in this text.")
        raise scope.fail(f"There is no state or relation '{path}'. {mend}")
    return state.questions[call.name]


FORMS = dict.fromkeys(("status", "active", "ended"), _ask)
