import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon.blender import scene_api as api
from blender import scenes as s


def two_takes(scene):
    birds = s.flock(6)
    layer, shown = api.layers(birds[0])[0], {}
    for name, seed, speed in (("Slow", 1, 2), ("Fast", 2, 9)):
        scene.behavior.seed, layer["speed"] = seed, speed
        api.bake()
        api.keep_take(name)
        shown[name] = s.matrices(birds)
    return birds, shown


def test_switching_brings_back_keys_and_settings_after_reopening(scene, tmp_path):
    birds, shown = two_takes(scene)
    names, scene = [x.name for x in birds], s.reopen(tmp_path / "takes.blend")
    birds = [scene.objects[name] for name in names]
    for name, seed, speed in (("Slow", 1, 2), ("Fast", 2, 9), ("Slow", 1, 2)):
        api.switch_take(name)
        assert np.array_equal(s.matrices(birds), shown[name])
        assert (scene.behavior.seed, api.layers(birds[0])[0]["speed"]) == (seed, speed)
        assert not api.is_stale()
    assert api.takes() == ["Slow", "Fast"]


def test_a_bake_that_is_no_take_is_kept_before_a_switch_and_edits_stay(scene):
    birds, _ = two_takes(scene)
    api.populate(birds[0], 8)
    api.bake()
    s.curves(birds[0])[0].keyframe_points[5].co.y += 3
    edited = s.matrices(birds)
    api.switch_take("Slow")
    assert len(api.simulate().actors) == 6
    api.switch_take("Take 1")
    assert np.array_equal(s.matrices(birds), edited)
    assert len(api.simulate().actors) == 8
    assert all(x.animation_data.action for x in scene.objects)


def test_a_take_outlives_a_changed_behavior_and_a_clear(scene):
    birds, shown = two_takes(scene)
    s.mover(birds[0])
    api.bake()
    api.clear()
    api.switch_take("Fast")
    assert np.array_equal(s.matrices(birds), shown["Fast"])
    assert api.is_stale()
    count = len(bpy.data.actions)
    api.remove_take("Slow")
    assert len(bpy.data.actions) == count - 6


def test_actors_are_locked_from_one_take_into_another(scene):
    birds, shown = two_takes(scene)
    s.select(*birds[:2])
    scene.behavior.active_take = 0
    bpy.ops.behavior.lock_from_take()
    api.bake()
    mixed = s.matrices(birds)
    assert np.array_equal(mixed[:, :2], shown["Slow"][:, :2])
    assert all(np.abs(mixed - each)[:, 2:].max() > 0.05 for each in shown.values())


def test_a_scene_text_and_its_instances_switch_too(scene):
    layer = api.add_scene("flock", params={"count": 12})
    api.bake(form="instances")
    first = api.simulate().positions(20)
    api.keep_take()
    scene.behavior.seed, layer["count"] = 5, 20
    api.bake()
    api.switch_take("Take 1")
    assert api.takes() == ["Take 1", "Take 2"]
    assert np.array_equal(api.simulate().positions(20), first)
    assert not api.is_stale()
    with pytest.raises(BehaviorError, match="already kept, as 'Take 1'"):
        api.keep_take()


def test_bad_requests_say_what_to_do(scene):
    s.flock(2)
    with pytest.raises(BehaviorError, match="Bake first"):
        api.keep_take()
    with pytest.raises(BehaviorError, match="no take 'Best'"):
        api.switch_take("Best")


def test_the_bake_button_leaves_a_report_whose_rows_lead_to_the_actor_and_frame(scene):
    runner, post = s.cube("Runner"), s.cube("Post", (2.05, 0, 0))
    s.mover(runner)
    s.mover(post, speed=0)
    s.select()
    bpy.ops.behavior.bake()
    (row,) = scene.behavior.flaws
    bpy.ops.behavior.go_to_flaw(index=0)
    assert (row.kind, bpy.context.object.name) == ("overlap", row.name)
    assert scene.frame_current == row.frame == 14
