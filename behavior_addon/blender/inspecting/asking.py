"""Set a scene's inspector to work when something that is showing asks, and not before."""

from weakref import WeakKeyDictionary

import bpy
from bpy.types import Context, Scene

from ..session import Session, session_of
from ..windows import SIDEBAR, TIMELINE, VIEW, is_playing, redraw
from .inspector import Inspector

_PATIENT, _AT_ONCE = 0.2, 0.001  # seconds until the next slice
_INSPECTORS = WeakKeyDictionary[Session, Inspector]()


def inspector_of(scene: Scene) -> Inspector | None:
    """None while the scene is unread or has a fault, and while a bake or a render is using it."""
    session = session_of(scene)
    is_rendering: bool = bpy.app.is_job_running("RENDER")  # type: ignore[func-returns-value]
    if session.setup is None or session.baking or is_rendering:
        return None
    if session not in _INSPECTORS or _INSPECTORS[session].timeline is not session.setup.timeline:
        _INSPECTORS[session] = Inspector(session.setup.timeline)
    return _INSPECTORS[session]


def active_row(context: Context) -> int | None:
    try:
        return session_of(context.scene).row_of(context.view_layer.objects.active)
    except ReferenceError:  # Blender draws before it tells us that a crowd was deleted
        return None


def ask() -> None:
    """Have the inspector's wishes met once playback has stopped. Safe to call while drawing."""
    if not bpy.app.timers.is_registered(_work):
        bpy.app.timers.register(_work)


def _work() -> float | None:
    waits = [_serve(window) for window in bpy.context.window_manager.windows]
    return min(filter(None, waits), default=None)


def _serve(window: bpy.types.Window) -> float | None:
    """Each window may show a scene of its own."""
    scene, session = window.scene, session_of(window.scene)
    if session.paused or session not in _INSPECTORS or (own := inspector_of(scene)) is None:
        return None
    if is_playing() or session.progress is not None:
        return _PATIENT
    frame = own.timeline.clamp(scene.frame_current)
    if own.wants_words or own.wants_poses or own.wants_replay:
        with bpy.context.temp_override(window=window):
            row = active_row(bpy.context)
        if not own.work(row, frame):
            return _AT_ONCE
        # The 3D view can take long to draw, so it is left alone unless an overlay is waiting.
        is_awaited = (own.wants_poses or own.wants_replay) and own.timeline.cached(frame)
        redraw(SIDEBAR, *[VIEW, TIMELINE] * bool(is_awaited))
        own.wants_poses = own.wants_replay = False
    if own.wants_lanes:
        # Drawing the lanes asks again, so this ends when they are switched off or hidden.
        own.wants_lanes = False
        own.look_ahead()
        redraw(TIMELINE)
    return None


def forget() -> None:
    _INSPECTORS.clear()
    if bpy.app.timers.is_registered(_work):
        bpy.app.timers.unregister(_work)
