from concurrent.futures import ThreadPoolExecutor

import bpy
import numpy as np
import pytest

from behavior_addon import scene as api
from behavior_addon.blender import data_paths
from behavior_addon.blender.session import end_sessions
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


def test_playing_shows_the_simulation_and_writes_no_keys():
    s.assert_shows_simulation(s.flock())
    assert not bpy.data.actions.keys()


@pytest.mark.parametrize(
    "frames",
    [range(24, 0, -1), [20, 3, 24, 11, 11, 1], [23, 24, 1, 2, 23, 24, 1, 2]],
    ids=["scrub back", "jump", "loop"],
)
def test_any_order_of_frames_shows_what_playing_does(frames):
    birds = s.flock()
    played = s.matrices(birds)
    end_sessions()
    np.testing.assert_array_equal(s.matrices(birds, frames), played[np.array(frames) - 1])


@pytest.mark.parametrize(("frame", "start"), [(1, (0, 5, 0)), (9, (0, 0, 0))])
def test_moving_an_actor_changes_its_start_only_on_the_first_frame(frame, start):
    s.mover(actor := s.cube())
    s.matrices([actor], [12, frame])
    actor.location.y = 5
    assert s.path_of(actor, [11, 1]) == pytest.approx(np.array([(1, 0, 0), (0, 0, 0)]) + start)


def test_an_edit_shows_on_the_present_frame():
    layer = s.mover(actor := s.cube())
    s.go_to(11)
    layer["speed"] = 4.8
    assert s.path_of(actor, [11])[0, 0] == pytest.approx(2)


def test_new_seed_gives_another_take_and_the_old_seed_the_old_one(scene):
    birds = s.flock()
    first = s.matrices(birds, [24])
    bpy.ops.behavior.new_seed()
    assert np.abs(s.matrices(birds, [24]) - first).max() > 0.05
    scene.behavior.seed -= 1
    np.testing.assert_array_equal(s.matrices(birds, [24]), first)


@pytest.mark.parametrize("baked", [False, True], ids=["live", "baked"])
@pytest.mark.parametrize("shutter", [0.5, 0.9, 1.0])
@pytest.mark.parametrize(("position", "opens"), [("START", 0), ("CENTER", -0.5), ("END", -1)])
def test_wrapping_never_streaks_while_the_shutter_is_open(scene, position, opens, shutter, baked):
    render, actor = scene.render, s.cube()
    render.use_motion_blur, render.motion_blur_position = True, position
    render.motion_blur_shutter, scene.frame_end = shutter, 12
    s.cube("Room", size=4.2)
    api.add(actor, s.text("move((12, 0, 0))", "wrap(Room)"))
    if baked:
        api.bake()
    assert np.diff(s.path_of(actor)[:, 0]).min() < -3
    seen = 0
    for frame in range(2, 12):
        s.go_to(frame)
        if not actor.hide_render:
            seen += 1
            moments = frame + (opens + np.linspace(0, 1, 5)) * shutter
            steps = np.diff(s.path_of(actor, moments.tolist())[:, 0])
            assert steps == pytest.approx(shutter / 8, abs=1e-3)
    assert seen == (10 if shutter < 1 else 8)


@pytest.mark.parametrize("baked", [False, True], ids=["live", "baked"])
def test_scale_colour_visibility_and_attributes_show_and_are_given_back(baked):
    actor, part = s.cube(), s.cube("Part")
    part.parent, actor.scale, actor.color = actor, (2, 2, 2), (1, 1, 1, 0.5)
    lines = "scale = (1, 2, 3)", "color = (0, 0.5, 1)", "visible = age < 5 or age > 15"
    head = "actor:\n    age = 0\n    aim = (0, 0, 0)"
    layer = api.add(actor, s.text("age = age + 1", "aim = (age, 1, 2)", *lines, head=head))
    if baked:
        api.bake()
        layer.remove()
    for frame, hidden in ((11, True), (3, False), (21, False)):
        s.go_to(frame)
        assert (actor["age"], list(actor["aim"])) == (frame - 1, [frame - 1, 1, 2])
        assert (tuple(actor.scale), tuple(actor.color)) == ((2, 4, 6), (0, 0.5, 1, 0.5))
        assert tuple(part.color) == (0, 0.5, 1, 1)
        assert [(x.hide_render, x.hide_viewport) for x in (actor, part)] == [(hidden, hidden)] * 2
    s.go_to(11)
    if baked:
        api.clear()
    else:
        layer.remove()
        s.go_to(11)
    assert (tuple(actor.scale), tuple(actor.color)) == ((2, 2, 2), (1, 1, 1, 0.5))
    assert not any([actor.hide_viewport, part.hide_render, "age" in actor])
    assert tuple(part.color) == (1, 1, 1, 1)


@pytest.mark.parametrize("path", ["location", "rotation_axis_angle", "color"])
def test_a_write_from_a_renders_thread_changes_its_objects_and_no_other(scene, tmp_path, path):
    ours, theirs, lent = (bpy.data.objects.new(name, None) for name in ("B", "A", "Lent"))
    scene.collection.objects.link(ours)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {lent})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Lent"]
    setattr(theirs, path, [0.25] * len(data_paths.read(theirs, path)))
    value = [0.5] * len(data_paths.read(ours, path))
    with ThreadPoolExecutor() as other:
        other.submit(data_paths.write_all, path, {ours: value}).result()
    assert data_paths.read(ours.evaluated_get(bpy.context.evaluated_depsgraph_get()), path) == value
    assert set(data_paths.read(theirs, path)) == {0.25}
