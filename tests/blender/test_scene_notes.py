import re

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError, notes
from behavior_addon import scene as api
from behavior_addon.blender.notes import choices
from behavior_addon.cli.main import main
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

WALKING = """
param pace = 2.4 m/s
actor Man:
    planar = true
    max_speed = 6
behavior Strolling:
    seek(position + (10, 0, 0))
behavior Calm:
    limit(max_speed=pace)
"""


@pytest.fixture
def men(scene):
    scene.frame_end = 72
    text, made = s.notes(WALKING), [s.cube(f"Man{at}", (0, 3 * at, 0), 0.4) for at in range(3)]
    for man in made:
        api.add(man, text)
    return made


def motion():
    run = api.simulate()
    return np.array([np.hstack([run.positions(x), run.rotations(x)]) for x in run.frames])


def end_of(obj):
    return s.simulated([obj])[0][-1, 0]


def warnings():
    return [str(each) for each in api.problems()]


def add(kind, *selected):
    s.select(*selected)
    assert bpy.ops.behavior.add_note(kind=kind) == {"FINISHED"}
    return api.notes()[-1]


EACH = {
    "forbid": lambda **x: notes.forbid("limit", **x),
    "hold": notes.hold,
    "go to": lambda **x: notes.go_to((3, -1, 0), by=70, **x),
    "look at": lambda **x: notes.look_at(s.cube("Lamp", (0, 20, 0)), **x),
    "override": lambda **x: notes.override("pace", 0.5, **x),
    "exempt": lambda **x: notes.exempt("Calm", **x),
    "keep out": lambda **x: notes.keep_out(s.cube("Pond", (6, 0.1, 0)), **x),
}


@pytest.mark.parametrize("kind", EACH)
def test_a_note_runs_only_later_ticks_and_muting_restores_every_bit(men, monkeypatch, kind):
    before, ticks = motion(), s.ticks_counted(monkeypatch)
    note = api.add_note(EACH[kind](actors=men[:1], start=36))
    after = motion()
    assert warnings() == []
    assert min(ticks) >= 32  # the last checkpoint before it
    assert np.array_equal(after[:36], before[:36])
    moved = np.abs(after - before).max(axis=(0, 2)) > 0.1
    assert [api.simulate().actors[x] for x in np.flatnonzero(moved)] == ["Man0"]
    note.mute()
    assert np.array_equal(motion(), before)


def test_d2_a_mark_is_made_at_the_cursor_and_moving_it_moves_the_actor(scene, men):
    scene.cursor.location = 2, -2, 0
    s.go_to(10)
    note = add("GO_TO", men[0])
    assert (note.name, note.actors, note.settings.frame_start) == ("Go To: Man0", ("Man0",), 10)
    note.settings.use_due, note.settings.due = True, 60
    assert s.path_of(men[0], [60])[0] == pytest.approx((2, -2, 0), abs=0.05)
    note.target.location.y = -3
    assert s.path_of(men[0], [60])[0] == pytest.approx((2, -3, 0), abs=0.05)
    note.target.location.y = -300
    motion()
    (warning,) = warnings()
    assert re.search(r"still \d{3} m from its mark on frame 60", warning)


def test_a_selected_prop_is_the_target_and_no_selection_means_everyone(men):
    post = s.cube("Post", (4, 0, 0))
    assert add("KEEP_OUT", men[1], post).target == post
    assert len(add("HOLD").actors) == 3


def test_a_note_between_cues_follows_its_markers_and_warns_of_a_lost_one(scene, men):
    start, _ = (scene.timeline_markers.new(x, frame=at) for x, at in (("wait", 10), ("go", 30)))
    free = end_of(men[0])[0]
    api.add_note(notes.hold(actors=men[:1], start="wait", end="go", name="Pause"))
    held = end_of(men[0])[0]
    start.frame = 2
    assert end_of(men[0])[0] < held < free
    scene.timeline_markers.remove(start)
    assert warnings() == ["Note 'Pause': There is no marker 'wait'. Add it, or pick another."]
    assert end_of(men[0])[0] == free


def test_a_volume_on_a_keyed_camera_clears_its_way(men):
    camera = s.thing("Camera", (9, 0, 0), bpy.data.cameras.new("Camera"))
    s.key(camera, "location", {1: (9, 0.2, 0), 72: (3, 0.2, 0)})
    volume = add("KEEP_OUT").target
    volume.parent = camera
    gaps = np.abs(s.path_of(men[0]) - s.path_of(camera)).max(axis=1)
    assert gaps.min() > 1
    api.notes()[0].mute()
    assert np.abs(s.path_of(men[0]) - s.path_of(camera)).max(axis=1).min() < 0.5


def test_a_region_chooses_and_reordering_changes_who_wins(men):
    lane = s.cube("Lane", (0, 3, 0))
    lane.scale = 100, 1, 1
    for pace in (1, 4):
        api.add_note(notes.override("pace", pace, inside=lane))
    fast = end_of(men[1])[0]
    bpy.ops.behavior.move_note(direction="UP")
    assert [x.name for x in api.notes()] == ["Override 2", "Override"]
    assert end_of(men[1])[0] < end_of(men[0])[0] == end_of(men[2])[0] < fast


def test_an_override_starts_from_the_present_value_and_its_type(men):
    before, note = motion(), add("OVERRIDE", men[0])
    assert warnings() == ["Note 'Override: Man0': It names nothing yet. Pick a name from its list."]
    assert {"pace", "color"} <= set(choices.words(note.settings))
    note.settings.word = "pace"
    np.testing.assert_allclose(motion(), before, atol=1e-6)
    note.settings.word = "color"
    note.settings.vector = 1, 0, 0
    s.go_to(5)
    assert men[0].color[:3] == (1, 0, 0) != men[1].color[:3]


def test_notes_survive_renames_a_count_another_behavior_and_reopening(scene, tmp_path):
    birds = s.flock(4)
    mark = api.add_note(notes.go_to((1, 1, 1), actors=birds[2:3], name="One")).target
    api.add_note(notes.override("max_speed", 3, of="Bird", name="All"))
    api.bake()
    birds[0].name, birds[2].name, mark.name = "Crow", "Hero", "Perch"
    assert not api.is_stale()
    api.populate(birds[0], 6)
    api.layers(birds[0])[0].remove()
    api.add(birds[0], "wander")
    before = motion()
    s.reopen(tmp_path / "notes.blend")
    one, every = api.notes()
    assert (one.actors, one.target.name) == (("Hero",), "Perch")
    assert (len(every.actors), every.settings.class_name) == (6, "Crow")
    assert np.array_equal(motion(), before)


def test_a_lost_object_or_actor_gives_one_warning(men):
    before = motion()
    note = api.add_note(notes.go_to((3, -1, 0), actors=men[:1], name="Go"))
    bpy.data.objects.remove(note.target)
    (warning,) = warnings()
    assert warning.startswith("Note 'Go': It pointed at 'Mark', which is no longer in the scene")
    assert np.array_equal(motion(), before)
    note.settings.target.object = men[1]
    assert warnings() == ["Note 'Go': 'Man1' is an actor. Pick an object that no behavior moves."]
    note.settings.target.object = s.thing("Spot")
    bpy.data.objects.remove(men[0])
    (warning,) = warnings()
    assert "None of its actors is in the shot" in warning


def test_a_note_makes_a_bake_stale_unless_it_is_muted_or_only_renamed(men):
    api.bake()
    note = add("HOLD", men[0])
    assert api.is_stale()
    note.mute()
    assert not api.is_stale()
    note.mute(False)
    api.bake()
    note.name = "Wait"
    assert not api.is_stale()
    assert np.ptp(s.path_of(men[0]), axis=0).max() == 0
    bpy.ops.behavior.remove_note()
    assert api.is_stale()
    with pytest.raises(BehaviorError, match="was removed"):
        note.mute()


def test_selecting_and_assigning_actors(men):
    note = add("HOLD", men[0])
    s.select(*men[1:])
    bpy.ops.behavior.assign_note()
    s.select()
    with pytest.raises(RuntimeError, match="No actor is selected"):
        bpy.ops.behavior.assign_note()
    bpy.ops.behavior.select_noted()
    assert {x.name for x in bpy.context.selected_objects} == set(note.actors) == {"Man1", "Man2"}


def test_a_picked_instance_takes_a_note_and_can_be_looked_at():
    bird = s.flock(1)[0]
    api.populate(bird, 8, form="instances")
    crowd = api.pick("Bird.003")
    note = add("HOLD", crowd)
    assert note.actors == ("Bird.003",)
    api.pick("Bird.005")
    bpy.ops.behavior.select_noted()
    assert crowd.behavior.crowd.picked == 3
    api.add_note(notes.look_at("Bird.003", actors=["Bird.005"]))
    assert warnings() == []


def test_hiding_is_live_and_baked_and_moves_nobody():
    birds = s.flock(4)
    before, note = motion(), add("HIDE", birds[1])
    for show in (lambda: None, api.bake):
        show()
        s.go_to(12)
        assert [x.hide_render for x in birds] == [False, True, False, False]
    assert np.array_equal(motion(), before)
    api.clear()
    note.remove()
    s.go_to(13)
    assert not any(x.hide_render or x.hide_viewport for x in birds)


def test_a_character_loads_the_clip_that_a_note_plays(scene):
    rig = api.add_character("mannequin").object
    api.add(rig, "wander")

    def pose():
        s.go_to(12)
        return np.array([bone.matrix_basis for bone in rig.pose.bones])

    before, note = pose(), add("PLAY", rig)
    assert "Flinch" in choices.words(note.settings)
    note.settings.word, note.settings.start = "Flinch", "OPEN"
    assert warnings() == []
    assert np.abs(pose() - before).max() > 0.1
    note.mute()
    assert np.array_equal(pose(), before)


def test_the_command_line_heeds_a_files_notes(men, tmp_path):
    add("HOLD", men[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "shot.blend"))
    assert main(["bake", str(source), "--out", str(tmp_path / "baked.blend"), "--quiet"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert [s.path_of(bpy.data.objects[x], [72])[0, 0] > 1 for x in ("Man0", "Man1")] == [0, 1]


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (notes.hold(actors=["Men0"]), "no actor 'Men0'. Did you mean 'Man0'"),
        (notes.hold(actors=[3]), "3 is no actor"),
        (notes.hold(start="action"), "no cue 'action'"),
        (notes.go_to((0, 0, 0), by=2.5), "whole numbers"),
        (notes.go_to((0, 0)), "is no point"),
        (notes.keep_out("Pond"), "no object named 'Pond'"),
        (notes.override("pace", (1, 2)), "one number"),
        (notes.hold(until=3), "no 'until'"),
        ("hold", "is no note"),
    ],
)
def test_a_bad_note_is_refused_and_leaves_nothing(scene, men, note, message):
    with pytest.raises(BehaviorError, match=message):
        api.add_note(note)
    assert (api.notes(), len(scene.objects)) == ([], len(men))
