"""The operator that fires a cue."""

from bpy.props import StringProperty
from bpy.types import Context

from ..behaviors import cues
from .operators import Action


class BEHAVIOR_OT_cue(Action):
    """Fire this cue now, also during playback, by leaving its marker on the current frame"""

    bl_idname, bl_label = "behavior.cue", "Fire Cue"
    bl_options = {"UNDO"}
    name: StringProperty(name="Cue")

    def run(self, context: Context) -> None:
        cues.fire(context.scene, self.name, context.scene.frame_current)


CLASSES = (BEHAVIOR_OT_cue,)
