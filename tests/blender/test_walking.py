"""The `walk` preset on each character, measured on the baked and evaluated bones."""

import numpy as np
import pytest

from behavior_addon.rigs.skeleton import rotation_of
from behavior_addon.space import rotations
from blender import tracks
from blender.rig_files import real

_JOINTED = [
    None,
    "cmu/02_01.bvh",
    "fox/Fox.glb",
    "kaykit_knight/Knight.glb",
    "robot_expressive/RobotExpressive.glb",
]


def assert_upright_and_facing_its_way(figure):
    character = figure.character
    way = np.diff([each.position[0] for each in figure.poses], axis=0)
    speed = np.linalg.norm(way, axis=1)
    going = speed > 0.3 * speed.max()
    trunk = max(character.skeleton.parents[character.head], 0)
    standing = rotations.inverse(rotation_of(character.stance[[trunk]]))
    turned = rotations.to_matrix(
        rotations.multiply(rotation_of(figure.joints[1:, trunk]), standing)
    )
    assert going.sum() > 50
    assert np.median((turned[going, :, 0] * way[going]).sum(axis=1) / speed[going]) > 0.85
    assert np.median(turned[going, 2, 2]) > 0.85


@pytest.mark.parametrize("effort", [0.25, 1])
@pytest.mark.parametrize("name", _JOINTED)
def test_planted_feet_drift_less_than_a_hundredth_of_the_height(scene, name, effort):
    figure = tracks.baked("walk", name and real(name), effort=effort)
    planted = figure.column("feet.steps.planted")
    soles = np.array([figure.soles(leg)[1].min(axis=1) for leg in figure.character.legs]).T
    assert len(figure.drifts()) > 12
    assert planted.mean() > 0.4
    assert np.abs(soles[planted]).max() < 0.03 * figure.height
    assert figure.drifts().max() < 0.01
    if effort == 1:  # no pops: nothing turns faster in a change of gait than in the gaits
        changing, turns = figure.column("stride.stepping")[1:].max(axis=1) < 1, figure.turns()
        assert turns[changing].max() < turns[~changing].max()
    assert_upright_and_facing_its_way(figure)


def test_a_character_with_no_bones_walks(scene):
    figure = tracks.baked("walk", real("kenney_character/character.glb"))
    assert figure.turns()[60:100].max() > 5
    assert_upright_and_facing_its_way(figure)
