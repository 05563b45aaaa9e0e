"""Small meshes and point sets with known answers."""

import numpy as np

# A quarter turn about Z, taking +X to +Y.
QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])


def rows(*values):
    return np.array(values, float)


def scatter(count, size=1.0, seed=0):
    return np.random.default_rng(seed).uniform(-size, size, (count, 3))


def directions(count, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def far(points):
    return np.full(len(points), np.inf)


def square(half, z=0.0):
    """Two level triangles that face up."""
    corners = rows((-half, -half, z), (half, -half, z), (half, half, z), (-half, half, z))
    return corners[[[0, 1, 2], [0, 2, 3]]]


def cube(half):
    """Twelve triangles that face outwards."""
    lids = np.concatenate([square(half, half), square(half, -half)[:, ::-1]])
    return np.concatenate([np.roll(lids, shift, axis=2) for shift in range(3)])
