"""A tick in progress."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..model.problems import Origin
from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from ..vocabulary.aspects import Aspect
from ..vocabulary.context import Group, Maybe, Motion
from .notes.directions import NO_DIRECTIONS
from .resolver import Proposal
from .roads import Streets
from .tasks import Firing
from .world import Mail, View

if TYPE_CHECKING:
    from .reasons.witness import Witness


@dataclass(frozen=True)
class HardRule:
    """A hard rule that some actors have asked for. `blocked` marks those for which it is void."""

    word: str
    rows: Indices
    apply: Callable[[Motion], Motion]
    blocked: Mask | None = None
    walls: Group | None = None  # what it keeps actors out of


@dataclass(frozen=True)
class Birth:
    """Actors that will be there when the tick ends, and the attributes that they were given."""

    rows: Indices
    creators: Indices  # -1 for the world
    values: Mapping[str, Maybe]
    heading: Vectors | None = None  # in place of the creators'


@dataclass(frozen=True)
class Raised:
    """An event to offer as soon as the running block is over."""

    event: int
    first: Indices
    second: Indices | None
    origin: Origin


class Moment:
    """What actors see, and what their blocks have done and asked for so far.

    Once the body has decided, `columns` also holds `next.position`, `next.velocity`, `next.heading`
    and `next.jumped`.
    """

    def __init__(self, view: View, *, at_birth: bool = False) -> None:
        world = view.world
        self.view, self.at_birth = view, at_birth
        self.count = view.cast.count
        self.columns: dict[str, Array] = dict(world.columns)
        self.shared: dict[str, Array] = dict(world.shared)
        self.memory: dict[int, Array] = {}
        self.tables = [table.copy() for table in world.tables]
        self.proposals: defaultdict[Aspect, list[Proposal]] = defaultdict(list)
        for proposal in world.late:
            self.proposals[proposal.aspect].append(proposal)
        self.hard_rules: list[HardRule] = []
        self.outbox: list[Mail] = []
        self.messages = 0  # in the outbox
        self.births: list[Birth] = []
        self.firings: list[Firing] = []
        self.overheard: list[Firing] = []  # those that some machine listens for
        self.raised: deque[Raised | Firing] = deque()  # a firing only waits to be logged
        self.streets: Streets | None = None  # surveyed when a word first asks
        self.witness: Witness | None = None  # only in a replay that looks for reasons
        self.directions = NO_DIRECTIONS
        self.directed: Mask = np.zeros(1, bool)  # steered by a note
        self.paused: dict[str, Mask] = {}  # the actors for which each primitive is blocked
        self.dt: Floats | float = view.cast.shot.timing.dt  # on each actor's own clock

    def keep_own_time(self) -> None:
        scale = np.maximum(self.columns["time_scale"], 1e-9)
        self.dt = self.view.cast.shot.timing.dt * scale

    def ahead(self, attribute: str) -> str:
        """The column for `next.NAME`. Until the body has decided, that is the present one."""
        return name if (name := f"next.{attribute}") in self.columns else attribute
