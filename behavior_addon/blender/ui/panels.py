"""The Behavior tab of the 3D view's sidebar."""

from bpy.types import Context, Panel

from .. import animation, record
from ..properties import has_settings, settings, shot_frames, stack_of
from ..session import session_of
from . import fields
from .selection import active_owner

_MOST_PROBLEMS = 4


class _Tab(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Behavior"


class BEHAVIOR_PT_object(_Tab):
    bl_label = "Behaviors"

    def draw(self, context: Context) -> None:
        layout, owner = self.layout, active_owner(context)
        problems = session_of(context.scene).problems
        for problem in problems[:_MOST_PROBLEMS]:
            fields.problem(context, layout, problem)
        if len(problems) > _MOST_PROBLEMS:
            layout.label(text=f"and {len(problems) - _MOST_PROBLEMS} more")
        if owner is None:
            fields.paragraph(context, layout, "Select an object to give it a behavior.")
        elif has_settings(owner) and settings(owner).troupe:
            fields.paragraph(context, layout, "A scene behavior made this actor. See below.")
        else:
            if owner != context.active_object:
                layout.label(text=f"From {owner.name}", icon="LINKED")
            layout.menu("BEHAVIOR_MT_add", icon="ADD")
            if animation.plays_bake(owner):
                fields.paragraph(
                    context, layout, "Switch to Live to see changes or set keys.", "INFO"
                )
            if stack_of(owner):
                fields.stack(context, layout, owner)


class _OfAnActor(_Tab):
    @classmethod
    def poll(cls, context: Context) -> bool:
        owner = active_owner(context)
        return owner is not None and has_settings(owner) and bool(settings(owner).uid)


class BEHAVIOR_PT_population(_OfAnActor):
    bl_label = "Population"

    def draw(self, context: Context) -> None:
        layout, plan = self.layout, settings(active_owner(context)).population
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(plan, "count")
        if plan.count <= 1 and plan.looks is None:
            return
        layout.prop(plan, "placement")
        if plan.placement != "AROUND":
            layout.prop(plan, "place")
        if plan.placement == "ON" and plan.place is not None and plan.place.type == "MESH":
            layout.prop_search(plan, "vertex_group", plan.place, "vertex_groups")
        column = layout.column()
        for name in ("spacing", "variation", "seed", "looks"):
            column.prop(plan, name)
        layout.operator("behavior.regenerate", icon="FILE_REFRESH")


class BEHAVIOR_PT_body(_OfAnActor):
    bl_label, bl_options = "Body", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(active_owner(context))
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(own, "forward")
        layout.prop(own, "movement")
        fields.link(layout, own.ground, "Ground", "Meshes to walk on")
        layout.operator("behavior.fit", icon="FULLSCREEN_ENTER")


class BEHAVIOR_PT_bake(_Tab):
    bl_label = "Bake"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        session, recording = session_of(scene), record.is_recording(scene)
        if session.progress is not None:
            row = layout.row(align=True)
            doing = "Baking" if session.baking else "Simulating"
            row.progress(factor=session.progress, text=f"{doing} {session.progress:.0%}")
            row.operator("behavior.cancel", text="", icon="X")
        elif session.paused and session.shown != scene.frame_current_final and session.setup:
            fields.paragraph(context, layout, "Stopped. Change frame to carry on.", "PAUSE")
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("behavior.bake", icon="KEYTYPE_KEYFRAME_VEC")
        row.operator(
            "behavior.record", text="Stop" if recording else "Record", icon="REC", depress=recording
        )
        if any(animation.has_bake(obj) for obj in scene.objects):
            row = layout.row()
            row.row(align=True).prop(settings(scene), "show", expand=True)
            row.operator("behavior.clear", text="", icon="TRASH")
            if session.stale:
                fields.paragraph(
                    context, layout, "The bake is stale: its inputs have changed.", "ERROR"
                )
        if has_settings(scene):
            row = layout.row(align=True)
            row.prop(settings(scene), "seed")
            row.operator("behavior.new_seed", icon="FILE_REFRESH")


class BEHAVIOR_PT_simulation(_Tab):
    bl_label, bl_parent_id, bl_options = "Simulation", "BEHAVIOR_PT_bake", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_settings(context.scene)

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(context.scene)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(own, "tick_rate")
        layout.prop(own, "cache_size")
        layout.prop(own, "use_range")
        if own.use_range:
            column = layout.column(align=True)
            column.prop(own, "frame_start")
            column.prop(own, "frame_end")
        start = shot_frames(context.scene).start
        fields.paragraph(context, layout, f"Move an actor on frame {start} to change its start.")


class BEHAVIOR_PT_scene(_Tab):
    bl_label = "Scene"

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        column.operator_menu_enum("behavior.add_scene", "preset", icon="SCENE_DATA")
        column.menu("BEHAVIOR_MT_populate", icon="OUTLINER_COLLECTION")
        column.operator("behavior.open", text="Open File...", icon="FILEBROWSER")
        if stack_of(context.scene):
            fields.stack(context, layout, context.scene)
            layout.operator("behavior.rebuild_set", icon="FILE_REFRESH")


CLASSES = (
    fields.BEHAVIOR_OT_about,
    BEHAVIOR_PT_object,
    BEHAVIOR_PT_population,
    BEHAVIOR_PT_body,
    BEHAVIOR_PT_bake,
    BEHAVIOR_PT_simulation,
    BEHAVIOR_PT_scene,
)
