"""Delete nodes and join up what they stood between.

Blender's own command forks a chain at a node that holds steps, and drops a value's links.
"""

from collections.abc import Sequence
from typing import Any

from . import edits, settling
from .catalog import spec_of
from .graph import REROUTE, Wires, socket_of
from .specs import BEFORE, NEXT, STEP, Role


def dissolve(tree: Any, nodes: Sequence[Any]) -> None:
    """The steps that a node held take its place, and a value gives way to its first link."""
    with edits.quietly(tree):
        for node in nodes:
            joins = _joins(Wires(tree, through_reroutes=False), node)
            tree.nodes.remove(node)
            for start, end in joins:
                tree.links.new(start, end)
    settling.settle(tree)


def _joins(wires: Wires, node: Any) -> list[tuple[Any, Any]]:
    spec = spec_of(node)
    if node.bl_idname == REROUTE or (spec is not None and spec.role is Role.VALUE):
        starts = [start for socket in node.inputs for start in wires.ends(socket)][:1]
        joins = [(x, end) for x in starts for socket in node.outputs for end in wires.ends(socket)]
    else:
        steps = (each for each in node.outputs if each.bl_idname == STEP)
        steps_in_order = sorted(steps, key=lambda socket: socket.identifier == NEXT)
        firsts = [end for socket in steps_in_order for end in wires.ends(socket)]
        starts = wires.ends(socket_of(node.inputs, BEFORE))[:1] or [None]
        starts += [_last_output(wires, first.node) for first in firsts]
        joins = [pair for pair in zip(starts, firsts, strict=False) if pair[0] is not None]
    return [(start, end) for start, end in joins if node not in (start.node, end.node)]


def _last_output(wires: Wires, node: Any) -> Any:
    """The free end of the chain that a node is in. One that runs in a circle has none."""
    seen = set()
    while node not in seen:
        seen.add(node)
        output = node.outputs[0] if node.bl_idname == REROUTE else socket_of(node.outputs, NEXT)
        if not (following := wires.nodes(output)):
            return output
        node = following[0]
    return None
