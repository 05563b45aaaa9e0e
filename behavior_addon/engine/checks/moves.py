"""Every move that can be made from a situation.

What the engine would do next is `USUAL`: threads start, the best request fires, raised events are
offered, machines step, and relations follow their controls. When all of that is done, any one thing
may come from outside. A move out of that order is `UNUSUAL`, and stands for things that coincide.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache, partial
from itertools import product

import numpy as np

from ...model import statements as st
from ...model.problems import Origin
from ..machines.chart import ENTER, LEAVE, Chart
from .findings import Step
from .interpreter import resume, run
from .processes import MACHINE, RELATION, Code, Process, Stand
from .situations import (
    IMPOSSIBLE,
    RESET,
    STARTED,
    STARTING,
    UNUSUAL,
    USUAL,
    Event,
    Move,
    Situation,
)
from .system import Standing, System

_Parts = list[tuple[int, int, str]]
_START, _STOP = "start", "stop"


class Moves:
    def __init__(self, system: System, situation: Situation) -> None:
        self._system, self._now, self._locals = system, situation, situation.locals
        self._standing = Standing(system, situation.locals)
        self._machines = system.of_kind(MACHINE)

    def __iter__(self) -> Iterator[Move]:
        for thread in self._system.ranked:
            if self._locals[thread.index].at == STARTING and self._standing.is_live(thread):
                yield from resume(self._system, thread, Move(self._now, USUAL), None)
                return
        if self._now.waking:
            yield from self._waits_ended(USUAL, self._now.waking)
        level = USUAL
        for tier in (self._requests, self._raised, self._steps, self._controlled):
            for move in list(tier(level)):
                level = UNUSUAL if move.level == USUAL else level
                yield move
        if not self._now.raised and not any(self._locals[x.index].inbox for x in self._machines):
            yield from self._from_outside(level)

    def _requests(self, level: int) -> Iterator[Move]:
        syncs, blockers = self._standing.syncs, self._standing.blockers
        open_ = [(x, stand, e) for x, stand in syncs for e in stand.requests if e not in blockers]
        open_.sort(key=lambda each: each[2][0] == st.WORLD)
        for at, (thread, stand, event) in enumerate(open_):
            is_best = at == 0 or (stand.shuffled and stand is open_[0][1])
            move = Move(
                self._now, level if is_best else UNUSUAL, Step("fires", event[1], stand.origin)
            )
            move.marks = ((thread.owner == st.WORLD, event),)
            yield from self._fire(move, event)

    def _raised(self, level: int) -> Iterator[Move]:
        for event in self._now.raised[:1]:
            move = Move(Situation(self._locals, self._now.raised[1:]), level)
            if event in self._standing.blockers:
                yield move
            else:
                move.steps = (Step("fires", event[1], Origin()),)
                yield from self._fire(move, event)

    def _fire(self, move: Move, event: Event) -> Iterable[Move]:
        for machine in (x for x in self._machines if event in x.hears):
            local = move.locals[machine.index]
            move.locals[machine.index] = local._replace(inbox=(*local.inbox, event))
        moves = [move]
        woken = [x for x in self._standing.syncs if event in (*x[1].requests, *x[1].waits)]
        move.marks += tuple(("past", stand.origin) for _, stand in woken)
        for thread, _ in woken:
            moves = [x for each in moves for x in self._woken(thread, each, event[1])]
        return moves

    def _woken(self, thread: Process, move: Move, last: str) -> Iterable[Move]:
        """A thread that ran just before may have stopped this one."""
        is_there = move.locals[thread.index].at == self._locals[thread.index].at
        return resume(self._system, thread, move, last) if is_there else (move,)

    def _all(self, process: Process, codes: Iterable[Code], move: Move) -> list[Move]:
        moves = [move]
        for code in codes:
            moves = [x for each in moves for x in run(self._system, process, code, each)]
        return moves

    def _steps(self, level: int) -> Iterator[Move]:
        """What machines do by themselves: stop, start, take what is certain, and hear events."""
        for machine in self._machines:
            local, is_live = self._locals[machine.index], self._standing.is_live(machine)
            move = Move(self._now, level)
            if local.bits[0] and local.at != STARTED:
                yield from self._follow(machine, move, _STOP)
            elif local.at == STARTING and is_live:
                move.locals[machine.index] = local._replace(at=STARTED)
                yield from self._follow(machine, move, _START)
            elif local.inbox:
                move.locals[machine.index] = local._replace(inbox=local.inbox[1:])
                yield from self._hear(machine, move, local.inbox[0]) if is_live else (move,)
            if local.at == STARTED and is_live and (certain := self._ways(machine, None)[0]):
                yield from self._taken(machine, Move(self._now, level), certain)

    def _ways(
        self, machine: Process, event: Event | None
    ) -> tuple[list[int], dict[int, tuple[int, int]]]:
        """The transitions that are enabled for certain, and the odds of those that may be."""
        certain, possible, bits = [], {}, self._locals[machine.index].bits
        for at, way in enumerate(machine.ways):
            if bits[way.source] and (event in way.events if event else not way.events):
                odds = way.condition(self._locals, None)
                if odds == (USUAL, IMPOSSIBLE) and (event or _leads_on(machine, at)):
                    certain.append(at)
                elif odds[0] < IMPOSSIBLE:
                    possible[at] = odds
        return certain, possible

    def _hear(self, machine: Process, move: Move, event: Event) -> Iterator[Move]:
        certain, possible = self._ways(machine, event)
        for fails in product((0, 1), repeat=len(possible)):
            chosen = list(zip(possible.items(), fails, strict=True))
            level = max((odds[side] for (_, odds), side in chosen), default=USUAL)
            if level < IMPOSSIBLE:
                enabled = [*certain, *(at for (at, _), side in chosen if not side)]
                yield from self._taken(machine, move.fork(level), enabled) or (move.fork(level),)

    def _taken(self, machine: Process, move: Move, enabled: list[int]) -> list[Move]:
        return self._follow(machine, move, tuple(sorted(enabled))) if enabled else []

    def _follow(self, machine: Process, move: Move, enabled: tuple[int, ...] | str) -> list[Move]:
        assert machine.chart is not None
        blockers, local = self._standing.blockers, move.locals[machine.index]
        nodes = machine.chart.nodes if blockers else ()
        blocked = frozenset(x.index for x in nodes if (machine.owner, x.name) in blockers)
        bits, parts = _planned(machine.chart, local.bits, enabled, blocked)
        move.locals[machine.index] = local._replace(bits=bits)
        for way in (machine.ways[at] for kind, at, _ in parts if kind not in (LEAVE, ENTER)):
            move.steps += (Step("goes", way.title or "the same state", way.origin),)
        return self._all(machine, (machine.parts[x] for x in parts), move) if parts else []

    def _controlled(self, level: int) -> Iterator[Move]:
        """Relations that cannot stay as they are."""
        for relation in self._system.of_kind(RELATION):
            local, standing = self._locals[relation.index], self._standing
            may_act = standing.is_armed(relation) and standing.is_live(relation)
            if local.acting and not may_act:
                yield from self._rest(relation, Move(self._now, level), called=local.called)
            elif may_act and not local.acting and self._is_called(relation):
                yield from self._wake(relation, Move(self._now, level))

    def _is_called(self, relation: Process) -> bool:
        return self._locals[relation.index].called or self._standing.is_held(relation, st.ACTIVATE)

    def _wake(self, relation: Process, move: Move) -> list[Move]:
        move.locals[relation.index] = move.locals[relation.index]._replace(acting=True)
        codes = (x for gate, x in relation.reactions if not gate or self._standing.is_open(gate))
        return self._all(relation, codes, move)

    def _rest(self, relation: Process, move: Move, *, called: bool) -> list[Move]:
        local = move.locals[relation.index]
        move.locals[relation.index] = local._replace(acting=False, called=called)
        return self._all(relation, [relation.code], move)

    def _from_outside(self, level: int) -> Iterator[Move]:
        system, standing = self._system, self._standing

        def move(odds: int, kind: str, subject: str, origin: Origin) -> Move:
            return Move(self._now, max(level, odds), Step(kind, subject, origin))

        for event in (x for x in system.free if x not in standing.blockers):
            kind = "cue" if event[0] == st.WORLD and event[1] in system.cues else "outside"
            yield from self._fire(move(USUAL, kind, event[1], Origin()), event)
        yield from self._waits_ended(level, system.by_index)
        for each in system.processes:
            for at, origin, code in each.routines:
                if standing.is_open((each.index, at)):
                    yield from run(system, each, code, move(USUAL, "runs", each.name, origin))
            yield from self._switched(each, partial(move, kind="switches", subject=each.name))
        for machine in self._machines:
            if self._locals[machine.index].at == STARTED and standing.is_live(machine):
                certain, possible = self._ways(machine, None)
                for at, (odds, _) in possible.items():
                    yield from self._taken(
                        machine, Move(self._now, max(level, odds)), [*certain, at]
                    )
        for each in system.of_kind(RELATION):
            if self._locals[each.index].acting:
                yield from self._rest(
                    each, move(USUAL, "rests", each.name, each.origin), called=False
                )
            elif (
                standing.is_armed(each)
                and standing.is_live(each)
                and (odds := each.enabling(self._locals, None)[0]) < IMPOSSIBLE
            ):
                yield from self._wake(each, move(odds, "wakes", each.name, each.origin))

    def _waits_ended(self, level: int, among: Container[int]) -> Iterator[Move]:
        """Waits that end on one tick all do so before the first of their requests can fire."""
        timed = [(x, stand, stand.ending) for x, stand in self._standing.syncs if stand.ending]
        for at, (thread, stand, ending) in enumerate(timed):
            if thread.index not in among or (odds := ending(self._locals, None)[0]) == IMPOSSIBLE:
                continue
            start = Move(self._now, max(level, odds), Step("ends", thread.name, stand.origin))
            for move in resume(self._system, thread, start, ""):
                there = thread.code[max(move.locals[thread.index].at, 0)]
                if move.raised or (isinstance(there, Stand) and there.requests):
                    move.waking = tuple(x.index for x, _, _ in timed[at + 1 :] if x.index in among)
                yield move

    def _switched(self, process: Process, make: Callable[..., Move]) -> Iterator[Move]:
        local, is_muted = self._locals[process.index], process.index in self._system.muted
        if process.guard is None and not (is_muted and local.off):
            return
        odds = process.guard(self._locals, None)[not local.off] if process.guard else USUAL
        if (level := max(odds, RESET if is_muted else UNUSUAL)) < IMPOSSIBLE:
            move = make(level, origin=process.origin)
            move.locals[process.index] = local._replace(off=not local.off)
            yield move


def _leads_on(machine: Process, way: int) -> bool:
    """One that leaves the machine where it was is taken once a tick, and so shuts out no other."""
    assert machine.chart is not None
    arrow = machine.chart.arrows[way]
    line = {arrow.source, *arrow.source.ancestors, *arrow.source.below()}
    return bool(arrow.targets) and all(x not in line and x.history is None for x in arrow.targets)


@lru_cache(maxsize=20_000)
def _planned(
    chart: Chart, bits: bytes, enabled: tuple[int, ...] | str, blocked: frozenset[int]
) -> tuple[bytes, _Parts]:
    """The engine's own step. Memories that nothing can read are dropped."""
    row, layout = np.frombuffer(bits, bool).copy(), chart.layout
    if isinstance(enabled, str):
        plan = chart.start(row) if enabled == _START else chart.stop(row)
    else:
        plan = chart.step(row, list(enabled), set(blocked))
    parts = sorted(plan.parts)
    for kind, at, hook in (part for part in parts if part[0] in (LEAVE, ENTER)):
        row[abs(at)] = kind == ENTER
        if layout.suspends:
            row[layout.states + abs(at)] = hook == "suspend"
    suspended = row[layout.suspended]
    read = [
        bool(x.histories or (layout.suspends and suspended[x.index])) for x, _ in chart.memories
    ]
    row[layout.suspended.stop :] = plan.memory & np.array(read, bool)
    return row.tobytes(), parts
