"""Show a simulated frame on the scene's crowds."""

from functools import cached_property

import numpy as np
from bpy.types import Object, Scene

from ...engine.timeline import Timeline
from ...model.problems import Origin, Problem
from ...space import rotations
from ...vocabulary.attributes import DRIVEN
from ..properties import settings
from . import holders, player, points
from .crowd import Crowd
from .frames import HIDDEN, LEFT, POSE, ROTATION, SERIAL, Frames


class Preview:
    """Making one brings the crowds' holders in line with a reading."""

    def __init__(
        self, scene: Scene, crowds: list[Crowd], timeline: Timeline, cut: float, *, blinks: bool
    ) -> None:
        self._timeline = timeline
        linked = [x for x in holders.crowds_in(scene) if holders.is_linked(x)]
        self._stuck = [x.name for x in linked if not holders.plays_bake(x)]
        self.frames = {
            crowd.holder: Frames(scene, crowd, timeline, cut, blinks=blinks)
            for crowd in crowds
            if crowd.holder not in (None, *linked) and crowd.is_instanced
        }
        for holder, frames in self.frames.items():
            _load(holder, frames)
            holders.play(holder, baked=settings(scene).show == "BAKED")
        known = {crowd.holder: crowd for crowd in crowds if crowd.holder}
        for holder in (x for x in holders.crowds_in(scene) if x not in linked):
            if holder not in self.frames and holders.is_spare(holder):
                holders.delete([holder])
            elif holder not in self.frames:
                holders.empty(settings(holder).crowd.live)
        for holder in known.keys() & holders.baked_crowds(scene):
            leave_out(holder, known[holder])
        self._live = {x: frames for x, frames in self.frames.items() if not holders.plays_bake(x)}

    @property
    def holders(self) -> list[Object]:
        """Those that do not play a bake."""
        return list(self._live)

    @cached_property
    def warnings(self) -> list[Problem]:
        outputs = self._timeline.program.outputs
        worked = [outputs[name] for name in (DRIVEN[0], "lamp") if name in outputs]
        message = "Instances turn no wheels and light no lamps. For those, make them objects."
        linked = (
            "Linked instances move only by a bake. Bake them in their own file, or append them."
        )
        return [Problem(Origin(name), linked, "warning") for name in self._stuck] + [
            Problem(Origin(crowd.population.name), message, "warning")
            for crowd in (frames.crowd for frames in self.frames.values())
            if crowd.first_row is not None and any(rows[crowd.rows].any() for rows in worked)
        ]

    def picked_rows(self) -> dict[Object, int]:
        """For each crowd that has a picked actor: that actor's row in the shot."""
        return {
            holder: crowd.first_row + place
            for holder, crowd in ((holder, x.crowd) for holder, x in self.frames.items())
            if crowd.first_row is not None
            and (place := crowd.place_of(settings(holder).crowd.picked)) is not None
        }

    def show(self, time: float) -> None:
        for holder, frames in self._live.items():
            points.write(settings(holder).crowd.live.actors.data, frames.between(time))


def _load(holder: Object, frames: Frames) -> None:
    """Give a crowd a live reel that suits it. Until a frame is shown, it shows what it did."""
    reel, constants, library = settings(holder).crowd.live, frames.constants(), frames.library
    count, is_alike = frames.crowd.count, reel.tree and reel.library == library.collection
    if is_alike and reel.actors and len(reel.actors.data.vertices) == count:
        points.write(reel.actors.data, constants)
        return
    holder.color = (*frames.crowd.population.color.mean(axis=0), 1)  # all that Workbench shows
    library.collection.use_fake_user = True  # or emptying the reel might delete it
    holders.empty(reel)
    hidden = {POSE: np.full(count, HIDDEN), ROTATION: np.tile(rotations.IDENTITY, (count, 1))}
    reel.actors = points.new_object(f"{holder.name} Live", constants | hidden)
    reel.library, library.collection.use_fake_user = library.collection, False
    reel.tree = player.tree_for(f"{holder.name} Live", reel)


def leave_out(holder: Object, crowd: Crowd) -> None:
    """Have a bake draw only those that are still in the population, and have no object."""
    mesh = settings(holder).crowd.baked.actors.data
    left = ~np.isin(points.read(mesh, SERIAL), crowd.population.serials[crowd.drawn])
    if (left != points.read(mesh, LEFT)).any():
        points.write(mesh, {LEFT: left})
