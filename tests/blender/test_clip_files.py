"""Clips from other files, on an armature of the same skeleton."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from behavior_addon import BehaviorError
from behavior_addon.blender import versions
from behavior_addon.blender.characters.bone_names import bare, matched
from behavior_addon.blender.characters.clip_files import clips_from_file
from behavior_addon.blender.characters.importing import import_character
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
MIXAMO = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)


def dancer(**build):
    """A rig with a clip, and where the clip puts its skin."""
    r.start_again()
    rig = r.humanoid(**build)
    r.dance(rig)
    return rig, r.vertices([r.skin_of(rig)])


def shown(rig, path, frames=r.FRAMES):
    (clip,) = clips_from_file(rig, path)
    r.play(rig, clip)
    return r.vertices([r.skin_of(rig)], frames)


def without_skin(rig):
    """With no skin an FBX has no bind pose, and rests in the pose that was showing."""
    bpy.data.objects.remove(r.skin_of(rig))


def arms_down(rig):
    """Give a rig another rest pose, and the same motion."""
    placed = []
    for frame in r.FRAMES:
        s.go_to(frame)
        placed.append([bone.matrix.copy() for bone in rig.pose.bones])
    bpy.data.actions.remove(rig.animation_data.action)
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    for bone in (rig.pose.bones["LeftArm"], rig.pose.bones["RightArm"]):
        axes = bone.bone.matrix_local.to_3x3()
        turn = Matrix.Rotation(0.8, 3, axes.col[1].cross((0, 0, -1)))
        bone.rotation_quaternion = (axes.inverted() @ turn @ axes).to_quaternion()
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, matrices in zip(r.FRAMES, placed, strict=True):
        for bone, matrix in zip(rig.pose.bones, matrices, strict=True):
            bone.matrix = matrix
            bpy.context.view_layer.update()
            for channel in ("location", "rotation_quaternion"):
                bone.keyframe_insert(channel, frame=frame)


def test_names_match_whatever_their_namespace():
    names = ["mixamorig:Hips", "mixamorig7:Hips", "Hips", "a:b:Hips", "Rig|Hips", "mixamorigHips"]
    assert set(map(bare, names)) == {"Hips"}
    assert matched(["a:Hips", "b:Hips", "Tail"], ["b:Hips", "Hips"]) == {0: 1, 1: 0}


@pytest.mark.parametrize("prefix", ["mixamorig:", "mixamorig7:", ""])
def test_a_mixamo_clip_plays_on_a_rig_with_any_prefix_and_is_named_after_its_file(tmp_path, prefix):
    _, wanted = dancer(prefix="mixamorig:", space=MIXAMO)
    bpy.context.scene.name = "mixamo.com"
    path = r.write(tmp_path / "Slow Walk.fbx", object_types={"ARMATURE"})
    r.start_again()
    rig = r.humanoid(prefix=prefix, space=MIXAMO)
    np.testing.assert_allclose(shown(rig, path), wanted, atol=1e-4)
    clip = rig.animation_data.action
    assert (clip.name, clip.use_fake_user) == ("Slow Walk", True)
    assert all(rig.path_resolve(x.data_path) is not None for x in s.curves(rig))


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf"])
@pytest.mark.parametrize("build", [{"roll": 0.7}, {"space": MIXAMO}, {"roll": 2, "space": MIXAMO}])
def test_other_rolls_axes_and_units_give_the_same_motion(tmp_path, suffix, build):
    _, wanted = dancer()
    path = r.write(tmp_path / f"clip{suffix}")
    r.start_again()
    np.testing.assert_allclose(shown(r.humanoid(**build), path), wanted, atol=1e-4)


def test_a_bvh_that_is_z_up_plays_upright(tmp_path):
    _, wanted = dancer()
    path = r.write(tmp_path / "clip.bvh")
    r.start_again()
    np.testing.assert_allclose(shown(r.humanoid(roll=0.3), path), wanted, atol=1e-4)


def test_a_rig_that_is_placed_turned_and_larger_plays_the_clip_in_its_own_space(tmp_path):
    _, wanted = dancer()
    path = r.write(tmp_path / "clip.fbx")
    r.start_again()
    rig = r.humanoid()
    rig.location, rig.rotation_euler, rig.scale = (5, 3, 1), (0, 0, 2), (3, 3, 3)
    place = np.array(rig.matrix_basis)
    np.testing.assert_allclose(shown(rig, path), wanted @ place[:3, :3].T + place[:3, 3], atol=1e-3)


@pytest.mark.parametrize(
    ("pose", "build", "options"),
    [
        (without_skin, {}, {}),
        (without_skin, {"space": MIXAMO}, {}),
        (without_skin, {}, {"primary_bone_axis": "X", "secondary_bone_axis": "Z"}),
        (arms_down, {}, {}),
        (arms_down, {"roll": 0.7, "space": MIXAMO}, {}),
    ],
)
def test_a_file_with_another_rest_pose_gives_the_same_motion(tmp_path, pose, build, options):
    rig, wanted = dancer()
    pose(rig)
    path = r.write(tmp_path / "clip.fbx", **options)
    r.start_again()
    np.testing.assert_allclose(shown(r.humanoid(**build), path), wanted, atol=1e-3)


def test_the_motion_of_the_files_object_goes_to_the_root_bone(tmp_path):
    rig, _ = dancer()
    for frame in (1, 13):
        rig.location.y, rig.rotation_euler.z = 1 - frame, (frame - 1) / 10
        rig.keyframe_insert("location", frame=frame)
        rig.keyframe_insert("rotation_euler", frame=frame)
    wanted, path = r.vertices([r.skin_of(rig)]), r.write(tmp_path / "clip.fbx")
    r.start_again()
    rig = r.humanoid()
    np.testing.assert_allclose(shown(rig, path), wanted, atol=1e-3)
    assert all(curve.data_path.startswith("pose.bones") for curve in s.curves(rig))


@pytest.mark.parametrize("mode", ["ZXY", "AXIS_ANGLE"])
def test_keys_suit_each_bones_rotation_mode_and_inheritance(tmp_path, mode):
    _, wanted = dancer()
    path = r.write(tmp_path / "clip.glb")
    r.start_again()
    rig = r.humanoid()
    for bone in list(rig.pose.bones)[::2]:
        bone.rotation_mode = mode
    rig.data.bones["Head"].use_inherit_rotation = rig.data.bones["Hips"].use_local_location = False
    modes = [bone.rotation_mode for bone in rig.pose.bones]
    np.testing.assert_allclose(shown(rig, path), wanted, atol=1e-4)
    assert [bone.rotation_mode for bone in rig.pose.bones] == modes


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_where_the_armatures_agree_keys_are_copied_exactly(tmp_path, suffix):
    dancer(space=MIXAMO)
    path = r.write(tmp_path / f"clip{suffix}")
    rig = next(x for x in import_character(path, r.start_again().collection).objects if x.pose)
    own = {x: y for x, y in s.keys_of(rig).items() if x[1].startswith("pose")}
    r.play(rig, *clips_from_file(rig, path))
    assert s.keys_of(rig) == own


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_each_take_is_a_clip_and_nothing_else_changes(tmp_path, suffix):
    rig, _ = dancer()
    r.stash(rig)
    r.dance(rig, "Wave", seed=1)
    options = {"bake_anim_use_all_actions": True} if suffix == ".fbx" else {}
    path = r.write(tmp_path / f"clips{suffix}", **options)
    r.start_again()
    rig = r.humanoid()
    own = r.dance(rig, "Own", seed=2)
    bpy.ops.object.mode_set(mode="POSE")
    before = r.inventory(), r.surroundings(), s.keys_of(rig)
    clips = clips_from_file(rig, path)
    assert sorted(clip.name for clip in clips) == ["Dance", "Wave"]
    bpy.data.batch_remove(clips)
    assert (r.inventory(), r.surroundings(), s.keys_of(rig)) == before
    assert (rig.animation_data.action, len(rig.animation_data.nla_tracks)) == (own, 0)


def test_missing_fingers_are_left_out_on_either_side(tmp_path):
    rig, _ = dancer(without=["LeftFinger"])
    names = [name for name in r.BONES if "Finger" not in name]
    wanted, path = r.joints(rig, names, r.FRAMES), r.write(tmp_path / "clip.fbx")
    r.start_again()
    rig = r.humanoid(without=["RightFinger"])
    shown(rig, path)
    np.testing.assert_allclose(r.joints(rig, names, r.FRAMES), wanted, atol=1e-4)
    assert not [curve for curve in s.curves(rig) if "Finger" in curve.data_path]


@pytest.mark.parametrize(
    ("build", "bone"),
    [
        ({"without": ["LeftUpLeg", "LeftLeg", "LeftFoot"]}, "LeftUpLeg"),
        ({"without": ["Spine"]}, "Spine"),
        ({"prefix": "Other"}, "Hips"),
    ],
)
def test_a_clip_for_another_skeleton_is_refused_by_a_bones_name(tmp_path, build, bone):
    dancer(prefix="mixamorig:")
    path = r.write(tmp_path / "clip.fbx")
    r.start_again()
    rig = r.humanoid(**build)
    before = r.inventory()
    with pytest.raises(BehaviorError, match=f"clip.fbx: .* 'Rig' has no bone 'mixamorig:{bone}'"):
        clips_from_file(rig, path)
    assert r.inventory() == before


def test_no_clips_no_bones_and_other_files_are_refused(tmp_path):
    rig = r.humanoid()
    still, empty = r.write(tmp_path / "still.glb"), s.thing()
    before = r.inventory()
    for obj, path, message in (
        (rig, still, "No bones are animated"),
        (empty, still, "Actor: .* this has none"),
        (rig, tmp_path / "clip.blend", "no clip file"),
        (rig, tmp_path / "gone.fbx", "no such file"),
    ):
        with pytest.raises(BehaviorError, match=message):
            clips_from_file(obj, path)
    assert r.inventory() == before


def test_the_dance_plays_on_the_walker_with_its_limbs_as_recorded(scene):
    (walker,) = import_character(r.real("cmu/02_01.bvh"), scene.collection).objects
    (clip,) = clips_from_file(walker, r.real("cmu/05_06.bvh"))
    assert clip.name == "05_06"
    r.play(walker, clip)
    (own,) = import_character(r.real("cmu/05_06.bvh"), scene.collection).objects
    assert clip.frame_range[:] == pytest.approx(own.animation_data.action.frame_range[:])
    frames = range(2, 177, 12)
    for side in ("Left", "Right"):
        for limb in (("UpLeg", "Leg", "Foot", "ToeBase"), ("Arm", "ForeArm", "Hand")):
            names = [side + name for name in limb]
            got, wanted = (np.diff(r.joints(x, names, frames), axis=1) for x in (walker, own))
            lengths = np.linalg.norm(got, axis=-1) * np.linalg.norm(wanted, axis=-1)
            assert ((got * wanted).sum(axis=-1) / lengths).min() > math.cos(math.radians(1))
    got, wanted = (r.joints(x, ["Hips"], frames) for x in (walker, own))
    np.testing.assert_allclose(got, wanted, rtol=0.15)


@pytest.mark.parametrize(
    "name", ["fox/Fox.glb", "kaykit_knight/Knight.glb", "robot_expressive/RobotExpressive.glb"]
)
def test_an_fbx_clip_plays_on_a_real_gltf_rig_whose_bones_point_other_ways(scene, tmp_path, name):
    def rig_in(objects):
        return next(obj for obj in objects if obj.pose)

    bpy.ops.import_scene.gltf(
        filepath=str(r.real(name)), bone_heuristic="BLENDER", guess_original_bind_pose=False
    )
    rig = rig_in(scene.objects)
    strip = next(x for x in rig.animation_data.nla_tracks if x.name.startswith("Walk")).strips[0]
    versions.assign(rig, strip.action, versions.slot_of(strip))
    names = rig.pose.bones.keys()
    wanted = r.joints(rig, names, r.FRAMES)
    path = r.write(tmp_path / "walk.fbx", object_types={"ARMATURE", "EMPTY"})
    rig = rig_in(import_character(r.real(name), r.start_again().collection).objects)
    r.play(rig, *clips_from_file(rig, path))
    error = np.abs(r.joints(rig, names, r.FRAMES) - wanted).max()
    assert error < 1e-3 * np.ptp(wanted[0], axis=0).max()
