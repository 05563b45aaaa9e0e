from collections import Counter

import numpy as np
import pytest

from runs import fired, order, positions, run

TAP = """
    thread Hot:
        repeat 3 times:
            request hot
    thread Cold:
        repeat 3 times:
            request cold
    thread Interleave{}:
        loop:
            wait for hot, block cold
            wait for cold, block hot
"""


def test_a_third_thread_makes_two_others_alternate():
    assert order(run(TAP.format(""), 0.1)) == "hot cold hot cold hot cold"


@pytest.mark.parametrize(
    ("header", "mute"),
    [(", muted", []), (", idle", []), (", while false", []), ("", ["Interleave"])],
)
def test_without_it_they_do_not(header, mute):
    assert order(run(TAP.format(header), 0.1, mute=mute)) == "hot hot hot cold cold cold"


def test_higher_priority_goes_first_then_the_earlier_thread_then_the_earlier_request():
    text = """
        thread A:
            request a
        thread B:
            request b1, b2
        thread C, priority 1:
            request c
    """
    assert order(run(text, 0.1)) == "c a b1"


def test_a_blocked_request_stays_pending_across_ticks():
    text = """
        thread Asking:
            request go
        thread Holding:
            block go for 0.5 s
    """
    assert fired(run(text, 1)) == [(13, "go")]


def test_a_request_can_give_up():
    text = """
        thread Asking:
            request go for 0.25 s
            if not happened(go):
                request sulk
        thread Holding:
            block go for 0.5 s
    """
    assert fired(run(text, 1)) == [(7, "sulk")]


def test_a_set_stands_for_its_events_and_may_hold_another():
    text = """
        events Water = hot, cold
        events Drinks = Water, tea
        thread Asking:
            request Drinks
        thread Dry:
            block Water for ever
    """
    assert order(run(text, 0.1)) == "tea"


def test_a_shuffled_list_is_fair_among_what_is_not_blocked_and_drawn_anew_each_time():
    text = """
        actor Tap
        populate 50 Tap
        thread Asking:
            repeat 20 times:
                request shuffled a, b, c, d
        thread Holding:
            block a for ever
    """
    events = run(text, 0.1).events()
    counts = Counter(each.event for each in events)
    assert sorted(counts) == ["b", "c", "d"]
    assert all(290 < count < 380 for count in counts.values())
    assert len({each.event for each in events if each.actor == "Tap.007"}) == 3


def test_variables_belong_to_one_actor_and_last_across_syncs():
    text = """
        actor A:
            total = 0
        populate 3 A
        thread Summing:
            wait serial * 0.1 s
            let sum = 0
            let n = 0
            loop:
                n += 1
                if n > serial + 2:
                    break
                sum += n
                wait for tick
            total = sum
    """
    assert run(text, 1).attribute("total", 24).tolist() == [3, 6, 10]


def test_waits_that_are_no_whole_number_of_ticks_keep_their_rhythm():
    text = """
        thread Beating:
            loop:
                wait 0.1 s
                request beat
    """
    frames = np.array([frame for frame, _ in fired(run(text, 10.1))])
    assert len(frames) == 100
    assert np.array_equal(frames - 1, np.ceil(np.arange(1, 101) * 2.4 - 1e-9))


def test_a_condition_that_holds_passes_at_once_but_only_once_a_tick():
    text = """
        thread Watching:
            loop:
                wait until frame < 3 or frame == 9
                request seen
    """
    assert fired(run(text, 1)) == [(1, "seen"), (2, "seen"), (9, "seen")]


def test_until_takes_an_attribute_as_a_condition():
    text = """
        actor:
            tired = false
        behavior Tiring:
            tired = frame >= 5
        thread Walking:
            do until tired:
                drift((24, 0, 0))
    """
    assert positions(run(text, 1))[-1, 0, 0] == pytest.approx(5)


def test_threads_start_and_stop_threads():
    text = """
        thread Boss:
            repeat 2 times:
                start Worker
                start Worker
                wait 0.1 s
                stop Worker
                wait 0.4 s
        thread Worker, idle:
            request begin
            loop:
                wait for tick
                request work
    """
    assert order(run(text, 1)) == "begin work work work begin work work work"


def test_a_thread_that_stops_runs_no_further():
    text = """
        actor A
        populate 2 A
        thread T:
            if serial == 0:
                stop
            request after
    """
    assert [each.actor for each in run(text, 0.1).events()] == ["A.001"]


def test_the_world_starts_a_thread_for_all_and_keeps_attributes_that_all_read():
    text = """
        world:
            round = 0
        actor A:
            seen = 0
        populate 3 A
        thread Directing for world:
            wait 0.5 s
            round += 7
            start Reading
        thread Reading for A, idle:
            seen = world.round + serial
    """
    motion = run(text, 1)
    assert motion.attribute("seen", 13).tolist() == [0, 0, 0]
    assert motion.attribute("seen", 14).tolist() == [7, 8, 9]


def test_any_actor_can_hold_up_an_event_of_the_world():
    text = """
        actor A
        populate 3 A
        thread Busy for A:
            block world.go for serial * 0.25 s
        thread Directing for world:
            request go
    """
    assert fired(run(text, 1)) == [(13, "go")]


def test_a_thread_hears_whose_event_it_was_and_can_count_them_instead():
    text = """
        world:
            last = 0
        actor A
        populate 4 A
        thread Leaving for A:
            wait (4 - serial) * 0.125 s
            request leave
        thread Listening for world:
            loop:
                wait for A.leave
                if other.serial == 1:
                    request second_last
        thread Counting for world:
            wait until times(A.leave) == 4
            request empty
    """
    assert fired(run(text, 1), "second_last", "empty") == [(10, "second_last"), (14, "empty")]


@pytest.mark.parametrize(("rate", "frame"), [(0, 13), (96, 13), (10, 13), (7, 14)])
def test_a_cue_fires_once_on_the_first_tick_from_its_frame(rate, frame):
    text = f"""
        thread Listening:
            loop:
                wait for cue "all clear"
                request heard
        set:
            timing(tick_rate={rate})
            cue("all clear", 0.5 s)
            cue("unheard", 0.25 s)
    """
    assert fired(run(text, 1)) == [(frame, "all clear"), (frame, "heard")]


def test_a_blocked_cue_lapses():
    text = """
        thread Deaf:
            block cue go for 0.5 s
        set:
            cue("go", 0.25 s)
            cue("go", 0.75 s)
    """
    assert fired(run(text, 1)) == [(19, "go")]


def test_a_guard_suspends_a_thread_with_its_clock():
    text = """
        thread Waiting, while frame < 5 or frame >= 15:
            wait 0.25 s
            request done
    """
    assert fired(run(text, 1)) == [(17, "done")]


def test_a_thread_can_have_a_slower_clock():
    text = """
        actor:
            total = 0
        thread Slow, every 0.25 s:
            loop:
                wait for tick
                total += dt
                request thought
    """
    motion = run(text, 1.1)
    assert [frame for frame, _ in fired(motion)] == [7, 13, 19, 25]
    assert motion.attribute("total", 26)[0] == 1


def test_a_draw_in_a_loop_differs_on_each_pass():
    text = """
        actor:
            heads = 0
        thread Tossing:
            repeat 400 times:
                if random() < 0.5:
                    heads += 1
    """
    assert 170 < run(text, 0.1).attribute("heads", 2)[0] < 230


def test_a_marker_that_is_only_counted_still_fires():
    text = """
        thread T:
            wait until times(world.go) > 0
            request seen
        set:
            cue("go", 0.25 s)
    """
    assert fired(run(text, 1), "seen") == [(8, "seen")]
