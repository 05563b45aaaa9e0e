"""State machines and signals. A state's body holds all its lines, in the order written."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from .expressions import Expression
from .statements import Block, Branch, Element, Event, Values

HOOKS = ("entry", "exit", "suspend", "resume", "then")
INTEGRATIONS = ("priority", "choice", "mean", "sum", "min", "max")
OUTPUT_KINDS = ("number", "vector", "truth", "text", "actor")
TASKS = ("on", "each", "every")
MOTION = "motion"  # what `integrate` calls the proposals of actions

Lines = tuple[Element | Branch, ...]
_Line = TypeVar("_Line")


def only(lines: Lines, kind: type[_Line]) -> list[_Line]:
    return [line for line in lines if isinstance(line, kind)]


@dataclass(frozen=True)
class State(Element):
    name: str
    body: Lines = ()
    parallel: bool = False
    final: bool = False
    priority: Expression | None = None


@dataclass(frozen=True)
class Machine(Element):
    """The outermost state, for each actor of a class or for the world; or a part for others."""

    name: str
    class_name: str = ""
    body: Lines = ()
    for_world: bool = False
    parallel: bool = False
    scxml: bool = False
    every: Expression | None = None
    guard: Expression | None = None
    idle: bool = False
    muted: bool = False


@dataclass(frozen=True)
class Transition(Element):
    """All of its triggers must hold. One with no target changes no state."""

    targets: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    condition: Expression | None = None
    after: Expression | None = None
    chance: Expression | None = None
    priority: Expression | None = None
    blend: Expression | None = None
    suspend: bool = False
    restart: bool = False
    inside: bool = False
    body: Block = ()


@dataclass(frozen=True)
class Hook(Element):
    """A block for one of the `HOOKS`."""

    moment: str
    body: Block = ()


@dataclass(frozen=True)
class Initial(Element):
    targets: tuple[str, ...]


@dataclass(frozen=True)
class History(Element):
    """A target that leads back to where its state was, or the first time, to `default`."""

    name: str
    deep: bool = False
    default: tuple[str, ...] = ()


@dataclass(frozen=True)
class Use(Element):
    """Hold a thread, or a machine with values for its inputs and controls."""

    name: str
    values: Values = ()
    alias: str = ""


@dataclass(frozen=True)
class Input(Element):
    name: str
    default: Expression


@dataclass(frozen=True)
class ControlParameter(Element):
    name: str
    default: Expression
    minimum: Expression | None = None
    maximum: Expression | None = None


@dataclass(frozen=True)
class Output(Element):
    name: str
    kind: str = "number"


@dataclass(frozen=True)
class Variable(Element):
    name: str
    value: Expression
    kept: bool = False


@dataclass(frozen=True)
class Integrate(Element):
    """How an output, or `MOTION`, comes from a state's children: `by` a rule, or as a `value`."""

    name: str
    by: str = ""
    value: Expression | None = None


@dataclass(frozen=True)
class Signals(Element):
    """Equations, actions and tasks: for a class, or inside a state."""

    class_name: str = ""
    body: Lines = ()


@dataclass(frozen=True)
class SignalTask(Element):
    """Lines that run `on` or `each` an interval, or `every` so long."""

    kind: str
    value: Expression
    body: Lines = ()
