"""What happened on a frame, by name."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..engine.poses import Poses
from ..engine.relations.status import ACTIVE, STATUSES, TERMINATED
from ..engine.timeline import Timeline
from ..space.arrays import Array, Indices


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
        rows = (
            firing.first
            if firing.first is None or firing.second is not None
            else np.sort(firing.first)
        )
        firsts = [""] if rows is None else [cast.names[row] for row in rows.tolist()]
        seconds = [""] * len(firsts) if firing.second is None else map(cast.name_of, firing.second)
        for actor, other in zip(firsts, seconds, strict=True):
            yield FiredEvent(frame, actor, firing.event, other)


def state_names(
    timeline: Timeline, poses: Poses, rows: Indices | slice
) -> tuple[list[tuple[str, ...]], list[int]]:
    """The distinct sets of innermost states, script and active relations; and each row's."""
    program, columns, names = timeline.program, [], []
    for machine, packed in zip(program.roll.machines, poses.states, strict=True):
        leaves = [x for x in machine.chart.nodes if not x.children and not machine.item.for_world]
        columns += [
            np.unpackbits(packed[leaf.index], count=program.cast.count) > 0 for leaf in leaves
        ]
        names += [leaf.name for leaf in leaves]
    if poses.script is not None:
        columns += [poses.script == thread.handle.index for thread in program.threads]
        names += [thread.handle.item.name for thread in program.threads]
    columns += [each == ACTIVE for each in poses.relations]
    names += [relation.item.name for relation in program.roll.relations]
    present = poses.present[rows]
    if not columns or not len(present):
        return [()], [0] * len(present)
    distinct, which = np.unique(
        np.array(columns).T[rows] & present[:, None], axis=0, return_inverse=True
    )
    return [tuple(compress(names, row)) for row in distinct], which.ravel().tolist()


def states_of(timeline: Timeline, poses: Poses) -> list[str]:
    """Each actor's innermost active states, its script and its active relations, joined by +."""
    distinct, which = state_names(timeline, poses, slice(None))
    texts = ["+".join(names) for names in distinct]
    return [texts[at] for at in which]


def statuses_of(timeline: Timeline, poses: Poses) -> dict[str, Array]:
    """Each relation's status, by actor. Of several with one name, the liveliest counts."""
    liveliness, found = np.array([1, 1, 0, 2, 3]), dict[str, Array]()
    for relation, shown in zip(timeline.program.roll.relations, poses.relations, strict=True):
        other = found.get(relation.item.name, np.array([TERMINATED]))
        found[relation.item.name] = np.where(liveliness[shown] < liveliness[other], shown, other)
    return {name: STATUSES[each] for name, each in found.items()}
