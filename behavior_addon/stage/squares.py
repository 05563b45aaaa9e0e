"""The words of a `set` block that make a town square: paving, and terraces of tall houses."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..space import chance
from ..space import vectors as v
from ..space.arrays import Floats
from ..vocabulary import parameters as p
from .pieces import Piece, Stage
from .shapes import Shape, block, join, loft, painted, plane
from .words import FORECASTS, SetError, set_word

_FRONT, _DEPTH, _STOREY = 9.0, 11.0, 3.3  # of a house, in metres
_PLASTER = np.array(
    [(0.8, 0.62, 0.36), (0.78, 0.72, 0.6), (0.68, 0.34, 0.2), (0.5, 0.58, 0.58), (0.8, 0.52, 0.4)]
)
_TILES = np.array([(0.36, 0.13, 0.07), (0.16, 0.16, 0.19), (0.44, 0.2, 0.1)])
_GLASS = np.array([0.05, 0.07, 0.1])
_STOREY_TRIANGLES = 72
_MOST_HOUSES, _MOST_SLABS = 200, 40  # the latter along each side


@set_word(
    start=p.vector("One end of its front, on the ground."),
    end=p.vector("The other end. The houses stand to the left of the way there."),
    storeys=p.number("About how many each house has.", 4, low=1, high=20),
)
def terrace(_: Stage, start: Floats, end: Floats, storeys: float) -> list[Piece]:
    """A row of town houses. It has many faces, so give walkers a plain box to keep out of."""
    way = (end - start) * (1, 1, 0)
    if (length := float(np.linalg.norm(way))) < 1:
        raise SetError("The ends of 'terrace' are less than 1 m apart. Move one.")
    edges = np.linspace(0, length, _houses_along(way) + 1)
    key = chance.key_of(*np.rint([*start, *end]).astype(int).tolist())
    luck = chance.uniform(chance.keys_for(key, np.arange(3 * len(edges))), 0).reshape(-1, 3)
    row = join(*(_house(*x, storeys, y) for x, y in zip(pairwise(edges), luck, strict=False)))
    axes = np.array([way / length, np.cross(v.UP, way / length), v.UP])
    shape = replace(row, vertices=row.vertices @ axes)
    return [Piece("Terrace", np.array([start]), _PLASTER[0], shape)]


def _houses_along(way: Floats) -> int:
    return min(max(round(float(np.linalg.norm(way[:2])) / _FRONT), 1), _MOST_HOUSES)


FORECASTS["terrace"] = lambda given: (
    1,
    _houses_along(given("end") - given("start")) * round(given("storeys")) * _STOREY_TRIANGLES,
)


def _house(left: float, right: float, storeys: float, luck: Floats) -> Shape:
    """Its front is at y = 0, and it has windows on every side."""
    floors, width = max(round(storeys + 2 * luck[0] - 1), 1), right - left
    top, middle = _STOREY * floors + 0.8, (left + right) / 2
    gable = (-0.4, top), (_DEPTH + 0.4, top), (_DEPTH / 2, top + 3.4)
    roof = loft(np.array([[(x, y, z) for y, z in gable] for x in (left, right)]))
    windows = []
    for floor, share in product(range(floors), (-0.3, 0, 0.3)):
        wide, tall, at = (1.2, 1.8, _STOREY * floor + 2.2) if floor else (width / 4.5, 2.7, 1.5)
        windows.append(block((wide, _DEPTH + 0.1, tall), (middle + share * width, _DEPTH / 2, at)))
        windows.append(block((width + 0.1, 1.2, tall), (middle, _DEPTH * (0.5 + share), at)))
    walls = block((width, _DEPTH, top), (middle, _DEPTH / 2, top / 2))
    return join(
        painted(walls, _PLASTER[int(len(_PLASTER) * luck[1])]),
        painted(roof, _TILES[int(len(_TILES) * luck[2])]),
        painted(join(*windows), _GLASS),
    )


@set_word(
    size=p.vector("Its width and length, in metres; the third number is not used."),
    slab=p.number("About how wide each slab is.", 6, "m", low=0.1),
    color=p.vector("A linear colour.", (0.5, 0.46, 0.4)),
)
def paving(_: Stage, size: Floats, slab: float, color: Floats) -> list[Piece]:
    """Level ground round the origin, chequered with slabs of slightly different shades."""
    counts = np.clip(np.rint(np.abs(size[:2]) / slab), 1, _MOST_SLABS).astype(int)
    cells = np.array(list(np.ndindex(*counts)))
    luck = chance.uniform(chance.keys_for(0, np.arange(len(cells))), 0)
    shades, one, side = (
        0.88 + 0.12 * (cells.sum(axis=1) % 2) + 0.08 * luck,
        plane(),
        size[:2] / counts,
    )
    centres = np.pad((cells + 0.5) * side - size[:2] / 2, ((0, 0), (0, 1)))
    slabs = (replace(one, vertices=one.vertices * (*side, 0) + centre) for centre in centres)
    colors = np.outer(shades.repeat(len(one.triangles)), color)
    return [Piece("Paving", np.zeros((1, 3)), color, painted(join(*slabs), colors))]
