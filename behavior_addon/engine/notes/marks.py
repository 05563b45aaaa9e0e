"""Whether actors were on their marks when they were due."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...model.problems import Problem
from ...space import vectors as v
from ..timeline import Timeline
from ..world import is_planar
from .directions import BoundNote
from .going import mark_of
from .note import GO_TO, Note


@dataclass(frozen=True)
class MissedMark:
    note: Note
    row: int
    actor: str
    frame: int
    distance: float  # infinite if none of them is in the shot then

    @property
    def gap(self) -> str:
        return f"{self.distance:.2g} m" if self.distance < 10 else f"{self.distance:,.0f} m"

    @property
    def problem(self) -> Problem:
        if np.isinf(self.distance):
            message = (
                f"'{self.actor}' is not in the shot on frame {self.frame}. Pick another frame."
            )
            return Problem(self.note.origin, message, "warning")
        message = (
            f"'{self.actor}' is still {self.gap} from its mark on frame {self.frame}. "
            "Start the note sooner, move the mark, or override its speed."
        )
        return Problem(self.note.origin, message, "warning")


def appointments(timeline: Timeline) -> Iterator[tuple[BoundNote, float]]:
    """The notes that have someone be on a mark within the shot, each with its frame."""
    for bound in (x for x in timeline.program.notes if x.note.kind == GO_TO):
        due = bound.note.due if bound.note.due is not None else bound.note.end
        if timeline.timing.start <= due <= timeline.timing.end:
            yield bound, due


def missed_marks(timeline: Timeline, *, known_only: bool = False) -> Iterator[MissedMark]:
    """The nearest of a note's actors counts. With `known_only`, nothing is simulated for it."""
    cast, timing = timeline.program.cast, timeline.timing
    for bound, due in appointments(timeline):
        if known_only and int(due) not in timeline.cached_frames:
            continue
        poses = timeline.poses(int(due))
        offsets = mark_of(bound, due - timing.start) - poses.position
        gaps = np.where(
            bound.actors & poses.present,
            v.length(v.flattened(offsets, is_planar(timeline.opening))),
            np.inf,
        )
        is_anyone = bool(np.isfinite(gaps).any())
        if not is_anyone and bound.note.due is None:
            continue
        row = int(gaps.argmin() if is_anyone else bound.actors.argmax())
        if gaps[row] > cast.column("radius", np.zeros(0))[row] / 2:
            yield MissedMark(bound.note, row, cast.names[row], int(due), float(gaps[row]))
