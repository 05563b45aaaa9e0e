import bpy
import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.session import session_of
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

GO = """
thread Going:
    loop:
        wait for cue go
        do until cue "all stop":
            drift((2.4, 0, 0))
"""
SET = f"""format 1
param when = 0.25 s
actor Dot
populate 1 Dot{GO}
set:
    cue("go", when)
    cue("all stop", when)
    cue("go", 0.5 s)
"""


def runner():
    api.add(actor := s.cube(), s.notes(GO))
    return actor


def markers():
    return sorted((x.frame, x.name) for x in bpy.context.scene.timeline_markers)


def test_adding_moving_renaming_and_deleting_a_marker_all_show(scene):
    actor = runner()

    def reach():
        return round(s.path_of(actor, [21])[0, 0], 4)

    assert reach() == 0
    marker = scene.timeline_markers.new("go", frame=11)
    assert reach() == 1
    marker.frame = 6
    assert reach() == 1.5
    marker.name = "gone"
    assert reach() == 0
    marker.name = "go"
    assert reach() == 1.5
    scene.timeline_markers.remove(marker)
    assert reach() == 0


def test_a_new_cue_keeps_the_frames_before_it(monkeypatch):
    s.go_to(1)
    actor = runner()
    s.go_to(20)
    ticks = s.ticks_counted(monkeypatch)
    api.fire_cue("go")
    assert s.path_of(actor, [22, 5])[:, 0] == pytest.approx([0.2, 0])
    assert len(ticks) == 2


def test_only_a_marker_that_can_fire_makes_a_bake_stale(scene):
    runner()
    api.bake()
    scene.timeline_markers.new("Shot 2", frame=5)
    late = scene.timeline_markers.new("go", frame=90)
    assert not api.is_stale()
    late.frame = 9
    assert api.is_stale()


def test_the_button_leaves_one_marker_which_undo_takes_back(scene):
    runner()
    s.go_to(11)
    assert session_of(scene).cue_names == ["go", "all stop"]
    bpy.ops.ed.undo_push()
    for _ in range(2):
        bpy.ops.behavior.cue(name="go")
    assert markers() == [(11, "go")]
    assert s.path_of(bpy.data.objects["Actor"], [21])[0, 0] == pytest.approx(1)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert markers() == []
    assert s.path_of(bpy.data.objects["Actor"], [21])[0, 0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("goo",), "Did you mean 'go'"),
        (("go", 99), "Use 1 to 24"),
        (("go", 1.5), "whole number"),
        ((None,), "name of a cue"),
    ],
)
def test_a_cue_that_cannot_fire_is_refused(arguments, message):
    runner()
    with pytest.raises(BehaviorError, match=message):
        api.fire_cue(*arguments)
    assert markers() == []


@pytest.mark.parametrize("frame", [10, 4], ids=["now", "earlier"])
def test_a_cue_while_recording_gives_the_keys_of_a_bake(frame):
    actor = runner()
    bpy.ops.behavior.record()
    s.go_to(10)
    api.fire_cue("go", frame)
    s.matrices([actor], range(11, 25))
    bpy.ops.behavior.record()
    recorded = s.keys_of(actor)
    assert not api.is_stale()
    assert actor.location.x == pytest.approx((24 - frame) / 10)
    api.bake()
    assert recorded == s.keys_of(actor)


def test_a_sets_cues_become_markers_and_the_users_stay(scene, tmp_path):
    scene.timeline_markers.new("Mine", frame=2)
    scene.timeline_markers.new("go", frame=13)
    api.add_scene(behavior.parse(SET))
    assert markers() == [(2, "Mine"), (7, "all stop"), (7, "go"), (13, "go")]
    outside = behavior.simulate(behavior.parse(SET), frames=(1, 24))
    assert api.simulate().events() == outside.events()
    np.testing.assert_array_equal(api.simulate().positions(24), outside.positions(24))
    (layer,) = api.layers(s.reopen(tmp_path / "cues.blend"))
    layer["when"] = 0.125
    bpy.ops.behavior.rebuild_set()
    assert markers() == [(2, "Mine"), (4, "all stop"), (4, "go"), (13, "go")]
    layer.remove()
    assert markers() == [(2, "Mine"), (13, "go")]
