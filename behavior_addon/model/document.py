"""A behavior document: parameters, slots, classes, populations, what actors do, and a set."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from .expressions import Call, Expression, Member, Name, dotted, walk
from .machines import Machine, Signals, Transition
from .problems import BehaviorError, Origin, Problem
from .relations import Arbitrate, Relation
from .rules import Rule
from .statements import (
    CUE,
    WORLD,
    Assign,
    Block,
    Constraints,
    Element,
    Event,
    Handler,
    Sync,
    lines_of,
)

FORMAT = 1
MAX_SET_MEMBERS, MAX_SET_DEPTH = 2000, 40
PROP = "prop"
SLOT_KINDS = ("object", "objects", "curve", PROP)
PLACEMENTS = ("inside", "on", "along", "at")


@dataclass(frozen=True)
class About(Element):
    """One line that says what the document does."""

    text: str


@dataclass(frozen=True)
class Param(Element):
    """A value shown in the sidebar. One that `fits_size` is written for an object of 1 m.

    One with `choices` is a text, and always one of those words.
    """

    name: str
    default: Expression
    minimum: Expression | None = None
    maximum: Expression | None = None
    fits_size: bool = False
    tooltip: str = ""
    choices: tuple[str, ...] = field(default=(), repr=False)  # the motion does not depend on them


@dataclass(frozen=True)
class Slot(Element):
    """A socket that the animator points at things in the scene. Empty, it is absent.

    One of the kind `PROP` is the object that holds the text, which is then for the other actors.
    """

    name: str
    kind: str = "object"
    tooltip: str = ""


@dataclass(frozen=True)
class ActorClass(Element):
    """Attributes and their first values. The nameless class describes the object attached to."""

    name: str = ""
    parent: str = ""
    attributes: tuple[Assign, ...] = ()


@dataclass(frozen=True)
class Populate(Element):
    """Scatter actors of a class. `name` tells two populations of one class apart."""

    count: Expression
    class_name: str
    placement: str = ""
    place: Expression | None = None
    spacing: Expression | None = None
    variation: Expression | None = None
    facing: Expression | None = None
    name: str = ""


@dataclass(frozen=True)
class Behavior(Element):
    """A block that runs on every tick, for one class or for all of the document's actors."""

    name: str
    class_name: str = ""
    body: Block = ()


@dataclass(frozen=True)
class Thread(Element):
    """A b-thread: one for each actor of a class, for each pair with a `partner`, or for the world.

    It is suspended while its `guard` is false. An `idle` one does nothing until it is started.
    """

    name: str
    class_name: str = ""
    body: Block = ()
    for_world: bool = False
    partner: Expression | None = None
    within: Expression | None = None
    priority: Expression | None = None
    every: Expression | None = None
    guard: Expression | None = None
    idle: bool = False
    muted: bool = False


@dataclass(frozen=True)
class Pattern(Thread):
    """Changes to relations that belong together. It runs by itself unless something plays it."""

    lasting: Expression | None = None


@dataclass(frozen=True)
class Sequence(Thread):
    """A thread that plays patterns. It runs by itself unless something plays it."""


@dataclass(frozen=True)
class Script(Element):
    """Cohen's behavior: commands, one a tick, with constraints and handlers."""

    name: str
    class_name: str = ""
    body: Block = ()
    constraints: tuple[Constraints, ...] = ()
    handlers: tuple[Handler, ...] = ()
    priority: Expression | None = None
    muted: bool = False


@dataclass(frozen=True)
class EventSet(Element):
    name: str
    events: tuple[Event, ...]


@dataclass(frozen=True)
class WorldAttributes(Element):
    """Values that all can read as `world.NAME`, and that only the world's threads can set."""

    attributes: tuple[Assign, ...] = ()


@dataclass(frozen=True)
class Set(Element):
    """A stand-in for the user's scene: props, looks, timing and a camera."""

    body: Block = ()


Conduct = Behavior | Thread | Script | Machine | Signals | Relation
Switchable = Thread | Script | Machine | Relation
Item = (
    About
    | Param
    | Slot
    | ActorClass
    | WorldAttributes
    | EventSet
    | Populate
    | Conduct
    | Arbitrate
    | Rule
    | Set
)
_Item = TypeVar("_Item", bound=Item)


@dataclass(frozen=True)
class Document(Element):
    """Everything one text or tree says, in the order it was written."""

    items: tuple[Item, ...] = ()
    format: int = FORMAT
    closing_comment: tuple[str, ...] = ()

    def all(self, kind: type[_Item]) -> tuple[_Item, ...]:
        return tuple(item for item in self.items if isinstance(item, kind))

    @cached_property
    def digest(self) -> bytes:
        """Of what it says, without its comments."""
        return hashlib.blake2b(repr(self.items).encode()).digest()

    @cached_property
    def conduct(self) -> tuple[Conduct, ...]:
        """The items that say what actors do."""
        return tuple(item for item in self.items if isinstance(item, Conduct))

    @cached_property
    def threads(self) -> tuple[Switchable, ...]:
        """What can be started, stopped and muted: threads, scripts, machines and relations."""
        return tuple(item for item in self.items if isinstance(item, Switchable))

    @property
    def is_for_others(self) -> bool:
        """Whether the object that holds it stays a prop, and the scene's actors run it."""
        return any(slot.kind == PROP for slot in self.all(Slot))

    @property
    def about(self) -> str:
        return " ".join(item.text for item in self.all(About))

    @property
    def is_scene(self) -> bool:
        """Whether it brings its own actors or set, rather than being attached to an object."""
        return bool(self.all(Populate) or self.all(Set))

    def counts_actors(self, param: str) -> bool:
        """Whether a parameter is a population's count, and so a whole number."""
        return Name(param) in self._counts

    @cached_property
    def _counts(self) -> frozenset[Expression]:
        return frozenset(item.count for item in self.all(Populate))

    @cached_property
    def event_sets(self) -> Mapping[str, tuple[Event, ...]]:
        """By name. Raises `BehaviorError` for one that is too large once written out."""
        sets = {each.name: each.events for each in self.all(EventSet)}
        for each in self.all(EventSet):
            within: tuple[str, ...] = (each.name,)
            waiting, found = [(within, each.events)], 0
            while waiting:
                within, events = waiting.pop()
                if (found := found + len(events)) > MAX_SET_MEMBERS or len(within) > MAX_SET_DEPTH:
                    raise BehaviorError(
                        each.origin,
                        f"This comes to over {MAX_SET_MEMBERS:,} events, or holds sets over "
                        f"{MAX_SET_DEPTH} deep. List its events once each.",
                    )
                inner = (x.name for x in events if x.name in sets and x.name not in within)
                waiting += [((*within, name), sets[name]) for name in inner]
        return sets

    @cached_property
    def doubts(self) -> tuple[Problem, ...]:
        """A warning for each line that may have a decimal comma."""
        lines = (
            *self.items,
            *self._lines,
            *(x for each in self.all(Set) for x in lines_of(each.body)),
        )
        origins = dict.fromkeys(line.origin for line in lines if line.origin.comma)
        mend = "For two, put a space after the comma."
        return tuple(Problem(x, f"{x.doubt} {mend}", "warning") for x in origins)

    def lines(self) -> Iterator[Element]:
        """Every line outside the set and the parameters, at any depth."""
        return iter(self._lines)

    @cached_property
    def _lines(self) -> tuple[Element, ...]:
        return tuple(self._walk_lines())

    def _walk_lines(self) -> Iterator[Element]:
        for item in self.items:
            if isinstance(item, ActorClass | WorldAttributes):
                yield from lines_of((item, *item.attributes))
            elif isinstance(item, Script):
                yield from lines_of((item, *item.constraints, *item.handlers))
            elif not isinstance(item, Param | Set):
                yield from lines_of((item,))

    def expressions(self) -> Iterator[tuple[Origin, Expression]]:
        """Every expression and sub-expression of `lines`."""
        return iter(self._expressions)

    @cached_property
    def _expressions(self) -> tuple[tuple[Origin, Expression], ...]:
        roots = ((line.origin, root) for line in self._lines for root in line.operands())
        return tuple((origin, inner) for origin, root in roots for inner in walk(root))

    @cached_property
    def paths(self) -> frozenset[str]:
        """Every name that is read, with its dots."""
        return frozenset(dotted(expression) for _, expression in self._expressions)

    def cues(self, *, marked_only: bool = False) -> list[str]:
        """The world's events that are awaited, blocked or counted, and that markers can fire.

        With `marked_only`, just those that are written with the word `cue`.
        """
        sets = self.event_sets
        found: dict[str, None] = {}
        for item in self.threads:
            if isinstance(item, Relation):
                found |= {name: None for name in (item.cue, item.until_cue) if name}
            own = WORLD if isinstance(item, Thread | Machine) and item.for_world else ""
            for event in (x for line in lines_of(item.body) for x in members(heeded(line), sets)):
                if (event.owner or own) in ((CUE,) if marked_only else (WORLD, CUE)):
                    found[event.name] = None
        for _, expression in () if marked_only else self.expressions():
            match expression:
                case Call("times" | "happened", (Member(Name(owner), name),)) if owner == WORLD:
                    found[name] = None
                case Call("times", (Name(name),)) if any(x.for_world for x in self.all(Thread)):
                    found[name] = None
        return list(found)


def heeded(line: Element) -> tuple[Event, ...]:
    """The events that a line waits for or blocks."""
    if isinstance(line, Sync):
        return line.waits + line.blocks
    return line.events if isinstance(line, Transition) else ()


def members(
    events: tuple[Event, ...], sets: Mapping[str, tuple[Event, ...]], within: tuple[str, ...] = ()
) -> Iterator[Event]:
    """Events, with each set replaced by its members. A set's owner goes to those that have none."""
    for event in events:
        if event.name not in sets or event.name in within:
            yield event
            continue
        for member in members(sets[event.name], sets, (*within, event.name)):
            yield Event(member.name, member.owner or event.owner)
