"""Read and write the properties that we animate, by data path and as plain data."""

import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Object

from .stored_json import NUMBER

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
TRANSFORM_PATHS = ("location", "rotation_euler", *ROTATION_PATHS.values(), "scale")
DELTA_PATHS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
HIDING_PATHS = ("hide_viewport", "hide_render")
POSE = "pose"  # as a path: all the channels of all of an armature's bones
_WIDTHS = dict(zip(TRANSFORM_PATHS, (3, 3, 4, 4, 3), strict=True))
_VECTOR_PATHS = frozenset({*TRANSFORM_PATHS, *DELTA_PATHS, "color"})
# The shape of some properties' values, by path, as JSON.
STORED_VALUES: dict[str, object] = {f"{path}?": [NUMBER] for path in _VECTOR_PATHS}
STORED_VALUES[f"{POSE}?"] = {"bones": [str]}
# Paths are stored in files, so one may be a stranger's. None may lead out of its object, as
# through a constraint's target to a driver's expression, or name an attribute of Python's.
_KEY = r'\["(?:[^"\\]|\\.)+"\]'
_FIELD = r"\.[a-z]\w*"
_BONE_PROPERTY = re.compile(rf"(pose\.bones{_KEY})({_KEY})")
_OWN_PATH = re.compile(
    rf"{_KEY}|key_blocks{_KEY}{_FIELD}"
    rf"|pose\.bones{_KEY}(?:{_KEY}|(?:\.constraints{_KEY}(?:\.targets\[\d+\])?)?{_FIELD})"
)


def rotation_path(obj: Object) -> str:
    return path_of_mode(obj.rotation_mode)


def path_of_mode(mode: str) -> str:
    return ROTATION_PATHS.get(mode, "rotation_euler")


def _is_ours(path: str) -> bool:
    is_plain = path in _VECTOR_PATHS or path in HIDING_PATHS or path == POSE
    return is_plain or _OWN_PATH.fullmatch(path) is not None


def read(obj: Object, path: str) -> Any:
    """A property's present value as plain data; None for a custom property that is not there."""
    if path in _VECTOR_PATHS:
        return list(getattr(obj, path)[:])  # a slice asks Blender once, not once a component
    if path == POSE:
        return _read_pose(obj)
    if not _is_ours(path):
        return None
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
    if not _is_ours(path):
        return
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
        if custom := _BONE_PROPERTY.fullmatch(path):
            block.path_resolve(custom[1])[bpy.utils.unescape_identifier(custom[2][2:-2])] = value
        elif isinstance(block, Key) and path.endswith(".value"):
            own, keys = block.path_resolve(path.removesuffix(".value")), block.key_blocks
            keys.foreach_set("value", [value if x == own else x.value for x in keys])
        elif not isinstance(value, str):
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
