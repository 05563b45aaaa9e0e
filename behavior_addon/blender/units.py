"""A scene's frames, rates and lengths, as the engine counts them."""

from bpy.types import Scene

from ..engine.shot import Timing
from .properties import has_settings, settings


def shot_frames(scene: Scene) -> range:
    """The frames that are simulated."""
    source = settings(scene) if has_settings(scene) and settings(scene).use_range else scene
    return range(source.frame_start, max(source.frame_end, source.frame_start) + 1)


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def timing_of(scene: Scene) -> Timing:
    own, fps = settings(scene), scene.render.fps / float(f"{scene.render.fps_base:.7g}")
    frames = shot_frames(scene)
    return Timing(frames[0], frames[-1], fps, own.tick_rate, own.seed, round(own.pre_roll, 4))


def fps_of(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
