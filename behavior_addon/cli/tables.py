"""Write a simulation's tracks and events as CSV."""

import csv
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ..api.history import events_on, states_of
from ..engine.timeline import Timeline

TRACK_COLUMNS = ("frame", "actor", "class", "x", "y", "z", "vx", "vy", "vz", "state")
EVENT_COLUMNS = ("frame", "actor", "event")


@contextmanager
def _table(path: Path, columns: tuple[str, ...]) -> Iterator[Any]:
    """A CSV writer whose file appears whole or not at all."""
    is_device = path.exists() and not path.is_file()  # such as /dev/stdout
    partial = path if is_device else path.with_name(f".{path.name}.{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            yield writer
        if not is_device:
            partial.replace(path)
    finally:
        if not is_device:
            partial.unlink(missing_ok=True)


def _as_text(name: str) -> str:
    """A name that a spreadsheet will not run as a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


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
    with ExitStack() as stack:
        track_rows = tracks and stack.enter_context(_table(tracks, TRACK_COLUMNS))
        event_rows = events and stack.enter_context(_table(events, EVENT_COLUMNS))
        for done, frame in enumerate(frames):
            poses = timeline.poses(frame)
            if track_rows:
                motion = (np.hstack([poses.position, poses.velocity]) + 0.0).tolist()
                rows = zip(names, classes, motion, states_of(timeline, poses), strict=True)
                track_rows.writerows(
                    (frame, name, kind, *values, state)
                    for name, kind, values, state in compress(rows, poses.present)
                )
            if event_rows:
                event_rows.writerows(
                    (frame, _as_text(each.actor), _as_text(each.event))
                    for each in events_on(timeline, frame)
                )
            progress((done + 1) / len(frames))
