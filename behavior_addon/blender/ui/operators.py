"""What our operators share: a fault in the input becomes a message."""

from typing import Any

from bpy.props import BoolProperty
from bpy.types import Context, Operator

from ...model.problems import BehaviorError, Origin
from .. import data_version
from ..session import session_of
from .selection import active_layer, holder

HIDDEN: Any = {"options": {"HIDDEN", "SKIP_SAVE"}}


class Action(Operator):
    """An operator whose `run` may raise `BehaviorError`, which is shown as its message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            data_version.refuse_newer_in(context.scene)
            self.run(context)
        except BehaviorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        session_of(context.scene).changed = True
        return {"FINISHED"}


class LayerAction(Action):
    on_scene: BoolProperty(**HIDDEN)

    def layer(self, context: Context) -> Any:
        layer = active_layer(holder(context, on_scene=self.on_scene))
        if layer is None:
            raise BehaviorError(Origin(), "No behavior is active. Pick one in the list.")
        return layer
