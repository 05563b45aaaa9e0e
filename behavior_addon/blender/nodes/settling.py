"""Finish what a user's edit began: name new nodes, turn links into targets, update groups."""

from typing import Any
from uuid import uuid4

from . import edits, fitting, naming
from .catalog import key_of, keyed, spec_of
from .graph import Wires, holders, place_of, put_at, socket_of
from .sizes import height_of
from .specs import ENTER, OF, TARGET


def catch_up() -> None:
    """Attend to what Blender does not report: new, copied, appended and renamed trees."""
    for tree in edits.notice():
        settle(tree, touching=False)


def _is_open(tree: Any) -> bool:
    return tree.library is None and tree.format <= edits.FORMAT


def settle(tree: Any, *, touching: bool = True) -> None:
    if not _is_open(tree):
        return
    with edits.quietly(*[tree] * touching):
        if not tree.format:
            # Blender drops a tree that nothing uses when it saves.
            tree.format, tree.use_fake_user = edits.FORMAT, not tree.is_inner
        nodes = [node for node in tree.nodes if spec_of(node)]
        _adopt(sorted((x for x in nodes if x.is_copy), key=lambda x: x.order))
        _take_targets(tree)
        for node in nodes:
            if key_of(node) == "group":
                fitting.fit_group(node)
            elif not touching:
                fitting.fit(node)
        for holder in (x for x in holders(tree) if key_of(x) == "group" and _is_open(x.id_data)):
            fitting.fit_group(holder)


def welcome(node: Any) -> None:
    """A new node comes after the others, and has a name of its own. Call it quietly."""
    spec = node.spec
    node.order = max(getattr(each, "order", 0) for each in node.id_data.nodes) + 1
    if hasattr(node, "port"):
        node.port = uuid4().hex[:8]
    if "title" in spec.by_id and spec.by_id["title"].required:
        naming.entitle(node, naming.first_title(spec))
    if spec.key in ("actor", "world"):
        fitting.add_named_value(node)


def _adopt(copies: list[Any]) -> None:
    """Nodes that were copied together name each other, and not their originals."""
    titles = [getattr(node, "title", "") for node in copies]
    for node in copies:
        _tell_apart(node)
    together = list(copies)
    for node in together:
        if key_of(node) == "state" and node.inner is not None:
            together += [
                each for each in node.inner.nodes if spec_of(each) and each not in together
            ]
    with edits.quietly(*{node.id_data for node in together}):
        for node, title in zip(copies, titles, strict=True):
            if title and node.title != title:
                naming.rename_mentions(node, title, together)


def _tell_apart(node: Any) -> None:
    others = [x for x in node.id_data.nodes if spec_of(x) and not x.is_copy]
    node.is_copy = False
    node.order = max((each.order for each in others), default=node.order - 1) + 1
    if hasattr(node, "port") and any(getattr(x, "port", "") == node.port for x in others):
        node.port = uuid4().hex[:8]
    if getattr(node, "title", "") and any(naming.clashes(node, other) for other in others):
        naming.entitle(node, node.title)
    if key_of(node) == "state" and node.inner is not None and node.inner.users > 1:
        node.inner = node.inner.copy()
        node.inner.name = node.title
        settle(node.inner)
    elif key_of(node) == "set" and node.scenery is not None and node.scenery.users > 1:
        node.scenery = node.scenery.copy()


def _take_targets(tree: Any) -> None:
    """Blender draws a cycle's link in red, so a link into a state becomes a name and goes."""
    links = [link for link in tree.links if link.to_socket and link.to_socket.identifier == ENTER]
    wires = Wires(tree) if links else None
    found = [(link.to_node, wires.ends(link.to_socket)) for link in links if wires]
    for link in links:
        tree.links.remove(link)
    for state, starts in found:
        for start in starts:
            if start.identifier == TARGET:
                start.node.targets = state.title
            elif start.identifier == "transitions":
                _new_transition(start).targets = state.title


def _new_transition(start: Any) -> Any:
    """One beside the state that it leaves, clear of the nodes that are there."""
    tree, (x, y) = start.id_data, place_of(start.node)
    node = tree.nodes.new(keyed("transition").id)
    welcome(node)
    tree.links.new(start, socket_of(node.inputs, OF))
    put_at(node, *free_place(node, x + start.node.width + 50, y))
    return node


def free_place(node: Any, x: float, y: float) -> tuple[float, float]:
    """The nearest place at or below this one where a node overlaps no other."""
    boxes = [
        (place_of(each)[1], height_of(each))
        for each in node.id_data.nodes
        if each != node
        and spec_of(each)
        and -each.width - 10 < place_of(each)[0] - x < node.width + 10
    ]
    for top, height in sorted(boxes, reverse=True):
        if top > y - height_of(node) - 10 and top - height - 10 < y:
            y = top - height - 20
    return x, y
