"""What a node shows inside itself, and in the editor's sidebar."""

import textwrap
from typing import Any

from bpy.types import Context, UILayout

from ...language.expression_text import expression_text
from ...model.units import shown_unit
from . import literals, sizes
from .diagnosis import problems_of
from .graph import is_value
from .specs import Color, Field, Holds, Role

AMBER: Color = (1.0, 0.72, 0.25)
_MARGINS = 20


def _toggle(layout: UILayout, node: Any) -> None:
    icon: Any = "REMOVE" if node.show_all else "THREE_DOTS"
    layout.prop(node, "show_all", text="", icon=icon, emboss=False)


def _labelled(layout: UILayout, label: str, width: float, icon: Any = "NONE") -> UILayout:
    """Blender's own split would cut a long label short, and waste room on a short one."""
    if not label:
        return layout
    wanted = sizes.label_width(label) + 20 * (icon != "NONE")
    split = layout.split(factor=min(wanted / max(width, 1), 0.6), align=True)
    split.label(text=label, icon=icon)
    return split.row(align=True)


def socket(layout: UILayout, of: Any, node: Any, text: str) -> None:
    row = layout.row(align=True)
    if is_value(of) and not of.is_output and (hasattr(of, "key") or not of.is_linked):
        _value(layout, of, node.width - _MARGINS - 20)
    elif getattr(node, "spec", None) and node.spec.has_extras and of == sizes.toggle_socket(node):
        if of.is_output:
            row.alignment = "RIGHT"
            _toggle(row, node)
        row.label(text=text)
        if not of.is_output:
            _toggle(row, node)
    else:
        layout.label(text=text)


def _value(layout: UILayout, of: Any, width: float) -> None:
    column = layout.column(align=True)
    whole, mode, label = column.row(align=True), literals.showing(of), of.name
    row = whole.row(align=True)
    if hasattr(of, "key"):
        share = sizes.key_width(of.node) / max(width, 1)
        row = row.split(factor=min(share, 0.6), align=True)
        row.prop(of, "key", text="", placeholder=label)
        label = ""
    if of.is_linked:
        row.label(text="")
    elif mode == literals.NUMBER:
        unit = shown_unit(sizes.unit_of(of))
        row.prop(of, "number", text=f"{label} ({unit})" if label and unit else label or unit)
    elif mode == literals.TRUTH:
        row.prop(of, "truth", text=label or " ")
    elif mode == literals.VECTOR:
        row.label(text=label)
        column.row(align=True).prop(of, "vector", text="")
    elif mode == literals.COLOR:
        _labelled(row, label, width).prop(of, "tint", text="")
    else:
        default = of.parameter.default
        hint = "" if default is None else expression_text(default).strip('"')
        _labelled(row, label, width).prop(of, mode.lower(), text="", placeholder=hint)
    menu = whole.row(align=True)
    menu.emboss = "NONE"
    menu.context_pointer_set("socket", of)
    menu.menu("BEHAVIOR_MT_socket", text="", icon="DOWNARROW_HLT")


def _field(layout: UILayout, node: Any, of: Field, width: float) -> None:
    if of.holds is Holds.FLAG:
        layout.prop(node, of.id)
    else:
        label = "" if of.holds is Holds.TITLE else of.label
        hint = of.doc if not of.label else of.label * (of.holds is Holds.TITLE)
        _labelled(layout, label, width, of.icon).prop(node, of.id, text="", placeholder=hint)


def _button(layout: UILayout, node: Any, operator: str, text: str, icon: Any) -> None:
    button = layout.operator(operator, text=text, icon=icon)
    button.tree, button.node = node.id_data.name_full, node.name


def buttons(context: Context, layout: UILayout, node: Any) -> None:
    spec, width = node.spec, node.width - _MARGINS
    wants_toggle = sizes.has_toggle_among_buttons(node)
    for each in sizes.shown_properties(node):
        row = layout.row(align=True)
        _field(row.row(align=True), node, each, width - 20 * wants_toggle)
        if wants_toggle:
            _toggle(row, node)
            wants_toggle = False
    if sizes.takes_named_values(node):
        row = layout.row(align=True)
        label = next(x.label for x in spec.fields if x.holds is Holds.VALUES)
        _button(row, node, "behavior.add_value", f"Add {label}", "ADD")
        if wants_toggle:
            _toggle(row, node)
    if spec.key in ("group", "set"):
        row = layout.row(align=True)
        row.prop(node, "inner" if spec.key == "group" else "scenery", text="")
        _button(row, node, "behavior.enter", "", "NODETREE" if spec.key == "group" else "TEXT")
    elif sizes.has_inside(node):
        count = sum(getattr(each, "spec", None) is spec for each in node.inner.nodes)
        _button(
            layout, node, "behavior.enter", f"{count} State{'s' * (count != 1)} Inside", "NODETREE"
        )
    for problem in problems_of(context.scene, node):
        column = layout.box().column(align=True)
        column.alert, column.scale_y = problem.severity == "error", 0.75
        for line in textwrap.wrap(problem.message, max(int((width - 12) / sizes.CHARACTER), 8)):
            column.label(text=line, translate=False)


def details(context: Context, layout: UILayout, node: Any) -> None:
    width = context.region.width / (context.preferences.system.ui_scale or 1) - 60
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(f"{node.spec.doc}.", max(int(width / sizes.CHARACTER), 8)):
        column.label(text=line)
    for each in (each for each in node.spec.fields if each.is_property):
        _field(layout.row(align=True), node, each, width)
    if node.spec.role is not Role.VALUE:
        _labelled(layout.row(), "Comment", width).prop(node, "remark", text="")
    if node.spec.role not in (Role.VALUE, Role.LINE):
        layout.prop(node, "order")
    if node.spec.key == "state":
        _button(layout, node, "behavior.make_initial", "Make Initial", "PLAY")
