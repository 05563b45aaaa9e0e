"""Build small Blender scenes, and read back what Blender shows."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import bpy
import numpy as np

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.blender import versions
from behavior_addon.blender.behaviors import texts
from behavior_addon.engine import census, timeline
from behavior_addon.engine.tick import tick
from behavior_addon.space import rotations
from behavior_addon.stage import shapes


def thing(name="Actor", at=(0, 0, 0), data=None):
    obj = bpy.data.objects.new(name, data)
    obj.location = at
    bpy.context.scene.collection.objects.link(obj)
    return obj


def mesh(name, vertices, faces, at=(0, 0, 0)):
    data = bpy.data.meshes.new(name)
    data.from_pydata(vertices, [], faces)
    return thing(name, at, data)


def cube(name="Actor", at=(0, 0, 0), size=1.0):
    box = shapes.box()
    return mesh(name, (box.vertices * size).tolist(), box.triangles.tolist(), at)


def line(name, points):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, at in zip(spline.points, points, strict=True):
        point.co = (*at, 1)
    return thing(name, data=data)


def collection(name, *objects):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    for obj in objects:
        made.objects.link(obj)
    return made


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def text(*body, head=""):
    """A text whose behavior has these lines. The first is on line 4, if `head` is one line."""
    lines = "".join(f"    {each}\n" for each in body)
    return texts.new_text("notes", f"format 1\n{head}\nbehavior Acting:\n{lines}")


def mover(obj, speed=2.4):
    """Send an object along X. At 24 frames a second, it covers 0.1 m a frame."""
    return api.add(obj, text("move((speed, 0, 0))", head=f"param speed = {speed} m/s"))


def shadower(target, name="Shadow"):
    """An actor that is always where the engine last saw its target."""
    obj = thing(name)
    api.add(obj, text("place(goal)", head="slot goal: object"), goal=target)
    return obj


def flock(count=5, name="Bird", at=(0, 0, 0)):
    bird = cube(name, at)
    api.add(bird, "flock")
    return api.populate(bird, count)


def key(obj, path, values):
    """Key a property linearly, from values by frame."""
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    for curve in curves(obj):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    setattr(obj, path, next(iter(values.values())))
    return obj.animation_data.action


def push_down(obj):
    """Turn the active action into an NLA strip."""
    data = obj.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", 1, data.action)
    if versions.HAS_SLOTS:
        strip.action_slot = data.action_slot
    data.action = None
    return strip


def curves(obj):
    data = obj.animation_data
    return versions.curves_of(data.action, versions.slot_of(data)) if data else []


def keys_of(*objects):
    """Every key of the active actions, as plain data."""
    return {
        (obj.name, curve.data_path, curve.array_index): [
            (*point.co, point.interpolation) for point in curve.keyframe_points
        ]
        for obj in objects
        for curve in curves(obj)
    }


def transform(obj):
    paths = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
    return [obj.rotation_mode, *(tuple(getattr(obj, path)) for path in paths)]


def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def matrices(objects, frames=None):
    """The (frames, objects, 4, 4) world matrices that Blender evaluates."""
    scene, found = bpy.context.scene, []
    for frame in frames or range(scene.frame_start, scene.frame_end + 1):
        go_to(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        found.append([np.array(obj.evaluated_get(graph).matrix_world) for obj in objects])
    return np.array(found, float)


def path_of(obj, frames=None):
    return matrices([obj], frames)[:, 0, :3, 3]


def simulated(objects):
    """The engine's (frames, objects, 3) positions, and its rotations as 3x3 matrices."""
    motion = api.simulate()
    rows = [motion.actors.index(obj.name) for obj in objects]
    return (
        np.array([motion.positions(frame)[rows] for frame in motion.frames]),
        np.array([rotations.to_matrix(motion.rotations(frame)[rows]) for frame in motion.frames]),
    )


def turns(found):
    """The rotations in some matrices."""
    return found[..., :3, :3] / np.linalg.norm(found[..., :3, :3], axis=-2, keepdims=True)


def angle_between(first, second):
    """In degrees, between rotation matrices."""
    chord = np.linalg.norm(first - second, axis=(-2, -1)) / 8**0.5
    return np.degrees(2 * np.arcsin(np.minimum(chord, 1)))


def assert_shows_simulation(objects):
    shown, (position, rotation) = matrices(objects), simulated(objects)
    assert np.ptp(position, axis=0).max() > 0.1
    np.testing.assert_allclose(shown[..., :3, 3], position, atol=1e-4)
    assert angle_between(turns(shown), rotation).max() < 0.01


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def in_new_process(script, folder, *, with_add_on):
    """Run a script in a fresh Blender, and return what it left in `result`."""
    root = str(Path(behavior_addon.__file__).parents[1])
    lines = ["import bpy, json, os, pathlib, sys", "result = None"]
    if with_add_on:
        lines += [f"sys.path.insert(0, {root!r})", "import behavior_addon as b", "b.register()"]
    lines += [script, "pathlib.Path('result.json').write_text(json.dumps(result))", "os._exit(0)"]
    # bpy can hang in an ordinary exit, as after an uncaught exception.
    hook = "import os, sys; sys.excepthook = lambda *x: (sys.__excepthook__(*x), os._exit(1))"
    command = [sys.executable, "-c", "\n".join([hook, *lines])]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stdout + run.stderr, run.stderr
    return json.loads((folder / "result.json").read_text())


def notes(content):
    """A whole text, which starts on line 2."""
    return texts.new_text("notes", f"format 1{dedent(content)}")


def ticks_counted(monkeypatch):
    """A list that grows with each tick that is run, by a timeline or by a census."""
    ticks = []

    def counting(program, world):
        ticks.append(world.tick)
        return tick(program, world)

    for module in (timeline, census):
        monkeypatch.setattr(module, "tick", counting)
    return ticks
