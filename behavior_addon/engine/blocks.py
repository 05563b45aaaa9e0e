"""Compile statements. A block runs for a selection of actors; a branch splits the selection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..model import document as model
from ..model.expressions import Call, Expression, Member, Name, walk
from ..model.problems import suggest
from ..vocabulary.aspects import LIMIT_NAMES, LIMITS
from ..vocabulary.attributes import ATTRIBUTES, READ_ONLY
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind, Parameter
from . import operators
from .calls import BoundCall, as_maybe
from .expressions import compile_arguments, compile_as, compile_expression, find_word
from .names import Scope
from .resolver import Proposal
from .selection import Selection, written
from .values import Compiled, blank, checked, holds, rows_of

Step = Callable[[Selection], None]


def compile_block(scope: Scope, block: model.Block) -> Step:
    scope = replace(scope, variables=dict(scope.variables))
    steps = [_statement(scope, statement) for statement in block]

    def run(me: Selection) -> None:
        for step in steps:
            step(me)

    return run


def compile_assignment(scope: Scope, name: str, kind: Kind, expression: Expression) -> Step:
    """Set an attribute wherever the value is present. An absent actor or group clears it."""
    scope = scope.within(name)
    if name == "scale":
        value = compile_as(scope, "'scale'", Parameter(Kind.AMOUNT, ""), expression)
        value = operators.as_vector(scope, value)
    else:
        value = compile_as(
            scope, f"'{name}'", ATTRIBUTES.get(name, Parameter(kind, "")), expression
        )

    def run(me: Selection) -> None:
        data, present = value.run(me)
        if present is not None and kind in (Kind.THING, Kind.GROUP):
            data = np.where(present, data, -1)
        elif present is not None:
            data, me = rows_of(data, me.full(present)), me.only(present)
        me.moment.columns[name] = written(me.moment.columns[name], me.ids, data)

    return run


def _statement(scope: Scope, statement: model.Statement) -> Step:
    if isinstance(statement, model.Branch):
        return _branch(scope, statement)
    scope = replace(scope, origin=statement.origin)
    if isinstance(statement, model.Do):
        return _do(scope, statement.call)
    name = statement.name
    if isinstance(statement, model.Let):
        return _let(scope, name, compile_expression(scope.within(name), statement.value))
    if name in scope.variables:
        kind = Parameter(scope.variables[name], "")
        return _let(scope, name, compile_as(scope.within(name), f"'{name}'", kind, statement.value))
    if name in READ_ONLY:
        raise scope.fail(f"'{name}' cannot be set here. {READ_ONLY[name]}")
    if (attribute := scope.attribute_kind(name)) is None:
        mend = "Declare it under 'actor' to keep it between ticks, or start the line with 'let'."
        mend = suggest(name, [*scope.attributes, *ATTRIBUTES], mend)
        raise scope.fail(f"There is no attribute '{name}' to set. {mend}")
    return compile_assignment(scope, name, attribute, statement.value)


def _let(scope: Scope, name: str, value: Compiled) -> Step:
    known = name in scope.variables
    if known and scope.variables[name] is not value.kind:
        raise scope.fail(f"'{name}' is already {scope.variables[name].value}. Use another name.")
    scope.variables[name] = value.kind

    def run(me: Selection) -> None:
        data, present = value.run(me)
        count = me.moment.count
        old = me.task.variables[name] if known else Maybe(blank(value.kind, count))
        had = np.zeros(count, bool) if old.present is None else old.present
        has = written(had, me.ids, np.ones(1, bool) if present is None else present)
        me.task.variables[name] = Maybe(written(old.data, me.ids, data), has)

    return run


def _branch(scope: Scope, branch: model.Branch) -> Step:
    arms: list[tuple[Compiled | None, Step]] = []
    for arm in branch.arms:
        test = None
        if arm.condition is not None:
            # Draws in a condition are named after the words in it, so tuning a number keeps them.
            words = [x.name for x in walk(arm.condition) if isinstance(x, Name | Member | Call)]
            inner = replace(scope, origin=arm.origin).within("if", *words)
            test = operators.condition(inner, compile_expression(inner, arm.condition))
        arms.append((test, compile_block(scope, arm.body)))

    def run(me: Selection) -> None:
        for test, body in arms:
            taken = np.ones(1, bool) if test is None else holds(test.run(me))
            if taken.any():
                body(me.only(taken))
            if taken.all():
                return
            me = me.only(~taken)

    return run


def _do(scope: Scope, call: Call) -> Step:
    word = find_word(scope, call.name)
    if word.result is not None:
        raise scope.fail(f"'{word.name}' gives a value that nothing uses. Assign it, or remove it.")
    arguments = compile_arguments(scope, call, word.inputs)
    bound = BoundCall(word, arguments, scope.site(word.name), scope.origin)
    return partial(_propose if word.role == "action" else _constrain, bound)


def _propose(call: BoundCall, me: Selection) -> None:
    aspect = call.word.aspect
    assert aspect is not None
    for _, batch, given in call.batches(me):
        weight, priority = np.asarray(given.pop("weight")), np.asarray(given.pop("priority"))
        result = as_maybe(call.word.function(batch, **given))
        value, present = checked(batch, result, call.origin, f"what '{call.word.name}' asks for")
        weight = batch.full(weight * batch.gather(me.task.weight))
        if present is not None:
            weight = weight * present
        proposal = Proposal(aspect, batch.ids, value, weight, priority, call.origin)
        me.moment.proposals[aspect].append(proposal)
        if aspect is LIMITS:
            for name, limit in zip(LIMIT_NAMES, value.T, strict=True):
                column = me.task.limits.get(name, me.moment.columns[name])
                me.task.limits[name] = written(column, batch.ids, limit)


def _constrain(call: BoundCall, me: Selection) -> None:
    for _, batch, given in call.batches(me):
        me.moment.constraints.append((batch.ids, partial(call.word.function, batch, **given)))
