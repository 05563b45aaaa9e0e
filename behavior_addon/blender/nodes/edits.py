"""Count the edits to each tree, so that what is worked out from one can be kept until the next."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .specs import TREES

FORMAT = 1  # of a tree: its nodes' and sockets' ids, and what their properties mean
LISTENERS: list[Callable[[], None]] = []
_counts: Counter[int] = Counter()
_seen: dict[int, int] = {}
_era = 0
_quiet = 0


def our_trees() -> list[Any]:
    return [tree for tree in bpy.data.node_groups if tree.bl_idname in TREES]


def version(tree: Any) -> tuple[int, int, int]:
    return _era, tree.session_uid, _counts[tree.session_uid]


def is_current(taken: tuple[int, int, int]) -> bool:
    return taken[0] == _era and taken[2] == _counts[taken[1]]


def touch(tree: Any) -> None:
    _counts[tree.session_uid] += 1
    for listener in LISTENERS:
        listener()


def forget() -> None:
    """After an undo or a load, any tree may have changed."""
    global _era
    _era += 1
    _seen.clear()


def stamp() -> int:
    """It differs after an edit to any tree."""
    return hash((_era, _counts.total()))


def notice() -> list[Any]:
    """Look for what Blender does not report, such as renaming. Gives the trees that changed."""
    trees = {tree.session_uid: tree for tree in our_trees()}
    now = {uid: _signature(tree) for uid, tree in trees.items()}
    changed = [uid for uid in now | _seen if now.get(uid) != _seen.get(uid)]
    _counts.update(changed)
    _seen.clear()
    _seen.update(now)
    for listener in LISTENERS if changed else ():
        listener()
    return [trees[uid] for uid in changed if uid in trees]


def _signature(tree: Any) -> int:
    nodes, muted = tree.nodes, [False] * len(tree.nodes)
    nodes.foreach_get("mute", muted)
    # Blender reorders a tree's nodes as they are selected.
    names = frozenset(zip(nodes.keys(), muted, strict=True))
    links = [False] * len(tree.links)
    tree.links.foreach_get("is_muted", links)
    return hash((tree.name, tree.format, names, tuple(links)))


def is_quiet() -> bool:
    return _quiet > 0


@contextmanager
def quietly(*trees: Any) -> Iterator[None]:
    """Make changes that are complete as they stand, with none of the reactions to a user's."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1
        for tree in trees:
            touch(tree)
