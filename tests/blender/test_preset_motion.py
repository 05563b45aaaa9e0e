"""How the behavior presets move among ordinary objects."""

import numpy as np
import pytest

from behavior_addon import scene as api
from blender.scenes import collection, cube, line, mesh, thing
from runs import axes, closest, norm, positions, velocities


@pytest.fixture(autouse=True)
def ten_seconds(scene):
    scene.frame_end = 250


def shakes(motion):
    """How often a heading swings by over 2 degrees one way and straight back the other."""
    heading = axes(motion)
    turns = np.degrees(
        np.diff(np.unwrap(np.arctan2(heading[..., 1], heading[..., 0]), axis=0), axis=0)
    )
    return int(
        ((turns[1:] * turns[:-1] < 0) & (np.minimum(abs(turns[1:]), abs(turns[:-1])) > 2)).sum()
    )


def floor():
    return mesh("Floor", [(-30, -30, 0), (30, -30, 0), (30, 30, 0), (-30, 30, 0)], [(0, 1, 2, 3)])


@pytest.mark.parametrize("count", [1, 4])
def test_chasers_get_round_a_long_flat_wall_without_shaking(count):
    actor, wall = cube(at=(0, 1, 0)), cube("Wall", (10, 0, 0), size=2)
    wall.scale = (0.2, 6, 2)
    api.add(actor, "chase", target=thing("Goal", (20, 0, 0)), obstacles=wall)
    api.populate(actor, count)
    motion = api.simulate()
    assert motion.positions(250)[:, 0].min() > 13
    assert shakes(motion) <= count


def test_a_path_follower_gets_round_a_block_on_its_path():
    path, block = line("Path", [(-8, 0, 0), (8, 0, 0)]), cube("Block", size=3)
    api.add(cube(at=(-8, 0, 0)), "follow_path", path=path, obstacles=block)
    assert norm(api.simulate().positions(250)[0] - (8, 0, 0)) < 0.3


def test_a_floor_among_the_obstacles_hinders_no_walker_and_stops_a_flyer():
    goal, props = thing("Goal", (10, 0, -5)), collection("Set", floor())
    walker, flyer = cube("Walker", (0, 0, 0.5)), cube("Flyer", (0, 9, 3))
    for actor in (walker, flyer):
        api.add(actor, "chase", target=goal, obstacles=props)
    flyer.behavior.movement = "FREE"
    motion = api.simulate()
    track = dict(zip(motion.actors, positions(motion).swapaxes(0, 1), strict=True))
    assert norm(track["Walker"][100] - (10, 0, 0.5)) < 2
    assert track["Flyer"][:, 2].min() > 0.4


def test_a_wanderer_in_tight_bounds_turns_smoothly():
    api.add(cube(at=(0, 0, 1), size=2), "wander", bounds=cube("Room", (0, 0, 5), size=10))
    motion = api.simulate()
    assert np.abs(positions(motion)[..., :2]).max() < 5
    assert shakes(motion) == 0


def test_two_actors_that_chase_each_other_meet_and_stop():
    left, right = cube("Left", (-6, 0, 0)), cube("Right", (6, 0, 0))
    api.add(left, "chase", target=right)
    api.add(right, "chase", target=left)
    motion = api.simulate()
    assert closest(motion.positions(250)) < 2.2
    assert norm(velocities(motion)[-24:]).max() < 0.1
