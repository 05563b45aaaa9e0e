"""Sun and Green's relations. A relation's body holds all its lines, in the order written."""

from __future__ import annotations

from dataclasses import dataclass

from .expressions import Call, Expression
from .machines import Lines
from .statements import Element

# The blocks of a relation, besides its response.
ENTRY, EXIT, OTHERWISE, FINALLY, FINALLY_FOR_WORLD = MOMENTS = (
    "entry",
    "exit",
    "otherwise",
    "finally",
    "finally for world",
)
VALUE, TEMPORAL, STOCHASTIC = "value", "temporal", "stochastic"


@dataclass(frozen=True)
class Relation(Element):
    """How responders react to a source. With neither `source` nor `cue`, each is its own.

    With no `responder`, they are all the text's actors. One with a `strength` has a computed
    priority, and needs that to be above its `threshold`.
    """

    name: str
    source: Expression | None = None
    responder: Expression | None = None
    body: Lines = ()
    cue: str = ""
    until_cue: str = ""
    duration: Expression | None = None
    at_least: Expression | None = None
    again_after: Expression | None = None
    aspect: str = ""
    priority: Expression | None = None
    strength: Expression | None = None
    threshold: Expression | None = None
    guard: Expression | None = None
    strongest: bool = False
    suspended: bool = False
    muted: bool = False

    @property
    def class_name(self) -> str:
        """Its responders need not be a class, so the compiler picks them from all the actors."""
        return ""


@dataclass(frozen=True)
class Sense(Element):
    """A channel on which the source is detected."""

    call: Call


@dataclass(frozen=True)
class When(Element):
    """An enabling condition. All of a relation's must hold."""

    condition: Expression


@dataclass(frozen=True)
class Strength(Element):
    """A parameter. A temporal one runs from `value` to `other`; a stochastic one lies between."""

    name: str
    value: Expression
    kind: str = VALUE
    other: Expression | None = None
    once: bool = False  # drawn for each activation, and not on each tick


@dataclass(frozen=True)
class Switch(Element):
    name: str
    value: Expression


@dataclass(frozen=True)
class Arbitrate(Element):
    """Of an actor's active relations with one of these aspects, only the highest responds."""

    aspects: tuple[str, ...]
    class_name: str = ""
    guard: Expression | None = None
