"""The lines of state machines and signals, in Python. Events are written as in a text."""

from collections.abc import Sequence
from typing import Literal

from ..model import machines as model
from ..model.document import Thread
from ..model.problems import BehaviorError, Origin
from .builder import Line, Member, block_of, events_of, members_of, optional
from .terms import Value, expression_of

__all__ = [
    "control",
    "go",
    "history",
    "input_",
    "integrate",
    "on",
    "output",
    "run",
    "signals",
    "start_in",
    "state",
    "task",
    "thread",
    "var",
]


def state(
    name: str,
    *lines: Member,
    parallel: bool = False,
    final: bool = False,
    priority: "Value | None" = None,
) -> model.State:
    return model.State(name, members_of(lines), parallel, final, optional(priority))


def go(
    *targets: str,
    on: str | Sequence[str] = (),
    when: "Value | None" = None,
    after: "Value | None" = None,
    chance: "Value | None" = None,
    priority: "Value | None" = None,
    blend: "Value | None" = None,
    suspend: bool = False,
    restart: bool = False,
    inside: bool = False,
    do: Sequence[Line] = (),
) -> model.Transition:
    """`go to`; with no target, `stay`."""
    return model.Transition(
        targets,
        events_of(on),
        optional(when),
        optional(after),
        optional(chance),
        optional(priority),
        optional(blend),
        suspend,
        restart,
        inside,
        block_of(do),
    )


def on(moment: Literal["entry", "exit", "suspend", "resume", "then"], *lines: Line) -> model.Hook:
    if moment not in model.HOOKS:
        raise BehaviorError(Origin(repr(moment)), f"Give one of: {', '.join(model.HOOKS)}.")
    return model.Hook(moment, block_of(lines))


def start_in(target: str, *others: str) -> model.Initial:
    return model.Initial((target, *others))


def history(name: str, *otherwise: str, deep: bool = False) -> model.History:
    return model.History(name, deep, otherwise)


def run(name: str, /, *, as_: str = "", **values: Value) -> model.Use:
    return model.Use(name, tuple((key, expression_of(x)) for key, x in values.items()), as_)


def thread(name: str, *lines: Line, priority: "Value | None" = None) -> Thread:
    """A thread inside a state. For other options, declare it in the builder and `run` it."""
    return Thread(name, body=block_of(lines), priority=optional(priority))


def input_(name: str, default: Value) -> model.Input:
    return model.Input(name, expression_of(default))


def control(
    name: str, default: Value, *, minimum: float | None = None, maximum: float | None = None
) -> model.ControlParameter:
    return model.ControlParameter(
        name, expression_of(default), optional(minimum), optional(maximum)
    )


def output(
    name: str, kind: Literal["number", "vector", "truth", "text", "actor"] = "number"
) -> model.Output:
    return model.Output(name, kind)


def var(name: str, value: Value, *, kept: bool = False) -> model.Variable:
    return model.Variable(name, expression_of(value), kept)


def integrate(
    name: str,
    value: "Value | None" = None,
    *,
    by: Literal["priority", "choice", "mean", "sum", "min", "max"] | None = None,
) -> model.Integrate:
    if (value is None) == (by is None):
        raise BehaviorError(Origin("integrate"), "Give either a value or a rule, as by='min'.")
    return model.Integrate(name, by or "", optional(value))


def signals(*lines: Member) -> model.Signals:
    """A state's own signals. Each equation is an `assign`."""
    return model.Signals(body=members_of(lines))


def task(kind: Literal["on", "each", "every"], value: Value, *lines: Member) -> model.SignalTask:
    return model.SignalTask(kind, expression_of(value), members_of(lines))
