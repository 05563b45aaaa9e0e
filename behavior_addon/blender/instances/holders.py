"""The one object that draws a crowd, and the reels that it plays."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ..properties import has_settings, settings

MODIFIER = "Behavior Instances"


def is_crowd(obj: Object | None) -> bool:
    return obj is not None and has_settings(obj) and bool(settings(obj).crowd_key)


def is_linked(holder: Object) -> bool:
    """Such a crowd plays as its own file saved it: Blender ignores bulk writes to linked data."""
    return bool(holder.library or holder.override_library)


def crowds_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if is_crowd(obj)]


def new_holder(name: str, key: str, collection: Collection) -> Object:
    holder = bpy.data.objects.new(f"{name} Crowd", bpy.data.meshes.new(f"{name} Crowd"))
    holder.lock_location = holder.lock_rotation = holder.lock_scale = (True, True, True)
    settings(holder).crowd_key = key
    collection.objects.link(holder)
    return holder


def has_bake(holder: Object) -> bool:
    return settings(holder).crowd.baked.tree is not None


def is_spare(holder: Object) -> bool:
    """Whether nothing would be lost with it, once it has no instances to draw."""
    return not has_bake(holder) and holder.users <= len(holder.users_collection)


def baked_crowds(scene: Scene) -> list[Object]:
    """But for linked ones."""
    return [holder for holder in crowds_in(scene) if has_bake(holder) and not is_linked(holder)]


def plays_bake(holder: Object) -> bool:
    modifier: Any = holder.modifiers.get(MODIFIER)
    tree = modifier and modifier.node_group
    return tree is not None and tree == settings(holder).crowd.baked.tree


def covers(holder: Object, frames: range) -> bool:
    reel = settings(holder).crowd.baked
    return has_bake(holder) and reel.frame_start <= frames[0] and frames[-1] <= reel.frame_end


def showing(holder: Object) -> Any:
    own = settings(holder).crowd
    return own.baked if plays_bake(holder) else own.live


def play(holder: Object, *, baked: bool) -> None:
    """Its bake, if it has one and that is wanted, and otherwise the live frame."""
    own = settings(holder).crowd
    tree = (baked and own.baked.tree) or own.live.tree
    modifier: Any = holder.modifiers.get(MODIFIER) or holder.modifiers.new(MODIFIER, "NODES")
    if modifier.node_group != tree:
        modifier.node_group = tree


def empty(reel: Any) -> None:
    """Delete what a reel holds, unless something else uses it, such as a duplicate of its crowd."""
    tree, library = reel.tree, reel.library
    tables = [x for x in (reel.actors, *(chunk.object for chunk in reel.chunks)) if x]
    for modifier in reel.id_data.modifiers:
        if modifier.name == MODIFIER and modifier.node_group == tree:
            modifier.node_group = None
    reel.tree = reel.actors = reel.library = None
    reel.chunks.clear()
    _remove_unused([tree])
    discard(tables)
    discard_library(library)


def discard(objects: Iterable[Object]) -> None:
    """Delete those that nothing uses, with their data."""
    objects = list(objects)
    data = {obj.data for obj in objects}
    _remove_unused(objects)
    _remove_unused(data)


def discard_library(library: Collection | None) -> None:
    if library is not None and not library.users:
        objects = list(library.all_objects)
        materials = {slot.material for x in objects for slot in x.material_slots}
        data = {obj.data for obj in objects}
        bpy.data.batch_remove([library, *library.children, *objects])
        _remove_unused(data)
        _remove_unused(x for x in materials if x is not None and x.get(MODIFIER))


def _remove_unused(blocks: Iterable[Any]) -> None:
    if unused := [block for block in blocks if block is not None and not block.users]:
        bpy.data.batch_remove(unused)


def take_off(holders: Iterable[Object]) -> None:
    """Remove their bakes."""
    for holder in holders:
        empty(settings(holder).crowd.baked)
        play(holder, baked=False)


def delete(holders: Iterable[Object]) -> None:
    for holder in list(holders):
        empty(settings(holder).crowd.baked)
        empty(settings(holder).crowd.live)
        mesh = holder.data
        bpy.data.objects.remove(holder)
        _remove_unused([mesh])
