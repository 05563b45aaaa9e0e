"""A state, ready to run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...model import statements as st
from ...vocabulary.parameters import Parameter
from ..cells import Cell
from ..links import Handle
from ..signals import Network
from ..values import Compiled, Step
from .tree import Node


@dataclass(frozen=True)
class Integration:
    output: Cell
    by: str
    parts: list[Cell | None]  # by child
    value: Compiled | None


@dataclass
class CompiledState:
    node: Node
    machine: Handle
    threads: Sequence[Handle]
    cells: dict[str, Cell] = field(default_factory=dict)  # those that it declares, and its outputs
    outputs: dict[str, Cell] = field(default_factory=dict)
    clock: Cell | None = None
    resets: list[tuple[Cell, Compiled, bool]] = field(default_factory=list)  # on entry, unless kept
    signals: Network | None = None
    hooks: dict[str, Step] = field(default_factory=dict)
    running: Step | None = None
    ages: list[str] = field(default_factory=list)
    priority: Compiled | None = None
    integrations: list[Integration] = field(default_factory=list)
    motion_by: str = "sum"
    has_work: bool = False  # on every tick, in it or below it

    def cell(self, name: str, kind: Parameter, read_only: str = "") -> Cell:
        """A value of this state's own, in its machine's table."""
        key, of_world = f"{self.node.index} {name}", self.machine.owner == st.WORLD
        return Cell(self.machine.index, key, kind, of_world, read_only)
