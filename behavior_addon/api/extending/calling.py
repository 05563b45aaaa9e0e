"""Stand between the engine and an add-on's function, so that its faults are named as its own."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...vocabulary import context
from ...vocabulary.add_ons import WordError, prefix_of
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind, Parameter
from .actors import Actors, Target, read_only


def described(error: Exception, function: Callable[..., Any]) -> str:
    """An exception, with the last line of a function's file that it passed through."""
    own = getattr(getattr(function, "__code__", None), "co_filename", "")
    steps = [x for x in traceback.extract_tb(error.__traceback__) if x.filename == own]
    place = f" in {Path(own).name}, line {steps[-1].lineno}" if steps else ""
    return f"{type(error).__name__}{place}: {str(error).rstrip('.?')}"


def guarded(
    name: str, function: Callable[..., Any], inputs: Mapping[str, Parameter], gives: Kind
) -> Callable[..., Maybe]:
    mend = f"Mend the add-on with the prefix '{prefix_of(name)}'."

    def run(me: context.Actors, /, **given: Any) -> Maybe:
        arguments = {key: _argument(inputs[key].kind, value) for key, value in given.items()}
        try:
            made = function(Actors(me), **arguments)
        except Exception as error:
            raise WordError(f"'{name}' raised {described(error, function)}. {mend}") from error
        try:
            return _result(made, gives, me.count)
        except ValueError as error:
            raise WordError(f"'{name}' gave {error}. {mend}") from None

    run.__doc__ = function.__doc__
    return run


def _argument(kind: Kind, value: Any) -> object:
    if kind is Kind.TARGET:
        return Target(read_only(value.position), read_only(value.velocity))
    return str(value[0]) if kind is Kind.TEXT else read_only(value)


def _result(made: Any, kind: Kind, count: int) -> Maybe:
    """One value will do for all the actors. Where a value is NaN, it is absent."""
    one = (3,) if kind is Kind.VECTOR else ()
    wanted = f"and not {kind.value} for each actor"
    try:
        data = np.asarray(made)
    except ValueError:
        raise ValueError(f"rows of different lengths, {wanted}") from None
    if data.dtype.kind not in ("b" if kind is Kind.TRUTH else "fiu"):
        what = f"an array of {data.dtype}" if data.ndim else repr(made)
        raise ValueError(f"{what}, {wanted}")
    if data.shape not in (one, (count, *one)):
        raise ValueError(f"the shape {data.shape}, and not {(count, *one)} or {one}")
    # A copy, since the add-on may use its array again.
    data = np.array(np.broadcast_to(data, (count, *one)), bool if kind is Kind.TRUTH else float)
    if np.isinf(data).any():
        raise ValueError("an infinite value")
    absent = np.isnan(data).reshape(count, -1).any(axis=1)
    data[absent] = 0
    return Maybe(data, ~absent if absent.any() else None)
