"""Plain bodies for actors. Like a creature, each is centred, and its largest dimension is 1."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..space.arrays import Floats
from . import shapes
from .bodies import Creature
from .shapes import Shape, blend, centers, join, lathe, painted, paired

IVORY = np.array([0.9, 0.88, 0.8])
_STRIPE = 14  # degrees of latitude on each side of a ball's equator
_GROOVE, _GROOVE_DEPTH = 5, 0.045  # degrees of latitude, and a share of the diameter


def ball(color: Floats | None) -> Creature:
    """A ball with a stripe round it, so that its rolling shows.

    Workbench draws an unpainted object in one colour, so there the stripe has grooves for edges.
    """
    edge = _STRIPE + _GROOVE
    north = np.array([7, _STRIPE, _STRIPE + 0.5, edge - 0.5, edge, *np.linspace(26, 90, 9)])
    latitudes = np.concatenate([-north[::-1], [0], north])
    is_groove = (np.abs(latitudes) > _STRIPE) & (np.abs(latitudes) < edge) & (color is None)
    radii, angles = 0.5 - _GROOVE_DEPTH * is_groove, np.radians(latitudes)
    profile = list(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True))
    shape = replace(lathe(profile, 32), smooth=True)
    height = np.sin(np.radians(_STRIPE + 0.25)) / 2
    if color is None:
        return Creature(replace(shape, marked=np.abs(centers(shape)[:, 2]) < height))
    colors = blend(color, IVORY, np.abs(shape.vertices[:, 2]) < height)
    return Creature(replace(shape, colors=colors))


def sphere(color: Floats | None) -> Creature:
    """A ball with no marking, and few enough triangles for drops and trails."""
    return Creature(_coated(_globe(), color))


def box(color: Floats | None) -> Creature:
    return Creature(_coated(shapes.box(), color))


def cone(color: Floats | None) -> Creature:
    """An upright cone."""
    return Creature(_coated(shapes.cone(), color))


def cylinder(color: Floats | None) -> Creature:
    """An upright cylinder. Painted, it has two pale staves, so that its spin shows."""
    shape = lathe([(0.0, -0.5), (0.5, -0.5), (0.5, 0.5), (0.0, 0.5)], 32)
    if color is None:
        return Creature(shape)
    x, y, _ = np.abs(centers(shape)).T
    return Creature(painted(shape, blend(color, IVORY, x < 0.4 * y)))


def stick(color: Floats | None) -> Creature:
    """A billiard cue, with its tip in front."""
    ends = [(0.005, 0.5), (0.0055, 0.48), (0.009, -0.15), (0.012, -0.5)]
    shape = _lying(lathe(ends, 12))
    if color is None:
        return Creature(shape)
    parts = np.digitize(centers(shape)[:, 1], (-0.48, 0.15))
    return Creature(painted(shape, np.array([IVORY, color, color * 0.15])[parts]))


def spark(color: Floats | None) -> Creature:
    """A glowing streak, thickest at the front."""
    shape = _lying(lathe([(0.0, -0.5), (0.11, 0.36), (0.0, 0.5)], 4))
    return Creature(_coated(shape, color), glows=True)


def firefly(color: Floats | None) -> Creature:
    """A glowing lantern of a body, with a head and two wings."""

    def part(size: tuple[float, float, float], at: tuple[float, float, float]) -> Shape:
        globe = _globe()
        return replace(globe, vertices=globe.vertices * size + at)

    lantern, head = part((0.62, 0.76, 0.62), (0, 0.12, 0)), part((0.3, 0.3, 0.3), (0, -0.35, 0))
    wings = paired(part((0.42, 0.22, 0.04), (0.27, -0.17, 0.2)))
    return Creature(_coated(replace(join(lantern, head, wings), smooth=True), color), glows=True)


FIGURES: dict[str, Callable[[Floats | None], Creature]] = {
    build.__name__: build for build in (ball, sphere, box, cone, cylinder, stick, spark, firefly)
}


def _globe() -> Shape:
    return replace(shapes.globe(6, 12), smooth=True)


def _lying(shape: Shape) -> Shape:
    """Tipped forward, so that its top is at -Y."""
    return replace(shape, vertices=shape.vertices[:, [0, 2, 1]] * (1, -1, 1))


def _coated(shape: Shape, color: Floats | None) -> Shape:
    if color is None:
        return shape
    return replace(shape, colors=np.tile(color.clip(0, 1), (len(shape.vertices), 1)))
