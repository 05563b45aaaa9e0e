"""The Behaviors, Cues and Scene panels."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ...model.document import Script
from ...model.machines import Machine
from ...model.problems import BehaviorError, Problem
from ..actors import created
from ..actors.bodies import ancestors
from ..baking import bake
from ..behaviors import sources
from ..instances.holders import is_crowd
from ..properties import has_settings, is_character, running_layers, settings, stack_of
from ..session import session_of
from . import crowd_operators, fields, manual
from .population_panels import scatter_fault
from .selection import active_layer, active_owner, behavior_holder
from .tabs import Tab, TreeTab

_MOST_PROBLEMS = 4


def _relation(obj: Object, owner: Object) -> str:
    if is_crowd(obj):
        return "Instances of"
    if created.is_created(obj):
        return "Created by"
    return "Part of" if owner in ancestors(obj) else "Copy of"


def _problems(context: Context, layout: UILayout, problems: list[Problem]) -> None:
    for problem in problems[:_MOST_PROBLEMS]:
        fields.problem(context, layout, problem)
    if len(problems) > _MOST_PROBLEMS:
        layout.label(text=f"and {len(problems) - _MOST_PROBLEMS} more")


def _bake_state(context: Context, layout: UILayout) -> None:
    """At the top of the tab, because a bake is why an edit below may seem to do nothing."""
    scene = context.scene
    if not bake.has_any(scene):
        return
    row = layout.row()
    row.row(align=True).prop(settings(scene), "show", expand=True)
    row.operator("behavior.clear")
    if session_of(scene).stale:
        fields.paragraph(context, layout, "The bake is stale. Bake again.", "ERROR")
    elif settings(scene).show == "BAKED":
        fields.paragraph(context, layout, "Edits show only in Live.", "INFO")
    else:
        fields.paragraph(context, layout, "The bake is set aside.", "INFO")


def _current_states(context: Context, layout: UILayout, owner: Object) -> None:
    """The row stays while they are not known, so that the fields below it keep still."""
    scene = context.scene
    holder = scene if has_settings(owner) and settings(owner).troupe else owner
    with suppress(BehaviorError):
        documents = [sources.of(layer)[0] for layer in running_layers(holder)]
        has_machine = any(not x.for_world for each in documents for x in each.all(Machine))
        if has_machine or any(each.all(Script) for each in documents):
            states = session_of(scene).states_of(context.active_object, scene.frame_current)
            title = "State" if has_machine else "Current script"
            layout.label(text=f"{title}: {states.replace('+', ' + ') or '-'}", icon="PLAY")


class BEHAVIOR_PT_object(Tab):
    bl_label = "Behaviors"

    def draw_header_preset(self, context: Context) -> None:
        """In the header, progress is always in view and moves no field from under the pointer."""
        session = session_of(context.scene)
        if session.progress is not None:
            row = self.layout.row(align=True)
            row.ui_units_x = 6
            doing = "Baking" if session.baking else "Updating"
            row.progress(factor=session.progress, text=f"{doing} {session.progress:.0%}")
            if not session.baking:
                row.operator("behavior.cancel", text="", icon="X")
        else:
            manual.link(self.layout, self)

    def draw(self, context: Context) -> None:
        layout, owner = self.layout, active_owner(context)
        session = session_of(context.scene)
        problems = [x for x in session.problems if x is not scatter_fault(context)]
        if session.paused and session.shown != context.scene.frame_current_final and session.setup:
            fields.paragraph(context, layout, "Stopped. Scrub to resume.", "PAUSE")
        _problems(context, layout, problems)
        _bake_state(context, layout)
        crowd_operators.picked_actor(context, layout)
        if owner is not None:
            _current_states(context, layout, owner)
        if owner is None:
            fields.paragraph(context, layout, "Select an object to give it a behavior.")
        elif has_settings(owner) and settings(owner).troupe:
            fields.paragraph(context, layout, "This actor's settings are under Scene.")
        else:
            # The context has no `active_object` while that is hidden.
            if owner != (active := context.view_layer.objects.active):
                layout.label(text=f"{_relation(active, owner)} {owner.name}", icon="LINKED")
            column = layout.column(align=True)
            column.menu("BEHAVIOR_MT_add", icon="ADD")
            column.menu("BEHAVIOR_MT_relation", icon="LINKED")
            if stack_of(owner):
                fields.stack(context, layout, owner)


class BEHAVIOR_PT_cues(Tab):
    bl_label = "Cues"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(session_of(context.scene).cue_names)

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.scale_y = 1.3
        for name in session_of(context.scene).cue_names:
            grid.operator("behavior.cue", text=name, icon="MARKER_HLT", translate=False).name = name


class BEHAVIOR_PT_scene(Tab):
    bl_label = "Scene"

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        column.operator_menu_enum("behavior.add_character", "kind", icon="OUTLINER_OB_ARMATURE")
        column.operator_menu_enum("behavior.add_scene", "preset", icon="SCENE_DATA")
        column.menu("BEHAVIOR_MT_populate", icon="OUTLINER_COLLECTION")
        column.operator("behavior.open", text="Open File...", icon="FILEBROWSER")
        if stack_of(context.scene):
            fields.stack(context, layout, context.scene)
            if (layer := active_layer(context.scene)) is not None:
                row = layout.row()
                row.use_property_split, row.use_property_decorate = True, False
                row.prop(layer, "form")
            _stand_ins(layout, active_layer(context.scene))
            layout.operator("behavior.rebuild_set", icon="FILE_REFRESH")


def _stand_ins(layout: UILayout, layer: Any) -> None:
    """Offered only in a file that has a character."""
    if layer is not None and layer.stand_ins and any(map(is_character, bpy.data.objects)):
        column = layout.column(align=True)
        column.label(text="Played by")
        for each in layer.stand_ins:
            column.prop(each, "object", text=each.name, translate=False)


class BEHAVIOR_PT_tree(TreeTab):
    """The same settings beside the nodes, where the 3D view's sidebar may be out of sight."""

    bl_label = "Behaviors"

    def draw(self, context: Context) -> None:
        layout, block = self.layout, behavior_holder(context)
        _problems(context, layout, session_of(context.scene).problems)
        if block is not None and stack_of(block):
            fields.stack(context, layout, block)
        else:
            fields.paragraph(context, layout, "The active object has no behavior.")


UPPER_CLASSES = (
    fields.BEHAVIOR_OT_about,
    BEHAVIOR_PT_cues,  # first, so that nothing moves its buttons during playback
    BEHAVIOR_PT_object,
)
# The other panels go between.
LOWER_CLASSES = (BEHAVIOR_PT_scene, BEHAVIOR_PT_tree)
