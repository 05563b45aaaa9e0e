"""The statements that behaviors, threads, scripts and handlers are made of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import get_args

from .expressions import Call, Expression, walk
from .problems import Origin

WORLD, CUE, OTHER, PAIR = "world", "cue", "other", "pair"  # owners of events, besides classes
TRIGGERS = ("proximity", "collision", "presence", "message")
SUSPEND, ARM, ACTIVATE = CHANGES = ("suspend", "arm", "activate")

_EXPRESSIONS = frozenset(get_args(Expression))

Values = tuple[tuple[str, Expression], ...]  # by attribute


@dataclass(frozen=True)
class Comment:
    """What the author wrote above a line and at its end, without the # signs."""

    above: tuple[str, ...] = ()
    beside: str = ""


@dataclass(frozen=True, kw_only=True)
class Element:
    """Anything that takes a line of text. Where it was written is no part of what it says."""

    origin: Origin = field(default=Origin(), compare=False, repr=False)
    comment: Comment = field(default=Comment(), repr=False)

    def operands(self) -> Iterator[Expression]:
        """The expressions on this line itself."""
        for name, value in vars(self).items():
            if name == "values":
                yield from (expression for _, expression in value)
            elif type(value) in _EXPRESSIONS:
                yield value


@dataclass(frozen=True)
class Assign(Element):
    """Give an attribute, or a part such as `next.position.z`, a value. In a set, name a piece."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Let(Element):
    """Name a value for the rest of this block. In a thread or script, it lasts across waits."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Do(Element):
    """Run an action."""

    call: Call


@dataclass(frozen=True)
class Arm(Element):
    """One `if`, `elif` or `else` of a branch. The `else` has no condition."""

    condition: Expression | None
    body: Block


@dataclass(frozen=True)
class Branch:
    """Each actor runs the first arm whose condition holds for it."""

    arms: tuple[Arm, ...]


@dataclass(frozen=True)
class Event:
    """An event or a set of them. With no owner, it belongs to whatever the thread is for."""

    name: str
    owner: str = ""

    def __str__(self) -> str:
        if self.owner == CUE:
            return f"cue {self.name}"
        return f"{self.owner}.{self.name}" if self.owner else self.name


@dataclass(frozen=True)
class Sync(Element):
    """Stand until a requested or awaited event fires, the time is up or the condition holds.

    Meanwhile the blocked events cannot fire, and the body runs on every tick.
    """

    requests: tuple[Event, ...] = ()
    waits: tuple[Event, ...] = ()
    blocks: tuple[Event, ...] = ()
    shuffled: bool = False
    duration: Expression | None = None
    until: Expression | None = None
    forever: bool = False
    body: Block = ()

    @property
    def has_an_end(self) -> bool:
        return bool(self.requests or self.waits or self.duration or self.until)


@dataclass(frozen=True)
class Together(Element):
    """Cohen's composition: run the body on every tick until its primitives end, or else once."""

    body: Block


@dataclass(frozen=True)
class Loop(Element):
    """Repeat while a condition holds, a number of times, or without end."""

    body: Block
    condition: Expression | None = None
    count: Expression | None = None


@dataclass(frozen=True)
class Break(Element):
    """Leave the innermost loop."""


@dataclass(frozen=True)
class Start(Element):
    """Start a thread from its top, unless it is running."""

    thread: str


@dataclass(frozen=True)
class Stop(Element):
    """End a thread; with no name, this one."""

    thread: str = ""


@dataclass(frozen=True)
class Jump(Element):
    """Leave the actor's script for another."""

    script: str


@dataclass(frozen=True)
class Raise(Element):
    """Fire an event as soon as the block is over, unless it is blocked. Nothing waits for it."""

    event: Event


@dataclass(frozen=True)
class Send(Element):
    """Send a text and some attributes, which arrive on the next tick."""

    text: Expression
    to: Expression
    within: Expression | None = None
    values: Values = ()


@dataclass(frozen=True)
class Create(Element):
    """Make actors of a class. `like` names the slot whose object they are copies of."""

    class_name: str
    count: Expression | None = None
    like: str = ""
    values: Values = ()


@dataclass(frozen=True)
class Eliminate(Element):
    """Take the actor out of the shot."""


@dataclass(frozen=True)
class Change(Element):
    """One of the `CHANGES`, to relations, machines or threads.

    One that is `held` lasts while the relation, state or pattern that it stands in is active.
    """

    kind: str
    targets: tuple[str, ...]
    held: bool = False


@dataclass(frozen=True)
class Play(Element):
    """Go through a pattern or a sequence: in a given time, stretched by a factor, or as it is."""

    name: str
    duration: Expression | None = None
    stretch: Expression | None = None
    forever: bool = False


@dataclass(frozen=True)
class At(Element):
    """Sun's time pattern: what happens so long after a pattern begins."""

    time: Expression
    body: Block = ()


@dataclass(frozen=True)
class Upon(Element):
    """Sun's relation pattern: what happens as a relation becomes active, while a pattern plays."""

    relation: str
    body: Block = ()


@dataclass(frozen=True)
class Handler(Element):
    """A block that runs when something happens to an actor. With no group, any actor counts."""

    trigger: str
    body: Block = ()
    group: Expression | None = None
    within: Expression | None = None
    text: Expression | None = None
    priority: Expression | None = None


@dataclass(frozen=True)
class Constraints(Element):
    """A block that runs on every tick for as long as its script is the actor's."""

    body: Block = ()


Control = Break | Start | Stop | Jump | Raise | Eliminate | Change | Play | At | Upon
Statement = Assign | Let | Do | Branch | Sync | Together | Loop | Send | Create | Control
Block = tuple[Statement, ...]


def expressions_of(lines: Iterable[Element]) -> Iterator[Expression]:
    """Every expression and sub-expression on these lines themselves."""
    return (inner for line in lines for root in line.operands() for inner in walk(root))


def lines_of(block: tuple[Statement | Element, ...]) -> Iterator[Element]:
    """Every line of a block, at any depth, from top to bottom."""
    for statement in block:
        if isinstance(statement, Branch):
            yield from lines_of(statement.arms)
        else:
            yield statement
            yield from lines_of(getattr(statement, "body", ()))
