"""The discrete state of the world and one actor, and a move from one such situation to the next."""

from typing import NamedTuple

from ...model.problems import Origin
from .findings import Step

Event = tuple[str, str]  # the kind of owner, and the name
OTHERS = "others"  # the owner of another actor's event

# How far a move strays from the shot as it would run. A trace keeps to `USUAL` ones if it can.
USUAL = 0
UNUSUAL = 1  # it needs things to coincide, or to go out of their turn
RESET = 2  # it needs another value of a parameter, or something unmuted
IMPOSSIBLE = 3

IDLE, STARTING, STARTED = -1, 0, 1
ARMED, SUSPENDED = 1, 2  # a relation's `at`, unless it is `IDLE`

# What has been seen: "at" or "past" a sync, "in" a state or relation, or an event's firing.
Mark = tuple[str, Origin] | tuple[bool, Event]  # the truth: whether one of the world's fired it


class Local(NamedTuple):
    """How one thread, machine or relation stands."""

    at: int = IDLE
    paused: bool = False
    off: bool = False  # by its guard, or muted
    counts: tuple[int, ...] = ()  # a thread's passes left
    bits: bytes = b""  # a machine's configuration
    inbox: tuple[Event, ...] = ()
    acting: bool = False  # a relation's
    called: bool = False


class Situation(NamedTuple):
    locals: tuple[Local, ...]  # by process
    raised: tuple[Event, ...] = ()
    waking: tuple[int, ...] = ()  # the threads whose waits may still end before anything fires


class Move:
    """A move under way. It is changed in place, and copied where it forks."""

    __slots__ = ("level", "locals", "marks", "moved", "raised", "steps", "waking")

    def __init__(self, start: Situation, level: int, *steps: Step) -> None:
        self.locals, self.raised, self.level = list(start.locals), start.raised, level
        self.steps = steps
        self.marks: tuple[Mark, ...] = ()
        self.waking: tuple[int, ...] = ()
        self.moved = 0  # a bit for each thread that has left its sync

    @property
    def situation(self) -> Situation:
        return Situation(tuple(self.locals), self.raised, self.waking)

    def fork(self, level: int, *steps: Step) -> "Move":
        twin = Move(self.situation, max(self.level, level), *self.steps, *steps)
        twin.marks, twin.moved = self.marks, self.moved
        return twin
