"""Render part of a live shot without changing its motion.

A farm renders a chunk by narrowing the scene's frame range, which would also move the start of the
simulation. So a background render simulates the range that the file was saved with.
"""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ..properties import has_settings, settings
from ..units import shot_frames

# Both by the scene's `session_uid`.
_saved: dict[int, range] = {}
_set_aside: dict[int, tuple[int, int]] = {}


@persistent
def note_saved_ranges(*_: Any) -> None:
    _saved.clear()
    _saved.update({scene.session_uid: shot_frames(scene) for scene in bpy.data.scenes})


def widen(scene: Scene) -> None:
    """Call as a render starts."""
    saved, now = _saved.get(scene.session_uid), shot_frames(scene)
    if not (bpy.app.background and saved and has_settings(scene)) or settings(scene).use_range:
        return
    if now != saved and now[0] in saved:
        own = settings(scene)
        _set_aside[scene.session_uid] = own.frame_start, own.frame_end
        own.use_range, own.frame_start, own.frame_end = True, saved[0], max(saved[-1], now[-1])


def restore(scene: Scene) -> None:
    """Call as a render ends."""
    if before := _set_aside.pop(scene.session_uid, None):
        own = settings(scene)
        own.use_range, (own.frame_start, own.frame_end) = False, before
