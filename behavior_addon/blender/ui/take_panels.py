"""The Takes and Shot Report panels, and their operators."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context, UIList

from ...engine import report
from ...model.problems import BehaviorError, Origin
from ..actors.bodies import ancestors
from ..instances import holders, promoting
from ..properties import has_settings, settings
from ..session import prepared
from ..takes import api, reports
from . import fields
from .operators import Action
from .tabs import Tab

_ICONS = dict(
    zip(report.KINDS, ("SELECT_INTERSECT", "CANCEL", "PINNED", "MOD_DYNAMICPAINT"), strict=True)
)


def _active_take(context: Context) -> str:
    own = settings(context.scene)
    if not 0 <= own.active_take < len(own.takes):
        raise BehaviorError(Origin(), "No take is active. Pick one in the list.")
    return str(own.takes[own.active_take].name)


class BEHAVIOR_OT_keep_take(Action):
    """Keep the present bake with its seed, counts and parameters, to come back to"""

    bl_idname, bl_label = "behavior.keep_take", "Keep Take"

    def run(self, context: Context) -> None:
        api.keep_take(scene=context.scene)


class BEHAVIOR_OT_switch_take(Action):
    """Bring back this take's keys and settings. A bake that is no take yet is kept first"""

    bl_idname, bl_label = "behavior.switch_take", "Switch to Take"

    def run(self, context: Context) -> None:
        api.switch_take(_active_take(context), scene=context.scene)


class BEHAVIOR_OT_remove_take(Action):
    """Remove this take, and its keys unless they are showing"""

    bl_idname, bl_label = "behavior.remove_take", "Remove Take"

    def run(self, context: Context) -> None:
        api.remove_take(_active_take(context), scene=context.scene)


class BEHAVIOR_OT_lock_from_take(Action):
    """Have the selected actors move as they did in this take, while the rest react to them"""

    bl_idname, bl_label = "behavior.lock_from_take", "Lock Selected from Take"

    def run(self, context: Context) -> None:
        scene, selected = context.scene, context.selected_objects
        actors = prepared(scene).reading.rows
        names = {x.name for obj in selected for x in (obj, *ancestors(obj)) if x in actors}
        names |= {promoting.picked_name(scene, x) for x in selected if holders.is_crowd(x)}
        api.lock_from_take(_active_take(context), names - {""}, scene=scene)


class BEHAVIOR_OT_report(Action):
    """Look through the shot for overlaps, stuck actors, missed marks and sliding feet"""

    bl_idname, bl_label = "behavior.report", "Update Report"

    def run(self, context: Context) -> None:
        api.report(context.scene)


class BEHAVIOR_OT_go_to_flaw(Action):
    """Go to this actor and frame"""

    bl_idname, bl_label, bl_options = "behavior.go_to_flaw", "Go to Flaw", {"INTERNAL"}
    index: IntProperty(min=0)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        rows = settings(context.scene).flaws[properties.index : properties.index + 1]
        return "".join(f"{x.name} {x.message}. Click to go there" for x in rows)

    def run(self, context: Context) -> None:
        if self.index >= len(settings(context.scene).flaws):
            raise BehaviorError(Origin(), "The report has no such row. Update it.")
        reports.go_to(context.scene, self.index)


class BEHAVIOR_UL_takes(UIList):
    def draw_item(
        self,
        _: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active: Any,
        name: Any,
        index: Any = 0,
        flag: Any = 0,
    ) -> None:
        row = layout.split(factor=0.65)
        row.prop(item, "name", text="", emboss=False, icon="SEQUENCE")
        row.label(text=f"Seed {item.seed}" if item.settings else "Stale")


class BEHAVIOR_UL_flaws(UIList):
    def draw_item(
        self,
        _: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active: Any,
        name: Any,
        index: Any = 0,
        flag: Any = 0,
    ) -> None:
        row = layout.row()
        row.alignment, text = "LEFT", f"{item.frame}  {item.name}: {item.kind}"
        button = row.operator(
            "behavior.go_to_flaw", text=text, icon=_ICONS[item.kind], emboss=False, translate=False
        )
        button.index = index


class _UnderBake(Tab):
    bl_parent_id = "BEHAVIOR_PT_bake"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_settings(context.scene)


class BEHAVIOR_PT_takes(_UnderBake):
    bl_label, bl_options = "Takes", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(context.scene)
        layout.operator("behavior.keep_take", icon="ADD")
        if own.takes:
            layout.template_list("BEHAVIOR_UL_takes", "", own, "takes", own, "active_take", rows=2)
            column = layout.column(align=True)
            row = column.row(align=True)
            row.operator("behavior.switch_take", icon="LOOP_BACK")
            row.operator("behavior.remove_take", text="", icon="TRASH")
            column.operator("behavior.lock_from_take", icon="LOCKED")


class BEHAVIOR_PT_report(_UnderBake):
    bl_label = "Shot Report"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_settings(context.scene) and bool(settings(context.scene).report)

    def draw_header_preset(self, _: Context) -> None:
        self.layout.operator("behavior.report", text="", icon="FILE_REFRESH", emboss=False)

    def draw(self, context: Context) -> None:
        own = settings(context.scene)
        fields.paragraph(context, self.layout, own.report)
        if own.flaws:
            self.layout.template_list(
                "BEHAVIOR_UL_flaws", "", own, "flaws", own, "active_flaw", rows=3
            )


CLASSES = (
    *(BEHAVIOR_OT_keep_take, BEHAVIOR_OT_switch_take, BEHAVIOR_OT_remove_take),
    *(BEHAVIOR_OT_lock_from_take, BEHAVIOR_OT_report, BEHAVIOR_OT_go_to_flaw),
    *(BEHAVIOR_UL_takes, BEHAVIOR_UL_flaws, BEHAVIOR_PT_report, BEHAVIOR_PT_takes),
)
