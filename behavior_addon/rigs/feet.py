"""Put feet where the clips want them, but keep each still for as long as it bears weight."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..space import rotations
from ..space.arrays import Floats, Mask
from . import layers
from .anatomy import LEGS
from .character import Character
from .clips import AIR, ANKLE, BASE, COLUMNS, HIP, LEFT, LONGEST, TURN
from .gaits import Motion, Stride, eased
from .layers import Layers
from .reach import arc, turned

# Given (n, legs, 3) points in the world, the ground's height and normal at each; NaN if unknown.
Ground = Callable[[Floats], tuple[Floats, Floats]]
_STEP_TIME = 0.28  # seconds that a step of its own takes
_LIFT = 0.06  # and how high it goes; this and the rest are in legs' lengths
_ASTRAY, _TWISTED = 0.09, 0.45  # a standing foot that is further off, or in radians, steps
_OVERREACH = 0.58
_TALLEST_STEP = 0.6


@dataclass(frozen=True)
class Frame:
    """Where bodies are in the world."""

    position: Floats
    axes: Floats  # (n, 3, 3), from body space
    inverse: Floats
    scale: Floats
    hand: Floats  # -1 for a mirrored body
    yaw: Floats

    def to_world(self, points: Floats) -> Floats:
        result: Floats = points @ self.axes.transpose(0, 2, 1) + self.position[:, None]
        return result

    def to_body(self, points: Floats) -> Floats:
        result: Floats = (points - self.position[:, None]) @ self.inverse.transpose(0, 2, 1)
        return result


@dataclass(frozen=True)
class Feet:
    """Arrays are (n, legs, ...). Up to `error` they are in the world, and then in body space."""

    base: Floats
    yaw: Floats
    normal: Floats
    error: Floats  # x, y and yaw: how far it is from where the clips want it
    lift: Floats  # how high this swing has to go
    planted: Mask
    swing: Floats  # how far through it is
    least: Floats  # the seconds that it lasts at least
    ankle: Floats
    turn: Floats
    twist: Floats
    rise: Floats  # (n,): of the hips, with the ground under the feet
    grip: Floats  # (n,): 0 in flight


def wanted_feet(
    character: Character, stride: Stride, played: Layers | None, motion: Motion
) -> tuple[Floats, Floats]:
    """The clips' tracks, blended, with each stride laid along its foot's way. Also their twist."""
    count, legs = len(stride.phase), len(character.legs)
    total, twist = np.zeros((count, legs, COLUMNS)), np.zeros((count, legs))
    in_air = np.full((count, legs), 1e-9)

    def add(track: Floats, for_pose: Floats, for_steps: Floats) -> None:
        flipped = (track[..., TURN] * total[..., TURN]).sum(axis=2) < 0
        track[flipped, TURN] *= -1
        posed = slice(ANKLE.start, HIP.stop)
        total[..., posed] += track[..., posed] * for_pose[:, None, None]
        total[..., BASE] += track[..., BASE] * for_steps[:, None, None]
        total[..., AIR] += track[..., AIR] * for_steps[:, None]
        lifted = for_steps[:, None] * (track[..., AIR] > 0)
        total[..., LEFT] += track[..., LEFT] * lifted
        in_air[...] += lifted

    own = np.ones(count)
    for at in range(played.plays.shape[2]) if played else ():
        assert played is not None
        plays = played.plays[:, LEGS, at]
        if (weight := played.weights[:, LEGS, at] * (plays[:, layers.CLIP] >= 0)).any():
            track = character.sample("feet", *layers.places_in(character, plays))
            track[..., LEFT] /= np.maximum(plays[:, layers.RATE, None], 0.1)
            free = plays[:, layers.TRAVELS] == 0
            track[free, :, AIR], track[free, :, LEFT] = LONGEST, _STEP_TIME
            add(track, weight, weight)
            own = own - weight
    weights, stepping = stride.weights * own[:, None], stride.stepping * own[:, None]
    beat = np.maximum(stride.beat, 1e-6)[:, None]
    for at in np.flatnonzero((weights + stepping).any(axis=0)):
        clips = stride.clips[:, at]
        track = character.sample("feet", clips, stride.shares[:, at])
        if 0 < at <= len(character.ladder):
            period = (character.column("seconds") / character.column("cycles"))[clips, None]
            tread = character.treads[clips]
            lead = (track[..., 0] - tread[..., 0]) / (character.speeds[clips, None] * period * beat)
            way = motion.velocity[:, None, :2] + motion.spin[:, None, None] * tread[..., ::-1] * (
                -1,
                1,
            )
            track[..., 0] = tread[..., 0]
            track[..., BASE] += way * lead[..., None]
            track[..., LEFT] /= period * beat
            twist += motion.spin[:, None] * lead * stepping[:, at, None]
        add(track, weights[:, at], stepping[:, at])
    total[..., LEFT] /= in_air
    total[..., TURN] = rotations.normalized(total[..., TURN])
    return total, twist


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
    track, twist = wanted
    floor, length = character.plan.floor, character.leg_length * frame.scale[:, None]
    aim = frame.to_world(np.dstack([track[..., BASE], np.full(twist.shape, floor)]))
    level = (frame.position[:, 2] + floor * frame.scale)[:, None]
    goal = np.dstack([aim[..., :2], frame.yaw[:, None] + twist * frame.hand[:, None]])
    zeros, lifted = np.zeros(twist.shape), (track[..., AIR] > 0) | (grip < 0.5)[:, None]
    lift: Floats = zeros
    error, planted, swing, least = 0 * goal, ~lifted, lift, lift
    if old is not None:
        error, lift, planted, swing, least = _stepped(
            character, old, track, goal, lifted, frame, dt
        )
        error[afresh], lift[afresh], least[afresh], planted[afresh] = 0, 0, 0, ~lifted[afresh]
    base, yaw = aim.copy(), goal[..., 2] + error[..., 2]
    base[..., :2] += error[..., :2]
    base[..., 2] = level
    height, normal = ground(base)
    with np.errstate(invalid="ignore"):
        is_met = np.abs(height - aim[..., 2]) < _TALLEST_STEP * length
    has_ground = np.isfinite(height)
    base[..., 2] = np.where(is_met, height, np.where(has_ground, aim[..., 2], level))
    normal = np.where(is_met[..., None], normal, (0, 0, 1.0))
    if old is not None:
        # Over an edge, a foot takes a moment to find the new level.
        most = np.linalg.norm((base - old.base)[..., :2], axis=2) * 0.7 + 1.5 * length * dt
        gap = base[..., 2] - old.base[..., 2]
        base[..., 2] -= (gap - np.clip(gap, -most, most)) * (is_met & ~afresh[:, None])
        share = np.where(afresh[:, None], 1, np.where(planted & old.planted, 0, min(dt / 0.08, 1)))
        normal = old.normal + (normal - old.normal) * share[..., None]
    twist = _wrapped(yaw - frame.yaw[:, None]) * frame.hand[:, None]
    up = np.array([0, 0, 1.0])
    slope = arc(up, normal @ frame.inverse.transpose(0, 2, 1))
    turn = rotations.multiply(slope, rotations.about(up, twist))
    roll = track[..., ANKLE].copy()
    standing = np.array([leg.standing.max() - floor for leg in character.legs])
    raised = np.maximum(roll[..., 2] - standing, 0)
    roll[..., 2] += np.maximum(lift * np.sin(np.pi * swing) * ~planted - raised, 0)
    own = frame.to_body(base)
    ankle, rise = own + turned(turn, roll), own[..., 2].mean(axis=1) - floor
    turn = rotations.multiply(turn, track[..., TURN])
    return Feet(
        base, yaw, normal, error, lift, planted, swing, least, ankle, turn, twist, rise, grip
    )


def _stepped(
    character: Character,
    old: Feet,
    track: Floats,
    goal: Floats,
    lifted: Mask,
    frame: Frame,
    dt: float,
) -> tuple[Floats, Floats, Mask, Floats, Floats]:
    """A planted foot gathers an error, which its next swing undoes. Too much starts a swing."""
    leg = character.leg_length
    held = np.dstack([old.base[..., :2], old.yaw]) - goal
    held[..., 2] = _wrapped(held[..., 2])
    off = np.linalg.norm(held[..., :2], axis=2) / (leg * frame.scale[:, None])
    need = np.maximum(off / _ASTRAY, np.abs(held[..., 2]) / _TWISTED)
    stretch, natural = (
        np.linalg.norm(base + track[..., ANKLE][..., :2] - track[..., HIP], axis=2) / leg
        for base in (frame.to_body(old.base)[..., :2], track[..., BASE])
    )
    must = (stretch > np.maximum(_OVERREACH, natural + 0.1)) | (need > 2) & (
        np.abs(held[..., 2]) > 1.4
    )
    # At leisure, one foot steps at a time: the one that is furthest off.
    at_leisure = (old.planted & (track[..., AIR] <= -0.999 * LONGEST)).all(axis=1, keepdims=True)
    may = at_leisure & (need > 1) & (np.arange(need.shape[1]) == need.argmax(axis=1)[:, None])
    lifts = old.planted & (lifted | must | may)
    least = np.where(lifts, _STEP_TIME * np.minimum(need / 3, 1), old.least)
    least = np.where(lifts & ~lifted, _STEP_TIME, least)
    lift = np.where(lifts, _LIFT * leg * np.minimum(need, 1), old.lift)
    before = np.where(old.planted, 0, old.swing)
    left = np.maximum(least, np.where(lifted, np.minimum(track[..., LEFT], 0.6) + dt, 0))
    swing = before + (1 - before) * np.minimum(dt / np.maximum(left, 1e-9), 1)
    kept = (1 - eased(swing)) / np.maximum(1 - eased(before), 1e-9)
    stays = old.planted & ~lifts
    lands = ~old.planted & ~lifted & (least <= dt)
    # A swing that the clips cut short ends where it is, rather than with a jump.
    kept = np.where(lands & (before < 0.6), 0.5, kept)
    error = np.where(old.planted[..., None], held, old.error)
    error = error * np.where(stays, 1, kept)[..., None]
    return error, lift, stays | lands, swing, np.maximum(least - dt, 0)


def _wrapped(angle: Floats) -> Floats:
    return (angle + np.pi) % (2 * np.pi) - np.pi
