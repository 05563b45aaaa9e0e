"""Where an actor's threads stand, and who blocks what they request."""

from collections.abc import Iterator

import numpy as np

from ...engine.reasons.blockers import blockers
from ...engine.reasons.spans import stands_at
from ...engine.threads.bids import Batch, owners
from ...engine.threads.code import Stand
from ...engine.threads.events import STEP, TICK
from ...engine.threads.runs import ThreadRun
from ...language.line_text import line_text
from ...model import statements as st
from ...model.document import Script
from .case import Case, code, reason, title
from .explanation import REFUSED, STATES, Reason

_MOST_PAIRS = 4
_STOPPED = {TICK: "it is frozen", STEP: "it stays where it is"}


def of_threads(case: Case) -> Iterator[Reason]:
    for name, effect in _STOPPED.items():
        if (number := case.program.events.numbers.get(("", name))) is not None:
            yield from _blocked(case, Batch(number, np.array([case.row])), f"{effect}: its {name}")
    for run in (run for run in case.company.runs if run.owner != st.WORLD):
        ends, counter = run.table.ends, run.table.counter
        slots = np.array([case.row])
        if ends is not None:
            slots = np.flatnonzero((ends[0] == case.row) | (ends[1] == case.row))
        for slot in slots[run.active[slots] & (counter[slots] > 0)][:_MOST_PAIRS].tolist():
            if isinstance(stand := run.thread.code[counter[slot]], Stand):
                yield from _standing(case, run, slot, stand)


def _standing(case: Case, run: ThreadRun, slot: int, stand: Stand) -> Iterator[Reason]:
    handle, ends, at = run.thread.handle, run.table.ends, int(run.table.counter[slot])
    who, names, began = title(handle), [], None
    if ends is None:
        began = case.since(lambda poses: stands_at(poses, handle.index, slot, at))
    else:
        names = case.names([int(ends[0][slot] + ends[1][slot]) - case.row])
        who += f", with {names[0]},"
    lines = case.program.parts[handle.part].document.lines()
    written = [x for x in lines if x.origin == stand.origin and isinstance(x, st.Statement)]
    place = "is under way"
    if len(written) == 1:
        place = f"is at {code(line_text(written[0]).removesuffix(':'))}"
    elif isinstance(handle.item, Script) and at == len(run.thread.code) - 1:
        place = "has run its commands"
    yield reason(STATES, f"{who} {place}", stand.origin, began, names)
    for reference in stand.requests:
        lead = f"{who} requests {case.program.events.kinds[reference.event].name}, but that"
        yield from _blocked(case, owners(run, reference, np.array([slot])), lead)


def _blocked(case: Case, batch: Batch, lead: str) -> Iterator[Reason]:
    kind = case.program.events.kinds[batch.event]
    for each in case.culprits(blockers(kind, batch, case.company.scheduler, case.moment)):
        yield reason(REFUSED, f"{lead} is blocked by {each.words}", each.origin, each.since)
