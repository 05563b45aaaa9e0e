"""The node classes, one for each kind. Their ids and properties are part of the file format."""

import textwrap
from collections.abc import Iterator
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Node, NodeTree, Text, UILayout

from . import drawing, edits, fitting, naming, settling
from .catalog import spec_of, specs
from .graph import below
from .sockets import FIXED, comments, edited
from .specs import TREES, Field, Holds, Spec

_COMMENT_WIDTH = 96


class _Ours:
    spec: Spec

    @classmethod
    def poll(cls, tree: NodeTree) -> bool:
        return tree.bl_idname in TREES

    def init(self: Any, _: Context) -> None:
        is_written = edits.is_quiet()
        with edits.quietly(self.id_data):
            fitting.fit(self)
            self.width = self.spec.width
            if self.spec.color is not None:
                self.use_custom_color, self.color = True, self.spec.color
            if not is_written:
                settling.welcome(self)

    def copy(self: Any, _: Node) -> None:
        """Its tree may be only half copied, so the rest waits."""
        self.is_copy = True

    def draw_label(self: Any) -> str:
        spec = self.spec
        caption = spec.caption and spec.caption(self)
        return str(caption or f"{spec.label} {getattr(self, 'title', '')}".rstrip())

    def draw_buttons(self, context: Context, layout: UILayout) -> None:
        drawing.buttons(context, layout, self)

    def draw_buttons_ext(self, context: Context, layout: UILayout) -> None:
        drawing.details(context, layout, self)


def _renamed(node: Any, _: Context) -> None:
    if not edits.is_quiet():
        naming.follow_title(node)
        settling.settle(node.id_data)


def _regrouped(node: Any, _: Context) -> None:
    if not edits.is_quiet():
        settling.settle(node.id_data)


def _reworded(node: Any, _: Context) -> None:
    with edits.quietly(node.id_data):
        fitting.fit(node)
        node.name = node.spec.label


def _can_hold(node: Any, tree: Any) -> bool:
    return tree.bl_idname in TREES and not tree.is_inner and node.id_data not in below(tree)


def _remark(node: Any) -> str:
    return " ".join(f"{node.comment_above} {node.comment_beside}".split())


def _set_remark(node: Any, text: str) -> None:
    lines = textwrap.wrap(text, _COMMENT_WIDTH)
    node.comment_above, node.comment_beside = "".join(f"{line}\n" for line in lines), ""


def _property(of: Field) -> Any:
    shown: dict[str, Any] = {
        "name": of.label or "Name",
        "description": of.doc,
        "update": edited,
        **FIXED,
    }
    if of.holds is Holds.FLAG:
        return BoolProperty(**shown)
    if of.holds is Holds.CHOICE:
        return EnumProperty(items=[(word, label, "") for word, label in of.choices], **shown)
    if of.holds is Holds.TITLE:
        shown["update"] = _renamed
    if of.offers:
        shown["search"] = naming.search(of.offers, several=of.holds in (Holds.EVENTS, Holds.PATHS))
    return StringProperty(**shown)


def _properties(spec: Spec) -> dict[str, Any]:
    found = {
        "order": IntProperty(
            name="Order",
            description="Among nodes that no chain puts in order, lower ones come first",
            update=edited,
            **FIXED,
        ),
        "written": StringProperty(description="How its line was written, as JSON"),
        "is_copy": BoolProperty(description="Whether it still has its original's name", **FIXED),
        "show_all": BoolProperty(
            name="All Settings",
            description="Also show the settings that are not in use",
            update=lambda node, _: fitting.show_extras(node),
            **FIXED,
        ),
        "remark": StringProperty(name="Comment", get=_remark, set=_set_remark),
        **comments(),
        **{each.id: _property(each) for each in spec.fields if each.is_property},
    }
    if "title" in found:
        found["last_title"] = StringProperty(description="What other nodes know it by")
    if spec.key in ("group", "state"):
        found["inner"] = PointerProperty(
            type=NodeTree, name="Tree", poll=_can_hold, update=_regrouped
        )
    elif spec.key in ("group_input", "group_output"):
        found["port"] = StringProperty(description="The id of its socket on the group")
    elif spec.key == "set":
        found["scenery"] = PointerProperty(type=Text, name="Text", update=edited)
    elif spec.of_add_on:
        found["word"] = StringProperty(description="Such as tide__drift", update=_reworded)
    return found


def classes() -> Iterator[type]:
    for spec in specs().values():
        body = {
            "__doc__": spec.doc,
            "__annotations__": _properties(spec),
            "bl_idname": spec.id,
            "bl_label": spec.label,
            "bl_icon": spec.icon,
            "bl_width_default": spec.width,
            "spec": property(spec_of) if spec.of_add_on else spec,
        }
        yield type(spec.id, (_Ours, Node), body)
