import bpy  # noqa: F401 (mathutils exists only once bpy is loaded)
import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion, Vector
from numpy.testing import assert_allclose

from behavior_addon.space import rotations
from space.shapes import directions, rows, scatter

# Half turns come first: there w is zero, and a careless conversion divides by it.
TURNS = np.concatenate([np.eye(4), np.random.default_rng(0).normal(size=(60, 4))])
TURNS /= np.linalg.norm(TURNS, axis=1, keepdims=True)
OTHERS = TURNS[::-1]
MATRICES = np.array([Quaternion(turn).to_matrix() for turn in TURNS], float)


def assert_same_turns(found, expected):
    expected = np.array(expected)
    side = np.sign((found * expected).sum(axis=-1, keepdims=True))
    assert_allclose(found * side, expected, atol=1e-5)


def test_products_and_inverses_match_blenders():
    products = [Quaternion(a) @ Quaternion(b) for a, b in zip(TURNS, OTHERS, strict=True)]
    assert_same_turns(rotations.multiply(TURNS, OTHERS), products)
    assert_same_turns(rotations.inverse(TURNS), [Quaternion(turn).inverted() for turn in TURNS])


@pytest.mark.parametrize("count", [1, 3, 4, 64])
def test_vectors_turn_as_in_blender(count):
    turns, vectors = OTHERS[:count], scatter(count)
    expected = [Quaternion(q) @ Vector(v) for q, v in zip(turns, vectors, strict=True)]
    assert_allclose(rotations.rotate(turns, vectors), expected, atol=1e-5)


def test_turns_about_an_axis_match_blenders():
    axes, angles = directions(20), np.linspace(-6, 6, 20)
    expected = [Quaternion(axis, angle) for axis, angle in zip(axes, angles, strict=True)]
    assert_same_turns(rotations.about(axes, angles), expected)


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_euler_angles_match_blenders(order):
    angles = scatter(20, 4)
    expected = [Euler(each, order).to_quaternion() for each in angles]
    assert_same_turns(rotations.from_euler(angles, order), expected)
    assert_same_turns(rotations.from_euler(angles[0], order), expected[0])


@pytest.mark.parametrize("shape", [(64,), (8, 8), (2, 4, 8)])
def test_matrices_match_blenders_both_ways_with_any_leading_axes(shape):
    turns, matrices = TURNS.reshape(*shape, 4), MATRICES.reshape(*shape, 3, 3)
    assert_allclose(rotations.to_matrix(turns), matrices, atol=1e-5)
    assert_same_turns(rotations.from_matrix(matrices), turns)


@pytest.mark.parametrize("scale", [(100, 0.5, 2), (-1, 2, 3), (-1, -1, -1)])
def test_scale_and_mirroring_are_set_aside_as_blender_does(scale):
    matrices = MATRICES * scale
    expected = [Matrix(matrix).to_4x4().decompose()[1] for matrix in matrices]
    assert_same_turns(rotations.from_matrix(matrices), expected)
    assert_same_turns(rotations.from_matrix(matrices[9]), expected[9])


@pytest.mark.parametrize("scale", [(2, 3, 0), (0, 1, 1)])
def test_an_object_scaled_flat_keeps_its_rotation(scale):
    assert_same_turns(rotations.from_matrix(MATRICES * scale), TURNS)


def test_facing_takes_x_forward_and_z_up():
    assert_same_turns(rotations.from_facing(MATRICES[..., 0], MATRICES[..., 2]), TURNS)


@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_a_blend_goes_the_short_way(share):
    expected = [
        Quaternion(a).slerp(Quaternion(b), share) for a, b in zip(TURNS, OTHERS, strict=True)
    ]
    assert_same_turns(rotations.blend(TURNS, OTHERS, share), expected)
    assert_same_turns(rotations.blend(TURNS, -OTHERS, np.full(64, share)), expected)


def test_normalizing_gives_unit_length_and_never_nan():
    found = rotations.normalized(rows((0, 3, 0, 4), (0, 0, 0, 0)))
    assert_allclose(found, [(0, 0.6, 0, 0.8), (0, 0, 0, 0)])
