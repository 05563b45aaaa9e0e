"""Run a shot, and read its motion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..engine.checks.watch import Breach
from ..engine.compiler import Program
from ..engine.notes.marks import missed_marks
from ..engine.reasons.replay import Replayer
from ..engine.report import Report, report
from ..engine.timeline import Timeline
from ..engine.values import blank
from ..model.problems import BehaviorError, Origin, Problem, suggest
from ..space.arrays import Array
from .explaining.explainer import explain, row_named
from .explaining.explanation import Explanation
from .history import FiredEvent, events_on, states_of, statuses_of
from .notes import Instruction, locked, rows_named
from .sources import Options, Source, shot_of
from .terms import Value, expression_of


class Simulation:
    """A shot's motion, in metres. Frames are simulated when first asked for, in any order.

    Each array has one row per actor, in the order of `actors`, and is the caller's own copy.
    """

    def __init__(self, timeline: Timeline, frames: range | None = None) -> None:
        self._timeline, self._frames = timeline, frames or timeline.timing.frames
        self._replayer = Replayer(timeline)

    @property
    def actors(self) -> tuple[str, ...]:
        return self._timeline.program.cast.names

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self._timeline.program.class_names)

    @property
    def frames(self) -> range:
        return self._frames

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """Missed marks and broken rules are among them once their frames have been simulated."""
        missed = (each.problem for each in missed_marks(self._timeline, known_only=True))
        return (*self._timeline.program.warnings, *missed, *self._timeline.watch.problems)

    def breaches(self) -> list[Breach]:
        """The `never` and `eventually` rules that are broken by the last of its frames."""
        if self._timeline.program.rules:
            self._timeline.poses(self._frames[-1])
        return [x for x in self._timeline.watch.breaches() if x.frame <= self._frames[-1]]

    def report(self) -> Report:
        """The shot's overlaps, stuck actors, missed marks and sliding feet."""
        return report(self._timeline, self._frames)

    def lock(self, actors: Sequence[str]) -> Instruction:
        """A note that keeps these actors to their motion here, in another run of the shot."""
        rows = rows_named(self._timeline.program.cast, actors, Origin("lock"))
        return locked(self._timeline.recording(np.unique(np.array(rows, np.intp))))

    def events(self, frame: int | None = None) -> list[FiredEvent]:
        """The events of one frame or of all, in firing order."""
        frames = self._frames if frame is None else [frame]
        return [event for each in frames for event in events_on(self._timeline, each)]

    def present(self, frame: int) -> Array:
        """False for an actor that is not yet created, or has been eliminated."""
        return self._timeline.poses(frame).present.copy()

    def states(self, frame: int) -> tuple[str, ...]:
        """Each actor's innermost active states, script and active relations, joined by +."""
        return tuple(states_of(self._timeline, self._timeline.poses(frame)))

    def status(self, relation: str, frame: int) -> tuple[str, ...]:
        """A relation's status for each actor, in the tick that led to this frame."""
        found = statuses_of(self._timeline, self._timeline.poses(frame))
        if relation not in found:
            mend = suggest(relation, found, f"It has: {', '.join(found) or 'none'}.")
            raise BehaviorError(Origin(), f"There is no relation '{relation}'. {mend}")
        return tuple(found[relation])

    def explain(self, actor: str, frame: int) -> Explanation:
        """What an actor does on a frame, what it was refused, and by whom."""
        return explain(self._replayer, row_named(self._timeline, actor), frame)

    def signal(self, name: str, frame: int) -> Array:
        """A signal as the frame's last tick works it out. It is masked where it is absent."""
        timeline = self._timeline
        cells = {
            x: cell for each in timeline.program.networks.values() for x, cell in each.cells.items()
        }
        if name not in cells:
            mend = suggest(name, cells, f"These can: {', '.join(cells) or 'none'}.")
            raise BehaviorError(Origin(), f"The signal '{name}' cannot be read. {mend}")
        data = blank(cells[name].type.kind, len(self.actors))
        result: Array = np.ma.masked_array(data, mask=True)  # type: ignore[no-untyped-call]
        for each in timeline.poses(frame + 1).signals if frame < timeline.timing.end else ():
            if name in each:
                result[each[name].present] = each[name].data[each[name].present]
        return result

    def positions(self, frame: int) -> Array:
        return _own_copy(self._timeline.poses(frame).position)

    def velocities(self, frame: int) -> Array:
        return _own_copy(self._timeline.poses(frame).velocity)

    def rotations(self, frame: int) -> Array:
        """Quaternions, as w, x, y, z."""
        return _own_copy(self._timeline.poses(frame).rotation)

    def attribute(self, name: str, frame: int) -> Array:
        """A declared number, vector or truth; or `scale`, `color` or `visible`, if they are set."""
        attributes = self._timeline.poses(frame).attributes
        if name not in attributes:
            mend = suggest(name, attributes, f"These can: {', '.join(attributes) or 'none'}.")
            raise BehaviorError(Origin(), f"The attribute '{name}' cannot be read. {mend}")
        return _own_copy(attributes[name])


def _own_copy(column: Array) -> Array:
    """In C order. Numpy reorders short rows far more slowly than it copies whole components."""
    return column.copy() if column.ndim == 1 else np.column_stack(tuple(column.T))


def options_of(
    frames: tuple[int, int] | None,
    fps: float | None,
    seed: int | None,
    params: Mapping[str, Value] | None,
    mute: Sequence[str] = (),
    pre_roll: float | None = None,
) -> Options:
    values = {name: expression_of(value) for name, value in (params or {}).items()}
    muted = (mute,) if isinstance(mute, str) else tuple(mute)
    return Options(frames, fps, seed, values, muted, pre_roll)


def simulate(
    source: Source,
    *,
    frames: tuple[int, int] | None = None,
    fps: float | None = None,
    seed: int | None = None,
    params: Mapping[str, Value] | None = None,
    mute: Sequence[str] = (),
    pre_roll: float | None = None,
    notes: Sequence[Instruction] = (),
) -> Simulation:
    """Run a preset, a `.behavior` file or a document, without Blender. Raises `BehaviorError`."""
    options = replace(options_of(frames, fps, seed, params, mute, pre_roll), notes=tuple(notes))
    timeline = Timeline(Program(shot_of(source, options)))
    return Simulation(timeline, options.shown(timeline.timing))
