"""What happened on a frame, by name."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..engine.timeline import Poses, Timeline


class FiredEvent(NamedTuple):
    """`actor` is "" for an event of the world, and `other` is "" unless it is a pair's."""

    frame: int
    actor: str
    event: str
    other: str = ""


def events_on(timeline: Timeline, frame: int) -> Iterator[FiredEvent]:
    """First what shows on this frame, then what fires in the ticks that start during it."""
    cast, before, now = timeline.program.cast, timeline.poses(frame - 1), timeline.poses(frame)
    created = now.present & ~before.present
    changes = {
        "create": created,
        "teleport": (now.jumps - before.jumps - created) * now.present,
        "eliminate": before.present & ~now.present,
    }
    for event, counts in changes.items():
        for row in np.repeat(np.arange(cast.count), counts).tolist():
            yield FiredEvent(frame, cast.names[row], event)
    timing = timeline.timing
    for firing in timeline.poses(frame + 1).firings if timing.start <= frame < timing.end else ():
        firsts = [""] if firing.first is None else [cast.names[x] for x in firing.first.tolist()]
        seconds = [""] * len(firsts) if firing.second is None else map(cast.name_of, firing.second)
        for actor, other in zip(firsts, seconds, strict=True):
            yield FiredEvent(frame, actor, firing.event, other)


def states_of(timeline: Timeline, poses: Poses) -> list[str]:
    """The name of each actor's script, or ""."""
    if poses.script is None:
        return [""] * len(poses.present)
    names = [*(strand.handle.item.name for strand in timeline.program.strands), ""]
    return [names[index] for index in poses.script.tolist()]
