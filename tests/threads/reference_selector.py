"""Fire one event at a time, by the rules under "Which event fires" in docs/threads.md."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from threads.reference_threads import ACTOR, OFFERS, PAIR, WORLD, Event

LOCAL, PAIRED, SHARED = REACHES = ("local", "pair", "shared")


class Request(NamedTuple):
    """Of two with the same reach, the lesser is the better."""

    is_offer: bool
    thread: int
    owner: object  # the actor, or a pair's lot
    place: int
    event: Event


def shared_kinds(play):
    """The events of actors and pairs that others hear, or that another actor can block."""
    found = set()
    for thread, blocking, prefix, kind in play.mentions():
        is_own = thread == ACTOR and prefix in ("", "self")
        if kind[0] == ACTOR and not is_own and (thread == ACTOR or not blocking):
            found.add(kind)
        if kind[0] == PAIR and thread == WORLD and not blocking:
            found.add(kind)
    return found


class Selector:
    """`lot(pair, tick)` settles ties between pairs. `seen` counts what the run came across."""

    reaches = REACHES

    def __init__(self, play, lot):
        self.play, self._lot, self._shared = play, lot, shared_kinds(play)
        self.seen = Counter()
        self._bids, self._offered, self._tick = {}, [], 0

    def reach(self, event):
        if not event.owner or event.kind in self._shared:
            return SHARED
        return LOCAL if len(event.owner) == ACTOR else PAIRED

    def run(self, cues_by_tick):
        """(frame, event) for every firing."""
        for self._tick, cues in enumerate(cues_by_tick):
            groups, self._offered = self.play.offers(cues), None
            with suppress(StopIteration):
                while True:
                    self._offered = groups.send(self._offered)
                    yield from ((self._tick + 1, event) for event in self._settle())
                    self.seen.update(f"lapsed {_sort_of(x)}" for x in self._offered)

    def _settle(self):
        self._start()
        while chosen := self._choose():
            for event in chosen:
                assert event in [each.event for each in self._possible()]
                self._fire(event)
                yield event

    def _choose(self):
        """One event, or a round of pairs' events that must each be possible when its turn comes."""
        possible = sorted(self._possible(), key=self.order)
        self.seen["blocked"] += sum(not x.is_offer for x in self._requests()) - sum(
            not x.is_offer for x in possible
        )
        for reach in self.reaches:
            if rivals := [each for each in possible if self.reach(each.event) == reach]:
                return self._round(rivals) if reach == PAIRED else [rivals[0].event]
        return []

    def order(self, request):
        return request

    def _round(self, rivals):
        if rivals[0].is_offer:
            return [each.event for each in rivals]
        best = {}
        for each in (each for each in rivals if not each.is_offer):
            for actor in each.event.owner:
                best.setdefault(actor, each)
        winners = [x.event for x in rivals if all(best.get(end) is x for end in x.event.owner)]
        self.seen["rounds of several pairs"] += len(winners) > 1
        return winners

    def _standing(self):
        return [(x, self._bids[x.life]) for x in self.play.instances if x.life]

    def _requests(self):
        for instance, bid in self._standing():
            owner = instance.owner
            turn = self._lot(owner, self._tick) if len(owner) == PAIR else owner
            for place, event in enumerate(bid.requests):
                yield Request(False, instance.rank, turn, place, event)
        for event in self._offered:
            yield Request(True, 0, event.owner, 0, event)

    def blocked(self):
        return {event for _, bid in self._standing() for event in bid.blocks}

    def _possible(self):
        blocked = self.blocked()
        return [each for each in self._requests() if each.event not in blocked]

    def _fire(self, event):
        if event in self._offered and not any(event in x.requests for _, x in self._standing()):
            self._offered.remove(event)
            self.seen[_sort_of(event)] += 1
        else:
            self.seen[self.reach(event), len(event.owner)] += 1
        for life in [x.life for x, bid in self._standing() if event in bid.requests + bid.waits]:
            self._advance(life, event)
        self._start()

    def _start(self):
        while instance := self.play.next_to_start():
            self.seen["idle threads started"] += instance.thread.idle
            self._advance(instance.life, None)

    def _advance(self, life, event):
        with suppress(StopIteration):
            self._bids[life] = life.send(event)

    def canonical(self, trace):
        """The same list for all traces that differ only in the order of independent events.

        Two events are independent if neither is shared and they have no actor in common. Each
        goes one level after the last that it depends on, and a level is sorted.
        """
        levels, everyone, found = Counter(), range(len(self.play.actors)), []
        for frame, event in trace:
            touched = everyone if self.reach(event) == SHARED else event.owner
            level = 1 + max(levels[frame, actor] for actor in touched)
            for actor in touched:
                levels[frame, actor] = level
            found.append((frame, level, event))
        return sorted(found)


def _sort_of(offer):
    return offer.name if offer.name in OFFERS else "cue"
