"""Read a tree into a document. A half-built one gives what can be read of it, and its problems."""

from dataclasses import dataclass, field, replace
from itertools import count
from operator import itemgetter
from typing import Any

from ...engine.classes import ancestries
from ...engine.params import Control, controls
from ...model.document import Document
from ...model.problems import BehaviorError, Origin, Problem
from ...model.pruning import without
from ...model.statements import Comment
from . import edits
from .catalog import key_of, spec_of
from .graph import FRAME, REROUTE, socket_of
from .read_lines import Lines, Ordered, in_order
from .read_values import Trees, Values, hints_of, origin_of
from .specs import OF, Role


@dataclass(frozen=True)
class TreeReading:
    document: Document
    controls: list[Control]
    problems: tuple[Problem, ...] = ()
    lost: frozenset[str] = frozenset()  # the names that faulty nodes declare
    serial: int = 0  # differs between readings that say different things
    versions: tuple[tuple[int, int, int], ...] = field(default=(), compare=False)
    texts: tuple[tuple[Any, str], ...] = field(default=(), compare=False)  # of sets, as they were

    @property
    def is_current(self) -> bool:
        try:
            return all(map(edits.is_current, self.versions)) and all(
                text.as_string() == content for text, content in self.texts
            )
        except ReferenceError:
            return False


_READINGS: dict[int, TreeReading] = {}
_SERIALS = count()


def read(tree: Any) -> TreeReading:
    """While a tree says the same, this gives the very same document object."""
    old = _READINGS.get(tree.session_uid)
    if old is not None and old.is_current:
        return old
    new = _Reader(tree).read()
    if old is not None and old.document == new.document and _places(old) == _places(new):
        new = replace(new, document=old.document, controls=old.controls)
        new = replace(new, serial=old.serial) if new.problems == old.problems else new
    _READINGS[tree.session_uid] = new
    return new


def forget() -> None:
    _READINGS.clear()


def _places(reading: TreeReading) -> list[Origin]:
    document = reading.document
    return [each.origin for each in (document, *document.items, *document.lines())]


class _Reader:
    def __init__(self, root: Any) -> None:
        self._root, self._trees = root, Trees()
        self._problems: list[Problem] = []
        self._texts: list[Any] = []
        self._included: set[Any] = set()

    def read(self) -> TreeReading:
        root, hints = self._root, hints_of(self._root)
        lines = Lines(Values(self._trees, self._trees.of(root)), self._problems, [])
        items = tuple(item for _, item in sorted(self._items(root, lines), key=itemgetter(0)))
        above, beside = hints.get("comment", ((), ""))
        document = Document(
            items,
            closing_comment=tuple(hints.get("closing", ())),
            origin=Origin(root.name_full),
            comment=Comment(tuple(above), beside),
        )
        document, found = self._declared(document)
        return TreeReading(
            document,
            found,
            tuple(dict.fromkeys(self._problems)),
            self._lost(),
            next(_SERIALS),
            tuple(map(edits.version, self._trees.wires)),
            tuple((text, text.as_string()) for text in self._texts if text),
        )

    def _lost(self) -> frozenset[str]:
        faulty = {problem.origin for problem in self._problems}
        nodes = (node for tree in self._trees.wires for node in tree.nodes) if faulty else ()
        return frozenset(getattr(x, "title", "") for x in nodes if origin_of(x) in faulty) - {""}

    def _declared(self, document: Document) -> tuple[Document, list[Control]]:
        """Leave out the declarations that are faulty, since the sidebar needs the rest."""
        while True:
            try:
                ancestries(document)
                return document, controls(document)
            except BehaviorError as error:
                self._problems.append(error.problem)
                less = without(document, {error.problem.origin})
                document = replace(less, items=()) if less == document else less

    def _items(self, tree: Any, lines: Lines, *, in_state: bool = False) -> Ordered:
        if tree.format > edits.FORMAT:
            message = f"This tree is format {tree.format}. Update the add-on to use it."
            self._problems.append(Problem(Origin(tree.name_full), message))
            return []
        found: Ordered = []
        nodes = in_order([x for x in tree.nodes if x.bl_idname not in (FRAME, REROUTE)])
        machines = [node for node in nodes if key_of(node) == "machine"]
        for node in nodes:
            spec = spec_of(node)
            role = Role.ITEM if spec is None else spec.role
            if role is Role.ITEM_OR_PART and not self._trees.of(tree).ends(
                socket_of(node.inputs, OF)
            ):
                role = Role.ITEM
            if node in machines[not in_state :]:
                self._fault(node, "A tree has one machine. Use Add > Group > New Machine.")
            elif role is Role.STATE and not (machines or in_state):
                self._fault(node, "This state is in no machine. Add a Machine node to the tree.")
            elif role is Role.ITEM:
                self._texts.append(getattr(node, "scenery", None))
                found += lines.attempt(node)
            elif key_of(node) == "group" and node.inner is not None and not node.mute:
                found += lines.attempt(node, lambda x: self._of_group(x, lines))
            elif key_of(node) == "state" and node.inner is not None and not node.mute:
                found += lines.attempt(node, lambda x: self._of_state(x, lines))
        return found

    def _of_state(self, node: Any, lines: Lines) -> Ordered:
        """Parameters and the like may lie among a state's children."""
        return self._items(node.inner, lines.within(node), in_state=True)

    def _of_group(self, node: Any, lines: Lines) -> Ordered:
        """Its threads and the like count once, however many nodes use its steps or values."""
        inner = lines.inside(node)
        if node.inner in self._included:
            return []
        self._included.add(node.inner)
        return self._items(node.inner, inner)

    def _fault(self, node: Any, message: str) -> None:
        self._problems.append(Problem(origin_of(node), message))
