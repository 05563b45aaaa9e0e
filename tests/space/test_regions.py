import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space.regions import Box, Ellipsoid, Footprint, Solid
from behavior_addon.space.surfaces import Mesh
from space.shapes import QUARTER_TURN, cube, rows, scatter, square

CENTRE, HALF = rows(10, 0, 1), rows(1, 2, 3)
TURNED_HALF = rows(2, 1, 3)
BOX = Box(CENTRE, QUARTER_TURN, HALF)
ELLIPSOID = Ellipsoid(CENTRE, QUARTER_TURN, HALF)
SOLID = Solid(CENTRE, QUARTER_TURN, HALF, Mesh(cube(1) * HALF))
OFFSETS = scatter(500, 3)


@pytest.mark.parametrize(("region", "norm"), [(BOX, np.inf), (SOLID, np.inf), (ELLIPSOID, 2)])
def test_a_turned_region_holds_exactly_its_inside_and_brings_the_rest_to_its_wall(region, norm):
    def reach(offsets):
        return np.linalg.norm(offsets / TURNED_HALF, norm, axis=1)

    assert_array_equal(region.holds(CENTRE + OFFSETS), reach(OFFSETS) < 1)
    step = region.inward(CENTRE + OFFSETS, np.zeros(500))
    assert_allclose(reach(OFFSETS + step), np.minimum(reach(OFFSETS), 1))


@pytest.mark.parametrize("region", [BOX, ELLIPSOID, SOLID])
def test_a_margin_holds_for_points_outside_and_near_the_wall(region):
    step = region.inward(CENTRE + rows((5, 0, 0), (1.9, 0, 0), (0.3, 0, 0)), np.full(3, 0.5))
    assert_allclose(step, [(-3.5, 0, 0), (-0.4, 0, 0), (0, 0, 0)], atol=1e-9)


@pytest.mark.parametrize("winding", [1, -1])
def test_a_point_exactly_on_a_solids_wall_is_sent_inwards(winding):
    solid = Solid(np.zeros(3), np.eye(3), np.ones(3), Mesh(cube(1)[:, ::winding]))
    walls = np.concatenate([np.eye(3), -np.eye(3)])
    assert_allclose(solid.inward(walls, np.full(6, 0.25)), -0.25 * walls, atol=1e-9)


@pytest.mark.parametrize("region", [BOX, ELLIPSOID])
def test_a_margin_wider_than_the_region_leads_to_its_centre(region):
    assert_allclose(region.inward(CENTRE + OFFSETS, np.full(500, 9.0)), -OFFSETS, atol=1e-6)


@pytest.mark.parametrize("kind", [Box, Ellipsoid])
def test_a_flat_region_sets_no_limit_on_height(kind):
    region, point = kind(np.zeros(3), np.eye(3), rows(1, 1, 0)), rows((1.5, 0, 50))
    assert_allclose(region.inward(point, np.zeros(1)), [(-0.5, 0, 0)])
    assert_allclose(region.wrapping(point), [(-2, 0, 0)])


def test_wrapping_brings_points_in_at_the_opposite_side_however_far_out():
    offsets = 5 * OFFSETS
    expected = (offsets + TURNED_HALF) % (2 * TURNED_HALF) - TURNED_HALF
    assert_allclose(offsets + BOX.wrapping(CENTRE + offsets), expected, atol=1e-9)


def test_a_footprint_holds_all_over_and_under_its_mesh():
    region = Footprint(np.zeros(3), np.eye(3), rows(2, 2, 0), Mesh(square(2)))
    assert_array_equal(region.holds(OFFSETS), np.abs(OFFSETS[:, :2]).max(axis=1) < 2)
    assert_allclose(region.inward(rows((5, 0, 7)), rows(0.5)), [(-3.5, 0, 0)])
