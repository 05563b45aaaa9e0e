"""Threads and scripts on the user's own objects."""

import json

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.behaviors.starters import STARTERS
from behavior_addon.blender.session import end_sessions, prepared, session_of
from behavior_addon.cli.main import main
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

TWO_WAYS = """
thread East:
    do for ever:
        drift((2.4, 0, 0))
script North:
    do for ever:
        drift((0, 2.4, 0))
"""
SCENE = f"format 1\nactor Dot\npopulate 1 Dot{TWO_WAYS}thread Idle:\n    wait for nothing\n"


@pytest.mark.parametrize("kind", STARTERS)
@pytest.mark.parametrize("size", [0.1, 2])
def test_a_starter_moves_at_once_and_plays_scrubs_and_bakes_alike(kind, size):
    s.select(actor := s.cube(size=size))
    bpy.ops.behavior.new(kind=kind)
    assert api.problems() == []
    played = s.matrices([actor])
    assert np.linalg.norm(played[11, 0, :3, 3]) > 0.2 * size
    end_sessions()
    np.testing.assert_array_equal(s.matrices([actor], [20, 3, 11]), played[[19, 2, 10]])
    bpy.ops.behavior.bake()
    bpy.ops.behavior.remove()
    np.testing.assert_allclose(s.matrices([actor]), played, atol=1e-5)


def test_a_camera_follows_its_script_and_looks_where_it_goes(scene):
    camera = s.thing("Camera", data=bpy.data.cameras.new("Camera"))
    camera.rotation_euler.x = np.pi / 2
    text = s.notes("""
        script Dolly:
            uniform(speed=2 m/s, duration=0.5 s)
            jump to Orbit
        script Orbit:
            circular(radius=1 m, rate=180 deg/s)
    """)
    s.select(camera)
    bpy.ops.behavior.add_text(text=text.name)
    s.assert_shows_simulation([camera])
    assert [session_of(scene).states_of(camera, x) for x in (5, 20)] == ["Dolly", "Orbit"]
    bpy.ops.behavior.bake()
    s.assert_shows_simulation([camera])
    shown = s.matrices([camera])[:, 0]
    assert shown[12, :3, 3] == pytest.approx((0, 1, 0), abs=1e-5)
    assert -shown[23, 0, 2] < -0.9


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("tilt", [0, 0.5])
def test_orientation_turns_an_object_round_and_round_without_flips(scene, mode, tilt):
    actor, scene.frame_end = s.cube(), 30
    actor.rotation_euler.x, actor.rotation_mode = tilt, mode
    api.add(actor, s.notes("\nscript Spin:\n    loop:\n        orientation.y += 30\n"))
    frames = np.arange(1, 30, 0.5).tolist()
    live = s.turns(s.matrices([actor], frames))
    api.bake()
    for shown in (live, s.turns(s.matrices([actor], frames))):
        assert s.angle_between(shown[::2], s.simulated([actor])[1][:-1]).max() < 0.01
        assert s.angle_between(shown[2:], shown[:-2])[::2] == pytest.approx(30, abs=0.01)
        assert s.angle_between(shown[1:], shown[:-1]).max() < 25


@pytest.mark.parametrize(
    ("scale", "parent_scale", "reach"),
    [((1, 1, 1), 1, 1.5), ((2, 1, 1), 1, 3), ((-1, 1, 1), 1, -0.5), ((1, 1, 1), -1, -0.5)],
    ids=["offset origin", "stretched", "mirrored", "mirrored parent"],
)
def test_a_box_stops_with_its_own_face_on_a_mesh(scale, parent_scale, reach):
    actor, wall = s.cube(), s.cube("Wall", at=(10, 0, 0), size=10)
    for vertex in actor.data.vertices:
        vertex.co.x += 1
    actor.scale, actor.parent = scale, s.thing("Parent")
    actor.parent.scale.x = parent_scale
    text = s.notes("""
        slot walls: objects
        actor:
            shape = "box"
            turn_rate = 0
            velocity = (12, 0, 0)
        thread Stopping for self and walls:
            wait for contact
            velocity = (0, 0, 0)
    """)
    api.add(actor, text, walls=wall)
    assert s.path_of(actor, [24])[0] == pytest.approx((5 - reach, 0, 0), abs=0.01)


def test_muting_is_by_behavior_and_survives_saving_and_a_misspelling(tmp_path):
    text, (first, second) = s.notes(TWO_WAYS), (s.cube("First"), s.cube("Second"))
    layer = api.add(first, text)
    api.add(second, text).settings.threads["North"].mute = True
    api.bake()
    layer.mute("East")
    assert api.is_stale()
    api.clear()
    for content in (TWO_WAYS.replace("East", "Eas"), TWO_WAYS):
        text.from_string(f"format 1{content}")
        assert api.problems() == []
    objects = s.reopen(tmp_path / "muted.blend").objects
    ends = s.matrices([objects["First"], objects["Second"]], [11])[0, :, :2, 3]
    assert ends == pytest.approx(np.array([(0, 1), (1, 0)]))
    (layer,) = api.layers(objects["First"])
    assert layer.muted == ("East",)
    layer.mute("East", False)
    assert s.path_of(objects["First"], [11])[0] == pytest.approx((1, 1, 0))
    with pytest.raises(BehaviorError, match="Did you mean 'East'"):
        layer.mute("Eest")


@pytest.mark.parametrize("form", ["behavior", "blend"])
def test_the_command_mutes_and_warns(form, tmp_path, capfd):
    source, out = tmp_path / f"dot.{form}", tmp_path / "out"
    (tmp_path / "dot.behavior").write_text(SCENE)
    api.add_scene(tmp_path / "dot.behavior")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dot.blend"))
    shot = [str(source), "--frames", "1..11", "--json"]
    for words in (["demo", "--no-video", "--out", out], ["bake", "--out", out / "dot.blend"]):
        assert main([*map(str, words), *shot, "--mute", "East"]) == 0
        assert "Nothing requests 'nothing'" in capfd.readouterr().err
        bpy.ops.wm.open_mainfile(filepath=str(out / "dot.blend"))
        start, end = s.path_of(bpy.data.objects["Dot"], [1, 11])
        assert end - start == pytest.approx((0, 1, 0), abs=1e-5)
    capfd.readouterr()
    assert main(["check", *shot]) == 0
    (warning,) = json.loads(capfd.readouterr().out)["problems"]
    assert warning["line"] == 11
    for words in (["check"], ["simulate"], ["render", "--out", str(out / "dot.mp4")]):
        assert main([*words, *shot, "--mute", "Eest"]) == 1
        assert "Did you mean 'East'?" in capfd.readouterr().err


def test_a_warning_follows_its_line():
    text = s.notes("\nthread Idle:\n    wait for nothing\n")
    api.add(s.cube(), text)
    assert [(x.severity, x.origin.line) for x in api.problems()] == [("warning", 3)]
    text.from_string(text.as_string().replace("thread", "\nthread"))
    assert [x.origin.line for x in api.problems()] == [4]


def test_a_loop_that_never_waits_gives_one_message_and_leaves_the_bake_alone(scene):
    text, actor = s.notes(TWO_WAYS), s.cube("Hero")
    api.add(actor, text)
    api.bake()
    keys, actions = s.keys_of(actor), bpy.data.actions.keys()
    text.from_string("format 1\nthread Busy:\n    wait 0.25 s\n    loop:\n        drift((1, 0, 0))")
    with pytest.raises(RuntimeError, match="line 4"):
        bpy.ops.behavior.bake()
    (problem,) = api.problems()
    assert (problem.origin.source, problem.origin.line) == (text.name, 4)
    assert "Hero" in problem.message
    assert (s.keys_of(actor), bpy.data.actions.keys()) == (keys, actions)
    scene.behavior.show = "LIVE"
    s.go_to(20)
    assert api.problems() == [problem]
    assert prepared(scene).timeline.cached_frames[-1] < 20
