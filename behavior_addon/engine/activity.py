"""What an actor is doing on a frame, by the places where that was written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..model.problems import Origin
from ..model.statements import WORLD
from ..space.arrays import Mask
from .compiler import Program
from .poses import Poses
from .relations.status import ACTIVE as ACTIVE_RELATION
from .relations.status import STATUSES
from .tasks import Places
from .threads.code import Stand
from .threads.compiled import CompiledThread

# Where one line runs twice for an actor, the first of these counts.
ACTIVE, BLOCKED, WAITING, POTENTIAL, SUSPENDED, TERMINATED = _RANKS = (
    *("active", "blocked", "waiting", "potential", "suspended", "terminated"),
)


@dataclass(frozen=True)
class Activity:
    statuses: dict[Origin, str] = field(default_factory=dict)
    counts: dict[Origin, int] = field(default_factory=dict)  # of actors in a state or relation


def activity_of(program: Program, poses: Poses, row: int | None) -> Activity:
    """With no row, only the world's threads and machines have a status."""
    found: list[tuple[Origin, str]] = []
    members: defaultdict[Origin, Mask] = defaultdict(lambda: np.zeros(program.cast.count, bool))
    row = row if row is not None and poses.present[row] else None
    for machine, packed in zip(program.roll.machines, poses.states, strict=True):
        size = 1 if machine.item.for_world else program.cast.count
        for node in machine.chart.nodes:
            inside = np.unpackbits(packed[node.index], count=size) > 0
            if machine.item.for_world:
                found += [(node.origin, ACTIVE)] if inside[0] else []
            else:
                members[node.origin] |= inside
                found += [(node.origin, ACTIVE)] if row is not None and inside[row] else []
    for relation, shown in zip(program.roll.relations, poses.relations, strict=True):
        members[relation.item.origin] |= shown == ACTIVE_RELATION
        if row is not None and program.parts[relation.handle.part].actors[row]:
            found.append((relation.item.origin, STATUSES[shown[row]]))
    for thread, places in zip(program.threads, poses.places, strict=True):
        found += _of_thread(thread, places, row)
    found.sort(key=lambda each: -_RANKS.index(each[1]))
    counts = {at: int((mask & poses.present).sum()) for at, mask in members.items()}
    return Activity(dict(found), counts)


def _of_thread(
    thread: CompiledThread, places: Places, row: int | None
) -> Iterator[tuple[Origin, str]]:
    """A tick goes on until nothing can fire, so a request that still stands is blocked."""
    if thread.handle.owner == WORLD:
        slots = [0]
    elif row is None:
        slots = []
    else:
        slots = [row] if places.first is None else np.flatnonzero(places.first == row).tolist()
    for slot in slots:
        if (at := places.counter[slot]) <= 0 or not isinstance(stand := thread.code[at], Stand):
            continue
        is_held = places.active is not None and not places.active[slot]
        yield thread.handle.item.origin, SUSPENDED if is_held else ACTIVE
        status = BLOCKED if stand.requests else ACTIVE if stand.body else WAITING
        yield stand.origin, SUSPENDED if is_held else status
