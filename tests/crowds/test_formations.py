"""Formations and parties."""

import numpy as np
import pytest

from crowds.sets import crossings, fence, prop, walked
from runs import closest, norm, positions, run

WALKER = """
actor Walker:
    planar = true
    radius = 0.2
    max_speed = 2
"""


def following(arguments, count=6, seconds=16):
    """The flag goes 8 m along X, turns left, and stops after 4 m more."""
    text = f"""{WALKER}populate {count} Walker inside Yard, spacing 0.5
behavior March:
    give_way()
    keep_formation(Flag, {arguments})
set:
    Yard = plane(at=(-2, 0, 0), size=3)
    Flag = box(size=0.1)
    key(Flag, 0, (0, 0, 0))
    key(Flag, 8, (8, 0, 0))
    key(Flag, 12, (8, 4, 0))
    A = box(at=(-1, 1, 0))
    B = box(at=(1, -1, 0))
    Marks = group(A, B)
"""
    return positions(run(text, seconds))[..., :2]


def apart(places, wanted):
    """The furthest that any wanted place is from an actor."""
    return norm(places[:, None] - np.array(wanted)).min(axis=0).max()


H = 0.5**0.5
SHAPES = {
    "line": [(0, y) for y in (-3, -2, -1, 1, 2, 3)],
    "column": [(-x, 0) for x in range(1, 7)],
    "wedge": [(-H * k, side * H * k) for k in (1, 2, 3) for side in (1, -1)],
    "ring": [(np.cos(k * np.pi / 3), np.sin(k * np.pi / 3)) for k in range(6)],
    "grid": [(-x, y) for x in (1, 2) for y in (-1, 0, 1)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_formation_takes_its_shape_behind_a_keyed_leader(shape):
    places = following(f'"{shape}", 1 m', seconds=8)
    assert apart(places[-4] - (188 / 24, 0), SHAPES[shape]) < 0.15
    assert closest(places) > 0.36


def test_a_column_goes_round_the_corner_where_its_leader_did():
    places = following('"column", 1 m')
    x, y = places[150:].T
    assert np.minimum(np.abs(y), np.abs(x - 8)).max() < 0.3
    assert apart(places[-1], [(8, 3), (8, 2), (8, 1), (8, 0), (7, 0), (6, 0)]) < 0.15


def test_your_own_spots_turn_with_the_leader_and_the_surplus_get_none():
    places = following("spots=Marks", 3)
    assert apart(places[-1] - (8, 4), [(-1, -1), (1, 1)]) < 0.1
    assert np.sort(places[-1, :, 0])[0] < 0


def test_a_whole_population_keeps_a_grid_on_its_way():
    text = """
        populate 9 Walker inside Yard, spacing 0.5
        behavior Go:
            give_way()
            walk_to((100, 0, 0))
            stay_together(0, "grid", 1 m)
        """
    last = walked(text, 12, pieces=["Yard = plane(size=4)"])[-1, :, :2]
    assert last[:, 0].mean() > 11
    assert apart(last - last.mean(axis=0), [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]) < 0.2


COUPLE = """
    actor Slow(Walker):
        max_speed = 1
    populate 1 Walker at (-5, 0.4, 0), facing (1, 0, 0)
    populate 1 Slow at (-5, -0.4, 0), facing (1, 0, 0)
    behavior Stroll for Walker:
        give_way()
        keep_out(Wall)
        if home.x < 0:
            walk_to((50, 0, 0), Wall)
            stay_together(spacing=0.7, walls=Wall, party=0)
        else:
            walk_to((-50, 0, 0), Wall)
    """


def assert_abreast(places):
    offset = np.abs(places[:, 0] - places[:, 1])
    assert offset[:, 0].max() < 0.15
    assert np.abs(offset[:, 1] - 0.7).max() < 0.1


def test_a_couple_takes_a_narrow_door_in_file_and_comes_together_again():
    wall = np.concatenate([fence((0, -9), (0, -0.35)), fence((0, 0.35), (0, 9))])
    places = walked(COUPLE, 15, Wall=prop(wall))
    assert_abreast(places[12:24])  # before they close in on the door
    assert_abreast(places[-24:])
    assert places[-1, :, 0].min() > 6
    assert norm(places[-1] - places[-25]) == pytest.approx([1, 1], abs=0.06)
    assert crossings(places, wall) == 0
    assert closest(places) > 0.36


def test_a_couple_lets_an_oncoming_walker_by_and_closes_again():
    text = COUPLE + "populate 1 Walker at (4, 0, 0), facing (-1, 0, 0), named Other\n"
    places = walked(text, 10, Wall=prop(fence((0, 20), (1, 20))))
    assert places[-1, 2, 0] < -6
    assert_abreast(places[-24:])
    assert closest(places) > 0.38


def test_a_couple_stands_still_at_its_goal_and_turns_back_without_wheeling():
    text = """
        populate 2 Walker inside Yard, spacing 0.6
        behavior Stroll:
            give_way()
            stay_together()
            walk_to((4, 0, 0) if time < 10 else (-9, 0, 0))
        """
    places = walked(text, 14, pieces=["Yard = plane(size=2)"])
    assert np.ptp(places[216:240], axis=0).max() < 0.01
    assert_abreast(places[-12:])
    assert np.ptp(np.sign(places[200:, 0, 1] - places[200:, 1, 1])) == 0


def test_a_grid_narrows_for_a_door_and_forms_again():
    wall = np.concatenate([fence((3, -9), (3, -0.6)), fence((3, 0.6), (3, 9))])
    text = """
        populate 4 Walker inside Yard, spacing 0.6
        behavior March:
            give_way()
            keep_out(Wall)
            keep_formation(Flag, "grid", 1.6 m, Wall)
        """
    flag = ["Flag = box(size=0.1)", "key(Flag, 0, (0, 0, 0))", "key(Flag, 11, (9, 0, 0))"]
    places = walked(
        text, 13, pieces=["Yard = plane(at=(-2, 0, 0), size=3)", *flag], Wall=prop(wall)
    )
    assert apart(places[-1, :, :2], [(x, y) for x in (7.4, 5.8) for y in (-0.8, 0.8)]) < 0.15
    assert crossings(places, wall) == 0


def test_parties_form_from_the_nearest_and_last():
    motion = run(
        f"""{WALKER}    head = -1
populate 20 Walker inside Yard, spacing 0.6
behavior Roam:
    give_way()
    wander(speed=1)
    stay_together(3)
    head = party_leader.serial
set:
    Yard = plane(size=12)
""",
        8,
    )
    head = motion.attribute("head", 3)
    assert (head == motion.attribute("head", 192)).all()
    assert sorted(np.unique(head, return_counts=True)[1]) == [2] + [3] * 6
    first, last = (norm(x - x[head.astype(int)]) for x in map(motion.positions, (1, 192)))
    assert first.mean() < 2.5
    assert last.max() < 2
