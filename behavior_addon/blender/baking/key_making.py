"""Turn a passage into keys, with only those that are needed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...space.arrays import Array, Floats, Mask, least_per_owner
from .. import data_paths
from ..characters.limbs import Sheet, Values
from ..keys import CONSTANT, LINEAR, Keys, is_pose
from ..posing.channels import CUT_WIDTH, Channel, Passage

# How much of a tolerance one component may use, so that all of them together stay within it.
_SHARES = {
    "location": 3**-0.5,
    "rotation_euler": 1 / 3,
    "rotation_quaternion": 1 / 4,
    "rotation_axis_angle": 1 / 5,
}
_OTHER_TOLERANCE = 1e-3
_STILL = 2e-6  # rounding in single precision


@dataclass(frozen=True)
class Tolerance:
    """How far reduced keys may stray: `distance` in each object's own units, `angle` in radians."""

    distance: Floats  # one for each actor
    angle: float


class KeyMaker:
    """Gives each object's keys for one channel of a passage."""

    def __init__(
        self,
        channel: Channel,
        values: Array,
        passage: Passage,
        cut: float,
        tolerance: Tolerance | None,
    ) -> None:
        self._channel, self._cuts, self._cut = channel, passage.cuts, cut
        self.stepped = values.dtype == bool
        self._curves = np.ascontiguousarray(values.transpose(1, 2, 0), np.float32)
        self._frames = np.array(passage.frames, np.float32)
        self._frames[1:] -= channel.lead
        self._codes = np.full(len(self._frames), CONSTANT if self.stepped else LINEAR, np.int32)
        self._kept: Mask | None = None
        if self.stepped:
            self._kept = np.diff(self._curves, prepend=-1) != 0
        elif tolerance is not None:
            self._kept = self._reduced(tolerance)
        elif not is_pose(channel.path):
            changes = np.diff(self._curves, prepend=np.nan, append=np.nan) != 0
            self._kept = changes[..., :-1] | changes[..., 1:]
        elif not passage.present.all():
            needed = _while_present(passage.present[:, channel.rows])
            self._kept = np.broadcast_to(needed.T[:, None], self._curves.shape)

    def _reduced(self, tolerance: Tolerance) -> Mask:
        channel, kept = self._channel, np.zeros(self._curves.shape, bool)
        allowed = np.full(len(channel.rows), _OTHER_TOLERANCE)
        if channel.path == "location":
            allowed = tolerance.distance[channel.rows]
            kept[self._cuts.rows, :, self._cuts.frames] = True
            kept[self._cuts.rows, :, self._cuts.frames + 1] = True
        elif channel.is_rotation:
            allowed[:] = tolerance.angle
        limits = np.broadcast_to(allowed[:, None, None] * _SHARES.get(channel.path, 1), kept.shape)
        kept[..., [0, -1]] = True
        return _within(self._curves.ravel(), kept.ravel(), limits.ravel()).reshape(kept.shape)

    def keys(self, at: int) -> Iterator[Keys]:
        """The curves of the channel's object at this position."""
        path, cuts = self._channel.path, self._cuts
        own_cuts = np.flatnonzero(cuts.rows == at) if path == "location" and len(cuts.rows) else ()
        curves = np.empty((*self._curves[at].shape, 2), np.float32)
        curves[..., 0], curves[..., 1] = self._frames, self._curves[at]
        for index, points in enumerate(curves):
            if self._kept is not None:
                points = points[self._kept[at, index]]
            codes = self._codes[: len(points)]
            if len(own_cuts):
                moments = self._frames[cuts.frames[own_cuts]] + self._cut
                leaving = np.column_stack([moments - CUT_WIDTH, cuts.leaving[own_cuts, index]])
                arriving = np.column_stack([moments, cuts.arriving[own_cuts, index]])
                points = np.concatenate([points, leaving, arriving]).astype(np.float32)
                codes = np.concatenate([codes, np.repeat([CONSTANT, LINEAR], len(moments))])
                order = points[:, 0].argsort(kind="stable")
                points, codes = points[order], codes[order].astype(np.int32)
            yield Keys(path, index, points, codes)


class LimbKeyMaker:
    """Gives the keys of each block of a sheet. Channels that never change get none."""

    def __init__(
        self, sheet: Sheet, values: Values, passage: Passage, tolerance: Tolerance | None
    ) -> None:
        self.sheet, self._values, self._passage, self._tolerance = sheet, values, passage, tolerance
        self._frames = np.array(passage.frames, np.float32)

    def still(self, at: int) -> dict[str, Any]:
        """The values on the first frame, by the paths that `home` knows."""
        sheet, found = self.sheet, {}
        for path in sheet.kept_paths:
            if path == data_paths.POSE:
                count = len(sheet.bones)
                own = {
                    k: x[0, at, :count].ravel().tolist()
                    for k, x in self._values.items()
                    if k in data_paths.TRANSFORM_PATHS
                }
                found[path] = own | {"bones": [joint.bone for joint in sheet.bones.values()]}
            else:
                name, column = sheet.columns[path]
                found[path] = self._values[name][0, at, column].squeeze().tolist()
        return found

    def keys(self, at: int, *, every: bool = False, single: bool = False) -> Iterator[Keys]:
        """With `every`, unchanging channels are keyed like the others; with `single`, once."""
        places = [
            (path, self._values[name][:, at, x]) for path, (name, x) in self.sheet.columns.items()
        ]
        labels = [(path, index) for path, track in places for index in range(track.shape[1])]
        curves = np.ascontiguousarray(np.hstack([track for _, track in places]).T)
        needed = _while_present(self._passage.present[:, self.sheet.rows[at]])
        alive = curves if needed.all() else curves[:, needed]
        moves = np.ptp(alive, axis=1) > _STILL * np.maximum(np.abs(curves[:, 0]), 1)
        kept = np.tile(needed, (len(curves), 1))
        if self._tolerance is not None:
            # Errors add up along a limb, and locations have other units at each joint.
            angle, spans = self._tolerance.angle / 4, np.ptp(curves, axis=1)
            limits = [
                angle / 4 if ".rotation" in f".{x}" else angle * span
                for (x, _), span in zip(labels, spans, strict=True)
            ]
            kept[:, 1:-1] = False
            kept = _within(
                curves.ravel(), kept.ravel(), np.repeat(limits, len(needed)) + _STILL
            ).reshape(kept.shape)
        if not every:
            kept[~moves, 1:] = False
        codes = np.full(len(needed), LINEAR, np.int32)
        rows = np.flatnonzero(moves | every | single)
        table = np.empty((len(rows), len(needed), 2), np.float32)
        table[..., 0], table[..., 1] = self._frames, curves[rows]
        complete = np.asarray(kept[rows].all(axis=1))
        for row, whole, is_whole in zip(rows.tolist(), table, complete, strict=True):
            points, (path, index) = whole if is_whole else whole[kept[row]], labels[row]
            yield Keys(path, index, points, codes[: len(points)])


def _while_present(present: Mask) -> Mask:
    """The (frames, actors) that need a pose: an actor's life, where that ends, and both ends."""
    needed = present.copy()
    needed[1:] |= present[:-1]
    needed[[0, -1]] = True
    return needed


def _within(values: Floats, kept: Mask, limits: Floats) -> Mask:
    """Douglas and Peucker's method, on all curves at once: keep each span's worst key; repeat."""
    while True:
        anchors = np.flatnonzero(kept)
        excess = (
            np.abs(values - np.interp(np.arange(len(values)), anchors, values[anchors])) - limits
        )
        strays = np.flatnonzero((excess > 0) & ~kept)
        if not len(strays):
            return kept
        kept[strays[least_per_owner(anchors.searchsorted(strays), -excess[strays])]] = True
