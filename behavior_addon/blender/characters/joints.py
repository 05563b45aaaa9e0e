"""A character's bones and moving objects as one skeleton."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...rigs.skeleton import LOCATION, REST, ROTATION, SCALE, Skeleton
from ...space import rotation_modes
from ...space.arrays import Floats, Mask
from .. import data_paths, home
from ..actors.bodies import ancestors
from .members import ROOT, STILL


@dataclass(frozen=True)
class Joint:
    member: str
    bone: str  # "" for the object itself
    mode: str
    is_fixed: bool = False  # a connected bone, whose location does nothing
    axes: tuple[float, ...] | None = None  # 3x3, for a bone whose location is not along its own

    @cached_property
    def paths(self) -> tuple[str, str, str]:
        prefix = f'pose.bones["{bpy.utils.escape_identifier(self.bone)}"].' if self.bone else ""
        turn = data_paths.path_of_mode(self.mode)
        return f"{prefix}location", f"{prefix}{turn}", f"{prefix}scale"

    def to_pose(self, location: Floats, rotation: Floats, scale: Floats) -> Floats:
        """From (n, ...) channel values."""
        if self.axes is not None:
            location = location @ np.reshape(self.axes, (3, 3))
        turn = rotation_modes.to_quaternions(rotation, self.mode)
        return np.hstack([location * (not self.is_fixed), turn, scale])

    def to_channels(self, pose: Floats) -> list[Floats]:
        """From one pose."""
        rest = np.array([[1.0, 0, 0, 0] if self.mode == "QUATERNION" else [0.0, 0, 1, 0]])
        near = rest if self.mode in data_paths.ROTATION_PATHS else np.zeros((1, 3))
        turn = rotation_modes.continuous(pose[None, None, ROTATION], self.mode, near)[0, 0]
        return [self.location_of(pose[LOCATION]), turn, pose[SCALE]]

    def location_of(self, own: Floats) -> Floats:
        return own if self.axes is None else own @ np.reshape(self.axes, (3, 3)).T


@dataclass(frozen=True)
class Layout:
    joints: tuple[Joint, ...]
    skeleton: Skeleton  # whose neutral pose is the rest pose
    plain: Mask

    def index_of(self, member: str, bone: str = "") -> int:
        return self._indices.get((member, bone), -1)

    @cached_property
    def _indices(self) -> dict[tuple[str, str], int]:
        return {(joint.member, joint.bone): at for at, joint in enumerate(self.joints)}


_Key = tuple[str, str]


def layout_of(members: Mapping[str, Any], moving: Collection[str]) -> Layout:
    """All bones, the objects that clips move, and the objects that hold either."""
    objects = {name: x for name, x in members.items() if isinstance(x, Object)}
    name_of = {obj: name for name, obj in objects.items()}
    needed = [x for name, x in objects.items() if name in moving or x.type == "ARMATURE"]
    needed = {each for obj in needed for each in (obj, *ancestors(obj))}  # type: ignore[assignment]
    found: dict[_Key, tuple[Joint, _Key | None, Floats, float, bool]] = {}
    for name, obj in ((name, obj) for name, obj in objects.items() if obj in needed):
        if name != ROOT:
            bone, offset = attachment(obj)
            joint, parent = Joint(name, "", obj.rotation_mode), (name_of[obj.parent], bone)
            found[name, ""] = joint, parent, offset, 0.0, not _constraints(obj)
        for posed in obj.pose.bones if obj.pose else ():
            found[name, posed.name] = _bone(name, obj, posed)
    borne = (
        any((name_of.get(x), "") in found for x in (obj, *ancestors(obj)))
        for obj in objects.values()
        if obj.type == "MESH"
    )
    if not any(x.pose for x in objects.values()) and not (found and all(borne)):
        found[STILL, ""] = Joint(STILL, "", "QUATERNION"), None, np.eye(4), 0.0, True
    graph = {key: [x[1]] if x[1] in found else [] for key, x in found.items()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError:  # Blender cannot evaluate such a rig either
        order = list(found)
    joints, above, offsets, lengths, plain = (
        zip(*(found[x] for x in order), strict=True) if order else [()] * 5
    )
    index = {key: at for at, key in enumerate(order)}
    parents = np.array(
        [x if (x := index.get(key, -1)) < at else -1 for at, key in enumerate(above)], np.intp
    )
    names: list[str] = []
    for joint in joints:
        name = joint.bone or joint.member
        is_taken = name in names or (not joint.bone and any(x.bone == name for x in joints))
        names.append(f"{joint.member}/{joint.bone}" if is_taken else name)
    tips = np.outer(lengths, (0, 1, 0))
    skeleton = Skeleton(
        (*names,), parents, np.reshape(offsets, (-1, 4, 4)), tips, np.tile(REST, (len(names), 1))
    )
    return Layout(joints, skeleton, ~skeleton.within[~np.array(plain, bool)].any(axis=0))


def attachment(obj: Object) -> tuple[str, Floats]:
    """The bone that an object hangs from, if any, and the matrix from its channels to that."""
    offset = np.array(obj.matrix_parent_inverse)
    bones: Any = obj.parent.pose.bones if obj.parent_type == "BONE" and obj.parent.pose else {}
    if obj.parent_bone not in bones:
        return "", offset
    tail = np.eye(4)
    tail[1, 3] = bones[obj.parent_bone].bone.length
    return obj.parent_bone, tail @ offset


def _constraints(owner: Any) -> list[Any]:
    return [x for x in owner.constraints if x.enabled and x.influence > 0]


def _bone(member: str, rig: Object, posed: Any) -> tuple[Joint, _Key | None, Floats, float, bool]:
    bone, constraints = posed.bone, _constraints(posed)
    parent = bone.parent
    if len(constraints) == 1 and constraints[0].type == "ARMATURE":  # a parent that can be switched
        held = [x for x in constraints[0].targets if x.weight > 0.5 and x.target == rig]
        if held and not parent and held[0].subtarget in rig.pose.bones:
            parent, constraints = rig.pose.bones[held[0].subtarget].bone, []
    offset = np.array(bone.matrix_local)
    axes = None if bone.use_local_location else tuple(offset[:3, :3].ravel().tolist())
    if parent is not None:
        offset = np.linalg.inv(np.array(parent.matrix_local)) @ offset
    joint = Joint(member, bone.name, posed.rotation_mode, bone.use_connect, axes)
    is_solved = any(
        each.type in ("IK", "SPLINE_IK") and (not each.chain_count or depth < each.chain_count)
        for child in posed.children_recursive
        for each in _constraints(child)
        for depth in [child.parent_recursive.index(posed) + 1]
    )
    is_plain = not constraints and not is_solved and (bone.use_inherit_rotation or not bone.parent)
    return joint, (member, parent.name if parent else ""), offset, bone.length, is_plain


def own_pose(layout: Layout, members: Mapping[str, Any]) -> Floats:
    """The user's pose, whether or not we are showing another."""
    poses = {
        name: home.values(members[name], [data_paths.POSE])[data_paths.POSE]
        for name in {x.member for x in layout.joints if x.bone}
    }
    result = np.tile(REST, (len(layout.joints), 1))
    for at, joint in (x for x in enumerate(layout.joints) if x[1].member != STILL):
        paths = [path.rpartition(".")[2] for path in joint.paths]
        if joint.bone and joint.bone not in poses[joint.member]["bones"]:
            values = {x: getattr(members[joint.member].pose.bones[joint.bone], x) for x in paths}
        elif joint.bone:
            values = data_paths.bone_values(poses[joint.member], joint.bone)
        else:
            values = home.values(members[joint.member], paths)
        result[at] = joint.to_pose(*(np.array([values[path]]) for path in paths))[0]
    return result


def channel_values(joints: Sequence[Joint], poses: Floats) -> dict[str, Floats]:
    """From (frames, n, joints, 10) to each property's (frames, n, joints, components)."""
    frames, count = poses.shape[:2]
    found = {
        "location": poses[..., :3].astype(np.float32),
        "scale": poses[..., 7:].astype(np.float32),
    }
    for at, joint in enumerate(joints):
        if joint.axes is not None:
            found["location"][:, :, at] = joint.location_of(poses[:, :, at, :3])
    for mode in dict.fromkeys(joint.mode for joint in joints):
        own = [at for at, joint in enumerate(joints) if joint.mode == mode]
        rest = Joint("", "", mode).to_channels(np.array([0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1]))[1]
        path = data_paths.path_of_mode(mode)
        is_all = len(own) == len(joints)
        turns = poses[:, :, slice(None) if is_all else own, ROTATION].reshape(frames, -1, 4)
        values = rotation_modes.continuous(turns, mode, np.tile(rest, (turns.shape[1], 1)))
        values = values.reshape(frames, count, len(own), -1).astype(np.float32, copy=False)
        if is_all:
            found[path] = values
        else:
            blank = np.tile(rest.astype(np.float32), (*poses.shape[:3], 1))
            found.setdefault(path, blank)[:, :, own] = values
    return found
