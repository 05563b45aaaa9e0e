"""The Notes panel: the list, its Add menu, and the fields of the active note."""

from typing import Any

from bpy.types import Context, Menu, UILayout, UIList

from ...engine.notes import note as n
from ...model.problems import BehaviorError
from ..notes import choosing, stored
from ..session import session_of, uses_behaviors
from . import fields
from .tabs import Tab

_WORDS = {n.FORBID: "Forbid", n.PLAY: "Clip", n.OVERRIDE: "Override", n.EXEMPT: "Free Of"}
_OBJECTS = {n.GO_TO: "Mark", n.LOOK_AT: "Look At", n.KEEP_OUT: "Volume"}
_VALUES = {"NUMBER": "value", "VECTOR": "vector", "TRUTH": "truth"}
_ABOUT = {
    n.LOCK: "They keep their recorded motion, whatever else changes.",
    n.HAND_OVER: "The keys are yours to edit, and the others react. Muting sets them aside.",
}


class BEHAVIOR_MT_note(Menu):
    bl_label = "Add Note"

    def draw(self, _: Context) -> None:
        for kind, (_about, icon) in stored.KINDS.items():
            if kind == n.LOCK:
                self.layout.separator()
            button = self.layout.operator("behavior.add_note", text=kind.title(), icon=icon)
            button.kind = stored.identifier(kind)


def _problems(context: Context, note: Any) -> list[Any]:
    origin = stored.origin_of(note)
    return [x for x in session_of(context.scene).problems if x.origin == origin]


class BEHAVIOR_UL_notes(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Context, layout: UILayout, _: Any, note: Any, _icon: Any, _book: Any, __: Any
    ) -> None:
        name = layout.row()
        name.active = not note.mute
        _about, icon = stored.KINDS[stored.kind_of(note)]
        if _problems(context, note):
            icon = "ERROR"
        name.prop(note, "name", text="", icon=icon, emboss=False)
        switch: Any = "MUTE_IPO_OFF" if note.mute else "MUTE_IPO_ON"
        layout.prop(note, "mute", text="", icon=switch, emboss=False)


class BEHAVIOR_PT_notes(Tab):
    bl_label = "Notes"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return uses_behaviors(context.scene) or bool(stored.notes_of(context.scene))

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        layout.menu("BEHAVIOR_MT_note", icon="ADD")
        if not stored.notes_of(scene):
            return
        book, row = stored.book_of(scene), layout.row()
        row.template_list("BEHAVIOR_UL_notes", "", book, "notes", book, "active", rows=3)
        buttons = row.column(align=True)
        buttons.operator("behavior.remove_note", text="", icon="REMOVE")
        if len(book.notes) > 1:
            buttons.operator("behavior.move_note", text="", icon="TRIA_UP").direction = "UP"
            buttons.operator("behavior.move_note", text="", icon="TRIA_DOWN").direction = "DOWN"
        if (note := stored.active_note(scene)) is not None:
            column = layout.column()
            column.use_property_split, column.use_property_decorate = True, False
            column.active = not note.mute
            _note(context, column, note)
            for problem in _problems(context, note)[:1]:
                fields.paragraph(context, layout.box(), problem.message, "ERROR")


def _note(context: Context, layout: UILayout, note: Any) -> None:
    if (kind := stored.kind_of(note)) in stored.FOR_GOOD:
        fields.paragraph(context, layout, _ABOUT[kind])
        row = layout.row()
        row.label(text=_whom(context, note), translate=False)
        row.operator("behavior.select_noted")
        return
    _what(layout, note, kind)
    layout.separator()
    layout.prop(note, "scope")
    if note.scope == "CLASS":
        layout.prop(note, "class_name")
    split = layout.split(factor=0.4, align=True)
    caption = split.row()
    caption.alignment = "RIGHT"
    caption.label(text=_whom(context, note), translate=False)
    row = split.row(align=True)
    row.operator("behavior.select_noted")
    row.operator("behavior.assign_note")
    fields.link(layout, note.region, "Only In", "It is only for those who are inside this")
    layout.separator()
    for side in ("start", "end"):
        column = layout.column(align=True)
        column.prop(note, side)
        if getattr(note, side) == "FRAME":
            column.prop(note, f"frame_{side}", text=" ")
        elif getattr(note, side) == "CUE":
            column.prop_search(note, f"cue_{side}", context.scene, "timeline_markers", text=" ")


def _what(layout: UILayout, note: Any, kind: str) -> None:
    if kind in _WORDS:
        layout.prop(note, "word", text=_WORDS[kind])
    elif kind in _OBJECTS:
        fields.link(layout, note.target, _OBJECTS[kind])
    if kind == n.GO_TO:
        row = layout.row(heading="Be There On")
        row.prop(note, "use_due", text="")
        frame = row.row()
        frame.active, frame.use_property_split = note.use_due, False
        frame.prop(note, "due")
    elif kind == n.PLAY:
        layout.prop(note, "part")
        layout.prop(note, "loop")
    elif kind == n.OVERRIDE and note.word:
        layout.prop(note, _VALUES[note.value_kind])


def _whom(context: Context, note: Any) -> str:
    if (setup := session_of(context.scene).setup) is None:
        return ""
    try:
        rows = choosing.rows_of_note(setup, note)
    except BehaviorError:  # which is shown below the fields
        return ""
    return setup.timeline.program.cast.names[rows[0]] if len(rows) == 1 else f"{len(rows):,} actors"


CLASSES = (BEHAVIOR_MT_note, BEHAVIOR_UL_notes, BEHAVIOR_PT_notes)
