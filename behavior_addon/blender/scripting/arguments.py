"""Check what a script passes in."""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ...model.problems import BehaviorError, Origin


def expect(name: str, value: object, kinds: Any, wanted: str) -> None:
    if not isinstance(value, kinds):
        raise BehaviorError(Origin(), f"{value!r} will not do as {name}. Give {wanted}.")


def scene_of(obj: Object) -> Scene:
    scenes = obj.users_scene
    if not scenes:
        raise BehaviorError(Origin(obj.name), "This object is in no scene. Link it to one.")
    return bpy.context.scene if bpy.context.scene in scenes else scenes[0]
