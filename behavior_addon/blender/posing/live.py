"""Show a simulated frame on the scene's objects."""

import math

import numpy as np
from bpy.types import Object

from ...engine.timeline import Timeline
from ...space.arrays import Array
from .. import animation, data_paths, home
from ..instances.preview import Preview
from ..properties import settings
from .channels import CUT_WIDTH, Channels, Passage


class Live:
    """Writes poses to the objects and crowds that do not play a bake."""

    def __init__(self, channels: Channels, timeline: Timeline, preview: Preview) -> None:
        self._channels, self._timeline, self.preview = channels, timeline, preview
        self._starts = channels.starts()
        self._paths = {
            x: paths for x, paths in channels.paths().items() if not animation.plays_bake(x)
        }
        self._targets = [
            [(at, obj) for at, obj in enumerate(channel.objects) if obj in self._paths]
            for channel in channels.channels
        ]
        self._movable = [
            x for x in self._paths if isinstance(x, Object) and not settings(x).when_present
        ]
        self._hideable = [
            (index, at, obj, channel.path)
            for index, channel in enumerate(channels.channels)
            for at, obj in (self._targets[index] if channel.source == "visible" else ())
            if any(x and x.animation_data for x in (obj, animation.shape_keys_of(obj)))
        ]
        self._was_first_frame: bool | None = None
        self._last: Passage | None = None

    @property
    def objects(self) -> list[Object]:
        return [*self._paths, *self.preview.holders]

    def reveal(self, frame: float) -> bool:
        """Unhide the animated objects that a frame shows. True if there were any.

        Blender plays no keys on a hidden object, so this has to come before it evaluates the frame.
        """
        hidden = [x for x in self._hideable if getattr(x[2], x[3])]
        if not hidden:
            return False
        frame, passage = self._passage(frame)
        found = False
        for index, at, obj, path in hidden:
            is_next = frame % 1 >= 1 - self._channels.channels[index].lead
            if not passage.values[index][int(is_next), at, 0]:
                data_paths.write(obj, path, value=False)
                found = True
        return found

    def _passage(self, frame: float) -> tuple[float, Passage]:
        """The nearest simulated frame and its values, with the objects ready to be written to."""
        timing = self._timeline.timing
        frame = min(max(frame, timing.start), timing.end)
        frames = range(math.floor(frame), math.ceil(frame) + 1)
        if self._last is None or self._last.frames != frames:
            self._last = self._channels.passage(self._timeline, frames, self._starts)
        for obj, paths in self._paths.items():
            # A bake that came and went since the last frame gave the user's values back.
            if self._was_first_frame is None or not settings(obj).home:
                home.keep(obj, paths)
        return frame, self._last

    def show(self, frame: float) -> None:
        """Between frames, give what the baked curves would, so that motion blur is the same."""
        self.preview.show(frame)
        if not self._paths:
            return
        frame, passage = self._passage(frame)
        whole = math.floor(frame)
        posed = passage.present.any(axis=0) | ~self._channels.created
        for channel, values, targets in zip(
            self._channels.channels, passage.values, self._targets, strict=True
        ):
            now = values[0]
            if len(values) > 1 and values.dtype != bool:
                now = now + (values[1] - now) * (frame - whole)
                if channel.path == "location":
                    now[passage.cuts.rows] = self._across_cuts(passage, values, frame - whole)
            elif frame - whole >= 1 - channel.lead:
                now = values[1]
            plain = (now if now.shape[1] > 1 else now[:, 0]).tolist()
            wanted = (posed[channel.rows] | (channel.source == "visible")).tolist()
            data_paths.write_all(
                channel.path, {obj: plain[at] for at, obj in targets if wanted[at]}
            )
        self._channels.limbs.show(passage.limbs, frame - whole, self._paths)
        first_frame = frame == self._timeline.timing.start
        if first_frame or self._was_first_frame is not False:
            for obj in self._movable:
                home.note_shown(obj, first_frame=first_frame)
        self._was_first_frame = first_frame

    def _across_cuts(self, passage: Passage, location: Array, share: float) -> Array:
        cuts, cut = passage.cuts, self._channels.cut
        if share < cut:
            start, end = location[0, cuts.rows], cuts.leaving
            share = min(share / (cut - CUT_WIDTH), 1)
        else:
            start, end = cuts.arriving, location[1, cuts.rows]
            share = (share - cut) / (1 - cut)
        return np.asarray(start + (end - start) * share)
