"""Bring a character into the open file from glTF, FBX, BVH or another .blend."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Object

from ...model.problems import BehaviorError, Origin
from .. import data_version, versions
from ..files import file_formats, foreign_code
from ..units import fps_of
from . import appending, imported_clips

SUFFIXES = (".glb", ".gltf", ".fbx", ".bvh", ".blend")
_UNREADABLE = "Blender cannot read this file ({reason}). Export it again from where it was made."


@dataclass(frozen=True)
class Imported:
    objects: list[Object]
    tops: list[Object]  # those without a parent
    actions: list[Action]  # timed for the scene's frame rate


def import_character(path: Path, collection: Collection) -> Imported:
    """Put a file's character in a collection, without the file's cameras and lights."""
    if collection.library or collection.override_library:
        raise BehaviorError(Origin(collection.name), "This collection is linked. Use a local one.")
    with _importing(path) as imported:
        for obj in imported.objects:
            for other in obj.users_collection:
                other.objects.unlink(obj)
            collection.objects.link(obj)
    if path.suffix.lower() == ".fbx":
        _name_after_file(imported.actions, path)
    return imported


def _name_after_file(actions: list[Action], path: Path) -> None:
    """For a clip that has only its program's default name. Actions are 'Object|Take|Layer'."""
    for action in actions:
        owner, _, label = action.name.partition("|")
        if label and imported_clips.name_of(label, path) == path.stem:
            action.name = f"{owner}|{path.stem}"


@contextmanager
def borrowed(path: Path) -> Iterator[Imported]:
    """A file's character, to read from. Whatever is made in the meantime is removed with it."""
    before = file_formats.all_blocks()
    with _importing(path) as imported:
        yield imported
        file_formats.remove_blocks(file_formats.all_blocks() - before)


@contextmanager
def _importing(path: Path) -> Iterator[Imported]:
    """If anything fails, here or in the caller's block, all that is new is removed."""
    if path.suffix.lower() not in SUFFIXES:
        message = f"This is no character file. Give one that ends in {', '.join(SUFFIXES)}."
        raise BehaviorError(Origin(str(path)), message)
    if not path.is_file():
        raise BehaviorError(Origin(str(path)), "There is no such file. Check the path.")
    before = file_formats.all_blocks()
    with file_formats.user_set_aside():
        try:
            yield _read(path, before)
        except BaseException:
            if (active := bpy.context.view_layer.objects.active) and active.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
            file_formats.remove_blocks(file_formats.all_blocks() - before)
            raise


def _read(path: Path, before: set[ID]) -> Imported:
    rate = fps_of(bpy.context.scene)
    if path.suffix.lower() == ".blend":
        objects, actions, keyed_rate = appending.append_character(path)
    else:
        keyed_rate = _run_importer(path)
        new = file_formats.all_blocks() - before
        objects = [x for x in new if isinstance(x, Object)]
        actions = [x for x in new if isinstance(x, Action)]
    objects = _without_stagehands(objects)
    if not objects:
        message = "There is no character in this file. Give one with an armature or a mesh."
        raise BehaviorError(Origin(str(path)), message)
    actions = _drop_unused(file_formats.all_blocks() - before, objects, actions)
    foreign_code.disarm(file_formats.all_blocks() - before, path)
    if any(map(data_version.is_newer, objects)):
        message = "Its character was saved by a newer version. Update the add-on to use it."
        raise BehaviorError(Origin(str(path)), message)
    if keyed_rate and abs(rate / keyed_rate - 1) > 1e-6:
        retime(objects, actions, rate / keyed_rate)
    for action in actions:
        action.use_fake_user = True  # or a clip is lost on saving, once another takes its place
    objects.sort(key=lambda obj: obj.name)
    actions.sort(key=lambda action: action.name)
    return Imported(objects, [obj for obj in objects if obj.parent is None], actions)


def _run_importer(path: Path) -> float:
    """Gives the frames a second that the new keys are timed for.

    All three importers go wrong with a rate such as 29.97, and that for FBX sets the file's rate.
    """
    render, operators = bpy.context.scene.render, bpy.ops
    kept = render.fps, render.fps_base
    operator: Any
    options: dict[str, Any]
    if path.suffix.lower() == ".fbx":
        operator, options = operators.import_scene.fbx, {"anim_offset": 0}
    elif path.suffix.lower() == ".bvh":
        operator, options = operators.import_anim.bvh, {"use_fps_scale": True}
    else:
        # With Blender's defaults, a rig whose bones are scaled in the bind pose comes in torn.
        operator = operators.import_scene.gltf
        options = {"bone_heuristic": "TEMPERANCE", "guess_original_bind_pose": False}
        options |= {"disable_bone_shape": True, "import_scene_extras": False}
    try:
        render.fps_base = 1
        file_formats.call(operator, path, _UNREADABLE, **options)
        return render.fps
    finally:
        render.fps, render.fps_base = kept


def _without_stagehands(objects: list[Object]) -> list[Object]:
    """Leave out bone shapes, and delete cameras and lights."""
    shapes = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    unwanted = {obj for obj in objects if obj.type in appending.STAGEHANDS}
    kept = [obj for obj in objects if obj not in unwanted and obj not in shapes]
    for obj in kept:
        while obj.parent in unwanted:
            between = obj.parent
            inverse = between.matrix_parent_inverse @ between.matrix_basis
            inverse = inverse @ obj.matrix_parent_inverse
            obj.parent = between.parent
            obj.parent_type, obj.parent_bone = between.parent_type, between.parent_bone
            obj.matrix_parent_inverse = inverse
    return kept


def _drop_unused(new: set[ID], objects: list[Object], actions: list[Action]) -> list[Action]:
    """Remove the new blocks that the character does not need. Gives the actions that are left."""
    users = bpy.data.user_map(subset=list(new))
    uses: dict[ID, list[ID]] = {}
    for block in new:
        if block.id_type != "SCENE" and getattr(block, "type", "") not in appending.STAGEHANDS:
            for user in users[block]:
                uses.setdefault(user, []).append(block)
    needed: set[ID] = set()
    waiting: list[ID] = [*objects, *(x for x in actions if not users[x] - {x})]
    while waiting:
        if (block := waiting.pop()) not in needed:
            needed.add(block)
            waiting += uses.get(block, ())
    needed.update(x for x in actions if appending.poses_bones(x))
    kept = [x for x in needed if isinstance(x, Action)]
    file_formats.remove_blocks(new - needed)
    return kept


def retime(objects: list[Object], actions: list[Action], factor: float) -> None:
    """Stretch keys, and the strips that play them, about frame 0."""
    blocks = [x for obj in objects for x in (obj, getattr(obj.data, "shape_keys", None)) if x]
    tracks = [
        x for block in blocks if block.animation_data for x in block.animation_data.nla_tracks
    ]
    # Each strip moves into room that its neighbour has already left.
    strips = [x for track in tracks for x in list(track.strips)[:: -1 if factor > 1 else 1]]
    for action in actions:
        for curve in versions.all_curves(action):
            points = np.empty((len(curve.keyframe_points), 2), np.float32)
            for field in ("co", "handle_left", "handle_right"):
                curve.keyframe_points.foreach_get(field, points.ravel())
                points[:, 0] *= factor
                curve.keyframe_points.foreach_set(field, points.ravel())
        if action.use_frame_range:
            action.frame_range = (action.frame_start * factor, action.frame_end * factor)
        action.update_tag()
    for strip in strips:
        fields = ["frame_start_raw", "frame_end_raw"], ["action_frame_start", "action_frame_end"]
        wanted = {x: getattr(strip, x) * factor for pair in fields for x in pair}
        for pair in reversed(fields):
            for field in pair[:: -1 if factor > 1 else 1]:
                setattr(strip, field, wanted[field])
