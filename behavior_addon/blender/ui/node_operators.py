"""The operators of the node editors."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...model.problems import BehaviorError, Origin
from ..nodes import edits, exposing, grouping, literals
from ..nodes import specs as s
from ..nodes.arranging import arrange
from ..nodes.catalog import key_of, spec_of
from ..nodes.dissolving import dissolve
from ..nodes.graph import is_value, socket_of
from ..nodes.read_values import fail
from ..scripting import nodes as commands
from . import editors
from .operators import HIDDEN, Action
from .selection import edited_tree

_KEYS: tuple[tuple[str, Any, dict[str, Any], dict[str, Any]], ...] = (
    ("behavior.enter", "TAB", {}, {}),
    ("behavior.enter", "TAB", {"ctrl": True}, {"leave": True}),
    ("behavior.group", "G", {"ctrl": True}, {}),
    ("behavior.dissolve", "X", {"ctrl": True}, {}),
    ("behavior.dissolve", "DEL", {"ctrl": True}, {}),
)
_bound: list[tuple[Any, Any]] = []


class _InATree(Action):
    """A script names the tree and the node. In an editor, they are the ones at hand."""

    tree: StringProperty(**HIDDEN)
    node: StringProperty(**HIDDEN)

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Our keys must stay Blender's own in its other node editors."""
        return (
            getattr(context.space_data, "type", "") != "NODE_EDITOR"
            or edited_tree(context) is not None
        )

    def the_tree(self, context: Context, *, to_change: bool = True) -> Any:
        tree = editors.tree_named(self.tree) if self.tree else edited_tree(context)
        if tree is None:
            raise BehaviorError(Origin(self.tree), "There is no such tree. Open one in its editor.")
        return commands.changeable(tree) if to_change else tree

    def the_node(self, context: Context) -> Any:
        tree = self.the_tree(context)
        node = tree.nodes.get(self.node) if self.node else tree.nodes.active
        if node is None or spec_of(node) is None:
            raise BehaviorError(
                Origin(tree.name, node=self.node), "There is no such node. Select one."
            )
        return node


class BEHAVIOR_OT_enter(_InATree):
    """Go into the selected state or group, or else out of this one"""

    bl_idname, bl_label = "behavior.enter", "Enter or Leave"
    leave: BoolProperty(name="Leave", description="Go out, whatever is selected", **HIDDEN)

    def run(self, context: Context) -> None:
        tree, space = self.the_tree(context, to_change=False), context.space_data
        node = tree.nodes.get(self.node) or tree.nodes.active
        key = key_of(node) if node and (self.node or node.select) and not self.leave else ""
        if key == "set" and node.scenery is not None:
            editors.show_text(context, node.scenery)
            return
        inner = node.inner if key in ("state", "group") else None
        if key == "state" and tree.library is None:
            inner = grouping.inside_of(node)
        if edited_tree(context) is None:
            return
        path: Any = space.path  # type: ignore[attr-defined]
        if inner is not None:
            path.append(inner, node=node)
            editors.frame_soon(context.area)
        elif len(path) > 1:
            path.pop()


class BEHAVIOR_OT_arrange(_InATree):
    """Lay this tree's nodes out tidily"""

    bl_idname, bl_label = "behavior.arrange", "Arrange"

    def run(self, context: Context) -> None:
        with edits.quietly():
            arrange(self.the_tree(context))
        if edited_tree(context) is not None:
            editors.frame_soon(context.area)


class BEHAVIOR_OT_group(_InATree):
    """Move the selected nodes into a group, which other trees can use too"""

    bl_idname, bl_label = "behavior.group", "Make Group"

    def run(self, context: Context) -> None:
        tree = self.the_tree(context)
        tree.nodes.active = grouping.make_group(tree, [x for x in tree.nodes if x.select])


class BEHAVIOR_OT_dissolve(_InATree):
    """Delete the selected nodes, and join up the steps and values that they stood between"""

    bl_idname, bl_label = "behavior.dissolve", "Dissolve"

    def run(self, context: Context) -> None:
        tree = self.the_tree(context)
        dissolve(tree, [node for node in tree.nodes if node.select])


class BEHAVIOR_OT_new_group(_InATree):
    """Add a tree to this behavior, as a Group node"""

    bl_idname, bl_label = "behavior.new_group", "New Group"
    kind: EnumProperty(
        name="Kind",
        items=[
            (s.THREADS, "New Threads", "A tree for threads, scripts or steps"),
            (s.RELATIONS, "New Relations", "A tree for relations"),
            (s.MACHINE, "New Machine", "A further machine, to run by itself or in a state"),
        ],
    )

    def run(self, context: Context) -> None:
        tree = self.the_tree(context)
        for node in tree.nodes:
            node.select = False
        tree.nodes.active = node = grouping.new_group(tree, self.kind)
        if edited_tree(context) is not None:
            node.location = context.space_data.cursor_location  # type: ignore[attr-defined]


class BEHAVIOR_OT_make_initial(_InATree):
    """Put this state first, so that its holder starts in it"""

    bl_idname, bl_label = "behavior.make_initial", "Make Initial"

    def run(self, context: Context) -> None:
        commands.make_initial(self.the_node(context))


class BEHAVIOR_OT_add_value(_InATree):
    """Add a row for one more named value"""

    bl_idname, bl_label = "behavior.add_value", "Add Value"

    def run(self, context: Context) -> None:
        commands.add_value(self.the_node(context))


class _OnASocket(_InATree):
    socket: StringProperty(description="The input's identifier", **HIDDEN)

    def the_socket(self, context: Context) -> Any:
        node = self.the_node(context)
        if not is_value(socket := socket_of(node.inputs, self.socket)):
            known = ", ".join(each.identifier for each in node.inputs if is_value(each))
            fail(node, f"It has no input '{self.socket}'. It has: {known or 'none'}.")
        return socket


class BEHAVIOR_OT_expose(_OnASocket):
    """Show this in the sidebar, where each object can have its own value and keys"""

    bl_idname, bl_label = "behavior.expose", "Expose to Sidebar"

    def run(self, context: Context) -> None:
        exposing.expose(self.the_socket(context))


class BEHAVIOR_OT_set_kind(_OnASocket):
    """Choose what this input holds"""

    bl_idname, bl_label, bl_options = "behavior.set_kind", "Set Kind", {"UNDO", "INTERNAL"}
    mode: EnumProperty(items=[(mode, mode.title(), "") for mode in literals.MODES], **HIDDEN)

    def run(self, context: Context) -> None:
        exposing.set_mode(self.the_socket(context), self.mode)


class BEHAVIOR_OT_set_unit(_OnASocket):
    """Choose the unit that this number is in"""

    bl_idname, bl_label, bl_options = "behavior.set_unit", "Set Unit", {"UNDO", "INTERNAL"}
    unit: StringProperty(**HIDDEN)

    def run(self, context: Context) -> None:
        socket = self.the_socket(context)
        if self.unit and self.unit not in (units := exposing.units_of(socket)):
            fail(socket.node, f"'{self.unit}' will not do here. The units are {', '.join(units)}.")
        exposing.set_unit(socket, self.unit)


class BEHAVIOR_OT_remove_value(_OnASocket):
    """Remove this named value"""

    bl_idname, bl_label = "behavior.remove_value", "Remove"

    def run(self, context: Context) -> None:
        commands.remove_value(self.the_socket(context))


CLASSES = (
    BEHAVIOR_OT_enter,
    BEHAVIOR_OT_arrange,
    BEHAVIOR_OT_group,
    BEHAVIOR_OT_dissolve,
    BEHAVIOR_OT_new_group,
    BEHAVIOR_OT_make_initial,
    BEHAVIOR_OT_add_value,
    BEHAVIOR_OT_expose,
    BEHAVIOR_OT_set_kind,
    BEHAVIOR_OT_set_unit,
    BEHAVIOR_OT_remove_value,
)


def bind_keys() -> None:
    if (config := bpy.context.window_manager.keyconfigs.addon) is None:
        return
    keymap = config.keymaps.new(name="Node Editor", space_type="NODE_EDITOR")
    for operator, key, modifiers, properties in _KEYS:
        item = keymap.keymap_items.new(operator, key, "PRESS", **modifiers)
        for name, value in properties.items():
            setattr(item.properties, name, value)
        _bound.append((keymap, item))


def unbind_keys() -> None:
    while _bound:
        keymap, item = _bound.pop()
        keymap.keymap_items.remove(item)
