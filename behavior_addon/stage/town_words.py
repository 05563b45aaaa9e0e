"""The words of a `set` block that make a town. Its traffic keeps right, in lanes 3.5 m wide."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats
from ..space.junctions import Spline
from ..space.plan_view import flat
from ..space.roads import MAX_LENGTH, RoadMap
from ..vocabulary import parameters as p
from . import town as meshes
from .pieces import Piece, Stage
from .words import SetError, set_word

_LANE_WIDTH = 3.5
_BLOCK = np.array([84.0, 46.0])  # the least
_LONG_STREET = 60.0
_GREY = np.full(3, 0.3)
_STREETS = p.group("Curves down the middle of two-way streets.")
_WHERE = p.choice(
    "Where lanes enter crossroads or the side of another street, or where long lanes start.",
    *("crossroads", "side roads", "long streets"),
)


def _guide(name: str, places: Array, *, closed: bool = False) -> Piece:
    """A curve that is not drawn."""
    line = v.stack(places.real, places.imag, np.zeros(len(places)))
    return Piece(name, np.zeros((1, 3)), _GREY, line=line, closed=closed, visible=False)


def _lines(word: str, pieces: list[Piece]) -> list[Floats]:
    lines = [each.line + each.position[0] for each in pieces if each.line is not None]
    if not lines:
        raise SetError(f"'{word}' was given no curves. Give the name of some.")
    return lines


@lru_cache(maxsize=1)
def _road_map(word: str, *streets: Piece) -> RoadMap:
    curves = [each for each in streets if each.line is not None]
    lines = zip(_lines(word, curves), curves, strict=True)
    splines = [Spline(line, closed=each.closed, two_way=True) for line, each in lines]
    if sum(each.length for each in splines) > (most := MAX_LENGTH * _LANE_WIDTH):
        raise SetError(f"The streets of '{word}' are over {most / 1000:g} km long. Shorten them.")
    road = RoadMap([each for each in splines if each.length > 0], _LANE_WIDTH, 1)
    if not road.lanes:
        raise SetError(f"The streets of '{word}' are too short for a lane. Lengthen them.")
    return road


@set_word(length=p.number("Of all its streets together.", 0, "m", low=0, high=100_000))
def street_grid(_: Stage, length: float) -> list[Piece]:
    """The curves of a ring road and the streets across it. It has at least four blocks."""

    def total(blocks: Array) -> float:
        return float((blocks * _BLOCK * (blocks[::-1] + 1)).sum())

    blocks = np.array([2, 2])
    while total(more := blocks + np.eye(2, dtype=int)[int(blocks[0] == blocks[1])]) <= length:
        blocks = more
    size = _BLOCK * max(length / total(blocks), 1)
    xs, ys = (step * (np.arange(n + 1) - n / 2) for step, n in zip(size, blocks, strict=True))
    return [
        _guide("Ring", xs[[0, -1, -1, 0]] + 1j * ys[[0, 0, -1, -1]], closed=True),
        *(_guide("Street", xs[[0, -1]] + 1j * y) for y in ys[1:-1]),
        *(_guide("Street", x + 1j * ys[[0, -1]]) for x in xs[1:-1]),
    ]


@set_word(streets=p.group("A `street_grid`."))
def town(_: Stage, streets: list[Piece]) -> list[Piece]:
    """The ground, road markings and houses for a grid of streets."""
    xs, ys, _z = map(np.unique, np.concatenate(_lines("town", streets)).T)
    if min(len(xs), len(ys)) < 2 or np.diff(xs).min() < _BLOCK[1] or np.diff(ys).min() < 40:
        raise SetError("The streets of 'town' are no grid. Give the name of a street_grid(...).")
    road = _road_map("town", *streets)
    shapes = meshes.ground(xs, ys), meshes.markings(road), meshes.houses(xs, ys)
    return [Piece("Town", np.zeros((1, 3)), _GREY, shape) for shape in shapes]


@set_word(streets=_STREETS)
def lanes_of(_: Stage, streets: list[Piece]) -> list[Piece]:
    """A curve along each lane, stopping short of its ends, to start vehicles `along`."""
    road = _road_map("lanes_of", *streets)
    lines = (road.line(lane)[8:-16:4] for lane in range(road.lanes))
    return [_guide("Lane", line) for line in lines if len(line) > 1]


def _posts(word: str, streets: list[Piece], where: str, chosen: slice) -> tuple[Array, Array]:
    """Places on the pavement, and the way that the traffic comes from at each."""
    road = _road_map(word, *streets)
    arms, straightest = np.bincount(road.junction)[road.junction], road.angle[road.choices[:, 0]]
    fits = {
        "crossroads": arms > 3,
        "side roads": (arms == 3) & (np.abs(straightest) > np.pi / 4),
        "long streets": road.length[: road.lanes] > _LONG_STREET,
    }[where]
    lanes = np.flatnonzero(fits)[chosen]
    along = np.full(len(lanes), 8.0) if where == "long streets" else road.length[lanes]
    places, courses, _ = road.at(lanes, along)
    return places - 1j * courses * (meshes.KERB + 0.8 - _LANE_WIDTH / 2), -courses


@set_word(streets=_STREETS, where=_WHERE)
def roadside(_: Stage, streets: list[Piece], where: str) -> list[Piece]:
    """Short curves on the pavement that point at the traffic, to put traffic lights `at`."""
    posts = zip(*_posts("roadside", streets, where, slice(None)), strict=True)
    return [_guide("Post", np.array([place, place + way])) for place, way in posts]


@set_word(
    kind=p.choice("What they say.", *meshes.SIGNS),
    streets=_STREETS,
    where=_WHERE,
    every=p.number("Take one place in this many.", 1, low=1),
    skip=p.number("How many places to leave out first.", 0, low=0),
)
def road_signs(
    _: Stage, kind: str, streets: list[Piece], where: str, every: float, skip: float
) -> list[Piece]:
    """Meshes on the pavement, for drivers to read."""
    shape, pieces = meshes.sign(kind), []
    posts = _posts("road_signs", streets, where, slice(int(skip), None, int(every)))
    for place, way in zip(*posts, strict=True):
        turned = flat(shape.vertices) * 1j * way
        own = replace(shape, vertices=v.stack(turned.real, turned.imag, shape.vertices[:, 2]))
        pieces.append(Piece("Sign", np.array([[place.real, place.imag, 0]]), _GREY, own))
    return pieces
