"""A bake of rigged characters, against only the bulk writing of as many keys."""

import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import behavior_addon as behavior
from behavior_addon.blender import keys, versions
from behavior_addon.blender.characters import puppets
from bench_blender import empty_scene
from bench_measures import Comparison, timed

COUNT, BONES, FRAMES = 100, 41, 250
_MOST_COST = 20
_MOST_BYTES = 2e9
_DATA = os.environ.get("BEHAVIOR_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data"
_KNIGHT = Path(_DATA) / "characters" / "kaykit_knight" / "Knight.glb"


@dataclass(frozen=True)
class Memory:
    peak: float  # bytes

    @property
    def missed(self) -> bool:
        return self.peak > _MOST_BYTES

    def __str__(self) -> str:
        verdict = f"target {_MOST_BYTES / 1e9:g}: {'MISSED' if self.missed else 'met'}"
        return f"Most memory that this process has held: {self.peak / 1e9:.2f} GB ({verdict})"


def _memory() -> list[Memory]:
    if sys.platform == "win32":
        return []
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return [Memory(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)]


def _mannequin(scene: Any) -> Any:
    """Ours, with as many finger bones as bring it to `BONES`. They curl in every clip."""
    rig: Any = puppets.add_puppet("mannequin", scene.collection)
    scene.view_layers[0].objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    ends = [bone for bone in bones if "Hand" in bone.name]
    fingers = [f"Finger {at}" for at in range(BONES - len(bones))]
    for at, name in enumerate(fingers):
        finger, hand = bones.new(name), ends[at % len(ends)]
        finger.head, finger.tail, finger.parent = hand.tail, hand.tail + hand.vector / 3, hand
    bpy.ops.object.mode_set(mode="OBJECT")
    for strip in (track.strips[0] for track in rig.animation_data.nla_tracks):
        strip.action, slot, curves = versions.new_action(
            strip.name, strip.action, versions.slot_of(strip)
        )
        if versions.HAS_SLOTS:
            strip.action_slot = strip.action.slots[slot]
        frames = range(round(strip.action.frame_range[1]))
        half = 0.2 * np.sin(np.linspace(0, np.pi, len(frames))) ** 2
        curl = np.column_stack([np.cos(half), np.sin(half), 0 * half, 0 * half])
        for name in fingers:
            for each in keys.of_track(f'pose.bones["{name}"].rotation_quaternion', curl, frames):
                keys.write(curves.new(each.path, index=each.index), each)
    return behavior.scene.set_up_character(rig).object


def _knight(scene: Any) -> Any:
    return behavior.scene.add_character(_KNIGHT, scene=scene).object


def _bake(rig: Any) -> tuple[float, list[list[tuple[str, int, int]]]]:
    """The time, and each action's curves with their numbers of keys."""
    assert len(rig.pose.bones) == BONES
    behavior.scene.add(rig, "wander")
    actors = behavior.scene.populate(rig, COUNT, spacing=2)
    seconds = timed(behavior.scene.bake)
    held: list[Any] = [actor.animation_data for actor in actors]
    written = [versions.curves_of(x.action, versions.slot_of(x)) for x in held]
    return seconds, [
        [(x.data_path, x.array_index, len(x.keyframe_points)) for x in curves] for curves in written
    ]


def _write_bare(actions: list[list[tuple[str, int, int]]]) -> None:
    points = np.arange(FRAMES, dtype=np.float32).repeat(2)
    for layout in actions:
        curves = versions.new_action("Bare", None, "")[2]
        for path, index, count in layout:
            stored = curves.new(path, index=index).keyframe_points
            stored.add(count)
            stored.foreach_set("co", points[: 2 * count])


def _compared(name: str, make: Callable[[Any], Any]) -> Comparison:
    """In alternation, so that a busy machine slows both alike."""
    runs = []
    for _ in range(5):
        seconds, actions = _bake(make(empty_scene(FRAMES)))
        empty_scene(FRAMES)
        runs.append((seconds, timed(_write_bare, actions)))
    ours, bare = (statistics.median(each) for each in zip(*runs, strict=True))
    count = sum(each[2] for layout in actions for each in layout)
    what = f"Bake of {COUNT} {name} x {BONES} bones x {FRAMES} frames, {count:,} keys"
    cost = f"{what}, at {ours / bare:.1f} times the cost"
    return Comparison(cost, ours, "bulk writing", bare, 1 / _MOST_COST)


def characters() -> list[Comparison | Memory]:
    """Our mannequin, and an imported character too if the tests' outside data is there."""
    casts = {"mannequins": _mannequin} | ({"knights": _knight} if _KNIGHT.is_file() else {})
    return [*(_compared(*each) for each in casts.items()), *_memory()]
