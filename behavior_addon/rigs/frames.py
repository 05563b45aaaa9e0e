"""Where bodies are in the world."""

from dataclasses import dataclass

import numpy as np

from ..space.arrays import Floats


@dataclass(frozen=True)
class Frame:
    """Points and directions are (n, any, 3)."""

    position: Floats
    axes: Floats  # (n, 3, 3), from body space
    inverse: Floats
    scale: Floats
    hand: Floats  # -1 for a mirrored body
    yaw: Floats

    def along_world(self, directions: Floats) -> Floats:
        result: Floats = directions @ self.axes.transpose(0, 2, 1)
        return result

    def along_body(self, directions: Floats) -> Floats:
        result: Floats = directions @ self.inverse.transpose(0, 2, 1)
        return result

    def to_world(self, points: Floats) -> Floats:
        return self.along_world(points) + self.position[:, None]

    def to_body(self, points: Floats) -> Floats:
        return self.along_body(points - self.position[:, None])


def wrapped(angle: Floats) -> Floats:
    return (angle + np.pi) % (2 * np.pi) - np.pi
