"""Compile statements. A block runs for a selection of actors; a branch splits the selection."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..model import statements as st
from ..model.expressions import Call, Expression, Member, Name, walk
from ..vocabulary.aspects import CLIP, LIMIT_NAMES, LIMITS
from ..vocabulary.context import Joint
from . import commands, operators
from .assignments import compile_assign, compile_let
from .calls import BoundCall, as_maybe
from .characters.playing import compile_play
from .creation import create
from .expressions import compile_arguments, compile_expression, find_word
from .moment import HardRule
from .names import Scope
from .primitives import compile_primitive
from .reasons import tracing
from .relations.changes import compile_change
from .resolver import Proposal
from .selection import Selection
from .tasks import written
from .values import Compiled, Step, checked, holds


def compile_block(scope: Scope, block: st.Block) -> Step:
    scope = replace(scope, variables=dict(scope.variables))
    steps = [compile_statement(scope, statement) for statement in block]

    def run(me: Selection) -> None:
        for step in steps:
            step(me)

    return run


def compile_statement(scope: Scope, statement: st.Statement) -> Step:
    """A statement that takes no time."""
    if isinstance(statement, st.Branch):
        return _branch(scope, statement)
    step = _statement(scope.at(statement.origin), statement)
    return tracing.statement(scope, statement, step) if scope.links.is_traced else step


def _statement(scope: Scope, statement: st.Element) -> Step:
    match statement:
        case st.Do(call):
            return _do(scope, call)
        case st.Let(name, value):
            return compile_let(scope, name, compile_expression(scope.within(name), value))
        case st.Assign():
            return compile_assign(scope, statement)
        case st.Start():
            return commands.start(scope, statement)
        case st.Stop():
            return commands.stop(scope, statement)
        case st.Jump():
            return commands.jump(scope, statement)
        case st.Raise():
            return commands.raise_(scope, statement)
        case st.Send():
            return commands.send(scope, statement)
        case st.Eliminate():
            return commands.eliminate(scope, statement)
        case st.Change():
            return compile_change(scope, statement)
        case st.Create():
            return create(scope, statement)
    raise scope.fail(
        "This block runs all at once, so it cannot wait or loop. Put this line among the "
        "statements of a thread or script; from here, 'start' that thread or 'jump to' that script."
    )


def compile_condition(scope: Scope, condition: Expression) -> Compiled:
    # Draws in a condition are named after the words in it, so tuning a number keeps them.
    words = [x.name for x in walk(condition) if isinstance(x, Name | Member | Call)]
    inner = scope.within("if", *words)
    return operators.condition(inner, compile_expression(inner, condition))


def _branch(scope: Scope, branch: st.Branch) -> Step:
    arms: list[tuple[Compiled | None, Step]] = []
    for arm in branch.arms:
        here = scope.at(arm.origin)
        test = None if arm.condition is None else compile_condition(here, arm.condition)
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
    scope.need_a_body(f"'{word.name}'")
    arguments = compile_arguments(scope, call, word.inputs)
    if word.aspect is CLIP:
        return compile_play(scope, arguments)
    if word.role == "primitive":
        return compile_primitive(scope, word, arguments)
    bound = BoundCall(word, arguments, scope.site(word.name), scope.origin)
    return partial(_propose if word.role == "action" else _constrain, bound)


def _propose(call: BoundCall, me: Selection) -> None:
    aspect = call.word.aspect
    assert aspect is not None
    for _, batch, given in call.batches(me):
        weight, priority = np.asarray(given.pop("weight")), np.asarray(given.pop("priority"))
        made = call.run(batch, given)
        joint = made if isinstance(made, Joint) else Joint(as_maybe(made), {})
        result = joint.own
        value, present = checked(batch, result, call.origin, f"what '{call.word.name}' asks for")
        weight = batch.full(weight * batch.gather(me.task.weight))
        for other, (data, has) in joint.others.items():
            share = weight if has is None else weight * has
            if share.any():
                also = Proposal(
                    other, batch.ids, data, share, priority, call.origin, call.word.name
                )
                me.moment.proposals[other].append(also)
        if present is not None:
            weight = weight * present
        proposal = Proposal(aspect, batch.ids, value, weight, priority, call.origin, call.word.name)
        me.moment.proposals[aspect].append(proposal)
        if aspect is LIMITS:
            for name, limit in zip(LIMIT_NAMES, value.T, strict=True):
                column = me.task.limits.get(name, me.moment.columns[name])
                me.task.limits[name] = written(column, batch.ids, limit)


def _constrain(call: BoundCall, me: Selection) -> None:
    for _, batch, given in call.batches(me):
        rule = partial(call.word.function, batch, **given)
        walls: Any = given.get("obstacles")
        me.moment.hard_rules.append(HardRule(call.word.name, batch.ids, rule, walls=walls))
