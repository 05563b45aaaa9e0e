"""A relation's strength parameters and switches."""

from dataclasses import dataclass, replace

import numpy as np

from ...model import relations as model
from ...model.expressions import Binary, Call, Expression, Name, Number
from ...space.arrays import Mask
from ...vocabulary import parameters as p
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind, Parameter
from ..cells import Cell
from ..expressions import compile_as, compile_expression
from ..names import Scope
from ..selection import Selection
from ..values import Compiled

PROGRESS = "share of its duration"  # a cell that no user can name


@dataclass(frozen=True)
class _Settable(Cell):
    """Once anyone sets it, it no longer follows its own expression."""

    def write(self, me: Selection, value: Maybe) -> None:
        super().write(me, value)
        self.is_set.write(me, Maybe(np.ones(1, bool)))

    @property
    def is_set(self) -> Cell:
        return Cell(self.table, f"{self.key} is set", Parameter(Kind.TRUTH, ""))


@dataclass(frozen=True)
class Setting:
    cell: Cell
    value: Compiled
    once: bool

    def refresh(self, me: Selection, engaged: Mask) -> None:
        if self.once:
            me = me.only(~engaged[me.ids])
        elif isinstance(self.cell, _Settable):
            me = me.only(~self.cell.is_set.read(me).data)
        if me.count:
            Cell.write(self.cell, me, self.value.run(me))


def declare(scope: Scope, line: model.Strength | model.Switch, table: int) -> Setting:
    scope, key = scope.at(line.origin).within(line.name), f"setting {line.name}"
    if isinstance(line, model.Switch):
        value = compile_as(scope, "A switch", Parameter(Kind.TRUTH, ""), line.value)
    elif line.other is None:
        value = compile_expression(scope, line.value)
    else:
        for end in (line.value, line.other):
            compile_as(replace(scope, sites=scope.sites.copy()), "Each end", p.amount(""), end)
        value = compile_expression(scope, _between(scope, line, line.other))
        cell = Cell(table, key, Parameter(value.kind, ""), read_only="It varies by itself.")
        return Setting(cell, value, line.once)
    return Setting(_Settable(table, key, Parameter(value.kind, "")), value, once=False)


def _between(scope: Scope, line: model.Strength, other: Expression) -> Expression:
    if line.kind == model.STOCHASTIC:
        return Call("random", (line.value, other))
    if PROGRESS not in scope.cells:
        raise scope.fail("This has no time to change in. End the relation's line with: , for 2 s")
    share = Call("default", (Name(PROGRESS), Number(0)))
    return Binary("+", line.value, Binary("*", Binary("-", other, line.value), share))
