"""Have twelve cones chase a keyed ball, bake them, and save a file that needs no add-on.

blender -b --python bake_a_chase.py -- chase.blend
python bake_a_chase.py chase.blend
"""

import os
import sys
from pathlib import Path
from typing import Any

import bpy

if not hasattr(bpy.types.WindowManager, "behavior_api"):  # with bpy as a module
    import behavior_addon

    behavior_addon.register()

behavior: Any = bpy.context.window_manager.behavior_api  # type: ignore[union-attr]
out = Path(sys.argv[-1]).resolve()
bpy.ops.wm.read_homefile(use_empty=True)
objects: Any = bpy.data.objects

bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5)
ball = objects["Sphere"]
for frame, place in {1: (10, 0, 0), 72: (10, 12, 0)}.items():
    ball.location = place
    ball.keyframe_insert("location", frame=frame)

bpy.ops.mesh.primitive_cone_add(radius1=0.3, depth=1)
behavior.scene.add(objects["Cone"], "chase", target=ball, speed=5)
behavior.scene.populate(objects["Cone"], 12, spacing=1.5)

baked = behavior.scene.bake(frames=(1, 72), tolerance=0.01)
bpy.ops.wm.save_as_mainfile(filepath=str(out))
print(f"Baked {baked} actors into {out}", flush=True)
os._exit(0)  # with an add-on loaded, the bpy module of 4.x crashes or hangs as Python exits
