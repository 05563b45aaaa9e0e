"""One scene's simulation while Blender runs: what was read, what is cached, what went wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from bpy.types import Scene

from ..engine.compiler import Program
from ..engine.timeline import Timeline
from ..model.problems import BehaviorError, Origin, Problem
from . import animation, home
from .channels import Channels
from .inputs import Samples
from .live import Live
from .properties import has_settings, settings, stack_of
from .reader import Reading, read_scene, tidy
from .roster import call_roll
from .sampling import Work, finish
from .survey import survey


@dataclass(frozen=True)
class Setup:
    """A scene that has been read and compiled. It holds objects, so an undo ends its life."""

    reading: Reading
    timeline: Timeline
    channels: Channels
    live: Live
    digest: str


class Session:
    def __init__(self) -> None:
        self.setup: Setup | None = None
        self.error: BehaviorError | None = None  # from reading the scene
        self.run_error: BehaviorError | None = None  # from simulating it
        self.notice: Problem | None = None  # from the last change to a population
        self.changed = True  # whether the scene may have been edited since the last survey
        self.paused = False  # by the user, until the next edit or frame change
        self.baking = False
        self.ready = False  # whether the frame that Blender is changing to can be shown
        self.told: BehaviorError | None = None  # the last error that was printed
        self.progress: float | None = None
        self.shown: float | None = None
        self.stale: bool | None = None  # None until someone works it out
        self._survey: int | None = None
        self._reading: Work[None] | None = None
        self._samples = Samples()
        self._last: tuple[object, Timeline] | None = None

    def forget_objects(self) -> None:
        """After an undo. Cached frames stay, and are used again if the shot is the same."""
        self.setup = self._survey = self._reading = self.shown = None
        self.changed = True

    def stand_down(self) -> None:
        """Nothing to do until the next edit, and nothing to report."""
        self.forget_objects()
        self.error = self.run_error = self.notice = self.progress = None
        self.changed, self.paused = False, True

    def give_up(self) -> None:
        """After a fault of our own, which trying again at once would only repeat."""
        self.stand_down()
        message = "The add-on failed. Undo the last edit, and report what the console shows."
        self.error = BehaviorError(Origin(), message)

    @property
    def problems(self) -> list[Problem]:
        errors = [error.problem for error in (self.error or self.run_error,) if error]
        warnings = self.setup.reading.warnings if self.setup else []
        return [*errors, *([self.notice] if self.notice else []), *warnings]

    @property
    def is_reading(self) -> bool:
        return self._reading is not None

    def look(self, scene: Scene) -> None:
        """Survey the scene, and start a new reading if it has changed."""
        self.changed = False
        roll = call_roll(scene)
        for obj in roll.marked:
            home.adopt_moves(obj)
        if self._survey is not None and survey(scene, roll) == self._survey:
            return
        self.setup = self.error = self.run_error = self.shown = self.stale = self._reading = None
        self.paused, self.progress = False, None
        try:
            tidy(scene)
            self._reading = self._read(scene)
        except BehaviorError as error:
            self.error = error
        self._survey = survey(scene, call_roll(scene))

    def _read(self, scene: Scene) -> Work[None]:
        reading = yield from read_scene(scene, self._samples)
        digest = reading.shot.digest()
        same = digest, [each.names for each in reading.shot.populations], settings(scene).cache_size
        if self._last is None or self._last[0] != same or self._last[1].has_failed:
            budget = settings(scene).cache_size * 2**20
            self._last = same, Timeline(Program(reading.shot), budget)
        timeline = self._last[1]
        channels = Channels(scene, reading, timeline.program)
        live, roll = Live(channels, timeline), call_roll(scene)
        for obj in set(roll.marked) - set(live.objects):
            if not animation.plays_bake(obj):
                home.restore(obj)
        self.setup = Setup(
            reading, timeline, channels, live, f"{digest} {channels.cut} {channels.blinks}"
        )
        if stack_of(scene):  # a scene text may have added or removed actors
            self._survey = survey(scene, roll)

    def read(self) -> Work[None]:
        """Carry on with the reading in progress. Safe to abandon between steps."""
        while self._reading is not None:
            try:
                next(self._reading)
            except StopIteration:
                self._reading = None
            except BehaviorError as error:
                self._reading, self.error = None, error
            except Exception:
                self.forget_objects()
                raise
            else:
                yield

    def catch_up(self, frame: float) -> Iterator[float]:
        """Read and simulate until a frame can be shown, yielding the share done."""
        for _ in self.read():
            yield 0.0
        if self.setup is None or not self.setup.live.objects:
            return
        timeline = self.setup.timeline
        try:
            for whole in (math.floor(frame), math.ceil(frame) + self.setup.channels.blinks):
                for reached in timeline.steps_to(whole):
                    yield (reached - timeline.timing.start) / max(whole - timeline.timing.start, 1)
        except BehaviorError as error:
            self.run_error = error

    def show(self, frame: float) -> None:
        """Pose the live actors. On a frame that a fault stops short of, they stay as they are."""
        self.shown = frame
        if self.setup is not None:
            try:
                self.setup.live.show(frame)
            except BehaviorError as error:
                self.run_error = error

    def show_again(self, scene: Scene) -> None:
        """Scattering leaves actors at their starts, whatever frame is showing."""
        self.shown = None
        for obj in scene.objects:
            if animation.plays_bake(obj):
                obj.update_tag(refresh={"TIME"})

    def prepare(self, scene: Scene) -> Work[Setup]:
        """The scene as it is now, ready to run. Raises `BehaviorError` if it has a fault."""
        self.look(scene)
        yield from self.read()
        if self.setup is None:
            assert self.error is not None
            raise self.error.with_traceback(None)
        return self.setup


_SESSIONS: dict[int, Session] = {}


def session_of(scene: Scene) -> Session:
    if scene.session_uid not in _SESSIONS:
        _SESSIONS[scene.session_uid] = Session()
    return _SESSIONS[scene.session_uid]


def sessions() -> list[Session]:
    return list(_SESSIONS.values())


def end_sessions() -> None:
    _SESSIONS.clear()


def prepared(scene: Scene) -> Setup:
    return finish(session_of(scene).prepare(scene))


def uses_behaviors(scene: Scene) -> bool:
    return bool(stack_of(scene)) or any(has_settings(obj) for obj in scene.objects)
