"""Hang a prop from a bone."""

from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...model.problems import BehaviorError, Origin, suggest
from .. import animation, home
from ..actors.bodies import ancestors
from ..actors.copies import POSE_PATHS
from .bone_names import matched


def attach(prop: Object, rig: Object, bone: str, *, snap: bool) -> None:
    """Parent an object to a bone, where it is now or, with `snap`, on the bone's head and axes.

    Either way it keeps its size.
    """
    name = checked_bone(prop, rig, bone, snap=snap)
    bpy.context.view_layer.update()
    own = rig.pose.bones[name]
    # Blender hangs a child from the bone's tail, or from how far the bone has moved.
    tail = own.matrix @ Matrix.Translation((0, own.bone.length, 0))
    seat = rig.matrix_world @ (own.matrix_channel if own.bone.use_relative_parent else tail)
    space = _parent_space(prop)
    if snap:
        place, turn, _ = (rig.matrix_world @ own.matrix).decompose()
        space = Matrix.LocRotScale(place, turn, space.to_scale())
        known: Any = prop.bl_rna.properties
        placing = (path for path in POSE_PATHS if not path.endswith("scale"))
        home.set_start(prop, {path: known[path].default_array[:] for path in placing})
    prop.parent, prop.parent_type, prop.parent_bone = rig, "BONE", name
    prop.matrix_parent_inverse = seat.inverted_safe() @ space
    bpy.context.view_layer.update()


def _parent_space(prop: Object) -> Matrix:
    """What its own channels are relative to. Keeping this keeps its keys right too."""
    if prop.parent is None:
        return Matrix.Identity(4)
    if prop.parent_type == "OBJECT":
        return prop.parent.matrix_world @ prop.matrix_parent_inverse
    return prop.matrix_world @ prop.matrix_basis.inverted_safe()


def is_skin(obj: Object, rig: Object) -> bool:
    return any(x.type == "ARMATURE" and getattr(x, "object", None) == rig for x in obj.modifiers)


def checked_bone(prop: Object, rig: Object, bone: str, *, snap: bool) -> str:
    """The bone's full name, if the prop can be attached to it."""
    if rig.type != "ARMATURE":
        raise BehaviorError(Origin(rig.name), "This has no bones. Choose an armature.")
    names = [each.name for each in rig.pose.bones]
    if not (found := matched([bone], names)):
        mend = suggest(bone, names, "Choose one of its bones.")
        raise BehaviorError(Origin(rig.name), f"There is no bone '{bone}'. {mend}")
    message = ""
    if prop in (rig, *ancestors(rig)) or is_skin(prop, rig):
        message = f"This is part of '{rig.name}' itself. Choose another object as the prop."
    elif prop.library or prop.override_library:
        message = "A linked object cannot be attached. Make it local."
    elif snap and any(x.data_path in POSE_PATHS for x in animation.own_curves(prop)):
        message = "Its own keys would move it off the bone. Remove them, or do not snap."
    if message:
        raise BehaviorError(Origin(prop.name), message)
    return names[found[0]]
