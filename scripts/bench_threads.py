"""Benchmarks of b-threads. Each side uses one core, so they count processor time."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import bppy  # type: ignore[import-not-found]
import numpy as np

import behavior_addon as behavior
from bench_measures import BIRD, RULES, SCENE, SIGHT, Comparison, timed

COUNT = 10_000
FRAMES = range(2, 32)
HAREL = f"""{BIRD}
thread KeepAway:
    loop:
        wait for tick
        request keepAway
        separate(radius=1, weight=2)
thread MatchSpeed:
    loop:
        wait for tick
        request matchSpeed
        align(radius={SIGHT})
thread FlyTowardsCenterOfMass:
    loop:
        wait for tick
        request flyTowards
        cohere(radius={SIGHT})
thread FlyAwayFromCenterOfMass:
    loop:
        wait for tick
        request flyAway
        flee(centre(kin))

thread Calm for world:
    loop:
        block Bird.flyAway until cue scare, cue scatter
        wait for cue calm
thread Scared for world:
    loop:
        wait for cue scare
        block Bird.matchSpeed, Bird.flyTowards until cue calm
thread NotCooperative for world:
    loop:
        wait for cue scatter
        block Bird.matchSpeed, Bird.flyTowards, Bird.flyAway until cue calm
"""
TAPS = f"""format 1
actor Tap
populate {COUNT} Tap
thread AddHotThreeTimes:
    loop:
        wait for tick
        repeat 3 times:
            request addHot
thread AddColdThreeTimes:
    loop:
        wait for tick
        repeat 3 times:
            request addCold
thread Interleave:
    loop:
        wait for addHot, block addCold
        wait for addCold, block addHot
"""
PEER_POURS = 500  # of each kind in one run

_processor_time = partial(timed, clock=time.process_time)


def harel() -> list[Comparison]:
    """Harel and Nitzan's flock, a thread for each rule, against the same rules in one behavior."""
    threads, plain = (
        behavior.simulate(behavior.parse(text + SCENE), params={"count": COUNT})
        for text in (HAREL, RULES)
    )
    steps = [[_processor_time(each.positions, x) for each in (threads, plain)] for x in FRAMES]
    gap = np.abs(threads.positions(FRAMES[-1]) - plain.positions(FRAMES[-1])).max()
    fired = Counter(each.event for each in threads.events(FRAMES[0]))
    assert fired == dict.fromkeys(("keepAway", "matchSpeed", "flyTowards"), COUNT), fired
    assert gap < 1e-6, f"The two flocks end {gap} m apart."
    ours, peer = (statistics.median(each) for each in zip(*steps, strict=True))
    what = f"Harel's flock tick, {COUNT:,} birds, {ours / peer:.2f} times the cost"
    return [Comparison(what, ours, f"plain steering, {gap:.1g} m apart", peer, 1 / 1.5)]


def _peer_tap(*, tuned: bool, listener: object = None) -> Callable[[], None]:
    """BPpy's run of one tap. It has no ticks to pay for, and starts only once.

    It spends most of its time on the parts of a sync that are left out, so `tuned` gives them all.
    """
    hot, cold = bppy.BEvent("addHot"), bppy.BEvent("addCold")
    sync = partial(bppy.sync, request=(), waitFor=(), block=()) if tuned else bppy.sync

    def pour(event: object) -> Iterator[object]:
        for _ in range(PEER_POURS):
            yield sync(request=event)

    def interleave() -> Iterator[object]:
        while True:
            yield sync(waitFor=hot, block=cold)
            yield sync(waitFor=cold, block=hot)

    threads = [bppy.thread(pour)(hot), bppy.thread(pour)(cold), bppy.thread(interleave)()]
    strategy = bppy.SimpleEventSelectionStrategy()
    run: Callable[[], None] = bppy.BProgram(threads, None, strategy, listener).run
    return run


class _Listener:
    def __init__(self) -> None:
        self.names: list[str] = []

    def starting(self, b_program: object) -> None:
        pass

    ended = starting

    def event_selected(self, b_program: object, event: bppy.BEvent) -> None:
        self.names.append(event.name)


def tap() -> list[Comparison]:
    """The time for a million of addHot and addCold. Both sides are counted outside the timing."""
    results = []
    for tuned, peer in ((False, "BPpy on one tap"), (True, "BPpy, tuned")):
        taps = behavior.simulate(behavior.parse(TAPS))
        steps = [
            (_processor_time(taps.positions, x), _processor_time(_peer_tap(tuned=tuned)))
            for x in FRAMES
        ]
        _peer_tap(tuned=tuned, listener=(listener := _Listener()))()
        ours, theirs = taps.events(FRAMES[0]), listener.names
        assert theirs == PEER_POURS * ["addHot", "addCold"]
        assert [each.event for each in ours] == 3 * (COUNT * ["addHot"] + COUNT * ["addCold"])
        tick, run = (statistics.median(each) for each in zip(*steps, strict=True))
        rate, peer_rate = len(ours) / tick, len(theirs) / run
        what = f"A million events of {COUNT:,} taps, {rate:,.0f} a second"
        peer += f", {peer_rate:,.0f} a second"
        results.append(Comparison(what, 1e6 / rate, peer, 1e6 / peer_rate, 100))
    return results
