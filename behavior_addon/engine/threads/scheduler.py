"""Choose events and fire them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ...model.problems import Origin
from ...model.statements import OTHER, PAIR, WORLD
from ...space import vectors as v
from ...space.arrays import Indices, Mask, Vectors
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..moment import Moment, Raised
from ..names import stored
from ..notes.note import FORBID
from ..selection import Selection, WorldSelection
from ..tasks import NORMAL, Firing, Task
from . import bids, pairs
from .bids import Batch, Request
from .events import EventKind, Events, Reach, Reference, Via
from .runs import ThreadRun

MAX_EVENTS = 1000  # that one thread may have fired for one actor or pair in a tick
_THE_WORLD = np.zeros(1, np.intp)


class _Offer:
    """The engine's own request. It ranks below every thread's, and lapses if it stays blocked."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.pending = batch, np.ones(len(batch.first), bool)


class Scheduler:
    """Fires requested events that are not blocked, until there is none.

    Every actor fires its best local event, all together, until none can. Then the pairs that are
    the best at both of their ends fire theirs, and it goes back to local events. Only when no pair
    can does one shared event fire. Requested events that fire together cannot affect each other,
    so this is also a valid run of one event at a time. An offer goes to all pairs at once, and
    those that share an actor then take turns by the lot.

    Within each of the three, the best is that of the thread with the highest priority, then of the
    thread declared first, then of the first actor (for pairs, of a seeded lot), and then the first
    in the request list. Threads that an event wakes run in that order too.
    """

    def __init__(self, events: Events, runs: Sequence[ThreadRun], moment: Moment) -> None:
        self._events, self._kinds, self._moment = events, events.kinds, moment
        self.runs = runs  # by table
        self.ranked = sorted(runs, key=lambda run: -run.thread.priority)
        self._has_news = True  # whether a request may have become possible since the last search
        self._edits = 0

    def wake_the_due(self) -> None:
        for run, due in [(run, run.due()) for run in self.ranked]:
            for sync, slots in due:
                run.resume(sync, slots)

    def blocked(self, owner: str, name: str, first: Indices, second: Indices | None = None) -> Mask:
        if (number := self._events.numbers.get((owner, name))) is None:
            return np.zeros(len(first), bool)
        return bids.blocked(
            self._kinds[number], Batch(number, first, second), self.runs, self._moment
        )

    def offer_to_world(self, name: str) -> bool:
        return bool(self.offer(WORLD, name, _THE_WORLD)[0])

    def offer(
        self,
        owner: str,
        name: str,
        first: Indices,
        second: Indices | None = None,
        normals: Vectors | None = None,
    ) -> Mask:
        """Offer an event to some owners, and run until nothing can fire. Gives where it fired."""
        number = self._events.numbers.get((owner, name))
        if number is None or not len(first):
            return np.ones(len(first), bool)
        offer = _Offer(Batch(number, first, second, normals))
        self.settle(offer)
        return ~offer.pending

    def can_block(self, owner: str, name: str) -> bool:
        number = self._events.numbers.get((owner, name))
        is_noted = self._moment.directions.naming(FORBID, name) is not None
        return number is not None and (is_noted or bool(self._kinds[number].blockers))

    def announce(self, owner: str, name: str, slots: Indices, origin: Origin) -> None:
        """Raise an entered state's event. If nobody names it, it is only logged."""
        number = self._events.numbers.get((owner, name))
        logged = Firing(name, None if owner == WORLD else slots)
        self._moment.raised.append(
            logged if number is None else Raised(number, np.sort(slots), None, origin)
        )

    def settle(self, offer: _Offer | None = None) -> None:
        """Run until nothing can fire, and then likewise for each event that has been raised."""
        if self.runs or offer:
            self._exhaust(offer)
        moment = self._moment
        repeats: defaultdict[Origin, Indices] = defaultdict(lambda: np.zeros(moment.count + 1, int))
        while moment.raised:
            if isinstance(raised := moment.raised.popleft(), Firing):
                moment.firings.append(raised)
                continue
            kind, counts = self._kinds[raised.event], repeats[raised.origin]
            counts[raised.first] += 1
            if (storm := counts[raised.first] > self._most(kind.owner)).any():
                task = Task({}, np.ones(1), 1)
                me = Selection(moment, task, raised.first)
                message = f"an event storm: '{kind.name}' is raised without end. Wait in between."
                me = WorldSelection.of(moment, task) if kind.owner == WORLD else me
                me.fail(raised.origin, storm, message)
            self._exhaust(_Offer(Batch(raised.event, raised.first, raised.second)))

    def _most(self, owner: str) -> int:
        """The world may fairly answer each actor with an event of its own."""
        return MAX_EVENTS + (4 * self._moment.count if owner == WORLD else 0)

    def _exhaust(self, offer: _Offer | None) -> None:
        while True:
            self._start_the_ready()
            edits = sum(run.table.edits for run in self.runs)
            self._has_news |= edits != self._edits
            self._edits = edits
            batches = self._local(offer) or self._paired(offer) or self._shared(offer)
            if not batches:
                self._has_news = False
                return
            self._has_news = True
            self._fire(batches)

    def _start_the_ready(self) -> None:
        starts = Counter[ThreadRun]()
        while run := next((run for run in self.ranked if 0 in run.standing), None):
            starts[run] += 1
            if starts[run] > MAX_EVENTS:
                message = (
                    f"this was started {MAX_EVENTS:,} times in one tick, without waiting. "
                    "Put a command or 'wait for tick' before the 'jump' or 'start'."
                )
                me = run.select(run.standing[0])
                me.fail(run.thread.handle.item.origin, np.ones(1, bool), message)
            run.resume(0, run.standing[0])

    def _requests(self, run: ThreadRun, reach: Reach) -> list[Request]:
        return list(bids.requests(run, reach, self._kinds, self.runs)) if self._has_news else []

    def _open(self, offer: _Offer | None, reach: Reach) -> Indices:
        """The offer's owners that are still to have it, and can."""
        if offer is None or (kind := self._kinds[offer.batch.event]).reach is not reach:
            return _THE_WORLD[:0]
        rows = np.flatnonzero(offer.pending)
        return (
            rows[~bids.blocked(kind, offer.batch.only(rows), self.runs, self._moment)]
            if len(rows)
            else rows
        )

    def _local(self, offer: _Offer | None) -> list[Batch]:
        chosen = np.full(self._moment.count, -1)
        events = set()
        for request in (x for run in self.ranked for x in self._requests(run, Reach.LOCAL)):
            if len(slots := request.slots[chosen[request.slots] < 0]):
                chosen[slots] = request.batch.event
                events.add(request.batch.event)
                self._grant(request, slots)
        rows = self._open(offer, Reach.LOCAL)
        if offer is not None and len(rows := rows[chosen[offer.batch.first[rows]] < 0]):
            chosen[offer.batch.first[rows]], offer.pending[rows] = offer.batch.event, False
            events.add(offer.batch.event)
        return [Batch(event, np.flatnonzero(chosen == event)) for event in sorted(events)]

    def _paired(self, offer: _Offer | None) -> list[Batch]:
        found = [x for run in self.ranked for x in self._requests(run, Reach.PAIR)]
        if not found:
            if offer is None or not len(rows := self._open(offer, Reach.PAIR)):
                return []
            offer.pending[rows] = False
            return [offer.batch.only(rows)]
        sizes = [len(x.slots) for x in found]
        first = np.concatenate([x.batch.first for x in found])
        second = np.concatenate([x.batch.second for x in found if x.batch.second is not None])
        ranks = np.repeat([self.ranked.index(x.run) for x in found], sizes)
        order = np.lexsort([pairs.lot_of(self._moment, first, second), ranks])
        wins = np.zeros(len(order), bool)
        wins[order] = pairs.leaders(first[order], second[order], self._moment.count)
        batches = []
        for request, won in zip(found, np.split(wins, np.cumsum(sizes)[:-1]), strict=True):
            if won.any():
                self._grant(request, request.slots[won])
                batches.append(request.batch.only(won))
        return batches

    def _shared(self, offer: _Offer | None) -> list[Batch]:
        for run in self.ranked:
            if found := self._requests(run, Reach.SHARED):
                turns = [run.turn_of(request.slots) for request in found]
                request, turn = min(zip(found, turns, strict=True), key=lambda x: int(x[1].min()))
                first = np.array([turn.argmin()])
                self._grant(request, request.slots[first])
                return [request.batch.only(first)]
        if offer is None or not len(rows := self._open(offer, Reach.SHARED)):
            return []
        offer.pending[rows[0]] = False
        return [offer.batch.only(rows[:1])]

    def _grant(self, request: Request, slots: Indices) -> None:
        run = request.run
        run.granted[slots] = granted = run.granted[slots] + 1
        most = self._most(run.owner)
        if (storm := granted > most).any():
            message = (
                f"an event storm: '{self._kinds[request.batch.event].name}' and its like fired "
                f"{most:,} times in one tick, since this loop never waits for time to pass. "
                "Put 'wait for tick' in it."
            )
            run.select(slots).fail(request.stand.origin, storm, message)

    def _fire(self, batches: list[Batch]) -> None:
        """Everyone hears the events before anyone runs, since running changes the bids."""
        woken: dict[ThreadRun, dict[int, Indices]] = {}
        for batch in batches:
            kind = self._kinds[batch.event]
            self._record(kind, batch)
            for bid in kind.listeners:
                run = self.runs[bid.thread]
                if (slots := run.standing.get(bid.sync)) is None:
                    continue
                which = bids.heard(run, bid.reference, slots, batch)
                if not (hears := which >= 0).all():
                    slots, which = slots[hears], which[hears]
                if len(slots):
                    _tell(run, bid.reference, slots, batch, which, kind)
                    earlier = woken.setdefault(run, {}).get(bid.sync)
                    woken[run][bid.sync] = slots if earlier is None else np.union1d(earlier, slots)
        for run in (run for run in self.ranked if run in woken):
            for sync, slots in sorted(woken[run].items()):
                run.resume(sync, slots)

    def _record(self, kind: EventKind, batch: Batch) -> None:
        moment = self._moment
        actors = None if kind.owner == WORLD else batch.first
        firing = Firing(kind.name, actors, batch.second, batch.event)
        if kind.is_logged:
            moment.firings.append(firing)
        if kind.overheard:
            moment.overheard.append(firing)
        if kind.counted:
            moment.shared[kind.tally] = moment.shared[kind.tally] + len(batch.first)
            ends = [] if kind.owner == WORLD else [batch.first, batch.second]
            for end in (end for end in ends if end is not None):
                fired = np.bincount(end, minlength=moment.count)[: moment.count]
                moment.columns[kind.tally] = moment.columns[kind.tally] + fired


def _tell(
    run: ThreadRun,
    reference: Reference,
    slots: Indices,
    batch: Batch,
    which: Indices,
    kind: EventKind,
) -> None:
    """Give woken slots the event, and the `other` and `normal` that came with it."""
    run.remember_ending(slots, batch.event, batch.first[which])
    if (
        reference.via is Via.SELF
        or kind.owner == WORLD
        or run.thread.mentions.isdisjoint((OTHER, NORMAL))
    ):
        return
    me, batch = run.select(slots), batch.only(which)
    is_first = me.ids == batch.first
    if run.owner != PAIR:
        other = (
            batch.first if batch.second is None else np.where(is_first, batch.second, batch.first)
        )
        me.keep(stored(OTHER, Kind.THING), Maybe(other))
    if batch.normals is not None:
        normals = v.scaled(batch.normals, np.where(is_first, 1.0, -1.0))
        me.keep(stored(NORMAL, Kind.VECTOR), Maybe(normals))
