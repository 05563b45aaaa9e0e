"""The `market` shot, as it comes and after its director's notes."""

import bpy
import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon import scene as api
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.stage.casting import character_of
from blender import scenes as s
from blender.conftest import scene  # noqa: F401
from runs import axes, degrees_between, norm, positions

_EXTRAS = slice(120)
_RENDER = """
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("market.blend"))
scene = bpy.context.scene
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
scene.render.resolution_x, scene.render.resolution_y = 96, 54
scene.render.resolution_percentage = 100
scene.frame_set(48)
bpy.ops.render.render()
bpy.data.images["Render Result"].save_render(picture := os.path.abspath("frame.png"))
result = {
    "has add-on": hasattr(scene, "behavior"),
    "pixels": bpy.data.images.load(picture).pixels[:],
    "places": {x.name: x.matrix_world.translation[:] for x in scene.objects},
}
"""


@pytest.fixture(scope="module")
def shot():
    return shot_of("market", Options())


@pytest.fixture(scope="module")
def hero(shot):
    return shot.props[shot.names["Hero"].props[0]].matrices[:, :3, 3]


@pytest.fixture(scope="module")
def first():
    return behavior.simulate("market")


def _starers(motion, frames):
    states = (zip(motion.actors, motion.states(frame), strict=True) for frame in frames)
    return {actor for each in states for actor, state in each if "Staring" in state}


def test_nobody_overlaps_even_at_the_arms(first, shot, hero):
    _, width, height = np.sort(np.ptp(character_of("mannequin").bounds, axis=0))
    reach = np.append(shot.populations[0].size, 1.9) * width / height / 2
    room = reach[:, None] + reach - 1e9 * np.eye(121)
    for extras, own in zip(positions(first)[:, _EXTRAS], hero, strict=True):
        places = np.vstack([extras, own])[:, :2] @ (1, 1j)
        assert (np.abs(places[:, None] - places) > room).all()
    assert not first.warnings


def test_the_crowd_parts_before_the_hero_and_closes_behind_him(first, hero):
    extras = positions(first)[:, _EXTRAS]
    assert hero[0, 0] < extras[0, :, 0].min() < extras[0, :, 0].max() < hero[-1, 0]

    def within(metres, frames, of):
        return (norm(extras[frames] - hero[of, None]) < metres).sum(axis=1).mean()

    middle = np.arange(120, 400)
    at_first = within(1, 0 * middle, middle)
    assert at_first > 1
    assert within(1, middle, middle) < 0.05 * at_first
    assert within(1, middle + 7 * 24, middle) > 0.7 * at_first


def test_the_camera_keeps_its_distance_and_has_the_hero_in_the_middle(first, hero):
    at = first.actors.index("Camera")
    seen = hero + np.array([0, 0, 1.4]) - positions(first)[:, at]
    assert degrees_between(axes(first, (0, 0, -1))[:, at], seen).max() < 4
    assert 6 < norm(seen).min() < norm(seen).max() < 11


def test_fewer_people_stare(first):
    frames = range(1, 97, 4)
    fewer = behavior.simulate("market", notes=[notes.override("staring", 0.25)])
    before, after = _starers(first, frames), _starers(fewer, frames)
    assert after < before
    assert 0 < len(after) < len(before) / 2


def test_the_bake_leaves_the_heros_action_alone_and_renders_without_the_add_on(scene, tmp_path):  # noqa: F811
    scene.frame_end = 48
    api.add_scene("market")
    own = [scene.objects[name] for name in ("Hero", "Hero Rig")]
    actions, keys = [x.animation_data.action for x in own], s.keys_of(*own)
    assert (
        np.ptp([y for _, y, _ in keys["Hero Rig", 'pose.bones["Thigh.L"].rotation_quaternion', 1]])
        > 0.2
    )

    assert api.bake() == 121
    assert [x.animation_data.action for x in own] == actions
    assert s.keys_of(*own) == keys
    assert not any(x.animation_data.nla_tracks for x in own)
    assert scene.camera.name == "Camera"

    s.go_to(48)
    motion, face = api.simulate(), np.array(own[0].location) + np.array([0, 0, 1.6])
    misses = []
    for rig in (scene.objects[name] for name in _starers(motion, [36]) & _starers(motion, [48])):
        head = np.array(rig.matrix_world @ rig.pose.bones["Head"].matrix)
        ahead = -np.array(rig.data.bones["Head"].matrix_local)[1, :3]
        way = face - head[:3, 3]
        turn = degrees_between(-np.array(rig.matrix_world)[:3, 1], way)
        if 20 < turn < 80:  # it takes a turn of the head, and no more than a neck allows
            misses.append(degrees_between(head[:3, :3] @ ahead, way))
    assert len(misses) >= 5
    assert np.median(misses) < 10

    places = dict(zip(motion.actors, motion.positions(48), strict=True))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "market.blend"))
    found = s.in_new_process(_RENDER, tmp_path, with_add_on=False)
    assert not found["has add-on"]
    for name, place in places.items():
        assert found["places"][name] == pytest.approx(place, abs=1e-4)
    red, green, blue, _ = np.reshape(found["pixels"], (54, 96, 4)).T
    is_hero = (red > 2.5 * np.maximum(green, blue)) & (red > 0.2)
    assert is_hero[43:53, 20:32].sum() >= 5


def test_an_extra_is_handed_to_the_animator_and_the_rest_make_room(scene):  # noqa: F811
    scene.frame_end = 48
    api.add_scene("market")
    motion = api.simulate()
    before = positions(motion)[:, _EXTRAS]
    stands = norm(before - before[0]).max(axis=0) < 0.01
    at = int(norm(before[-1] - before[0]).argmax())
    extra = scene.objects[motion.actors[at]]
    api.hand_over([extra])
    np.testing.assert_allclose(s.path_of(extra, [1, 24, 48]), before[[0, 23, 47], at], atol=1e-3)

    other = int(np.flatnonzero(stands)[0])
    way = before[0, other] + np.linspace((-1.9, 0.1, 0), (0, 0.1, 0), 48)
    for curve in (x for x in s.curves(extra) if x.data_path == "location"):
        for point in curve.keyframe_points:
            point.co.y = way[int(point.co.x) - 1, curve.array_index]
        curve.update()
    bpy.context.view_layer.update()
    after = positions(api.simulate())
    np.testing.assert_allclose(after[:, at], way, atol=1e-3)
    assert norm(after[:, other] - way).min() > 0.55
