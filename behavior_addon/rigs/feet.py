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
_CLIMBING = 0.8  # legs' lengths a second that the hips rise over a step, besides a 30% slope
_PRESSING = 0.03  # seconds
_LEAN = 0.6  # radians that a hock gives, at most


@dataclass(frozen=True)
class Feet:
    """Arrays are (n, legs, ...), in the world as far as `points`, and then in body space."""

    steps: Steps
    height: Floats  # of the ground under each
    normal: Floats
    points: Floats  # (n, legs, points, 2): those that it rolls on, from its base
    clearances: Floats  # of those points
    press: Floats  # how far it is pushed down to the ground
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
    height, normal, is_met = _ground_under(
        old, steps, ground, (level, aim[..., 2]), length, afresh, dt
    )
    own = track[..., POINTS].reshape(*twist.shape, -1, 3)
    rolled = track[..., None, ANKLE] + turned(track[..., None, TURN], own)
    heights = rolled[..., 2] + floor - np.array([x.standing[x.padding] for x in character.legs])
    lowest, slope = heights.min(axis=2), arc(v.UP, frame.along_body(normal))
    twist, lie, points, spread = _laid(rolled, slope, steps, frame)
    if old is not None:  # clips let a flat foot swivel, and a blend of two rolls is not quite one
        bearing = _bearing((heights + old.clearances) / leg)
        swivel = _swivel(old.points, spread, bearing, length) * stays
        steps = _held_back(steps, np.dstack([0 * swivel, 0 * swivel, swivel]))
        twist, lie, points, spread = _laid(rolled, slope, steps, frame)
        moved = ((spread - old.points) * bearing).sum(axis=2) * stays[..., None]
        steps = _held_back(steps, np.dstack([moved, 0 * twist]))

    base = frame.to_body(np.dstack([steps.place[..., :2], height]))
    rise = base[..., 2].mean(axis=1) - floor
    clear = _LIFT * leg * steps.lift * np.sin(np.pi * steps.swing) * ~steps.planted
    press = np.maximum(lowest, 0) * steps.planted  # a blend may leave a planted foot hovering
    if old is not None:
        press += (old.press - press) * np.exp(-dt / _PRESSING) * ~afresh[:, None]
    base[..., 2] += np.maximum(clear - lowest, -press)
    ankle = base + turned(lie, track[..., ANKLE])
    pivot = base + (points * _bearing(heights / leg)).sum(axis=2)
    hip = track[..., HIP] + np.multiply.outer(floor + rise[:, None], v.UP)
    reach = np.array([STRAIGHT * each.reach for each in character.legs])
    if (hocks := np.array([each.is_hocked for each in character.legs])).any():
        lean = _leaning(ankle - pivot, hip - pivot, reach, hocks)
        ankle, lie = pivot + turned(lean, ankle - pivot), rotations.multiply(lean, lie)
    x, y, z = rotations.split(hip - ankle)
    room = np.sqrt(np.maximum(reach**2 - x * x - y * y, 0)) - z
    needed = np.where(steps.planted, room, np.maximum(room, -_STRAIN * leg) * steps.support)
    sink = np.clip(needed.min(axis=1), -0.3 * leg, 0)
    if old is not None:
        sink = np.minimum(sink, old.sink * np.exp(-dt / _RISING) * ~afresh)
        # The hips climb stairs as they would a ramp, and not in the bursts that feet do.
        climbed = (height - old.height) / frame.scale[:, None]
        gone = np.hypot(*(steps.place - old.steps.place)[..., :2].mean(axis=1).T) / frame.scale
        most = (
            _CLIMBING * leg * dt + 0.3 * gone + (climbed * stays).max(axis=1) - climbed.mean(axis=1)
        )
        ramp = np.maximum(old.sink + most, -0.3 * leg)
        sink = np.where(is_met.all(axis=1) & ~afresh, np.minimum(sink, ramp), sink)
    turn = rotations.multiply(lie, track[..., TURN])
    return Feet(
        steps,
        height,
        normal,
        spread,
        heights,
        press,
        ankle,
        turn,
        twist,
        room,
        sink,
        rise + sink,
        grip,
    )


def _bearing(heights: Floats) -> Floats:
    """Each point's share of its foot's weight. Heights are in legs' lengths."""
    shares = np.exp((heights.min(axis=2, keepdims=True) - heights) / 0.001)
    result: Floats = (shares / shares.sum(axis=2, keepdims=True))[..., None]
    return result


def _laid(
    points: Floats, slope: Quaternions, steps: Steps, frame: Frame
) -> tuple[Floats, Quaternions, Floats, Floats]:
    """Each foot's twist and turn on the ground, and its points then: in body space, and as seen."""
    twist = wrapped(steps.place[..., 2] - frame.yaw[:, None]) * frame.hand[:, None]
    lie = rotations.multiply(slope, rotations.about(v.UP, twist))
    points = turned(lie[:, :, None], points)
    seen = frame.along_world(points.reshape(len(points), -1, 3)).reshape(points.shape)
    return twist, lie, points, seen[..., :2]


def _swivel(before: Floats, after: Floats, bearing: Floats, length: Floats) -> Floats:
    """The angle by which the points that bear weight have turned about each other."""
    a, b = ((x - (x * bearing).sum(axis=2, keepdims=True)) @ (1, 1j) for x in (before, after))
    result: Floats = np.angle((b * a.conj() * bearing[..., 0]).sum(axis=2) + (0.01 * length) ** 2)
    return result


def _held_back(steps: Steps, slip: Floats) -> Steps:
    return replace(steps, place=steps.place - slip, error=steps.error - slip)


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
) -> tuple[Floats, Floats, Mask]:
    """Its height and normal, and whether it is met. `own` is the body's floor, level and tilted."""
    level, tilted = np.broadcast_arrays(*own)
    found, normal = ground(np.dstack([steps.place[..., :2], level]))
    is_met = np.abs(np.nan_to_num(found - tilted, nan=np.inf)) < _TALLEST_STEP * length
    height = np.where(is_met, found, np.where(np.isnan(found), level, tilted))
    normal = np.where(is_met[..., None], normal, v.UP)
    if old is None:
        return height, normal, is_met
    # Over an edge, a foot takes a moment to find the new level.
    x, y, _ = rotations.split(steps.place - old.steps.place)
    most, gap = 0.7 * np.hypot(x, y) + 1.5 * length * dt, height - old.height
    height -= (gap - np.clip(gap, -most, most)) * (is_met & ~afresh[:, None])
    stays = steps.planted & old.steps.planted
    share = np.where(afresh[:, None], 1, np.where(stays, 0, min(dt / 0.08, 1)))
    return height, old.normal + (normal - old.normal) * share[..., None], is_met


def _leaning(foot: Floats, hip: Floats, reach: Floats, among: Mask) -> Quaternions:
    """The turn of a long foot about its toe, towards a hip that would not reach its ankle."""
    axis, a, b = np.cross(foot, hip), v.length(foot), v.length(hip)
    apart = np.arctan2(v.length(axis), v.dot(foot, hip))
    allowed = np.arccos(np.clip((a * a + b * b - reach**2) / np.maximum(2 * a * b, 1e-30), -1, 1))
    angle = np.clip(apart - np.maximum(allowed, apart / 4), 0, _LEAN) * among
    return rotations.about(axis / np.maximum(v.length(axis), 1e-30)[..., None], angle)
