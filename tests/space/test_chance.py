import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space import chance

pytestmark = pytest.mark.filterwarnings("error")

COUNT = 40_000
KEYS = chance.keys_for(chance.key_of("Bird", 1), np.arange(COUNT))


def assert_even(*columns):
    """A chi-squared test over 64 cells, which even numbers fail about once in 10,000 times."""
    bins = round(64 ** (1 / len(columns)))
    counts, _ = np.histogramdd(np.transpose(columns), bins, [(0, 1)] * len(columns))
    assert counts.sum() == COUNT
    assert ((counts - COUNT / 64) ** 2).sum() / (COUNT / 64) < 114


def test_keys_are_the_outputs_of_splitmix64():
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert chance.keys_for(0, np.arange(3)).tolist() == expected


def test_a_key_depends_on_every_part_and_on_where_they_split():
    parts = [("ab", "c"), ("a", "bc"), ("c", "ab"), ("ab", "c", 0), ("ab", "c", 1)]
    assert len({chance.key_of(*each) for each in parts}) == len(parts)


def test_draws_are_even_and_independent_between_draws_actors_and_seeds():
    first = chance.uniform(KEYS, 0)
    reseeded = chance.keys_for(chance.key_of("Bird", 2), np.arange(COUNT))
    assert_even(first)
    assert_even(first, chance.uniform(KEYS, 1))
    assert_even(first, np.roll(first, 1))
    assert_even(first, chance.uniform(reseeded, 0))
    assert_even(chance.uniform(np.repeat(KEYS[:1], COUNT), np.arange(COUNT)))


def test_an_actors_draw_does_not_depend_on_the_others():
    some = chance.keys_for(chance.key_of("Bird", 1), np.array([70, 3]))
    assert_array_equal(chance.uniform(some, 5), chance.uniform(KEYS, 5)[[70, 3]])


@pytest.mark.parametrize("draw", [-3, 0, 2**40])
def test_a_draws_number_may_be_an_int_a_numpy_scalar_or_an_array(draw):
    expected = chance.uniform(KEYS[:3], draw)
    assert_array_equal(chance.uniform(KEYS[:3], np.int64(draw)), expected)
    assert_array_equal(chance.uniform(KEYS[:3], np.full(3, draw)), expected)


def test_directions_are_even_over_the_sphere():
    x, y, z = chance.direction(KEYS).T
    assert_allclose(x * x + y * y + z * z, 1)
    assert_even((z + 1) / 2, np.arctan2(y, x) / (2 * np.pi) + 0.5)


def test_noise_is_smooth_and_fills_its_range_before_and_after_time_zero():
    values = chance.noise(np.repeat(KEYS[:1], COUNT), np.arange(COUNT) * 0.01 - 200)
    assert -1 <= values.min() < -0.9
    assert 0.9 < values.max() <= 1
    # The steepest smoothstep from -1 to 1 has a slope of 3.
    assert np.abs(np.diff(values)).max() <= 0.03
