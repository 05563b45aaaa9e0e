"""Move bodies within their limits, keep them on the ground, and turn them to face their way."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Quaternions, Vectors
from ..vocabulary.context import Maybe

ROTATION_COLUMNS = ("heading", ".up", ".rest", "orientation")  # all that `rotation_of` reads
_ROLL_TIME = 0.18  # seconds for a lean or tilt to get most of the way
_SWING_TIME = 0.4  # seconds for a slow body to reach its turn rate


@dataclass(frozen=True)
class Limits:
    max_speed: Floats
    min_speed: Floats
    max_acceleration: Floats
    turn_rate: Floats


def steered(
    velocity: Vectors,
    heading: Vectors,
    force: Vectors,
    limits: Limits,
    swing: Floats,
    dt: Floats | float,
) -> tuple[Vectors, Vectors, Floats]:
    """The velocity after one tick, its direction (which a body at rest has too), and its swing.

    Swing is the angle turned in a tick, negative to the right.
    """
    speed = v.length(velocity)
    course = v.unit(velocity, heading, speed)
    change = limits.max_acceleration * dt
    slowest = np.minimum(np.minimum(limits.min_speed, limits.max_speed), speed + change)
    # Over its limit, a body brakes as hard as it can. One with no force at all just obeys.
    fastest = np.maximum(limits.max_speed, (speed - change) * (change > 0))

    push = v.dot(force, course)
    if (stalled := (slowest > 0) & (speed + push * dt < slowest) & (push < 0)).any():
        # A body that may not slow down turns instead, or a goal dead astern would never turn it.
        side = v.across(force, course)
        aside = v.scaled(v.unit(side, v.left_of(course)), np.maximum(v.length(side), -push / 2))
        force = v.where(stalled, aside, force)

    wanted = velocity + v.scaled(force, dt)
    # A body that is all but at rest, and hardly pushed, has no reason to turn.
    wanted_speed = v.length(wanted)
    pace = wanted_speed / (0.05 * limits.max_speed + v.TINY)
    eagerness = np.minimum(np.maximum(pace, 4 * v.length(force) * dt / (change + v.TINY)), 1)
    most, aim = np.radians(limits.turn_rate) * dt, v.unit(wanted, course, wanted_speed)
    hand = np.copysign(1.0, course[:, 0] * aim[:, 1] - course[:, 1] * aim[:, 0] + 1e-12)
    # At speed, momentum smooths a turn. A slow body has none, and would shake between two pulls.
    momentum = np.maximum(2 * speed / (limits.max_speed + v.TINY) - 1, 0)
    building = np.maximum(swing * hand, 0) + most * (dt / _SWING_TIME + momentum)
    turned = v.turned(course, aim, np.minimum(most * eagerness, building))
    speed = np.minimum(np.maximum(v.dot(wanted, turned), slowest), fastest)
    return v.scaled(turned, speed), turned, hand * v.length(turned - course)


def faces(heading: Vectors, velocity: Vectors) -> bool:
    """Whether every body faces its way, so that steering has already kept to the turn rate."""
    return bool((v.dot(heading, velocity) >= v.length(velocity) * (1 - 1e-14)).all())


def overridden(value: Array, claim: Maybe | None) -> Array:
    """A value, except where a proposal claims it."""
    if claim is None or claim.present is None:
        return value if claim is None else claim.data
    return v.where(claim.present, claim.data, value)


def rolled(
    up: Vectors, heading: Vectors, wanted: Vectors, planar: Mask, dt: Floats | float
) -> Vectors:
    """The body's up, eased towards `wanted`. Carried from tick to tick, it survives a loop."""
    eased = up + v.scaled(wanted - up, -np.expm1(-dt / _ROLL_TIME))
    eased = eased - v.scaled(heading, v.dot(eased, heading) * ~planar)
    size = v.length(eased)
    upright = v.cross(heading, v.left_of(heading)) if (size < 1e-9).any() else None
    return v.unit(eased, upright, size)


def leaning(up: Vectors, heading: Vectors, acceleration: Vectors, amount: Floats) -> Vectors:
    """`up`, tipped into the turn."""
    x, y, _ = heading.T
    left = v.stack(-y, x, np.zeros_like(x))
    return up + v.scaled(left, np.clip(v.dot(acceleration, left) * amount, -3, 3))


def attitude(heading: Vectors, up: Vectors) -> Quaternions:
    """The body's rotation. A walker's heading is level, so it is tipped onto the slope here."""
    return rotations.from_facing(v.unit(v.across(heading, up), heading), up)


def rotation_of(columns: Mapping[str, Array]) -> Quaternions:
    """The rotation of each actor's object."""
    rotation = rotations.multiply(attitude(columns["heading"], columns[".up"]), columns[".rest"])
    if not columns["orientation"].any():
        return rotation
    return rotations.multiply(rotation, rotations.from_euler(np.radians(columns["orientation"])))
