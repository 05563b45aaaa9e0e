"""The lines of relations, patterns and sequences, in Python."""

from typing import Literal

from ..model import relations as model
from ..model import statements as st
from ..model.expressions import Call
from ..model.machines import Hook
from ..model.problems import BehaviorError, Origin
from .builder import Line, block_of, optional
from .terms import Value, expression_of

__all__ = [
    "activate",
    "arm",
    "at",
    "finally_",
    "on",
    "otherwise",
    "play",
    "sense",
    "stochastic",
    "strength",
    "suspend",
    "switch",
    "temporal",
    "when",
]


def sense(
    channel: Literal["sight", "sound", "smell", "touch"], /, *arguments: Value, **keywords: Value
) -> model.Sense:
    named = tuple((keyword, expression_of(value)) for keyword, value in keywords.items())
    return model.Sense(Call(channel, tuple(map(expression_of, arguments)), named))


def when(condition: Value) -> model.When:
    return model.When(expression_of(condition))


def strength(name: str, value: Value) -> model.Strength:
    return model.Strength(name, expression_of(value))


def temporal(name: str, first: Value, last: Value) -> model.Strength:
    """`strength name = first -> last`."""
    return model.Strength(name, expression_of(first), model.TEMPORAL, expression_of(last))


def stochastic(name: str, low: Value, high: Value, *, once: bool = False) -> model.Strength:
    """`strength name = low <-> high`."""
    return model.Strength(name, expression_of(low), model.STOCHASTIC, expression_of(high), once)


def switch(name: str, value: Value) -> model.Switch:
    return model.Switch(name, expression_of(value))


def otherwise(*lines: Line) -> Hook:
    return Hook(model.OTHERWISE, block_of(lines))


def finally_(*lines: Line, world: bool = False) -> Hook:
    return Hook(model.FINALLY_FOR_WORLD if world else model.FINALLY, block_of(lines))


def suspend(target: str, *others: str, while_active: bool = False) -> st.Change:
    return st.Change(st.SUSPEND, (target, *others), while_active)


def arm(target: str, *others: str, while_active: bool = False) -> st.Change:
    return st.Change(st.ARM, (target, *others), while_active)


def activate(target: str, *others: str, while_active: bool = False) -> st.Change:
    return st.Change(st.ACTIVATE, (target, *others), while_active)


def at(time: Value, *lines: Line) -> st.At:
    """A time pattern."""
    return st.At(expression_of(time), block_of(lines))


def on(relation: str, *lines: Line) -> st.Upon:
    """A relation pattern. For `on entry:` and `on exit:`, use `machines.on`."""
    return st.Upon(relation, block_of(lines))


def play(
    name: str,
    duration: "Value | None" = None,
    *,
    stretch: "Value | None" = None,
    forever: bool = False,
) -> st.Play:
    if (duration is not None) + (stretch is not None) + forever > 1:
        raise BehaviorError(Origin(name), "Give only one of duration, stretch and forever.")
    return st.Play(name, optional(duration), optional(stretch), forever)
