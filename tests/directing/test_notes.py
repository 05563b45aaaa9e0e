import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.notes import storage
from behavior_addon.engine.shot import digest_of
from behavior_addon.engine.timeline import Timeline
from behavior_addon.model.problems import Origin
from behavior_addon.rigs.posing import posed
from crowds.sets import closest
from runs import axes, document, fired, norm, positions, run, velocities

SHOT = """
param count = 3
param pace = 1 m/s

actor Man:
    planar = true
    radius = 0.2
    max_speed = 2 * pace
    position = (0, 2 * serial, 0)

populate count Man at (0, 0, 0), facing (1, 0, 0)

behavior Clear for Man:
    give_way()
    keep_out(Wall)

machine Day for Man:
    state Strolling:
        seek(position + (1, 0, 0))
        limit(max_speed=pace)
        go to Running after 6 s
    state Running:
        seek(position + (1, 0, 0))

thread Whistle for Man:
    wait 3 s
    request whistle

thread Curfew for world:
    wait 8 s
    block Man.seek for ever

set:
    Wall = box(at=(3, -2, 1), size=(4, 0.2, 2))
    Pond = box(at=(5, 0.3, 1), size=(2, 2, 4))
    Lamp = sphere(at=(3, 9, 2))
    cue("action", 2 s)
    cue("cut", 4 s)
    look(Man, "mannequin", size=1.75)
"""
FIRST = {"actors": ["Man.000"], "start": 30}
EACH = {
    "forbid": notes.forbid("seek", **FIRST),
    "forbid a state": notes.forbid("Running", **FIRST),
    "forbid a machine": notes.forbid("Day", **FIRST),
    "hold": notes.hold(end=60, **FIRST),
    "go to": notes.go_to((3, -1, 0), by=90, **FIRST),
    "play": notes.play("Flinch", **FIRST),
    "look at": notes.look_at("Lamp", **FIRST),
    "override": notes.override("pace", 0.4, **FIRST),
    "override an attribute": notes.override("color", (1, 0, 0), **FIRST),
    "exempt": notes.exempt("Curfew", **FIRST),
    "keep out": notes.keep_out("Pond", **FIRST),
    "hide": notes.hide(**FIRST),
}


def directed(*given, **options):
    return run(SHOT, 10, notes=given, **options)


def timeline(*given):
    return Timeline(Program(shot_of(document(SHOT), Options(notes=given))))


def everything(line, frames=range(1, 241)):
    """All that shows, joints included, by frame."""
    poses = [line.poses(frame) for frame in frames]
    joints = posed(line.program.cast.ensemble.groups[0].character, [x.bearings[0] for x in poses])[
        0
    ]
    first = line.program.cast.column("color", np.zeros((0, 3)))
    looks = [
        (x.attributes.get("color", first), x.attributes.get("visible", x.present)) for x in poses
    ]
    parts = (
        (x.position, x.rotation, *look, own)
        for x, look, own in zip(poses, looks, joints, strict=True)
    )
    return np.array([np.concatenate([np.ravel(x) for x in each]) for each in parts])


@pytest.fixture(scope="module")
def plain():
    line = timeline()
    return line, everything(line)


@pytest.mark.parametrize("kind", EACH)
def test_a_note_changes_only_later_frames_and_muting_it_restores_them(plain, kind):
    before, shown = plain
    noted = timeline(EACH[kind])
    noted.carry_over(before)
    assert noted.program.warnings == []
    assert noted.cached_frames == list(range(1, 30))
    changed = everything(noted)
    assert noted.ticks_run <= 240 - 17  # from the last checkpoint before it
    np.testing.assert_allclose(changed[:29], shown[:29], atol=1e-6)
    assert np.abs(changed - shown).max() > 0.1
    assert np.array_equal(changed[:80], everything(timeline(EACH[kind]))[:80])
    muted = timeline()
    muted.carry_over(noted)
    assert np.array_equal(everything(muted), shown)


def test_forbidding_an_action_a_state_and_an_event():
    motion = directed(
        notes.forbid("Running", actors=["Man.001"], end=180),
        notes.forbid("whistle", actors=["Man.002"], end=100),
        notes.forbid("seek", actors=["Man.000"], end=48),
    )
    assert motion.positions(48)[0, 0] == 0 < motion.positions(52)[0, 0]
    assert ["Running" in motion.states(x)[1] for x in (179, 182)] == [False, True]
    assert [frame for frame, _ in fired(motion, "whistle")] == [73, 73, 100]


def test_a_hold_between_cues_stops_the_actor_and_its_clocks():
    motion = directed(notes.hold(actors=["Man.000"], start="action", end="cut"))
    assert norm(motion.velocities(95))[0] < 0.01 < norm(motion.velocities(100))[0]
    assert [frame for frame, _ in fired(motion, "whistle")] == [73, 73, 73 + 48]


@pytest.mark.parametrize("cue", ["action", "lights"])
def test_a_note_can_start_on_either_of_two_cues_on_one_frame(cue):
    text = f'{SHOT}    cue("lights", 2 s)\n'
    motion = run(text, 4, notes=[notes.hold(actors=["Man.000"], start=cue)])
    assert norm(motion.velocities(95))[0] < 0.01 < norm(motion.velocities(48))[0]


@pytest.mark.parametrize("gives_way", [True, False])
def test_d2_one_goes_to_a_mark_for_frames_40_to_80_and_resumes_with_no_jump(gives_way):
    text = SHOT if gives_way else SHOT.replace("    give_way()\n", "")
    note = notes.go_to((2.6, -1, 0), by=72, actors=["Man.000"], start=40, end=80)
    motion = run(text, 10, notes=[note])
    places, speeds = positions(motion), velocities(motion)
    assert norm(places[71:80, 0] - (2.6, -1, 0)).max() < 0.1
    assert places[140, 0, 0] > 4
    assert norm(np.diff(speeds, axis=0)).max() < 0.3
    assert norm(np.diff(places, axis=0)).max() < 2.01 / 24
    assert motion.warnings == ()


def test_a_mark_behind_a_wall_is_reached_on_time_and_not_before():
    motion = directed(notes.go_to((3, -4, 0), by=200, actors=["Man.000"], start=72))
    gaps = norm(positions(motion)[:, 0] - (3, -4, 0))
    assert gaps[199] < 0.05 < 0.5 < gaps[170]


def test_a_mark_that_cannot_be_reached_gives_a_warning():
    motion = directed(notes.go_to((30, 0, 0), by=60, name="Far", **FIRST))
    motion.positions(60)
    (warning,) = motion.warnings
    assert str(warning).startswith("Note 'Far': 'Man.000' is still 2")


def test_an_override_reaches_first_values_and_ends():
    speeds = norm(velocities(directed(notes.override("pace", 3, of="Man", start=24, end=96))))
    assert speeds[90] == pytest.approx(3, abs=0.01)
    assert speeds[140] == pytest.approx(1, abs=0.02)
    assert speeds[190] == pytest.approx(2, abs=0.02)


def test_a_region_chooses_whoever_is_in_it_and_the_later_note_wins():
    slow, fast = (
        notes.override("pace", 0.5, inside="Pond"),
        notes.override("pace", 1.5, inside="Pond"),
    )
    for given, wanted in (((fast, slow), 0.5), ((slow, fast), 1.5)):
        assert norm(directed(*given).velocities(135)) == pytest.approx([wanted, 1, 1], abs=0.05)


def test_one_who_is_exempt_from_the_worlds_rule_goes_on():
    speeds = norm(directed(notes.exempt("Curfew", actors=["Man.001"])).velocities(240))
    assert speeds == pytest.approx([0, 2, 0], abs=0.02)


def test_a_volume_is_walked_round_and_left():
    places = positions(directed(notes.keep_out("Pond")))[:, 0]
    assert np.abs(places[:, :2] - (5, 0.3)).max(axis=1).min() > 1.1
    assert places[-1, 0] > 6.5
    late = positions(directed(notes.keep_out("Pond", start=125)))[:, 0]
    assert np.abs(late[[124, 165], :2] - (5, 0.3)).max(axis=1) == pytest.approx(
        [0.3, 1.7], abs=0.65
    )
    assert norm(np.diff(late, axis=0)).max() < 2.1 / 24


def test_one_with_no_head_turns_to_look():
    motion = run(
        SHOT.replace("mannequin", "dart"), 2, notes=[notes.look_at("Man.002", actors="Man.000")]
    )
    assert axes(motion)[47, 0] == pytest.approx((0, 1, 0), abs=0.05)


def test_hiding_moves_nobody():
    motion = directed(notes.hide(actors=["Man.001"]))
    assert motion.attribute("visible", 1).tolist() == [True, False, True]
    assert np.array_equal(positions(motion), positions(directed()))


def test_notes_survive_a_changed_count_and_warn_of_what_is_gone():
    more = directed(notes.hold(actors=["Man.001"]), params={"count": 5})
    assert (more.positions(48)[:, 0] > 0).tolist() == [True, False, True, True, True]
    (warning,) = directed(notes.forbid("Runing", name="Easy")).warnings
    assert str(warning) == "Note 'Easy': The shot has no 'Runing' for it. Did you mean 'Running'?"


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (notes.hold(actors=["Men.000"]), "no actor 'Men.000'. Did you mean 'Man.000'"),
        (notes.hold(start="akshun"), "no cue 'akshun'"),
        (notes.keep_out("Pnd"), "no object named 'Pnd'. Did you mean 'Pond'"),
        (notes.hold(until=3), "no 'until'"),
    ],
)
def test_a_wrong_name_is_refused(note, message):
    with pytest.raises(behavior.BehaviorError, match=message):
        directed(note)


def crowd(**options):
    return behavior.simulate("counterflow", params={"count": 16}, frames=(1, 150), **options)


def test_a_lock_alone_changes_nothing():
    first = crowd()
    assert np.array_equal(positions(crowd(notes=[first.lock(first.actors[:8])])), positions(first))


def test_locked_actors_keep_their_motion_and_joints_while_the_rest_react():
    first = crowd()
    lock, rows = first.lock(first.actors[:8]), slice(8)
    second, unlocked = crowd(seed=2, notes=[lock]), crowd(seed=2)
    assert np.array_equal(positions(second)[:, rows], positions(first)[:, rows])
    assert np.array_equal(axes(second)[:, rows], axes(first)[:, rows])
    assert np.abs(positions(second) - positions(unlocked))[:, 8:].max() > 0.2
    assert closest(positions(second)) > 0.9 * 0.4


def test_a_locked_actor_keeps_its_clip_when_the_note_for_it_goes():
    waving = timeline(EACH["play"])
    lock = notes.locked(waving.recording(np.arange(3)))
    assert np.array_equal(everything(timeline(lock))[35:], everything(waving)[35:])


def test_a_recording_comes_back_whole_from_its_text():
    recording = timeline(EACH["play"]).recording(np.arange(2))
    text = storage.packed(recording)
    assert digest_of(storage.unpacked(text, Origin())) == digest_of(recording)
    with pytest.raises(behavior.BehaviorError, match="damaged"):
        storage.unpacked(text[:400], Origin())
