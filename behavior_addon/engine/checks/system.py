"""Some processes that run together, and how they stand towards each other in one situation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...model import statements as st
from .processes import MACHINE, RELATION, THREAD, Gate, Process, Stand
from .situations import ARMED, IDLE, STARTING, USUAL, Event, Local, Situation


@dataclass(frozen=True)
class System:
    """The processes that can affect some process, as they run for the actor in `row`."""

    processes: tuple[Process, ...]
    row: int
    muted: frozenset[int]
    free: tuple[Event, ...]  # these can come from outside at any time
    cues: frozenset[str]

    @cached_property
    def by_index(self) -> dict[int, Process]:
        return {each.index: each for each in self.processes}

    @cached_property
    def ranked(self) -> list[Process]:
        return sorted(self.of_kind(THREAD), key=lambda each: -each.priority)

    @cached_property
    def named(self) -> frozenset[Event]:
        return frozenset(event for x in self.processes for event in (*x.hears, *x.blocks))

    def of_kind(self, kind: str) -> list[Process]:
        return [each for each in self.processes if each.kind == kind]

    def first(self, everyone: Sequence[Process]) -> Situation:
        locals_ = [each.first for each in everyone]
        for each in self.processes:
            is_off = each.guard is not None and each.guard(locals_, None)[0] != USUAL
            local = each.first._replace(off=is_off or each.index in self.muted)
            starts = each.starts_for is not None and each.starts_for[self.row]
            locals_[each.index] = local._replace(at=STARTING) if starts else local
        return Situation(tuple(locals_))


class Standing:
    """Who is live in a situation, who is at which sync, and what is blocked."""

    def __init__(self, system: System, locals_: Sequence[Local]) -> None:
        self._system, self._locals = system, locals_
        self._live: dict[int, bool] = {}
        self.syncs = [(x, stand) for x, stand in self._at_syncs() if self.is_live(x)]
        self.blockers: defaultdict[Event, list[Process]] = defaultdict(list)
        for process, stand in self.syncs:
            for event in self._blocked_by(stand):
                self.blockers[event].append(process)

    def _at_syncs(self) -> Iterator[tuple[Process, Stand]]:
        for each in self._system.ranked:
            if (at := self._locals[each.index].at) > 0 and isinstance(x := each.code[at], Stand):
                yield each, x

    def _blocked_by(self, stand: Stand) -> list[Event]:
        return [event for event, who in stand.blocks if who is None or who[self._system.row]]

    def is_live(self, process: Process) -> bool:
        """Whether nothing suspends it. In a circle of holds, the first one asked about is live."""
        if process.index not in self._live:
            self._live[process.index] = True
            self._live[process.index] = not self._is_suspended(process)
        return self._live[process.index]

    def _is_suspended(self, process: Process) -> bool:
        local, own = self._locals[process.index], (process.owner, process.name)
        if local.off or local.paused or self.is_held(process, st.SUSPEND):
            return True
        if process.kind == THREAD:
            return process.holder is not None and not self.is_open(process.holder)
        return own in self._system.named and any(
            own in self._blocked_by(stand) and self.is_live(x) for x, stand in self._at_syncs()
        )

    def is_held(self, process: Process, kind: str) -> bool:
        return any(x == kind and all(map(self.is_open, gates)) for x, gates in process.holds)

    def is_open(self, gate: Gate) -> bool:
        (index, at), local = gate, self._locals[gate[0]]
        if (process := self._system.by_index.get(index)) is None:
            return False
        if process.kind == RELATION:
            return local.acting if at < 0 else not local.acting and self.is_armed(process)
        if process.kind == MACHINE:
            return bool(local.bits[at]) and self.is_live(process)
        return (local.at != IDLE if at < 0 else local.at == at) and self.is_live(process)

    def is_armed(self, relation: Process) -> bool:
        local = self._locals[relation.index]
        is_held = self.is_held(relation, st.ARM) or self.is_held(relation, st.ACTIVATE)
        return local.at != IDLE and (local.at == ARMED or local.called or is_held)
