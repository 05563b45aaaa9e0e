"""The Why panel: the selected actor's reasons, each with a button that leads to its cause."""

import re
import textwrap
from typing import Any

from bpy.props import IntProperty
from bpy.types import Context, Operator, UILayout

from ...api.explaining.explanation import HEADINGS, STATES, SUMMARY, WAITING, Explanation, Reason
from .. import windows
from ..inspecting import asking
from ..inspecting.jumps import jump_to
from ..instances.holders import is_crowd
from ..notes import stored
from ..properties import settings
from ..session import session_of, uses_behaviors
from . import fields
from .tabs import Tab

_CHARACTER_WIDTH, _MARGIN = 5.9, 92  # pixels
_FOLDED = (STATES, WAITING)  # at first, if they are long
_LONG = 4
_CODE = re.compile("`(.*?)`")


class BEHAVIOR_PT_why(Tab):
    """Blender does not draw a closed panel, so nothing is worked out for one."""

    bl_label, bl_options = "Why", {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return uses_behaviors(context.scene)

    def draw(self, context: Context) -> None:
        found = answer(context)
        if isinstance(found, str):
            fields.paragraph(context, self.layout, found, "INFO")
            return
        self.layout.active = not windows.is_playing()  # it is of an earlier frame
        self.layout.label(text=f"{found.actor} on frame {found.frame}", translate=False)
        for topic, heading in HEADINGS.items():
            body, reasons = self.layout, found.about(topic)
            if reasons and topic != SUMMARY:
                is_folded = topic in _FOLDED and len(reasons) > _LONG
                header, body = self.layout.panel(f"behavior_why_{topic}", default_closed=is_folded)
                header.label(text=heading)
            for each in reasons if body else ():
                _line(context, body, each)


def answer(context: Context) -> Explanation | str:
    """While a frame's answer is on its way the last one stays, so that the panel keeps still."""
    scene, session = context.scene, session_of(context.scene)
    if (own := asking.inspector_of(scene)) is None:
        return "Mend the fault first." if session.error else "Waiting for the shot."
    if (row := asking.active_row(context)) is None:
        if session.stale and settings(scene).show == "BAKED":
            return "The bake is stale. Bake again, or show Live."
        is_a_crowd = is_crowd(context.view_layer.objects.active)
        return "Click one of the crowd's actors." if is_a_crowd else "Select an actor."
    if (found := own.answer(row, own.timeline.clamp(scene.frame_current))) is not None:
        return found
    if session.paused:
        return "The simulation is stopped. Change the frame to go on."
    own.wants_words = True
    asking.ask()
    waiting = "Stop playback to read why." if windows.is_playing() else "Working it out."
    return own.last_about(row) or waiting


def _line(context: Context, layout: UILayout, reason: Reason) -> None:
    row = layout.row(align=True)
    room = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGIN
    width = max(int(room / _CHARACTER_WIDTH) - 2 * reason.is_detail, 16)
    if reason.is_detail:
        row.separator(factor=1.5)
    column = row.column(align=True)
    column.scale_y = 0.75
    for text in textwrap.wrap(_CODE.sub("\u201c\\1\u201d", reason.text), width):
        column.label(text=text, translate=False)
    if jump := jump_to(context.scene, reason.origin):
        icon: Any = jump.icon
        button = row.operator(f"behavior.{jump.operator}", text="", icon=icon, emboss=False)
        for name, value in jump.properties.items():
            setattr(button, name, value)


class BEHAVIOR_OT_show_note(Operator):
    """Show this note in the Notes panel"""

    bl_idname, bl_label, bl_options = "behavior.show_note", "Show Note", {"INTERNAL", "UNDO"}
    index: IntProperty(options={"HIDDEN", "SKIP_SAVE"})

    def execute(self, context: Context) -> set[Any]:
        stored.book_of(context.scene).active = self.index
        windows.redraw(windows.SIDEBAR)
        return {"FINISHED"}


CLASSES = (BEHAVIOR_OT_show_note, BEHAVIOR_PT_why)
