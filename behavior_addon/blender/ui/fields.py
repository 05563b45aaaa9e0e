"""Pieces that several panels draw: a stack, a layer's settings, links and messages."""

import textwrap
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context, Object, Scene, UILayout

from ...engine.params import Control
from ...model.document import PROP, Document, Slot
from ...model.problems import BehaviorError, Problem
from ...model.units import shown_unit
from ..behaviors import sources
from ..nodes.specs import label_of
from ..properties import settings, source_of, stack_of
from ..session import session_of
from .selection import active_layer

_CHARACTER_WIDTH, _MARGIN = 6.1, 70  # pixels


def paragraph(context: Context, layout: UILayout, text: str, icon: Any = "NONE") -> None:
    scale = context.preferences.system.ui_scale or 1
    width = max(int((context.region.width / scale - _MARGIN) / _CHARACTER_WIDTH), 16)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, width - 4 * (icon != "NONE"))):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1")


def problem(context: Context, layout: UILayout, fault: Problem) -> None:
    box = layout.box()
    message = box.column()
    message.alert = fault.severity == "error"
    paragraph(context, message, str(fault), "CANCEL" if message.alert else "ERROR")
    if fault.origin.line and fault.origin.source in bpy.data.texts:
        button = box.operator("behavior.edit", text=f"Go to Line {fault.origin.line}", icon="TEXT")
        button.text, button.line = fault.origin.source, fault.origin.line
    elif fault.origin.node:
        button = box.operator("behavior.edit", text="Go to Node", icon="NODETREE")
        button.tree, button.node = fault.origin.source, fault.origin.node


def link(layout: UILayout, target: Any, label: str, tooltip: str = "") -> None:
    split = layout.split(factor=0.4, align=True)
    split.use_property_split = False
    caption = split.row()
    caption.alignment = "RIGHT"
    if tooltip:
        caption.operator("behavior.about", text=label, emboss=False).text = tooltip
    else:
        caption.label(text=label)
    row = split.row(align=True)
    row.prop(target, "collection" if target.use_collection else "object", text="")
    if target.kind == "objects" or target.use_collection:
        row.prop(target, "use_collection", text="", icon="OUTLINER_COLLECTION")


def stack(context: Context, layout: UILayout, block: Object | Scene) -> None:
    """The list of behaviors, and the settings of the active one."""
    own, on_scene = settings(block), isinstance(block, Scene)
    row = layout.row()
    row.template_list("BEHAVIOR_UL_layers", "", own, "layers", own, "active_layer", rows=2)
    buttons = row.column(align=True)
    buttons.operator("behavior.remove", text="", icon="REMOVE").on_scene = on_scene
    if len(stack_of(block)) > 1 and not on_scene:
        buttons.operator("behavior.move", text="", icon="TRIA_UP").direction = "UP"
        buttons.operator("behavior.move", text="", icon="TRIA_DOWN").direction = "DOWN"
    if (layer := active_layer(block)) is None:
        return
    row = layout.row(align=True)
    for kind in ("tree", "text"):
        if getattr(layer, kind) is not None or source_of(layer) is None:
            row.prop(layer, kind, text="")
    row.operator("behavior.edit", text="", icon="GREASEPENCIL").on_scene = on_scene
    row.menu(
        "BEHAVIOR_MT_scene_layer" if on_scene else "BEHAVIOR_MT_layer",
        text="",
        icon="DOWNARROW_HLT",
    )
    column = layout.column()
    column.active = layer.enabled
    if source_of(layer) is not None:
        with suppress(BehaviorError):  # the message is at the top of the tab
            document, controls = sources.of(layer)
            _inputs(column, layer, document, controls)
            _threads(context, column, layer, document)
    column.separator()
    _keyable(column, layer, "influence", "Influence")
    column.prop(layer, "use_range")
    if layer.use_range:
        frames = column.column(align=True)
        for name in ("frame_start", "frame_end", "blend"):
            frames.prop(layer, name)


def _threads(context: Context, layout: UILayout, layer: Any, document: Document) -> None:
    if not (items := [item for item in document.threads if item.name in layer.threads]):
        return
    column = layout.box().column(align=True)
    statuses = session_of(context.scene).statuses_of(
        context.active_object, context.scene.frame_current, layer
    )
    for item in items:
        stored, row = layer.threads[item.name], column.row(align=True)
        name, kind, toggle = row.row(), row.row(), row.row()
        is_off = item.muted or stored.mute
        name.active, toggle.enabled = not is_off, not item.muted
        name.label(text=item.name, translate=False)
        kind.alignment = "RIGHT"
        what = statuses.get(item.name, type(item).__name__.lower())
        kind.active = what == "active"
        kind.label(text=f"muted in {'nodes' if layer.tree else 'text'}" if item.muted else what)
        icon: Any = "MUTE_IPO_OFF" if is_off else "MUTE_IPO_ON"
        toggle.prop(stored, "mute", text="", icon=icon, emboss=False)


def _inputs(layout: UILayout, layer: Any, document: Document, controls: list[Control]) -> None:
    for slot in (
        slot for slot in document.all(Slot) if slot.name in layer.slots and slot.kind != PROP
    ):
        link(layout, layer.slots[slot.name], label_of(slot.name), slot.tooltip)
    layout.separator()
    column = layout.column(align=True)
    for control in (control for control in controls if control.name in layer.params.keys()):  # noqa: SIM118
        unit = shown_unit(control.type.unit)
        label = label_of(control.name) + (f" ({unit})" if unit else "")
        _keyable(column, layer.params, f'["{control.name}"]', label)


def _keyable(layout: UILayout, holder: Any, path: str, label: str) -> None:
    """The label is inside the field: beside it, a name and its unit would be cut off."""
    row = layout.row(align=True)
    if hasattr(holder.path_resolve(path), "__len__"):
        row.use_property_split = True  # which gives each component its own key button
        row.prop(holder, path, text=label)
    else:
        row.prop(holder, path, text=label)
        row.prop_decorator(holder, path)


class BEHAVIOR_OT_about(bpy.types.Operator):
    """A caption with a tooltip, which a plain label cannot have."""

    bl_idname, bl_label, bl_options = "behavior.about", "Slot", {"INTERNAL"}
    text: bpy.props.StringProperty()

    @classmethod
    def description(cls, _: Context, properties: Any) -> str:
        return str(properties.text)

    def execute(self, _: Context) -> set[Any]:
        self.report({"INFO"}, self.text)
        return {"CANCELLED"}
