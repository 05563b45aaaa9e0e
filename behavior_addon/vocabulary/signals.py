"""Signals."""

from typing import Protocol

import numpy as np

from ..model.expressions import Binary, Call, Choice, Expression, Name, Number, Truth, Unary
from ..space.arrays import Mask
from . import parameters as p
from .context import Maybe
from .parameters import Kind, Parameter
from .registry import presence, signal

NOTHING = Name("nothing")
_VALUE = Parameter(Kind.ANYTHING, "The signal.")
_INIT = Parameter(Kind.ANYTHING, "What it gives until it has a value.", NOTHING)
_INTERVAL = Parameter(Kind.TRUTH, "The interval.")
_SECOND = Parameter(Kind.TRUTH, "The other interval.")


class Equations(Protocol):
    """What the operators that remember are built from."""

    def unknown(self) -> Name:
        """A new signal, to be defined."""

    def define(self, value: Expression, name: Name | None = None) -> Name:
        """A signal with this value, so that it is worked out once."""

    def delayed(self, value: Expression, init: Expression, steps: Expression) -> Name: ...

    def windowed(self, value: Expression, size: Expression, of: Expression) -> Name: ...

    def latest(self, value: Expression) -> Name:
        """The last value that a signal had, on every tick."""

    def after(self, interval: Expression) -> Expression:
        """Whether the next tick is inside an interval."""


def _has(value: Maybe) -> Mask:
    return np.ones(len(value.data), bool) if value.present is None else value.present


def _occurs(value: Expression) -> Expression:
    return Call("present", (Call("event", (value,)),))


def _if(condition: Expression, value: Expression) -> Expression:
    return Call("when", (value, condition))


@presence(value=_VALUE, condition=Parameter(Kind.TRUTH, "Where to let it through."))
def when(value: Maybe, condition: Maybe) -> Maybe:
    """The signal where a condition holds, and absent elsewhere."""
    return Maybe(value.data, _has(value) & _has(condition) & condition.data)


@presence(value=_VALUE, other=Parameter(Kind.ANYTHING, "What to take where it is absent."))
def default(value: Maybe, other: Maybe) -> Maybe:
    """The signal where it is present, and elsewhere another of its kind."""
    return Maybe(np.where(_has(value), value.data.T, other.data.T).T, _has(value) | _has(other))


@presence(Kind.TRUTH, value=_VALUE)
def event(value: Maybe) -> Maybe:
    """True where the signal occurs, and absent elsewhere. A truth occurs only where it is true."""
    occurs = _has(value) & value.data if value.data.dtype == bool else _has(value)
    return Maybe(np.ones(len(occurs), bool), occurs)


@presence(value=_VALUE, interval=_INTERVAL)
def in_(value: Maybe, interval: Maybe) -> Maybe:
    """The signal inside an interval."""
    return when(value, interval)


@presence(value=_VALUE, interval=_INTERVAL)
def out(value: Maybe, interval: Maybe) -> Maybe:
    """The signal outside an interval."""
    return when(value, Maybe(~interval.data, interval.present))


@signal(
    Kind.ANYTHING, value=_VALUE, init=_INIT, steps=p.number("How far back.", 1, low=1, high=1000)
)
def delay(net: Equations, value: Expression, init: Expression, steps: Expression) -> Expression:
    """The value that a signal had at an earlier one of its own instants."""
    return net.delayed(value, init, steps)


@signal(
    Kind.AMOUNT,
    value=p.amount("The signal."),
    size=p.number("How many values, with the present one.", low=1, high=1000),
    of=p.choice("What to take.", "mean", "sum", "min", "max"),
)
def window(net: Equations, value: Expression, size: Expression, of: Expression) -> Expression:
    """A summary of a signal's latest values, or of as many as it has had."""
    return net.windowed(value, size, of)


@signal(
    Kind.ANYTHING,
    value=_VALUE,
    clock=Parameter(Kind.ANYTHING, "Where else to give it.", Truth(True)),
    init=_INIT,
)
def cell(net: Equations, value: Expression, clock: Expression, init: Expression) -> Expression:
    """A signal's latest value, wherever that signal is present or another occurs."""
    value = net.define(value)
    held = net.latest(value) if init is NOTHING else Call("default", (net.latest(value), init))
    return _if(Binary("or", Call("present", (value,)), _occurs(clock)), held)


@signal(Kind.NUMBER, value=_VALUE)
def counter(net: Equations, value: Expression) -> Expression:
    """How often a signal has occurred, at each occurrence."""
    occurs, total = net.define(_occurs(value)), net.unknown()
    more = Binary("+", net.delayed(total, Number(0), Number(1)), Number(1))
    return net.define(_if(occurs, more), total)


@signal(
    Kind.TRUTH,
    begin=Parameter(Kind.ANYTHING, "What opens it."),
    end=Parameter(Kind.ANYTHING, "What closes it."),
    inside=p.truth("Whether it starts open.", default=False),
)
def interval(net: Equations, begin: Expression, end: Expression, inside: Expression) -> Expression:
    """True from just after `begin` occurs, up to and with the next occurrence of `end`."""
    now = net.unknown()
    after = net.after(now)
    assert isinstance(after, Name)
    net.define(Choice(now, Unary("not", _occurs(end)), _occurs(begin)), after)
    return net.define(net.delayed(after, inside, Number(1)), now)


@signal(Kind.TRUTH, interval=_INTERVAL)
def open_(net: Equations, interval: Expression) -> Expression:
    """The event that opens an interval, which is itself outside it."""
    return _if(Binary("and", net.after(interval), Unary("not", interval)), Truth(True))


@signal(Kind.TRUTH, interval=_INTERVAL)
def close(net: Equations, interval: Expression) -> Expression:
    """The event that closes an interval, which is itself inside it."""
    return _if(Binary("and", interval, Unary("not", net.after(interval))), Truth(True))


@signal(Kind.TRUTH, interval=_INTERVAL, other=_SECOND)
def union(_: Equations, interval: Expression, other: Expression) -> Expression:
    """The interval that is inside either of two."""
    return Binary("or", interval, other)


@signal(Kind.TRUTH, interval=_INTERVAL, other=_SECOND)
def intersection(_: Equations, interval: Expression, other: Expression) -> Expression:
    """The interval that is inside both of two."""
    return Binary("and", interval, other)


@signal(Kind.TRUTH, interval=_INTERVAL)
def complement(_: Equations, interval: Expression) -> Expression:
    """The interval that is outside another."""
    return Unary("not", interval)
