"""Acting characters in libraries, exports and scene texts."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.characters.importing import import_character
from behavior_addon.cli.main import main
from blender import casts as c
from blender import rig_files as r
from blender import scenes as s
from blender.test_exporting import gltf_of, takes_in

pytestmark = pytest.mark.usefixtures("scene")


def linked(path, *, set_up=False):
    """The collection of a smiling mannequin, from a library."""
    rig = c.mannequin()
    c.with_a_face(rig)
    if set_up:
        api.set_up_character(rig)
    s.collection("Cast", rig, *rig.children)
    r.write(path)
    r.start_again().frame_end = 60
    with bpy.data.libraries.load(str(path), link=True) as (_, taken):
        taken.collections = ["Cast"]
    return taken.collections[0]


def overridden(collection):
    context = bpy.context
    made = collection.override_hierarchy_create(context.scene, context.view_layer)
    return next(x for x in made.objects if x.pose)


@pytest.mark.parametrize(("three", "set_up_in"), [("overrides", "shot"), ("copies", "library")])
def test_three_actors_from_a_library_keep_their_places_and_settings(tmp_path, three, set_up_in):
    """Case C5."""
    cast = linked(library := tmp_path / "library.blend", set_up=set_up_in == "library")
    stored = library.read_bytes()
    actors = [overridden(cast) for _ in range(3 if three == "overrides" else 1)]
    for at, rig in enumerate(actors):
        rig.location.y = 3 * at
        c.walking(rig, speed=1 + at / 5)
        api.character(rig).settings.clips["Walk"].speed *= 1.05
    if three == "copies":
        actors = api.populate(actors[0], 3, spacing=3)
    names, start = [x.name for x in actors], c.belongings(actors[0])
    live = c.points(c.skins(*actors), frames := [60, 1, 33])
    actors[0].override_library.operations_update()  # as each step of undo does
    api.bake()
    s.reopen(tmp_path / "shot.blend")
    actors = [bpy.data.objects[name, None] for name in names]
    assert_allclose(c.points(c.skins(*actors), frames), live, atol=2e-4)
    assert np.diff(np.sort(s.matrices(actors, [60])[0, :, 1, 3])).min() > 0.1
    for actor in actors:
        c.assert_steps(c.bones(actor, c.FEET))
    assert not api.is_stale()
    api.clear()
    assert c.belongings(actors[0]) == start
    s.go_to(20)
    s.reopen(tmp_path / "shot.blend")
    actors = [bpy.data.objects[name, None] for name in names]
    assert_allclose(c.points(c.skins(*actors), frames), live, atol=2e-4)
    assert library.read_bytes() == stored


def test_linked_shape_keys_are_named_and_play_once_their_mesh_is_local(tmp_path):
    rig = c.walking(overridden(linked(tmp_path / "library.blend")))
    (message,) = c.messages()
    assert "shape keys of 'Ann Body' are linked" in message
    (skin,) = rig.children
    skin.data = skin.data.copy()
    api.bake()
    assert not api.problems()
    assert len(s.curves(skin.data.shape_keys)) == 1


def test_a_linked_rig_without_an_override_is_refused(tmp_path):
    cast = linked(tmp_path / "library.blend")
    bpy.context.scene.collection.children.link(cast)
    with pytest.raises(BehaviorError, match="Override it first"):
        api.set_up_character(next(x for x in cast.objects if x.pose))


@pytest.mark.parametrize(("suffix", "units"), [(".glb", "centimetres"), (".fbx", "metres")])
def test_three_walkers_come_back_from_one_take_within_a_millimetre(tmp_path, suffix, units):
    """Case C6."""
    rig = c.mannequin("Idle", "Walk", "Wave")
    c.with_a_face(rig)
    rig.pose.bones["Head"].scale = (1.3, 1.3, 1.3)
    if units == "centimetres":
        c.in_other_units(rig)
    actors = api.populate(c.walking(rig, 'play_clip("Wave", part="right arm")'), 3, spacing=3)
    frames, path = [1, 9, 24], tmp_path / f"shot{suffix}"
    wanted = c.points(c.skins(*actors), frames)
    api.bake()
    assert api.export(path) == []
    assert len(takes_in(path) if suffix == ".fbx" else gltf_of(path)["animations"]) == 1
    tops = import_character(path, r.start_again().collection).tops
    found = c.points(c.skins(*tops), frames)
    assert len(c.skins(*tops)) == 3
    assert np.linalg.norm(wanted[-1] - wanted[0], axis=1).mean() > 0.3
    assert max(r.gap(x[None], y[None]) for x, y in zip(found, wanted, strict=True)) < 1e-3


def test_a_character_is_cast_in_a_scene_at_the_size_of_the_look(scene):
    scene.frame_end = 96
    rig = c.mannequin("Idle", "Walk", "Run")
    c.in_other_units(rig)
    rig.scale *= 30
    character, start = api.set_up_character(rig), c.belongings(rig)
    layer = api.add_scene("walk")
    layer.cast("Walker", character)
    api.bake()
    (actor,) = (x for x in scene.objects if x.pose and x != rig)
    assert actor.data == rig.data
    assert np.ptp(c.points(c.skins(actor), [1])[0, :, 2]) == pytest.approx(1.75, abs=0.05)
    c.assert_steps(c.bones(actor, c.FEET, range(40, 97)))
    assert c.belongings(rig) == start
    layer.cast("Walker", None)
    api.bake()
    (actor,) = (x for x in scene.objects if x.pose and x != rig)
    assert actor.data != rig.data
    with pytest.raises(BehaviorError, match=r"no class 'Walkre'.*Walker"):
        layer.cast("Walkre", character)


@pytest.mark.parametrize("suffix", [".fbx", ".blend"])
def test_the_demo_casts_a_files_character(tmp_path, suffix):
    rig = c.mannequin("Walk")
    r.play(rig, walk := c.action_of(rig, "Walk"))
    c.in_other_units(rig, turn=-np.pi / 2)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = map(round, walk.frame_range)
    path = r.write(tmp_path / f"ann{suffix}")
    options = ["--frames", "1..96", "--no-video", "--out", str(tmp_path)]
    assert main(["demo", "walk", "--character", str(path), *options]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "walk.blend"))
    (actor,) = (x for x in bpy.context.scene.objects if x.pose)
    assert actor.data.name == "Ann"
    assert np.ptp(c.points(c.skins(actor), [60])[0, :, 2]) == pytest.approx(1.75, abs=0.07)
    c.assert_steps(c.bones(actor, c.FEET, range(40, 97)))
