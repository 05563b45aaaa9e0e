import bpy  # noqa: F401 (mathutils exists only once bpy is loaded)
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from numpy.testing import assert_allclose, assert_array_equal

from behavior_addon.space.surfaces import Joined, Mesh, Placed, Spheres
from space.shapes import QUARTER_TURN, cube, directions, far, rows, scatter, square


def soup(count):
    return scatter(count, 1.5, seed=3)[:, None] + scatter(3 * count, seed=4).reshape(-1, 3, 3)


def blenders_tree(corners):
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    return BVHTree.FromPolygons(corners.reshape(-1, 3).tolist(), faces.tolist())


def distances(answers):
    return [np.inf if answer[3] is None else answer[3] for answer in answers]


def assert_same_hits(hits, expected):
    found = expected.found
    assert found.any()
    assert_array_equal(hits.owner, expected.owner)
    assert_allclose(hits.distance, expected.distance, atol=1e-9)
    assert_allclose(hits.point[found], expected.point[found], atol=1e-9)
    assert_allclose(hits.normal[found], expected.normal[found], atol=1e-9)


@pytest.mark.parametrize("faces", [1, 3, 5, 17, 300])
@pytest.mark.parametrize("reach", [1.0, 100.0])
def test_rays_hit_what_blenders_do(faces, reach):
    corners, origins, aims = soup(faces), scatter(1500, 2), directions(1500)
    tree = blenders_tree(corners)
    answers = [tree.ray_cast(at, aim, reach) for at, aim in zip(origins, aims, strict=True)]
    hits = Mesh(corners, np.arange(faces)).ray(origins, aims, np.full(1500, reach))
    assert hits.owner.tolist() == [-1 if answer[2] is None else answer[2] for answer in answers]
    assert_allclose(hits.distance, distances(answers), atol=1e-3)
    points, normals = (np.array([a[part] for a in answers if a[2] is not None]) for part in (0, 1))
    facing = -np.sign((normals * aims[hits.found]).sum(axis=1, keepdims=True))
    assert_allclose(hits.point[hits.found], points, atol=1e-3)
    assert_allclose(hits.normal[hits.found], normals * facing, atol=1e-3)


@pytest.mark.parametrize("faces", [1, 3, 5, 17, 300])
@pytest.mark.parametrize("reach", [0.5, 100.0])
def test_nearest_points_are_those_blender_finds(faces, reach):
    corners, points = soup(faces), scatter(500, 3)
    tree = blenders_tree(corners)
    answers = [tree.find_nearest(point, reach) for point in points]
    hits = Mesh(corners).nearest(points, np.full(500, reach))
    found = hits.found
    assert_allclose(hits.distance, distances(answers), atol=1e-4)
    assert_allclose(hits.point[found], [a[0] for a in answers if a[0] is not None], atol=1e-3)
    back = hits.point[found] + hits.normal[found] * hits.distance[found, None]
    assert_allclose(back, points[found], atol=1e-9)


def test_a_mesh_encloses_its_inside_but_not_its_hollow_whichever_way_it_faces():
    points = scatter(5000, 3)
    depth = np.abs(points).max(axis=1)
    shell = np.concatenate([cube(2), cube(1)])
    for corners in (shell, shell[:, ::-1]):
        assert_array_equal(Mesh(corners).encloses(points), (depth > 1) & (depth < 2))


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_no_ray_slips_through_the_seam_between_two_triangles(precision):
    for seed in range(40):
        quad = scatter(4, 0.3, seed) + rows((-9, -9, 0), (9, -9, 1), (9, 9, 0), (-9, 9, 2))
        quad = quad.astype(precision)
        start, end = quad[0].astype(float), quad[2].astype(float)
        seam = start + np.linspace(0.01, 0.99, 200)[:, None] * (end - start)
        hits = Mesh(quad[[[1, 2, 0], [3, 0, 2]]]).ground(seam, np.ones(200))
        assert_allclose(hits.point, seam, atol=1e-7)


@pytest.mark.parametrize(
    "surface",
    [
        Mesh(np.zeros((0, 3, 3))),
        Mesh(rows([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(1, 1, 1)] * 3)),
        Spheres(np.zeros((0, 3)), np.zeros(0), np.zeros(0, int)),
        Joined([]),
    ],
    ids=["no faces", "no area", "no spheres", "no parts"],
)
def test_an_empty_surface_is_never_found(surface):
    points = scatter(3)
    for hits in (
        surface.nearest(points, far(points)),
        surface.ray(points, directions(3), far(points)),
        surface.ground(points, np.ones(3)),
    ):
        assert hits.found.tolist() == [False] * 3
        assert np.isinf(hits.distance).all()


def test_an_empty_mesh_encloses_nothing():
    assert Mesh(np.zeros((0, 3, 3))).encloses(scatter(3)).tolist() == [False] * 3


@pytest.mark.parametrize("count", [0, 1, 3])
def test_there_is_one_answer_for_each_query(count):
    balls = Spheres(scatter(9) + 50, np.ones(9), np.arange(9))
    surface = Placed(Joined([Mesh(cube(2)), balls]), QUARTER_TURN, np.zeros(3))
    points = scatter(count)
    assert_allclose(surface.ground(points, np.zeros(count)).point[:, 2], np.full(count, -2))
    assert_allclose(surface.nearest(points, far(points)).distance, 2 - np.abs(points).max(axis=1))


def test_ground_is_the_floor_under_a_bridge_and_the_deck_on_it():
    mesh = Mesh(np.concatenate([square(10), square(1, z=3)]), np.array([7, 7, 8, 8]))
    under, on, step_up, beside, buried = (0, 0, 0), (0, 0, 4), (0, 0, 2.6), (5, 0, 4), (0, 0, -5)
    hits = mesh.ground(rows(under, on, step_up, beside, buried, (20, 0, 0)), np.full(6, 0.5))
    assert hits.owner.tolist() == [7, 8, 8, 7, 7, -1]
    assert_allclose(hits.point[:5, 2], [0, 3, 3, 0, 0], atol=1e-12)
    assert_allclose(hits.normal[:5], [(0, 0, 1)] * 5)


def test_a_walker_that_cannot_step_up_does_not_fall_through_a_sloping_bridge():
    deck = square(1, z=3)
    deck[..., 2] += 0.3 * deck[..., 0] + 0.1 * deck[..., 1]
    mesh = Mesh(np.concatenate([square(10), deck]))
    standing = mesh.ground(scatter(200) + np.array([0, 0, 9]), np.zeros(200)).point
    assert_allclose(mesh.ground(standing, np.zeros(200)).point, standing, atol=1e-7)


@pytest.mark.parametrize("count", [2, 3, 200])
def test_the_nearest_sphere_is_never_the_asker_itself(count):
    centres, radii, ids = scatter(count, 9), np.linspace(0, 0.2, count), np.arange(count) + 10
    gaps = np.linalg.norm(centres - centres[:, None], axis=2) - radii
    np.fill_diagonal(gaps, np.inf)
    hits = Spheres(centres, radii, ids).nearest(centres, far(centres), ids)
    assert_array_equal(hits.owner, ids[gaps.argmin(axis=1)])
    assert_allclose(hits.distance, gaps.min(axis=1))
    assert_allclose(hits.point + hits.normal * hits.distance[:, None], centres)


def test_a_ray_enters_the_first_sphere_ahead_that_is_not_the_asker():
    balls = Spheres(rows((-5, 0, 0), (5, 0, 0), (9, 0, 0)), np.ones(3), np.arange(3))
    origins = rows((0, 0.6, 0), (0, 0, 0), (0, 1.1, 0), (0, 0, 0))
    aims, asker = rows(*[(1, 0, 0)] * 4), np.array([9, 1, 9, 9])
    hits = balls.ray(origins, aims, rows(20, 20, 20, 3.9), asker)
    assert hits.owner.tolist() == [1, 2, -1, -1]
    assert_allclose(hits.distance, [4.2, 8, np.inf, np.inf])
    assert_allclose(hits.point[:2], [(4.2, 0.6, 0), (8, 0, 0)])
    assert_allclose(hits.normal[:2], [(-0.8, 0.6, 0), (-1, 0, 0)])


def assert_same_answers(surface, expected):
    points, aims, reach = scatter(300, 3), directions(300), np.full(300, 2.0)
    assert_same_hits(surface.nearest(points, reach), expected.nearest(points, reach))
    assert_same_hits(surface.ray(points, aims, reach), expected.ray(points, aims, reach))


def test_a_placed_mesh_answers_as_if_its_corners_were_moved():
    position = rows(1, -0.5, 0.3)
    moved = Mesh(soup(40) @ QUARTER_TURN.T + position)
    assert_same_answers(Placed(Mesh(soup(40)), QUARTER_TURN, position), moved)


def test_joined_meshes_answer_as_one():
    parts = [Mesh(part, owner) for owner, part in enumerate(np.split(soup(60), 3))]
    assert_same_answers(Joined(parts), Mesh(soup(60), np.arange(60) // 20))
