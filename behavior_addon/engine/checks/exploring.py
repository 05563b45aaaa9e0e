"""Explore a shot's logic before it runs.

One actor stands for all that run the same processes, and is explored together with the world. For
each process, only those that can affect it are searched. Other actors' events may come at any time,
once some search has seen them fire, so the searches are repeated until no more are seen.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...model.problems import BehaviorError, Origin, Problem, names_listed
from ...model.statements import PAIR, WORLD, Do
from ...vocabulary.clips import CLIP_END
from ..compiler import Program
from ..threads.events import OFFERS
from .findings import UNREQUESTED, Exploration, Finding
from .jams import jams
from .logic import processes_of
from .processes import BEHAVIOR, THREAD, Process
from .search import Cost, Search, Trace
from .situations import OTHERS, Event, Mark
from .system import System
from .verdicts import Verdicts, goals

DEFAULT_BUDGET = 20_000  # situations in one search


@dataclass(eq=False)
class _Role:
    """The actors that run the same processes, or the pairs of one thread; and the world."""

    processes: list[Process]
    row: int = 0
    is_alone: bool = False
    is_pair: bool = False
    fired: set[Mark] = field(default_factory=set)

    def is_muted(self, process: Process) -> bool:
        return not process.runs_for[0 if process.owner == WORLD else self.row]

    def cone(self, process: Process) -> tuple[Process, ...]:
        found = [process]
        for each in found:
            found += [x for x in self.processes if x not in found and x.affects(each)]
        return tuple(sorted(found, key=lambda each: each.index))


def explore(program: Program, budget: int = DEFAULT_BUDGET) -> Exploration:
    if budget < 1:
        raise BehaviorError(Origin("budget"), f"{budget} is no budget. Give 1 or more situations.")
    return _Explorer(program, budget).explore()


def _roles(processes: list[Process]) -> Iterator[_Role]:
    worlds = [x for x in processes if x.owner == WORLD]
    own = [x for x in processes if not x.owner]
    columns = [
        mask for x in own for mask in (x.members, x.runs_for, x.starts_for) if mask is not None
    ]
    columns += [who for x in processes for s in x.stands for _, who in s.blocks if who is not None]
    if not columns or not len(columns[0]):
        yield _Role(worlds)
    else:
        _, rows, counts = np.unique(
            np.array(columns).T, axis=0, return_index=True, return_counts=True
        )
        for row, count in sorted(zip(rows.tolist(), counts.tolist(), strict=True)):
            yield _Role([*worlds, *(x for x in own if x.members[row])], row, is_alone=count == 1)
    for pair in (x for x in processes if x.owner == PAIR and x.members.any()):
        row = int(np.argmax(pair.runs_for if pair.runs_for.any() else pair.members))
        yield _Role([*worlds, pair], row, is_pair=True)


class _Explorer:
    def __init__(self, program: Program, budget: int) -> None:
        self._program, self._budget = program, budget
        self._processes = processes_of(program)
        self._roles = list(_roles(self._processes))
        self._cues = program.cues
        lines = (line for part in program.parts for line in part.document.lines())
        self._actions = {line.call.name for line in lines if isinstance(line, Do)}
        self._heard = {name for each in self._processes for _, name in each.hears}
        self._marks: dict[Mark, tuple[Cost, Trace]] = {}
        self._searches: dict[System, Search] = {}
        self._cast = {each for role in self._roles for each in role.processes}
        # What no actor runs is not explored, so anything that it asks for may come.
        self._absent = _Role([x for x in self._processes if x not in self._cast], is_pair=True)
        for each in self._absent.processes:
            self._absent.fired |= self._outputs(each)

    def explore(self) -> Exploration:
        while True:
            before = sum(len(role.fired) for role in self._roles)
            results = [
                (x, role, *self._settle(role, x)) for role in self._roles for x in role.processes
            ]
            if sum(len(role.fired) for role in self._roles) == before:
                break
        unsure = {x.origin: self._gave_up(x, search) for x, _, search, sure in results if not sure}
        judged = [x for x, role, _, _ in results if not role.is_muted(x)]
        explored = {x.origin for x in self._cast}
        for each in (x for x in self._absent.processes if x.origin not in explored):
            message = f"'{each.name}' was not explored, since no actor runs it. Give it one."
            unsure[each.origin] = Problem(each.origin, message, "warning")
        beyond = dict.fromkeys(x for each in judged for x in self._beyond_one_actor(each))
        whole = dict.fromkeys(search for x, _, search, _ in results if _may_jam(x, search.system))
        findings = self._findings(list(whole), list(dict.fromkeys(judged)), set(unsure))
        visited = sum(len(search.visited) for search in self._searches.values())
        is_spent = any(search.is_spent for _, _, search, sure in results if not sure)
        return Exploration(findings, (*unsure.values(), *beyond), visited, self._budget, is_spent)

    def _beyond_one_actor(self, process: Process) -> Iterator[Problem]:
        """Blocks on others' requests that are not sure to end, which no search can follow."""
        requested = {name for x in self._processes for s in x.stands for _, name in s.requests}
        for stand in (x for x in process.stands if not x.ending and not x.forever):
            names = [name for name in stand.strangers if name in requested]
            if names and not any(self._is_offered(event) for event in stand.waits):
                message = (
                    f"'{process.name}' blocks {names_listed(names)} for others. The search "
                    "follows one actor, so a deadlock here would go unseen. Give the block a time "
                    "limit, such as 'for 2 s', or watch for it with an 'eventually' rule."
                )
                yield Problem(stand.origin, message, "warning")

    def _is_offered(self, event: Event) -> bool:
        owner, name = event
        return name in (*OFFERS, CLIP_END) or (owner == WORLD and name in self._cues)

    def _outputs(self, process: Process) -> set[Mark]:
        return {(process.owner == WORLD, x) for x in process.emits if x[1] in self._heard}

    def _settle(self, role: _Role, process: Process) -> tuple[Search, bool]:
        """Search until all is known about a process. Also gives whether the budget allowed that."""
        search, wanted, outputs = (
            self._search(role, process),
            goals(process),
            self._outputs(process),
        )
        needs_all = _may_jam(process, search.system)

        def is_enough() -> bool:
            is_seen = all(x in self._marks for x in wanted) and outputs <= role.fired | search.seen
            return is_seen and not needs_all

        search.run(is_enough)
        is_sure = search.is_complete or is_enough()
        role.fired |= outputs & search.seen if is_sure else outputs
        return search, is_sure

    def _search(self, role: _Role, process: Process) -> Search:
        cone = role.cone(process)
        free = sorted({x for each in cone for x in each.hears if self._is_free(role, x)})
        muted = frozenset(each.index for each in cone if role.is_muted(each))
        row = role.row if any(each.owner != WORLD for each in cone) else 0
        if (system := System(cone, row, muted, tuple(free), self._cues)) not in self._searches:
            first = system.first(self._processes)
            self._searches[system] = Search(system, first, self._budget, self._marks)
        return self._searches[system]

    def _is_free(self, role: _Role, event: Event) -> bool:
        owner, name = event
        if self._is_offered(event):
            return True
        others = [*self._roles, self._absent]
        if owner in (WORLD, PAIR):
            return any((False, event) in x.fired for x in others if x is not role or not x.is_alone)
        if self._program.events.is_action(name):
            return name in self._actions
        others = [x for x in others if owner == OTHERS or role.is_pair or x.is_pair]
        return any((False, (whose, name)) in x.fired for x in others for whose in ("", OTHERS))

    def _gave_up(self, process: Process, search: Search) -> Problem:
        why = f"the budget of {self._budget:,} ran out. Raise it"
        if not search.is_spent:
            why = "too many events can come in one tick. Wait between them"
        message = f"'{process.name}' was not fully explored, so it may have faults: {why}."
        return Problem(process.origin, message, "warning")

    def _findings(
        self, whole: list[Search], judged: list[Process], unsure: set[Origin]
    ) -> tuple[Finding, ...]:
        """One fault holds up others, so a wait for what is caught in a jam is not told of."""
        verdicts = Verdicts(self._program.events, self._cues, self._processes, self._marks)
        found = [x for each in judged for x in verdicts.misnamed(each)]
        caught: set[Origin] = set()
        for finding, stands in sorted(
            (x for search in whole for x in jams(search)), key=lambda x: len(x[0].trace)
        ):
            if caught.isdisjoint(stand.origin for stand in stands):
                caught.update(stand.origin for stand in stands)
                found.append(finding)
        sure = [x for x in judged if x.origin not in unsure and x.kind != BEHAVIOR]
        never = [x for each in sure for x in verdicts.never(each) if x.origin not in caught]
        stands = [stand for each in self._processes for stand in each.stands]
        caught |= {x.origin for x in never if x.kind != UNREQUESTED}
        held_up = {name for x in stands if x.origin in caught for _, name in x.requests}
        behind = {x.origin for x in stands if any(name in held_up for _, name in x.waits)}
        found += [x for x in never if x.kind != UNREQUESTED or x.origin not in behind]
        distinct = {(x.origin, x.message): x for x in reversed(found)}
        return tuple(sorted(distinct.values(), key=lambda x: (x.origin.source, x.origin.line)))


def _may_jam(process: Process, system: System) -> bool:
    """If so, it is not enough to see it pass each sync once."""
    others = [x for x in system.processes if x.kind == THREAD and x is not process]
    blocked = {event for each in system.processes for event in each.blocks}
    is_mutual = any(process.affects(x) for x in others)
    awaitable = {event for each in others for event in each.emits} - set(system.free)
    for stand in (x for x in process.stands if not x.forever):
        if stand.requests and blocked.issuperset(stand.requests):
            return True
        if is_mutual and not awaitable.isdisjoint(stand.waits):
            return True
    return False
