"""Compiled expressions, and the rules for combining values that may be absent.

A value has a row for each selected actor, or one row if it is the same for all. Its other axes
come from its kind, never from its shape. Absent rows hold harmless finite data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import is_

import numpy as np

from ..model.problems import Origin
from ..space.arrays import Array, Mask, take
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from .selection import Selection

LARGEST = 1e30  # squares and sums of values below this stay finite
NOT_A_NUMBER = (
    "is not a number, or is far too large. "
    "Look for a division by zero, a root of a negative, or a value that keeps growing."
)


Step = Callable[[Selection], None]


@dataclass(frozen=True)
class Compiled:
    kind: Kind
    run: Callable[[Selection], Maybe]
    constant: Array | None = None  # its one row, if it is known without running
    choices: tuple[str, ...] = ()  # all the texts that it can be, if they are known


def constant(kind: Kind, value: object) -> Compiled:
    data = np.array([value], float if kind in (Kind.NUMBER, Kind.VECTOR) else None)
    result = Maybe(data)
    return Compiled(kind, lambda _: result, data)


def blank(kind: Kind, count: int) -> Array:
    """The data that stands where a value is absent."""
    if kind is Kind.VECTOR:
        return np.zeros((count, 3), order="F")
    if kind in (Kind.THING, Kind.GROUP):
        return np.full(count, -1)
    return np.zeros(count, {Kind.TRUTH: bool, Kind.TEXT: object}.get(kind, float))


def reference(ids: Array) -> Maybe:
    """Thing or group ids as a value: -1 is absent."""
    return Maybe(ids, None if ids.min(initial=0) >= 0 else ids >= 0)


def both(first: Mask | None, second: Mask | None) -> Mask | None:
    if first is None or second is None:
        return second if first is None else first
    return first & second


def holds(value: Maybe) -> Mask:
    """Where a condition is present and true."""
    return value.data if value.present is None else value.data & value.present


def or_zero(value: Maybe) -> Array:
    """The data, with 0 where it is absent."""
    data, present = value
    return data if present is None else data * present


def rows_of(data: Array, mask: Mask) -> Array:
    return data if len(data) == 1 else take(data, np.flatnonzero(mask))


def gathered(kind: Kind, count: int, parts: Sequence[tuple[Mask, Maybe]]) -> Maybe:
    """One value from values for disjoint rows. Rows that no part covers are absent."""
    data, present = blank(kind, count), np.zeros(count, bool)
    for mask, value in parts:
        data[mask] = value.data
        present[mask] = True if value.present is None else value.present
    return Maybe(data, present)


def unsound(data: Array) -> Mask | None:
    """The rows that hold NaN or a runaway value, if there are any."""
    if data.dtype.kind != "f" or -LARGEST < data.min(initial=0) <= data.max(initial=0) < LARGEST:
        return None
    return np.asarray(~(np.abs(data.reshape(len(data), -1)) < LARGEST).all(axis=1))


def checked(me: Selection, value: Maybe, origin: Origin, what: str) -> Maybe:
    """The value, once sure that it is a number wherever it is present."""
    if (bad := unsound(value.data)) is None:
        return value
    culprits = bad if value.present is None else bad & value.present
    if culprits.any():
        me.fail(origin, culprits, f"{what} {NOT_A_NUMBER}")
    return Maybe(np.where(bad, 0.0, value.data.T).T, value.present)


def pure(
    kind: Kind, function: Callable[..., Array], operands: Sequence[Compiled], at: Origin, what: str
) -> Compiled:
    """Apply an array function. The result is absent wherever an operand is."""
    if all(operand.constant is not None for operand in operands):
        with np.errstate(all="ignore"):
            folded = function(*(operand.constant for operand in operands))
        if unsound(folded) is None:
            return constant(kind, folded[0])

    runs, can_overflow = [operand.run for operand in operands], kind in (Kind.NUMBER, Kind.VECTOR)
    last: tuple[list[Array], Maybe] | None = None

    def run(me: Selection) -> Maybe:
        nonlocal last
        values, present = [], None
        for operand in runs:
            data, has = operand(me)
            values.append(data)
            present = present if has is None else both(present, has)
        # Arrays are never changed in place, so the very same ones give the same result.
        if present is None and last is not None and all(map(is_, values, last[0])):
            return last[1]
        result = Maybe(function(*values), present)
        result = checked(me, result, at, what) if can_overflow else result
        last = (values, result) if present is None else None
        return result

    return Compiled(kind, run)
