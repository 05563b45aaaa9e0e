"""BPpy runs the same threads, and is made to select the engine's events in the engine's order."""

from collections import deque
from contextlib import suppress

import bppy
import pytest

from threads.reference_runs import Shot, random_shot
from threads.reference_threads import Event

NEXT = bppy.BEvent("the next offers")
TAP = """
    actor Tap
    populate 3 Tap
    thread AddHot:
        repeat 3 times:
            request addHot
    thread AddCold:
        repeat 3 times:
            request addCold
"""
INTERLEAVE = """
    thread Interleave:
        loop:
            wait for addHot, block addCold
            wait for addCold, block addHot
"""


class RejectedError(Exception):
    pass


def theirs(events):
    return [bppy.BEvent(each.name, {"owner": each.owner}) for each in events]


def ours(event):
    return Event(event.name, event.data["owner"])


@bppy.thread
def b_thread(life, rank):
    event = None
    with suppress(StopIteration):
        while True:
            requests, waits, blocks = map(theirs, life.send(event))
            sync = bppy.sync(request=requests, waitFor=waits, block=blocks, life=life, rank=rank)
            event = ours((yield sync))


class Replay:
    """BPpy says what is requested and not blocked. Time passes only when it says nothing is."""

    def __init__(self, shot):
        self._play, self._cues, self._frame = shot.play(), shot.cues_by_tick, 0
        self._offered = []
        self._strategy = bppy.SimpleEventSelectionStrategy()
        self._program = bppy.BProgram([self._clock()], event_selection_strategy=self._strategy)

    def _clock(self):
        @bppy.thread
        def clock():
            for frame, cues in enumerate(self._cues, start=1):
                self._frame = frame
                groups, self._offered = self._play.offers(cues), None
                with suppress(StopIteration):
                    while True:
                        self._offered = groups.send(self._offered)
                        while (yield self._offering()) != NEXT:
                            pass
            self._frame = None

        return clock()

    def _offering(self):
        return bppy.sync(request=theirs(self._offered), waitFor=NEXT, rank=-1)

    def check(self, trace):
        left, program = deque(trace), self._program
        program.setup()
        while self._frame:
            self._start_and_stop()
            selectable = self._strategy.selectable_events(program.tickets)
            if not selectable:
                program.advance_bthreads(program.tickets[:1], NEXT)
                continue
            if not left or left[0][0] > self._frame:
                raise RejectedError(f"Frame {self._frame} ends with {selectable} selectable.")
            frame, event = left.popleft()
            (fired,) = theirs([event])
            if frame != self._frame or fired not in selectable:
                asked = any(fired in each.get("request", ()) for each in program.tickets)
                reason = "blocked" if asked else "not requested"
                raise RejectedError(f"{event} is {reason} on frame {frame}.")
            # A thread's request for a cue's event does not use up the marker.
            if not any(fired in each["request"] for each in program.tickets[1:]):
                self._offered.remove(event)
            program.advance_bthreads(program.tickets, fired)
        if left:
            raise RejectedError(f"{left[0][1]} is blocked or not requested, at the end.")

    def _start_and_stop(self):
        program = self._program
        while instance := self._play.next_to_start():
            program.add_bthread(b_thread(instance.life, instance.rank))
            program.load_new_bthreads()
        clock, *threads = program.tickets
        running = (each for each in threads if each and each["life"].gi_suspended)
        program.tickets = [clock, *sorted(running, key=lambda each: each["rank"])]


@pytest.mark.parametrize("first", [0, 30])
def test_bppy_accepts_the_traces_of_random_programs(first):
    shots = [random_shot(seed) for seed in range(first, first + 30)]
    for shot in shots:
        Replay(shot).check(shot.trace)
    assert sum(len(shot.trace) for shot in shots) > 1500


def test_bppy_accepts_the_water_tap_and_pours_the_same_by_itself():
    shot = Shot(TAP + INTERLEAVE)
    Replay(shot).check(shot.trace)

    poured = []

    class Listener(bppy.PrintBProgramRunnerListener):
        def event_selected(self, b_program, event):
            poured.append(ours(event))

    threads = [b_thread(each.life, 0) for each in iter(shot.play().next_to_start, None)]
    strategy = bppy.SimpleEventSelectionStrategy()
    bppy.BProgram(threads, event_selection_strategy=strategy, listener=Listener()).run()
    for trace in (poured, [event for _, event in shot.trace]):
        taps = [[each.name for each in trace if each.owner == (tap,)] for tap in range(3)]
        assert taps == 3 * [3 * ["addHot", "addCold"]]


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda trace: trace[::-1], "is blocked on"),
        (lambda trace: [trace[0], *trace], "is blocked on"),
        (lambda trace: [(1, Event("addSalt", (0,))), *trace], "is not requested"),
        (lambda trace: trace[:-1], "ends with"),
        (lambda trace: [*trace[:-1], (2, trace[-1][1])], "ends with"),
        (lambda trace: [*trace, trace[0]], "at the end"),
        (lambda _: Shot(TAP).trace, "is blocked on"),
    ],
    ids=["reversed", "doubled", "invented", "cut short", "put off", "too long", "not interleaved"],
)
def test_bppy_rejects_a_tampered_trace(tamper, reason):
    shot = Shot(TAP + INTERLEAVE)
    with pytest.raises(RejectedError, match=reason):
        Replay(shot).check(tamper(shot.trace))


def test_bppy_rejects_a_random_program_whose_last_event_is_missing():
    for shot in map(random_shot, range(10)):
        with pytest.raises(RejectedError, match="ends with"):
            Replay(shot).check(shot.trace[:-1])
