"""Sections 3.1 to 3.3 of Sun and Green: the four states, durations and parameters."""

import numpy as np
import pytest

from relations.standing import letters, phases, values, walker
from runs import fired, positions

WINDOW = "when time > 0.25 and time < 0.75"


def test_a_potential_relation_triggers_itself_and_returns_to_potential_with_its_condition():
    run = walker(f"relation R:\n    {WINDOW}\n    a += 1", 1.1)
    assert letters(run, "R") == "pppaaaaapp"
    assert values(run, "a") == [0, 0, 0, 1, 2, 3, 4, 5, 5, 5]
    assert fired(run) == [(4, "R")]
    assert [run.states(frame)[0] for frame in (4, 5)] == ["", "R"]


def test_a_suspended_relation_waits_to_be_switched_to_potential():
    run = walker(
        f"""
        relation R, suspended:
            {WINDOW}
        thread T:
            wait 0.5 s
            arm R
        """,
        1.1,
    )
    assert letters(run, "R") == "sssssaaapp"


def test_a_suspended_relation_that_is_called_for_runs_its_duration_and_is_suspended_again():
    run = walker(
        """
        relation R, for 0.3 s, suspended:
            a += 1
        thread T:
            wait 0.2 s
            activate R
            wait 0.3 s
            activate R
        """,
        1.1,
    )
    assert letters(run, "R") == "ssaaaaaass"
    assert fired(run, "R") == [(3, "R"), (6, "R")]


@pytest.mark.parametrize(
    "calls",
    [
        "relation R, for 0.4 s, suspended:\n{}thread T:\n  activate R\n  wait 0.2 s\n  activate R",
        'relation R from cue go, for 0.4 s:\n{}set:\n    cue("go", 0 s)\n    cue("go", 0.2 s)',
    ],
)
def test_activating_an_active_relation_restarts_its_duration_without_a_new_entry(calls):
    run = walker(calls.format("    strength s = 4 -> 0\n    a = s\n"), 0.8)
    assert letters(run, "R") in ("aaaaaas", "aaaaaap")
    assert values(run, "a")[:6] == [3, 2, 3, 2, 1, 0]
    assert fired(run, "R") == [(1, "R")]


@pytest.mark.parametrize("issuer", ["relation Calls", "thread Calls"])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("arm", "activate", "aapp"), ("suspend", "activate", "aass"), ("activate", "suspend", "ssss")],
)
def test_controls_from_one_place_apply_in_their_order(issuer, first, second, expected):
    text = "relation R, for 0.2 s, suspended:\n    when false\n"
    assert letters(walker(f"{text}{issuer}:\n    {first} R\n    {second} R", 0.5), "R") == expected


def test_activating_overrides_the_condition_of_a_potential_relation():
    text = "relation R, for 0.2 s:\n    when false\nthread T:\n    wait 0.2 s\n    activate R"
    assert letters(walker(text, 0.7), "R") == "ppaapp"


@pytest.mark.parametrize(("start", "expected"), [("true", "aasss"), ("false", "ppsss")])
def test_an_active_or_potential_relation_can_be_suspended(start, expected):
    text = f"relation R:\n    when {start}\nthread T:\n    wait 0.2 s\n    suspend R"
    assert letters(walker(text, 0.6), "R") == expected


def test_an_active_relation_that_is_temporarily_blocked_is_suspended_and_keeps_its_clock():
    run = walker(
        f"""
        relation R, for 0.5 s:
            a = elapsed
            on entry:
                b += 1
        relation Other:
            {WINDOW}
            suspend R while active
        """,
        1.3,
    )
    assert letters(run, "R") == "aaasssssaapp"
    assert values(run, "a")[7:10] == [0.2, 0.3, 0.4]
    assert values(run, "b")[-1] == 1


@pytest.mark.parametrize(
    ("options", "condition", "before"),
    [("", "true", "a"), ("", "false", "p"), (", suspended", "true", "s")],
)
@pytest.mark.parametrize("leaver", ["Walker", "Ghost"])
def test_it_is_terminated_when_its_source_or_responder_disappears(
    options, condition, before, leaver
):
    run = walker(
        f"""
        actor Ghost
        populate 1 Ghost at (3, 0, 0)
        relation R from Ghost to Walker{options}:
            when {condition}
        thread Leave for {leaver}:
            wait 0.5 s
            eliminate
        """
    )
    assert phases(run, "R") == before + "t"


def test_a_terminated_relation_is_no_candidate_until_it_is_started():
    run = walker(
        """
        relation R:
            on exit:
                a += 1
        thread T:
            wait 0.2 s
            stop R
            wait 0.2 s
            activate R
            wait 0.2 s
            start R
        """,
        0.9,
    )
    assert letters(run, "R") == "aattttaa"
    assert values(run, "a")[-1] == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "aaaaaapaaa"),
        (", for 0.2 s", "aapppppaap"),
        (", for 0.2 s, again after 0.1 s", "aapaappaap"),
        (", for 0.2 s, again after 0 s", "aaaaaapaaa"),
        (", again after 0.3 s", "aaaaaapppa"),
        (", at least 0.8 s", "aaaaaaaaaa"),
        (", while time < 0.15", "aassssssss"),
        (", muted", "tttttttttt"),
    ],
)
def test_it_lasts_until_its_condition_fails_or_its_effective_duration_is_over(options, expected):
    run = walker(f"relation R{options}:\n    when abs(time - 0.6) > 0.01", 1.1)
    assert letters(run, "R") == expected


def test_a_temporal_parameter_runs_from_its_first_value_to_its_last_within_the_duration():
    text = "relation R, for 0.4 s, again after 0.1 s:\n    strength s = 8 -> 0\n    a = s"
    assert values(walker(text, 0.8), "a") == [6, 4, 2, 0, 0, 6, 4]


def test_a_stochastic_parameter_is_drawn_in_its_range_on_each_tick_or_for_each_activation():
    run = walker(
        """
        relation R, for 0.5 s, again after 0 s:
            strength each = 2 <-> 3
            strength held = -1 <-> 1, once
            a = each
            b = held
        """,
        10.1,
    )
    each, held = np.array(values(run, "a")), np.reshape(values(run, "b"), (-1, 5))
    assert len(set(each)) == 100
    assert 2 <= each.min() < 2.1 < 2.9 < each.max() <= 3
    assert not np.ptp(held, axis=1).any()
    assert len(set(held[:, 0])) == 20


def test_a_passer_by_sets_the_switch_that_picks_which_way_an_avoiding_relation_turns():
    text = """
        param passing = false
        relation Away:
            switch left = false
            strength pace = 1 + time
            move((0, pace if left else -pace, 0))
        relation PasserBy:
            when passing
            on entry:
                Away.left = true
                Away.pace = 3
        """
    ends = [positions(walker(text, 1.1, params={"passing": x}))[-1, 0, 1] for x in (False, True)]
    assert ends == pytest.approx([-1.45, 3])


def test_a_cue_is_a_source_for_its_duration_each_time_that_it_fires():
    run = walker(
        """
        relation Start from cue bang, for 0.2 s:
            a += 1
        relation Blink from cue bang:
            when a == 0 or time > 0.5
        set:
            cue("bang", 0.2 s)
            cue("bang", 0.7 s)
        """,
        1.1,
    )
    assert letters(run, "Start") == "ppaapppaap"
    assert letters(run, "Blink") == "ppappppapp"


def test_the_end_of_an_event_terminates_its_relation():
    run = walker(
        """
        relation Dance from cue music until cue "all quiet":
            when time < 0.45
        set:
            cue("music", 0.2 s)
            cue("all quiet", 0.7 s)
        """,
        1.1,
    )
    assert letters(run, "Dance") == "ttaaappttt"


def test_a_primitive_repeats_while_the_condition_holds_but_runs_once_when_called_for():
    step = "    uniform(speed=1, duration=0.2 s, direction=(1, 0, 0))\n"
    repeating = walker(f"relation R:\n    when time < 0.55\n{step}")
    called = walker(f"relation R, suspended:\n{step}thread T:\n    activate R")
    assert positions(repeating)[-1, 0, 0] == pytest.approx(0.6)
    assert positions(called)[-1, 0, 0] == pytest.approx(0.2)
    assert letters(called, "R")[:4] == "aass"


def test_a_frozen_actor_keeps_its_status_and_its_clock_stops():
    run = walker(
        """
        relation R, for 0.4 s:
            a += 1
        thread T:
            wait 0.2 s
            block tick for 0.3 s
        """,
        1,
    )
    assert letters(run, "R") == "aaaaaaapp"
    assert values(run, "a")[-1] == 4
