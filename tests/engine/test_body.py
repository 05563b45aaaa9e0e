import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from runs import axes, closest, degrees_between, norm, positions, run, velocities


def lone(attributes, lines, props="", **options):
    body = "".join(f"    {line}\n" for line in attributes.split("; "))
    block = "".join(f"    {line}\n" for line in lines.split("; "))
    return run(
        f"actor A:\n{body}populate 1 A at (0, 0, 0), facing (1, 0, 0)\n"
        f"behavior B:\n{block}set:\n    {props}\n",
        **options,
    )


def test_speed_acceleration_and_turn_rate_keep_to_their_limits():
    motion = run("""
        actor A:
            max_speed = 4
            max_acceleration = 6
            turn_rate = 70
        populate 30 A
        behavior B:
            seek(100 * (noise(2, 1), noise(2, 2), noise(2, 3)), weight=50)
            wander()
    """)
    velocity, heading = velocities(motion), axes(motion)
    assert 3.5 < norm(velocity).max() < 4 + 1e-9
    assert 5.5 < norm(np.diff(velocity, axis=0)).max() * 24 < 6 + 1e-9
    assert 69 < degrees_between(heading[1:], heading[:-1]).max() * 24 < 70 + 1e-6
    assert degrees_between(heading, velocity)[norm(velocity) > 1e-6].max() < 1e-5


@pytest.mark.parametrize("planar", ["true", "false"])
@pytest.mark.parametrize("start", [0, 3])
def test_m3_a_goal_straight_behind_is_reached_within_the_turn_limit_and_without_spin(planar, start):
    attributes = f"planar = {planar}; turn_rate = 90 deg/s; velocity = ({start}, 0, 0)"
    motion = lone(attributes, "arrive((-6, 0, 0))", seconds=20)
    turns = degrees_between(axes(motion)[1:], axes(motion)[:-1])[:, 0]
    assert turns.max() * 24 < 90 + 1e-6
    assert turns.sum() < 260
    assert turns[-120:].sum() < 0.5
    assert norm(positions(motion)[-120:] - (-6, 0, 0)).max() < 0.01


def test_a_heavy_weight_does_not_shake_on_arrival():
    motion = lone("planar = true", "arrive((4, 1, 0), weight=100)", seconds=14)
    assert norm(velocities(motion)[-48:]).max() < 0.005


def test_a_body_that_may_not_stop_turns_round_for_a_goal_dead_astern():
    motion = lone("min_speed = 2; velocity = (3, 0, 0)", "seek((-50, 0, 0))")
    assert norm(velocities(motion)).min() > 2 - 1e-9
    assert motion.velocities(120)[0, 0] < -2.9


FLOCK = """
    param count = 3
    actor A
    populate count A at (0, 0, 0)
    {more}
    behavior B:
        separate(among=A)
        align(among=A)
        cohere(among=A)
        avoid_collisions(A)
        flee(nearest(A))
        follow_leader(A)
        wander()
"""


@pytest.mark.parametrize("count", [0, 1, 3, 50])
@pytest.mark.parametrize("more", ["", "populate 1 A at (1e6, 0, 0), named Far"])
def test_m4_few_stacked_or_far_actors_give_finite_motion_in_little_memory(count, more):
    tracemalloc.start()
    motion = run(FLOCK.format(more=more), 2, params={"count": count})
    track, peak = positions(motion), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert track.shape == (48, count + bool(more), 3)
    assert np.isfinite(track).all()
    assert np.isfinite(axes(motion)).all()
    assert peak < 10e6
    if count > 1:
        assert closest(track[-1]) > 0.05


@pytest.mark.parametrize("side", [1, -1])
def test_a_body_banks_into_a_turn_and_rights_itself(side):
    motion = lone("banking = 1; velocity = (3, 0, 0)", f"seek((0, {side * 1000}, 0))")
    up = axes(motion, (0, 0, 1))[:, 0]
    assert up[6, 1] * side > 0.2
    assert degrees_between(up[-1], (0, 0, 1)) < 0.1


def test_a_vertical_loop_never_flips_the_body():
    motion = lone("banking = 0", "move((3 * cos(90 * time), 0, 3 * sin(90 * time)))", seconds=8)
    up = axes(motion, (0, 0, 1))[:, 0]
    assert degrees_between(up[1:], up[:-1]).max() < 5
    assert up[:, 2].min() < -0.99


def test_a_set_position_beats_a_set_velocity_which_beats_force():
    steer, move, place = "seek((9, 0, 0))", "move((0, 2, 0))", "place((0, 0, time))"
    assert_allclose(lone("radius = 1", f"{move}; {steer}").positions(25)[0], (0, 2, 0), atol=1e-9)
    assert_allclose(lone("radius = 1", f"{place}; {move}").positions(26)[0], (0, 0, 1), atol=1e-9)


def test_limit_lasts_one_tick_and_slows_the_body_no_faster_than_it_can_brake():
    lines = "limit(max_speed=9 if time < 2 else max_speed); forward()"
    speed = norm(velocities(lone("max_speed = 2; max_acceleration = 12", lines)))[:, 0]
    assert (speed.max(), speed[-1]) == pytest.approx((9, 2), abs=0.1)
    assert np.abs(np.diff(speed)).max() * 24 < 12 + 1e-9


def test_a_body_whose_limits_all_fall_to_nothing_stops():
    lines = (
        "limit(max_speed=3 if time < 1 else 0, max_acceleration=6 if time < 1 else 0); forward()"
    )
    motion = lone("radius = 1", lines)
    assert (motion.velocities(24)[0, 0] > 2, motion.velocities(48).any()) == (True, False)


def test_wrapping_brings_an_actor_in_at_the_opposite_side():
    x = positions(lone("radius = 1", "move((3, 0, 0)); wrap(Pen)", "Pen = box(size=4)"))[:, 0, 0]
    assert np.abs(x).max() <= 2
    assert set(np.diff(x).round(9)) == {0.125, 0.125 - 4}


def test_frames_between_ticks_never_show_an_actor_midway_through_a_wrap():
    props = "Pen = box(size=4)\n    timing(tick_rate=7)"
    x = positions(lone("radius = 1", "move((3, 0, 0)); wrap(Pen)", props))[:, 0, 0]
    assert set(np.diff(x[8:]).round(5)) == {0.125, 0.125 - 4}


def test_a_walker_keeps_to_the_ground_and_tilts_with_it():
    props = "Hill = sphere(at=(0, 0, -20), size=40)"
    motion = lone("ground = Hill; max_speed = 2", "forward()", props)
    outward = positions(motion)[:, 0] - (0, 0, -20)
    assert np.abs(norm(outward) - 20).max() < 0.35
    assert outward[-1, 2] < 18.5
    assert degrees_between(axes(motion, (0, 0, 1))[-1, 0], outward[-1]) < 10
    assert motion.velocities(120)[0, 2] < -0.5


@pytest.mark.parametrize("fps", [23.976, 60])
def test_motion_in_metres_a_second_does_not_depend_on_the_frame_rate(fps):
    ends = [
        lone("velocity = (3, 0, 0)", "wander()", fps=rate, seconds=4.2).positions(
            1 + round(4 * rate)
        )
        for rate in (24, fps)
    ]
    assert norm(ends[0] - ends[1]) < 0.03 * norm(ends[0])
