"""A tree's links, looked up quickly and followed through reroutes; and the trees within trees."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .edits import our_trees

REROUTE, FRAME = "NodeReroute", "NodeFrame"


class Wires:
    """Muted links are left out. Blender's own `socket.links` goes through all links each time."""

    def __init__(self, tree: Any, *, through_reroutes: bool = True) -> None:
        self._through = through_reroutes
        self._ends: defaultdict[Any, list[Any]] = defaultdict(list)
        for link in tree.links:
            if not (through_reroutes and link.is_muted):
                start, end = link.from_socket, link.to_socket
                self._ends[start].append(end)
                self._ends[end].append(start)

    def ends(self, socket: Any) -> list[Any]:
        """The sockets that this one leads to or comes from."""
        found, pending, seen = [], list(self._ends.get(socket, ())), set()
        while pending:
            end = pending.pop(0)
            if not self._through or (node := end.node).bl_idname != REROUTE:
                found.append(end)
            elif node not in seen:
                seen.add(node)
                pending += self._ends.get(node.inputs[0] if end.is_output else node.outputs[0], ())
        return found

    def nodes(self, socket: Any) -> list[Any]:
        return [end.node for end in self.ends(socket)]


def socket_of(sockets: Any, identifier: str) -> Any:
    return next((each for each in sockets if each.identifier == identifier), None)


def is_value(socket: Any) -> bool:
    return getattr(socket, "carries_value", False)


def inner_of(node: Any) -> Any:
    """The tree of a group or of a composite state."""
    return getattr(node, "inner", None)


def below(tree: Any) -> list[Any]:
    """A tree and all those within it, outermost first."""
    found = [tree]
    for each in found:
        inner = dict.fromkeys(filter(None, map(inner_of, each.nodes)))
        found += [x for x in inner if x not in found]
    return found


def holders(tree: Any) -> Iterator[Any]:
    """The nodes that lead into a tree."""
    for each in our_trees() if tree.users > tree.use_fake_user else ():
        yield from (node for node in each.nodes if inner_of(node) == tree)


def above(tree: Any) -> list[Any]:
    """A tree and all those that hold it, innermost first."""
    found = [tree]
    for each in found:
        found += [
            x for x in dict.fromkeys(node.id_data for node in holders(each)) if x not in found
        ]
    return found


def tops(tree: Any) -> list[Any]:
    """The outermost trees that hold this one, or else itself."""
    return [each for each in above(tree) if next(holders(each), None) is None] or [tree]


def family(tree: Any) -> list[Any]:
    """All the trees of the behaviors that this one is part of."""
    return list(dict.fromkeys(each for top in above(tree) for each in below(top)))


def way_to(top: Any, tree: Any) -> list[Any] | None:
    """The nodes to enter, one after another, to get from one tree to another."""
    ways: dict[Any, list[Any]] = {top: []}
    for each in below(top):
        for node in (node for node in each.nodes if inner_of(node) is not None):
            ways.setdefault(node.inner, [*ways[each], node])
    return ways.get(tree)


def place_of(node: Any) -> tuple[float, float]:
    """Its top left corner. A node's own location counts from its frame's."""
    x, y = node.location
    outer = place_of(node.parent) if node.parent else (0.0, 0.0)
    return x + outer[0], y + outer[1]


def put_at(node: Any, x: float, y: float) -> None:
    outer = place_of(node.parent) if node.parent else (0.0, 0.0)
    node.location = x - outer[0], y - outer[1]
