"""What the node editors' own commands do. Add and link nodes as in any of Blender's trees."""

from collections.abc import Iterable
from typing import Any, Literal, cast

from bpy.types import Node, NodeSocket, NodeTree, Text

from ...api.terms import Value, expression_of
from ...model.problems import BehaviorError, Origin, suggest
from ...vocabulary.add_ons import absence
from ..behaviors import conversion
from ..nodes import (
    arranging,
    dissolving,
    edits,
    exposing,
    fitting,
    grouping,
    literals,
    spec_add_ons,
    specs,
    writing,
)
from ..nodes.catalog import key_of, spec_of
from ..nodes.catalog import specs as every_spec
from ..nodes.graph import is_value
from ..nodes.read_values import fail
from .arguments import expect

__all__ = [
    "add",
    "add_group",
    "add_value",
    "arrange",
    "dissolve",
    "expose",
    "group",
    "inside",
    "make_initial",
    "new_tree",
    "remove_value",
    "set_value",
    "to_text",
]

_Editor = Literal["relations", "threads", "machine"]
_EDITORS = {"relations": specs.RELATIONS, "threads": specs.THREADS, "machine": specs.MACHINE}


def new_tree(name: str, editor: _Editor) -> NodeTree:
    """An empty tree, to give to `scene.add`."""
    expect("name", name, str, "a text")
    tree: NodeTree = writing.new_tree(name, _tree_type(editor))
    return tree


def add(tree: NodeTree, kind: str) -> Node:
    """Add the node of a word, such as "seek", or another, such as "thread", "state" or "if"."""
    own = changeable(tree)
    expect("kind", kind, str, "a word, or a kind of node")
    kinds = [spec for spec in every_spec().values() if not spec.of_add_on]
    known = {x.key.removeprefix("word_"): x for x in kinds} | {x.key: x for x in kinds}
    if (spec := known.get(kind) or spec_add_ons.of_word(kind)) is None:
        unknown = f"There is no node '{kind}'. {suggest(kind, known, 'See the Add menu.')}"
        raise BehaviorError(Origin(tree.name), absence(kind) or unknown)
    node = own.nodes.new(spec.id)
    if spec.of_add_on:
        node.word = spec.word
    return cast(Node, node)


def set_value(socket: NodeSocket, value: "Value | None") -> None:
    """Give an input a value or a `Term`, which may have a unit. None resets it to its default."""
    own = _input(socket)
    expression = None if value is None else expression_of(value)
    with edits.quietly(own.id_data):
        literals.put(own, expression)
    if expression is not None:
        own.hide = False


def expose(socket: NodeSocket) -> Node:
    """Link in a Parameter or a Slot, and give it. Its `title` is its name in a `Layer`."""
    return cast(Node, exposing.expose(_input(socket)))


def add_value(node: Node, name: str = "") -> NodeSocket:
    """One more named value on a node that takes any number, such as an Actor's attribute."""
    own = _node(node)
    expect("name", name, str, "a text")
    if not any(each.holds is specs.Holds.VALUES for each in own.spec.fields):
        fail(own, "It takes no named values. Select an Actor node, for one.")
    socket = fitting.add_named_value(own)
    socket.key = name
    return cast(NodeSocket, socket)


def remove_value(socket: NodeSocket) -> None:
    own = _input(socket)
    if not hasattr(own, "key"):
        fail(own.node, "That input is part of the node. Reset it instead.")
    with edits.quietly(own.id_data):
        own.node.inputs.remove(own)


def make_initial(state: Node) -> None:
    """Put a state first, so that its holder starts in it."""
    own = _state(state, "be initial")
    own.order = min(x.order for x in own.id_data.nodes if key_of(x) in ("state", "run")) - 1


def inside(state: Node) -> NodeTree:
    """The tree of a state's children, which is made if it has none."""
    tree: NodeTree = grouping.inside_of(_state(state, "hold states"))
    return tree


def group(nodes: Iterable[Node]) -> Node:
    """Move some nodes of one tree into a group, and give the node that stands for it."""
    tree, chosen = _of_one_tree(nodes)
    return cast(Node, grouping.make_group(tree, chosen))


def add_group(tree: NodeTree, editor: _Editor) -> Node:
    """Add a Group node with a new tree, which is its `inner`."""
    return cast(Node, grouping.new_group(changeable(tree), _tree_type(editor)))


def dissolve(nodes: Iterable[Node]) -> None:
    """Delete some nodes of one tree, and join up the steps and values that they stood between."""
    dissolving.dissolve(*_of_one_tree(nodes))


def arrange(tree: NodeTree) -> None:
    with edits.quietly():
        arranging.arrange(changeable(tree))


def to_text(tree: NodeTree) -> Text:
    """Have a text take the place of a tree, wherever that is used, if anywhere."""
    return conversion.to_text(_ours(tree))


def _tree_type(editor: object) -> str:
    if not isinstance(editor, str) or editor not in _EDITORS:
        message = f"{editor!r} is no editor. Give 'relations', 'threads' or 'machine'."
        raise BehaviorError(Origin(), message)
    return _EDITORS[editor]


def _ours(tree: Any) -> Any:
    expect("tree", tree, NodeTree, "a node tree, such as what layer.to_nodes() gives")
    if tree.bl_idname not in specs.TREES:
        raise BehaviorError(Origin(tree.name), "This tree is of another editor. Give one of ours.")
    return tree


def changeable(tree: Any) -> Any:
    if _ours(tree).library is not None:
        raise BehaviorError(Origin(tree.name), "A linked tree cannot be changed. Make it local.")
    if tree.format > edits.FORMAT:
        message = f"This tree is format {tree.format}. Update the add-on to change it."
        raise BehaviorError(Origin(tree.name), message)
    return tree


def _node(node: Any) -> Any:
    expect("node", node, Node, "a node, such as tree.nodes['Seek']")
    changeable(node.id_data)
    if spec_of(node) is None:
        fail(node, "This is a frame or a reroute. Give another node.")
    return node


def _state(node: Any, purpose: str) -> Any:
    if key_of(_node(node)) != "state":
        fail(node, f"Only a state can {purpose}. Select one.")
    return node


def _input(socket: Any) -> Any:
    expect("socket", socket, NodeSocket, "an input, such as node.inputs['Speed']")
    _node(socket.node)
    if socket.is_output or not is_value(socket):
        fail(socket.node, f"'{socket.name}' is no input for a value. Give one that has a field.")
    return socket


def _of_one_tree(nodes: Iterable[Any]) -> tuple[Any, list[Any]]:
    expect("nodes", nodes, Iterable, "a list of nodes")
    for each in (chosen := list(nodes)):
        expect("a node", each, Node, "a node")
    if len(trees := {node.id_data for node in chosen}) != 1:
        raise BehaviorError(Origin(), "Give one node or more, all of the same tree.")
    return changeable(trees.pop()), list(dict.fromkeys(chosen))
