"""Build node trees as a user does: a node, a link and a value at a time."""

from textwrap import dedent

import bpy

from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.nodes import specs
from behavior_addon.blender.nodes.graph import below, socket_of

KINDS = {"relations": specs.RELATIONS, "threads": specs.THREADS, "machine": specs.MACHINE}


def empty(kind="threads", name="Own"):
    return bpy.data.node_groups.new(name, KINDS[kind])


def of_text(content, name="Own"):
    return conversion.new_tree(name, f"format 1{dedent(content)}")


def add(tree, key, after=None, **values):
    """`after` is the output that leads to it. Values are properties, or formulas for inputs."""
    node = tree.nodes.new(f"BehaviorNode_{key}")
    for name, value in values.items():
        if (socket := socket_of(node.inputs, name)) is not None:
            socket.formula = value
        else:
            setattr(node, name, value)
    if after is not None:
        tree.links.new(after, node.inputs[0])
    return node


def out(node, identifier="@next"):
    return socket_of(node.outputs, identifier)


def into(node, identifier):
    return socket_of(node.inputs, identifier)


def find(tree, key, **values):
    nodes = (x for each in below(tree) for x in each.nodes if x.bl_idname == f"BehaviorNode_{key}")
    return next(x for x in nodes if all(getattr(x, name) == y for name, y in values.items()))


def choose(tree, *nodes):
    for node in tree.nodes:
        node.select = node in nodes


def lines(tree):
    """Its text, without the first line and empty ones."""
    return [line for line in conversion.text_of(tree).splitlines()[1:] if line]


def mover(name="Own", velocity="(2.4, 0, 0)"):
    """At 24 frames a second, it covers 0.1 m a frame."""
    tree = empty(name=name)
    head = add(tree, "behavior", title="Going")
    move = add(tree, "word_move", out(head, "body"))
    move.inputs[1].formula = velocity
    return tree, head, move
