"""The generated primitives, scenery and creatures."""

from collections.abc import Callable

import numpy as np
import pytest

from behavior_addon.space.arrays import Floats
from behavior_addon.stage import landscape, shapes
from behavior_addon.stage.creatures import CREATURES
from behavior_addon.stage.shapes import Shape

Piece = Callable[[Floats, int], Shape]

COLOR = np.array([0.3, 0.9, 0.2])
STANDING = [landscape.rock, landscape.tower, landscape.tree, landscape.kelp]


def is_closed(shape: Shape) -> bool:
    """Whether each edge is walked exactly once in each direction."""
    edges = [
        (a, b) for t in shape.triangles.tolist() for a, b in zip(t, np.roll(t, 1), strict=True)
    ]
    return len(set(edges)) == len(edges) and set(edges) == {(b, a) for a, b in edges}


def is_symmetric(points: Floats) -> bool:
    """Whether each point has a mirror image across x = 0."""
    gaps = np.abs(points[:, None] - points * (-1, 1, 1)).max(axis=2)
    return bool(gaps.min(axis=1).max() < 1e-6)


def is_painted(shape: Shape) -> bool:
    """Whether each vertex has a color from 0 to 1."""
    if shape.colors is None or shape.colors.shape != shape.vertices.shape:
        return False
    return bool(((shape.colors >= 0) & (shape.colors <= 1)).all())


@pytest.mark.parametrize(
    ("build", "volume"),
    [
        (shapes.box, 1),
        (shapes.sphere, np.pi / 6),
        (shapes.cylinder, np.pi / 4),
        (shapes.cone, np.pi / 12),
    ],
)
def test_a_solid_primitive_is_closed_faces_outwards_and_fills_the_cube(
    build: Callable[[], Shape], volume: float
) -> None:
    shape = build()
    assert is_closed(shape)
    assert ((shapes.normals(shape) * shapes.centers(shape)).sum(axis=1) > 0).all()
    assert shapes.volume(shape) == pytest.approx(volume, rel=0.04)
    assert np.allclose([-shape.vertices.min(axis=0), shape.vertices.max(axis=0)], 0.5)


def test_a_box_and_a_plane_have_only_their_corners() -> None:
    assert len(shapes.box().vertices) == 8
    assert len(shapes.plane().vertices) == 4


def test_the_ground_faces_up() -> None:
    for shape in (shapes.plane(), landscape.terrain(COLOR, 0)):
        assert (shapes.normals(shape)[:, 2] > 0).all()


@pytest.mark.parametrize("build", STANDING)
def test_scenery_stands_on_the_floor_of_the_cube(build: Piece) -> None:
    for seed in range(-1, 8):
        shape = build(COLOR, seed)
        assert np.abs(shape.vertices).max() <= 0.5
        assert shape.vertices[:, 2].min() == -0.5
        assert is_painted(shape)


@pytest.mark.parametrize("build", [*STANDING, landscape.terrain])
def test_the_seed_alone_decides_the_form_of_scenery(build: Piece) -> None:
    first = build(COLOR, 3).vertices
    assert not np.array_equal(first, build(COLOR, 5).vertices)
    assert np.array_equal(first, build(COLOR, 3).vertices)


@pytest.mark.parametrize("seed", range(4))
def test_terrain_is_low_in_the_middle_and_high_at_the_edges(seed: int) -> None:
    vertices = landscape.terrain(COLOR, seed).vertices
    out, z = np.abs(vertices[:, :2]).max(axis=1), vertices[:, 2]
    assert (z.min(), z.max()) == (0, 1)
    assert z[out < 1 / 6].max() < 0.12
    assert z[out > 0.45].mean() > 0.4


@pytest.mark.parametrize("name", CREATURES)
def test_a_creature_is_symmetric_centered_and_one_unit_across(name: str) -> None:
    shape = CREATURES[name](COLOR).shape
    assert is_symmetric(shape.vertices)
    assert is_symmetric(shapes.centers(shape))
    assert np.ptp(shape.vertices, axis=0).max() == pytest.approx(1)
    assert np.abs(shape.vertices.min(axis=0) + shape.vertices.max(axis=0)).max() < 0.12


@pytest.mark.parametrize("name", CREATURES)
def test_a_creature_points_its_nose_at_minus_y_and_spreads_its_tail_behind(name: str) -> None:
    vertices = CREATURES[name](None).shape.vertices
    y, off_axis = vertices[:, 1], np.hypot(vertices[:, 0], vertices[:, 2])
    assert off_axis[y == y.min()].max() < 0.02 < off_axis[y == y.max()].max()


@pytest.mark.parametrize("name", CREATURES)
def test_a_creature_is_painted_only_when_given_a_color(name: str) -> None:
    assert is_painted(CREATURES[name](COLOR).shape)
    assert CREATURES[name](None).shape.colors is None


@pytest.mark.parametrize("name", ["bird", "starling", "hawk"])
def test_wings_beat_together(name: str) -> None:
    creature = CREATURES[name](COLOR)
    sine, cosine = creature.strokes
    assert sine[:, 2].max() > 0.1
    assert is_symmetric(creature.shape.vertices + 0.6 * sine + 0.8 * cosine)


@pytest.mark.parametrize("name", ["fish", "shark"])
def test_a_body_wave_travels_towards_the_tail(name: str) -> None:
    creature = CREATURES[name](COLOR)
    order = np.argsort(creature.shape.vertices[:, 1])
    sine, cosine = (stroke[order, 0] for stroke in creature.strokes)
    peak_phase = np.unwrap(np.arctan2(sine, cosine))
    assert (np.diff(peak_phase) > -1e-9).all()
    assert peak_phase[-1] - peak_phase[0] > np.pi


def test_shapes_keep_to_their_triangle_budgets() -> None:
    for name, most in {"bird": 160, "starling": 40, "fish": 160, "hawk": 600, "shark": 600}.items():
        assert len(CREATURES[name](COLOR).shape.triangles) < most
    for seed in (0, 1):
        assert len(landscape.tree(COLOR, seed).triangles) < 120
        assert len(landscape.tower(COLOR, seed).triangles) <= 400
