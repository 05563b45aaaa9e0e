"""Put feet on the ground where their steps are, and keep each still while it bears weight."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Mask, Quaternions
from . import steps as stepping
from .character import Character
from .frames import Frame, wrapped
from .reach import STRAIGHT, arc, turned
from .steps import Steps
from .tracks import AIR, ANKLE, BASE, HIP, POINTS, TURN

# Given (n, legs, 3) points in the world, the ground's height and normal at each; NaN if unknown.
Ground = Callable[[Floats], tuple[Floats, Floats]]
# In legs' lengths:
_LIFT = 0.06  # how high a step of its own goes
_TALLEST_STEP = 0.6
_STRAIN = 0.09  # a foot that pulls the hips further down is picked up
_RISING = 0.12  # seconds in which sunken hips come most of the way back
_LEAN = 0.6  # radians that a hock gives, at most


@dataclass(frozen=True)
class Feet:
    """Arrays are (n, legs, ...), in the world as far as `points`, and then in body space."""

    steps: Steps
    height: Floats  # of the ground under each
    normal: Floats
    points: Floats  # (n, legs, points, 2): those that it rolls on, from its base
    ankle: Floats
    turn: Quaternions
    twist: Floats
    room: Floats  # how far its hip could rise
    sink: Floats  # (n,): how far the hips have gone down for reach, below 0
    rise: Floats  # (n,): that, and their rise with the ground under the feet
    grip: Floats  # (n,): 0 in flight


def advanced(
    character: Character,
    old: Feet | None,
    wanted: tuple[Floats, Floats],
    frame: Frame,
    ground: Ground,
    grip: Floats,
    afresh: Mask,
    dt: float,
) -> Feet:
    """One frame on. Bodies that start `afresh` have their feet just where the clips put them."""
    (track, twist), floor, leg = wanted, character.plan.floor, character.leg_length
    length = leg * frame.scale[:, None]
    aim = frame.to_world(np.dstack([track[..., BASE], np.full(twist.shape, floor)]))
    goal = np.dstack([aim[..., :2], frame.yaw[:, None] + twist * frame.hand[:, None]])
    lifted = (track[..., AIR] > 0) | (grip < 0.5)[:, None]
    steps = stepping.first_steps(goal, lifted)
    stays = np.zeros(twist.shape, bool)
    if old is not None:
        strained = old.room < -_STRAIN * leg
        steps = _either(
            afresh, steps, stepping.advanced(old.steps, goal, track, lifted, strained, length, dt)
        )
        stays = steps.planted & old.steps.planted & ~afresh[:, None]
    level = frame.position[:, 2:] + floor * frame.scale[:, None]
    height, normal = _ground_under(old, steps, ground, (level, aim[..., 2]), length, afresh, dt)
    twist = wrapped(steps.place[..., 2] - frame.yaw[:, None]) * frame.hand[:, None]
    lie = rotations.multiply(arc(v.UP, frame.along_body(normal)), rotations.about(v.UP, twist))

    own = track[..., POINTS].reshape(*twist.shape, -1, 3)
    points = track[..., None, ANKLE] + turned(track[..., None, TURN], own)
    heights = points[..., 2] + floor - np.array([x.standing[x.padding] for x in character.legs])
    lowest = heights.min(axis=2)
    bearing = np.exp((lowest[..., None] - heights) / (0.002 * leg))
    bearing = (bearing / bearing.sum(axis=2, keepdims=True))[..., None]
    points = turned(lie[:, :, None], points)
    spread = frame.along_world(points.reshape(len(points), -1, 3)).reshape(points.shape)[..., :2]
    if old is not None:  # a blend of two rolls is not quite a roll
        slip = ((spread - old.points) * bearing).sum(axis=2) * stays[..., None]
        slip = np.dstack([slip, 0 * twist])
        steps = replace(steps, place=steps.place - slip, error=steps.error - slip)

    base = frame.to_body(np.dstack([steps.place[..., :2], height]))
    rise = base[..., 2].mean(axis=1) - floor
    clear = _LIFT * leg * steps.lift * np.sin(np.pi * steps.swing) * ~steps.planted
    base[..., 2] += np.maximum(clear - np.maximum(lowest, 0), 0)
    ankle, pivot = base + turned(lie, track[..., ANKLE]), base + (points * bearing).sum(axis=2)
    hip = track[..., HIP] + np.multiply.outer(floor + rise[:, None], v.UP)
    reach = np.array([STRAIGHT * each.reach for each in character.legs])
    if (hocks := np.array([each.is_hocked for each in character.legs])).any():
        lean = _leaning(ankle - pivot, hip - pivot, reach, hocks)
        ankle, lie = pivot + turned(lean, ankle - pivot), rotations.multiply(lean, lie)
    x, y, z = rotations.split(hip - ankle)
    room = np.sqrt(np.maximum(reach**2 - x * x - y * y, 0)) - z
    sink = np.clip((room * steps.support).min(axis=1), -0.3 * leg, 0)
    if old is not None:
        sink = np.minimum(sink, old.sink * np.exp(-dt / _RISING) * ~afresh)
    turn = rotations.multiply(lie, track[..., TURN])
    return Feet(steps, height, normal, spread, ankle, turn, twist, room, sink, rise + sink, grip)


def _either(mask: Mask, a: Steps, b: Steps) -> Steps:
    if not mask.any():
        return b
    pairs = ((getattr(a, each.name), getattr(b, each.name)) for each in fields(a))
    return Steps(*(np.where(mask, x.T, y.T).T for x, y in pairs))


def _ground_under(
    old: Feet | None,
    steps: Steps,
    ground: Ground,
    own: tuple[Floats, Floats],
    length: Floats,
    afresh: Mask,
    dt: float,
) -> tuple[Floats, Floats]:
    """Its height and normal. `own` has the body's floor: level, and as the body is tilted."""
    level, tilted = np.broadcast_arrays(*own)
    found, normal = ground(np.dstack([steps.place[..., :2], level]))
    is_met = np.abs(np.nan_to_num(found - tilted, nan=np.inf)) < _TALLEST_STEP * length
    height = np.where(is_met, found, np.where(np.isnan(found), level, tilted))
    normal = np.where(is_met[..., None], normal, v.UP)
    if old is None:
        return height, normal
    # Over an edge, a foot takes a moment to find the new level.
    x, y, _ = rotations.split(steps.place - old.steps.place)
    most, gap = 0.7 * np.hypot(x, y) + 1.5 * length * dt, height - old.height
    height -= (gap - np.clip(gap, -most, most)) * (is_met & ~afresh[:, None])
    stays = steps.planted & old.steps.planted
    share = np.where(afresh[:, None], 1, np.where(stays, 0, min(dt / 0.08, 1)))
    return height, old.normal + (normal - old.normal) * share[..., None]


def _leaning(foot: Floats, hip: Floats, reach: Floats, among: Mask) -> Quaternions:
    """The turn of a long foot about its toe, towards a hip that would not reach its ankle."""
    axis, a, b = np.cross(foot, hip), v.length(foot), v.length(hip)
    apart = np.arctan2(v.length(axis), v.dot(foot, hip))
    allowed = np.arccos(np.clip((a * a + b * b - reach**2) / np.maximum(2 * a * b, 1e-30), -1, 1))
    angle = np.clip(apart - np.maximum(allowed, apart / 4), 0, _LEAN) * among
    return rotations.about(axis / np.maximum(v.length(axis), 1e-30)[..., None], angle)
