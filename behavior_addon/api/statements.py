"""The statements of threads and scripts, in Python.

Events are written as in a text: `"addHot"`, `"world.go"`, `"Ball.pocketed"` or `"cue alarm"`.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from ..model import statements as st
from ..model.expressions import Text
from ..model.problems import BehaviorError, Origin
from .builder import Line, block_of, events_of, name_of, optional
from .terms import Term, Value, expression_of

__all__ = [
    "break_",
    "create",
    "eliminate",
    "jump",
    "loop",
    "on",
    "raise_",
    "send",
    "start",
    "stop",
    "sync",
    "together",
]

_Events = str | Sequence[str]


def sync(
    *,
    request: _Events = (),
    wait: _Events = (),
    block: _Events = (),
    shuffled: bool = False,
    duration: "Value | None" = None,
    until: "Value | None" = None,
    forever: bool = False,
    do: Sequence[Line] = (),
) -> st.Sync:
    """Stand until a requested or awaited event fires, `duration` passes or `until` holds."""
    events = events_of(request), events_of(wait), events_of(block)
    ends = optional(duration), optional(until)
    result = st.Sync(*events, shuffled and bool(request), *ends, forever, block_of(do))
    if result.has_an_end == forever:
        message = "Give it either an end (request, wait, duration or until) or forever=True."
        raise BehaviorError(Origin("sync"), message)
    return result


def loop(*lines: Line, while_: "Value | None" = None, times: "Value | None" = None) -> st.Loop:
    """`loop:`, `while ...:` or `repeat ... times:`."""
    if while_ is not None and times is not None:
        raise BehaviorError(Origin("loop"), "Give only one of while_ and times.")
    return st.Loop(block_of(lines), optional(while_), optional(times))


def break_() -> st.Break:
    return st.Break()


def together(*lines: Line) -> st.Together:
    return st.Together(block_of(lines))


def start(thread: str) -> st.Start:
    return st.Start(thread)


def stop(thread: str = "") -> st.Stop:
    return st.Stop(thread)


def jump(script: str) -> st.Jump:
    return st.Jump(script)


def raise_(event: str) -> st.Raise:
    found, *more = events_of(event)
    if more:
        raise BehaviorError(Origin(repr(event)), "A line raises one event. Give each its own.")
    return st.Raise(found)


def send(
    text: Value,
    to: Term,
    *,
    within: "Value | None" = None,
    values: Mapping[str, Value] | None = None,
) -> st.Send:
    return st.Send(expression_of(text), expression_of(to), optional(within), _values(values))


def create(
    actor: Term,
    count: "Value | None" = None,
    *,
    like: Term | None = None,
    at: "Value | None" = None,
    values: Mapping[str, Value] | None = None,
) -> st.Create:
    place = _values(None if at is None else {"position": at})
    return st.Create(name_of(actor), optional(count), name_of(like), place + _values(values))


def eliminate() -> st.Eliminate:
    return st.Eliminate()


def on(
    trigger: Literal["proximity", "collision", "presence", "message"],
    *lines: Line,
    group: Term | None = None,
    within: "Value | None" = None,
    text: str | None = None,
    priority: "Value | None" = None,
) -> st.Handler:
    """A handler, for a script's `handlers`. With no `group`, any actor counts."""
    if trigger not in st.TRIGGERS or (within is None) == (trigger == "proximity"):
        message = f"Give one of {', '.join(st.TRIGGERS)}; proximity, and only that, takes within."
        raise BehaviorError(Origin("on"), message)
    if text is not None and trigger != "message":
        raise BehaviorError(Origin("on"), "Only a message has a text. Remove it.")
    wanted = None if text is None else Text(text)
    return st.Handler(
        trigger, block_of(lines), optional(group), optional(within), wanted, optional(priority)
    )


def _values(values: Mapping[str, Value] | None) -> st.Values:
    return tuple((name, expression_of(value)) for name, value in (values or {}).items())
