"""The `traffic` preset as a whole. BEHAVIOR_LONG_TESTS=1 adds the full runs, of a minute each."""

import os
from dataclasses import replace

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from behavior_addon.model.expressions import Number
from driving.road_measures import Tracks, lamps_passed
from runs import axes, fault, run


def assert_is_safe(motion, tracks):
    assert tracks.least_gap() > 0
    for points in (tracks.nose, tracks.place):
        lamps = lamps_passed(motion, points, tracks.heading)
        assert lamps.count("green") > 10
        assert "red" not in lamps


def test_the_default_take_is_safe_and_shows_overtaking_and_an_ambulance():
    motion = behavior.simulate("traffic")
    tracks = Tracks.of(motion)
    assert_is_safe(motion, tracks)
    assert motion.breaches() == []
    assert np.median(tracks.covered) > 100
    assert tracks.covered[tracks.length == 4].min() > 20  # vans stop to unload
    assert {"Alongside", "PullingOver", "Stopped", "Limited"} <= {x.event for x in motion.events()}


@pytest.mark.skipif(not os.environ.get("BEHAVIOR_LONG_TESTS"), reason="set BEHAVIOR_LONG_TESTS=1")
@pytest.mark.parametrize("seed", range(1, 6))
def test_sixty_cars_keep_moving_safely_for_5000_frames(seed):
    motion = behavior.simulate("traffic", frames=(1, 5000), seed=seed, params={"count": 60})
    tracks = Tracks.of(motion)
    assert_is_safe(motion, tracks)
    assert tracks.covered.min() > 300
    assert tracks.longest_wait() < 60


@pytest.mark.parametrize(("turn", "place", "gap"), [(1, 4.5, 0.5), (1j, 3, 0.1), (1j, 2.8, -0.1)])
def test_the_measure_of_touching_goes_by_oriented_boxes(turn, place, gap):
    pair = Tracks(
        np.array([[0, place + 0j]]), np.array([[1, turn]]), np.full(2, 4), np.full(2, 1.8), 1
    )
    assert pair.least_gap() == pytest.approx(gap)
    assert replace(
        pair, place=pair.place * 1j, heading=pair.heading * 1j
    ).least_gap() == pytest.approx(gap)


def test_the_town_grows_with_its_count():
    def street_each(count):
        shot = shot_of("traffic", Options(params={"count": Number(count)}))
        lines = [shot.props[at] for at in shot.names["roads"].props]
        closed = [np.concatenate([x.line, x.line[: x.closed]]) for x in lines]
        return sum(np.abs(np.diff(line, axis=0)).sum() for line in closed) / count

    assert [street_each(count) for count in (30, 50, 130)] == pytest.approx([26] * 3)


def test_one_actor_stands_at_each_member_of_a_group():
    text = """
        actor A
        populate {} A at Both
        set:
            Post = curve((5, 0, 0), (5, 9, 0))
            Crate = box(at=(0, 7, 0))
            Both = group(Post, Crate)
    """
    motion = run(text.format(1), seconds=0.1)
    assert motion.positions(1).tolist() == [[5, 0, 0], [0, 7, 0]]
    assert axes(motion)[0] == pytest.approx(np.array([(0, 1, 0), (0, -1, 0)]))
    assert "Make the count 1" in fault(text.format(2)).message


def test_traffic_scrubs():
    timeline = Timeline(Program(shot_of("traffic", Options())), budget=1_000_000)
    first = timeline.poses(100).position.copy()
    timeline.poses(3)
    for frame in range(4, 70):
        timeline.poses(frame)
    ticks = timeline.ticks_run
    assert np.array_equal(timeline.poses(100).position, first)
    assert timeline.ticks_run > ticks


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("B = box()\n    town(B)", "was given no curves"),
        ("C = curve((0, 0, 0), (90, 9, 0))\n    town(C)", "street_grid"),
        ("C = curve((0, 0, 0), (1, 0, 0))\n    lanes_of(C)", "too short"),
    ],
)
def test_a_town_word_says_what_it_needs(lines, says):
    problem = fault(f"set:\n    {lines}")
    assert says in problem.message
    assert problem.origin.line == 4
