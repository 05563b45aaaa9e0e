"""Editing trees: links, names, groups, faults, and what reaches the sidebar."""

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.nodes import arrows, diagnosis, naming, reading, settling
from behavior_addon.blender.nodes.read_values import origin_of
from behavior_addon.blender.session import session_of
from blender import scenes as s
from blender import trees as t

pytestmark = pytest.mark.usefixtures("scene")


def x_on_frame_11(obj):
    return round(s.path_of(obj, [11])[0, 0], 4)


def test_each_kind_of_edit_shows_in_the_motion():
    tree, head, move = t.mover()
    api.add(actor := s.cube(), tree)
    assert x_on_frame_11(actor) == 1
    move.inputs[1].vector = (4.8, 0, 0)
    assert x_on_frame_11(actor) == 2
    move.mute = True
    assert x_on_frame_11(actor) == 0
    move.mute = False
    assert x_on_frame_11(actor) == 2
    tree.links[0].is_muted = True
    assert x_on_frame_11(actor) == 0
    tree.links.clear()
    reroute, frame = tree.nodes.new("NodeReroute"), tree.nodes.new("NodeFrame")
    tree.links.new(t.out(head, "body"), reroute.inputs[0])
    tree.links.new(reroute.outputs[0], move.inputs[0])
    move.parent = frame
    assert x_on_frame_11(actor) == 2
    tree.nodes.remove(move)
    assert x_on_frame_11(actor) == 0


def test_moving_and_selecting_nodes_keeps_the_simulated_frames(monkeypatch):
    tree, head, move = t.mover()
    api.add(actor := s.cube(), tree)
    x_on_frame_11(actor)
    ticks = s.ticks_counted(monkeypatch)
    head.location, move.select = (900, 900), False
    t.add(tree, "word_wander")
    bpy.ops.behavior.arrange(tree=tree.name)
    assert x_on_frame_11(actor) == 1
    assert not ticks


def test_a_muted_step_is_passed_over_and_a_muted_value_passes_its_input_on():
    tree, _, move = t.mover()
    brake = t.add(tree, "word_brake", t.out(move))
    t.add(tree, "word_wander", t.out(brake))
    double = t.add(tree, "math", operator="*", left="(1, 0, 0)", right="2")
    tree.links.new(double.outputs[0], move.inputs[1])
    brake.mute = double.mute = True
    assert t.lines(tree) == ["behavior Going:", "    move((1, 0, 0))", "    wander()"]


@pytest.mark.parametrize(
    ("keys", "steps"),
    [
        (["if"], ["wait 1 s", "wander(speed=distance(home) + 1)", "brake()", "request hop"]),
        (["math", "if", "wait"], ["wander(speed=distance(home))", "brake()", "request hop"]),
        (["word_brake", "if", "word_wander"], ["wait 1 s", "request hop"]),
    ],
)
def test_dissolving_nodes_joins_up_the_steps_and_values_around_them(keys, steps):
    tree = t.of_text("""
        thread Going:
            wait 1 s
            if speed > 1:
                wander(speed=distance(home))
            else:
                brake()
            request hop
        """)
    more = t.add(tree, "math", right="1")
    tree.links.new(t.find(tree, "word_distance").outputs[0], more.inputs[0])
    tree.links.new(more.outputs[0], t.into(t.find(tree, "word_wander"), "speed"))
    t.choose(tree, *(t.find(tree, key) for key in keys))
    bpy.ops.behavior.dissolve(tree=tree.name)
    assert [line.strip() for line in t.lines(tree)[1:]] == steps


def test_blenders_group_sockets_cannot_take_a_type_that_crashes_it_without_the_addon():
    socket = t.empty().interface.new_socket("Any", socket_type="NodeSocketFloat")
    with pytest.raises(TypeError):
        socket.socket_type = "BehaviorSocketStep"


def _two_states():
    tree = t.empty("machine")
    t.add(tree, "machine", title="Day")
    return tree, t.add(tree, "state", title="Awake"), t.add(tree, "state", title="Asleep")


def test_links_into_states_become_targets_so_that_a_cycle_has_no_invalid_link():
    tree, awake, asleep = _two_states()
    doze = t.add(tree, "transition", t.out(awake, "transitions"))
    t.into(doze, "after").formula = "2 s"
    tree.links.new(t.out(doze, "@target"), asleep.inputs[0])
    tree.links.new(t.out(asleep, "transitions"), awake.inputs[0])
    assert t.lines(tree) == [
        "machine Day:",
        "    state Awake:",
        "        go to Asleep after 2 s",
        "    state Asleep:",
        "        go to Awake",
    ]
    assert [link.is_valid for link in tree.links] == [True, True]
    chart = arrows.chart_of(tree)
    assert [(x.source, x.label, x.targets) for x in chart.arrows] == [
        ("Awake", "after 2 s", ("Asleep",)),
        ("Asleep", "when ended", ("Awake",)),
    ]
    assert chart.initial == {"Awake"}
    bpy.ops.behavior.make_initial(tree=tree.name, node="Asleep")
    assert arrows.chart_of(tree).initial == {"Asleep"}


_NESTED = """
    param pace = 2
    machine Day:
        state Out:
            go to Home on cue Out
            state Roaming:
                wander(speed=pace * 2)
                send "pace" to kin
                go to Home when active(Out.Roaming) and position.x > pace
        state Home, parallel:
            go to Out.Roaming after 1 s
            state Eating:
            state Talking:
    relation Fear:
        suspend Day, Calm while active
    relation Calm:
    """


def test_arrows_that_cross_trees_say_where_they_start_and_end():
    tree = t.of_text(_NESTED)

    def drawn(of):
        return [(x.source, x.label, x.targets) for x in arrows.chart_of(of).arrows]

    assert drawn(tree)[:3] == [
        ("Out", "on cue Out", ("Home",)),
        ("Out", "Roaming: when active(Out.Roaming) and position.x > pace", ("Home",)),
        ("Home", "after 1 s  \u2192 Roaming", ("Out",)),
    ]
    assert drawn(tree.nodes["Out"].inner) == [
        ("Roaming", "when active(Out.Roaming) and position.x > pace  \u2192 Home", ()),
        ("", "Home: after 1 s", ("Roaming",)),
    ]
    assert arrows.chart_of(tree.nodes["Home"].inner).parallel == {"Eating", "Talking"}
    assert drawn(t.find(tree, "relation").id_data) == [
        ("Fear", "suspend while active  \u2192 Day", ("Calm",))
    ]


def test_renaming_a_node_renames_its_mentions_in_all_trees_but_not_texts_or_cues():
    tree = t.of_text(_NESTED)
    for key, old, new in (
        ("param", "pace", "gait"),
        ("state", "Out", "Far away"),
        ("relation", "Calm", "Easy"),
    ):
        t.find(tree, key, title=old).title = new
    expected = _NESTED.replace("Out", "Far_away").replace("cue Far_away", "cue Out")
    expected = expected.replace("pace", "gait").replace('"gait"', '"pace"').replace("Calm", "Easy")
    assert t.lines(tree) == t.lines(t.of_text(expected))


def test_a_copy_of_a_tree_has_its_own_states_inside():
    tree = t.of_text(_NESTED)
    before, twin = t.lines(tree), tree.copy()
    settling.catch_up()
    assert t.lines(twin) == before
    t.find(twin, "word_wander").mute = True
    assert t.lines(twin) != before
    assert t.lines(tree) == before


def test_fields_offer_the_names_in_the_behavior_and_the_scene():
    s.cube("Goal.001")
    node = t.find(t.of_text(_NESTED), "word_wander")
    assert {"pace", "max_speed", 'object("Goal.001")'} <= set(
        naming.search("values")(node, None, "")
    )
    assert "Home, Roaming" in naming.search("states", several=True)(node, None, "Home, Ro")
    for offers in naming.OFFERS:
        assert all(naming.search(offers)(node, None, ""))


def test_a_group_of_steps_says_the_same_and_another_tree_uses_it_with_its_own_values():
    tree = t.of_text("""
        behavior Going:
            let pace = 1.2
            move((2, 0, 0) if time > 1 s else (pace, 0, 0), weight=distance((9, 9, 9)))
            face(home)
            brake(weight=0)
        """)
    before = t.lines(tree)
    move = t.find(tree, "word_move")
    t.choose(tree, move, t.find(tree, "word_face"), t.find(tree, "word_distance"))
    bpy.ops.behavior.group(tree=tree.name)
    group = t.find(tree, "group")
    assert t.lines(tree) == before
    assert [each.name for each in group.inputs] == ["Before", "Velocity"]

    other = t.empty(name="Other")
    again = t.add(other, "group", inner=group.inner)
    other.links.new(t.out(t.add(other, "behavior"), "body"), again.inputs[0])
    again.inputs[1].formula = "(4.8, 0, 0)"
    api.add(actor := s.cube(), other)
    assert x_on_frame_11(actor) == 2
    t.find(tree, "group_input").title = "how_fast"
    assert again.inputs[1].name == "How Fast"
    assert x_on_frame_11(actor) == 2


def test_a_group_of_values_or_of_whole_threads_says_the_same():
    tree = t.of_text("""
        thread Waiting:
            wait until distance(home) > 2
        thread Other:
            wait 1 s
        """)
    before = t.lines(tree)
    t.choose(tree, t.find(tree, "compare"), t.find(tree, "word_distance"))
    bpy.ops.behavior.group(tree=tree.name)
    t.choose(tree, tree.nodes["Other"], t.find(tree, "wait"))
    bpy.ops.behavior.group(tree=tree.name)
    assert t.lines(tree) == before
    assert len(tree.nodes) == 4
    t.choose(tree, tree.nodes["Waiting"])
    with pytest.raises(RuntimeError, match="It belongs with 'Waiting'"):
        bpy.ops.behavior.group(tree=tree.name)


def test_a_group_that_holds_itself_is_a_fault_of_its_node():
    tree, _, move = t.mover()
    t.add(tree, "group_steps")
    t.add(tree, "group").inner = tree
    api.add(actor := s.cube(), tree)
    assert x_on_frame_11(actor) == 1
    assert [x.message for x in api.problems()] == ["A group cannot hold itself. Pick another tree."]
    assert move.name not in diagnosis.diagnose(bpy.context.scene, tree).problems


def test_an_exposed_input_is_set_and_keyed_for_each_object():
    tree, _, move = t.mover()
    layers = [api.add(s.cube(name), tree) for name in ("Plain", "Own", "Keyed")]
    bpy.ops.behavior.expose(tree=tree.name, node=move.name, socket=move.inputs[1].identifier)
    name = t.find(tree, "param").title
    layers[1][name] = (4.8, 0, 0)
    layers[2].key(name, (0, 0, 0), 1)
    layers[2].key(name, (2.4, 0, 0), 11)
    plain, own, keyed = (x_on_frame_11(bpy.data.objects[x]) for x in ("Plain", "Own", "Keyed"))
    assert (plain, own) == (1, 2)
    assert 0.4 < keyed < 0.6
    assert len(session_of(bpy.context.scene).setup.timeline.program.parts) == 1


def test_exposing_keeps_a_numbers_unit_and_range_and_makes_a_slot_for_a_target():
    tree, _, move = t.mover()
    arrive = t.add(tree, "word_arrive", t.out(move), gap="0.5")
    for socket in ("target", "gap"):
        bpy.ops.behavior.expose(tree=tree.name, node=arrive.name, socket=socket)
    said = t.lines(tree)
    assert "    arrive(target, gap=arrive_gap)" in said
    assert [line.partition(', "')[0] for line in said[-2:]] == [
        "slot target: objects",
        "param arrive_gap = 0.5 m, min 0",
    ]


def test_an_input_keeps_its_value_from_one_kind_or_unit_to_another():
    tree, _, move = t.mover()
    wander = t.add(tree, "word_wander", t.out(move), speed="10")
    on_it = {"tree": tree.name, "node": wander.name, "socket": "speed"}
    bpy.ops.behavior.set_unit(unit="km/h", **on_it)
    assert t.lines(tree)[-1] == "    wander(speed=36 km/h)"
    bpy.ops.behavior.set_kind(mode="FORMULA", **on_it)
    assert t.into(wander, "speed").formula == "36 km/h"
    bpy.ops.behavior.set_kind(mode="UNSET", **on_it)
    assert t.lines(tree)[-1] == "    wander()"


def _circle(tree, after):
    first, second = t.add(tree, "math"), t.add(tree, "math")
    tree.links.new(first.outputs[0], second.inputs[0])
    tree.links.new(second.outputs[0], first.inputs[0])
    tree.links.new(first.outputs[0], t.add(tree, "let", after).inputs[1])


def _endless(tree, _):
    loop = t.add(tree, "loop", t.out(t.add(tree, "thread"), "body"))
    t.add(tree, "let", t.out(loop, "body"), value="1")


FAULTS = {
    "Target is empty": lambda tree, after: t.add(tree, "word_seek", after),
    "Did you mean 'home'": lambda tree, after: t.add(tree, "word_seek", after, target="hom"),
    "Target: ": lambda tree, after: t.add(tree, "word_seek", after, target="(1, 2"),
    "Nowhere": lambda tree, after: t.add(tree, "word_seek", after, target="Nowhere"),
    "will not do": lambda tree, after: t.add(tree, "let", after, title="2 fast", value="1"),
    "in no machine": lambda tree, _: t.add(tree, "state"),
    "already declared on node 'Going'": lambda tree, _: t.add(tree, "thread", title="Going"),
    "cannot take a behavior": lambda tree, _: t.add(
        tree, "populate", class_name=t.add(tree, "actor", title="Bird").title
    ),
    "with commas is empty": lambda tree, after: t.add(tree, "suspend", after, targets=" , "),
    "'Going.on' will not do": lambda tree, after: t.add(tree, "arm", after, targets="Going.on"),
    "circle": _circle,
    "loop": _endless,
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_node_is_named_and_left_out_while_all_else_plays_and_bakes(words, scene):
    tree, _, move = t.mover()
    api.add(actor := s.cube(), tree)
    s.mover(other := s.cube("Other"))
    old = set(tree.nodes)
    FAULTS[words](tree, t.out(move))
    assert (x_on_frame_11(actor), x_on_frame_11(other)) == (1, 1)
    (problem,) = api.problems()
    assert words in problem.message
    assert tree.nodes[problem.origin.node] not in old
    assert diagnosis.diagnose(scene, tree).problems == {problem.origin.node: [problem]}
    assert api.bake() == 2
    for node in set(tree.nodes) - old:
        tree.nodes.remove(node)
    assert not api.problems()


def test_a_fault_is_told_once_and_not_on_all_that_use_its_name(scene):
    tree = t.of_text("""
        machine Day:
            state Out:
                state Roaming:
                    let pace = 2 * nonsense
                    wander(speed=pace)
        """)
    loose = t.add(tree, "word_brake")
    api.add(s.cube(), tree)
    assert [each.origin.node for each in api.problems()] == ["pace"]
    found = diagnosis.diagnose(scene, tree)
    assert (found.troubled, found.loose) == ({"Out"}, {loose.name})


def test_only_nodes_that_hang_from_nothing_are_called_not_linked(scene):
    tree, _, move = t.mover()
    faulty, muted = (t.add(tree, "if") for _ in range(2))
    tree.links.new(t.out(move), faulty.inputs[0])
    tree.links.new(t.out(faulty), muted.inputs[0])
    muted.mute = True
    for holder in (faulty, muted):
        t.add(tree, "word_brake", t.out(holder, "body"))
    first = t.add(tree, "word_wander")
    loose = first, t.add(tree, "word_wander", t.out(first)), t.add(tree, "sense_sight")
    found = diagnosis.diagnose(scene, tree)
    assert (set(found.problems), found.loose) == ({faulty.name}, {x.name for x in loose})


def test_a_tree_stays_if_its_text_could_not_be_read_back(monkeypatch):
    layer = api.add(s.cube(), tree := t.mover()[0])
    monkeypatch.setattr(conversion.printer, "to_text", lambda _: "format 1\nnonsense")
    with pytest.raises(BehaviorError, match="stays as nodes"):
        layer.to_text()
    assert layer.settings.tree == tree


def test_a_faulty_tree_is_not_converted_to_a_text_that_would_lack_the_node():
    tree, _, move = t.mover()
    layer = api.add(s.cube(), tree)
    t.add(tree, "word_seek", t.out(move))
    with pytest.raises(BehaviorError, match="Own, node 'Seek': Target is empty"):
        layer.to_text()
    assert layer.settings.tree == tree


def test_an_edited_tree_converts_for_all_its_users_with_their_values_and_comments():
    s.select(first := s.cube("First"), second := s.cube("Second", (5, 0, 0)))
    bpy.ops.behavior.add(preset="wander")
    (layer,), before = api.layers(second), s.matrices([first, second])
    tree = layer.settings.tree
    t.find(tree, "word_wander").remark = "As it pleases"
    bpy.ops.behavior.to_text()
    assert "# As it pleases\n" in layer.settings.text.as_string()
    np.testing.assert_array_equal(s.matrices([first, second]), before)
    bpy.ops.behavior.to_nodes()
    assert layer.settings.tree == tree  # as it was laid out


def test_activity_names_the_nodes_of_the_active_actor_and_counts_all(scene):
    tree = t.of_text("""
        machine Day:
            state Asleep:
                go to Awake when serial > 0
            state Awake:
        thread Asking:
            request hop
        thread Forbidding:
            block hop for 9 s
        thread Resting, while time < 0.1 s:
            wait 9 s
        relation Lively:
            when serial == 2
        """)
    api.add(actor := s.cube(), tree)
    actors = api.populate(actor, 3)
    s.go_to(10)

    def lit(obj):
        doing = session_of(scene).activity_of(obj, 10)
        return {at.node: x for at, x in doing.statuses.items()}, doing.counts

    statuses, counts = lit(actors[0])
    assert statuses == {
        **dict.fromkeys(("Day", "Asleep", "Asking", "Forbidding"), "active"),
        **dict.fromkeys(("Resting", "Wait"), "suspended"),
        "Request": "blocked",
        "Block": "waiting",
        "Lively": "potential",
    }
    assert (lit(actors[2])[0]["Awake"], lit(actors[2])[0]["Lively"]) == ("active", "active")
    assert [counts[origin_of(tree.nodes[name])] for name in ("Asleep", "Awake")] == [1, 2]
    assert lit(None)[0] == {}


def test_a_saved_preset_is_added_in_another_file_and_is_not_overwritten_unasked():
    s.select(actor := s.cube())
    api.add(actor, t.mover()[0])
    bpy.ops.behavior.save_preset(name="Brisk walk")
    for name, words in (("Brisk walk", "turn on Replace"), ("../up", "cannot name a file")):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.behavior.save_preset(name=name)
    bpy.ops.behavior.save_preset(name="Brisk walk", replace=True)
    (path,) = conversion.own_presets()
    bpy.ops.wm.read_homefile(use_empty=True)
    s.select(actor := s.cube())
    bpy.ops.behavior.open(filepath=str(path), as_nodes=True)
    path.unlink()
    assert x_on_frame_11(actor) == 1
    assert not reading.read(bpy.data.node_groups["Brisk walk"]).problems
