"""Checks after RiMEA, the IMO's guidelines and Weidmann."""

import numpy as np
import pytest

import behavior_addon as behavior
from crowds import sets as s
from runs import norm, positions

_VARIED = s.WALKER.replace("1.33", "1.34 * random(0.85, 1.15)")


def test_one_walker_covers_40_m_in_26_to_34_s():
    walls = s.prop(s.fence((-2, -1), (44, -1)), s.fence((-2, 1), (44, 1)))
    text = """
        populate 1 Walker at (0, 0, 0), facing (1, 0, 0)
        behavior Go:
            walk_to((43, 0, 0), Walls)
            give_way()
            keep_out(Walls)
        """
    assert 26 < (s.walked(text, 35, Walls=walls)[:, 0, 0] > 40).argmax() / 24 < 34


def test_twenty_round_a_corner_and_none_crosses_a_wall():
    walls = np.concatenate([s.fence((10, 12), (10, 2), (0, 2), (0, 0), (12, 0), (12, 12))])
    text = """
        populate 20 Walker inside Start, spacing 0.45, facing (1, 0, 0)
        behavior Go:
            walk_into(End, Walls)
            give_way()
            keep_out(Walls)
            if position.y > 12:
                seek(position + (0, 1, 0))
        """
    start, end = s.prop(s.slab((0.2, 6), (0.2, 1.8))), s.prop(s.slab((8, 14), (20, 24)))
    places = s.walked(text, 32, base=_VARIED, Walls=s.prop(walls), Start=start, End=end)
    assert (places[-1, :, 1] > 12).all()
    assert s.crossings(places, walls) == 0
    assert s.closest(places) > 0.9 * 0.4


@pytest.mark.parametrize("seed", [1, 2])
def test_the_evacuation_empties_at_0_9_to_1_33_people_a_second(seed):
    motion = behavior.simulate("evacuation", seed=seed)
    out = (positions(motion)[..., 0] > 0.2).argmax(axis=0) / 24
    assert sum(each.event == "eliminate" for each in motion.events()) == 100
    assert 0.9 < 100 / out.max() < 1.33


def corridor_speed(density, width, seed=1):
    """In the middle 8 m of a column 60 m long, from random starts, after it has settled."""
    text = f"""
        populate {60 * width * density} Walker inside Start, spacing 0.41, facing (1, 0, 0)
        behavior Go:
            seek(position + (1, 0, 0))
            give_way()
            keep_out(Walls)
        """
    walls = s.prop(s.fence((-40, 0), (90, 0)), s.fence((-40, width), (90, width)))
    start = s.prop(s.slab((-30, 30), (0.2, width - 0.2)))
    x = s.walked(text, 14, base=_VARIED, seed=seed, Walls=walls, Start=start)[144:, :, 0]
    middle = (np.abs(x - np.median(x, axis=1, keepdims=True) + 5) < 8)[1:]
    return 24 * np.diff(x, axis=0)[middle].mean(), middle.sum(axis=1).mean() / 16 / width


@pytest.mark.parametrize("width", [2, 4])
@pytest.mark.parametrize(("density", "weidmann"), [(1, 1.06), (2, 0.61), (3, 0.33)])
def test_speed_in_a_corridor_follows_weidmann(density, weidmann, width):
    speed, found = corridor_speed(density, width)
    assert found == pytest.approx(density, rel=0.2)
    assert speed == pytest.approx(weidmann, abs=0.2)


def test_a_thousand_cross_with_no_overlap_or_jitter():
    text = """
        populate 500 Walker inside West, spacing 0.5, facing (1, 0, 0), named A
        populate 500 Walker inside South, spacing 0.5, facing (0, 1, 0), named B
        behavior Go:
            seek(position + ((1, 0, 0) if home.x < -9 else (0, 1, 0)))
            give_way()
        """
    west, south = s.prop(s.slab((-44, -10), (-8, 8))), s.prop(s.slab((-8, 8), (-44, -10)))
    poses = s.frames_of(text, 75, base=_VARIED, West=west, South=south)
    places = np.array([each.position for each in poses])
    assert (np.append(places[-1, :500, 0], places[-1, 500:, 1]) > 10).mean() >= 0.99
    assert s.closest(places) > 0.9 * 0.4
    assert s.shaking(poses) < 0.002


def test_a_counterflow_forms_lanes():
    """Those who are level with a walker across the street, and near along it, go its way."""
    places = positions(behavior.simulate("counterflow", params={"count": 240}))
    eastward = places[0, :, 0] < 0

    def alike(frame):
        x, y, _ = np.moveaxis(places[frame, :, None] - places[frame], 2, 0)
        beside = (np.abs(y) < 0.25) & (np.abs(x) < 3) & (x != 0)
        return (eastward[:, None] == eastward)[beside].mean()

    mingled = norm(places[:, eastward].mean(axis=1) - places[:, ~eastward].mean(axis=1)).argmin()
    assert abs(places[mingled, eastward, 0].mean()) < 2
    assert alike(mingled) > 0.85  # at random it would be a half
    assert s.closest(places) > 0.9 * 0.4
