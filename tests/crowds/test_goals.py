import numpy as np

from crowds import sets as s
from runs import norm

_U = s.fence((1, 1), (2, 1), (2, -1), (1, -1))


def test_a_goal_inside_a_solid_is_approached_round_a_wall():
    text = """
        populate 1 Walker at (0, 0, 0), facing (1, 0, 0)
        behavior Go:
            walk_to((5, 0, 0), Walls)
            keep_out(Walls)
        """
    solid = s.fence((4, -1.5), (7, -1.5), (7, 1.5), (4, 1.5), (4, -1.5))
    assert s.walked(text, 7, Walls=s.prop(_U, solid))[-1, 0, 0] > 3.5


def test_a_few_round_a_small_goal_come_to_rest():
    text = """
        populate 5 Walker inside Start, spacing 0.6
        behavior Go:
            walk_into(Goal)
            give_way()
        """
    pieces = ["Start = plane(size=3)", "Goal = plane(at=(3, 0, 0), size=0.3)"]
    poses = s.frames_of(text, 13, pieces=pieces)
    assert norm(poses[-1].position - (3, 0, 0)).max() < 1.5
    assert norm(poses[-1].velocity).max() < 0.1


def test_a_flyer_that_gives_way_faces_its_course():
    text = """
        actor Walker:
            max_speed = 2
        populate 1 Walker at (0, 0, 0), facing (1, 0, 0)
        behavior Go:
            seek((0, 50, 0))
            give_way()
        """
    assert 80 < np.ptp(s.yaws(s.frames_of(text, 3, base=""))) < 110
