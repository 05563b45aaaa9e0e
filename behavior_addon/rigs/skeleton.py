"""Joints, their poses, and where a pose puts them.

A joint is a bone or an object. A pose has (..., joints, 10) numbers: each joint's location,
rotation and scale, as Blender's channels hold them, but always with a quaternion.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..space import rotations
from ..space.arrays import Floats, Indices, Mask, Vectors

LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
REST = np.array([0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints, each after its parent, in the own space of the actor's object."""

    names: tuple[str, ...]
    parents: Indices  # -1 is the actor's object
    offsets: Floats  # (joints, 4, 4): from a joint at rest to its parent's space
    tips: Vectors  # where each ends, in its own space
    neutral: Floats  # the pose of whatever a clip leaves out
    dials: Floats = field(default_factory=lambda: np.zeros(0))  # neutral shape keys and the like

    @cached_property
    def within(self) -> Mask:
        """(joints, joints): whether the second is the first, or hangs from it."""
        result = np.eye(len(self.names), dtype=bool)
        for joint, parent in enumerate(self.parents.tolist()):
            if parent >= 0:
                result[:, joint] |= result[:, parent]
        return result

    def line_to(self, joint: int) -> list[int]:
        """A joint's ancestors from the top down, and then itself."""
        return [int(each) for each in np.flatnonzero(self.within[:, joint])]

    def children(self, joint: int) -> list[int]:
        return [int(each) for each in np.flatnonzero(self.parents == joint)]

    def placed(self, pose: Floats, joints: Iterable[int] | None = None) -> Floats:
        """(..., joints, 4, 4) matrices. Given joints, only they and their ancestors are set."""
        wanted = np.arange(len(self.names))
        if joints is not None:
            wanted = np.flatnonzero(self.within[:, list(joints)].any(axis=1))
        result = np.zeros((*pose.shape[:-1], 4, 4))
        result[..., wanted, :, :] = self.offsets[wanted] @ matrices_of(pose[..., wanted, :])
        for joint in wanted[self.parents[wanted] >= 0].tolist():
            own, parent = result[..., joint, :, :], result[..., self.parents[joint], :, :]
            own[...] = parent @ own
        return result

    def seat(self, placed: Floats, joint: int) -> Floats:
        """The space in which a joint's channels act."""
        parent, offset = self.parents[joint], self.offsets[joint]
        if parent < 0:
            return np.broadcast_to(offset, (*placed.shape[:-3], 4, 4))
        result: Floats = placed[..., parent, :, :] @ offset
        return result


@dataclass(frozen=True, eq=False)
class Recording:
    """A clip as its maker left it, sampled evenly from its start to its end, both included."""

    name: str
    seconds: float
    poses: Floats  # (samples, joints, 10)
    dials: Floats | None = None  # (samples, dials)
    carried: Floats | None = None  # (samples, 4, 4), where it moves the actor's object itself
    evaluated: Floats | None = None  # (samples, joints, 4, 4), where constraints have a say


def matrices_of(pose: Floats) -> Floats:
    result = np.zeros((*pose.shape[:-1], 4, 4))
    result[..., :3, :3] = rotations.to_matrix(pose[..., ROTATION]) * pose[..., None, SCALE]
    result[..., :3, 3], result[..., 3, 3] = pose[..., LOCATION], 1
    return result


def rotation_of(matrices: Floats) -> Floats:
    """Quaternions for matrices that are scaled or mirrored, but hardly sheared."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    hand = np.where((np.cross(x, y) * z).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    axes = (
        a * hand / np.maximum(np.linalg.norm(a, axis=-1, keepdims=True), 1e-30) for a in (x, y, z)
    )
    return rotations.from_axes(*axes)


def points_of(matrices: Floats, own: Vectors) -> Vectors:
    """Points that are given in the matrices' own spaces."""
    result: Vectors = (matrices[..., :3, :3] * own[..., None, :]).sum(axis=-1)
    return result + matrices[..., :3, 3]
