"""All that the interface does can be done through `behavior.scene`."""

import inspect
import typing
from functools import reduce

import bpy
import numpy as np
import pytest

import behavior_addon
from behavior_addon import BehaviorError, quantity
from behavior_addon import scene as api
from behavior_addon.blender import properties
from behavior_addon.blender.characters import stored as characters
from behavior_addon.blender.scripting import settings as typed
from blender import scenes as s
from blender import trees as t

pytestmark = pytest.mark.usefixtures("scene")
nodes = api.nodes

# For each operator, what a script calls.
COUNTERPARTS = {
    "add": "add",
    "add_text": "add",
    "add_tree": "add",
    "open": "add",
    "new": "add_new",
    "add_relation": "add_relation",
    "add_scene": "add_scene",
    "remove": "Layer.remove",
    "move": "Layer.move",
    "rebuild_set": "Layer.rebuild_set",
    "to_nodes": "Layer.to_nodes",
    "to_text": "Layer.to_text",
    "save_preset": "save_preset",
    "fit": "fit",
    "regenerate": "regenerate",
    "populate_collection": "populate",
    "new_seed": "settings",
    "pick": "pick",
    "note_click": "pick",
    "promote": "promote",
    "cue": "fire_cue",
    "bake": "bake",
    "record": "start_recording",
    "clear": "clear",
    "export": "export",
    "keep_take": "keep_take",
    "switch_take": "switch_take",
    "remove_take": "remove_take",
    "lock_from_take": "lock_from_take",
    "report": "report",
    "check": "check",
    "add_note": "add_note",
    "remove_note": "Note.remove",
    "move_note": "Note.move",
    "assign_note": "Note.assign",
    "add_character": "add_character",
    "set_up_character": "set_up_character",
    "add_clips": "Character.add_clips",
    "add_clip": "Character.add_clips",
    "remove_clip": "Character.remove_clip",
    "measure_clip": "Character.measure",
    "measure_character": "Character.measure",
    "add_leg": "Character.add_leg",
    "remove_leg": "Character.remove_leg",
    "attach_prop": "Character.attach",
    "enter": "nodes.inside",
    "arrange": "nodes.arrange",
    "group": "nodes.group",
    "dissolve": "nodes.dissolve",
    "new_group": "nodes.add_group",
    "make_initial": "nodes.make_initial",
    "add_value": "nodes.add_value",
    "remove_value": "nodes.remove_value",
    "expose": "nodes.expose",
    "set_kind": "nodes.set_value",
    "set_unit": "nodes.set_value",
}
ONLY_IN_A_WINDOW = {
    "about": "It is a tooltip.",
    "edit": "It opens an editor.",
    "cancel": "It pauses work in the background, and a script's calls leave none.",
    "go_to_flaw": "It selects an actor and goes to a frame, which `report` gives.",
    "select_noted": "It selects `Note.actors`.",
    "show_note": "It makes a note the active row of its list.",
    "go_to_breach": "It selects an actor and goes to a frame, which `check` gives.",
}


def test_every_operator_has_a_typed_counterpart_or_only_changes_the_view():
    assert sorted(dir(bpy.ops.behavior)) == sorted([*COUNTERPARTS, *ONLY_IN_A_WINDOW]), (
        "Give a new operator a function in behavior.scene, or the reason that it needs none."
    )
    for path in COUNTERPARTS.values():
        assert path.partition(".")[0] in api.__all__, path
        signature = inspect.signature(reduce(getattr, path.split("."), api))
        given = [x.annotation for x in signature.parameters.values() if x.name != "self"]
        assert signature.empty not in (*given, signature.return_annotation), path


@pytest.mark.parametrize(
    ("group", "protocol"),
    [
        (properties.BehaviorScene, typed.SceneSettings),
        (properties.BehaviorObject, typed.ObjectSettings),
        (properties.BehaviorPopulation, typed.PopulationSettings),
        (properties.BehaviorLink, typed.LinkSettings),
        (properties.BehaviorLayer, typed.LayerSettings),
        (characters.BehaviorCharacter, typed.CharacterSettings),
        (characters.BehaviorClip, typed.ClipSettings),
        (characters.BehaviorContacts, typed.ContactSettings),
        (characters.BehaviorLeg, typed.LegSettings),
    ],
    ids=lambda x: x.__name__,
)
def test_every_field_of_a_panel_has_a_type(group, protocol):
    """A property has a label if a panel shows it. Which row of a list is active is only a view."""
    shown = {name for name, x in group.__annotations__.items() if "name" in x.keywords}
    hints = typing.get_type_hints(protocol)
    assert {x for x in shown if not x.startswith("active_")} == set(hints) - {"name"}
    plain = {"INT": int, "FLOAT": float, "BOOLEAN": bool, "STRING": str}
    for name, hint in hints.items():
        real = group.bl_rna.properties[name]
        if typing.get_origin(hint) is typing.Literal:
            assert set(typing.get_args(hint)) == set(real.enum_items.keys())
        elif real.type in plain:
            assert hint is plain[real.type], name


def test_settings_are_those_of_the_sidebar(scene):
    birds = s.flock(3)
    before = s.path_of(birds[1])
    api.settings(birds[2]).population.count = 5
    api.settings(birds[2]).movement = "PLANE"
    assert len(api.simulate().actors) == 5
    assert np.ptp(s.path_of(birds[1])[:, 2]) == 0 < np.ptp(before[:, 2])
    api.settings(scene).seed += 1
    assert scene.behavior.seed == 2


def test_a_layer_moves_to_any_place_in_its_stack():
    actor = s.cube()
    added = [api.add(actor, s.text(f"position = ({x}, 0, 0)")) for x in (1, 2, 3)]
    added[0].move(2)
    assert [x.settings for x in api.layers(actor)] == [added[x].settings for x in (1, 2, 0)]
    assert s.path_of(actor, [5])[0, 0] == 1
    added[0].move(0)
    assert s.path_of(actor, [5])[0, 0] == 3


@pytest.mark.parametrize("kind", typing.get_args(typing.get_type_hints(api.add_new)["kind"]))
def test_a_new_behavior_has_a_text_of_its_own_and_moves(kind):
    first, second = (api.add_new(s.cube(name), kind) for name in ("First", "Second"))
    assert first.settings.text != second.settings.text
    assert np.ptp(s.path_of(bpy.data.objects["First"]), axis=0).max() > 0.1


def test_a_saved_preset_is_added_again_and_replaced_only_on_request():
    layer = s.mover(s.cube())
    path = api.save_preset(layer, "Scripted")
    with pytest.raises(BehaviorError, match="You have a preset of this name"):
        api.save_preset(layer.to_nodes(), "Scripted")
    assert api.save_preset(layer.settings.tree, "Scripted", replace=True) == path
    api.add(other := s.cube("Other"), path)
    path.unlink()
    assert s.path_of(other, [11])[0] == pytest.approx([1, 0, 0])


def test_fit_and_regenerate_follow_the_original():
    bird = s.flock(3)[0]
    layer = api.add(bird, "wander")
    speed = layer["speed"]
    bird.data.transform(np.diag([2, 2, 2, 1]).tolist())
    api.fit(bird)
    assert layer["speed"] == pytest.approx(2 * speed)
    bird.modifiers.new("Bevel", "BEVEL")
    api.regenerate(bird)
    assert [len(x.modifiers) for x in api.populate(bird, 3)] == [1, 1, 1]


def test_a_scene_text_of_this_file_is_added_and_its_set_rebuilt():
    text = s.notes("""
        param side = 4
        actor Dot
        populate 2 Dot inside Pen
        set:
            Pen = box(size=side)
    """)
    layer = api.add_scene(text)
    assert (layer.settings.text, len(bpy.data.texts)) == (text, 1)
    layer["side"] = 9
    layer.rebuild_set()
    bpy.context.view_layer.update()
    assert bpy.data.objects["Pen"].dimensions.x == pytest.approx(9)


def test_a_recording_has_the_keys_of_a_bake_and_clearing_ends_it(scene):
    api.add(actor := s.cube(), "wander")
    api.bake(frames=(1, 12))
    baked = s.path_of(actor, range(1, 13))
    api.clear()
    scene.frame_set(1)
    api.start_recording()
    s.path_of(actor, [5, 12])
    api.stop_recording()
    scene.frame_set(20)
    assert {curve.range()[1] for curve in s.curves(actor)} <= {1, 12}
    np.testing.assert_allclose(s.path_of(actor, range(1, 13)), baked, atol=1e-6)
    api.start_recording()
    api.clear()
    scene.frame_set(24)
    assert not s.curves(actor)


def test_a_note_is_given_to_other_actors():
    birds = s.flock(3)
    note = api.add_note(behavior_addon.notes.hold(actors=[birds[0]]))
    note.assign(birds[1:])
    assert note.actors == tuple(x.name for x in birds[1:])


def test_a_characters_clips_and_legs_are_changed():
    walker = api.add_character("mannequin")
    own, walk = walker.settings, next(x.name for x in walker.settings.clips if x.role == "WALK")
    joints = own.legs[1].upper, own.legs[1].lower, own.legs[1].foot
    contacts = [x.frames for x in own.clips[walk].contacts]
    walker.remove_leg(1)
    assert (len(own.legs), len(own.clips[walk].contacts)) == (1, 1)
    walker.add_leg(*joints)
    walker.measure(walk)
    assert [x.frames for x in own.clips[walk].contacts] == contacts
    action = own.clips[walk].sources[0].action
    walker.remove_clip(walk)
    assert walk not in own.clips
    assert action.users
    for call, message in [
        (lambda: walker.remove_clip(walk), "It has no clip"),
        (lambda: walker.measure("Flying"), "It has no clip 'Flying'"),
        (lambda: walker.add_leg("Tail"), "It has no joint 'Tail'"),
        (lambda: walker.remove_leg(2), "It has no leg 2"),
    ]:
        with pytest.raises(BehaviorError, match=message):
            call()


def test_steps_are_built_exposed_grouped_dissolved_and_arranged():
    tree = nodes.new_tree("Own", "threads")
    head, brake, wander = (nodes.add(tree, kind) for kind in ("behavior", "brake", "wander"))
    tree.links.new(head.outputs["Do"], brake.inputs["Before"])
    tree.links.new(brake.outputs["Next"], wander.inputs["Before"])
    nodes.set_value(wander.inputs["Speed"], quantity(9, "km/h"))
    nodes.set_value(wander.inputs["Priority"], behavior_addon.name("serial") + 1)
    nodes.dissolve([brake])
    assert t.lines(tree)[1:] == ["    wander(speed=9 km/h, priority=serial + 1)"]
    nodes.set_value(wander.inputs["Priority"], None)
    title = nodes.expose(wander.inputs["Speed"]).title
    layer = api.add(actor := s.cube(), tree)
    assert layer[title] == pytest.approx(2.5)
    assert "Wander" in nodes.group([wander]).inner.nodes
    nodes.arrange(tree)
    assert len({node.location[:] for node in tree.nodes}) == len(tree.nodes)
    assert np.linalg.norm(s.path_of(actor)[-1]) > 0.5
    assert f"wander(speed={title})" in nodes.to_text(tree).as_string()


def test_states_and_attributes_are_built():
    tree = nodes.new_tree("Own", "threads")
    actor = nodes.add(tree, "actor")
    nodes.remove_value(actor.inputs[0])
    nodes.set_value(nodes.add_value(actor, "mood"), 7)
    machine = nodes.add_group(tree, "machine").inner
    state = nodes.add(machine, "state")
    state.title = "Late"
    nodes.add(nodes.inside(state), "state").title = "Within"
    nodes.make_initial(state)
    api.add(s.cube(), tree)
    assert not [x for x in api.problems() if x.severity == "error"]
    assert "Within" in api.simulate().states(3)[0]
    assert api.simulate().attribute("mood", 3).tolist() == [7]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: api.add_new(s.cube(), "walk"), "Give one of: steering, thread"),
        (lambda x: api.fit(s.cube()), "It has no behavior or population"),
        (lambda x: api.regenerate("Cube"), "Give an object"),
        (lambda x: api.settings(None), "Give an object or a scene"),
        (lambda x: api.save_preset("flock", "Mine"), "Give a layer, a Text or a node tree"),
        (lambda x: s.mover(s.cube()).move(1), "1 is no place in this stack"),
        (lambda x: s.mover(s.cube()).rebuild_set(), "Only a scene's behavior has a set"),
        (lambda x: nodes.new_tree("Own", "shader"), "'shader' is no editor"),
        (lambda x: nodes.add(x.id_data, "wandr"), "Did you mean 'wander'"),
        (lambda x: nodes.add(x.id_data, "tide__drift"), "the prefix 'tide'"),
        (lambda x: nodes.arrange(bpy.data.node_groups.new("G", "GeometryNodeTree")), "another"),
        (lambda x: nodes.set_value(x.inputs[0], 1), "'Before' is no input for a value"),
        (lambda x: nodes.set_value(x.inputs[1], [1, 2]), "This is no value"),
        (lambda x: nodes.remove_value(x.inputs[1]), "part of the node"),
        (lambda x: nodes.add_value(x), "It takes no named values"),
        (lambda x: nodes.make_initial(x), "Only a state can be initial"),
        (lambda x: nodes.inside(x.id_data.nodes.new("NodeFrame")), "a frame or a reroute"),
        (lambda x: nodes.group([]), "Give one node or more"),
        (lambda x: nodes.dissolve([x, t.mover("Other")[2]]), "all of the same tree"),
    ],
)
def test_bad_input_gets_a_message(call, message):
    with pytest.raises(BehaviorError, match=message):
        call(t.mover()[2])
