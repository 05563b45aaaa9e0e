"""Sources, responders, responses and finalization."""

import numpy as np
import pytest

from relations.standing import last, letters, phases, values, walker
from runs import positions, run

SEA = """
actor Fish:
    felt = 0
    mass = serial + 1
    position = (0, 2 * serial, 0)
actor Shark:
    felt = 0
    mass = 10 * (serial + 1)
    position = (5, 2 * serial, 0)
world:
    total = 0
    runs = 0
populate 3 Fish
populate 2 Shark
"""


def sea(text):
    """One tick."""
    return run(SEA + text, seconds=0.2, fps=10)


@pytest.mark.parametrize(
    ("header", "felt"),
    [
        ("from member(Shark, 1) to member(Fish, 2)", [0, 0, 20, 0, 0]),
        ("from member(Shark, 0) to Fish", [10, 10, 10, 0, 0]),
        ("from Fish to member(Shark, 0)", [0, 0, 0, 6, 0]),
        ("from Fish to Shark", [0, 0, 0, 6, 6]),
        ("from Fish to Fish", [5, 4, 3, 0, 0]),
        ("from kin", [5, 4, 3, 20, 10]),
        ("from member(Shark, serial) to Fish", [10, 20, 0, 0, 0]),
        ("from self to Fish", [1, 2, 3, 0, 0]),
        ("", [1, 2, 3, 10, 20]),
    ],
)
def test_the_response_runs_once_for_each_source_of_each_responder(header, felt):
    assert last(sea(f"relation R {header}:\n    felt += source.mass"), "felt") == felt


def test_one_source_attracts_one_responder_and_repels_another():
    moved = np.diff(
        positions(
            sea(
                "relation Lure from member(Shark, 0) to member(Fish, 0):\n    seek(source)\n"
                "relation Scare from member(Shark, 0) to member(Fish, 1):\n    flee(source)\n"
            )
        ),
        axis=0,
    )[0]
    assert np.sign(moved[:3, 0]).tolist() == [1, -1, 0]


def test_the_strongest_source_has_the_last_word_and_can_be_the_only_one():
    body = "    sense sight(20 m)\n    felt = 100 * felt + source.mass"
    assert last(sea(f"relation R from Shark to Fish:\n{body}"), "felt")[:3] == [2010, 1020, 1020]
    only = sea(f"relation R from Shark to Fish, strongest:\n{body}")
    assert last(only, "felt")[:3] == [10, 20, 20]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("felt + 1", [1, 1]),
        ("sum_of(1)", [3, 3]),
        ("sum_of(source.mass * mass)", [60, 120]),
        ("mean_of(source.position).y", [2, 2]),
        ("min_of(source.mass) + 10 * max_of(source.mass)", [31, 31]),
        ("sum_of(when(source.mass, source.mass > serial + 1))", [5, 3]),
        ("source.mass", [1, 2]),
        ("sum_of(1) if serial == 1 else -1", [-1, 3]),
    ],
)
def test_finalization_runs_once_over_a_responders_whole_group_of_sources(value, expected):
    found = sea(f"relation R from Fish to Shark:\n    finally:\n        felt = {value}")
    assert last(found, "felt")[3:] == expected


def test_finalization_for_the_world_runs_once_over_the_whole_group_of_responders():
    found = sea(
        "relation R from Shark to Fish:\n    when mass > 1\n    finally for world:\n"
        "        total = sum_of(mass * source.mass)\n        runs += 1\n"
        "thread Read:\n    wait for check\n    felt = world.total + world.runs / 10"
    )
    assert last(found, "felt")[0] == 150.1


def test_taking_all_sources_at_once_moves_actors_as_taking_them_in_turn_does():
    text = """
    actor Bird:
        n = 0
    populate 80 Bird inside Sky
    relation R from kin:
        sense sight(2 m, angle=250 deg)
        let push = sight * sight
        if sight.distance < 1:
            flee(source, weight=push, priority=1)
        else:
            seek(source, weight=0.2)
            drift(0.1 * sight.direction)
        {}
    set:
        Sky = box(size=5)
    """
    at_once, in_turn = (positions(run(text.format(x), 0.5)) for x in ("", "n += 1"))
    assert np.abs(at_once[-1] - at_once[0]).mean() > 0.1
    assert at_once == pytest.approx(in_turn, abs=1e-4)


def test_the_inhibitory_response_runs_while_the_condition_is_false():
    found = walker(
        """
        relation R from Lamp:
            when time > 0.25 and time < 0.55
            a += 1
            otherwise:
                b += source.position.x
        thread T:
            wait 0.8 s
            suspend R
        set:
            Lamp = box(at=(7, 0, 0))
        """
    )
    assert (values(found, "a")[-1], values(found, "b")[-1]) == (3, 5 * 7)


def test_a_condition_reads_the_colour_of_a_block():
    found = walker(
        """
        relation Dislike from Blocks:
            when source.color.r > 0.5
            a = source.position.y
            b += 1
        set:
            Blue = box(at=(2, 1, 0), color=rgb(0, 0, 1))
            Red = box(at=(2, 3, 0), color=rgb(1, 0, 0))
            Blocks = group(Blue, Red)
        """,
        0.2,
    )
    assert (values(found, "a"), values(found, "b")) == ([3], [1])


def test_a_relation_is_selected_when_its_source_arrives_and_ends_when_it_goes():
    found = walker(
        """
        actor Ghost
        relation R from Ghost to Walker:
            a += 1
        thread Summon for Walker:
            wait 0.3 s
            create Ghost at (3, 0, 0)
        thread Fade for Ghost:
            wait 0.4 s
            eliminate
        """,
        1.2,
    )
    assert letters(found, "R") == "ttttaaaaatt"


def test_a_participant_that_is_not_in_the_scene_gives_a_warning_and_stops_nothing():
    found = walker("relation R from Walkr:\n    a = 1\nrelation Other:\n    b = 1")
    assert (phases(found, "R"), phases(found, "Other")) == ("t", "a")
    (warning,) = found.warnings
    assert "Nothing is called 'Walkr'" in warning.message
    assert "'Walker'" in warning.message


def test_an_actor_that_has_lost_sight_of_its_source_acts_on_where_it_last_saw_it():
    found = walker(
        """
        relation R from Hare, at least 1 s:
            sense sight(3 m)
            a = sight.point.x
        set:
            Hare = box(at=(2, 0, 0), size=0.2)
            key(Hare, 0 s, (2, 0, 0))
            key(Hare, 2 s, (8, 0, 0))
        """
    )
    assert letters(found, "R")[8:12] == "aapp"
    assert values(found, "a")[:6] == pytest.approx([1.9, 2.2, 2.5, 2.8, 2.8, 2.8], abs=1e-3)


def test_other_lines_can_read_the_source_and_level_of_an_active_relation():
    found = walker(
        """
        relation R from Lamp:
            sense sight(10 m)
            when time < 0.15
        behavior Reading:
            a = default(R.source.position.x, -1)
            b = default(R.level, -1)
        set:
            Lamp = box(at=(3, 0, 0), size=2)
        """,
        0.4,
    )
    assert (values(found, "a"), values(found, "b")) == ([3, 3, -1], [0.8, 0.8, -1])


def test_where_a_word_wants_a_group_the_source_stands_for_all_the_sources():
    text = """
        relation KeepClear from Tower to Walker:
            when sight.distance < {}
            avoid(source, priority=1)
        behavior Going:
            seek((20, 0, 0))
        set:
            Tower = cylinder(at=(8, 0.1, 0), size=(3, 3, 9))
        """
    heeded, blind = (positions(walker(text.format(x), 9))[:, 0] - (8, 0.1, 0) for x in (5, 0))
    assert np.linalg.norm(blind, axis=1).min() < 0.3 < 1.5 < np.linalg.norm(heeded, axis=1).min()
    assert heeded[-1, 0] > 3
