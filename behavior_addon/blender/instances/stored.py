"""What a .blend stores of a crowd. Names are part of the file format: add, never rename."""

from typing import Any

from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, NodeTree, Object, PropertyGroup

AUTO, OBJECTS, INSTANCES = "AUTO", "OBJECTS", "INSTANCES"
MOST_OBJECTS = 1000  # in a population whose form is AUTO


def form_property(update: Any = None) -> Any:
    return EnumProperty(
        name="Actors Are",
        description="What stands for the actors in the scene. Their motion is the same",
        items=[
            (AUTO, "Automatic", f"Objects up to {MOST_OBJECTS:,} actors, and instances above that"),
            (OBJECTS, "Objects", "An object for each, with blended clips, planted feet and gaze"),
            (INSTANCES, "Instances", "One object draws them all. Far lighter, but poses step"),
        ],
        options=set(),
        **({"update": update} if update else {}),
    )


class BehaviorModel(PropertyGroup):
    """An object that a population's instances look like."""

    object: PointerProperty(type=Object)
    bounds: FloatVectorProperty(size=6)


class BehaviorChunk(PropertyGroup):
    object: PointerProperty(type=Object, description="Its points are some frames of every actor")


class BehaviorReel(PropertyGroup):
    """What a crowd plays: its bake, or the frame that is showing live."""

    tree: PointerProperty(type=NodeTree)
    actors: PointerProperty(type=Object, description="It has a point for each actor")
    library: PointerProperty(type=Collection, description="The poses")
    chunks: CollectionProperty(type=BehaviorChunk)
    chunk_frames: IntProperty()
    frame_start: IntProperty()
    frame_end: IntProperty()
    cut: FloatProperty(description="When, between two frames, the shutter is closed")
    inputs: StringProperty(description="A digest of what the bake was made from")


class BehaviorCrowd(PropertyGroup):
    live: PointerProperty(type=BehaviorReel)
    baked: PointerProperty(type=BehaviorReel)
    picked: IntProperty(description="The serial of the actor that the editors follow", default=-1)
    promoting: StringProperty(description="The serials that are to get objects, as JSON")


CLASSES = (BehaviorModel, BehaviorChunk, BehaviorReel, BehaviorCrowd)
