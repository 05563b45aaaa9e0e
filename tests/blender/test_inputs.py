import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.reading.inputs import Inputs, Samples
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


def keyed(name="Target"):
    s.key(target := s.cube(name), "location", {1: (1, 0, 0), 24: (5, 3, 1)})
    return target


def parented():
    target = s.cube("Target", at=(2, 0, 0))
    target.parent = s.thing("Arm")
    s.key(target.parent, "rotation_euler", {1: (0, 0, 0), 24: (0, 0, 2)})
    return target


def constrained():
    target = s.cube("Target")
    target.constraints.new("COPY_LOCATION").target = keyed("Guide")
    return target


def driven():
    target = s.cube("Target")
    target.driver_add("location", 1).driver.expression = "frame / 5"
    return target


def in_nla():
    s.push_down(target := keyed())
    return target


def falling():
    s.select(target := s.cube("Target", at=(0, 0, 9)))
    bpy.ops.rigidbody.object_add()
    return target


def hidden():
    target = keyed()
    target.hide_set(True)
    return target


@pytest.mark.parametrize("make", [keyed, parented, constrained, driven, in_nla, falling, hidden])
def test_an_input_is_read_as_blender_evaluates_it_and_is_never_written(make):
    target = make()
    own, keys = s.path_of(target), s.keys_of(target)
    assert np.ptp(own, axis=0).max() > 1
    s.go_to(7)
    before = s.transform(target)
    actor = s.shadower(target)
    api.bake()
    assert (bpy.context.scene.frame_current, s.transform(target)) == (7, before)
    assert s.path_of(actor)[1:] == pytest.approx(own[:-1], abs=1e-5)
    assert s.path_of(target) == pytest.approx(own)
    assert s.keys_of(target) == keys
    assert not target.is_property_set("behavior")
    assert len(bpy.data.scenes) == 1
    assert not api.is_stale()


def test_physics_is_read_while_playing_live():
    actor = s.shadower(target := falling())
    shown = s.matrices([actor, target])[..., 2, 3]
    assert shown[-1, 1] < 6
    assert shown[1:, 0] == pytest.approx(shown[:-1, 1], abs=1e-5)


def test_editing_an_inputs_keys_or_mesh_changes_the_motion():
    target, wall = keyed(), s.cube("Wall", at=(3, 0, 0), size=2)
    shadow, runner = s.shadower(target), s.cube()
    s.mover(runner, 4.8)
    api.add(runner, s.text("keep_out(Wall)"))
    assert s.path_of(runner, [24])[0, 0] == pytest.approx(1.5, abs=0.01)
    s.key(target, "location", {1: (0, 0, 7), 24: (0, 0, 7)})
    for vertex in wall.data.vertices:
        vertex.co.x += 1
    wall.data.update()
    assert s.path_of(shadow, [24])[0] == pytest.approx([0, 0, 7])
    assert s.path_of(runner, [24])[0, 0] == pytest.approx(2.5, abs=0.01)


def test_slots_take_collections_curves_and_other_actors(scene):
    scene.frame_end = 200
    runner, chaser = s.cube("Runner"), s.cube("Chaser", at=(0, -6, 0))
    api.add(runner, "follow_path", path=s.line("Road", [(0, 0, 0), (9, 0, 0)]))
    api.add(chaser, "chase", target=s.collection("Prey", runner))
    runner_at, chaser_at = s.matrices([runner, chaser], [200])[0, :, :3, 3]
    assert runner_at[0] > 8.9
    assert np.linalg.norm(chaser_at - runner_at) < 2.3


@pytest.mark.parametrize("tie", ["parent", "constraint", "driver"])
def test_an_input_that_depends_on_an_actor_is_reported_as_a_cycle(tie):
    actor = s.shadower(target := s.thing("Target"))
    if tie == "parent":
        target.parent = actor
    elif tie == "constraint":
        target.constraints.new("COPY_LOCATION").target = actor
    else:
        source = target.driver_add("location", 0).driver.variables.new().targets[0]
        source.id, source.data_path = actor, "location.x"
    with pytest.raises(BehaviorError, match=r"'Target'.*'Shadow'.*cycle"):
        api.bake()


def test_a_constraint_that_overrides_an_actor_gets_a_warning():
    s.mover(actor := s.cube())
    assert api.problems() == []
    constraint = actor.constraints.new("COPY_LOCATION")
    constraint.target = s.thing("Pin")
    (problem,) = api.problems()
    assert (problem.severity, problem.origin.source) == ("warning", "Actor")
    assert "'Copy Location' overrides" in problem.message
    constraint.enabled = False
    assert api.problems() == []


@pytest.mark.parametrize("by", ["slot", "name"])
def test_b6_renaming_deleting_and_undoing_a_target_give_the_same_result(by):
    target, actor = keyed(), s.cube()
    if by == "slot":
        api.add(actor, "chase", target=target)
    else:
        api.add(actor, s.text("seek(Target)"))

    def motion():
        return s.path_of(bpy.data.objects["Actor"], [24]).tolist()

    def assert_warns():
        (problem,) = api.problems()
        assert problem.severity == "warning"
        assert ("slot 'target'" if by == "slot" else "line 4") in str(problem)
        assert motion() != expected

    expected = motion()
    bpy.ops.ed.undo_push()
    target.name = "Renamed"
    assert (motion(), api.problems()) == (expected, [])
    s.select(target)
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete()
    bpy.ops.ed.undo_push()
    assert_warns()
    bpy.ops.ed.undo()
    bpy.ops.ed.redo()
    assert_warns()
    bpy.ops.ed.undo()
    assert (motion(), api.problems()) == (expected, [])


def test_the_parts_of_an_object_come_in_the_same_order_in_every_reading(scene):
    root, parts = s.thing("Root"), [s.thing(f"Part {n}") for n in range(20)]
    for part in parts:
        part.parent = root
    assert Inputs(scene, set(), Samples()).family.below(root) == parts
