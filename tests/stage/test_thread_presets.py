"""The scenes from Harel and Nitzan, other than billiards."""

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.props import PropShape
from behavior_addon.space.surfaces import Mesh
from runs import axes, fired, norm, order, positions, velocities

NO_TRAIL = {"trail": False}


def gaps_to(preset, name, points):
    shot = shot_of(preset, Options(frames=(0, 0)))
    corners = [PropShape(shot.props[at]).corners(0) for at in shot.names[name].props]
    hits = Mesh(np.concatenate(corners)).nearest(points, np.full(len(points), 1.0))
    return norm(hits.point - points)[hits.found]


def test_hot_and_cold_alternate_and_fill_the_basin_with_their_mean():
    motion = behavior.simulate("water_tap")
    assert order(motion) == "addHot addCold addHot addCold addHot addCold"
    assert np.diff([frame for frame, _ in fired(motion)]).tolist() == [36] * 5
    water = motion.classes.index("Water")
    assert motion.attribute("color", 36)[water] == pytest.approx((0.95, 0.06, 0.03))
    assert motion.attribute("color", 240)[water] == pytest.approx((0.49, 0.155, 0.515))
    assert motion.attribute("scale", 240)[water, 2] == pytest.approx(1)


@pytest.mark.parametrize("option", [{"mute": "Interleave"}, {"params": {"interleave": False}}])
def test_without_interleaving_all_the_hot_comes_first(option):
    motion = behavior.simulate("water_tap", **option)
    assert order(motion) == "addHot addHot addHot addCold addCold addCold"


def test_rolling_balls_keep_their_paces_and_stop_exactly_at_the_wall():
    motion = behavior.simulate("rolling_balls", params={"speed": 2.9})
    x = positions(motion)[..., 0]
    assert x[24] - x[0] == pytest.approx([2.9, 1.45])
    assert x.max(axis=0) == pytest.approx([4.5, 4.5], abs=1e-9)
    assert x[-1] == pytest.approx([4.5, 4.5], abs=1e-9)
    assert fired(motion) == [(79, "hitWall"), (158, "hitWall")]
    assert not velocities(motion)[-1].any()
    top = axes(motion, (0, 0, 1))[-1]
    assert top == pytest.approx(np.tile([np.sin(9.5 / 0.5), 0, np.cos(9.5 / 0.5)], (2, 1)))


@pytest.mark.parametrize("fps", [12, 24, 60])
@pytest.mark.parametrize(("name", "bounce"), [("bouncing_ball", 0.75), ("thrown_ball", 0.72)])
def test_a_ball_stays_above_the_floor_bounces_lower_and_comes_to_rest(name, bounce, fps):
    motion = behavior.simulate(name, fps=fps)
    assert motion.classes == ("Ball",)
    track = positions(motion)[:, 0]
    z = track[:, 2]
    assert z.min() == 0.5
    peaks = z[1:-1][(z[1:-1] > z[:-2]) & (z[1:-1] >= z[2:])] - 0.5
    assert peaks[:4] == pytest.approx(4.5 * bounce ** (2 * np.arange(1, 5)), abs=0.01)
    rest = round(7.5 * fps)
    assert (track[rest:] == (track[-1, 0], 0, 0.5)).all()
    assert not velocities(motion)[rest:].any()


def test_a_thrown_ball_flies_a_parabola_and_rolls_on_after_its_last_bounce():
    motion = behavior.simulate("thrown_ball")
    track, time = positions(motion)[:, 0], np.arange(20) / 24
    assert track[:20] == pytest.approx(np.column_stack([3 * time, 0 * time, 5 - 4.905 * time**2]))
    ((settled, _),) = fired(motion, "settle")
    assert track[-1, 0] - track[settled, 0] > 0.2


def test_the_detour_clears_the_wall_and_ends_on_the_destination():
    motion = behavior.simulate("detour", params=NO_TRAIL)
    track = positions(motion)[:, 0]
    assert track[-1] == pytest.approx((0, 5, 0.5))
    assert gaps_to("detour", "Obstacle", track).min() > 0.8
    sideways = [event for _, event in fired(motion, "moveX1", "moveX2")]
    assert sideways == ["moveX1"] * 80 + ["moveX2"] * 80


def test_without_its_control_thread_the_detour_goes_straight_ahead():
    track = positions(behavior.simulate("detour", params=NO_TRAIL, mute="Control"))[:, 0]
    assert not track[:, 0].any()
    assert track[-1, 1] > 6


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_steps_reach_the_corridors_end_and_touch_no_wall(seed):
    motion = behavior.simulate("corridor", seed=seed, fps=12, params={**NO_TRAIL, "speed": 6})
    track = positions(motion)[:, 0]
    assert track[-1, 0] > 11
    assert gaps_to("corridor", "Walls", track).min() > 0.45
    assert set(order(motion).split()) >= {"north", "northeast", "east", "southeast", "south"}


def test_a_flock_scatters_when_scared_drifts_when_uncooperative_and_gathers_when_calm():
    motion = behavior.simulate("scared_flock")
    assert set(motion.classes) == {"Bird"}
    cues = [event for _, event in fired(motion, "scared", "uncooperative", "calm")]
    assert cues == ["scared", "calm", "uncooperative", "calm"]
    track, velocity = positions(motion), velocities(motion)
    outward = track - track.mean(axis=1, keepdims=True)
    spread = norm(outward).mean(axis=1)
    accord = norm((velocity / norm(velocity)[..., None]).mean(axis=1))
    for second in (3, 12, 24):
        calm = slice((second - 2) * 24, second * 24)
        assert spread[calm].min() < 6
        assert accord[calm].max() > 0.85
    assert spread[round(4.5 * 24)] > 10
    assert ((outward * velocity).sum(axis=2)[4 * 24] > 0).mean() > 0.9
    assert spread[16 * 24] > 9
    assert accord[14 * 24 : 16 * 24].min() < 0.6
    assert (np.abs(track - (0, 0, 17)) < (23, 14, 11)).all()
