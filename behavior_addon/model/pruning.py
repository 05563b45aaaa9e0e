"""A document without some of its lines."""

from collections.abc import Container
from dataclasses import fields, replace
from typing import Any, TypeVar

from .problems import Origin
from .statements import Branch, Element

_Whole = TypeVar("_Whole", bound=Element)


def without(whole: _Whole, origins: Container[Origin]) -> _Whole:
    """Without the lines that were written in these places, and all that they hold."""
    changes: dict[str, Any] = {}
    for each in fields(whole):
        lines = getattr(whole, each.name)
        if isinstance(lines, tuple) and lines and isinstance(lines[0], Element | Branch):
            changes[each.name] = _kept(lines, origins)
    return replace(whole, **changes) if changes else whole


def _kept(lines: tuple[Any, ...], origins: Container[Origin]) -> tuple[Any, ...]:
    kept = []
    for line in lines:
        if isinstance(line, Branch):
            arms = _kept(line.arms, origins)
            kept += [Branch(arms)] if arms and arms[0].condition is not None else []
        elif line.origin not in origins:
            kept.append(without(line, origins))
    return tuple(kept)
