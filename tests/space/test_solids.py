from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space.solids import overlapping
from space.touching import random_solids


def scattered_boxes(count, seed):
    """On whole numbers, so that many only touch. One is huge, and one is far away."""
    random = np.random.default_rng(seed)
    low = random.integers(-20, 20, (count, 3)).astype(float)
    high = low + random.integers(0, 5, (count, 3))
    low[:1], high[:1] = -500, 500
    low[1:2], high[1:2] = 1e6, 1e6 + 1
    return low, high


@pytest.mark.parametrize("counts", [(0, 0), (0, 5), (5, 0), (16, 16), (3, 3000), (1300, 1101)])
def test_every_overlapping_or_touching_pair_is_found_once_and_in_order(counts):
    (low_a, high_a), (low_b, high_b) = map(scattered_boxes, counts, (1, 2))
    expected = ((low_a[:, None] <= high_b) & (high_a[:, None] >= low_b)).all(axis=2).nonzero()
    assert_array_equal(overlapping(low_a, high_a, low_b, high_b), expected)


def test_a_crowd_in_one_place_is_never_sampled():
    points = np.zeros((1001, 3))
    assert len(overlapping(points, points, points, points)[0]) == 1001**2


def test_bounds_fit_all_that_a_solid_sweeps():
    random = np.random.default_rng(0)
    solids = random_solids(random, ["sphere", "capsule", "box"] * 5)
    travel = random.normal(size=(15, 3))
    corners = np.array(
        [
            solids.centre
            + time * travel
            + np.einsum("nij,nj->ni", solids.axes, solids.half * signs)
            for time in (0, 1)
            for signs in product((-1, 1), repeat=3)
        ]
    )
    low, high = solids.bounds(travel)
    assert_allclose(low, corners.min(axis=0) - solids.rounding[:, None])
    assert_allclose(high, corners.max(axis=0) + solids.rounding[:, None])
