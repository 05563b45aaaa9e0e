"""Follow Blender: frame changes, edits, undo, loading and rendering."""

import inspect
import time
import traceback
from collections.abc import Callable
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Action, Depsgraph, Object, Scene

from ..model.problems import BehaviorError
from ..vocabulary import add_ons
from . import animation, data_version, overrides, versions
from .actors.roster import call_roll
from .baking import bake, record
from .characters import clip_edits
from .instances import holders
from .nodes import edits, reading, settling
from .properties import settings, stack_of
from .reading.dependencies import GEOMETRY_EDITS
from .reading.sampling import is_sampling
from .rendering import saved_range
from .session import Session, end_sessions, session_of, sessions, uses_behaviors
from .units import shot_frames
from .windows import is_playing, redraw_editors, redraw_status

_SLICE = 0.04  # seconds of work before the interface gets a turn
_IDLE = 0.1  # seconds between looks for edits
_TEXT_REST = 0.4  # seconds that a text must rest, so that half-typed lines raise no errors

_rendering = False
_texts: tuple[int, float] = (0, 0.0)  # a hash of the texts in use, and when it last changed
_states = ""
_lit: object = None


def _is_hurried(*, must_wait: bool) -> bool:
    """Whether the frame is changing for playback, which should not be kept waiting."""
    return not must_wait and is_playing()


def _is_rendering() -> bool:
    """Also a viewport render or an export, which step through frames without a render's events."""
    manager = bpy.context.window_manager
    running = (x.bl_idname for window in manager.windows for x in window.modal_operators if x)
    return _rendering or manager.is_interface_locked or "RENDER_OT_opengl" in running


def _has_live_actors(scene: Scene) -> bool:
    roll = call_roll(scene)
    waiting = stack_of(scene) and not (roll.troupes or roll.created or roll.crowds)
    waiting = waiting or not all(map(holders.plays_bake, roll.crowds.values()))
    return bool(waiting) or any(
        not animation.is_keyed(obj) for obj in (*roll.actors, *_posed(roll.marked))
    )


def _posed(objects: list[Object]) -> list[Object]:
    return [obj for obj in objects if settings(obj).home]


def _work(scene: Scene, frame: float, *, seconds: float | None) -> bool:
    """Work towards a frame for at most this long. True once it is ready."""
    session, began = session_of(scene), time.perf_counter()
    for steps, share in enumerate(session.catch_up(scene, frame)):
        # Playback always gets its next frame, however slow that is.
        late = seconds is not None and time.perf_counter() - began > seconds
        if late and (steps or session.is_reading):
            session.progress = share
            return False
    session.progress = None
    return True


@persistent
def _before_frame(scene: Scene, *_: Any) -> None:
    if is_sampling():
        return
    # A script that sets the frame reads the poses straight after, so it waits, as a render does.
    # Holding this Python frame in a variable would keep its caller, a render engine, alive.
    from_script = getattr(inspect.currentframe(), "f_back", None) is not None
    must_wait = bpy.app.background or from_script or _rendering or _is_rendering()
    scene, session = scene.original, session_of(scene)
    hurried = _is_hurried(must_wait=must_wait)
    if hurried:
        session.watch_markers(scene)
    trusted = not session.changed and (_rendering or hurried)
    if not trusted and not uses_behaviors(scene):
        return
    if session.setup is None and not _rendering:
        versions.prepare_for_new_objects(scene)
    if record.is_recording(scene):
        try:
            record.RECORDERS[scene.session_uid].keep_up(scene, surveyed=trusted, hurried=hurried)
        except BehaviorError as error:
            del record.RECORDERS[scene.session_uid]
            session.run_error = error
    if not trusted:
        if not _has_live_actors(scene):
            session.ready = False
            return
        session.look(scene, hurried=hurried)
    session.paused = False
    session.ready = _work(scene, scene.frame_current_final, seconds=None if must_wait else _SLICE)
    if session.ready:
        session.reveal(scene.frame_current_final)
    if bpy.app.background:
        _tell(session)


def _tell(session: Session) -> None:
    """With no panel to show it in, a fault is printed, once."""
    errors = [problem for problem in session.problems if problem.severity == "error"]
    for error in (error for error in errors if error not in session.told):
        print(f"Behavior: {error}", flush=True)
    session.told = errors


@persistent
def _after_frame(scene: Scene, *_: Any) -> None:
    """Poses are written here because earlier the user's own keys would win."""
    session = None if is_sampling() else session_of(scene.original)
    if session is not None and session.ready:
        session.ready = False
        session.show(scene.frame_current_final)


@persistent
def _after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if is_sampling():
        return
    session_of(scene).changed = True
    for update in depsgraph.updates:
        if isinstance(update.id, Action):
            clip_edits.doubt(update.id.original)
        if update.is_updated_geometry and isinstance(update.id, Object):
            obj = update.id.original
            # Other changes to a shape show in its signature; these may not.
            if obj.mode != "OBJECT" or any(modifier.type == "NODES" for modifier in obj.modifiers):
                GEOMETRY_EDITS[obj.session_uid] += 1


@persistent
def _on_undo(*_: Any) -> None:
    record.RECORDERS.clear()
    edits.forget()
    clip_edits.doubt_all()
    for session in sessions():
        session.forget_objects()
        session.notice = None


@persistent
def _on_load(*_: Any) -> None:
    record.RECORDERS.clear()
    GEOMETRY_EDITS.clear()
    end_sessions()
    edits.forget()
    reading.forget()


@persistent
def _before_save(*_: Any) -> None:
    data_version.stamp_all()
    overrides.prepare_to_save(x for x in bpy.data.objects if not data_version.is_newer(x))
    settling.catch_up()


def _on_new_words() -> None:
    """Nothing that was compiled holds. Blender keeps its data from an add-on that is starting."""
    record.RECORDERS.clear()
    edits.forget()
    for session in sessions():
        session.forget_frames()


def _on_node_edit() -> None:
    """Show it at once, and not on the timer's next round."""
    for session in sessions():
        session.changed = True
    if not bpy.app.background and not bpy.app.timers.is_registered(_soon):
        bpy.app.timers.register(_soon)


def _soon() -> float | None:
    wait = _timer()
    redraw_status()
    return wait if wait < _IDLE else None


@persistent
def _render_starts(scene: Scene, *_: Any) -> None:
    """Read the scene now: sampling changes frames, which must not happen inside a render."""
    global _rendering
    saved_range.widen(scene)
    if uses_behaviors(scene) and _has_live_actors(scene):
        session_of(scene).look(scene)
        _work(scene, shot_frames(scene).start, seconds=None)
    _rendering = True


@persistent
def _render_ends(scene: Scene, *_: Any) -> None:
    global _rendering
    _rendering = False
    saved_range.restore(scene)
    session_of(scene).shown = None


def _texts_changed() -> bool:
    """Typing in a text tells nobody, so the texts are watched."""
    global _texts
    now = hash(
        tuple(text.as_string() for text in bpy.data.texts if text.users > text.use_fake_user)
    )
    if now != _texts[0]:
        _texts = now, time.monotonic()
    elif _texts[1] and time.monotonic() - _texts[1] > _TEXT_REST:
        _texts = now, 0.0
        return True
    return False


def _states_changed(scene: Scene) -> bool:
    """Playback does not draw the sidebar, which names the active actor's states and script."""
    global _states
    active = bpy.context.view_layer.objects.active
    before, _states = _states, session_of(scene).states_of(active, scene.frame_current)
    return before != _states


def _light_editors(scene: Scene) -> None:
    """Blender draws a node editor neither for a new frame nor for another active actor."""
    global _lit
    active = bpy.context.view_layer.objects.active
    picked = holders.is_crowd(active) and settings(active).crowd.picked
    before, _lit = _lit, (scene.frame_current, active and active.session_uid, picked)
    if before != _lit:
        redraw_editors()


def _follow_edits() -> float:
    """A timer: bring the showing frame up to date, a slice at a time."""
    scene = bpy.context.scene
    if scene is None or _is_rendering() or session_of(scene).baking:
        return _IDLE
    session, frame = session_of(scene), scene.frame_current_final
    playing = is_playing()
    session.watch_markers(scene)
    settling.catch_up()
    session.changed |= _texts_changed() or (session.is_rough and not playing)
    if session.changed:
        if not uses_behaviors(scene):
            session.stand_down()
            return _IDLE
        session.look(scene, hurried=playing)
    if playing and _states_changed(scene):
        redraw_status()
    _light_editors(scene)
    if session.paused:
        return _IDLE
    if session.shown == frame and session.stale is not None:
        return _IDLE if playing else _check_marks(scene)
    if done := _work(scene, frame, seconds=_SLICE):
        if session.shown != frame:
            if session.reveal(frame):
                bake.refresh(scene)
            session.show(frame)
        if session.stale is None:
            session.stale = session.setup is not None and bake.is_stale(scene, session.setup)
    redraw_status()
    return _IDLE if done else 0.001


def _check_marks(scene: Scene) -> float:
    """With nothing else to do, look ahead, so that a mark out of reach is warned of at once."""
    session = session_of(scene)
    if (frame := session.unchecked_mark) is None:
        return _IDLE
    session.marks_checked = _work(scene, frame, seconds=_SLICE)
    redraw_status()
    return 0.001


def _timer() -> float:
    try:
        return _follow_edits()
    except ReferenceError:  # an object went between two slices, before Blender told us
        for session in sessions():
            session.forget_objects()
    except Exception:  # noqa: BLE001 (Blender would drop the timer, and no edit would show again)
        traceback.print_exc()
        session_of(bpy.context.scene).give_up()
        redraw_status()
    return _IDLE


_HANDLERS: dict[str, Callable[..., None]] = {
    "frame_change_pre": _before_frame,
    "frame_change_post": _after_frame,
    "depsgraph_update_post": _after_edit,
    "undo_pre": _on_undo,
    "redo_pre": _on_undo,
    "load_pre": _on_load,
    "save_pre": _before_save,
    "load_post": saved_range.note_saved_ranges,
    "save_post": saved_range.note_saved_ranges,
    "render_init": _render_starts,
    "render_complete": _render_ends,
    "render_cancel": _render_ends,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
    edits.LISTENERS.append(_on_node_edit)
    add_ons.LISTENERS.append(_on_new_words)
    if not bpy.app.background:
        bpy.app.timers.register(_timer, first_interval=_IDLE, persistent=True)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    edits.LISTENERS.remove(_on_node_edit)
    add_ons.LISTENERS.remove(_on_new_words)
    for timer in filter(bpy.app.timers.is_registered, (_timer, _soon)):
        bpy.app.timers.unregister(timer)
    _on_load()
