"""What reading a scene gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...engine.shot import Shot
from ...model.problems import Problem
from ...space.arrays import Indices, Mask
from ..actors.bodies import Family
from ..characters.figures import Part
from ..instances.crowd import Crowd
from ..posing.mounts import Mounts


@dataclass(frozen=True)
class Reading:
    """A shot, and the objects that play it. `objects` has one for each actor but instances."""

    shot: Shot
    objects: list[Object]
    mounts: Mounts | None
    family: Family
    warnings: list[Problem]
    likenesses: tuple[str, ...]  # of the created populations' objects
    parts: list[Part | None]  # what each object plays, if it is a character
    crowds: list[Crowd]  # the populations that are instances, or could be

    @cached_property
    def instanced(self) -> Mask:
        """Which of the shot's actors have no object."""
        each = (
            np.zeros(len(x.serials), bool) if x.instanced is None else x.instanced
            for x in self.shot.populations
        )
        return np.concatenate([np.zeros(0, bool), *each])

    @cached_property
    def object_rows(self) -> Indices:
        """Each object's row in the shot."""
        return np.flatnonzero(~self.instanced)

    @cached_property
    def rows(self) -> dict[Object, int]:
        return dict(zip(self.objects, self.object_rows.tolist(), strict=True))
