"""Bodies for the road. Each faces -Y and stands on its origin, and its largest dimension is 1."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..space.arrays import Floats
from .bodies import Creature, Part
from .shapes import Shape, blend, block, centers, join, lathe, loft, painted, paired, sphere

_GLASS = np.array([0.02, 0.035, 0.06])
_RUBBER = np.array([0.012, 0.012, 0.014])
_STEEL = np.array([0.6, 0.62, 0.65])
_HEADLAMP = np.array([1.0, 0.95, 0.7])
_RED = np.array([0.9, 0.015, 0.01])
_BLUE = np.array([0.02, 0.15, 1.0])
_LAMPS = {"Red": (1.0, 0.01, 0.01), "Amber": (1.0, 0.55, 0.0), "Green": (0.02, 1.0, 0.15)}


def car(color: Floats | None) -> Creature:
    """A hatchback, 1.8 m wide if it is 4 m long."""
    main = _STEEL if color is None else color
    body = _tiers(
        (0.055, 0.2, -0.48, 0.48), (0.1, 0.215, -0.497, 0.497), (0.175, 0.215, -0.497, 0.497),
        (0.22, 0.2, -0.44, 0.48),
    )  # fmt: skip
    glass = _tiers((0.22, 0.195, -0.23, 0.46), (0.335, 0.165, -0.09, 0.34))
    roof = _tiers((0.335, 0.167, -0.095, 0.345), (0.352, 0.15, -0.06, 0.31))
    shape = join(painted(join(body, roof), main), painted(glass, _GLASS), _lights(0.15))
    return _on_wheels(shape, color, 0.085, 0.225)


def van(color: Floats | None) -> Creature:
    return _on_wheels(_van(_STEEL if color is None else color), color, 0.078, 0.205)


def ambulance(color: Floats | None) -> Creature:
    """A van with a red stripe, a red cross on its roof, and blue beacons."""
    marks = join(
        block((0.402, 0.86, 0.04), (0, 0.063, 0.19)),
        block((0.08, 0.28, 0.004), (0, 0.16, 0.452)),
        paired(block((0.1, 0.08, 0.004), (0.09, 0.16, 0.452))),
    )
    beacons = paired(block((0.12, 0.06, 0.04), (0.1, -0.14, 0.47)))
    body = _van(_STEEL if color is None else color)
    return _on_wheels(
        join(body, painted(marks, _RED), painted(beacons, _BLUE)), color, 0.078, 0.205
    )


def traffic_light(color: Floats | None) -> Creature:
    """A post with three lamps, which bulge from it so that they show from any side."""
    ball, heights = sphere(), (0.92, 0.78, 0.64)

    def bulb(size: float, color: Floats, height: float = 0.0) -> Shape:
        vertices = ball.vertices * size + (0, 0, height)
        return Shape(vertices, ball.triangles, np.tile(color, (len(vertices), 1)), smooth=True)

    lamps = list(zip(_LAMPS.items(), heights, strict=True))
    shape = join(
        painted(block((0.03, 0.03, 0.56), (0, 0, 0.28)), _STEEL / 3),
        painted(block((0.17, 0.03, 0.44), (0, 0, 0.78)), _RUBBER if color is None else color),
        *(bulb(0.1, np.array(tint) / 40, z) for (_, tint), z in lamps),
    )
    parts = [Part(name, bulb(0.165, np.array(tint)), (0, 0, z), True) for (name, tint), z in lamps]
    return Creature(replace(shape, colors=None) if color is None else shape, parts=tuple(parts))


def walk_light(color: Floats | None) -> Creature:
    """A post with a red figure that stands and a green one that walks, seen from front and back."""

    def figure(stride: float, tint: Floats) -> Shape:
        def limb(top: float, length: float, out: float) -> Shape:
            ends = (0.012, top), (0.012 + out, top - length)
            sides = (-0.009, -0.035), (0.009, -0.035), (0.009, 0.035), (-0.009, 0.035)
            return paired(loft(np.array([[(x + a, y, z) for a, y in sides] for x, z in ends])))

        trunk, head = (
            block((0.042, 0.07, 0.06), (0, 0, 0.01)),
            block((0.03, 0.07, 0.03), (0, 0, 0.06)),
        )
        limbs = limb(-0.02, 0.055, stride), limb(0.035, 0.05, 0.018 + stride * 0.7)
        return painted(join(trunk, head, *limbs), tint)

    shape = join(
        painted(block((0.03, 0.03, 0.62), (0, 0, 0.31)), _STEEL / 3),
        painted(block((0.17, 0.06, 0.38), (0, 0, 0.81)), _RUBBER if color is None else color),
    )
    parts = tuple(
        Part(name, figure(stride, np.array(_LAMPS[name])), (0, 0, z), True)
        for name, stride, z in (("Red", 0.0, 0.9), ("Green", 0.03, 0.72))
    )
    return Creature(replace(shape, colors=None) if color is None else shape, parts=parts)


VEHICLES: dict[str, Callable[[Floats | None], Creature]] = {
    build.__name__: build for build in (car, van, ambulance, traffic_light, walk_light)
}


def _tiers(*tiers: tuple[float, float, float, float]) -> Shape:
    """A solid through level rectangles, each given as z, half width, front and back."""
    return loft(
        np.array([[(-x, a, z), (x, a, z), (x, b, z), (-x, b, z)] for z, x, a, b in tiers], float)
    )


def _lights(height: float) -> Shape:
    front, back = (block((0.08, 0.01, 0.035), (0.14, y, height)) for y in (-0.495, 0.495))
    return paired(join(painted(front, _HEADLAMP), painted(back, _RED)))


def _van(color: Floats) -> Shape:
    body = _tiers(
        (0.055, 0.197, -0.497, 0.497), (0.19, 0.197, -0.497, 0.497), (0.25, 0.197, -0.42, 0.497)
    )
    hold = _tiers((0.25, 0.197, -0.2, 0.497), (0.45, 0.185, -0.2, 0.49))
    glass = _tiers((0.25, 0.19, -0.41, -0.2), (0.38, 0.18, -0.33, -0.2))
    roof = _tiers((0.38, 0.183, -0.335, -0.2), (0.43, 0.18, -0.25, -0.2))
    return join(painted(join(body, hold, roof), color), painted(glass, _GLASS), _lights(0.14))


def _on_wheels(shape: Shape, color: Floats | None, radius: float, half_width: float) -> Creature:
    """Each wheel has one pale bar across it, so that its rolling shows."""
    profile = [(0.0, -0.03), (0.65 * radius, -0.03), (radius, -0.025)]
    wheel = lathe([*profile, *((r, -z) for r, z in reversed(profile))], 16, np.pi / 16)
    wheel = replace(wheel, vertices=wheel.vertices[:, [2, 0, 1]])
    _, y, z = np.abs(centers(wheel)).T
    wheel = painted(wheel, blend(_RUBBER, _STEEL, (np.hypot(y, z) < 0.6 * radius) & (z < 0.7 * y)))
    parts = tuple(
        Part(f"Wheel {axle}{side}", wheel, (x * (half_width - 0.03), y, radius))
        for axle, y in (("F", -0.32), ("R", 0.32))
        for side, x in (("L", 1), ("R", -1))
    )
    return Creature(replace(shape, colors=None) if color is None else shape, parts=parts)
