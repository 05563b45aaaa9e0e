"""One scene's simulation while Blender runs: what was read, what is cached, what went wrong."""

import hashlib
import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene

from ..api.history import states_of
from ..engine.activity import Activity, activity_of
from ..engine.checks.findings import Exploration
from ..engine.checks.watch import Breach
from ..engine.compiler import Program
from ..engine.creation import OutOfRoomError
from ..engine.notes.marks import appointments, missed_marks
from ..engine.relations.status import STATUSES
from ..engine.slices import finish
from ..engine.timeline import Timeline
from ..model.problems import BehaviorError, Origin, Problem
from . import animation, data_version, home
from .actors.bodies import ancestors
from .actors.roster import call_roll
from .behaviors import cues, sources
from .characters import clip_edits
from .instances import holders
from .instances.preview import Preview
from .nodes import settling
from .notes import handed_keys
from .posing.channels import Channels
from .posing.live import Live
from .properties import has_settings, running_layers, settings, source_of, stack_of
from .reading.faults import Faults
from .reading.headcount import Headcount
from .reading.inputs import Samples
from .reading.reader import read_scene, tidy
from .reading.result import Reading
from .reading.sampling import Work
from .reading.survey import survey


@dataclass(frozen=True)
class Setup:
    """A scene that has been read and compiled. It holds objects, so an undo ends its life."""

    reading: Reading
    timeline: Timeline
    channels: Channels
    live: Live
    base: str  # a digest of all that a bake depends on, but for the cues

    @cached_property
    def digest(self) -> str:
        whole = repr((self.base, self.reading.shot.cues))
        return hashlib.blake2b(whole.encode(), digest_size=16).hexdigest()

    @property
    def warnings(self) -> list[Problem]:
        return [
            *self.reading.warnings,
            *self.timeline.watch.problems,
            *self.timeline.program.warnings,
            *(each.problem for each in missed_marks(self.timeline, known_only=True)),
            *self.live.preview.warnings,
        ]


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
        self.told: list[Problem] = []  # the errors that were last printed
        self.progress: float | None = None
        self.shown: float | None = None
        self.stale: bool | None = None  # None until someone works it out
        self.marks_checked = False  # whether the shot has been run as far as its last mark
        self.cue_names: list[str] = []  # those that have a button
        self.explored: tuple[Program, Exploration] | None = None  # by the Check Logic button
        self._survey: int | None = None
        self._reading: Work[None] | None = None
        self._samples, self._headcount = Samples(), Headcount()
        self.faults = Faults()
        self._cues: cues.Cues = ()
        self._markers: list[tuple[int, str]] = []
        self._last: tuple[object, Timeline] | None = None

    def forget_objects(self) -> None:
        """After an undo. Cached frames stay, and are used again if the shot is the same."""
        self.setup = self._survey = self._reading = self.shown = None
        self.changed, self._headcount.is_rough = True, False

    def forget_frames(self) -> None:
        """After words have come or gone, the same shot may move differently."""
        self.forget_objects()
        self._last, self._headcount = None, Headcount()

    def stand_down(self) -> None:
        """Nothing to do until the next edit, and nothing to report."""
        self.forget_objects()
        self.error = self.run_error = self.notice = self.progress = None
        self.changed, self.paused, self.cue_names = False, True, []
        self.faults = Faults()

    def give_up(self) -> None:
        """After a fault of our own, which trying again at once would only repeat."""
        self.stand_down()
        message = "The add-on failed. Undo the last edit, and report what the console shows."
        self.error = BehaviorError(Origin(), message)

    @property
    def problems(self) -> list[Problem]:
        errors = [error.problem for error in (self.error or self.run_error,) if error]
        warnings = self.setup.warnings if self.setup else []
        return [*errors, *self.faults.problems, *([self.notice] if self.notice else []), *warnings]

    @property
    def exploration(self) -> Exploration | None:
        """What was last found in the logic, unless the shot has changed since."""
        program, found = self.explored or (None, None)
        return found if self.setup and self.setup.timeline.program is program else None

    @property
    def breaches(self) -> list[Breach]:
        """The rules that are broken in the frames simulated so far."""
        return self.setup.timeline.watch.breaches() if self.setup else []

    @property
    def is_reading(self) -> bool:
        return self._reading is not None

    @property
    def is_rough(self) -> bool:
        """Whether the created actors are still to be counted, once playback stops."""
        return self._headcount.is_rough

    @property
    def unchecked_mark(self) -> float | None:
        """The frame to simulate to, so as to know of every mark whether it is reached."""
        if self.setup is None or self.marks_checked:
            return None
        return max((due for _, due in appointments(self.setup.timeline)), default=None)

    def watch_markers(self, scene: Scene) -> None:
        """Blender reports no change to a marker."""
        now = [(marker.frame, marker.name) for marker in scene.timeline_markers]
        self.changed, self._markers = self.changed or now != self._markers, now

    def look(self, scene: Scene, *, hurried: bool = False) -> None:
        """Survey the scene, and start a new reading if it has changed. Playback is `hurried`."""
        self.watch_markers(scene)
        settling.catch_up()
        self.changed, self._headcount.hurried = False, hurried
        try:
            self._look(scene, hurried=hurried)
        except BehaviorError as error:
            self._drop_setup()
            self.error, self._survey, self.cue_names = error, None, []

    def _look(self, scene: Scene, *, hurried: bool) -> None:
        data_version.refuse_newer_in(scene)
        roll = call_roll(scene)
        for obj in roll.marked:
            home.adopt_moves(obj)
        before, self._cues = self._cues, cues.placed(scene, roll)
        self.cue_names = cues.offered(scene, roll)
        is_same = self._survey is not None and survey(scene, roll) == self._survey
        if not is_same:
            self.faults = Faults()
        if not is_same or (self.is_rough and not hurried):
            self._start_reading(scene)
        elif self._cues != before:
            self._take_cues(scene, hurried=hurried)

    def _drop_setup(self) -> None:
        self.marks_checked = False
        self.setup = self.error = self.run_error = self.shown = self.stale = self._reading = None
        self.paused, self.progress, self._headcount.is_rough = False, None, False

    def _start_reading(self, scene: Scene) -> None:
        self._drop_setup()
        try:
            tidy(scene)
            self._reading = self._read(scene)
        except BehaviorError as error:
            self.error = error
        self._survey = survey(scene, call_roll(scene))

    def _take_cues(self, scene: Scene, *, hurried: bool) -> None:
        """Only the cues have changed, so the last reading will do unless they create actors."""
        reading = self.setup.reading if self.setup else None
        creates = reading is not None and any(x.created for x in reading.shot.populations)
        if reading is None or (creates and not hurried):
            self._start_reading(scene)
            return
        self._drop_setup()
        self._headcount.is_rough = creates
        self._set_up(scene, replace(reading, shot=replace(reading.shot, cues=self._cues)))

    def _read(self, scene: Scene) -> Work[None]:
        while self.setup is None:
            try:
                reading = yield from read_scene(scene, self._samples, self._headcount, self.faults)
                cast = self._set_up(scene, reading).timeline.program.cast
                if handed_keys.give_again(scene, reading, cast):
                    self.setup = None
                else:
                    reading.warnings.extend(handed_keys.warnings(scene, reading, cast))
            except BehaviorError as error:
                if not self.faults.set_aside(error.problem):
                    raise
        live, roll = self.setup.live, call_roll(scene)
        for obj in set(animation.with_shape_keys(scene.objects)) - set(live.objects):
            if has_settings(obj) and not animation.is_keyed(obj):
                home.restore(obj)
        # The reading may have added or removed actors.
        if stack_of(scene) or roll.created or roll.crowds:
            self._survey = survey(scene, roll)

    def _set_up(self, scene: Scene, reading: Reading) -> Setup:
        shot, budget = reading.shot, settings(scene).cache_size * 2**20
        base = replace(shot, cues=()).digest()
        # Names and texts are in a program's messages, though not in its shot's digest.
        labels = [(x.names, [id(layer.document) for layer in x.stack]) for x in shot.populations]
        same, last = (
            (
                base,
                shot.cues,
                labels,
                [x.name for x in shot.notes or ()],
                budget,
                reading.instanced.tobytes(),
            ),
            self._last,
        )
        if last is None or last[0] != same or last[1].has_failed:
            timeline = Timeline(Program(shot), budget)
            if last is not None and last[1].budget == budget:
                timeline.carry_over(last[1])
            last = self._last = same, timeline
        timeline = last[1]
        channels = Channels(scene, reading, timeline.program)
        base = f"{base} {channels.cut} {channels.blinks} {reading.likenesses}"
        preview = Preview(scene, reading.crowds, timeline, channels.cut, blinks=channels.blinks)
        self.setup = Setup(reading, timeline, channels, Live(channels, timeline, preview), base)
        return self.setup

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

    def catch_up(
        self, scene: Scene, frame: float, *, baked_too: bool = False
    ) -> Generator[float, None, None]:
        """Read and simulate until a frame can be shown, yielding the share done."""
        while True:
            for _ in self.read():
                yield self._headcount.share
            if self.setup is None or not (baked_too or self.setup.live.objects or self._awaits):
                return
            timeline, start = self.setup.timeline, self.setup.timeline.timing.earliest
            try:
                for whole in (math.floor(frame), math.ceil(frame) + self.setup.channels.blinks):
                    for reached in timeline.steps_to(whole):
                        yield (reached - start) / max(whole - start, 1)
            except OutOfRoomError as error:
                self._headcount.make_room(error.wanted)
                self._start_reading(scene)
                continue
            except BehaviorError as error:
                if self.faults.set_aside(error.problem):
                    self._start_reading(scene)
                    continue
                self.run_error = error
            return

    @property
    def _awaits(self) -> bool:
        """Whether a cue may be about to create the scene's very first actors."""
        return self.is_rough and self.setup is not None and not self.setup.reading.instanced.size

    def row_of(self, obj: Object | None) -> int | None:
        """That of an actor, or of the one this is a part of, unless it plays a stale bake."""
        if self.setup is None or obj is None:
            return None
        rows = self.setup.reading.rows
        if holders.is_crowd(obj):
            rows = self.setup.live.preview.picked_rows()
        actor = next((x for x in (obj, *ancestors(obj)) if x in rows), None)
        if actor is None:
            return None
        is_other_take = self.stale and (animation.plays_bake(actor) or holders.plays_bake(actor))
        return None if is_other_take else rows[actor]

    def _row_of(self, obj: Object | None, frame: int) -> tuple[Timeline, int] | None:
        """With its timeline, if the frame is known."""
        if self.setup is None or (row := self.row_of(obj)) is None:
            return None
        timeline = self.setup.timeline
        return (timeline, row) if timeline.cached(timeline.clamp(frame)) else None

    def states_of(self, obj: Object | None, frame: int) -> str:
        """An actor's states, script and active relations; "" if they are not known."""
        if (found := self._row_of(obj, frame)) is None:
            return ""
        return states_of(found[0], found[0].poses(frame))[found[1]]

    def activity_of(self, obj: Object | None, frame: int) -> Activity:
        """What an actor and the world are doing, and how many are in each state."""
        if (
            self.setup is None
            or self.setup.timeline.clamp(frame) not in self.setup.timeline.cached_frames
        ):
            return Activity()
        timeline, found = self.setup.timeline, self._row_of(obj, frame)
        return activity_of(timeline.program, timeline.poses(frame), found[1] if found else None)

    def statuses_of(self, obj: Object | None, frame: int, layer: Any) -> dict[str, str]:
        """The status of each of a layer's relations, for an actor."""
        if (found := self._row_of(obj, frame)) is None:
            return {}
        (timeline, row), document = found, sources.of(layer)[0]
        program, shown = timeline.program, timeline.poses(frame).relations
        alike = [x for x in running_layers(layer.id_data) if source_of(x) == source_of(layer)]
        parts = [
            at
            for at, x in enumerate(program.parts)
            if x.document.origin == document.origin and x.actors[row]
        ]
        part = next((at for at, each in zip(parts, alike, strict=False) if each == layer), None)
        return {
            relation.item.name: STATUSES[status[row]]
            for relation, status in zip(program.roll.relations, shown, strict=True)
            if relation.handle.part == part
        }

    def reveal(self, frame: float) -> bool:
        """Unhide the live actors whose own keys Blender is to play. True if there were any."""
        with suppress(BehaviorError):  # `show` reports it
            return self.setup is not None and self.setup.live.reveal(frame)
        return False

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
        clip_edits.doubt_all()
        self.look(scene)
        yield from self.read()
        return self.outcome()

    def outcome(self) -> Setup:
        """Of a reading that has ended: its setup, or its fault, raised."""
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
