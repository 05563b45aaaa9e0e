import bpy
import numpy as np
import pytest

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.language.files import presets
from blender import scenes as s
from runs import few

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize(
    "preset", [each.name for each in presets("behaviors") if each.name != "traffic_light"]
)
def test_a_preset_moves_on_play_in_proportion_to_the_objects_size(preset):
    travels = []
    for size in (0.05, 20):
        bpy.data.batch_remove(list(bpy.data.objects))
        s.select(actor := s.cube(size=size))
        bpy.ops.behavior.add(preset=preset)
        travels.append(np.linalg.norm(s.path_of(actor, [24])) / size)
    assert travels[0] > 0.05
    assert travels[1] == pytest.approx(travels[0], rel=0.02)


def test_fit_follows_a_change_of_scale():
    s.select(actor := s.cube())
    layer = api.add(actor, "wander", speed=2)
    reach = layer["range"]
    actor.scale = (3, 3, 3)
    bpy.ops.behavior.fit()
    assert (layer["speed"], layer["range"]) == pytest.approx((6, 3 * reach))


def test_a_keyed_parameter_changes_the_motion_and_survives_a_bake():
    layer = s.mover(actor := s.cube())
    layer.key("speed", 2.4, 10)
    layer.key("speed", -4.8, 11)
    live = s.path_of(actor)
    assert np.diff(live[:, 0])[[0, -1]] == pytest.approx([0.1, -0.2], abs=1e-5)
    api.bake()
    assert s.path_of(actor) == pytest.approx(live)
    assert layer["speed"] == pytest.approx(-4.8)
    assert not api.is_stale()


def test_a_driven_parameter_is_read_on_every_frame():
    s.mover(actor := s.cube())
    actor.driver_add('behavior.layers[0].params["speed"]').driver.expression = "frame * 0.24"
    steps = np.diff(s.path_of(actor)[:, 0])
    assert np.diff(steps) == pytest.approx(0.01, abs=1e-4)


def test_keyed_influence_blends_from_the_users_animation_and_back():
    s.key(actor := s.cube(), "location", {1: (0, 0, 0), 24: (0, 2.3, 0)})
    own, layer = s.path_of(actor), s.mover(actor)
    for frame, influence in {5: 0, 10: 1, 14: 1, 20: 0}.items():
        layer.key("influence", influence, frame)
    live = s.path_of(actor)
    assert live[:5] == pytest.approx(own[:5], abs=1e-5)
    assert live[19:] == pytest.approx(own[19:], abs=1e-5)
    assert live[12, 0] > 0.5
    assert np.linalg.norm(np.diff(live, axis=0), axis=1).max() < 0.5
    api.bake()
    assert s.path_of(actor) == pytest.approx(live, abs=1e-5)


def test_a_behavior_acts_only_in_its_frame_range():
    s.key(actor := s.cube(), "location", {1: (0, 0, 0), 24: (0, 2.3, 0)})
    layer = s.mover(actor).settings
    layer.use_range, layer.frame_start, layer.frame_end, layer.blend = True, 8, 18, 3
    acted = np.flatnonzero(s.path_of(actor)[:, 0] > 1e-6) + 1
    assert acted[0] in (8, 9)
    assert acted[-1] == 18


def test_removing_and_reordering_leave_keys_with_their_own_behavior():
    s.select(actor := s.cube())
    api.add(actor, "wander")
    api.add(actor, s.text("scale = (5, 5, 5)"))
    keyed = api.add(actor, s.text("scale = (big, big, big)", head="param big = 1.0"))
    keyed.key("big", 2, 1)
    keyed.key("big", 3, 5)

    def scale():
        s.go_to(20)
        return actor.scale.x

    assert scale() == 3
    bpy.ops.behavior.move(direction="UP")
    assert scale() == 5
    for at in (0, 1):
        actor.behavior.active_layer = at
        bpy.ops.behavior.remove()
    assert scale() == 3
    assert len(api.layers(actor)) == 1


@pytest.mark.parametrize("how", ["remove", "disable"])
def test_an_object_returns_to_its_start_when_its_behavior_goes(how):
    before = s.transform(actor := s.cube(at=(1, 2, 3)))
    layer = api.add(actor, "wander")
    s.go_to(20)
    assert s.transform(actor) != before
    if how == "remove":
        layer.remove()
    else:
        layer.settings.enabled = False
    s.go_to(21)
    assert s.transform(actor) == before


@pytest.mark.parametrize(
    ("make", "axis"),
    [
        (s.cube, (0, -1, 0)),
        (s.thing, (0, -1, 0)),
        (lambda: s.thing(data=bpy.data.lights.new("Lamp", "SPOT")), (0, 0, -1)),
        (lambda: s.thing(data=bpy.data.cameras.new("Lens")), (0, 0, -1)),
    ],
    ids=["mesh", "empty", "light", "camera"],
)
def test_each_kind_of_object_leads_with_its_natural_front(make, axis):
    s.mover(actor := make())
    last = s.matrices([actor], [24])[0, 0]
    assert last[:3, 3] == pytest.approx([2.3, 0, 0], abs=1e-5)
    assert last[:3, :3] @ axis == pytest.approx([1, 0, 0], abs=1e-4)


@pytest.mark.parametrize("forward", ["X", "Y", "Z", "-X", "-Y", "-Z"])
def test_the_chosen_forward_axis_leads(forward):
    s.mover(actor := s.cube())
    actor.behavior.forward = forward
    axis = np.eye(3)["XYZ".index(forward[-1])] * (-1 if "-" in forward else 1)
    assert s.matrices([actor], [24])[0, 0, :3, :3] @ axis == pytest.approx([1, 0, 0], abs=1e-4)


def test_new_open_and_edit_work_on_texts(tmp_path):
    s.select(first := s.cube("First"))
    bpy.ops.behavior.new(as_nodes=False)
    assert np.linalg.norm(s.path_of(first, [24])) > 0.1
    bpy.ops.behavior.edit(line=4)
    assert api.layers(first)[0].settings.text.current_line_index == 3

    file = tmp_path / "rise.behavior"
    file.write_text("format 1\nbehavior Rising:\n    move((0, 0, 2.4))\n")
    s.select(second := s.cube("Second"))
    bpy.ops.behavior.open(filepath=str(file))
    file.unlink()
    assert s.path_of(second, [11])[0] == pytest.approx([0, 0, 1])
    text = api.layers(second)[0].settings.text
    text.from_string(text.as_string().replace("2.4", "4.8"))
    assert s.path_of(second, [11])[0] == pytest.approx([0, 0, 2])


@pytest.mark.parametrize("preset", [each.name for each in presets("scenes")])
def test_a_scene_preset_simulates_bit_for_bit_as_it_does_without_blender(preset):
    outside = behavior_addon.simulate(f"scenes/{preset}", params=few(preset))
    # A lamp that is keyed only after a shot's end is a still one, for which sums round otherwise.
    # A crowd looks ahead along a hero's keys.
    bpy.context.scene.frame_end = outside.frames[-1] if preset in ("vehicles", "market") else 24
    if few(preset):
        api.add_scene(preset, params=few(preset), form="instances")
    else:
        bpy.ops.behavior.add_scene(preset=preset)
    inside = api.simulate()
    rows = [outside.actors.index(name) for name in inside.actors]  # a longer shot creates more
    for frame in (1, 24):
        assert inside.present(frame).sum() == outside.present(frame).sum()
        np.testing.assert_array_equal(inside.positions(frame), outside.positions(frame)[rows])
        np.testing.assert_array_equal(inside.rotations(frame), outside.rotations(frame)[rows])


def test_a_scene_presets_count_adds_actors_and_removing_it_takes_everything(scene):
    layer = api.add_scene("flock", params={"count": 4})
    layer["count"] = 6
    birds = [scene.objects[name] for name in api.simulate().actors if "Bird" in name]
    assert len(birds) == 6
    api.bake()
    s.assert_shows_simulation(birds)
    bpy.ops.behavior.remove(on_scene=True)
    assert not scene.objects.keys()
