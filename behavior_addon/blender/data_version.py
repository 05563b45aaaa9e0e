"""The version of what objects, shape keys and scenes store. A newer one is never read or changed.

An object's covers its stack, population, character, crowd and bake; a scene's, its stack, notes
and takes. Texts, node trees and recorded motion have versions of their own.
"""

from typing import Any

import bpy
from bpy.types import ID, Scene

from ..model.problems import BehaviorError, Origin
from .properties import DATA_VERSION, has_settings, settings


def is_newer(block: ID) -> bool:
    return has_settings(block) and bool(settings(block).version > DATA_VERSION)


def refuse_newer(block: ID) -> None:
    if is_newer(block):
        message = (
            f"Its behaviors were saved by a newer version, as format {settings(block).version}. "
            "Update the add-on to use them."
        )
        raise BehaviorError(Origin(block.name), message)


def refuse_newer_in(scene: Scene) -> None:
    """Actors depend on each other, so one newer block stops the whole scene."""
    for block in (scene, *scene.objects):
        refuse_newer(block)
    for keys in filter(is_newer, bpy.data.shape_keys):
        if any(obj.data == keys.user for obj in scene.objects):
            refuse_newer(keys)


def stamp_all() -> None:
    """Before saving, since settings come into being wherever they are first written."""
    data: Any = bpy.data
    for block in (*data.scenes, *data.objects, *data.shape_keys):
        is_ours = has_settings(block) or (
            isinstance(block, Scene) and block.is_property_set("behavior_notes")
        )
        if is_ours and not (block.library or block.override_library or settings(block).version):
            settings(block).version = DATA_VERSION
