"""Add clips from FBX, glTF and BVH files to an armature of the same skeleton."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Object
from mathutils import Matrix

from ...model.problems import BehaviorError, Origin
from ...rigs.skeleton import rotation_of
from ...space import rotation_modes
from ...space.arrays import Array, Floats
from .. import data_paths, versions
from ..keys import LINEAR
from . import bone_names, importing
from .imported_clips import Curves, ImportedClip, clips_of
from .retargeting import Bones, Transfer

SUFFIXES = (".fbx", ".glb", ".gltf", ".bvh")
_EXTREMITY = 1 / 8  # of the skeleton's size: a hand with its fingers is less, a forearm more
_SAME = 2e-5


@dataclass(frozen=True)
class _Curve:
    path: str
    index: int
    keys: dict[str, Array]  # by the field of a keyframe that they fill


@dataclass(frozen=True)
class _Motion:
    """A clip, sampled."""

    clip: ImportedClip
    frames: Floats
    channels: Floats  # (frames, bones, 4, 4)
    world: Floats  # (frames, 4, 4)


def clips_from_file(rig: Object, path: Path) -> list[Action]:
    """A new action for each clip in a file, keyed on the rig's own bones."""
    if rig.type != "ARMATURE" or not rig.pose.bones:
        message = (
            "Clips from a file are matched by bones, and this has none. Choose an armature. "
            "For a character of parented objects, import the file that has all its clips."
        )
        raise BehaviorError(Origin(rig.name), message)
    if path.suffix.lower() not in SUFFIXES:
        message = f"This is no clip file. Give one that ends in {', '.join(SUFFIXES)}."
        raise BehaviorError(Origin(str(path)), message)
    with importing.borrowed(path) as imported:
        clips = _read(rig, imported, path)
    # Only now, so that the imported actions do not take their names.
    return [_action(name, curves, rig) for name, curves in clips]


def _read(rig: Object, imported: importing.Imported, path: Path) -> list[tuple[str, list[_Curve]]]:
    target = _bones(rig, np.array(rig.matrix_world))
    found = [(x, clips_of(x, imported.actions, path)) for x in imported.objects if x.pose]
    if not (found := [(obj, offered) for obj, offered in found if offered]):
        message = "No bones are animated in this file. Export it again, with its animation."
        raise BehaviorError(Origin(str(path)), message)
    obj, offered = max(
        found, key=lambda x: len(bone_names.matched(target.names, x[0].pose.bones.keys()))
    )
    source = _bones(obj, offered[0].world(obj, offered[0].frames()[:1])[0])
    pairs = bone_names.matched(target.names, source.names)
    if (missing := _missing_bone(source, set(pairs.values()))) is not None:
        message = (
            f"This clip is for another skeleton: '{rig.name}' has no bone '{missing}'. "
            "Choose a clip for this skeleton, or rename the bones to match."
        )
        raise BehaviorError(Origin(str(path)), message)
    motions = [_sampled(clip, obj, source) for clip in offered]
    slides = [np.linalg.norm(x.channels[..., :3, 3], axis=-1).max(axis=0) for x in motions]
    transfer = Transfer(source, target, pairs, np.max(slides, axis=0))
    clips = []
    for motion in motions:
        channels = transfer.channels(motion.channels, motion.world)
        _allow_for_inheritance(rig, target, channels)
        curves: list[_Curve] = []
        for at, their_at in pairs.items():
            own, theirs = rig.pose.bones[target.names[at]], obj.pose.bones[source.names[their_at]]
            given = _curves_of(theirs, motion.clip.curves[obj])
            same = _agree(channels[:, at], motion.channels[:, their_at], target.size)
            if given or not _agree(channels[:, at], np.eye(4), target.size):
                alike = given if same else {}
                if own.rotation_mode != theirs.rotation_mode:
                    alike = {x: y for x, y in alike.items() if not x[0].startswith("rotation")}
                curves += _bone_curves(own, motion.frames, channels[:, at], alike, target.size)
        clips.append((motion.clip.name, curves))
    return clips


def _bones(rig: Object, world: Floats) -> Bones:
    bones = sorted((x.bone for x in rig.pose.bones), key=lambda x: len(x.parent_recursive))
    places = {bone.name: at for at, bone in enumerate(bones)}
    parents = [places[bone.parent.name] if bone.parent else -1 for bone in bones]
    rest = np.array([np.array(bone.matrix_local) for bone in bones], float)
    # Blender's are single precision, and drift from square down a long chain.
    left, _, right = np.linalg.svd(rest[:, :3, :3])
    rest[:, :3, :3] = left @ right
    return Bones(tuple(places), np.array(parents), rest, world.astype(float))


def _missing_bone(source: Bones, matched: set[int]) -> str | None:
    """The first of the file's bones that the rig lacks, and that the clip cannot do without."""
    lines = [source.above(bone) for bone in range(len(source.names))]
    absent = [bone for bone in range(len(lines)) if bone not in matched]
    if 3 * len(matched) < len(lines):
        return source.names[absent[0]]
    for bone in absent:
        below = [other for other, line in enumerate(lines) if bone in line]
        reach = np.linalg.norm(source.heads[[bone, *below]] - source.heads[bone], axis=1).max()
        is_root = matched.issubset(below)
        if not is_root and (matched.intersection(below) or reach > _EXTREMITY * source.size):
            return source.names[bone]
    return None


def _sampled(clip: ImportedClip, obj: Object, bones: Bones) -> _Motion:
    frames = clip.frames()
    channels = [clip.channels(obj, obj.pose.bones[name], frames) for name in bones.names]
    return _Motion(clip, frames, np.stack(channels, axis=1), clip.world(obj, frames))


def _allow_for_inheritance(rig: Object, bones: Bones, channels: Floats) -> None:
    """Mend the channels of bones that do not simply follow their parents."""
    own: list[Any] = [rig.pose.bones[name].bone for name in bones.names]
    plain = [x.use_inherit_rotation and x.use_local_location for x in own]
    if all(plain):
        return
    placed = bones.offsets @ channels
    for at, (bone, parent) in enumerate(zip(own, bones.parents.tolist(), strict=True)):
        if parent >= 0:
            placed[:, at] = placed[:, parent] @ placed[:, at]
        for sample in () if plain[at] else range(len(placed)):
            above = {}
            if parent >= 0:
                above["parent_matrix"] = Matrix(placed[sample, parent].tolist())
                above["parent_matrix_local"] = bone.parent.matrix_local
            wanted = Matrix(placed[sample, at].tolist())
            found = bone.convert_local_to_pose(wanted, bone.matrix_local, invert=True, **above)
            channels[sample, at] = np.array(found)


def _agree(first: Floats, second: Floats, size: float) -> bool:
    return bool((np.abs(first - second) < _SAME * np.array([1, 1, 1, size])).all())


def _curves_of(bone: Any, curves: Curves) -> Curves:
    """A pose bone's curves, by channel and index."""
    prefix = f"{bone.path_from_id()}."
    return {
        (x.removeprefix(prefix), at): y for (x, at), y in curves.items() if x.startswith(prefix)
    }


def _bone_curves(
    bone: Any, frames: Floats, matrices: Floats, alike: Curves, size: float
) -> Iterator[_Curve]:
    """Copies of the file's curves that are `alike` for this bone, and samples for the others."""
    scale = np.linalg.norm(matrices[:, :3, :3], axis=1)
    scale *= np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1)[:, None]
    rotation = data_paths.rotation_path(bone)
    unturned = np.array([bone.bl_rna.properties[rotation].default_array])
    turns = rotation_modes.continuous(rotation_of(matrices)[:, None], bone.rotation_mode, unturned)
    tracks = {"location": matrices[:, :3, 3], rotation: turns[:, 0], "scale": scale}
    for channel, track in tracks.items():
        path = bone_names.path_of(bone.name, channel)
        noise = _SAME * (size if channel == "location" else 1)
        copied = any(name == channel for name, _ in alike)
        unset = np.abs(track - bone.bl_rna.properties[channel].default_array[:]).max() < noise
        if unset and not copied and (alike or channel != rotation):
            continue
        for index, values in enumerate(track.T):
            if (channel, index) in alike:
                yield _Curve(path, index, _keys_of(alike[channel, index]))
                continue
            points = np.column_stack([frames, values]).astype(np.float32)
            if np.ptp(values) < noise and len(points) > 2:
                points = points[[0, -1]]
            codes = np.full(len(points), LINEAR, np.int32)
            yield _Curve(path, index, {"co": points.ravel(), "interpolation": codes})


def _keys_of(curve: FCurve) -> dict[str, Array]:
    count = len(curve.keyframe_points)
    codes = ("interpolation", "handle_left_type", "handle_right_type")
    keys: dict[str, Array] = {field: np.empty(count, np.int32) for field in codes}
    keys |= {x: np.empty(2 * count, np.float32) for x in ("co", "handle_left", "handle_right")}
    for field, values in keys.items():
        curve.keyframe_points.foreach_get(field, values)
    return keys


def _action(name: str, curves: list[_Curve], rig: Object) -> Action:
    action, slot, made = versions.new_action(name, None, "")
    for each in curves:
        points = made.new(each.path, index=each.index).keyframe_points
        points.add(len(each.keys["interpolation"]))
        for field, values in each.keys.items():
            points.foreach_set(field, values)
        points.handles_recalc()
    versions.name_slot(action, slot, rig)
    action.use_fake_user = True
    return action
