import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space import vectors as v
from behavior_addon.space.arrays import least_per_owner, spread
from space.shapes import directions, rows, scatter


@pytest.mark.parametrize("count", [0, 1, 3, 10])
def test_products_and_transforms_match_numpys(count):
    a, b, matrix = scatter(count), scatter(count, seed=1), np.arange(16.0).reshape(4, 4)
    assert_allclose(v.dot(a, b), (a * b).sum(axis=1))
    assert_allclose(v.cross(a, b), np.cross(a, b))
    assert_allclose(v.length(a), np.linalg.norm(a, axis=1))
    assert_allclose(v.scaled(a, b[:, 0]), a * b[:, :1])
    assert_allclose(v.scaled(v.UP, b[:, 0]), v.UP * b[:, :1])
    assert_allclose(v.transformed(a, matrix[:3, :3]), a @ matrix[:3, :3].T)
    assert_allclose(v.transformed(a, matrix), a @ matrix[:3, :3].T + matrix[:3, 3])


def test_a_zero_vector_stays_zero_or_takes_the_fallback():
    a = rows((0, 0, 0), (0, 3, 4))
    assert_allclose(v.unit(a), [(0, 0, 0), (0, 0.6, 0.8)])
    assert_allclose(v.unit(a, v.UP), [(0, 0, 1), (0, 0.6, 0.8)])


def test_a_limit_shortens_only_what_is_longer():
    a = rows((0, 3, 4), (0, 3, 4), (0, 3, 4), (0, 0, 0))
    expected = [(0, 0.6, 0.8), (0, 3, 4), (0, 0, 0), (0, 0, 0)]
    assert_allclose(v.limited(a, rows(1, np.inf, 0, 0)), expected)


def test_flattening_changes_only_planar_rows_of_a_copy():
    a = np.ones((2, 3))
    assert_array_equal(v.flattened(a, np.array([True, False])), [(1, 1, 0), (1, 1, 1)])
    assert a.all()


def test_left_is_level_even_for_a_vertical_direction():
    assert_allclose(v.left_of(rows((0, 0.6, 0.8), (0, 0, 1))), [(-1, 0, 0), (0, 1, 0)])


def test_a_mix_is_exact_at_both_ends():
    a, b = scatter(50, 1e6), scatter(50, seed=1)
    assert_array_equal(v.mix(a, b, np.zeros(50)), a)
    assert_array_equal(v.mix(a, b, np.ones(50)), b)


def test_a_turn_goes_straight_towards_its_aim_and_no_further_than_its_limit():
    def angle(a, b):
        return np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(axis=1))

    start, wanted, most = directions(200), directions(200, seed=1), np.linspace(0, 7, 200)
    result = v.turned(start, wanted, most)
    step = np.minimum(angle(start, wanted), most)
    assert_allclose(angle(start, result), step, atol=1e-9)
    assert_allclose(angle(result, wanted), angle(start, wanted) - step, atol=1e-9)


def test_an_about_turn_goes_left():
    result = v.turned(rows((1, 0, 0)), rows((-1, 0, 0)), rows(np.pi / 2))
    assert_allclose(result, [(0, 1, 0)], atol=1e-12)


def test_runs_are_laid_end_to_end():
    assert spread(np.array([5, 9, 2]), np.array([2, 0, 3])).tolist() == [5, 6, 2, 3, 4]


def test_each_owner_gets_its_first_least_value():
    owners, values = np.array([0, 0, 0, 4, 7, 7]), rows(3, 1, 1, np.inf, 2, 0)
    assert least_per_owner(owners, values).tolist() == [1, 3, 5]
