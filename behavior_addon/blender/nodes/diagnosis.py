"""What is wrong in a tree, node by node."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bpy.types import Scene

from ...model.problems import Problem
from ..session import session_of
from . import edits, reading
from .catalog import key_of, spec_of
from .graph import Wires, below, inner_of, socket_of, tops
from .specs import BEFORE, FEEDS, OF, Role


@dataclass(frozen=True)
class Diagnosis:
    problems: dict[str, list[Problem]]  # by the node's name
    troubled: frozenset[str]  # the states and groups that have an error inside
    loose: frozenset[str]  # the nodes that do nothing, since no link leads to them


_last: dict[int, tuple[object, Diagnosis]] = {}


def diagnose(scene: Scene, tree: Any) -> Diagnosis:
    """The scene's session knows what only compiling, exploring and running show."""
    session = session_of(scene)
    running = [*session.problems, *(session.exploration.problems if session.exploration else ())]
    key = edits.stamp(), running
    if (last := _last.get(tree.session_uid)) is None or last[0] != key:
        last = _last[tree.session_uid] = key, _diagnosis(tree, running)
    return last[1]


def problems_of(scene: Scene, node: Any) -> list[Problem]:
    return diagnose(scene, node.id_data).problems.get(node.name, [])


def _diagnosis(tree: Any, running: list[Problem]) -> Diagnosis:
    readings = [reading.read(top) for top in tops(tree)]
    problems = dict.fromkeys((*(x for each in readings for x in each.problems), *running))
    own = defaultdict(list)
    for problem in (x for x in problems if x.origin.node and x.origin.source == tree.name_full):
        own[problem.origin.node].append(problem)
    faulty = {x.origin.source for x in problems if x.origin.node and x.severity == "error"}
    return Diagnosis(
        dict(own),
        frozenset(
            node.name
            for node in tree.nodes
            if inner_of(node) and any(each.name_full in faulty for each in below(node.inner))
        ),
        frozenset(_loose(tree) - set(own)),
    )


def _loose(tree: Any) -> set[str]:
    """By links alone: the steps of a faulty or muted node are still linked."""
    wires = Wires(tree)
    hanging = {node: _hook(node) for node in tree.nodes}
    held = defaultdict(list)
    for node, hook in hanging.items():
        for holder in wires.nodes(hook):
            held[holder].append(node)
    linked = [node for node, hook in hanging.items() if hook is None]
    for node in linked:
        linked += held.pop(node, ())
    return {node.name for node in set(hanging) - set(linked) if key_of(node) != "group"}


def _hook(node: Any) -> Any:
    """The socket that a node must hang by, if it cannot stand alone."""
    role = spec.role if (spec := spec_of(node)) else None
    if role is Role.FEED:
        return socket_of(node.outputs, FEEDS)
    return socket_of(node.inputs, OF if role is Role.PART else BEFORE)
