import numpy as np
import pytest
from numpy.testing import assert_array_equal

from behavior_addon.space.arrays import order_of, take
from space.shapes import scatter


@pytest.mark.parametrize("count", [0, 5, 10_000])
def test_take_gives_the_rows_that_indexing_does(count):
    points, rows = scatter(7), np.random.default_rng(0).integers(-7, 7, count)
    assert_array_equal(take(points, rows), points[rows])
    assert_array_equal(take(points[:, 0], rows), points[rows, 0])


@pytest.mark.parametrize("count", [5, 10_000])
@pytest.mark.parametrize("stray", [7, -8])
def test_take_refuses_a_row_that_is_not_there(count, stray):
    with pytest.raises(IndexError):
        take(scatter(7), np.append(np.zeros(count, int), stray))


@pytest.mark.parametrize("size", [3, 2**16, 2**16 + 1, 2**32, 2**32 + 1])
def test_order_of_is_a_stable_sort_at_each_width_of_key(size):
    keys = np.tile([size - 1, 0, *np.random.default_rng(0).integers(0, size, 500)], 2)
    assert_array_equal(order_of(keys, size), np.argsort(keys, kind="stable"))
