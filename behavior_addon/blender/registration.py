"""Add the extension to Blender, and take it out again."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.types import Object

from ..api.extending import adding
from ..model.problems import BehaviorError
from . import data_version, handlers, properties
from .actors import populations
from .baking import bake, record
from .inspecting import overlays
from .nodes import edits, node_types, overlay, sockets, tree_types
from .notes import choices as note_choices
from .notes import handing
from .notes import stored as notes
from .session import session_of
from .ui import (
    bake_operators,
    bake_panels,
    cache_bar,
    character_operators,
    character_panels,
    check_panels,
    crowd_operators,
    cue_operators,
    file_operators,
    manual,
    menus,
    node_menus,
    node_operators,
    note_operators,
    note_panels,
    overlay_panels,
    panels,
    population_panels,
    prop_operators,
    source_operators,
    stack_operators,
    take_panels,
    why_panels,
)

_MANAGER: Any = bpy.types.WindowManager
_NODE_CLASSES: tuple[Any, ...] = (*sockets.classes(), *node_types.classes(), *tree_types.CLASSES)
_CLASSES: tuple[Any, ...] = (
    *properties.CLASSES,
    *notes.CLASSES,
    *stack_operators.CLASSES,
    *source_operators.CLASSES,
    *node_operators.CLASSES,
    *node_menus.classes(),
    *bake_operators.CLASSES,
    *crowd_operators.CLASSES,
    *cue_operators.CLASSES,
    *note_operators.CLASSES,
    *file_operators.CLASSES,
    *prop_operators.CLASSES,
    *menus.CLASSES,
    *character_operators.CLASSES,
    *panels.UPPER_CLASSES,
    *population_panels.CLASSES,
    *character_panels.CLASSES,
    *note_panels.CLASSES,
    *why_panels.CLASSES,
    *overlay_panels.CLASSES,
    *bake_panels.CLASSES,
    *panels.LOWER_CLASSES,
    *check_panels.CLASSES,
    *take_panels.CLASSES,
)


def _repopulate(owner: Object, **how: bool) -> None:
    """A property's update has nowhere to raise to, so a fault becomes a notice in the panel."""
    scene = (
        bpy.context.scene
        if owner.name in bpy.context.scene.objects
        else next(iter(owner.users_scene), bpy.context.scene)
    )
    session = session_of(scene)
    session.changed, session.notice = True, None
    try:
        populations.update(scene, owner, **how)
    except BehaviorError as error:
        session.notice = error.problem
    else:
        session.show_again(scene)


def _reporting(react: Callable[[Any], None]) -> Callable[[Any], None]:
    """For a scene or one of its notes. A fault goes to the top of the tab."""

    def update(changed: Any) -> None:
        try:
            react(changed)
        except BehaviorError as error:
            session_of(changed.id_data).error = error

    return update


def _switch(scene: bpy.types.Scene) -> None:
    data_version.refuse_newer_in(scene)
    if properties.settings(scene).show == "LIVE":
        record.RECORDERS.pop(scene.session_uid, None)
    bake.switch(scene)


_REACTIONS: dict[str, Callable[..., None]] = {
    "count": _repopulate,
    "scatter": partial(_repopulate, rescatter=True),
    "looks": partial(_repopulate, rescatter=True, rebuild=True),
    "show": _reporting(_switch),
}
_NOTE_HOOKS: dict[str, Callable[[Any], Any]] = {
    "classes": note_choices.classes,
    "words": note_choices.words,
    "mute": _reporting(handing.follow_mute),
    "word": _reporting(note_choices.start_from_present),
}


def register() -> None:
    if _CLASSES[0].is_registered:
        return
    with edits.quietly():  # Blender updates the file's trees before their classes are whole
        for each in (*_CLASSES, *_NODE_CLASSES):
            bpy.utils.register_class(each)
    properties.attach()
    notes.attach()
    notes.HOOKS.update(_NOTE_HOOKS)
    properties.REACTIONS.update(_REACTIONS)
    handlers.register()
    cache_bar.register()
    crowd_operators.register()
    overlay.register()
    overlays.register()
    node_menus.register()
    file_operators.register()
    node_operators.bind_keys()
    manual.register((*_CLASSES, *_NODE_CLASSES))
    # An extension's import path depends on where it was installed; this is the same everywhere.
    _MANAGER.behavior_api = sys.modules[__name__.removesuffix(".blender.registration")]
    adding.add_enabled()


def _drop_evaluated_trees() -> None:
    """Blender crashes if its evaluated copies of the trees in use outlive their types."""
    blocks: tuple[Any, ...] = (*bpy.data.objects, *bpy.data.scenes)
    users = [(x, x.tree) for block in blocks for x in properties.stack_of(block) if x.tree]
    for layer, _ in users:
        layer.tree = None
    for scene in bpy.data.scenes if users else ():
        for graph in filter(None, (each.depsgraph for each in scene.view_layers)):
            graph.debug_tag_update()
            graph.update()
    for layer, tree in users:
        layer.tree = tree


def unregister() -> None:
    if not _CLASSES[0].is_registered:
        return
    del _MANAGER.behavior_api
    manual.unregister()
    node_operators.unbind_keys()
    file_operators.unregister()
    node_menus.unregister()
    overlays.unregister()
    overlay.unregister()
    crowd_operators.unregister()
    cache_bar.unregister()
    handlers.unregister()
    adding.remove_all()
    _drop_evaluated_trees()
    with edits.quietly():
        for each in reversed(_NODE_CLASSES):
            bpy.utils.unregister_class(each)
    notes.detach()
    properties.detach()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
