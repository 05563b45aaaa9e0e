"""Set up how the open scene renders, and render its frames."""

import ctypes
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...api.outputs import uninterrupted
from ...model.problems import BehaviorError, Origin, suggest
from .. import versions

_SURFACELESS = 0x31DD  # EGL_PLATFORM_SURFACELESS_MESA
_FALLBACK_SAMPLES, _FALLBACK_WIDTH = 4, 480
_WORKBENCH_SAMPLES = (5, 8, 11, 16, 32)
_RUN = 3.0  # seconds for which Blender renders before it hands over its frames
_DIGITS = 7

Views = dict[str, bytes]  # a PNG by its view's suffix, which is "" unless the scene is in stereo


@dataclass(frozen=True)
class RenderOptions:
    """What the user asked for in place of a scene's own render settings."""

    engine: str | None = None  # "workbench", "eevee" or "cycles"
    size: tuple[int, int] | None = None  # a height of 0 keeps the scene's shape
    samples: int | None = None
    camera: str | None = None


def has_opengl() -> bool:
    """Whether Workbench and EEVEE can run. Asked first, because Blender aborts if they cannot."""
    if sys.platform != "linux" or not bpy.app.background:
        return True
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        return False
    egl.eglGetDisplay.restype = egl.eglGetPlatformDisplay.restype = ctypes.c_void_p
    displays = egl.eglGetPlatformDisplay(_SURFACELESS, None, None), egl.eglGetDisplay(None)
    return any(x and egl.eglInitialize(ctypes.c_void_p(x), None, None) for x in displays)


def can_render(scene: Scene) -> bool:
    return str(scene.render.engine) == "CYCLES" or has_opengl()


def refuse_unrenderable(scene: Scene) -> None:
    if not can_render(scene):
        message = "It needs EGL. Install libegl1 and libgl1-mesa-dri, or give --engine cycles."
        raise BehaviorError(Origin("Workbench or EEVEE"), message)


def fall_back_to_cycles(scene: Any, *, draft: bool) -> None:
    """Cycles needs no OpenGL, but is slow on a processor, so a draft is kept small and rough."""
    render = scene.render
    render.engine, render.use_persistent_data = "CYCLES", True
    if not draft:
        return
    render.resolution_percentage = min(100 * _FALLBACK_WIDTH // render.resolution_x, 100)
    scene.cycles.device, scene.cycles.samples = "CPU", _FALLBACK_SAMPLES
    scene.cycles.use_light_tree = scene.cycles.use_adaptive_sampling = False
    scene.cycles.use_denoising, scene.cycles.max_bounces = False, 0


def apply(scene: Any, options: RenderOptions, *, even: bool) -> None:
    """With `even`, the sides are rounded down to the even numbers that H.264 needs."""
    render = scene.render
    if options.engine:
        render.engine = versions.ENGINES[options.engine]
    if options.size or even:
        width, height = options.size or size_of(scene)
        height = height or round(width * render.resolution_y / render.resolution_x)
        sides = (side - side % 2 * even for side in (width, height))
        (render.resolution_x, render.resolution_y), render.resolution_percentage = sides, 100
    if options.samples:
        _set_samples(scene, options.samples)
    if options.camera:
        _look_through(scene, options.camera)
    if scene.camera is None:
        raise BehaviorError(Origin(scene.name), "The scene has no camera. Add one to render it.")
    render.use_multiview &= not even  # a movie has one view


def size_of(scene: Scene) -> tuple[int, int]:
    render, percent = scene.render, scene.render.resolution_percentage
    return render.resolution_x * percent // 100, render.resolution_y * percent // 100


def _set_samples(scene: Any, samples: int) -> None:
    if scene.render.engine == "CYCLES":
        scene.cycles.samples = samples
    scene.eevee.taa_render_samples = samples
    nearest = min(_WORKBENCH_SAMPLES, key=lambda each: abs(each - samples))
    scene.display.render_aa = "OFF" if samples == 1 else str(nearest)


def _look_through(scene: Scene, name: str) -> None:
    cameras = {obj.name: obj for obj in scene.objects if obj.type == "CAMERA"}
    if name not in cameras:
        mend = suggest(name, cameras, f"It has: {', '.join(cameras) or 'none'}.")
        raise BehaviorError(Origin("--camera"), f"The scene has no camera '{name}'. {mend}")
    scene.camera = cameras[name]
    for marker in scene.timeline_markers:
        marker.camera = None  # or it would cut to its own


def frames_of(scene: Scene) -> range:
    return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)


def render_frames(scene: Scene, frames: Sequence[int]) -> Iterator[tuple[int, Views]]:
    """One by one, since Blender lets nothing stop an animation.

    A still costs Workbench half as much again, so it gets short runs, unless it has a burn-in.
    """
    versions.set_output_kind(scene, movie=False)
    in_runs = scene.render.engine == versions.ENGINES["workbench"] and not scene.render.use_stamp
    left, length = list(frames), 1
    while left:
        steps = range(left[0], left[0] + length * scene.frame_step, scene.frame_step)
        run = [x for x, step in zip(left, steps, strict=False) if x == step]
        began = time.monotonic()
        yield from _render_run(scene, run)
        pace, left = (time.monotonic() - began) / len(run), left[len(run) :]
        length = max(min(int(_RUN / max(pace, 0.01)), 2 * length), 1) if in_runs else 1


def _render_run(scene: Scene, frames: list[int]) -> Iterator[tuple[int, Views]]:
    render, whole = scene.render, (scene.frame_start, scene.frame_end)
    with tempfile.TemporaryDirectory() as folder, uninterrupted():
        render.use_file_extension = True
        if len(frames) == 1:
            render.filepath = f"{folder}/{frames[0]:0{_DIGITS}}"
            scene.frame_set(frames[0])
            run_render(scene, animation=False)
        else:
            render.filepath = f"{folder}/{'#' * _DIGITS}"
            scene.frame_start, scene.frame_end = frames[0], frames[-1]
            run_render(scene, animation=True)
            scene.frame_start, scene.frame_end = whole
        for frame in frames:
            files = Path(folder).glob(f"{frame:0{_DIGITS}}*")
            views = {each.stem[_DIGITS:]: each.read_bytes() for each in files}
            if not views or not all(png[-8:-4] == b"IEND" for png in views.values()):
                message = f"Blender did not finish frame {frame}. Check the memory and free space."
                raise BehaviorError(Origin(str(Path(folder).parent)), message)
            yield frame, views


def run_render(scene: Scene, *, animation: bool) -> None:
    try:
        with bpy.context.temp_override(scene=scene):  # whose frame a still shows
            bpy.ops.render.render(animation=animation, write_still=True, scene=scene.name)
    except RuntimeError as error:
        reason = " ".join(str(error).split()).removeprefix("Error: ")
        message = f"Blender could not render: {reason}. Check the settings and the free space."
        raise BehaviorError(Origin(scene.name), message) from error
