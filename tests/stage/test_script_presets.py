"""The scenes of actor scripts: Cohen, Freitas and Wagner's own, fireworks and fireflies."""

from collections import Counter

import numpy as np
import pytest

import behavior_addon as behavior
from runs import axes, degrees_between, fired, norm, positions


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_cone_reaches_the_cube_and_touches_no_cylinder(seed):
    motion = behavior.simulate("cone_and_cylinders", seed=seed)
    assert Counter(motion.classes) == {"Cone": 1, "Cube": 1, "Cylinder": 12}
    plan = positions(motion)[..., :2]
    cone, cube, cylinders = plan[:, 0], plan[0, 1], plan[0, 2:]
    # All stand on the floor, where the cone is widest: both it and a cylinder have a radius of 0.5.
    assert norm(cone[:, None] - cylinders).min() > 1.3
    assert np.abs(cylinders[:, 1]).min() < 1  # so the straight way was shut
    gap = norm(np.maximum(np.abs(cone - cube) - 0.65, 0)) - 0.5
    assert 0 < gap.min() <= gap[-1] < 0.22
    assert (cone[-24:] == cone[-1]).all()


def test_the_cylinders_spin_by_the_papers_15_degrees_a_step():
    front = axes(behavior.simulate("cone_and_cylinders", frames=(1, 12)))[:, 2:]
    assert degrees_between(front[1:], front[:-1]) == pytest.approx(15)


def test_the_cylinders_field_grows_with_their_count():
    def nearest_neighbour(count):
        motion = behavior.simulate("cone_and_cylinders", params={"count": count})
        start = motion.positions(1)
        assert start[0, 0] < start[2:, 0].min() - 2
        return np.sort(norm(start[2:, None] - start[2:]), axis=1)[:, 1].mean()

    assert nearest_neighbour(200) == pytest.approx(nearest_neighbour(12), rel=0.05)


def paper_spiral(time):
    """Figure 2, in units of 0.1 m and steps of a sixth of a second."""
    steps = np.minimum(6 * time, 36)
    radius, angle = 20 - 0.5 * steps, np.radians(15 * steps)
    return 0.1 * radius * np.sin(angle), 0.1 * (20 - radius * np.cos(angle)), 0.1 * steps


def paper_launch(time):
    """Figure 1, likewise."""
    along, up = 20 * np.cos(np.radians(80)), 20 * np.sin(np.radians(80))
    steps = np.minimum(6 * time, 2 * up / 3)
    return 0.1 * along * steps, 0 * time, 0.1 * (up * steps - 1.5 * steps**2)


CLOSED_FORMS = {
    "Uniform": lambda t: (0 * t, 1.5 * t, 0 * t),
    "Varied": lambda t: (0 * t, 0.25 * t**2, 0 * t),
    "Circular": lambda t: (2 * np.sin(np.pi * t / 3), 2 - 2 * np.cos(np.pi * t / 3), 0 * t),
    "Spiral": paper_spiral,
    "Launch": paper_launch,
}


@pytest.mark.parametrize("fps", [12, 24])
def test_the_primitives_match_their_closed_forms(fps):
    motion = behavior.simulate("primitives", fps=fps, params={"trail": False})
    assert motion.classes == tuple(CLOSED_FORMS)
    track = positions(motion)
    time = np.minimum(np.arange(len(track)) / fps, 6)
    for row, form in enumerate(CLOSED_FORMS.values()):
        assert track[:, row] - track[0, row] == pytest.approx(np.column_stack(form(time)), abs=1e-6)
    top = axes(motion, (0, 0, 1))[:, 3]
    assert degrees_between(top[0], top[fps]) == pytest.approx(6 * 8)


def test_each_mortar_answers_both_messages_and_every_spark_burns_out():
    motion = behavior.simulate("fireworks")
    cast = Counter(motion.classes)
    assert (cast["Mortar"], cast["Rocket"]) == (5, 10)
    assert 10 * 80 < cast["Spark"] <= 1010
    present = np.array([motion.present(frame) for frame in motion.frames])
    assert present[0].sum() == present[-1].sum() == 5
    rockets = present[:, np.array(motion.classes) == "Rocket"]
    launches = rockets.argmax(axis=0)
    assert len(set(launches[:5])) == 5
    assert len(set(launches[5:])) == 1
    gone = np.flatnonzero((rockets[:-1] & ~rockets[1:]).any(axis=1))
    born = (present[1:] & ~present[:-1]).sum(axis=1)
    assert (born[gone] >= 80).all()


def unison(motion, frame):
    """1 when all are in phase, and near 0 when phases are at random."""
    return abs(np.exp(2j * np.pi * motion.attribute("phase", frame)).mean())


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_fireflies_start_out_of_step_and_end_as_one(seed):
    motion = behavior.simulate("fireflies", seed=seed)
    assert unison(motion, 1) < 0.2
    assert unison(motion, 480) > 0.99
    frames = [frame for frame, _ in fired(motion, "flash")]
    assert len(set(frames[:150])) > 25
    assert np.sort(np.bincount(frames)[-30:])[-3:].sum() >= 148


def test_fireflies_that_see_nobody_stay_out_of_step():
    assert unison(behavior.simulate("fireflies", params={"sight": 0}), 144) < 0.2
