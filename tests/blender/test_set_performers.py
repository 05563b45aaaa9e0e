"""A set's keyed characters, and its camera as an actor."""

import json

import bpy
import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import scene as api
from behavior_addon.blender.files.blend_files import length_advice
from blender import scenes as s
from runs import document, fault

_WALK = """
    actor Fan:
        planar = true
    populate 1 Fan at (2, 0.1, 0)
    behavior Watching:
        give_way(Hero)
    set:
        Slope = terrain(size=(20, 20, {rise}))
        Hero = character("{creature}", size=1.9 m{on})
        key(Hero, 0 s, (0, 0, 0))
        key(Hero, 2 s, (2.6, 0, 0))
        key(Hero, 4 s, (2.6, 2.6, 0))
"""
_FILMED = """
    actor Eye
    populate 1 Eye
    behavior Filming:
        arrive(Ball.position + (0, -6, 3))
        face(Ball)
    set:
        Ball = sphere()
        key(Ball, 0 s, (0, 0, 0))
        key(Ball, 1 s, (2, 0, 0))
        camera(at=(0, -6, 3), lens=50, actor=Eye)
"""


def _bone_track(rig, bone, frames):
    found = []
    for frame in frames:
        s.go_to(frame)
        found.append(np.array(rig.matrix_world @ rig.pose.bones[bone].head))
    return np.array(found)


def test_a_keyed_character_faces_its_way_and_plants_its_feet(scene):
    scene.frame_end = 96
    api.add_scene(document(_WALK.format(creature="mannequin", rise=0.01, on="")))
    rig = scene.objects["Hero Rig"]
    steps = np.linalg.norm(np.diff(_bone_track(rig, "Toe.L", range(1, 97)), axis=0), axis=1)
    assert (steps < 0.005).mean() > 0.35
    assert steps.max() > 2 * 1.3 / 24
    for frame, way in ((20, (1, 0, 0)), (80, (0, 1, 0))):
        s.go_to(frame)
        assert -np.array(rig.matrix_world.normalized())[:3, 1] == pytest.approx(way, abs=0.01)
    assert "Hero" not in api.simulate().actors


def test_a_keyed_character_walks_on_its_ground_alike_in_blender_and_out(scene):
    scene.frame_end = 96
    text = document(_WALK.format(creature="quadruped", rise=12, on=", on=Slope"))
    api.add_scene(text)
    heights = []
    for frame in range(1, 97, 8):
        s.go_to(frame)
        x, y, z = scene.objects["Hero"].location
        heights.append(scene.objects["Slope"].ray_cast((x, y, 99), (0, 0, -1))[1].z)
        assert z == pytest.approx(heights[-1], abs=1e-3)
    assert np.ptp(heights) > 0.05
    outside = behavior.simulate(text, frames=(1, 96))
    assert np.linalg.norm(outside.positions(96) - outside.positions(1)) > 0.3
    np.testing.assert_array_equal(api.simulate().positions(96), outside.positions(96))


def test_a_camera_that_is_an_actor_is_the_scenes_and_keeps_its_subject_in_the_middle(scene):
    layer = api.add_scene(document(_FILMED))
    api.bake()
    camera = scene.camera
    assert (camera.name, camera.type, camera.data.lens) == ("Eye", "CAMERA", 50)
    for frame in (1, 24):
        s.go_to(frame)
        x, y, z = camera.matrix_world.inverted() @ scene.objects["Ball"].location
        assert np.hypot(x, y) < 0.03 * -z
        assert camera.matrix_world[2][0] == pytest.approx(0, abs=0.02)  # it does not roll
    assert camera.location.x > 0.3
    layer.remove()
    assert not bpy.data.objects.keys()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("populate 1 Eye", "populate 2 Eye", "The camera is one actor. Write once: populate 1 Eye"),
        ("actor=Eye", "actor=Eyes", "There is no class 'Eyes'"),
        ("lens=50", "orbit=5", "Remove the orbit"),
        ("at=(0, -6, 3)", "at=(0, 0, 0)", "looks at its own place"),
        ("Ball = sphere()", "Ball = stalls((1, 0, 0), (1, 0, 2))", "are in one place"),
    ],
)
def test_a_fault_in_such_a_set_names_its_line(old, new, message):
    text = _FILMED.replace(old, new)
    problem = fault(text)
    assert message in problem.message
    assert new in text.splitlines()[problem.origin.line - 1]


def test_adding_a_shot_that_outlasts_the_scene_says_how_long_it_is(scene, capfd):
    bpy.ops.behavior.add_scene(preset="platoon")
    assert "This shot runs to frame 480" in capfd.readouterr().out
    scene.frame_end = 480
    assert not length_advice(scene, "platoon")


def test_a_keyed_character_exports_without_the_cylinder_that_carries_it(scene, tmp_path):
    api.add_scene(document(_WALK.format(creature="mannequin", rise=0.01, on="")))
    faces = len(scene.objects["Hero"].data.polygons)
    for suffix in ("fbx", "abc", "usdc", "gltf"):
        api.export(tmp_path / f"walk.{suffix}")
    nodes = {x["name"]: x for x in json.loads((tmp_path / "walk.gltf").read_text())["nodes"]}
    assert ["mesh" in nodes[name] for name in ("Hero", "Hero Rig Body")] == [False, True]
    assert len(scene.objects["Hero"].data.polygons) == faces > 0
