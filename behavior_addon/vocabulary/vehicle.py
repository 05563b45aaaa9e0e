"""Vehicles."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats
from ..space.plan_view import flat
from . import parameters as p
from .aspects import WHEELS
from .context import Actors, Target
from .parameters import Kind
from .registry import action, maths, sensor

BRAKING = p.number("How hard it is willing to brake.", 3, "m/s2", low=0)


@action(
    WHEELS,
    throttle=p.number("From -1, full brakes, to 1, full power.", 0, low=-1, high=1),
    steering=p.number("From -1, full lock to the right, to 1, the left.", 0, low=-1, high=1),
    turning_radius=p.metres("Of the rear axle's middle, at full lock.", p.own("size", 1.2)),
    wheelbase=p.metres("Between the axles. 0 goes by its wheels, or else by its length.", 0),
    power=p.number("The acceleration at full throttle.", p.own("size", 0.7), "m/s2", low=0),
    brakes=p.number("The deceleration at full brakes.", p.own("size", 2), "m/s2", low=0),
)
def drive(
    me: Actors,
    throttle: Floats,
    steering: Floats,
    turning_radius: Floats,
    wheelbase: Floats,
    power: Floats,
    brakes: Floats,
) -> Floats:
    """Move as a car does, forwards and up to `max_speed`.

    The middle of the rear axle never slides sideways. This beats all other motion but hard rules.
    """
    front, rear = me.road.axles.T
    spare = np.where(wheelbase > 0, front - rear - wheelbase, 0) / 2
    lock = 1 / np.maximum(turning_radius, 1e-3 * me["size"])
    push = throttle * np.where(throttle > 0, power, brakes)
    return v.stack(push, steering * lock, lock, front - spare, rear + spare)


@sensor(Kind.NUMBER, target=p.target("Where to go."))
def curvature_to(me: Actors, target: Target) -> Floats:
    """One over the radius of the arc that takes a vehicle to a target; positive to the left.

    Times the turning radius, it is the `steering` of `drive`. A target behind asks for full lock.
    """
    seen = flat(target.position - me.position) * np.exp(-1j * np.angle(flat(me.heading)))
    seen = seen - me.road.axles[:, 1]
    arc = 2 * seen.imag / np.maximum(np.abs(seen) ** 2, v.TINY)
    return np.where(seen.real > 0, arc, np.copysign(10 / me["size"], seen.imag))


@maths(
    Kind.NUMBER,
    distance=p.metres("The room that there is."),
    then=p.speed("The speed to be down to by its end, or that of the vehicle there.", 0),
    braking=BRAKING,
    delay=p.seconds("How long it may take to begin braking.", 0.8),
)
def safe_speed(distance: Floats, then: Floats, braking: Floats, delay: Floats) -> Floats:
    """The highest speed from which a vehicle can slow down in time."""
    result: Floats = np.sqrt((braking * delay) ** 2 + then**2 + 2 * braking * distance)
    return result - braking * delay
