import numpy as np
import pytest

from runs import axes, fired, norm, positions, run

T = np.arange(120) / 24


def course(command, seconds=5):
    text = f"actor A:\n    heading = (1, 0, 0)\npopulate 1 A\nscript S:\n    {command}"
    return positions(run(text, seconds))[:, 0]


def upto(duration):
    return np.minimum(T, duration)


def test_uniform_motion():
    t = upto(2.3)
    assert course("uniform(3, 2.3, (0, 3, 4))") == pytest.approx(np.c_[0 * t, 1.8 * t, 2.4 * t])


def test_uniformly_varied_motion():
    t = upto(4)
    assert course("varied(5, -2, 4)") == pytest.approx(np.c_[5 * t - t**2, 0 * t, 0 * t])


@pytest.mark.parametrize("sign", [1, -1])
def test_circular_motion_sets_out_along_the_heading(sign):
    angle = np.radians(200) * upto(2.7)
    expected = np.c_[2 * np.sin(angle), sign * 2 * (1 - np.cos(angle)), 0 * angle]
    assert course(f"circular(2, {sign * 200}, turns=1.5)") == pytest.approx(expected)


def test_a_launch_ends_where_it_lands():
    along, up = 20 * np.cos(np.radians(80)), 20 * np.sin(np.radians(80))
    t = upto(2 * up / 9)
    expected = np.c_[0 * t, along * t, up * t - 4.5 * t**2]
    assert course("launch(20, 80, turn=90, gravity=9)") == pytest.approx(expected, abs=1e-9)


def test_the_papers_composition_lifts_and_spins_for_as_long_as_its_spiral_lasts():
    text = """
        actor A:
            heading = (1, 0, 0)
            turn_rate = 0
        populate 1 A
        script S:
            together:
                spiral(radius=20, final=2, step=-12, rate=360)
                position.z += 1
                orientation.z += 8
    """
    motion, t = run(text), upto(1.5)
    radius, angle = 20 - 12 * t, 2 * np.pi * t
    expected = np.c_[radius * np.sin(angle), 20 - radius * np.cos(angle), 24 * t]
    assert positions(motion)[:, 0] == pytest.approx(expected, abs=1e-9)
    turned = np.radians(8 * 24 * t)
    assert axes(motion)[:, 0] == pytest.approx(np.c_[np.cos(turned), np.sin(turned), 0 * t])


def test_a_primitive_takes_its_values_once_and_afresh_on_each_pass():
    track = course("loop:\n        uniform(random(1, 9), 1 s, (1, 0, 0))", 3.1)
    speeds = np.diff(track[:73, 0]).reshape(3, 24) * 24
    assert np.ptp(speeds, axis=1).max() < 1e-9
    assert len(set(speeds[:, 0].round(6))) == 3


def test_a_blocked_primitive_waits_and_then_finishes():
    pause = "uniform(1, 1 s)\nthread T:\n    wait 0.5 s\n    block uniform for 1 s"
    assert course(pause)[[12, 36, 48, 60], 0] == pytest.approx([0.5, 0.5, 1, 1])


def test_each_command_takes_a_tick_and_control_takes_none():
    text = """
        script First:
            let step = 1
            repeat 2 times:
                position.x += step
                if position.x > 1:
                    position.y += step
            jump to Second
        script Second:
            together:
                position.x = 9
                position.y = 9
    """
    motion = run(text, 0.25)
    assert positions(motion)[:, 0, :2].tolist() == [[0, 0], [1, 0], [2, 0], [2, 1], [9, 9], [9, 9]]
    assert [motion.states(frame)[0] for frame in (1, 4, 5)] == ["First", "First", "Second"]


def test_a_loop_that_only_tests_goes_round_once_a_tick():
    text = """
        script Waiting:
            let passes = 0
            loop:
                passes += 1
                if frame == 10:
                    position.x = passes
    """
    assert positions(run(text, 1))[-1, 0, 0] == 10


def test_an_actor_starts_in_the_first_script_of_its_nearest_class():
    text = """
        actor Bird
        actor Hawk(Bird)
        actor Wren(Bird)
        populate 1 Hawk
        populate 1 Wren
        script Fly for Bird:
        script Perch for Bird:
        script Hunt for Hawk:
    """
    assert run(text, 0.1).states(2) == ("Hunt", "Fly")


def constrained(constraints, others, seconds=8):
    text = f"""
actor A:
    velocity = (0, 2, 0)
actor B
actor C
populate 1 A
{others}
script S for A:
    constraints:
        {constraints.replace(";", chr(10) + " " * 8)}
"""
    return run(text, seconds)


def test_seek_heads_for_the_centre_of_a_whole_class_at_the_actors_own_speed():
    others = "populate 1 B at (8, 3, 0)\npopulate 1 B at (8, -3, 0), named Far"
    motion = constrained("head_for(B)", others)
    assert motion.velocities(24)[0] == pytest.approx([2, 0, 0])
    assert motion.positions(192)[0] == pytest.approx([8, 0, 0], abs=1e-3)


@pytest.mark.parametrize("start", [9, 1])
def test_approach_settles_at_its_distance_from_either_side(start):
    track = positions(constrained("approach(B, 3)", f"populate 1 B at ({start}, 0, 0)"))
    gaps = norm(track[:, 0] - track[:, 1])
    assert gaps[-1] == pytest.approx(3, abs=1e-3)
    assert (np.diff(gaps) * np.sign(3 - start) >= -1e-9).all()


def test_priorities_weigh_the_directions():
    others = "populate 1 B at (900, 0, 0)\npopulate 1 C at (0, -900, 0)"
    motion = constrained("head_for(B, priority=40);head_for(C, priority=30)", others, 0.1)
    assert motion.velocities(2)[0] == pytest.approx([1.6, -1.2, 0])


def test_keeping_away_wins_before_a_touch_even_dead_in_line():
    others = "populate 1 B at (0, 10, 0)\npopulate 1 C at (0, 5, 0)"
    track = positions(
        constrained("head_for(B, priority=30);keep_away(C, 2, priority=20)", others, 12)
    )
    assert norm(track[:, 0] - track[:, 2]).min() > 1.2
    assert norm(track[-1, 0] - track[-1, 1]) < 0.01


def test_a_script_can_sync_like_any_thread():
    text = """
        script S:
            wait for cue go
            request started
        set:
            cue("go", 0.5 s)
    """
    assert fired(run(text, 1), "started") == [(13, "started")]


def test_a_walker_can_hop_and_lands_on_its_ground():
    text = """
        actor A:
            ground = Floor
        populate 1 A on Floor
        script S:
            launch(4, 90, gravity=8)
        set:
            Floor = plane(size=9)
    """
    height = positions(run(text, 1.5))[:, 0, 2]
    assert (height.max(), height[-1]) == pytest.approx((height[0] + 1, height[0]))
