"""Long work is a generator, so that an interface can run it a slice at a time."""

from collections.abc import Generator
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def finish(work: Generator[Any, None, _Result]) -> _Result:
    """Run sliced work in one go."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: _Result = stop.value
            return result
