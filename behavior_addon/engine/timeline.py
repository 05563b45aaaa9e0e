"""Poses for any frame, in any order: restore a checkpoint, replay, and cache within a budget."""

import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from operator import itemgetter

import numpy as np

from ..model.problems import BehaviorError, Origin
from ..rigs.animator import Bearing
from ..space.arrays import Indices
from .characters.bearings import Bearings
from .checks.watch import Watch
from .compiler import Program
from .notes.locks import recorded
from .notes.note import Note, Recording
from .poses import PoseReader, Poses, between
from .shot import digest_of
from .tasks import Firing
from .tick import opening, tick
from .world import World

DEFAULT_BUDGET = 512 * 2**20
_FIRST_INTERVAL = 16
_frame = itemgetter(0)


@dataclass(frozen=True)
class _Cursor:
    """A frame, with the worlds at the ticks on either side of it."""

    frame: int
    before: World
    after: World
    firings: tuple[Firing, ...] = ()
    bearings: tuple[Bearing, ...] = ()


class Timeline:
    """A program's frames. A quarter of the budget is for checkpoints, and the rest for poses."""

    def __init__(self, program: Program, budget: int = DEFAULT_BUDGET) -> None:
        self.program, self.budget = program, budget
        self.timing = program.shot.timing
        self.ticks_run = 0
        self._reader = PoseReader(program)
        world = self._first = opening(program)
        self.opening = world.columns
        self.watch = Watch(program)
        self.watch.look_at(world)
        self._bearings = Bearings(program.cast)
        self._cursor = self._with_bearings(_Cursor(self.timing.earliest, world, world), None)
        self._checkpoints = {self.timing.earliest: self._cursor}
        self._interval = _FIRST_INTERVAL
        self._cache: OrderedDict[int, Poses] = OrderedDict()
        self._cached_bytes = 0  # frames differ in size, by what happens on them
        self._failure: tuple[int, BehaviorError] | None = None

    @property
    def cached_frames(self) -> list[int]:
        return sorted(self._cache)

    @property
    def size_in_bytes(self) -> int:
        return self._cached_bytes + len(self._checkpoints) * self._checkpoint_size

    @property
    def can_keep_all(self) -> bool:
        """Whether every frame would fit the cache with room to spare, going by those it has."""
        mean = self._cached_bytes / max(len(self._cache), 1)
        return mean * len(self.timing.frames) <= 0.7 * self.budget

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def clamp(self, frame: int) -> int:
        if frame % 1:
            raise BehaviorError(Origin(f"Frame {frame}"), "Poses are for whole frames. Round it.")
        return min(max(int(frame), self.timing.start), self.timing.end)

    def poses(self, frame: int) -> Poses:
        """The poses on a frame; outside the shot, those at its nearer end."""
        for _ in self.steps_to(frame):
            pass
        self._cache.move_to_end(self.clamp(frame))
        return self._cache[self.clamp(frame)]

    def cached(self, frame: int) -> Poses | None:
        """A frame's poses, if they take no work."""
        return self._cache.get(frame)

    def world_by(self, latest: int) -> World:
        """The last world at hand whose tick is no later than this; failing that, the first."""
        cursors = (self._cursor, *self._checkpoints.values())
        worlds = (x.before for x in cursors if x.before.tick <= latest)
        return max(worlds, key=lambda world: world.tick, default=self._first)

    def steps_to(self, frame: int) -> Iterator[int]:
        """Simulate until a frame is cached, yielding each frame on the way. Safe to abandon.

        Those of the pre-roll are before the shot's start, and are not kept.
        """
        frame = self.clamp(frame)
        if self._failure is not None and frame >= self._failure[0]:
            raise self._failure[1].with_traceback(None)
        while frame not in self._cache:
            if not frame - 1 <= self._cursor.frame <= frame:
                saved = self._checkpoints[max(at for at in self._checkpoints if at <= frame)]
                if not saved.frame < self._cursor.frame < frame:
                    self._cursor = saved
            if self._cursor.frame < frame:
                self._advance()
            if self._cursor.frame >= self.timing.start:
                self._keep(self._cursor)
            yield self._cursor.frame

    def carry_over(self, old: "Timeline") -> None:
        """Take over another timeline's early frames, if only later cues or notes differ."""
        own, other = self.program.shot, old.program.shot
        if len({replace(x, cues=(), notes=None).digest() for x in (own, other)}) > 1:
            return
        if not np.array_equal(
            self.program.cast.ensemble.instanced, old.program.cast.ensemble.instanced
        ):
            return
        pairs = zip_longest(sorted(own.cues, key=_frame), sorted(other.cues, key=_frame))
        changed = [cue[0] for pair in pairs if pair[0] != pair[1] for cue in pair if cue]
        last: float = max(min(changed, default=self.timing.end), self.timing.start)
        last = min(last, _first_difference(own.notes or (), other.notes or ()) - 1)
        kept = ((at, x) for at, x in old._cache.items() if at <= last)
        self._cache = OrderedDict((at, self._with_own_outputs(x)) for at, x in kept)
        self._cached_bytes = sum(each.size_in_bytes for each in self._cache.values())
        self._checkpoints |= {at: x for at, x in old._checkpoints.items() if at <= last}
        self._interval = old._interval
        self.watch.carry_over(old.watch, last)
        if old._cursor.frame <= last:
            self._cursor = old._cursor

    def _with_own_outputs(self, poses: Poses) -> Poses:
        """A note may set an attribute that nothing did before it."""
        if list(poses.attributes) == self._reader.outputs:
            return poses
        first = {**self.opening, "visible": poses.present}
        return replace(
            poses, attributes={x: poses.attributes.get(x, first[x]) for x in self._reader.outputs}
        )

    def recording(self, rows: Indices) -> Recording:
        """Some actors' motion through the whole shot, for a lock. It runs every tick again."""

        def worlds() -> Iterator[World]:
            yield (world := self._first)
            while world.tick < self.timing.ticks_at(self.timing.end):
                yield (world := tick(self.program, world).world)

        return recorded(self.program.cast, worlds(), rows, self.program.outputs)

    def _advance(self) -> None:
        frame, before, after = self._cursor.frame + 1, self._cursor.before, self._cursor.after
        firings: tuple[Firing, ...] = ()
        try:
            while after.tick < self.timing.ticks_at(frame):
                record = tick(self.program, after)
                before, after, firings = after, record.world, firings + record.firings
                self.ticks_run += 1
                self.watch.look_at(after)
        except BehaviorError as error:
            self._failure = frame, error
            raise
        on_a_tick = after.tick == self.timing.ticks_at(frame)
        reached = _Cursor(frame, after if on_a_tick else before, after, firings)
        self._cursor = self._with_bearings(reached, self._cursor)

    def _with_bearings(self, cursor: _Cursor, last: _Cursor | None) -> _Cursor:
        """Limbs follow the motion as it shows on the frames, whatever the tick rate."""
        if not self.program.cast.ensemble.groups:
            return cursor
        poses = self._poses_at(cursor)
        afresh = poses.jumps != (last.before.columns[".jumps"] if last else -1)
        pose, old = (poses.position, poses.rotation, poses.velocity), last.bearings if last else ()
        bearings = self._bearings.advanced(old, cursor.after, cursor.frame, pose, afresh)
        return replace(cursor, bearings=bearings)

    @property
    def _checkpoint_size(self) -> int:
        worlds = self._cursor.after.size_in_bytes * (2 if self.timing.tick_rate else 1)
        return worlds + sum(each.size_in_bytes for each in self._cursor.bearings) + 10_000

    def _keep(self, cursor: _Cursor) -> None:
        if cursor.frame not in self._cache:
            poses = self._cache[cursor.frame] = self._poses_at(cursor)
            self._cached_bytes += poses.size_in_bytes
        self._cache.move_to_end(cursor.frame)
        while len(self._cache) > 2 and self._cached_bytes > 0.75 * self.budget:
            self._cached_bytes -= self._cache.popitem(last=False)[1].size_in_bytes
        if (cursor.frame - self.timing.start) % self._interval == 0:
            if self.timing.earliest < self.timing.start:
                self._checkpoints.pop(self.timing.earliest, None)
            self._checkpoints[cursor.frame] = cursor
            while len(self._checkpoints) > max(0.25 * self.budget // self._checkpoint_size, 1):
                self._interval *= 2
                self._checkpoints = {
                    at: saved
                    for at, saved in self._checkpoints.items()
                    if (at - self.timing.start) % self._interval == 0
                }

    def _poses_at(self, cursor: _Cursor) -> Poses:
        first = self._reader.read(cursor.before)
        first = replace(first, firings=cursor.firings, bearings=cursor.bearings)
        if cursor.before is cursor.after:
            return first
        ticks = self.timing.ticks_at(cursor.frame)
        second = self._reader.read(cursor.after)
        return between(first, second, ticks - math.floor(ticks), self.timing.dt)


def _first_difference(own: Sequence[Note], other: Sequence[Note]) -> float:
    """The first frame on which different notes have begun, or the same in another order."""
    lists = [[(x.start, digest_of(x)) for x in notes] for notes in (own, other)]
    for start in sorted({start for each in lists for start, _ in each}):
        if len({tuple(x for x in each if x[0] <= start) for each in lists}) > 1:
            return start
    return math.inf
