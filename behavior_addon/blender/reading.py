"""What reading a scene gives."""

from dataclasses import dataclass
from functools import cached_property

from bpy.types import Object

from ..engine.shot import Shot
from ..model.problems import Problem
from .bodies import Family
from .characters.figures import Part
from .mounts import Mounts


@dataclass(frozen=True)
class Reading:
    """A shot, and the objects that play it. `objects` has one for each of the shot's actors."""

    shot: Shot
    objects: list[Object]
    mounts: Mounts | None
    family: Family
    warnings: list[Problem]
    likenesses: tuple[str, ...]  # of the created populations' objects
    parts: list[Part | None]  # what each actor plays, if it is a character

    @cached_property
    def rows(self) -> dict[Object, int]:
        return {obj: row for row, obj in enumerate(self.objects)}
