"""What a state declares: outputs, controls, inputs, variables and its clock."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...model import machines as model
from ...model import statements as st
from ...model.expressions import Name, Truth
from ...model.machines import only
from ...model.problems import Origin, suggest
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind, Parameter
from ..expressions import (
    compile_as,
    compile_expression,
    fixed_bound,
)
from ..names import Scope
from .states import CompiledState
from .status import Statuses
from .tree import Node

_KINDS = dict(
    zip(
        model.OUTPUT_KINDS,
        (Kind.NUMBER, Kind.VECTOR, Kind.TRUTH, Kind.TEXT, Kind.THING),
        strict=True,
    )
)


_NOT_HERE = (
    "An output is given on every tick. Assign it among the state's own lines, or use a 'var'."
)


def declare_outputs(state: CompiledState, statuses: Statuses) -> None:
    node, gate = state.node, partial(statuses.active, state.node)
    for line in only(node.machine.body, model.Output):
        cell = state.cell(line.name, Parameter(_KINDS[line.kind], ""), _NOT_HERE)
        state.cells[line.name] = replace(cell, gate=gate)
    given = {
        x.name.partition(".")[0] for x in node.lines() if isinstance(x, st.Assign | model.Integrate)
    }
    state.outputs = {name: cell for name, cell in state.cells.items() if name in given}


def declare_controls(state: CompiledState) -> None:
    for line in only(state.node.body, model.ControlParameter):
        scope = Scope(line.origin)
        low, high = (
            fixed_bound(scope, line.minimum, -np.inf),
            fixed_bound(scope, line.maximum, np.inf),
        )
        is_truth = line.minimum is None and line.maximum is None and _is_truth(line)
        kind = Parameter(Kind.TRUTH if is_truth else Kind.NUMBER, "", None, "", low, high)
        state.cells[line.name] = state.cell(line.name, kind)


def declare_values(state: CompiledState, scope: Scope, holder: Scope) -> None:
    node, given = state.node, dict(state.node.given)
    _check_declarations(node, scope)
    timed = any(each.after for each in only(node.body, model.Transition))
    if timed or Name("elapsed") in st.expressions_of(node.lines()):
        state.clock = state.cell(".clock", p.number(""), "It is the state's clock.")
        scope.cells["elapsed"] = state.clock
    for line in node.body:
        if not isinstance(line, model.Input | model.ControlParameter | model.Variable):
            continue
        here = scope.at(line.origin).within(line.name)
        if isinstance(line, model.Variable):
            value = compile_expression(here, line.value)
            cell = state.cell(line.name, Parameter(value.kind, ""))
            state.cells[line.name] = scope.cells[line.name] = cell
            state.resets.append((cell, value, line.kept))
            continue
        if isinstance(line, model.Input):
            value = compile_expression(here, line.default)
            kind = Parameter(value.kind, "")
        else:
            kind = state.cells[line.name].type
            value = compile_as(here, f"'{line.name}'", kind, line.default)
        if line.name in given:
            value = compile_as(holder.within(line.name), f"'{line.name}'", kind, given[line.name])
        if isinstance(line, model.Input):
            scope.fixed = {**scope.fixed, line.name: value}
            scope.inputs = {x: each for x, each in scope.inputs.items() if x != line.name}
            scope.cells.pop(line.name, None)
        else:
            state.resets.append((state.cells[line.name], value, line.name not in given))


def _is_truth(line: model.ControlParameter) -> bool:
    return line.default in (Truth(True), Truth(False))


def _check_declarations(node: Node, scope: Scope) -> None:
    ports = (model.Input, model.ControlParameter, model.Output)
    seen: dict[str, Origin] = {}
    for line in node.body:
        if not isinstance(
            line, model.Input | model.ControlParameter | model.Output | model.Variable
        ):
            continue
        here = scope.at(line.origin)
        if isinstance(line, ports) and not node.is_machine:
            raise here.fail("This belongs to a whole machine. Move it directly under 'machine'.")
        if seen.setdefault(line.name, line.origin) != line.origin:
            raise here.fail(f"'{line.name}' is already on {seen[line.name].spot}. Rename one.")
    takes = [x.name for x in node.body if isinstance(x, model.Input | model.ControlParameter)]
    for name in (name for name, _ in node.given if name not in takes):
        mend = suggest(name, takes, f"It has: {', '.join(takes) or 'none'}.")
        raise scope.fail(f"'{node.name}' has no input or control '{name}'. {mend}")
