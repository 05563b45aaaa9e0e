"""What the search of the logic finds, what it lets be, and what it admits to not knowing."""

import pytest

import behavior_addon as behavior
from behavior_addon import notes
from checks.replaying import assert_replays
from runs import document

_ONCE_TWO_CUES_HAVE_COME = """
    thread Left:
        loop:
            wait for cue noise, cue ready
            if happened(ready):
                wait for cue go
                request left, block right
    thread Right:
        loop:
            wait for cue go
            request right, block left
"""
_COUNTER = """
    machine Counting:
        state One:
            go to Two on cue next
        state Two:
            go to Three on cue next
        state Three:
            go to Four on cue next
        state Four:
            go to One on cue next
        state Lost:
            brake()
"""


def _found(text, **options):
    report = behavior.check(document(text), **options)
    assert not report.unexplored
    return report.findings


def _steps(finding):
    return [(step.kind, step.subject) for step in finding.trace]


def test_a_deadlock_has_the_shortest_trace_and_names_both_threads():
    (finding,) = _found(_ONCE_TWO_CUES_HAVE_COME)
    assert (finding.kind, _steps(finding)) == ("deadlock", [("cue", "ready"), ("cue", "go")])
    assert "'Left' (line 7) requests 'left', blocked by 'Right'" in finding.message
    assert "'Right' (line 11) requests 'right', blocked by 'Left'" in finding.message
    assert_replays(document(_ONCE_TWO_CUES_HAVE_COME), finding)


def test_threads_that_wait_for_each_other_are_in_a_deadlock():
    text = """
        thread Host:
            wait for thanks
            request offer
        thread Guest:
            wait for offer
            request thanks
    """
    (finding,) = _found(text)
    assert finding.kind == "deadlock"
    assert_replays(document(text), finding)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("wait 1 s", "wait 1 s"),
        ("wait for tick", "wait for tick"),
        ("wait until speed < 1", "let ready = true"),
    ],
)
def test_a_deadlock_of_threads_that_go_on_in_the_same_tick_is_found(left, right):
    text = f"""
        thread Left:
            {left}
            request left, block right
        thread Right:
            {right}
            request right, block left
    """
    (finding,) = _found(text)
    assert finding.kind == "deadlock"
    assert_replays(document(text), finding)


def test_a_wait_for_an_action_that_no_line_does_is_unrequested():
    text = "thread Watching:\n    wait for wander\n"
    assert [x.kind for x in _found(text)] == ["unrequested"]
    assert not _found(text + "behavior Roaming:\n    wander()")


def test_a_block_on_another_actor_that_may_not_end_is_not_called_clean():
    text = """
        actor Dog
        actor Cat
        populate 1 Dog
        populate 1 Cat
        thread Barking for Dog:
            request bark, block Cat.hiss{0}
        thread Hissing for Cat:
            request hiss, block Dog.bark{0}
    """
    report = behavior.check(document(text.format("")))
    assert [x.origin.line for x in report.unexplored] == [7, 9]
    assert "a deadlock here would go unseen" in report.unexplored[0].message
    assert behavior.check(document(text.format(" for 2 s"))).is_clean


def test_a_sensor_is_free_so_a_branch_that_no_run_takes_is_explored():
    findings = _found("""
        thread Going:
            loop:
                request go
                wait 1 s
        thread Guard:
            if position.z > 1000 m:
                wait for go, block go
    """)
    assert [(x.kind, _steps(x)) for x in findings] == [("deadlock", [("holds", "")])]


def test_a_request_that_comes_too_early_leaves_its_wait_unanswered():
    text = """
        thread Early:
            request hello
            request later
        thread Late:
            wait for later
            wait for hello
    """
    (finding,) = _found(text)
    assert (finding.kind, finding.origin.line) == ("unrequested", 7)
    assert _steps(finding) == [("fires", "hello"), ("fires", "later")]
    assert_replays(document(text), finding)


@pytest.mark.parametrize(
    "sync",
    [
        "block hop for ever",
        "block hop for 2 s",
        "block hop until cue go",
        "block hop until speed > 99",
    ],
)
def test_a_block_that_is_meant_or_can_end_is_accepted(sync):
    assert not _found(f"""
        thread Hopping:
            loop:
                request hop
                wait 1 s
        thread Hushing:
            wait for cue hush
            {sync}
    """)


def test_a_request_that_never_once_fires_is_found_even_if_the_block_is_for_ever():
    (finding,) = _found("thread A:\n    request hop\nthread B:\n    block hop for ever")
    assert finding.kind == "blocked"
    assert "'B' always blocks it" in finding.message


def test_relations_that_only_wake_each_other_are_unwakeable():
    text = """
        relation Ping, suspended:
            activate Pong
        relation Pong, suspended:
            activate Ping
    """
    assert [(x.kind, x.origin.line) for x in _found(text)] == [("unwakeable", 2), ("unwakeable", 4)]
    assert not _found(text + "    thread Serve:\n            wait for cue go\n            arm Ping")


def test_a_state_that_another_value_of_a_parameter_reaches_is_no_finding():
    text = """
        param shy = false
        machine Mood:
            state Bold:
                go to Hiding when {}
            state Hiding:
                brake()
    """
    assert not _found(text.format("shy"))
    assert [x.kind for x in _found(text.format("false"))] == ["unreachable"]


def test_an_event_of_another_class_counts_only_if_that_class_can_fire_it():
    text = """
        actor Dog
        actor Cat
        populate 1 Dog
        populate 1 Cat
        thread Barking for Dog:
            {}
            request bark
        thread Fleeing for Cat:
            wait for Dog.bark
    """
    assert not _found(text.format("wait 1 s"))
    assert [(x.kind, x.origin.line) for x in _found(text.format("stop"))] == [("unrequested", 10)]


def test_a_spent_budget_is_reported_and_gives_no_verdict():
    report = behavior.check(document(_COUNTER), budget=3)
    assert not report.findings
    assert not report.is_clean
    (problem,) = report.unexplored
    assert "'Counting' was not fully explored" in problem.message
    assert "the budget of 3 ran out" in problem.message
    assert "1 part went unexplored" in report.summary
    assert [x.kind for x in _found(_COUNTER)] == ["unreachable"]


@pytest.mark.parametrize("budget", range(1, 12))
def test_no_budget_calls_a_faulty_text_clean(budget):
    assert not behavior.check(document(_ONCE_TWO_CUES_HAVE_COME), budget=budget).is_clean


def test_what_no_actor_runs_is_reported_as_unexplored():
    text = "actor Dog\nactor Cat\npopulate 1 Dog\nthread Purring for Cat:\n    request purr"
    (problem,) = behavior.check(document(text)).unexplored
    assert "no actor runs it" in problem.message


def test_a_budget_below_one_is_refused():
    with pytest.raises(behavior.BehaviorError, match="Give 1 or more"):
        behavior.check("wander", budget=0)


def test_the_search_is_no_longer_for_a_larger_population():
    text = "param count = 2\nactor Ant\npopulate count Ant" + _COUNTER.replace("\n    ", "\n")
    visited = {behavior.check(document(text), params={"count": x}).situations for x in (2, 2000)}
    assert len(visited) == 1


def test_a_notes_block_is_meant():
    text = "thread Hopping:\n    loop:\n        request hop\n        wait 1 s"
    assert not _found(text, notes=[notes.forbid("hop")])
