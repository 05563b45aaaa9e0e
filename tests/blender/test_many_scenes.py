"""Shots in files as they grow: more scenes, duplicates, and data from libraries."""

import json
import re

import bpy
import numpy as np
import pytest

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.cli.main import main
from blender import scenes as s

SPAWNING = """format 1
actor Spark:
    mood = 1

populate 2 Spark

thread Making for world:
    wait 0.2 s
    create 2 Spark

behavior Flying for Spark:
    wander()
"""


def _population():
    s.flock(4)


def _nodes():
    api.layers(s.flock(4)[0])[0].to_nodes()


def _instances():
    api.populate(s.flock(2)[0], 6, form="instances")


def _scene_text():
    api.add_scene(behavior_addon.parse(SPAWNING))


def _chase():
    api.add(s.cube("Hunter"), "chase", target=s.thing("Prey", (9, 0, 0)))


SHOTS = [_population, _nodes, _instances, _scene_text, _chase]
every_shot = pytest.mark.parametrize("build", SHOTS, ids=lambda x: x.__name__[1:])
live_and_baked = pytest.mark.parametrize("baked", [False, True], ids=["live", "baked"])


def _show(scene):
    bpy.context.window.scene = scene
    return scene


def _drawn(frame=20):
    """Where every mesh is drawn in the showing scene, instances too, in a fixed order."""
    bpy.context.scene.frame_set(1)
    bpy.context.scene.frame_set(frame)
    found = [
        each.matrix_world.translation[:]
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH" and len(each.object.data.polygons)
    ]
    return sorted(np.round(found, 3).tolist())


def _built(build, *, baked):
    build()
    if baked:
        api.bake()
    drawn = _drawn()
    assert drawn != _drawn(1)
    return drawn


@every_shot
@live_and_baked
def test_a_full_copy_of_a_scene_plays_the_same_and_then_goes_its_own_way(scene, build, baked):
    drawn = _built(build, baked=baked)
    bpy.ops.scene.new(type="FULL_COPY")
    copy = bpy.context.scene
    assert not api.problems()
    assert _drawn() == drawn
    copy.behavior.seed = 3
    api.bake()
    other = _drawn()
    assert len(other) == len(drawn)
    _show(scene)
    assert _drawn() == drawn
    assert not baked or not api.is_stale()
    api.clear()
    _show(copy)
    assert _drawn() == other
    assert not api.is_stale()
    api.clear()
    _show(scene)
    bpy.data.scenes.remove(copy)
    assert _drawn() == drawn


@every_shot
def test_scenes_that_share_their_objects_each_play_their_own_take(scene, build):
    drawn = _built(build, baked=False)
    bpy.ops.scene.new(type="LINK_COPY")
    copy = bpy.context.scene
    assert _drawn() == drawn
    copy.behavior.seed, copy.render.fps = 3, 30
    other = _drawn()
    assert len(other) == len(drawn)
    assert other != drawn
    for each, wanted in [(scene, drawn), (copy, other)] * 2:
        _show(each)
        assert (_drawn(), api.problems()) == (wanted, [])


@every_shot
@pytest.mark.parametrize("kind", ["NEW", "EMPTY"])
def test_a_second_scene_with_the_same_setup_leaves_the_first_alone(scene, build, kind):
    drawn = _built(build, baked=True)
    bpy.ops.scene.new(type=kind)
    second = bpy.context.scene
    second.frame_end = 24
    for layer in api.layers(second):
        layer.remove()
    assert len(_built(build, baked=True)) == len(drawn)
    api.clear()
    for layer in api.layers(second):
        layer.remove()
    _show(scene)
    assert (_drawn(), api.is_stale()) == (drawn, False)


@every_shot
def test_a_scene_that_is_not_showing_is_baked(scene, build):
    drawn = _built(build, baked=False)
    _show(bpy.data.scenes.new("Other"))
    assert api.bake(scene)
    assert not bpy.context.scene.objects
    _show(scene)
    assert (_drawn(), api.is_stale()) == (drawn, False)


@every_shot
@live_and_baked
@pytest.mark.parametrize("linked", [False, True], ids=["shift_d", "alt_d"])
def test_duplicating_everything_and_deleting_that_again_changes_nothing(
    scene, build, baked, linked
):
    drawn = _built(build, baked=baked)
    scene.frame_set(1)
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate(linked=linked)
    twins = [obj.name for obj in bpy.context.selected_objects]
    assert len(_drawn()) >= len(drawn)
    assert not [x for x in api.problems() if x.severity == "error"]
    bpy.data.batch_remove([bpy.data.objects[x] for x in twins if x in bpy.data.objects])
    assert _drawn() == drawn


def _from_library(folder, kind, *, link):
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(folder / "library.blend")))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.name, bpy.context.scene.frame_end = "Own", 24
    with bpy.data.libraries.load(path, link=link) as (offered, taken):
        setattr(taken, kind, [x for x in getattr(offered, kind) if x in ("Scene", "Shot")])
    return getattr(taken, kind)[0]


@every_shot
@live_and_baked
@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
def test_a_scene_from_another_file_plays(scene, build, baked, link, tmp_path):
    drawn = _built(build, baked=baked)
    _show(_from_library(tmp_path, "scenes", link=link))
    if link and not baked and build is _instances:
        assert ["Bake them in their own file" in x.message for x in api.problems()] == [True]
        return
    assert (_drawn(), api.problems()) == (drawn, [])
    s.reopen(tmp_path / "shot.blend")
    assert _drawn() == drawn


def _gathered(scene):
    shot = bpy.data.collections.new("Shot")
    for holder, own in (
        (shot.objects, scene.collection.objects),
        (shot.children, scene.collection.children),
    ):
        for each in list(own):
            holder.link(each)
            own.unlink(each)
    scene.collection.children.link(shot)


@every_shot
@pytest.mark.parametrize("how", ["linked", "instanced", "appended", "overridden"])
def test_a_baked_collection_plays_beside_actors_of_ones_own(scene, build, how, tmp_path):
    drawn = _built(build, baked=True)
    _gathered(scene)
    shot = _from_library(tmp_path, "collections", link=how != "appended")
    scene = bpy.context.scene
    if how == "instanced":
        holder = s.thing("Holder")
        holder.instance_type, holder.instance_collection = "COLLECTION", shot
    elif how == "overridden":
        shot.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    else:
        scene.collection.children.link(shot)
    assert _drawn() == drawn
    s.mover(own := s.cube("Own", (0, 0, 50)))
    wanted = sorted([*drawn, [1.9, 0, 50]])
    assert _drawn() == wanted
    if how in ("linked", "instanced"):
        assert (api.bake(), api.is_stale()) == (1, False)
        api.clear()
        assert _drawn() == wanted
    api.bake(objects=[own])
    s.reopen(tmp_path / "shot.blend")
    assert _drawn() == wanted


@pytest.mark.parametrize("build", [_population, _nodes, _chase])
def test_a_linked_collection_plays_live_and_is_not_baked_here(scene, build, tmp_path):
    drawn = _built(build, baked=False)
    _gathered(scene)
    shot = _from_library(tmp_path, "collections", link=True)
    bpy.context.scene.collection.children.link(shot)
    assert (_drawn(), api.problems()) == (drawn, [])
    with pytest.raises(behavior_addon.BehaviorError, match="linked"):
        api.bake()
    assert _drawn() == drawn


@every_shot
@pytest.mark.parametrize("first", ["linked", "own"])
def test_a_linked_bake_and_the_same_setup_of_ones_own_keep_apart(scene, build, first, tmp_path):
    drawn = _built(build, baked=True)
    _gathered(scene)
    shot = _from_library(tmp_path, "collections", link=True)
    steps = [lambda: bpy.context.scene.collection.children.link(shot), build]
    for step in steps if first == "linked" else reversed(steps):
        step()
    api.bake()
    both = _drawn()
    assert len(both) == 2 * len(drawn)
    assert all(place in both for place in drawn)
    s.reopen(tmp_path / "shot.blend")
    assert (_drawn(), api.is_stale()) == (both, False)


def test_the_command_line_exports_a_linked_bake_as_it_is(scene, tmp_path):
    _built(_population, baked=True)
    _gathered(scene)
    shot = _from_library(tmp_path, "collections", link=True)
    bpy.context.scene.collection.children.link(shot)
    bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "shot.blend")))
    assert main(["export", path, "--out", str(tmp_path / "shot.glb")]) == 0
    assert (tmp_path / "shot.glb").read_bytes().count(b'"path":"translation"') == 4


def test_a_bake_from_a_blender_with_another_numpy_is_kept(scene):
    api.add_scene("flock", params={"count": 3})
    drawn = _built(_scene_text, baked=True)
    for obj in (x for x in scene.objects if x.behavior.generated):
        stored = json.loads(obj.behavior.generated)
        for name in stored.keys() & {"look", "likeness"}:
            plain = re.sub(r"np\.float64\((.*?)\)", r"\1", stored[name])
            wrapped = re.sub(r"\d+\.\d+", r"np.float64(\g<0>)", plain)
            stored[name] = wrapped if plain == stored[name] else plain
        obj.behavior.generated = json.dumps(stored)
    scene.behavior.cache_size += 1
    api.simulate()
    assert all(s.curves(bpy.data.objects[name]) for name in api.simulate().actors)
    assert _drawn() == drawn
