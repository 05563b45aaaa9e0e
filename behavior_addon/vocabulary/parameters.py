"""The kinds of value, and the typed parameters that words take."""

import math
from dataclasses import dataclass
from enum import Enum

from ..model.expressions import Binary, Expression, Name, Number, Text, Truth, Unary, Vector


class Kind(Enum):
    """A type, with the words that messages use for it."""

    NUMBER = "a number"
    TRUTH = "true or false"
    VECTOR = "a vector"
    TEXT = "a text in quotes"
    THING = "an actor or object"
    GROUP = "a class, object or collection"
    # The rest describe parameters only, since each accepts several of the kinds above.
    TARGET = "a point, actor or object"
    AMOUNT = "a number or vector"
    ANYTHING = "any value"


@dataclass(frozen=True)
class Parameter:
    """One input of a word. Without a default it must be given."""

    kind: Kind
    doc: str
    default: Expression | None = None
    unit: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf
    choices: tuple[str, ...] = ()
    needs_curve: bool = False
    needs_objects: bool = False  # actors alone will not do
    may_be_empty: bool = False  # otherwise a group whose actors are all gone is absent
    by_movement: bool = False  # the function gets planar actors and the others separately


Default = float | Expression | None


def literal(value: float) -> Expression:
    return Unary("-", Number(-value)) if value < 0 else Number(abs(value))


def own(attribute: str, times: float = 1) -> Expression:
    """A default taken from the actor's own built-in attribute, so that it suits any actor."""
    return Name(attribute) if times == 1 else Binary("*", Number(times), Name(attribute))


def number(
    doc: str,
    default: Default = None,
    unit: str = "",
    low: float = -math.inf,
    high: float = math.inf,
) -> Parameter:
    written = literal(default) if isinstance(default, int | float) else default
    return Parameter(Kind.NUMBER, doc, written, unit, low, high)


def metres(doc: str, default: Default = None) -> Parameter:
    return number(doc, default, "m", low=0)


def seconds(doc: str, default: Default = None) -> Parameter:
    return number(doc, default, "s", low=0)


def speed(doc: str, default: Default = None) -> Parameter:
    return number(doc, default, "m/s", low=0)


def truth(doc: str, *, default: bool) -> Parameter:
    return Parameter(Kind.TRUTH, doc, Truth(default))


def vector(doc: str, default: tuple[float, float, float] | Expression | None = None) -> Parameter:
    written = Vector(*map(literal, default)) if isinstance(default, tuple) else default
    return Parameter(Kind.VECTOR, doc, written)


def choice(doc: str, *choices: str) -> Parameter:
    """One of some texts; the first is the default."""
    return Parameter(Kind.TEXT, doc, Text(choices[0]), choices=choices)


def amount(doc: str, default: float | None = None) -> Parameter:
    return Parameter(Kind.AMOUNT, doc, None if default is None else literal(default))


def target(doc: str, default: Expression | None = None) -> Parameter:
    """A point, an actor or an object. Given a group, each actor takes the nearest member."""
    return Parameter(Kind.TARGET, doc, default)


def group(doc: str, default: Expression | None = None) -> Parameter:
    return Parameter(Kind.GROUP, doc, default)


def optional_group(doc: str) -> Parameter:
    return Parameter(Kind.GROUP, doc, Name("nobody"), may_be_empty=True)


def obstacles() -> Parameter:
    doc = "Meshes, or actors and empties as balls. A planar actor ignores slopes under 40 degrees."
    return Parameter(Kind.GROUP, doc, by_movement=True)


def curve(doc: str) -> Parameter:
    return Parameter(Kind.GROUP, doc, needs_curve=True)
