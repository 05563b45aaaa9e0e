"""The node editors in a window. Each public function is a test, and starts in a new file."""

import importlib
import os
import shutil
from itertools import combinations
from pathlib import Path
from unittest import mock

import addon_utils
import blf
import bpy
import numpy as np
import user
import wiring as w

_OUT = Path(os.environ["SCENARIO_OUT"])


def _cube(name="Cube", at=(0, 0, 0)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=at)
    bpy.context.view_layer.objects.active.name = name
    return bpy.data.objects[name]


def _start(kind):
    """An empty tree from Blender's New button, which the header's next button gives the cube."""
    cube = _cube()
    yield from w.open_editor(kind)
    yield from w.run(bpy.ops.node.new_node_tree)
    assert "Add to Cube" in (yield from w.header())
    yield from w.run(bpy.ops.behavior.add_tree, tree=w.tree().name)
    assert "Add to Cube" not in (yield from w.header())
    return cube


def _said():
    return [
        x
        for x in user.module("behaviors.conversion").text_of(w.space().node_tree).split("\n")[1:]
        if x
    ]


def _on_frame(frame, obj):
    yield from user.scrub(frame)
    yield from user.settled()
    assert not user.session().problems
    return user.positions([obj])[0]


def _undo(*, redo=False):
    yield from user.point_at(w.EDITOR)
    yield from user.press("Z", ctrl=True, shift=redo)
    yield from user.settled()


def a_thread_is_built_with_the_add_menu_and_the_pointer():
    cube = yield from _start("THREADS")
    thread = yield from w.add("Thread Thread")
    do = yield from w.add("Sync Do")
    drift = yield from w.add("Drift")
    yield from w.drag(thread, "body", do, "@before")
    yield from w.drag(do, "body", drift, "@before")
    yield from w.type_in(do, "duration", "1 s")
    yield from w.type_in(drift, "velocity", "(2, 0, 0)")
    assert _said() == ["thread Thread1:", "    do for 1 s:", "        drift((2, 0, 0))"]
    assert np.allclose((yield from _on_frame(60, cube)), (2, 0, 0), atol=0.1)

    yield from w.pick(drift)
    yield from user.press("M")
    yield from user.settled()
    assert np.allclose(user.positions([cube])[0], 0)
    yield from _undo()
    assert user.positions([bpy.data.objects["Cube"]])[0, 0] > 1.9
    yield from _undo(redo=True)
    assert np.allclose(user.positions([bpy.data.objects["Cube"]])[0], 0)


def a_relation_is_built_with_the_add_menu_and_the_pointer():
    _cube("Cat", (-2, 0, 0))
    cube = yield from _start("RELATIONS")
    relation = yield from w.add("Relation Relation")
    sight = yield from w.add("Condition Sight")
    flee = yield from w.add("Flee")
    yield from w.drag(sight, "@feeds", relation, "conditions")
    yield from w.drag(relation, "body", flee, "@before")
    yield from w.type_in(relation, "source", "Cat")
    yield from w.type_in(flee, "threat", "source")
    assert [line.partition("(")[0] for line in _said()] == [
        "relation Relation1 from Cat:",
        "    sense sight",
        "    flee",
    ]
    assert (yield from _on_frame(60, cube))[0] > 2


def a_machine_with_a_cycle_is_built_with_the_pointer_and_has_no_invalid_link():
    cube = yield from _start("MACHINE")
    yield from w.add("State Machine")
    first = yield from w.add("State State")
    second = yield from w.add("State State")
    there = yield from w.add("State Transition")
    yield from w.drag(first, "transitions", there, "@of")
    yield from w.drag(there, "@target", second, "@enter")
    yield from w.drag(second, "transitions", first, "@enter")
    (back,) = (x for x in w.tree().nodes if x.bl_idname == there.bl_idname and x != there)
    for transition in (there, back):
        yield from w.type_in(transition, "after", "1 s")
    assert _said() == [
        "machine Machine1:",
        "    state State1:",
        "        go to State2 after 1 s",
        "    state State2:",
        "        go to State1 after 1 s",
    ]
    assert [link.is_valid for link in w.tree().links] == [True, True]
    yield from _on_frame(40, cube)
    assert user.session().states_of(cube, 40) == "State2"

    yield from w.pick(first)
    yield from user.press("TAB")
    assert [step.node_tree for step in w.space().path] == [w.space().node_tree, first.inner]
    yield from w.add("State State")
    yield from user.press("TAB", ctrl=True)
    assert len(w.space().path) == 1
    yield from _on_frame(10, cube)
    assert user.session().states_of(cube, 10) == "State3"


def copies_of_a_state_get_their_own_names_and_insides():
    _cube()
    yield from user.button("new", kind="MACHINE")
    yield from user.rest(0.3)
    yield from w.tidy()
    yield from w.pick(w.tree().nodes["Out"])
    yield from user.press("D", shift=True)
    yield from user.press("RET")
    yield from user.press("C", "V", ctrl=True)
    yield from user.settled()
    states = {x.title: x.inner for x in w.tree().nodes if getattr(x, "inner", None)}
    assert sorted(states) == ["Out", "Out2", "Out3"]
    assert len(set(states.values())) == 3
    assert not user.session().problems
    assert _said().count("        state Roaming:") == 3


def nodes_that_are_pasted_together_name_each_other_and_go_into_any_kind_of_tree():
    _cube()
    yield from user.button("new", kind="MACHINE")
    yield from user.rest(0.3)
    before = _said()
    yield from user.point_at(w.EDITOR)
    yield from user.press("A")
    yield from user.press("C", ctrl=True)
    machine = w.tree()
    user.area(w.EDITOR).ui_type = user.module("nodes.specs").THREADS
    yield from user.turns(4)
    assert w.tree() is None
    yield from w.run(bpy.ops.node.new_node_tree)
    yield from user.press("V", ctrl=True)
    assert _said() == before
    user.area(w.EDITOR).ui_type = machine.bl_idname
    yield from user.turns(4)
    assert w.tree() == machine
    for node in machine.nodes:
        node.select = node.bl_label in ("State", "Transition")
    yield from user.press("C", "V", ctrl=True)
    targets = [node.targets for node in machine.nodes if node.bl_label == "Transition"]
    assert sorted(targets) == ["Home", "Home2", "Out", "Out2"]


def a_node_is_dropped_on_a_link_and_dissolved_with_ctrl_x():
    _cube()
    yield from user.button("new", kind="THREAD")
    yield from user.rest(0.3)
    nodes, before = w.tree().nodes, _said()
    brake = yield from w.add("Brake")
    yield from w.drop(brake, nodes["Request"])
    assert _said()[_said().index("        request hop") + 1] == "        brake()"
    yield from user.press("X", ctrl=True)
    assert _said() == before
    yield from w.tidy()
    yield from w.pick(nodes["Loop"])
    yield from user.press("X", ctrl=True)
    assert "    request hop" in _said()


def tab_and_ctrl_g_stay_blenders_own_in_the_shader_editor():
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    _cube().data.materials.append(material)
    user.area().ui_type = "ShaderNodeTree"
    yield from user.turns(4)
    yield from user.point_at(w.EDITOR)
    yield from user.press("G", ctrl=True)
    assert [step.node_tree.bl_idname for step in w.space().path] == ["ShaderNodeTree"] * 2
    yield from user.press("TAB", ctrl=True)
    assert len(w.space().path) == 1


def the_pencil_opens_a_large_machine_on_its_first_state_with_no_sidebar_in_the_way():
    _cube()
    yield from user.button("add", preset="patrol_and_chase")
    yield from user.button("edit")
    yield from user.rest(0.5)
    edges = w.box(w.tree().nodes["Patrolling"])
    assert w.on_screen(edges.left, edges.top)
    assert not w.space().show_region_ui


def a_far_view_names_its_states():
    _cube()
    yield from user.button("add", preset="patrol_and_chase")
    yield from w.open_editor("MACHINE")
    yield from w.tidy()
    with mock.patch.object(user.module("nodes.canvas").Canvas, "signpost") as signpost:
        user.area(w.EDITOR).tag_redraw()
        yield from user.until(lambda: signpost.called)
    names = {call.args[0] for call in signpost.call_args_list}
    assert names == {"Guard", "Patrolling", "Chasing", "Looking", "Returning"}


def a_tag_holds_its_words_at_any_zoom():
    yield from _start("THREADS")
    words, spare = "when distance(intruder) < sight, suspend", []

    def measure():
        canvas, view = user.module("nodes.canvas").Canvas(bpy.context.region), bpy.context.region
        width = canvas.tag(words, (0, 0), (1, 1, 1)) * canvas.interface_scale
        left, right = (view.view2d.view_to_region(x, 0, clip=False)[0] for x in (0, width))
        spare.append(right - left - blf.dimensions(0, words)[0])

    w.tree().nodes.new("BehaviorNode_thread")
    yield from w.tidy()
    handle = bpy.types.SpaceNodeEditor.draw_handler_add(measure, (), "WINDOW", "POST_PIXEL")
    for _ in range(14):
        with user.within(w.EDITOR):
            bpy.ops.view2d.zoom_out()
        yield from user.turns()
    bpy.types.SpaceNodeEditor.draw_handler_remove(handle, "WINDOW")
    assert 1 < min(spare) <= max(spare) < 14, spare


def steps_are_grouped_with_ctrl_g_and_the_group_is_in_the_add_menu():
    _cube()
    yield from user.button("add", preset="wander")
    yield from w.open_editor("THREADS")
    before = _said()
    yield from w.tidy()
    yield from w.pick(next(x for x in w.tree().nodes if x.bl_idname.endswith("word_wander")))
    yield from user.press("G", ctrl=True)
    group = w.tree().nodes.active
    assert sorted(x.bl_label for x in group.inner.nodes) == ["Group Steps", "Wander"]
    assert _said() == before
    group.inner.name = "Ambling"
    again = yield from w.add("Ambling")
    assert (again.inner, len(again.inputs)) == (group.inner, 1)


def the_editor_follows_the_active_object_unless_it_is_pinned():
    cubes = [_cube(name) for name in ("Wander", "Flock", "Plain")]
    for cube in cubes[:2]:
        user.select(cube)
        yield from user.button("add", preset=cube.name.lower())
    yield from w.open_editor("THREADS")

    def shown_for(cube):
        user.select(cube)
        yield from user.rest(0.3)
        return w.tree() and w.tree().name

    for cube, name in zip(cubes, ("Wander", "Flock", None), strict=True):
        assert (yield from shown_for(cube)) == name
    yield from shown_for(cubes[0])
    w.space().pin = True
    assert (yield from shown_for(cubes[1])) == "Wander"


def a_fault_shows_on_its_node_and_the_panel_jumps_to_it():
    _cube()
    yield from user.button("add", preset="graze_and_flee")
    root = bpy.data.node_groups["Graze and Flee"]
    inner = root.nodes["Calm"].inner
    node = next(x for x in inner.nodes if x.bl_idname.endswith("word_wander"))
    node.inputs["Speed"].formula = "strol"
    yield from user.settled()
    words = yield from user.read("PT_object")
    assert "Did you mean" in words
    assert "Go to Node" in words
    (problem,) = user.session().problems
    yield from user.button("edit", tree=problem.origin.source, node=problem.origin.node)
    yield from user.rest(0.5)
    assert [step.node_tree for step in w.space().path] == [root, inner]
    assert inner.nodes.active == node
    edges = w.box(node)
    assert w.on_screen(edges.left, edges.top)
    assert edges.top - edges.bottom > user.module("nodes.sizes").height_of(node) + 20


def _lit_pixels():
    yield from user.screenshot(path := _OUT / "lit.png")
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels).reshape(-1, 4)[:, :3]
    bpy.data.images.remove(image)
    return (np.abs(pixels - user.module("nodes.overlay")._GREEN).max(axis=1) < 0.02).sum()


def playback_lights_nodes_up_and_changes_nothing():
    _cube()
    yield from user.button("new", kind="MACHINE")
    yield from user.rest(0.3)
    yield from user.settled()
    with user.within():
        bpy.ops.wm.save_as_mainfile(filepath=str(_OUT / "lit.blend"))
    yield from user.turns()
    edits = user.module("nodes.edits").stamp()
    yield from user.play_to(30)
    yield from user.settled()
    assert not bpy.data.is_dirty
    assert user.module("nodes.edits").stamp() == edits
    lit = yield from _lit_pixels()
    w.space().overlay.show_overlays = False
    assert lit > 200 > (yield from _lit_pixels())
    yield from _undo()  # the last step is still that which added the behavior
    assert not bpy.data.node_groups


def every_node_and_menu_is_drawn():
    yield from _start("THREADS")
    specs = list(user.module("nodes.catalog").specs().values())
    w.space().show_region_ui = True
    for spec in specs:
        node = w.tree().nodes.new(spec.id)
        node.show_all = True
    yield from user.settled()
    yield from w.tidy()
    drawing, drawn = user.module("nodes.drawing"), set()
    assert all(node.dimensions.y > 0 for node in w.tree().nodes)

    def details(self, context):
        for node in w.tree().nodes:
            drawing.details(context, self.layout, node)
            drawn.add(node.bl_idname)
        for socket in (x for node in w.tree().nodes for x in node.inputs if hasattr(x, "mode")):
            self.layout.context_pointer_set("socket", socket)
            self.layout.menu_contents("BEHAVIOR_MT_socket")
            self.layout.menu_contents("BEHAVIOR_MT_unit")

    yield from user.point_at(w.EDITOR)
    with user.within(w.EDITOR):
        bpy.context.window_manager.popup_menu(details)
    yield from user.press("ESC")
    assert len(drawn) == len(specs)
    menus = [x[9:] for x in dir(bpy.types) if x.startswith("BEHAVIOR_MT_nodes")]
    words = ""
    for name in (*menus, "MT_tree", "PT_tree"):
        words += " " + (yield from user.read(name, w.EDITOR))
    own = [spec for spec in specs if not spec.of_add_on]  # those are listed by their add-on's words
    assert [spec.label for spec in own if spec.label not in words] == []


def no_nodes_of_the_largest_presets_overlap_as_they_are_drawn():
    presets = importlib.import_module(f"{user.EXTENSION}.language.files")
    yield from w.open_editor("THREADS")
    for name in ("traffic", "petworld", "billiards", "all_together"):
        preset = presets.find_preset(name)
        root = user.module("behaviors.conversion").new_tree(name, presets.read_text(preset.path))
        for tree in user.module("nodes.graph").below(root):
            user.area(w.EDITOR).ui_type = tree.bl_idname
            w.space().pin, w.space().node_tree = True, tree
            yield from user.turns()
            assert all(node.dimensions.y > 0 for node in tree.nodes)
            for (first, a), (second, b) in combinations(
                [(x.name, w.box(x)) for x in tree.nodes], 2
            ):
                apart = a.right <= b.left or b.right <= a.left
                assert apart or a.top <= b.bottom or b.top <= a.bottom, (tree.name, first, second)


def the_sidebar_converts_a_behavior_and_opens_the_other_editor():
    cube = _cube()
    yield from user.button("add", preset="traffic_light", as_nodes=False)
    assert "Convert to Nodes" in (yield from user.read("MT_layer"))
    yield from user.button("to_nodes")
    assert w.tree() == cube.behavior.layers[0].tree
    assert "Convert to Text" in (yield from user.read("MT_layer"))
    yield from w.run(bpy.ops.behavior.to_text, tree=w.tree().name)
    assert user.area("TEXT_EDITOR").spaces.active.text == cube.behavior.layers[0].text
    trees = set(bpy.data.node_groups)
    with user.within():
        bpy.ops.behavior.to_nodes()
    assert set(bpy.data.node_groups) == trees  # it has its layout back


def another_add_ons_word_is_added_from_the_menu_and_outlives_it():
    example = Path(__file__).parents[3] / "scripts" / "examples" / "tide"
    archive = shutil.make_archive(_OUT / "tide", "zip", example)
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    cube = yield from _start("THREADS")
    always = yield from w.add("Always")
    drift = yield from w.add("Tide Drift")
    w.tree().links.new(always.outputs["Do"], drift.inputs["Before"])
    yield from w.type_in(drift, "speed", "1.5")
    assert _said()[-1] == "    tide__drift(speed=1.5)"
    there = yield from _on_frame(60, cube)
    assert there[0] > 2

    addon_utils.disable("bl_ext.user_default.tide", default_set=True)
    yield from user.settled()
    assert "prefix 'tide'" in str(user.session().problems[0])
    assert _said()[-1] == "    tide__drift(speed=1.5)"
    addon_utils.enable("bl_ext.user_default.tide", default_set=True)
    yield from user.settled()
    assert np.allclose(user.positions([cube])[0], there)
    addon_utils.disable("bl_ext.user_default.tide", default_set=True)
