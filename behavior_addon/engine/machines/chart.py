"""One step of one configuration, in plain Python. Its answer is cached, and serves many rows.

This is the W3C's algorithm for SCXML, with three additions: priorities, Donikian's outer-first
order, and suspension.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...model.machines import Initial, Transition, only
from ...model.problems import BehaviorError, Origin, suggest
from ...space import chance
from ...space.arrays import Array, Indices, Mask
from .tree import Node, find, names_in

LEAVE, TAKE, ENTER = range(3)
_Memory = set[tuple[Node, Node]]  # a state, and a descendant that was active when it was last left


@dataclass(frozen=True, eq=False)
class Arrow:
    source: Node
    targets: tuple[Node, ...]
    line: Transition
    priority: float


@dataclass(frozen=True)
class Layout:
    """Where each part lies in a row of bits. Those before `key` are all that a step depends on."""

    states: int
    memories: int
    suspends: bool

    @property
    def active(self) -> slice:
        return slice(0, self.states)

    @property
    def suspended(self) -> slice:
        return slice(self.states, (1 + self.suspends) * self.states)

    @property
    def key(self) -> int:
        return int(self.suspended.stop) + self.memories

    @property
    def paused(self) -> int:
        """Set while the whole machine is suspended, by its guard or its layer."""
        return self.key


@dataclass(frozen=True)
class Plan:
    """A step's parts, and what results. Parts sort into the order in which they are done.

    Each is (`LEAVE`, minus a state, hook), (`TAKE`, an arrow, "") or (`ENTER`, a state, hook).
    """

    parts: list[tuple[int, int, str]]
    memory: Mask
    fingerprint: int


def mark(kind: str, numbers: Indices) -> Array:
    """Random 64-bit keys. The exclusive or of those of a row's set bits is its fingerprint."""
    return chance.keys_for(chance.key_of(kind), numbers)


def targets_of(names: Sequence[str], node: Node, root: Node, origin: Origin) -> tuple[Node, ...]:
    targets = []
    for name in names:
        if (target := find(name, node, [root], origin)) is None or target is root:
            mend = suggest(name, names_in(root.children), f"Add it with: state {name}:")
            raise BehaviorError(origin, f"This machine has no state '{name}' inside it. {mend}")
        targets.append(target)
    for one, other in combinations(targets, 2):
        joint = next(x for x in (one, *one.ancestors) if x in (other, *other.ancestors))
        if not joint.parallel and joint not in (one, other):
            raise BehaviorError(
                origin,
                f"'{one.name}' and '{other.name}' cannot both be active. "
                f"Keep one, or make '{joint.name}' parallel.",
            )
    return tuple(targets)


class Chart:
    def __init__(self, root: Node, *, scxml: bool) -> None:
        self.root, self.scxml = root, scxml
        self.nodes = list(root.below())
        self.arrows: list[Arrow] = []  # added as they are compiled
        self.defaults: dict[Node, tuple[Node, ...]] = {}
        suspends = any(x.suspend for node in self.nodes for x in only(node.body, Transition))
        self.memories: list[tuple[Node, Node]] = []
        for node in self.nodes:
            for line in only(node.body, Initial):
                self.defaults[node] = self._within(node, line.targets, line.origin)
            for each in (each for each in node.histories if each.history and each.history.default):
                assert each.history is not None
                self.defaults[each] = self._within(node, each.history.default, each.origin)
                if any(target in node.histories for target in self.defaults[each]):
                    raise BehaviorError(each.origin, "After 'else' comes a state. Name one.")
            if any(each.history and each.history.deep for each in node.histories):
                self.memories += [(node, inner) for inner in node.below() if inner is not node]
            elif node.histories or suspends:
                self.memories += [(node, child) for child in node.children]
        self.layout = Layout(len(self.nodes), len(self.memories), suspends)
        self.plans: dict[int, Plan] = {}  # by the fingerprint of all that `step` was given

    def _within(self, node: Node, names: Sequence[str], origin: Origin) -> tuple[Node, ...]:
        targets = targets_of(names, node, self.root, origin)
        for target in (target for target in targets if node not in target.ancestors):
            message = f"'{target.name}' is not inside '{node.name}'. Name a state that is."
            raise BehaviorError(origin, message)
        return targets

    def step(self, row: Mask, enabled: list[int], blocked: set[int]) -> Plan:
        """The plan for a configuration's bits, given the enabled arrows and the blocked states."""
        arrows = [self.arrows[at] for at in enabled]
        return _Step(self, row).take([x for x in arrows if self._is_open(x, row, blocked)])

    def start(self, row: Mask) -> Plan:
        return _Step(self, row).start()

    def stop(self, row: Mask) -> Plan:
        return _Step(self, row).stop()

    def _is_open(self, arrow: Arrow, row: Mask, blocked: set[int]) -> bool:
        plan = _Step(self, row).take([arrow]) if blocked else None
        return plan is None or not any(x == ENTER and at in blocked for x, at, _ in plan.parts)


class _Step:
    def __init__(self, chart: Chart, row: Mask) -> None:
        self._chart, layout, nodes = chart, chart.layout, chart.nodes
        self._active = {nodes[at] for at in np.flatnonzero(row[layout.active])}
        self._suspended = {nodes[at] for at in np.flatnonzero(row[layout.suspended])}
        known = np.flatnonzero(row[layout.suspended.stop : layout.key])
        self._memory: _Memory = {chart.memories[at] for at in known}
        self._entering: set[Node] = set()
        self._aborts: set[Node] = set()
        self._suspends: set[Node] = set()

    def start(self) -> Plan:
        self._descend(self._chart.root)
        return self._plan([])

    def stop(self) -> Plan:
        self._aborts, self._memory = self._active | self._suspended, set()
        return self._plan([])

    def take(self, enabled: list[Arrow]) -> Plan:
        arrows = self._inner_first(enabled) if self._chart.scxml else self._outer_first(enabled)
        leaving = [(arrow, self._exits(arrow)) for arrow in arrows]
        for arrow, exits in leaving:
            (self._suspends if arrow.line.suspend else self._aborts).update(exits)
        left = self._aborts | self._suspends
        self._memory = {pair for pair in self._memory if pair[0] not in left}
        self._memory |= {x for x in self._chart.memories if x[0] in left and x[1] in self._active}
        self._suspended |= self._suspends
        afresh = [
            x for arrow in arrows if arrow.line.restart for x in self._effective(arrow.targets)
        ]
        for node in (*self._aborts, *afresh):
            self._aborts |= self._suspended.intersection(node.below())
        self._suspended -= self._aborts
        self._suspends -= self._aborts
        self._entering = self._entered_by(arrows) - (self._active - left)
        return self._plan(arrows)

    def _plan(self, arrows: list[Arrow]) -> Plan:
        chart = self._chart
        active = (self._active - self._aborts - self._suspends) | self._entering
        suspended = self._suspended - self._aborts - self._entering
        suspended |= self._suspends - self._entering
        memory = [pair in self._memory for pair in chart.memories]
        bits = [
            *(x in active for x in chart.nodes),
            *(x in suspended for x in chart.nodes),
            *memory,
        ]
        parts = [(LEAVE, -node.index, "exit") for node in self._aborts]
        parts += [(LEAVE, -node.index, "suspend") for node in self._suspends]
        parts += [(TAKE, chart.arrows.index(arrow), "") for arrow in arrows]
        parts += [
            (ENTER, x.index, "resume" if x in self._suspended else "entry") for x in self._entering
        ]
        return Plan(
            parts,
            np.array(memory, bool),
            int(np.bitwise_xor.reduce(mark("bit", np.flatnonzero(bits)))),
        )

    def _outer_first(self, enabled: list[Arrow]) -> list[Arrow]:
        chosen: list[Arrow] = []
        left: set[Node] = set()
        for arrow in sorted(enabled, key=lambda x: (-x.priority, len(x.source.ancestors))):
            exits = self._exits(arrow)
            if left.isdisjoint(exits) and arrow.source not in left:
                chosen.append(arrow)
                left |= exits
        return chosen

    def _inner_first(self, enabled: list[Arrow]) -> list[Arrow]:
        def beats(one: Arrow, other: Arrow) -> bool:
            is_inner = other.source in one.source.ancestors
            return one.priority > other.priority or (one.priority == other.priority and is_inner)

        offered: dict[Arrow, None] = {}
        for leaf in (x for x in self._chart.nodes if x in self._active and not x.children):
            own = [x for node in (leaf, *leaf.ancestors) for x in enabled if x.source is node]
            if own:
                offered[max(own, key=lambda arrow: arrow.priority)] = None
        chosen: list[Arrow] = []
        for arrow in offered:
            rivals = [x for x in chosen if not self._exits(x).isdisjoint(self._exits(arrow))]
            if all(beats(arrow, rival) for rival in rivals):
                chosen = [x for x in chosen if x not in rivals] + [arrow]
        return chosen

    def _domain(self, arrow: Arrow) -> Node:
        """The innermost state that an arrow neither leaves nor enters."""
        source, targets = arrow.source, self._effective(arrow.targets)
        around = [source] if arrow.line.inside else []
        for node in (*around, *source.ancestors):
            if not node.parallel and all(node in target.ancestors for target in targets):
                return node
        return self._chart.root

    def _exits(self, arrow: Arrow) -> set[Node]:
        if not arrow.targets:
            return set()
        domain = self._domain(arrow)
        return {node for node in self._active if domain in node.ancestors}

    def _effective(self, targets: Iterable[Node]) -> list[Node]:
        """Targets, with each history replaced by where it leads."""
        found = []
        for target in targets:
            if target.history is None or (parent := target.parent) is None:
                found.append(target)
                continue
            inner = (
                [x for x in parent.below() if not x.children]
                if target.history.deep
                else parent.children
            )
            remembered = [node for node in inner if (parent, node) in self._memory]
            first = parent.children if parent.parallel else parent.children[:1]
            found += remembered or self._effective(self._chart.defaults.get(target, first))
        return found

    def _entered_by(self, arrows: list[Arrow]) -> set[Node]:
        for arrow in (arrow for arrow in arrows if arrow.targets):
            self._enter(arrow.targets, self._domain(arrow))
        return self._entering

    def _enter(self, targets: Iterable[Node], top: Node) -> None:
        """Enter some states below `top`, all between, and whatever parallel states then lack."""
        targets = self._effective(targets)
        between = [x for target in targets for x in target.ancestors if top in x.ancestors]
        self._entering.update(targets, between)
        for node in (*targets, *between, top):
            if node.parallel or (node in targets and self._entering.isdisjoint(node.children)):
                self._fill(node)

    def _descend(self, node: Node) -> None:
        self._entering.add(node)
        self._fill(node)

    def _fill(self, node: Node) -> None:
        is_empty = self._entering.isdisjoint(node.children)
        resumed = [
            x for x in node.children if node in self._suspended and (node, x) in self._memory
        ]
        if is_empty and node in self._chart.defaults and not resumed:
            self._enter(self._chart.defaults[node], node)
        elif node.parallel:
            for child in (child for child in node.children if child not in self._entering):
                self._descend(child)
        elif is_empty and node.children:
            self._descend((resumed or node.children)[0])
