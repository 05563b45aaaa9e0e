"""Bend legs to reach their feet, and turn heads. Poses are (n, joints, 10), changed in place."""

from typing import NamedTuple

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Quaternions, Vectors
from .anatomy import HEAD
from .character import Character
from .legs import Leg
from .skeleton import LOCATION, ROTATION, Skeleton, rotation_of

STRAIGHT = 0.99  # of a leg's reach; any straighter, and its knee would snap
_DEEPEST = 0.15  # of a leg's length: how much further than foreseen the hips may sink


def turned(turns: Quaternions, vectors: Vectors) -> Vectors:
    w, x, y, z = (turns[..., at] for at in range(4))
    a, b, c = (vectors[..., at] for at in range(3))
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    parts = a + p * w + (y * r - z * q), b + q * w + (z * p - x * r), c + r * w + (x * q - y * p)
    return np.stack(parts, axis=-1)


def arc(start: Vectors, end: Vectors) -> Quaternions:
    """The shortest turns from some directions to others."""
    lengths = np.linalg.norm(start, axis=-1) * np.linalg.norm(end, axis=-1)
    scalar = lengths * (1 + 1e-12) + (start * end).sum(axis=-1) + 1e-150
    return rotations.normalized(np.concatenate([scalar[..., None], np.cross(start, end)], axis=-1))


def turn_joint(
    skeleton: Skeleton, pose: Floats, placed: Floats, joint: int, by: Quaternions
) -> None:
    """`by` is in body space. `placed` may be from before its ancestors were turned."""
    seat = rotation_of(skeleton.seat(placed, joint))
    own = rotations.multiply(rotations.inverse(seat), rotations.multiply(by, seat))
    pose[:, joint, ROTATION] = rotations.multiply(own, pose[:, joint, ROTATION])


def _shift_joint(skeleton: Skeleton, pose: Floats, placed: Floats, joint: int, by: Vectors) -> None:
    seat = skeleton.seat(placed, joint)[:, :3, :3]
    squares = np.maximum((seat * seat).sum(axis=1), 1e-30)
    pose[:, joint, LOCATION] += (seat * by[:, :, None]).sum(axis=1) / squares


class Holds(NamedTuple):
    """Where feet are to be. The first four are (n, legs, ...), in body space."""

    ankles: Floats
    turns: Quaternions
    twist: Floats
    planted: Mask
    rise: Floats
    grip: Floats


def plant(character: Character, pose: Floats, holds: Holds) -> None:
    """Bring the feet to their holds. The hips sink as far as the supporting legs need."""
    skeleton, legs = character.skeleton, character.legs
    ankles, turns, twist, planted, rise, grip = holds
    placed = skeleton.placed(pose, [x for leg in legs for x in (leg.end, leg.lower)])
    own = np.stack([leg.ankles(placed) for leg in legs], axis=1)
    ankles = own + (ankles - own) * grip[:, None, None]
    lift = np.zeros((len(pose), 3))
    if hips := character.hips:
        room = np.array([_headroom(leg, placed, ankles[:, at]) for at, leg in enumerate(legs)])
        sink = (np.minimum(room - rise * grip, 0) * planted.T).min(axis=0)
        lift[:, 2] = rise * grip + np.maximum(sink, -_DEEPEST * character.leg_length)
    for joint in hips:
        _shift_joint(skeleton, pose, placed, joint, lift)
    for at, leg in enumerate(legs):
        sole = rotation_of(placed[:, leg.end])
        wanted = rotations.multiply(
            rotations.blend(sole, turns[:, at], grip), rotations.inverse(sole)
        )
        if leg.bends:
            whole = _bend(skeleton, leg, pose, placed, ankles[:, at] - lift, twist[:, at] * grip)
            if not leg.is_loose:
                wanted = rotations.multiply(rotations.inverse(whole), wanted)
        if leg.is_loose:
            carried = lift * skeleton.within[hips, leg.foot].any()
            _shift_joint(skeleton, pose, placed, leg.foot, ankles[:, at] - own[:, at] - carried)
        if leg.foot >= 0:
            turn_joint(skeleton, pose, placed, leg.foot, wanted)


def _bones(leg: Leg, placed: Floats) -> tuple[Vectors, Vectors, Vectors]:
    hip, knee = placed[:, leg.upper, :3, 3], placed[:, leg.lower, :3, 3]
    return hip, knee - hip, leg.ankles(placed) - knee


def _longest(thigh: Vectors, shin: Vectors) -> Floats:
    return np.maximum(STRAIGHT * (v.length(thigh) + v.length(shin)), v.length(thigh + shin))


def _headroom(leg: Leg, placed: Floats, ankle: Vectors) -> Floats:
    """How far the hip could rise with the ankle still in reach."""
    hip, thigh, shin = _bones(leg, placed)
    x, y, z = (hip - ankle).T
    result: Floats = np.sqrt(np.maximum(_longest(thigh, shin) ** 2 - x * x - y * y, 0)) - z
    return result


def _bend(
    skeleton: Skeleton, leg: Leg, pose: Floats, placed: Floats, ankle: Vectors, twist: Floats
) -> Quaternions:
    """Turn the knee until the leg is as long as the way, then the hip. Gives the shin's turn."""
    hip, thigh, shin = _bones(leg, placed)
    way = ankle - hip
    hinge = turned(rotation_of(placed[:, leg.upper]), leg.hinge)
    bent = np.cross(v.unit(thigh), v.unit(shin))
    axis = v.unit(v.scaled(bent, np.where(v.dot(bent, hinge) < 0, -1.0, 1.0)) + 0.02 * hinge)
    along = v.dot(thigh, axis) * v.dot(shin, axis)
    cosine, sine = v.dot(thigh, shin) - along, v.dot(thigh, np.cross(axis, shin))
    span = np.minimum(v.length(way), _longest(thigh, shin))
    needed = (span * span - v.dot(thigh, thigh) - v.dot(shin, shin)) / 2 - along
    opening = np.arccos(np.clip(needed / np.maximum(np.hypot(cosine, sine), 1e-30), -1, 1))
    knee = rotations.about(axis, np.arctan2(sine, cosine) + opening)
    swing = arc(thigh + turned(knee, shin), way)
    # The knee goes most of the way with a foot that is turned out or in.
    swing = rotations.multiply(rotations.about(v.unit(-way), 0.7 * twist), swing)
    turn_joint(skeleton, pose, placed, leg.lower, knee)
    turn_joint(skeleton, pose, placed, leg.upper, swing)
    return rotations.multiply(swing, knee)


def look(character: Character, pose: Floats, gaze: Floats) -> None:
    """Aim the head by (n, 3) of yaw, pitch and how fully. The neck takes its share."""
    skeleton, head = character.skeleton, character.head
    placed = skeleton.placed(pose, [head])
    yaw, pitch, amount = gaze.T
    x, y, z = turned(rotation_of(placed[:, head]), character.gaze).T
    was_yaw, was_pitch = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    left = np.column_stack([-np.sin(was_yaw), np.cos(was_yaw), 0 * yaw])
    nod = rotations.about(left, (was_pitch - pitch) * amount)
    whole = rotations.multiply(rotations.about(v.UP, (yaw - was_yaw) * amount), nod)
    joints = [x for x in skeleton.line_to(head) if character.parts[x] == HEAD]
    half = 2 * np.arctan2(v.length(whole[:, 1:]), whole[:, 0]) / max(len(joints), 1)
    for joint in joints:
        turn_joint(skeleton, pose, placed, joint, rotations.about(v.unit(whole[:, 1:]), half))
