import numpy as np
import pytest

from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.reasons import sights
from behavior_addon.engine.reasons.replay import Replayer
from behavior_addon.engine.reasons.spans import Lanes
from behavior_addon.engine.timeline import Timeline
from runs import norm, timeline

SHOT = """
actor Dot:
    planar = true
    max_speed = 0.01
    position = (2 * serial, 0, 0)

populate 4 Dot at (0, 0, 0), facing (1, 0, 0)

behavior Looking:
    steer((0, 2, 0))
    steer((-1, 0, 0))
    cohere(radius=3, angle=90 deg)
    seek((0, -50, 0))

thread Stay for Dot:
    block seek for ever

relation Shy from Lamp to Dot:
    when distance(source) < 3
    face(source)

set:
    Lamp = sphere(at=(7, 0, 0))
"""


@pytest.fixture(scope="module")
def seen():
    shot = timeline(SHOT)
    shot.poses(2)
    return Replayer(shot).testimony(1, 2)


def test_forces_are_to_one_scale_and_a_blocked_one_is_marked(seen):
    pulls = sights.pulls(seen)
    left, back = (x.share for x in pulls if x.word == "steer")
    np.testing.assert_allclose(left, (0, -2 * back[0], 0))
    assert 0.5 <= max(norm(x.share) for x in pulls) <= 1
    [refused] = [x for x in pulls if x.is_refused]
    assert refused.word == "seek"
    assert refused.share[1] < 0


def test_a_cone_has_its_words_reach_and_angle_and_holds_the_neighbours(seen):
    [cone] = seen.witness.cones.values()
    assert (cone.word, cone.reach, cone.angle) == ("cohere", 3, 90)
    [line] = sights.outline(seen, cone.reach, cone.angle)
    np.testing.assert_allclose(norm(line[1:-1]), 3)
    assert line[1] @ line[-2] == pytest.approx(0, abs=1e-9)
    assert seen.witness.neighbours == {2}


def test_a_bond_leads_from_the_source_to_each_active_responder(seen):
    [bond] = sights.bonds(seen)
    assert (bond.name, bond.responders.tolist()) == ("Shy", [3])
    assert seen.program.cast.name_of(bond.sources[0]) == "Lamp"


def test_of_a_drivers_many_states_only_the_unusual_are_told_and_each_choice_has_a_lane():
    shot = Timeline(Program(shot_of("traffic", Options())))
    usual = ("Open", "MainRoad", "Approaching", "Following", "InLane")
    assert sights.telling(shot.program, (*usual, "Held")) == ("Held",)
    assert sights.telling(shot.program, usual[:2]) == usual[:2]
    shot.poses(9)
    lanes = {lane.name for lane in Lanes(shot, 0).now()}
    assert {"Lights", "Overtaking", "Supervisor"} < lanes
    assert "Driver" not in lanes
