"""Files rendered by other processes, as on a farm."""

import shutil

import bpy
import numpy as np

from behavior_addon import scene as api
from blender import scenes as s


def film(scene):
    """Birds that make for a keyed goal, blurred by their motion."""
    birds = s.flock(4)
    s.key(goal := s.thing("Goal"), "location", {1: (9, 0, 0), 10: (0, 9, 0)})
    layer = api.layers(birds[0])[0]
    layer["goal"], layer["agility"], layer["speed"] = goal, 200, 15
    scene.camera = s.thing("Camera", at=(0, 0, 22), data=bpy.data.cameras.new("Camera"))
    render = scene.render
    render.engine, render.use_motion_blur, render.film_transparent = "CYCLES", True, True
    render.resolution_x = render.resolution_y = 32
    scene.frame_end, scene.cycles.samples, scene.cycles.use_denoising = 10, 8, False
    return birds


def render(scene, folder):
    scene.render.filepath = f"{folder}/##"
    bpy.ops.render.render(animation=True)
    return silhouettes(folder)


def silhouettes(folder):
    images = [bpy.data.images.load(str(file)) for file in sorted(folder.glob("*.png"))]
    found = np.array([image.pixels[:] for image in images])[:, 3::4]
    assert len(found) == 10
    assert np.abs(found[0] - found[-1]).max() > 0.9
    return found


def render_script(first, last):
    return f"""
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
scene = bpy.context.scene
scene.frame_start, scene.frame_end, scene.render.filepath = {first}, {last}, "//##"
bpy.ops.render.render(animation=True)
"""


def test_b7_a_baked_file_plays_and_renders_the_same_without_the_add_on(scene, tmp_path):
    birds = film(scene)
    api.bake()
    poses, pictures = s.matrices(birds), render(scene, tmp_path / "here")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    shutil.move(tmp_path / "shot.blend", elsewhere)
    play = f"""
assert not hasattr(scene, "behavior")
result = []
for frame in range(1, 11):
    scene.frame_set(frame)
    birds = [scene.objects[name] for name in {[bird.name for bird in birds]}]
    result.append([[list(row) for row in bird.matrix_world] for bird in birds])
"""
    played = s.in_new_process(render_script(1, 10) + play, elsewhere, with_add_on=False)
    np.testing.assert_array_equal(played, poses)
    np.testing.assert_array_equal(silhouettes(elsewhere), pictures)


def test_b10_live_renders_in_chunks_with_motion_blur_show_the_poses_of_the_bake(scene, tmp_path):
    film(scene)
    s.go_to(3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    for chunk in ((6, 10), (1, 5)):
        s.in_new_process(render_script(*chunk), tmp_path, with_add_on=True)
    api.bake()
    baked = render(scene, tmp_path / "baked")
    np.testing.assert_allclose(silhouettes(tmp_path), baked, atol=0.01)
    scene.render.use_motion_blur = False
    assert np.abs(render(scene, tmp_path / "sharp") - baked).max() > 0.1
