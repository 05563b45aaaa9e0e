"""How many actors a shot creates, without running it again when the answer is known."""

from dataclasses import replace

import numpy as np

from ...engine.census import census, sized
from ...engine.shot import Shot
from ...space.arrays import Indices
from .sampling import Work

_REMEMBERED = 32  # shots
_MOST_SPARE = 1000  # actors


class Headcount:
    """Sizes a shot's created populations.

    A census runs the whole shot, which is too long a wait for a cue during playback. So while
    `hurried`, a shot that differs only in its cues keeps its rows, and gets spare ones when they
    run out. That changes nobody's motion, but the count `is_rough` until the next census.
    """

    def __init__(self) -> None:
        self.hurried = self.is_rough = False
        self.share = 0.0  # of the census under way
        self._known: dict[object, Indices] = {}
        self._base = ""  # the digest of the last counted shot, without its cues
        self._counted: Indices = np.zeros(0, np.intp)  # by population
        self._room: Indices = self._counted

    def sized(self, shot: Shot) -> Work[Shot]:
        """The shot, with rows in place of each created population's pattern."""
        if not any(each.created for each in shot.populations):
            return shot
        base = replace(shot, cues=()).digest()
        key = base, shot.cues
        if self.hurried and base == self._base:
            self.is_rough = not np.array_equal(self._known.get(key, ()), self._room)
        else:
            counts = self._known.pop(key, None)
            self._known[key] = (yield from self._census(shot)) if counts is None else counts
            self._known = dict(list(self._known.items())[-_REMEMBERED:])
            self._base, self._counted, self._room = base, self._known[key], self._known[key]
        return sized(shot, self._room)

    def make_room(self, wanted: Indices) -> None:
        """After a rough count fell short. A large shortfall may be a runaway, and gets a census."""
        ample = self._counted + 8 * (wanted - self._counted) + 16
        self._room = np.where(wanted > self._room, ample, self._room)
        if (self._room - self._counted).sum() > _MOST_SPARE:
            self._base = ""

    def _census(self, shot: Shot) -> Work[Indices]:
        steps, ticks = census(shot), max(shot.timing.ticks_at(shot.timing.end), 1)
        try:
            while True:
                next(steps)
                self.share = (self.share + 1 / ticks) % 1  # it starts again if it needs more room
                yield
        except StopIteration as done:
            return np.array([len(each.serials) for each in done.value.populations])
        finally:
            self.share = 0.0
