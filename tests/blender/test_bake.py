import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.baking import bake
from behavior_addon.blender.session import prepared
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]


def edit_a_key(obj):
    s.curves(obj)[0].keyframe_points[5].co.y += 1


def test_baked_poses_equal_simulated_poses():
    birds = s.flock()
    assert bpy.ops.behavior.bake() == {"FINISHED"}
    counts = {path: len(keys) for (_, path, _), keys in s.keys_of(*birds).items()}
    assert (counts["location"], counts["rotation_euler"]) == (24, 24)
    s.assert_shows_simulation(birds)


@pytest.mark.parametrize(
    "course",
    ["(sin(a), -cos(a), 0)", "(0, -cos(a), sin(a))", "(sin(a), -cos(a), 0.6 * sin(a))"],
    ids=["circles", "vertical loop", "tilted circles"],
)
def test_b1_circles_and_loops_never_flip_in_any_rotation_mode(scene, course):
    scene.frame_end = 110
    text = s.text("a = a + 10 deg", f"move({course})", head="actor:\n    a = 0 deg")
    actors = [s.cube(mode) for mode in MODES]
    for actor in actors:
        actor.rotation_mode = actor.name
        api.add(actor, text)
    api.bake()
    shown = s.turns(s.matrices(actors, np.arange(1, 110.1, 0.5).tolist()))
    before, between, after = shown[:-1:2], shown[1::2], shown[2::2]
    step = s.angle_between(before, after)
    assert (step.sum(axis=0) > 3 * 360 - 20).all()
    furthest = np.maximum(s.angle_between(before, between), s.angle_between(between, after))
    assert dict(zip(MODES, (furthest > step + 0.01).sum(axis=0), strict=True)) == dict.fromkeys(
        MODES, 0
    )
    assert [actor.rotation_mode for actor in actors] == MODES
    s.assert_shows_simulation(actors)


@pytest.mark.parametrize("has", ["keys", "keys and NLA", "parent", "moving parent", "deltas"])
def test_b2_baking_twice_and_clearing_restores_the_users_work_exactly(has):
    actor = s.cube(at=(1, 2, 3))
    actor.rotation_euler = (0.1, 0.2, 0.3)
    if "NLA" in has:
        s.key(actor, "location", {1: (0, 0, 1), 24: (0, 4, 1)})
        s.push_down(actor)
    if "keys" in has:
        s.key(actor, "location", {1: (1, 2, 3), 24: (5, 2, 3)})
        s.key(actor, "scale", {1: (1, 1, 1), 24: (2, 2, 2)})
        actor.animation_data.action_blend_type = "ADD" if "NLA" in has else "REPLACE"
    if "parent" in has:
        actor.parent = s.thing("Parent", at=(3, 0, 1))
        actor.parent.scale, actor.parent.rotation_euler = (2.5, 2.5, 2.5), (0.4, 1.0, 2.0)
    if has == "moving parent":
        s.key(actor.parent, "rotation_euler", {1: (0, 0, 0), 24: (1, 0, 2)})
    if has == "deltas":
        actor.delta_location, actor.delta_rotation_euler = (0, 1, 2), (1, 0, 0.5)

    def state():
        s.go_to(1)
        data = actor.animation_data
        nla = data and [(x.name, x.mute, [y.action for y in x.strips]) for x in data.nla_tracks]
        played = data and (data.action, data.action_blend_type)
        return s.transform(actor), s.keys_of(actor), nla, played, bpy.data.actions.keys()

    own, before = s.matrices([actor]), state()
    api.add(actor, "flock")
    s.assert_shows_simulation([actor])
    live, bakes = s.matrices([actor]), []
    assert live[0] == pytest.approx(own[0], abs=1e-5)
    for _ in range(2):
        api.bake()
        bakes.append(s.keys_of(actor))
        assert s.matrices([actor]) == pytest.approx(live, abs=1e-4)
    assert bakes[0] == bakes[1]
    bpy.ops.behavior.clear()
    assert state() == before
    api.layers(actor)[0].remove()
    np.testing.assert_array_equal(s.matrices([actor]), own)


def test_b3_scrubbing_saving_and_reopening_gives_the_keys_of_a_fresh_start(scene, tmp_path):
    scene.frame_end = 110
    birds = s.flock(3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "fresh.blend"), copy=True)
    s.matrices(birds, [1, 40, 100])
    scene = s.reopen(tmp_path / "scrubbed.blend")
    api.bake()
    scrubbed = s.keys_of(*scene.objects)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "fresh.blend"))
    api.bake()
    assert len(scrubbed) >= 18
    assert s.keys_of(*bpy.context.scene.objects) == scrubbed


@pytest.mark.parametrize(
    ("first", "last", "fps", "base", "unit"),
    [
        (1001, 1400, 24, 1, 1),
        (-24, 48, 24, 1, 1),
        (1, 96, 24, 1.001, 1),
        (1, 240, 60, 1, 1),
        (1, 96, 24, 1, 0.01),
    ],
)
def test_b8_the_whole_range_is_keyed_at_the_same_speed(scene, first, last, fps, base, unit):
    if first < 0:
        own = scene.behavior
        own.use_range, own.frame_start, own.frame_end = True, first, last
    else:
        scene.frame_end, scene.frame_start = last, first
    scene.render.fps, scene.render.fps_base, scene.unit_settings.scale_length = fps, base, unit
    actor = s.cube(size=1 / unit)
    text = s.text("limit(max_speed=speed)", "seek(Goal)", head="param speed = 2 m/s, fits size")
    s.thing("Goal", at=(0, -1000 / unit, 0))
    api.add(actor, text)
    bpy.ops.behavior.bake()
    for keys in s.keys_of(actor).values():
        assert [frame for frame, *_ in keys] == list(range(first, last + 1))
    ends = s.path_of(actor, [last - 10, last]) * unit
    assert np.linalg.norm(ends[1] - ends[0]) / (10 * base / fps) == pytest.approx(2, rel=3e-4)


@pytest.mark.parametrize("frames", [500, 2000])
def test_b9_a_bake_takes_one_tick_and_one_key_a_frame(scene, frames):
    scene.frame_end, scene.behavior.cache_size = frames, 1  # too small to hold the shot
    s.mover(actor := s.cube())
    actors = api.populate(actor, 100)
    api.bake()
    assert prepared(scene).timeline.ticks_run == frames - 1
    assert sum(len(x.keyframe_points) for obj in actors for x in s.curves(obj)) == 600 * frames


@pytest.mark.parametrize("share", [0.3, 0.9], ids=["simulating", "writing keys"])
def test_b9_cancelling_keeps_the_previous_bake(scene, share):
    birds = s.flock(10)
    api.bake()
    before = s.keys_of(*birds), bpy.data.actions.keys(), s.matrices(birds).tolist()
    bpy.ops.behavior.new_seed()
    work = bake.bake(scene, bake.BakeOptions())
    assert next(done for done in work if done > share) < 1
    work.close()
    assert (s.keys_of(*birds), bpy.data.actions.keys(), s.matrices(birds).tolist()) == before


@pytest.mark.parametrize("frames", [range(1, 25), [4, 15, 9, 24, 2]], ids=["play", "skip"])
@pytest.mark.parametrize("reduce", [False, True], ids=["every frame", "reduced"])
def test_record_writes_the_keys_that_bake_does(frames, reduce):
    birds = s.flock(3)
    s.cube("Room", size=3)
    api.add(
        birds[0], s.text("wrap(Room)", "visible = position.x > 0", "scale = (1, 1, min(time, 0.5))")
    )
    bpy.ops.behavior.record(reduce=reduce)
    for frame in frames:
        s.go_to(frame)
        if frame == 15:
            assert s.curves(birds[0])[0].range()[1] == 15
    bpy.ops.behavior.record()
    recorded = s.keys_of(*birds)
    bpy.ops.behavior.bake(reduce=reduce)
    assert recorded == s.keys_of(*birds)


def test_an_edit_while_recording_records_the_earlier_frames_again():
    layer = s.mover(actor := s.cube())
    bpy.ops.behavior.record()
    s.go_to(10)
    layer["speed"] = 4.8
    s.matrices([actor], range(11, 25))
    bpy.ops.behavior.record()
    recorded = s.keys_of(actor)
    api.bake()
    assert recorded == s.keys_of(actor)


def test_selected_only_bakes_and_clears_those_and_leaves_the_rest_live():
    birds = s.flock(3)
    s.select(birds[1], birds[2])
    bpy.ops.behavior.bake(selected_only=True)
    assert [bool(s.curves(bird)) for bird in birds] == [False, True, True]
    s.assert_shows_simulation(birds)
    s.select(birds[2])
    bpy.ops.behavior.clear(selected_only=True)
    assert [bool(s.curves(bird)) for bird in birds] == [False, True, False]
    s.assert_shows_simulation(birds)


def test_a_frame_range_keys_that_part_of_the_same_motion():
    birds = s.flock(3)
    live = s.matrices(birds, range(8, 17))
    bpy.ops.behavior.bake(frame_start=8, frame_end=16)
    assert {tuple(curve.range()) for curve in s.curves(birds[0])} == {(8, 16)}
    assert s.matrices(birds, range(8, 17)) == pytest.approx(live, abs=1e-5)
    with pytest.raises(BehaviorError, match="not within"):
        api.bake(frames=(8, 99))


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_reduced_keys_stay_within_the_tolerances(scene, mode):
    scene.frame_end = 100
    birds = s.flock(3)
    birds[0].parent = s.thing("Parent")
    birds[0].parent.scale = (4, 4, 4)
    for bird in birds:
        bird.rotation_mode = mode
    api.bake(tolerance=0.05, angle_tolerance=4)
    shown, (position, rotation) = s.matrices(birds), s.simulated(birds)
    assert 0.005 < np.linalg.norm(shown[..., :3, 3] - position, axis=2).max() <= 0.05
    assert 0.4 < s.angle_between(s.turns(shown), rotation).max() <= 4
    assert np.mean([len(keys) for keys in s.keys_of(*birds).values()]) < 40


def test_the_switch_compares_the_bake_with_the_live_motion(scene):
    layer = s.mover(actor := s.cube())
    api.bake()
    layer["speed"] = 4.8
    s.go_to(11)
    for show, x in (("BAKED", 1), ("LIVE", 2), ("BAKED", 1), ("LIVE", 2)):
        scene.behavior.show = show
        assert s.path_of(actor, [11, 1])[:, 0] == pytest.approx([x, 0])


def test_the_handler_never_writes_a_baked_actor():
    baked, live = s.flock(2)
    api.bake(objects=[baked])
    for curve in s.curves(baked):
        curve.mute = True
    baked.location = (7, 8, 9)
    shown = s.matrices([baked, live])[..., :3, 3]
    assert (shown[:, 0] == (7, 8, 9)).all()
    assert np.ptp(shown[:, 1], axis=0).max() > 0.1


EDITS = {
    "parameter": lambda actor, target: api.layers(actor)[0].__setitem__("speed", 1),
    "text": lambda actor, target: bpy.data.texts[0].from_string(
        bpy.data.texts[0].as_string().replace("weight=3", "weight=4")
    ),
    "target": lambda actor, target: s.key(target, "location", {1: (0, 0, 0), 9: (0, 9, 0)}),
    "seed": lambda actor, target: bpy.ops.behavior.new_seed(),
    "rotation mode": lambda actor, target: setattr(actor, "rotation_mode", "QUATERNION"),
    "count": lambda actor, target: api.populate(actor, 3),
    "frame rate": lambda actor, target: setattr(bpy.context.scene.render, "fps", 30),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_bake_is_stale_once_an_input_changes(edit):
    actor, target = s.cube(), s.thing("Target", at=(9, 0, 0))
    api.add(actor, "chase", target=target)
    api.bake()
    assert not api.is_stale()
    EDITS[edit](actor, target)
    assert api.is_stale()
    api.bake()
    assert not api.is_stale()


def test_playing_renaming_bystanders_and_reopening_leave_a_bake_fresh(tmp_path):
    birds = s.flock()
    api.bake()
    s.go_to(17)
    birds[0].name = "Renamed"
    s.cube("Bystander")
    s.reopen(tmp_path / "shot.blend")
    assert not api.is_stale()


@pytest.mark.parametrize(
    "edit",
    [
        edit_a_key,
        lambda obj: setattr(s.curves(obj)[0].keyframe_points[5], "interpolation", "CONSTANT"),
        lambda obj: s.curves(obj)[0].modifiers.new("NOISE"),
    ],
    ids=["value", "interpolation", "modifier"],
)
def test_a_rebake_asks_before_replacing_edited_keys_and_keeps_them(edit):
    s.mover(actor := s.cube())
    api.bake()
    plain = s.keys_of(actor)
    edit(actor)
    edited = s.keys_of(actor)
    with pytest.raises(RuntimeError, match="edited by hand"):
        bpy.ops.behavior.bake()
    assert s.keys_of(actor) == edited
    bpy.ops.behavior.bake(replace_edited=True)
    assert s.keys_of(actor) == plain
    assert bpy.data.actions["Actor Edited Bake"].use_fake_user


def test_clear_restores_the_scene_after_reopening(scene, tmp_path):
    before = [s.transform(bird) for bird in s.flock()]
    api.bake()
    s.go_to(17)
    scene = s.reopen(tmp_path / "shot.blend")
    bpy.ops.behavior.clear()
    assert not bpy.data.actions.keys()
    assert [s.transform(obj) for obj in scene.objects] == before


def test_baking_while_recording_a_faulty_shot_gives_a_message():
    layer = api.add(s.cube(), s.text("wander()"))
    api.start_recording(tolerance=0.01)
    layer.settings.text.write("?")
    with pytest.raises(RuntimeError, match=r"^Error: notes\.behavior"):
        bpy.ops.behavior.bake()
