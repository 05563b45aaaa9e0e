"""Each steering behavior's defining property, on a plane and in three dimensions."""

from textwrap import dedent, indent

import numpy as np
import pytest
from numpy.testing import assert_allclose

from runs import axes, closest, degrees_between, norm, positions, run, velocities


class Space:
    """On a plane every height is 0; in 3D, heights are as written."""

    def __init__(self, planar):
        self.planar, self.z = planar, 0 if planar else 1

    def at(self, x, y, z):
        return np.array([x, y, z * self.z], float)

    def run(self, lines, cast="1 A at (0, 0, 0), facing (1, 0, 0)", props="", more="", seconds=8):
        text = f"""
actor A:
    planar = {self.planar}
    max_speed = 3
    max_acceleration = 9
    radius = 0.3
param z = {self.z}
populate {cast}
behavior Test for A:
{indent(dedent(lines).strip(), "    ")}
{dedent(more)}
set:
{indent(dedent(props).strip(), "    ")}
"""
        simulation = run(text, seconds)
        if self.planar:
            assert not np.ptp(positions(simulation)[..., 2], axis=0).any()
        return simulation

    def mover(self, start, velocity):
        """A keyed ball called B, and where it is on each frame of 8 seconds."""
        start, velocity = self.at(*start), self.at(*velocity)
        keys = (f"key(B, {t}, {tuple((start + velocity * t).tolist())})" for t in (0, 20))
        track = start + velocity * np.arange(192)[:, None] / 24
        return "\n".join(["B = sphere(size=0.5)", *keys]), track


@pytest.fixture(params=["plane", "3D"])
def space(request):
    return Space(request.param == "plane")


def test_seek_heads_for_the_target_at_top_speed(space):
    motion = space.run("seek((20, 30, 10 * z))", seconds=3)
    to_target = space.at(20, 30, 10) - motion.positions(72)[0]
    assert degrees_between(motion.velocities(72)[0], to_target) < 0.5
    assert norm(motion.velocities(72)[0]) == pytest.approx(3, abs=0.01)


def test_flee_heads_straight_away_at_top_speed(space):
    motion = space.run("flee((1, 1, z))", seconds=4)
    away = motion.positions(96)[0] - space.at(1, 1, 1)
    assert degrees_between(motion.velocities(96)[0], away) < 1
    assert norm(motion.velocities(96)[0]) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("word", ["flee", "evade"])
def test_a_threat_out_of_range_is_ignored(space, word):
    assert not velocities(space.run(f"{word}((5, 0, 0), within=4)", seconds=1)).any()


def test_arrive_stops_on_the_target_without_overshooting(space):
    motion = space.run("arrive((8, 0, 3 * z))", seconds=12)
    gaps = norm(positions(motion)[:, 0] - space.at(8, 0, 3))
    assert (np.diff(gaps) <= 1e-12).all()
    assert gaps[-1] < 0.01
    assert norm(velocities(motion)).max() > 2.5


def test_pursue_intercepts_sooner_than_seek(space):
    props, track = space.mover((8, -6, 1), (0, 2, 0.3))
    caught = {}
    for word in ("seek", "pursue"):
        gaps = norm(positions(space.run(f"{word}(B)", props=props))[:, 0] - track)
        caught[word] = np.flatnonzero(gaps < 0.5)[0]
    assert caught["pursue"] < caught["seek"] - 5


def test_evade_runs_from_where_the_threat_will_be(space):
    props, track = space.mover((-6, 2, 1), (2, 0, 0))
    away = {}
    for word in ("flee", "evade"):
        velocity = space.run(f"{word}(B)", props=props, seconds=1).velocities(14)[0]
        away[word] = degrees_between(velocity, -track[13 + 40])
    assert away["evade"] < away["flee"] - 10


def test_offset_pursuit_draws_alongside_at_the_offset(space):
    props, track = space.mover((4, 3, 1), (1, 0, 0))
    offset = space.run("offset_pursue(B, offset=2)", props=props).positions(192)[0] - track[-1]
    assert norm(offset) == pytest.approx(2, abs=0.1)
    assert abs(offset[0]) < 0.1


def test_interpose_stays_between_two_movers(space):
    props, track = space.mover((4, 4, 2), (1, 0, 0))
    motion = space.run("interpose(B, (0, -4, 0))", props=props)
    assert norm(motion.positions(192)[0] - (track[-1] + (0, -4, 0)) / 2) < 0.05


def test_hide_puts_the_cover_between_actor_and_threat(space):
    motion = space.run(
        """
        hide((-4, 6, 2 * z), Rock)
        avoid(Rock, margin=0.1, priority=1)
        scale = 2 if sees((-4, 6, 2 * z), Rock) else 1
        """,
        props="Rock = sphere(at=(4, 3, 0), size=2)",
    )
    behind = motion.positions(192)[0] - (4, 3, 0)
    assert degrees_between(behind, (4, 3, 0) - space.at(-4, 6, 2)) < 3
    assert (motion.attribute("scale", 2)[0, 0], motion.attribute("scale", 192)[0, 0]) == (2, 1)


def test_forward_reaches_top_speed_without_turning(space):
    motion = space.run("forward()", "1 A at (0, 0, 0), facing (3, 4, 5 * z)", seconds=3)
    assert degrees_between(velocities(motion)[1:, 0], space.at(3, 4, 5)).max() < 1e-5
    assert norm(motion.velocities(72)[0]) == pytest.approx(3, abs=0.01)


def test_wander_is_random_but_smooth(space):
    motion = space.run("wander(turning=90)", "20 A at (0, 0, 0), facing (1, 0, 0)")
    velocity = velocities(motion)[24:]
    turns = degrees_between(velocity[1:], velocity[:-1]) * 24
    assert 15 < turns.mean() < turns.max() < 110
    assert np.abs(np.diff(turns, axis=0)).max() < 15
    assert closest(motion.positions(192)) > 0.1
    assert (np.ptp(motion.positions(192)[:, 2]) > 1) != space.planar


@pytest.mark.parametrize("obstacle", ["sphere(size=3", "box(size=3", "cylinder(size=(2, 2, 9)"])
def test_obstacle_avoidance_gets_round_something_dead_ahead(space, obstacle):
    lines = "avoid(Rock, priority=1)\narrive((14, 0, 0))"
    track = positions(space.run(lines, props=f"Rock = {obstacle}, at=(7, 0, 0))", seconds=12))[:, 0]
    offset = track - (7, 0, 0)
    clearance = {
        "s": norm(offset) - 1.5,
        "b": norm(np.maximum(np.abs(offset) - 1.5, 0)),
        "c": norm(offset[:, :2]) - 1,
    }[obstacle[0]]
    assert clearance.min() > 0.3
    assert norm(track[-1] - (14, 0, 0)) < 0.1


def test_obstacle_avoidance_ignores_what_is_off_the_course(space):
    motion = space.run("avoid(Rock)\nforward()", props="Rock = sphere(at=(6, 3, 0), size=2)")
    assert not positions(motion)[:, 0, 1:].round(9).any()


@pytest.mark.parametrize("other", [(12, 0, 0), (6, -6, 0)], ids=["head-on", "crossing"])
def test_unaligned_collision_avoidance_keeps_two_movers_apart(space, other):
    facing = (6 - other[0], -other[1], 0)
    more = f"populate 1 A at {other}, facing {facing}, named Other"
    gaps = {
        avoiding: closest(positions(space.run(lines, more=more, seconds=4)))
        for avoiding, lines in enumerate(
            ["forward()", "avoid_collisions(A, priority=1)\nforward()"]
        )
    }
    assert gaps[False] < 0.15
    assert gaps[True] > 0.6


def test_path_following_keeps_to_the_corridor_and_stops_at_its_end(space):
    props = "Road = curve((0, 0, 0), (5, 3, z), (10, -2, 3 * z), (15, 1, 0))"
    track = positions(space.run("follow_path(Road, radius=0.5)", props=props, seconds=14))[:, 0]
    for point in (space.at(5, 3, 1), space.at(10, -2, 3)):
        assert norm(track - point).min() < 0.5
    assert norm(track[-1] - (15, 1, 0)) < 0.05


def test_path_following_without_travel_steers_only_outside_the_corridor(space):
    props, lines = "Road = curve((0, 0, 0), (90, 0, 0))", "follow_path(Road, 1, travel=false)"
    inside = space.run(lines, "1 A at (1, 0.5, 0)", props, seconds=1)
    outside = space.run(lines, "1 A at (1, 4, 0)", props, seconds=1)
    assert not velocities(inside).any()
    assert outside.velocities(24)[0, 1] < -2


def test_path_following_goes_straight_over_a_crossing(space):
    props = "Road = curve((0, 0, 0), (4, 3, 0), (7, 0, 0), (4, -3, 0), "
    props += "(0, 0, 0), (-4, 3, 0), (-7, 0, 0), (-4, -3, 0), closed=true)"
    x = positions(space.run("follow_path(Road)", "1 A at (4, 3, 0)", props, seconds=16))[:, 0, 0]
    assert (x > 6).argmax() < (x < -6).argmax()
    assert (x.max() > 6, x.min() < -6) == (True, True)


def test_wall_following_goes_round_a_block_at_the_offset(space):
    props = "Block = box(at=(0, 6, 0), size=(8, 8, 8))"
    offset = positions(space.run("follow_wall(Block, 1)", props=props, seconds=16))[48:, 0] - (
        0,
        6,
        0,
    )
    gap = norm(np.maximum(np.abs(offset) - 4, 0))
    assert 0.4 < gap.min() < gap.max() < 1.6
    assert np.ptp(np.unwrap(np.arctan2(offset[:, 1], offset[:, 0]))) > 2 * np.pi


@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_containment_keeps_wanderers_inside(space, shape):
    lines, cast = "contain(Pen, priority=1)\nwander()", "12 A at (0, 0, 0), spacing 0.3"
    motion = space.run(lines, cast, f"Pen = {shape}(size=10)", seconds=10)
    reach = np.abs(positions(motion)) if shape == "box" else norm(positions(motion))
    assert 2.5 < reach.max() < 5
    assert norm(velocities(motion)[48:]).mean() > 2


CROWD, PEN = "20 A inside Pen", "Pen = box(size=(4, 4, 4 * z))"


def test_separation_opens_the_gaps(space):
    motion = space.run("separate(radius=2, weight=3)\nbrake()", CROWD, PEN)
    assert closest(motion.positions(1)) < 0.7
    assert closest(motion.positions(192)) > 1.7


def test_alignment_makes_velocities_agree(space):
    velocity = velocities(space.run("align(radius=20)\nforward()", CROWD, PEN))
    agreement = norm(velocity.mean(axis=1))[1:] / norm(velocity).mean(axis=1)[1:]
    assert (agreement[0] < 0.5, agreement[-1] > 0.999) == (True, True)


def test_cohesion_draws_actors_to_their_centre(space):
    track = positions(space.run("cohere(radius=8, weight=2)\nbrake()", CROWD, PEN))
    assert norm(track[-1] - track[-1].mean(axis=0)).max() < 0.01
    assert norm(track[-1].mean(axis=0) - track[0].mean(axis=0)) < 0.2


@pytest.mark.parametrize(
    ("other", "neighbourhood", "seen"),
    [
        ((2, 0, 0), "3, 90", True),
        ((2, 0, 0), "1.9, 90", False),
        ((1, 0.9, 0), "3, 90", True),
        ((1, 1.1, 0), "3, 90", False),
        ((-2, 0, 0), "3, 350", False),
        ((-2, 0, 0), "3, 360", True),
    ],
)
def test_a_neighbourhood_has_a_radius_and_an_angle(space, other, neighbourhood, seen):
    more = f"actor Post\npopulate 1 Post at {other}"
    motion = space.run(f"cohere({neighbourhood}, among=Post)", more=more, seconds=0.5)
    assert motion.velocities(12)[0].any() == seen


def test_shadow_closes_in_then_matches_velocity(space):
    props, track = space.mover((6, 2, 2), (1, 0.5, 0))
    motion = space.run("shadow(B, distance=2)", props=props)
    assert norm(motion.positions(192)[0] - track[-1]) == pytest.approx(2, abs=0.15)
    assert_allclose(motion.velocities(192)[0], (1, 0.5, 0), atol=0.08)


def test_leader_following_gathers_behind_and_keeps_out_of_the_way(space):
    props, track = space.mover((-5, 0, 0), (1.5, 0, 0))
    motion = space.run("follow_leader(B, 1.5, 1.2)", "6 A at (0, 0, 0), spacing 1", props)
    offsets = positions(motion) - track[:, None]
    assert (offsets[0, :, 0] > 0).all()
    assert norm(offsets).min() > 0.55
    assert (offsets[-1, :, 0] < 0).all()
    assert norm(offsets[-1]).max() < 4
    assert closest(offsets[-1]) > 0.6


def test_level_flattens_a_climb():
    motion = Space(False).run("forward()\nlevel()", "1 A at (0, 0, 0), facing (1, 0, 1)")
    assert abs(motion.velocities(192)[0, 2]) < 0.01


def test_keep_out_holds_against_any_weight(space):
    lines = "seek((9, 0.1, 0), weight=100)\nkeep_out(Wall)"
    track = positions(space.run(lines, props="Wall = box(at=(4, 0, 0), size=(0, 30, 30))"))
    assert track[..., 0].max() == pytest.approx(3.7, abs=1e-6)


def test_face_turns_the_body_whichever_way_it_moves(space):
    motion = space.run("seek((100, 0, 0))\nface((0, 1000, 0))", seconds=2)
    assert degrees_between(axes(motion)[-1, 0], (0, 1, 0)) < 1
    assert motion.velocities(48)[0, 0] > 2.9


def test_sidestep_leaves_a_path_sideways_and_settle_then_brings_it_to_rest(space):
    props, threat = space.mover((-9, 0.1, 0.1), (4, 0, 0))
    track = positions(space.run("sidestep(B)\nsettle()", props=props))[:, 0]
    assert norm(track - threat).min() > 0.8
    assert np.abs(track[:, 0]).max() < 0.6
    assert norm(track[-1] - track[-2]) < 1e-4


def test_settle_does_not_hinder_other_steering(space):
    free, settling = (positions(space.run(f"seek((9, 9, 0))\n{x}")) for x in ("", "settle()"))
    assert_allclose(settling, free)


@pytest.mark.parametrize("margin", [0, 0.5])
def test_keep_out_stops_an_actor_at_its_radius_and_margin(margin):
    motion = run(f"""
        actor A:
            radius = 0.25
        populate 1 A at (0, 0, 0)
        behavior Press for A:
            seek((9, 0, 0))
            keep_out(Wall, margin={margin})
        set:
            Wall = box(at=(4, 0, 0), size=(2, 9, 9))
    """)
    assert positions(motion)[..., 0].max() == pytest.approx(2.75 - margin)
