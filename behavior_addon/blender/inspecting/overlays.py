"""Put the overlays into Blender's editors, and take them out again."""

from typing import Any

import bpy

from . import asking, lanes, toggles, viewport

_handles: list[tuple[Any, Any]] = []


def register() -> None:
    toggles.register()
    spaces: tuple[Any, ...] = bpy.types.SpaceView3D, bpy.types.SpaceDopeSheetEditor
    for space, draw in zip(spaces, (viewport.draw, lanes.draw), strict=True):
        _handles.append((space, space.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")))


def unregister() -> None:
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")
    asking.forget()
    toggles.unregister()
