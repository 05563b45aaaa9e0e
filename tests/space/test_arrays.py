import numpy as np
import pytest
from numpy.testing import assert_array_equal

from behavior_addon.space.arrays import take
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
