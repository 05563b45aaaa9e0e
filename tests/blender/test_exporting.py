"""Shots written to glTF, FBX, Alembic and USD, and read back by Blender's importers."""

import json
import math
import struct

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.actors.bodies import ancestors
from behavior_addon.blender.characters.attaching import attach
from behavior_addon.blender.characters.importing import import_character
from behavior_addon.blender.files import file_formats
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
FORMATS = [".glb", ".gltf", ".fbx", ".abc", ".usdc", ".usda"]
MILLIMETRE = 1e-3
LIVES = """
slot model: object
actor Gun
actor Shot
thread Firing for Gun:
    wait 0.125 s
    create Shot like model
script Flying for Shot:
    uniform(speed=12 m/s, duration=0.25 s, direction=(1, 0, 0))
    eliminate
"""


def trio(*, space=None):
    """Three actors that share a mesh and an armature, each with its own dance and a sword."""
    bpy.context.scene.frame_end = r.FRAMES[-1]
    top, rig = s.thing("Dancer"), r.humanoid(space=space)
    rig.parent = top
    attach(s.cube("Sword", size=0.2), rig, "RightHand", snap=True)
    r.dance(rig, "Stashed", seed=9)
    r.stash(rig)
    swell = r.skin_of(rig).data.shape_keys.key_blocks["Swell"]
    for frame, swell.value in ((1, 0), (13, 1)):
        swell.keyframe_insert("value", frame=frame)
    api.add(top, "wander")
    actors = api.populate(top, 3, spacing=3)
    for seed, actor in enumerate(actors):
        r.dance(actor.children[0], seed=seed)
    return actors


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def read_back(path):
    scene = r.start_again()
    if path.suffix == ".abc":
        bpy.ops.wm.alembic_import(filepath=str(path), as_background_job=False)
    elif path.suffix.startswith(".usd"):
        bpy.ops.wm.usd_import(filepath=str(path), import_visible_only=False)
    else:
        import_character(path, scene.collection)


def gltf_of(path):
    data = path.read_bytes()
    if path.suffix == ".gltf":
        return json.loads(data)
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def takes_in(path):
    from io_scene_fbx import parse_fbx

    objects = next(x for x in parse_fbx.parse(str(path))[0].elems if x.id == b"Objects")
    return [x for x in objects.elems if x.id == b"AnimationStack"]


def state():
    objects = list(bpy.context.scene.objects)
    return (
        r.inventory(),
        r.surroundings(),
        s.keys_of(*objects),
        bpy.context.scene.behavior.show,
        [(x.data, x.hide_viewport, x.hide_render, x.delta_scale[:]) for x in objects],
        [obj.delta_location[:] for obj in objects],
        [s.transform(obj) for obj in objects],
        [(x.show_viewport, x.show_render) for obj in objects for x in obj.modifiers],
    )


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("mixamo", [False, True])
def test_three_rigged_actors_come_back_within_a_millimetre(tmp_path, suffix, mixamo):
    trio(space=Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4) if mixamo else None)
    wanted, path = r.vertices(meshes()), tmp_path / f"shot{suffix}"
    assert api.export(path) == []
    if suffix == ".fbx":
        assert len(takes_in(path)) == 1
    elif suffix.startswith(".gl"):
        assert len(gltf_of(path)["animations"]) == 1
    read_back(path)
    assert len(meshes()) == 6
    assert sum(obj.type == "ARMATURE" for obj in bpy.data.objects) == 3 * (suffix != ".abc")
    assert r.gap(r.vertices(meshes()), wanted) < MILLIMETRE


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".abc", ".usdc"])
@pytest.mark.parametrize("bake", ["none", "some", "all", "set aside"])
def test_exporting_leaves_the_scene_as_it_was(scene, tmp_path, suffix, bake):
    actors = trio()
    api.add(s.cube("Gun"), s.notes(LIVES), model=r.humanoid("Model"))
    if bake != "none":
        api.bake(objects=actors[:1] if bake == "some" else None)
    if bake == "set aside":
        scene.behavior.show = "LIVE"
    s.go_to(5.5)
    s.select(actors[0].children[0], actors[1])
    bpy.ops.object.mode_set(mode="POSE")
    before = state()
    api.export(tmp_path / f"shot{suffix}")
    assert state() == before
    assert not api.is_stale()
    assert [path.name for path in tmp_path.iterdir()] == [f"shot{suffix}"]


def gun():
    """It fires a rigged actor that lives for a few frames. Gives its skin, and when it is there."""
    bpy.context.scene.frame_end = r.FRAMES[-1]
    model = r.humanoid("Model")
    r.dance(model)
    api.add(s.thing("Gun", at=(20, 0, 0)), s.notes(LIVES), model=model)
    motion = api.simulate()
    present = np.array(
        [motion.present(frame)[motion.actors.index("Gun Shot.000")] for frame in r.FRAMES]
    )
    assert present.tolist()[::6] == [False, True, False]
    return r.skin_of(bpy.data.objects["Gun Shot.000"]), present


def shots_skin():
    return next(x for x in meshes() if any("Shot" in y.name for y in ancestors(x)))


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".abc", ".usdc"])
def test_a_created_actor_is_in_its_place_while_present_and_else_a_speck(tmp_path, suffix):
    skin, present = gun()
    api.bake()
    frames = np.array(r.FRAMES)[present].tolist()
    wanted, path = r.vertices([skin], frames), tmp_path / f"shot{suffix}"
    warnings = api.export(path)
    read_back(path)
    assert r.gap(r.vertices([shots_skin()], frames), wanted) < MILLIMETRE
    assert "speck" in warnings[0].message
    assert np.ptp(r.vertices([shots_skin()])[~present], axis=1).max() < MILLIMETRE


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".abc", ".usdc"])
def test_what_renders_is_exported_and_nothing_else(tmp_path, suffix):
    bpy.context.scene.frame_end = r.FRAMES[-1]
    rig = r.humanoid()
    r.dance(rig)
    s.mover(rig)
    skin, distant, region, spare = r.skin_of(rig), *(s.cube(x, (9, 0, 0)) for x in "ABC")
    wanted = r.vertices([skin, distant])
    rig.hide_render = distant.hide_viewport = region.hide_render = True
    rig.hide_set(True)
    s.collection("Spares", spare).hide_render = True
    bpy.context.scene.collection.objects.unlink(spare)
    api.export(path := tmp_path / f"shot{suffix}")
    read_back(path)
    assert len(meshes()) == 2
    assert r.gap(r.vertices(meshes()), wanted) < MILLIMETRE


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".usdc"])
def test_shape_keys_win_over_modifiers_and_the_user_is_told(tmp_path, suffix):
    r.skin_of(r.humanoid()).modifiers.new("Mirror", "MIRROR")
    s.cube("Post").modifiers.new("Array", "ARRAY")
    (warning,) = api.export(path := tmp_path / f"shot{suffix}")
    assert str(warning).startswith("RigSkin: Modifiers were left out")
    read_back(path)
    assert sum(bool(obj.data.shape_keys) for obj in meshes()) == 1
    assert 24 in [len(obj.data.polygons) for obj in meshes()]


def test_an_fbx_keeps_every_skin_when_meshes_are_named_before_their_rigs(tmp_path):
    for rig in (actor.children[0] for actor in trio()):
        r.skin_of(rig).name = "Body"
    wanted = r.vertices(meshes())
    api.export(path := tmp_path / "shot.fbx")
    read_back(path)
    assert r.gap(r.vertices(meshes()), wanted) < MILLIMETRE


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".abc", ".usdc"])
def test_overridden_copies_of_a_linked_rig_are_exported(tmp_path, suffix):
    rig = r.humanoid()
    r.dance(rig)
    s.collection("Hero", rig, r.skin_of(rig))
    library = r.write(tmp_path / "hero.blend")
    scene = r.start_again()
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.collections = ["Hero"]
    for at in range(3):
        made = taken.collections[0].override_hierarchy_create(
            scene, bpy.context.view_layer, do_fully_editable=True
        )
        rig = next(obj for obj in made.objects if obj.pose)
        rig.parent = s.thing(at=(0, 3 * at, 0))
        s.mover(rig.parent)
    wanted = r.vertices(meshes())
    s.go_to(2)
    before = state()
    api.export(path := tmp_path / f"shot{suffix}")
    assert state() == before
    read_back(path)
    assert r.gap(r.vertices(meshes()), wanted) < MILLIMETRE


def test_gltf_times_are_true_at_a_fractional_frame_rate(scene, tmp_path):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    s.mover(s.cube())
    before = r.surroundings()
    api.export(path := tmp_path / "shot.gltf")
    content = gltf_of(path)
    times = content["accessors"][content["animations"][0]["samplers"][0]["input"]]
    assert times["max"][0] == pytest.approx(24 * 1.001 / 30, rel=1e-5)
    assert (tmp_path / content["buffers"][0]["uri"]).is_file()
    assert r.surroundings() == before


def test_a_stale_bake_is_exported_only_if_it_is_what_shows(scene, tmp_path):
    layer = s.mover(cube := s.cube())
    api.bake()
    wanted, layer["speed"] = r.vertices([cube]), 9
    scene.behavior.show = "LIVE"
    with pytest.raises(BehaviorError, match=r"stale\. Bake again"):
        api.export(path := tmp_path / "shot.glb")
    scene.behavior.show = "BAKED"
    assert "stale" in api.export(path)[0].message
    read_back(path)
    assert r.gap(r.vertices(meshes()), wanted) < MILLIMETRE


def test_a_failed_export_keeps_the_old_file_and_the_scene(tmp_path, monkeypatch):
    def fill_the_disk(*_, filepath, **__):
        type(path)(filepath).write_text("half")
        raise OSError(28, "No space left on device")

    trio()
    (path := tmp_path / "shot.fbx").write_text("old")
    s.go_to(3)
    before = state()
    monkeypatch.setattr(file_formats, "call", fill_the_disk)
    with pytest.raises(BehaviorError, match=r"shot\.fbx: No space left"):
        api.export(path)
    assert (list(tmp_path.iterdir()), path.read_text(), state()) == ([path], "old", before)


def test_other_endings_and_empty_scenes_are_refused(tmp_path):
    with pytest.raises(BehaviorError, match=r"shot\.obj: .*\.glb"):
        api.export(tmp_path / "shot.obj")
    with pytest.raises(BehaviorError, match="nothing to export"):
        api.export(tmp_path / "shot.glb")
    assert list(tmp_path.iterdir()) == []


def test_the_operator_takes_its_format_from_the_name_or_else_from_its_setting(tmp_path):
    s.mover(s.cube())
    bpy.ops.behavior.export(filepath=str(tmp_path / "a.abc"))
    bpy.ops.behavior.export(filepath=str(tmp_path / "b.v2"), file_format="FBX")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.abc", "b.v2.fbx"]


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".abc", ".usdc"])
@pytest.mark.parametrize(
    "name", ["fox/Fox.glb", "robot_expressive/RobotExpressive.glb", "kaykit_knight/Knight.glb"]
)
def test_real_characters_come_back(scene, tmp_path, name, suffix):
    def extents():
        """Exporters split and reorder vertices, so each mesh's corners are compared."""
        shown = [r.vertices([obj], (1, 7, 13)) for obj in meshes()]
        return np.stack([end(x, axis=1) for x in shown for end in (np.min, np.max)], axis=1)

    scene.frame_end = r.FRAMES[-1]
    (top,) = import_character(r.real(name), scene.collection).tops
    s.mover(top)
    api.populate(top, 2)
    wanted = extents()
    api.export(path := tmp_path / f"shot{suffix}")
    read_back(path)
    assert r.gap(extents(), wanted) < 1e-3 * np.ptp(wanted[..., 2])
