"""Solids for tests, and a slow distance between them that shares nothing with the kernels."""

from itertools import product

import numpy as np

from behavior_addon.space.solids import Solids

SIGNS = np.array(list(product((-1, 1), repeat=3)))
EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


def solid(centre, half=(0, 0, 0), rounding=0.0, turn=0.0):
    """One solid, turned about Z by `turn` radians."""
    c, s = np.cos(turn), np.sin(turn)
    axes = [[c, -s, 0], [s, c, 0], [0, 0, 1]]
    return Solids(*(np.array([part], float) for part in (centre, axes, half, rounding)))


def random_solids(random, kinds, *, aligned=False):
    """With `aligned`, on a coarse lattice and unturned: full of ties and parallel edges."""
    count, kinds = len(kinds), np.array(kinds)
    axes = np.linalg.qr(random.normal(size=(count, 3, 3)))[0]
    axes *= np.linalg.det(axes)[:, None, None]
    centre, sizes = random.uniform(-2, 2, (count, 3)), random.uniform(0.1, 1, (count, 4))
    if aligned:
        axes[:], centre, sizes = np.eye(3), centre.round(), (2 * sizes).round() / 2
    half, one = sizes[:, :3], np.eye(3)[random.integers(0, 3, count)]
    half[kinds == "sphere"] = 0
    half[kinds == "capsule"] *= one[kinds == "capsule"]
    half[kinds == "flat"] *= 1 - one[kinds == "flat"]
    return Solids(centre, axes, half, sizes[:, 3] * np.isin(kinds, ["sphere", "capsule"]))


def moved(solids, by):
    return Solids(solids.centre + by, solids.axes, solids.half, solids.rounding)


def edges(solids):
    """(n, 12, 2, 3): the ends of the edges of each solid's box."""
    corners = np.einsum("nij,nkj->nki", solids.axes, solids.half[:, None] * SIGNS)
    return (solids.centre[:, None] + corners)[:, EDGES]


def least(function, shape, steps=42):
    """Where on 0 to 1 a convex function is least, and its value there, by golden section."""
    ratio = (5**0.5 - 1) / 2
    low, high = np.zeros(shape), np.ones(shape)
    at = np.full(shape, ratio)
    value = function(at)
    for _ in range(steps):
        rightwards = high - at > at - low
        other = at + (1 - ratio) * (np.where(rightwards, high, low) - at)
        new = function(other)
        better = new < value
        worse = np.where(better, at, other)
        low, high = np.where(better == rightwards, [worse, high], [low, worse])
        at, value = np.where(better, other, at), np.minimum(new, value)
    return at, value


def _along(segments, distance):
    start, span = segments[:, :, 0], segments[:, :, 1] - segments[:, :, 0]
    return least(lambda t: distance(start + t[..., None] * span), start.shape[:2])[1].min(axis=1)


def _to_box(segments, solids):
    local = np.einsum("nji,nkej->nkei", solids.axes, segments - solids.centre[:, None, None])
    half = solids.half[:, None]
    return _along(local, lambda at: np.linalg.norm(np.maximum(np.abs(at) - half, 0), axis=-1))


def distance(first, second):
    """Of two convex shapes, one has an edge that is as near to the other as anything is."""
    cores = np.minimum(_to_box(edges(first), second), _to_box(edges(second), first))
    return cores - first.rounding - second.rounding


def distance_to_triangles(solids, corners):
    sides = np.roll(corners, -1, axis=1) - corners
    normal = np.cross(sides[:, 0], sides[:, 1])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    inwards = np.cross(normal[:, None], sides)

    def to_triangle(points):
        offset = points[:, :, None] - corners[:, None]
        share = np.einsum("nksi,nsi->nks", offset, sides) / (sides**2).sum(axis=2)[:, None]
        rim = np.linalg.norm(offset - share.clip(0, 1)[..., None] * sides[:, None], axis=3)
        over = (np.einsum("nksi,nsi->nks", offset, inwards) >= 0).all(axis=2)
        height = np.abs(np.einsum("nki,ni->nk", offset[:, :, 0], normal))
        return np.where(over, height, rim.min(axis=2))

    outline = np.stack([corners, corners + sides], axis=2)
    return (
        np.minimum(_to_box(outline, solids), _along(edges(solids), to_triangle)) - solids.rounding
    )


def assert_first_touches(time, normal, travel, apart):
    """`apart(rows, shift)` is the true distance in those rows, with the first solid shifted."""
    hit, missed = np.flatnonzero(time <= 1), np.flatnonzero(time > 1)
    later = hit[time[hit] > 0]
    assert min(len(later), len(missed)) >= 3
    np.testing.assert_allclose(np.linalg.norm(normal, axis=1), 1)
    at = travel * np.minimum(time, 1)[:, None]
    assert apart(hit, at[hit]).max() < 1e-7
    # Distance is convex in time, so if it is still falling, there was no touch before.
    assert apart(later, at[later]).min() > -1e-9
    assert apart(later, at[later] - travel[later] * 1e-3).min() > 0
    # Only along a true normal does a step back open the gap by the whole step.
    np.testing.assert_allclose(apart(later, at[later] + normal[later] * 0.1), 0.1, atol=1e-7)
    rows, times = missed.repeat(25), np.tile(np.linspace(0, 1, 25), len(missed))
    assert apart(rows, travel[rows] * times[:, None]).min() > 1e-7
