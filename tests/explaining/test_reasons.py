import json
from itertools import islice

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.cli.main import main
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.reasons import tracing
from behavior_addon.engine.reasons.replay import Replayer
from behavior_addon.engine.reasons.spans import Lanes
from behavior_addon.engine.reasons.witness import Witness
from behavior_addon.engine.timeline import Timeline
from runs import norm, run, timeline

SHOT = """
actor Man:
    planar = true
    max_speed = 2
    fear = 0

populate 1 Man at (0, 0, 0), facing (1, 0, 0)

machine Day for Man:
    state Strolling:
        seek((50, 0, 0))
        wander(weight=0.1)
        face((0, 1, 0), priority=2)
        face((0, -1, 0))
        go to Running when fear > 1 and speed >= 0
        go to Resting after 1 s
        go to Hiding after 9 s
    state Running
    state Resting
    state Hiding

thread Whistle for Man:
    wait 0.5 s
    request whistle

thread Hush for Man:
    wait for cue hush
    block whistle, Resting, wander for ever

relation Stare from Lamp to Man:
    when distance(source) < 99
    suspend Fidget while active

relation Fidget to Man:
    fear = 0

relation Shy from Lamp to Man:
    when source.position.z > 5
    avoid(source)

machine Habit for Man:
    state Humming

thread Boss for Man:
    wait 1 s
    suspend Habit

set:
    Lamp = sphere(at=(3, 9, 2))
    cue("hush", 0.25 s)
"""
LINES = ["", "format 1", *SHOT.lstrip("\n").splitlines()]


@pytest.fixture(scope="module")
def why():
    motion = run(SHOT, 3)
    return motion.explain(motion.actors[0], 48)


def one(explanation, topic, *words):
    [found] = [x for x in explanation.about(topic) if all(word in x.text for word in words)]
    return found


def line_of(reason):
    return LINES[reason.origin.line].strip()


def test_states_and_relations_are_told_with_their_lines_and_beginnings(why):
    state = one(why, "states", "It is in Strolling")
    assert (state.since, line_of(state)) == (1, "state Strolling:")
    assert one(why, "states", "Stare is active").names == ("Lamp",)


def test_each_aspect_names_its_winner_and_whom_that_outranked(why):
    assert line_of(one(why, "decided", "steering", "seek")) == "seek((50, 0, 0))"
    assert line_of(one(why, "decided", "facing")) == "face((0, 1, 0), priority=2)"
    assert line_of(one(why, "refused", "outranked", "priority 2 over 0")) == "face((0, -1, 0))"


@pytest.mark.parametrize("what", ["requests whistle", "action wander", "to Resting"])
def test_what_is_blocked_names_the_blocker_its_line_and_the_frame_of_its_cue(why, what):
    found = one(why, "refused", what, "blocked by thread Hush")
    assert (found.since, line_of(found)) == (7, "block whistle, Resting, wander for ever")


def test_only_the_false_part_of_a_condition_is_told_with_its_values(why):
    text = one(why, "waiting", "to Running").text
    assert "`fear > 1` is false (`fear` is 0)" in text
    assert "speed" not in text
    assert "7.04 s to go" in one(why, "waiting", "to Hiding").text
    assert "`source.position.z` is 2" in one(why, "waiting", "Shy").text


def test_what_is_suspended_names_who_holds_it_or_who_gave_the_order(why):
    assert one(why, "refused", "Fidget is suspended by relation Stare").since == 1
    order = one(why, "refused", "Habit is suspended by thread Boss")
    assert (order.since, line_of(order)) == (25, "suspend Habit")


def test_a_force_that_the_budget_leaves_nothing_for_is_outranked():
    text = """
    actor Dot:
        max_acceleration = 0.1
    populate 1 Dot at (0, 0, 0)
    behavior Torn:
        seek((50, 0, 0), priority=1)
        seek((0, 50, 0))
    """
    motion = run(text)
    assert one(motion.explain(motion.actors[0], 5), "refused", "outranked").origin.line == 7


def test_a_small_force_of_high_priority_comes_first_and_not_mostly():
    text = """
    actor Dot
    populate 1 Dot at (0, 0, 0)
    behavior Torn:
        steer((0.1, 0, 0), priority=1)
        steer((0, 1, 0))
    """
    motion = run(text)
    assert one(motion.explain(motion.actors[0], 5), "decided", "comes first").origin.line == 5


def test_a_line_that_sets_the_velocity_is_the_cause_of_the_motion():
    text = """
    actor Dot
    populate 1 Dot at (0, 0, 0)
    behavior Gliding:
        velocity = (2, 0, 0)
    """
    motion = run(text)
    found = one(motion.explain(motion.actors[0], 5), "summary", "2 m/s, set by Gliding")
    assert found.origin.line == 5


def test_an_absent_actor_is_still_to_come_or_is_gone_since_a_frame():
    motion = behavior.simulate("fireworks", frames=(1, 120))
    present = np.array([motion.present(frame) for frame in motion.frames])
    row = np.flatnonzero(~present[0] & present.any(axis=0) & ~present[-1])[0]
    last = motion.frames[np.flatnonzero(present[:, row])[-1]]
    assert "yet to enter" in str(motion.explain(motion.actors[row], 1))
    assert one(motion.explain(motion.actors[row], 120), "summary", "eliminated").since == last


@pytest.mark.parametrize(
    ("note", "topic", "words"),
    [
        (notes.forbid("seek", start=9, name="N"), "refused", "seek in Strolling is blocked by"),
        (notes.forbid("Running", start=9, name="N"), "refused", "Running is blocked by"),
        (notes.exempt("Stare", start=9, name="N"), "refused", "Stare is suspended by"),
        (notes.go_to((0, 30, 0), start=9, name="N"), "refused", "seek in Strolling is overruled"),
        (notes.hold(start=9, name="N"), "decided", "holds it"),
    ],
)
def test_a_note_is_named_as_the_cause(note, topic, words):
    motion = run(SHOT, 3, notes=[note])
    found = one(motion.explain(motion.actors[0], 20), topic, words, "note 'N'")
    assert (found.since, found.origin.source) == (9, "Note 'N'")


def test_a_waiting_car_names_the_light_or_the_car_ahead():
    town, frame, kinds = behavior.simulate("traffic"), 200, set()
    still, places = norm(town.velocities(frame)) < 0.02, town.positions(frame)
    for row in np.flatnonzero(still & (np.array(town.classes) == "Car")):
        found = town.explain(town.actors[row], frame)
        [summary] = found.about("summary")
        assert "stands still" in summary.text
        assert summary.names, str(found)
        other = town.actors.index(summary.names[0])
        assert summary.names[0] in summary.text
        kinds.add(town.classes[other] == "Light")
        if town.classes[other] == "Light":
            assert town.states(frame)[other] != "Green"
            assert norm(places[other] - places[row]) < 15
        elif "as it is in" not in summary.text:
            assert norm(places[other] - places[row]) < 15
    assert kinds == {True, False}


def test_a_walker_that_is_held_up_names_who_is_in_front():
    text = """
    actor Man:
        planar = true
        radius = 0.25
        max_speed = 1.5 if serial == 0 else 0.1
        position = (0.9 * serial, 5 * (serial // 2), 0)
    populate 3 Man at (0, 0, 0), facing (1, 0, 0)
    behavior Walking:
        seek(position + (9, 0, 0))
        give_way()
    """
    motion = run(text)
    behind, in_front, apart = motion.actors
    assert one(motion.explain(behind, 6), "refused", "gives way").names == (in_front,)
    assert not motion.explain(apart, 6).about("refused")


def test_a_wall_that_stops_a_step_is_named():
    text = """
    actor Dot
    populate 1 Dot at (0, 0, 0)
    behavior Pushing:
        move((3, 0, 0))
        keep_out(Wall)
    set:
        Wall = box(at=(3, 0, 0), size=(1, 9, 9))
    """
    motion = run(text)
    assert one(motion.explain(motion.actors[0], 60), "decided", "corrected").names == ("Wall",)
    assert "corrected" not in str(motion.explain(motion.actors[0], 3))


@pytest.mark.parametrize("preset", ["all_together", "petworld", "billiards", "traffic", "herd"])
def test_a_replay_gives_the_very_same_motion_and_leaves_the_timeline_alone(preset):
    shot = Timeline(Program(shot_of(preset, Options())))
    frame = shot.timing.start + 24
    wanted, before = shot.poses(frame).position, (shot.ticks_run, shot.cached_frames)
    world = Replayer(shot).testimony(0, frame).record.world
    assert np.array_equal(world.columns[".position"], wanted)
    assert (shot.ticks_run, shot.cached_frames) == before


def test_the_answer_does_not_depend_on_what_was_asked_before(why):
    motion = run(SHOT, 3)
    for frame in (70, 1, 46, 47):
        motion.explain(motion.actors[0], frame)
    assert motion.explain(motion.actors[0], 48) == why


def test_lanes_follow_the_states_and_relations():
    shot = timeline(SHOT.replace("whistle, Resting,", "whistle,"))
    shot.poses(40)
    lanes = {lane.name: lane.spans for lane in Lanes(shot, 0).now()}
    assert [(x.name, x.first, x.last) for x in lanes["Day"]] == [
        ("Strolling", 2, 25),
        ("Resting", 26, 40),
    ]
    assert lanes["Fidget"][-1].is_suspended
    assert "Shy" not in lanes
    assert [(x.last, x.is_suspended) for x in lanes["Habit"]][-1] == (40, True)
    assert not lanes["Habit"][0].is_suspended


def test_a_replay_can_be_run_up_in_steps_and_left_between_any_two():
    shot = timeline(SHOT)
    shot.poses(40)
    replayer, calls = Replayer(shot), 0
    while len(list(islice(replayer.steps_to(14), 2))) == 2:
        calls += 1
    assert calls == 11
    world = replayer.testimony(0, 14).record.world
    assert np.array_equal(world.columns[".position"], shot.poses(14).position)


def test_a_run_that_nobody_asks_about_takes_no_notes(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("Something was traced.")

    for name in ("expression", "statement", "cone"):
        monkeypatch.setattr(tracing, name, refuse)
    monkeypatch.setattr(Witness, "__init__", refuse)
    motion = run(SHOT, 3)
    assert motion.positions(48).any()
    with pytest.raises(AssertionError, match="traced"):
        motion.explain(motion.actors[0], 48)


def test_the_command_prints_sentences_or_json(tmp_path, capsys, why):
    (path := tmp_path / "shot.behavior").write_text("format 1" + SHOT)
    words = ["explain", str(path), "--actor", why.actor, "--frame", "48"]
    assert main(words) == 0
    assert "is blocked by thread Hush, since frame 7." in capsys.readouterr().out
    assert main([*words, "--json"]) == 0
    told = json.loads(capsys.readouterr().out)["reasons"]
    assert [(x["text"], x["line"] or 0) for x in told] == [
        (x.text, x.origin.line) for x in why.reasons
    ]


@pytest.mark.parametrize(
    ("actor", "frame", "message"),
    [("Brd.001", "5", "Did you mean 'Bird.001'"), ("Bird.001", "-4", "outside the shot")],
)
def test_an_unknown_actor_or_frame_gets_one_message(capsys, actor, frame, message):
    assert main(["explain", "flock", "--actor", actor, "--frame", frame]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
