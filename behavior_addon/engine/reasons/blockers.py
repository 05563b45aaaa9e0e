"""Who blocks an event."""

from dataclasses import dataclass

import numpy as np

from ...model.statements import WORLD
from ..moment import Moment
from ..notes.note import FORBID, Note
from ..threads.bids import Batch, blocked_by
from ..threads.events import Bid, EventKind
from ..threads.scheduler import Scheduler


@dataclass(frozen=True)
class Block:
    """A thread that stands at a sync which blocks. `slot` is its row, or its pair's first end."""

    bid: Bid
    slot: int


def blockers(
    kind: EventKind, batch: Batch, scheduler: Scheduler, moment: Moment
) -> list[Block | Note]:
    """For a batch of one."""
    ends = [int(x[0]) for x in (batch.first, batch.second) if x is not None]
    found: list[Block | Note] = [
        bound.note
        for bound, mask in moment.directions.of(FORBID)
        if bound.note.word == kind.name
        and (
            bound.is_for_all
            if kind.owner == WORLD
            else mask[[x for x in ends if x < len(mask)]].any()
        )
    ]
    for bid in kind.blockers:
        run = scheduler.runs[bid.thread]
        heeded = moment.directions.weight(run.thread.handle.item.name, np.ones(moment.count))
        shut = blocked_by(bid, batch, run)
        if shut is None or not shut[0] or (kind.owner != WORLD and not heeded[ends[0]]):
            continue
        slots = run.standing[bid.sync]
        actors = slots if run.table.ends is None else run.table.ends[0][slots]
        if run.table.ends is not None:
            own = np.isin(actors, ends) | np.isin(run.table.ends[1][slots], ends)
            actors = actors[own] if own.any() else actors
        found.append(Block(bid, ends[0] if ends[0] in actors else int(actors[0])))
    return found
