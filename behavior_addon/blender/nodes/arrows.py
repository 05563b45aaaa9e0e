"""The arrows of a tree, which stand for names and not for links: transitions and controls."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...engine.machines.tree import Node, find, tree_of
from ...language.expression_text import expression_text
from ...language.line_text import events_text
from ...model import machines
from ...model import statements as st
from ...model.document import Document, Pattern
from ...model.problems import BehaviorError, Origin
from ...model.pruning import without
from ...model.relations import Relation
from . import edits, reading
from .graph import below, inner_of, tops

TRANSITION = "transition"
_LONGEST_LABEL = 56
_Place = list[Origin]  # of a line and of the states that hold it, innermost first


@dataclass(frozen=True)
class Arrow:
    """Between nodes, by name. With no source or no target, that end is in another tree."""

    kind: str  # `TRANSITION`, or one of the changes
    label: str
    source: str
    targets: tuple[str, ...]
    written: Origin


@dataclass
class Chart:
    arrows: list[Arrow] = field(default_factory=list)
    initial: set[str] = field(default_factory=set)
    parallel: set[str] = field(default_factory=set)  # states that are active together


_last: dict[int, tuple[int, Chart]] = {}


def chart_of(tree: Any) -> Chart:
    if (last := _last.get(tree.session_uid)) is None or last[0] != edits.stamp():
        last = _last[tree.session_uid] = edits.stamp(), _Charter(tree).chart()
    return last[1]


def _sound_tree(document: Document, machine: machines.Machine) -> Node | None:
    while True:
        try:
            return tree_of(document, machine)
        except BehaviorError as error:
            less = without(document, {error.problem.origin})
            again = [x for x in less.all(machines.Machine) if x.origin == machine.origin]
            if less == document or not again:
                return None
            document, machine = less, again[0]


def _triggers(line: machines.Transition) -> str:
    parts = [f"on {events_text(line.events)}"] if line.events else []
    given = {"when": line.condition, "after": line.after, "by chance": line.chance}
    parts += [f"{word} {expression_text(value)}" for word, value in given.items() if value]
    return (" ".join(parts) or "when ended") + ", suspend" * line.suspend


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}\u2026"


def _place(node: Node) -> _Place:
    return [each.origin for each in (node, *node.ancestors)]


class _Charter:
    def __init__(self, tree: Any) -> None:
        self._name, self._document = tree.name_full, reading.read(tops(tree)[0]).document
        self._chart = Chart()
        holding = (node for node in tree.nodes if inner_of(node) and node.spec.key == "group")
        self._groups = {each.name_full: node.name for node in holding for each in below(node.inner)}

    def _shown(self, place: _Place) -> tuple[str, bool]:
        """The node here that stands for a place, if any, and whether it is the very one."""
        own = next((each for each in place if each.source == self._name), None)
        return (
            (self._groups.get(place[0].source, ""), False)
            if own is None
            else (own.node, own == place[0])
        )

    def _add(
        self,
        kind: str,
        label: str,
        written: Origin,
        source: tuple[str, _Place],
        targets: list[tuple[str, _Place]],
    ) -> None:
        start, is_exact = self._shown(source[1])
        ends = [(name, *self._shown(place)) for name, place in targets]
        if not is_exact:  # from inside a state, it matters only if it leaves that state
            ends = [end for end in ends if end[1] != start and (start or end[2])]
            label = f"{source[0]}: {label}"
        if hidden := [name for name, _, is_very_one in ends if not is_very_one]:
            label = f"{_short(label)}  \u2192 {', '.join(hidden)}"
        here = tuple(dict.fromkeys(node for _, node, _ in ends if node))
        arrow = Arrow(kind, label if hidden else _short(label), start, here, written)
        if ends and (is_exact or here or kind == TRANSITION) and arrow not in self._chart.arrows:
            self._chart.arrows.append(arrow)

    def chart(self) -> Chart:
        document = self._document
        runners = {item.name: [item.origin] for item in document.threads}
        for machine in document.all(machines.Machine):
            root = _sound_tree(document, machine)
            for node in root.below() if root else ():
                self._of_state(node, root)
                own = tuple(x for x in node.body if not isinstance(x, machines.State))
                self._controls(own, (node.name, _place(node)), runners, "")
        for item in (x for x in document.conduct if not isinstance(x, machines.Machine)):
            name = getattr(item, "name", "Signals")
            wired = [x for x in item.body if isinstance(x, st.Upon) and x.relation in runners]
            for line in wired if isinstance(item, Pattern) else ():
                self._controls(
                    line.body, (line.relation, runners[line.relation]), runners, f"{name}: "
                )
            rest = tuple(line for line in item.body if line not in wired)
            # Only relations and states have arrows that leave them.
            place = [item.origin if isinstance(item, Relation) else Origin()]
            self._controls(rest, (name, place), runners, "")
        return self._chart

    def _controls(
        self, lines: Any, source: tuple[str, _Place], runners: dict[str, _Place], prefix: str
    ) -> None:
        for line in (line for line in st.lines_of(lines) if isinstance(line, st.Change)):
            targets = [(name, runners[name]) for name in line.targets if name in runners]
            label = f"{prefix}{line.kind}{' while active' * line.held}"
            self._add(line.kind, label, line.origin, source, targets)

    def _found(self, paths: tuple[str, ...], start: Node, root: Node) -> Iterator[Node]:
        for path in paths:
            try:
                yield from filter(None, [find(path, start, [root], start.origin)])
            except BehaviorError:
                continue  # its node says that the name is ambiguous

    def _of_state(self, node: Node, root: Node) -> None:
        for line in machines.only(node.body, machines.Transition):
            targets = [(x.name, _place(x)) for x in self._found(line.targets, node, root)]
            self._add(TRANSITION, _triggers(line), line.origin, (node.name, _place(node)), targets)
        for history in (each for each in node.histories if each.history):
            assert history.history is not None
            targets = [
                (x.name, _place(x)) for x in self._found(history.history.default, node, root)
            ]
            self._add(
                TRANSITION,
                "the first time",
                history.origin,
                (history.name, _place(history)),
                targets,
            )
        named = [
            x
            for line in machines.only(node.body, machines.Initial)
            for x in self._found(line.targets, node, root)
        ]
        first = [x for each in named for x in (each, *each.ancestors) if x.parent is node]
        marked = self._chart.parallel if node.parallel else self._chart.initial
        for child in node.children if node.parallel else first or node.children[:1]:
            if child.origin.source == self._name:
                marked.add(child.origin.node)
