"""A shot's notes, ready to act on each tick."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...model.problems import Origin
from ...space.arrays import Mask
from ..classes import following_keys
from ..links import Links
from ..names import Scope
from ..world import World
from . import note as n
from .directions import NO_DIRECTIONS, Directions, settled
from .errands import compile_play
from .locks import locks_of

if TYPE_CHECKING:
    from ..compiler import Program


class Direction:
    def __init__(self, program: "Program") -> None:
        cast, notes, effects = program.cast, program.notes, program.effects
        self._notes, self._timing = notes, program.shot.timing
        self._locks = locks_of(cast, notes)
        scope = Scope(Origin(), cast, links=Links(program.events))
        self.plays = {
            x: compile_play(replace(scope, origin=x.note.origin), x, at)
            for at, x in enumerate(notes)
            if x.note.kind in (n.PLAY, n.GO_TO)
        }
        overridden = {x.note.word for x in notes if x.note.kind == n.OVERRIDE}
        self.overrides = bool(overridden)
        nobody = np.zeros(cast.count, bool)
        # An attribute that an actor's own lines assign no longer follows its first value.
        self.feeds = {
            name: [
                replace(x, actors=x.actors & ~effects.assigned.get(x.attribute, nobody))
                for x in following_keys(program.definitions, [{name}] * len(program.parts), set())
            ]
            for name in overridden
            if any(name in part.kinds for part in program.parts)
        }
        handed = [x.actors for x in notes if x.note.kind == n.HAND_OVER]
        self.handed_over: Mask | None = np.any(handed, axis=0) if handed else None
        for bound in notes:  # so that what they change is shown and baked
            note = bound.note
            if note.kind == n.HIDE:
                effects.defined["visible"] |= bound.actors
            elif note.kind == n.OVERRIDE and note.word not in self.feeds:
                effects.defined[note.word] |= bound.actors
            elif note.recording is not None:
                effects.mortal |= bound.actors & (not note.recording.columns[".present"].all())

    def on(self, world: World, *kinds: str) -> Directions:
        """Those in force on the tick that starts with this world, of some kinds or of all."""
        if not self._notes:
            return NO_DIRECTIONS
        index = world.tick * self._timing.frames_per_tick
        frame, positions = self._timing.start + index, world.columns[".position"]
        wanted = (x for x in self._notes if not kinds or x.note.kind in kinds)
        found = ((x, x.under_it(frame, index, positions)) for x in wanted)
        return Directions(settled([(bound, mask) for bound, mask in found if mask is not None]))

    def locked(self, world: World) -> World:
        for lock in self._locks:
            world = lock.applied(world)
        return world
