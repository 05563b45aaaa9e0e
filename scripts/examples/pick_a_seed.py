"""Run a flock with several seeds, and bake the one that keeps closest together.

blender -b --python pick_a_seed.py -- flock.blend
python pick_a_seed.py flock.blend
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
scene: Any = bpy.context.scene
scene.frame_end = 48
bpy.ops.mesh.primitive_cone_add(radius1=0.2, depth=0.6)
behavior.scene.add(bpy.data.objects["Cone"], "flock")
behavior.scene.populate(bpy.data.objects["Cone"], 20)

spreads = {}
for seed in range(1, 5):
    scene.behavior.seed = seed
    positions = behavior.scene.simulate().positions(scene.frame_end)
    spreads[seed] = positions.std(axis=0).sum()
    print(f"Seed {seed} spreads {spreads[seed]:.3f} m")

scene.behavior.seed = min(spreads, key=spreads.__getitem__)
behavior.scene.bake()
bpy.ops.wm.save_as_mainfile(filepath=str(out))
print(f"Baked seed {scene.behavior.seed} into {out}", flush=True)
os._exit(0)  # with an add-on loaded, the bpy module of 4.x crashes or hangs as Python exits
