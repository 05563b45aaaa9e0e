"""Props on bones."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.characters.attaching import attach
from blender import rig_files as r
from blender import scenes as s


@pytest.fixture
def rig(scene):
    space = Matrix.Rotation(1.57, 4, "X") @ Matrix.Scale(0.01, 4)
    made = r.humanoid(prefix="mixamorig:", space=space)
    r.dance(made)
    s.go_to(4)
    return made


def in_hand(prop, rig, frame):
    world, own = s.matrices([prop, rig], [frame])[0]
    return np.linalg.inv(own @ np.array(rig.pose.bones["mixamorig:LeftHand"].matrix)) @ world


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("parent", ["none", "object", "bone"])
def test_a_prop_keeps_its_place_and_then_follows_the_bone(rig, parent, relative):
    rig.data.bones["mixamorig:LeftHand"].use_relative_parent = relative
    prop = s.cube("Sword", (1, 2, 3))
    if parent == "object":
        prop.parent = s.thing("Table", (4, 0, 0))
    elif parent == "bone":
        attach(prop, rig, "Head", snap=False)
    before, own = in_hand(prop, rig, 4), s.transform(prop)
    attach(prop, rig, "LeftHand", snap=False)
    assert s.transform(prop) == own
    for frame in (4, 11):
        np.testing.assert_allclose(in_hand(prop, rig, frame), before, atol=0.01)


def test_a_snapped_prop_takes_the_bones_head_and_axes_and_keeps_its_size(rig):
    prop = s.cube("Sword", (1, 2, 3))
    prop.rotation_euler, prop.scale = (1, 2, 3), (1, 2, 3)
    attach(prop, rig, "LeftHand", snap=True)
    np.testing.assert_allclose(in_hand(prop, rig, 9), np.diag([100, 200, 300, 1]), atol=0.01)


def test_each_copy_carries_its_own_prop_live_and_baked(rig):
    attach(prop := s.cube("Sword", (1, 2, 3)), rig, "LeftHand", snap=False)
    held = in_hand(prop, rig, 4)
    s.mover(rig)
    actors = api.populate(rig, 3)
    for _ in ("live", "baked"):
        for actor in actors:
            (sword,) = (child for child in actor.children if child.name.startswith("Sword"))
            np.testing.assert_allclose(in_hand(sword, actor, 9), held, atol=0.01)
        api.bake()


def test_a_prop_bound_by_an_armature_constraint_follows_its_own_copy(rig):
    prop = s.cube("Sword")
    prop.parent = rig.parent = top = s.thing("Top")
    target = prop.constraints.new("ARMATURE").targets.new()
    target.target, target.subtarget = rig, "mixamorig:LeftHand"
    s.mover(top)
    twin_rig, twin = sorted(api.populate(top, 2)[1].children, key=lambda obj: obj.name)
    assert twin.constraints[0].targets[0].target == twin_rig


def test_what_cannot_be_attached_is_refused(rig):
    prop, rig.parent = s.cube("Sword"), s.thing("Top")
    s.key(prop, "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    for given, message in (
        ((prop, rig, "mixamorig:LeftHnd"), "Did you mean 'mixamorig:LeftHand'"),
        ((prop, rig.parent, "Head"), "Top: This has no bones"),
        ((rig.parent, rig, "Head"), "part of 'Rig' itself"),
        ((r.skin_of(rig), rig, "Head"), "part of 'Rig' itself"),
        ((prop, rig, "Head"), "own keys"),
    ):
        with pytest.raises(BehaviorError, match=message):
            attach(*given, snap=True)
    assert prop.parent is None


def test_the_operator_attaches_the_selection_to_the_active_character(rig):
    sword, gem, skin = s.cube("Sword"), s.cube("Gem"), r.skin_of(rig)
    gem.parent = sword
    s.select(skin, rig, sword, gem)
    assert bpy.ops.behavior.attach_prop(bone="LeftHand", snap=True) == {"FINISHED"}
    assert (sword.parent, sword.parent_bone, gem.parent) == (rig, "mixamorig:LeftHand", sword)
    assert skin.parent_type == "OBJECT"
    s.select(rig)
    with pytest.raises(RuntimeError, match="No prop is selected"):
        bpy.ops.behavior.attach_prop(bone="LeftHand")
