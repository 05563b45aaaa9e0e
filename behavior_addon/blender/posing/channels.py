"""From simulated poses to the values of objects' properties, for live play and keys alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...engine.compiler import LOOKS, Program
from ...engine.poses import Poses
from ...engine.timeline import Timeline
from ...space import rotation_modes
from ...space.arrays import Array, Floats, Indices, Mask
from .. import animation, data_paths, home, stored_json
from ..characters.limbs import Limbs, Values
from ..properties import has_settings, settings
from ..reading.result import Reading
from .fittings import Fitting, fittings_of
from .mounts import on_frames

CUT_WIDTH = 0.02  # frames; Blender merges keys that are closer than 0.01
_CUTS = {"START": 1 - CUT_WIDTH, "CENTER": 0.5 + CUT_WIDTH / 2, "END": 2 * CUT_WIDTH}
_LONGEST_SHUTTER = 1 - 3 * CUT_WIDTH


@dataclass(frozen=True)
class Channel:
    """One property of some objects, each with the row of the actor that it belongs to."""

    path: str
    objects: list[Object]
    rows: Indices
    source: str  # "position", a rotation mode, or an attribute
    lead: float = 0.0  # frames by which a change of visibility comes early
    fitting: Fitting | None = None  # gives the values of a wheel or lamp

    @property
    def is_rotation(self) -> bool:
        return self.path.startswith("rotation")


@dataclass(frozen=True)
class Cuts:
    """Teleports in a run of frames. Each falls after `frames`, while the shutter is closed."""

    frames: Indices  # counted from the run's start
    rows: Indices
    leaving: Floats  # the `location` just before the cut
    arriving: Floats  # and just after


@dataclass(frozen=True)
class Passage:
    """A run of frames: for each channel, (frames, objects, components) values."""

    frames: range
    values: list[Array]
    cuts: Cuts
    present: Mask  # (frames, actors)
    limbs: list[Values]


class Channels:
    """The properties that a program writes in a scene. Rows count only actors with objects."""

    def __init__(self, scene: Scene, reading: Reading, program: Program) -> None:
        self._reading, render = reading, scene.render
        self.cut = _CUTS[render.motion_blur_position]
        # A shutter that never closes leaves no moment for a cut, so the actor is hidden round it.
        always_open = render.use_motion_blur and render.motion_blur_shutter > _LONGEST_SHUTTER
        self.blinks = always_open and bool(program.teleports.any())
        # An actor that appears is there as the shutter opens, or it would be blurred only in part.
        self._lead = 1 - self.cut if render.use_motion_blur and not always_open else 0.0
        self.channels: list[Channel] = []
        self.limbs = Limbs(reading, program)
        self.created = program.cast.created[reading.object_rows]
        self.handed_over = _handed_over(reading, program)
        if reading.mounts is None:
            return
        modes, rows = np.array(reading.mounts.modes), reading.object_rows
        outputs = {name: actors[rows] for name, actors in program.outputs.items()}
        self._add("location", np.ones(len(modes), bool), "position")
        for mode in dict.fromkeys(reading.mounts.modes):
            self._add(data_paths.path_of_mode(mode), modes == mode, mode)
        nobody = np.zeros(len(modes), bool)
        hidden = outputs.get("visible", nobody)
        self._add("scale", outputs.get("scale", nobody), "scale")
        self._add("color", outputs.get("color", nobody), "color", with_parts=True)
        self._add("hide_viewport", hidden, "visible", with_parts=True)
        blinking = program.teleports[rows] & self.blinks
        self._add("hide_render", hidden | blinking, "visible", with_parts=True)
        for name in (name for name in outputs if name not in (*LOOKS, "lamp")):
            self._add(f'["{name}"]', outputs[name], name)
        for each in fittings_of(reading, program):
            self.channels.append(Channel(each.path, each.objects, each.rows, each.mode, 0, each))

    def _add(self, path: str, actors: Array, source: str, *, with_parts: bool = False) -> None:
        """Children inherit neither colour nor visibility, so an actor's parts get them too."""
        pairs = []
        for row in np.flatnonzero(actors).tolist():
            root = self._reading.objects[row]
            parts = self._reading.family.below(root) if with_parts else []
            pairs += [(obj, row) for obj in (root, *parts)]
        if pairs:
            objects, rows = zip(*pairs, strict=True)
            lead = self._lead if source == "visible" else 0.0
            self.channels.append(Channel(path, list(objects), np.array(rows), source, lead))

    def paths(self) -> dict[Object, list[str]]:
        found: dict[Object, list[str]] = {}
        for channel in self.channels:
            for obj in channel.objects:
                found.setdefault(obj, []).append(channel.path)
        for sheet in self.limbs.sheets:
            for block in sheet.blocks:
                found.setdefault(block, []).extend(sheet.kept_paths)
        return {obj: paths for obj, paths in found.items() if obj not in self.handed_over}

    def starts(self) -> list[Array | None]:
        """The user's own values, for the channels that carry on from them or build on them."""
        return [
            np.array([_own_value(obj, channel.path) for obj in channel.objects])
            if channel.is_rotation or channel.path in ("color", *data_paths.HIDING_PATHS)
            else None
            for channel in self.channels
        ]

    def frames_needed(self, frames: range) -> range:
        """The frames whose poses go into a passage."""
        return range(frames.start - self.blinks, frames.stop + self.blinks)

    def own(self, poses: Poses) -> Poses:
        """Only what a passage needs, which is nothing of the instances."""
        rows = self._reading.object_rows
        if len(rows) == len(poses.present):
            return poses
        return Poses(
            poses.position[rows],
            poses.rotation[rows],
            poses.velocity[rows],
            poses.jumps[rows],
            {name: x[rows] for name, x in poses.attributes.items()},
            poses.present[rows],
            script=None,
            states=(),
            relations=(),
            signals=(),
            places=(),
            bearings=self.limbs.own(poses.bearings),
        )

    def passage(
        self,
        timeline: Timeline,
        frames: range,
        before: list[Array | None],
        known: Mapping[int, Poses] | None = None,
    ) -> Passage:
        """The values on some frames. Rotations carry on smoothly from those in `before`.

        A caller that has the poses passes their `own` as `known`, since the timeline may
        have let them go.
        """
        known = known or {x: self.own(timeline.poses(x)) for x in self.frames_needed(frames)}
        poses = [known[frame] for frame in frames]
        indices = np.array([timeline.clamp(frame) for frame in frames]) - timeline.timing.start
        mounts = self._reading.mounts
        present = np.array([each.present for each in poses])
        if mounts is None:
            nobody = np.zeros(0, np.intp)
            return Passage(frames, [], Cuts(nobody, nobody, *np.zeros((2, 0, 3))), present, [])
        position = _from_birth(_stacked([each.position for each in poses]), present)
        rotation = _from_birth(_stacked([each.rotation for each in poses]), present)
        rotation = mounts.to_rotation(rotation, indices)
        values: list[Array] = []
        value: Array
        for channel, start in zip(self.channels, before, strict=True):
            if channel.fitting is not None:
                value = _fitted(channel.fitting, poses, start)
            elif channel.path == "location":
                value = mounts.to_location(position, indices)
            elif channel.is_rotation:
                assert start is not None
                own = (
                    rotation
                    if len(channel.rows) == rotation.shape[1]
                    else rotation[:, channel.rows]
                )
                value = rotation_modes.continuous(own, channel.source, start)
            elif channel.source == "visible":
                value = (self._hidden(known, frames, channel) | start)[..., None]
            else:
                value = np.array([each.attributes[channel.source][channel.rows] for each in poses])
                value = value.reshape(len(poses), len(channel.rows), -1)
                value = _from_birth(value, present[:, channel.rows])
                if channel.path == "scale":
                    value = value * on_frames(mounts.scale, indices)[:, channel.rows]
                elif channel.path == "color" and start is not None:
                    alpha = np.broadcast_to(start[:, 3:], (*value.shape[:2], 1))
                    value = np.concatenate([np.maximum(value, 0), alpha], axis=2)
            values.append(value)
        cuts = self._cuts(poses, position, indices, timeline.timing.fps)
        return Passage(frames, values, cuts, present, self.limbs.values(poses))

    def _hidden(self, poses: Mapping[int, Poses], frames: range, channel: Channel) -> Array:
        hidden = np.zeros((len(frames), len(channel.rows)), bool)
        for at, frame in enumerate(frames):
            if (visible := poses[frame].attributes.get("visible")) is not None:
                hidden[at] = ~visible[channel.rows]
            if self.blinks and channel.path == "hide_render":
                jumps = poses[frame - 1].jumps != poses[frame + 1].jumps
                hidden[at] |= jumps[channel.rows]
        return hidden

    def _cuts(self, poses: list[Poses], position: Floats, indices: Indices, fps: float) -> Cuts:
        frames, rows = np.nonzero(np.diff([each.jumps for each in poses], axis=0))
        if not len(rows) or self._reading.mounts is None:
            return Cuts(frames, rows, np.zeros((0, 3)), np.zeros((0, 3)))
        step = np.array([each.velocity for each in poses]) / fps
        leaving = self._reading.mounts.to_location(
            position + step * (self.cut - CUT_WIDTH), indices
        )
        arriving = self._reading.mounts.to_location(position - step * (1 - self.cut), indices)
        return Cuts(frames, rows, leaving[frames, rows], arriving[frames + 1, rows])


def _handed_over(reading: Reading, program: Program) -> set[Any]:
    """The actors that are the animator's, with all their parts. Nothing is written to them."""
    if (mask := program.direction.handed_over) is None:
        return set()
    actors = (reading.objects[x] for x in np.flatnonzero(mask[reading.object_rows]))
    wholes = (x for actor in actors for x in (actor, *reading.family.below(actor)))
    return set(animation.with_shape_keys(wholes))


def _fitted(fitting: Fitting, poses: list[Poses], start: Array | None) -> Array:
    tracks = ([x.attributes[name][fitting.rows] for x in poses] for name in fitting.attributes)
    value = fitting.values(*map(np.array, tracks))
    return value if start is None else rotation_modes.continuous(value, fitting.mode, start)


def _own_value(obj: Object, path: str) -> Any:
    """A created object is hidden by us, and not by the user."""
    if path in data_paths.HIDING_PATHS and has_settings(obj) and settings(obj).when_present:
        shape = dict.fromkeys(data_paths.HIDING_PATHS, bool)
        return stored_json.read(obj, "its visibility", settings(obj).when_present, shape)[path]
    return home.values(obj, [path])[path]


def _from_birth(values: Array, present: Mask) -> Array:
    """Give actors their first values before they appear, so that nothing blurs on the way in."""
    if not (births := present.argmax(axis=0)).any():
        return values
    frames = np.maximum(np.arange(len(values))[:, None], births)
    return np.asarray(values[frames, np.arange(len(births))])


def _stacked(frames: list[Array]) -> Array:
    """(frames, actors, components), with each component contiguous, as the maths likes it."""
    return np.stack([frame.T for frame in frames], axis=1).transpose(1, 2, 0)
