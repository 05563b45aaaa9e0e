"""Write a simulation's tracks and events as CSV."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path

import numpy as np

from ..api.history import events_on, states_of
from ..api.outputs import whole_files, writing_to
from ..engine.timeline import Timeline

TRACK_COLUMNS = ("frame", "actor", "class", "x", "y", "z", "vx", "vy", "vz", "state")
EVENT_COLUMNS = ("frame", "actor", "event")


_Rows = Callable[[Iterable[Iterable[object]]], None]
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # also in their full-width forms


@contextmanager
def _table(path: Path, draft: Path, columns: tuple[str, ...]) -> Iterator[_Rows]:
    def write(rows: Iterable[Iterable[object]]) -> None:
        with writing_to(path):
            writer.writerows(rows)

    with writing_to(path), draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        write([columns])
        yield write


def _as_text(name: str) -> str:
    """A name that a spreadsheet will not run as a formula."""
    is_risky = name.lstrip().startswith(_FORMULA_STARTS) or name.startswith(("\t", "\r", "\n"))
    return f"'{name}" if is_risky else name


def write_tables(
    timeline: Timeline,
    frames: range,
    tracks: Path | None,
    events: Path | None,
    progress: Callable[[float], None],
) -> None:
    """Simulate the frames, writing whichever tables were asked for."""
    names = [_as_text(name) for name in timeline.program.cast.names]
    classes = [_as_text(name) for name in timeline.program.class_names]
    with whole_files(*filter(None, (tracks, events))) as drafts, ExitStack() as stack:
        track_rows = tracks and stack.enter_context(_table(tracks, drafts[0], TRACK_COLUMNS))
        event_rows = events and stack.enter_context(_table(events, drafts[-1], EVENT_COLUMNS))
        for done, frame in enumerate(frames):
            poses = timeline.poses(frame)
            if track_rows:
                motion = (np.hstack([poses.position, poses.velocity]) + 0.0).tolist()
                rows = zip(names, classes, motion, states_of(timeline, poses), strict=True)
                track_rows(
                    (frame, name, kind, *values, state)
                    for name, kind, values, state in compress(rows, poses.present)
                )
            if event_rows:
                event_rows(
                    (frame, _as_text(each.actor), _as_text(each.event))
                    for each in events_on(timeline, frame)
                )
            progress((done + 1) / len(frames))
