"""Benchmarks of large crowds: avoidance against RVO2, and how the cost grows with the count."""

import statistics
import time
import tracemalloc
from typing import Any

import numpy as np

import behavior_addon as behavior
from behavior_addon.space.neighbours import pairs_within
from bench_measures import RULES, SCENE, Comparison, Tally, timed

_RADIUS, _SPEED, _GRID, _STEPS = 0.2, 1.34, 1.2, 240
# Each walker goes east or west by chance, so that the streams are mixed from the first step.
_COUNTERFLOW = f"""format 1
param count = 10000
actor Walker:
    planar = true
    radius = {_RADIUS}
    max_speed = {_SPEED}
    side = floor(sqrt(count))
    astray = (random(-0.1, 0.1), random(-0.1, 0.1), 0)
    position = {_GRID} * (serial % side, serial // side, 0) + astray
    heading = (1 if random(0, 1) < 0.5 else -1, 0, 0)
    way = heading
    velocity = {_SPEED} * heading
populate count Walker at (0, 0, 0)
behavior Stream:
    seek(position + way)
    give_way()
"""


def counterflow(count: int) -> Any:
    return behavior.simulate(behavior.parse(_COUNTERFLOW), params={"count": count}, frames=(1, 300))


def _overlaps(places: Any) -> int:
    """Pairs that are more than 1% inside each other."""
    return len(pairs_within(places, 0.99 * 2 * _RADIUS).first)


def avoidance() -> list[Comparison | Tally]:
    from pyrvo import RVOSimulator  # type: ignore[import-not-found]

    count = 10_000
    ours, peer = counterflow(count), RVOSimulator(1 / 24, 3.0, 10, 2.0, 2.0, _RADIUS, _SPEED)
    start, ways = ours.positions(1), ours.velocities(1)
    for place, way in zip(start[:, :2].tolist(), ways[:, :2].tolist(), strict=True):
        peer.set_agent_pref_velocity(agent := peer.add_agent(place), way)
        peer.set_agent_velocity(agent, way)
    steps, overlaps, clock = [], np.zeros(2, int), time.process_time
    for frame in range(2, 2 + _STEPS):
        steps.append((timed(ours.positions, frame, clock=clock), timed(peer.do_step, clock=clock)))
        if frame % 8 == 1:
            theirs = np.array([(x.x, x.y, 0) for x in map(peer.get_agent_position, range(count))])
            overlaps += _overlaps(ours.positions(frame)), _overlaps(theirs)
    paces = [
        ((x - start) * ways).sum(axis=1).mean() * 24 / _STEPS / _SPEED
        for x in (ours.positions(frame), theirs)
    ]
    mine, other = (statistics.median(each) for each in zip(*steps, strict=True))
    what = f"Avoidance, {count:,} walkers, who make {paces[0]:.2f} m/s"
    return [
        Comparison(what, mine, f"RVO2, {paces[1]:.2f} m/s", other, 1),
        Tally("Overlaps on every eighth step", overlaps[0], overlaps[1], "RVO2's"),
    ]


def growth() -> list[Tally]:
    """From 10,000 to 100,000 actors."""
    document, results = behavior.parse(RULES + SCENE), []
    kinds = {
        "Flock": lambda n: behavior.simulate(document, params={"count": n}),
        "Crowd": counterflow,
    }
    for name, make in kinds.items():
        small, large, frames = make(10_000), make(100_000), range(2, 22)
        steps = [
            [timed(x.positions, at, clock=time.process_time) for x in (small, large)]
            for at in frames
        ]
        few, many = (statistics.median(each) for each in zip(*steps, strict=True))
        results.append(Tally(f"{name} tick, 100,000 over 10,000", many / few, 12))
        peaks = []
        for count in (10_000, 100_000):
            tracemalloc.start()
            make(count).positions(10)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        results.append(Tally(f"{name} memory, 100,000 over 10,000", peaks[1] / peaks[0], 12))
    return results
