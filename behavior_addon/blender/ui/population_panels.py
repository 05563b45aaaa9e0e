"""The Population and Body panels."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...model.problems import Problem
from ..actors import created
from ..actors.roster import call_roll
from ..properties import has_settings, is_character, settings
from ..session import session_of
from ..units import shot_frames
from . import fields
from .selection import active_owner
from .tabs import Tab


def scatter_fault(context: Context) -> Problem | None:
    """The last fault in scattering, if it belongs beside the Population fields that are showing."""
    notice, owner = session_of(context.scene).notice, active_owner(context)
    mine = notice and _is_actor(owner) and owner and notice.origin.source == owner.name
    return notice if mine else None


def _is_actor(owner: Object | None) -> bool:
    return owner is not None and has_settings(owner) and bool(settings(owner).uid)


class _OfAnActor(Tab):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_actor(active_owner(context))


class BEHAVIOR_PT_population(_OfAnActor):
    bl_label = "Population"

    def draw(self, context: Context) -> None:
        layout, plan = self.layout, settings(active_owner(context)).population
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(plan, "count")
        layout.prop(plan, "form")
        if fault := scatter_fault(context):
            fields.problem(context, layout, fault)


class BEHAVIOR_PT_starts(Tab):
    bl_label, bl_parent_id, bl_options = "Starts", "BEHAVIOR_PT_population", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, plan = self.layout, settings(active_owner(context)).population
        layout.use_property_split, layout.use_property_decorate = True, False
        start = shot_frames(context.scene).start
        fields.paragraph(context, layout, f"Move an actor on frame {start} to change its start.")
        has_copies = plan.count > 1 or plan.looks is not None
        if has_copies:
            _scattering(layout, plan)
        if has_copies or created.belonging_to(call_roll(context.scene), [plan.id_data]):
            layout.operator("behavior.regenerate", icon="FILE_REFRESH")


def _scattering(layout: UILayout, plan: Any) -> None:
    layout.prop(plan, "placement")
    if plan.placement != "AROUND":
        layout.prop(plan, "place")
    if plan.placement == "ON" and plan.place is not None and plan.place.type == "MESH":
        layout.prop_search(plan, "vertex_group", plan.place, "vertex_groups")
    column = layout.column()
    for name in ("spacing", "variation", "seed", "looks"):
        column.prop(plan, name)


class BEHAVIOR_PT_body(_OfAnActor):
    bl_label, bl_options = "Body", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, own = self.layout, settings(active_owner(context))
        layout.use_property_split, layout.use_property_decorate = True, False
        if not is_character(own.id_data):
            layout.prop(own, "forward")
        layout.prop(own, "movement")
        fields.link(layout, own.ground, "Ground", "Meshes to walk on")
        layout.operator("behavior.fit", icon="FULLSCREEN_ENTER")


CLASSES = (BEHAVIOR_PT_population, BEHAVIOR_PT_starts, BEHAVIOR_PT_body)
