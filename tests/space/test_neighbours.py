import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space import neighbours
from behavior_addon.space.neighbours import MANY, pairs_between, pairs_within, total
from space.shapes import rows, scatter


def listed(pairs):
    return sorted(zip(pairs.first.tolist(), pairs.second.tolist(), strict=True))


def both_ways(pairs):
    return sorted([*listed(pairs), *((second, first) for first, second in listed(pairs))])


def brute_force(queries, points, radius):
    close = np.linalg.norm(points - queries[:, None], axis=2) < radius
    if queries is points:
        np.fill_diagonal(close, False)
    return [tuple(pair) for pair in np.argwhere(close).tolist()]


def assert_measured(pairs, queries, points):
    offset = points[pairs.second] - queries[pairs.first]
    rounding = 3e-7 * (1 + np.abs(points).max(initial=0))  # single precision
    assert_allclose(pairs.offset, offset, atol=rounding)
    assert_allclose(pairs.distance, np.linalg.norm(offset, axis=1), atol=rounding)


@pytest.mark.parametrize(
    ("points", "radius"),
    [
        *((scatter(count, 0.3), 1.0) for count in (0, 1, 2, 3)),
        (scatter(1500, 7), 1.5),
        (scatter(300, 10) * (1, 1, 0), 1.0),
        (scatter(200, 0.005), 0.001),
        (scatter(200, 5) + np.array([1e3, -1e3, 1e2]), 1.0),
        (np.indices((5, 5, 5), float).reshape(3, -1).T, 1.0),
        (np.indices((5, 5, 5), float).reshape(3, -1).T, 1.001),
        (
            np.concatenate([scatter(50, 2), scatter(9, 0.5) / 9 + 1e6, scatter(9, 0.5) / 9 - 1e6]),
            1.0,
        ),
        (scatter(20), 0.0),
        (scatter(20), np.inf),
    ],
)
def test_pairs_within_a_radius_match_brute_force(points, radius):
    pairs = pairs_within(points, radius)
    assert not pairs.sampled
    assert both_ways(pairs) == brute_force(points, points, radius)
    assert_measured(pairs, points, points)


def close_in_single_precision(points, radius):
    """Brute force as the search rounds it, so that a pair on the very edge falls the same way."""
    points, found = points.astype(np.float32), []
    by_x = points[:, 0].argsort()
    ends = points[by_x, 0].searchsorted(points[by_x, 0] + 1.01 * radius, side="right")
    for at, (first, end) in enumerate(zip(by_x.tolist(), ends, strict=True)):
        x, y, z = (points[others := by_x[at + 1 : end]] - points[first]).T
        close = others[x * x + y * y + z * z < np.float32(radius**2)].tolist()
        found += [pair for second in close for pair in ((first, second), (second, first))]
    return sorted(found)


@pytest.mark.parametrize(
    ("points", "radius"),
    [
        pytest.param(scatter(MANY, 5), 1.0, id="a flock"),
        pytest.param(scatter(MANY, 4), 1.0, id="a dense one"),
        pytest.param(scatter(20_000, 9.5), 1.0, id="more than one block"),
        pytest.param(scatter(MANY, 10) * (1, 1, 0), 1.0, id="flat"),
        pytest.param(scatter(MANY, 60) * (1, 0, 0), 1.0, id="in a line"),
        pytest.param(scatter(MANY, 5) - (300, 200, 100), 1.0, id="off centre"),
        pytest.param(np.indices((15, 15, 15), float).reshape(3, -1).T - 7, 1.75, id="a lattice"),
        pytest.param(np.indices((15, 15, 15), float).reshape(3, -1).T, 1.5, id="on column edges"),
        pytest.param(np.concatenate([scatter(MANY, 5), np.zeros((90, 3))]), 1.0, id="a heap"),
        pytest.param(np.concatenate([scatter(MANY, 5), rows((1e9, -1e9, 1e9))]), 1.0, id="a stray"),
    ],
)
def test_many_points_are_measured_in_strips_and_match_brute_force(points, radius, monkeypatch):
    plain = pairs_within(points, radius)
    monkeypatch.delattr(neighbours, "_close")  # the other way of measuring
    pairs = pairs_within(points, radius, any_order=True)
    for column in ("first", "second", "offset", "distance"):
        assert_array_equal(getattr(pairs.in_order(), column), getattr(plain, column))
    assert not pairs.sampled
    assert both_ways(pairs) == close_in_single_precision(points, radius)
    offset = points[pairs.second] - points[pairs.first]
    assert_allclose(pairs.offset, offset, atol=1e-4)
    assert_allclose(pairs.distance, np.linalg.norm(offset, axis=1), atol=1e-4)


@pytest.mark.parametrize(
    ("asking", "asked", "size"),
    [(0, 0, 1), (0, 3, 1), (3, 0, 1), (1, 1, 0.2), (3, 3, 0.5), (1200, 300, 5), (900, 1500, 12)],
)
def test_pairs_between_two_sets_match_brute_force(asking, asked, size):
    queries, points = scatter(asking, size, seed=1), scatter(asked, size, seed=2)
    pairs = pairs_between(queries, points, 1.0)
    assert listed(pairs) == brute_force(queries, points, 1.0)
    assert_measured(pairs, queries, points)


@pytest.mark.parametrize("search", [pairs_within, lambda at, radius: pairs_between(at, at, radius)])
def test_5000_coincident_points_and_a_far_one_give_a_bounded_number_of_pairs(search):
    points = np.concatenate([np.zeros((5000, 3)), rows((1e6, 1e6, 1e6))])
    pairs = search(points, 1.0)
    apart = pairs.first != pairs.second
    counts = np.bincount(np.append(pairs.first[apart], pairs.second[apart]), minlength=5001)
    assert pairs.sampled
    assert counts[:5000].min() >= 8
    assert counts.max() < 500
    assert counts.mean() < 100
    assert counts[5000] == 0


def test_sampled_pairs_are_true_and_distinct():
    points = scatter(600, 0.8)
    pairs = pairs_within(points, 1.0)
    found = set(both_ways(pairs))
    assert pairs.sampled
    assert len(found) == 2 * len(pairs.first) > 0
    assert found <= set(brute_force(points, points, 1.0))
    assert_measured(pairs, points, points)


def test_chosen_pairs_keep_their_measures():
    points = scatter(30)
    pairs = pairs_within(points, 1.0)
    closer = pairs.only(np.flatnonzero(pairs.distance < 0.5))
    assert both_ways(closer) == brute_force(points, points, 0.5)
    assert_measured(closer, points, points)


def test_totals_sum_by_owner_and_leave_the_rest_zero():
    owners, values = np.array([2, 0, 2]), rows((1, 2, 3), (4, 5, 6), (7, 8, 9))
    assert_array_equal(total(owners, values, 4), [(4, 5, 6), (0, 0, 0), (8, 10, 12), (0, 0, 0)])
    assert_array_equal(total(owners, values[:, 0], 3), [4, 0, 8])
    assert_array_equal(total(owners[:0], values[:0], 2), np.zeros((2, 3)))
