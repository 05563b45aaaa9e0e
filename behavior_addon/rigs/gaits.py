"""Choose and time the clips that go with a body's motion. Lengths are in body space."""

from dataclasses import dataclass

import numpy as np

from ..space import chance
from ..space.arrays import Array, Floats, Indices, Mask
from .character import Character
from .plan import FLY, GLIDE, IDLE, SWIM

_HYSTERESIS = 0.1  # of the speed at which one gait gives way to the next
_CHANGE, _START, _STOP = 0.3, 0.15, 0.3  # seconds
_TWIST = 2.0  # radians that a body turns in one cycle, at most
_DIVE = -0.12  # the sine of the slope below which wings are held still


@dataclass(frozen=True)
class Motion:
    """How bodies move on a frame."""

    velocity: Floats  # (n, 3)
    spin: Floats  # radians a second, to the left
    climb: Floats  # the sine of the course's slope
    aloft: Mask  # free to leave the ground


@dataclass(frozen=True)
class Stride:
    """Columns stand for idle, then each gait of the ladder, then fly and glide if it can."""

    clips: Indices  # each actor's own among a role's
    shares: Floats  # how far through each clip
    fades: Floats  # how far each moving column has come in, from 0 to 1
    rung: Indices
    going: Floats  # how far it has left idle
    is_going: Mask
    phase: Floats  # cycles so far
    beat: Floats  # cycles a second
    reach: Floats  # how much of its clip's stride it takes
    wings: Floats  # beats so far
    clock: Floats

    @property
    def stepping(self) -> Floats:
        """The columns' weights for where the feet go."""
        return self._weights(eased(self.going))

    @property
    def weights(self) -> Floats:
        """Their weights for the pose: small steps swing the arms less."""
        return self._weights(eased(self.going) * (0.3 + 0.7 * self.reach))

    def _weights(self, going: Floats) -> Floats:
        moving = eased(self.fades)
        moving *= going[:, None] / np.maximum(moving.sum(axis=1, keepdims=True), 1e-12)
        return np.column_stack([1 - moving.sum(axis=1), moving])


def eased(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


def roles_of(character: Character) -> tuple[str, ...]:
    return (IDLE, *character.ladder, *((FLY, GLIDE) if character.playing(FLY) else ()))


def picked(choices: list[int], keys: Array, draw: int) -> Indices:
    result: Indices = np.array(choices)[(chance.uniform(keys, draw) * len(choices)).astype(int)]
    return result


def own_clips(character: Character, keys: Array, role: str) -> Indices:
    return picked(character.playing(role), keys, chance.key_of(role) % 1000)


def first_stride(character: Character, keys: Array, motion: Motion) -> Stride:
    """As if it had always moved so. Each actor is somewhere else in its clips."""
    clips = np.column_stack([own_clips(character, keys, x) for x in roles_of(character)])
    zeros, (phase, wings, clock) = (
        np.zeros(len(keys)),
        (chance.uniform(keys, -x) for x in (1, 2, 3)),
    )
    fades = np.zeros((len(keys), clips.shape[1] - 1))
    rung, is_going = zeros.astype(np.intp), zeros > 0
    clock = clock * character.column("seconds")[clips[:, 0]]
    start = Stride(
        clips, fades, fades, rung, zeros + 1, is_going, phase, zeros, zeros, wings, clock
    )
    return advanced(character, start, keys, motion, 0.0)


def advanced(character: Character, old: Stride, keys: Array, motion: Motion, dt: float) -> Stride:
    """One frame on. With no time passing, every change is complete at once."""
    count, rungs = len(keys), len(character.ladder)
    clips, wanted = old.clips, np.zeros(old.fades.shape)
    speed = np.linalg.norm(motion.velocity[:, : 3 if SWIM in character.ladder else 2], axis=1)
    rung, is_going = old.rung, np.zeros(count, bool)
    beat: Floats = np.ones(count)
    reach = beat
    if rungs:
        speeds = character.speeds[clips[:, 1 : 1 + rungs]]
        rung = _rung(speeds, speed, old.rung if dt else None)
        wanted[np.arange(count), rung] = 1
        least = np.where(old.is_going, 0.03, 0.06)
        is_going = (speed > least * speeds[:, 0]) | (np.abs(motion.spin) > 8 * least)
        is_going |= SWIM in character.ladder
    flaps = np.ones(count)
    if character.playing(FLY):
        airborne = motion.aloft | (not rungs)
        gliding = motion.climb < _DIVE * np.where(old.fades[:, -1] > 0.5, 0.6, 1)
        wanted[airborne] = 0
        wanted[:, -2], wanted[:, -1] = airborne & ~gliding, airborne & gliding
        moves = np.linalg.norm(motion.velocity, axis=1) > 0.05 * character.plan.height
        can_perch = any(character.clips[x].name for x in character.playing(IDLE))
        is_going = np.where(airborne, moves | (motion.aloft & (not dt or not can_perch)), is_going)
        flaps = 1 + np.clip(1.5 * motion.climb, -0.25, 0.7)
    fades: Floats
    fades, going = wanted, is_going * 1.0
    if dt:
        fades = np.clip(old.fades + (2 * wanted - 1) * dt / _CHANGE, 0, 1)
        going = np.clip(old.going + np.where(is_going, dt / _START, -dt / _STOP), 0, 1)
    if rungs:
        beat, reach = _beat(character, clips[:, 1 : 1 + rungs], fades, speed, motion)
    # From a stand, a walk picks up where both feet are under the body.
    afresh = np.round(2 * chance.uniform(keys, -1)) / 2 + 0.4 * (chance.uniform(keys, -4) - 0.5)
    phase = np.where(old.going > 0, old.phase, afresh) + beat * dt
    seconds = character.column("seconds")[clips]
    shares = (phase[:, None] / character.column("cycles")[clips]) + character.column("offset")[
        clips
    ]
    clock, wings = old.clock + dt, old.wings
    shares[:, 0] = clock / seconds[:, 0]
    if character.playing(FLY):
        wings = wings + flaps * dt / seconds[:, -2] * (0.9 + 0.2 * chance.uniform(keys, -5))
        shares[:, -2], shares[:, -1] = wings, clock / seconds[:, -1]
    return Stride(clips, shares % 1, fades, rung, going, is_going, phase, beat, reach, wings, clock)


def _rung(speeds: Floats, speed: Floats, before: Indices | None) -> Indices:
    """A walk cannot lengthen much, so it gives way before the middle between it and a run."""
    changes = np.minimum(np.sqrt(speeds[:, :-1] * speeds[:, 1:]), 1.5 * speeds[:, :-1])
    if before is not None:
        slack = np.minimum(_HYSTERESIS, 0.7 * np.abs(changes / speeds[:, :-1] - 1))
        changes = changes * (
            1 + slack * np.where(np.arange(changes.shape[1]) < before[:, None], -1, 1)
        )
    result: Indices = (speed[:, None] > changes).sum(axis=1)
    return result


def _beat(
    character: Character, clips: Indices, fades: Floats, speed: Floats, motion: Motion
) -> tuple[Floats, Floats]:
    """The cycles a second, and the share of a full stride that this leaves for each.

    Down to half its speed, the slowest gait keeps its stride. Below that, and in a faster gait,
    feet that we can place take shorter steps, since slow ones would float.
    """
    rates = character.column("cycles")[clips] / character.column("seconds")[clips]
    weights = eased(fades[:, : clips.shape[1]]) + 1e-12
    on_foot = np.minimum(weights.sum(axis=1), 1)
    weights /= weights.sum(axis=1, keepdims=True)
    if SWIM in character.ladder:
        pace = speed[:, None] / character.speeds[clips]
        beat = (weights * rates * (0.4 + 0.6 * np.minimum(pace, 2.5))).sum(axis=1)
        return beat, np.minimum(pace[:, 0] + 0.2, 1)
    treads = character.treads[clips[:, 0]]
    width = np.linalg.norm(treads, axis=2).max(axis=1, initial=0)
    pace = np.hypot(speed, motion.spin * width)[:, None] / character.speeds[clips]
    cadence = pace.copy()
    if character.locks:
        cadence[:, 1:] = np.maximum(pace[:, 1:], pace[:, 1:] ** 0.35)
        cadence[:, 0] = np.maximum(pace[:, 0], 0.8 - 0.6 * pace[:, 0])
    beat = (weights * rates * cadence).sum(axis=1)
    hurry = np.abs(motion.spin) / _TWIST
    if character.locks:
        hurry = np.maximum(hurry, np.abs(motion.velocity[:, 1]) / (0.7 * character.leg_length))
    beat = np.maximum(beat, np.minimum(hurry, 2 * rates[:, 0]))
    reach = np.minimum(pace[:, 0] * rates[:, 0] / np.maximum(beat, 1e-12), 1)
    return beat, 1 + (reach - 1) * on_foot * weights[:, 0]
