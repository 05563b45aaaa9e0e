"""The Bake panel, and the settings of the simulation."""

from bpy.types import Context

from ..baking import record
from ..properties import has_settings, settings
from ..session import uses_behaviors
from .tabs import Tab


class BEHAVIOR_PT_bake(Tab):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        recording, layout.enabled = record.is_recording(scene), uses_behaviors(scene)
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("behavior.bake", icon="KEYTYPE_KEYFRAME_VEC")
        row.operator(
            "behavior.record", text="Stop" if recording else "Record", icon="REC", depress=recording
        )
        row.operator("behavior.export", text="", icon="EXPORT")
        if has_settings(scene):
            row = layout.row(align=True)
            row.prop(settings(scene), "seed")
            row.operator("behavior.new_seed", icon="FILE_REFRESH")


class BEHAVIOR_PT_simulation(Tab):
    bl_label, bl_parent_id, bl_options = "Simulation", "BEHAVIOR_PT_bake", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_settings(context.scene)

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(context.scene)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(own, "pre_roll")
        layout.prop(own, "tick_rate")
        layout.prop(own, "cache_size")
        layout.prop(own, "use_range")
        if own.use_range:
            column = layout.column(align=True)
            column.prop(own, "frame_start")
            column.prop(own, "frame_end")


CLASSES = (BEHAVIOR_PT_bake, BEHAVIOR_PT_simulation)
