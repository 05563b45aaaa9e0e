"""Write a crowd's frames into meshes as they are simulated, and read them back."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..properties import settings
from . import holders, player, points
from .crowd import Crowd
from .frames import CUT, LEFT, POSE, POSITION, ROTATION, SCALE, Frame, Frames, nearest_frame

# Geometry Nodes does its sums in single precision, which holds whole numbers only up to 2^24.
MOST_POINTS = 2**23
_OVERLAP = 2  # frames, since a moment needs those on either side of its own


class ReelDraft:
    """One crowd's bake in the making, which nothing plays yet."""

    def __init__(self, frames: Frames, span: range) -> None:
        self.frames, self._span = frames, span
        self._chunk_frames = min(max(MOST_POINTS // frames.crowd.count - _OVERLAP, 1), len(span))
        self._pending: list[Frame] = []
        self._chunks: list[Object] = []
        self._varying: list[str] = []
        self._name = f"{frames.crowd.population.name} Bake"

    def add(self, frame: int) -> None:
        """Call for each frame of the span, in order."""
        now, nowhere = self.frames.at(frame), np.ones(self.frames.crowd.count, bool)
        is_first, self._varying = frame == self._span[0], list(now)
        if is_first:
            self._append(now | {CUT: nowhere})
        self._append(now | {CUT: nowhere if is_first else self.frames.cuts(frame)})
        if frame == self._span[-1]:
            self._append(now | {CUT: nowhere})
            if len(self._pending) > _OVERLAP:
                self._write()

    def _append(self, frame: Frame) -> None:
        self._pending.append(frame)
        if len(self._pending) == self._chunk_frames + _OVERLAP:
            self._write()

    def _write(self) -> None:
        pending, self._pending = self._pending, self._pending[-_OVERLAP:]
        columns = ({x: np.concatenate([each[x] for each in pending])} for x in pending[0])
        self._chunks.append(points.new_object(f"{self._name} Frames", next(columns)))
        for column in columns:  # one at a time, to spare memory
            points.write(self._chunks[-1].data, column)

    def abandon(self) -> None:
        holders.discard(self._chunks)
        holders.discard_library(self.frames.library.collection)

    def install(self, crowd: Crowd, inputs: str) -> None:
        """`crowd` is as it is now, which may be instances only since this was begun."""
        assert crowd.holder is not None
        reel, library = settings(crowd.holder).crowd.baked, self.frames.library.collection
        holders.empty(reel)
        constants = self.frames.constants() | {LEFT: ~crowd.drawn}
        reel.actors, reel.library = points.new_object(self._name, constants), library
        for chunk in self._chunks:
            reel.chunks.add().object = chunk
        reel.frame_start, reel.frame_end = self._span[0], self._span[-1]
        reel.chunk_frames, reel.cut, reel.inputs = self._chunk_frames, self.frames.cut, inputs
        reel.tree = player.tree_for(self._name, reel, self._varying)


def shown(reel: Any, time: float, places: range | None = None) -> Frame:
    """Where some of a reel's actors are on the nearest frame, and in which pose."""
    actors = reel.actors.data
    count = len(actors.vertices)
    places, data, first = places or range(count), actors, 0
    if reel.chunks:
        frame = nearest_frame(min(max(time, reel.frame_start), reel.frame_end), reel.cut)
        chunk, within = divmod(frame - reel.frame_start, reel.chunk_frames)
        data, first = reel.chunks[chunk].object.data, (within + 1) * count
    rows = range(first + places.start, first + places.stop)
    return {
        name: points.read(data, name, rows)
        if name in data.attributes
        else points.read(actors, name, places)
        for name in (POSITION, ROTATION, SCALE, POSE)
    }
