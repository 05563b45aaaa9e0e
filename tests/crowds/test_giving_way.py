import numpy as np

from crowds import sets as s
from runs import norm

_HERO = s.fence(
    (-0.18, -0.18), (0.18, -0.18), (0.18, 0.18), (-0.18, 0.18), (-0.18, -0.18), z=(0, 1.8)
)


def test_they_clear_a_bend_in_a_heros_path_before_he_turns():
    track = np.zeros((120, 3))
    track[:, 0], track[:, 1] = (
        np.minimum(np.arange(120) / 16, 3),
        np.maximum(np.arange(120) / 16 - 3, 0),
    )
    text = "populate 1 Walker at (3.05, 1, 0)\nbehavior Go:\n    arrive(home)\n    give_way(Hero)"
    places = s.walked(text, 5, Hero=s.prop(_HERO, track=track))[:, 0]
    assert places[48, 0] > 3.4  # by the frame on which he turns
    assert norm(places - track).min() > 0.46


def test_fifty_on_one_point_spread_out_and_come_to_rest():
    poses = s.frames_of("populate 50 Walker at (0, 0, 0)\nbehavior Go:\n    give_way()", 12)
    assert s.closest([poses[-1].position]) > 0.39
    assert norm(poses[-1].velocity).max() < 0.05


def test_a_crowd_round_one_goal_slows_to_a_shuffle_without_shaking():
    text = """
        populate 80 Walker inside Start, spacing 0.5
        behavior Go:
            walk_to((0, 0, 0))
            give_way()
        """
    poses = s.frames_of(text, 25, Start=s.prop(s.slab((-8, 8), (-8, 8))))
    assert s.closest([each.position for each in poses]) > 0.9 * 0.4
    assert norm(poses[-1].velocity).mean() < 0.1
    assert s.shaking(poses) < 0.002


def test_one_who_does_not_give_way_is_walked_round():
    text = """
        actor Statue(Walker)
        actor Visitor(Walker)
        populate 1 Statue at (4, 0, 0)
        populate 1 Visitor at (0, 0, 0), facing (1, 0, 0)
        behavior Go for Visitor:
            walk_to((8, 0, 0))
            give_way()
        """
    places = s.walked(text, 11)
    assert not np.ptp(places[:, 0], axis=0).any()
    assert s.closest(places) > 0.42
    assert norm(places[-1, 1] - (8, 0, 0)) < 0.1


def test_two_crowds_pass_through_one_door_from_both_sides():
    text = """
        populate 15 Walker inside West, spacing 0.5, named A
        populate 15 Walker inside East, spacing 0.5, named B
        behavior Go:
            walk_to((-3 * home.x, 3 * home.y, 0), Walls)
            give_way()
            keep_out(Walls)
        """
    walls = s.prop(s.fence((0, -30), (0, -0.6)), s.fence((0, 0.6), (0, 30)))
    west, east = (s.prop(s.slab(x, (-2, 2))) for x in ((-6, -2), (2, 6)))
    places = s.walked(text, 70, Walls=walls, West=west, East=east)
    assert (places[-1, :, 0] * places[0, :, 0] < 0).all()
    assert s.closest(places) > 0.9 * 0.4


def test_the_turn_rate_holds_for_a_goal_straight_behind():
    text = """
        populate 1 Walker at (0, 0, 0), facing (1, 0, 0)
        behavior Go:
            walk_to((-5, 0, 0))
            give_way()
        """
    poses = s.frames_of(text, 12)
    swings = np.abs(np.diff(s.yaws(poses), axis=0))
    assert swings.max() <= 180 / 24 + 1e-6
    assert swings.sum() < 200
    assert norm(poses[-1].position[0] - (-5, 0, 0)) < 0.05
