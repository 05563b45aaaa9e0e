"""Run a process's code within a move, down every branch that is open."""

from collections.abc import Iterator

from ...model import statements as st
from .findings import Step
from .processes import (
    RELATION,
    START,
    STOP,
    Code,
    Control,
    Count,
    Goto,
    Pass,
    Process,
    Raise,
    Seen,
    Stand,
    Test,
)
from .situations import ARMED, IDLE, IMPOSSIBLE, STARTING, SUSPENDED, Local, Move
from .system import System

_RUNNING = -2
MOST_QUEUED = 32  # events that wait to be offered, or to be heard by a machine


def resume(system: System, thread: Process, move: Move, last: str | None) -> Iterator[Move]:
    """Run a thread from where it stands, until it stands again or ends."""
    local = move.locals[thread.index]
    move.locals[thread.index] = local._replace(at=_RUNNING)
    move.moved |= 1 << thread.index
    for each in run(system, thread, thread.code, move, local.at + 1, last):
        if each.locals[thread.index].at == _RUNNING:
            each.locals[thread.index] = _changed(thread, each.locals[thread.index], STOP)
        yield each


def run(
    system: System, process: Process, code: Code, move: Move, at: int = 0, last: str | None = None
) -> Iterator[Move]:
    """A loop that comes round to the same situation without a sync leads nowhere."""
    pending, laps, own = [(at, move)], set(), process.index
    is_story = move.locals[own].at == _RUNNING
    while pending:
        at, move = pending.pop()
        local = move.locals[own]
        if at == len(code) or (is_story and local.at != _RUNNING):
            yield move
            continue
        match code[at]:
            case Stand(origin) as stand:
                if stand.is_until and stand.ending and ("at", origin) not in move.marks:
                    level = stand.ending(move.locals, last)[0]
                    through = move.fork(level, Step("holds", "", origin))
                    through.marks += (("at", origin),)
                    pending += [(at + 1, through)] if level < IMPOSSIBLE else []
                move.locals[own] = local._replace(at=at)
                move.marks += (("at", origin),)
                yield move
            case Test(condition, origin, otherwise):
                odds = condition(move.locals, last)
                for level, target, kind in (
                    (odds[1], otherwise, "fails"),
                    (odds[0], at + 1, "holds"),
                ):
                    steps = [Step(kind, "", origin)] if origin and IMPOSSIBLE not in odds else []
                    pending += [(target, move.fork(level, *steps))] if level < IMPOSSIBLE else []
            case Goto(target):
                if (lap := (at, move.level, move.situation)) not in laps:
                    laps.add(lap)
                    pending += [(target, move)] if len(move.raised) <= MOST_QUEUED else []
                    yield from [move] * (len(move.raised) > MOST_QUEUED)
            case Count(slot, passes):
                move.locals[own] = _counted(local, slot, passes)
                pending.append((at + 1, move))
            case Pass(slot, otherwise):
                move.locals[own] = _counted(local, slot, max(local.counts[slot] - 1, 0))
                pending.append((at + 1 if local.counts[slot] else otherwise, move))
            case Control() | Raise() | Seen() as effect:
                _apply(system, process, effect, move)
                pending.append((at + 1, move))


def _counted(local: Local, slot: int, passes: int) -> Local:
    return local._replace(counts=(*local.counts[:slot], passes, *local.counts[slot + 1 :]))


def _apply(system: System, process: Process, effect: Control | Raise | Seen, move: Move) -> None:
    if isinstance(effect, Seen):
        move.marks += (effect.mark,)
    elif isinstance(effect, Raise):
        move.marks += ((process.owner == st.WORLD, effect.event),)
        move.raised += (effect.event,) * (effect.event in system.named)
    else:
        for target in (system.by_index[x] for x in effect.targets if x in system.by_index):
            move.locals[target.index] = _changed(target, move.locals[target.index], effect.kind)
            move.moved |= (effect.kind == STOP) << target.index


def _changed(target: Process, local: Local, kind: str) -> Local:
    if kind == STOP:
        return local._replace(at=IDLE, counts=target.first.counts, called=False)
    if target.kind != RELATION:
        starts = kind in (START, st.ACTIVATE) and local.at == IDLE
        paused = local.paused if kind == START else kind == st.SUSPEND
        return local._replace(at=STARTING if starts else local.at, paused=paused)
    if local.at == IDLE or kind == START:
        return local._replace(at=target.first.at) if local.at == IDLE and kind == START else local
    if kind == st.ACTIVATE:
        return local._replace(called=True)
    return (
        local._replace(at=ARMED) if kind == st.ARM else local._replace(at=SUSPENDED, called=False)
    )
