"""The benchmark of state machines. Each side uses one core, so it counts processor time."""

import statistics
import time
from functools import partial

from sismic.interpreter import Interpreter  # type: ignore[import-not-found]
from sismic.io import import_from_yaml  # type: ignore[import-not-found]

import behavior_addon as behavior
from bench_measures import Comparison, timed

COUNT = 10_000
PEER_COUNT = 200  # Sismic has an interpreter for each actor, so its rate is the same for any count
FRAMES = range(2, 122)

# Under the machine: two regions, their states, and those states' children.
MACHINE = f"""format 1
actor Worker:
    effort = 3 + serial % 7
    temper = 2 + serial % 11
    tired = serial % 5
    stress = serial % 3
    outings = 0
populate {COUNT} Worker
machine Life for Worker, parallel:
    tired += 1
    stress += 1
    state Body:
        state Active:
            on entry:
                outings += 1
            go to Resting when tired >= 4 * effort
            state Walking:
                go to Running when tired >= 2 * effort
            state Running
        state Resting:
            on exit:
                tired = 0
            go to Active when tired >= 6 * effort
            state Sitting:
                go to Sleeping when tired >= 5 * effort
            state Sleeping
    state Mind:
        state Calm:
            go to Upset when stress >= 3 * temper
            state Content:
                go to Bored when stress >= temper
            state Bored
        state Upset:
            on exit:
                stress = 0
            go to Calm when stress >= 5 * temper
            state Cross:
                go to Sulking when stress >= 4 * temper
            state Sulking
"""
CHART = """
statechart:
  name: Life
  root state:
    name: Life
    parallel states:
    - name: Body
      initial: Active
      states:
      - name: Active
        initial: Walking
        on entry: outings += 1
        transitions: [{target: Resting, guard: tired >= 4 * effort}]
        states:
        - {name: Walking, transitions: [{target: Running, guard: tired >= 2 * effort}]}
        - {name: Running}
      - name: Resting
        initial: Sitting
        on exit: tired = 0
        transitions: [{target: Active, guard: tired >= 6 * effort}]
        states:
        - {name: Sitting, transitions: [{target: Sleeping, guard: tired >= 5 * effort}]}
        - {name: Sleeping}
    - name: Mind
      initial: Calm
      states:
      - name: Calm
        initial: Content
        transitions: [{target: Upset, guard: stress >= 3 * temper}]
        states:
        - {name: Content, transitions: [{target: Bored, guard: stress >= temper}]}
        - {name: Bored}
      - name: Upset
        initial: Cross
        on exit: stress = 0
        transitions: [{target: Calm, guard: stress >= 5 * temper}]
        states:
        - {name: Cross, transitions: [{target: Sulking, guard: stress >= 4 * temper}]}
        - {name: Sulking}
"""
_LEAVES = ("Walking", "Running", "Sitting", "Sleeping", "Content", "Bored", "Cross", "Sulking")

_processor_time = partial(timed, clock=time.process_time)


def _peers() -> list[Interpreter]:
    chart, peers = import_from_yaml(CHART), []
    for serial in range(PEER_COUNT):
        traits = {"effort": 3 + serial % 7, "temper": 2 + serial % 11}
        start = {"tired": serial % 5, "stress": serial % 3, "outings": 0}
        peers.append(Interpreter(chart, initial_context=traits | start, ignore_contract=True))
    return peers


def _step(peers: list[Interpreter]) -> None:
    """Sismic has no running actions, so the counters are advanced from outside, at little cost."""
    for peer in peers:
        peer.execute()
        peer.context["tired"] += 1
        peer.context["stress"] += 1


def machine() -> list[Comparison]:
    """The time for a million actor-steps. The two sides' states are compared outside the timing."""
    ours, peers = behavior.simulate(behavior.parse(MACHINE), frames=(1, FRAMES[-1])), _peers()
    steps, changes, before = [], 0, ours.states(FRAMES[0] - 1)
    for frame in FRAMES:
        steps.append((_processor_time(ours.positions, frame), _processor_time(_step, peers)))
        states = ours.states(frame)
        theirs = tuple("+".join(x for x in _LEAVES if x in each.configuration) for each in peers)
        assert states[:PEER_COUNT] == theirs, f"The two charts part on frame {frame}."
        changes += sum(new != old for new, old in zip(states, before, strict=True))
        before = states
    outings = ours.attribute("outings", FRAMES[-1])[:PEER_COUNT].tolist()
    assert outings == [each.context["outings"] for each in peers]
    tick, run = (statistics.median(each) for each in zip(*steps, strict=True))
    rate, peer_rate, share = COUNT / tick, PEER_COUNT / run, changes / (COUNT * len(FRAMES))
    what = (
        f"A million steps of {COUNT:,} machines, {share:.0%} changing state, {rate:,.0f} a second"
    )
    peer = f"Sismic, {peer_rate:,.0f} a second"
    return [Comparison(what, 1e6 / rate, peer, 1e6 / peer_rate, 200)]
