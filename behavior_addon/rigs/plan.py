"""What was found out about a character, in the form in which the animator corrects it.

Lengths are in the own space of the character's object.
"""

from dataclasses import dataclass

IDLE, FLY, GLIDE, SWIM, SPRINT = "idle", "fly", "glide", "swim", "sprint"
WALK, TROT, RUN = "walk", "trot", "run"
ON_FOOT = (WALK, TROT, RUN, SPRINT)  # from the slowest up
ROLES = (IDLE, *ON_FOOT, FLY, GLIDE, SWIM)

Axis = tuple[float, ...]
Spans = tuple[tuple[float, float], ...]  # from and to, in seconds of the whole recording


@dataclass(frozen=True)
class LegPlan:
    """Joints by name. A leg with no knee has only `upper`; one with no `foot` ends at a tip."""

    upper: str
    lower: str = ""
    foot: str = ""


@dataclass(frozen=True)
class ClipPlan:
    name: str
    role: str  # "" for one that plays only when asked for
    loops: bool
    start: float
    end: float
    speed: float  # over the ground, in lengths a second
    root_motion: bool
    contacts: tuple[Spans, ...]  # for each leg


@dataclass(frozen=True)
class Plan:
    forward: Axis
    up: Axis
    floor: float  # how far up the soles are
    height: float
    legs: tuple[LegPlan, ...]
    head: str
    clips: tuple[ClipPlan, ...] = ()
