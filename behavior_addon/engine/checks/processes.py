"""A thread, script, machine, relation or behavior, with all but its discrete logic left out."""

from dataclasses import dataclass, field

from ...model.problems import Origin
from ...space.arrays import Mask
from ..machines.chart import Chart
from .conditions import TRUE, Condition, always
from .situations import Event, Local, Mark

THREAD, MACHINE, RELATION, BEHAVIOR = "thread", "machine", "relation", "behavior"
START, STOP = "start", "stop"  # besides `suspend`, `arm` and `activate`
Gate = tuple[int, int]  # a process, and its sync or state; -1 for wherever it is under way


@dataclass
class Test:
    condition: Condition
    origin: Origin | None  # None if a trace does not show it
    otherwise: int = 0


@dataclass
class Goto:
    target: int = 0


@dataclass
class Count:
    """Begin a loop of so many passes."""

    slot: int
    passes: int


@dataclass
class Pass:
    slot: int
    otherwise: int = 0


@dataclass
class Control:
    kind: str
    targets: tuple[int, ...]


@dataclass
class Raise:
    event: Event


@dataclass
class Seen:
    """Leave a mark on the move."""

    mark: Mark


@dataclass
class Stand:
    """A sync. With an `ending`, time or a condition can end it."""

    origin: Origin
    requests: tuple[Event, ...] = ()
    waits: tuple[Event, ...] = ()
    blocks: tuple[tuple[Event, Mask | None], ...] = ()  # each with the actors that it is for
    ending: Condition | None = None
    is_until: bool = False  # then it may also end at once
    strangers: tuple[str, ...] = ()  # the events that it blocks for other actors or pairs
    shuffled: bool = False
    forever: bool = False


Code = list[Test | Goto | Count | Pass | Control | Raise | Seen | Stand]


@dataclass(frozen=True)
class Way:
    """A transition. Its `condition` stands for its time and its chance too."""

    origin: Origin
    source: int
    title: str
    events: tuple[Event, ...]
    condition: Condition


@dataclass(eq=False)
class Process:
    index: int
    kind: str
    name: str
    origin: Origin
    owner: str
    members: Mask
    runs_for: Mask
    first: Local = field(default_factory=Local)
    starts_for: Mask | None = None  # of a script
    priority: float = 0
    guard: Condition | None = None
    holder: Gate | None = None  # of a state's thread
    holds: list[tuple[str, tuple[Gate, ...]]] = field(default_factory=list)  # on it
    routines: list[tuple[int, Origin, Code]] = field(default_factory=list)  # may run at any time
    code: Code = field(default_factory=list)  # a thread's; for a relation, as it ends
    chart: Chart | None = None
    ways: list[Way] = field(default_factory=list)
    parts: dict[tuple[int, int, str], Code] = field(default_factory=dict)  # of a machine's plans
    enabling: Condition = field(default_factory=lambda: always(TRUE))  # a relation's
    reactions: list[tuple[Gate | None, Code]] = field(default_factory=list)  # as it begins
    # What ties it to others:
    emits: set[Event] = field(default_factory=set)
    hears: set[Event] = field(default_factory=set)
    blocks: set[Event] = field(default_factory=set)
    controls: set[int] = field(default_factory=set)
    reads: set[int] = field(default_factory=set)

    @property
    def stands(self) -> list[Stand]:
        return [each for each in self.code if isinstance(each, Stand)]

    def affects(self, other: "Process") -> bool:
        if other.index in self.controls or self.index in other.reads:
            return True
        at_stake = {*other.emits, *other.hears, (other.owner, other.name)}
        return bool(self.emits & other.hears or self.blocks & at_stake)
