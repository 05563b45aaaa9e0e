"""Pick one actor of a crowd in the viewport, mark it, and promote it."""

from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, Event, Object, Operator, UILayout
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from gpu_extras.batch import batch_for_shader

from ...model.problems import BehaviorError, Origin
from ..instances import holders, picking, promoting
from ..properties import settings
from . import fields
from .operators import Action
from .selection import select_only

_REACH = 6  # pixels by which a click may miss
_COLOR = (0.3, 1.0, 0.55, 1.0)
_EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
_bound: list[Any] = []
_handles: list[Any] = []


def _under_pointer(context: Context, event: Event) -> tuple[Object, int] | None:
    areas = (area for area in context.screen.areas if area.type == "VIEW_3D")
    for region in (x for area in areas for x in area.regions if x.type == "WINDOW"):
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        if 0 <= x < region.width and 0 <= y < region.height:
            spots = (x, y), (x + _REACH * context.preferences.system.ui_scale, y)
            origins, ways = (
                np.array([find(region, region.data, spot) for spot in spots])
                for find in (region_2d_to_origin_3d, region_2d_to_vector_3d)
            )
            slack, spread = (float(np.linalg.norm(x[1] - x[0])) for x in (origins, ways))
            ray = picking.Ray(origins[0], ways[0], slack, spread)
            return picking.nearest(context.scene, context.evaluated_depsgraph_get(), ray)
    return None


def _note(found: tuple[Object, int], context: Context) -> None:
    settings(found[0]).crowd.picked = found[1]
    for area in context.screen.areas:
        area.tag_redraw()


class BEHAVIOR_OT_note_click(Operator):
    """Note which instance a click is on. Blender itself then selects the crowd"""

    bl_idname, bl_label, bl_options = "behavior.note_click", "Note Clicked Instance", {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if holders.crowds_in(context.scene) and (found := _under_pointer(context, event)):
            _note(found, context)
        return {"PASS_THROUGH"}


class BEHAVIOR_OT_pick(Operator):
    """Click one actor of a crowd, for the sidebar and the editors to follow"""

    bl_idname, bl_label, bl_options = "behavior.pick", "Pick Actor", {"UNDO"}

    def invoke(self, context: Context, _: Event) -> set[Any]:
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click an actor. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"PASS_THROUGH"}
        self.cancel(context)
        if event.type != "LEFTMOUSE":
            return {"CANCELLED"}
        if (found := _under_pointer(context, event)) is None:
            self.report({"INFO"}, "There is no instance there")
            return {"CANCELLED"}
        _note(found, context)
        select_only(context.view_layer, found[0])
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)


class BEHAVIOR_OT_promote(Action):
    """Make the picked actor an object, with keys if the crowd is baked. Nobody else moves"""

    bl_idname, bl_label = "behavior.promote", "Promote"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return holders.is_crowd(context.view_layer.objects.active)

    def run(self, context: Context) -> None:
        holder = context.view_layer.objects.active
        if not (name := promoting.picked_name(context.scene, holder)):
            raise BehaviorError(Origin(holder.name), "No actor is picked. Click one.")
        select_only(context.view_layer, promoting.promote(context.scene, name))


def picked_actor(context: Context, layout: UILayout) -> None:
    """For the sidebar, while a crowd is active."""
    if not holders.is_crowd(holder := context.view_layer.objects.active):
        return
    name, box = promoting.picked_name(context.scene, holder), layout.box()
    if name:
        box.label(text=name, icon="RESTRICT_SELECT_OFF", translate=False)
    else:
        fields.paragraph(context, box, "Click an actor to pick it.")
    row = box.row(align=True)
    row.operator("behavior.pick", text="Pick", icon="EYEDROPPER")
    row = row.row(align=True)
    row.enabled = bool(name)
    row.operator("behavior.promote", icon="OBJECT_DATA")


def _draw() -> None:
    context = bpy.context
    holder, space = context.view_layer.objects.active, context.space_data
    if not (holders.is_crowd(holder) and space.overlay.show_overlays):  # type: ignore[attr-defined]
        return
    if (corners := picking.picked_box(holder, context.scene.frame_current_final)) is not None:
        width: Any = 2 * context.preferences.system.ui_scale
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", (context.region.width, context.region.height))
        shader.uniform_float("lineWidth", width)
        shader.uniform_float("color", _COLOR)
        batch_for_shader(shader, "LINES", {"pos": corners[_EDGES].reshape(-1, 3).tolist()}).draw(
            shader
        )


CLASSES = (BEHAVIOR_OT_note_click, BEHAVIOR_OT_pick, BEHAVIOR_OT_promote)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))
    if (config := bpy.context.window_manager.keyconfigs.addon) is not None:
        keymap = config.keymaps.new(name="Object Mode")
        _bound.append(
            (keymap, keymap.keymap_items.new("behavior.note_click", "LEFTMOUSE", "PRESS"))
        )


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    while _bound:
        keymap, item = _bound.pop()
        keymap.keymap_items.remove(item)
