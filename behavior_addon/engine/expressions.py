"""Give expression trees their types, and turn them into functions on arrays."""

from collections.abc import Mapping
from functools import lru_cache
from typing import assert_never

import numpy as np

from ..model import expressions as tree
from ..model.expressions import Call, Expression
from ..model.problems import BehaviorError, Origin, suggest
from ..model.statements import OTHER, PAIR, WORLD
from ..space import vectors as v
from ..space.arrays import Array
from ..vocabulary.add_ons import absence
from ..vocabulary.attributes import ATTRIBUTES, MOTION
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind, Parameter, number
from ..vocabulary.registry import WORDS, Word
from . import operators
from .calls import BoundCall, conform, living, match, nearest_of
from .cells import Cell
from .names import OBJECT, Scope
from .reasons import tracing
from .selection import Selection
from .values import NOT_A_NUMBER, Compiled, blank, both, checked, constant, pure, reference, unsound

AXES = {"x": 0, "y": 1, "z": 2, "r": 0, "g": 1, "b": 2}
_DECLARE = "Declare it in a class, or give an object a custom property of that name."
NEXT, MESSAGE = "next", "message"

_PLAIN = (tree.Number, tree.Truth, tree.Text)


def compile_expression(scope: Scope, expression: Expression) -> Compiled:
    value = _compiled(scope, expression)
    return tracing.expression(scope, expression, value) if scope.links.is_traced else value


def _compiled(scope: Scope, expression: Expression) -> Compiled:
    match expression:
        case tree.Number():
            if unsound(np.array([expression.in_base_unit])) is not None:
                raise scope.fail(f"{expression.value:g} is too large. Use a smaller number.")
            return constant(Kind.NUMBER, expression.in_base_unit)
        case tree.Truth(truth):
            return constant(Kind.TRUTH, truth)
        case tree.Text(text):
            return constant(Kind.TEXT, text)
        case tree.Name(name):
            return _name(scope, name)
        case tree.Vector():
            parts = [
                compile_as(scope, "Each part of a vector", number(""), part)
                for part in tree.children(expression)
            ]
            return pure(Kind.VECTOR, _stack, parts, scope.origin, "a vector")
        case tree.Member(owner, name):
            return _dotted(scope, owner, name) or _member(
                scope, compile_expression(scope, owner), name
            )
        case tree.Unary(sign, operand):
            return operators.unary(scope, sign, compile_expression(scope, operand))
        case tree.Binary(sign, left, right):
            sides = compile_expression(scope, left), compile_expression(scope, right)
            return operators.binary(scope, sign, *sides)
        case tree.Choice():
            test, then, otherwise = (
                compile_expression(scope, x) for x in tree.children(expression)
            )
            return operators.choose(scope, test, then, otherwise)
        case Call():
            return _call(scope, expression)
        case _:
            assert_never(expression)


def compile_as(scope: Scope, what: str, parameter: Parameter, expression: Expression) -> Compiled:
    if parameter.kind is Kind.GROUP and tree.dotted(expression) in scope.wholes:
        return scope.wholes[tree.dotted(expression)]
    return conform(scope, what, parameter, expression, compile_expression(scope, expression))


def compile_optional(
    scope: Scope, what: str, parameter: Parameter, expression: Expression | None
) -> Compiled | None:
    return None if expression is None else compile_as(scope, what, parameter, expression)


def compile_arguments(
    scope: Scope, call: Call, parameters: Mapping[str, Parameter]
) -> dict[str, Compiled]:
    """A value for every parameter, from the call or the default."""
    given = match(scope, call, parameters)
    arguments = {}
    for name, parameter in parameters.items():
        written = given.get(name, parameter.default)
        assert written is not None
        if isinstance(written, _PLAIN) and (plain := _plain(parameter, written)) is not None:
            arguments[name] = plain
            continue
        inner = scope.within(call.name, name) if name in given else scope.built_in()
        arguments[name] = compile_as(inner, f"The {name} of '{call.name}'", parameter, written)
    return tracing.cone(scope, call, parameters, arguments) if scope.links.is_traced else arguments


@lru_cache(maxsize=4096)
def _plain(parameter: Parameter, written: Expression) -> Compiled | None:
    """Most arguments are such, and the same in any scope. None for one that has a fault."""
    try:
        return compile_as(Scope(Origin()), "", parameter, written)
    except BehaviorError:
        return None


def find_word(scope: Scope, name: str) -> Word:
    if name not in WORDS:
        mend = suggest(name, WORDS, "The vocabulary reference lists them all.")
        raise scope.fail(absence(name) or f"There is no action or sensor called '{name}'. {mend}")
    return WORDS[name]


def fixed_value(origin: Origin, value: Compiled) -> Array:
    """The one row of a value that must be known before the shot runs."""
    if value.constant is None:
        raise Scope(origin).fail(f"A value here {NOT_A_NUMBER}")
    return value.constant


def fixed_bound(scope: Scope, written: Expression | None, otherwise: float) -> float:
    if written is None:
        return otherwise
    return float(fixed_value(scope.origin, compile_as(scope, "A bound", number(""), written))[0])


def compile_priority(scope: Scope, expression: Expression | None) -> float:
    value = compile_as(scope, "The priority", number(""), expression or tree.Number(0))
    if value.constant is None:
        raise scope.fail("This priority must be the same for all, throughout. Give a plain number.")
    return float(value.constant[0])


def compile_period(scope: Scope, expression: Expression) -> int:
    """The time after an `every`, in whole ticks."""
    value = compile_as(scope, "The time after 'every'", number("", unit="s", low=0), expression)
    if value.constant is None or scope.cast is None:
        raise scope.fail("This time must be the same for all, throughout. Give a plain number.")
    return max(round(float(value.constant[0]) / scope.cast.shot.timing.dt), 1)


def _stack(*parts: Array) -> Array:
    return v.stack(*np.broadcast_arrays(*parts))


def _name(scope: Scope, name: str) -> Compiled:
    if (value := scope.lookup(name)) is not None:
        return value
    if name not in WORDS or scope.cast is None:
        raise scope.unknown(name)
    if WORDS[name].inputs:
        raise scope.fail(f"'{name}' needs brackets. Write it like: {name}(...)")
    return _call(scope, Call(name))


def _dotted(scope: Scope, owner: Expression, name: str) -> Compiled | None:
    """`world.NAME`, `message.NAME`, `self.NAME`, `next.NAME` and `other.next.NAME`."""
    if (whole := f"{tree.dotted(owner)}.{name}") in scope.variables:
        return scope.lookup(whole)
    if (path := tree.dotted(owner)) and (cell := scope.cell_of_state(path, name)):
        return cell.value
    if owner == tree.Member(tree.Name(OTHER), NEXT) and scope.owner == PAIR:
        return _ahead(scope, name, _member(scope, _name(scope, OTHER), name))
    if not isinstance(owner, tree.Name) or scope.is_taken(owner.name) or scope.cast is None:
        return None
    if owner.name == WORLD:
        return scope.of_world(name)
    if owner.name == NEXT:
        scope.need_a_body("'next'")
        return _ahead(scope, name, None)
    if owner.name == "self":
        scope.need_a_body("'self'")
        return (kind := scope.attribute_kind(name)) and scope.attribute(name, kind)
    if owner.name != MESSAGE:
        return None
    if (value := scope.lookup(f"{MESSAGE}.{name}")) is None:
        fields = [x.removeprefix(f"{MESSAGE}.") for x in scope.variables if "." in x]
        mend = suggest(name, fields, "It holds a text, and attributes that a class declares.")
        mend = mend if fields else "Use it under 'on message'."
        raise scope.fail(f"There is no message with '.{name}' here. {mend}")
    return value


def _ahead(scope: Scope, name: str, of_other: Compiled | None) -> Compiled:
    if name not in MOTION:
        raise scope.fail(f"There is no next.{name}. Use one of: {', '.join(MOTION)}.")

    def run(me: Selection) -> Maybe:
        key, partners = me.moment.ahead(name), me.task.partners
        if of_other is None or partners is None:
            return Maybe(me[key])
        ids, count = partners[me.slots], me.moment.count
        ahead = me.moment.columns[key][np.minimum(ids, count - 1)]
        return Maybe(v.where(ids < count, ahead, of_other.run(me).data))

    return Compiled(Kind.VECTOR, run)


def _member(scope: Scope, owner: Compiled, name: str) -> Compiled:
    if owner.kind is Kind.VECTOR and name in AXES:
        return pure(Kind.NUMBER, lambda a: a[:, AXES[name]], [owner], scope.origin, name)
    if owner.kind not in (Kind.THING, Kind.GROUP):
        mend = "Use .x, .y or .z." if owner.kind is Kind.VECTOR else "Remove it."
        mend = suggest(name, [x.partition(".")[2] for x in scope.variables if "." in x], mend)
        raise scope.fail(f"This is {owner.kind.value}, which has no '.{name}'. {mend}")
    if name == "speed" and name not in scope.attributes:
        return pure(Kind.NUMBER, v.length, [_member(scope, owner, "velocity")], scope.origin, name)
    kind = scope.attribute_kind(name)
    if kind is None and name in scope.cells and not scope.cells[name].of_world:
        return _others_cell(nearest_of(owner), scope.cells[name])
    if kind is None:
        mend = suggest(name, [*scope.attributes, *ATTRIBUTES, "speed"], _DECLARE)
        raise scope.fail(f"No actor has an attribute '{name}'. {mend}")
    scope.reads.add(f"other {name}")
    thing = nearest_of(owner)

    def run(me: Selection) -> Maybe:
        ids, present = thing.run(me)
        if present is not None and not present.any():
            return Maybe(blank(kind, 1), np.zeros(1, bool))
        data, cast = me.about(name, ids), me.moment.view.cast
        if name in scope.owners:
            present = both(present, scope.owners[name][ids])
        elif name not in cast.prop_tracks:
            present = both(present, ids < cast.count)
        if kind in (Kind.THING, Kind.GROUP):
            present = both(present, reference(data).present)
        return Maybe(data, present)

    return Compiled(kind, run)


def _others_cell(thing: Compiled, cell: Cell) -> Compiled:
    """Another actor's signal or variable, as it was when the tick started."""

    def run(me: Selection) -> Maybe:
        ids, present = thing.run(me)
        stored = me.moment.view.world.tables[cell.table].variables.get(cell.key)
        if stored is None or stored.present is None:
            return Maybe(blank(cell.type.kind, 1), np.zeros(1, bool))
        rows = np.minimum(ids, me.moment.count - 1)
        return Maybe(stored.data[rows], both(present, stored.present[rows] & (ids == rows)))

    return Compiled(cell.type.kind, run)


def _on_absence(scope: Scope, word: Word, arguments: Mapping[str, Compiled]) -> Compiled:
    assert word.result is not None
    kinds = [x.kind for name, x in arguments.items() if word.parameters[name].kind is Kind.ANYTHING]
    if len(set(kinds)) > 1:
        listed = " and ".join(kind.value for kind in kinds)
        raise scope.fail(f"'{word.name}' cannot join {listed}. Give two values of one kind.")
    operands = [living(argument) for argument in arguments.values()]

    def run(me: Selection) -> Maybe:
        values = (operand.run(me) for operand in operands)
        result: Maybe = word.function(
            *(Maybe(me.full(data), None if has is None else me.full(has)) for data, has in values)
        )
        return result

    return Compiled(kinds[0] if word.result is Kind.ANYTHING else word.result, run)


def _call(scope: Scope, call: Call) -> Compiled:
    if call.name == OBJECT:
        match call:
            case Call(arguments=(tree.Text(name),), keywords=()):
                return scope.scene_object(name)
        raise scope.fail(
            f"'{OBJECT}' takes one name in quotes. Write it like: object(\"Goal.001\")"
        )
    if call.name in scope.links.forms:
        return scope.links.forms[call.name](scope, call)
    word = find_word(scope, call.name)
    if word.result is None:
        raise scope.fail(f"'{word.name}' is an action and has no value. Put it on its own line.")
    if word.role == "sensor" and scope.cast is None:
        raise scope.fail(f"'{word.name}' has no fixed value. Use it in an actor or a behavior.")
    if word.role == "signal":
        raise scope.fail(
            f"'{word.name}' belongs in a signal's equation. "
            f"Give it a name under 'signals:', and use that here."
        )
    arguments = compile_arguments(scope, call, word.parameters)
    if word.role == "presence":
        return _on_absence(scope, word, arguments)
    kind, what = word.result, f"the result of '{word.name}'"
    if any(parameter.kind is Kind.ANYTHING for parameter in word.parameters.values()):
        arguments = {name: _presence(living(value)) for name, value in arguments.items()}
    if kind is Kind.AMOUNT:
        amounts = [name for name in arguments if word.parameters[name].kind is Kind.AMOUNT]
        kind = (
            Kind.VECTOR if any(arguments[x].kind is Kind.VECTOR for x in amounts) else Kind.NUMBER
        )
        if kind is Kind.VECTOR:
            arguments |= {name: operators.as_vector(scope, arguments[name]) for name in amounts}
    if word.role == "maths":

        def function(*values: Array) -> Array:
            count = max(map(len, values))
            result: Array = word.function(
                *(np.broadcast_to(x, (count, *x.shape[1:])) for x in values)
            )
            return result

        return pure(kind, function, list(arguments.values()), scope.origin, what)
    bound = BoundCall(word, arguments, scope.site(word.name), scope.origin)
    if kind in (Kind.THING, Kind.GROUP):
        return Compiled(kind, lambda me: reference(bound.sense(kind, me).data))
    return Compiled(kind, lambda me: checked(me, bound.sense(kind, me), bound.origin, what))


def _presence(value: Compiled) -> Compiled:
    """A word that takes any value is told only where it is present."""

    def run(me: Selection) -> Maybe:
        present = value.run(me).present
        return Maybe(np.ones(1, bool) if present is None else present)

    return Compiled(Kind.TRUTH, run)
