"""Section 3.3 of Sun and Green: conflicts, interaction, patterns and sequences; and section 4."""

import numpy as np
import pytest

from relations.standing import letters, phases, values, walker
from runs import fired, norm, positions

PRIZES = """
set:
    Cake = box(at=(6, 4, 0), size=0.2)
    Pie = box(at=(6, -5, 0), size=0.3)
    Both = group(Cake, Pie)
"""


def reached(text):
    track = positions(walker(text + PRIZES, 15))[:, 0]
    return [
        name
        for name, at in (("Cake", (6, 4, 0)), ("Pie", (6, -5, 0)))
        if norm(track - at).min() < 1
    ]


def attractions(cake="", pie=""):
    return (
        f"relation ToCake from Cake{cake}:\n    sense sight(30 m)\n    arrive(source)\n"
        f"relation ToPie from Pie{pie}:\n    sense sight(30 m)\n    arrive(source)\n"
    )


def test_two_attractive_objects_lead_to_neither_unless_their_aspect_is_arbitrated():
    assert reached(attractions(pie=", priority 1")) == []
    assert reached(attractions(pie=", priority 1") + "arbitrate motion") == ["Pie"]
    assert reached(attractions() + "arbitrate motion") == ["Cake"]
    assert reached(attractions() + "arbitrate facing") == []
    assert reached(attractions() + "arbitrate motion, while false") == []
    assert reached(attractions(", aspect legs", ", aspect arms") + "arbitrate legs and arms") == []


@pytest.mark.parametrize(("appeal", "winner"), [(1, "Cake"), (1.2, "Pie")])
def test_a_computed_priority_is_the_sources_strength_times_the_channels_level(appeal, winner):
    text = attractions(", priority by 1", f", priority by {appeal}") + "arbitrate motion"
    assert reached(text) == [winner]


def test_the_sources_of_one_relation_compete_by_their_strength():
    text = "relation Want from Both, priority by source.size:\n"
    text += "    sense sight(30 m)\n    arrive(source)\n"
    assert (reached(text), reached(text + "arbitrate motion")) == ([], ["Pie"])


@pytest.mark.parametrize(("threshold", "expected"), [(1.49, "a"), (1.51, "p")])
def test_a_relation_is_activated_only_if_strength_times_level_exceeds_the_threshold(
    threshold, expected
):
    text = f"relation R from Lamp, priority by 3 above {threshold}:\n    sense sight(10 m)\n"
    assert phases(walker(text + "set:\n    Lamp = box(at=(6, 0, 0), size=2)"), "R") == expected


def test_each_arbitrated_aspect_has_its_own_winner():
    found = walker(
        """
        arbitrate motion and facing
        relation North, priority 2:
            when time < 0.95
            move((0, 1, 0))
        relation East, priority 1:
            move((1, 0, 0))
        relation Look:
            face(position + (-1, 0, 0))
            a = heading.x
        """,
        2.1,
    )
    assert positions(found)[-1, 0] == pytest.approx((1, 1, 0))
    assert values(found, "a")[-1] == -1


ROOM = """
relation MoveDanceStep:
    move((1, 0, 0))
relation AwayBlock from Blocks:
    sense sight(1 m)
    move((0, 1, 0))
relation FearBlock from member(Blocks, 1):
    sense sight(1 m)
{wiring}
relation BackwardStep, for 1.5 s, suspended:
    move((-1, 0, 0))
    face(position + (1, 0, 0))
relation Pause, for 1.5 s, suspended:
    move((0, 0, 0))
{patterns}
set:
    Plain = box(at=(0, 9, 0))
    Feared = box(at=(3.45, 0, 0))
    Blocks = group(Plain, Feared)
"""
TIMID = """
pattern Timid:
    on FearBlock:
        suspend AwayBlock while active
        activate BackwardStep
    on BackwardStep:
        suspend MoveDanceStep while active
"""
PATIENT = """
pattern Patient:
    suspend FearBlock while active
    on AwayBlock:
        activate Pause
    on Pause:
        suspend MoveDanceStep, AwayBlock while active
"""


def test_the_fear_of_a_block_suspends_moving_arms_avoiding_and_activates_backing():
    wiring = "    suspend MoveDanceStep\n    arm AwayBlock\n    activate BackwardStep"
    found = walker(ROOM.format(wiring=wiring, patterns=""), 5)
    names = ("MoveDanceStep", "AwayBlock", "FearBlock", "BackwardStep")
    ticks = list(map("".join, zip(*(letters(found, name) for name in names), strict=True)))
    assert ticks[0] == ticks[19] == "apps"
    assert ticks[20:22] == ["spaa", "sppa"]
    assert ticks[35] == "spps"
    assert positions(found)[[20, 35], 0] == pytest.approx(np.array([(2, 0, 0), (0.5, 0, 0)]))
    unwired = walker(ROOM.format(wiring="", patterns=""), 5)
    assert [letters(unwired, name)[20] for name in names] == ["a", "a", "a", "s"]


def test_one_wiring_of_the_same_relations_backs_away_from_a_block_and_another_pauses_at_it():
    text = ROOM.format(wiring="", patterns=TIMID + PATIENT)
    timid, patient = (positions(walker(text, 6, mute=x))[:, 0] for x in ("Patient", "Timid"))
    assert timid[[20, 35, 45], 0] == pytest.approx([2, 0.5, 1.5])
    assert not timid[:, 1].any()
    assert patient[20:36] == pytest.approx(np.tile((2, 0, 0), (16, 1)))
    assert np.diff(patient[:, 0]).min() >= 0
    assert patient[-1, 1] > 0.5


@pytest.mark.parametrize(("first", "second"), [("Timid", "Patient"), ("Patient", "Timid")])
def test_a_sequence_plays_one_temperament_and_then_the_other(first, second):
    order = f"sequence Evening:\n    play {first} for 1 s\n    play {second} for ever"
    played = positions(walker(ROOM.format(wiring="", patterns=TIMID + PATIENT + order), 6))
    alone = walker(ROOM.format(wiring="", patterns=TIMID + PATIENT), 6, mute=first)
    assert played == pytest.approx(positions(alone))


@pytest.mark.parametrize(("mine", "expected"), [(1, "s"), (-1, "a")])
def test_of_two_controls_in_one_tick_that_of_the_higher_priority_stands(mine, expected):
    text = "relation X, priority -5:\nrelation Calls:\n    activate X\n"
    text += f"relation Stops, priority {mine}:\n    suspend X"
    assert phases(walker(text), "X") == expected


def test_a_chain_of_controls_acts_within_a_tick_in_whatever_order_it_is_written():
    text = "relation C, suspended:\nrelation B, suspended:\n    activate C while active\n"
    found = walker(
        text + "relation A:\n    when abs(time - 0.25) < 0.1\n    arm B while active", 0.7
    )
    assert [letters(found, name) for name in "ABC"] == ["ppaapp", "ssaass", "ssaass"]


ACTS = """
relation One, suspended:
relation Two, suspended:
pattern Verse, lasting 0.4 s:
    at 0.2 s:
        arm Two while active
    at 0 s:
        arm One while active
pattern Rest, lasting 0.2 s:
"""


def test_a_time_pattern_makes_its_relations_potential_when_its_time_is_reached():
    text = "relation A, suspended:\n    when time > 0.55\nrelation B, suspended:\n"
    found = walker(text + "pattern Entrance:\n    at 0.3 s:\n        arm A, B", 0.9)
    assert (letters(found, "A"), letters(found, "B")) == ("ssspppaa", "sssaaaaa")


def test_a_relation_pattern_uses_its_relations_each_time_that_another_becomes_active():
    found = walker(
        """
        relation HeadToRight, for 0.2 s, suspended:
        relation ChangePattern, for 0.1 s, again after 0.3 s:
        pattern Looking, lasting 0.6 s:
            on ChangePattern:
                activate HeadToRight
                a += 1
        """,
        1.1,
    )
    assert letters(found, "ChangePattern") == "apppapppap"
    assert letters(found, "HeadToRight") == "aassaassss"
    assert values(found, "a")[-1] == 2


@pytest.mark.parametrize(
    ("lines", "one", "two"),
    [
        ("play Verse", "aaaassssss", "ssaassssss"),
        ("play Rest; play Verse", "ssaaaassss", "ssssaassss"),
        ("play Verse, stretch 2", "aaaaaaaass", "ssssaaaass"),
        ("play Verse for 0.2 s; play Verse for 0.6 s", "aaaaaaaass", "sasssaaass"),
        ("loop:;     play Verse;     play Rest", "aaaassaaaa", "ssaassssaa"),
        ("play Song", "saaaasssss", "sssaasssss"),
        ("play Song, stretch 2", "ssaaaaaaaa", "ssssssaaaa"),
        ("if time > 0:;     play Song; else:;     play Verse", "aaaassssss", "ssaassssss"),
    ],
)
@pytest.mark.parametrize("owner", ["", " for world"])
def test_a_sequence_orders_stretches_and_compresses_patterns_and_calls_others(
    lines, one, two, owner
):
    body = "".join(f"    {x}\n" for x in lines.split("; "))
    others = "sequence Song, idle:\n    wait 0.1 s\n    play Verse\n    play Rest\n"
    found = walker(f"{ACTS}{others}sequence Show{owner}:\n{body}", 1.1)
    assert (letters(found, "One"), letters(found, "Two")) == (one, two)


def test_a_muted_pattern_takes_its_time_and_a_stopped_sequence_lets_go():
    show = "sequence Show:\n    play Verse\n    play Rest\n    a = time\n"
    muted = walker(ACTS + show, mute="Verse")
    assert (phases(muted, "One"), values(muted, "a")[-1]) == ("s", 0.6)
    stopped = walker(f"{ACTS}{show}thread Cut:\n    wait 0.1 s\n    stop Show", 0.5)
    assert letters(stopped, "One") == "asss"


DAY = """
machine Day:
    state Awake:
        {}
        a += 1
        on suspend:
            b += 1
        on resume:
            b += 10
        go to Asleep after 0.4 s
    state Asleep:
"""


def test_a_state_suspends_a_relation_or_runs_one_for_as_long_as_it_is_active():
    held = walker("relation R:" + DAY.format("suspend R while active"), 0.8)
    assert letters(held, "R") == "ssssaaa"
    assert letters(walker("relation R:" + DAY.format("run R"), 0.8), "R") == "aaaasss"


@pytest.mark.parametrize(
    "lines", ["suspend Day while active", "suspend Day\n    on exit:\n        arm Day"]
)
def test_a_relation_suspends_a_machine_which_then_resumes_where_it_was(lines):
    found = walker(f"relation R:\n    when abs(time - 0.3) < 0.15\n    {lines}" + DAY.format(""), 1)
    assert values(found, "a") == [1, 2, 2, 2, 2, 3, 4, 4, 4]
    assert values(found, "b") == [0, 0, 1, 1, 1, 11, 11, 11, 11]
    assert fired(found, "Asleep") == [(8, "Asleep")]


def test_a_relation_suspends_a_thread():
    thread = "thread T:\n    do for 0.3 s:\n        a += 1"
    found = walker(
        f"relation R:\n    when abs(time - 0.15) < 0.1\n    suspend T while active\n{thread}", 0.8
    )
    assert values(found, "a") == [1, 1, 1, 2, 3, 3, 3]


@pytest.mark.parametrize("owner", ["", " for world"])
def test_a_thread_blocks_both_a_relation_and_a_machine(owner):
    thread = f"thread Hush{owner}:\n    wait 0.2 s\n    block R, Day for 0.3 s"
    found = walker("relation R:" + DAY.format("") + thread, 1)
    assert letters(found, "R") == "aasssaaaa"
    assert values(found, "a") == [1, 2, 2, 2, 2, 3, 4, 4, 4]
    assert not found.warnings


def test_a_thread_blocks_a_relations_action_and_hears_it_become_active():
    found = walker(
        """
        relation R:
            when time > 0.15
            move((1, 0, 0))
        thread T:
            wait for R
            block move for 0.3 s
        """,
        0.8,
    )
    assert positions(found)[:, 0, 0] == pytest.approx([0, 0, 0, 0, 0, 0, 0.1, 0.2])


def test_a_machine_follows_a_relations_status_and_a_state_plays_a_pattern():
    found = walker(
        ACTS
        + """relation R:
    when time > 0.15
machine Mood:
    state Calm:
        go to Singing when status(R) == "active"
    state Singing:
        run Verse
        go to Done when ended(Singing)
    state Done:
""",
        1.1,
    )
    assert letters(found, "One") == "sssaaaasss"
    assert found.states(11) == ("Done+R",)
