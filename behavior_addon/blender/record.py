"""Write keys while the timeline plays. They are the keys that a bake of the same frames writes."""

from dataclasses import replace

from bpy.types import Scene

from ..space.arrays import Array
from . import bake, keys, versions
from .bake import BakeOptions
from .baked_state import stamp
from .properties import settings, shot_frames
from .sampling import finish
from .session import prepared, session_of


class Recorder:
    """Keys every frame from the shot's start to the furthest one shown, skipped frames included."""

    def __init__(self, scene: Scene, options: BakeOptions) -> None:
        self._options = options
        self._digest = ""
        self._last = scene.frame_current
        self._before: list[Array | None] = []
        self.keep_up(scene)

    def keep_up(self, scene: Scene, *, surveyed: bool = False) -> None:
        setup = (surveyed and session_of(scene).setup) or prepared(scene)
        frame = setup.timeline.clamp(scene.frame_current)
        if setup.digest != self._digest:
            # An edit changes the frames already recorded too, so those are keyed again.
            self._last = setup.timeline.clamp(max(frame, self._last))
            self._bake(scene, replace(self._options, tolerance=0))
            self._digest, self._before = setup.digest, setup.channels.starts()
            frames = range(shot_frames(scene).start, self._last + 1)
        elif frame > self._last:
            frames = range(self._last, frame + 1)
        else:
            return
        take = setup.channels.take(setup.timeline, frames, self._before)
        self._before = [
            values[-1] if channel.is_rotation else start
            for channel, values, start in zip(
                setup.channels.channels, take.values, self._before, strict=True
            )
        ]
        if frame <= self._last:
            return
        self._last, makers = frame, bake.key_makers(setup, take, None)
        for obj in bake.chosen_objects(setup, self._options.objects):
            stored = settings(obj).bake
            curves = {
                (x.data_path, x.array_index): x
                for x in versions.curves_of(stored.action, stored.slot)
            }
            for each in (each for maker, at in makers[obj] for each in maker.keys(at)):
                if (each.path, each.index) in curves:
                    keys.append(curves[each.path, each.index], each)
            stamp(obj)

    def stop(self, scene: Scene) -> None:
        if self._options.tolerance > 0:
            self._bake(scene, self._options)

    def _bake(self, scene: Scene, options: BakeOptions) -> None:
        finish(bake.bake(scene, replace(options, frames=(shot_frames(scene).start, self._last))))


RECORDERS: dict[int, Recorder] = {}  # by the scene's `session_uid`


def start(scene: Scene, options: BakeOptions) -> None:
    RECORDERS[scene.session_uid] = Recorder(scene, options)


def stop(scene: Scene) -> None:
    if recorder := RECORDERS.pop(scene.session_uid, None):
        recorder.stop(scene)


def is_recording(scene: Scene) -> bool:
    return scene.session_uid in RECORDERS
