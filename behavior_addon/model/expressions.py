"""Expression trees. They hold syntax only; the compiler gives them types."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .units import UNITS


@dataclass(frozen=True)
class Number:
    """A number as it was written, never negative: a minus sign is a `Unary`."""

    value: float
    unit: str = ""

    @property
    def in_base_unit(self) -> float:
        return self.value * UNITS[self.unit].factor if self.unit else float(self.value)


@dataclass(frozen=True)
class Truth:
    value: bool


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Vector:
    x: Expression
    y: Expression
    z: Expression


@dataclass(frozen=True)
class Member:
    """`owner.name`: a vector's component, or another actor's attribute."""

    owner: Expression
    name: str


@dataclass(frozen=True)
class Unary:
    operator: str
    operand: Expression


@dataclass(frozen=True)
class Binary:
    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Choice:
    """`then if condition else otherwise`."""

    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()


Expression = Number | Truth | Text | Name | Vector | Member | Unary | Binary | Choice | Call

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

# How tightly each operator binds, as in Python.
CHOICE_BINDING, NOT_BINDING, SIGN_BINDING, ATOM_BINDING = 1, 4, 8, 10
BINDING = {
    "or": 2,
    "and": 3,
    **dict.fromkeys(COMPARISONS, 5),
    **dict.fromkeys(("+", "-"), 6),
    **dict.fromkeys(("*", "/", "//", "%"), 7),
    "**": 9,
}


def children(expression: Expression) -> tuple[Expression, ...]:
    """The expressions directly inside one."""
    match expression:
        case Vector(first, second, third) | Choice(first, second, third):
            return (first, second, third)
        case Member(inner, _) | Unary(_, inner):
            return (inner,)
        case Binary(_, left, right):
            return (left, right)
        case Call(_, arguments, keywords):
            return (*arguments, *(value for _, value in keywords))
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """An expression and everything inside it."""
    pending = [expression]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def written_unit(expression: Expression) -> str:
    """The base unit of a plain number such as `-3 cm`, or "" for anything else."""
    if isinstance(expression, Unary):
        return written_unit(expression.operand)
    if isinstance(expression, Number) and expression.unit:
        return UNITS[expression.unit].base
    return ""


def mapped(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """An expression with each of its children changed."""
    match expression:
        case Vector() | Choice():
            return type(expression)(*map(change, children(expression)))
        case Member(owner, name):
            return Member(change(owner), name)
        case Unary(operator, operand):
            return Unary(operator, change(operand))
        case Binary(operator, left, right):
            return Binary(operator, change(left), change(right))
        case Call(name, arguments, keywords):
            named = tuple((keyword, change(value)) for keyword, value in keywords)
            return Call(name, tuple(map(change, arguments)), named)
    return expression


def dotted(expression: Expression) -> str:
    """`a.b.c` as a text, or "" for anything else."""
    if isinstance(expression, Member) and (owner := dotted(expression.owner)):
        return f"{owner}.{expression.name}"
    return expression.name if isinstance(expression, Name) else ""
