"""Puppets as Blender's armatures, skins and actions."""

import bpy
import numpy as np
import pytest

from behavior_addon.blender import versions
from behavior_addon.blender.characters.puppets import add_puppet, clips_of
from behavior_addon.stage.puppets import PUPPETS, puppet

RED = np.array([0.8, 0.1, 0.1])


def strips(rig):
    return [track.strips[0] for track in rig.animation_data.nla_tracks]


def curves(strip):
    return versions.curves_of(strip.action, versions.slot_of(strip))


def vertices(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return np.array([vertex.co for vertex in mesh.vertices])


@pytest.mark.parametrize("kind", PUPPETS)
def test_blender_puts_bones_and_skin_where_the_recordings_do(scene, kind):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    rig, made = add_puppet(kind, scene.collection, color=RED), puppet(kind, RED)
    skeleton = made.skeleton
    unposed = np.linalg.inv(skeleton.placed(skeleton.neutral))
    points = np.column_stack([made.shape.vertices, np.ones(len(made.weights))])
    lengths = [rig.data.bones[name].length for name in skeleton.names]
    assert lengths == pytest.approx(skeleton.tips[:, 1], abs=1e-5)
    for clip, strip in zip(made.recordings, strips(rig), strict=True):
        for bone in rig.pose.bones:
            bone.matrix_basis.identity()
        versions.assign(rig, strip.action, versions.slot_of(strip))
        last = len(clip.poses) - 1
        for sample in (0, last // 3, last * 3 // 4, last):
            frame = sample / last * clip.seconds * 30 / 1.001
            scene.frame_set(int(frame), subframe=frame % 1)
            placed = skeleton.placed(clip.poses[sample])
            bones = np.array([rig.pose.bones[name].matrix for name in skeleton.names])
            assert np.abs(bones - placed).max() < 2e-4, clip.name
            skin = np.einsum("vj,jab,vb->va", made.weights, placed @ unposed, points)
            assert np.abs(vertices(rig.children[0]) - skin[:, :3]).max() < 2e-4, clip.name


def test_a_puppet_stands_at_rest_with_its_clips_in_muted_tracks(scene):
    rig = add_puppet("mannequin", scene.collection, name="Ann")
    (body,) = rig.children
    assert (rig.name, rig.type, body.modifiers[0].object) == ("Ann", "ARMATURE", rig)
    assert np.array_equal(rig.matrix_world, np.eye(4))
    assert {bone.rotation_mode for bone in rig.pose.bones} == {"QUATERNION"}
    assert rig.animation_data.action is None
    tracks = [(track.name, track.mute) for track in rig.animation_data.nla_tracks]
    assert tracks == [(clip.name, True) for clip in puppet("mannequin").recordings]
    assert [strip.action for strip in strips(rig)] == clips_of("mannequin")
    scene.frame_set(10)
    assert np.ptp(vertices(body)[:, 2]) == pytest.approx(1.75, abs=1e-3)


def test_keys_are_linear_and_leave_out_channels_at_rest(scene):
    walk = strips(add_puppet("mannequin", scene.collection))[1]
    assert walk.action.name == "Mannequin Walk"
    paths = {curve.data_path for curve in curves(walk)}
    assert {x for x in paths if "rotation" not in x} == {'pose.bones["Hips"].location'}
    assert {key.interpolation for x in curves(walk) for key in x.keyframe_points} == {"LINEAR"}


def test_puppets_of_a_kind_share_actions_but_never_take_the_users(scene):
    own = bpy.data.actions.new("Mannequin Walk")
    first, second = (add_puppet("mannequin", scene.collection) for _ in range(2))
    actions = [strip.action for strip in strips(first)]
    assert actions == [strip.action for strip in strips(second)]
    assert own not in actions
    assert len(bpy.data.actions) == len(actions) + 1


def test_clips_keep_their_length_in_a_scene_with_another_frame_rate(scene):
    other = bpy.data.scenes.new("Other")
    other.render.fps = 50
    seconds = puppet("mannequin").recordings[1].seconds
    for each in (scene, other):
        walk = strips(add_puppet("mannequin", each.collection))[1]
        assert tuple(walk.action.frame_range) == pytest.approx((0, seconds * each.render.fps))


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT", "POSE"])
def test_adding_a_puppet_leaves_selection_and_mode_alone(scene, mode):
    bpy.ops.object.armature_add()
    own = bpy.context.object
    bpy.ops.object.mode_set(mode=mode)
    rig = add_puppet("mannequin", scene.collection)
    assert (bpy.context.object, own.mode, rig.mode) == (own, mode, "OBJECT")
    assert bpy.context.selected_objects == [own]
    assert list(bpy.data.scenes) == [scene]
    assert len(rig.pose.bones) == len(puppet("mannequin").skeleton.names)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert len(own.data.bones) == 1


def test_an_unpainted_puppet_shows_its_objects_colour(scene):
    painted, bare = (
        add_puppet("mannequin", scene.collection, color=RED, painted=choice).children[0]
        for choice in (True, False)
    )
    assert painted.data.materials[0].name == "Behavior Painted"
    assert painted.data.color_attributes
    assert bare.data.materials[0].name.startswith("Behavior Plain")
    assert not bare.data.color_attributes
    assert bare.color[:3] == pytest.approx(RED)


def test_an_unknown_kind_is_refused_and_leaves_nothing_behind(scene):
    with pytest.raises(ValueError, match="no puppet called 'dragon'"):
        add_puppet("dragon", scene.collection)
    assert not bpy.data.objects
