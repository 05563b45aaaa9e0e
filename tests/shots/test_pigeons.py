"""The pigeons and their director's notes, with 60 birds and 40 perches."""

from functools import cache

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import notes
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.props import PropShape
from runs import norm, positions

COUNT, CUE, SLAM = 60, 223, 227
SETTLED = ("Looking", "Pecking", "Strutting")
LANDER, STAYER, MARK = 7, 30, 17  # two birds, and a perch on the fountain


class Take:
    """Arrays have the frame first, counted from 0, and then the bird."""

    def __init__(self, *given):
        self.motion = motion = behavior.simulate("pigeons", notes=given)
        self.places, self.door = np.split(positions(motion), [COUNT], axis=1)
        states = [[x.split("+")[0] for x in motion.states(f)[:COUNT]] for f in motion.frames]
        self.states = np.array(states)
        self.down = np.isin(self.states, SETTLED)
        self.gaps = norm(self.places[:, :, None] - perches())


@cache
def perches():
    """Evenly round the rim, and along the middle of the ledge. A pigeon's origin is at its feet."""
    shot = shot_of("pigeons", Options())
    rim, ledge = (PropShape(shot.props[x]).path(0) for x in shot.names["Perches"].props)
    on_ledge = ledge.length / 2 + 0.4 * (np.arange(16) - 7.5)
    return np.vstack([rim.at(np.arange(24) * rim.length / 24)[0], ledge.at(on_ledge)[0]])


@cache
def first():
    return Take()


@cache
def directed():
    lander, stayer = (first().motion.actors[x] for x in (LANDER, STAYER))
    return Take(
        notes.go_to(tuple(perches()[MARK]), by=96, actors=[lander], start=40, end=96),
        notes.forbid("TakingOff", actors=[stayer]),
    )


both = pytest.mark.parametrize("take", [first, directed])


def test_they_circle_and_then_each_flares_lands_and_pecks():
    take = first()
    x, y, _ = np.moveaxis(take.places[:25], 2, 0)
    assert np.degrees(np.diff(np.unwrap(np.arctan2(y, x), axis=0)[[0, -1]], axis=0)).min() > 55
    landed = take.down.argmax(axis=0)
    assert (take.states[landed - 6, np.arange(COUNT)] == "Flaring").all()
    assert take.down[CUE - 24].all()
    assert (take.states[:CUE] == "Pecking").any(axis=0).all()


@both
def test_every_perch_is_taken_and_none_is_shared(take):
    sitting = (take().gaps < 0.15) & take().down[..., None]
    assert sitting.sum(axis=1).max() == 1
    assert sitting[CUE].sum() == len(perches()) == 40


@both
def test_touchdown_is_within_1_cm_and_they_stay_there(take):
    take = take()
    perched = take.down & (take.places[CUE, :, 2] > 0.1)
    assert perched.any(axis=0).sum() == 40
    assert take.gaps.min(axis=2)[perched].max() < 0.01


def test_the_20_without_a_perch_strut_about_on_the_paving():
    take = first()
    unlucky = take.gaps[CUE].min(axis=1) > 0.15
    walkers, struts = take.places[:, unlucky], take.states[1:, unlucky] == "Strutting"
    assert walkers.shape[1] == 20
    assert np.abs(walkers[CUE - 24 : CUE, :, 2]).max() < 0.01
    assert struts.any(axis=0).all()
    assert np.median((norm(np.diff(walkers, axis=0)) * struts).sum(axis=0)) > 0.3


def test_the_door_slams_on_its_cue_and_take_offs_ripple_outward():
    take = first()
    swings = np.flatnonzero(norm(np.diff(take.door[:, 0], axis=0)) > 1e-6) + 1
    assert swings.tolist() == list(range(CUE, SLAM))
    assert np.abs(take.motion.rotations(SLAM + 2)[-1]) == pytest.approx([0, 0, 0, 1], abs=1e-6)
    left = (take.states == "TakingOff").argmax(axis=0) + 1
    assert SLAM < left.min() < SLAM + 8
    assert np.ptp(left) > 18
    assert np.corrcoef(norm(take.places[CUE] - take.door[-1]), left)[0, 1] > 0.95
    assert take.places[-1, :, 2].min() > 3


def test_this_one_lands_here_on_frame_96_though_the_perch_was_anothers():
    assert first().gaps[CUE, :, MARK].argmin() != LANDER
    gaps = directed().gaps[:, LANDER, MARK]
    assert gaps[95:CUE].max() < 0.01 < gaps[:93].min()
    assert (directed().states[:CUE, LANDER] == "Pecking").any()
    assert not directed().motion.warnings


def test_one_stays_behind():
    take = directed()
    assert np.flatnonzero(take.down[-1]).tolist() == [STAYER]
    assert (take.states[SLAM + 36 :, STAYER] == "Pecking").any()
