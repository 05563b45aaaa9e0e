"""Operators that open a behavior's text or tree, convert it, and save it as a preset."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ...model.problems import BehaviorError, Origin
from ..behaviors import conversion, sources
from ..properties import source_of
from . import editors
from .operators import HIDDEN, LayerAction


class _SourceAction(LayerAction):
    """For the tree that is named, or else for the active behavior."""

    tree: StringProperty(**HIDDEN)

    def source(self, context: Context) -> Any:
        found = editors.tree_named(self.tree) if self.tree else source_of(self.layer(context))
        if found is None:
            raise BehaviorError(Origin(self.tree), "There is no such text or tree. Pick one.")
        return found


class BEHAVIOR_OT_edit(_SourceAction):
    """Open the behavior's nodes or text. Changes show as you make them"""

    bl_idname, bl_label = "behavior.edit", "Edit"
    bl_options = {"REGISTER"}
    text: StringProperty(**HIDDEN)
    line: IntProperty(**HIDDEN)
    node: StringProperty(**HIDDEN)

    def run(self, context: Context) -> None:
        source = bpy.data.texts.get(self.text) or self.source(context)
        if isinstance(source, bpy.types.Text):
            editors.show_text(context, source, self.line)
        else:
            editors.show_tree(context, source, source.nodes.get(self.node))


class BEHAVIOR_OT_to_nodes(LayerAction):
    """Edit this behavior as nodes from now on, wherever it is used. Its text stays in the file"""

    bl_idname, bl_label = "behavior.to_nodes", "Convert to Nodes"

    def run(self, context: Context) -> None:
        editors.show_tree(context, conversion.to_nodes(self.layer(context)))


class BEHAVIOR_OT_to_text(_SourceAction):
    """Edit this behavior as text from now on, wherever it is used. Its tree stays in the file"""

    bl_idname, bl_label = "behavior.to_text", "Convert to Text"

    def run(self, context: Context) -> None:
        editors.show_text(context, conversion.to_text(self.source(context)))


class BEHAVIOR_OT_save_preset(_SourceAction):
    """Keep this behavior in your own folder, to add it in any file"""

    bl_idname, bl_label, bl_options = "behavior.save_preset", "Save as Preset", {"REGISTER"}
    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    replace: BoolProperty(
        name="Replace", description="Overwrite your preset of this name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, _: Event) -> set[Any]:
        try:
            self.name = self.name or sources.title_of(self.source(context).name)
        except BehaviorError:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        path = conversion.save_preset(self.source(context), self.name, replace=self.replace)
        self.report({"INFO"}, f"Saved {path}")


CLASSES = (BEHAVIOR_OT_edit, BEHAVIOR_OT_to_nodes, BEHAVIOR_OT_to_text, BEHAVIOR_OT_save_preset)
