"""`never` and `eventually`."""

from dataclasses import replace

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from runs import document, fault, positions, run, timeline

# On frame f, the actor with serial n is (n + 1) * (f - 1) / 10 m along.
RUNNERS = """actor Runner
actor Post
populate 3 Runner at (0, 0, 0)
populate 1 Post at (9, 9, 0)
behavior Running for Runner:
    position = (2.4 * (serial + 1) * (time + dt), 0, 0)
"""


def _broken(rule, text=RUNNERS, timing="", **options):
    motion = run(f"{text}{rule}\nset:\n    timing(seconds=2{timing})", 2, **options)
    return [(x.frame, [motion.actors.index(a) for a in x.actors if a]) for x in motion.breaches()]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("never position.x > 5.95 m for Runner", [(21, [2, 1])]),
        ("never position.x > 5.95 m", [(1, [3, 2, 1])]),
        ("never position.x > 5.95 m for Runner, within 1 s", [(21, [2])]),
        ("never position.x < -1 m", []),
        ("never time > 0.99 s for world", [(25, [])]),
        ("eventually position.x > 5.95 m for Runner", [(48, [0])]),
        ("eventually position.x > 5.95 m for Runner, within 1 s", [(25, [0, 1])]),
        ("eventually position.x > 1 m and position.x < 2 m for Runner", []),
        ("eventually time > 9 s for world", [(48, [])]),
    ],
)
def test_a_broken_rule_gives_the_first_frame_and_every_actor(rule, expected):
    assert _broken(rule) == expected


@pytest.mark.parametrize(
    "condition",
    ["active(Late)", 'status(Late) == "started"', "active(Alarm)", "times(ring) > 0", "overdue"],
)
def test_a_rule_reads_states_relations_events_and_signals(condition):
    text = """signals:
    overdue = time >= 1 s
machine Day:
    state Early:
        go to Late after 1 s
    state Late:
        on entry:
            raise ring
relation Alarm:
    when active(Late)
    brake()
"""
    ((frame, _),) = _broken(f"never {condition}", text)
    assert frame in (25, 26)


def test_a_created_actors_time_counts_from_its_birth():
    text = """actor Gun
actor Shell
populate 1 Gun
thread Firing for Gun:
    wait 1 s
    create Shell
"""
    born = next(x.frame for x in run(text).events() if x.event == "create")
    assert _broken("eventually speed > 1 for Shell, within 0.5 s", text) == [(born + 12, [1])]


def test_a_tick_between_frames_is_watched():
    rule = "never time > 0.505 s and time < 0.515 s for world"
    assert _broken(rule) == []
    assert _broken(rule, timing=", tick_rate=96") == [(14, [])]


def test_the_pre_roll_is_not_watched():
    assert _broken("never time < -0.1 s for world", pre_roll=1) == []


def test_rules_change_no_motion():
    text = "actor Bird\npopulate 9 Bird\nbehavior Flying:\n    wander()\n    separate(2)\n"
    rules = (
        "never random(0, 1) > 0.99 or distance(nearest(kin)) < 1\neventually speed > 99, within 1 s"
    )
    assert len(run(text + rules).breaches()) == 2
    np.testing.assert_array_equal(positions(run(text + rules)), positions(run(text)))


def test_a_warning_comes_once_its_frame_is_simulated_and_outlasts_seeking():
    line = timeline(RUNNERS + 'never position.x > 5.95 m for Runner, "Stay in"', budget=1)
    motion = behavior.Simulation(line)
    motion.positions(20)
    assert motion.warnings == ()
    for frame in (35, 2, 33):
        motion.positions(frame)
    (warning,) = motion.warnings
    assert (warning.origin.line, warning.severity) == (8, "warning")
    assert warning.message.startswith(
        f"On frame 21, '{motion.actors[2]}' breaks the rule \"Stay in\": its condition holds. "
        "So does 1 other."
    )


@pytest.mark.parametrize("cue", [1, 10, 40])
def test_after_a_cue_is_moved_the_breaches_are_those_of_a_fresh_run(cue):
    text = """thread Waiting:
    wait for cue go
    request gone
never times(gone) > 0
never time < 0.01 s
eventually times(gone) > 0, within 1 s
"""
    shot = shot_of(document(text), Options((1, 60)))
    old, new, fresh = (Timeline(Program(replace(shot, cues=((x, "go"),)))) for x in (20, cue, cue))
    old.poses(60)
    new.carry_over(old)
    expected = behavior.Simulation(fresh).breaches()
    assert len(expected) == 2 + (cue == 40)
    assert behavior.Simulation(new).breaches() == expected


def test_a_note_from_the_first_frame_does_not_lose_that_frames_breach():
    source = document("behavior Going:\n    wander()\nnever time < 0.01 s")
    old, new = (
        Timeline(Program(shot_of(source, Options(notes=each))))
        for each in ((), (notes.forbid("wander"),))
    )
    new.carry_over(old)
    assert [x.frame for x in behavior.Simulation(new).breaches()] == [1]


def test_python_writes_the_same_rules_as_text():
    build = behavior.Builder()
    car = build.actor("Car")
    build.never(behavior.name("speed") > 9, "No speeding", actor=car)
    build.eventually(behavior.name("time") > 1, world=True, within=behavior.quantity(2, "s"))
    text = behavior.to_text(build.document())
    assert 'never speed > 9 for Car, "No speeding"\n' in text
    assert "eventually time > 1 for world, within 2 s\n" in text
    assert behavior.parse(text) == build.document()


def test_never_and_eventually_are_still_free_as_names():
    text = """param eventually = 2
actor never:
    never_mind = 0
populate 1 never
thread eventually_ for never:
    request never, eventually
    never_mind = eventually
never never_mind == eventually for never
"""
    assert _broken("", text) == [(2, [0])]
    text = "actor:\n    never = 0\nbehavior eventually:\n    never += 1\n    never = never + 1\n"
    assert _broken("never never > 5", text) == [(4, [0])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("never", "a condition"),
        ("never speed > 1, soon", "'within' or a description"),
        ("never sped > 1", "Did you mean 'speed'?"),
        ("never position", "true or false"),
        ("actor Car\nnever speed > 1 for Cat", "Did you mean 'Car'?"),
        ("never position.x > 1 for world", "needs an actor"),
        ("eventually speed > 1, within (1, 2, 3)", "The time"),
        ("behavior Going:\n    never speed > 1", "left margin"),
    ],
)
def test_a_faulty_rule_gets_one_message_at_its_line(text, message):
    problem = fault(text)
    assert message in problem.message
    assert problem.origin.line == text.count("\n") + 2


@pytest.mark.parametrize("owner", ["Runner", "world"])
def test_a_rule_reads_a_parameter_as_a_note_overrides_it(owner):
    text, rule = f"param limit = 1\n{RUNNERS}", f"never limit > 2 for {owner}"
    assert not _broken(rule, text)
    ((frame, _),) = _broken(rule, text, notes=[notes.override("limit", 3, start=10)])
    assert frame == 11
