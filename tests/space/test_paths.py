import numpy as np
import pytest
from numpy.testing import assert_allclose

from behavior_addon.space.paths import Path
from space.shapes import rows, scatter

CORNER = rows((0, 0, 0), (3, 0, 0), (3, 0, 0), (3, 4, 0))


def test_an_open_path_stops_at_its_ends():
    path = Path(CORNER, closed=False)
    points, tangents = path.at(rows(-1, 1, 5, 99))
    assert path.length == 7
    assert_allclose(points, [(0, 0, 0), (1, 0, 0), (3, 2, 0), (3, 4, 0)])
    assert_allclose(tangents, [(1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0)])


def test_a_closed_path_goes_round_either_way():
    path = Path(CORNER, closed=True)
    assert path.length == 12
    assert_allclose(path.at(rows(13, -2.5))[0], [(1, 0, 0), (1.5, 2, 0)])


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("count", [1, 3])
def test_a_path_of_one_place_stays_there(closed, count):
    path = Path(np.ones((count, 3)), closed=closed)
    assert_allclose(path.at(path.nearest(scatter(3, 5)) + 2)[0], np.ones((3, 3)), atol=1e-5)


@pytest.mark.parametrize("closed", [False, True])
def test_the_nearest_place_matches_a_dense_sampling(closed):
    path, points = Path(scatter(40, seed=1), closed=closed), scatter(60, 2)
    samples = path.at(np.linspace(0, path.length, 20_000))[0]
    sampled = np.linalg.norm(samples - points[:, None], axis=2).min(axis=1)
    found = np.linalg.norm(path.at(path.nearest(points))[0] - points, axis=1)
    assert (found <= sampled + 1e-12).all()
    assert_allclose(found, sampled, atol=2e-3)


def test_a_follower_keeps_to_its_own_branch_at_a_crossing():
    path = Path(rows((-5, 0, 0), (5, 0, 0), (5, 5, 0), (0, 5, 0), (0, -5, 0)), closed=False)
    point = rows((0.03, 0.2, 0))
    assert_allclose(path.nearest(point), [24.8])
    assert_allclose(path.nearest_around(point, rows(4.3), rows(2)), [5.03])


def test_a_follower_passes_the_start_of_a_closed_path():
    path = Path(CORNER, closed=True)
    assert_allclose(path.nearest_around(rows((0.7, -0.1, 0)), rows(11.8), rows(2)), [0.7])
