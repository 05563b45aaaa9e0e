"""Objects as they come from importers and from years of editing."""

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


def rig():
    """An armature that came in rotated and scaled, with a keyed bone and a skin."""
    s.select(armature := s.thing("Rig", data=bpy.data.armatures.new("Rig")))
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones.new("Spine").tail = (0, 100, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.scale, armature.rotation_euler.x = (0.01, 0.01, 0.01), np.pi / 2
    bone = armature.pose.bones["Spine"]
    for frame, x in ((1, 0), (24, 80)):
        bone.location.x = x
        bone.keyframe_insert("location", frame=frame)
    skin = s.cube("Skin", size=100)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = armature
    s.go_to(1)
    return armature, skin


def test_a_character_moves_by_its_armature_and_its_copies_keep_their_bone_keys():
    armature, skin = rig()
    api.add(skin, "wander")
    actors = api.populate(skin, 3)
    assert [actor.type for actor in actors] == ["ARMATURE"] * 3
    assert actors[0] == armature
    api.bake()
    s.assert_shows_simulation(actors)
    for actor in actors:
        assert actor.children[0].modifiers[0].object == actor
        assert actor.pose.bones["Spine"].location.x == pytest.approx(80)
        assert s.turns(s.matrices([actor], [24]))[0, 0, 2, 1] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("parent", ["stretched", "mirrored", "bone", "kept transform"])
def test_b2_world_motion_equals_the_simulation_under_any_parent(parent):
    actor = s.cube(at=(1, 2, 3))
    if parent == "bone":
        actor.parent, actor.parent_type, actor.parent_bone = rig()[0], "BONE", "Spine"
    else:
        actor.parent = s.thing("Parent", at=(3, 0, 1))
        actor.parent.scale = (-2, 2, 2) if parent == "mirrored" else (1, 2, 3)
        actor.parent.rotation_euler = (0.4, 1.0, 2.0)
    if parent == "kept transform":
        actor.matrix_parent_inverse = actor.parent.matrix_basis.inverted()
    start = s.matrices([actor], [1])
    s.mover(actor)
    for _ in ("live", "baked"):
        shown = s.matrices([actor])
        assert shown[:1] == pytest.approx(start, abs=1e-4)
        assert shown[..., :3, 3] == pytest.approx(s.simulated([actor])[0], abs=1e-4)
        if parent != "stretched":  # which shears whatever turns inside it
            ahead = s.turns(shown)[-1, 0].T @ (1, 0, 0)
            assert np.abs(ahead).max() == pytest.approx(1, abs=1e-3)
        api.bake()


def test_two_objects_that_share_an_action_each_get_a_bake_and_the_action_back():
    first, second = s.cube("First"), s.cube("Second", at=(0, 5, 0))
    action = s.key(first, "scale", {1: (1, 1, 1), 24: (2, 2, 2)})
    s.versions.assign(second, action, s.versions.slot_of(first.animation_data))
    for actor in (first, second):
        api.add(actor, "wander")
    api.bake()
    s.assert_shows_simulation([first, second])
    assert (first.scale.x, second.scale.x) == (2, 2)
    api.clear()
    assert first.animation_data.action == second.animation_data.action == action


def test_a_duplicate_of_a_baked_actor_is_baked_and_cleared_by_itself():
    s.mover(first := s.cube())
    api.bake()
    s.select(first)
    bpy.ops.object.duplicate()
    second = bpy.context.active_object
    api.bake()
    assert len(bpy.data.actions) == 2
    api.clear(objects=[second])
    assert (bool(s.curves(first)), bool(s.curves(second))) == (True, False)
    s.assert_shows_simulation([first, second])


@pytest.mark.parametrize("baked", [False, True], ids=["live", "baked"])
def test_deleting_one_actor_leaves_the_others_playing(baked):
    birds = s.flock(4)
    if baked:
        api.bake()
    s.go_to(10)
    bpy.data.objects.remove(birds.pop(2))
    s.go_to(11)
    api.bake()
    s.assert_shows_simulation(birds)
    assert sum(action.users > 0 for action in bpy.data.actions) == 3


def test_changing_the_rotation_mode_while_live_keeps_the_start():
    actor = s.cube()
    actor.rotation_euler = (0, 0, 1)
    s.mover(actor)
    before = s.matrices([actor])
    actor.rotation_mode = "QUATERNION"
    assert s.matrices([actor]) == pytest.approx(before, abs=1e-5)


def test_a_hidden_actor_keeps_its_size_and_stays_hidden():
    actor = s.cube(size=10)
    actor.hide_viewport = True
    assert api.add(actor, "wander")["speed"] == pytest.approx(
        10 * api.add(s.cube(), "wander")["speed"]
    )
    api.bake()
    assert actor.hide_viewport


def test_the_users_own_custom_property_is_given_back():
    actor = s.cube()
    actor["mood"] = 7
    layer = api.add(actor, s.text("mood = 0.5", head="actor:\n    mood = 0"))
    api.bake()
    s.go_to(5)
    assert actor["mood"] == 0.5
    layer.remove()
    api.clear()
    assert actor["mood"] == 7


def test_clear_gives_the_start_back_to_an_actor_that_then_plays_live():
    s.mover(actor := s.cube(at=(0, 3, 0)))
    before = s.path_of(actor)
    api.bake()
    s.go_to(12)
    api.clear()
    s.go_to(20)
    assert s.path_of(actor) == pytest.approx(before)


def test_walkers_follow_their_ground():
    slope = s.mesh("Slope", [(-9, -9, -9), (9, -9, 9), (9, 9, 9), (-9, 9, -9)], [(0, 1, 2, 3)])
    s.mover(actor := s.cube(at=(0, 0, 0.5)))
    actor.behavior.ground.object = slope
    x, _, z = s.path_of(actor).T
    assert x[-1] > 1
    assert z == pytest.approx(x + 0.5, abs=1e-4)


def test_undoing_a_bake_goes_back_to_live():
    s.mover(s.cube())
    live = s.path_of(bpy.data.objects["Actor"])
    bpy.ops.ed.undo_push()
    bpy.ops.behavior.bake()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert not bpy.data.actions.keys()
    assert s.path_of(bpy.data.objects["Actor"]) == pytest.approx(live)


@pytest.mark.parametrize(
    "add", ["primitive_bezier_circle_add", "primitive_nurbs_circle_add"], ids=["bezier", "nurbs"]
)
def test_a_curve_from_the_add_menu_is_followed_where_it_lies(add, scene):
    scene.frame_end = 250
    getattr(bpy.ops.curve, add)(radius=6, location=(1, 2, 0))
    api.add(s.cube(at=(7, 2, 0)), "follow_path", path=bpy.context.object)
    motion = api.simulate()
    offsets = np.array([motion.positions(frame)[0] for frame in range(30, 250)]) - (1, 2, 0)
    assert np.abs(np.linalg.norm(offsets, axis=1) - 5.75).max() < 0.7
    assert np.ptp(offsets[:, 0]) > 10


def test_what_the_user_parented_to_a_copy_outlives_the_copy():
    actor = s.cube()
    s.cube("Tail").parent = actor
    api.add(actor, "wander")
    last = api.populate(actor, 3)[-1]
    hat = s.cube("Hat", at=(0, 0, 1))
    hat.parent = last
    bpy.context.view_layer.update()
    where = hat.matrix_world.translation.copy()
    api.populate(actor, 2)
    assert set(bpy.data.objects.keys()) == {"Actor", "Tail", "Actor.001", "Tail.001", "Hat"}
    assert (hat.location - where).length < 1e-5


def test_a_small_actor_chases_a_plain_empty_as_a_point(scene):
    scene.frame_end = 250
    api.add(s.cube(size=0.1), "chase", target=s.thing("Goal", (1, 0, 0)))
    assert api.simulate().positions(250)[0, 0] == pytest.approx(0.9, abs=0.02)


def test_a_flock_made_from_an_object_on_a_floor_starts_above_it():
    actor = s.cube(at=(0, 0, 0.5))
    api.add(actor, "flock")
    api.populate(actor, 20)
    heights = api.simulate().positions(1)[:, 2]
    assert (heights.min(), heights.max() > 2) == (0.5, True)


def test_populating_a_collection_again_resizes_its_population():
    looks = s.collection("Looks", s.cube())
    first = api.populate(looks, 3)
    assert api.populate(looks, 5)[:3] == first


@pytest.mark.parametrize(
    "mistake",
    [
        lambda actor, layer: layer["sped"],
        lambda actor, layer: layer.key("bounds", actor, 1),
        lambda actor, layer: api.populate(actor, 2.5),
        lambda actor, layer: api.populate(actor, 3, inside=s.collection("Room")),
        lambda actor, layer: api.add("Actor", "wander"),
        lambda actor, layer: api.bake(objects=actor),
        lambda actor, layer: api.bake(frames=range(1, 10)),
        lambda actor, layer: api.bake(tolerance=float("nan")),
        lambda actor, layer: api.simulate().positions(2.5),
    ],
)
def test_a_mistaken_call_raises_our_own_error(mistake):
    actor = s.cube()
    layer = api.add(actor, "wander")
    with pytest.raises(BehaviorError):
        mistake(actor, layer)
    assert layer["bounds"] is None
