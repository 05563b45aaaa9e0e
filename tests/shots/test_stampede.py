"""The stampede and its director's notes, measured on a bake of all 150 deer."""

from dataclasses import dataclass

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options
from behavior_addon.blender.files.blend_files import new_file
from blender.scenes import curves
from runs import norm, positions

COUNT = 150
HOOVES = ("Finger.L", "Finger.R", "Toe.L", "Toe.R")
STRIDE = range(228, 241)  # one whole gallop, with the herd on the banks and in the ford
LOOKED_AT = sorted({*range(24, 337, 24), *STRIDE})


@dataclass
class Take:
    names: tuple
    places: np.ndarray  # (frames, deer, 3)
    states: np.ndarray
    skins: np.ndarray  # (frames looked at, deer, vertices, 3), as Blender evaluates the bake
    hooves: np.ndarray  # (frames looked at, deer, 4): the height of each over the land
    rocks: list  # their (triangles, 3, 3) corners
    wolf: np.ndarray  # (frames looked at, 3)
    front: list
    curves: dict
    curves_redone: dict


@pytest.fixture(scope="module")
def take():
    """Baked, measured, and baked again with the front 20 locked and a new seed."""
    behavior.register()
    scene = new_file("stampede", Options())
    behavior.scene.bake()
    motion = behavior.scene.simulate()
    names, places, states = motion.actors[:COUNT], positions(motion)[:, :COUNT], states_of(motion)
    bodies = [scene.objects[name].children[0] for name in names]
    skins, wolf = [], []
    for frame in LOOKED_AT:
        scene.frame_set(frame)
        skins.append([vertices_of(body) for body in bodies])
        wolf.append(scene.objects["Wolf"].matrix_world.translation[:])
    skins = np.array(skins)
    hooves = heights_of_hooves(skins, bodies[0], scene.objects["Land"])
    rocks = [corners_of(scene.objects[name]) for name in ("North", "South", "Beyond")]

    front, first = [names[x] for x in places[-1, :, 0].argsort()[-20:]], curves_of(names)
    behavior.scene.lock(front)
    scene.behavior.seed = 2
    behavior.scene.bake()
    assert behavior.scene.problems() == []
    measured = skins, hooves, rocks, np.array(wolf)
    return Take(names, places, states, *measured, front, first, curves_of(names))


def states_of(motion):
    return np.array([[x.split("+")[0] for x in motion.states(f)[:COUNT]] for f in motion.frames])


def vertices_of(obj):
    obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, matrix = np.empty((len(obj.data.vertices), 3), np.float32), np.array(obj.matrix_world)
    obj.data.vertices.foreach_get("co", points.ravel())
    return (points @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)


def corners_of(obj):
    return vertices_of(obj)[[face.vertices[:] for face in obj.data.polygons]]


def heights_of_hooves(skins, body, land):
    """Each hoof's lowest vertex, over the land under that."""
    faces = [face.vertices[:] for face in land.data.polygons]
    ground, heights = BVHTree.FromPolygons(vertices_of(land).tolist(), faces), []
    for group in (body.vertex_groups[name].index for name in HOOVES):
        own = skins[:, :, [x.index for x in body.data.vertices if x.groups[0].group == group]]
        lowest = np.take_along_axis(own, own[..., 2:].argmin(axis=2, keepdims=True), axis=2)
        points = lowest.reshape(-1, 3).tolist()
        heights.append([z - ground.ray_cast((x, y, 99), (0, 0, -1))[0].z for x, y, z in points])
    return np.transpose(heights).reshape(*skins.shape[:2], -1)


def curves_of(names):
    """Every key of each actor, bones included."""
    found = {name: {} for name in names}
    for name, own in found.items():
        for curve in curves(bpy.data.objects[name]):
            keys = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", keys)
            own[curve.data_path, curve.array_index] = keys
    return found


def are_inside(points, corners):
    """By the solid angle of the faces, which holds for stones that overlap."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    near = points[((points > low) & (points < high)).all(axis=-1)]
    a, b, c = (x / norm(x)[..., None] for x in np.moveaxis(corners - near[:, None, None], 2, 0))
    angles = np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1))
    return angles.sum(axis=1) > np.pi


def bolts(states):
    """The frame on which each deer starts to run, or infinity."""
    running = states == "Crossing"
    return np.where(running.any(axis=0), running.argmax(axis=0) + 1, np.inf)


def test_the_herd_grazes_until_the_alarm_runs_through_it_from_the_wolfs_side(take):
    assert (take.states[24] == "Grazing").mean() > 0.85
    when = bolts(take.states)
    assert 48 < np.ptp(when) < 120
    from_first = norm(take.places[0] - take.places[0, when.argmin()])
    assert np.corrcoef(from_first, when)[0, 1] > 0.9
    assert norm(take.places[0] - take.wolf[0]).argsort()[:10].tolist().count(when.argmin()) == 1


def test_it_gallops_through_the_ford_ahead_of_the_wolf(take):
    x, y, _ = np.moveaxis(take.places, 2, 0)
    assert np.ptp(y[0]) > 30
    assert np.abs(y[np.abs(x) < 5]).max() < 8
    assert (x[-1] > 6).mean() > 0.95
    speeds = norm(np.diff(take.places, axis=0)) * 24
    assert np.percentile(speeds[np.abs(x[1:]) < 5], 5) > 4
    assert norm(take.places[np.subtract(LOOKED_AT, 1)] - take.wolf[:, None]).min() > 1.5


def test_nobody_is_inside_a_rock(take):
    for corners in take.rocks:
        assert are_inside(corners.mean(axis=(0, 1))[None], corners).all()
        assert not are_inside(take.places + np.array([0, 0, 0.8]), corners).any()
        assert not are_inside(take.skins, corners).any()


def test_feet_are_on_the_ground(take):
    lowest, grazes = take.hooves.min(axis=2), take.states[np.subtract(LOOKED_AT, 1)] == "Grazing"
    # A hoof that lands on a crease of the bank, or in a sharp turn, may sink by its own height.
    assert (lowest > -0.015).mean() > 0.98
    assert lowest.min() > -0.08
    assert np.abs(lowest[grazes]).max() < 0.01
    assert lowest[np.isin(LOOKED_AT, STRIDE)].min(axis=0).max() < 0.01


def test_the_front_20_keep_identical_curves_and_the_rest_are_redone(take):
    for name in take.names:
        first, second = take.curves[name], take.curves_redone[name]
        if name in take.front:
            assert any("bones" in path for path, _ in first)
            np.testing.assert_equal(second, first, err_msg=name)
        else:
            assert not np.array_equal(second["location", 0], first["location", 0])


def test_a_note_has_the_herd_bolt_12_frames_later(take):
    before = bolts(take.states)
    first = int(before.min())
    note = notes.forbid("Bolting", end=first + 11)
    after = bolts(states_of(behavior.simulate("stampede", frames=(1, first + 100), notes=[note])))
    assert after.min() == first + 12
    assert 8 <= np.median(after - before) <= 12  # by then the wolf is nearer, and more see it
