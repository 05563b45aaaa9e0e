"""What a .blend holds of its takes and its shot report."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Key, Object, PropertyGroup


class BehaviorTakePart(PropertyGroup):
    """One object's bake. Its `name` finds the object again if that was made anew."""

    object: PointerProperty(type=Object)
    shape_keys: PointerProperty(type=Key)
    action: PointerProperty(type=Action)
    fields: StringProperty(description="The rest of the bake's settings, as JSON")


class BehaviorTake(PropertyGroup):
    parts: CollectionProperty(type=BehaviorTakePart)
    settings: StringProperty(description="The seed, counts and parameters, as JSON")
    inputs: StringProperty(description="A digest of what it was made from")
    recording: StringProperty(description="Every actor's motion, to lock some from")
    has_instances: BoolProperty()
    seed: IntProperty()


class BehaviorFlaw(PropertyGroup):
    """Its `name` is the actor's."""

    kind: StringProperty()
    frame: IntProperty()
    message: StringProperty()


CLASSES: tuple[Any, ...] = (BehaviorTakePart, BehaviorTake, BehaviorFlaw)
