"""Characters from glTF, FBX, BVH and .blend files."""

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon.blender.characters.importing import import_character
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
FORMATS = [".glb", ".gltf", ".fbx", ".bvh", ".blend"]


def filmed_dancer(path):
    """Half a second of dance, with a camera and a light."""
    r.start_again()
    rig = r.humanoid()
    r.dance(rig)
    s.thing("Camera", data=bpy.data.cameras.new("Camera")).parent = rig
    s.thing("Sun", data=bpy.data.lights.new("Sun", "SUN"))
    wanted = r.joints(rig, r.BONES, r.FRAMES)
    extras = {"export_cameras": True, "export_lights": True} if ".gl" in path.suffix else {}
    r.write(path, **extras)
    r.start_again()
    return wanted


def rig_of(imported):
    (rig,) = (obj for obj in imported.objects if obj.type == "ARMATURE")
    return rig


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".blend"])
def test_a_character_comes_alone_into_the_collection_and_moves_as_it_did(tmp_path, suffix):
    wanted = filmed_dancer(path := tmp_path / f"dancer{suffix}")
    cast = s.collection("Cast")
    imported = import_character(path, cast)
    assert [obj.name for obj in imported.objects] == ["Rig", "RigSkin"]
    assert imported.tops == [rig_of(imported)]
    assert set(imported.objects) == set(bpy.data.objects)
    assert {obj.users_collection for obj in imported.objects} == {(cast,)}
    assert set(imported.actions) == set(bpy.data.actions)
    assert all(action.use_fake_user for action in imported.actions)
    kinds = [kind for kind, _ in r.inventory()]
    assert not {"CAMERA", "LIGHT", "LIBRARY"}.intersection(kinds)
    assert (kinds.count("SCENE"), kinds.count("COLLECTION")) == (1, 1)
    np.testing.assert_allclose(r.joints(rig_of(imported), r.BONES, r.FRAMES), wanted, atol=1e-4)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("fps", "base"), [(12, 1), (30, 1.001)])
def test_clips_keep_their_seconds_and_the_scene_its_rate(tmp_path, suffix, fps, base):
    filmed_dancer(path := tmp_path / f"dancer{suffix}")
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = fps, base
    before = r.surroundings()
    data = rig_of(import_character(path, scene.collection)).animation_data
    assert np.ptp(data.action.frame_range[:]) * base / fps == pytest.approx(0.5, abs=1e-4)
    for strip in (x for track in data.nla_tracks for x in track.strips):
        played = (strip.action_frame_start, strip.action_frame_end, strip.scale)
        assert played == pytest.approx((*data.action.frame_range, 1), abs=1e-4)
    assert r.surroundings() == before


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_selection_and_mode_stay_and_nothing_is_printed(tmp_path, capfd, suffix, mode):
    filmed_dancer(path := tmp_path / f"dancer{suffix}")
    s.select(r.humanoid("Mine"), s.cube("Other"))
    bpy.ops.object.mode_set(mode=mode)
    s.go_to(3.5)
    before = r.surroundings()
    capfd.readouterr()
    import_character(path, bpy.context.scene.collection)
    assert r.surroundings() == before
    assert capfd.readouterr().out == ""


def test_a_blend_gives_its_rig_with_what_it_carries_and_the_actions_that_fit(tmp_path):
    rig = r.humanoid()
    r.dance(rig, "Spare").use_fake_user = True
    r.dance(rig, "Stashed")
    r.stash(rig)
    r.skin_of(rig).parent = None
    rig.parent, s.cube("Hat").parent = s.thing("Top"), rig
    rig.pose.bones["Head"].constraints.new("DAMPED_TRACK").target = s.thing("Gaze")
    rig.pose.bones["Hips"].custom_shape = s.cube("Widget")
    r.dance(r.humanoid("Metarig", prefix="meta_", skin=False), "Foreign")
    s.key(s.cube("Windmill"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    path = r.write(tmp_path / "shot.blend")
    scene = r.start_again()
    imported = import_character(path, scene.collection)
    assert [obj.name for obj in imported.objects] == ["Gaze", "Hat", "Rig", "RigSkin", "Top"]
    assert set(scene.objects) == set(imported.objects)
    assert [action.name for action in imported.actions] == ["Spare", "Stashed"]
    assert set(bpy.data.actions) == set(imported.actions)
    assert sorted(bpy.data.meshes.keys()) == ["Hat", "RigSkin", "Widget"]
    assert rig_of(imported).pose.bones["Hips"].custom_shape.name == "Widget"


def test_a_blend_without_bones_gives_its_animated_family(tmp_path):
    body, leg = s.cube("Body"), s.cube("Leg")
    leg.parent = body
    s.key(leg, "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    s.cube("Floor")
    path = r.write(tmp_path / "toy.blend")
    imported = import_character(path, r.start_again().collection)
    assert ([obj.name for obj in imported.objects], len(imported.actions)) == (["Body", "Leg"], 1)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_file_is_refused_and_leaves_nothing(tmp_path, capfd, suffix, kept):
    filmed_dancer(path := tmp_path / f"dancer{suffix}")
    content = path.read_bytes()
    path.write_bytes(content[: int(kept * (2000 if suffix == ".bvh" else len(content)))])
    s.select(s.cube())
    before = r.inventory(), r.surroundings()
    with pytest.raises(BehaviorError, match=f"dancer{suffix}: Blender .*cannot") as caught:
        import_character(path, bpy.context.scene.collection)
    assert "\n" not in str(caught.value)
    assert (r.inventory(), r.surroundings()) == before
    assert "Traceback" not in "".join(capfd.readouterr())


def test_other_faults_are_named(scene, tmp_path):
    s.thing("Camera", data=bpy.data.cameras.new("Camera"))
    bare_set = r.write(tmp_path / "set.blend")
    before = r.inventory()
    for path, message in (
        (bare_set, "no character in this file"),
        (tmp_path / "gone.glb", "no such file"),
        (tmp_path / "model.obj", r"ends in \.glb"),
    ):
        with pytest.raises(BehaviorError, match=message):
            import_character(path, scene.collection)
    assert r.inventory() == before


@pytest.mark.parametrize(
    ("name", "height", "seconds"),
    [
        ("fox/Fox.glb", 76, 3.417),
        ("kaykit_knight/Knight.glb", 2.4, None),
        ("kenney_character/character.glb", 1, 0.667),
        ("robot_expressive/RobotExpressive.glb", 4.5, 3.333),
        ("cmu/02_01.bvh", None, 2.85),
    ],
)
def test_real_characters_come_in_whole(scene, name, height, seconds):
    imported = import_character(r.real(name), scene.collection)
    assert (len(imported.tops), set(imported.objects)) == (1, set(bpy.data.objects))
    if seconds:
        longest = max(np.ptp(action.frame_range[:]) for action in imported.actions)
        assert longest / 24 == pytest.approx(seconds, abs=0.01)
    if height:
        heights = r.vertices([x for x in imported.objects if x.type == "MESH"], [1])[..., 2]
        assert (heights.min() / height, heights.max() / height) == pytest.approx((0, 1), abs=0.15)
