"""Compare events with what threads have bid at the syncs where they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...model.statements import WORLD
from ...space import chance
from ...space.arrays import Floats, Indices, Mask, Vectors
from ..moment import Moment
from ..tasks import ORDER
from . import pairs
from .code import Stand
from .events import Bid, EventKind, Reach, Reference, Via
from .references import groups_of
from .runs import ThreadRun


@dataclass(frozen=True)
class Batch:
    """One event for some actors or pairs. For the world, `first` is a single 0."""

    event: int
    first: Indices
    second: Indices | None = None
    normals: Vectors | None = None  # of contacts, from second to first

    def only(self, rows: Indices | Mask) -> "Batch":
        second = None if self.second is None else self.second[rows]
        normals = None if self.normals is None else self.normals[rows]
        return Batch(self.event, self.first[rows], second, normals)


@dataclass(frozen=True)
class Request:
    """The event that some slots at one sync would have, if it were up to them."""

    run: ThreadRun
    stand: Stand
    slots: Indices
    batch: Batch


def blocked(kind: EventKind, batch: Batch, runs: Sequence[ThreadRun], moment: Moment) -> Mask:
    result, notes = np.zeros(len(batch.first), bool), moment.directions
    for bid in kind.blockers:
        if (found := blocked_by(bid, batch, runs[bid.thread])) is None:
            continue
        if notes.active and kind.owner != WORLD:
            exempt = notes.weight(runs[bid.thread].thread.handle.item.name, np.ones(1)) == 0
            found = found & ~exempt.take(batch.first, mode="clip")
        result |= found
    ends = (
        [None] if kind.owner == WORLD else [x for x in (batch.first, batch.second) if x is not None]
    )
    for end in ends if notes.active else ():
        if (forbidden := notes.forbids(kind.name, end)) is not None:
            result |= forbidden
    return result


def blocked_by(bid: Bid, batch: Batch, run: ThreadRun) -> Mask | None:
    via, cast = bid.reference.via, run.moment.view.cast
    if (slots := run.standing.get(bid.sync)) is None:
        return None
    if via is Via.WHOLE:
        return np.ones(len(batch.first), bool)
    if via is Via.PAIR:
        assert batch.second is not None
        own = pairs.code_of(cast, *_ends(run, slots))
        return np.isin(pairs.code_of(cast, batch.first, batch.second), own)
    meant = np.zeros(cast.count + len(cast.props), bool)
    if via is Via.GROUP:
        for _, members in groups_of(run.select(slots), bid.reference):
            meant[members] = True
    else:
        meant[owners(run, bid.reference, slots).first if via is not Via.MY_PAIRS else slots] = True
    result: Mask = meant[batch.first]
    return result if batch.second is None else result | meant[batch.second]


def heard(run: ThreadRun, reference: Reference, slots: Indices, batch: Batch) -> Indices:
    """For each slot, which of the batch's firings it hears, or -1."""
    cast, via = run.moment.view.cast, reference.via
    if via is Via.WHOLE:
        return np.zeros(len(slots), np.intp)
    if via is Via.GROUP:  # such an event is shared, and so fires alone
        found = np.full(len(slots), -1)
        for rows, members in groups_of(run.select(slots), reference):
            found[rows] = 0 if batch.first[0] in members else -1
        return found
    if via is Via.PAIR:
        assert batch.second is not None
        fired = pairs.code_of(cast, batch.first, batch.second)
        own, order = pairs.code_of(cast, *_ends(run, slots)), fired.argsort()
        nearest = order.take(fired.searchsorted(own, sorter=order), mode="clip")
        return np.where(fired[nearest] == own, nearest, -1)
    own = slots if via is Via.MY_PAIRS else owners(run, reference, slots).first
    if batch.second is None and np.array_equal(own, batch.first):
        return np.arange(len(own))
    by_thing = np.full(cast.count + len(cast.props), -1)
    by_thing[batch.first] = np.arange(len(batch.first))
    if batch.second is not None:
        by_thing[batch.second] = np.arange(len(batch.first))
    result: Indices = by_thing[own]
    return result


def requests(
    run: ThreadRun, reach: Reach, kinds: Sequence[EventKind], runs: Sequence[ThreadRun]
) -> Iterator[Request]:
    """Each slot's first request of this reach that is not blocked."""
    for at, slots in run.standing.items():
        stand = run.thread.code[at]
        if not isinstance(stand, Stand):
            continue
        options = [x for x in enumerate(stand.requests) if kinds[x[1].event].reach is reach]
        if not options:
            continue
        batches = [owners(run, reference, slots) for _, reference in options]
        shut = [blocked(kinds[batch.event], batch, runs, run.moment) for batch in batches]
        # A prop has no events.
        shut = [
            x | (batch.first >= max(run.moment.count, 1))
            for x, batch in zip(shut, batches, strict=True)
        ]
        best = None
        if len(options) > 1:
            places = [_place(run, stand, slots, position) for position, _ in options]
            best = np.where(shut, np.inf, places).argmin(axis=0)
        for index, batch in enumerate(batches):
            wins = ~shut[index] if best is None else ~shut[index] & (best == index)
            if wins.all():
                yield Request(run, stand, slots, batch)
            elif wins.any():
                yield Request(run, stand, slots[wins], batch.only(wins))


def _place(run: ThreadRun, stand: Stand, slots: Indices, position: int) -> Floats:
    if stand.shuffle is None:
        return np.full(len(slots), float(position))
    return chance.uniform(run.table.variables[ORDER].data[slots], position)


def _ends(run: ThreadRun, slots: Indices) -> tuple[Indices, Indices]:
    assert run.table.ends is not None
    return run.table.ends[0][slots], run.table.ends[1][slots]


def owners(run: ThreadRun, reference: Reference, slots: Indices) -> Batch:
    """The one owner that each slot means."""
    if reference.via is Via.WHOLE:
        return Batch(reference.event, np.zeros(len(slots), np.intp))
    if run.table.ends is None:
        return Batch(reference.event, slots)
    first, second = _ends(run, slots)
    if reference.via is Via.PAIR:
        return Batch(reference.event, first, second)
    return Batch(reference.event, first if reference.via is Via.SELF else second)
