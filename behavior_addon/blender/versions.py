"""The places where Blender 4.2 to 5.2 differ."""

from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Scene

HAS_SLOTS = bpy.app.version >= (4, 4)
ENGINES = {
    "workbench": "BLENDER_WORKBENCH",
    "eevee": "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT",
    "cycles": "CYCLES",
}


def slot_of(user: Any) -> str:
    """The slot that animation data or a strip plays; "" before Blender had slots."""
    return str(user.action_slot.identifier) if HAS_SLOTS and user.action_slot else ""


def _find_slot(action: Any, slot: str) -> Any:
    """A file from before slots names none, and Blender has since given each action a legacy one."""
    if slot:
        return action.slots.get(slot)
    return next((each for each in action.slots if each.name_display == "Legacy Slot"), None)


def curves_of(action: Action | None, slot: str) -> list[FCurve]:
    if action is None:
        return []
    if not HAS_SLOTS:
        return list(action.fcurves)
    layered: Any = action
    found = _find_slot(layered, slot)
    bags = [strip.channelbag(found) for x in layered.layers for strip in x.strips] if found else []
    return [curve for bag in bags if bag for curve in bag.fcurves]


def slots_of(action: Action) -> list[str]:
    layered: Any = action
    return [slot.identifier for slot in layered.slots] if HAS_SLOTS else [""]


def all_curves(action: Action) -> list[FCurve]:
    return [curve for slot in slots_of(action) for curve in curves_of(action, slot)]


def new_action(
    name: str, like: Action | None, slot: str, kind: str = "OBJECT"
) -> tuple[Action, str, Any]:
    """An action for one object, with a copy of one slot of `like`. Also its slot and curves."""
    action: Any = like.copy() if like else bpy.data.actions.new(name)
    action.name, action.use_fake_user, action.use_frame_range = name, False, False
    if not HAS_SLOTS:
        return action, "", action.fcurves
    kept = _find_slot(action, slot)
    for other in [each.identifier for each in action.slots if each != kept]:
        action.slots.remove(action.slots[other])
    own = action.slots[0] if action.slots else action.slots.new(kind, "Behavior")
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return action, own.identifier, strip.channelbag(own, ensure=True).fcurves


def name_slot(action: Action, slot: str, owner: ID) -> None:
    """Name a slot after its user, so that Blender picks it when the action is assigned."""
    layered: Any = action
    if HAS_SLOTS:
        layered.slots[slot].name_display = owner.name


def assign(owner: ID, action: Action | None, slot: str) -> None:
    """Make an action the active one. Left to itself, Blender may pick no slot."""
    data: Any = owner.animation_data or owner.animation_data_create()  # type: ignore[attr-defined]
    data.action = action
    if HAS_SLOTS and action is not None:
        data.action_slot = _find_slot(action, slot)


def use_nodes(block: Any) -> Any:
    """A material's or world's node tree, which needs switching on before 5.0."""
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    return block.node_tree


def preview_colors(*, actors_set_color: bool) -> str:
    """Workbench's colour source. From 5.x an unpainted mesh no longer shows its object's colour."""
    return "OBJECT" if actors_set_color and bpy.app.version >= (5, 0) else "VERTEX"


def set_output_kind(scene: Scene, *, movie: bool) -> None:
    settings: Any = scene.render.image_settings
    if bpy.app.version >= (5, 0):
        settings.media_type = "VIDEO" if movie else "IMAGE"
    settings.file_format = "FFMPEG" if movie else "PNG"


def strips_of(scene: Scene) -> Any:
    editor: Any = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if HAS_SLOTS else editor.sequences


def new_text_strip(scene: Scene, channel: int) -> Any:
    """On frame 1, placed by its lower left corner."""
    span = {"length": 1} if bpy.app.version >= (5, 0) else {"frame_end": 2}
    strip = strips_of(scene).new_effect("Text", "TEXT", channel, 1, **span)
    by = "anchor" if HAS_SLOTS else "align"
    setattr(strip, f"{by}_x", "LEFT")
    setattr(strip, f"{by}_y", "BOTTOM")
    return strip


def prepare_for_new_objects(scene: Scene) -> None:
    """Call it before a frame change adds or removes any.

    On switching to a scene, Blender builds its graph and changes frame before evaluating that.
    Before 4.5, it crashes if the graph then has to be built again.
    """
    if bpy.app.version < (4, 5):
        for graph in filter(None, (each.depsgraph for each in scene.view_layers)):
            graph.update()
