"""Give a shot's created populations their sizes, by running it.

An actor's identity is its serial and not its row, so spare rows change nobody's motion.
"""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from ..space.arrays import Indices
from .compiler import Program
from .creation import BORN, MAX_CREATED, OutOfRoomError
from .shot import Population, Shot
from .slices import finish
from .tick import opening, tick

_FIRST_ROOM = 512
_BY_ACTOR = ("forward", "up", "size", "radius", "foot", "color", "bounds")


def census(shot: Shot) -> Generator[None, None, Shot]:
    """The shot with a row for each actor that it ever creates. Yields after each tick.

    Each created population comes with one row, the pattern for all. Raises `BehaviorError`.
    """
    created = np.array([each.created for each in shot.populations], bool)
    if not created.any():
        return shot
    room = np.full(len(created), max(_FIRST_ROOM // created.sum(), 8))
    while True:
        try:
            born = yield from _births(Program(sized(shot, room)))
        except OutOfRoomError as error:
            room = np.maximum(room, np.minimum(4 * error.wanted, MAX_CREATED))
        else:
            return sized(shot, born)


def counted(shot: Shot) -> Shot:
    """`census`, in one go."""
    return finish(census(shot))


def _births(program: Program) -> Generator[None, None, Indices]:
    timing = program.shot.timing
    world = opening(program)
    while world.tick < timing.ticks_at(timing.end):
        world = tick(program, world).world
        yield
    return world.shared[BORN]


def sized(shot: Shot, sizes: Indices) -> Shot:
    """The shot with this many rows in place of each created population's pattern."""
    pairs = zip(shot.populations, sizes.tolist(), strict=True)
    return replace(shot, populations=tuple(_repeated(x, n) if x.created else x for x, n in pairs))


def _repeated(pattern: Population, count: int) -> Population:
    rows = np.zeros(count, np.intp)
    columns: dict[str, Any] = {
        name: column[rows] for name in _BY_ACTOR if (column := getattr(pattern, name)) is not None
    }
    if (casting := pattern.casting) is not None:
        columns["casting"] = replace(casting, which=casting.which[rows], scale=casting.scale[rows])
    return replace(
        pattern,
        serials=np.arange(count),
        names=tuple(f"{pattern.name}.{serial:03d}" for serial in range(count)),
        position=pattern.position[:1, rows],
        rotation=pattern.rotation[:1, rows],
        **columns,
    )
