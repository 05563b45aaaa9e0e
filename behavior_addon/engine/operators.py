"""The types and array forms of the operators."""

import operator
from collections.abc import Callable

import numpy as np

from ..space.arrays import Array
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from .names import Scope
from .selection import Selection
from .values import Compiled, constant, gathered, holds, pure

_AMOUNTS = (Kind.NUMBER, Kind.VECTOR)
_Operator = Callable[[Array, Array], Array]
_ARITHMETIC: dict[str, _Operator] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_ORDER: dict[str, _Operator] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def condition(scope: Scope, value: Compiled) -> Compiled:
    if value.kind is not Kind.TRUTH:
        mend = "Compare it with something, as in: speed > 1"
        if value.kind in (Kind.THING, Kind.GROUP):
            mend = "To ask whether it is there, use present(...)."
        raise scope.fail(
            f"A condition must be true or false, but this is {value.kind.value}. {mend}"
        )
    return value


def as_vector(scope: Scope, value: Compiled) -> Compiled:
    """A number repeated on all three axes."""
    if value.kind is Kind.VECTOR:
        return value
    return pure(Kind.VECTOR, lambda x: np.array([x, x, x]).T, [value], scope.origin, "a value")


def unary(scope: Scope, sign: str, operand: Compiled) -> Compiled:
    if sign == "not":
        return pure(Kind.TRUTH, np.logical_not, [condition(scope, operand)], scope.origin, sign)
    if operand.kind not in _AMOUNTS:
        raise scope.fail(f"'-' needs a number or vector, not {operand.kind.value}. Remove it.")
    return pure(operand.kind, np.negative, [operand], scope.origin, "the result of '-'")


def binary(scope: Scope, sign: str, left: Compiled, right: Compiled) -> Compiled:
    kinds, what = {left.kind, right.kind}, f"the result of '{sign}'"
    if sign in ("and", "or"):
        return _logic(condition(scope, left), condition(scope, right), decides=sign == "or")
    if sign in _ORDER and kinds == {Kind.NUMBER}:
        return pure(Kind.TRUTH, _ORDER[sign], [left, right], scope.origin, what)
    if sign in ("==", "!=") and len(kinds) == 1:
        for one, other in ((left, right), (right, left)):
            if one.choices and other.constant is not None and other.constant[0] not in one.choices:
                listed = ", ".join(f'"{choice}"' for choice in one.choices)
                raise scope.fail(f'This is never "{other.constant[0]}". Use one of {listed}.')

        def compare(a: Array, b: Array) -> Array:
            same: Array = (a == b).all(axis=1) if left.kind is Kind.VECTOR else a == b
            return same if sign == "==" else ~same

        return pure(Kind.TRUTH, compare, [left, right], scope.origin, what)
    if sign in _ARITHMETIC and kinds <= set(_AMOUNTS) and (len(kinds) == 1 or sign not in "+-"):
        if len(kinds) == 2:
            left, right = as_vector(scope, left), as_vector(scope, right)
        return pure(left.kind, _ARITHMETIC[sign], [left, right], scope.origin, what)
    mend = "Use two values of one kind."
    if kinds & {Kind.THING, Kind.GROUP}:
        mend = "Use one of its attributes, such as .position, or distance(...)."
    elif Kind.VECTOR in kinds:
        mend = "Use length(...), a part such as .z, or a vector such as (0, 0, 1)."
    raise scope.fail(f"'{sign}' cannot join {left.kind.value} and {right.kind.value}. {mend}")


def _logic(left: Compiled, right: Compiled, *, decides: bool) -> Compiled:
    """`or` (decided by true) and `and`. If one side decides, the other may be absent."""
    if left.constant is not None:
        return constant(Kind.TRUTH, decides) if left.constant[0] == decides else right

    def run(me: Selection) -> Maybe:
        first = left.run(me)
        decided = me.full(holds(Maybe(first.data == decides, first.present))).copy()
        known = np.ones(me.count, bool)
        if (undecided := ~decided).any():
            second = right.run(me.only(undecided))
            decided[undecided] = holds(Maybe(second.data == decides, second.present))
            known[undecided] = True if second.present is None else second.present
        known &= True if first.present is None else first.present
        return Maybe(decided == decides, decided | known)

    return Compiled(Kind.TRUTH, run)


def choose(scope: Scope, test: Compiled, then: Compiled, otherwise: Compiled) -> Compiled:
    """Each side runs only for the actors that take it, so a guard prevents a division by zero."""
    if then.kind is not otherwise.kind:
        raise scope.fail(
            f"One side of 'if ... else' is {then.kind.value} and the other is "
            f"{otherwise.kind.value}. Make them the same kind."
        )
    if condition(scope, test).constant is not None:
        return then if np.all(test.constant) else otherwise

    def run(me: Selection) -> Maybe:
        taken = me.full(holds(test.run(me)))
        sides = ((taken, then), (~taken, otherwise))
        parts = [(mask, side.run(me.only(mask))) for mask, side in sides if mask.any()]
        return gathered(then.kind, me.count, parts)

    return Compiled(then.kind, run)
