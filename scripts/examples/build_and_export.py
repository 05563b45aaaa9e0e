"""Build a behavior in Python, turn it into nodes, and export its motion.

blender -b --python build_and_export.py -- moths.glb
python build_and_export.py moths.glb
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
words, lamp = behavior.words, (0, 0, 2)

build = behavior.Builder("Moths round a lamp")
reach = build.param("reach", 2)
build.behavior(
    "Circling",
    words.separate(radius=0.5),
    behavior.when(words.distance(lamp) > reach, words.seek(lamp), otherwise=[words.wander()]),
)

bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=0.2, location=(5, 0, 2))
moth = bpy.data.objects["Icosphere"]
layer = behavior.scene.add(moth, build.document(), reach=1.5)
behavior.scene.populate(moth, 5)
tree = layer.to_nodes()

for warning in behavior.scene.export(out):
    print(warning)
print(f"Exported the moths of '{tree.name}' to {out}", flush=True)
os._exit(0)  # with an add-on loaded, the bpy module of 4.x crashes or hangs as Python exits
