import numpy as np
import pytest

from behavior_addon.engine.birth import first_world
from behavior_addon.engine.tick import tick
from runs import closest, fired, norm, positions, run, timeline, velocities

KNOCKING = """
    thread Knocking for Ball and Ball:
        loop:
            wait for contact
            let push = dot(velocity - other.velocity, normal) * normal
            velocity -= push
            other.velocity += push
"""
REBOUNDING = """
    thread Rebounding for Ball and Wall:
        loop:
            wait for contact
            velocity = reflect(velocity, normal, {})
"""


def test_each_two_actors_in_range_make_one_pair_whose_writes_do_not_clash():
    text = """
        actor A:
            met = 0
        populate 30 A, spacing 1
        thread Meeting for A and A within 2.5 m:
            met += 1
            other.met += 1
    """
    motion = run(text, 0.5)
    gaps = norm(motion.positions(1)[:, None] - motion.positions(1))
    assert motion.attribute("met", 12).tolist() == ((gaps < 2.5).sum(axis=1) - 1).tolist()


def test_a_condensed_crowd_loses_no_pair():
    text = """
        actor A
        populate 400 A at (0, 0, 0)
        thread Meeting for A and A within 1 m:
            wait for ever
    """
    program = timeline(text).program
    assert len(tick(program, first_world(program)).world.tables[0].counter) == 400 * 399 // 2


@pytest.mark.parametrize(("last", "expected"), [("wait 1 s", [17, 41]), ("stop", [17])])
def test_a_pair_outlasts_its_range_while_it_is_under_way(last, expected):
    text = f"""
        actor Runner:
            velocity = (6, 0, 0)
        actor Post
        populate 1 Runner at (-4.9, 0, 0)
        populate 1 Post
        thread Passing for Runner and Post within 1 m:
            request wave
            {last}
            request wave
    """
    assert [frame for frame, _ in fired(run(text, 3))] == expected


def test_a_pair_at_its_first_sync_ends_with_its_range_and_starts_afresh():
    text = """
        actor Runner:
            near = 0
        actor Post
        populate 1 Runner at (-3, 0, 0)
        populate 1 Post
        behavior Swinging for Runner:
            position.x = -3 * cos(90 * time)
        thread Passing for Runner and Post within 1 m:
            near += 1
            wait for ever
    """
    assert run(text, 8).attribute("near", 192)[0] == 4


def test_an_actor_hears_its_pairs_events_and_can_block_them():
    text = """
        actor A:
            friend = -1
            position = (serial, 0, 0)
        populate 6 A
        thread Asking for A and A within 1.5 m:
            request marry
        thread Faithful for A:
            wait for pair.marry
            friend = other.serial
            block pair.marry for ever
    """
    friends = run(text, 0.2).attribute("friend", 3).astype(int)
    married = np.flatnonzero(friends >= 0)
    assert len(married) >= 4
    assert friends[friends[married]].tolist() == married.tolist()


def test_a_blow_passes_down_a_row_within_one_tick():
    balls = """
    actor Ball:
        radius = 0.1
        position = (0.201 * serial if serial > 0 else -1, 0, 0)
        velocity = (48 if serial == 0 else 0, 0, 0)
    populate 6 Ball"""
    motion = run(balls + KNOCKING, 0.1)
    assert motion.velocities(2)[:, 0] == pytest.approx([0, 0, 0, 0, 0, 48])
    assert motion.positions(2)[-1, 0] == pytest.approx(1.005 + 2 - 1.001 - 4 * 0.001)


def test_a_fast_gas_keeps_its_energy_and_its_box():
    balls = """
    actor Ball:
        radius = 0.1
        velocity = 10 * random_direction()
    populate 25 Ball inside Start, spacing 0.21
    set:
        Start = box(size=1)
        Wall = box(size=1.3)"""
    motion = run(balls + KNOCKING + REBOUNDING.format(1), 0.5)
    assert len(motion.events()) > 300
    assert (velocities(motion) ** 2).sum(axis=(1, 2)) == pytest.approx(2500)
    assert closest(positions(motion)) > 0.2 - 1e-6
    assert np.abs(positions(motion)).max() < 0.55 + 1e-6


def test_balls_dropped_on_one_floor_bounce_lower_each_time_and_come_to_rest():
    balls = """
    actor Ball:
        radius = 0.5
        position = (2 * serial, 0, 2 + serial)
    populate 5 Ball
    behavior Falling:
        accelerate((0, 0, -9.81))
    set:
        Wall = plane(size=50)"""
    motion = run(balls + REBOUNDING.format(0.6), 6)
    height, rise = positions(motion)[..., 2], velocities(motion)[..., 2]
    assert height.min() > 0.5 - 1e-6
    assert np.diff(9.81 * height + rise**2 / 2, axis=0).max() < 1e-6
    assert height[-12:] == pytest.approx(0.5, abs=1e-6)
    assert fired(motion)[-1][0] < 132


def test_a_keyed_object_strikes_and_is_not_moved():
    text = """
    actor Ball:
        radius = 0.5
    populate 1 Ball
    thread Struck for Ball and Bat:
        loop:
            wait for contact
            velocity = other.velocity + reflect(velocity - other.velocity, normal)
            other.velocity = (0, 0, 99)
    set:
        Bat = box(size=(0.1, 3, 3))
        key(Bat, 0 s, (-5, 0, 0))
        key(Bat, 1 s, (15, 0, 0))"""
    assert run(text, 0.5).velocities(12)[0] == pytest.approx([40, 0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("more", "speeds"),
    [("", [0, 5]), ("\n    thread Ghost:\n        block pair.contact for ever", [5, 0])],
)
def test_a_blocked_contact_passes_through(more, speeds):
    balls = """
    actor Ball:
        position = (2 * serial, 0, 0)
        velocity = (5 - 5 * serial, 0, 0)
    populate 2 Ball"""
    assert run(balls + more + KNOCKING, 1).velocities(24)[:, 0] == pytest.approx(speeds)


def test_an_actor_squeezed_between_walls_does_not_hang_the_tick():
    balls = """
    actor Ball:
        radius = 0.5
        velocity = (30, 0, 0)
    populate 1 Ball
    set:
        Wall = box(size=(1, 9, 9))"""
    assert np.abs(positions(run(balls + REBOUNDING.format(1), 0.15))).max() < 1e-3


def test_balls_on_different_clocks_do_not_pass_through_each_other():
    balls = """
    actor Ball:
        radius = 0.1
        position = (0.4 * serial, 0, 0)
        velocity = (1 + serial / 2, 0, 0)
        time_scale = 2 - serial
    populate 2 Ball"""
    assert run(balls + KNOCKING, 1).velocities(24)[:, 0] == pytest.approx([1.5, 2])


def test_a_wall_stops_a_primitive_and_gives_it_no_momentum():
    balls = """
    actor Ball:
        radius = 0.5
    populate 1 Ball
    script S:
        uniform(2, 1.2 s, (1, 0, 0))
    set:
        Wall = box(at=(2, 0, 0), size=1)"""
    track = positions(run(balls + REBOUNDING.format(0), 2))[:, 0, 0]
    assert track[13:] == pytest.approx(1, abs=1e-6)
