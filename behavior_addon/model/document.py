"""A behavior document: parameters, slots, actor classes, populations, behaviors and a set."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from .expressions import Call, Expression, Name, walk
from .problems import Origin

FORMAT = 1
SLOT_KINDS = ("object", "objects", "curve")
PLACEMENTS = ("inside", "on", "along", "at")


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


@dataclass(frozen=True)
class Assign(Element):
    """Give an attribute a value. In a set, give a piece a name."""

    name: str
    value: Expression


@dataclass(frozen=True)
class Let(Element):
    """Name a value for the rest of this block, on this tick."""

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


Statement = Assign | Let | Do | Branch
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class About(Element):
    """One line that says what the document does."""

    text: str


@dataclass(frozen=True)
class Param(Element):
    """A value shown in the sidebar. One that `fits_size` is written for an object of 1 m."""

    name: str
    default: Expression
    minimum: Expression | None = None
    maximum: Expression | None = None
    fits_size: bool = False
    tooltip: str = ""


@dataclass(frozen=True)
class Slot(Element):
    """A socket that the animator points at things in the scene. Empty, it is absent."""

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
class Set(Element):
    """A stand-in for the user's scene: props, looks, timing and a camera."""

    body: Block = ()


Item = About | Param | Slot | ActorClass | Populate | Behavior | Set
_Item = TypeVar("_Item", bound=Item)


@dataclass(frozen=True)
class Document(Element):
    """Everything one text or tree says, in the order it was written."""

    items: tuple[Item, ...] = ()
    format: int = FORMAT
    closing_comment: tuple[str, ...] = ()

    def all(self, kind: type[_Item]) -> tuple[_Item, ...]:
        return tuple(item for item in self.items if isinstance(item, kind))

    @property
    def about(self) -> str:
        return " ".join(item.text for item in self.all(About))

    @property
    def is_scene(self) -> bool:
        """Whether it brings its own actors or set, rather than being attached to an object."""
        return bool(self.all(Populate) or self.all(Set))

    def counts_actors(self, param: str) -> bool:
        """Whether a parameter is a population's count, and so a whole number."""
        return any(item.count == Name(param) for item in self.all(Populate))

    def expressions(self) -> Iterator[tuple[Origin, Expression]]:
        """Every expression and sub-expression outside the set and the parameters."""
        roots: list[tuple[Origin, Expression | None]] = []
        for item in self.items:
            if isinstance(item, ActorClass):
                roots += [(line.origin, line.value) for line in item.attributes]
            elif isinstance(item, Populate):
                parts = (item.count, item.place, item.spacing, item.variation, item.facing)
                roots += [(item.origin, part) for part in parts]
            elif isinstance(item, Behavior):
                roots += [(line.origin, _expression_of(line)) for line in lines_of(item.body)]
        for origin, root in roots:
            if root is not None:
                yield from ((origin, inner) for inner in walk(root))


def lines_of(block: Block) -> Iterator[Assign | Let | Do | Arm]:
    """Every line of a block, at any depth, from top to bottom."""
    for statement in block:
        if isinstance(statement, Branch):
            for arm in statement.arms:
                yield arm
                yield from lines_of(arm.body)
        else:
            yield statement


def _expression_of(line: Assign | Let | Do | Arm) -> Expression | None:
    if isinstance(line, Arm):
        return line.condition
    return line.call if isinstance(line, Do) else line.value
