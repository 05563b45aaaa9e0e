from dataclasses import replace

import numpy as np
import pytest

from behavior_addon.rigs.character import build
from behavior_addon.rigs.legs import runs_of
from behavior_addon.rigs.study import study
from behavior_addon.stage.casting import rig_of
from behavior_addon.stage.puppets import puppet
from rigs.figures import figure
from runs import norm


def going(speed, **options):
    return figure(f"behavior Go for Man:\n    move(({speed}, 0, 0))", **options)


def places(man):
    return np.array([each.position[0] for each in man.poses])


def test_c1_phase_follows_distance_feet_hold_and_it_ends_in_idle():
    man = going("1.4 if time < 4 else 0.7 if time < 8 else 0", seconds=11)
    phase, x = man.column("stride.phase"), places(man)[:, 0]
    fast, slow = ((x[b] - x[a]) / (phase[b] - phase[a]) for a, b in ((24, 90), (120, 186)))
    assert slow == pytest.approx(fast, rel=0.01)
    assert len(man.drifts()) > 10
    assert man.drifts().max() < 0.01
    assert man.column("stride.weights")[-1, 0] == 1
    assert man.column("feet.steps.planted")[-24:].all()


def test_c2_a_limp_keeps_its_rhythm():
    rig, recordings = rig_of("mannequin"), list(puppet("mannequin").recordings)
    at = next(at for at, each in enumerate(recordings) if each.name == "Walk")
    walk = recordings[at]
    even = np.linspace(0, 1, len(walk.poses))
    uneven = even + 0.5 * np.sin(2 * np.pi * even) / (2 * np.pi)  # 0.5 to 1.5 times the mean pace
    poses = np.apply_along_axis(lambda x: np.interp(uneven, even, x), 0, walk.poses)
    travel = np.tile(np.eye(4), (len(poses), 1, 1))
    travel[:, 1, 3] = -1.3 * walk.seconds * uneven
    poses = rig.skeleton.moved(poses, travel, np.flatnonzero(rig.skeleton.parents < 0))
    recordings[at] = replace(walk, poses=poses)
    limper = build(rig, study(rig, recordings, (0, 0, 1.0), (0, -1.0, 0)), recordings)
    man = going(1.3, character=limper)
    pace = np.diff(man.joint("Hips")[24:, 0, 3]) * 24
    assert pace.max() / pace.min() == pytest.approx(3, rel=0.2)
    assert pace.mean() == pytest.approx(1.3, rel=0.1)
    assert man.drifts().max() < 0.01


def test_a_gait_changes_at_a_higher_speed_going_up_than_coming_down():
    man = going("3 - abs(time - 6) / 3", seconds=12)
    speed = norm(np.diff(places(man), axis=0)) * 24
    up, down = np.flatnonzero(np.diff(man.column("stride.rung")))
    assert speed[up] > 1.15 * speed[down]


def test_a_speed_that_wavers_at_the_change_keeps_its_gait():
    assert np.ptp(going("2 + 0.1 * sin(400 deg * time)").column("stride.rung")) == 0


def test_it_turns_on_the_spot_in_steps():
    man = figure("behavior Turn for Man:\n    limit(turn_rate=90)\n    face((-5, 1, 0))", 4)
    planted = man.column("feet.steps.planted")
    assert np.abs(places(man)).max() < 1e-6
    assert all(len(runs_of(~foot)) >= 2 for foot in planted.T)
    assert planted.any(axis=1).all()
    assert man.drifts().max() < 0.01


@pytest.mark.parametrize("creature", ["mannequin", "quadruped"])
def test_changing_gait_turns_no_joint_much_faster_than_the_gaits_themselves(creature):
    steady = going('gait_speed("run")', creature=creature).turns().max(axis=0)
    text = """
        behavior Go for Man:
            if abs(time - 2) < 1:
                forward(gait_speed("walk"))
            elif abs(time - 4) <= 1:
                forward(gait_speed("run"))
            else:
                brake()
        """
    assert (figure(text, 8, creature=creature).turns().max(axis=0) < 1.4 * steady + 10).all()


def test_neighbours_differ_in_phase():
    man = going(1.3, seconds=2, count=20)
    phases = man.poses[-1].bearings[0].stride.phase
    assert abs(np.exp(2j * np.pi * phases).mean()) < 0.5


_HILLS = "Hills = terrain(size=(30, 30, 3))"
_STAIRS = "Step0 = plane(size=40)\n" + "".join(
    f"Step{x} = box(at=({6 + 0.4 * x}, 0, {0.075 * x}), size=(10, 4, {0.15 * x}))\n"
    for x in range(1, 9)
)
_STAIRS += f"Hills = group({', '.join(f'Step{x}' for x in range(9))})"
_CLIMB = 'actor Man:\n    ground = Hills\nbehavior Go for Man:\n    forward(gait_speed("walk"))'


@pytest.mark.parametrize(
    ("creature", "pieces"),
    [("mannequin", _HILLS), ("quadruped", _HILLS), ("mannequin", _STAIRS)],
    ids=["hills", "hooves", "stairs"],
)
def test_planted_feet_meet_uneven_ground(creature, pieces):
    man = figure(_CLIMB, 10, creature=creature, pieces=pieces)
    planted, ground = man.column("feet.steps.planted"), man.column("feet.height")
    soles = np.array([man.soles(leg)[1].min(axis=1) for leg in man.character.legs]).T
    assert np.ptp(places(man)[:, 2]) > 0.4
    assert np.ptp(ground, axis=1).max() > 0.08
    assert np.abs(soles)[planted].max() < 0.03 * man.height
    assert man.drifts().max() < 0.01
    assert np.abs(np.diff(man.joint("Hips")[:, 2, 3])).max() < 0.04 * man.height


@pytest.mark.parametrize(("creature", "share"), [("mannequin", 0), ("quadruped", 1)])
def test_a_quadruped_pitches_with_the_slope_and_a_biped_stays_upright(creature, share):
    man = figure(_CLIMB, 10, creature=creature, pieces=_HILLS)
    way = np.diff(places(man), axis=0)[24:]
    slope, pitch = way[:, 2] / norm(way), man.column("frame.axes")[25:, 2, 0]
    assert (slope @ pitch) / (slope @ slope) == pytest.approx(share, abs=0.2)


def test_wings_beat_faster_in_a_climb_and_are_held_in_a_dive():
    def flown(climb):
        return figure(f"behavior Fly for Man:\n    move((5, 0, {climb}))", 4, creature="bird")

    up, level, down = map(flown, (2, 0, -2))
    assert np.ptp(up.column("stride.wings")) > 1.3 * np.ptp(level.column("stride.wings"))
    assert down.turns()[24:].max() < 0.2 * level.turns()[24:].max()


def test_a_fish_beats_its_tail_faster_at_speed():
    slow, fast = (going(x, creature="fish").column("stride.beat")[-1] for x in (0.5, 5))
    assert fast > 1.5 * slow > 0
