"""Number a shot's threads, scripts, machines and relations, and give each its first table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model import statements as st
from ..model.document import Script, Switchable, Thread, members
from ..model.machines import Hook, Machine
from ..model.problems import Origin
from ..model.relations import FINALLY_FOR_WORLD, Relation
from ..space.arrays import Mask
from ..vocabulary.clips import CLIP_END, play_clip
from ..vocabulary.context import Maybe
from .cells import StateView
from .links import Handle
from .machines.compiled import CompiledMachine
from .machines.status import BITS, FINGERPRINT
from .machines.tree import Node, find, names_in, parts_named, trees_of
from .parts import Part
from .relations import status
from .relations.compiled import CompiledRelation
from .relations.patterns import played, written_out
from .tasks import IDLE, Table
from .threads.events import Events
from .threads.references import owner_kind


@dataclass(frozen=True)
class Roll:
    """Tables are numbered so: threads and scripts as they are declared, machines, relations."""

    threads: tuple[Handle, ...]
    machines: tuple[CompiledMachine, ...]
    holders: dict[Handle, tuple[CompiledMachine, Node]]  # of the threads that states hold
    relations: tuple[CompiledRelation, ...]

    @property
    def handles(self) -> tuple[Handle, ...]:
        return (
            *self.threads,
            *(x.handle for x in self.machines),
            *(x.handle for x in self.relations),
        )


class StateFinder:
    """What one part's lines can ask about: its states and relations, and its world's states."""

    def __init__(self, roll: Roll, parts: Sequence[Part], part: int) -> None:
        self._machines = {
            each.chart.root: each
            for each in roll.machines
            if each.handle.part == part
            or (each.item.for_world and parts[each.handle.part].document is parts[part].document)
        }
        self._relations = {x.item.name: x.view for x in roll.relations if x.handle.part == part}
        self.names = (*names_in(list(self._machines)), *self._relations)

    def find(self, start: Node | None, origin: Origin, path: str) -> StateView | None:
        node = find(path, start, list(self._machines), origin)
        if node is None or node.history is not None:
            return self._relations.get(path)
        return self._machines[[node, *node.ancestors][-1]].view(node)


def call_roll(parts: Sequence[Part]) -> Roll:
    """A document has one of each of the world's threads and machines, however it is used."""
    threads: list[Handle] = []
    found: list[tuple[Handle, Node, dict[Node, list[Handle]]]] = []
    related: list[Handle] = []
    for index, part in enumerate(parts):
        is_first = part is next(other for other in parts if other.document is part.document)
        trees, used = trees_of(part.document), parts_named(part.document) | played(part.document)
        for item in part.document.threads:
            is_worlds = isinstance(item, Thread | Machine) and item.for_world
            if isinstance(item, Relation):
                related.append(_handle(0, item, index, part, None))
                continue
            whole = written_out(part.document, item) if isinstance(item, Thread) else item
            if (is_worlds and not is_first) or item.name in used:
                continue
            handle = _handle(len(threads), whole, index, part, None)
            if not isinstance(item, Machine):
                threads.append(handle)
                continue
            held: dict[Node, list[Handle]] = {node: [] for node in trees[item].below()}
            for node, own in held.items():
                for thread in node.threads:
                    own.append(_handle(len(threads), thread, index, part, handle.runs_for))
                    threads.append(own[-1])
            found.append((handle, trees[item], held))
    machines: list[CompiledMachine] = []
    holders: dict[Handle, tuple[CompiledMachine, Node]] = {}
    for handle, root, held in found:
        machines.append(
            CompiledMachine(replace(handle, index=len(threads) + len(machines)), root, held)
        )
        holders |= {thread: (machines[-1], node) for node, own in held.items() for thread in own}
    relations = tuple(
        CompiledRelation(replace(handle, index=table), parts[handle.part].document)
        for table, handle in enumerate(related, len(threads) + len(machines))
    )
    return Roll(tuple(threads), tuple(machines), holders, relations)


def _handle(table: int, item: Switchable, index: int, part: Part, holder: Mask | None) -> Handle:
    chosen = part.members(item.class_name)
    runs_for = chosen & part.unmuted(item.name)
    if isinstance(item, Thread | Machine) and item.for_world:
        runs_for = np.array([not part.mutes_for_all(item.name)])
    return Handle(
        table,
        item,
        index,
        chosen,
        runs_for & (not item.muted) & (True if holder is None else holder),
    )


def events_of(parts: Sequence[Part], roll: Roll) -> Events:
    """What is requested or raised anywhere has to be known before any line is compiled."""
    found: list[tuple[Part, str, list[st.Element]]] = []
    requested = set()
    for part in parts:
        plain = (x for x in part.document.conduct if not isinstance(x, Thread | Machine | Script))
        found.append((part, "", list(st.lines_of(tuple(plain)))))
    for handle in roll.threads:
        found.append((parts[handle.part], handle.owner, list(handle.lines())))
    for machine in roll.machines:
        owner, root = machine.handle.owner, machine.chart.root
        found.append((parts[machine.handle.part], owner, list(root.lines(with_threads=False))))
        requested |= {(owner, node.name) for node in root.below()}
    conduct = {x.item.name for x in roll.relations}
    conduct |= {x.item.name for x in roll.machines if not x.item.for_world}
    requested |= {("", name) for name in conduct}
    for part in parts:
        for hook in (x for x in part.document.lines() if isinstance(x, Hook | st.Upon)):
            if isinstance(hook, st.Upon) or hook.moment == FINALLY_FOR_WORLD:
                owner = "" if isinstance(hook, st.Upon) else st.WORLD
                found.append((part, owner, list(st.lines_of(hook.body))))
    for part, owner, lines in found:
        sets = part.document.event_sets
        for line in (line for line in lines if isinstance(line, st.Sync | st.Raise)):
            events = line.requests if isinstance(line, st.Sync) else (line.event,)
            requested |= {(owner_kind(owner, x), x.name) for x in members(events, sets)}
        if any(isinstance(line, st.Do) and line.call.name == play_clip.__name__ for line in lines):
            requested.add(("", CLIP_END))
    return Events(frozenset(requested), frozenset(conduct))


def first_tables(parts: Sequence[Part], roll: Roll) -> list[Table]:
    tables = []
    for handle in roll.handles:
        item = handle.item
        if handle.owner == st.PAIR:
            nobody = np.zeros(0, np.intp)
            tables.append(Table(nobody, ends=(nobody, nobody)))
        elif isinstance(item, Script):
            starts = parts[handle.part].first_script_is(item.name)
            tables.append(Table(np.where(handle.runs_for & starts, 0, IDLE)))
        elif isinstance(item, Relation):
            tables.append(Table(np.zeros(len(handle.runs_for), np.int8)))
        else:
            starts_itself = not item.idle and handle not in roll.holders
            tables.append(Table(np.where(handle.runs_for & starts_itself, 0, IDLE)))
    for machine in roll.machines:
        table = tables[machine.handle.index]
        table.counter = table.counter.astype(np.int8)
        size = len(table.counter), machine.chart.layout.paused + 1
        table.variables[BITS] = Maybe(np.zeros(size, bool, order="F"))
        table.variables[FINGERPRINT] = Maybe(np.zeros(len(table.counter), np.uint64))
    for relation in roll.relations:
        applies = relation.handle.runs_for & relation.members
        shown = np.where(applies, relation.initial, status.TERMINATED).astype(np.int8)
        tables[relation.handle.index].variables[status.SHOWN] = Maybe(shown)
    return tables
