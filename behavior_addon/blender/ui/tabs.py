"""The Behavior tab of the 3D view's sidebar, and that of a node editor's."""

from bpy.types import Context, Panel

from ..nodes.specs import TREES
from . import manual


class Tab(Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Behavior"

    def draw_header_preset(self, _: Context) -> None:
        if not getattr(self, "bl_parent_id", ""):
            manual.link(self.layout, self)


class TreeTab(Panel):
    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", "Behavior"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(context.space_data, "tree_type", "") in TREES
