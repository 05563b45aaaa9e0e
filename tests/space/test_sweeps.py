from itertools import combinations_with_replacement

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space.sweeps import first_touch
from space.touching import assert_first_touches, distance, moved, random_solids, solid

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["sphere", "capsule", "box", "flat"]
# Each reaches 0.5 along X and Z.
SHAPES = {
    "sphere": {"rounding": 0.5},
    "capsule": {"rounding": 0.5, "half": (0, 1, 0)},
    "box": {"half": (0.5, 0.5, 0.5)},
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
each_other = pytest.mark.parametrize("other", SHAPES.values(), ids=SHAPES)


def touch(first, second, travel, **options):
    found = first_touch(first, second, np.array([travel], float), **options)
    return found.time[0], found.normal[0]


def check(first, second, travel):
    def apart(rows, shift):
        return distance(moved(first.only(rows), shift), second.only(rows))

    found = first_touch(first, second, travel)
    assert_first_touches(found.time, found.normal, travel, apart)


@pytest.mark.parametrize(("a", "b"), list(combinations_with_replacement(KINDS, 2)))
def test_each_pairing_touches_when_a_slow_distance_says(a, b):
    random = np.random.default_rng(1)
    first, second = random_solids(random, [a] * 50), random_solids(random, [b] * 50)
    check(first, second, 1.5 * (second.centre - first.centre) + random.normal(size=(50, 3)))


def test_mixed_kinds_with_parallel_axes_zero_sizes_and_exact_grazes_do_too():
    random = np.random.default_rng(2)
    first, second = (random_solids(random, random.choice(KINDS, 200), aligned=True) for _ in "ab")
    check(first, second, second.centre - first.centre + random.integers(-1, 2, (200, 3)))


def test_a_row_is_the_same_alone_as_among_thousands_and_mirrored_when_swapped():
    random = np.random.default_rng(3)
    first = random_solids(random, random.choice(KINDS, 6000))
    second = random_solids(random, ["box"] * 6000)
    travel = random.normal(size=(6000, 3)) * 3
    found, swapped = first_touch(first, second, travel), first_touch(second, first, -travel)
    assert_allclose(swapped.time, found.time, atol=1e-9)
    assert_allclose(swapped.normal[found.time <= 1], -found.normal[found.time <= 1], atol=1e-6)
    rows = np.arange(0, 6000, 97)
    few = first_touch(first.only(rows), second.only(rows), travel[rows])
    assert_allclose(few.time, found.time[rows], atol=1e-12)


def test_diagonal_planks_whose_bounds_overlap_do_not_touch():
    first, second = (solid((x, 0, 0), (5, 0.1, 0.1), turn=np.pi / 4) for x in (0, 1))
    still = np.zeros((1, 3))
    assert (first.bounds(still)[1] > second.bounds(still)[0]).all()
    assert touch(first, second, (3, 3, 0))[0] == np.inf
    assert touch(first, second, (1, 0, 0))[0] == pytest.approx(1 - 0.2 * 2**0.5)


@each_shape
@pytest.mark.parametrize("speed", [1e3, 1e6])
def test_nothing_passes_through_a_wall_of_no_thickness(shape, speed):
    first, wall = solid((-0.37 * speed, 0, 0), **shape), solid((0, 0, 0), (0, 2, 2))
    time, normal = touch(first, wall, (speed, 0, 0), closing=True)
    assert 0 <= (0.37 - time) * speed - 0.5 < 1e-7
    assert_allclose(normal, (-1, 0, 0), atol=1e-9)


def test_small_spheres_far_apart_meet_exactly():
    first, second = solid((-500, 0.012, 0), rounding=0.01), solid((0, 0, 0), rounding=0.01)
    time, normal = touch(first, second, (1000, 0, 0))
    assert 0 <= 500 - 0.016 - 1000 * time < 1e-10
    assert_allclose(normal, (-0.8, 0.6, 0), atol=1e-8)


@each_shape
@each_other
def test_a_graze_touches_but_does_not_close(shape, other):
    def passing(height, **options):
        first, second = solid((-3, 0, height), **shape), solid((0, 0, 0), **other)
        return touch(first, second, (6, 0, 0), **options)[0]

    flat = sum("rounding" not in one for one in (shape, other))
    assert passing(1) == pytest.approx((3 - flat / 2) / 6, abs=1e-6)
    assert passing(1, closing=True) == passing(1 + 1e-8) == np.inf
    assert passing(1 - 1e-8, closing=True) <= passing(1)


@each_shape
@each_other
@pytest.mark.parametrize("depth", [0, 0.2])
def test_solids_that_start_in_touch_close_only_by_moving_inwards(shape, other, depth):
    first, second = solid((0, 0, 1 - depth), **shape), solid((0, 0, 0), **other)
    for travel in [(0, 0, 0), (0, 0, 1), (1, 0, 0), (0, 1, 0), (1, 0, -0.01)]:
        time, normal = touch(first, second, travel)
        assert time == 0
        assert_allclose(normal, (0, 0, 1), atol=1e-9)
        assert touch(first, second, travel, closing=True)[0] == (0 if travel[2] < 0 else np.inf)


def test_a_solid_that_has_just_bounced_is_free_to_leave():
    random = np.random.default_rng(4)
    first, second = (random_solids(random, random.choice(KINDS, 1000)) for _ in "ab")
    travel = second.centre - first.centre
    found = first_touch(first, second, travel, closing=True)
    rows = np.flatnonzero((found.time > 0) & (found.time <= 1))
    travel, normal, second = travel[rows], found.normal[rows], second.only(rows)
    first = moved(first.only(rows), travel * found.time[rows, None])
    assert_array_equal(first_touch(first, second, travel, closing=True).time, 0)
    inwards = normal * (travel * normal).sum(axis=1, keepdims=True)
    for after in (travel - inwards, travel - 2 * inwards):
        assert_array_equal(first_touch(first, second, after, closing=True).time, np.inf)


@each_shape
@each_other
def test_coincident_centres_have_a_unit_normal(shape, other):
    time, normal = touch(solid((1, 2, 3), **shape), solid((1, 2, 3), **other), (0, 0, 0))
    assert (time, np.linalg.norm(normal)) == (0, pytest.approx(1))


@pytest.mark.parametrize(("half", "time"), [((0, 0, 0), 0.75), ((0.5, 0.5, 0), 0.5)])
def test_points_and_flat_boxes_in_one_plane_meet_head_on(half, time):
    found = touch(solid((-3, 0, 0), half), solid((0, 0, 0), half), (4, 0, 0), closing=True)
    assert found[0] == pytest.approx(time)
    assert_allclose(found[1], (-1, 0, 0), atol=1e-9)


def test_no_rows_give_no_touches():
    none = solid((0, 0, 0)).only(np.zeros(0, int))
    assert first_touch(none, none, np.zeros((0, 3))).normal.shape == (0, 3)
