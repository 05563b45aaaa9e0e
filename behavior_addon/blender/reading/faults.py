"""The nodes that a scene runs without, so that a half-built tree stops nothing else."""

from typing import Any

from ...engine.params import Control
from ...model.document import Document
from ...model.problems import Origin, Problem
from ...model.pruning import without
from ..behaviors import sources
from ..nodes import reading


class Faults:
    """Holds for one state of the scene, since an edit anywhere may mend a node."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}
        self._aside: set[Origin] = set()
        self._lost: set[str] = set()  # the names that went with those nodes
        self._sound: dict[int, Document] = {}  # by tree

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems)

    def sound(self, layer: Any) -> tuple[Document, list[Control]]:
        """What a layer says, but for its faulty nodes."""
        document, controls = sources.of(layer)
        if layer.tree is None:
            return document, controls
        if (key := layer.tree.session_uid) not in self._sound:
            found = reading.read(layer.tree)
            self._problems |= dict.fromkeys(found.problems)
            self._lost |= found.lost
            self._sound[key] = _without(document, self._aside)
        names = {item.name for item in self._sound[key].items if hasattr(item, "name")}
        return self._sound[key], [each for each in controls if each.name in names]

    def set_aside(self, problem: Problem) -> bool:
        """Go on without the node that has this fault. False if it is no node's."""
        if not problem.origin.node or problem.origin in self._aside:
            return False
        # What only misses a name that went with another node has no fault of its own.
        if not any(f"'{name}'" in problem.message for name in self._lost):
            self._problems[problem] = None
        self._aside.add(problem.origin)
        for key, before in self._sound.items():
            self._sound[key] = _without(before, self._aside)
            self._lost |= _names(before) - _names(self._sound[key])
        return True


def _without(document: Document, origins: set[Origin]) -> Document:
    """The very same object if nothing goes, so that its simulated frames are kept."""
    less = without(document, origins) if origins else document
    return document if less == document else less


def _names(document: Document) -> set[str]:
    return {getattr(line, "name", "") for line in (*document.items, *document.lines())} - {""}
