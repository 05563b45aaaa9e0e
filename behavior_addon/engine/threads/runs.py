"""One thread during one tick: where its rows stand, and the interpreter that moves them on."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ...model.statements import OTHER, PAIR, WORLD
from ...space.arrays import Array, Floats, Indices, Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..moment import Moment
from ..names import stored
from ..parts import Part
from ..selection import Selection, WorldSelection
from ..tasks import (
    BUSY,
    CLOCK,
    DEADLINE,
    FIRST_SYNC,
    IDLE,
    LAST,
    ORDER,
    RUNNING,
    WHOSE,
    Table,
    Task,
)
from ..values import Step, holds, or_zero
from . import pairs
from .code import MAX_ALL_PASSES, Act, Again, Begin, Goto, Halt, Lap, Stand, Test
from .compiled import CompiledThread

_SLACK = 1e-9  # seconds; clocks are sums, and a wait must not miss its tick by a rounding
_ZERO, _TRUE, _FALSE = Maybe(np.zeros(1)), Maybe(np.ones(1, bool)), Maybe(np.zeros(1, bool))
_Moves = Iterator[tuple[int, Selection]]


class ThreadRun:
    def __init__(self, thread: CompiledThread, moment: Moment, part: Part, weight: Floats) -> None:
        self.thread, self.moment, self.owner = thread, moment, thread.handle.owner
        index = moment.view.index
        self._inputs = part.settings(moment.view, of_world=self.owner == WORLD)
        weight = self._weight = moment.directions.weight(thread.handle.item.name, weight)
        # A thread is suspended wherever its layer is off.
        self._runs_for: Mask = thread.handle.runs_for & (
            part.is_on(index) if self.owner == WORLD else (weight > 0) & moment.columns[".present"]
        )
        self._holding: Mask = np.ones(1, bool)
        self._bind()

    def _bind(self) -> None:
        table = self.table = self.moment.tables[self.thread.handle.index]
        size = len(table.counter)
        self.task = Task(self._inputs, self._weight, size, table.variables)
        self.task.draws = self._draws = np.zeros(size, np.intp)
        self.granted = np.zeros(size, np.intp)  # requests, on this tick
        self._passed: defaultdict[int, Mask] = defaultdict(lambda: np.zeros(size, bool))
        self._activate()

    def hold(self, holding: Mask) -> None:
        """Suspend a state's thread wherever that state is not active."""
        self._holding = holding
        self.take_holds()

    def take_holds(self) -> None:
        self._activate()
        self.table.edits += 1

    def _activate(self) -> None:
        table, size = self.table, len(self.table.counter)
        self._standing: tuple[int, dict[int, Indices]] = (-1, {})
        self.eligible = self._runs_for & self._holding
        if (suspended := table.suspended()) is not None:
            self.eligible &= ~suspended
        self.active = self.eligible
        if table.ends is not None:
            self.task.partners, self.active = table.ends[1], self.eligible[table.ends[0]]
            table.variables[stored(OTHER, Kind.THING)] = Maybe(table.ends[1])
        if self.thread.guard is not None and self.active.any():
            me, self.active = self.select(np.flatnonzero(self.active)), np.zeros(size, bool)
            self.active[me.slots] = holds(self.thread.guard.run(me))
        table.active = self.active

    def rearrange(self, table: Table) -> None:
        self.moment.tables[self.thread.handle.index] = table
        self._bind()

    def select(self, slots: Indices, *, distinct: bool = False) -> Selection:
        if self.owner == WORLD:
            return WorldSelection.of(self.moment, self.task)
        if self.table.ends is None:
            return Selection(self.moment, self.task, slots)
        return Selection(
            self.moment, self.task, self.table.ends[0][slots], slots, distinct=distinct
        )

    def actors(self, rows: Indices) -> Selection:
        """Some actors, with the thread's settings but outside its table."""
        return Selection(self.moment, Task(self._inputs, self._weight, self.moment.count), rows)

    @property
    def standing(self) -> dict[int, Indices]:
        """The active slots, by the sync that they stand at; under 0, those about to start."""
        if self._standing[0] != self.table.edits:
            places = np.where(self.active, self.table.counter, IDLE)
            if len(places) and (last := int(places.max())) == places.min():  # all in step
                used = [last] if last >= 0 else []
            else:
                used = np.flatnonzero(np.bincount(places - RUNNING)[-RUNNING:]).tolist()
            self._standing = self.table.edits, {at: np.flatnonzero(places == at) for at in used}
        return self._standing[1]

    def turn_of(self, slots: Indices) -> Array:
        """Among equals, the slot with the least goes first."""
        if self.table.ends is None:
            return slots
        return pairs.lot_of(self.moment, *(end[slots] for end in self.table.ends))

    def _turns(self, slots: Indices, *, writes: bool) -> Iterator[Selection]:
        """Pairs that may write take turns, so that no actor is in two at once."""
        if self.table.ends is None or not writes:
            yield self.select(slots)
            return
        for turn in pairs.turns(self.moment, *(end[slots] for end in self.table.ends)):
            chosen = slots[turn]
            if len(chosen := chosen[self.table.counter[chosen] != IDLE]):
                yield self.select(chosen, distinct=True)

    def resume(self, sync: int, slots: Indices) -> None:
        """Run from a sync, or from the top if it is 0, until each slot stands or ends."""
        start = sync + 1 if sync else 0
        # A thread that ran just before may have stopped some of these.
        if len(slots := slots[self.table.counter[slots] == sync]):
            for me in self._turns(
                slots, writes=self.owner == PAIR and start in self.thread.writes_from
            ):
                self.table.counter[me.slots] = RUNNING
                self._interpret(start, me)
        self.table.edits += 1

    def _interpret(self, start: int, me: Selection) -> None:
        work, passes, all_passes = {start: me}, Counter[int](), 0
        while work:
            at = min(work)  # so that rows which a branch has parted meet again
            me, instruction = work.pop(at), self.thread.code[at]
            if isinstance(instruction, Again):
                passes[at] += 1
                for inner in [each for each in passes if instruction.target <= each < at]:
                    del passes[inner]
                all_passes += 1
                if passes[at] > instruction.most or all_passes > MAX_ALL_PASSES:
                    most = MAX_ALL_PASSES if all_passes > MAX_ALL_PASSES else instruction.most
                    message = (
                        f"this loop went round {most:,} times without waiting. "
                        "Put 'wait for tick' in it."
                    )
                    me.fail(instruction.origin, np.ones(1, bool), message)
            for target, part in self._execute(at, me):
                if part.count and target in work:
                    slots = np.union1d(work[target].slots, part.slots)
                    work[target] = self.select(slots, distinct=me.distinct)
                elif part.count:
                    work[target] = part

    def _execute(self, at: int, me: Selection) -> _Moves:
        match self.thread.code[at]:
            case Stand() as stand:
                yield from self._stand(at, stand, me)
            case Act(step, _, may_end):
                step(me)
                yield at + 1, me.only(self.table.counter[me.slots] == RUNNING) if may_end else me
            case Test(condition, otherwise):
                yield from _split(me, holds(condition.run(me)), at + 1, otherwise)
            case Goto(target):
                yield target, me
            case Again(target):
                self._draws[me.slots] += 1
                if isinstance(self.thread.code[target], Lap):
                    yield from _split(me, self._passed[target][me.slots], at + 1, target)
                else:
                    yield target, me
            case Lap():
                self._passed[at][me.slots] = True
                yield at + 1, me
            case Begin():
                self._draws[me.slots] += 1
                if self.thread.keeps_time:
                    me.keep(CLOCK, _ZERO)
                    me.keep(DEADLINE, _ZERO)
                yield 1, me
            case Halt():
                self.table.counter[me.slots] = IDLE

    def _stand(self, at: int, stand: Stand, me: Selection) -> _Moves:
        if stand.until is not None:
            # A condition that holds lets a row through once a tick, so a loop round it cannot spin.
            through = holds(stand.until.run(me)) & ~self._passed[at][me.slots]
            if through.any():
                self._passed[at][me.slots[through]] = True
                self.remember_ending(me.slots[through], None)
                yield at + 1, me.only(through)
                if through.all():
                    return
                me = me.only(~through)
        self.table.counter[me.slots] = at
        if self.owner == PAIR and (first := _numbers(me, FIRST_SYNC)).min() == 0:
            me.keep(FIRST_SYNC, Maybe(np.where(first == 0, float(at), first)))
        if stand.duration is not None:
            now, last = _numbers(me, CLOCK), _numbers(me, DEADLINE)
            # A wait ends on a tick, and so late. The next one makes that up, to keep the rhythm.
            begins = np.where((last <= now + _SLACK) & (last > now - me.dt + _SLACK), last, now)
            me.keep(DEADLINE, Maybe(begins + or_zero(stand.duration.run(me))))
        if stand.shuffle is not None:
            me.site = stand.shuffle
            me.keep(ORDER, Maybe(me.keys()))
        if stand.composes:
            me.keep(BUSY, _TRUE)
        for age in stand.ages:
            me.keep(age, _ZERO)

    def remember_ending(
        self, slots: Indices, event: int | None, whose: Indices | None = None
    ) -> None:
        """What ended a sync, for `happened`."""
        if "happened" in self.thread.mentions:
            me = self.select(slots)
            me.keep(LAST, Maybe(np.array([0 if event is None else event + 1])))
            me.keep(WHOSE, Maybe(np.full(1, -1) if whose is None else whose))

    def due(self) -> list[tuple[int, Indices]]:
        """The slots whose time is up, whose condition holds, or whose composition is over."""
        found = []
        for at, slots in self.standing.items():
            stand = self.thread.code[at]
            if not isinstance(stand, Stand) or not (
                stand.duration or stand.until or stand.composes
            ):
                continue
            me, over = self.select(slots), np.zeros(len(slots), bool)
            if stand.duration is not None:
                over |= _numbers(me, DEADLINE) <= _numbers(me, CLOCK) + _SLACK
            if stand.composes:
                over |= _numbers(me, BUSY) == 0
            if stand.until is not None:
                over |= holds(stand.until.run(me))
                self._passed[at][slots[over]] = True
            if over.any():
                self.remember_ending(slots[over], None)
                found.append((at, slots[over]))
        return found

    def run_bodies(self, ticked: Mask) -> None:
        """Run what goes on while slots stand. `ticked` is by slot."""
        for at, slots in self.standing.items():
            stand = self.thread.code[at]
            if isinstance(stand, Stand) and stand.body and len(slots := slots[ticked[slots]]):
                for me in self._turns(slots, writes=True):
                    if stand.composes:
                        me.keep(BUSY, _FALSE)
                    stand.body(me)
        if self.thread.constraints:
            self._run_where(self.thread.constraints, self.live & ticked)

    def _run_where(self, steps: tuple[Step, ...], mask: Mask) -> None:
        for step in steps if mask.any() else ():
            step(self.select(np.flatnonzero(mask)))

    @property
    def live(self) -> Mask:
        result: Mask = self.active & (self.table.counter != IDLE)
        return result

    def pass_time(self, ticked: Mask) -> None:
        """A clock stops with its owner's ticks, but not in the thread that is blocking them."""
        if CLOCK not in self.table.variables:
            return
        runs = ticked & self.active
        for at, slots in self.standing.items():
            stand = self.thread.code[at]
            runs[slots] |= isinstance(stand, Stand) and stand.blocks_tick
        if runs.any():
            me = self.select(np.flatnonzero(runs))
            me.keep(CLOCK, Maybe(_numbers(me, CLOCK) + me.dt))


def _numbers(me: Selection, key: str) -> Floats:
    value = me.variable(key)
    return np.zeros(me.count) if value is None else me.full(value.data)


def _split(me: Selection, mask: Mask, then: int, otherwise: int) -> _Moves:
    if mask.any():
        yield then, me.only(mask)
    if not mask.all():
        yield otherwise, me.only(~mask)
