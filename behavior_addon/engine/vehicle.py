"""A body on wheels: the bicycle model, integrated along exact arcs."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats
from ..space.plan_view import flat
from ..vocabulary.context import Maybe

_LOCK_TIME = 0.3  # seconds to turn the wheels from straight ahead to full lock


def drive(columns: dict[str, Array], wheels: Maybe, top: Floats, dt: Floats | float) -> None:
    """Write `next` for the actors that drive. The point that never slides is the rear axle's."""
    push, wanted, lock, front, rear = wheels.data.T
    assert wheels.present is not None
    base = np.maximum(front - rear, v.TINY)
    bend = np.tan(np.radians(columns["steering_angle"])) / base
    most = lock * dt / _LOCK_TIME
    bend += np.minimum(np.maximum(wanted - bend, -most), most)

    heading = np.exp(1j * np.angle(flat(columns["heading"])))
    before = np.maximum((flat(columns["velocity"]) * heading.conj()).real, 0)
    # Over its top speed, a vehicle has no power but is not stopped short.
    speed = np.minimum(np.maximum(before + push * dt, 0), np.maximum(top, before))
    way = (before + speed) / 2 * dt
    turn = way * bend
    chord = way * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)
    step = heading * (chord + rear * (1 - np.exp(1j * turn)))
    heading = heading * np.exp(1j * turn)
    velocity = heading * speed * (1 - 1j * rear * bend)

    level = np.zeros(len(step))
    changes = {
        "next.position": columns["position"] + v.stack(step.real, step.imag, level),
        "next.velocity": v.stack(velocity.real, velocity.imag, level),
        "next.heading": v.stack(heading.real, heading.imag, level),
        "steering_angle": np.degrees(np.arctan(bend * base)),
        "odometer": columns["odometer"] + way,
    }
    for name, value in changes.items():
        columns[name] = np.where(wheels.present, value.T, columns[name].T).T
