"""Rules that a shot must keep. They are only watched, and change no motion."""

from dataclasses import dataclass

from .expressions import Expression
from .statements import Element

NEVER, EVENTUALLY = "never", "eventually"


@dataclass(frozen=True)
class Rule(Element):
    """A condition that must `NEVER` hold, or must `EVENTUALLY`, for each actor or for the world.

    `within` counts from when the actor is first there. Without it, the whole shot counts.
    """

    kind: str
    condition: Expression
    class_name: str = ""
    for_world: bool = False
    within: Expression | None = None
    about: str = ""
