"""Add to the files that every later version must open: make_files.py NAME ...

A name is a scene preset's, or one of the .blend files below. Use bpy 4.2, whose files all the later
ones open. A file that is there is never made again.
"""

import json
import os
import re
import sys
from pathlib import Path

import bpy

import behavior_addon as behavior

FILES = Path(__file__).with_name("files")
FRAMES = (1, 24, 48)


def _cube(name, *place):
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=place)
    bpy.context.object.name = name
    return bpy.context.object


def _keyed(name):
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    goal = _cube(name, 6, 0, 0)
    for frame, goal.location.y in ((1, -3), (48, 3)):
        goal.keyframe_insert("location", frame=frame)
    return goal


def texts(api):
    """Stacks of texts, keyed parameters, slots, a population, a cue and a bake."""
    chase = api.add(dog := _cube("Dog", 0, 0, 0), "chase", target=_keyed("Ball"))
    chase.key("speed", 4, frame=1)
    chase.key("speed", 1, frame=48)
    api.populate(dog, 3, spacing=4)
    api.add(_cube("Guard", 0, 9, 0), "patrol_and_chase", intruder=dog)
    api.add_scene("scared_flock", params={"count": 4})
    api.fire_cue("scared", frame=10)
    api.bake()


def nodes_and_notes(api):
    """Trees of each kind, a character, instances, notes of three forms, and a take."""
    walker, goal = api.add_character("mannequin").object, _keyed("Goal")
    api.add(walker, "walk_to_goal", goal=goal).to_nodes()
    walkers = api.populate(walker, 3, spacing=1)
    api.add(bird := _cube("Bird", 0, 9, 3), "flock").to_nodes()
    api.populate(bird, 5, form="instances")
    (watching,) = api.add_relation([_cube("Shy", 6, -2, 0)], "fears", goal)
    watching.to_nodes()
    api.add(_cube("Guard", 0, -9, 0), "patrol_and_chase", intruder=goal).to_nodes()
    api.add_note(behavior.notes.hold(actors=[walkers[1]], start=10, end=30))
    api.add_note(behavior.notes.go_to((0, 9, 6), by=48, actors=[bird], start=5))
    api.lock([walkers[2]])
    api.bake(objects=[bpy.data.objects["Shy"]])
    api.keep_take("First")


def tracks(motion):
    """Where each actor is on a few frames, and in which states."""
    return {
        str(frame): {
            name: [*place.round(5).tolist(), state]
            for name, place, state, is_there in zip(
                motion.actors,
                motion.positions(frame),
                motion.states(frame),
                motion.present(frame),
                strict=True,
            )
            if is_there
        }
        for frame in FRAMES
    }


def _make(name):
    if (record := FILES / f"{name}.json").exists():
        sys.exit(f"{record} is released. Choose another name.")
    if build := {x.__name__: x for x in (texts, nodes_and_notes)}.get(name):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.frame_end = FRAMES[-1]
        build(behavior.scene)
        bpy.ops.wm.save_as_mainfile(filepath=str(record.with_suffix(".blend")), compress=True)
        motion = behavior.scene.simulate()
    else:
        text = re.sub(
            r"(?m)^param count = \d+", "param count = 6", behavior.to_text(behavior.load(name))
        )
        record.with_suffix(".behavior").write_text(text, "utf-8")
        motion = behavior.simulate(record.with_suffix(".behavior"))
    record.write_text(json.dumps(tracks(motion)), "utf-8")


if __name__ == "__main__":
    behavior.register()
    for each in sys.argv[1:]:
        _make(each)
    os._exit(0)
