"""Write keys while the timeline plays. They are the keys that a bake of the same frames writes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ...engine.slices import finish
from ...space.arrays import Array
from .. import keys, versions
from ..behaviors.cues import Cues
from ..keys import Keys
from ..properties import settings
from ..session import Setup, session_of
from ..units import shot_frames
from . import bake
from .bake import BakeOptions
from .baked_state import stamp
from .key_making import KeyMaker, LimbKeyMaker


class Recorder:
    """Keys every frame from the shot's start to the furthest one shown, skipped frames included."""

    def __init__(self, scene: Scene, options: BakeOptions) -> None:
        self._options = options
        self._base = ""
        self._cues: Cues = ()
        self._last = scene.frame_current
        self._before: list[Array | None] = []
        self._has_spare_keys = False
        self.keep_up(scene)

    def keep_up(self, scene: Scene, *, surveyed: bool = False, hurried: bool = False) -> None:
        session = session_of(scene)
        if not surveyed:
            session.look(scene, hurried=hurried)
        finish(session.catch_up(scene, max(scene.frame_current, self._last), baked_too=True))
        setup = session.outcome()
        frame = setup.timeline.clamp(scene.frame_current)
        if self._changes_the_past(setup):
            self._last = setup.timeline.clamp(max(frame, self._last))
            finish(
                bake.bake_as_read(
                    scene, setup, replace(self._so_far(scene), tolerance=0, open_ended=True)
                )
            )
            self._base, self._before = setup.base, setup.channels.starts()
            self._cues = setup.reading.shot.cues
            mortal = setup.timeline.program.effects.mortal
            self._has_spare_keys = bool(
                mortal.any() or setup.channels.limbs.sheets or setup.reading.instanced.any()
            )
            frames = range(shot_frames(scene).start, self._last + 1)
        else:
            self._take_later_cues(scene, setup)
            if frame <= self._last:
                return
            frames = range(self._last, frame + 1)
        passage = setup.channels.passage(setup.timeline, frames, self._before)
        self._before = [
            values[-1] if channel.is_rotation else start
            for channel, values, start in zip(
                setup.channels.channels, passage.values, self._before, strict=True
            )
        ]
        if frame <= self._last:
            return
        self._last, makers = frame, bake.key_makers(setup, passage, None)
        actors, family = setup.reading.objects, setup.reading.family
        absent = (actors[row] for row in np.flatnonzero(~passage.present.any(axis=0)))
        skipped = {obj for actor in absent for obj in (actor, *family.below(actor))}
        for obj in bake.chosen_objects(scene, setup, self._options):
            if obj not in skipped:
                _append(obj, (each for maker, at in makers[obj] for each in _all_keys(maker, at)))

    def _changes_the_past(self, setup: Setup) -> bool:
        """An edit does, and so does a cue before the last recorded frame."""
        old, new = (
            [cue for cue in cues if cue[0] < self._last]
            for cues in (self._cues, setup.reading.shot.cues)
        )
        return setup.base != self._base or old != new

    def _take_later_cues(self, scene: Scene, setup: Setup) -> None:
        """The keys so far are those of the new shot too, and so are not stale."""
        if self._cues != setup.reading.shot.cues:
            self._cues = setup.reading.shot.cues
            for obj, inputs in bake.inputs_of(
                setup, bake.chosen_objects(scene, setup, self._options)
            ):
                settings(obj).bake.inputs = inputs
            session_of(scene).stale = None

    def stop(self, scene: Scene) -> None:
        """Which keys can be left out is known only at the end, which is when crowds are baked."""
        if self._options.tolerance > 0 or self._has_spare_keys:
            finish(bake.bake(scene, self._so_far(scene)))

    def _so_far(self, scene: Scene) -> BakeOptions:
        return replace(self._options, frames=(shot_frames(scene).start, self._last))


def _all_keys(maker: KeyMaker | LimbKeyMaker, at: int) -> Iterable[Keys]:
    return maker.keys(at, every=True) if isinstance(maker, LimbKeyMaker) else maker.keys(at)


def _append(obj: Object, new: Iterable[Keys]) -> None:
    stored = settings(obj).bake
    curves = {
        (x.data_path, x.array_index): x for x in versions.curves_of(stored.action, stored.slot)
    }
    for each in new:
        if (each.path, each.index) in curves:
            keys.append(curves[each.path, each.index], each)
    stamp(obj)


RECORDERS: dict[int, Recorder] = {}  # by the scene's `session_uid`


def start(scene: Scene, options: BakeOptions) -> None:
    RECORDERS[scene.session_uid] = Recorder(scene, options)


def stop(scene: Scene) -> None:
    if recorder := RECORDERS.pop(scene.session_uid, None):
        recorder.stop(scene)


def is_recording(scene: Scene) -> bool:
    return scene.session_uid in RECORDERS
