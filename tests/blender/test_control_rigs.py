"""Rigs whose clips key controls, and whose constraints pose the bones that bear the skin."""

import math

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Vector
from numpy.testing import assert_allclose

from behavior_addon import scene as api
from blender import casts as c
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
CYCLE, STANCE, STRIDE = 24, 0.6, 0.5  # frames, the share of them, and metres under the body
SPEED = STRIDE / STANCE


def shift(bone, by, frame):
    bone.location = bone.bone.matrix_local.to_3x3().inverted() @ Vector(by)
    bone.keyframe_insert("location", frame=frame)


def key_a_walk(rig, hips, feet):
    for frame in range(CYCLE + 1):
        shift(rig.pose.bones[hips], (0, 0, -0.08), frame)
        for name, lag in zip(feet, (0, 0.5), strict=True):
            phase = (frame / CYCLE + lag) % 1
            swing = max(phase - STANCE, 0) / (1 - STANCE)
            back = phase / STANCE if phase <= STANCE else (1 + math.cos(math.pi * swing)) / 2
            place = (0, STRIDE * (back - 0.5), 0.12 * math.sin(math.pi * swing))
            shift(rig.pose.bones[name], place, frame)
    rig.animation_data.action.name = "Walk"


def plain_ik():
    rig = r.humanoid()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in ("Left", "Right"):
        foot, control = rig.data.edit_bones[f"{side}Foot"], rig.data.edit_bones.new(f"{side}IK")
        control.head, control.tail, control.roll = foot.head, foot.tail, foot.roll
        control.use_deform = False
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in ("Left", "Right"):
        solver = rig.pose.bones[f"{side}Leg"].constraints.new("IK")
        solver.chain_count = 2
        for each in (solver, rig.pose.bones[f"{side}Foot"].constraints.new("COPY_ROTATION")):
            each.target, each.subtarget = rig, f"{side}IK"
    key_a_walk(rig, "Hips", ("LeftIK", "RightIK"))
    return rig, ("LeftFoot", "RightFoot")


def rigify():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_basic_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    rig = metarig.data.rigify_target_rig
    bpy.data.objects.remove(metarig)
    addon_utils.disable("rigify", default_set=True)
    bones = [x for x in rig.data.bones if x.use_deform]
    corners = [y for x in bones for y in (x.head_local, x.tail_local, x.head_local * 0.99)]
    skin = s.mesh("Skin", corners, np.arange(len(corners)).reshape(-1, 3).tolist())
    for at, bone in enumerate(bones):
        skin.vertex_groups.new(name=bone.name).add(range(3 * at, 3 * at + 3), 1, "REPLACE")
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig, rig
    key_a_walk(rig, "torso", ("foot_ik.L", "foot_ik.R"))
    return rig, ("DEF-foot.L", "DEF-foot.R")


@pytest.mark.parametrize("make", [plain_ik, rigify])
def test_a_control_rig_and_its_copy_walk_on_feet_that_hold(scene, make):
    rig, feet = make()
    scene.frame_end, actions = 60, c.library()
    own = api.set_up_character(rig).settings
    assert (len(own.legs), own.clips["Walk"].role) == (2, "WALK")
    assert own.clips["Walk"].speed == pytest.approx(SPEED, rel=0.05)
    actors = api.populate(c.walking(rig, speed=0.7), 2, spacing=3)
    assert not api.problems()
    frames = [60, 1, 31]
    live = c.points(c.skins(*actors), frames)
    api.bake()
    assert_allclose(c.points(c.skins(*actors), frames), live, atol=1e-3)
    for actor in actors:
        c.assert_steps(found := c.bones(actor, (*feet,)), within=0.02)
        assert np.ptp(found[..., 2], axis=0).min() > 0.06
        hips = s.path_of(actor)
        assert np.linalg.norm((found - hips[:, None])[..., :2], axis=2).max() < 0.5
    api.clear()
    assert c.library() == actions


def test_a_copy_follows_its_own_switch_between_ik_and_fk(scene):
    """Drivers on a copy must read the copy."""
    rig, feet = plain_ik()
    hips = rig.pose.bones["Hips"]
    hips["reach"] = 0.0
    for frame, hips["reach"] in ((0, 1.0), (CYCLE, 1.0)):
        hips.keyframe_insert('["reach"]', frame=frame)
    for side in ("Left", "Right"):
        driver = rig.pose.bones[f"{side}Leg"].constraints[0].driver_add("influence").driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = rig, 'pose.bones["Hips"]["reach"]'
    scene.frame_end = 60
    s.go_to(1)
    _, copy = api.populate(c.walking(rig, speed=0.7), 2, spacing=3)
    api.bake()
    drivers = copy.animation_data.drivers
    assert {x.driver.variables[0].targets[0].id for x in drivers} == {copy}
    c.assert_steps(c.bones(copy, feet), within=0.02)


def test_a_corrective_shape_of_a_copy_follows_the_copys_own_bone(scene):
    rig, scene.frame_end = c.mannequin(), 48
    driver = c.with_a_face(rig).key_blocks["Nose"].driver_add("value").driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type = "ROTATION_DIFF"
    for target, bone in zip(variable.targets, ("Thigh.L", "Shin.L"), strict=True):
        target.id, target.bone_target = rig, bone
    actors = api.populate(c.walking(rig), 2)
    api.bake()
    for frame in (30, 36, 42):
        s.go_to(frame)
        for actor in actors:
            thigh, shin = (
                actor.pose.bones[x].matrix.to_quaternion() for x in ("Thigh.L", "Shin.L")
            )
            keys = actor.children[0].data.shape_keys
            shown = keys.evaluated_get(bpy.context.evaluated_depsgraph_get()).key_blocks["Nose"]
            bend = thigh.rotation_difference(shin).angle
            assert shown.value == pytest.approx(min(bend, 1), abs=1e-3)


def test_rigify_looks_with_its_head_control_and_plays_a_keyed_switch_to_fk(scene):
    rig, scene.frame_end = rigify()[0], 48
    switch, arm = (rig.pose.bones[f"upper_arm_{x}.L"] for x in ("parent", "fk"))
    for frame, lift in ((0, 0), (CYCLE / 2, 0.6), (CYCLE, 0)):
        switch["IK_FK"], arm.rotation_quaternion = 1.0, (1, 0, 0, lift)
        switch.keyframe_insert('["IK_FK"]', frame=frame)
        arm.keyframe_insert("rotation_quaternion", frame=frame)
    own = np.diff(c.bones(rig, ("DEF-spine", "DEF-hand.L"), range(CYCLE))[..., 2])
    rig.animation_data.action.use_fake_user, rig.animation_data.action = True, None
    switch["IK_FK"] = 0.0
    c.walking(rig, "look_at(position + (9, 9, 1.7))", speed=SPEED)
    api.bake()
    baked = np.diff(c.bones(rig, ("DEF-spine", "DEF-hand.L"), range(20, 49))[..., 2])
    assert np.ptp(baked) == pytest.approx(np.ptp(own), abs=0.03)
    assert np.ptp(own) > 0.2
    head = rig.pose.bones["DEF-spine.006"]
    turn = rig.matrix_world @ head.matrix @ head.bone.matrix_local.inverted()
    assert_allclose(turn.to_3x3() @ Vector((0, -1, 0)), (0.71, 0.71, 0), atol=0.1)
    api.clear()
    assert switch["IK_FK"] == 0
