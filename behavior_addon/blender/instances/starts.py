"""Where the copies of a sidebar population start, as the values that their objects would have."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...space import rotation_modes
from ...space.arrays import Array, Floats, Indices
from .. import data_paths, home
from ..properties import settings
from . import points

MODES = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE")


@dataclass(frozen=True)
class Starts:
    """A row for each copy. Values are rounded as Blender's properties round them."""

    serial: Indices
    model: Indices  # which original it is a copy of
    mode: Indices  # of rotation, in `MODES`
    position: Floats
    angles: Floats  # (n, 4), of which Euler angles take the first three
    scale: Floats
    color: Floats

    def __getitem__(self, rows: Array | slice) -> "Starts":
        return Starts(*(column[rows] for column in vars(self).values()))

    def rotations(self, mode: str) -> Floats:
        return self.angles[:, : 4 if mode in data_paths.ROTATION_PATHS else 3]

    def give(self, row: int, actor: Object) -> None:
        """Start an object as a row says."""
        mode, path = MODES[self.mode[row]], data_paths.rotation_path(actor)
        angles = self.rotations(mode)[row, None]
        if mode != actor.rotation_mode:
            turn = rotation_modes.to_quaternions(angles.astype(float), mode)[None]
            near = np.array([home.values(actor, [path])[path]])
            angles = rotation_modes.continuous(turn, actor.rotation_mode, near)[0]
        start = {
            "location": self.position[row].tolist(),
            path: angles[0].tolist(),
            "scale": self.scale[row].tolist(),
        }
        home.set_start(actor, start)


def padded(angles: Array) -> Floats:
    return np.pad(angles, ((0, 0), (0, 4 - angles.shape[1]))).astype(np.float32)


def joined(parts: Sequence[Starts]) -> Starts:
    """In the order of their serials. Of rows with one serial, the first stays."""
    columns = zip(*(vars(part).values() for part in (*parts, of_objects({}, []))), strict=True)
    whole = Starts(*map(np.concatenate, columns))
    return whole[np.unique(whole.serial, return_index=True)[1]]


def of_objects(copies: dict[int, Object], models: Sequence[int] | Indices) -> Starts:
    """As some objects start now."""

    def column(path: str) -> Floats:
        found = [home.values(x, [path])[path][:3] for x in copies.values()]
        return np.array(found, np.float32).reshape(-1, 3)

    paths = {x: data_paths.rotation_path(x) for x in copies.values()}
    angles = [[*home.values(x, [path])[path], 0][:4] for x, path in paths.items()]
    return Starts(
        np.array(list(copies), np.int32),
        np.array(models, np.int32),
        np.array([MODES.index(x.rotation_mode) for x in copies.values()], np.int32),
        column("location"),
        np.array(angles, np.float32).reshape(-1, 4),
        column("scale"),
        column("color"),
    )


def load(owner: Object) -> Starts:
    """It has no rows unless the population is instances."""
    if (mesh := settings(owner).population.starts) is None:
        return joined([])
    return Starts(*(points.read(mesh, each.name) for each in fields(Starts)))


def store(owner: Object, starts: Starts | None) -> None:
    """In a new mesh each time, whose identity then tells of the change."""
    plan: Any = settings(owner).population
    if (old := plan.starts) is not None or starts is not None:
        plan.starts = starts and points.new_mesh(f"{owner.name} Starts", vars(starts))
    if old is not None and not old.users:
        bpy.data.meshes.remove(old)
