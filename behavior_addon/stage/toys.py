"""Bodies for small worlds. Each faces -Y, stands on its origin, and is 1 at its largest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..space.arrays import Floats
from . import landscape
from .bodies import Creature
from .shapes import Shape, block, cone, globe, join, lathe, loft, painted, paired

_Triple = tuple[float, float, float]

_GREY = np.full(3, 0.5)
_BLACK = np.array([0.01, 0.01, 0.014])
_WHITE = np.array([0.95, 0.93, 0.86])
_PINK = np.array([0.95, 0.42, 0.42])
_AMBER = np.array([1.0, 0.8, 0.08])


def braitenberg(color: Floats | None) -> Creature:
    """A box with a wheel on each side at the back, and a splayed sensor on each front corner."""
    main = _GREY if color is None else color
    wheel = _moved(_on_side(lathe([(0.21, -0.06), (0.21, 0.06)], 14)), (0.34, 0.27, 0.21))
    hub = _moved(_on_side(lathe([(0.09, -0.07), (0.09, 0.07)], 8)), (0.34, 0.27, 0.21))
    side = join(
        painted(wheel, _BLACK),
        painted(hub, _WHITE),
        painted(_cord(0.025, (0.15, -0.2, 0.25), (0.18, -0.3, 0.3), (0.25, -0.42, 0.32)), _BLACK),
        painted(_egg((0.2, 0.2, 0.2), (0.25, -0.42, 0.32)), _WHITE),
        painted(_egg((0.12, 0.12, 0.12), (0.28, -0.465, 0.35)), _BLACK),
    )
    body = painted(block((0.52, 0.72, 0.22), (0, 0.1, 0.21)), main)
    caster = painted(_egg((0.12, 0.12, 0.12), (0, -0.16, 0.06)), _BLACK)
    return _finished(join(body, caster, paired(side)), color)


def pet(color: Floats | None) -> Creature:
    """A stout animal with large eyes, upright ears and a bob tail."""
    main = _GREY if color is None else color
    side = join(
        painted(_spike((0.17, 0.12, 0.26), (0.13, -0.22, 0.74)), main * 0.5),
        _eye((0.1, -0.41, 0.55), 0.13, _WHITE),
        *(painted(_egg((0.17, 0.2, 0.26), (0.18, y, 0.13)), main * 0.5) for y in (-0.1, 0.24)),
    )
    trunk = join(
        _egg((0.58, 0.7, 0.48), (0, 0.08, 0.34)), _egg((0.46, 0.42, 0.42), (0, -0.26, 0.48))
    )
    ends = join(_egg((0.2, 0.16, 0.14), (0, -0.45, 0.42)), _egg((0.16,) * 3, (0, 0.45, 0.44)))
    return _finished(join(painted(trunk, main), painted(ends, _WHITE), paired(side)), color)


def mouse(color: Floats | None) -> Creature:
    main = _GREY if color is None else color
    side = join(
        painted(_egg((0.17, 0.05, 0.17), (0.11, -0.22, 0.3)), _PINK),
        painted(_egg((0.045,) * 3, (0.06, -0.37, 0.2)), _BLACK),
    )
    trunk = join(
        _egg((0.32, 0.44, 0.28), (0, -0.04, 0.14)), _egg((0.2, 0.3, 0.19), (0, -0.31, 0.16))
    )
    tail = _cord(0.016, (0, 0.15, 0.08), (0.05, 0.28, 0.05), (-0.04, 0.4, 0.07), (0.02, 0.52, 0.13))
    bare = join(tail, _egg((0.05,) * 3, (0, -0.46, 0.16)))
    return _finished(join(painted(trunk, main), painted(bare, _PINK), paired(side)), color)


def cat(color: Floats | None) -> Creature:
    """A cat with white paws, and its tail held high."""
    main = _GREY if color is None else color
    side = join(
        painted(_spike((0.1, 0.07, 0.13), (0.08, -0.36, 0.56)), main * 0.6),
        _eye((0.058, -0.45, 0.45), 0.07, _AMBER),
        *(painted(_egg((0.09, 0.11, 0.34), (0.08, y, 0.18)), main) for y in (-0.2, 0.18)),
        *(painted(_egg((0.09, 0.12, 0.07), (0.08, y, 0.035)), _WHITE) for y in (-0.22, 0.16)),
    )
    trunk = join(
        _egg((0.26, 0.64, 0.25), (0, -0.01, 0.3)),
        _egg((0.27, 0.23, 0.23), (0, -0.36, 0.42)),
        _cord(0.028, (0, 0.26, 0.33), (0, 0.4, 0.42), (0, 0.43, 0.58), (0, 0.5, 0.68)),
    )
    muzzle = painted(_egg((0.11, 0.07, 0.07), (0, -0.46, 0.385)), _WHITE)
    return _finished(join(painted(trunk, main), muzzle, paired(side)), color)


def cheese(color: Floats | None) -> Creature:
    """A wedge, with dark spots for holes."""
    main = _GREY if color is None else color
    outline = [(0.0, -0.5), (0.38, 0.36), (0.14, 0.48), (-0.14, 0.48), (-0.38, 0.36)]
    wedge = loft(np.array([[(x, y, z) for x, y in outline] for z in (0.0, 0.5)]))
    holes = join(
        _egg((0.2, 0.2, 0.02), (0.1, 0.24, 0.5)),
        _egg((0.12, 0.12, 0.02), (-0.04, -0.08, 0.5)),
        _egg((0.1, 0.1, 0.02), (-0.18, 0.3, 0.5)),
        paired(_egg((0.16, 0.16, 0.16), (0.2, 0.08, 0.28))),
        paired(_egg((0.12, 0.12, 0.12), (0.09, -0.2, 0.16))),
    )
    return _finished(join(painted(wedge, main), painted(holes, main * 0.45)), color)


def rock(color: Floats | None) -> Creature:
    return _finished(landscape.rock(_GREY if color is None else color, 0), color)


def tree(color: Floats | None) -> Creature:
    """A broadleaf. Its `scale` makes it grow from the ground."""
    return _finished(landscape.tree(_GREY if color is None else color, 1), color)


TOYS: dict[str, Callable[[Floats | None], Creature]] = {
    build.__name__: build for build in (braitenberg, pet, mouse, cat, cheese, rock, tree)
}


def _finished(shape: Shape, color: Floats | None) -> Creature:
    low, high = shape.vertices.min(axis=0), shape.vertices.max(axis=0)
    vertices = (shape.vertices - (*(low + high)[:2] / 2, low[2])) / (high - low).max()
    return Creature(
        replace(shape, vertices=vertices, colors=None if color is None else shape.colors)
    )


def _moved(shape: Shape, at: _Triple, size: _Triple = (1, 1, 1)) -> Shape:
    return replace(shape, vertices=shape.vertices * size + at)


def _on_side(shape: Shape) -> Shape:
    return replace(shape, vertices=shape.vertices[:, [2, 0, 1]])


def _egg(size: _Triple, at: _Triple) -> Shape:
    return _moved(globe(6, 12), at, size)


def _spike(size: _Triple, at: _Triple) -> Shape:
    return _moved(cone(), at, size)


def _eye(at: _Triple, size: float, color: Floats) -> Shape:
    x, y, z = at
    pupil = _egg((size / 2, size / 2, size * 0.6), (x + size / 10, y - size / 3, z + size / 10))
    return join(painted(_egg((size, size, size), at), color), painted(pupil, _BLACK))


def _cord(radius: float, *points: _Triple) -> Shape:
    """A square tube through points that run roughly along Y."""
    outline = np.array([(1, 0, 0), (0, -0.7, 1), (-1, 0, 0), (0, 0.7, -1)])
    return loft(np.array(points)[:, None] + radius * outline)
