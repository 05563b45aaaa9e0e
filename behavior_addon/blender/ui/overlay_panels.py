"""The Overlays panel."""

from bpy.types import Context

from ..inspecting import asking, lanes, toggles
from ..session import uses_behaviors
from . import fields
from .tabs import Tab


class BEHAVIOR_PT_overlays(Tab):
    bl_label, bl_options = "Overlays", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return uses_behaviors(context.scene)

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in toggles.OVERLAYS:
            grid.prop(toggles.of(context), name, toggle=True)
        if hint := _hint(context):
            fields.paragraph(context, self.layout, hint, "INFO")


def _hint(context: Context) -> str:
    """Why one that is switched on shows nothing."""
    shown = toggles.of(context)
    if any(getattr(shown, x) for x in toggles.OF_ONE) and asking.active_row(context) is None:
        return "Select an actor."
    if shown.lanes and not lanes.have_room(context):
        return "Lanes need a timeline that is dragged taller."
    return ""


CLASSES = (BEHAVIOR_PT_overlays,)
