"""What the panels and operators are about, given what is selected."""

from typing import Any

from bpy.types import Context, Object, Scene, ViewLayer

from ..actors import bodies, roster
from ..nodes.specs import TREES
from ..properties import has_settings, settings


def active_owner(context: Context) -> Object | None:
    """The object whose behaviors the active one has: itself, an ancestor, or their original."""
    obj = context.view_layer.objects.active
    if obj is None:
        return None
    for each in (obj, *bodies.ancestors(obj)):
        own = has_settings(each) and settings(each)
        if own and (own.uid or own.owner or own.troupe or own.created or own.crowd_key):
            return roster.owner_of(each)
    return bodies.character_of(obj)


def select_only(layer: ViewLayer, obj: Object) -> None:
    layer.update()
    for other in list(layer.objects.selected):
        other.select_set(False, view_layer=layer)
    if obj.name in layer.objects:
        obj.select_set(True, view_layer=layer)
        layer.objects.active = obj


def relation_parties(context: Context) -> tuple[Object | None, list[Object]]:
    """The active object is the source, and the other selected ones respond."""
    if context.active_object is None:
        return None, []
    source = bodies.character_of(context.active_object)
    selected = dict.fromkeys(map(bodies.character_of, context.selected_objects))
    return source, [x for x in selected if source not in (x, *bodies.ancestors(x))]


def holder(context: Context, *, on_scene: bool) -> Object | Scene | None:
    return context.scene if on_scene else active_owner(context)


def behavior_holder(context: Context) -> Object | Scene | None:
    """Whose stack moves the active object: a scene text's actor has none of its own."""
    owner = active_owner(context)
    return context.scene if owner and has_settings(owner) and settings(owner).troupe else owner


def edited_tree(context: Context) -> Any:
    """The tree that the editor at hand shows, if it is one of ours."""
    tree = getattr(context.space_data, "edit_tree", None)
    return tree if tree is not None and tree.bl_idname in TREES else None


def active_layer(block: Object | Scene | None) -> Any:
    if block is None or not has_settings(block):
        return None
    own = settings(block)
    layer = own.layers[own.active_layer] if 0 <= own.active_layer < len(own.layers) else None
    return None if layer is None or layer.removed else layer
