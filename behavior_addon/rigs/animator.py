"""Follow bodies from frame to frame, and keep what their joints' poses are worked out from."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from ..space import rotations
from ..space.arrays import Array, Floats, Mask, Quaternions, Vectors
from . import feet, gaits, layers
from .character import Character
from .feet import Feet, Ground
from .footwork import wanted_feet
from .frames import Frame, wrapped
from .gaits import Motion, Stride
from .layers import Layers
from .plan import FLY

_STEADYING = 0.08  # seconds over which a change of course reaches the feet
_GLANCE = 0.09  # seconds, twice over, that a head takes to turn
_NOD = 0.6  # how far a head goes up and down, as a share of how far it goes to each side


@dataclass(frozen=True)
class Orders:
    """What the engine says of some bodies on a frame."""

    position: Vectors
    rotation: Quaternions
    velocity: Vectors
    afresh: Mask  # just born, or just teleported
    aloft: Mask
    ground: Ground
    plays: Floats | None  # (n, parts, 7)
    looks: Floats | None  # (n, 5): the target, the limit in radians, and 1 for those that look


@dataclass(frozen=True)
class Bearing:
    """All the bodies of one character, on one frame."""

    frame: Frame
    motion: Motion  # steadied
    stride: Stride
    layers: Layers | None
    feet: Feet | None
    gaze: Floats | None  # (2, n, 3): yaw, pitch and amount, eased once and twice

    @property
    def size_in_bytes(self) -> int:
        return _size(self)


def _size(value: Any) -> int:
    if is_dataclass(value):
        return sum(_size(getattr(value, each.name)) for each in fields(value))
    return 0 if value is None else int(value.nbytes) + 200


class Animator:
    """With `clips_only` it places no feet and turns no heads."""

    def __init__(
        self,
        character: Character,
        scale: Vectors,
        keys: Array,
        fps: float,
        *,
        clips_only: bool = False,
    ) -> None:
        self._clips_only = clips_only
        self.character, self._keys, self._dt = character, keys, 1 / fps
        self._own = scale[:, :, None] * character.space.T
        self._back = character.space / np.where(scale == 0, 1, scale)[:, None, :]
        self._hand = np.where(scale.prod(axis=1) < 0, -1.0, 1.0)
        self.scale = np.maximum(np.abs(scale @ character.space[2]), 1e-12)

    def advanced(self, old: Bearing | None, orders: Orders) -> Bearing:
        """The next frame, or with no `old` the first."""
        character, dt, frame = self.character, self._dt, self._frame(orders)
        motion = steady = self._motion(old, frame, orders)
        if old is None:
            stride = gaits.first_stride(character, self._keys, motion)
        else:
            stride = gaits.advanced(character, old.stride, self._keys, motion, dt)
            share = np.where(orders.afresh, 1, -np.expm1(-dt / _STEADYING))
            was = old.motion
            velocity = was.velocity + (motion.velocity - was.velocity) * share[:, None]
            spin = was.spin + (motion.spin - was.spin) * share
            steady = Motion(velocity, spin, motion.climb, motion.aloft)
        played = None
        if orders.plays is not None:
            before = (old and old.layers) or layers.first_layers(len(self._keys))
            played = layers.advanced(before, orders.plays, dt)
        if self._clips_only:
            return Bearing(frame, steady, stride, played, None, None)
        placed = None
        if character.locks:
            flying = stride.stepping[:, -2:].sum(axis=1) * bool(character.playing(FLY))
            wanted = wanted_feet(character, stride, played, steady)
            last, afresh = old.feet if old else None, orders.afresh
            upright = np.clip(5 * frame.axes[:, 2, 2] / frame.scale - 2, 0, 1)  # not fallen over
            grip = (1 - flying) * upright
            placed = feet.advanced(character, last, wanted, frame, orders.ground, grip, afresh, dt)
        gaze = self._gaze(old, frame, orders)
        return Bearing(frame, steady, stride, played, placed, gaze)

    def _frame(self, orders: Orders) -> Frame:
        turn = rotations.to_matrix(orders.rotation)
        axes, inverse = turn @ self._own, self._back @ turn.transpose(0, 2, 1)
        yaw = np.arctan2(axes[:, 1, 0], axes[:, 0, 0])
        return Frame(np.array(orders.position), axes, inverse, self.scale, self._hand, yaw)

    def _motion(self, old: Bearing | None, frame: Frame, orders: Orders) -> Motion:
        """As it shows, whatever moved the body."""
        velocity, spin = orders.velocity, np.zeros(len(frame.yaw))
        if old is not None:
            moved = (frame.position - old.frame.position) / self._dt
            velocity = np.where(orders.afresh[:, None], velocity, moved)
            turn = wrapped(frame.yaw - old.frame.yaw)
            spin = turn * self._hand * ~orders.afresh / self._dt
        climb = velocity[:, 2] / np.maximum(np.linalg.norm(velocity, axis=1), 1e-9)
        return Motion((frame.inverse @ velocity[..., None])[..., 0], spin, climb, orders.aloft)

    def _gaze(self, last: Bearing | None, frame: Frame, orders: Orders) -> Floats | None:
        character, looks = self.character, orders.looks
        if looks is None or character.head < 0:
            return None
        eye = character.stance[character.head, :3, 3]
        x, y, z = (frame.to_body(looks[:, None, :3])[:, 0] - eye).T
        limit, amount = looks[:, 3], looks[:, 4]
        yaw = np.clip(np.arctan2(y, x), -limit, limit)
        pitch = np.clip(np.arctan2(z, np.hypot(x, y)), -_NOD * limit, _NOD * limit)
        wanted = np.column_stack([yaw, pitch, amount])
        if last is None:
            return np.stack([wanted] * 2)
        old = np.zeros((2, *wanted.shape)) if last.gaze is None else last.gaze
        share = -np.expm1(-self._dt / _GLANCE)
        once = old[0] + (wanted - old[0]) * share
        return np.stack([once, old[1] + (once - old[1]) * share])
