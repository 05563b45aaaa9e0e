"""Whatever a text can say, nodes can too, and the two run alike."""

import inspect
from dataclasses import fields, is_dataclass
from itertools import combinations
from pathlib import Path
from typing import get_args

import bpy
import numpy as np
import pytest
from hypothesis import assume, given

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.nodes import catalog, edits, reading, writing
from behavior_addon.blender.nodes.framing import box_of
from behavior_addon.blender.nodes.graph import below
from behavior_addon.blender.nodes.specs import Holds
from behavior_addon.engine import compiler
from behavior_addon.engine.names import OBJECT
from behavior_addon.language.files import presets, read_text
from behavior_addon.language.printer import to_text
from behavior_addon.model import document as model
from behavior_addon.model import expressions, machines, relations, rules
from behavior_addon.model import statements as st
from behavior_addon.vocabulary.channels import CHANNELS
from behavior_addon.vocabulary.registry import WORDS
from blender import scenes as s
from blender import trees as t
from language import documents
from runs import few

pytestmark = pytest.mark.usefixtures("scene")
each_preset = pytest.mark.parametrize("preset", presets(), ids=lambda x: f"{x.kind}/{x.name}")


def _add_as_text(preset):
    if preset.kind == "scenes":
        return api.add_scene(f"scenes/{preset.name}", params=few(preset.name))
    layer = api.add(actor := s.cube(), preset.path)
    api.populate(actor, 4)
    goal, road = s.cube("Goal", (3, 1, 0)), s.line("Road", [(-60, 0, 0), (60, 0, 0)])
    for slot in preset.document().all(model.Slot):
        if slot.name != "lanes":
            layer[slot.name] = road if slot.kind == "curve" or slot.name == "roads" else goal
    return layer


def _motion():
    motion = api.simulate()
    return [(motion.positions(x), motion.rotations(x), motion.states(x)) for x in motion.frames]


@each_preset
def test_a_preset_goes_to_nodes_through_a_file_and_back_unchanged(preset, tmp_path):
    layer = _add_as_text(preset)
    from_text, text, holder = _motion(), layer.settings.text, layer.settings.id_data.name
    layer.to_nodes()
    bpy.data.texts.remove(text)
    scene = s.reopen(tmp_path / "nodes.blend")
    (layer,) = api.layers(scene if preset.kind == "scenes" else scene.objects[holder])

    assert layer.settings.text is None
    assert not [each for each in api.problems() if each.severity == "error"]
    np.testing.assert_equal(_motion(), from_text)
    # From the nodes alone, and not from the text that a tree keeps for its blank lines.
    assert to_text(reading.read(layer.settings.tree).document) == to_text(preset.document())
    assert layer.to_text().as_string() == read_text(preset.path)


@each_preset
def test_no_nodes_of_a_preset_overlap(preset):
    for tree in below(conversion.new_tree(preset.name, read_text(preset.path))):
        for a, b in combinations([box_of(node, 1) for node in tree.nodes], 2):
            assert a.right <= b.left or b.right <= a.left or a.top <= b.bottom or b.top <= a.bottom


def _is_known(document):
    """Drawn documents call made-up words, and give values that no compiler would take."""
    calls = (x for x in document.lines() if isinstance(x, st.Do | relations.Sense))
    return all(map(catalog.for_element, calls)) and not document.all(model.Param)


def test_any_document_reads_back_from_its_nodes():
    @documents.examples(300)
    @given(documents.documents)
    def check(drawn):
        assume(_is_known(drawn))
        document = behavior_addon.parse(to_text(drawn))
        found = reading.read(writing.write(document, "Drawn"))
        bpy.data.batch_remove([*bpy.data.node_groups, *bpy.data.texts])
        # Two of one name, or a class with no parent, are faults in either form.
        assume(not any("already" in x.message or "class" in x.message for x in found.problems))
        assert not found.problems
        assert found.document == document

    check()


def _constructs():
    for module in (model, st, machines, relations, rules):
        for _, kind in inspect.getmembers(module, is_dataclass):
            if issubclass(kind, st.Element) and kind not in (st.Element, model.Document):
                yield kind


@pytest.mark.parametrize("kind", sorted(set(_constructs()), key=str), ids=lambda x: x.__name__)
def test_each_construct_has_nodes_for_all_that_it_can_say(kind):
    own = [
        x for x in catalog.specs().values() if x.model is (st.Branch if kind is st.Arm else kind)
    ]
    covered = {name for spec in own for name in (*spec.fixed, *(x.name for x in spec.fields))}
    covered |= {"for_world" for spec in own for x in spec.fields if x.holds is Holds.OWNER}
    covered |= {"call" for spec in own if spec.word} | {"origin", "comment", "muted"}
    # The language gives these no way to say the rest of what a thread can.
    unsaid = (
        {"partner", "within", "priority", "every"}
        if kind in (model.Pattern, model.Sequence)
        else set()
    )
    assert own
    assert {each.name for each in fields(kind)} - covered - unsaid == (
        {"body"} if kind is model.Set else set()
    )


def test_each_word_channel_and_operator_has_a_node_with_all_its_inputs():
    called = {
        spec.word: spec for spec in catalog.specs().values() if spec.model is not relations.Sense
    }
    assert {*WORDS, *compiler._FORMS, OBJECT} <= set(called)
    for name, word in WORDS.items():
        assert list(called[name].by_id) == list(word.inputs)
    for name, channel in CHANNELS.items():
        assert list(catalog.keyed(f"sense_{name}").by_id) == list(channel.parameters)
    binary = [spec for spec in catalog.specs().values() if spec.model is expressions.Binary]
    assert {word for spec in binary for word, _ in spec.fields[0].choices} == set(
        expressions.BINDING
    )
    typed_in = {expressions.Number, expressions.Truth, expressions.Text}
    assert set(get_args(expressions.Expression)) - typed_in <= {
        x.model for x in catalog.specs().values()
    }


def _identifiers():
    tree = t.empty()
    for spec in catalog.specs().values():
        node = tree.nodes.new(spec.id)
        assert spec.doc and all(each.doc for each in spec.fields)  # noqa: PT018
        for each in (x for x in spec.fields if x.is_property):
            # Blender stores a choice as its place in the list.
            choices = [f"{each.id}[{at}]={word}" for at, (word, _) in enumerate(each.choices)]
            yield from (f"{spec.key} {name}" for name in choices or [each.id])
        yield from (f"{spec.key} in:{x.identifier}" for x in node.inputs)
        yield from (f"{spec.key} out:{x.identifier}" for x in node.outputs)
        yield f"{spec.key} ."


def test_no_identifier_of_format_1_has_gone():
    """A line has a node's key and its ids. Add to the file, and never change what is there."""
    rows = (
        line.split() for line in (Path(__file__).parent / "node_ids.txt").read_text().splitlines()
    )
    stored = {f"{key} {name}" for key, *names in rows for name in (".", *names)}
    now = set(_identifiers())
    assert edits.FORMAT == 1
    assert stored - now == set()
    assert now - stored == set(), "Add these to node_ids.txt."


def test_a_new_tree_of_every_node_raises_nothing_and_stops_nothing():
    tree = t.empty()
    for spec in catalog.specs().values():
        tree.nodes.new(spec.id)
    api.add(s.cube("Builder"), tree)
    s.mover(other := s.cube("Other"))
    assert s.path_of(other, [11])[0] == pytest.approx([1, 0, 0])
    assert all(problem.origin.node for problem in api.problems())


def test_a_text_with_an_unknown_action_is_not_converted():
    layer = api.add(s.cube(), s.text("seeek(home)"))
    with pytest.raises(behavior_addon.BehaviorError, match=r"line 4: .*Did you mean 'seek'"):
        layer.to_nodes()
    assert layer.settings.text is not None
    assert not bpy.data.node_groups
