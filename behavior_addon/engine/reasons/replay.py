"""Run the ticks that led to a frame again, with a witness for one actor."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...vocabulary.aspects import Aspect
from ..compiler import Program
from ..moment import Moment
from ..notes.note import Note
from ..resolver import Proposal
from ..threads.bids import Batch
from ..threads.company import Company
from ..tick import Record, tick
from ..timeline import Timeline
from ..world import World
from .blockers import Block, blockers
from .traces import Key
from .witness import Witness


@dataclass(frozen=True)
class Testimony:
    """What a witness saw. The company and its moment are as the last tick left them."""

    program: Program
    witness: Witness
    company: Company
    record: Record
    asked: Mapping[Aspect, list[Proposal]]  # before blocks
    blocks: Mapping[str, list[Block | Note]]  # of the actor's own events, as it asked

    @property
    def moment(self) -> Moment:
        return self.company.moment


class Replayer:
    """It leaves its timeline as it is. The next frame costs only its own ticks."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._worlds: list[World] = []  # where the last replay's witness came in, and left
        self._last: tuple[tuple[int, int], Testimony] | None = None

    @cached_property
    def _program(self) -> Program:
        return Program(self.timeline.program.shot, traced=self.timeline.program)

    @cached_property
    def _gathers(self) -> dict[Key, list[Key]]:
        states = (state for machine in self._program.roll.machines for state in machine.states)
        return {
            (each.output.table, each.output.key): [(x.table, x.key) for x in each.parts if x]
            for state in states
            for each in state.integrations
            if each.value is None
        }

    def testimony(self, row: int, frame: int) -> Testimony:
        """Where no tick has yet led to the frame, it is that of the first tick."""
        if self._last is None or self._last[0] != (row, frame):
            self._last = (row, frame), self._replay(row, frame)
        return self._last[1]

    def steps_to(self, frame: int) -> Iterator[None]:
        """Run the ticks up to a frame's witness, yielding before each. Safe to abandon."""
        first = self._ticks(frame)[0]
        while (world := self._world_by(first)).tick < first:
            yield
            self._worlds = [tick(self.timeline.program, world).world]

    def _ticks(self, frame: int) -> tuple[int, int]:
        """Where a witness comes in, and where it leaves."""
        timing = self.timeline.timing
        # Far enough back for a slow machine to have decided, from what another decided before.
        periods = [2 * x.period for x in self.timeline.program.roll.machines if x.period > 1]
        span = max([math.ceil(1 / timing.frames_per_tick), *periods])
        end = max(math.floor(timing.ticks_at(frame)), timing.first_tick + 1)
        return end - span, end

    def _world_by(self, latest: int) -> World:
        usable = [self.timeline.world_by(latest), *(x for x in self._worlds if x.tick <= latest)]
        return max(usable, key=lambda each: each.tick)

    def _replay(self, row: int, frame: int) -> Testimony:
        for _ in self.steps_to(frame):
            pass
        first, end = self._ticks(frame)
        program, world = self._program, self._world_by(first)
        asked: dict[Aspect, list[Proposal]] = {}
        blocks: dict[str, list[Block | Note]] = {}

        def on_bids(company: Company) -> None:
            asked.clear()
            asked.update({aspect: list(x) for aspect, x in company.moment.proposals.items()})
            for number, kind in enumerate(program.events.kinds):
                if not kind.owner:
                    batch = Batch(number, np.array([row]))
                    blocks[kind.name] = blockers(kind, batch, company.scheduler, company.moment)

        witness = Witness(row, self._gathers, on_bids)
        record = tick(program, world, witness)
        while record.world.tick < end:
            witness.next_tick()
            record = tick(program, record.world, witness)
        self._worlds = [world, record.world]
        assert witness.company is not None
        return Testimony(program, witness, witness.company, record, asked, blocks)
