"""The `street` shot, as it comes and after its director's notes."""

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon import scene as api
from behavior_addon.api.sources import Options, shot_of
from blender.conftest import scene  # noqa: F401
from runs import axes, positions

_KERB, _STOP_LINE = 4, 6.3  # from the middle of the road, and of the zebra
_REACH = 0.3  # from a person's middle to the outside of an arm
_JAYWALKERS = [f"Person.{serial:03d}" for serial in range(4)]


class _Take:
    """Places are complex, and tracks are (frames, actors)."""

    def __init__(self, **options):
        self.motion = motion = behavior.simulate("street", **options)
        classes, places = np.array(motion.classes), positions(motion)[..., :2] @ (1, 1j)
        self.people, self.cars = places[:, classes == "Person"], places[:, classes == "Car"]
        self.courses = axes(motion)[:, classes == "Car", :2] @ (1, 1j)
        lamps = np.array([motion.attribute("lamp", frame) for frame in motion.frames])
        self.traffic = lamps[:, classes == "Light"][:, 0]
        self.walk = lamps[:, classes == "WalkLight"][:, 0] == "green"
        self.green = motion.frames[self.walk.argmax()]
        self.on_road = np.abs(self.people.imag) < _KERB
        early = self.on_road[: self.walk.argmax()].any(axis=0)
        self.jaywalkers = [motion.actors[at] for at in np.flatnonzero(early)]


@pytest.fixture(scope="module")
def first():
    return _Take()


@pytest.fixture(scope="module")
def noted():
    """Green on frame 140. Only one person jaywalks. Add ten people."""
    waiting = notes.forbid("Jaywalking", actors=_JAYWALKERS[:3])
    return _Take(params={"green_frame": 140, "count": 90}, notes=[waiting], frames=(1, 668))


@pytest.fixture(params=["first", "noted"])
def take(request):
    return request.getfixturevalue(request.param)


def test_no_car_touches_a_person_on_any_frame(take):
    cars = next(x for x in shot_of("street", Options()).populations if x.name == "Car")
    half_width, half_length, _ = cars.bounds[:, 1].T
    seen = (take.people[:, :, None] - take.cars[:, None]) / take.courses[:, None]
    outside = np.abs(seen.real) - half_length, np.abs(seen.imag) - half_width
    assert np.hypot(*np.maximum(outside, 0)).min() > _REACH
    assert not take.motion.warnings


def test_nineteen_in_twenty_get_across(take):
    start, end = take.people[[0, -1]].imag
    assert (-np.sign(start) * end > _KERB).mean() >= 0.95


def test_the_crowd_gathers_and_then_keeps_to_the_zebra(first):
    assert (first.people.shape[1], first.cars.shape[1]) == (80, 12)
    assert (np.abs(first.people[first.green - 1].real) < 4).mean() > 0.75
    patient = np.s_[:, len(_JAYWALKERS) :]
    assert np.abs(first.people[patient][first.on_road[patient]].real).max() < 4.2


def test_cars_stop_for_the_light_and_go_again(take):
    lamps = take.traffic[1:]
    assert list(lamps[np.append(True, lamps[1:] != lamps[:-1])]) == [
        "green",
        "amber",
        "red",
        "green",
    ]
    nose = (take.cars + 2.1 * take.courses).real * np.sign(take.courses.real)
    passes = (nose[:-1] < -_STOP_LINE) & (nose[1:] >= -_STOP_LINE) & (nose[1:] < 0)
    red = np.flatnonzero(lamps == "red")
    assert not passes[red].any()
    assert passes[red[-1] :].sum() >= 4


def test_a_car_stops_for_a_jaywalker_while_its_light_is_green(first):
    assert first.jaywalkers == _JAYWALKERS
    speeds = 24 * np.abs(np.diff(first.cars, axis=0))
    assert speeds[: (first.traffic == "amber").argmax()].min() < 0.3


def test_the_green_comes_on_frame_140(first, noted):
    assert (first.green, noted.green) == (240, 140)
    assert noted.on_road[140 + 48].sum() >= 10


def test_only_one_person_jaywalks(noted):
    assert noted.jaywalkers == _JAYWALKERS[3:]


def test_ten_more_people_leave_the_others_their_starts(first, noted):
    assert len(noted.motion.actors) == len(first.motion.actors) + 10
    rows = [noted.motion.actors.index(name) for name in first.motion.actors]
    for read in ("positions", "rotations", "velocities"):
        before, after = (getattr(each.motion, read)(1) for each in (first, noted))
        np.testing.assert_array_equal(after[rows], before)


def test_ten_more_people_leave_the_others_their_looks(scene):  # noqa: F811
    def looks():
        people = (scene.objects[x] for x in api.simulate().actors if x.startswith("Person"))
        return {x.name: (x.scale[:], x.color[:], x.children[0].data.name) for x in people}

    layer = api.add_scene("street")
    before = looks()
    layer["count"] = 90
    after = looks()
    assert len(set(before.values())) == 80
    assert len(after) == 90
    assert before.items() <= after.items()
