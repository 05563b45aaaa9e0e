"""Render one bake in chunks on a cluster: the client's side, and the worker's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..blender.files import blend_files
from ..blender.rendering import renderer
from ..model.problems import BehaviorError
from . import fingerprints
from .cluster import Workers
from .console import Console
from .errands import OUT, Errand
from .frames import Frames

_SHOT = "shot.blend"
_MOST_FRAMES = 24  # in a chunk, which is what a lost worker wastes
_ROUNDS = 3  # chunks for each worker, so that a slow one holds nobody up


def render(
    scene: Any, frames: Frames, left: Sequence[int], console: Console, workers: Workers
) -> None:
    if not left:
        return
    size = min(-(-len(left) // (_ROUNDS * workers.count)), _MOST_FRAMES)
    files, outside = {_SHOT: blend_files.portable_copy()}, blend_files.outside_files()
    jobs = [
        Errand(fingerprints.of_program(), outside, frames=list(left[at : at + size]))
        for at in range(0, len(left), size)
    ]
    total = len(renderer.frames_of(scene))
    console.count("Rendering frame", done := total - len(left), total)
    for place, outcome in workers.run(jobs, files):
        if outcome.fault:
            raise BehaviorError(outcome.fault.origin, outcome.fault.message)
        for name, png in outcome.files.items():
            frame, _, view = name.partition(" ")
            frames.write(int(frame), {view.removesuffix(".png"): png})
        console.count("Rendering frame", done := done + len(jobs[place].frames), total)


def render_chunk(frames: Sequence[int], console: Console) -> None:
    """Without the add-on, so that nothing is simulated again."""
    scene = blend_files.open_unscripted(Path(_SHOT))
    renderer.refuse_unrenderable(scene)
    for frame, views in renderer.render_frames(scene, frames):
        console.note(f"Frame {frame}")
        for view, png in views.items():
            Path(OUT, f"{frame} {view}.png").write_bytes(png)
