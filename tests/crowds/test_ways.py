import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.shot import Prop
from behavior_addon.engine.timeline import Timeline
from behavior_addon.model.expressions import Number
from crowds import sets as s
from runs import norm, positions

_GROUNDED = s.WALKER + "    ground = Ground\n    max_slope = 40\n"
_U = s.fence((2, 3), (5, 3), (5, -3), (2, -3))


def going(goal, more="", start="(0, 0, 0)", walls="Walls"):
    return f"""
        populate 1 Walker at {start}, facing (1, 0, 0)
        behavior Go:
            walk_to({goal}, {walls}{more})
            give_way()
            keep_out({walls})
        """


def length(places):
    return norm(np.diff(places[:, 0], axis=0)).sum()


def test_m2_a_pillar_exactly_in_line():
    text = going("(10, 0, 0)", walls="Pillar")
    places = s.walked(text, 14, pieces=["Pillar = cylinder(at=(5, 0, 1), size=2)"])
    assert norm(places[-1, 0] - (10, 0, 0)) < 0.1
    assert length(places) < 10.8


def test_m2_a_u_shaped_wall():
    places = s.walked(going("(9, 0, 0)", start="(4, 0, 0)"), 18, Walls=s.prop(_U))
    assert norm(places[-1, 0] - (9, 0, 0)) < 0.1
    assert s.crossings(places, _U) == 0
    assert length(places) < 1.25 * (13**0.5 + 3 + 5)


def test_m2_two_head_on():
    text = """
        populate 1 Walker at (-5, 0, 0), facing (1, 0, 0), named A
        populate 1 Walker at (5, 0, 0), facing (-1, 0, 0), named B
        behavior Go:
            walk_to(-home)
            give_way()
        """
    places = s.walked(text, 13)
    assert norm(places[-1] + places[0]).max() < 0.1
    assert s.closest(places) > 0.45
    assert norm(np.diff(places[24:120], axis=0)).min() * 24 > 0.9  # they veer, and hardly slow


def test_one_that_is_thrown_off_its_route_still_arrives():
    thrown = "    if abs(time - 5) < dt / 2:\n                teleport((4.5, 2.5, 0))\n"
    places = s.walked(going("(9, 0, 0)") + thrown, 20, Walls=s.prop(_U))
    assert norm(places[122, 0] - (4.5, 2.5, 0)) < 0.3
    assert norm(places[-1, 0] - (9, 0, 0)) < 0.1


def test_the_nearest_exit_is_the_nearest_by_the_way_there():
    text = going("Exits", start="(4, 0, 0)").replace("walk_to", "walk_into")
    pieces = ["A = plane(at=(6.5, 0, 0))", "B = plane(at=(-3, 0, 0))", "Exits = group(A, B)"]
    places = s.walked(text, 10, pieces=pieces, Walls=s.prop(_U))
    assert np.abs(places[-1, 0] - (-3, 0, 0)).max() < 0.5


def test_a_slit_narrower_than_the_body_is_no_way():
    walls = s.prop(s.fence((3, -4), (3, -0.1)), s.fence((3, 0.1), (3, 4)))
    places = s.walked(going("(6, 0, 0)"), 14, Walls=walls)
    assert norm(places[-1, 0] - (6, 0, 0)) < 0.1


def test_with_no_way_it_waits_at_the_wall():
    pen = s.fence((4, -1), (6, -1), (6, 1), (4, 1), (4, -1))
    poses = s.frames_of(going("(5, 0, 0)"), 8, Walls=s.prop(pen))
    assert poses[-1].position[0, 0] == pytest.approx(3.8, abs=0.02)
    assert s.shaking(poses) == 0


def test_a_moving_goal_is_followed_round_a_wall():
    track = np.linspace((8, -6, 0), (8, 0, 0), 120)
    goal = Prop("", s.prop(_U, track=track).matrices, np.zeros((1, 3)))
    places = s.walked(going("Goal", start="(4, 0, 0)"), 20, Walls=s.prop(_U), Goal=goal)
    assert norm(places[-1, 0] - (8, 0, 0)) < 0.1


def _stairs(x, y, count=15):
    edges = [x + 0.3 * at for at in range(count + 1)]
    treads = [s.slab((a, a + 0.3), y, (0.2 * at + 0.2,) * 2) for at, a in enumerate(edges[:-1])]
    risers = [
        s.fence((a, y[0]), (a, y[1]), z=(0.2 * at, 0.2 * at + 0.2))
        for at, a in enumerate(edges[:-1])
    ]
    return np.concatenate(treads + risers)


# Stairs lead up from x = 0 to a deck 3 m high, and a ramp leads down again.
_BRIDGE = [
    _stairs(0, (-1, 1)),
    s.slab((4.5, 10), (-1, 1), (3, 3)),
    s.slab((10, 18), (-1, 1), (3, 0)),
]
_PARK = s.prop(s.slab((-6, 24), (-8, 8)), *_BRIDGE)


def test_one_walks_under_a_bridge_while_another_crosses_it():
    text = """
        populate 1 Walker at (7, -6, 0), facing (0, 1, 0), named A
        populate 1 Walker at (1.1, 0, 0.8), facing (1, 0, 0), named B
        behavior Go:
            walk_to((7, 6, 0) if home.y < -1 else (13, 0, 1.9))
            give_way()
        """
    under, over = s.walked(text, 14, base=_GROUNDED, Ground=_PARK).transpose(1, 0, 2)
    assert norm((under - over)[:, :2]).min() < 0.3
    assert np.abs(under[:, [0, 2]] - (7, 0)).max() < 0.05
    assert over[:, 2].max() == pytest.approx(3)
    assert norm(np.array([under[-1] - (7, 6, 0), over[-1] - (13, 0, 1.875)])).max() < 0.1


@pytest.mark.parametrize("walls", ["nobody", "Ground"])
def test_a_goal_straight_overhead_is_reached_by_the_stairs(walls):
    text = going("(6, 0, 3)", start="(6, 0, 0)", walls=walls)
    places = s.walked(text, 18, base=_GROUNDED, Ground=_PARK)
    assert norm(places[-1, 0] - (6, 0, 3)) < 0.1
    assert np.abs(np.diff(places[:, 0, 2])).max() < 0.31


def test_a_slope_over_the_limit_is_gone_round_by_the_gentle_one():
    low, top = s.slab((-8, 4), (-3, 3)), s.slab((5, 10), (-3, 6), (2, 2))
    ground = s.prop(
        low,
        s.slab((4, 5), (-3, 3), (0, 2)),
        top,
        s.slab((-8, -1), (3, 6)),
        s.slab((-1, 5), (3, 6), (0, 2)),
    )
    places = s.walked(going("(7, 0, 2)", walls="nobody"), 16, base=_GROUNDED, Ground=ground)
    assert norm(places[-1, 0] - (7, 0, 2)) < 0.1
    assert places[:, 0, 1].max() > 3


@pytest.mark.parametrize(
    "heights", [(0, 2), (-2, -2), (1, 1), None], ids=["steep", "drop", "ledge", "void"]
)
def test_no_steering_takes_a_walker_with_a_slope_limit_off_its_ground(heights):
    beyond = (
        [s.slab((2, 3), (-9, 9), heights), s.fence((2, -9), (2, 9), z=(0, heights[0]))]
        if heights
        else []
    )
    text = "populate 1 Walker at (0, 0, 0)\nbehavior Go:\n    seek((20, 5, 0), weight=100)"
    places = s.walked(text, 8, base=_GROUNDED, Ground=s.prop(s.slab((-2, 2), (-9, 9)), *beyond))
    assert 1.9 < places[:, 0, 0].max() <= 2
    assert places[-1, 0, 1] > 1  # it slides along the edge
    assert np.abs(places[:, 0, 2]).max() < 1e-9


def test_a_guide_curve_is_kept_to_within_its_width():
    guide = "Guide = curve((0, 0, 0), (5, 4, 0), (10, 0, 0))"
    text = going("(10, 0, 0)", ", prefer=Guide, width=1.5", walls="nobody")
    places = s.walked(text, 16, pieces=[guide])[:, 0]
    assert 3.1 < places[np.abs(places[:, 0] - 5).argmin(), 1] < 4.75
    assert norm(places[-1] - (10, 0, 0)) < 0.1


def test_a_shunned_area_is_gone_round():
    text = going("(10, 0, 0)", ", shun=Lawn", walls="nobody")
    places = s.walked(text, 16, Lawn=s.prop(s.slab((3, 7), (-3, 2))))[:, 0]
    assert places[np.abs(places[:, 0] - 5) < 1.8, 1].min() > 1.9
    assert norm(places[-1] - (10, 0, 0)) < 0.1


def test_a_shut_door_sends_walkers_the_long_way_and_an_open_one_does_not():
    def way(opens):
        track = np.zeros((400, 3))
        track[opens:, 2] = 5
        walls = s.prop(s.fence((3, -4), (3, -0.6)), s.fence((3, 0.6), (3, 4)))
        door = s.prop(s.fence((3, -0.6), (3, 0.6)), track=track)
        text = going("(6, 0, 0)", walls="All")
        return s.walked(text, 14, pieces=["All = group(Walls, Door)"], Walls=walls, Door=door)

    assert length(way(2)) < 6.2
    assert length(way(390)) > 10
    assert norm(way(390)[-1, 0] - (6, 0, 0)) < 0.1


@pytest.mark.parametrize("speed", [1, 30])
def test_a_keyed_wall_sweeps_a_walker_before_it(speed):
    track = np.outer(np.arange(48) / 24 * speed, (1, 0, 0))
    text = "populate 1 Walker at (1, 0, 0)\nbehavior Go:\n    brake()\n    keep_out(Wall)"
    places = s.walked(text, 2, Wall=s.prop(s.fence((0, -3), (0, 3)), track=track))
    assert (places[:, 0, 0] > track[:, 0] + 0.19).all()


def test_no_push_takes_a_walker_through_the_other_side_of_a_narrowing():
    wedge = s.fence((0, 1), (6, 0), (0, -1))
    text = (
        "populate 1 Walker at (1, 0.2, 0)\nbehavior Go:\n    move((40, 1, 0))\n    keep_out(Wedge)"
    )
    assert s.crossings(s.walked(text, 2, Wedge=s.prop(wedge)), wedge) == 0


@pytest.mark.parametrize("side", [1, -1], ids=["mouth", "back"])
def test_flyers_never_cross_a_cup_of_no_thickness_and_go_round_its_back(side):
    cup = np.concatenate(
        [
            s.fence((2, 3), (5, 3), (5, -3), (2, -3), z=(-3, 3)),
            *(s.slab((2, 5), (-3, 3), (z, z)) for z in (-3, 3)),
        ]
    )
    cup = (cup - (3.5, 0, 0)) * (side, 1, 1)
    text = """
        actor Walker:
            radius = 0.2
            max_speed = 8
        populate 30 Walker inside Start
        behavior Go:
            avoid(Cup, priority=1)
            seek((12, 0, 0), weight=10)
            keep_out(Cup)
        """
    places = s.walked(
        text, 8, base="", pieces=["Start = box(at=(-9, 0, 0), size=8)"], Cup=s.prop(cup)
    )
    assert s.crossings(places, cup, lift=0) == 0
    assert side > 0 or (places[..., 0].max(axis=0) > 8).mean() > 0.8


def test_the_herd_crosses_at_the_ford():
    places = positions(behavior.simulate("herd", params={"count": 25}))
    in_the_river = np.abs(places[..., 0]) < 1.5
    assert (places[-1, :, 0] > 5).all()
    assert np.abs(places[in_the_river, 1]).max() < 3
    assert np.ptp(places[..., 2]) > 1


def test_scrubbing_a_crowd_with_a_small_cache_gives_the_same_frames():
    def shot(**options):
        settings = Options(params={"count": Number(12)})
        return Timeline(Program(shot_of("herd", settings)), **options)

    straight, scrubbed = shot(), shot(budget=600_000)
    for frame in (150, 40, 149, 97):
        assert np.array_equal(scrubbed.poses(frame).position, straight.poses(frame).position)
    assert scrubbed.ticks_run > straight.ticks_run


@pytest.mark.parametrize("count", [0, 1, 3])
def test_few_walkers_and_one_a_million_metres_away(count):
    text = going("(9, 0, 0)").replace("populate 1", f"populate {count}")
    places = s.walked(text + "populate 1 Walker at (1e6, 0, 0), named Far", 2, Walls=s.prop(_U))
    assert (norm(places[-1] - places[0]) > 0.5).all()


def test_a_thread_can_block_giving_way():
    text = """
        populate 1 Walker at (-2, 0, 0), facing (1, 0, 0), named A
        populate 1 Walker at (2, 0, 0), facing (-1, 0, 0), named B
        behavior Go:
            walk_to(-home)
            give_way()
        thread Barge for Walker:
            block give_way for ever
        """
    assert s.closest(s.walked(text, 4)) < 0.1
