"""What running code keeps: a task for one tick, and a thread's table from tick to tick."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..space.arrays import Array, Floats, Indices, Mask, take
from ..vocabulary.context import Maybe
from .resolver import Proposal

# A counter at 0 is about to start. One above 0 stands at the sync that it numbers.
IDLE, RUNNING = -1, -2

# The engine's own variables. A user's are stored under their name and kind.
CLOCK = ".clock"  # seconds since the thread started
DEADLINE = ".deadline"  # on that clock
BUSY = ".busy"  # whether a composition has more to do
LAST = ".last"  # the number of the event that ended the last sync, plus 1
WHOSE = ".whose"  # the actor whose event that was
ORDER = ".order"  # the key that shuffles a request list
FIRST_SYNC = ".first"  # where a pair's row first stood
PAUSED, HELD = ".paused", ".held"  # suspended until further notice, and for this tick
NORMAL = "normal"


def written(column: Array, rows: Indices, value: Array) -> Array:
    """A column with some rows replaced. If all rows are given, they are in order."""
    if column.shape == (len(rows),) == value.shape and value.dtype == column.dtype:
        return value
    result = column.copy(order="F")
    result[slice(None) if len(rows) == len(column) else rows] = value
    return result


def store(variables: dict[str, Maybe], key: str, size: int, slots: Indices, value: Maybe) -> None:
    """Set a variable in some slots. It is absent in those for which it has never been set."""
    data, present = value
    if key not in variables:
        dtype = object if data.dtype.kind == "U" else data.dtype
        blank = np.zeros((size, *data.shape[1:]), dtype, order="F")
        variables[key] = Maybe(blank, np.zeros(size, bool))
    old, had = variables[key]
    has = np.ones(1, bool) if present is None else present
    had = np.ones(size, bool) if had is None else had
    variables[key] = Maybe(written(old, slots, data), written(had, slots, has))


@dataclass(frozen=True)
class Firing:
    """One event, fired together for some actors or pairs, or for the world if for none."""

    event: str
    first: Indices | None = None
    second: Indices | None = None
    number: int = -1


@dataclass(frozen=True)
class Held:
    """What a slow machine asked for and remembered when it last ran."""

    proposals: tuple[Proposal, ...] = ()
    memory: Mapping[int, Array] = field(default_factory=dict)


@dataclass
class Task:
    """What a behavior, thread or handler has at hand for one tick.

    `inputs`, `weight` and `limits` have a row for each actor, or one for all. The rest have a row
    for each slot of the task, which is an actor, a pair or the world.
    """

    inputs: Mapping[str, Array]  # parameters and slots
    weight: Floats
    slots: int
    variables: dict[str, Maybe] = field(default_factory=dict)
    limits: dict[str, Floats] = field(default_factory=dict)
    draws: Indices | None = None  # tells apart the times that one line runs in a tick
    partners: Indices | None = None  # of a pair thread
    period: int = 1  # the ticks that one run stands for


class Places(NamedTuple):
    """Where a thread's rows stand between ticks."""

    counter: Indices
    active: Mask | None
    first: Indices | None  # of pairs


@dataclass
class Table:
    """One thread's rows. Those of a pair thread are sorted by their two ends."""

    counter: Indices
    variables: dict[str, Maybe] = field(default_factory=dict)
    ends: tuple[Indices, Indices] | None = None  # an actor, and an actor or prop
    edits: int = 0  # counts starts and stops, so that whoever runs it notices them
    unheard: tuple[Firing, ...] = ()  # events for a machine's next step
    moves: tuple[tuple[str, int, Indices], ...] = ()  # "entry" or "exit", state and slots
    held: Held = field(default_factory=Held)
    active: Mask | None = None  # the rows of a thread that were last found not to be suspended

    def copy(self) -> "Table":
        """Only counters are changed in place; other columns are replaced."""
        return replace(self, counter=self.counter.copy(), variables=dict(self.variables))

    @property
    def size_in_bytes(self) -> int:
        columns = [self.counter, *(self.ends or ()), *(x.data for x in self.variables.values())]
        return sum(column.nbytes for column in columns)

    def places(self) -> Places:
        return Places(
            self.counter.astype(np.int32), self.active, self.ends[0] if self.ends else None
        )

    def just(self, move: str, state: int) -> Mask:
        """Where a machine's last step started a state afresh, or aborted it."""
        result = np.zeros(len(self.counter), bool)
        for slots in (slots for *what, slots in self.moves if what == [move, state]):
            result[slots] = True
        return result

    def suspended(self) -> Mask | None:
        found = [self.variables[key].data for key in (PAUSED, HELD) if key in self.variables]
        return np.any(found, axis=0) if found else None

    def slots_of(self, actors: Indices) -> Indices:
        """Their own rows, or those of the pairs that they are first in."""
        return actors if self.ends is None else np.flatnonzero(np.isin(self.ends[0], actors))

    def start(self, slots: Indices) -> None:
        self.counter[slots[self.counter[slots] == IDLE]] = 0
        self.edits += 1

    def stop(self, slots: Indices | Mask) -> None:
        self.counter[slots] = IDLE
        self.edits += 1

    def rearranged(self, sources: Indices, ends: tuple[Indices, Indices]) -> "Table":
        """A pair table whose rows come from these slots. A source of -1 is a new, blank row."""

        def moved(column: Array) -> Array:
            blank = np.zeros((1, *column.shape[1:]), column.dtype)
            return take(np.concatenate([column, blank]), sources)

        variables = {
            name: Maybe(moved(data), None if present is None else moved(present))
            for name, (data, present) in self.variables.items()
        }
        return Table(moved(self.counter), variables, ends, self.edits + 1)
