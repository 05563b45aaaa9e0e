"""A bar along the bottom of the timeline that shows which frames are cached."""

from typing import Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..session import session_of

_COLOR = (0.2, 0.75, 0.55, 0.9)
_BOTTOM, _HEIGHT = 14, 5  # pixels; clear of the scroll bar and of Blender's own cache lines
_handles: list[Any] = []


def runs(frames: list[int]) -> list[tuple[int, int]]:
    """Ascending frames as the first and last of each unbroken run."""
    present = set(frames)
    firsts = (frame for frame in frames if frame - 1 not in present)
    return list(zip(firsts, (frame for frame in frames if frame + 1 not in present), strict=True))


def _draw() -> None:
    context = bpy.context
    setup = session_of(context.scene).setup
    if setup is None or not setup.live.objects:
        return
    scale = context.preferences.system.ui_scale
    low, high = _BOTTOM * scale, (_BOTTOM + _HEIGHT) * scale
    corners = []
    for first, last in runs(setup.timeline.cached_frames):
        left, right = (
            context.region.view2d.view_to_region(x, 0, clip=False)[0]
            for x in (first - 0.5, last + 0.5)
        )
        corners += [
            (left, low),
            (right, low),
            (right, high),
            (left, low),
            (right, high),
            (left, high),
        ]
    if corners:
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", _COLOR)
        batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)


def register() -> None:
    _handles.append(
        bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    )


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
