"""Open a behavior's text or tree in an editor, at a line or a node."""

from typing import Any

import bpy
from bpy.types import Context, Text

from ..nodes import edits, framing, tree_types
from ..nodes.graph import tops, way_to
from ..nodes.specs import TREES
from .selection import edited_tree


def _area(
    context: Context, kinds: tuple[str, ...], direction: Any, share: float
) -> tuple[Any, bool]:
    """One of these kinds, or else a new one that is split off. Also whether it is new."""
    before = [context.area, *context.screen.areas]
    for area in (each for each in before if each.ui_type in kinds):
        return area, False
    bpy.ops.screen.area_split(direction=direction, factor=share)
    return next((x for x in context.screen.areas if x not in before), context.area), True


def _has_window(context: Context) -> bool:
    return not bpy.app.background and context.screen is not None and context.area is not None


def show_text(context: Context, text: Text, line: int = 0) -> None:
    if line:
        text.cursor_set(line - 1)
    if _has_window(context):
        area, is_new = _area(context, ("TEXT_EDITOR",), "VERTICAL", 0.42)
        area.type = "TEXT_EDITOR"
        space = area.spaces.active
        space.text, space.top = text, max(line - 10, 0)
        space.show_word_wrap = space.show_word_wrap or is_new


def tree_named(name: str) -> Any:
    return next((tree for tree in edits.our_trees() if tree.name_full == name), None)


def show_tree(context: Context, tree: Any, node: Any = None) -> None:
    """With the way that leads to it as breadcrumbs."""
    if node is not None:
        for each in tree.nodes:
            each.select = each == node
        tree.nodes.active = node
    if not _has_window(context):
        return
    area, is_new = _area(context, TREES, "HORIZONTAL", 0.49)
    top = tops(tree)[0] if tree.is_inner or node is not None else tree
    area.ui_type = top.bl_idname
    space = area.spaces.active
    space.show_region_ui = space.show_region_ui and not is_new  # it opens on Blender's Group tab
    space.path.start(top)
    for step in way_to(top, tree) or ():
        space.path.append(step.inner, node=step)
    tree_types.stay(context, space)
    frame_soon(area, node and node.name)


def frame_soon(area: Any, node: str | None = None) -> None:
    """Bring a node, or the tree, into view. A new area has its size only once it is drawn."""
    address = area.as_pointer()

    def frame() -> None:
        for window in bpy.context.window_manager.windows:
            for each in (x for x in window.screen.areas if x.as_pointer() == address):
                region = next(x for x in each.regions if x.type == "WINDOW")
                with bpy.context.temp_override(window=window, area=each, region=region):
                    if (tree := edited_tree(bpy.context)) is not None:
                        framing.show(region, tree, tree.nodes.get(node or ""))

    area.tag_redraw()
    bpy.app.timers.register(frame, first_interval=0.1)
