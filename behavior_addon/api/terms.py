"""Expressions written with Python's operators."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NoReturn, TypeAlias

import numpy as np

from ..model import expressions as tree
from ..model.expressions import Expression
from ..model.problems import BehaviorError, Origin, suggest
from ..model.units import UNITS

Value: TypeAlias = "Term | bool | float | str | Sequence[Value]"


def expression_of(value: Value) -> Expression:
    if isinstance(value, Term):
        return value.expression
    if isinstance(value, bool | np.bool_):
        return tree.Truth(bool(value))
    if isinstance(value, str):
        return tree.Text(value)
    if isinstance(value, int | float | Real):
        if math.isfinite(value):
            return quantity(float(value), "").expression
    elif hasattr(value, "__len__") and len(value) == 3:
        return tree.Vector(*map(expression_of, value))
    message = "This is no value for a behavior. Give a finite number, three of them, or a truth."
    raise BehaviorError(Origin(repr(value)), message)


def quantity(value: float, unit: str) -> Term:
    """A number with a unit, such as `quantity(4, "m/s")`."""
    if unit and unit not in UNITS:
        mend = suggest(unit, UNITS, f"The units are {', '.join(UNITS)}.")
        raise BehaviorError(Origin(), f"'{unit}' is not a unit. {mend}")
    number = tree.Number(abs(value), unit)
    return Term(tree.Unary("-", number) if value < 0 else number)


def _operator(sign: str, *, swapped: bool = False) -> Callable[[Term, Value], Term]:
    def apply(term: Term, other: Value) -> Term:
        sides = term.expression, expression_of(other)
        return Term(tree.Binary(sign, *(sides[::-1] if swapped else sides)))

    return apply


@dataclass(frozen=True)
class Term:
    """An expression. Use `&`, `|` and `~` for and, or and not, and `term["z"]` for `term.z`."""

    expression: Expression

    __add__, __radd__ = _operator("+"), _operator("+", swapped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swapped=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swapped=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swapped=True)
    __floordiv__, __mod__, __pow__ = _operator("//"), _operator("%"), _operator("**")
    __lt__, __le__, __gt__, __ge__ = (
        _operator("<"),
        _operator("<="),
        _operator(">"),
        _operator(">="),
    )
    __and__, __or__ = _operator("and"), _operator("or")
    equals, differs = _operator("=="), _operator("!=")

    def __neg__(self) -> Term:
        return Term(tree.Unary("-", self.expression))

    def __invert__(self) -> Term:
        return Term(tree.Unary("not", self.expression))

    def __getitem__(self, member: str) -> Term:
        return Term(tree.Member(self.expression, member))

    def choose(self, then: Value, otherwise: Value) -> Term:
        """`then if self else otherwise`."""
        return Term(tree.Choice(self.expression, expression_of(then), expression_of(otherwise)))

    def __bool__(self) -> NoReturn:
        raise TypeError("A term has no value until it runs. Use when(...), choose(...), &, | or ~.")
