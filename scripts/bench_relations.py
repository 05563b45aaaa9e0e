"""Ten relations among the members of one population, against the flock and against fewer actors."""

import statistics
import time

import behavior_addon as behavior
from behavior_addon.space.neighbours import pairs_within
from bench_measures import BIRD, RULES, SCENE, Comparison, timed

REACH = 1.25  # metres: the longest of the ten ranges
RELATIONS = f"""{BIRD}    rank = random(0, 1)
    company = 0
    alarm = 0
relation Apart from Bird:
    sense sight(1 m)
    flee(source, weight=2 * sight)
relation Dodge from Bird:
    sense sight(0.8 m, angle=120 deg)
    evade(source, weight=sight, priority=1)
relation Follow from Bird:
    sense sight({REACH} m, angle=180 deg)
    when source.rank > rank
    pursue(source, weight=0.3)
relation Defer from Bird:
    sense sight(1 m)
    when source.rank > rank + 0.3
    steer(-3 * sight * sight.direction)
relation Match from Bird:
    sense sight({REACH} m)
    finally:
        steer(2 * (mean_of(source.velocity) - velocity))
relation Gather from Bird:
    sense sight({REACH} m)
    finally:
        seek(mean_of(source.position), weight=0.1)
relation Count from Bird:
    sense sight(1.1 m)
    finally:
        company = sum_of(sight)
relation Yield from Bird, for 0.5 s:
    sense sight(0.9 m, angle=90 deg)
    when source.speed < speed
    brake(weight=0.2)
relation Startle from Bird, again after 1 s:
    sense sight(0.6 m)
    suspend Gather while active
    on entry:
        alarm += 1
relation Envy from Bird, priority by source.rank above 0.2, strongest:
    sense sight(1.2 m)
    seek(source, weight=0.2)
"""
FRAMES = range(2, 32)


def relations() -> list[Comparison]:
    """Medians of steps in alternation, on processor time."""
    flock = behavior.simulate(behavior.parse(RULES + SCENE), params={"count": 10_000})
    document = behavior.parse(RELATIONS + SCENE)
    few, ours, many = (
        behavior.simulate(document, params={"count": count}) for count in (2_500, 10_000, 40_000)
    )
    runs = (flock, few, ours, many)
    steps = [[timed(run.positions, x, clock=time.process_time) for run in runs] for x in FRAMES]
    plain, small, mine, large = map(statistics.median, zip(*steps, strict=True))
    seen = statistics.mean(len(pairs_within(ours.positions(x), REACH).first) for x in FRAMES) / 5000
    active = statistics.mean(len(x.split("+")) for x in ours.states(FRAMES[-1]) if x)
    what = f"Ten relations, 10,000 actors, {seen:.1f} in range, {active:.1f} active"
    return [
        Comparison(what, mine, "the flock's tick", plain, 1 / 3),
        Comparison("Ten relations, 10,000 actors", mine, "4 x 2,500", 4 * small, 0.8),
        Comparison("Ten relations, 40,000 actors", large, "4 x 10,000", 4 * mine, 0.8),
    ]
