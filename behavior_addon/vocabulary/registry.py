"""Declare a word once; its text form, Python form, checks and reference entry follow from that."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from .aspects import DRIFT, Aspect
from .parameters import Kind, Parameter, number

_Function = TypeVar("_Function", bound=Callable[..., Any])
Role = Literal["action", "primitive", "constraint", "sensor", "maths", "presence", "signal"]

RANKING = {
    "weight": number("Its share among proposals of one priority.", 1, low=0),
    "priority": number("Higher priorities are served first.", 0),
}


@dataclass(frozen=True)
class Word:
    """A declared word.

    Its function gets the `Actors`, then each parameter by name, and runs only for the actors
    that have every argument. A maths function gets no `Actors`; a constraint also gets a `Motion`.
    A primitive gets the time since it began, in place of the `Actors`.
    """

    name: str
    role: Role
    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    result: Kind | None = None
    aspect: Aspect | None = None

    @property
    def doc(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def inputs(self) -> Mapping[str, Parameter]:
        """Everything that a call may be given."""
        return {**self.parameters, **RANKING} if self.role == "action" else self.parameters


WORDS: dict[str, Word] = {}


def _declare(
    role: Role,
    parameters: Mapping[str, Parameter],
    result: Kind | None = None,
    aspect: Aspect | None = None,
) -> Callable[[_Function], _Function]:
    def declare(function: _Function) -> _Function:
        name = function.__name__.removesuffix("_")
        WORDS[name] = Word(name, role, function, parameters, result, aspect)
        return function

    return declare


def action(aspect: Aspect, /, **parameters: Parameter) -> Callable[[_Function], _Function]:
    """Declare an action. It returns an array, or a `Maybe`, to propose for the aspect."""
    return _declare("action", parameters, aspect=aspect)


def primitive(
    aspect: Aspect = DRIFT, /, **parameters: Parameter
) -> Callable[[_Function], _Function]:
    """Declare a motion with an end. It returns the offset from its start, and its duration."""
    return _declare("primitive", parameters, aspect=aspect)


def constraint(**parameters: Parameter) -> Callable[[_Function], _Function]:
    """Declare a hard rule. It returns the `Motion` that is allowed, given the one intended."""
    return _declare("constraint", parameters)


def sensor(result: Kind, /, **parameters: Parameter) -> Callable[[_Function], _Function]:
    """Declare a value that depends on the actor or the moment."""
    return _declare("sensor", parameters, result)


def maths(result: Kind, /, **parameters: Parameter) -> Callable[[_Function], _Function]:
    """Declare a value that depends on its arguments alone."""
    return _declare("maths", parameters, result)


def presence(
    result: Kind = Kind.ANYTHING, /, **parameters: Parameter
) -> Callable[[_Function], _Function]:
    """Declare a value that works on absence too. It takes `Maybe`s, and by default keeps a kind."""
    return _declare("presence", parameters, result)


def signal(result: Kind, /, **parameters: Parameter) -> Callable[[_Function], _Function]:
    """Declare an operator on signals. Given `Equations` and expressions, it writes one."""
    return _declare("signal", parameters, result)
