import numpy as np
import pytest

from runs import positions, run, velocities

REGIONS = """
    actor:
        result = -1
    machine M, parallel:
        output x
        x = 100
        integrate x {rule}
        state Silent, priority 9
        state A:
            x = when(2, frame < 5)
        state B, priority 3:
            state Deep:
                x = when(7, frame < 5)
        state C, priority 1:
            x = when(-3, frame < 5)
        then:
            result = x
"""


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("by choice", 2),
        ("by priority", 7),
        ("by mean", 2),
        ("by sum", 6),
        ("by min", -3),
        ("by max", 7),
        ("= default(Silent.x, A.x * B.x)", 14),
    ],
)
def test_an_output_is_integrated_from_the_children_that_give_one(rule, expected):
    motion = run(REGIONS.format(rule=rule), 0.3)
    assert [motion.attribute("result", frame)[0] for frame in (3, 7)] == pytest.approx(
        [expected, 100]
    )


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("sum", (2, 6, 0)),
        ("mean", (1, 3, 0)),
        ("choice", (2, 0, 0)),
        ("priority", (0, 6, 0)),
        ("min", (2, 0, 0)),
        ("max", (0, 6, 0)),
    ],
)
def test_motion_is_integrated_too_and_leaves_other_behaviors_alone(rule, expected):
    text = f"""
        machine M, parallel:
            integrate motion by {rule}
            state Idle, priority 5
            state A:
                drift((2, 0, 0))
            state B, priority 1:
                drift((0, 6, 0))
        behavior Rising:
            drift((0, 0, 1))
    """
    assert run(text, 0.2).velocities(3)[0] == pytest.approx(np.add(expected, (0, 0, 1)))


def test_an_output_is_absent_while_its_state_is_idle_or_suspended():
    text = """
        actor:
            seen = 0
        machine M:
            output x
            state Before:
                go to Giving when frame == 3 or frame == 7
            state Giving:
                x = 5
                go to Before when frame == 5, suspend
            then:
                seen = default(Giving.x, 0)
    """
    motion = run(text, 0.4)
    assert [motion.attribute("seen", frame)[0] for frame in range(2, 10)] == [
        0,
        0,
        5,
        5,
        0,
        0,
        5,
        5,
    ]


def test_one_machine_serves_as_two_parts_with_inputs_controls_and_variables_of_their_own():
    text = """
        actor A:
            result = (0, 0, 0)
        populate 2 A
        machine Summing:
            input step = 1
            control gain = 1, min 0, max 10
            output total
            var sum = 0
            sum += gain * step
            total = sum
        machine M for A, parallel:
            output total
            integrate total by sum
            run Summing(step = frame * serial), as Left
            run Summing(gain = 2), as Right
            then:
                result = (Left.total, Right.total, total)
        thread Tuning for A:
            wait until frame == 4
            Right.gain = 99 + serial
    """
    assert run(text, 0.25).attribute("result", 5).tolist() == [[0, 16, 16], [10, 16, 26]]


def test_a_states_signal_restarts_after_an_abort_and_pauses_under_a_suspension():
    text = """
        actor:
            seen = 0
        machine M:
            state A:
                signal ticks = counter(true)
                seen = ticks
                go to B when frame == 3, suspend
                go to B when frame == 7
            state B:
                go to A when frame == 5 or frame == 9
    """
    # As in an interval, the tick that ends the state is still inside it for its signals.
    motion = run(text, 0.5)
    assert [motion.attribute("seen", x)[0] for x in range(2, 12)] == [1, 2, 2, 2, 4, 5, 5, 5, 1, 2]


def test_a_slow_machine_decides_at_ten_hertz_and_its_outputs_and_steering_hold():
    text = """
        actor:
            counts = (0, 0, 0)
        machine M, every 0.1 s:
            output command
            state A:
                command = frame
                counts += (1, 0, dt)
                drift((frame, 0, 0))
            then:
                counts.y += 1
                drift((0, command, 0))
    """
    motion = run(text, 1.02, fps=50)
    assert motion.attribute("counts", 51)[0] == pytest.approx([10, 50, 1])
    expected = np.repeat(np.arange(1, 50, 5), 5)
    assert velocities(motion)[1:, 0, :2] == pytest.approx(np.c_[expected, expected])


def test_a_slow_machine_misses_no_event_between_its_steps():
    text = """
        machine M, every 0.5 s:
            state A:
                go to B on one
            state B:
                go to C on two
            state C:
                drift((24, 0, 0))
        thread T:
            wait 0.1 s
            request one
            wait 0.1 s
            request two
    """
    assert positions(run(text, 1))[-1, 0, 0] == pytest.approx(11)
