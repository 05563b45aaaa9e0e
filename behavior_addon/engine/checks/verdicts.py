"""Say what a process never does, from all that the searches have seen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...model.problems import Origin, names_listed
from ...model.statements import WORLD
from ..machines.tree import Node
from ..threads.events import Events
from ..threads.references import can_fire, never_requested
from .findings import BLOCKED, UNREACHABLE, UNREQUESTED, UNWAKEABLE, Finding
from .processes import RELATION, Process, Stand
from .search import Cost, Trace
from .situations import OTHERS, RESET, Event, Mark


def goals(process: Process) -> set[Mark]:
    """What has to be seen for it to be in the clear."""
    nodes = process.chart.nodes if process.chart else ()
    found: set[Mark] = {("in", node.origin) for node in nodes}
    found |= {("in", process.origin)} if process.kind == RELATION else set()
    for stand in (x for x in process.stands if x.requests or x.waits):
        found.add(("past" if stand.requests or not stand.ending else "at", stand.origin))
    return found


@dataclass(frozen=True)
class Verdicts:
    events: Events
    cues: frozenset[str]
    processes: Sequence[Process]
    marks: Mapping[Mark, tuple[Cost, Trace]]

    def _trace(self, *marks: Mark) -> Trace:
        found = [self.marks[each] for each in marks if each in self.marks]
        return min(found, key=lambda each: each[0])[1] if found else ()

    def _is_unknown(self, event: Event) -> bool:
        owner, name = "" if event[0] == OTHERS else event[0], event[1]
        return not can_fire(self.events, owner, name) and not (owner == WORLD and name in self.cues)

    def misnamed(self, process: Process) -> Iterator[Finding]:
        """Events that no line requests. That takes no search, but their traces do."""
        nodes = process.chart.nodes if process.chart else []
        places: list[tuple[Origin, tuple[Event, ...], Mark]]
        places = [(x.origin, x.waits, ("at", x.origin)) for x in process.stands]
        places += [(x.origin, x.events, ("in", nodes[x.source].origin)) for x in process.ways]
        for origin, events, mark in places:
            for owner, name in filter(self._is_unknown, events):
                message = never_requested(self.events, "" if owner == OTHERS else owner, name)
                yield Finding(UNREQUESTED, origin, message, self._trace(mark))

    def never(self, process: Process) -> Iterator[Finding]:
        """Only for a process whose searches were complete."""
        for node in process.chart.nodes if process.chart else ():
            is_near = node.parent is None or ("in", node.parent.origin) in self.marks
            if is_near and ("in", node.origin) not in self.marks:
                yield self._unreachable(process, node)
        if process.kind == RELATION and ("in", process.origin) not in self.marks:
            message = (
                f"Nothing can wake '{process.name}': it is always suspended, held or blocked, or "
                "its condition never holds. 'arm' or 'activate' it from a line that runs."
            )
            yield Finding(UNWAKEABLE, process.origin, message, ())
        for stand in process.stands:
            reached = self.marks.get(("at", stand.origin))
            if reached and reached[0][0] < RESET and ("past", stand.origin) not in self.marks:
                yield from self._never_past(process, stand, reached[1])

    def _unreachable(self, process: Process, node: Node) -> Finding:
        assert process.chart is not None
        if node.parent is None:
            message = f"The machine '{node.name}' never starts. 'start' it from a line that runs."
            return Finding(UNREACHABLE, node.origin, message, ())
        inside = set(node.below())
        ways = [
            x
            for x in process.chart.arrows
            if x.source not in inside and any(t in inside or t.parent in inside for t in x.targets)
        ]
        sources: list[Mark] = [("in", each.source.origin) for each in ways]
        why = f"No transition leads to it. Add 'go to {node.name}' to a state, or remove it."
        if near := [x for x in ways if ("in", x.source.origin) in self.marks]:
            why = (
                f"The transition on {near[0].line.origin.spot} is never taken. See that its "
                "trigger can come, that no other always goes first, and that no thread blocks it."
            )
        elif ways:
            leading = names_listed(x.source.name for x in ways)
            why = f"Only {leading} can lead to it. Mend that first."
        trace = self._trace(*sources) if near else self._trace(("in", node.parent.origin))
        message = f"The state '{node.name}' is never reached. {why}"
        return Finding(UNREACHABLE, node.origin, message, trace)

    def _never_past(self, process: Process, stand: Stand, trace: Trace) -> Iterator[Finding]:
        events = names_listed((name for _, name in stand.requests or stand.waits), "or")
        if stand.requests:
            names = [x.name for x in self.processes if not x.blocks.isdisjoint(stand.requests)]
            why = (
                f"{names_listed(names, 'or')} always blocks it" if names else "it is stopped first"
            )
            message = (
                f"'{process.name}' requests {events} in vain, since {why}. "
                "Let it through at some time, or remove the request."
            )
            yield Finding(BLOCKED, stand.origin, message, trace)
        elif stand.waits and not stand.ending and not all(map(self._is_unknown, stand.waits)):
            message = (
                f"'{process.name}' waits for {events}, which never fires while it waits. "
                "See that the line which requests it is reached, is not blocked, and does not "
                "come too early."
            )
            yield Finding(UNREQUESTED, stand.origin, message, trace)
