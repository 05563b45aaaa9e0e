"""The three kinds of tree, and which one an editor shows."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, NodeTree

from ..properties import stack_of
from ..ui.selection import active_layer, behavior_holder
from . import edits, settling
from .graph import below
from .specs import MACHINE, RELATIONS, THREADS

_followed: dict[tuple[int, str], object] = {}  # by editor


def tree_for(block: Any, kind: str) -> Any:
    """The first of a kind in a stack, looking in the active behavior first."""
    layers = [active_layer(block), *stack_of(block)] if block else []
    trees = (each for layer in layers if layer and layer.tree for each in below(layer.tree))
    return next((each for each in trees if each.bl_idname == kind), None)


def _subject(context: Context, kind: str) -> tuple[object, Any]:
    block = behavior_holder(context)
    tree = tree_for(block, kind) or (
        None if block and stack_of(block) else tree_for(context.scene, kind)
    )
    return (block and block.session_uid, tree and tree.session_uid), tree


def stay(context: Context, space: Any) -> None:
    """Have an editor keep the tree that it is given, until the active object changes."""
    _followed[space.as_pointer(), space.tree_type] = _subject(context, space.tree_type)[0]


class _Tree:
    bl_idname: str
    bl_use_group_interface = False  # hides Group Sockets, in the versions that can
    format: IntProperty(description="The version of its nodes; 0 until it is first seen")
    written: StringProperty(description="The text that it came from, and its comments, as JSON")
    is_inner: BoolProperty(description="Whether it is the inside of a state")

    @classmethod
    def get_from_context(cls, context: Context) -> tuple[Any, None, None]:
        """Blender asks on every redraw. A picked tree stays until the active object changes."""
        space: Any = context.space_data
        subject, tree = _subject(context, cls.bl_idname)
        key = space.as_pointer(), cls.bl_idname
        before, _followed[key] = _followed.get(key), subject
        shown = space.node_tree  # of another kind, if the editor has just been switched
        if before in (subject, None) and shown is not None and shown.bl_idname == cls.bl_idname:
            tree = shown
        return tree, None, None

    @classmethod
    def valid_socket_type(cls, idname: str) -> bool:
        """For Blender's Group Sockets. One of ours there crashes a 4.5 that lacks the add-on."""
        return not idname.startswith("BehaviorSocket")

    def update(self) -> None:
        if not edits.is_quiet():
            settling.settle(self)


class BehaviorRelationsTree(_Tree, NodeTree):
    """How actors react to what they sense"""

    bl_idname, bl_label, bl_icon = RELATIONS, "Relations", "LINKED"


class BehaviorThreadsTree(_Tree, NodeTree):
    """Rules that request, wait for and block events; scripts and steering"""

    bl_idname, bl_label, bl_icon = THREADS, "B-Threads", "SEQ_STRIP_DUPLICATE"


class BehaviorMachineTree(_Tree, NodeTree):
    """States, and what changes them"""

    bl_idname, bl_label, bl_icon = MACHINE, "State Machine", "NODETREE"


CLASSES = (BehaviorRelationsTree, BehaviorThreadsTree, BehaviorMachineTree)
