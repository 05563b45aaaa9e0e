"""The node editors' menus: Add, an input's own, and what we add to Blender's."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
from bpy.types import Context, Menu, UILayout

from ...model.units import shown_unit
from ...vocabulary.add_ons import ADD_ONS
from ...vocabulary.parameters import Kind
from ..nodes import edits, exposing, literals, spec_add_ons
from ..nodes import spec_machines as machines
from ..nodes import spec_relations as relations
from ..nodes import spec_shared as shared
from ..nodes import spec_threads as threads
from ..nodes import spec_values as values
from ..nodes import specs as s
from ..nodes.catalog import keyed, specs
from ..nodes.graph import above, below
from ..nodes.specs import Spec
from ..properties import source_of, stack_of
from .selection import active_owner, behavior_holder, edited_tree

_OWN = {
    s.RELATIONS: (
        relations.RELATIONS,
        relations.CONDITIONS,
        machines.HOOKS,
        relations.CONTROLS,
        relations.PATTERNS,
    ),
    s.THREADS: (threads.THREADS, threads.SYNCS, threads.LOOPS, threads.SCRIPTS),
    s.MACHINE: (machines.STATES, machines.HOOKS, machines.DATA),
}
_SHARED = (
    (values.ACTIONS, shared.LOGIC, shared.EVENTS, shared.ACTORS),
    (shared.INPUTS, values.SENSORS, values.MATHS, shared.SIGNALS, values.INTERVALS),
)
_MODES = {
    literals.NUMBER: "Number",
    literals.VECTOR: "Vector",
    literals.COLOR: "Color",
    literals.TRUTH: "On or Off",
    literals.TEXT: "Text",
    literals.FORMULA: "Name or Formula",
}
_STARTERS = {s.RELATIONS: "RELATIONS", s.THREADS: "THREAD", s.MACHINE: "MACHINE"}
_TYPES: Any = bpy.types


def menu_id(category: str) -> str:
    return f"BEHAVIOR_MT_nodes_{''.join(x if x.isalnum() else '_' for x in category.lower())}"[:63]


def _entry(layout: UILayout, spec: Spec, label: str = "") -> Any:
    button = layout.operator("node.add_node", text=label or spec.label, translate=False)
    button.type, button.use_transform = spec.id, True
    return button


def _categories() -> list[str]:
    own = dict.fromkeys(spec.category for spec in specs().values() if not spec.of_add_on)
    return list(dict.fromkeys((*own, *(each.partition("/")[0] for each in own))))


def _groups(layout: UILayout, tree: Any) -> None:
    layout.separator()
    layout.operator_enum("behavior.new_group", "kind")
    layout.separator()
    for other in edits.our_trees():
        if not other.is_inner and tree not in below(other):
            setting = _entry(layout, keyed("group"), other.name_full).settings.add()
            key = (other.name, other.library and other.library.filepath)
            setting.name, setting.value = "inner", f"bpy.data.node_groups[{key!r}]"


def _category_menu(category: str) -> type:
    def draw(self: Any, context: Context) -> None:
        for each in (each for each in _categories() if each.startswith(f"{category}/")):
            self.layout.menu(menu_id(each))
        for spec in (spec for spec in specs().values() if spec.category == category):
            _entry(self.layout, spec)
        if category == values.GROUPS:
            _groups(self.layout, edited_tree(context))

    body = {"bl_label": category.rpartition("/")[2], "draw": draw}
    return type(menu_id(category), (Menu,), body)


class BEHAVIOR_MT_nodes_others(Menu):
    """States can hold threads, and threads can control relations, so any tree takes any node."""

    bl_label = "Other Editors"

    def draw(self, context: Context) -> None:
        own = _OWN[edited_tree(context).bl_idname]
        for category in dict.fromkeys(x for each in _OWN.values() for x in each if x not in own):
            self.layout.menu(menu_id(category))


class BEHAVIOR_MT_nodes_add_ons(Menu):
    bl_label = "Add-ons"

    def draw(self, _: Context) -> None:
        for at, prefix in enumerate(sorted(ADD_ONS)):
            if at:
                self.layout.separator()
            for spec in filter(None, (spec_add_ons.of_word(x.name) for x in ADD_ONS[prefix].words)):
                setting = _entry(self.layout, spec).settings.add()
                setting.name, setting.value = "word", repr(spec.word)


class BEHAVIOR_MT_nodes_layout(Menu):
    bl_label = "Layout"

    def draw(self, _: Context) -> None:
        for kind, label in (("NodeFrame", "Frame"), ("NodeReroute", "Reroute")):
            button = self.layout.operator("node.add_node", text=label)
            button.type, button.use_transform = kind, True


def _on_socket(layout: UILayout, socket: Any, operator: str, **shown: Any) -> Any:
    button = layout.operator(operator, **shown)
    button.tree, button.node, button.socket = (
        socket.id_data.name_full,
        socket.node.name,
        socket.identifier,
    )
    return button


def _radio(*, on: bool) -> str:
    return "RADIOBUT_ON" if on else "RADIOBUT_OFF"


class BEHAVIOR_MT_unit(Menu):
    bl_label = "Unit"

    def draw(self, context: Any) -> None:
        socket = context.socket
        for unit in ("", *exposing.units_of(socket))[bool(socket.parameter.unit) :]:
            icon = _radio(on=unit == (socket.unit or socket.parameter.unit))
            _on_socket(
                self.layout, socket, "behavior.set_unit", text=shown_unit(unit) or "None", icon=icon
            ).unit = unit


class BEHAVIOR_MT_socket(Menu):
    """What this input holds"""

    bl_label = "Input"

    def draw(self, context: Any) -> None:
        layout, socket = self.layout, context.socket
        showing = literals.showing(socket)
        if socket.parameter.kind is not Kind.TEXT and socket.node.spec.key != "param":
            _on_socket(layout, socket, "behavior.expose", icon="PROPERTIES")
            layout.separator()
        for mode in exposing.modes_of(socket):
            shown = {"text": _MODES[mode], "icon": _radio(on=mode == showing)}
            _on_socket(layout, socket, "behavior.set_kind", **shown).mode = mode
        layout.separator()
        if showing == literals.NUMBER:
            layout.context_pointer_set("socket", socket)
            layout.menu("BEHAVIOR_MT_unit")
        _on_socket(
            layout, socket, "behavior.set_kind", text="Reset", icon="LOOP_BACK"
        ).mode = literals.UNSET
        if hasattr(socket, "key"):
            _on_socket(layout, socket, "behavior.remove_value", icon="X")


class BEHAVIOR_MT_tree(Menu):
    bl_label = "Behavior"

    def draw(self, context: Any) -> None:
        layout, root = self.layout, context.space_data.node_tree
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("behavior.arrange")
        layout.operator("behavior.group")
        layout.operator("behavior.dissolve")
        layout.operator("behavior.enter")
        layout.operator("behavior.make_initial")
        layout.separator()
        layout.operator("behavior.add_tree", text="Add to Selected Objects").tree = root.name_full
        layout.operator("behavior.to_text").tree = root.name_full
        layout.operator("behavior.save_preset").tree = root.name_full
        layout.context_pointer_set("id", root)
        layout.operator("asset.clear" if root.asset_data else "asset.mark", icon="ASSET_MANAGER")


def _in_add_menu(self: Any, context: Context) -> None:
    if (tree := edited_tree(context)) is None:
        return
    layout = self.layout
    for section in (_OWN[tree.bl_idname], *_SHARED):
        for category in section:
            layout.menu(menu_id(category))
        layout.separator()
    if ADD_ONS:
        layout.menu("BEHAVIOR_MT_nodes_add_ons")
    for menu in ("BEHAVIOR_MT_nodes_others", menu_id(values.GROUPS), "BEHAVIOR_MT_nodes_layout"):
        layout.menu(menu)


def _in_menu_bar(self: Any, context: Context) -> None:
    if edited_tree(context) is not None:
        self.layout.menu("BEHAVIOR_MT_tree")


def _in_header(self: Any, context: Any) -> None:
    """Blender's New makes a tree that moves nothing, so the next step is offered here."""
    space = context.space_data
    if space.tree_type not in s.TREES or (owner := active_owner(context)) is None:
        return
    layers = [layer for layer in stack_of(behavior_holder(context)) if source_of(layer)]
    if space.node_tree is not None:
        running = (x.tree for x in (*layers, *stack_of(context.scene)) if x.tree)
        if not space.node_tree.is_inner and not set(above(space.node_tree)) & set(running):
            button = self.layout.operator(
                "behavior.add_tree", text=f"Add to {owner.name}", icon="ADD"
            )
            button.tree = space.node_tree.name_full
    elif any(layer.text for layer in layers):
        button = self.layout.operator("behavior.to_nodes", icon="NODETREE")
        button.on_scene = behavior_holder(context) == context.scene
    elif behavior_holder(context) == owner:
        button = self.layout.operator("behavior.new", text=f"New for {owner.name}", icon="ADD")
        button.kind = _STARTERS[space.tree_type]


def _in_context_menu(self: Any, context: Context) -> None:
    if edited_tree(context) is not None:
        self.layout.separator()
        self.layout.menu("BEHAVIOR_MT_tree")


_ADDITIONS: dict[str, Callable[[Any, Context], None]] = {
    "NODE_MT_add": _in_add_menu,
    "NODE_MT_editor_menus": _in_menu_bar,
    "NODE_HT_header": _in_header,
    "NODE_MT_context_menu": _in_context_menu,
}


def classes() -> Iterator[type]:
    yield from map(_category_menu, _categories())
    yield from (BEHAVIOR_MT_nodes_others, BEHAVIOR_MT_nodes_add_ons, BEHAVIOR_MT_nodes_layout)
    yield from (BEHAVIOR_MT_unit, BEHAVIOR_MT_socket, BEHAVIOR_MT_tree)


def register() -> None:
    for name, draw in _ADDITIONS.items():
        getattr(_TYPES, name).append(draw)


def unregister() -> None:
    for name, draw in _ADDITIONS.items():
        getattr(_TYPES, name).remove(draw)
