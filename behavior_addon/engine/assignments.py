"""Compile assignments: to variables, attributes, their parts, and what lies ahead."""

from dataclasses import dataclass, replace

import numpy as np

from ..model import statements as st
from ..model.expressions import Choice, Expression
from ..model.problems import suggest
from ..space import vectors as v
from ..space.arrays import Array, Indices
from ..vocabulary.attributes import ATTRIBUTES, MOTION, READ_ONLY
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind, Parameter, number
from . import operators
from .cells import Cell
from .expressions import AXES, NEXT, compile_as
from .names import Scope, stored
from .selection import Selection
from .tasks import written
from .values import Compiled, Step, both, rows_of


@dataclass(frozen=True)
class Target:
    attribute: str
    kind: Kind
    owner: str = ""  # the actor's own; or `WORLD` or `OTHER`
    ahead: bool = False
    axis: int | None = None


def compile_assign(scope: Scope, line: st.Assign) -> Step:
    path = line.name.split(".")
    axis = (
        AXES[path.pop()]
        if len(path) > 1 and path[-1] in AXES and _is_vector(scope, path[-2])
        else None
    )
    if len(path) == 1 and path[0] in scope.variables:
        return _to_variable(scope, path[0], axis, line.value)
    cell = (
        scope.cells.get(path[0])
        if len(path) == 1
        else scope.cell_of_state(".".join(path[:-1]), path[-1])
    )
    if cell is not None:
        return _to_cell(scope, path[-1], cell, axis, line.value)
    owner = path.pop(0) if len(path) > 1 and path[0] in (st.WORLD, st.OTHER, "self") else ""
    ahead = len(path) > 1 and path[0] == NEXT and path[1] in MOTION
    if len(path) > 1 + ahead:
        raise scope.fail(
            f"'{line.name}' cannot be set. Set an attribute of the actor's own, a part such as "
            "position.z, or next.position. To change another actor, send it a message."
        )
    if owner == st.OTHER and scope.owner != st.PAIR:
        raise scope.fail("Only a pair's thread can change the other. Send it a message instead.")
    name = path[-1]
    if owner == st.WORLD or (scope.owner == st.WORLD and name in scope.shared):
        if scope.owner != st.WORLD:
            raise scope.fail(
                "Only a thread for the world can set its attributes. "
                "Request an event here, and have such a thread wait for it."
            )
        target = Target(name, scope.shared_kind(name), st.WORLD, axis=axis)
    else:
        kind = settable(scope, name)
        scope.need_a_body(f"'{name}'")
        target = Target(name, kind, owner.replace("self", ""), ahead, axis)
    return compile_assignment(scope, target, line.value)


def _is_vector(scope: Scope, name: str) -> bool:
    kinds = scope.variables.get(name), scope.attribute_kind(name), scope.shared.get(name)
    return Kind.VECTOR in kinds or (
        name in scope.cells and scope.cells[name].type.kind is Kind.VECTOR
    )


def settable(scope: Scope, name: str) -> Kind:
    if name in READ_ONLY:
        raise scope.fail(f"'{name}' cannot be set here. {READ_ONLY[name]}")
    if (kind := scope.attribute_kind(name)) is None:
        mend = "Declare it under 'actor' to keep it between ticks, or start the line with 'let'."
        mend = suggest(name, [*scope.attributes, *ATTRIBUTES], mend)
        raise scope.fail(f"There is no attribute '{name}' to set. {mend}")
    return kind


def _value_for(scope: Scope, target: Target, expression: Expression) -> Compiled:
    name, scope = target.attribute, scope.within(target.attribute)
    if target.axis is not None:
        return compile_as(scope, f"A part of '{name}'", number(""), expression)
    parameter = Parameter(target.kind, "")
    if target.owner != st.WORLD and name == "scale":
        value = compile_as(scope, "'scale'", Parameter(Kind.AMOUNT, ""), expression)
        return operators.as_vector(scope, value)
    if target.owner != st.WORLD:
        parameter = ATTRIBUTES.get(name, parameter)
    if parameter.choices:
        for outcome in _outcomes(expression):
            compile_as(scope, f"'{name}'", parameter, outcome)
    return compile_as(scope, f"'{name}'", replace(parameter, choices=()), expression)


def _outcomes(expression: Expression) -> list[Expression]:
    """All that an `if ... else` can come to."""
    if isinstance(expression, Choice):
        return [*_outcomes(expression.then), *_outcomes(expression.otherwise)]
    return [expression]


def compile_values(scope: Scope, values: st.Values) -> dict[str, Compiled]:
    """The attributes after a `with`."""
    compiled = {}
    for name, expression in values:
        if name in compiled:
            raise scope.fail(f"'{name}' is given twice. Remove one.")
        if name not in READ_ONLY and scope.attribute_kind(name) is None:
            mend = suggest(name, [*scope.attributes, *ATTRIBUTES], "Declare it under an 'actor'.")
            raise scope.fail(f"No actor has an attribute '{name}'. {mend}")
        compiled[name] = _value_for(scope, Target(name, settable(scope, name)), expression)
    return compiled


def compile_assignment(scope: Scope, target: Target, expression: Expression) -> Step:
    """Set an attribute wherever the value is present. An absent actor or group clears it."""
    value, name = _value_for(scope, target, expression), target.attribute

    def run(me: Selection) -> None:
        moment, (data, present) = me.moment, value.run(me)
        ids = me.slots if target.owner == st.WORLD else me.ids
        if present is not None and target.kind in (Kind.THING, Kind.GROUP):
            data, present = np.where(present, data, -1), None
        if target.owner == st.OTHER and me.task.partners is not None:
            ids = me.task.partners[me.slots]
            present = both(present, ids < moment.count)  # a prop is only ever read
        if present is not None:
            data, ids = rows_of(data, me.full(present)), ids[me.full(present)]
        columns, keys = moment.shared, {name}
        if target.owner != st.WORLD:
            columns = moment.columns
            if name in MOTION:
                keys = {moment.ahead(name)} | (set() if target.ahead else keys)
        for key in keys:
            column = _with(columns[key], ids, data, target.axis)
            is_heading = name == "heading" and target.owner != st.WORLD
            columns[key] = v.unit(column, columns[key]) if is_heading else column

    return run


def _with(column: Array, rows: Indices, data: Array, axis: int | None) -> Array:
    if axis is None:
        return written(column, rows, data)
    result = column.copy(order="F")
    result[rows, axis] = data
    return result


def _to_variable(scope: Scope, name: str, axis: int | None, expression: Expression) -> Step:
    kind = scope.variables[name]
    if name == st.OTHER and scope.owner == st.PAIR:
        raise scope.fail("A pair's other end cannot be changed. Use 'let' with another name.")
    wanted = Parameter(kind if axis is None else Kind.NUMBER, "")
    value = compile_as(scope.within(name), f"'{name}'", wanted, expression)
    if axis is None:
        return compile_let(scope, name, value)
    old = scope.lookup(name)
    assert old is not None
    return compile_let(scope, name, _with_part(old, axis, value))


def _with_part(old: Compiled, axis: int, value: Compiled) -> Compiled:
    def changed(me: Selection) -> Maybe:
        whole, part = old.run(me), value.run(me)
        data = _with(me.full(whole.data), np.arange(me.count), part.data, axis)
        return Maybe(data, both(whole.present, part.present))

    return Compiled(Kind.VECTOR, changed)


def _to_cell(scope: Scope, name: str, cell: Cell, axis: int | None, expression: Expression) -> Step:
    if cell.read_only:
        raise scope.fail(f"'{name}' cannot be set here. {cell.read_only}")
    if cell.of_world and scope.owner != st.WORLD:
        raise scope.fail(f"Only the world can set its '{name}'. Raise an event for it here.")
    value = compile_as(
        scope.within(name), f"'{name}'", cell.type if axis is None else number(""), expression
    )
    if axis is not None:
        value = _with_part(cell.value, axis, value)

    def run(me: Selection) -> None:
        data, present = value.run(me)
        if present is None or cell.type.kind in (Kind.THING, Kind.GROUP):
            cell.write(me, Maybe(data, present))
        elif present.any():
            cell.write(me.only(present), Maybe(rows_of(data, me.full(present))))

    return run


def compile_let(scope: Scope, name: str, value: Compiled) -> Step:
    if scope.variables.setdefault(name, value.kind) is not value.kind:
        if name not in scope.provided:
            raise scope.fail(
                f"'{name}' is already {scope.variables[name].value}. Use another name."
            )
        scope.variables[name] = value.kind
    key = stored(name, value.kind)
    return lambda me: me.keep(key, value.run(me))
