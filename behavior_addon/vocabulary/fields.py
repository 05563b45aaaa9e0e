"""Fields."""

from collections.abc import Iterator

import numpy as np

from ..model.expressions import Name
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Vectors
from ..space.grids import Grid
from . import parameters as p
from .aspects import DEPOSIT
from .context import Actors
from .parameters import Kind, Parameter
from .registry import action, sensor

_FIELD = Parameter(Kind.TEXT, "The field's name. Texts share a field by its name.")
_POINT = p.vector("Where to sense. A point ahead and to one side is a feeler.", Name("position"))
_EXACT = 2**53  # a proposal is made of floats, which hold every whole number below this


def named(names: Array) -> Iterator[tuple[Mask, int]]:
    """Which actors name each field or sound, and the number that stands for it."""
    for name in sorted(set(names.tolist())):
        yield names == name, chance.key_of(name) % _EXACT


def numbered(names: Array) -> Floats:
    """Each actor's field or sound, as its number."""
    numbers = np.zeros(len(names))
    for mask, key in named(names):
        numbers[mask] = key
    return numbers


def _grids(me: Actors, names: Array) -> Iterator[tuple[Mask, Grid]]:
    return ((mask, grid) for mask, field in named(names) for grid in me.grids(field))


@action(
    DEPOSIT,
    field=_FIELD,
    rate=p.number("The amount that it lays in a second.", 1, low=0),
    half_life=p.seconds("The time in which half of it fades.", 5),
    spread=p.metres("How far it diffuses in its first second; in four, twice as far.", 0),
    grain=p.number("The width of the cells that hold it.", p.own("size"), "m", low=1e-6),
)
def deposit(
    me: Actors, field: Array, rate: Floats, half_life: Floats, spread: Floats, grain: Floats
) -> Floats:
    """Lay a scent along the actor's way, which lingers, fades and spreads."""
    site = np.full(me.count, float(me.site % _EXACT))
    return np.column_stack(
        [numbered(field), site, np.where(me.planar, 2, 3), rate, half_life, spread, grain]
    )


@sensor(Kind.NUMBER, field=_FIELD, point=_POINT)
def field_level(me: Actors, field: Array, point: Vectors) -> Floats:
    """How much of a field is at a point: to a square metre on the ground, else to a cubic metre."""
    result = np.zeros(me.count)
    for mask, grid in _grids(me, field):
        result[mask] += grid.level(point[mask])
    return result


@sensor(Kind.VECTOR, field=_FIELD, point=_POINT)
def field_gradient(me: Actors, field: Array, point: Vectors) -> Vectors:
    """The way in which a field's level rises fastest, as long as its rise in a metre."""
    result = v.zeros(me.count)
    for mask, grid in _grids(me, field):
        result[mask] += grid.gradient(point[mask])
    return result
