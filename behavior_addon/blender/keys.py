"""One curve's keys as arrays, read and written in bulk."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import FCurve

from ..space.arrays import Array, Floats, Indices
from . import data_paths

CONSTANT, LINEAR = 0, 1  # Blender's codes for a key's interpolation
_POSE_CHANNELS = frozenset(data_paths.TRANSFORM_PATHS) - {"scale"}


@dataclass(frozen=True)
class Keys:
    """One curve's keys."""

    path: str
    index: int
    points: Floats  # (keys, 2): frame and value
    interpolation: Indices

    @property
    def checksum(self) -> int:
        place = zlib.crc32(f"{self.path}{self.index}".encode())
        return zlib.crc32(self.interpolation.data, zlib.crc32(self.points.data, place))


def is_pose(path: str) -> bool:
    """A pose is keyed on every frame of a life. Other curves are keyed where they change."""
    return path.rpartition(".")[2] in _POSE_CHANNELS


def of_track(path: str, track: Array, frames: range) -> Iterator[Keys]:
    """The curves for a (frames or 1, components) track."""
    for index, values in enumerate(track.T):
        points = np.column_stack([frames[: len(values)], values]).astype(np.float32)
        yield Keys(path, index, points, np.full(len(points), LINEAR, np.int32))


def read(curve: FCurve) -> Keys:
    stored = curve.keyframe_points
    points, codes = np.empty((len(stored), 2), np.float32), np.empty(len(stored), np.int32)
    stored.foreach_get("co", points.ravel())
    stored.foreach_get("interpolation", codes)
    return Keys(curve.data_path, curve.array_index, points, codes)


def write(curve: FCurve, keys: Keys) -> None:
    """Fill an empty curve."""
    points = curve.keyframe_points
    curve.auto_smoothing = "NONE"  # slow, and only for handles, which linear keys do not use
    points.add(len(keys.points))
    points.foreach_set("interpolation", keys.interpolation)
    overwrite(curve, keys)


def overwrite(curve: FCurve, keys: Keys) -> None:
    """Move the keys of a curve that has the right number and kind of them."""
    points = curve.keyframe_points
    points.foreach_set("co", keys.points.ravel())
    points.handles_recalc()  # all that `update` would do, since the keys are in order


def append(curve: FCurve, keys: Keys) -> None:
    """Add the keys that come after a curve's last."""
    points = curve.keyframe_points
    for (frame, value), code in zip(keys.points.tolist(), keys.interpolation, strict=True):
        repeats = code == CONSTANT and not is_pose(keys.path) and points[-1].co[1] == value
        if repeats or frame <= points[-1].co[0]:
            continue
        holds = len(points) > 1 and points[-2].co[1] == points[-1].co[1] == value
        if holds and not is_pose(keys.path):
            points.remove(points[-1], fast=True)
        point = points.insert(frame, value, options={"FAST"})
        point.interpolation = "LINEAR" if code == LINEAR else "CONSTANT"
    curve.update()
