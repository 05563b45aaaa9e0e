"""Plain looks, sizes by axis, and walls."""

import numpy as np
import pytest

from behavior_addon.api.sources import Options, shot_of
from behavior_addon.stage import shapes
from behavior_addon.stage.figures import FIGURES, IVORY
from behavior_addon.stage.looks import body_of, is_painted
from behavior_addon.stage.pieces import Look
from runs import document, fault, norm

RED = np.array([0.9, 0.1, 0.1])


def population(look):
    text = f"actor A\npopulate 1 A\nset:\n    look(A, {look})"
    return shot_of(document(text), Options()).populations[0]


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("color", [None, RED])
def test_a_figure_is_centred_one_unit_across_and_faces_outwards(name, color):
    shape = FIGURES[name](color).shape
    assert np.ptp(shape.vertices, axis=0).max() == pytest.approx(1)
    assert np.abs(shape.vertices.min(axis=0) + shape.vertices.max(axis=0)).max() < 1e-9
    assert shapes.volume(shape) > 0
    assert (shape.colors is None) == (color is None)


def test_a_ball_is_round_smooth_and_has_exactly_half_its_size_for_a_radius():
    shape = FIGURES["ball"](RED).shape
    assert shape.smooth
    assert norm(shape.vertices) == pytest.approx(0.5)
    assert population('"ball"').radius.tolist() == [0.5]
    assert population('"ball", size=0.0572').radius.tolist() == [0.0286]


def test_a_ball_has_a_stripe_with_paint_or_without():
    painted, bare = (FIGURES["ball"](color).shape for color in (RED, None))
    assert 0.1 < np.isclose(painted.colors, IVORY).all(axis=1).mean() < 0.4
    assert 0.1 < bare.marked.mean() < 0.4
    assert norm(bare.vertices).min() < 0.46


def test_three_sizes_give_a_look_its_width_length_and_height():
    actors = population('"cylinder", size=(1, 2, 4)')
    assert np.ptp(actors.bounds[0], axis=0) == pytest.approx([1, 2, 4])
    assert (actors.size[0], actors.foot[0]) == (4, 2)


def test_a_stretched_creatures_wing_beat_stretches_with_it():
    low, high = (body_of(Look("bird", proportions=(1, 1, height))) for height in (0.2, 0.4))
    assert high.strokes[0] == pytest.approx(low.strokes[0] * (1, 1, 2))


@pytest.mark.parametrize(
    ("text", "painted"),
    [
        ("behavior Blush for A:\n    color.r = 1", ["C"]),
        ("thread Blush for B:\n    color = (1, 0, 0)", ["A", "C"]),
        ("script Breed for A:\n    create C with color", ["A", "B"]),
        ("actor D(C):\n    color = (1, 0, 0)", ["A", "B", "C"]),
        ("behavior Blush:\n    color.r = 1", []),
        ("thread Daub for A and C within 1:\n    other.color = color", []),
    ],
)
def test_only_a_class_whose_color_is_set_loses_its_paint(text, painted):
    scene = document(f"actor A\nactor B(A)\nactor C\n{text}")
    assert [name for name in "ABC" if is_painted(scene, name)] == painted


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('look(A, "ball", size=(1, 0, 1))', "The size of 'look' is too small"),
        ('look(A, "ball", size=-1)', "The size of 'look' is too small"),
        ("wall(Block)", "is not a curve"),
    ],
)
def test_a_bad_look_or_wall_is_refused(line, message):
    assert message in fault(f"actor A\nset:\n    Block = box()\n    {line}").message


def test_a_wall_stands_to_the_left_of_its_line():
    line = np.array([(0.0, 0, 1), (5, 0, 1), (10, 0, 1)])
    shape = shapes.wall(line, (2, 2.5), 3, closed=False)
    assert shape.vertices.min(axis=0).tolist() == [0, 2, 1]
    assert shape.vertices.max(axis=0).tolist() == [10, 2.5, 4]
    assert shapes.volume(shape) == pytest.approx(15)


def test_a_wall_on_a_closed_line_is_a_whole_ring():
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    line = np.column_stack([4 * np.cos(angles), 4 * np.sin(angles), 0 * angles])
    ring = shapes.wall(line, (-0.5, 0.5), 1, closed=True)
    assert shapes.volume(ring) == pytest.approx(8 * np.pi, rel=0.002)
