"""The words of a `set` block that dress a street: road paint, and market stalls."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..space import chance
from ..space import vectors as v
from ..space.arrays import Floats
from ..vocabulary import parameters as p
from .pieces import Piece, Stage
from .shapes import Shape, block, join, lathe, loft, painted, plane
from .words import SetError, set_word

_MOST_STRIPES, _MOST_STALLS = 2000, 100
_FRONT, _DEPTH, _TABLE, _EAVES, _RIDGE = 3.2, 2.0, 0.85, 2.25, 2.8  # of a stall, in metres
_WOOD, _CANVAS = np.array([0.3, 0.17, 0.08]), np.array([0.86, 0.82, 0.72])
_DYES = np.array([(0.6, 0.06, 0.04), (0.05, 0.3, 0.14), (0.8, 0.42, 0.03), (0.06, 0.2, 0.5)])
_FRUIT = np.array(
    [(0.7, 0.04, 0.02), (0.9, 0.33, 0.02), (0.2, 0.45, 0.05), (0.85, 0.68, 0.06), (0.22, 0.04, 0.2)]
)


def _row(word: str, start: Floats, end: Floats) -> tuple[float, Floats]:
    """A level row's length, and its axes: along it, to its left, and up."""
    way = (end - start) * (1, 1, 0)
    if (length := float(np.linalg.norm(way))) < 0.01:
        raise SetError(f"The ends of '{word}' are in one place. Move one.")
    return length, np.array([way / length, np.cross(v.UP, way / length), v.UP])


@set_word(
    start=p.vector("The middle of one end of the row."),
    end=p.vector("The middle of the other end."),
    width=p.number("Across the row.", 3, "m", low=0.01),
    stripe=p.number("About how long each stripe is, and each gap.", 0.5, "m", low=0.01),
    color=p.vector("A linear colour.", (0.9, 0.9, 0.86)),
)
def stripes(
    _: Stage, start: Floats, end: Floats, width: float, stripe: float, color: Floats
) -> list[Piece]:
    """Paint on level ground: a zebra crossing or, if narrow, a dashed line."""
    length, axes = _row("stripes", start, end)
    count = min(max(round((length / stripe + 1) / 2), 1), _MOST_STRIPES)
    step, square = length / (2 * count - 1), plane()
    one = square.vertices * (step, width, 0) + (step / 2, 0, 0.01)
    places = np.outer(np.arange(count), (2 * step, 0, 0))
    row = join(*(replace(square, vertices=one + each) for each in places))
    shape = painted(replace(row, vertices=row.vertices @ axes), color)
    return [Piece("Stripes", np.array([start]), color, shape)]


@set_word(
    start=p.vector("One end of their front, on the ground."),
    end=p.vector("The other end. The stalls stand to the left of the way there, 2 m deep."),
)
def stalls(_: Stage, start: Floats, end: Floats) -> list[Piece]:
    """A row of market stalls. It has many faces, so give walkers a plain box to keep out of."""
    length, axes = _row("stalls", start, end)
    edges = np.linspace(0, length, min(max(round(length / _FRONT), 1), _MOST_STALLS) + 1)
    first = chance.key_of(*np.rint([*start, *end]).astype(int).tolist()) % 60
    row = join(*(_stall(*ends, first + at) for at, ends in enumerate(pairwise(edges))))
    shape = replace(row, vertices=row.vertices @ axes)
    return [Piece("Stalls", np.array([start]), _DYES[0], shape)]


def _stall(left: float, right: float, number: int) -> Shape:
    """A table of crates under a striped awning. Its front is at y = 0."""
    middle, width = (left + right) / 2, 0.9 * (right - left)
    dye = _DYES[number % len(_DYES)]
    posts = (
        block((0.06, 0.06, _EAVES), (middle + side * (width / 2 - 0.03), y, _EAVES / 2))
        for side, y in product((-1, 1), (0.03, _DEPTH - 0.03))
    )
    table = block((width, _DEPTH, 0.06), (middle, _DEPTH / 2, _TABLE))
    skirt = block((0.96 * width, _DEPTH - 0.1, _TABLE), (middle, _DEPTH / 2, _TABLE / 2))
    parts = [painted(join(table, *posts), _WOOD), painted(skirt, 0.5 * dye)]
    front, back, hem = -0.2, _DEPTH + 0.2, _EAVES - 0.15
    gable = (front, hem), (back, hem), (back, _EAVES), (_DEPTH / 2, _RIDGE), (front, _EAVES)
    seams = middle + width * np.linspace(-0.52, 0.52, 10)
    for at, ends in enumerate(pairwise(seams)):
        strip = loft(np.array([[(x, y, z) for y, z in gable] for x in ends]))
        parts.append(painted(strip, _CANVAS if at % 2 else dye))
    heap = lathe([(0.7, 0.0), (0.55, 0.14), (0.25, 0.25), (0.0, 0.28)], 4, np.pi / 4)
    for at, (share, y) in enumerate(product((-0.36, -0.12, 0.12, 0.36), (0.45, _DEPTH - 0.45))):
        size, place = np.array([0.21 * width, 0.7, 1]), (middle + share * width, y, _TABLE + 0.14)
        crate = block((size[0], size[1], 0.14), (*place[:2], _TABLE + 0.07))
        fruit = replace(heap, vertices=heap.vertices * size * 0.92 + place)
        parts += [painted(crate, 1.8 * _WOOD), painted(fruit, _FRUIT[(number + at) % len(_FRUIT)])]
    return join(*parts)
