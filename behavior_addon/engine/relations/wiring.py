"""Who holds whom, and what patterns have attached to relations. Filled in as a shot compiles."""

from dataclasses import dataclass, field

from ...model.statements import Upon


@dataclass(frozen=True)
class Gate:
    """Open where a relation is active, a machine is in the state `at`, or a thread at that sync."""

    table: int
    at: int = 0


@dataclass(frozen=True)
class Hold:
    """A change that lasts for as long as all of its gates are open."""

    kind: str
    target: int
    gates: tuple[Gate, ...]


@dataclass(frozen=True)
class Reaction:
    gate: Gate
    relation: int
    line: Upon


@dataclass
class Wiring:
    holds: list[Hold] = field(default_factory=list)
    reactions: list[Reaction] = field(default_factory=list)
    controls: set[tuple[int, int]] = field(default_factory=set)  # tables: by whom, and of what
