"""The operator that attaches props to a character's bones."""

from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object

from ...model.problems import BehaviorError, Origin
from ..actors import populations, roster
from ..actors.bodies import Family, ancestors
from ..characters import attaching
from .operators import Action


def _active_rig(context: Context) -> Object | None:
    """The active armature, or else the nearest one above or below the active object."""
    active = context.view_layer.objects.active
    near = (active, *ancestors(active), *Family().below(active)) if active else ()
    return next((obj for obj in near if obj.type == "ARMATURE"), None)


def _bone_names(_: Any, context: Context, __: str) -> list[str]:
    rig = _active_rig(context)
    return [bone.name for bone in rig.pose.bones] if rig else []


class BEHAVIOR_OT_attach_prop(Action):
    """Hang the selected objects from a bone of the active character"""

    bl_idname, bl_label = "behavior.attach_prop", "Attach Prop"
    bone: StringProperty(name="Bone", description="The bone that carries them", search=_bone_names)
    snap: BoolProperty(
        name="Snap to Bone", description="Move them to the bone, instead of leaving them in place"
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the props, and then a character with an armature")
        return context.mode in ("OBJECT", "POSE") and _active_rig(context) is not None

    def invoke(self, context: Context, _: Event) -> set[Any]:
        bones: Any = _active_rig(context).data
        if self.bone not in bones.bones or context.mode == "POSE":
            self.bone = bones.bones.active.name if bones.bones.active else ""
        return context.window_manager.invoke_props_dialog(self, confirm_text="Attach")

    def run(self, context: Context) -> None:
        rig, active = _active_rig(context), context.view_layer.objects.active
        character = {active, rig, *ancestors(rig)}
        chosen = [
            x for x in context.selected_objects if not (x in character or attaching.is_skin(x, rig))
        ]
        props = [obj for obj in chosen if set(chosen).isdisjoint(ancestors(obj))]
        if not props:
            message = "No prop is selected. Select the props, and then the character."
            raise BehaviorError(Origin(rig.name), message)
        for prop in props:
            attaching.checked_bone(prop, rig, self.bone, snap=self.snap)
        for prop in props:
            attaching.attach(prop, rig, self.bone, snap=self.snap)
        if any(populations.copies_of(roster.owner_of(x)) for x in (rig, *ancestors(rig))):
            self.report(
                {"INFO"}, "Attached to this actor. Press Regenerate to give it to the others"
            )


CLASSES = (BEHAVIOR_OT_attach_prop,)
