"""Queues along curves."""

import numpy as np

from runs import axes, closest, degrees_between, norm, positions, run


def queueing(seconds, count=8, service=1e9, lines="curve((-3, 0, 0), (0, 0, 0))", more=""):
    text = f"""
        actor Walker:
            planar = true
            radius = 0.2
            max_speed = 1.3
            ahead = -1
            served = 0
        populate {count} Walker inside Hall, spacing 0.6
        {more}
        behavior Wait:
            give_way()
            queue_along(Line, spacing=0.7)
            ahead = default(place_in_queue, -1)
            if at_front:
                served += dt
            if served > {service}:
                eliminate
        set:
            Hall = plane(at=(-7, 2, 0), size=4)
            Left = curve((-3, 2, 0), (0, 2, 0))
            Right = curve((-3, 0, 0), (0, 0, 0))
            Line = {lines}
        """
    motion = run(text, seconds)
    return motion, np.array([motion.attribute("ahead", frame) for frame in motion.frames])


def test_a_queue_stands_spaced_from_the_curves_end_and_outgrows_it():
    motion, ahead = queueing(16)
    order = ahead[-1].argsort()
    assert ahead[-1][order].tolist() == list(range(8))
    assert norm(motion.positions(384)[order, :2] - np.outer(range(8), (-0.7, 0))).max() < 0.05
    assert degrees_between(axes(motion)[-1], (1, 0, 0)).max() < 2
    assert closest(positions(motion)) > 0.36
    assert (motion.attribute("served", 384) > 0).tolist() == (ahead[-1] == 0).tolist()


def test_they_are_served_in_the_order_that_they_came_and_one_far_off_holds_up_nobody():
    motion, ahead = queueing(24, 5, 1, more="populate 1 Walker at (-500, 0, 0), named Late")
    present = np.array([motion.present(frame) for frame in motion.frames])
    assert present[-1].tolist() == [False] * 5 + [True]
    joined, left = (ahead >= 0).argmax(axis=0)[:5], present.argmin(axis=0)[:5]
    assert (joined.argsort() == left.argsort()).all()
    assert (np.diff(ahead, axis=0)[ahead[:-1] >= 0] <= 0).all()


def test_several_curves_share_the_crowd():
    motion, ahead = queueing(14, lines="group(Left, Right)")
    assert (ahead[-1] >= 0).all()
    assert 3 <= (motion.positions(336)[:, 1] > 1).sum() <= 5
