"""Keep the user's own values of the properties that we write, and put them back.

Before our first write to a property its value goes into the object's `home`, which is saved and
undone with the object. That is the actor's start, whatever frame is showing.
"""

import json
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Object

from ..space import rotation_modes
from .properties import has_settings, settings

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
TRANSFORM_PATHS = ("location", "rotation_euler", *ROTATION_PATHS.values(), "scale")
DELTA_PATHS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
HIDING_PATHS = ("hide_viewport", "hide_render")
POSE = "pose"  # as a path: all the channels of all of an armature's bones
_WIDTHS = dict(zip(TRANSFORM_PATHS, (3, 3, 4, 4, 3), strict=True))
_VECTOR_PATHS = frozenset({*TRANSFORM_PATHS, *DELTA_PATHS, "color"})


def rotation_path(obj: Object) -> str:
    return ROTATION_PATHS.get(obj.rotation_mode, "rotation_euler")


def read(obj: Object, path: str) -> Any:
    """A property's present value as plain data; None for a custom property that is not there."""
    if path in _VECTOR_PATHS:
        return list(getattr(obj, path)[:])  # a slice asks Blender once, not once a component
    if path == POSE:
        return _read_pose(obj)
    if _is_nested(path):
        with suppress(ValueError):
            found: Any = obj.path_resolve(path)
            return list(found) if hasattr(found, "__len__") else found
        return None
    value: Any = obj.get(path[2:-2]) if path[0] == "[" else getattr(obj, path)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return list(value) if hasattr(value, "__len__") and not isinstance(value, str) else value


def write(obj: Object, path: str, value: Any) -> None:
    if path == POSE:
        _write_pose(obj, value)
    elif _is_nested(path):
        _write_nested(obj, path, value)
    elif not path.startswith("["):
        if not path.startswith("hide") or getattr(obj, path) != value:  # these rebuild the graph
            setattr(obj, path, value)
    else:
        if value is not None:
            obj[path[2:-2]] = value
        elif obj.get(path[2:-2]) is not None:
            del obj[path[2:-2]]
        obj.update_tag(refresh={"OBJECT"})


def _is_nested(path: str) -> bool:
    return path.startswith(("pose.", "key_blocks["))


def _write_nested(block: Any, path: str, value: Any) -> None:
    """A shape key is written in bulk, for the reason that `write_all` gives."""
    with suppress(ValueError):  # its bone or shape key is gone
        if path.endswith("]"):
            holder, _, name = path.rpartition('["')
            block.path_resolve(holder)[bpy.utils.unescape_identifier(name[:-2])] = value
        elif isinstance(block, Key) and path.endswith(".value"):
            own, keys = block.path_resolve(path.removesuffix(".value")), block.key_blocks
            keys.foreach_set("value", [value if x == own else x.value for x in keys])
        else:
            holder, _, name = path.rpartition(".")
            setattr(block.path_resolve(holder), name, value)
        block.update_tag()


def _read_pose(rig: Object) -> dict[str, Any]:
    bones = rig.pose.bones
    found: dict[str, Any] = {"bones": bones.keys()}
    for path, width in _WIDTHS.items():
        bones.foreach_get(path, values := np.empty(len(bones) * width, np.float32))
        found[path] = values.tolist()
    return found


def bone_values(pose: Mapping[str, Any], bone: str) -> dict[str, list[float]]:
    at = pose["bones"].index(bone)
    return {path: pose[path][at * width : (at + 1) * width] for path, width in _WIDTHS.items()}


def _write_pose(rig: Object, pose: Mapping[str, Any]) -> None:
    """It may leave out some properties, and be from before bones were added or removed."""
    bones = rig.pose.bones
    for path in _WIDTHS.keys() & pose.keys():
        if bones.keys() == pose["bones"]:
            bones.foreach_set(path, pose[path])
            continue
        for name, value in zip(
            pose["bones"], np.reshape(pose[path], (-1, _WIDTHS[path])), strict=True
        ):
            if name in bones:
                setattr(bones[name], path, value)
    rig.update_tag(refresh={"DATA"})


def write_all(path: str, values: Mapping[Object, Any]) -> None:
    """Write one property of many objects, also from a render's own thread.

    Setting a property queues a notice for the interface, in a list that has no lock, and that can
    crash Blender from another thread. A bulk write queues none.
    """
    if path not in _VECTOR_PATHS or threading.current_thread() is threading.main_thread():
        for obj, value in values.items():
            write(obj, path, value)
    elif values:
        everything = np.empty((len(bpy.data.objects), len(next(iter(values.values())))), np.float32)
        bpy.data.objects.foreach_get(path, everything.ravel())
        for at, obj in enumerate(bpy.data.objects):
            if obj in values:
                everything[at] = values[obj]
                obj.update_tag(refresh={"OBJECT"})
        bpy.data.objects.foreach_set(path, everything.ravel())


@lru_cache(maxsize=4096)
def _parsed(kept: str) -> dict[str, Any]:
    """One edit asks for each actor's many times. The lists in it are shared, so leave them be."""
    return dict(json.loads(kept))


def stored(obj: Object) -> dict[str, Any]:
    kept = has_settings(obj) and settings(obj).home
    values = dict(_parsed(kept)) if kept else {}
    mode = values.pop("rotation_mode", None)
    if mode is not None and mode != obj.rotation_mode:
        # On a change of mode Blender converts the pose that is showing, but not the one kept here.
        old, new = ROTATION_PATHS.get(mode, "rotation_euler"), rotation_path(obj)
        if old != new and old in values:
            turn = rotation_modes.to_quaternions(np.array([values.pop(old)]), mode)
            rest = np.zeros((1, len(read(obj, new))))
            values[new] = rotation_modes.continuous(turn[None], obj.rotation_mode, rest)[
                0, 0
            ].tolist()
    return values


def _store(obj: Object, kept: dict[str, Any]) -> None:
    settings(obj).home = json.dumps(kept | {"rotation_mode": getattr(obj, "rotation_mode", None)})


def values(obj: Object, paths: Iterable[str]) -> dict[str, Any]:
    """The user's own values, whether or not we have written over them."""
    kept = stored(obj)
    return {path: kept[path] if path in kept else read(obj, path) for path in paths}


def keep(obj: Object, paths: Iterable[str]) -> None:
    """Get ready to write these properties, and give back any others that we wrote before."""
    kept, wanted = stored(obj), values(obj, paths)
    if kept.keys() != wanted.keys():
        for path in kept.keys() - wanted.keys():
            write(obj, path, kept[path])
        _store(obj, wanted)


def restore(obj: Object) -> None:
    if kept := stored(obj):
        adopt_moves(obj)
        for path, value in (kept | stored(obj)).items():
            write(obj, path, value)
        settings(obj).home = settings(obj).shown = ""


def set_start(obj: Object, start: Mapping[str, Any]) -> None:
    """Change the user's own values, as if they had moved the object on the first frame."""
    kept = stored(obj)
    for path, value in start.items():
        write(obj, path, value)
    if kept:
        _store(obj, kept | {x: read(obj, x) for x in start if x in kept})
        settings(obj).shown = ""


def note_shown(obj: Object, *, first_frame: bool) -> None:
    """Call after writing a pose, so that `adopt_moves` can tell the user's changes from ours."""
    paths = (path for path in stored(obj) if path != POSE)
    shown = json.dumps({path: read(obj, path) for path in paths}) if first_frame else ""
    if settings(obj).shown != shown:
        settings(obj).shown = shown


def adopt_moves(obj: Object) -> None:
    """Take what the user changed while the first frame was showing as the new start."""
    if not (shown := settings(obj).shown):
        return
    moved = {x: read(obj, x) for x, value in json.loads(shown).items() if read(obj, x) != value}
    if moved:
        _store(obj, stored(obj) | moved)
        note_shown(obj, first_frame=True)
