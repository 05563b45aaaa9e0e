"""Notes as a director gives them, on flyers, cars, crowds and created actors."""

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from runs import axes, closest, degrees_between, norm, positions, run, velocities


def birds(*given):
    params = {"count": 20, "most_rigged": 0}
    return behavior.simulate("flock", params=params, frames=(1, 140), notes=given)


@pytest.mark.parametrize(("mark", "start"), [((0, -3, 4), 24), ((0, -3, 4), 48), ((5, 0, 8), 1)])
def test_this_bird_lands_here_on_frame_96_sits_level_and_flies_on(mark, start):
    motion = birds(notes.go_to(mark, by=96, actors=["Bird.003"], start=start, end=120))
    gaps, ups = norm(positions(motion)[:, 3] - mark), axes(motion, (0, 0, 1))[:, 3]
    assert gaps[95:120].max() < 0.01 < 0.1 < gaps[83]
    assert degrees_between(ups[105:120], (0, 0, 1)).max() < 5
    assert gaps[139] > 1
    assert degrees_between(axes(motion)[1:, 3], axes(motion)[:-1, 3]).max() < 220 / 24 + 0.1
    assert motion.warnings == ()


def test_one_that_goes_to_a_mark_is_as_fast_as_its_behavior_lets_it_be():
    text = """
    actor Moth:
        max_speed = 1
    populate 1 Moth at (0, 0, 0), facing (1, 0, 0)
    behavior Darting for Moth:
        limit(max_speed=6, max_acceleration=20)
        wander()
    """
    motion = run(text, 4, notes=[notes.go_to((10, 0, 0), by=80)])
    assert motion.positions(80)[0] == pytest.approx((10, 0, 0), abs=0.01)


def test_one_stays_behind_while_the_flock_flies_on():
    motion = birds(notes.hold(actors=["Bird.003"], start=30))
    speeds = norm(velocities(motion)[90:, :20])
    assert speeds[:, 3].max() < 0.01
    assert np.delete(speeds, 3, axis=1).mean() > 4


def test_of_a_hold_and_a_mark_the_later_wins():
    hold, go = notes.hold(of="Bird"), notes.go_to((0, -3, 4), by=96, actors=["Bird.003"])
    assert birds(hold, go).positions(96)[3] == pytest.approx((0, -3, 4), abs=0.01)
    assert np.array_equal(positions(birds(go, hold)), positions(birds(hold)))


ROAD = """
actor Car:
    planar = true
    radius = 1
    max_speed = 10
    velocity = 8 * heading
populate 1 Car at (0, 0, 0), facing (1, 0, 0)
behavior Driving for Car:
    drive((8 - speed) / 2, 0, turning_radius=5)
set:
    Works = box(at=(40, 0, 1), size=(4, 8, 4))
    look(Car, "car", size=4 m)
"""


def assert_drives(motion, row=0):
    """It turns no tighter and brakes no harder than a car, and its wheels roll all the way."""
    places, ahead = positions(motion)[:, row], axes(motion)[:, row]
    steps = norm(np.diff(places, axis=0))
    assert (np.radians(degrees_between(ahead[1:], ahead[:-1])) <= steps / 4.5 + 1e-6).all()
    assert np.abs(np.diff(steps)).max() * 24**2 < 8.5
    rolled = motion.attribute("odometer", motion.frames[-1])[row]
    assert rolled == pytest.approx(steps.sum(), rel=0.04)


@pytest.mark.parametrize("mark", [(30, 0, 0), (25, 8, 0), (-10, 3, 0), (6, -3, 0)])
def test_a_car_drives_to_its_mark_wherever_that_is(mark):
    motion = run(ROAD, 20, notes=[notes.go_to(mark, by=400)])
    gaps = norm(positions(motion)[:, 0] - mark)
    assert gaps[399:].max() < 0.2 < gaps[370]
    assert_drives(motion)


def test_a_car_waits_before_a_volume_until_the_note_ends():
    motion = run(ROAD, 12, notes=[notes.keep_out("Works", end=200)])
    assert 32 < motion.positions(200)[0, 0] < 36
    assert motion.positions(288)[0, 0] > 45
    assert_drives(motion)


def town(*given):
    return behavior.simulate("traffic", params={"count": 8}, frames=(1, 150), notes=given)


def test_in_traffic_a_held_car_brakes_and_drives_on():
    motion = town(notes.hold(actors=["Car.000"], start=60, end=120))
    row = motion.actors.index("Car.000")
    speeds = norm(velocities(motion)[:, row])
    assert speeds[100:119].max() == 0
    assert min(speeds[58], speeds[-1]) > 2
    assert_drives(motion, row)


def test_an_override_reaches_a_first_value_that_only_another_class_assigns():
    motion = town(notes.override("town_speed", 2, actors=["Car.000"], start=60))
    speed = norm(motion.velocities(130))[motion.actors.index("Car.000")]
    assert speed == pytest.approx(2, rel=0.11)


STREET = """
param curious = 0.6
actor Person:
    planar = true
    position = (0, serial, 0)
    stares = random() < curious
populate 60 Person at (0, 0, 0), facing (1, 0, 0)
machine Errand for Person:
    state Waiting:
        go to Staring when stares
        go to Crossing after 1 s
    state Staring:
        go to Crossing after 0.5 s
    state Crossing:
        seek(position + (1, 0, 0))
thread Lights for Person:
    block seek for 3 s
"""


def test_only_one_person_jaywalks():
    motion = run(STREET, 4, notes=[notes.exempt("Lights", actors=["Person.007"])])
    assert np.flatnonzero(motion.positions(70)[:, 0] > 0).tolist() == [7]
    assert (motion.positions(96)[:, 0] > 0).all()


def test_fewer_people_stare_and_they_are_among_those_who_did():
    many, few = (
        {at for at, state in enumerate(run(STREET, 1, notes=x).states(6)) if "Staring" in state}
        for x in ([], [notes.override("curious", 0.15)])
    )
    assert few < many
    assert 3 <= len(few) <= len(many) / 2


def test_keep_the_front_20_and_redo_the_rest():
    def plaza(**options):
        return behavior.simulate("plaza", params={"count": 80}, frames=(1, 96), **options)

    first = plaza()
    order = first.positions(1)[:, 1].argsort()
    front, rest = order[:20], order[20:]
    second = plaza(seed=7, notes=[first.lock([first.actors[x] for x in front])])
    assert np.array_equal(positions(second)[:, front], positions(first)[:, front])
    assert np.median(norm(second.positions(96) - first.positions(96))[rest]) > 3
    assert closest(positions(second)) > 0.8 * 0.48


def fireworks(*given):
    params = {"count": 2, "sparks": 4}
    return behavior.simulate("fireworks", params=params, frames=(1, 100), notes=given)


def test_notes_reach_created_actors_by_class_and_by_name():
    plain = fireworks()
    assert len(fireworks(notes.override("sparks", 9, of="Rocket")).actors) > len(plain.actors)
    assert len(fireworks(notes.exempt("Smoulder", of="Rocket")).actors) < len(plain.actors)
    held = fireworks(notes.hold(actors=["Rocket.000"], start=30))
    row = held.actors.index("Rocket.000")
    assert [x.present(100)[row] for x in (held, plain)] == [True, False]
    hidden = fireworks(notes.hide(of="Spark"))
    is_spark = np.array(hidden.classes) == "Spark"
    assert hidden.present(70)[is_spark].any()
    assert not hidden.attribute("visible", 70)[is_spark].any()


def test_a_mark_for_one_that_is_gone_by_then_gives_a_warning():
    motion = fireworks(notes.go_to((3, 0, 10), by=90, actors=["Rocket.000"], name="Low"))
    motion.positions(90)
    assert [str(x) for x in motion.warnings] == [
        "Note 'Low': 'Rocket.000' is not in the shot on frame 90. Pick another frame."
    ]
    assert any("absent" in x.message for x in motion.report().flaws)
