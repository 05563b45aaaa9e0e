"""Pose a skeleton over a whole clip at once, by turning bones and by reaching for places.

Angles are in degrees, about the puppet's axes as they are at rest. Pitch tips the top forwards,
roll tips it to the left, and yaw turns the front to the left.
"""

import numpy as np

from ...rigs.skeleton import LOCATION, ROTATION, SCALE, Recording, Skeleton
from ...space import rotations
from ...space.arrays import Floats, Vectors
from ...space.vectors import across, cross, dot, length, scaled, unit

Amount = Floats | float  # one for each sample, or one for all
_RATE = 60  # samples a second
_FULL_REACH = 0.999  # of a limb's length, so that its middle joint always has a side


def turning(pitch: Amount = 0.0, roll: Amount = 0.0, yaw: Amount = 0.0) -> Floats:
    """(..., 3, 3) matrices that pitch, then roll, then yaw."""
    angles = np.stack(np.broadcast_arrays(pitch, roll, yaw), axis=-1)
    return rotations.to_matrix(rotations.from_euler(np.radians(angles)))


def turned(matrices: Floats, vectors: Vectors) -> Vectors:
    result: Vectors = (matrices @ vectors[..., None])[..., 0]
    return result


class Poser:
    """A clip in the making. Pose a body from the top down, since reaching depends on parents."""

    def __init__(self, skeleton: Skeleton, seconds: float) -> None:
        self._skeleton, self._seconds = skeleton, seconds
        self._rest = skeleton.placed(skeleton.neutral)
        count = round(seconds * _RATE) + 1
        self.phase: Floats = np.linspace(0, 1, count)
        self.time: Floats = self.phase * seconds
        self._turns = np.tile(np.eye(3), (len(skeleton.names), count, 1, 1))
        self._scales = np.ones((len(skeleton.names), count))
        self._shift = np.zeros((count, 3))

    def rest(self, bone: str) -> Vectors:
        """Where a bone starts at rest."""
        result: Vectors = self._rest[self._joint(bone), :3, 3]
        return result

    def rest_tip(self, bone: str) -> Vectors:
        joint = self._joint(bone)
        return self.rest(bone) + turned(self._rest[joint, :3, :3], self._skeleton.tips[joint])

    def place(self, bone: str) -> Vectors:
        """Where a bone starts, as posed so far."""
        return self._placed(self._joint(bone))[1]

    def move(self, left: Amount = 0.0, ahead: Amount = 0.0, up: Amount = 0.0) -> None:
        """Shift the whole body."""
        self._shift += np.stack(np.broadcast_arrays(left, -ahead, up), axis=-1)

    def turn(self, bone: str, pitch: Amount = 0.0, roll: Amount = 0.0, yaw: Amount = 0.0) -> None:
        """Turn a bone further. One on the right does the mirror image of what is asked."""
        joint, sign = self._joint(bone), -1.0 if bone.endswith(".R") else 1.0
        self._turns[joint] = turning(pitch, sign * roll, sign * yaw) @ self._turns[joint]

    def shrink(self, bone: str, scale: Amount) -> None:
        """Scale a bone and all below it. Reaching takes no account of this."""
        self._scales[self._joint(bone)] = scale

    def orient(self, bone: str, turn: Floats) -> None:
        """Give a bone this turn from rest, whatever its parents do."""
        joint = self._joint(bone)
        above, _ = self._placed(int(self._skeleton.parents[joint]))
        self._turns[joint] = above.swapaxes(-1, -2) @ turn

    def reach(self, upper: str, lower: str, end: str, target: Vectors, towards: Vectors) -> None:
        """Bend two bones so that `end` starts at a target, with their joint pointing `towards`.

        Bones between `lower` and `end` keep their bends.
        """
        start = self.place(upper)
        now, middle = self._placed(self._joint(lower))
        first = np.broadcast_to(self.rest(lower) - self.rest(upper), start.shape)
        second = turned(now.swapaxes(-1, -2), self.place(end) - middle)
        a, b, line = length(first), length(second), unit(target - start)
        span = np.minimum(length(target - start), _FULL_REACH * (a + b))
        along = (a * a - b * b + span * span) / (2 * span)
        side = unit(across(towards, line))
        bend = scaled(line, along) + scaled(side, np.sqrt(np.maximum(a * a - along * along, 0)))
        hinge = cross(side, line)
        rest_hinge = cross(first, self.rest_tip(lower) - self.rest(lower))
        for bone, was, wanted in ((upper, first, bend), (lower, second, scaled(line, span) - bend)):
            self.orient(bone, _frame(wanted, hinge) @ _frame(was, rest_hinge).swapaxes(-1, -2))

    def recording(self, name: str, *, travels: bool = False) -> Recording:
        """The clip, which ends in exactly the pose that it starts in, if perhaps elsewhere."""
        axes = self._rest[:, None, :3, :3]
        own = (axes.swapaxes(-1, -2) @ self._turns @ axes).swapaxes(0, 1)
        turns = rotations.from_axes(*rotations.split(own))
        poses = np.tile(self._skeleton.neutral, (len(self.time), 1, 1))
        poses[..., ROTATION] = turns * np.where(turns[..., :1] < 0, -1, 1)
        poses[..., SCALE] = self._scales.T[..., None]
        poses[-1] = poses[0]
        poses[:, 0, LOCATION] = self._shift @ self._rest[0, :3, :3]
        if not travels:
            poses[-1] = poses[0]
        # Rounding leaves a bone that was never turned exactly at rest.
        poses = poses.round(12) + 0.0
        poses.flags.writeable = False
        return Recording(name, self._seconds, poses)

    def _joint(self, bone: str) -> int:
        return self._skeleton.names.index(bone)

    def _placed(self, joint: int) -> tuple[Floats, Vectors]:
        """A joint's turn from rest, and its place."""
        turn: Floats = np.eye(3)
        place: Vectors = self._shift
        before: Vectors = np.zeros(3)
        for each in self._skeleton.line_to(joint):
            head = self._rest[each, :3, 3]
            place = place + turned(turn, head - before)
            turn, before = turn @ self._turns[each], head
        return turn, place


def _frame(direction: Vectors, hinge: Vectors) -> Floats:
    y = unit(direction)
    x = unit(hinge - scaled(y, dot(hinge, y)))
    return np.stack([x, y, cross(x, y)], axis=-1)
