import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space.solids import Solids
from behavior_addon.space.surfaces import Mesh
from behavior_addon.space.sweeps import first_touch_of_mesh
from space.touching import assert_first_touches, distance_to_triangles, moved, random_solids, solid

pytestmark = pytest.mark.filterwarnings("error")

KINDS = ["sphere", "capsule", "box", "flat"]
# Each reaches 0.25 along X and Z.
SHAPES = {
    "sphere": {"rounding": 0.25},
    "capsule": {"rounding": 0.25, "half": (0, 0.4, 0)},
    "box": {"half": (0.25, 0.3, 0.25)},
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
each_depth = pytest.mark.parametrize("sunk", [0, 1e-7, 1e-3, 0.1])


def floor(cells=8):
    """Level triangles from -4 to 4."""
    cell = np.array([[(0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 0, 0), (1, 1, 0), (0, 1, 0)]])
    places = np.indices((cells, cells, 1)).reshape(3, -1).T
    return (places[:, None, None] + cell).reshape(-1, 3, 3) * (8 / cells) - (4, 4, 0)


def wall(x, lift=4):
    """Across the X axis, standing on the floor."""
    return floor(2)[..., ::-1] + (x, 0, lift)


def touches(solids, travel, mesh, *, closing=True):
    rows, owners, touch = first_touch_of_mesh(solids, np.array([travel]), mesh, closing=closing)
    assert not rows.any()
    return dict(zip(owners.tolist(), zip(touch.time, touch.normal, strict=True), strict=True))


def assert_touch(found, time, normal):
    assert found[0] == pytest.approx(time, abs=1e-9)
    assert_allclose(found[1], normal, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("aligned", [False, True])
def test_each_kind_touches_a_triangle_when_a_slow_distance_says(kind, aligned):
    random = np.random.default_rng(1)
    solids = random_solids(random, [kind] * 40, aligned=aligned)
    corners = np.array([[(-1.0, -1, 0), (1, -1, 0), (0, 1, 0)]])
    travel = random.integers(-1, 2, (40, 3)) - solids.centre * 1.5
    rows, _, touch = first_touch_of_mesh(solids, travel, Mesh(corners))
    time, normal = np.full(40, np.inf), np.tile([1.0, 0, 0], (40, 1))
    time[rows], normal[rows] = touch.time, touch.normal

    def apart(rows, shift):
        return distance_to_triangles(moved(solids.only(rows), shift), corners.repeat(len(rows), 0))

    assert_first_touches(time, normal, travel, apart)


def test_the_tree_finds_each_owners_earliest_triangle():
    random = np.random.default_rng(2)
    solids, travel = random_solids(random, KINDS * 50), random.normal(size=(200, 3)) * 2
    travel[::5], travel[1::5, 1:] = 0, 0
    corners = random.uniform(-3, 3, (121, 1, 3)) + random.normal(size=(121, 3, 3)) / 3
    expected = np.full((200, 5), np.inf)
    for face in range(121):
        rows, _, touch = first_touch_of_mesh(solids, travel, Mesh(corners[face, None]))
        expected[rows, face % 5] = np.minimum(expected[rows, face % 5], touch.time)
    rows, owners, touch = first_touch_of_mesh(solids, travel, Mesh(corners, np.arange(121) % 5))
    assert_array_equal((rows, owners), np.nonzero(expected <= 1))
    assert_allclose(touch.time, expected[rows, owners], atol=1e-12)


@pytest.mark.parametrize("closing", [False, True])
def test_a_ball_alone_takes_a_short_cut_to_the_answer_it_gets_beside_a_box(closing):
    random = np.random.default_rng(4)
    corners = np.concatenate([floor(2), wall(1), random.normal(size=(4, 3, 3))])
    mesh = Mesh(corners, np.arange(20) // 12)
    solids, travel = random_solids(random, ["sphere"] * 200 + ["box"]), random.normal(size=(201, 3))
    solids.centre[::2, 2], travel[::4, 2] = solids.rounding[::2], 0
    rows, owners, touch = first_touch_of_mesh(solids, travel, mesh, closing=closing)
    for row in range(200):
        alone = touches(solids.only([row]), travel[row], mesh, closing=closing)
        assert list(alone) == owners[rows == row].tolist()
        assert_allclose([t for t, _ in alone.values()], touch.time[rows == row], atol=1e-9)
        for (_, normal), expected in zip(alone.values(), touch.normal[rows == row], strict=True):
            assert_allclose(normal, expected, atol=1e-9)


@pytest.mark.parametrize("shape", [*SHAPES.values(), {}], ids=[*SHAPES, "point"])
@pytest.mark.parametrize("side", [-1, 1])
def test_nothing_passes_through_either_side_of_a_wall_even_at_a_seam(shape, side):
    found = touches(solid((370 * side, 0, 4), **shape), (-1000 * side, 0, 0), Mesh(wall(0)))
    assert_touch(found[0], 0.37 - 0.00025 * bool(shape), (side, 0, 0))


@each_shape
@each_depth
@pytest.mark.parametrize("y", [0, 0.3])
def test_a_solid_slides_over_seams_and_meets_the_wall_of_the_same_mesh(shape, sunk, y):
    mesh, rolling = Mesh(np.concatenate([floor(), wall(3)])), solid((-2.1, y, 0.25 - sunk), **shape)
    assert_touch(touches(rolling, (4, 1, 0), mesh, closing=False)[0], 0, (0, 0, 1))
    assert not touches(rolling, (4, 1, 0), mesh)
    assert_touch(touches(rolling, (10, 0, 0), mesh)[0], 0.485, (-1, 0, 0))
    assert_touch(touches(rolling, (4, 1, -0.01), mesh)[0], 0, (0, 0, 1))


@each_shape
@each_depth
def test_a_solid_slides_along_a_wall_and_a_floor_at_once(shape, sunk):
    mesh = Mesh(np.concatenate([floor(), wall(3)]))
    assert not touches(solid((2.75 + sunk, -3, 0.25 - sunk), **shape), (0, 6, 0), mesh)


@each_shape
@each_depth
def test_a_solid_slides_from_owner_to_owner_and_off_the_edge_of_a_table(shape, sunk):
    corners = np.concatenate([floor(), wall(4, lift=-4)])
    mesh = Mesh(corners, np.arange(len(corners)))
    assert not touches(solid((0.4, 0.2, 0.25 - sunk), **shape), (6, 1, 0), mesh)


@each_shape
def test_a_sunk_solid_meets_a_slope_by_its_face(shape):
    corners = floor()
    corners[..., 2] = np.maximum(corners[..., 0], 0) * 0.05
    found = touches(solid((-2, 0.2, 0.249), **shape), (4, 0, 0), Mesh(corners))
    assert_allclose(found[0][1], np.array([-0.05, 0, 1]) / np.hypot(0.05, 1), atol=1e-12)


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("sunk", [0, 1e-4])
def test_a_tilted_floor_in_single_precision_only_ever_pushes_upwards(kind, sunk):
    random = np.random.default_rng(3)
    solids, tilt = random_solids(random, [kind] * 60), random_solids(random, ["box"]).axes[0]
    centre = solids.centre * (0.5, 0.5, 0) + solids.extent() * (0, 0, 1) - (0, 0, sunk)
    solids = Solids(centre @ tilt.T, tilt @ solids.axes, solids.half, solids.rounding)
    travel = (random.uniform(-1, 1, (60, 3)) * (1, 1, 0)) @ tilt.T
    mesh = Mesh((floor(16) @ tilt.T).astype(np.float32))
    normal = first_touch_of_mesh(solids, travel, mesh, closing=True)[2].normal
    assert np.abs(normal - tilt[:, 2]).max(initial=0) < 1e-5


@each_shape
@pytest.mark.parametrize("off", [0, 1e-12, 1e-8, -1e-6, 1e-3])
def test_a_landing_on_or_near_a_seam_has_the_faces_normal(shape, off):
    for x, y in [(0, 0), (0, 0.5), (0.5, 0.5), (0.25, 0.3)]:
        falling = solid((x + off - 1, y, 1.25), **shape)
        assert_touch(touches(falling, (2, 0, -2), Mesh(floor()))[0], 0.5, (0, 0, 1))


def test_a_ball_that_hits_an_outer_edge_is_pushed_away_from_it():
    found = touches(solid((4.3, 0.5, 1.4), rounding=0.5), (0, 0, -2), Mesh(floor()))
    assert_touch(found[0], 0.5, (0.6, 0, 0.8))


def test_a_long_diagonal_shot_finds_its_place_among_fifty_thousand_triangles():
    found = touches(solid((-3, -3, 0.11), rounding=0.01), (7, 7, -0.125), Mesh(floor(160)))
    assert_touch(found[0], 0.8, (0, 0, 1))


@each_shape
def test_no_solids_and_triangles_without_area_give_no_touches(shape):
    one, lines = (
        solid((0, 0, 0), **shape),
        np.array([np.zeros((3, 3)), [(0, 0, 0)] * 2 + [(1, 0, 0)]]),
    )
    assert not touches(one, (1, 0, 0), Mesh(lines), closing=False)
    none = one.only(np.zeros(0, int))
    assert first_touch_of_mesh(none, np.zeros((0, 3)), Mesh(floor()))[2].normal.shape == (0, 3)
