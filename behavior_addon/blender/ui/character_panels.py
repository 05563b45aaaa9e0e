"""The sidebar's panels for a rigged character."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ..actors.bodies import ancestors
from ..characters import plans
from ..characters.members import rigs_of
from ..properties import has_settings, settings
from . import fields
from .character_operators import active_model
from .tabs import Tab


def _may_be_a_character(obj: Object | None) -> bool:
    if obj is None or any(has_settings(x) and settings(x).troupe for x in (obj, *ancestors(obj))):
        return False
    if obj.type == "ARMATURE" or rigs_of(obj) or any(x.type == "ARMATURE" for x in ancestors(obj)):
        return True
    shapes = getattr(obj.data, "shape_keys", None)
    whole = (shapes, *([obj] if obj.parent else ()), *obj.children_recursive)
    return any(x and (x.animation_data or getattr(x, "pose", None)) for x in whole)


class BEHAVIOR_PT_character(Tab):
    bl_label = "Character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_model(context) is not None or _may_be_a_character(context.active_object)

    def draw(self, context: Context) -> None:
        layout, model = self.layout, active_model(context)
        if model is None:
            layout.operator("behavior.set_up_character", icon="OUTLINER_OB_ARMATURE")
            fields.paragraph(context, layout, "Then behaviors play its clips, and its feet hold.")
            return
        own, column = settings(model).character, layout.column(align=True)
        titles = column.split(factor=0.52)
        titles.label(text="Clips")
        titles.label(text="Role")
        row = column.row()
        row.template_list("BEHAVIOR_UL_clips", "", own, "clips", own, "active_clip", rows=4)
        buttons = row.column(align=True)
        buttons.operator("behavior.add_clip", text="", icon="ADD")
        buttons.operator("behavior.remove_clip", text="", icon="REMOVE")
        column = layout.column(align=True)
        column.operator("behavior.add_clips", icon="FILEBROWSER")
        column.operator("behavior.attach_prop", icon="BONE_DATA")


class _OfACharacter(Tab):
    bl_parent_id, bl_options = "BEHAVIOR_PT_character", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_model(context) is not None


class BEHAVIOR_PT_clip(_OfACharacter):
    bl_label = "Clip"

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(active_model(context)).character
        if not 0 <= own.active_clip < len(own.clips):
            fields.paragraph(context, layout, "Click a clip in the list.")
            return
        clip = own.clips[own.active_clip]
        layout.use_property_split, layout.use_property_decorate = True, False
        column = layout.column(align=True)
        for name in ("frame_start", "frame_end"):
            column.prop(clip, name)
        layout.prop(clip, "speed")
        column = layout.column(align=True)
        row = column.row()
        row.active = not plans.role_of(clip)  # a clip with a role always loops
        row.prop(clip, "loop")
        column.prop(clip, "root_motion")
        column = layout.column(align=True)
        if len(clip.contacts):
            column.label(text="Frames on the ground")
        for leg, contacts in zip(own.legs, clip.contacts, strict=False):
            column.prop(contacts, "frames", text=leg.foot or leg.upper, translate=False)
        layout.operator("behavior.measure_clip", icon="DRIVER_DISTANCE")


class BEHAVIOR_PT_anatomy(_OfACharacter):
    bl_label = "Anatomy"

    def draw(self, context: Context) -> None:
        layout, model = self.layout, active_model(context)
        own = settings(model).character
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings(model), "forward")
        column = layout.column(align=True)
        for name in ("height", "floor"):
            column.prop(own, name)
        layout.prop(own, "fps")
        layout.prop(own, "head", icon="BONE_DATA")
        for index, leg in enumerate(own.legs):
            row = layout.row()
            column = row.column(align=True)
            for name in ("upper", "lower", "foot"):
                column.prop(leg, name)
            row.operator("behavior.remove_leg", text="", icon="TRASH", emboss=False).index = index
        column = layout.column(align=True)
        column.operator("behavior.add_leg", icon="ADD")
        column.operator("behavior.measure_character", icon="DRIVER_DISTANCE")
        column.operator("behavior.set_up_character", text="Set Up Again", icon="FILE_REFRESH")


class BEHAVIOR_UL_clips(UIList):
    def draw_item(  # type: ignore[override]
        self, _: Context, layout: UILayout, data: Any, item: Any, icon: Any, active: Any, name: Any
    ) -> None:
        row = layout.split(factor=0.62, align=True)
        row.prop(item, "name", text="", emboss=False)
        role = row.row()
        role.active = bool(plans.role_of(item))
        role.prop(item, "role", text="", emboss=False)

    def filter_items(self, _: Context, data: Any, name: str) -> tuple[Any, Any]:
        """Those that play by themselves come first."""
        clips = getattr(data, name)
        order = sorted(range(len(clips)), key=lambda at: not plans.role_of(clips[at]))
        wanted = self.filter_name.lower()
        shown = [self.bitflag_filter_item * (wanted in clip.name.lower()) for clip in clips]
        return shown, [order.index(at) for at in range(len(clips))]


CLASSES = (BEHAVIOR_UL_clips, BEHAVIOR_PT_character, BEHAVIOR_PT_clip, BEHAVIOR_PT_anatomy)
