"""The operators of the Notes panel."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context

from ...engine.notes.note import HAND_OVER
from ..notes import choosing, listing, making, stored
from ..session import prepared, uses_behaviors
from ..units import metres_per_unit
from .operators import Action


class BEHAVIOR_OT_add_note(Action):
    """Direct the selected actors, or everyone if none is selected"""

    bl_idname, bl_label = "behavior.add_note", "Add Note"
    kind: stored.kind_property()
    tolerance: FloatProperty(
        name="Reduce Keys",
        description="How far the motion may stray to need fewer keys; 0 keys every frame",
        min=0,
        soft_max=0.1,
        precision=3,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return uses_behaviors(context.scene)

    @classmethod
    def description(cls, _: Context, properties: Any) -> str:
        return stored.KINDS[stored.kind_of(properties)][0]

    def draw(self, _: Context) -> None:
        if stored.kind_of(self) == HAND_OVER:
            self.layout.prop(self, "tolerance")

    def run(self, context: Context) -> None:
        scene, selected = context.scene, list(context.view_layer.objects.selected)
        tolerance = self.tolerance * metres_per_unit(scene)
        making.from_selection(scene, stored.kind_of(self), selected, tolerance)


class _OnANote(Action):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return stored.active_note(context.scene) is not None


class BEHAVIOR_OT_remove_note(_OnANote):
    """Remove this note. Its mark stays, and keys that were handed over stay as spare actions"""

    bl_idname, bl_label = "behavior.remove_note", "Remove Note"

    def run(self, context: Context) -> None:
        making.remove(stored.active_note(context.scene))


class BEHAVIOR_OT_move_note(_OnANote):
    """Move this note in the list. Of two notes that disagree, the lower one wins"""

    bl_idname, bl_label = "behavior.move_note", "Move Note"
    direction: EnumProperty(items=[("UP", "Up", ""), ("DOWN", "Down", "")])

    def run(self, context: Context) -> None:
        to = stored.book_of(context.scene).active + (-1 if self.direction == "UP" else 1)
        listing.move(stored.active_note(context.scene), to)


class BEHAVIOR_OT_select_noted(_OnANote):
    """Select the actors that this note is for"""

    bl_idname, bl_label = "behavior.select_noted", "Select"

    def run(self, context: Context) -> None:
        scene = context.scene
        choosing.select(prepared(scene), stored.active_note(scene), context.view_layer)


class BEHAVIOR_OT_assign_note(_OnANote):
    """Have this note be for the selected actors, in place of its own"""

    bl_idname, bl_label = "behavior.assign_note", "Assign"

    def run(self, context: Context) -> None:
        selected = list(context.view_layer.objects.selected)
        making.assign_selection(stored.active_note(context.scene), selected)


CLASSES = (
    BEHAVIOR_OT_add_note,
    BEHAVIOR_OT_remove_note,
    BEHAVIOR_OT_move_note,
    BEHAVIOR_OT_select_noted,
    BEHAVIOR_OT_assign_note,
)
