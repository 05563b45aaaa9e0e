"""Move nodes into a tree of their own, which a Group node then stands for."""

from collections.abc import Sequence
from typing import Any

from ...model.problems import BehaviorError, Origin
from . import edits, fitting, naming, settling
from . import specs as s
from .catalog import key_of, keyed, spec_of
from .graph import REROUTE, Wires, is_value, place_of, put_at, socket_of
from .read_values import fail
from .specs import Role
from .writing import new_tree

_Crossing = tuple[Any, Any]  # an output and an input, of which one is on a chosen node


def add_node(tree: Any, key: str, x: float, y: float, title: str = "") -> Any:
    """Call it quietly."""
    node = tree.nodes.new(keyed(key).id)
    settling.welcome(node)
    if title:
        naming.entitle(node, title)
    put_at(node, *settling.free_place(node, x, y))
    return node


def new_group(tree: Any, kind: str) -> Any:
    """A Group node with a new tree. One for a machine starts with that and a state."""
    inner = new_tree("Machine" if kind == s.MACHINE else "Group", kind)
    with edits.quietly(tree, inner):
        node = add_node(tree, "group", 0, 0)
        node.inner = inner
        if kind == s.MACHINE:
            inner.name = add_node(inner, "machine", 0, 0).title
            add_node(inner, "state", 0, -220)
    return node


def inside_of(state: Any) -> Any:
    """The tree of a state's children, which is made when it is first wanted."""
    if state.inner is None:
        with edits.quietly(state.id_data):
            state.inner = new_tree(state.title, s.MACHINE, is_inner=True)
    return state.inner


def _copy_properties(old: Any, new: Any) -> None:
    for each in old.bl_rna.properties:
        if each.is_runtime and each.identifier != "remark" and old.is_property_set(each.identifier):
            setattr(new, each.identifier, getattr(old, each.identifier))


def _clone(node: Any, tree: Any) -> dict[Any, Any]:
    """Gives the twin of each socket."""
    twin = tree.nodes.new(node.bl_idname)
    _copy_properties(node, twin)
    for name in ("name", "label", "width", "mute", "hide", "color", "use_custom_color"):
        setattr(twin, name, getattr(node, name))
    twin.location = place_of(node)
    if key_of(node) == "group":
        fitting.fit_group(twin)
    found = {}
    for old, new in ((node.inputs, twin.inputs), (node.outputs, twin.outputs)):
        for socket in old:
            same = (
                fitting.add_named_value(twin)
                if hasattr(socket, "key")
                else socket_of(new, socket.identifier) or fitting.add_like(twin, socket)
            )
            _copy_properties(socket, same)
            same.hide, found[socket] = socket.hide, same
    return found


def _crossings(wires: Wires, nodes: Sequence[Any]) -> tuple[list[_Crossing], list[_Crossing]]:
    inward = [
        (x, own)
        for node in nodes
        for own in node.inputs
        for x in wires.ends(own)
        if x.node not in nodes
    ]
    outward = [
        (own, x)
        for node in nodes
        for own in node.outputs
        for x in wires.ends(own)
        if x.node not in nodes
    ]
    for start, end in (*inward, *outward):
        is_step = end.identifier == s.BEFORE and (end.node in nodes or start.identifier == s.NEXT)
        if not (is_value(start) or is_step):
            fail(end.node, f"It belongs with '{start.node.name}'. Select both, or neither.")
    return inward, outward


def _first_step(wires: Wires, nodes: Sequence[Any]) -> Any:
    befores = filter(None, (socket_of(node.inputs, s.BEFORE) for node in nodes))
    firsts = [each for each in befores if not set(wires.nodes(each)) & set(nodes)]
    if len(firsts) > 1:
        fail(firsts[1].node, "A group stands for one unbroken run of steps. Select only one.")
    return firsts[0] if firsts else None


def make_group(tree: Any, chosen: Sequence[Any]) -> Any:
    """Gives the Group node. The behavior says the same afterwards."""
    nodes = [node for node in chosen if spec_of(node)]
    if not nodes:
        raise BehaviorError(Origin(tree.name), "Nothing is selected. Select the nodes to group.")
    _refuse_parts(tree, nodes)
    wires = Wires(tree)
    (inward, outward), first = _crossings(wires, nodes), _first_step(wires, nodes)
    inner = new_tree("Group", tree.bl_idname)
    left, top = min(place_of(x)[0] for x in nodes), max(place_of(x)[1] for x in nodes)
    right = max(place_of(node)[0] + node.width for node in nodes)
    with edits.quietly(tree, inner):
        twins = {old: new for node in nodes for old, new in _clone(node, inner).items()}
        for start in (socket for socket in twins if socket.is_output):
            for end in (end for end in wires.ends(start) if end in twins):
                inner.links.new(twins[start], twins[end])
        if first is not None:
            inner.links.new(
                add_node(inner, "group_steps", left - 260, top).outputs[0], twins[first]
            )
        ports: dict[Any, Any] = {}
        for start, end in (pair for pair in inward if is_value(pair[0])):
            title = getattr(end, "key", "") or end.identifier
            ports[start] = ports.get(start) or add_node(
                inner, "group_input", left - 260, top, title
            )
            inner.links.new(ports[start].outputs[0], twins[end])
        for start in dict.fromkeys(start for start, _ in outward if is_value(start)):
            ports[start] = add_node(inner, "group_output", right + 60, top, "result")
            inner.links.new(twins[start], ports[start].inputs[0])
        group = add_node(tree, "group", left, top)
        group.inner, group.order = inner, min(node.order for node in nodes)
        fitting.fit_group(group)
        joins = [
            (x, socket_of(group.inputs, ports[x].port if x in ports else s.BEFORE))
            for x, _ in inward
        ]
        joins += [
            (socket_of(group.outputs, ports[x].port if x in ports else s.NEXT), end)
            for x, end in outward
        ]
        for node in (*_reroutes_between(wires, chosen, nodes), *nodes):
            tree.nodes.remove(node)
        for start, end in joins:
            tree.links.new(start, end)
        put_at(group, left, top)
    return group


def _reroutes_between(wires: Wires, chosen: Sequence[Any], nodes: Sequence[Any]) -> list[Any]:
    reroutes = (node for node in chosen if node.bl_idname == REROUTE)
    return [each for each in reroutes if set(wires.nodes(each.outputs[0])) <= set(nodes)]


def _refuse_parts(tree: Any, nodes: Sequence[Any]) -> None:
    whole = [
        x
        for x in tree.nodes
        if (spec := spec_of(x)) and (spec.role is Role.STATE or spec.key == "machine")
    ]
    taken = [node for node in whole if node in nodes]
    if taken and (len(taken) < len(whole) or tree.is_inner):
        fail(
            taken[0],
            "States are grouped with their whole machine. To nest some, press Tab on a state.",
        )
    for node in (x for x in nodes if x.spec.role is Role.GROUP and x.spec.key != "group"):
        fail(node, "It makes this group's own socket. Leave it out.")
