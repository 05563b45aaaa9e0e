import bpy
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

FAULTS = {
    "syntax error": ("move((1, 0, 0)", "line 4"),
    "unknown name": ("wandr()", "line 4.*Did you mean 'wander'"),
    "wrong type": ("move(true)", "line 4.*vector"),
    "missing object": ("seek(Gaol)", "line 4.*Did you mean 'Goal'"),
    "NaN": ("move((1, 0, sqrt(1 - position.x)))", "line 4.*Actor"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_one_message_and_leaves_the_scene_and_its_bake_alone(scene, fault):
    line, message = FAULTS[fault]
    scene.frame_end = 48
    s.thing("Goal")
    text = s.mover(actor := s.cube()).settings.text
    api.bake()

    def state():
        shown = s.matrices([actor], [1, 48]).tolist()
        return s.keys_of(actor), bpy.data.actions.keys(), bpy.data.objects.keys(), shown

    before = state()
    text.from_string(s.text(line).as_string())
    with pytest.raises(BehaviorError, match=message):
        api.bake()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.behavior.bake()
    assert [problem.origin.line for problem in api.problems()] == [4]
    assert state() == before


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_while_playing_is_listed_and_mending_it_resumes(scene, fault):
    scene.frame_end = 48
    text = s.mover(actor := s.cube()).settings.text
    good, before = text.as_string(), s.path_of(actor, [1, 48])
    text.from_string(s.text(FAULTS[fault][0]).as_string())
    s.go_to(47)
    assert [(x.severity, x.origin.line) for x in api.problems()] == [("error", 4)]
    text.from_string(good)
    assert s.path_of(actor, [1, 48]) == pytest.approx(before)
    assert api.problems() == []


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sped": 1}, "Did you mean 'speed'"),
        ({"speed": "fast"}, "'speed' cannot be"),
        ({"speed": float("nan")}, "'speed' cannot be"),
        ({"speed": -1}, "'speed' cannot be"),
        ({"target": 3}, "slot 'target' cannot take"),
    ],
)
def test_a_bad_value_adds_no_behavior(values, message):
    actor = s.cube()
    with pytest.raises(BehaviorError, match=message):
        api.add(actor, "chase", **values)
    assert api.layers(actor) == []


@pytest.mark.parametrize("name", ["Actor", "Target"])
def test_an_object_whose_location_is_not_a_number_is_named(name):
    api.add(s.cube(), "chase", target=s.thing("Target"))
    bpy.data.objects[name].location.x = float("nan")
    with pytest.raises(BehaviorError, match=f"^{name}: .*not a number"):
        api.bake()


def test_operators_say_what_is_missing(tmp_path):
    with pytest.raises(RuntimeError, match="Nothing is selected"):
        bpy.ops.behavior.add(preset="wander")
    with pytest.raises(RuntimeError, match="no actors to bake"):
        bpy.ops.behavior.bake()
    s.select(s.cube())
    with pytest.raises(RuntimeError, match=r"absent\.behavior"):
        bpy.ops.behavior.open(filepath=str(tmp_path / "absent.behavior"))


def test_too_many_keyed_objects_on_too_many_frames_are_refused_before_any_is_read(scene):
    goals = [s.thing(f"Goal {number}") for number in range(51)]
    for goal in goals:
        s.key(goal, "location", {1: (0, 0, 0), 2: (1, 0, 0)})
    api.add(
        s.cube(),
        s.text("seek(goals)", head="slot goals: objects"),
        goals=s.collection("All", *goals),
    )
    scene.frame_end = 1_000_000
    with pytest.raises(BehaviorError, match="51 objects on 1,000,000 frames"):
        api.simulate()


def test_a_curve_slot_refuses_a_mesh():
    api.add(s.cube(), "follow_path", path=s.cube("Box"))
    with pytest.raises(BehaviorError, match="holds no curve"):
        api.simulate()
