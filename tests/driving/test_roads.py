"""Road maps from curves, and the words that sense and move on them."""

import numpy as np
import pytest

from behavior_addon.space.junctions import Spline
from behavior_addon.space.roads import RoadMap
from driving.road_measures import Tracks, on_map
from runs import axes, fault, positions, run

EAST, NORTH = [(-50, 0, 0), (50, 0, 0)], [(0, -50, 0), (0, 50, 0)]
RING = [(30 * np.cos(a), 30 * np.sin(a), 0) for a in np.arange(48) * np.pi / 24]


def road_map(*lines, closed=False, two_way=True, side=1):
    splines = [Spline(np.array(x, float), closed=closed, two_way=two_way) for x in lines]
    return RoadMap(splines, 3.5, side)


@pytest.mark.parametrize(
    ("lines", "options", "lanes", "crossing_turns"),
    [
        ([EAST, NORTH], {}, 8, 12),
        ([EAST, NORTH], {"two_way": False}, 4, 4),
        ([EAST, [(0, -50, 0), (0, -1, 0)]], {}, 6, 6),
        ([EAST, [(0, -50, 6), (0, 50, 6)]], {}, 4, 0),
        ([EAST, [(50, 0, 0), (90, 5, 0)]], {}, 4, 0),
        ([EAST, [(-50, -12, 0), (10, 0, 0)]], {"two_way": False}, 3, 2),
        ([[(0, 0, 0), (60, 0, 0), (60, 60, 0), (0, 60, 0)]], {"closed": True}, 8, 0),
        ([[(-40, -40, 0), (40, 40, 0), (40, -40, 0), (-40, 40, 0)]], {"closed": True}, 12, 12),
        ([EAST, [(-40, -30, 0), (40, 30, 0)]], {}, 8, 10),
        ([RING], {"closed": True}, 2, 0),
    ],
    ids=[
        "cross",
        "one-way",
        "tee",
        "bridge",
        "joint",
        "merge",
        "corners",
        "eight",
        "slant",
        "ring",
    ],
)
def test_junctions_are_found_and_every_turn_joins_its_lanes_smoothly(
    lines, options, lanes, crossing_turns
):
    road = road_map(*lines, **options)
    assert (road.lanes, road.is_crossing.sum()) == (lanes, crossing_turns)
    for turn in np.flatnonzero(~road.is_end)[lanes:]:
        before, after = road.line(road.source[turn]), road.line(road.target[turn])
        steps = np.diff(np.concatenate([before[-3:-1], road.line(turn), after[1:3]]))
        assert np.abs(steps).max() < 0.7
        assert np.degrees(np.abs(np.angle(steps[1:] / steps[:-1]))).max() < 7


@pytest.mark.parametrize("side", [1, -1])
def test_traffic_keeps_to_the_chosen_side(side):
    road = road_map(EAST, side=side)
    assert road.line(0)[[0, -1]] == pytest.approx([-50 - 1.75j * side, 50 - 1.75j * side])
    assert road.line(1)[[0, -1]] == pytest.approx([50 + 1.75j * side, -50 + 1.75j * side])


@pytest.mark.parametrize("place", [-9 - 5j, -5 - 5j, -30 - 4j])
def test_a_sign_is_for_the_lane_that_comes_up_to_it_even_on_the_corner(place):
    road = road_map(EAST, NORTH)
    (lane, far), (along, _) = road.posts(np.array([place, 30 + 30j]))
    assert road.line(lane)[0] == pytest.approx(-50 - 1.75j)
    assert along == pytest.approx(min(place.real + 50, road.length[lane]), abs=0.3)
    assert far == -1


def car(*lines, more="", pieces="", seconds=5, fps=24):
    body = "".join(f"    {line}\n" for line in lines)
    text = (
        f"actor Car:\n    max_speed = 10\n    seen = false\n{more}\n"
        f"populate 1 Car at (0, 0, 0), facing (1, 0, 0)\nbehavior Going for Car:\n{body}"
        f'set:\n    look(Car, "car", size=4)\n    {pieces}\n'
    )
    return run(text, seconds, fps)


@pytest.mark.parametrize("fps", [12, 50])
@pytest.mark.parametrize("steering", [1, -0.5])
def test_the_rear_axle_runs_on_the_turning_circle_and_never_slides(steering, fps):
    motion = car(f"drive(0.5, {steering}, turning_radius=6, wheelbase=3)", fps=fps)
    tracks = Tracks.of(motion, fps)
    rear, heading = (tracks.place - 1.5 * tracks.heading)[fps:, 0], tracks.heading[fps:, 0]
    centres = rear + 1j * heading * 6 / steering
    assert np.abs(centres - centres[0]).max() < 1e-9
    assert tracks.most_slip(1.5) < 1e-9 < 0.5 < tracks.most_slip(0)
    angle = motion.attribute("steering_angle", 2 * fps)[0]
    assert angle == pytest.approx(np.degrees(np.arctan(3 * steering / 6)))


def test_throttle_and_brakes_keep_to_their_limits_and_never_reverse():
    motion = car("drive(1 if time < 3 else -1, power=5, brakes=10)")
    speed = Tracks.of(motion).speed[:, 0]
    assert speed[[23, 60, 83]] == pytest.approx([5, 10, 5], abs=0.25)
    assert motion.positions(120)[0] == pytest.approx((25, 0, 0), abs=0.01)
    assert motion.attribute("odometer", 120)[0] == pytest.approx(25, abs=0.01)


def test_steering_turns_no_car_that_stands_still():
    assert axes(car("drive(0, 1)", seconds=1))[-1, 0] == pytest.approx((1, 0, 0))


@pytest.mark.parametrize(
    ("sensor", "sees"),
    [
        ("angle=120", True),
        ("angle=30", False),
        ("angle=120, reach=10", False),
        ("angle=120, shift=4", False),
    ],
)
def test_an_obstacle_round_a_bend_is_seen_only_within_the_vision_cone(sensor, sees):
    bend = ", ".join(
        f"({20 * np.sin(a):.3f}, {20 - 20 * np.cos(a):.3f}, 0)" for a in np.arange(9) / 4
    )
    motion = car(
        "navigate(lanes=Bend)",
        f"seen = present(obstacle_ahead(Crate, {sensor}))",
        pieces=f"Bend = curve({bend})\n    Crate = box(at=(16.8, 9.2, 0.5))",
        seconds=0.1,
    )
    assert motion.attribute("seen", 2)[0] == sees


def test_a_car_turns_round_at_the_end_of_a_two_way_road():
    motion = car(
        "navigate(Road)",
        "drive(5 - speed, 4.8 * curvature_to(lane_ahead()))",
        pieces="Road = curve((-30, 1.75, 0), (10, 1.75, 0))",
        seconds=15,
    )
    assert on_map(positions(motion))[-1, 0].imag == pytest.approx(3.5, abs=0.1)
    assert axes(motion)[-1, 0] == pytest.approx((-1, 0, 0), abs=0.02)


@pytest.mark.parametrize(
    ("odds", "heading"), [("1, 0, 0", (0, 1, 0)), ("0, 1, 0", (1, 0, 0)), ("0, 0, 1", (0, -1, 0))]
)
def test_a_car_takes_the_turn_that_it_chooses(odds, heading):
    motion = car(
        "navigate(Roads)",
        f"choose_turn({odds})",
        "drive(5 - speed, 4.8 * curvature_to(lane_ahead()))",
        pieces="A = curve((-30, 1.75, 0), (60, 1.75, 0))\n"
        "    B = curve((14, -40, 0), (14, 40, 0))\n    Roads = group(A, B)",
        seconds=8,
        fps=12,
    )
    assert axes(motion)[-1, 0] == pytest.approx(heading, abs=0.03)


def test_road_words_give_nothing_to_an_actor_on_no_road():
    motion = car("seen = present(lane_offset) or present(lane_ahead()) or present(way_clear)")
    assert not motion.attribute("seen", 3)[0]


@pytest.mark.parametrize(
    ("piece", "says"),
    [("box()", "is not a curve"), ("curve((0, 0, 0), (2, 0, 0))", "Scale the curves up")],
)
def test_a_road_that_cannot_be_driven_is_refused_with_the_mend(piece, says):
    problem = fault(f"behavior Going:\n    navigate(Road, width=3)\nset:\n    Road = {piece}")
    assert says in problem.message
