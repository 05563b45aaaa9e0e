"""The sidebar's menus and its list of behaviors."""

from typing import Any

import bpy
from bpy.types import Context, Menu, UILayout, UIList

from ...language.files import SUFFIX, presets
from ..behaviors import conversion
from ..behaviors.starters import STARTERS
from ..nodes import edits
from ..nodes.graph import inner_of
from .selection import active_layer, holder, relation_parties
from .stack_operators import preset_items


def _own_trees() -> list[Any]:
    """Those that are whole behaviors, and not parts of others."""
    trees = edits.our_trees()
    parts = {inner_of(node) for tree in trees for node in tree.nodes}
    return [x for x in trees if not x.is_inner and (x.use_fake_user or x not in parts)]


class BEHAVIOR_MT_add(Menu):
    bl_label = "Add Behavior"

    def draw(self, _: Context) -> None:
        layout = self.layout
        layout.operator_enum("behavior.add", "preset")
        if saved := conversion.own_presets():
            column = layout.column()
            column.separator()
            column.operator_context = "EXEC_DEFAULT"
            for path in saved:
                button = column.operator(
                    "behavior.open", text=path.stem, icon="USER", translate=False
                )
                button.filepath, button.as_nodes = str(path), True
        if trees := _own_trees():
            layout.separator()
            for tree in trees:
                button = layout.operator("behavior.add_tree", text=tree.name_full, icon="NODETREE")
                button.tree = tree.name_full
        shipped = {f"{each.name}{SUFFIX}" for each in presets()}
        sets = {getattr(x, "scenery", None) for tree in edits.our_trees() for x in tree.nodes}
        named = (x.name for x in bpy.data.texts if SUFFIX in x.name and x not in sets)
        if own := [name for name in named if name not in shipped]:
            layout.separator()
            for name in own:
                layout.operator("behavior.add_text", text=name, icon="TEXT").text = name
        layout.separator()
        for kind, starter in STARTERS.items():
            layout.operator("behavior.new", text=f"New {starter.label}", icon="ADD").kind = kind
        layout.operator("behavior.open", text="Open File...", icon="FILEBROWSER")


class BEHAVIOR_MT_relation(Menu):
    bl_label = "Add Relation"
    bl_description = "Select the responders, and then the source"

    def draw(self, context: Context) -> None:
        layout, (source, responders) = self.layout, relation_parties(context)
        if source is None:
            layout.label(text="Select the responders, and then the source")
            return
        who = f"Each of {len(responders)} objects" if responders else "Every actor"
        who = responders[0].name if len(responders) == 1 else who
        for name, *_ in preset_items("relations"):
            sentence = f"{who} {name} {source.name}"
            layout.operator("behavior.add_relation", text=sentence, translate=False).relation = name


class _LayerMenu(Menu):
    """Convert this behavior, or save it"""

    bl_label = "Behavior"
    on_scene = False

    def draw(self, context: Context) -> None:
        layer = active_layer(holder(context, on_scene=self.on_scene))
        convert = "behavior.to_text" if layer and layer.tree else "behavior.to_nodes"
        self.layout.operator_context = "INVOKE_DEFAULT"
        for operator in (convert, "behavior.save_preset"):
            self.layout.operator(operator).on_scene = self.on_scene


class BEHAVIOR_MT_layer(_LayerMenu):
    pass


class BEHAVIOR_MT_scene_layer(_LayerMenu):
    on_scene = True


class BEHAVIOR_MT_populate(Menu):
    bl_label = "Population from Collection"

    def draw(self, context: Context) -> None:
        collections = [each for each in bpy.data.collections if each.all_objects]
        for each in collections:
            button = self.layout.operator(
                "behavior.populate_collection", text=each.name, icon="OUTLINER_COLLECTION"
            )
            button.collection = each.name
        if not collections:
            self.layout.label(text="Put some objects in a collection first")


class BEHAVIOR_UL_layers(UIList):
    def draw_item(  # type: ignore[override]
        self, _: Context, layout: UILayout, data: Any, item: Any, icon: Any, active: Any, name: Any
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="FORCE_BOID")
        icon = "CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT"
        layout.prop(item, "enabled", text="", emboss=False, icon=icon)

    def filter_items(self, _: Context, data: Any, name: str) -> tuple[Any, Any]:
        layers = getattr(data, name)
        orders = sorted(layer.order for layer in layers)
        shown = [0 if layer.removed else self.bitflag_filter_item for layer in layers]
        return shown, [orders.index(layer.order) for layer in layers]

    def draw_filter(self, _: Context, layout: UILayout) -> None:
        """A stack is short, so it has no filter."""


CLASSES = (
    BEHAVIOR_MT_add,
    BEHAVIOR_MT_relation,
    BEHAVIOR_MT_layer,
    BEHAVIOR_MT_scene_layer,
    BEHAVIOR_MT_populate,
    BEHAVIOR_UL_layers,
)
