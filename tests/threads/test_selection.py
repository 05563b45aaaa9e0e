"""The engine fires on arrays what a plain selector fires one event at a time.

Set BEHAVIOR_TEST_PROGRAMS to try more programs.
"""

import os
from collections import Counter
from functools import cache

import pytest

from threads.random_programs import program
from threads.reference_runs import Shot, random_shot
from threads.reference_selector import LOCAL, PAIRED, SHARED, Selector
from threads.reference_threads import ACTOR, OFFERS, PAIR, WORLD, Event

PROGRAMS = int(os.environ.get("BEHAVIOR_TEST_PROGRAMS", "200"))
BATCH = 50


def traces(shot, selector):
    own = list(selector.run(shot.cues_by_tick))
    return selector.canonical(shot.trace), selector.canonical(own)


@cache
def compare(seed):
    """Gives what the program exercised."""
    shot = random_shot(seed)
    selector = Selector(shot.play(), shot.lot)
    engine, plain = traces(shot, selector)
    assert engine == plain, f"Seed {seed}:\n{shot.text}"
    return selector.seen


@pytest.mark.parametrize("first", range(0, PROGRAMS, BATCH))
def test_random_programs_give_the_traces_of_the_plain_selector(first):
    for seed in range(first, first + BATCH):
        compare(seed)


def test_the_programs_exercise_every_rule():
    seen = sum(map(compare, range(200)), Counter())
    least = {
        (LOCAL, ACTOR): 3000,
        (PAIRED, PAIR): 1000,
        (SHARED, ACTOR): 500,
        (SHARED, PAIR): 20,
        (SHARED, WORLD): 800,
        "blocked": 20_000,
        "cue": 200,
        "lapsed cue": 40,
        "lapsed tick": 200,
        "idle threads started": 80,
        "rounds of several pairs": 100,
    }
    assert {what: seen[what] for what, count in least.items() if seen[what] < count} == {}


class SharedFirst(Selector):
    reaches = (SHARED, LOCAL, PAIRED)


class PairsFirst(Selector):
    reaches = (PAIRED, LOCAL, SHARED)


class NeverBlocked(Selector):
    def blocked(self):
        return set()


def reordered(**changes):
    class Reordered(Selector):
        def order(self, request):
            return request._replace(**{x: by(getattr(request, x)) for x, by in changes.items()})

    return Reordered


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param(SharedFirst, id="shared events first"),
        pytest.param(PairsFirst, id="pair events first"),
        pytest.param(NeverBlocked, id="no blocks"),
        pytest.param(reordered(thread=lambda rank: -rank), id="lowest priority first"),
        pytest.param(reordered(place=lambda place: -place), id="last in the list first"),
        pytest.param(reordered(owner=lambda _: 0), id="no order of actors, and no lot"),
    ],
)
def test_a_selector_with_one_rule_wrong_disagrees_on_many_programs(wrong):
    results = [traces(x, wrong(x.play(), x.lot)) for x in map(random_shot, range(BATCH))]
    assert sum(engine != plain for engine, plain in results) >= 5


def test_the_canonical_form_forgets_only_the_order_of_independent_events():
    shot = Shot("actor A\npopulate 3 A")
    canonical = Selector(shot.play(), shot.lot).canonical

    def may_swap(one, another):
        first, second = (1, Event("x", one)), (1, Event("y", another))
        return canonical([first, second]) == canonical([second, first])

    assert may_swap((0,), (1,))
    assert may_swap((0,), (1, 2))
    assert not may_swap((0,), (0,))
    assert not may_swap((0,), (0, 1))
    assert not may_swap((0, 1), (1, 2))
    assert not may_swap((), (2,))


def test_the_compared_trace_is_the_public_one_with_the_offers_added():
    for seed in range(5):
        full, public = random_shot(seed).trace, Shot(program(seed), offers=False).trace
        assert [each for each in full if each[1].name not in OFFERS] == public != full
