import numpy as np
import pytest

from runs import axes, fired, norm, positions, run, velocities

THROW = """
    actor Ball:
        velocity = (30, 0, 40)
        time_scale = {scale}
    populate 1 Ball
    thread Gravity:
        do for ever:
            accelerate((0, 0, -9))
    thread Wind:
        loop:
            wait for tick
            accelerate((0, 2, 0))
            drift((1, 0, 0))
    set:
        timing(tick_rate={rate})
"""


@pytest.mark.parametrize(("rate", "scale"), [(0, 1), (120, 1), (0, 0.5), (0, 3), (0, 0)])
def test_motions_add_up_to_the_exact_parabola_on_the_actors_own_clock(rate, scale):
    motion = run(THROW.format(rate=rate, scale=scale), 3)
    t = scale * np.arange(72) / 24
    assert positions(motion)[:, 0] == pytest.approx(
        np.c_[31 * t, t**2, 40 * t - 4.5 * t**2], abs=1e-6
    )


def test_a_slow_actor_waits_longer_and_is_seen_to_move_slower():
    text = """
        actor A:
            time_scale = 1 / (1 + serial)
            velocity = (2, 0, 0)
        populate 2 A
        thread T:
            wait 0.25 s
            request done
    """
    motion = run(text, 1)
    assert fired(motion) == [(7, "done"), (13, "done")]
    assert motion.velocities(5)[:, 0] == pytest.approx([2, 1])


def test_an_acceleration_can_be_any_formula():
    text = """
        actor A:
            position = (1, 0, 0)
        populate 1 A
        behavior Spring:
            accelerate(-(position + velocity * dt / 2))
    """
    track = positions(run(text, 7))[:, 0, 0]
    assert track == pytest.approx(np.cos(np.arange(168) / 24), abs=2e-3)


@pytest.mark.parametrize("fps", [7, 24, 60])
def test_looking_ahead_stops_a_ball_exactly_at_the_wall(fps):
    text = """
        thread Rolling:
            do for ever:
                drift((2.3, 0, 0))
        thread Stopping:
            while position.x < 3:
                wait for check
                next.position.x = min(next.position.x, 3)
                wait for tick
            block step for ever
    """
    motion = run(text, 2, fps)
    assert positions(motion)[:, 0, 0].max() == positions(motion)[-1, 0, 0] == 3
    assert not velocities(motion)[-1].any()


@pytest.mark.parametrize(("event", "runs_meanwhile"), [("step", True), ("tick", False)])
def test_a_blocked_step_holds_the_body_and_a_blocked_tick_everything(event, runs_meanwhile):
    text = f"""
        actor:
            velocity = (24, 0, 0)
            ticks = 0
        behavior Counting:
            ticks += 1
        thread Timer:
            wait 0.5 s
            request rang
        thread Holding:
            wait 0.25 s
            block {event} for 0.25 s
    """
    motion = run(text, 1)
    assert positions(motion)[[6, 12, 23], 0, 0] == pytest.approx([6, 6, 17])
    assert motion.attribute("ticks", 24)[0] == (23 if runs_meanwhile else 17)
    assert fired(motion) == [(13 if runs_meanwhile else 19, "rang")]


@pytest.mark.parametrize("owner", ["Bird", "world"])
def test_blocking_an_action_equals_never_having_written_it(owner):
    flock = """
        actor Bird
        populate 20 Bird, spacing 1
        behavior Flying:
            separate(radius=1)
            {}
    """
    blocking = f"\n        thread Apart for {owner}:\n            block cohere for ever"
    without, blocked, free = (
        positions(run(text, 1))
        for text in (
            flock.format(""),
            flock.format("cohere(9)") + blocking,
            flock.format("cohere(9)"),
        )
    )
    assert np.array_equal(blocked, without)
    assert np.abs(free - without).max() > 0.5


def test_a_hard_rule_can_be_blocked_and_an_action_awaited():
    text = """
        behavior Jumping:
            if frame == 3 or frame == 20:
                teleport((frame, 0, 0))
        thread Holding:
            block teleport for 0.5 s
            wait for teleport
            request noticed
    """
    motion = run(text, 1)
    assert positions(motion)[[10, 23], 0, 0].tolist() == [0, 20]
    assert fired(motion, "noticed") == [(20, "noticed")]


def test_a_name_that_a_thread_requests_is_no_longer_the_actions():
    text = """
        thread Rocket:
            request launch
        thread Watching:
            loop:
                wait for launch
                request seen
        thread Flying:
            launch()
    """
    assert fired(run(text, 1)) == [(1, "launch"), (1, "seen")]


def test_an_action_after_the_check_is_for_the_next_tick():
    text = """
        thread Late:
            wait for check
            drift((24, 0, 0))
    """
    assert positions(run(text, 0.2))[:4, 0, 0] == pytest.approx([0, 0, 1, 1])


@pytest.mark.parametrize(("extra", "speed"), [("", 20), ("max_speed = 5", 5)])
def test_limits_bind_only_an_actor_that_steers_or_sets_one(extra, speed):
    text = f"""
        actor:
            velocity = (20, 0, 0)
            {extra}
        thread Idle:
            wait for ever
    """
    assert norm(velocities(run(text, 4))[-1, 0]) == pytest.approx(speed)


def test_a_rolling_ball_does_not_slip():
    text = """
        actor:
            radius = 0.5
        behavior Rolling:
            drift((0, 1, 0))
            roll()
    """
    motion = run(text, 3)
    angle = positions(motion)[:, 0, 1] / 0.5
    assert axes(motion, (0, 0, 1))[:, 0] == pytest.approx(
        np.c_[0 * angle, np.sin(angle), np.cos(angle)]
    )
