"""Spots that one actor holds."""

import numpy as np
import pytest

from behavior_addon.space import matching
from runs import axes, closest, degrees_between, fault, norm, positions, run, timeline

SITTER = """
actor Sitter:
    planar = true
    radius = 0.2
    max_speed = 1.4
    seat = -1
    refused = false

behavior Note for Sitter:
    seat = default(spot_number, -1)
    refused = no_spot_left
"""
BAN = """
thread Ban for Sitter:
    wait 1 s
    if serial == 0:
        block claim_spot for ever
"""
SEATS = """
set:
    A = box(at=(4, -2, 0), size=0.2)
    B = box(at=(4, 0, 0), size=0.2)
    C = box(at=(4, 2, 0), size=0.2)
    Seats = group(A, B, C)
    Bench = curve((-3, 4, 0), (3, 4, 0))
    Floor = plane(size=5)
"""


def sitting(lines, count=5, seconds=1, more=""):
    body = "".join(f"    {line}\n" for line in lines)
    crowd = f"populate {count} Sitter inside Floor, spacing 0.5\n"
    return run(f"{SITTER}{crowd}behavior Sit for Sitter:\n{body}{more}{SEATS}", seconds)


@pytest.mark.parametrize("pick", ["nearest", "random", "first"])
def test_each_spot_gets_one_actor_who_faces_its_way_and_the_surplus_can_tell(pick):
    claim = f'claim_spot(Seats, pick="{pick}", turn=90 * seat)'
    motion = sitting([claim, "go_to_spot()", "give_way()"], 5, 10)
    seat = motion.attribute("seat", 240)
    assert sorted(seat) == [-1, -1, 0, 1, 2]
    assert (seat == motion.attribute("seat", 3)).all()
    assert (motion.attribute("refused", 240) == (seat < 0)).all()
    assert not motion.attribute("refused", 2).any()
    seated = seat.argsort()[2:]
    assert norm(motion.positions(240)[seated, :2] - [(4, -2), (4, 0), (4, 2)]).max() < 0.02
    facings = [(0, -1, 0), (1, 0, 0), (0, 1, 0)]
    assert degrees_between(axes(motion)[-1, seated], facings).max() < 1


def test_lines_that_space_one_curve_differently_share_none_of_it():
    lines = [
        "if serial < 2:",
        "    claim_spot(Bench, 2 m)",
        "else:",
        "    claim_spot(Bench, 0.5 m)",
    ]
    motion = sitting([*lines, "hold_spot()"], 20, 8)
    seat, x = motion.attribute("seat", 192), motion.positions(192)[:, 0]
    held = np.flatnonzero(seat >= 0)
    assert 4 <= len(held) < 20
    assert held[:2].tolist() == [0, 1]
    assert closest(motion.positions(192)[held]) > 0.499
    assert np.abs(x[held[2:], None] - x[:2]).min() > 1.249


@pytest.mark.parametrize(
    ("lines", "more"),
    [
        (["if time < 1 or serial > 0:", "    claim_spot(A, priority=-serial)"], ""),
        (["claim_spot(A, priority=-serial)", "if time >= 1 and serial == 0:", "    eliminate"], ""),
        (
            ["claim_spot(A, priority=-serial)"],
            BAN,
        ),
    ],
    ids=["stops asking", "eliminated", "blocked"],
)
def test_a_released_spot_goes_to_the_next(lines, more):
    motion = sitting(lines, 2, 2, more)
    assert motion.attribute("seat", 20).tolist() == [0, -1]
    assert motion.attribute("seat", 30)[1] == 0


@pytest.mark.parametrize("request_", ["B, priority=1", "Seats, number=1, priority=1"])
def test_a_higher_priority_takes_a_given_spot_and_its_holder_finds_another(request_):
    lines = ["if serial < 2:", '    claim_spot(Seats, pick="first")', "elif time > 0.5:"]
    motion = sitting([*lines, f"    claim_spot({request_})", "hold_spot()"], 3, 8)
    assert sorted(motion.attribute("seat", 10)) == [-1, 0, 1]
    assert sorted(motion.attribute("seat", 20)[:2]) == [0, 2]
    assert norm(motion.positions(192)[2, :2] - (4, 0)) < 1e-9


def test_free_spots_counts_down():
    motion = sitting(["claim_spot(Bench)", "seat = free_spots(Bench)"], 3)
    assert [motion.attribute("seat", frame)[0] for frame in (2, 3)] == [7, 4]


@pytest.mark.parametrize("rate", [0, 60])
def test_a_keyed_perch_carries_its_holder_with_no_lag(rate):
    motion = run(
        f"""
        actor Bird:
            max_speed = 6
        populate 1 Bird at (0, 0, 3)
        behavior Ride:
            claim_spot(Boat)
            hold_spot()
        set:
            timing(tick_rate={rate})
            Boat = box(size=0.2)
            key(Boat, 0, (3, 0, 0))
            key(Boat, 4, (7, 0, 2))
            key(Boat, 6, (7, 4, 0))
        """,
        6,
    )
    seconds = np.arange(144) / 24
    keys = np.array([(3, 0, 0), (7, 0, 2), (7, 4, 0)])
    boat = np.array([np.interp(seconds, (0, 4, 6), axis) for axis in keys.T]).T
    assert np.ptp((positions(motion)[:, 0] - boat)[60:], axis=0).max() < 1e-6
    assert norm((positions(motion)[-1, 0] - boat[-1])[:2]) < 1e-6


def test_scrubbing_gives_the_same_holders():
    text = f"""{SITTER}populate 9 Sitter inside Floor
machine Restless for Sitter:
    state Sitting:
        claim_spot(Seats, pick="random")
        go_to_spot()
        go to Up by chance 1 Hz
    state Up:
        go to Sitting by chance 1 Hz
{SEATS}"""
    straight, scrubbed = timeline(text), timeline(text, budget=1)
    for frame in (90, 20, 61):
        assert (straight.poses(frame).position == scrubbed.poses(frame).position).all()
    seats = np.sort([straight.poses(frame).attributes["seat"] for frame in range(1, 91)])
    assert not ((np.diff(seats) == 0) & (seats[:, 1:] >= 0)).any()


def test_spots_on_actors_are_refused_with_the_mend():
    problem = fault(f"{SITTER}populate 2 Sitter\nbehavior Sit:\n    claim_spot(kin)\n")
    assert "Point it at objects" in problem.message
    assert problem.origin.line


def test_a_huddle_shares_out_the_nearest_places():
    places = np.arange(500.0)[:, None] * (1, 0, 0)
    chosen = matching.nearest_each(np.zeros((200, 3)), np.zeros(200), places)
    assert sorted(chosen) == list(range(200))
