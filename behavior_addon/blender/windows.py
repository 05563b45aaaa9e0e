"""Whether Blender's windows are playing, and having parts of them drawn again."""

import bpy

from .nodes.specs import TREES

VIEW, SIDEBAR, TIMELINE = ("VIEW_3D", "WINDOW"), ("VIEW_3D", "UI"), ("DOPESHEET_EDITOR", "WINDOW")


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def redraw(*places: tuple[str, str]) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in (x for x in area.regions if (area.type, x.type) in places):
                region.tag_redraw()


def redraw_editors() -> None:
    for window in bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.ui_type in TREES):
            area.tag_redraw()


def redraw_status() -> None:
    """All of ours but the 3D view, which can take longer than a slice to draw."""
    redraw_editors()
    redraw(SIDEBAR, TIMELINE)
