"""Findings and broken rules in a scene, on its nodes, and while it plays."""

import bpy
import pytest

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.blender.nodes.diagnosis import problems_of
from behavior_addon.blender.session import session_of
from blender import scenes as s
from blender import trees as t

pytestmark = pytest.mark.usefixtures("scene")

_JAM = """
thread Left:
    wait for cue go
    request left, block right
thread Right:
    wait for cue go
    request right, block left
"""
_STRAYING = """
behavior Going:
    position.x += 0.1
never position.x > 0.95 m, "Stay near"
"""


def _add(text):
    api.add(cube := s.cube(), behavior_addon.parse(f"format 1{text}"))
    return cube


def test_check_logic_marks_the_node_without_simulating(scene):
    api.add(s.cube(), tree := t.of_text(_JAM))
    assert bpy.ops.behavior.check() == {"FINISHED"}
    session = session_of(scene)
    (finding,) = session.exploration.findings
    assert session.setup.timeline.ticks_run == 0
    assert problems_of(scene, tree.nodes[finding.origin.node]) == [finding.problem]
    assert api.check().findings == (finding,)


def test_findings_outlast_playing_but_not_an_edit(scene):
    api.add(s.cube(), tree := t.of_text(_JAM))
    bpy.ops.behavior.check()
    scene.frame_set(9)
    node = tree.nodes[session_of(scene).exploration.findings[0].origin.node]
    t.find(tree, "thread", title="Right").mute = True
    api.problems()
    assert session_of(scene).exploration is None
    assert problems_of(scene, node) == []


def test_a_spent_budget_marks_what_was_not_explored(scene):
    api.add(s.cube(), tree := t.of_text(_JAM))
    bpy.ops.behavior.check(budget=1)
    assert session_of(scene).exploration.is_spent
    (problem,) = problems_of(scene, t.find(tree, "thread", title="Left"))
    assert "not fully explored" in problem.message


def test_check_logic_refuses_a_text_with_an_error(scene):
    _add(_JAM).behavior.layers[0].text.write("nonsense")
    with pytest.raises(RuntimeError, match="line"):
        bpy.ops.behavior.check()
    assert session_of(scene).exploration is None


def test_live_play_watches_rules_and_a_breach_leads_to_its_actor_and_frame(scene):
    cube = _add(_STRAYING)
    scene.frame_set(10)
    assert api.problems() == []
    scene.frame_set(20)
    (problem,) = api.problems()
    assert f"On frame 11, '{cube.name}' breaks" in problem.message
    s.cube("Other")
    bpy.ops.behavior.go_to_breach(actor=cube.name, frame=11)
    assert (scene.frame_current, bpy.context.view_layer.objects.active) == (11, cube)


def test_a_text_of_rules_alone_watches_the_behavior_beside_it():
    api.add(cube := s.cube(), t.mover()[0])
    api.add(cube, behavior_addon.parse("format 1\nnever position.x > 0.95 m"))
    assert [(x.frame, x.actor) for x in api.check().breaches] == [(11, cube.name)]


def test_a_bake_watches_rules(scene):
    _add(_STRAYING)
    api.bake()
    assert [x.frame for x in session_of(scene).breaches] == [11]


def test_rule_nodes_are_watched_and_written_as_text(scene):
    tree, _, _ = t.mover()
    never = t.add(tree, "never", condition="position.x > 0.95", about="Stay near")
    eventually = t.add(tree, "eventually", condition="position.y > 1")
    api.add(s.cube(), tree)
    assert 'never position.x > 0.95, "Stay near"' in t.lines(tree)
    found = [(x.origin.node, x.frame) for x in api.check().breaches]
    assert found == [(never.name, 11), (eventually.name, 24)]
    assert "Stay near" in problems_of(scene, never)[0].message
    never.mute = True
    assert [x.origin.node for x in api.check().breaches] == [eventually.name]


def test_a_faulty_rule_node_is_left_out_and_the_rest_runs(scene):
    tree, _, _ = t.mover()
    never = t.add(tree, "never", condition="sped > 1")
    api.add(s.cube(), tree)
    assert api.simulate().positions(11)[0, 0] == pytest.approx(1)
    assert "Did you mean 'speed'?" in problems_of(scene, never)[0].message
