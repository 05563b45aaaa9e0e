"""When an actor was in each state and relation, from the frames that are cached."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...model.document import Script
from ...space.arrays import Array
from ..compiler import Program
from ..machines.tree import Node
from ..poses import Poses
from ..relations.status import ACTIVE, SUSPENDED
from ..timeline import Timeline


@dataclass(frozen=True)
class Since:
    frame: int
    is_exact: bool  # false if the frame before is no longer cached


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    name: str
    is_suspended: bool = False


@dataclass(frozen=True)
class Lane:
    name: str
    spans: tuple[Span, ...]


def since(timeline: Timeline, frame: int, holds: Callable[[Poses], object]) -> Since:
    """The frame from which something has held without a break.

    As for events, that is the frame during which it began, and the next one shows it.
    """
    start = timeline.timing.start
    while frame > start and (poses := timeline.cached(frame - 1)) is not None and holds(poses):
        frame -= 1
    return Since(max(frame - 1, start), frame <= start + 1 or bool(timeline.cached(frame - 1)))


def is_in(packed: Array, node: Node, slot: int) -> bool:
    return _is_set(packed[node.index], slot)


def _is_set(bits: Array, slot: int) -> bool:
    return bool(bits[slot >> 3] >> (7 - (slot & 7)) & 1)


def stands_at(poses: Poses, thread: int, slot: int, sync: int) -> bool:
    """Whether a thread is at a sync, and not suspended. For a pair's, `slot` is its first end."""
    counter, active, first = poses.places[thread]
    slots = [slot] if first is None else np.flatnonzero(first == slot)
    return any(counter[x] == sync and (active is None or active[x]) for x in slots)


class Lanes:
    """One actor's: for each choice among states, its script, and each of its relations."""

    def __init__(self, timeline: Timeline, row: int) -> None:
        self.timeline, self.row = timeline, row
        self._readers = _readers(timeline.program, row)
        self._read: dict[int, list[tuple[str, bool]]] = {}
        self._made: tuple[int, list[Lane]] = (0, [])

    def now(self) -> list[Lane]:
        """Only frames that are new since the last call are read. An empty lane is left out."""
        for frame in self.timeline.cached_frames if self._readers else ():
            if frame not in self._read and (poses := self.timeline.cached(frame)):
                there = poses.present[self.row]
                self._read[frame] = [x(poses) if there else ("", False) for _, x in self._readers]
        if self._made[0] != len(self._read):
            lanes = [Lane(name, self._spans(at)) for at, (name, _) in enumerate(self._readers)]
            self._made = len(self._read), [lane for lane in lanes if lane.spans]
        return self._made[1]

    def _spans(self, lane: int) -> tuple[Span, ...]:
        frames = enumerate(sorted(self._read))
        runs = groupby(frames, lambda x: (x[1] - x[0], self._read[x[1]][lane]))
        found = [(shown, [frame for _, frame in run]) for (_, shown), run in runs if shown[0]]
        return tuple(Span(run[0], run[-1], *shown) for shown, run in found)


_Reader = Callable[[Poses], tuple[str, bool]]


def _is_choice(node: Node) -> bool:
    """A lone parallel state is none: its parts have the lanes."""
    only_holds = len(node.children) == 1 and node.children[0].parallel
    return bool(node.children) and not node.parallel and not only_holds


def _readers(program: Program, row: int) -> list[tuple[str, _Reader]]:
    def state(at: int, top: Node) -> _Reader:
        def read(poses: Poses) -> tuple[str, bool]:
            node = top
            while inner := [x for x in node.children if is_in(poses.states[at], x, row)]:
                if node.parallel:
                    break
                node = inner[0]
            return "" if node is top else node.name, _is_set(poses.paused[at], row)

        return read

    def relation(at: int, name: str) -> _Reader:
        def read(poses: Poses) -> tuple[str, bool]:
            status = poses.relations[at][row]
            return name if status in (ACTIVE, SUSPENDED) else "", bool(status == SUSPENDED)

        return read

    def script(poses: Poses) -> tuple[str, bool]:
        table = -1 if poses.script is None else poses.script[row]
        return "" if table < 0 else program.threads[table].handle.item.name, False

    found: list[tuple[str, _Reader]] = []
    for at, machine in enumerate(program.roll.machines):
        if not machine.item.for_world and machine.handle.runs_for[row]:
            tops = [x for x in machine.chart.nodes if x.parent is None or x.parent.parallel]
            found += [(x.name, state(at, x)) for x in tops if _is_choice(x)]
    if any(isinstance(x.handle.item, Script) and x.handle.runs_for[row] for x in program.threads):
        found.append(("Script", script))
    for at, each in enumerate(program.roll.relations):
        if each.handle.runs_for[row] and each.members[row]:
            found.append((each.item.name, relation(at, each.item.name)))
    return found
