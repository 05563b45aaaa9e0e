import gc
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import behavior_addon as behavior
from runs import positions, run, timeline

BUSY = """
    param count = 30
    actor A:
        tired = 0
        pace = random(1, 2)
    populate count A inside Pen
    behavior B:
        tired += random() * dt
        separate(1)
        align(3, 200)
        wander(speed=pace)
        follow_path(Road, weight=0.3)
        avoid(Ball, priority=1)
        wrap(Pen)
    set:
        timing(seconds=5, tick_rate={rate})
        Pen = box(size=8)
        Road = curve((0, 0, 0), (3, 0, 0), (0, 3, 1), closed=true)
        Ball = sphere(size=2)
        travel(Ball, Road)
"""


def state(poses):
    arrays = (poses.position, poses.rotation, poses.velocity, *poses.attributes.values())
    return [np.ascontiguousarray(array).tobytes() for array in arrays]


@pytest.mark.parametrize("rate", [0, 10, 50])
def test_restoring_and_replaying_equals_a_straight_run(rate):
    straight, seeking = (
        timeline(BUSY.format(rate=rate)),
        timeline(BUSY.format(rate=rate), budget=200_000),
    )
    expected = {frame: state(straight.poses(frame)) for frame in range(1, 121)}
    for frame in (120, 3, 77, 76, 75, 119, 1, 64, 65, 33):
        assert state(seeking.poses(frame)) == expected[frame]
        assert seeking.size_in_bytes <= 200_000
    assert seeking.ticks_run > straight.ticks_run


def test_seeking_back_replays_from_a_checkpoint_and_not_from_the_start():
    seeking = timeline(BUSY.format(rate=0), budget=500_000)
    seeking.poses(120)
    assert 34 not in seeking.cached_frames
    seeking.poses(34)
    assert 0 < seeking.ticks_run - 119 < 16


def test_cached_frames_cost_no_ticks_and_frames_outside_the_shot_hold_its_ends():
    cached = timeline(BUSY.format(rate=0))
    assert cached.poses(500) is cached.poses(120)
    assert cached.poses(-5) is cached.poses(1)
    assert (cached.ticks_run, cached.cached_frames) == (119, list(range(1, 121)))


def test_a_tick_leaves_nothing_for_the_garbage_collector():
    running = timeline(BUSY.format(rate=0))
    running.poses(3)
    gc.collect()
    gc.disable()
    try:
        running.poses(10)
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_frames_between_ticks_are_interpolated():
    text = "actor A\npopulate 1 A\nbehavior B:\n    move((6, 0, 0))\nset:\n    timing(tick_rate=8)"
    assert_allclose(np.diff(positions(run(text, 1))[:, 0, 0]), 0.25)


def test_two_processes_agree_bit_for_bit():
    code = "import behavior_addon as b; print(b.simulate('flock').positions(30).tobytes().hex())"
    other = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout.strip() == behavior.simulate("flock").positions(30).tobytes().hex()


LONERS = """
    param count = 5
    actor A:
        {attribute}
        pace = random(1, {most})
    populate count A inside Pen, spacing 1, variation 0.3
    behavior B:
        {line}
        wander(speed=pace)
    set:
        Pen = box(size=9)
"""


def loners(attribute="", line="", most=2, **options):
    return run(LONERS.format(attribute=attribute, line=line, most=most), 2, **options)


def test_adding_actors_or_lines_rerolls_nothing():
    before = positions(loners())
    assert_array_equal(positions(loners(params={"count": 15}))[:, :5], before)
    assert_array_equal(positions(loners("mood = random()", "mood = random() + noise()")), before)


def test_tuning_a_range_keeps_each_actors_place_in_it():
    narrow, wide = (loners(most=most).attribute("pace", 1) for most in (2, 3))
    assert_allclose(wide - 1, 2 * (narrow - 1))


def test_another_seed_gives_another_take():
    assert np.abs(positions(loners(seed=2)) - positions(loners())).min() > 0


def test_the_order_of_populations_does_not_change_what_actors_see():
    lines = ["populate 1 A at (0, 0, 0), named P", "populate 1 A at (5, 1, 0), named Q"]
    texts = [
        "\n".join(["actor A", *lines[::step], "behavior B:\n    pursue(A)"]) for step in (1, -1)
    ]
    assert_array_equal(positions(run(texts[0], 1)), positions(run(texts[1], 1))[:, ::-1])
