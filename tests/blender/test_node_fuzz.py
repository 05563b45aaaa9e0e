"""Trees that are edited at random: none raises, stops the scene, or gives an unreadable text."""

import os
import random

import bpy
import pytest

from behavior_addon import parse
from behavior_addon import scene as api
from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.behaviors.starters import STARTERS
from behavior_addon.blender.nodes import arrows, diagnosis, literals, reading, sizes
from behavior_addon.blender.nodes.catalog import spec_of, specs
from behavior_addon.blender.nodes.framing import box_of
from behavior_addon.blender.nodes.graph import below, is_value
from behavior_addon.blender.nodes.routes import routes
from behavior_addon.blender.nodes.specs import Holds
from blender import scenes as s
from blender import trees as t

_SEEDS = range(*map(int, os.environ.get("BEHAVIOR_FUZZ_SEEDS", "0..10").split("..")))
_EDITS = 40
_TYPED = (
    *("", " ", "0", "-1", "1e30", "2 s", "1 / 0", "(1, 2, 3)", "(1, 2", "true", '"a"', "a", "a.b"),
    *("speed", "home", "kin", "source", "world", "self", "if", "tick", "cue go", "x, y", ",", "#"),
    *("Out", "Home", "Day", "Fear", "Patrol", "hop", "é", "two words", 'a "b" \\', "size * 2"),
)


def _add(rng, tree, _):
    own = [each for each in specs().values() if not each.word]
    node = tree.nodes.new(rng.choice(rng.choice((own, own, list(specs().values())))).id)
    node.show_all = True
    for socket in node.inputs:
        fitting = [y for x in tree.nodes for y in x.outputs if y.bl_idname == socket.bl_idname]
        if fitting:
            tree.links.new(rng.choice(fitting), socket)
        elif is_value(socket) and not socket.hide and rng.random() < 0.5:
            socket.formula = rng.choice(("1", "true", "home"))


def _link(rng, tree, node):
    outputs = [socket for each in tree.nodes for socket in each.outputs]
    if outputs and node.inputs:
        tree.links.new(rng.choice(outputs), rng.choice(node.inputs))


def _cut(rng, tree, _):
    if tree.links:
        tree.links.remove(rng.choice(tree.links))


def _reroute(rng, tree, _):
    if tree.links:
        link, reroute = rng.choice(tree.links), tree.nodes.new("NodeReroute")
        start, end = link.from_socket, link.to_socket
        tree.links.new(start, reroute.inputs[0])
        tree.links.new(reroute.outputs[0], end)


def _delete(_, tree, node):
    tree.nodes.remove(node)


def _mute(_, __, node):
    node.mute = not node.mute


def _type(rng, _, node):
    if sockets := [each for each in node.inputs if is_value(each)]:
        socket = rng.choice(sockets)
        names = ("formula", "formula", "text", *["key"] * hasattr(socket, "key"))
        setattr(socket, rng.choice(names), rng.choice(_TYPED))


def _set(rng, _, node):
    node.remark = rng.choice(_TYPED)
    if fields := [each for each in node.spec.fields if each.is_property]:
        field = rng.choice(fields)
        values = (True, False) if field.holds is Holds.FLAG else dict(field.choices) or _TYPED
        setattr(node, field.id, rng.choice(list(values)))


def _press(rng, tree, node):
    t.choose(tree, node, rng.choice(tree.nodes))
    on_node = {"node": node.name}
    on_socket = on_node | {"socket": rng.choice(node.inputs).identifier if node.inputs else ""}
    name, given = rng.choice(
        (
            *((each, on_node) for each in ("enter", "arrange", "group", "dissolve", "add_value")),
            *((each, on_socket) for each in ("expose", "remove_value")),
            ("set_kind", on_socket | {"mode": rng.choice(literals.MODES)}),
            ("new_group", {"kind": rng.choice(list(t.KINDS.values()))}),
        )
    )
    refusal = ""
    try:
        getattr(bpy.ops.behavior, name)(tree=tree.name, **given)
    except RuntimeError as error:
        refusal = str(error)
    assert "Traceback" not in refusal


def _look_at(scene, root):
    """All that an editor works out to draw a tree."""
    for tree in below(root):
        diagnosis.diagnose(scene, tree)
        boxes = {x.name: box_of(x, 1) for x in tree.nodes if spec_of(x) and sizes.wanted_width(x)}
        routes(arrows.chart_of(tree).arrows, boxes, len)


def _delete_faulty(root):
    for origin in {each.origin for each in reading.read(root).problems}:
        nodes = bpy.data.node_groups[origin.source].nodes
        nodes.remove(nodes[origin.node])


@pytest.mark.parametrize("seed", _SEEDS)
def test_random_edits_raise_nothing_stop_nobody_else_and_convert_to_a_true_text(seed, scene, capfd):
    rng = random.Random(seed)
    root = conversion.new_tree("Own", list(STARTERS.values())[seed % len(STARTERS)].content)
    api.add(s.cube(), root)
    s.mover(other := s.cube("Other"))
    for _ in range(_EDITS):
        tree = rng.choice(below(root))
        nodes = sorted(filter(spec_of, tree.nodes), key=lambda node: node.name)
        edits = (_add, _add, _add, _link, _cut, _reroute, _delete, _mute, _type, _set, _set, _press)
        (rng.choice(edits) if nodes else _add)(rng, tree, nodes and rng.choice(nodes))
        assert s.path_of(other, [4])[0, 0] == pytest.approx(0.3), api.problems()
        _look_at(scene, root)
        if not reading.read(root).problems:
            text = conversion.text_of(root)
            assert parse(text) == reading.read(root).document, text
        elif rng.random() < 0.5:
            _delete_faulty(root)
    assert "Traceback" not in "".join(capfd.readouterr())
