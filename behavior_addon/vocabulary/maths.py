"""Maths and chance."""

import numpy as np

from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Floats, Mask, Vectors
from . import parameters as p
from .context import Actors
from .parameters import Kind, Parameter
from .registry import maths, sensor

STREAM = p.number("Any number but 0 names these draws, wherever the line is moved to.", 0)
_VALUE, _OTHER = p.amount("The value."), p.amount("The other value.")
_ANGLE = p.number("The angle.", unit="deg")
_VECTOR, _SECOND = p.vector("The vector."), p.vector("The other vector.")


@sensor(Kind.AMOUNT, low=p.amount("The least.", 0), high=p.amount("The most.", 1), stream=STREAM)
def random(me: Actors, low: Array, high: Array, stream: Floats) -> Array:
    """A seeded random value: drawn once per actor in a class, and once per tick in a behavior."""
    keys = me.keys(stream)
    if low.ndim == 1:
        share = chance.uniform(keys, 0)
    else:
        share = v.stack(*(chance.uniform(keys, axis) for axis in range(3)))
    result: Array = low + (high - low) * share
    return result


@sensor(Kind.VECTOR, stream=STREAM)
def random_direction(me: Actors, stream: Floats) -> Vectors:
    """A seeded unit vector, drawn as `random` is, with no way likelier than another."""
    return chance.direction(me.keys(stream))


@sensor(Kind.NUMBER, rate=p.number("New values a second.", 1, "Hz", low=0), stream=STREAM)
def noise(me: Actors, rate: Floats, stream: Floats) -> Floats:
    """A value that drifts smoothly between -1 and 1, in its own way for each actor."""
    return chance.noise(me.keys(stream, lasting=True), me.time * rate)


@maths(Kind.TRUTH, value=Parameter(Kind.ANYTHING, "The value, slot or sensor to ask about."))
def present(value: Mask) -> Mask:
    """Whether a value is there: false for an empty slot, or for a ray that hit nothing."""
    return value


@maths(Kind.AMOUNT, value=_VALUE)
def abs_(value: Array) -> Array:
    """The value without its sign."""
    return np.abs(value)


@maths(Kind.AMOUNT, value=_VALUE)
def floor(value: Array) -> Array:
    """The whole number at or below the value."""
    return np.floor(value)


@maths(Kind.AMOUNT, value=_VALUE)
def sqrt(value: Array) -> Array:
    """The square root."""
    return np.sqrt(value)


@maths(Kind.AMOUNT, value=_VALUE, other=_OTHER)
def min_(value: Array, other: Array) -> Array:
    """The lesser of two."""
    return np.minimum(value, other)


@maths(Kind.AMOUNT, value=_VALUE, other=_OTHER)
def max_(value: Array, other: Array) -> Array:
    """The greater of two."""
    return np.maximum(value, other)


@maths(Kind.AMOUNT, value=_VALUE, low=p.amount("The least.", 0), high=p.amount("The most.", 1))
def clamp(value: Array, low: Array, high: Array) -> Array:
    """The value, kept between two bounds."""
    result: Array = np.minimum(np.maximum(value, low), high)
    return result


@maths(Kind.AMOUNT, value=_VALUE, other=_OTHER, share=p.amount("0 gives the first, 1 the other."))
def mix(value: Array, other: Array, share: Array) -> Array:
    """A blend of two values."""
    result: Array = value * (1 - share) + other * share
    return result


@maths(Kind.NUMBER, angle=_ANGLE)
def sin(angle: Floats) -> Floats:
    """The sine of an angle in degrees."""
    result: Floats = np.sin(np.radians(angle))
    return result


@maths(Kind.NUMBER, angle=_ANGLE)
def cos(angle: Floats) -> Floats:
    """The cosine of an angle in degrees."""
    result: Floats = np.cos(np.radians(angle))
    return result


@maths(Kind.NUMBER, vector=_VECTOR)
def length(vector: Vectors) -> Floats:
    """A vector's length."""
    return v.length(vector)


@maths(Kind.VECTOR, vector=_VECTOR)
def unit(vector: Vectors) -> Vectors:
    """A vector's direction, at length 1. Zero stays zero."""
    return v.unit(vector)


@maths(Kind.NUMBER, vector=_VECTOR, other=_SECOND)
def dot(vector: Vectors, other: Vectors) -> Floats:
    """The dot product."""
    return v.dot(vector, other)


@maths(Kind.VECTOR, vector=_VECTOR, other=_SECOND)
def cross(vector: Vectors, other: Vectors) -> Vectors:
    """The cross product."""
    return v.cross(vector, other)


@maths(
    Kind.VECTOR,
    vector=_VECTOR,
    normal=p.vector("The unit normal of what it meets."),
    bounce=p.number("The share of the motion into the surface that comes back.", 1, low=0),
)
def reflect(vector: Vectors, normal: Vectors, bounce: Floats) -> Vectors:
    """A velocity after a bounce. One that already leaves the surface is unchanged."""
    return vector - v.scaled(normal, (1 + bounce) * np.minimum(v.dot(vector, normal), 0))


@maths(Kind.NUMBER, vector=_VECTOR, other=_SECOND)
def angle_between(vector: Vectors, other: Vectors) -> Floats:
    """The angle between two vectors, in degrees."""
    result: Floats = np.degrees(np.arctan2(v.length(v.cross(vector, other)), v.dot(vector, other)))
    return result


@maths(Kind.VECTOR, **{name: p.number("From 0 to 1.", low=0) for name in ("red", "green", "blue")})
def rgb(red: Floats, green: Floats, blue: Floats) -> Vectors:
    """A linear colour. As a parameter's default, it shows a colour picker."""
    return v.stack(red, green, blue)
