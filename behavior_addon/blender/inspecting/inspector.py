"""One timeline's reasons, worked out in slices so that the interface is not held up."""

import time
from collections.abc import Iterable
from contextlib import suppress

from ...api.explaining.explainer import explain
from ...api.explaining.explanation import Explanation
from ...engine.creation import OutOfRoomError
from ...engine.reasons.replay import Replayer, Testimony
from ...engine.reasons.spans import Lane, Lanes
from ...engine.timeline import Timeline
from ...model.problems import BehaviorError
from .colors import Palette

_SLICE = 0.04  # seconds of work before the interface gets a turn
_UNCOUNTED = "The created actors are still to be counted."
_FAILED = "The add-on failed to explain this. Report what the console shows."


def _finishes(steps: Iterable[object]) -> bool:
    """Whether they end within one slice."""
    began = time.perf_counter()
    return all(time.perf_counter() - began <= _SLICE for _ in steps)


class Inspector:
    """Whatever is drawing sets the wishes, and `work` and `look_ahead` see to them."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.palette = timeline, Palette(timeline.program)
        self.wants_words = self.wants_poses = self.wants_replay = self.wants_lanes = False
        self.has_looked_ahead = False
        self._replayer = Replayer(timeline)
        self._answer: tuple[tuple[int, int], Explanation | str] | None = None
        self._lanes: Lanes | None = None

    def answer(self, row: int, frame: int) -> Explanation | str | None:
        """An explanation, or why there is none; None until `work` has found out."""
        return self._answer[1] if self._answer and self._answer[0] == (row, frame) else None

    def last_about(self, row: int) -> Explanation | None:
        (about, _), found = self._answer or ((-1, 0), "")
        return found if about == row and isinstance(found, Explanation) else None

    def testimony(self, row: int, frame: int) -> Testimony | None:
        """None if a fault is in the way, or if the replay has far to go, which `work` then does."""
        with suppress(BehaviorError, OutOfRoomError):  # on the first frame, from the tick ahead
            self.wants_replay = False
            if _finishes(self._replayer.steps_to(frame)):
                return self._replayer.testimony(row, frame)
            self.wants_replay = True
        return None

    def lanes(self, row: int) -> list[Lane]:
        if self._lanes is None or self._lanes.row != row:
            self._lanes = Lanes(self.timeline, row)
        return self._lanes.now()

    def work(self, row: int | None, frame: int) -> bool:
        """A slice of it. A baked shot has first to be simulated again. True once it is done."""
        try:
            if not _finishes(self.timeline.steps_to(frame)):
                return False
            replays = self.wants_words or self.wants_replay
            if replays and not _finishes(self._replayer.steps_to(frame)):
                return False
            if row is not None and self.wants_words:
                self._answer = (row, frame), _FAILED  # so that our own fault is not retried
                self._answer = (row, frame), explain(self._replayer, row, frame)
        except (BehaviorError, OutOfRoomError) as error:
            words = str(error) if isinstance(error, BehaviorError) else _UNCOUNTED
            self._answer = None if row is None else ((row, frame), words)
        self.wants_words = False
        return True

    def look_ahead(self) -> None:
        """A slice of the rest of the shot, for the lanes, if the cache has room for it."""
        timeline = self.timeline
        missing = (x for x in timeline.timing.frames if timeline.cached(x) is None)
        with suppress(BehaviorError, OutOfRoomError):  # told when the user gets to that frame
            steps = (step for frame in missing for step in timeline.steps_to(frame))
            if timeline.can_keep_all and not _finishes(steps):
                return
        self.has_looked_ahead = True
