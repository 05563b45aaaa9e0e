"""Run a text in the engine, and set the same scene for the reference threads."""

from contextlib import nullcontext
from functools import cache, lru_cache
from unittest.mock import patch

import behavior_addon as behavior
from behavior_addon.engine.threads.events import EventKind
from behavior_addon.model.document import ActorClass, Set
from behavior_addon.space import chance
from runs import document
from threads.random_programs import FPS, TICKS, program
from threads.reference_threads import Actor, Event, Play


class Shot:
    """`trace` is the engine's (frame, event) list, with the offers that its log leaves out."""

    def __init__(self, text, *, offers=True):
        self.text, self._document = text, document(text)
        with patch.object(EventKind, "is_logged", True) if offers else nullcontext():
            motion = behavior.simulate(self._document, frames=(1, TICKS), fps=FPS)
            fired = motion.events()
        rows = {name: row for row, name in enumerate(motion.actors)}
        self.trace = [
            (x.frame, Event(x.event, tuple(sorted(rows[end] for end in (x.actor, x.other) if end))))
            for x in fired
        ]
        self._motion, self._keys = motion, motion._timeline.program.cast.keys
        self.lot = cache(self._lot)
        self.cues_by_tick = [[] for _ in range(TICKS)]
        for line in (line for each in self._document.all(Set) for line in each.body):
            name, time = line.call.arguments
            self.cues_by_tick[round(time.value * FPS)].append(name.value)

    def play(self):
        """The threads before their first tick."""
        motion = self._motion
        names = {x.name for each in self._document.all(ActorClass) for x in each.attributes}
        actors = [
            Actor(class_name, position, {x: motion.attribute(x, 1)[row] for x in names})
            for row, (class_name, position) in enumerate(
                zip(motion.classes, motion.positions(1), strict=True)
            )
        ]
        return Play(self._document, actors)

    def _lot(self, pair, tick):
        first, second = pair
        return int(chance.combine(self._keys[[first]] ^ self._keys[[second]], tick)[0])


@lru_cache(maxsize=200)
def random_shot(seed):
    return Shot(program(seed))
