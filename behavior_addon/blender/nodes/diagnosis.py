"""What is wrong in a tree, node by node."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bpy.types import Scene

from ...model.problems import Origin, Problem
from ..session import session_of
from . import edits, reading
from .catalog import key_of, spec_of
from .graph import below, inner_of, tops
from .read_values import origin_of
from .specs import Role

_MUST_HANG = (Role.LINE, Role.PART, Role.FEED)


@dataclass(frozen=True)
class Diagnosis:
    problems: dict[str, list[Problem]]  # by the node's name
    troubled: frozenset[str]  # the states and groups that have an error inside
    loose: frozenset[str]  # the nodes that do nothing, since no link leads to them


_last: dict[int, tuple[object, Diagnosis]] = {}


def diagnose(scene: Scene, tree: Any) -> Diagnosis:
    """The scene's session knows what only compiling and running show."""
    running = session_of(scene).problems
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
    reached: set[Origin] = set().union(*(each.reached for each in readings))
    hanging = (x for x in tree.nodes if (spec := spec_of(x)) and spec.role in _MUST_HANG)
    # A group's steps are read only where it stands in a chain.
    has_steps = any(key_of(node) == "group_steps" for node in tree.nodes)
    loose = (
        x for x in hanging if origin_of(x) not in reached and not (has_steps and _is_linked(x))
    )
    return Diagnosis(
        dict(own),
        frozenset(
            node.name
            for node in tree.nodes
            if inner_of(node) and any(each.name_full in faulty for each in below(node.inner))
        ),
        frozenset(node.name for node in loose if node.name not in own),
    )


def _is_linked(node: Any) -> bool:
    return bool(node.inputs and node.inputs[0].is_linked)
