"""Operators that bake, record, clear and stop."""

import math
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ...engine.slices import finish
from ...model.problems import BehaviorError
from ..actors.bodies import Family, ancestors
from ..baking import bake, record
from ..baking.bake import BakeOptions
from ..baking.baked_state import baked_objects, edited_objects
from ..instances import sizes
from ..session import session_of
from ..takes import reports
from ..units import metres_per_unit, shot_frames
from ..windows import redraw_status
from .operators import Action

_SLICE = 0.1  # seconds of baking between redraws


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class _Keying(Action):
    """What Bake and Record share."""

    selected_only: BoolProperty(
        name="Selected Only", description="Leave the other actors as they are"
    )
    reduce: BoolProperty(name="Reduce Keys", description="Keep only the keys that the motion needs")
    tolerance: FloatProperty(
        name="Distance",
        description="How far a reduced path may stray",
        default=0.01,
        min=1e-6,
        unit="LENGTH",
        precision=3,
    )
    angle_tolerance: FloatProperty(
        name="Angle",
        description="How far a reduced rotation may stray",
        default=math.radians(1),
        min=1e-5,
        subtype="ANGLE",
    )
    replace_edited: BoolProperty(
        name="Replace Edited Keys",
        description="Bake over keys edited by hand. They stay in the file as spare actions",
        options={"SKIP_SAVE"},
    )
    edited = 0

    def bake_options(self, context: Context, frames: tuple[int, int] | None = None) -> BakeOptions:
        return BakeOptions(
            frozenset(context.selected_objects) if self.selected_only else None,
            frames,
            self.tolerance * metres_per_unit(context.scene) * self.reduce,
            math.degrees(self.angle_tolerance),
            self.replace_edited,
        )

    def draw(self, _: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "selected_only")
        layout.prop(self, "reduce")
        column = layout.column(align=True)
        column.active = self.reduce
        column.prop(self, "tolerance")
        column.prop(self, "angle_tolerance")
        if self.edited:
            box = layout.box()
            box.label(
                text=f"You edited the baked keys of {_counted(self.edited, 'object')}", icon="ERROR"
            )
            box.prop(self, "replace_edited")


class BEHAVIOR_OT_bake(_Keying):
    """Write the motion as plain keyframes or instances, which play without this add-on"""

    bl_idname, bl_label = "behavior.bake", "Bake"
    bl_options = {"UNDO"}
    frame_start: IntProperty(
        name="Start", description="The first frame to key", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(name="End", description="The last frame to key", options={"SKIP_SAVE"})
    form: EnumProperty(
        name="As",
        description="What the populations become",
        items=[
            ("SHOWN", "As They Are", "Keys for objects, and instances for instances"),
            ("KEYS", "Keys", "An object with keys for each actor, with planted feet and gaze"),
            (
                "INSTANCES",
                "Instances",
                "One object for each population. Far lighter, but poses step",
            ),
        ],
        options={"SKIP_SAVE"},
    )
    interactive = False
    _work: Generator[float, None, int]
    _timer: Any

    def _frames(self, context: Context) -> tuple[int, int]:
        shot, given = shot_frames(context.scene), self.properties.is_property_set
        return (
            self.frame_start if given("frame_start") else shot[0],
            self.frame_end if given("frame_end") else shot[-1],
        )

    def invoke(self, context: Context, _: Event) -> set[Any]:
        self.frame_start, self.frame_end = self._frames(context)
        self.edited, self.interactive = len(edited_objects(baked_objects(context.scene))), True
        return context.window_manager.invoke_props_dialog(self, width=340, confirm_text="Bake")

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        column = self.layout.column(align=True)
        column.prop(self, "frame_start", text="Frame Start")
        column.prop(self, "frame_end")
        self.layout.prop(self, "form")
        _Keying.draw(self, context)
        if (setup := session_of(context.scene).setup) is None:
            return
        options = self._options(context)
        with suppress(BehaviorError):  # which pressing Bake reports
            size = bake.size_of(context.scene, setup, options)
            light = bake.size_of(context.scene, setup, replace(options, form="instances"))
            column = self.layout.box().column(align=True)
            column.label(text=str(size), icon="DISK_DRIVE")
            if sizes.is_too_heavy(size, light):
                column.label(text="That is heavy. Instances would be:", icon="ERROR")
                column.label(text=str(light), icon="BLANK1")

    def _options(self, context: Context) -> BakeOptions:
        form = None if self.form == "SHOWN" else self.form.lower()
        return replace(self.bake_options(context, self._frames(context)), form=form)

    def _baking(self, scene: Any, options: BakeOptions) -> Generator[float, None, int]:
        record.stop(scene)
        count = yield from bake.bake(scene, options)
        self._is_baked, (first, last) = True, options.frames or (0, 0)
        reports.forget(scene)
        yield from reports.write(scene, range(first, last + 1))
        return count

    def run(self, context: Context) -> None:
        finish(self._work)

    def execute(self, context: Context) -> set[Any]:
        self._work, self._is_baked = self._baking(context.scene, self._options(context)), False
        if not self.interactive:
            return Action.execute(self, context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        session_of(context.scene).baking = True
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        """Swallows other events, so that the scene cannot change under the bake."""
        if event.type == "ESC" and event.value == "PRESS":
            if self._is_baked:
                return self._end(context, "FINISHED", "INFO", "Baked, with no shot report")
            return self._end(context, "CANCELLED", "INFO", "Bake cancelled. Nothing was changed")
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        until = time.perf_counter() + _SLICE
        try:
            while time.perf_counter() < until:
                session_of(context.scene).progress = next(self._work)
        except StopIteration as stop:
            done = f"Baked {_counted(stop.value, 'actor')}"
            if faults := session_of(context.scene).faults.problems:
                done += f", without {_counted(len(faults), 'faulty node')}"
            if broken := session_of(context.scene).breaches:
                done += f". The shot breaks {_counted(len(broken), 'rule')}"
            return self._end(context, "FINISHED", "WARNING" if faults or broken else "INFO", done)
        except BehaviorError as error:
            return self._end(context, "CANCELLED", "ERROR", str(error))
        except Exception:
            self.cancel(context)
            raise
        doing = "Checking the shot" if self._is_baked else "Baking"
        context.workspace.status_text_set(
            f"{doing} {session_of(context.scene).progress or 0:.0%}. Esc cancels"
        )
        redraw_status()
        return {"RUNNING_MODAL"}

    def _end(self, context: Context, status: str, level: Any, message: str) -> set[Any]:
        self.cancel(context)
        self.report({level}, message)
        return {status}

    def cancel(self, context: Context) -> None:
        self._work.close()
        session = session_of(context.scene)
        session.baking, session.progress, session.changed = False, None, True
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace is not None:
            context.workspace.status_text_set(None)
        redraw_status()


class BEHAVIOR_OT_record(_Keying):
    """Write keyframes as the timeline plays. Press again to stop"""

    bl_idname, bl_label = "behavior.record", "Record"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, _: Event) -> set[Any]:
        self.edited = len(edited_objects(baked_objects(context.scene)))
        if self.edited and not record.is_recording(context.scene):
            return context.window_manager.invoke_props_dialog(self, confirm_text="Record")
        return self.execute(context)

    def run(self, context: Context) -> None:
        if record.is_recording(context.scene):
            record.stop(context.scene)
        else:
            record.start(context.scene, self.bake_options(context))
        playing = bool(context.screen and context.screen.is_animation_playing)
        if self.options.is_invoke and playing != record.is_recording(context.scene):
            bpy.ops.screen.animation_play()


class BEHAVIOR_OT_clear(Action):
    """Remove the baked keys, and give the objects back their own animation"""

    bl_idname, bl_label = "behavior.clear", "Clear"
    selected_only: BoolProperty(name="Selected Only", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        record.RECORDERS.pop(context.scene.session_uid, None)
        objects = None
        if self.selected_only:
            family, picked = Family(), context.selected_objects
            objects = [x for obj in picked for x in (obj, *ancestors(obj), *family.below(obj))]
        edited = edited_objects(baked_objects(context.scene) if objects is None else objects)
        bake.clear(context.scene, objects)
        if edited:
            self.report(
                {"INFO"}, "The keys that you edited are kept as actions named 'Edited Bake'"
            )


class BEHAVIOR_OT_cancel(Action):
    """Stop simulating, until the next edit or change of frame"""

    bl_idname, bl_label = "behavior.cancel", "Stop Simulating"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        session = session_of(context.scene)
        session.paused, session.progress = True, None
        redraw_status()


CLASSES = (BEHAVIOR_OT_bake, BEHAVIOR_OT_record, BEHAVIOR_OT_clear, BEHAVIOR_OT_cancel)
