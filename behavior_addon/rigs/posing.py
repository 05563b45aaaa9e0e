"""Work out joints' poses from bearings, for many frames at once."""

from collections.abc import Sequence

import numpy as np

from ..space import rotations
from ..space.arrays import Floats
from . import layers, reach
from .anatomy import FACE
from .animator import Bearing
from .character import Character
from .skeleton import REST, ROTATION

_AT_ONCE = 100_000  # joints, so that the work stays in the processor's cache


def posed(character: Character, bearings: Sequence[Bearing]) -> tuple[Floats, Floats]:
    """(frames, n, joints, 10) poses and (frames, n, dials) values, in single precision."""
    skeleton, count = character.skeleton, len(bearings[0].stride.phase)
    poses = np.empty((len(bearings), count, len(skeleton.names), len(REST)), np.float32)
    dials = np.empty((len(bearings), count, len(skeleton.dials)), np.float32)
    size = max(_AT_ONCE // max(count * len(skeleton.names), 1), 1)
    for first in range(0, len(bearings), size):
        some = slice(first, first + size)
        for whole, part in zip((poses, dials), _posed(character, bearings[some]), strict=True):
            whole[some] = part.reshape(whole[some].shape)
    return poses, dials


def _posed(character: Character, bearings: Sequence[Bearing]) -> tuple[Floats, Floats]:
    clips, shares, weights = (
        np.concatenate([getattr(each.stride, name) for each in bearings])
        for name in ("clips", "shares", "weights")
    )
    pose = np.zeros((len(clips), len(character.skeleton.names), len(REST)))
    dials = np.zeros((len(clips), len(character.skeleton.dials)))
    for at in range(clips.shape[1]):
        if len(rows := np.flatnonzero(weights[:, at])):
            place, weight = (clips[rows, at], shares[rows, at]), weights[rows, at]
            pose[rows] = _added(pose[rows], character.sample("poses", *place), weight)
            dials[rows] += character.sample("dials", *place) * weight[:, None]
    count = len(bearings[0].stride.phase)
    if any(each.layers for each in bearings):  # a note may bring the first clip or look midway
        played = [each.layers or layers.first_layers(count) for each in bearings]
        plays = np.concatenate([each.plays for each in played])
        _lay_over(character, pose, dials, plays, np.concatenate([x.weights for x in played]))
    pose[..., ROTATION] = rotations.normalized(pose[..., ROTATION])
    feet = [each.feet for each in bearings if each.feet]
    if any(each.grip.any() for each in feet):
        names = ("ankle", "turn", "twist", "rise", "grip")
        ankles, turns, twist, rise, grip = (
            np.concatenate([getattr(x, name) for x in feet]) for name in names
        )
        planted = np.concatenate([each.steps.planted for each in feet])
        reach.plant(character, pose, reach.Holds(ankles, turns, twist, planted, rise, grip))
    if any(each.gaze is not None for each in bearings):
        gazes = [np.zeros((count, 3)) if x.gaze is None else x.gaze[1] for x in bearings]
        reach.look(character, pose, np.concatenate(gazes))
    return pose, dials


def _added(total: Floats, pose: Floats, weight: Floats) -> Floats:
    opposed = np.einsum("njk,njk->nj", total[..., ROTATION], pose[..., ROTATION]) < 0
    pose[opposed, ROTATION] *= -1
    result: Floats = total + pose * weight[:, None, None]
    return result


def _lay_over(
    character: Character, pose: Floats, dials: Floats, plays: Floats, weights: Floats
) -> None:
    weights = weights * (plays[..., layers.CLIP] >= 0)
    for part in np.flatnonzero(weights.any(axis=(0, 2))):
        joints, own = np.flatnonzero(character.parts == part), weights[:, part]
        left = 1 - own.sum(axis=1)
        total = pose[:, joints] * left[:, None, None]
        dials *= left[:, None] if part == FACE else 1
        for at in np.flatnonzero(own.any(axis=0)):
            rows = np.flatnonzero(own[:, at])
            place = layers.places_in(character, plays[rows, part, at])
            total[rows] = _added(
                total[rows], character.sample("poses", *place, joints), own[rows, at]
            )
            if part == FACE:
                dials[rows] += character.sample("dials", *place) * own[rows, at, None]
        pose[:, joints] = total
