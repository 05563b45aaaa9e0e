"""Reduce statements to what the search follows: syncs, branches, raised events and controls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ...model import statements as st
from ...model.document import Script, members
from ...model.expressions import Expression
from ...model.problems import Origin
from ...space.arrays import Mask
from ...vocabulary.registry import WORDS
from ..compiler import Program
from ..relations.patterns import Wired
from ..threads.events import CONTACT, OFFERS
from ..threads.references import owner_kind
from .conditions import FREE, Conditions, always, is_the_engines
from .processes import (
    START,
    STOP,
    Code,
    Control,
    Count,
    Gate,
    Goto,
    Pass,
    Process,
    Raise,
    Stand,
    Test,
)
from .situations import OTHERS, Event

MOST_PASSES = 64  # a loop with more may end after any pass
_MATTERS = (
    st.Sync | st.Together | st.Break | st.Start | st.Stop | st.Jump | st.Raise | st.Eliminate
) | st.Change


@dataclass(frozen=True)
class Writer:
    """Writes code for one process, and notes on it what that code ties it to."""

    program: Program
    processes: list[Process]
    process: Process
    conditions: Conditions
    owner: str

    def events(self, written: Iterable[st.Event]) -> tuple[Event, ...]:
        return tuple(self._key(each) for each in self._members(written))

    def _members(self, written: Iterable[st.Event]) -> Iterator[st.Event]:
        sets = self.conditions.part.document.event_sets
        return members(tuple(written), sets)

    def _key(self, event: st.Event) -> Event:
        if event.name == CONTACT and event.owner in ("", st.PAIR):
            return st.PAIR, CONTACT
        kind = owner_kind(self.owner, event)
        return kind or ("" if event.owner in ("", "self") else OTHERS), event.name

    def block(self, lines: Iterable[st.Statement]) -> Code:
        """Of statements that take no time."""
        code: Code = []
        self._lines(code, tuple(lines), None)
        return code

    def routine(self, at: int, origin: Origin, lines: Iterable[st.Statement]) -> None:
        if code := self.block(lines):
            self.process.routines.append((at, origin, code))

    def story(self, lines: st.Block, *, is_script: bool) -> None:
        code = self.process.code
        code.append(Goto(1))  # so that no sync is numbered 0
        self._lines(code, lines, _Story(is_script, []))
        if is_script:
            code.append(Stand(self.process.origin, forever=True))

    def _lines(self, code: Code, lines: st.Block, story: "_Story | None") -> None:
        for line in lines:
            if isinstance(line, st.Branch):
                if any(_matters(each, story) for each in st.lines_of((line,))):
                    self._branch(code, line, story)
            elif story is None:
                code += self._effects(line)
            elif isinstance(line, st.Loop):
                self._loop(code, line, story)
            elif isinstance(line, st.Break):
                story.exits.append(leave := Goto())
                code.append(leave)
            elif isinstance(line, st.Sync):
                self._sync(code, line)
            elif isinstance(line, st.Together):
                self.routine(len(code), line.origin, line.body)
                code.append(Stand(line.origin, ending=always(FREE)))
            else:
                code += self._effects(line)
                if _takes_time(line, story):
                    code.append(Stand(line.origin, ending=always(FREE)))

    def _test(self, origin: Origin, condition: Expression) -> Test:
        shown = None if is_the_engines(condition) else origin
        return Test(self.conditions.of(origin, condition), shown)

    def _branch(self, code: Code, branch: st.Branch, story: "_Story | None") -> None:
        exits = []
        for arm in branch.arms:
            test = None if arm.condition is None else self._test(arm.origin, arm.condition)
            code += [test] if test else []
            self._lines(code, arm.body, story)
            exits.append(leave := Goto())
            code.append(leave)
            if test is not None:
                test.otherwise = len(code)
        for each in exits:
            each.target = len(code)

    def _loop(self, code: Code, loop: st.Loop, outer: "_Story") -> None:
        test: Test | Pass | None = None
        passes = loop.count and self.conditions.fixed(loop.origin, loop.count)
        if isinstance(passes, float) and passes <= MOST_PASSES:
            first = self.process.first
            test = Pass(len(first.counts))
            self.process.first = first._replace(counts=(*first.counts, 0))
            code.append(Count(test.slot, max(int(passes + 0.5), 0)))
        elif loop.count is not None:
            test = Test(always(FREE), loop.origin)
        elif loop.condition is not None:
            test = self._test(loop.origin, loop.condition)
        top, story = len(code), replace(outer, exits=[])
        code += [test] if test else []
        self._lines(code, loop.body, story)
        if story.is_script and not isinstance(code[-1], Stand):
            code.append(Stand(loop.origin, ending=always(FREE)))
        code.append(Goto(top))
        for leave in story.exits:
            leave.target = len(code)
        if test is not None:
            test.otherwise = len(code)

    def _sync(self, code: Code, sync: st.Sync) -> None:
        process, written = self.process, self.events(sync.waits)
        # What reads like an event may be a value, for which the compiler has made no bid.
        kinds = self.program.events.kinds
        bid = {x.name for x in kinds if any(each.origin == sync.origin for each in x.listeners)}
        stand = Stand(sync.origin, self.events(sync.requests), shuffled=sync.shuffled)
        stand.waits, stand.forever = tuple(x for x in written if x[1] in bid), sync.forever
        stand.blocks = tuple(x for each in self._members(sync.blocks) for x in self._blocked(each))
        if sync.duration is not None or stand.waits != written:
            stand.ending = always(FREE)
        elif sync.until is not None:
            stand.ending = self.conditions.of(sync.origin, sync.until)
            stand.is_until = True
        stand.strangers = tuple(
            name for owner, name in self.events(sync.blocks) if self._is_a_strangers(owner)
        )
        process.emits.update(stand.requests)
        process.hears.update(stand.requests, stand.waits)
        process.blocks.update(event for event, _ in stand.blocks)
        self.routine(len(code), sync.origin, sync.body)
        for line in sync.wiring if isinstance(sync, Wired) else ():
            gate = process.index, len(code)
            if isinstance(line, st.Change):
                self.hold(line, gate)
                continue
            for relation in (self.processes[at] for at in self._named(line.relation)):
                relation.reads.add(process.index)
                replace(self, process=relation, owner="").react(line.body, gate)
        code.append(stand)

    def _is_a_strangers(self, owner: str) -> bool:
        """Whether an event of this owner is in another search than the process."""
        if self.owner == st.WORLD:
            return owner == st.PAIR
        return owner not in (self.owner, st.WORLD)

    def _blocked(self, event: st.Event) -> Iterator[tuple[Event, Mask | None]]:
        known, part, key = self.program.events, self.conditions.part, self._key(event)
        is_bodily = known.is_action(event.name) or event.name in (*OFFERS, *known.conduct)
        if event.owner == "everyone" or (
            is_bodily and not event.owner and event.name != CONTACT and key not in known.requested
        ):
            yield ("", event.name), None
        elif key[0] != OTHERS:
            yield key, None
        elif event.owner in part.ancestries:
            yield ("", event.name), part.members(event.owner)

    def react(self, lines: st.Block, gate: Gate | None = None) -> None:
        """What this relation does as it becomes active, and holds while it is."""
        for line in (x for x in lines if isinstance(x, st.Change) and x.held):
            self.hold(line, (self.process.index, -1), *([gate] if gate else []))
        self.process.reactions.append((gate, self.block(lines)))

    def hold(self, line: st.Change, *gates: Gate) -> None:
        for target in (self.processes[at] for name in line.targets for at in self._named(name)):
            target.holds.append((line.kind, gates))
            target.reads.update(index for index, _ in gates)

    def _named(self, name: str | None, kind: type = object) -> tuple[int, ...]:
        parts, document = self.program.parts, self.conditions.part.document
        own = (x for x in self.program.roll.handles if parts[x.part].document is document)
        return tuple(
            x.index for x in own if name in (None, x.item.name) and isinstance(x.item, kind)
        )

    def control(self, kind: str, targets: Iterable[int]) -> Control:
        made = Control(kind, tuple(targets))
        self.process.controls.update(made.targets)
        return made

    def raising(self, event: Event) -> Raise:
        self.process.emits.add(event)
        return Raise(event)

    def _effects(self, line: st.Statement) -> Code:
        match line:
            case st.Raise(event):
                return [self.raising(each) for each in self.events((event,))]
            case st.Start(name):
                return [self.control(START, self._named(name))]
            case st.Stop(name):
                is_own = name in ("", self.process.name)
                return [self.control(STOP, (self.process.index,) if is_own else self._named(name))]
            case st.Jump(name):
                leave = self.control(STOP, self._named(None, Script))
                return [leave, self.control(START, self._named(name, Script))]
            case st.Eliminate():
                return [
                    self.control(STOP, (x.index for x in self.processes if x.owner != st.WORLD))
                ]
            case st.Change(kind, names, held=False):
                return [self.control(kind, (at for name in names for at in self._named(name)))]
        return []


@dataclass(frozen=True)
class _Story:
    is_script: bool
    exits: list[Goto]  # from the innermost loop


def _takes_time(line: st.Element, story: _Story) -> bool:
    if isinstance(line, st.Do):
        return story.is_script or WORDS[line.call.name].role == "primitive"
    return story.is_script and isinstance(line, st.Raise | st.Send | st.Create)


def _matters(line: st.Element, story: _Story | None) -> bool:
    if isinstance(line, _MATTERS):
        return True
    return story is not None and (isinstance(line, st.Loop) or _takes_time(line, story))
