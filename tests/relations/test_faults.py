"""Bad input names its line and its mend, and seeking gives what playing gives."""

import numpy as np
import pytest

import behavior_addon as behavior
from runs import fault, run, timeline

HEAD = "actor Bird:\n    a = 0\npopulate 3 Bird\n"  # lines 2 to 4


@pytest.mark.parametrize(
    ("text", "line", "mend"),
    [
        ("relation R Bird:", 5, "'from' and a source"),
        ("relation R, forever:", 5, "at least, again after"),
        ("relation R from 3:", 5, "Name a class, slot or object"),
        ("relation R from cue a until b:", 5, "until cue all_clear"),
        ("relation R from Bird:\n  sense sights", 6, "Did you mean 'sight'"),
        ("relation R from Bird:\n  sense sight(radius=2)", 6, "It takes: range, angle, walls"),
        ("relation R from Bird:\n  sense sight\n  sense sight", 7, "Remove one"),
        ("relation R from Bird:\n  sense sight or sound", 6, "senses on one channel"),
        ("relation R:\n  sense sight", 6, "write: from Hawk"),
        ("relation R from Bird:\n  when smell > 0", 5, 'sense smell("musk")'),
        ("relation R from Bird:\n  when sight.distanse < 2", 6, "Did you mean 'distance'"),
        ("relation R from Bird:\n  when true:\n    a = 1", 6, "Remove the ':'"),
        ("relation R from Bird:\n  when sight", 6, "Compare it"),
        ("relation R from Bird:\n  a = sum_of(1)", 6, "under its 'finally:'"),
        ("relation R from Bird:\n  finally:\n    a = sum_of(max_of(1))", 7, "let x = max_of("),
        ("relation R from Bird, priority level:", 5, "priority by 1"),
        ("relation R from Bird, priority source.a:", 5, "priority by source."),
        ("relation R from Bird, while sight > 0:", 5, "'when' line"),
        ("relation R from Bird, again after source.a:", 5, "under 'on entry:'"),
        ("relation R from Bird:\n  sense sight(source.size)", 6, "'when' line"),
        ("relation R from Bird:\n  otherwise:\n    seek(sight.point)", 7, "Use 'source'"),
        ("relation R from Bird:\n  strength s = source.a", 6, "Use 'let'"),
        ("relation R from Bird:\n  switch s = level > 0", 6, "Use 'let'"),
        ("relation R from Bird:\n  finally for world:\n    let x = level", 7, "mean_of"),
        ("relation R from Bird:\n  source.a = 1", 6, "send it a message"),
        ("relation R:\n  wait 1 s", 6, "thread or script"),
        ("relation R:\n  strength s = 1 -> 2", 6, "for 2 s"),
        ("relation R:\n  strength s = 1 <-> 2\n  s = 1", 7, "varies by itself"),
        ("relation R:\n  switch s = 1", 6, "true or false"),
        ("relation R:\n  switch s = true\n  strength s = 1", 7, "Rename"),
        ("relation Roam:\n  suspend Raom", 6, "Did you mean 'Roam'"),
        ("machine M:\n  state S\nrelation R:\n  suspend S", 8, "Name its machine"),
        ("machine M:\nrelation R:\n  arm M while active", 7, "Remove 'while active'"),
        ("relation R:\nthread T:\n  suspend R while active", 7, "directly under a relation"),
        ("machine M for world:\nrelation R:\n  suspend M", 7, "wait for an event"),
        ("behavior B:\n  when a > 0", 6, "directly under a relation"),
        ("pattern P:\n  on Fear:\n    a = 1", 6, "no relation 'Fear'"),
        ("pattern P:\n  wait 1 s", 6, "at 2 s:"),
        ("pattern P:\nsequence S:\n  play P", 7, "lasting 4 s"),
        ("sequence S:\n  play P", 6, "no pattern or sequence 'P'"),
        ("sequence S:\n  play T\nsequence T:\n  play S", 8, "S -> T -> S"),
        ("sequence T:\nsequence S:\n  play T for 2 s", 7, "stretch 2"),
        ("pattern P, lasting 0 s:\nsequence S:\n  loop:\n    play P", 7, "without waiting"),
        ("pattern P:\nscript S:\n  play P for 1 s", 7, "'start' a sequence"),
        ("arbitrate motion for Brid", 5, "Did you mean 'Bird'"),
        ("relation R from Bird:\n  a = 1 / (source.serial - 1)", 6, "division by zero"),
    ],
)
def test_a_fault_names_its_line_and_its_mend(text, line, mend):
    problem = fault(HEAD + text)
    assert (problem.origin.line, mend in problem.message) == (line, True), problem.message


def test_a_group_relation_with_no_range_on_a_crowd_is_refused():
    problem = fault("actor Bird\npopulate 2000 Bird\nrelation R from Bird:\n    seek(source)")
    assert "sense sight(5 m)" in problem.message


def test_arbitrating_an_aspect_that_no_relation_has_gives_a_warning():
    (warning,) = run(HEAD + "relation R, aspect head:\narbitrate haed").warnings
    assert "Did you mean 'head'" in warning.message


def test_a_name_of_the_users_own_is_not_taken_for_what_is_sensed():
    text = "param level = 2\nrelation R from Bird, priority level:\n  strength s = level\n"
    assert not run(HEAD + text + "  otherwise:\n    let touch = 1\n    a = touch").warnings


def test_a_prop_slot_in_a_scene_text_gives_a_warning():
    (warning,) = run(HEAD + "slot fire: prop\nrelation R from fire:\nrelation S:").warnings
    assert (warning.origin.line, "Make it 'object'" in warning.message) == (5, True)


def test_asking_for_an_unknown_relations_status_lists_them():
    with pytest.raises(behavior.BehaviorError, match="It has: R"):
        run(HEAD + "relation R:").status("Other", 1)


BUSY = """
actor Bird:
    velocity = heading
populate 40 Bird inside Sky
arbitrate motion
relation Call, for 0.1 s, again after random(0.5, 2):
    emit_sound(reach=6 m, speed=4 m/s)
    deposit("musk", 5)
relation Come from Bird, at least 0.5 s, priority by 2:
    sense sound
    sense smell("musk")
    strength pull = 0.5 <-> 1, once
    seek(source, weight=pull)
relation Bump from Bird, priority 3:
    sense touch
    activate Hop
relation Hop, suspended:
    uniform(speed=1, duration=0.3 s)
pattern Hush, lasting 1 s:
    at 0.5 s:
        suspend Call while active
sequence Day:
    loop:
        play Hush, stretch random(0.5, 2)
set:
    Sky = box(size=6)
"""


def test_seeking_in_any_order_gives_the_frames_that_playing_gives():
    played, sought = timeline(BUSY), timeline(BUSY, budget=200_000)
    expected = [played.poses(frame) for frame in range(1, 71)]
    assert all(any((poses.relations[at] == 2).any() for poses in expected) for at in range(4))
    for frame in (70, 5, 41, 17, 69, 33):
        assert np.array_equal(sought.poses(frame).position, expected[frame - 1].position)
        assert np.array_equal(sought.poses(frame).relations, expected[frame - 1].relations)
    assert sought.ticks_run > 100
