"""Sun and Green's ballroom: the same thirteen relations, in two temperaments."""

from functools import cache

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.simulation import options_of
from behavior_addon.api.sources import shot_of
from behavior_addon.engine.props import PropShape
from behavior_addon.model.document import Pattern
from behavior_addon.model.relations import Relation
from behavior_addon.model.statements import Change, Upon, lines_of
from behavior_addon.space.surfaces import Mesh
from runs import axes, closest, degrees_between, norm, positions

FPS, SPELL = 12, 20
TABLE = (
    *("InRoom", "AwayBlock", "DislikeBlock", "FearBlock", "MoveDanceStep", "AwayDancer"),
    *("HitDancer", "ChangePattern", "HeadToRight", "Pause", "SideStep", "ForwardStep"),
    "BackwardStep",
)


@cache
def ballroom(temperament):
    return behavior.simulate("ballroom", fps=FPS, params={"temperament": temperament})


def doing(motion, name):
    """(frames, dancers): whether a relation is active."""
    return np.array([[name in x.split("+") for x in motion.states(at)] for at in motion.frames])


def starts(motion, name, seconds=0):
    """The frame's index and the dancer, for each activation with that long left in the shot."""
    found = [
        (x.frame - 1, motion.actors.index(x.actor)) for x in motion.events() if x.event == name
    ]
    return [(at, who) for at, who in found if at + seconds * FPS < len(motion.frames)]


def corners(name, **params):
    """Those of each piece's triangles."""
    shot = shot_of("ballroom", options_of(None, None, None, params))
    return [PropShape(shot.props[at]).corners(0) for at in shot.names[name].props]


def clearance(track, name, **params):
    points = track.reshape(-1, 3) + np.array([0, 0, 0.2])
    hits = Mesh(np.concatenate(corners(name, **params))).nearest(points, np.full(len(points), 99.0))
    return hits.distance.reshape(track.shape[:-1])


def test_it_has_the_relations_of_the_papers_table_and_each_becomes_active():
    assert {each.name for each in behavior.load("ballroom").all(Relation)} == set(TABLE)
    assert [name for name in TABLE if not doing(ballroom("both"), name).any()] == []


def test_the_temperaments_hold_nothing_but_controls():
    patterns = behavior.load("ballroom").all(Pattern)
    assert [each.name for each in patterns] == ["Timid", "Patient"]
    assert {type(line) for each in patterns for line in lines_of(each.body)} == {Change, Upon}


@pytest.mark.parametrize("temperament", ["timid", "patient", "both"])
def test_dancers_get_about_but_into_no_wall_block_or_other_dancer(temperament):
    track = positions(ballroom(temperament))
    assert (np.abs(track) < np.concatenate(corners("Walls")).max(axis=(0, 1))).all()
    for name in ("Walls", "Blocks"):
        room = clearance(track, name)
        assert room.min() > 0.35
        assert (room < 0.41).mean() < 0.03  # the relations see to that, and seldom `keep_out`
    assert closest(track) > 0.7
    assert np.ptp(track, axis=0).max(axis=1).min() > 1.5
    assert norm(np.diff(track, axis=0)).max() * FPS < 1.2


def test_a_timid_dancer_backs_away_from_the_black_block_and_keeps_facing_it():
    motion = ballroom("timid")
    track, heading, frights = positions(motion), axes(motion), starts(motion, "FearBlock", 3)
    assert len(frights) >= 3
    gains = []
    for at, who in frights:
        end = at + 2 * FPS
        gains.append(norm(track[end, who]) - norm(track[at, who]))
        assert degrees_between(heading[end, who], -track[end, who]) < 45
    assert min(gains) > 0.3
    assert np.median(gains) > 0.8


def test_a_timid_dancer_side_steps_from_another_and_looks_round_at_each_new_figure():
    motion = ballroom("timid")
    track, heading = positions(motion), axes(motion)
    steps = np.diff(track, axis=0)[doing(motion, "SideStep")[1:]]
    right = np.cross(heading[1:], (0, 0, 1))[doing(motion, "SideStep")[1:]]
    assert (steps * right).sum() > 0.7 * norm(steps).sum() > 1
    assert starts(motion, "HeadToRight") == starts(motion, "ChangePattern") != []


def test_a_patient_dancer_stands_still_at_a_wall_or_block_and_then_turns_away():
    motion = ballroom("patient")
    track, heading, turns = positions(motion), axes(motion), []
    for name in ("InRoom", "AwayBlock"):
        meetings = starts(motion, name, 5)
        assert len(meetings) >= 3
        for at, who in meetings:
            span = slice(at + FPS // 2, at + 2 * FPS)
            if not (doing(motion, "HitDancer") | doing(motion, "SideStep"))[span, who].any():
                assert np.ptp(track[span, who], axis=0).max() < 0.05
                turns.append(degrees_between(heading[at, who], heading[at + 4 * FPS, who]))
    assert len(turns) >= 6
    assert np.median(turns) > 60


def test_a_patient_dancer_fears_nothing_and_ignores_others_until_it_is_hit():
    motion = ballroom("patient")
    for name in ("FearBlock", "BackwardStep", "AwayDancer", "HeadToRight"):
        assert not doing(motion, name).any()
    track, hits = positions(motion), starts(motion, "HitDancer", 3)
    assert hits
    for at, who in hits:
        gaps = np.delete(norm(track - track[:, [who]]), who, axis=1)
        other = gaps[at].argmin()
        assert doing(motion, "SideStep")[at : at + 2 * FPS, who].any()
        assert gaps[at + 3 * FPS, other] > gaps[at, other] + 0.3


def test_the_first_dancer_alone_turns_sharply_from_the_red_block():
    motion = ballroom("both")
    heading, turns = axes(motion), starts(motion, "DislikeBlock", 1)
    red = corners("Blocks")[1].mean(axis=(0, 1))
    assert {who for _, who in turns} == {0}
    for at, _ in turns:
        assert norm(positions(motion)[at, 0] - red) < 1.8
        assert degrees_between(heading[at - 1, 0], heading[at + FPS, 0]) > 100


def test_a_dancer_changes_its_figure_after_three_times():
    motion = ballroom("timid")
    dancing = doing(motion, "MoveDanceStep")
    for who, seconds in ((0, 3.6), (1, 2.7)):
        first = next(at for at, each in starts(motion, "ChangePattern") if each == who)
        assert dancing[:first, who].sum() / FPS == pytest.approx(3 * seconds, abs=0.2)


def test_the_sequence_plays_timid_and_then_patient():
    both, timid, switch = ballroom("both"), ballroom("timid"), SPELL * FPS
    assert np.array_equal(positions(both)[:switch], positions(timid)[:switch])
    assert norm(positions(both)[-1] - positions(timid)[-1]).max() > 1
    assert "suspended" not in both.status("FearBlock", switch - 2)
    assert set(both.status("FearBlock", switch + 4)) == {"suspended"}
    pauses = [at for at, _ in starts(both, "Pause")]
    assert sum(at > switch for at in pauses) > sum(at <= switch for at in pauses)


@pytest.mark.parametrize("count", [2, 20, 200])
def test_the_room_grows_with_the_count_and_everyone_starts_clear(count):
    start = behavior.simulate("ballroom", params={"count": count}).positions(1)
    floor = np.prod(np.ptp(np.concatenate(corners("Walls", count=count)), axis=(0, 1))[:2])
    assert len(start) == count
    assert floor / (count + 3) == pytest.approx(10.5, rel=0.05)  # three blocks are always there
    assert closest(start) > 1
    assert min(clearance(start, x, count=count).min() for x in ("Walls", "Blocks")) > 0.4
