"""Measure and render the baked foxes, in a Blender that has never seen the add-on."""

import os
from pathlib import Path

import bpy
import numpy as np

assert not hasattr(bpy.types.Object, "behavior")
out, scene = Path(os.environ["SCENARIO_OUT"]), bpy.context.scene
groups = {
    "foxes": [obj for obj in scene.objects if obj.type == "ARMATURE"],
    "pillars": bpy.data.collections["Pillars"].objects,
    "ball": [scene.objects["Ball"]],
}
tracks = {name: [] for name in groups}
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    for name, objects in groups.items():
        tracks[name].append([np.array(obj.matrix_world) for obj in objects])
length = groups["pillars"][0].dimensions.z

scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
scene.collection.objects.link(scene.camera)
scene.camera.location = scene.objects["Ball"].location
scene.camera.location.z, scene.camera.data.clip_end = 30 * length, 100 * length
scene.render.engine, scene.render.film_transparent = "BLENDER_WORKBENCH", True
scene.display.shading.color_type, scene.display.render_aa = "TEXTURE", "OFF"
scene.render.resolution_x, scene.render.resolution_y = 480, 360
scene.render.filepath = str(out / "foxes.png")
bpy.ops.render.render(write_still=True)
pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (-1, 4))
np.savez(out / "foxes.npz", length=length, pixels=pixels, **tracks)
