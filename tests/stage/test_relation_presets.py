"""The scenes that are built from relations: vehicles, petworld and all_together."""

from functools import cache

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.stage import shapes
from behavior_addon.stage.toys import TOYS
from runs import axes, degrees_between, norm, positions, velocities

FPS = 12


@cache
def scene(name, seconds, **params):
    return behavior.simulate(name, frames=(1, round(seconds * FPS)), fps=FPS, params=params)


def of(motion, kind):
    return np.array(motion.classes) == kind


def history(motion, attribute, kind):
    """(frames, actors of the class)."""
    return np.array([motion.attribute(attribute, x) for x in motion.frames])[:, of(motion, kind)]


def doing(motion, name, kind):
    """(frames, actors of the class): whether a state, script or relation is active."""
    found = [[name in state.split("+") for state in motion.states(x)] for x in motion.frames]
    return np.array(found)[:, of(motion, kind)]


def during(start, end):
    return slice(round(start * FPS), round(end * FPS))


PENS = {"Fear": (-8, 5), "Aggression": (8, 5), "Love": (-8, -5), "Explorer": (8, -5)}


def temperament(kind):
    """(frames, vehicles): the distance to the pen's lamp, the degrees from facing it, and speed."""
    motion = scene("vehicles", 20)
    track, chosen = positions(motion), of(motion, kind)
    lamp = track[:, of(motion, "Glow")][:, [list(PENS).index(kind)]]
    offset = (lamp - track[:, chosen]) * (1, 1, 0)
    bearing = degrees_between(axes(motion)[:, chosen], offset)
    return norm(offset), bearing, norm(velocities(motion)[:, chosen])


@pytest.mark.parametrize(("kind", "sign"), [("Fear", 1), ("Explorer", -1)])
def test_fear_hurries_in_the_light_and_the_explorer_lingers_and_both_keep_off(kind, sign):
    distance, _, speed = (x[2 * FPS :] for x in temperament(kind))
    running = ~doing(scene("vehicles", 20), "Bumper", kind)[2 * FPS :]
    assert np.median(distance) > 3.5
    assert sign * np.corrcoef(-distance[running], speed[running])[0, 1] > 0.4


def test_aggression_rams_its_lamp_again_and_again():
    distance, _, speed = temperament("Aggression")
    hit = (distance[1:] < 1.4) & (distance[:-1] >= 1.4)
    assert hit.sum(axis=0).min() >= 4
    assert np.median(speed[1:][hit]) > 3


@pytest.mark.parametrize("second", [10, 20])
def test_love_comes_to_rest_facing_its_lamp_before_and_after_that_moves(second):
    distance, bearing, speed = (np.median(x[second * FPS - 1]) for x in temperament("Love"))
    assert 1.2 < distance < 2.5
    assert bearing < 25
    assert speed < 0.2


@pytest.mark.parametrize("kind", PENS)
def test_vehicles_stay_in_their_pen(kind):
    motion = scene("vehicles", 20)
    assert (np.abs(positions(motion)[:, of(motion, kind), :2] - PENS[kind]) < (8, 4.5)).all()


def test_in_the_dark_only_the_sign_of_its_wires_sets_a_vehicles_speed():
    motion = scene("vehicles", 1.5, brightness=0)
    speed = norm(velocities(motion))
    usual = [np.median(speed[:, of(motion, x)][doing(motion, "Wires", x)]) for x in PENS]
    assert usual == pytest.approx([0.75, 0.75, 2.4, 2.4], rel=0.02)


def test_pets_carry_one_rock_at_a_time_and_lay_them_round_their_dens():
    motion = scene("petworld", 25)
    track, built = positions(motion), history(motion, "built", "Pet")[-1]
    rocks, dens = track[:, of(motion, "Rock")], track[0, of(motion, "Den")]
    in_ring = np.abs(norm((rocks[-1, :, None] - dens)[..., :2]) - 0.85) < 0.05
    assert np.median(built) >= 5
    assert np.abs(in_ring.sum(axis=0) - built).max() <= 1
    carried = (rocks[..., 2] > 0.65).sum(axis=1)
    assert 4 <= carried.max() <= len(dens)


def test_trees_shrink_as_pets_eat_them_and_grow_back():
    motion = scene("petworld", 25)
    height = history(motion, "scale", "Tree")[1:, :, 2]
    assert (height.min(axis=0) < 0.6).sum() >= 3
    assert (height - np.minimum.accumulate(height)).max() > 0.3
    fell = np.diff(history(motion, "hunger", "Pet"), axis=0) < 0
    track = positions(motion)[1:]
    gaps = norm(track[:, of(motion, "Pet"), None] - track[:, None, of(motion, "Tree")]).min(axis=2)
    assert fell.any()
    assert gaps[fell].max() < 1.8


def test_a_hungry_pet_leaves_its_nest_work_for_a_tree():
    motion = scene("petworld", 25)
    forage, nest, feed, combat = (
        doing(motion, name, "Pet") for name in ("Forage", "Nest", "Feed", "Combat")
    )
    torn = forage & nest & ~feed & ~combat
    torn[-5 * FPS :] = False
    soon = np.array([feed[at : at + 5 * FPS].any(axis=0) for at in range(len(feed))])
    assert torn.sum() > FPS
    assert soon[torn].mean() > 0.8


@pytest.mark.parametrize(
    ("cause", "seconds", "params"),
    [
        ("hunger", 2, {"appetite": 1, "ferocity": 0}),
        ("injury", 6, {"count": 20, "ferocity": 5, "high": 0.05, "view": 360}),
    ],
)
def test_a_pet_dies_of_hunger_or_wounds_and_lies_still_on_its_side(cause, seconds, params):
    motion = scene("petworld", seconds, **params)
    dead, pets = ~history(motion, "alive", "Pet")[-FPS // 2].astype(bool), of(motion, "Pet")
    assert dead.any()
    assert history(motion, cause, "Pet")[-1, dead].min() > 0.99
    assert np.abs(axes(motion, (1, 0, 0))[-1, pets][dead, 2]).min() > 0.99
    assert norm(velocities(motion)[-1, pets][dead]).max() < 0.2


def mice():
    """The story, and (frames, mice): the distance from the cheese, and speed."""
    motion = scene("all_together", 30)
    track, chosen = positions(motion), of(motion, "Mouse")
    distance = norm(track[:, chosen] - track[:, of(motion, "Cheese")])
    return motion, distance, norm(velocities(motion)[:, chosen])


def test_mice_smell_out_the_cheese_eat_and_then_dance_round_it():
    motion, distance, speed = mice()
    sniff, nibble, ring = (doing(motion, name, "Mouse") for name in ("Sniff", "Nibble", "Ring"))
    assert sniff.any(axis=0).all()
    assert (sniff.argmax(axis=0) < nibble.argmax(axis=0)).all()
    assert (nibble.argmax(axis=0) < ring.argmax(axis=0)).all()
    assert not (sniff & ring).any()
    assert np.median(distance[during(13, 14)]) == pytest.approx(3.6, abs=0.4)
    assert np.median(speed[during(13, 14)]) > 1
    assert doing(motion, "Twirl", "Mouse").any(axis=0).all()


def test_the_creak_freezes_the_dance():
    motion, _, speed = mice()
    assert speed[during(15, 16)].max() < 0.05
    assert set(motion.status("Ring", 15 * FPS)[:16]) == {"suspended"}


def test_the_nearest_mice_leap_and_their_squeaks_send_the_rest_into_the_hole():
    motion, _, _ = mice()
    track = positions(motion)[:, of(motion, "Mouse")]
    spot, hear, leap = (doing(motion, x, "Mouse").any(axis=0) for x in ("Spot", "Hear", "Leap"))
    assert 0 < leap.sum() < 8
    assert ((track[..., 2].max(axis=0) > 0.3) == leap).all()
    assert (hear & ~spot & ~leap).sum() >= 4
    assert track[22 * FPS, :, 1].min() > 6.5


def test_after_the_fright_the_mice_resume_the_dance_and_not_the_meal():
    motion, distance, _ = mice()
    assert not doing(motion, "Hungry", "Mouse")[during(17, 30)].any()
    assert np.median(distance[-1]) == pytest.approx(3.6, abs=0.5)


@pytest.mark.parametrize(
    ("name", "kind"), [("vehicles", "Love"), ("petworld", "Rock"), ("all_together", "Mouse")]
)
def test_the_set_grows_with_the_count(name, kind):
    def room_each(count):
        motion = behavior.simulate(name, params={"count": count})
        return np.prod(np.ptp(motion.positions(1)[of(motion, kind), :2], axis=0)) / count

    assert room_each(160) == pytest.approx(room_each(40), rel=0.2)


@pytest.mark.parametrize("name", TOYS)
@pytest.mark.parametrize("color", [None, np.array([0.9, 0.1, 0.1])])
def test_a_toy_stands_on_its_origin_one_unit_across_and_faces_outwards(name, color):
    shape = TOYS[name](color).shape
    assert np.ptp(shape.vertices, axis=0).max() == pytest.approx(1)
    assert shape.vertices[:, 2].min() == 0
    assert shapes.volume(shape) > 0
    assert (shape.colors is None) == (color is None)
