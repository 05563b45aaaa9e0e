"""From simulated poses to what a crowd's points hold, for live play and bakes alike."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Scene

from ...engine.poses import Poses
from ...engine.timeline import Timeline
from ...model.expressions import Text
from ...rigs import stills
from ...space import rotations
from ...space.arrays import Array, Mask
from ..units import metres_per_unit
from .crowd import Crowd
from .library import library_of
from .stills import COLOR

# The attributes of points. `id` is Blender's, by which motion blur knows an instance again.
POSITION, ROTATION, SCALE, POSE, CUT = "position", "turn", "size", "pose", "cut"
SERIAL, LEFT = "id", "left"
BLENDED = (POSITION, ROTATION, SCALE, COLOR)
HIDDEN = -1  # as a pose

Frame = dict[str, Array]  # by attribute


class Frames:
    """One crowd's. `cut` and `blinks` are as in `Channels`."""

    def __init__(
        self, scene: Scene, crowd: Crowd, timeline: Timeline, cut: float, *, blinks: bool
    ) -> None:
        self.crowd, self.cut = crowd, cut
        self._timeline, self._blinks, self._metres = timeline, blinks, metres_per_unit(scene)
        program, population, models = timeline.program, crowd.population, crowd.models
        moves = crowd.first_row is not None
        self._outputs = {
            x for x, rows in program.outputs.items() if moves and rows[crowd.rows].any()
        }
        _, firsts, alike = np.unique(models.variants, return_index=True, return_inverse=True)
        is_mixed = (population.color != population.color[firsts][alike]).any()
        self._tinted = bool("color" in self._outputs or is_mixed)
        expressions = (x for layer in population.stack for _, x in layer.document.expressions())
        texts = {x.value for x in expressions if isinstance(x, Text)}
        self.library = library_of(scene, models, texts, tinted=self._tinted)
        self._groups = []  # of the ensemble: each one's index, its members here, and their places
        for at, group in enumerate(program.cast.ensemble.groups if moves else ()):
            places = group.rows - crowd.rows.start
            if len(members := np.flatnonzero((places >= 0) & (places < crowd.count))):
                self._groups.append((at, group.character, members, places[members]))

    def constants(self) -> Frame:
        """What holds on every frame, unless the frame says otherwise."""
        crowd = self.crowd
        found = {SERIAL: crowd.population.serials, LEFT: ~crowd.drawn, SCALE: crowd.scale}
        return found | ({COLOR: crowd.population.color} if self._tinted else {})

    def at(self, frame: int) -> Frame:
        crowd, rows = self.crowd, self.crowd.rows
        pose = self.library.plain_poses(frame)[crowd.models.variants]
        if crowd.first_row is None:
            start = crowd.population
            return {
                POSITION: start.position[0] / self._metres,
                ROTATION: start.rotation[0],
                POSE: pose,
            }
        poses = self._timeline.poses(frame)
        for at, character, members, places in self._groups:
            variants = crowd.models.variants[places]
            available = np.zeros(len(character.clips), bool)
            available[np.flatnonzero(self.library.steps[variants[0]])] = True
            clips, shares = stills.showing(character, poses.bearings[at], available)
            pose[places] = self.library.poses(variants, clips[members], shares[members])
        pose[~self._shown(poses, frame)] = HIDDEN
        found = {
            POSITION: _single(poses.position[rows] / self._metres),
            ROTATION: _single(poses.rotation[rows]),
            POSE: pose,
        }
        if "scale" in self._outputs:
            found[SCALE] = _single(poses.attributes["scale"][rows] * crowd.scale)
        if "color" in self._outputs:
            found[COLOR] = _single(np.maximum(poses.attributes["color"][rows], 0))
        return found

    def _shown(self, poses: Poses, frame: int) -> Mask:
        rows = self.crowd.rows
        shown: Mask = poses.attributes.get("visible", poses.present)[rows]
        if self._blinks:
            before, after = (self._timeline.poses(frame + x) for x in (-1, 1))
            lasts = before.present[rows] & after.present[rows]
            shown = shown & ~(lasts & (before.jumps[rows] != after.jumps[rows]))
        return shown

    def cuts(self, frame: int) -> Mask:
        """Who did not travel to this frame from the one before: a teleport, a birth or an end."""
        timing, rows = self._timeline.timing, self.crowd.rows
        if self.crowd.first_row is None or not timing.start < frame <= timing.end:
            return np.ones(self.crowd.count, bool)
        before, now = self._timeline.poses(frame - 1), self._timeline.poses(frame)
        result: Mask = (before.jumps[rows] != now.jumps[rows]) | (before.present != now.present)[
            rows
        ]
        return result

    def between(self, time: float) -> Frame:
        """Also between frames, just as a bake's nodes work it out."""
        timing = self._timeline.timing
        time = min(max(time, timing.start), timing.end)
        return interpolated(time, self.cut, self.at, self.cuts)


def nearest_frame(time: float, cut: float) -> int:
    """The frame whose shutter a moment belongs to."""
    return math.floor(time + 1 - cut)


def interpolated(
    time: float, cut: float, at: Callable[[int], Frame], cuts: Callable[[int], Mask]
) -> Frame:
    """Where a cut lies ahead, an actor carries on as it came."""
    frame = nearest_frame(time, cut)
    now, side = at(frame), 1 if time > frame else -1
    if time == frame:
        return now
    ahead, behind = cuts(frame + max(side, 0)), cuts(frame + max(-side, 0))
    share = abs(time - frame) * np.where(ahead, -1.0 * ~behind, 1.0)
    near, far = at(frame + side), at(frame - side)
    for name in now.keys() & set(BLENDED):
        other = np.where(ahead[:, None], far[name], near[name])
        if name == ROTATION:
            now[name] = rotations.blend(now[name], other, share)
        else:
            now[name] = now[name] + (other - now[name]) * share[:, None]
    return now


def _single(values: Array) -> Any:
    """Row by row, as Blender stores them. numpy is faster at filling one component at a time."""
    result = np.empty(values.shape, np.float32)
    for component, part in zip(result.T, values.T, strict=True):
        component[:] = part
    return result
