"""Scenery, painted from one main color. Each piece fits the unit cube and stands on its floor."""

from dataclasses import replace

import numpy as np

from ..space.arrays import Array, Floats, Vectors
from ..space.chance import direction, key_of, keys_for, uniform
from ..space.vectors import UP, stack
from .shapes import Shape, blend, centers, fan, join, lathe, loft, normals, painted

_CELLS = 64  # along each side of the terrain
_BARK = np.array([0.16, 0.085, 0.04])
_SILT = np.array([0.3, 0.22, 0.12])
_ROOF = np.array([0.46, 0.11, 0.055])
_GOLD = np.array([0.85, 0.55, 0.12])
_WINDOW = np.array([0.02, 0.025, 0.04])
_SUNLIT = np.array([1.6, 1.3, 0.9])  # factors: lit things turn yellow, shaded things blue
_SHADED = np.array([0.5, 0.62, 0.7])


def rock(color: Floats, seed: int) -> Shape:
    """A boulder with two smaller ones at its foot."""
    angle, lean = 2 * np.pi * _draws(2, "rock", seed)
    profile = [(0.85, 0.0), (1.0, 0.45), (0.82, 1.05), (0.42, 1.45), (0.0, 1.52)]
    stones = []
    for size, distance, bearing in ((1.0, 0.0, lean), (0.46, 0.8, angle), (0.3, 0.95, angle + 2.3)):
        stone = _roughened(lathe(profile, 7, bearing), 0.17, "rock", seed, size)
        points = stone.vertices + np.outer(stone.vertices[:, 2], 0.16 * _level(lean))
        # A foot that is cut level leaves no gap above the ground.
        points[:, 2] *= points[:, 2] > 0.2
        stones.append(replace(stone, vertices=points * size + distance * _level(bearing)))
    shape = _fitted(join(*stones))
    colors = blend(color * 0.6, color * 1.2, centers(shape)[:, 2] + 0.6)
    return _mottled(shape, colors, 0.1, seed)


def tower(color: Floats, seed: int) -> Shape:
    """An eight-sided stone tower with a gallery, a belfry and a spire, to be scaled 1:1:5."""
    height, warmth = _draws(2, "tower", seed)
    gallery = 0.53 + 0.09 * height
    eaves = gallery + 0.15
    trim = blend(color, np.ones(3), 0.25)
    roof = blend(_ROOF, _ROOF * (1.2, 1.6, 1.2), warmth)
    storeys = [
        (color * 0.65, [(0.5, 0.0), (0.48, 0.055), (0.39, 0.08)]),
        (color, [(0.39, 0.07), (0.39, gallery - 0.02)]),
        (trim, [(0.42, gallery * 0.52), (0.42, gallery * 0.52 + 0.012)]),
        (trim, [(0.39, gallery - 0.04), (0.5, gallery - 0.012), (0.5, gallery + 0.02)]),
        (color, [(0.34, gallery), (0.34, eaves)]),
        (roof, [(0.49, eaves - 0.006), (0.3, eaves + 0.04), (0.0, 0.975)]),
    ]
    parts = []
    for paint, profile in storeys:
        # The profiles give the distance to a wall, which is less than that to a corner.
        corners = [(wall / np.cos(np.pi / 8), z) for wall, z in profile]
        parts.append(painted(lathe(corners, 8, np.pi / 8), paint))
    parts.append(painted(lathe([(0.0, 0.95), (0.06, 0.968), (0.0, 1.0)], 4), _GOLD))
    for side in range(8):
        angle = side * np.pi / 4
        parts.append(_window(angle, 0.34, gallery + 0.04, 0.075, 0.08))
        for share in (0.2, 0.61) if side % 2 else (0.35, 0.76):
            parts.append(_window(angle, 0.39, gallery * share, 0.06, 0.055))
    return _fitted(join(*parts))


def tree(color: Floats, seed: int) -> Shape:
    """A conifer for an even seed and a broadleaf for an odd one."""
    turn, tint = _draws(2, "tree", seed)
    leaves = blend(color * (0.8, 0.9, 1.0), color * (1.35, 1.1, 0.9), tint)
    if seed % 2:
        crown = _clumps(seed, 2 * np.pi * turn)
    else:
        crown, leaves = _tiers(seed, 2 * np.pi * turn), leaves * (0.55, 0.7, 0.95)
    light = 0.9 * centers(crown)[:, 2] + 0.25 * normals(crown)[:, 2] - 0.1
    colors = blend(leaves * _SHADED, leaves * _SUNLIT, light)
    trunk = painted(lathe([(0.085, 0.0), (0.04, 0.55)], 5), _BARK)
    return _fitted(join(trunk, _mottled(crown, colors, 0.1, seed)))


def kelp(color: Floats, seed: int) -> Shape:
    """A clump of wavy blades, to be scaled 1:1:4."""
    along = np.linspace(0, 1, 15)
    outline = np.interp(along, (0, 0.12, 0.35, 0.75, 0.92, 1), (0.15, 0.4, 1, 0.9, 0.55, 0))
    blades = []
    for blade in range(7):
        height, phase, twist, tint = _draws(4, "kelp", seed, blade)
        bearing, height = 2.4 * blade + seed, 1 - 0.075 * blade - 0.08 * height
        wave = 12 * height * along + 2 * np.pi * phase
        spine = np.outer(0.07 + (0.08 + 0.045 * blade) * along, _level(bearing))
        spine += (0.1 * np.sqrt(along))[:, None] * _level(wave) + np.outer(height * along, UP)
        # A twisted blade with a rib shows some width from every side.
        facing = bearing + 6 * twist + 2.5 * along
        wide = 0.11 * outline[:, None] * _level(facing)
        rib = 0.04 * outline[:, None] * _level(facing + np.pi / 2)
        shape = loft(np.stack([spine - wide, spine + rib, spine + wide], axis=1))
        colors = blend(color * _SHADED, color * _SUNLIT, shape.vertices[:, 2] / height)
        blades.append(replace(shape, colors=(colors * (0.8 + 0.4 * tint)).clip(0, 1)))
    return _fitted(join(*blades))


def terrain(color: Floats, seed: int) -> Shape:
    """A valley ringed by hills: x and y from -0.5 to 0.5 but, unlike the rest, z from 0 to 1."""
    xy, heights = _grid(), _heights(seed).ravel()
    index = np.arange(len(xy)).reshape(_CELLS + 1, _CELLS + 1)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    patches = 0.55 * _noise(xy * 9, "meadow", seed) + 0.3 * _noise(xy * 23, "tufts", seed)
    colors = blend(color * _SHADED, color * _SUNLIT, patches + 0.4 * heights)
    colors = colors * (0.94 + 0.12 * _draws(len(xy), "grain", seed))[:, None]
    vertices = stack(xy[:, 0], xy[:, 1], heights)
    return Shape(vertices, quads[..., fan(4)].reshape(-1, 3), colors.clip(0, 1))


def valley(color: Floats, seed: int) -> Shape:
    """Hills on both sides of a river along Y, whose banks are steep but for a ford in the middle.

    It is laid out like `terrain`. Water belongs at a height of 0.1.
    """
    land = terrain(color, seed)
    x, y, heights = land.vertices.T
    across = np.abs(x - 0.03 * np.sin(14 * y))
    hills = (
        0.22
        + 0.55 * heights
        + 0.3 * _noise(land.vertices[:, :2] * 7, "downs", seed) * _eased(across / 0.25)
    )
    ford = 1 - _eased((np.abs(y) - 0.025) / 0.03)
    bank = _eased((across - 0.035) / (0.016 + 0.09 * ford))
    heights = (0.085 * ford + (hills - 0.085 * ford) * bank).clip(0, 1)
    assert land.colors is not None
    colors = blend(_SILT, land.colors, _eased((heights - 0.12) / 0.12))
    return replace(land, vertices=stack(x, y, heights), colors=colors)


def _grid() -> Floats:
    """The (n, 2) places of the terrain's vertices."""
    steps = np.linspace(-0.5, 0.5, _CELLS + 1)
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)


def _heights(seed: int) -> Floats:
    """The terrain's z at its vertices, indexed by x and then y."""
    xy = _grid()
    hills = sum(_noise(xy * waves, "hills", seed, waves) / waves**1.1 for waves in (5, 9, 19))
    hills = (hills - np.min(hills)) / np.ptp(hills)
    rim = _eased(((xy**4).sum(axis=1) ** 0.25 - 0.15) / 0.33)
    heights = 0.07 * hills + rim * (0.15 + hills)
    result: Floats = (heights - heights.min()) / np.ptp(heights)
    return result.reshape(_CELLS + 1, _CELLS + 1)


def _noise(xy: Floats, *about: object) -> Floats:
    """Smooth noise from 0 to 1 that takes a new value for each unit of (n, 2) points."""
    # Turned, so that its lattice does not line up with the terrain's edges.
    x, y = 0.8 * xy[:, 0] - 0.6 * xy[:, 1] + 100.3, 0.6 * xy[:, 0] + 0.8 * xy[:, 1] + 100.6
    i, j = x.astype(np.int64), y.astype(np.int64)
    u, v = _eased(x - i), _eased(y - j)
    near, far = (
        uniform(keys, j) * (1 - v) + uniform(keys, j + 1) * v
        for keys in (keys_for(key_of(*about), i), keys_for(key_of(*about), i + 1))
    )
    return near * (1 - u) + far * u


def _eased(share: Floats) -> Floats:
    """From 0 to 1, level at both ends."""
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def _tiers(seed: int, turn: float) -> Shape:
    """A conifer's crown."""
    tiers = ((0.5, 0.15, 0.56), (0.41, 0.34, 0.72), (0.31, 0.53, 0.86), (0.2, 0.72, 1.0))
    cones = [
        lathe([(0, z + 0.04), (radius, z), (0, top)], 7, turn + 9 * z) for radius, z, top in tiers
    ]
    return _roughened(join(*cones), 0.018, "tiers", seed)


def _clumps(seed: int, turn: float) -> Shape:
    """A broadleaf's crown."""
    ball = [(0.0, -0.85), (0.8, -0.55), (1.0, 0.1), (0.65, 0.72), (0.0, 0.92)]
    layout = ((7, 0.4, 0.04, 0.66), (5, 0.3, 0.23, 0.46), (5, 0.29, -0.23, 0.55))
    clumps = []
    for sides, size, distance, z in layout:
        clump = _roughened(lathe(ball, sides, turn), 0.12, "clump", seed, z)
        middle = distance * _level(turn + 9 * z) + z * UP
        clumps.append(replace(clump, vertices=clump.vertices * size * (1, 1, 0.8) + middle))
    return join(*clumps)


def _window(angle: float, wall: float, sill: float, half_width: float, height: float) -> Shape:
    """A pointed arch just proud of the wall that faces `angle`."""
    across = half_width * np.array([-1, 1, 1, 0, -1])
    z = sill + height * np.array([0, 0, 0.75, 1, 0.75])
    points = np.outer(across, _level(angle + np.pi / 2)) + np.outer(z, UP)
    return painted(Shape(points + (wall + 0.008) * _level(angle), fan(5)), _WINDOW)


def _level(angle: Floats | float) -> Vectors:
    """Level unit vectors, by their angle from X."""
    return np.stack([np.cos(angle), np.sin(angle), np.zeros_like(angle)], axis=-1)


def _draws(count: int, *about: object) -> Floats:
    """Numbers from 0 up to 1 that depend only on what they are about."""
    return uniform(_keys(count, *about), 0)


def _keys(count: int, *about: object) -> Array:
    return keys_for(key_of(*about), np.arange(count))


def _roughened(shape: Shape, distance: float, *about: object) -> Shape:
    """Each vertex moved by `distance` in a direction of its own."""
    moves = distance * direction(_keys(len(shape.vertices), *about))
    return replace(shape, vertices=shape.vertices + moves)


def _mottled(shape: Shape, colors: Floats, amount: float, seed: int) -> Shape:
    """Painted by triangle, each a little lighter or darker, so that facets show in flat light."""
    factors = 1 + amount * (2 * _draws(len(shape.triangles), "mottle", seed) - 1)
    return painted(shape, colors * factors[:, None])


def _fitted(shape: Shape) -> Shape:
    """Stretched to the unit cube's height and width, keeping its own axis on Z."""
    x, y, z = shape.vertices.T
    width = 2 * np.abs(shape.vertices[:, :2]).max()
    return replace(shape, vertices=stack(x / width, y / width, (z - z.min()) / np.ptp(z) - 0.5))
