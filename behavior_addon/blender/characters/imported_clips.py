"""The animations in an imported file: what each is called, and what it does to an armature."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Object

from ...rigs.skeleton import LOCATION, ROTATION, SCALE, matrices_of
from ...space import rotation_modes
from ...space.arrays import Floats
from .. import data_paths, versions
from ..actors.bodies import ancestors
from .bone_names import bone_of

_LAYER = re.compile(r"\|(Base ?|Anim ?)?Layer ?\d*$", re.IGNORECASE)
_UNNAMED = re.compile(
    r"(mixamo\.com|(Unreal |Default )?Take|Scene|Anim(ation)?|(Armature)?Action|)[ _]?\d*",
    re.IGNORECASE,
)
_CLOSEST_KEYS = 0.02  # frames; Blender merges keys that are closer than 0.01

Curves = dict[tuple[str, int], FCurve]  # by path and index


@dataclass
class ImportedClip:
    """One animation, which importers may spread over an action for each object."""

    name: str
    curves: dict[Object, Curves] = field(default_factory=dict)

    def frames(self) -> Floats:
        """Where it must be sampled: on each key, and once a frame between keys further apart."""
        found = []
        for curve in (x for curves in self.curves.values() for x in curves.values()):
            points = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", points)
            found.append(points[::2])
        keyed = np.unique(np.concatenate(found)).astype(float)
        keyed = keyed[np.diff(keyed, prepend=-np.inf) > _CLOSEST_KEYS]
        steps = np.ceil(np.diff(keyed) - _CLOSEST_KEYS).clip(1).astype(int)
        spans = zip(keyed, keyed[1:], steps, strict=False)
        return np.concatenate([*(np.linspace(*x, endpoint=False) for x in spans), keyed[-1:]])

    def channels(self, obj: Object, holder: Any, frames: Floats) -> Floats:
        """The (frames, 4, 4) matrices of an object's own channels, or of one of its pose bones."""
        curves, prefix = self.curves.get(obj, {}), "" if holder == obj else holder.path_from_id()
        showing = {x.data_path for x in versions.curves_of(*_active(obj))}

        def track(channel: str) -> Floats:
            path = f"{prefix}.{channel}".lstrip(".")
            # What another clip has written over is no longer the file's own value.
            unset = holder.bl_rna.properties[channel].default_array
            still = unset if holder != obj and path in showing else getattr(holder, channel)
            values = np.tile(np.array(still, float), (len(frames), 1))
            for index in range(values.shape[1]):
                if curve := curves.get((path, index)):
                    values[:, index] = [curve.evaluate(frame) for frame in frames.tolist()]
            return values

        pose = np.empty((len(frames), 10))
        pose[:, LOCATION], pose[:, SCALE] = track("location"), track("scale")
        turns = track(data_paths.rotation_path(holder))
        pose[:, ROTATION] = rotation_modes.to_quaternions(turns, holder.rotation_mode)
        return matrices_of(pose)

    def world(self, obj: Object, frames: Floats) -> Floats:
        own = self.channels(obj, obj, frames)
        if obj.parent is None:
            return own
        result: Floats = self.world(obj.parent, frames) @ np.array(obj.matrix_parent_inverse) @ own
        return result


def clips_of(rig: Object, actions: list[Action], path: Path) -> list[ImportedClip]:
    """Those that key a freshly imported armature, or what it hangs from."""
    clips: dict[str, ImportedClip] = {}
    for obj in (rig, *ancestors(rig)):
        for label, action, slot in _played_by(obj, actions, path):
            keyed = (x for x in versions.curves_of(action, slot) if x.keyframe_points)
            if curves := {(x.data_path, x.array_index): x for x in keyed}:
                clips.setdefault(label, ImportedClip(name_of(label, path))).curves[obj] = curves
    return [x for x in clips.values() if any(bone_of(path) for path, _ in x.curves.get(rig, ()))]


def _active(obj: Object) -> tuple[Action | None, str]:
    data = obj.animation_data
    return (data.action, versions.slot_of(data)) if data else (None, "")


def _played_by(obj: Object, actions: list[Action], path: Path) -> Iterator[tuple[str, Action, str]]:
    """Each clip's label in the file, with the action and slot that hold this object's share."""
    active, slot = _active(obj)
    if path.suffix.lower() == ".fbx":  # actions are named 'Object|Take|Layer'
        for action in actions:
            if action == active or action.name.startswith(f"{obj.name}|"):
                label = action.name.removeprefix(f"{obj.name}|")
                yield label, action, next(iter(versions.slots_of(action)), "")
    elif obj.animation_data and obj.animation_data.nla_tracks:  # glTF: a track for each
        for track in reversed(list(obj.animation_data.nla_tracks)):
            yield from ((track.name, x.action, versions.slot_of(x)) for x in track.strips)
    elif active is not None:
        yield "", active, slot


def name_of(label: str, path: Path) -> str:
    """A clip that has only its program's default name is called after its file."""
    name = _LAYER.sub("", re.sub(r"\.\d{3}$", "", label)).rpartition("|")[2]
    return path.stem if _UNNAMED.fullmatch(name) else name
