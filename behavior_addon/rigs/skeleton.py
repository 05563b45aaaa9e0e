"""Joints, their poses, and where a pose puts them.

A joint is a bone or an object. A pose has (..., joints, 10) numbers: each joint's location,
rotation and scale, as Blender's channels hold them, but always with a quaternion.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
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

    def above(self, joints: Iterable[int]) -> int:
        """The lowest joint that is or holds all of these, or -1."""
        shared = np.flatnonzero(self.within[:, list(joints)].all(axis=1))
        return int(shared[-1]) if len(shared) else -1

    def topmost(self, among: Mask) -> list[int]:
        """Those of some joints that hang from no other of them."""
        return [int(x) for x in np.flatnonzero(among & (self.within[among].sum(axis=0) == 1))]

    def seen_from(self, space: Floats) -> "Skeleton":
        """The same joints, given a matrix from the object's space to another."""
        is_top = (self.parents < 0)[:, None, None]
        return replace(self, offsets=np.where(is_top, space @ self.offsets, self.offsets))

    def moved(self, poses: Floats, by: Floats, joints: Iterable[int]) -> Floats:
        """Poses with some joints, none under another, carried through a rigid matrix each."""
        joints = list(joints)
        result, placed = poses.copy(), self.placed(poses, joints)
        for joint in joints:
            seat = self.seat(placed, joint)
            change, own = np.linalg.pinv(seat) @ by @ seat, result[:, joint]
            own[:, LOCATION] = points_of(change, own[:, LOCATION])
            own[:, ROTATION] = rotations.multiply(rotation_of(change), own[:, ROTATION])
        return result


@dataclass(frozen=True, eq=False)
class Rig:
    """A skeleton, and what is known of the body round it."""

    skeleton: Skeleton
    flesh: Vectors  # outermost points of the meshes, each in the space of its bearer
    bearers: Indices
    plain: Mask  # the joints that their own and their ancestors' channels alone place

    @cached_property
    def bearing(self) -> Mask:
        """The joints that move a mesh; all of them, if there is none."""
        joints = np.arange(len(self.skeleton.names))
        return np.isin(joints, self.bearers) if len(self.bearers) else joints >= 0

    def outline(self, placed: Floats) -> Vectors:
        """The body's outermost points in one pose; failing meshes, its joints."""
        if len(self.bearers):
            return points_of(placed[self.bearers], self.flesh)
        return np.concatenate([placed[:, :3, 3], points_of(placed, self.skeleton.tips)])

    def seen_from(self, space: Floats) -> "Rig":
        return replace(self, skeleton=self.skeleton.seen_from(space))


@dataclass(frozen=True, eq=False)
class Recording:
    """A clip as its maker left it, sampled evenly from its start to its end, both included."""

    name: str
    seconds: float
    poses: Floats  # (samples, joints, 10)
    dials: Floats | None = None  # (samples, dials)
    evaluated: Floats | None = None  # (samples, joints, 4, 4), where constraints have a say

    @property
    def times(self) -> Floats:
        return np.linspace(0, self.seconds, len(self.poses))

    @property
    def step(self) -> float:
        return max(self.seconds / (len(self.poses) - 1), 1e-6)

    def placed(self, skeleton: Skeleton) -> Floats:
        return skeleton.placed(self.poses) if self.evaluated is None else self.evaluated

    def seen_from(self, space: Floats) -> "Recording":
        return self if self.evaluated is None else replace(self, evaluated=space @ self.evaluated)

    def between(self, start: float, end: float) -> "Recording":
        """A part of it, cut at the nearest samples."""
        last = len(self.poses) - 1
        first = min(max(round(start / self.step), 0), last - 1)
        kept = slice(first, min(max(round(end / self.step), first + 1), last) + 1)
        dials, evaluated = (None if x is None else x[kept] for x in (self.dials, self.evaluated))
        seconds = (kept.stop - 1 - first) * self.step
        return Recording(self.name, seconds, self.poses[kept], dials, evaluated)


def outermost(points: Vectors, bearers: Indices) -> Indices:
    """For each joint, which of its points lie furthest out, along the axes and diagonals."""
    directions = np.array(list(np.ndindex(3, 3, 3)), float) - 1
    groups = (np.flatnonzero(bearers == joint) for joint in np.unique(bearers))
    found = [own[(points[own] @ directions.T).argmax(axis=0)] for own in groups]
    return np.unique(np.concatenate([np.zeros(0, np.intp), *found]))


def body_space(forward: Floats, up: Floats) -> Floats:
    """The matrix from an object's space to one with X ahead, Y to the left and Z up."""
    result = np.eye(4)
    result[:3, :3] = forward, np.cross(up, forward), up
    return result


def unflipped(poses: Floats) -> Floats:
    """A run of poses whose quaternions keep their sign from one to the next."""
    turns, result = poses[..., ROTATION], poses.copy()
    flips = np.cumsum((turns[1:] * turns[:-1]).sum(axis=-1, keepdims=True) < 0, axis=0)
    result[1:, ..., ROTATION] *= 1 - 2 * (flips % 2)
    return result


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
