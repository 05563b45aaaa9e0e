"""The `traffic` preset's driver, on a proving ground with a separate road for each rule."""

import re

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.language.files import presets
from driving.road_measures import Tracks, lamps_passed
from runs import fault, run

CRUISE = 40 / 3.6
# Each road runs east along its own y, and its eastbound lane is 1.75 m south of that.
GROUND = """
actor Slow(Car):
    cruise = 2 m/s
actor Broken(Car):
    cruise = 0
actor Watched(Car):
    is_suspended = false
behavior Watching for Watched:
    is_suspended = status(Driving) == "suspended"

populate 1 Car at (0, -1.75, 0), facing (1, 0, 0), named Limited
populate 1 Car at (0, 98.25, 0), facing (1, 0, 0), named Stopper
populate 1 Car at (0, 198.25, 0), facing (1, 0, 0), named Unsigned
populate 1 Car at (61.75, 335, 0), facing (0, 1, 0), named Major
# At equal ranks the later actor goes first, so only its sign can hold this one back.
populate 1 Car at (10, 398.25, 0), facing (1, 0, 0), named Minor
populate 1 Car at (0, 598.25, 0), facing (1, 0, 0), named Waiter
populate 1 Light at (60, 595, 0), facing (0, 1, 0), named Aside
populate 1 Car at (0, 698.25, 0), facing (1, 0, 0), named Passer
populate 1 Slow at (30, 698.25, 0), facing (1, 0, 0)
populate 1 Car at (0, 798.25, 0), facing (1, 0, 0), named Patient
populate 1 Broken at (30, 798.25, 0), facing (1, 0, 0)
populate 1 Car at (100, 801.75, 0), facing (-1, 0, 0), named Oncoming
populate 1 Watched at (60, 898.25, 0), facing (1, 0, 0), named Yielder
populate 1 Ambulance at (20, 898.25, 0), facing (1, 0, 0)

set:
    timing(seconds=21, tick_rate=50)
"""
EASTWARD = (0, 100, 200, 400, 600, 700, 800, 900)
SIGNS = """
    North = curve((60, 300, 0), (60, 560, 0))
    Back = curve((60, 60, 0), (60, 260, 0))
    limits = box(at=(60, -5, 0))
    stops = box(at=(55, 95, 0))
    give_ways = box(at=(50, 395, 0))
"""


@pytest.fixture(scope="module")
def ground():
    text = next(x for x in presets() if x.name == "traffic").path.read_text("utf-8")
    text = re.sub(r"^populate.*\n", "", text.split("\nset:")[0], flags=re.MULTILINE) + GROUND
    text = re.sub(r"choose_turn\(.*\)", "choose_turn(left=0, right=0)", text)
    text += "".join(f"    R{y} = curve((-10, {y}, 0), (400, {y}, 0))\n" for y in EASTWARD)
    text += SIGNS + f"    roads = group(North, Back, {', '.join(f'R{y}' for y in EASTWARD)})\n"
    text += '    look(Car, "car", size=4)\n    look(Ambulance, "ambulance", size=4.6)\n'
    motion = behavior.simulate(behavior.parse(text))
    return motion, Tracks.of(motion)


def track(ground, name):
    """One vehicle's nose and speed on each frame."""
    motion, tracks = ground
    vehicles = [x for x, kind in zip(motion.actors, motion.classes, strict=True) if kind != "Light"]
    return tracks.nose[1:, vehicles.index(name)], tracks.speed[:, vehicles.index(name)]


def test_nobody_touches(ground):
    assert ground[1].least_gap() > 0.2


def test_a_car_is_down_to_the_limit_by_its_sign_and_keeps_to_it(ground):
    nose, speed = track(ground, "Limited")
    assert speed[nose.real < 60].max() > 0.85 * CRUISE
    assert speed[nose.real > 60] == pytest.approx(20 / 3.6, abs=0.15)
    assert nose[-1].real > 100


def test_a_car_stands_still_at_a_stop_sign_with_nobody_coming(ground):
    nose, speed = track(ground, "Stopper")
    standing = nose[24:][speed[24:] < 0.01].real
    assert len(standing) > 6
    assert 49 < standing.min() <= standing.max() < 52
    assert abs(nose[-1] - (60 + 100j)) > 30
    assert track(ground, "Unsigned")[1][48:].min() > 3


def test_a_car_gives_way_although_it_gets_there_first(ground):
    (minor, minor_speed), (major, major_speed) = track(ground, "Minor"), track(ground, "Major")
    assert np.argmax(minor.real > 45) < np.argmax(major.imag > 385)
    assert np.argmax(minor.real > 52.5) > np.argmax(major.imag > 400) > 0
    assert minor_speed[48:].min() < 1.5 < 3 < major_speed[48:].min()
    assert abs(minor[-1] - (60 + 400j)) > 30


def test_a_car_waits_at_a_red_light_until_it_is_green(ground):
    motion, (nose, speed) = ground[0], track(ground, "Waiter")
    lamps = np.array(
        [motion.attribute("lamp", x)[motion.actors.index("Aside")] for x in motion.frames]
    )
    red = lamps[1:] == "red"
    assert 58 < nose[red].real.max() < 60
    assert (speed[red] < 0.01).sum() > 48
    assert nose[-1].real > 90


@pytest.mark.parametrize(
    ("car", "other", "y"), [("Passer", "Slow", 700), ("Patient", "Broken", 800)]
)
def test_a_car_overtakes_in_the_other_lane_and_comes_back(ground, car, other, y):
    nose, passed = track(ground, car)[0], track(ground, other)[0]
    assert nose[np.argmax(nose.real > passed.real)].imag == pytest.approx(y + 1.75, abs=0.4)
    assert nose[-1].real > passed[-1].real + 20
    assert nose[-1].imag == pytest.approx(y - 1.75, abs=0.05)


def test_a_car_does_not_pull_out_until_the_oncoming_one_is_past(ground):
    nose, oncoming = track(ground, "Patient")[0], track(ground, "Oncoming")[0]
    pulls_out = np.argmax(nose.imag > 799)
    assert oncoming[pulls_out].real < nose[pulls_out].real


def test_a_car_pulls_over_for_an_ambulance_and_then_resumes(ground):
    motion, (nose, speed) = ground[0], track(ground, "Yielder")
    ambulance, hurry = track(ground, "Ambulance")
    passing = np.argmax(ambulance.real > nose.real)
    assert nose[passing].imag < 897
    assert speed[passing] < 3 < hurry[passing]
    assert nose[-1].imag == pytest.approx(898.25, abs=0.05)
    assert speed[-1] > 0.85 * CRUISE
    row, frames = motion.actors.index("Yielder"), (2, passing, motion.frames[-1])
    assert [motion.attribute("is_suspended", x)[row] for x in frames] == [False, True, False]


def test_the_driver_decides_at_10_hz_and_the_vehicle_moves_at_50():
    motion = behavior.simulate("traffic", frames=(1, 101), fps=50, params={"count": 5})
    rows = np.array(motion.classes) == "Car"
    rolled = np.array([motion.attribute("odometer", frame)[rows] for frame in motion.frames])
    push = np.diff(rolled, 2, axis=0) * 50**2
    # The push over two ticks is the mean of theirs, so one in five straddles two decisions.
    held = np.delete(push, np.s_[4::5], axis=0).reshape(20, 4, -1)
    moving = (rolled[-1] > 2) & (np.diff(rolled, axis=0)[1:] > 0).all(axis=0)
    assert np.ptp(held[..., moving], axis=1).max() < 1e-6
    assert (np.abs(np.diff(held[:, 0, moving], axis=0)) > 1e-3).sum() > 3


def test_the_platoon_waits_behind_its_leader_while_a_car_crosses_and_then_moves_off():
    motion = behavior.simulate("platoon")
    tracks = Tracks.of(motion)
    crossing = np.argmax(tracks.place[:, 4].imag > 0)
    assert crossing > 0
    assert tracks.speed[crossing, :4].max() < 1.5
    assert tracks.speed[11 * 24, :4].max() < 0.01
    assert -10 < tracks.nose[11 * 24, 0].real < -8
    assert np.diff(tracks.place[11 * 24, :4].real) == pytest.approx(-5.5, abs=0.3)
    assert lamps_passed(motion, tracks.nose, tracks.heading) == ["green"] * 5
    assert tracks.place[-1, :4].real.min() > 8
    assert tracks.least_gap() > 1


def test_the_drive_preset_has_the_driver_that_traffic_is_tested_with():
    def modules(name):
        text = next(x for x in presets() if x.name == name).path.read_text("utf-8")
        return re.search(r"machine RoadSigns.*curvature_to.*?\n", text, re.DOTALL)[0]

    drive = modules("drive").replace("obstacles, ", "").replace("(lights)", "(Light)")
    assert drive == modules("traffic")


def test_a_lamp_can_be_set_by_a_choice_among_its_colours():
    text = """
        behavior Signalling:
            lamp = "red" if time > 0.5 s else "amber" if time > 0.25 s else "green"
    """
    motion = run(text, seconds=1)
    assert [motion.attribute("lamp", x)[0] for x in (2, 10, 20)] == ["green", "amber", "red"]
    assert "no such choice" in fault(text.replace("amber", "blue")).message
