"""A machine's states as a tree, with the machines and threads that it runs as parts put in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...model import statements as st
from ...model.document import Document, Thread
from ...model.expressions import Expression
from ...model.machines import History, Lines, Machine, State, Use
from ...model.problems import BehaviorError, Origin, suggest
from ...model.relations import Relation
from ..relations.patterns import MAX_WRITTEN_OUT, written_out

MAX_STATES, MAX_DEPTH = 2000, 100


@dataclass(eq=False)
class Node:
    """A state, a machine or a history. States are numbered in the order written, from the root."""

    name: str
    origin: Origin
    parent: "Node | None"
    body: Lines = ()
    parallel: bool = False
    final: bool = False
    priority: Expression | None = None
    is_machine: bool = False
    given: st.Values = ()  # to a machine's inputs and controls
    history: History | None = None
    index: int = -1
    children: list["Node"] = field(default_factory=list)
    histories: list["Node"] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)

    @property
    def ancestors(self) -> list["Node"]:
        """From its parent outwards."""
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def machine(self) -> "Node":
        return next(node for node in (self, *self.ancestors) if node.is_machine)

    @property
    def path(self) -> str:
        return ".".join(node.name for node in reversed([self, *self.ancestors]))

    def below(self) -> Iterator["Node"]:
        """Itself and its descendants, in the order written."""
        yield self
        for child in self.children:
            yield from child.below()

    def lines(self, *, with_threads: bool = True) -> Iterator[st.Element]:
        """Every line of it and of the parts that it runs."""
        for node in self.below():
            own = tuple(line for line in node.body if not isinstance(line, State | Thread))
            yield from st.lines_of((*own, *node.threads) if with_threads else own)


def parts_named(document: Document) -> set[str]:
    return {line.name for line in document.lines() if isinstance(line, Use)}


def tree_of(document: Document, machine: Machine) -> Node:
    return _Builder(document, machine).root


def trees_of(document: Document) -> dict[Machine, Node]:
    """The machines that run by themselves. Every machine is checked, used or not."""
    parts, trees = parts_named(document), {}
    for machine in document.all(Machine):
        root = tree_of(document, machine)
        if machine.name not in parts:
            trees[machine] = root
    return trees


class _Builder:
    def __init__(self, document: Document, machine: Machine) -> None:
        self._parts = {
            x.name: x for x in document.items if isinstance(x, Thread | Machine | Relation)
        }
        self._document = document
        self._machine, self._count, self._lines = machine, 0, 0
        self.root = self._instance(machine, Use(machine.name, origin=machine.origin), None, ())

    def _instance(
        self, machine: Machine, use: Use, parent: Node | None, within: tuple[str, ...]
    ) -> Node:
        if machine.name in within:
            chain = " -> ".join((*within, machine.name))
            raise BehaviorError(
                use.origin, f"A machine cannot hold itself: {chain}. Remove this line."
            )
        if parent and (machine.every or machine.guard):
            message = "A part keeps its holder's time. Remove the 'every' or 'while' here."
            raise BehaviorError(machine.origin, message)
        node = Node(use.alias or use.name, use.origin, parent, machine.body, machine.parallel)
        node.is_machine, node.given = True, use.values
        return self._filled(node, (*within, machine.name))

    def _filled(self, node: Node, within: tuple[str, ...]) -> Node:
        node.index, self._count = self._count, self._count + 1
        if self._count > MAX_STATES:
            raise BehaviorError(node.origin, f"A machine holds {MAX_STATES:,} states. Split it up.")
        if len(node.ancestors) > MAX_DEPTH:
            message = f"With their parts, states nest at most {MAX_DEPTH} deep. Flatten them."
            raise BehaviorError(node.origin, message)
        self._add_lines(tuple(x for x in node.body if not isinstance(x, State | Thread)))
        for line in node.body:
            if isinstance(line, State):
                child = Node(
                    line.name,
                    line.origin,
                    node,
                    line.body,
                    line.parallel,
                    line.final,
                    line.priority,
                )
                node.children.append(self._filled(child, within))
            elif isinstance(line, History):
                node.histories.append(Node(line.name, line.origin, node, history=line))
            elif isinstance(line, Thread):
                node.threads.append(self._held(line))
            elif isinstance(line, Use):
                self._use(node, line, within)
        seen: dict[str, Node] = {}
        for child in (*node.children, *node.histories):
            if (other := seen.setdefault(child.name, child)) is not child:
                message = f"'{child.name}' is already on {other.origin.spot}. Rename one of them."
                raise BehaviorError(child.origin, message)
        if node.histories and not node.children:
            message = "A history remembers a state's children, and this state has none. Move it up."
            raise BehaviorError(node.histories[0].origin, message)
        return node

    def _add_lines(self, lines: Lines) -> None:
        self._lines += sum(1 for _ in st.lines_of(lines))
        if self._lines > MAX_WRITTEN_OUT:
            message = f"With its parts, this comes to over {MAX_WRITTEN_OUT:,} lines. Run fewer."
            raise BehaviorError(self._machine.origin, message)

    def _use(self, node: Node, use: Use, within: tuple[str, ...]) -> None:
        if (part := self._parts.get(use.name)) is None:
            mend = suggest(use.name, self._parts, "Write one in this text.")
            raise BehaviorError(
                use.origin, f"There is no machine, thread or relation '{use.name}'. {mend}"
            )
        if isinstance(part, Machine):
            node.children.append(self._instance(part, use, node, within))
        elif use.values:
            raise BehaviorError(use.origin, "Only a machine takes values. Remove the brackets.")
        elif isinstance(part, Relation):
            node.body += (st.Change(st.ARM, (part.name,), held=True, origin=use.origin),)
        else:
            node.threads.append(self._held(replace(part, name=use.alias or part.name)))

    def _held(self, thread: Thread) -> Thread:
        if thread.partner is not None if self._machine.for_world else thread.for_world:
            message = "A state's thread is for whatever its machine is for. Remove its 'for'."
            raise BehaviorError(thread.origin, message)
        self._add_lines((thread := written_out(self._document, thread)).body)
        return replace(thread, for_world=self._machine.for_world)


def find(path: str, start: Node | None, roots: Sequence[Node], origin: Origin) -> Node | None:
    """The state whose path ends so, looking from one state outwards and then in other machines."""
    places = [[node] for node in (start, *start.ancestors)] if start else []
    last = path.rpartition(".")[2]
    for tops in (*places, roots):
        nodes = [x for top in tops for node in top.below() for x in (node, *node.histories)]
        found = [
            node for node in nodes if node.name == last and f".{node.path}".endswith(f".{path}")
        ]
        least = min((len(node.ancestors) for node in found), default=0)
        found = [node for node in found if len(node.ancestors) == least]
        if len(found) > 1:
            choices = " or ".join(node.path for node in found[:3])
            raise BehaviorError(origin, f"Several states are called '{path}'. Write {choices}.")
        if found:
            return found[0]
    return None


def names_in(roots: Sequence[Node]) -> list[str]:
    return [x.name for root in roots for node in root.below() for x in (node, *node.histories)]
