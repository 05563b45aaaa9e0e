"""Operators that add, remove and open behaviors, and make populations."""

from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ...api.sources import Options
from ...language.files import SUFFIX, PresetKind, find_preset, presets, read_text
from ...model.problems import BehaviorError, Origin
from ..actors import created, populations, roster
from ..behaviors import conversion, relating, sources, stacks, texts
from ..behaviors.sources import Source
from ..behaviors.starters import STARTERS
from ..files import blend_files
from ..properties import MAX_COPIES, settings
from ..session import prepared, session_of
from ..staging import scene_texts
from ..units import timing_of
from . import editors
from .operators import Action, LayerAction
from .selection import active_owner, relation_parties

_AS_NODES: Any = BoolProperty(
    name="As Nodes",
    description="Add it as a node tree, and not as a text",
    default=True,
    options={"SKIP_SAVE"},
)


@cache
def preset_items(kind: PresetKind) -> list[tuple[str, str, str]]:
    return [(each.name, each.title, each.document().about) for each in presets(kind)]


def _add(context: Context, source: Source) -> None:
    document = sources.read(source)[0]
    if document.is_scene:
        scene_texts.add(context.scene, source, Options().values(document), timing_of(context.scene))
    else:
        stacks.add_to_objects(context.scene, _selected(context, source.name), source)


def _selected(context: Context, name: str) -> list[Object]:
    objects = context.selected_objects or [x for x in (context.active_object,) if x]
    if not objects:
        raise BehaviorError(Origin(name), "Nothing is selected. Select the objects to add it to.")
    return list(objects)


class BEHAVIOR_OT_add(Action):
    """Give the selected objects a behavior"""

    bl_idname, bl_label = "behavior.add", "Add Behavior"
    preset: EnumProperty(name="Preset", items=preset_items("behaviors"))
    as_nodes: _AS_NODES

    def run(self, context: Context) -> None:
        preset = find_preset(self.preset, "behaviors")
        _selected(context, preset.name)
        _add(
            context,
            conversion.shared_source(preset.name, read_text(preset.path), as_nodes=self.as_nodes),
        )


class BEHAVIOR_OT_add_relation(Action):
    """Select the responders, and then the source. With only a source, every actor responds"""

    bl_idname, bl_label = "behavior.add_relation", "Add Relation"
    relation: EnumProperty(name="Relation", items=preset_items("relations"))
    as_nodes: _AS_NODES

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the responders, and then the source")
        return context.active_object is not None

    def run(self, context: Context) -> None:
        source, responders = relation_parties(context)
        assert source is not None
        preset = find_preset(self.relation, "relations")
        added = relating.add_relation(
            context.scene, preset, source, responders, as_nodes=self.as_nodes
        )
        context.view_layer.objects.active = added[0].id_data  # so that its settings show


class BEHAVIOR_OT_add_scene(Action):
    """Add a complete scene, with its actors and set"""

    bl_idname, bl_label = "behavior.add_scene", "Add Scene Preset"
    preset: EnumProperty(name="Preset", items=preset_items("scenes"))
    as_nodes: _AS_NODES

    def run(self, context: Context) -> None:
        blend_files.add_scene_text(
            context.scene,
            f"scenes/{self.preset}",
            Options(),
            take_timing=False,
            as_nodes=self.as_nodes,
        )
        prepared(context.scene)
        if advice := blend_files.length_advice(context.scene, f"scenes/{self.preset}"):
            self.report({"INFO"}, advice)
        if context.area is not None and context.area.type == "VIEW_3D" and context.scene.camera:
            # The user's view is most likely under the ground or inside a wall of the new set.
            space: Any = context.area.spaces.active
            space.region_3d.view_perspective = "CAMERA"
            if space.shading.color_type == "MATERIAL":
                space.shading.color_type = "VERTEX"  # sets are painted, and would show grey


class BEHAVIOR_OT_add_text(Action):
    """Give the selected objects a behavior from a text in this file"""

    bl_idname, bl_label = "behavior.add_text", "Add Text Behavior"
    text: StringProperty(name="Text")

    def run(self, context: Context) -> None:
        if self.text not in bpy.data.texts:
            raise BehaviorError(Origin(self.text), "There is no such text. Check its name.")
        _add(context, bpy.data.texts[self.text])


class BEHAVIOR_OT_add_tree(Action):
    """Give the selected objects a behavior from a node tree in this file"""

    bl_idname, bl_label = "behavior.add_tree", "Add Node Behavior"
    tree: StringProperty(name="Tree")

    def run(self, context: Context) -> None:
        if (tree := editors.tree_named(self.tree)) is None:
            raise BehaviorError(Origin(self.tree), "There is no such tree. Check its name.")
        _add(context, tree)


class BEHAVIOR_OT_new(Action):
    """Start a behavior of your own on the selected objects, and open it"""

    bl_idname, bl_label = "behavior.new", "New"
    kind: EnumProperty(
        name="Kind",
        items=[(key, each.label, each.tooltip) for key, each in STARTERS.items()],
        options={"SKIP_SAVE"},
    )
    as_nodes: _AS_NODES

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.active_object is not None or bool(context.selected_objects)

    def run(self, context: Context) -> None:
        starter = STARTERS[self.kind]
        if self.as_nodes:
            _add(context, tree := conversion.new_tree(starter.name, starter.content))
            editors.show_tree(context, tree)
        else:
            _add(context, text := texts.new_text(starter.name, starter.content))
            editors.show_text(context, text)


class BEHAVIOR_OT_open(Action):
    """Add a behavior from a .behavior file. It is copied into this file"""

    bl_idname, bl_label = "behavior.open", "Open"
    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(default=f"*{SUFFIX}", options={"HIDDEN"})
    as_nodes: BoolProperty(
        name="As Nodes", description="Add it as a node tree", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, _: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        content = read_text(path := Path(bpy.path.abspath(self.filepath)))
        texts.read_content(content, str(path))
        _add(context, conversion.shared_source(path.name, content, as_nodes=self.as_nodes))


class BEHAVIOR_OT_remove(LayerAction):
    """Remove the behavior. A scene behavior takes its actors and set with it"""

    bl_idname, bl_label = "behavior.remove", "Remove Behavior"

    def run(self, context: Context) -> None:
        if self.on_scene:
            scene_texts.remove(context.scene, self.layer(context))
        else:
            stacks.remove(self.layer(context))
            created.dismiss_orphans(context.scene)


class BEHAVIOR_OT_move(LayerAction):
    """Move the behavior in the stack. Lower ones run later, so what they assign wins"""

    bl_idname, bl_label = "behavior.move", "Move Behavior"
    direction: EnumProperty(items=[("UP", "Up", ""), ("DOWN", "Down", "")])

    def run(self, context: Context) -> None:
        stacks.move(self.layer(context), -1 if self.direction == "UP" else 1)


class BEHAVIOR_OT_rebuild_set(LayerAction):
    """Make the set again for the present parameters. Changes to its objects are lost"""

    bl_idname, bl_label = "behavior.rebuild_set", "Rebuild Set"

    def run(self, context: Context) -> None:
        self.on_scene = True
        scene_texts.build_set(context.scene, self.layer(context), timing_of(context.scene))


class _OwnerAction(Action):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_owner(context) is not None


class BEHAVIOR_OT_fit(_OwnerAction):
    """Measure the object again, and scale its behaviors' speeds and distances to suit"""

    bl_idname, bl_label = "behavior.fit", "Fit to Size"

    def run(self, context: Context) -> None:
        owner = active_owner(context)
        assert owner is not None
        stacks.refit(
            context.scene, owner, roster.call_roll(context.scene).populations.get(owner, [])
        )


class BEHAVIOR_OT_regenerate(_OwnerAction):
    """Copy the original again and scatter afresh. Other populations do not change"""

    bl_idname, bl_label = "behavior.regenerate", "Regenerate"

    def run(self, context: Context) -> None:
        owner = active_owner(context)
        assert owner is not None
        populations.update(context.scene, owner, rescatter=True, rebuild=True)
        session_of(context.scene).notice = None
        session_of(context.scene).show_again(context.scene)


class BEHAVIOR_OT_populate_collection(Action):
    """Make a population whose actors are picked from a collection's objects"""

    bl_idname, bl_label = "behavior.populate_collection", "Population from Collection"
    collection: StringProperty(name="Collection")
    count: IntProperty(name="Count", default=20, min=1, max=MAX_COPIES, soft_max=1000)

    def run(self, context: Context) -> None:
        if self.collection not in bpy.data.collections:
            raise BehaviorError(
                Origin(self.collection), "There is no such collection. Check its name."
            )
        owner = populations.new_holder(context.scene, bpy.data.collections[self.collection])
        populations.configure(context.scene, owner, count=self.count)
        for obj in context.selected_objects:
            obj.select_set(False)
        context.view_layer.objects.active = owner
        owner.select_set(True)


class BEHAVIOR_OT_new_seed(Action):
    """Try another take, with other random numbers"""

    bl_idname, bl_label = "behavior.new_seed", "New Seed"

    def run(self, context: Context) -> None:
        settings(context.scene).seed = (settings(context.scene).seed + 1) % 2**31


CLASSES = (
    BEHAVIOR_OT_add,
    BEHAVIOR_OT_add_relation,
    BEHAVIOR_OT_add_scene,
    BEHAVIOR_OT_add_text,
    BEHAVIOR_OT_add_tree,
    BEHAVIOR_OT_new,
    BEHAVIOR_OT_open,
    BEHAVIOR_OT_remove,
    BEHAVIOR_OT_move,
    BEHAVIOR_OT_rebuild_set,
    BEHAVIOR_OT_fit,
    BEHAVIOR_OT_regenerate,
    BEHAVIOR_OT_populate_collection,
    BEHAVIOR_OT_new_seed,
)
