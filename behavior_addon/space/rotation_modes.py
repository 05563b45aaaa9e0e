"""Blender's rotation modes, to and from quaternions, with no flips from one frame to the next.

A mode is "QUATERNION", "AXIS_ANGLE" (the angle comes first), or an Euler order such as "XYZ".
"""

import numpy as np

from . import rotations
from . import vectors as v
from .arrays import Floats, Quaternions

_TURN = 2 * np.pi


def to_quaternions(values: Floats, mode: str) -> Quaternions:
    """From (n, 3) or (n, 4) channel values."""
    if mode == "QUATERNION":
        return rotations.normalized(
            np.where(values.any(axis=1, keepdims=True), values, rotations.IDENTITY)
        )
    if mode == "AXIS_ANGLE":
        return rotations.about(v.unit(values[:, 1:]), values[:, 0] * values[:, 1:].any(axis=1))
    return rotations.from_euler(values, mode)


def continuous(track: Quaternions, mode: str, previous: Floats) -> Floats:
    """Channel values for (frames, n, 4) rotations, each the nearest to the frame before."""
    convert = {"QUATERNION": _quaternion, "AXIS_ANGLE": _axis_angle}.get(mode, _euler)
    frames = []
    for rotation in track:
        previous = convert(rotation, previous, mode)
        frames.append(previous)
    return np.array(frames)


def _unwound(angle: Floats, near: Floats) -> Floats:
    return angle + _TURN * np.round((near - angle) / _TURN)


def _quaternion(rotation: Quaternions, previous: Floats, _: str) -> Floats:
    return np.where((rotation * previous).sum(axis=1, keepdims=True) < 0, -rotation, rotation)


def _axis_angle(rotation: Quaternions, previous: Floats, _: str) -> Floats:
    axis = v.unit(rotation[:, 1:], v.unit(previous[:, 1:], v.UP))
    angle = 2 * np.arctan2(v.length(rotation[:, 1:]), rotation[:, 0])
    side = np.where(v.dot(axis, previous[:, 1:]) < 0, -1.0, 1.0)
    return np.column_stack([_unwound(angle * side, previous[:, 0]), v.scaled(axis, side)])


def _euler(rotation: Quaternions, previous: Floats, order: str) -> Floats:
    i, j, k = map("XYZ".index, order)
    sign = 1 if (j - i) % 3 == 1 else -1
    m = rotations.to_matrix(rotation)
    sine, cosine = sign * m[:, k, j], m[:, k, k]  # of the first angle, times `level`
    level = np.sqrt(sine * sine + cosine * cosine)
    # In gimbal lock any first angle will do, and the last is worked out to suit it.
    if (locked := level < 1e-6).any():
        sine = np.where(locked, np.sin(previous[:, i]), sine)
        cosine = np.where(locked, np.cos(previous[:, i]), cosine)
    first = np.arctan2(sine, cosine)
    second = np.arctan2(-sign * m[:, k, i], level)
    last = np.arctan2(
        sine * m[:, i, k] - sign * cosine * m[:, i, j],
        cosine * m[:, j, j] - sign * sine * m[:, j, k],
    )
    angles: Floats = np.empty((2, 3, len(m)))
    angles[0, [i, j, k]] = first, second, last
    nearest = _unwound(angles[0], previous.T)
    if np.abs(nearest - previous.T).max(initial=0) < 0.75:  # the other solution is half a turn away
        return nearest.T
    angles[1, [i, j, k]] = first + np.pi, np.pi - second, last + np.pi
    angles = _unwound(angles, previous.T)
    change = np.abs(angles - previous.T).sum(axis=1)
    return np.where(change[0] <= change[1], angles[0], angles[1]).T
