"""The commands that render one shot: `render` and `demo`."""

import os
import shutil
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..api.outputs import whole_files, writing_to
from ..blender import registration
from ..blender.files import blend_files
from ..blender.rendering import footage, renderer
from ..blender.session import prepared, uses_behaviors
from ..blender.units import timing_of
from ..model.problems import BehaviorError, Origin
from . import chunks, cluster, fingerprints
from .blender_commands import bake_if_needed, bake_scene, open_scene, open_to_play
from .commands import is_blend, refuse_overwriting
from .console import Console, Result, egl_chatter_dropped
from .frames import Frames


def render(arguments: Namespace, console: Console) -> Result:
    out = Path(arguments.out)
    if arguments.out.endswith(("/", os.sep)):  # a folder, even with a dot in its name
        out.mkdir(parents=True, exist_ok=True)
    if out.suffix.lower() not in ("", ".png", *footage.MOVIES) and not out.is_dir():
        endings = ", ".join((*footage.MOVIES, ".png"))
        message = f"This is no movie or picture. End it with one of {endings}, or name a folder."
        raise BehaviorError(Origin(str(out)), message)
    refuse_negative_frames(arguments)
    with cluster.joined(arguments, console) as workers:
        scene, lack = open_to_play(arguments)
        set_up_render(scene, arguments, console, movie=_is_movie(out), here=not arguments.scheduler)
        frames = frames_for(out, scene, arguments)
        numbers = renderer.frames_of(scene)
        left = [x for x in numbers if arguments.again or not frames.is_done(x)]
        warnings = [lack] if lack else []
        if left and not lack and uses_behaviors(scene):
            warnings = bake_if_needed(scene, arguments, console)
        if workers is None:
            render_here(scene, frames, left, console, len(numbers))
        else:
            chunks.render(scene, frames, left, console, workers)
    details = {"out": str(out), "frames": [scene.frame_start, scene.frame_end]}
    if _is_movie(out):
        write_movie(scene, frames, out)
        discard(frames)
    kept = len(numbers) - len(left)
    summary = f"Kept {kept} of {len(numbers)} frames from an earlier run.\n" * bool(kept)
    return Result(f"{summary}Wrote {out}", details | {"rendered": len(left)}, warnings)


def demo(arguments: Namespace, console: Console) -> Result:
    stem = arguments.out / Path(arguments.source).stem
    blend, movie = Path(f"{stem}.blend"), Path(f"{stem}.mp4")
    refuse_overwriting(arguments.source, blend)
    if arguments.character:
        refuse_overwriting(str(arguments.character), blend)
    if not arguments.no_video:
        refuse_negative_frames(arguments)
    scene = open_scene(arguments)
    details = bake_scene(scene, arguments, console) | {"blend": str(blend)}
    arguments.out.mkdir(parents=True, exist_ok=True)
    blend_files.save_copy(blend)
    warnings = prepared(scene).warnings
    if arguments.no_video:
        return Result(f"Wrote {blend}", details, warnings)
    set_up_render(scene, arguments, console, movie=True, draft=True)
    frames, numbers = frames_for(movie, scene, arguments), renderer.frames_of(scene)
    render_here(scene, frames, [x for x in numbers if not frames.is_done(x)], console, len(numbers))
    write_movie(scene, frames, movie)
    discard(frames)
    return Result(f"Wrote {blend}\nWrote {movie}", details | {"movie": str(movie)}, warnings)


def refuse_negative_frames(arguments: Namespace) -> None:
    if arguments.frames and arguments.frames[0] < 0:
        raise BehaviorError(
            Origin("--frames"), "Blender renders no frame below 0. Start at 0 or later."
        )


def _is_movie(out: Path) -> bool:
    return out.suffix.lower() in footage.MOVIES and not out.is_dir()


def _render_options(arguments: Namespace) -> renderer.RenderOptions:
    return renderer.RenderOptions(
        arguments.engine, arguments.size, arguments.samples, arguments.camera
    )


def set_up_render(
    scene: Any,
    arguments: Namespace,
    console: Console,
    *,
    movie: bool,
    draft: bool = False,
    here: bool = True,
) -> None:
    """`here` is whether this machine renders, so that what it lacks matters."""
    if here and not arguments.engine and not renderer.can_render(scene):
        console.note(
            "EGL is missing, so this renders with Cycles. "
            "For faster renders, install libegl1 and libgl1-mesa-dri."
        )
        renderer.fall_back_to_cycles(scene, draft=draft or not is_blend(arguments.source))
    renderer.apply(scene, _render_options(arguments), even=movie)
    if here:
        renderer.refuse_unrenderable(scene)


def frames_for(out: Path, scene: Any, arguments: Namespace) -> Frames:
    """A movie's frames wait in a folder beside it until it is whole."""
    # Frames within the shot's own leave its timing alone, so that chunks agree.
    options = replace(
        _render_options(arguments), engine=scene.render.engine, size=renderer.size_of(scene)
    )
    key = fingerprints.of_shot(arguments, timing_of(scene), options)
    if _is_movie(out):
        return Frames(out.with_name(f".{out.name}.frames"), "####.png", key)
    return Frames.at(out, len(renderer.frames_of(scene)), key)


def render_here(
    scene: Any, frames: Frames, left: Sequence[int], console: Console, total: int
) -> None:
    registration.unregister()  # the bake needs no add-on, and renders sooner without our handlers
    console.count("Rendering frame", done := total - len(left), total)
    with egl_chatter_dropped():
        for frame, views in renderer.render_frames(scene, left):
            frames.write(frame, views)
            console.count("Rendering frame", done := done + 1, total)


def write_movie(scene: Any, frames: Frames, out: Path) -> None:
    registration.unregister()
    pictures = [frames.path(x).resolve() for x in renderer.frames_of(scene)]
    with (
        footage.movie_of(scene, pictures, out.suffix.lower()) as movie,
        whole_files(out) as (draft,),
        writing_to(out),
    ):
        shutil.copyfile(movie, draft)


def discard(frames: Frames) -> None:
    """Remove the folder in which a movie's frames waited."""
    shutil.rmtree(frames.folder, ignore_errors=True)
