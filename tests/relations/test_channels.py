"""Sight, sound, smell and touch."""

import numpy as np
import pytest

from relations.standing import last, letters, phases, values, walker
from runs import norm, positions, run


def with_other(text, at, seconds=0.2, **options):
    return walker(
        f"actor Other:\n    turn_rate = 0\npopulate 1 Other at {at}\n{text}", seconds, **options
    )


@pytest.mark.parametrize(
    ("at", "arguments", "level"),
    [
        ((2, 0, 0), "8 m", 0.75),
        ((0, 0, 6), "8 m", 0.25),
        ((9, 0, 0), "8 m", 0),
        ((-2, 0, 0), "8 m, angle=350 deg", 0),
        ((3, 4, 0), "10 m, angle=110 deg", 0.5),
        ((3, 4, 0), "10 m, angle=100 deg", 0),
        ((0, -5, 0), "10 m, walls=Wall", 0),
        ((0, -2, 0), "10 m, walls=Wall", 0.8),
        ((0, -5, 0), "10 m, walls=nobody", 0.5),
    ],
)
@pytest.mark.parametrize("source", ["Other", "nearest(Other)"])
def test_sight_falls_off_within_a_range_and_cone_and_is_blocked_by_walls(
    at, arguments, level, source
):
    text = (
        f"relation R from {source} to Walker:\n    sense sight({arguments})\n    a = sight\n"
        "set:\n    Wall = box(at=(0, -3, 0), size=(4, 0.1, 4))"
    )
    assert values(with_other(text, at), "a") == [level]


def test_a_wall_is_seen_at_its_nearest_point_and_does_not_hide_itself():
    found = walker(
        """
        relation R from Wall:
            sense sight(4 m, walls=Wall)
            a = sight.distance
            b = sight.direction.y + sight.point.x
        set:
            Wall = box(at=(40, 3.5, 0), size=(100, 1, 2))
        """,
        0.2,
    )
    assert (values(found, "a"), values(found, "b")) == ([3], [1])


@pytest.mark.parametrize("count", [3, 40, 700])
@pytest.mark.parametrize("responders", ["Bird", "Young"])
def test_each_responder_sees_just_those_that_measuring_every_pair_finds(count, responders):
    text = f"""
    actor Bird:
        reach = random(0.5, 1.5)
        seen = 0
        near = 0
    actor Young(Bird)
    populate {count} Bird inside Sky
    populate {count} Young inside Sky
    relation Far from Bird to {responders}:
        sense sight(reach, angle=200 deg)
        finally:
            seen = sum_of(sight)
    relation Near from Bird to {responders}:
        when distance(source) < 0.8
        near += 1
    behavior Noting:
        color = heading
    set:
        Sky = box(size={count} ** (1 / 3))
    """
    found = run(text, 0.2, fps=10)
    offsets = found.positions(1)[None] - found.positions(1)[:, None]
    gaps, asks = (
        norm(offsets) + 1e9 * np.eye(2 * count),
        np.arange(2 * count) >= count * (responders == "Young"),
    )
    ahead = (offsets * found.attribute("color", 2)[:, None]).sum(axis=2) / gaps > np.cos(
        np.radians(100)
    )
    levels = np.maximum(1 - gaps / found.attribute("reach", 1)[:, None], 0) * ahead
    assert levels.any()
    assert found.attribute("seen", 2) == pytest.approx(levels.sum(axis=1) * asks, abs=1e-4)
    assert found.attribute("near", 2).tolist() == ((gaps < 0.8).sum(axis=1) * asks).tolist()


BANG = """thread Bang for Other:
    emit_sound("bang", loudness=2, reach=20 m, speed=10 m/s)
relation R from Other to Walker:
    sense sound({})
    a = sound
    b = sound.point.x
"""


@pytest.mark.parametrize(
    ("x", "tick", "level"), [(0.5, 1, 1.90125), (4.5, 5, 1.20125), (9.5, 10, 0.55125)]
)
def test_a_sound_travels_and_falls_off(x, tick, level):
    found = with_other(BANG.format('"bang"'), (x, 0, 0), 3)
    assert letters(found, "R") == "p" * tick + "a" + "p" * (28 - tick)
    assert (values(found, "a")[-1], values(found, "b")[-1]) == (level, x)


def test_a_sound_is_not_heard_beyond_its_reach_or_by_another_name():
    assert phases(with_other(BANG.format(""), (19, 0, 0), 3), "R") == "pap"
    assert phases(with_other(BANG.format(""), (21, 0, 0), 3), "R") == "p"
    misnamed = with_other(BANG.format('"bangs"'), (2, 0, 0), 3)
    assert phases(misnamed, "R") == "p"
    assert "Nothing emits 'bangs'" in misnamed.warnings[0].message


@pytest.mark.parametrize("speed", [-4, 9, 30])
def test_a_moving_listener_misses_no_bang_and_hears_it_from_where_it_was_made(speed):
    moving = f"behavior Go for Walker:\n    move(({speed}, 0, 0))\n"
    moving += "behavior Leave for Other:\n    move((0, 50, 0))\n"
    found = with_other(BANG.format("") + moving, (9.3, 0, 0), 3)
    assert phases(found, "R") == "pap"
    assert values(found, "b")[-1] == pytest.approx(9.3)


@pytest.mark.parametrize("motion", ["move((-4, 0, 0))", "move((0, 6, 0))", "drift((7, 0, 0))", ""])
def test_each_listener_hears_a_bang_on_one_tick(motion):
    text = "actor Ear:\n    a = 0\n    b = 0\n"
    text += "    position = (0.25 * serial, 0, 0)\npopulate 40 Ear\n"
    text += BANG.format("").replace("Walker", "Ear") + f"behavior Go for Ear:\n    {motion}"
    found = with_other(text, (10, 0, 0), 3)
    ears = np.flatnonzero(np.array(found.classes) == "Ear")
    assert [letters(found, "R", ear).count("a") for ear in ears] == [1] * 40


def test_a_smell_spreads_to_a_responder_and_lingers_after_it_is_laid():
    text = """thread Lay for Other:
    do for 0.5 s:
        deposit("musk", 200, half_life=1 s, spread=0.8 m, grain=0.4 m)
relation R from Other to Walker:
    sense smell("musk", faintest=0.02)
    a = smell
    b = smell.direction.x
"""
    found = with_other(text, (2.5, 0, 0), 12)
    levels, status = values(found, "a"), letters(found, "R")
    assert phases(found, "R") == "pap"
    assert 3 < status.index("a") < 15 < 30 < status.rindex("a")
    assert 10 < np.argmax(levels) < 30
    assert values(found, "b")[20] > 0.95


@pytest.mark.parametrize(("margin", "first"), [(0, 5), (1, 3)])
def test_touch_is_felt_by_shape_with_a_level_for_how_hard(margin, first):
    found = walker(
        f"""
        behavior Go:
            radius = 0.25
            move((5, 0, 0))
        relation R from Wall:
            sense touch({margin}, hard=20 m/s)
            on entry:
                a = touch
                b = touch.direction.x
        set:
            Wall = box(at=(3.5, 0, 0), size=(2, 9, 9))
        """
    )
    assert letters(found, "R").index("a") == first
    assert (values(found, "a")[first], values(found, "b")[first]) == (0.25, 1)


@pytest.mark.parametrize("source", ["Other", "nearest(Other)"])
def test_a_fast_actor_feels_one_that_it_passes_through_within_a_tick(source):
    text = "behavior Go for Walker:\n    move((100, 0, 0))\n"
    text += f"relation R from {source} to Walker:\n    when touch > 0"
    assert letters(with_other(text, (15, 0, 0), 0.6), "R") == "ppapp"


@pytest.mark.parametrize(
    ("condition", "felt"),
    [
        ("true", 111),
        ("sight > 0 and sound > 0", 10),
        ("sound > 0 and not sight > 0", 100),
        ("level > 0.7", 1),
    ],
)
def test_channels_combine_source_by_source(condition, felt):
    text = f"""
    actor Ear:
        felt = 0
    actor Other:
        position = (2 + 3 * serial ** 2, 0, 0)
    populate 1 Ear at (0, 0, 0)
    populate 4 Other
    behavior Humming for Other:
        if serial > 0:
            emit_sound(reach=20 m)
    relation R from Other to Ear:
        sense sight(8 m)
        sense sound
        when time > 0.05 and ({condition})
        felt += 10 ** source.serial
    """
    assert last(run(text, 0.3, fps=10), "felt")[0] == felt


def test_a_level_scales_the_response():
    text = "relation R from Other to Walker:\n    sense sight(10 m)\n"
    text += "    drift(-sight * sight.direction)"
    steps = [positions(with_other(text, (x, 0, 0)))[1, 0, 0] for x in (2, 8)]
    assert steps == pytest.approx([-0.08, -0.02])
