from itertools import groupby

import numpy as np
import pytest

from behavior_addon.api.history import states_of
from runs import fault, fired, norm, order, positions, run, timeline, velocities


def story(motion, actor=0):
    """Each run of states, with the frame on which it first shows."""
    shown = [(frame, motion.states(frame)[actor]) for frame in motion.frames[1:]]
    return [next(group) for _, group in groupby(shown, lambda each: each[1])]


def names(motion):
    return " ".join(name for _, name in story(motion))


def test_transitions_on_time_conditions_events_and_cues():
    text = """
        machine M:
            state A:
                go to B after 0.25 s
            state B:
                go to C when frame >= 10
            state C:
                go to D on knock
            state D:
                go to A on cue again when false
                go to E on cue again
            state E
        thread Knocking:
            wait 0.5 s
            wait for tick
            request knock
        set:
            cue("again", 0.75 s)
    """
    assert story(run(text, 1)) == [(2, "A"), (8, "B"), (11, "C"), (15, "D"), (20, "E")]


@pytest.mark.parametrize("fps", [12, 48])
def test_chance_is_a_rate_whatever_the_tick(fps):
    text = """
        actor A
        populate 4000 A
        machine M:
            state Alive:
                go to Gone by chance 0.7 Hz
            state Gone
    """
    motion = run(text, 2, fps)
    assert motion.states(fps + 2).count("Alive") / 4000 == pytest.approx(np.exp(-0.7), abs=0.025)


def test_with_an_event_chance_is_a_probability():
    text = """
        actor A
        populate 4000 A
        machine M:
            state Calm:
                go to Scared on cue bang by chance 0.3
            state Scared
        set:
            cue("bang", 0.1 s)
    """
    assert run(text, 0.5).states(12).count("Scared") / 4000 == pytest.approx(0.3, abs=0.025)


NESTED = """
    machine M{option}:
        state Outer:
            go to ByOuter when frame == 3
            state Inner:
                go to ByInner when frame == 3{priority}
        state ByOuter
        state ByInner
"""


@pytest.mark.parametrize(
    ("option", "priority", "winner"),
    [
        ("", "", "ByOuter"),
        (", scxml", "", "ByInner"),
        ("", ", priority 1", "ByInner"),
        (", scxml", ", priority -1", "ByOuter"),
    ],
)
def test_outer_goes_first_unless_scxml_or_a_priority_says_otherwise(option, priority, winner):
    assert names(run(NESTED.format(option=option, priority=priority), 0.25)) == f"Inner {winner}"


def test_exits_run_inside_out_then_the_transition_then_entries_outside_in():
    hooks = "{0}on entry:\n{0}    raise in_{1}\n{0}on exit:\n{0}    raise out_{1}\n".format
    text = (
        f"machine M:\n state a:\n{hooks('  ', 'a')}  state b:\n{hooks('   ', 'b')}"
        "   go to y and z when frame == 2:\n    raise between\n"
        f" state p, parallel:\n{hooks('  ', 'p')}  state l:\n   state x\n   state y:\n"
        f"{hooks('    ', 'y')}  state r:\n   state w\n   state z:\n{hooks('    ', 'z')}"
    )
    motion = run(text, 0.2)
    raised = [x for x in order(motion).split() if len(x) > 1]
    assert raised == ["in_a", "in_b", "out_b", "out_a", "between", "in_p", "in_y", "in_z"]
    assert names(motion) == "b y+z"


PREEMPTED = """
    actor:
        log = (0, 0, 0)
    machine M:
        state Work:
            var ticks = 0
            var visits = 0, kept
            on entry:
                visits += 1
            ticks += 1
            go to Away on cue off{leaving}
            state First:
                go to Second after 0.25 s
            state Second:
                thread Chiming:
                    wait 0.5 s
                    request chime
                state Deep:
                    go to Deeper after 0.125 s
                state Deeper
            then:
                log = (ticks, visits, elapsed * 24)
        state Away:
            go to Work after 0.25 s{returning}
    set:
        cue("off", 0.5 s)
"""


def test_a_suspended_state_resumes_with_its_children_clocks_variables_and_threads():
    motion = run(PREEMPTED.format(leaving=", suspend", returning=""), 1.25)
    assert names(motion) == "First Deep Deeper Away Deeper"
    assert motion.attribute("log", 30)[0] == pytest.approx([23, 1, 22])
    assert fired(motion, "chime") == [(25, "chime")]


@pytest.mark.parametrize(("leaving", "returning"), [("", ""), (", suspend", ", restart")])
def test_an_aborted_or_restarted_state_begins_again_but_for_kept_variables(leaving, returning):
    motion = run(PREEMPTED.format(leaving=leaving, returning=returning), 1.75)
    assert names(motion) == "First Deep Deeper Away First Deep Deeper"
    assert motion.attribute("log", 30)[0] == pytest.approx([11, 2, 10])
    assert fired(motion, "chime") == [(37, "chime")]


def test_aborting_a_state_also_aborts_what_is_suspended_inside_it():
    text = """
        machine M:
            state Top:
                go to Top when frame == 6
                state Task:
                    on entry:
                        raise begin
                    on suspend:
                        raise pause
                    on resume:
                        raise carry_on
                    on exit:
                        raise finish
                    go to Rest when frame == 2 or frame == 5, suspend
                state Rest:
                    go to Task when frame == 3
    """
    said = fired(run(text, 0.4), "begin", "pause", "carry_on", "finish")
    assert [event for _, event in said] == [
        "begin",
        "pause",
        "carry_on",
        "pause",
        "finish",
        "begin",
    ]


@pytest.mark.parametrize(("kind", "last"), [("", "B1"), (", deep", "B2")])
def test_history_leads_back_one_level_or_all(kind, last):
    text = f"""
        machine M:
            state Out:
                go to Back after 0.1 s
            state In:
                history Back{kind}, else A2
                go to Out when frame == 12
                state A
                state A2:
                    go to B2 after 0.1 s
                state B:
                    state B1
                    state B2
    """
    assert names(run(text, 1)) == f"Out A2 B2 Out {last}"


def test_a_parent_reads_all_five_statuses():
    checks = "".join(
        f'            if status(Job) == "{status}":\n                seen = {number}\n'
        for number, status in enumerate(["idle", "started", "active", "suspended", "terminated"])
    )
    text = f"""
        actor:
            seen = -1
        machine M:
{checks}
            state Before:
                go to Job when frame == 2 or frame == 5
            state Job:
                go to Before when frame == 4, suspend
                go to Before when frame == 8
                state Doing:
                    go to Done when frame == 6
                state Done, final
    """
    motion = run(text, 0.5)
    assert [motion.attribute("seen", x)[0] for x in range(2, 11)] == [0, 1, 2, 3, 2, 4, 4, 4, 0]


def test_a_state_ends_with_its_regions_its_threads_or_its_primitive():
    text = """
        machine M:
            state Both, parallel:
                go to Hop when ended(Both)
                state Talking:
                    run Speech
                state Waiting:
                    state Pending:
                        go to Over after 0.25 s
                    state Over, final
            state Hop:
                uniform(2, 0.25 s, (1, 0, 0))
                go to After when ended(Hop)
            state After
        thread Speech:
            wait 0.5 s
    """
    motion = run(text, 1)
    assert story(motion)[-2:] == [(14, "Hop"), (20, "After")]
    assert positions(motion)[-1, 0] == pytest.approx([0.5, 0, 0])


def test_conditions_chain_within_a_tick_but_cannot_spin():
    text = "machine M{}:\n state A:\n  go to B\n state B:\n  go to C\n state C:\n  go to A when {}"
    assert names(run(text.format("", "false"), 0.2)) == "C"
    assert len(fired(run(text.format("", "true"), 0.25), "C")) == 6
    problem = fault(text.format(", scxml", "true"))
    assert "'Actor'" in problem.message
    assert "round and round" in problem.message


def test_events_that_raise_each_other_without_end_are_stopped():
    problem = fault("machine M:\n on entry:\n  raise a\n state A:\n  stay on a:\n   raise a")
    assert (problem.origin.line, "'Actor'" in problem.message) == (6, True)


@pytest.mark.parametrize("action", ["drift({})", "move({})"])
def test_a_blend_eases_the_motion_that_would_snap(action):
    text = f"""
        machine M:
            state A:
                {action.format((4, 0, 0))}
                go to B after 0.5 s@
            state B:
                {action.format((0, -4, 0))}
    """
    snapped, eased = (velocities(run(text.replace("@", x), 2))[1:, 0] for x in ("", ", blend 1 s"))
    assert norm(np.diff(snapped, axis=0)).max() > 5.6
    assert norm(np.diff(eased, axis=0)).max() < 0.36
    assert eased[-1] == pytest.approx([0, -4, 0])


def test_threads_hear_states_block_them_and_block_the_events_of_transitions():
    text = """
        machine M:
            state A:
                raise poke
                go to B on poke
            state B:
                go to C
            state C:
                state Inside
        thread Holding:
            block poke for 0.25 s
            wait for B
            block Inside for 0.25 s
        thread Hearing:
            wait for C
            request heard
    """
    motion = run(text.replace("go to C", "go to C after 0 s"), 1)
    assert story(motion) == [(2, "A"), (9, "B"), (15, "Inside")]
    assert fired(motion, "heard") == [(14, "heard")]


def test_a_machine_is_suspended_by_its_guard_and_stopped_and_started_by_a_thread():
    text = """
        machine M, while frame < 3 or frame >= 9:
            state A:
                on exit:
                    raise left
                drift((24, 0, 0))
                go to B after 0.25 s
            state B
        thread Boss:
            wait until frame == 15
            stop M
            wait until frame == 18
            start M
    """
    motion = run(text, 0.9)
    assert story(motion) == [(2, "A"), (14, "B"), (16, ""), (19, "A")]
    assert positions(motion)[13, 0, 0] == pytest.approx(6)


def test_actors_follow_a_machine_of_the_world_and_it_hears_them():
    text = """
        actor A
        populate 3 A
        machine Lights for world:
            state Red:
                go to Green on A.honk when other.serial == 2
            state Green
        machine M for A:
            state Waiting:
                go to Going when active(Green)
            state Going
        thread Honking for A:
            wait serial * 0.25 s
            request honk
    """
    assert story(run(text, 1)) == [(2, "Waiting"), (14, "Going")]


def test_machines_replay_exactly_from_checkpoints():
    text = """
        actor A
        populate 40 A, spacing 1
        machine M, parallel, every 0.1 s:
            state Moving:
                state Roam:
                    signal pace = window(speed, 5)
                    wander(speed=1 + pace / 2)
                    go to Rest on nap, suspend, blend 0.3 s
                state Rest:
                    brake()
                    go to Roam after random(0.2, 1)
            state Mood:
                thread Tiring:
                    loop:
                        wait random(0.3, 2)
                        request nap
        set:
            timing(seconds=4)
    """
    straight, seeking = timeline(text), timeline(text, budget=200_000)
    frames = [straight.poses(frame) for frame in range(1, 97)]
    for frame in (96, 40, 3, 70, 33, 17):
        assert np.array_equal(seeking.poses(frame).position, frames[frame - 1].position)
        assert np.array_equal(seeking.poses(frame).states, frames[frame - 1].states)
    assert seeking.ticks_run > 95
    assert set(states_of(straight, frames[-1])) == {"Roam+Mood", "Rest+Mood"}


@pytest.mark.parametrize(
    ("lines", "line", "mend"),
    [
        (" state Calm:\n  go to Clam", 4, "'Calm'"),
        (" state A\n state A", 4, "line 3"),
        (" state A:\n  go to A and B\n state B", 4, "parallel"),
        (" state A:\n  start in B\n  state C\n state B", 4, "not inside"),
        (" state A:\n  history H", 4, "Move it up"),
        (" state A:\n  go to X\n state B:\n  state X\n state C:\n  state X", 4, "M.B.X or M.C.X"),
        (" state A:\n  if true:\n   go to A", 5, "under a state"),
        (" state A:\n  go to A if true", 4, "'when'"),
        (" state A:\n  wait 1 s", 4, "thread or script"),
        (' state A:\n  go to A when status(A) == "done"', 4, '"terminated"'),
        (" state A:\n  go to A when active(Aa)", 4, "'A'"),
        (" run M", 3, "M -> M"),
        (" run N(y = 1)\nmachine N:\n input x = 0", 3, "x"),
        (" state A:\n  input x = 1", 4, "under 'machine'"),
        (" output x\n on entry:\n  x = 1", 5, "'var'"),
        (" integrate x by sum", 3, "output x"),
        (" output x: text\n integrate x by sum", 4, "'priority'"),
        (" state A:\n  let x = A.y", 4, "no 'y'"),
    ],
)
def test_a_fault_gives_its_line_and_a_mend(lines, line, mend):
    problem = fault(f"machine M:\n{lines}")
    assert (problem.origin.line, mend in problem.message) == (line, True), problem.message


def test_a_blend_leaves_a_velocity_that_is_set_once():
    text = """
        machine M:
            state A:
                go to B after 0.25 s, blend 0.5 s
            state B:
                on entry:
                    velocity = (2, 0, 0)
    """
    speeds = velocities(run(text, 1))[:, 0, 0]
    assert speeds[[6, 12, 23]] == pytest.approx([0, 1, 2])


def test_a_machine_hears_each_of_several_actors_events_in_one_tick():
    text = """
        world:
            sum = 0
        actor A:
            seen = 0
        populate 3 A
        thread Greeting for A:
            request hi
        machine M for world:
            stay on A.hi:
                sum += 1 + other.serial
        behavior Reading:
            seen = world.sum
    """
    assert run(text, 0.2).attribute("seen", 4)[0] == 6


@pytest.mark.parametrize(("blocked", "last"), [("Two", "Out"), ("One", "Two")])
def test_a_block_goes_by_where_history_really_leads(blocked, last):
    text = f"""
        machine M:
            state In:
                history Back
                go to Out when frame == 5
                state One:
                    go to Two when frame == 2
                state Two
            state Out:
                go to Back when frame > 9
        thread Holding:
            wait for Out
            block {blocked} for ever
    """
    assert run(text, 1).states(24) == (last,)


def test_a_timed_suspension_gives_the_state_its_whole_time_on_each_visit():
    text = """
        machine M:
            state Work:
                go to Rest after 0.25 s, suspend
            state Rest:
                go to Work after 0.25 s
    """
    assert [frame for frame, _ in story(run(text, 1.25))] == [2, 8, 14, 20, 26]


def test_a_guard_runs_the_hooks_and_takes_a_slow_machines_steering_with_it():
    text = """
        machine M, every 1 s, while frame < 4 or frame > 12:
            state A:
                on suspend:
                    raise pause
                on resume:
                    raise carry_on
                drift((24, 0, 0))
    """
    motion = run(text, 0.6)
    assert fired(motion) == [(1, "A"), (4, "pause"), (13, "carry_on")]
    assert positions(motion)[12, 0, 0] == pytest.approx(3)


def test_nobody_hears_an_event_from_before_their_birth_or_from_while_suspended():
    text = """
        actor Hen:
            heard = 0
        actor Chick:
            heard = 0
        populate 1 Hen
        thread Laying for Hen:
            wait 0.1 s
            request world.call
            wait 0.1 s
            create Chick
        signals for Chick:
            heard = counter(happened(world.call))
        machine Young for Chick, every 0.5 s:
            state Asleep:
                go to Awake on world.call
            state Awake
        machine Old for Hen:
            state Listening:
                signal heard = counter(happened(world.call))
                go to Away when frame == 2, suspend
            state Away:
                go to Listening when frame == 9
    """
    motion = run(text, 1)
    assert motion.states(9)[1] == motion.states(24)[1] == "Asleep"
    assert motion.attribute("heard", 24).tolist() == [0, 0]


def test_a_machine_of_the_world_has_signals_even_with_no_actors():
    text = """
        actor A
        populate 0 A
        machine M for world:
            signal ticks = counter(true)
            state Early:
                go to Late when ticks == 5
            state Late
    """
    assert fired(run(text, 1), "Late") == [(5, "Late")]
