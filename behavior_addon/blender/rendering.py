"""Render the open scene to a movie or to frames."""

import ctypes
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..model.problems import BehaviorError, Origin
from . import versions

MOVIES: dict[str, Any] = {".mp4": "MPEG4", ".mov": "QUICKTIME", ".mkv": "MKV"}
_SURFACELESS = 0x31DD  # EGL_PLATFORM_SURFACELESS_MESA
_FALLBACK_SAMPLES, _FALLBACK_WIDTH = 4, 480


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


def render(scene: Scene, out: Path, progress: Callable[[float], None]) -> None:
    """Render the scene's frames. `out` is a movie, a folder, or a name such as `shot_####.png`."""
    if scene.camera is None:
        raise BehaviorError(Origin(scene.name), "The scene has no camera. Add one to render it.")
    settings, is_movie = scene.render, out.suffix.lower() in MOVIES
    versions.set_output_kind(scene, movie=is_movie)
    if is_movie:
        settings.ffmpeg.format, settings.ffmpeg.codec = MOVIES[out.suffix.lower()], "H264"
        settings.ffmpeg.constant_rate_factor = "HIGH"
        # H.264 takes only even sizes.
        sides = (settings.resolution_x, settings.resolution_y)
        width, height = (side * settings.resolution_percentage // 200 * 2 for side in sides)
        settings.resolution_x, settings.resolution_y, settings.resolution_percentage = (
            width,
            height,
            100,
        )
    folder, name = (out.parent, out.name) if out.suffix and not out.is_dir() else (out, "####.png")
    folder.mkdir(parents=True, exist_ok=True)
    settings.use_file_extension, settings.use_overwrite = not is_movie, True
    with (
        tempfile.TemporaryDirectory(dir=folder, prefix=".rendering") as partial,
        _reporting(progress),
    ):
        single = not is_movie and "#" not in name
        settings.filepath = str(
            Path(partial).resolve()
            / ("movie" if is_movie else f"{Path(name).stem}####" if single else name)
        )
        try:
            bpy.ops.render.render(animation=True, scene=scene.name)
        except RuntimeError as error:
            message = f"Blender could not render: {str(error).strip()}. Check the render settings."
            raise BehaviorError(Origin(scene.name), message) from error
        made = sorted(Path(partial).iterdir())
        for file in made:
            shutil.move(
                file, out if is_movie or (single and len(made) == 1) else folder / file.name
            )


@contextmanager
def _reporting(progress: Callable[[float], None]) -> Iterator[None]:
    def after_frame(scene: Scene, *_: Any) -> None:
        progress(
            (scene.frame_current - scene.frame_start + 1)
            / (scene.frame_end - scene.frame_start + 1)
        )

    bpy.app.handlers.render_post.append(after_frame)
    try:
        yield
    finally:
        bpy.app.handlers.render_post.remove(after_frame)
