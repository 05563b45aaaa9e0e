"""A shot's events, who bids on each, and how far each one's firing can reach."""

from dataclasses import dataclass, field
from enum import Enum, auto

from ...model.problems import Origin
from ...model.statements import PAIR, WORLD
from ...vocabulary.registry import WORDS
from ..values import Compiled

TICK, CHECK, STEP, CONTACT = "tick", "check", "step", "contact"
OFFERS = (TICK, CHECK, STEP, CONTACT)


class Reach(Enum):
    """Who can be moved by an event's firing, or by what follows from it."""

    LOCAL = auto()
    PAIR = auto()
    SHARED = auto()


class Via(Enum):
    """Whose event a thread's row means."""

    SELF = auto()  # its actor, or its pair's first end
    OTHER = auto()  # its pair's second end
    GROUP = auto()  # any member of a group
    PAIR = auto()  # its own pair
    MY_PAIRS = auto()  # any pair that its actor is in
    WHOLE = auto()  # the world, or any pair at all


@dataclass(frozen=True, eq=False)
class Reference:
    event: int
    via: Via
    group: Compiled | None = None


@dataclass(frozen=True)
class Bid:
    """A reference at one sync of one thread. `owner` says what that thread is for."""

    thread: int
    owner: str
    sync: int
    reference: Reference
    origin: Origin


@dataclass
class EventKind:
    """A name, and the kind of owner that has an event of that name."""

    name: str
    owner: str
    is_action: bool
    listeners: list[Bid] = field(default_factory=list)  # requests and waits
    blockers: list[Bid] = field(default_factory=list)
    overheard: list[Origin] = field(default_factory=list)  # by transitions
    counted: bool = False
    reach: Reach = Reach.SHARED

    @property
    def is_heard(self) -> bool:
        return bool(self.listeners or self.overheard or self.counted)

    @property
    def is_logged(self) -> bool:
        return not self.is_action and self.name not in (TICK, CHECK, STEP)

    @property
    def tally(self) -> str:
        """The column that counts its firings."""
        return f".times {self.owner} {self.name}"

    def classify(self) -> None:
        """Events that cannot affect each other's owners may be fired together.

        World and pair threads stand still while local events fire, so their blocks do no harm.
        """
        if self.owner == PAIR and all(bid.owner != WORLD for bid in self.listeners):
            self.reach = Reach.PAIR
        elif not self.owner:
            moved = [*self.listeners, *(bid for bid in self.blockers if not bid.owner)]
            if all(not bid.owner and bid.reference.via is Via.SELF for bid in moved):
                self.reach = Reach.LOCAL


class Events:
    def __init__(
        self,
        requested: frozenset[tuple[str, str]] = frozenset(),
        conduct: frozenset[str] = frozenset(),
    ) -> None:
        self.conduct = conduct  # the names of actors' relations and machines
        self.requested = requested  # owner and name, in any thread of the shot
        self.kinds: list[EventKind] = []
        self.numbers: dict[tuple[str, str], int] = {}

    def is_action(self, name: str) -> bool:
        """A name that a thread requests is the user's, whatever the vocabulary holds."""
        return name in WORDS and WORDS[name].result is None and ("", name) not in self.requested

    def number(self, owner: str, name: str) -> int:
        if (owner, name) not in self.numbers:
            self.numbers[owner, name] = len(self.kinds)
            self.kinds.append(EventKind(name, owner, not owner and self.is_action(name)))
        return self.numbers[owner, name]
