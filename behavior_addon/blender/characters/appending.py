"""Append a .blend, and tell its character from the scenery around it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...model.problems import BehaviorError, Origin
from .. import versions
from ..actors.bodies import ancestors
from ..units import fps_of
from .bone_names import bone_of

STAGEHANDS = ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER")


def append_character(path: Path) -> tuple[list[Object], list[Action], float | None]:
    """The character's objects, the actions that fit it, and the frame rate of its scene.

    The rest of the file is appended too, for the caller to remove.
    """
    if bpy.data.filepath and Path(bpy.data.filepath).resolve() == path.resolve():
        raise BehaviorError(Origin(str(path)), "This is the open file. Choose another.")
    libraries: Any = bpy.data.libraries
    try:
        with libraries.load(str(path.resolve())) as (offered, taken):
            taken.objects, taken.actions = list(offered.objects), list(offered.actions)
            taken.scenes = list(offered.scenes)
    except (OSError, RuntimeError) as error:
        message = (
            f"Blender {bpy.app.version_string} cannot open this. "
            "Check that it is a .blend, and not from a newer Blender."
        )
        raise BehaviorError(Origin(str(path)), message) from error
    objects = _character([obj for obj in taken.objects if obj is not None])
    actions = [x for x in taken.actions if x is not None and _fits(x, objects)]
    rates = (
        fps_of(scene)
        for scene in taken.scenes
        if scene is not None and not set(objects).isdisjoint(scene.objects)
    )
    return objects, actions, next(rates, None)


def _character(objects: list[Object]) -> list[Object]:
    """The rig that deforms or carries most; with no rig, the family that is most animated."""
    if rigs := [obj for obj in objects if obj.type == "ARMATURE"]:
        wholes = [_with_controls(_carried(rig, objects)) for rig in rigs]
        return max(wholes, key=lambda whole: (_vertices(whole), _bones(whole)))
    tops = (x for x in objects if x.parent is None and x.type not in STAGEHANDS)
    families = [[top, *top.children_recursive] for top in tops]
    return max(families, key=lambda x: (sum(map(_is_keyed, x)), _vertices(x)), default=[])


def _carried(rig: Object, objects: list[Object]) -> list[Object]:
    skins = [x for x in objects if any(getattr(m, "object", None) == rig for m in x.modifiers)]
    return [x for obj in (rig, *skins) for x in (obj, *obj.children_recursive)]


def _with_controls(objects: list[Object]) -> list[Object]:
    """Also what they hang from, and the targets and cages that pose them."""
    whole: dict[Object, None] = {}
    while objects:
        if (obj := objects.pop()) not in whole:
            whole[obj] = None
            objects += [*ancestors(obj), *_controls(obj)]
    return list(whole)


def _controls(obj: Object) -> Iterator[Object]:
    bones = obj.pose.bones if obj.pose else ()
    for each in (*obj.modifiers, *obj.constraints, *(x for b in bones for x in b.constraints)):
        for holder in (each, *getattr(each, "targets", ())):
            for field in ("object", "target", "pole_target"):
                if isinstance(target := getattr(holder, field, None), Object):
                    yield target


def _vertices(objects: list[Object]) -> int:
    return sum(len(getattr(obj.data, "vertices", ())) for obj in objects)


def _bones(objects: list[Object]) -> int:
    return sum(len(getattr(obj.data, "bones", ())) for obj in objects)


def _is_keyed(obj: Object) -> bool:
    blocks = (obj, getattr(obj.data, "shape_keys", None))
    return any(block and block.animation_data for block in blocks)


def poses_bones(action: Action) -> bool:
    return any(bone_of(curve.data_path) for curve in versions.all_curves(action))


def _fits(action: Action, objects: list[Object]) -> bool:
    """Whether most of what it keys is there. Any object has a location, so that proves nothing."""
    paths = {curve.data_path for curve in versions.all_curves(action)}
    if bones := set(filter(None, map(bone_of, paths))):
        known = {bone.name for obj in objects for bone in getattr(obj.data, "bones", ())}
        return 2 * len(bones & known) > len(bones)
    if shapes := {path for path in paths if path.startswith("key_blocks[")}:
        keys = filter(None, (getattr(obj.data, "shape_keys", None) for obj in objects))
        return not shapes.isdisjoint(x.path_from_id("value") for k in keys for x in k.key_blocks)
    return not _bones(objects) and all(_is_on_objects(path) for path in paths)


def _is_on_objects(path: str) -> bool:
    return path in Object.bl_rna.properties
