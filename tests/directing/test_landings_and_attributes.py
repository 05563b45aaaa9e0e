"""A Go To note among spots and flyers, and the attributes that a lock keeps."""

import numpy as np

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from behavior_addon.rigs import layers
from runs import document, norm, positions, run

SEATS = """
actor Guest:
    planar = true
    radius = 0.2
    seat = -1
    position = (2 * serial, 0, 0)
populate 2 Guest
behavior Sit for Guest:
    claim_spot(Bench, spacing=2 m)
    go_to_spot()
    seat = default(spot_number, -1)
set:
    Bench = curve((0, 2, 0), (2, 2, 0))
"""
MOODS = """
actor Guest:
    luck = random()
    cheer = 0
populate 2 Guest
behavior Wait for Guest:
    cheer += luck * dt
"""


def test_a_mark_on_a_spot_takes_it_from_its_holder_and_a_mark_beside_it_does_not():
    def seats(mark):
        motion = run(SEATS, 3, notes=[notes.go_to(mark, actors=["Guest.000"], start=12, end=48)])
        return motion.attribute("seat", 10).tolist(), motion.attribute("seat", 72).tolist()

    assert seats((2, 2.1, 0)) == ([0, 1], [1, 0])
    assert seats((2, 3, 0)) == ([0, 1], [0, 1])


def test_a_flyer_flares_just_before_it_is_on_its_mark():
    text = 'actor Bird\npopulate 1 Bird at (0, 0, 2)\nset:\n    look(Bird, "pigeon")'
    options = Options(frames=(1, 72), notes=(notes.go_to((3, 0, 0), by=60),))
    timeline = Timeline(Program(shot_of(document(text), options)))
    names = [clip.name for clip in timeline.program.cast.ensemble.groups[0].character.clips]

    def flares(frame):
        played = timeline.poses(frame).bearings[0].layers
        clip = names.index("Flare")
        return bool(played and played.weights[played.plays[..., layers.CLIP] == clip].any())

    assert [flares(frame) for frame in (24, 52, 72)] == [False, True, False]
    assert norm(timeline.poses(60).position - (3, 0, 0)) < 0.01


def test_a_lock_keeps_declared_attributes_under_another_seed():
    first = run(MOODS, 1)
    second = run(MOODS, 1, seed=2, notes=[first.lock(["Guest.000"])])
    for name in ("luck", "cheer"):
        assert (second.attribute(name, 24) == first.attribute(name, 24)).tolist() == [True, False]


def test_a_lock_outlasts_an_attribute_that_goes_or_changes_its_type():
    first = run(MOODS, 1)
    edited = document("actor Guest:\n    cheer = (1, 2, 3)\npopulate 2 Guest")
    second = behavior.simulate(edited, frames=(1, 24), notes=[first.lock(["Guest.000"])])
    assert second.attribute("cheer", 24)[0].tolist() == [1, 2, 3]
    assert np.array_equal(positions(second)[:, 0], positions(first)[:, 0])
