"""Operators that add characters, set them up, and change their clips and legs."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, OperatorFileListElement

from ...model.problems import BehaviorError, Origin
from ...stage.puppets import PUPPETS
from ..actors.bodies import ancestors
from ..characters import clip_files, puppets, setting_up
from ..characters.members import model_of
from ..properties import settings
from .operators import Action


def active_model(context: Context) -> Object | None:
    obj = context.view_layer.objects.active
    return next(filter(None, map(model_of, (obj, *ancestors(obj)))), None) if obj else None


def _select_only(context: Context, obj: Object) -> None:
    if context.mode == "OBJECT" and obj.name in context.view_layer.objects:
        for other in context.selected_objects:
            other.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj


class BEHAVIOR_OT_add_character(Action):
    """Add one of our rigged and animated creatures, ready for a behavior"""

    bl_idname, bl_label = "behavior.add_character", "Add Character"
    kind: EnumProperty(name="Kind", items=[(x.upper(), x.title(), "") for x in PUPPETS])

    def run(self, context: Context) -> None:
        rig = puppets.add_puppet(self.kind.lower(), context.collection)
        rig.location = context.scene.cursor.location
        _select_only(context, setting_up.set_up(context.scene, rig))


class BEHAVIOR_OT_set_up_character(Action):
    """Find the active character's clips, front, size, feet and head. This replaces corrections"""

    bl_idname, bl_label = "behavior.set_up_character", "Set Up Character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.active_object is not None and not context.mode.startswith("EDIT")

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if active_model(context) is None:
            return self.execute(context)
        return context.window_manager.invoke_confirm(self, event, title="Replace your corrections?")

    def run(self, context: Context) -> None:
        model = setting_up.set_up(context.scene, context.active_object)
        own = settings(model).character
        _select_only(context, model)
        self.report({"INFO"}, f"{model.name}: {len(own.clips)} clips, {len(own.legs)} legs")


class _OfACharacter(Action):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_model(context) is not None and not context.mode.startswith("EDIT")

    def run(self, context: Context) -> None:
        model = active_model(context)
        assert model is not None
        self.change(context, model, settings(model).character)
        model.update_tag()

    def change(self, context: Context, model: Object, own: Any) -> None:
        raise NotImplementedError


class BEHAVIOR_OT_add_clips(_OfACharacter):
    """Add the clips of FBX, glTF or BVH files that have this character's skeleton"""

    bl_idname, bl_label = "behavior.add_clips", "Add Clips from File"
    filepath: StringProperty(subtype="FILE_PATH")
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(
        default=";".join(f"*{x}" for x in clip_files.SUFFIXES), options={"HIDDEN"}
    )

    def invoke(self, context: Context, _: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def change(self, context: Context, model: Object, own: Any) -> None:
        first, added = Path(bpy.path.abspath(self.filepath)), []
        for path in [first.with_name(x.name) for x in self.files if x.name] or [first]:
            try:
                added += setting_up.add_file(context.scene, model, path)
            except BehaviorError as error:
                if len(self.files) < 2:
                    raise
                self.report({"WARNING"}, str(error))
        if added:
            self.report({"INFO"}, f"Added {', '.join(added)}")


_action_items: list[tuple[str, str, str]] = []  # Blender keeps no reference to these texts


def _actions(operator: Any, context: Context) -> list[tuple[str, str, str]]:
    _action_items[:] = [(x.name_full, x.name_full, "") for x in bpy.data.actions]
    return _action_items


class BEHAVIOR_OT_add_clip(_OfACharacter):
    """Make a clip of an action that is in this file"""

    bl_idname, bl_label, bl_property = "behavior.add_clip", "Add Clip", "action"
    action: EnumProperty(name="Action", items=_actions)

    def invoke(self, context: Context, _: Event) -> set[Any]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def change(self, context: Context, model: Object, own: Any) -> None:
        actions = [x for x in bpy.data.actions if x.name_full == self.action]
        setting_up.add_actions(context.scene, model, actions)


class BEHAVIOR_OT_remove_clip(_OfACharacter):
    """Take the active clip off the list. Its action stays in the file"""

    bl_idname, bl_label = "behavior.remove_clip", "Remove Clip"

    def change(self, context: Context, model: Object, own: Any) -> None:
        if not 0 <= own.active_clip < len(own.clips):
            raise BehaviorError(Origin(model.name), "No clip is active. Click one in the list.")
        setting_up.remove_clip(model, own.active_clip)


class BEHAVIOR_OT_measure_clip(_OfACharacter):
    """Find the active clip's loop, speed and contacts again, for its role and the legs as set"""

    bl_idname, bl_label = "behavior.measure_clip", "Measure Again"

    def change(self, context: Context, model: Object, own: Any) -> None:
        active = [x.name for at, x in enumerate(own.clips) if at == own.active_clip]
        setting_up.measure_again(context.scene, model, active)


class BEHAVIOR_OT_add_leg(_OfACharacter):
    """Add a leg, and then pick its joints"""

    bl_idname, bl_label = "behavior.add_leg", "Add Leg"

    def change(self, context: Context, model: Object, own: Any) -> None:
        own.legs.add()


class BEHAVIOR_OT_remove_leg(_OfACharacter):
    """Stop treating these joints as a leg"""

    bl_idname, bl_label = "behavior.remove_leg", "Remove Leg"
    index: IntProperty(min=0)

    def change(self, context: Context, model: Object, own: Any) -> None:
        setting_up.remove_leg(model, self.index)


class BEHAVIOR_OT_measure_character(_OfACharacter):
    """Find every clip's loop, speed and contacts again, for the legs as they are set"""

    bl_idname, bl_label = "behavior.measure_character", "Measure All Clips"

    def change(self, context: Context, model: Object, own: Any) -> None:
        setting_up.measure_again(context.scene, model)


CLASSES = (
    *(BEHAVIOR_OT_add_character, BEHAVIOR_OT_set_up_character, BEHAVIOR_OT_measure_character),
    *(BEHAVIOR_OT_add_clips, BEHAVIOR_OT_add_clip, BEHAVIOR_OT_remove_clip),
    *(BEHAVIOR_OT_measure_clip, BEHAVIOR_OT_add_leg, BEHAVIOR_OT_remove_leg),
)
