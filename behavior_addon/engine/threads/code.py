"""Flatten a thread's or script's statements into instructions, so that a counter is its place."""

from dataclasses import dataclass, field, replace
from functools import reduce

from ...model import statements as st
from ...model.document import Script, Thread
from ...model.expressions import Binary, Expression, Member, Name, Number
from ...model.problems import Origin
from ...vocabulary import parameters as p
from ...vocabulary.registry import WORDS
from ..blocks import compile_block, compile_condition, compile_statement
from ..expressions import compile_as
from ..names import Scope
from ..relations import changes
from ..relations.patterns import Wired
from ..relations.wiring import Gate
from ..values import Compiled, Step
from . import references
from .events import TICK, Bid, Reference

# How often a loop may go round without a sync. Each pass of an action holds on to a proposal.
MAX_PASSES, MAX_PASSES_WITH_ACTIONS = 10_000, 100
MAX_ALL_PASSES = 100_000  # of nested loops together


@dataclass
class Begin:
    """Instruction 0."""


@dataclass
class Halt:
    """The last instruction."""


@dataclass
class Act:
    step: Step
    writes: bool  # to actors, and not only to the thread's variables
    may_end: bool  # this very thread


@dataclass
class Test:
    condition: Compiled
    otherwise: int = 0


@dataclass
class Goto:
    target: int = 0


@dataclass
class Lap:
    """The top of a script's loop, which an actor passes at most once a tick."""


@dataclass
class Again:
    """A loop's end. In a script, an actor that has been at its top on this tick goes on instead."""

    target: int
    origin: Origin
    most: int


@dataclass
class Stand:
    """A sync. One that `composes` ends when its body has run and has no primitive under way."""

    origin: Origin
    requests: list[Reference] = field(default_factory=list)
    shuffle: int | None = None  # the site of its draws
    duration: Compiled | None = None
    until: Compiled | None = None
    body: Step | None = None
    ages: list[str] = field(default_factory=list)  # its primitives' variables
    composes: bool = False
    blocks_tick: bool = False


Instruction = Begin | Halt | Act | Test | Goto | Lap | Again | Stand


def flatten(scope: Scope, item: Thread | Script) -> list[Instruction]:
    writer = _Writer(scope, item)
    writer.block(scope, item.body)
    # A script whose commands are done is still the actor's, for its constraints and handlers.
    return [*writer.code, Stand(item.origin) if isinstance(item, Script) else Halt()]


def may_write(code: list[Instruction], start: int) -> bool:
    """Whether running from here to the next sync can change an actor."""
    pending, seen = [start], set()
    while pending:
        if (at := pending.pop()) in seen:
            continue
        seen.add(at)
        match code[at]:
            case Act(writes=True):
                return True
            case Test(otherwise=target):
                pending += [at + 1, target]
            case Goto(target) | Again(target):
                pending.append(target)
            case Act() | Begin() | Lap():
                pending.append(at + 1)
            case Stand(until=until) if until is not None:
                pending.append(at + 1)
    return False


class _Writer:
    def __init__(self, scope: Scope, item: Thread | Script) -> None:
        self.code: list[Instruction] = [Begin()]
        self._is_script = isinstance(item, Script)
        self._every = item.every if isinstance(item, Thread) else None
        self._exits: list[list[Goto]] = []
        self._per_tick = scope.fixed
        if self._every is not None:
            period = compile_as(scope, "The time between ticks", p.seconds(""), self._every)
            scope.fixed = {"dt": period, **scope.fixed}

    def block(self, scope: Scope, block: st.Block) -> None:
        scope = replace(scope, variables=dict(scope.variables))
        for statement in block:
            if isinstance(statement, st.Branch):
                self._branch(scope, statement)
            else:
                self._line(scope.at(statement.origin), statement)

    def _line(self, scope: Scope, line: st.Statement) -> None:
        match line:
            case st.Loop():
                self._loop(scope, line)
            case st.Sync():
                self._sync(scope, line)
            case st.Together(body):
                self._stand(scope, Stand(scope.origin, composes=True), body)
            case st.Play():
                raise scope.fail("A script cannot play a pattern. Have it 'start' a sequence.")
            case st.Break():
                if not self._exits:
                    raise scope.fail("This 'break' is in no loop. To end the thread, write 'stop'.")
                self._exits[-1].append(leave := Goto())
                self.code.append(leave)
            case _ if self._takes_time(scope, line):
                self._stand(scope, Stand(scope.origin, composes=True), (line,))
            case _:
                writes = not _is_own(scope, line)
                may_end = isinstance(line, st.Stop | st.Jump | st.Eliminate)
                self.code.append(Act(compile_statement(scope, line), writes, may_end))

    def _takes_time(self, scope: Scope, line: st.Statement) -> bool:
        if isinstance(line, st.Do) and line.call.name in WORDS:
            return self._is_script or WORDS[line.call.name].role == "primitive"
        is_free = _is_own(scope, line) or isinstance(line, st.Jump | st.Start | st.Stop | st.Change)
        return self._is_script and not is_free

    def _branch(self, scope: Scope, branch: st.Branch) -> None:
        exits = []
        for arm in branch.arms:
            test = None
            if arm.condition is not None:
                here = scope.at(arm.origin)
                self.code.append(test := Test(compile_condition(here, arm.condition)))
            self.block(scope, arm.body)
            exits.append(Goto())
            self.code.append(exits[-1])
            if test is not None:
                test.otherwise = len(self.code)
        for each in exits:
            each.target = len(self.code)

    def _loop(self, scope: Scope, loop: st.Loop) -> None:
        condition, body = loop.condition, loop.body
        if loop.count is not None:
            compile_as(
                replace(scope, sites=scope.sites.copy()), "The count", p.number(""), loop.count
            )
            left = Name(f"passes left at {len(self.code)}")  # no user's name has spaces
            self._line(scope, st.Let(left.name, loop.count))
            condition = Binary(">=", left, Number(0.5))
            body = (st.Assign(left.name, Binary("-", left, Number(1)), origin=loop.origin), *body)
        top, test = len(self.code), None
        if self._is_script:
            self.code.append(Lap())
        if condition is not None:
            self.code.append(test := Test(compile_condition(scope, condition)))
        self._exits.append([])
        self.block(scope, body)
        acts = any(isinstance(line, st.Do | st.Send) for line in st.lines_of(body))
        self.code.append(Again(top, loop.origin, MAX_PASSES_WITH_ACTIONS if acts else MAX_PASSES))
        if self._is_script:
            self._stand(scope, Stand(loop.origin, composes=True), ())
            self.code.append(Goto(top))
        for leave in self._exits.pop():
            leave.target = len(self.code)
        if test is not None:
            test.otherwise = len(self.code)

    def _sync(self, scope: Scope, sync: st.Sync) -> None:
        assert scope.handle is not None
        awaited, conditions = [], [sync.until] if sync.until else []
        for event in sync.waits:
            if (value := _as_value(scope, event)) is None:
                awaited.append(event)
            else:
                conditions.append(value)
        duration = sync.duration
        if self._every is not None and st.Event(TICK) in awaited and duration is None:
            awaited, duration = [x for x in awaited if x != st.Event(TICK)], self._every
        stand = Stand(sync.origin, references.requests(scope, sync.requests))
        stand.shuffle = scope.site("shuffled") if sync.shuffled else None
        if duration is not None:
            stand.duration = compile_as(scope.within("wait"), "The time", p.seconds(""), duration)
        if conditions:
            either = reduce(lambda a, b: Binary("or", a, b), conditions)
            stand.until = compile_condition(scope, either)
        kinds, blocked = scope.links.events.kinds, references.blocks(scope, sync.blocks)
        stand.blocks_tick = any(kinds[each.event].name == TICK for each in blocked)
        place = scope.handle.index, scope.owner, len(self.code)
        for each in (*stand.requests, *references.waits(scope, tuple(awaited))):
            kinds[each.event].listeners.append(Bid(*place, each, sync.origin))
        for each in blocked:
            kinds[each.event].blockers.append(Bid(*place, each, sync.origin))
        for line in sync.wiring if isinstance(sync, Wired) else ():
            here, gate = (
                scope.at(line.origin),
                Gate(scope.handle.index, len(self.code)),
            )
            if isinstance(line, st.Change):
                changes.hold(here, line, gate)
            else:
                changes.react(here, line, gate)
        self._stand(scope, stand, sync.body)

    def _stand(self, scope: Scope, stand: Stand, body: st.Block) -> None:
        if body or stand.composes:
            stand.body = compile_block(replace(scope, fixed=self._per_tick, ages=stand.ages), body)
        self.code.append(stand)


def _is_own(scope: Scope, line: st.Statement) -> bool:
    """Whether a line sets only a variable of the thread."""
    if isinstance(line, st.Assign):
        head = line.name.partition(".")[0]
        return head in scope.variables and head != st.OTHER
    return isinstance(line, st.Let)


def _as_value(scope: Scope, event: st.Event) -> Expression | None:
    """`until hungry` reads like an event, but is a condition if the user has such a value."""
    if (references.owner_kind(scope.owner, event), event.name) in scope.links.events.requested:
        return None
    known = {
        "": (*scope.variables, *scope.cells, *scope.inputs, *scope.fixed, *scope.attributes),
        st.WORLD: (*scope.shared,),
        st.OTHER: (*scope.attributes,),
    }.get(event.owner, ())
    if event.name not in known and not (scope.owner == st.WORLD and event.name in scope.shared):
        return None
    return Member(Name(event.owner), event.name) if event.owner else Name(event.name)
