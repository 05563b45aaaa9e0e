"""Low-poly birds, fish and a dart. Each faces -Y with +Z up, and its largest dimension is 1."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..space.arrays import Floats, Vectors
from ..space.vectors import UP, stack
from .bodies import Creature
from .shapes import Shape, blend, centers, join, loft, normals, painted, paired

_Point = tuple[float, float, float]
_Rib = tuple[float, float, float, float]  # x, z, and the y of the leading and trailing edges

_SIDEWAYS = np.array([1.0, 0.0, 0.0])
_GREY = np.full(3, 0.5)
_WHITE = np.array([0.9, 0.88, 0.82])
_BLACK = np.array([0.008, 0.008, 0.012])
_YELLOW = np.array([0.95, 0.5, 0.03])


def bird(color: Floats | None) -> Creature:
    """A small bird with swept, pointed wings and a forked tail."""
    main = _GREY if color is None else color
    dark, pale = main * 0.18, blend(main, _WHITE, 0.55)
    body = _body(
        6,
        (-0.33, 0.012, 0.0, 0.0),
        (-0.26, 0.02, 0.02, 0.018),
        (-0.215, 0.026, 0.053, 0.052),
        (-0.15, 0.014, 0.054, 0.054),
        (-0.05, -0.008, 0.078, 0.078),
        (0.07, -0.004, 0.058, 0.056),
        (0.22, 0.008, 0.0, 0.0),
    )
    coat = blend(_countershaded(body, main, pale), _YELLOW, centers(body)[:, 1] < -0.26)
    wing = _wing(
        0.025,
        (0.03, 0.02, -0.125, 0.09),
        (0.19, 0.075, -0.165, 0.055),
        (0.3, 0.085, -0.135, 0.06),
        (0.4, 0.072, -0.06, 0.085),
        (0.5, 0.045, 0.125, 0.125),
    )
    feathers = blend(
        _countershaded(wing, main, blend(main, pale, 0.5)), dark, centers(wing)[:, 0] > 0.4
    )
    tail = _fin((0.015, 0.07, 0.012), (-0.01, 0.265, 0.0), (0.105, 0.35, 0.04), 0.016 * UP)
    side = join(
        painted(wing, feathers), painted(tail, main * 0.55), _eye((0.043, -0.21, 0.036), 0.012)
    )
    shape = _finished(join(painted(body, coat), paired(side)), color)
    return Creature(shape, _wing_beat(shape.vertices, 0.26), 3.5)


def starling(color: Floats | None) -> Creature:
    """A bird of one colour and few faces, for flocks of thousands that are seen from afar."""
    body = _body(4, (-0.3, 0, 0, 0), (-0.08, 0, 0.12, 0.13), (0.2, 0, 0, 0))
    wing = _wing(0.03, (0.03, 0.02, -0.17, 0.13), (0.5, 0.05, 0.08, 0.08))
    tail = _fin((0.005, 0.05, 0.01), (0.005, 0.28, 0.01), (0.1, 0.3, 0.02), 0.016 * UP)
    shape = painted(join(body, paired(join(wing, tail))), _GREY if color is None else color)
    return Creature(_finished(shape, color), _wing_beat(shape.vertices, 0.26), 5)


def hawk(color: Floats | None) -> Creature:
    """A bird of prey with broad, fingered wings, a hooked beak and a barred fan of a tail."""
    main = _GREY if color is None else color
    dark, pale = main * 0.22, blend(main, _WHITE * (1.0, 0.85, 0.62), 0.7)
    body = _body(
        8,
        (-0.245, 0.018, 0.014, 0.016),
        (-0.22, 0.02, 0.035, 0.034),
        (-0.185, 0.018, 0.044, 0.043),
        (-0.14, 0.008, 0.047, 0.047),
        (-0.07, -0.008, 0.066, 0.068),
        (0.02, -0.008, 0.06, 0.06),
        (0.11, 0.0, 0.038, 0.034),
        (0.18, 0.002, 0.0, 0.0),
    )
    coat = blend(_countershaded(body, main, pale), pale, centers(body)[:, 1] < -0.14)
    beak = _body(
        4, (-0.277, -0.012, 0, 0), (-0.27, 0.014, 0.009, 0.012), (-0.235, 0.018, 0.018, 0.02)
    )
    wing = _wing(
        0.018,
        (0.03, 0.018, -0.11, 0.09),
        (0.11, 0.042, -0.125, 0.112),
        (0.21, 0.064, -0.155, 0.1),
        (0.3, 0.072, -0.152, 0.075),
        (0.375, 0.076, -0.13, 0.04),
    )
    x, y, _ = centers(wing).T
    trailing = y > -0.065
    above, below = blend(main * 1.25, main * 0.7, trailing), blend(main, pale, 0.4 + 0.6 * trailing)
    feathers = _countershaded(wing, above, below)
    side = [painted(wing, blend(feathers, dark, 0.55 * (x > 0.3)))]
    for finger, (reach, sweep) in enumerate(
        ((0.475, -0.125), (0.5, -0.07), (0.495, -0.015), (0.47, 0.035), (0.425, 0.07))
    ):
        root, lift = -0.137 + 0.036 * finger, 0.115 - 0.009 * finger
        middle = (root + 0.02 + sweep) / 2
        ribs = (
            (0.34, 0.074, root, root + 0.046),
            ((0.39 + reach) / 2, (0.07 + lift) / 2, middle - 0.014, middle + 0.024),
            (reach, lift, sweep, sweep),
        )
        side.append(painted(_wing(0.006, *ribs), dark))
    side.append(_eye((0.032, -0.213, 0.031), 0.009))
    tail = _body(
        4,
        (0.08, 0.004, 0.035, 0.02),
        (0.19, 0.002, 0.07, 0.014),
        (0.21, 0.0, 0.078, 0.013),
        (0.25, -0.002, 0.095, 0.011),
        (0.275, -0.004, 0.1, 0.009),
        (0.3, -0.006, 0.045, 0.004),
    )
    bars = np.digitize(centers(tail)[:, 1], (0.19, 0.21, 0.25, 0.275))
    tail = painted(tail, np.array([main * 1.3, dark, main * 1.5, dark, pale])[bars])
    parts = painted(body, coat), painted(beak, _YELLOW), tail, paired(join(*side))
    shape = _finished(join(*parts), color)
    return Creature(shape, _wing_beat(shape.vertices, 0.18), 2.0)


def fish(color: Floats | None) -> Creature:
    """A deep-bodied fish with a dark back, a pale belly and a forked tail."""
    main = _GREY if color is None else color
    dark, fins = main * (0.25, 0.35, 0.5), blend(main, _YELLOW, 0.85)
    body = _body(
        6,
        (-0.5, -0.01, 0.0, 0.0),
        (-0.42, 0.0, 0.058, 0.08),
        (-0.29, 0.004, 0.09, 0.138),
        (-0.12, 0.004, 0.098, 0.158),
        (0.04, 0.002, 0.076, 0.125),
        (0.18, 0.0, 0.044, 0.07),
        (0.29, 0.0, 0.02, 0.03),
        (0.38, 0.0, 0.0, 0.0),
    )
    facing = normals(body)[:, 2]
    coat = blend(blend(main, dark, 0.8 * (facing > 0.3)), _WHITE, 0.8 * (facing < -0.3))
    upright = join(
        _fin((0, -0.23, 0.13), (0, 0.12, 0.08), (0, -0.03, 0.26), 0.02 * _SIDEWAYS),
        _fin((0, 0.0, -0.12), (0, 0.19, -0.055), (0, 0.16, -0.18), 0.016 * _SIDEWAYS),
        _fin((0, 0.22, 0.01), (0, 0.39, -0.01), (0, 0.5, 0.19), 0.022 * _SIDEWAYS),
        _fin((0, 0.22, -0.01), (0, 0.39, 0.01), (0, 0.5, -0.19), 0.022 * _SIDEWAYS),
    )
    flipper = _fin((0.065, -0.3, -0.03), (0.075, -0.18, -0.05), (0.2, -0.11, -0.1), 0.012 * UP)
    side = join(painted(flipper, fins), _eye((0.058, -0.385, 0.018), 0.026))
    shape = _finished(join(painted(body, coat), painted(upright, fins), paired(side)), color)
    return Creature(shape, _body_wave(shape.vertices, 0.13), 2.5)


def shark(color: Floats | None) -> Creature:
    """A shark with a tall dorsal fin, long pectorals and a crescent tail."""
    main = _GREY if color is None else color
    body = _body(
        10,
        (-0.5, 0.012, 0.0, 0.0),
        (-0.47, 0.009, 0.027, 0.019),
        (-0.41, 0.004, 0.054, 0.044),
        (-0.33, 0.0, 0.072, 0.068),
        (-0.23, 0.0, 0.083, 0.086),
        (-0.12, 0.002, 0.084, 0.092),
        (-0.01, 0.004, 0.072, 0.08),
        (0.1, 0.005, 0.053, 0.059),
        (0.2, 0.006, 0.034, 0.037),
        (0.29, 0.008, 0.022, 0.02),
        (0.34, 0.01, 0.016, 0.018),
        (0.4, 0.014, 0.0, 0.0),
    )
    facing = normals(body)[:, 2]
    coat = blend(blend(main * 1.2, main * 0.75, facing), _WHITE, facing < -0.3)
    dorsal = _upright(
        0.014,
        (0, 0.07, -0.19, -0.01),
        (0, 0.125, -0.14, -0.045),
        (0, 0.18, -0.095, -0.04),
        (0, 0.22, -0.025, -0.025),
    )
    upper = _upright(
        0.012,
        (0, 0.005, 0.29, 0.405),
        (0, 0.08, 0.355, 0.42),
        (0, 0.15, 0.42, 0.47),
        (0, 0.195, 0.5, 0.5),
    )
    lower = _upright(0.012, (0, 0.01, 0.3, 0.405), (0, -0.06, 0.36, 0.415), (0, -0.125, 0.45, 0.45))
    small = join(
        _fin((0, 0.15, 0.045), (0, 0.215, 0.033), (0, 0.215, 0.083), 0.006 * _SIDEWAYS),
        _fin((0, 0.17, -0.03), (0, 0.23, -0.018), (0, 0.235, -0.064), 0.006 * _SIDEWAYS),
    )
    pectoral = _wing(
        0.012,
        (0.06, -0.035, -0.265, -0.135),
        (0.14, -0.065, -0.225, -0.135),
        (0.21, -0.098, -0.16, -0.105),
        (0.255, -0.125, -0.07, -0.07),
    )
    pelvic = _fin((0.035, 0.02, -0.04), (0.025, 0.1, -0.03), (0.095, 0.12, -0.08), 0.006 * UP)
    side = [
        painted(pectoral, blend(main * 0.85, _WHITE, 0.7 * (normals(pectoral)[:, 2] < 0))),
        painted(pelvic, main * 0.85),
        _eye((0.05, -0.41, 0.012), 0.01),
    ]
    for y in (-0.31, -0.29, -0.27):
        x = 0.0715 + 0.105 * (y + 0.33)
        gill = _fin(
            (x, y - 0.003, 0.022), (x, y + 0.003, 0.022), (x, y + 0.005, -0.026), 0.001 * _SIDEWAYS
        )
        side.append(painted(gill, main * 0.15))
    fins = painted(join(dorsal, upper, lower, small), main * 0.8)
    shape = _finished(join(painted(body, coat), fins, paired(join(*side))), color)
    return Creature(shape, _body_wave(shape.vertices, 0.1), 1.0)


def dart(color: Floats | None) -> Creature:
    """An arrowhead for diagrams, with one half darker so that its roll shows."""
    main = _GREY if color is None else color
    tail = [(0.0, 0.22, 0.15), (0.34, 0.5, -0.03), (0.0, 0.22, -0.11), (-0.34, 0.5, -0.03)]
    shape = loft(np.array([[(0.0, -0.5, 0.0)] * 4, tail]))
    colors = blend(main, main * 0.62, centers(shape)[:, 0] < 0)
    return Creature(_finished(painted(shape, colors), color))


CREATURES: dict[str, Callable[[Floats | None], Creature]] = {
    build.__name__: build for build in (bird, starling, hawk, fish, shark, dart)
}


def _body(sides: int, *sections: tuple[float, float, float, float]) -> Shape:
    """A spindle along Y through ellipses, each given as y, z, half width and half height."""
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = [
        stack(width * np.sin(angles), np.full(sides, y), z + height * np.cos(angles))
        for y, z, width, height in sections
    ]
    return loft(np.array(rings))


def _wing(thickness: float, *ribs: _Rib) -> Shape:
    """A limb that reaches out along X."""
    return _foil([((x, front, z), (x, back, z)) for x, z, front, back in ribs], thickness * UP)


def _upright(thickness: float, *ribs: _Rib) -> Shape:
    """A fin that reaches out along Z."""
    edges = [((x, front, z), (x, back, z)) for x, z, front, back in ribs]
    return _foil(edges, thickness * _SIDEWAYS)


def _fin(front: _Point, back: _Point, tip: _Point, bulge: Floats) -> Shape:
    """A triangular fin, thick at its root."""
    return _foil([(front, back), (tip, tip)], bulge)


def _foil(edges: Sequence[tuple[_Point, _Point]], bulge: Floats) -> Shape:
    """A solid through leading and trailing points, so that it does not vanish when seen edge-on."""
    front, back = np.array(edges).transpose(1, 0, 2)
    chord = np.abs(back - front)[:, 1]
    ridge = front + 0.35 * (back - front)
    swell = np.outer(chord / chord[0] * np.linspace(1, 0.6, len(edges)), bulge)
    return loft(np.stack([front, ridge + swell, back, ridge - swell], axis=1))


def _eye(place: _Point, radius: float) -> Shape:
    """A dark stud on the +X side."""
    rim = np.array([(0, -1, 0), (0, 0, 1), (0.2, 1, 0), (0, 0, -1)])
    return painted(loft(place + radius * np.array([rim, [(0.6, 0, 0)] * 4])), _BLACK)


def _countershaded(shape: Shape, above: Floats, below: Floats) -> Floats:
    """A color for each triangle, by whether it faces down."""
    return blend(above, below, normals(shape)[:, 2] < -0.3)


def _finished(shape: Shape, color: Floats | None) -> Shape:
    """Without its paint if no color was asked for."""
    return replace(shape, colors=None) if color is None else shape


def _wing_beat(vertices: Vectors, reach: float) -> tuple[Vectors, Vectors]:
    """Strokes that raise the wing tips by `reach`, later than the shoulders."""
    x, y, _ = vertices.T
    # The tail is wider than the shoulders, but must not flap.
    span = np.clip((np.abs(x) - 0.05) / 0.45, 0, 1) * (y < 0.15)
    lift, lag = reach * span**1.15, 0.9 * (span - 0.6)
    bob = 0.06 * reach * (1 - span)
    # Wings fold in and back while they rise, and spread while they push down.
    fold = 0.2 * reach * span**2
    return (
        stack(-0.5 * np.sign(x) * fold, np.zeros_like(x), lift * np.cos(lag) - bob),
        stack(-np.sign(x) * fold, fold, -lift * np.sin(lag)),
    )


def _body_wave(vertices: Vectors, reach: float) -> tuple[Vectors, Vectors]:
    """Strokes for a wave that runs from head to tail and swings the tail by `reach`."""
    along = vertices[:, 1] + 0.5
    swing = reach * (0.1 + 0.9 * ((along - 0.25) / 0.75) ** 2)
    lag = 4.8 * along
    return np.outer(swing * np.cos(lag), _SIDEWAYS), np.outer(-swing * np.sin(lag), _SIDEWAYS)
