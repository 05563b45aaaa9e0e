"""Words that a script declares, with no Blender."""

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import extending
from behavior_addon.api.extending import adding
from behavior_addon.vocabulary.registry import WORDS


@pytest.fixture(autouse=True)
def _no_words_left():
    yield
    adding.remove_all()


def _run(*lines, count=3, **options):
    body = "".join(f"    {line}\n" for line in lines)
    head = f"format 1\nactor Dot:\n    mood = 7\npopulate {count} Dot\nbehavior Acting:\n"
    return behavior.simulate(behavior.parse(head + body, "dots"), frames=(1, 25), **options)


def _travel(motion):
    return motion.positions(25) - motion.positions(1)


def _acting(function, aspect="velocity"):
    """Declare `own__act`, which takes no inputs."""

    def declare(words):
        @words.action(aspect)
        def act(actors):
            """Act."""
            return function(actors)

    extending.add("own", declare)


def test_each_kind_of_input_arrives_as_documented():
    seen = {}

    def declare(words):
        @words.action(
            "velocity",
            goal=words.target("Where."),
            pace=words.number("How fast.", 2, unit="m/s", low=0, high=5),
            lift=words.vector("Added.", (0, 0, -1)),
            eager=words.truth("Whether."),
            style=words.choice("How.", "plain", "fancy"),
        )
        def go(actors, **given):
            """Go."""
            seen.update(given, size=actors["max_speed"], count=actors.count)
            return given["lift"]

    extending.add("own", declare)
    motion = _run('own__go((1, 2, 3), pace=7.2 km/h * (serial + 1), style="fancy")')
    np.testing.assert_allclose(_travel(motion), [[0, 0, -1]] * 3, atol=1e-6)
    assert seen["goal"].position.tolist() == [[1, 2, 3]] * 3
    np.testing.assert_allclose(seen["pace"], [2, 4, 5])
    assert (seen["eager"].tolist(), seen["style"], seen["count"]) == ([False] * 3, "fancy", 3)
    assert seen["size"].shape == (3,)
    with pytest.raises(behavior.BehaviorError, match=r"line 6: The pace .* Make it at most 5"):
        _run("own__go(home, pace=9)")


def test_a_word_has_a_python_form_and_can_be_blocked_like_ours():
    _acting(lambda actors: (1, 0, 0))
    build = behavior.Builder()
    build.behavior("Acting", behavior.words.own__act(weight=2))
    text = behavior.to_text(build.document())
    assert "own__act(weight=2)" in text
    blocked = behavior.parse(f"{text}\nthread Still:\n    block own__act for ever\n")
    free, held = (behavior.simulate(x, frames=(1, 25)) for x in (build.document(), blocked))
    assert (_travel(free)[0, 0], _travel(held)[0, 0]) == pytest.approx((1, 0))


def test_nan_is_absent_for_that_actor_alone():
    def declare(words):
        @words.sensor("number")
        def odd(actors):
            """One, for every other actor."""
            return np.where(actors["serial"] % 2, 1, np.nan)

    extending.add("own", declare)
    np.testing.assert_allclose(_travel(_run("move((own__odd, 0, 0))"))[:, 0], [0, 1, 0], atol=1e-6)


def test_random_draws_repeat_with_the_seed_and_differ_otherwise():
    _acting(lambda actors: np.stack([actors.random() for _ in "xyz"], axis=1))
    first, again, other = (_travel(_run("own__act()", seed=seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert len(np.unique([first, other])) == 18
    np.testing.assert_array_equal(
        _travel(_run("own__act()", count=5, seed=1))[:3].round(9), first.round(9)
    )


def _writes(actors):
    actors.position[:] = 0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda actors: 1 / 0, r"raised ZeroDivisionError in test_extending.py, line \d+: div"),
        (_writes, "raised ValueError .* read-only"),
        (lambda actors: actors["max_sped"], "Did you mean 'max_speed'"),
        (lambda actors: None, "gave None, and not a vector for each actor"),
        (lambda actors: np.zeros((3, 2)), r"gave the shape \(3, 2\), and not \(3, 3\) or \(3,\)"),
        (lambda actors: [[1], [1, 2]], "gave rows of different lengths"),
        (lambda actors: (np.inf, 0, 0), "gave an infinite value"),
    ],
)
def test_a_fault_in_a_function_names_the_line_the_word_and_the_add_on(function, message):
    _acting(function)
    with pytest.raises(behavior.BehaviorError, match=message) as caught:
        _travel(_run("own__act()"))
    assert str(caught.value).startswith("dots, line 6: On frame 1, for 'Dot")
    assert str(caught.value).endswith("Mend the add-on with the prefix 'own'.")


def fine(actors):
    """Fine."""


def _Odd(actors):
    """Badly named."""


def silent(actors):
    return 1


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda w: w.sensor(fine), "A sensor must say what it gives"),
        (lambda w: w.action("colour"), 'Start with one of: "force"'),
        (lambda w: w.sensor("number")(_Odd), "'_Odd' cannot name a word"),
        (lambda w: w.sensor("number")(silent), "'silent' has no docstring"),
        (lambda w: [w.sensor("number")(fine) for _ in "12"], "'fine' is declared twice"),
        (lambda w: w.sensor("truth", x=w.truth("X."))(fine), r"Write: def fine\(actors, x\)"),
        (lambda w: w.sensor("truth", x=3)(fine), "The input 'x' of 'fine' is 3"),
        (lambda w: w.sensor("truth", weight=w.truth("X."))(fine), "'weight' is kept"),
        (lambda w: w.sensor("truth", X=w.truth("X."))(fine), "'X' cannot name an input"),
        (lambda w: w.number("X.", unit="cm"), "cannot be in 'cm'"),
        (lambda w: w.number("X.", 2, high=1), "2 cannot be a default"),
        (lambda w: w.number("X.", low=2, high=1), "2 to 1 is no range"),
        (lambda w: w.number(2), "2 is no tooltip"),
        (lambda w: w.truth("X.", 1), "Give True or False"),
        (lambda w: w.vector("X.", (1, 2)), "Give three numbers"),
        (lambda w: w.choice("X."), "are no choices"),
    ],
)
def test_a_bad_declaration_names_its_own_line_and_adds_nothing(declare, message):
    before = set(WORDS)
    with pytest.raises(behavior.BehaviorError, match=message) as caught:
        extending.add("own", declare)
    assert caught.value.problem.origin.source == __file__
    assert caught.value.problem.origin.line == declare.__code__.co_firstlineno
    assert set(WORDS) == before


def test_a_prefix_has_one_owner_who_may_declare_again():
    def rival(words):
        words.sensor("number")(fine)

    for speed in (1, 2):
        _acting(lambda actors, speed=speed: (speed, 0, 0))
    with pytest.raises(
        behavior.BehaviorError, match=r"rival: The prefix 'own' is taken by .*_acting"
    ):
        extending.add("own", rival)
    extending.remove(rival)
    assert _travel(_run("own__act()"))[0, 0] == pytest.approx(2)
    for prefix, declare, message in [
        ("My_own", rival, "cannot be a prefix"),
        ("other", lambda words: None, "declares no word"),
        ("other", None, "Give a function"),
    ]:
        with pytest.raises(behavior.BehaviorError, match=message):
            extending.add(prefix, declare)


@pytest.mark.parametrize(
    "text",
    [
        "behavior B:\n    own__act()",
        "behavior B:\n    move((own__level, 0, 0))",
        "actor Dot:\n    mood = own__level()\npopulate 1 Dot",
        "thread T:\n    own__act()\n    wait 1 s",
        "thread T:\n    wait until own__level() > 1",
        "script S:\n    own__act()",
        "machine M:\n    state A:\n        own__act()",
        "machine M:\n    state A:\n        go to A when own__level() > 1",
        "signals:\n    high = own__level() > 0",
        "actor Dot:\n    mood = 1\npopulate 2 Dot\nrelation R from Dot to Dot:\n    own__act()",
    ],
)
def test_wherever_a_missing_word_stands_its_prefix_is_named(text):
    document = behavior.parse(f"format 1\n{text}\n", "notes")
    with pytest.raises(behavior.BehaviorError, match=r"notes, line \d: .* with the prefix 'own'"):
        behavior.simulate(document).positions(2)

    def declare(words):
        words.sensor("number")(level)
        words.action("force")(act)

    extending.add("own", declare)
    assert len(behavior.simulate(document).positions(5))


def level(actors):
    """Level."""
    return 2


def act(actors):
    """Act."""
    return actors.steer((1, 0, 0))


def test_a_word_that_this_version_of_an_add_on_lacks_says_so():
    _acting(act)
    with pytest.raises(behavior.BehaviorError, match=r"'own' has no 'own__fly'.* one of: own__act"):
        _run("own__fly()")


def test_no_word_of_ours_has_the_form_of_an_add_ons():
    assert not [name for name in WORDS if "__" in name]
