"""Find the situations from which threads can never go on: blocked requests and deadlocks."""

from collections.abc import Iterator, Mapping

from ...model.problems import Origin, names_listed
from .findings import BLOCKED, DEADLOCK, Finding
from .processes import Goto, Pass, Process, Raise, Stand, Test
from .search import Search
from .situations import Event, Situation
from .system import Standing


def jams(search: Search) -> Iterator[tuple[Finding, list[Stand]]]:
    """Each with the syncs that are caught in it."""
    hopeful = {thread: search.hopeful(thread.index) for thread in search.system.ranked}
    told: set[Origin] = set()
    for situation in search.usual():
        standing, number = Standing(search.system, situation.locals), search.visited[situation]
        stuck = {x: stand for x, stand in standing.syncs if number not in hopeful[x]}
        waits_on = _waits_on(situation, standing, stuck)
        for thread in (x for x in waits_on if stuck[x].origin not in told):
            ring = [
                x for x in waits_on if _leads(waits_on, thread, x) and _leads(waits_on, x, thread)
            ]
            if len(ring) > 1:
                kind, message = DEADLOCK, _deadlock(ring, stuck, standing)
            elif stuck[thread].requests:
                kind, ring = BLOCKED, [thread]
                message = _blocked(thread, stuck[thread], waits_on[thread], stuck)
            else:
                continue
            if not told.isdisjoint(stuck[x].origin for x in ring):
                continue
            told.update(stuck[x].origin for x in ring)
            finding = Finding(kind, stuck[thread].origin, message, search.trace(situation))
            yield finding, [stuck[x] for x in ring]


def _waits_on(
    situation: Situation, standing: Standing, stuck: Mapping[Process, Stand]
) -> dict[Process, list[Process]]:
    """Those that each thread needs to move first. A block `for ever` is meant, and is let be."""
    found = {}
    for thread, stand in stuck.items():
        blockers = [[x for x in standing.blockers.get(e, ()) if x in stuck] for e in stand.requests]
        is_meant = bool(blockers) and all(any(stuck[x].forever for x in each) for each in blockers)
        if stand.forever or is_meant or not all(blockers):
            continue
        found[thread] = [x for each in blockers for x in each]
        for other in (x for x in stuck if x is not thread and stand.waits):
            if not _ahead(other, situation.locals[other.index].at).isdisjoint(stand.waits):
                found[thread].append(other)
    return found


def _ahead(thread: Process, start: int) -> set[Event]:
    """The events that it requests or raises from here on."""
    pending, seen, events = [start], set(), set[Event]()
    while pending:
        if (at := pending.pop()) in seen or at == len(thread.code):
            continue
        seen.add(at)
        match thread.code[at]:
            case Goto(target):
                pending.append(target)
                continue
            case Test(otherwise=target) | Pass(otherwise=target):
                pending.append(target)
            case Stand(requests=requests):
                events.update(requests)
            case Raise(event):
                events.add(event)
        pending.append(at + 1)
    return events


def _leads(waits_on: Mapping[Process, list[Process]], start: Process, goal: Process) -> bool:
    found = list(waits_on[start])
    for each in found:
        found += [x for x in waits_on.get(each, ()) if x not in found]
    return goal in found


def _wish(stand: Stand) -> str:
    events = names_listed([name for _, name in stand.requests or stand.waits], "or")
    return f"requests {events}" if stand.requests else f"waits for {events}"


def _deadlock(ring: list[Process], stuck: Mapping[Process, Stand], standing: Standing) -> str:
    def state(thread: Process) -> str:
        stand = stuck[thread]
        names = [x.name for e in stand.requests for x in standing.blockers[e] if x in stuck]
        blocked = f", blocked by {names_listed(names)}" if names else ""
        return f"'{thread.name}' ({stand.origin.spot}) {_wish(stand)}{blocked}"

    return (
        f"These threads can come to a deadlock: {'; '.join(map(state, ring))}. "
        "Change the order of their syncs, or give one a time limit, such as 'for 2 s'."
    )


def _blocked(
    thread: Process, stand: Stand, others: list[Process], stuck: Mapping[Process, Stand]
) -> str:
    other = next((x for x in others if not stuck[x].forever), others[0])
    return (
        f"'{thread.name}' {_wish(stand)}, which '{other.name}' ({stuck[other].origin.spot}) can "
        "come to block for ever. Give that block an end that comes, or if it is meant, write "
        "'for ever' in place of its end."
    )
