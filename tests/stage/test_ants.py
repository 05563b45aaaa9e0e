"""The ants scene: its trails, its food, and what happens when two ants meet."""

import re
from functools import cache

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.model.expressions import Number
from behavior_addon.stage import shapes
from behavior_addon.stage.insects import ant
from runs import closest, degrees_between, norm, positions, velocities

COUNT = 50


@cache
def colony(pheromone):
    """(frames, ants): where they are, and whether they are laden; and the whole simulation."""
    params = {"count": COUNT, "pheromone": pheromone}
    motion = behavior.simulate("ants", frames=(1, 420), params=params)
    laden = np.array([motion.attribute("laden", frame)[:COUNT] for frame in motion.frames])
    return positions(motion)[:, :COUNT], laden, motion


def food(count=COUNT):
    shot = shot_of("ants", Options(params={"count": Number(count)}))
    return np.array([shot.props[at].matrices[0, :3, 3] for at in shot.names["Food"].props])


def share_on_trails(pheromone):
    """Of the ants with no load, in the last 3 s: those within 0.6 m of a way from nest to food."""
    track, laden, _ = colony(pheromone)
    points, ends = track[-72:][~laden[-72:]][:, None], food()
    along = np.clip((points * ends).sum(axis=-1) / norm(ends) ** 2, 0, 1)
    return (norm(points - along[..., None] * ends).min(axis=1) < 0.6).mean()


def test_trails_form_only_with_pheromone():
    assert share_on_trails(1) > 0.7
    assert share_on_trails(0) < 0.3


def test_food_is_carried_from_the_piles_to_the_nest_and_trails_bring_more():
    track, laden, _ = colony(1)
    taken, dropped = track[1:][laden[1:] & ~laden[:-1]], track[1:][~laden[1:] & laden[:-1]]
    assert norm(taken[:, None] - food()).min(axis=1).max() < 1.2
    assert norm(dropped).max() < 0.8
    unguided = colony(0)[1]
    assert len(dropped) > max(COUNT, 1.4 * (~unguided[1:] & unguided[:-1]).sum())


def test_a_laden_ant_shows_its_own_crumb_at_its_jaws():
    track, laden, motion = colony(1)
    held = laden[-1] & laden[-2]
    assert held.sum() > 5
    assert motion.attribute("visible", 420)[COUNT:].tolist() == laden[-2].tolist()
    assert norm(motion.positions(420)[COUNT:] - track[-1])[held] == pytest.approx(0.26, abs=0.04)


def head_on(courtesy):
    """Two of the scene's ants, which would otherwise walk straight through each other."""
    text = behavior.to_text(behavior.load("ants"))
    text = re.sub(r"wander\(turning=[^,]*", "wander(turning=0", text)
    start = "position = (3 * serial - 1.5, 3, 0)\n    heading = (1 - 2 * serial, 0, 0)"
    text = re.sub(r"position = \(cos.*", start, text).replace("populate count", "populate 2")
    motion = behavior.simulate(behavior.parse(text), frames=(1, 50), params={"courtesy": courtesy})
    return positions(motion)[12:, :2], velocities(motion)[12:, :2]


def test_ants_that_meet_slow_down_and_turn_aside():
    (track, velocity), (rude_track, rude) = head_on(1), head_on(0)
    assert closest(rude_track) < 0.08 < 0.2 < closest(track)
    assert (norm(velocity).min(axis=0) < 0.65 * norm(rude).min(axis=0)).all()
    assert (degrees_between(velocity, rude).max(axis=0) > 20).all()
    assert track[-1, 0, 0] > track[-1, 1, 0]
    assert closest(track[-1]) > 1
    assert norm(velocity[-1]) == pytest.approx(norm(rude[-1]), rel=0.1)


def test_the_ground_grows_with_the_colony():
    def room_each(count):
        start = behavior.simulate("ants", params={"count": count}).positions(1)
        return np.array([np.prod(np.ptp(x[:, :2], axis=0)) for x in (start, food(count))]) / count

    assert room_each(1000) == pytest.approx(room_each(100), rel=0.1)


def test_an_ant_stands_on_six_feet_and_steps_with_three_at_a_time():
    body = ant(None)
    points = body.shape.vertices
    assert np.ptp(points, axis=0).max() == pytest.approx(1)
    assert shapes.volume(body.shape) > 0
    low = points[:, 2] < points[:, 2].min() + 0.02
    side, pair = np.sign(points[low, 0]), np.digitize(points[low, 1], (-0.1, 0.2))
    feet = set(zip(side, pair, np.sign(body.strokes[0][low, 1]), strict=True))
    assert len(feet) == 6
    assert {(x, y) for x, y, way in feet if way < 0} == {(1, 0), (-1, 1), (1, 2)}
