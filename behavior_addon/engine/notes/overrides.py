"""Give parameters and attributes other values for a while."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...space.arrays import Array, Mask
from ..classes import Definition
from ..parts import GIVEN, HAS_GIVEN
from ..world import World
from .directions import Directions
from .note import OVERRIDE

# Columns, each before a name: an attribute's own value, and who has another in its place.
_OWN, _LENT = ".own ", ".lent "

Define = Callable[[World, list[Definition]], dict[str, Array]]


def restored(world: World) -> World:
    """Without the last tick's overrides."""
    columns = dict(world.columns)
    for name in [x.removeprefix(_OWN) for x in columns if x.startswith(_OWN)]:
        columns[name] = _either(columns.pop(_LENT + name), columns.pop(_OWN + name), columns[name])
    kept = {x: column for x, column in columns.items() if not x.startswith((GIVEN, HAS_GIVEN))}
    return replace(world, columns=kept)


def overridden(
    world: World, directions: Directions, feeds: dict[str, list[Definition]], define: Define
) -> World:
    """`feeds` has the first values that follow from each parameter, which follow it here too."""
    columns = dict(world.columns)

    def lend(name: str, mask: Mask, value: Array) -> None:
        columns.setdefault(_OWN + name, columns[name])
        columns[_LENT + name] = columns.get(_LENT + name, False) | mask
        columns[name] = _either(mask, value.astype(columns[name].dtype), columns[name])

    for bound, mask in directions.of(OVERRIDE):
        name, value = bound.note.word, np.squeeze(np.asarray(bound.note.value))[None]
        if name not in feeds:
            lend(name, mask, value)
            continue
        columns[GIVEN + name] = _either(mask, value, columns.get(GIVEN + name, value))
        columns[HAS_GIVEN + name] = columns.get(HAS_GIVEN + name, False) | mask
        defined = define(replace(world, columns=dict(columns)), feeds[name])
        for attribute in dict.fromkeys(each.attribute for each in feeds[name]):
            follows = np.any([x.actors for x in feeds[name] if x.attribute == attribute], axis=0)
            lend(attribute, mask & follows, defined[attribute])
    return replace(world, columns=columns)


def _either(mask: Mask, a: Array, b: Array) -> Array:
    return np.asfortranarray(np.where(mask, a.T, b.T).T)
