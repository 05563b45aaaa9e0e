"""Run a shot, and read its motion."""

from collections.abc import Mapping

import numpy as np

from ..engine.compiler import Program
from ..engine.timeline import Timeline
from ..model.problems import BehaviorError, Origin, suggest
from ..space.arrays import Array
from .sources import Options, Source, shot_of
from .terms import Value, expression_of


class Simulation:
    """A shot's motion, in metres. Frames are simulated when first asked for, in any order.

    Each array has one row per actor, in the order of `actors`, and is the caller's own copy.
    """

    def __init__(self, timeline: Timeline, frames: range | None = None) -> None:
        self._timeline, self._frames = timeline, frames or timeline.timing.frames

    @property
    def actors(self) -> tuple[str, ...]:
        return self._timeline.program.cast.names

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self._timeline.program.class_names)

    @property
    def frames(self) -> range:
        return self._frames

    def positions(self, frame: int) -> Array:
        return np.array(self._timeline.poses(frame).position, order="C")

    def velocities(self, frame: int) -> Array:
        return np.array(self._timeline.poses(frame).velocity, order="C")

    def rotations(self, frame: int) -> Array:
        """Quaternions, as w, x, y, z."""
        return np.array(self._timeline.poses(frame).rotation, order="C")

    def attribute(self, name: str, frame: int) -> Array:
        """A declared number, vector or truth; or `scale`, `color` or `visible`, if they are set."""
        attributes = self._timeline.poses(frame).attributes
        if name not in attributes:
            mend = suggest(name, attributes, f"These can: {', '.join(attributes) or 'none'}.")
            raise BehaviorError(Origin(), f"The attribute '{name}' cannot be read. {mend}")
        return np.array(attributes[name], order="C")


def options_of(
    frames: tuple[int, int] | None,
    fps: float | None,
    seed: int | None,
    params: Mapping[str, Value] | None,
) -> Options:
    return Options(frames, fps, seed, {k: expression_of(x) for k, x in (params or {}).items()})


def simulate(
    source: Source,
    *,
    frames: tuple[int, int] | None = None,
    fps: float | None = None,
    seed: int | None = None,
    params: Mapping[str, Value] | None = None,
) -> Simulation:
    """Run a preset, a `.behavior` file or a document, without Blender. Raises `BehaviorError`."""
    options = options_of(frames, fps, seed, params)
    timeline = Timeline(Program(shot_of(source, options)))
    return Simulation(timeline, options.shown(timeline.timing))
