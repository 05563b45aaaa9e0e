"""The meshes of a town on a grid of streets: ground, road markings, houses and signs. In metres."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats
from ..space.plan_view import flat
from ..space.roads import RoadMap
from . import landscape
from .shapes import Shape, block, fan, join, loft, painted

KERB = 4.7  # from a street's middle: a lane, and room to pull over
_PAVEMENT = 2.2
_PLOT = 12.5
_COUNTRY = 900.0
_ASPHALT = np.array([0.075, 0.078, 0.088])
_SLABS = np.array([0.46, 0.45, 0.42])
_GRASS = np.array([0.17, 0.32, 0.09])
_WHITE = np.array([0.9, 0.9, 0.86])
_RED = np.array([0.8, 0.02, 0.02])
_DARK = np.array([0.03, 0.04, 0.06])
_WALLS = np.array([(0.8, 0.72, 0.56), (0.75, 0.74, 0.7), (0.66, 0.5, 0.36), (0.6, 0.65, 0.66)])
_ROOFS = np.array([(0.36, 0.15, 0.09), (0.2, 0.2, 0.23), (0.42, 0.24, 0.15)])
SIGNS = ("stop", "give way", "limit")


def ground(xs: Floats, ys: Floats) -> Shape:
    """Asphalt at height 0, with a raised pavement round each block and round the whole town."""
    low, high = complex(xs[0], ys[0]), complex(xs[-1], ys[-1])
    rings = [_outline(low, high, -out, out + 3) for out in (KERB, KERB + _PAVEMENT, _COUNTRY)]
    parts = [
        painted(_face(rings[1], 0), _ASPHALT),
        painted(_band(rings[0], rings[0], 0, 0.12), _SLABS),
        painted(_band(rings[0], rings[1], 0.12, 0.12), _SLABS),
        painted(_band(rings[1], rings[2], 0.12, 0.12), _GRASS),
    ]
    for (west, east), (south, north) in product(pairwise(xs), pairwise(ys)):
        low, high = complex(west, south), complex(east, north)
        edge = _outline(low, high, KERB, 3.4)
        parts.append(painted(loft(np.array([_lifted(edge, z) for z in (-0.1, 0.12)])), _SLABS))
        parts.append(painted(_face(_outline(low, high, KERB + _PAVEMENT, 1.2), 0.16), _GRASS))
    return join(*parts)


def markings(road: RoadMap) -> Shape:
    """Dashes down each street's middle, and a line and a zebra where a lane meets a crossing."""
    marks = []
    for street in road.streets:
        line = flat(street.points)
        marks += [_stroke(a, b, 0.2) for a, b in zip(line[4::12], line[10::12], strict=False)]
    for lane in np.flatnonzero(road.is_crossing[road.choices[:, 0]]):
        before, end = road.line(lane)[-2:]
        ahead = (end - before) / abs(end - before)
        marks.append(_stroke(end - (0.2 + 2.8j) * ahead, end - (0.2 - 1.7j) * ahead, 0.4))
        stripes = end + 1j * ahead * np.linspace(-2.2, 5.7, 8)
        marks += [_stroke(at + 0.7 * ahead, at + 2.7 * ahead, 0.55) for at in stripes]
    return painted(join(*marks), _WHITE)


def houses(xs: Floats, ys: Floats) -> Shape:
    """Two rows of plots in each block, with low houses, so that the streets stay in view."""
    parts = []
    inset = KERB + _PAVEMENT + 2
    for (west, east), (south, north) in product(pairwise(xs), pairwise(ys)):
        across = np.linspace(west + inset, east - inset, int((east - west - 2 * inset) / _PLOT) + 1)
        for (left, right), y in product(pairwise(across), (south + inset + 5, north - inset - 5)):
            keys = chance.keys_for(chance.key_of(round(left), round(y)), np.arange(6))
            plot = _plot(chance.uniform(keys, 0))
            place = np.array([(left + right) / 2, y, 0.16])
            parts.append(replace(plot, vertices=plot.vertices + place))
    return join(*parts)


def _plot(luck: Floats) -> Shape:
    if luck[0] < 0.25:
        tree = landscape.tree(_GRASS * 0.7, int(100 * luck[1]))
        return replace(tree, vertices=(tree.vertices + np.array([0, 0, 0.5])) * (6, 6, 7))
    x, y, floors = 4 + 1.5 * luck[1], 3.4 + luck[2], 1 + int(1.8 * luck[3])
    top = 2.9 * floors
    eaves = _lifted(_corners(x + 0.4, y + 0.4), top)
    ridge = _lifted(_corners(x - 1.5, 0), top + 2.2)
    windows = [
        block(size, (*at, 1.6 + 2.8 * floor))
        for floor in range(floors)
        for size, at in (
            *(((1.2, 2 * y + 0.1, 1.2), (x * share, 0)) for share in (-0.6, 0, 0.6)),
            ((2 * x + 0.1, 1.4, 1.2), (0, 0)),
        )
    ]
    return join(
        painted(block((2 * x, 2 * y, top), (0, 0, top / 2)), _WALLS[int(len(_WALLS) * luck[4])]),
        painted(loft(np.array([eaves, ridge])), _ROOFS[int(len(_ROOFS) * luck[5])]),
        painted(join(*windows), 3 * _DARK),
    )


def sign(kind: str) -> Shape:
    """A sign on a post, facing -Y and +Y. It is twice life size, to read in a wide shot."""
    sides, turn = {"stop": (8, np.pi / 8), "give way": (3, -np.pi / 2)}.get(kind, (20, 0))
    rim = np.exp(1j * (turn + 2 * np.pi * np.arange(sides) / sides))

    def plate(outline: Array, depth: float, color: Floats) -> Shape:
        rings = [
            v.stack(outline.real, 0 * outline.real + y, outline.imag + 3) for y in (-depth, depth)
        ]
        return painted(loft(np.array(rings)), color)

    letters = [(_corners(0.1, 0.22) + x, _WHITE) for x in (-0.45, -0.15, 0.15, 0.45)]
    plates = {
        "stop": [(0.9 * rim, _WHITE), (0.8 * rim, _RED), *letters],
        "give way": [(1.15 * rim, _RED), (0.7 * rim, _WHITE)],
        "limit": [(0.85 * rim, _RED), (0.62 * rim, _WHITE), (_corners(0.3, 0.2), _DARK)],
    }[kind]
    post = painted(block((0.12, 0.08, 3), (0, 0, 1.5)), _SLABS / 2)
    return join(
        post, *(plate(x, 0.06 + 0.02 * min(at, 2), tint) for at, (x, tint) in enumerate(plates))
    )


def _corners(x: float, y: float) -> Array:
    return np.array([complex(-x, -y), complex(x, -y), complex(x, y), complex(-x, y)])


def _outline(low: complex, high: complex, inset: float, radius: float) -> Array:
    """A rectangle with round corners, anticlockwise."""
    half = (high - low) / 2 - (inset + radius) * (1 + 1j)
    arcs = np.exp(0.5j * np.pi * (np.arange(2, 6)[:, None] + np.linspace(0, 1, 7)))
    result: Array = (low + high) / 2 + _corners(half.real, half.imag)[:, None] + radius * arcs
    return result.ravel()


def _lifted(places: Array, height: float) -> Floats:
    return v.stack(places.real, places.imag, np.full(len(places), height))


def _face(outline: Array, height: float) -> Shape:
    return Shape(_lifted(outline, height), fan(len(outline)))


def _band(inner: Array, outer: Array, low: float, high: float) -> Shape:
    here = np.arange(count := len(inner))
    after = np.roll(here, -1)
    quads = np.column_stack([here, here + count, after + count, after])
    vertices = np.concatenate([_lifted(inner, low), _lifted(outer, high)])
    return Shape(vertices, quads[:, fan(4)].reshape(-1, 3))


def _stroke(start: complex, end: complex, width: float) -> Shape:
    length = abs(end - start)
    return _face((start + end) / 2 + _corners(length / 2, width / 2) * (end - start) / length, 0.02)
