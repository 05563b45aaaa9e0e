"""Characters live, recorded and baked."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from behavior_addon import parse
from behavior_addon import scene as api
from behavior_addon.blender import versions
from behavior_addon.blender.baking import record
from behavior_addon.blender.baking.bake import BakeOptions
from behavior_addon.blender.characters import figures
from behavior_addon.blender.session import session_of
from blender import casts as c
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
CLOSE = 2e-4  # metres
ARRIVALS = """
slot model: object
actor Door
actor Guest
thread Opening for Door:
    wait 0.25 s
    create Guest like model
behavior Leaving for Guest:
    move((1, 0, 0))
"""


def smiling_walker(*lines):
    rig = c.mannequin("Idle", "Walk", "Wave")
    c.with_a_face(rig)
    return c.walking(rig, *lines)


def shapes_of(rig):
    return rig.children[0].data.shape_keys


def paths_of(block):
    return {curve.data_path for curve in s.curves(block)}


def test_live_poses_are_those_of_the_bake_also_between_frames():
    rig = smiling_walker('play_clip("Wave", part="right arm")', "look_at((0, 5, 1))")
    meshes, frames = c.skins(*api.populate(rig, 2)), [20, 1, 2, 7.25, 12.5, 24, 3]
    live = c.points(meshes, frames)
    api.bake()
    assert np.ptp(live, axis=0).max() > 0.5
    assert_allclose(c.points(meshes, frames), live, atol=CLOSE)
    bpy.context.scene.behavior.show = "LIVE"
    assert_allclose(c.points(meshes, frames), live, atol=CLOSE)


@pytest.mark.parametrize("maker", ["character", "plain rig", "scene text"])
def test_a_created_character_is_live_as_it_is_baked_from_its_first_frame(scene, maker):
    if maker == "plain rig":
        r.dance(model := r.humanoid())
        api.add(s.thing("Door", (3, 2, 0)), s.notes(ARRIVALS), model=model)
    elif maker != "scene text":
        model = api.set_up_character(c.mannequin("Idle", "Walk", "Run")).object
        r.play(model, c.action_of(model, "Run"))
        api.add(s.thing("Door", (3, 2, 0)), s.notes(ARRIVALS), model=model)
    else:
        text = ARRIVALS.replace("slot model: object", "").replace(" like model", "")
        text += 'populate 1 Door at (3, 2, 0)\nset:\n    look(Guest, "mannequin")\n'
        api.add_scene(parse(f"format 1{text}"))
    s.go_to(1)
    (guest,) = (x for x in scene.objects if x.pose and x.behavior.created)
    live = {}
    for frame in range(1, 25):
        shown = c.points(c.skins(guest), [frame])[0]
        if not guest.hide_viewport:
            live[frame] = shown
    api.bake()
    assert 1 < min(live) < 12
    assert_allclose(c.points(c.skins(guest), list(live)), list(live.values()), atol=CLOSE)


@pytest.mark.parametrize(("tolerance", "mode"), [(0, "ZXY"), (0.01, "QUATERNION")])
def test_record_and_bake_give_the_same_curves(scene, tolerance, mode):
    rig = smiling_walker()
    rig.pose.bones["Thigh.L"].rotation_mode = mode
    live = c.points(c.skins(rig))
    s.go_to(1)
    record.start(scene, BakeOptions(tolerance=tolerance, angle_tolerance=1))
    for frame in (2, 3, 9, 4, 10, 24):
        assert_allclose(c.points(c.skins(rig), [frame])[0], live[frame - 1], atol=CLOSE)
    record.stop(scene)
    recorded = s.keys_of(rig, shapes_of(rig))
    api.clear()
    api.bake(tolerance=tolerance)
    assert recorded == s.keys_of(rig, shapes_of(rig))
    assert len(recorded) > 30


def test_each_bone_is_keyed_in_its_own_rotation_mode():
    rig = c.walking(c.mannequin())
    wanted = c.points(c.skins(rig))
    modes = {"Hips": "YZX", "Thigh.L": "XYZ", "Shin.R": "AXIS_ANGLE", "UpperArm.L": "ZXY"}
    for name, mode in modes.items():
        rig.pose.bones[name].rotation_mode = mode
    assert_allclose(c.points(c.skins(rig)), wanted, atol=CLOSE)
    api.bake()
    assert_allclose(c.points(c.skins(rig)), wanted, atol=CLOSE)
    channels = {"AXIS_ANGLE": "rotation_axis_angle", "QUATERNION": "rotation_quaternion"}
    for name, mode in (modes | {"Thigh.R": "QUATERNION"}).items():
        own = {x.rpartition(".")[2] for x in paths_of(rig) if f'"{name}"].rotation' in x}
        assert own == {channels.get(mode, "rotation_euler")}
        assert rig.pose.bones[name].rotation_mode == mode
    halves = c.points(c.skins(rig), [x + 0.5 for x in range(1, 24)])
    assert_allclose(halves, (wanted[1:] + wanted[:-1]) / 2, atol=0.03)


def test_channels_that_never_change_get_no_curve():
    rig = smiling_walker()
    api.bake()
    limbs = {x: keys for x, keys in s.keys_of(rig).items() if x[1].startswith("pose")}
    assert all(np.ptp([key[1] for key in keys]) > 0 for keys in limbs.values())
    assert {x[1] for x in limbs if "rotation" not in x[1]} == {'pose.bones["Hips"].location'}
    assert paths_of(shapes_of(rig)) == {'key_blocks["Smile"].value'}
    assert shapes_of(rig).key_blocks["Nose"].value == 0.25


def test_a_tolerance_saves_keys_and_keeps_the_skin_near(scene):
    scene.frame_end = 60
    rig = c.walking(c.mannequin())
    api.bake()
    exact, count = c.points(c.skins(rig)), sum(map(len, s.keys_of(rig).values()))
    api.bake(tolerance=0.01, angle_tolerance=2)
    assert sum(map(len, s.keys_of(rig).values())) < 0.8 * count
    reach = np.ptp(exact[0, :, 2])
    assert np.abs(c.points(c.skins(rig)) - exact).max() < 0.01 + np.radians(2) * reach / 2


@pytest.mark.parametrize("baked", [False, True])
def test_each_of_a_population_has_its_own_step_and_shape_keys(scene, baked):
    scene.frame_end = 48
    actors = api.populate(smiling_walker(), 3, spacing=3)
    if baked:
        api.bake()
    smiles = []
    for frame in range(24, 49):
        s.go_to(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        smiles.append([shapes_of(x).evaluated_get(graph).key_blocks["Smile"].value for x in actors])
    assert np.ptp(smiles, axis=0).min() > 0.5
    assert np.abs(smiles - np.roll(smiles, 1, axis=1)).max(axis=0).min() > 0.02
    for actor in actors:
        c.assert_steps(c.bones(actor, c.FEET))


@pytest.mark.parametrize(("linked", "baked"), [(False, True), (True, False)])
def test_a_duplicate_walks_by_itself_and_leaves_the_original_as_it_was(scene, linked, baked):
    scene.frame_end = 48
    rig = smiling_walker()
    start = c.belongings(rig)
    before = c.points(c.skins(rig))
    if baked:
        api.bake()
    s.go_to(1)
    s.select(rig, *rig.children)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.object
    twin.location.y += 5
    api.bake()
    assert shapes_of(twin) != shapes_of(rig)
    assert_allclose(c.points(c.skins(rig)), before, atol=CLOSE)
    c.assert_steps(c.bones(twin, c.FEET))
    assert paths_of(shapes_of(twin)) == {'key_blocks["Smile"].value'}
    api.clear()
    api.layers(rig)[0].remove()
    s.go_to(1)
    assert c.belongings(rig) == start


def test_fewer_actors_leave_no_bakes_behind():
    rig = smiling_walker()
    actions = set(c.library())
    api.populate(rig, 3)
    api.bake()
    api.populate(rig, 1)
    api.clear()
    assert set(c.library()) == actions


def test_a_baked_file_plays_without_the_addon(tmp_path):
    rig = c.mannequin()
    c.with_a_face(rig)
    rig.pose.bones["Head"].scale = (1.5, 1.5, 1.5)
    meshes = c.skins(*api.populate(c.walking(rig), 2))
    live = c.points(meshes, [24, 1, 13])[:, ::50]
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = f"""
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
result = []
for frame in (24, 1, 13):
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    shown = [bpy.data.objects[x].evaluated_get(graph) for x in {[x.name for x in meshes]}]
    result.append([(x.matrix_world @ y.co)[:] for x in shown for y in x.data.vertices][::50])
"""
    assert_allclose(s.in_new_process(script, tmp_path, with_add_on=False), live, atol=CLOSE)


@pytest.mark.parametrize("reopened", [False, True])
def test_the_users_rig_and_actions_come_back_as_they_were(tmp_path, reopened):
    rig = c.mannequin("Idle", "Walk", "Wave")
    c.with_a_face(rig)
    rig.pose.bones["Head"].scale = (1.5, 1.5, 1.5)
    rig.pose.bones["UpperArm.L"].rotation_euler = (0.1, 0.2, 0.3)
    start, actions = c.belongings(rig), c.library()
    c.walking(rig, 'play_clip("Wave", part="arms")')
    s.go_to(17)
    api.bake()
    s.go_to(9)
    api.bake()
    if reopened:
        rig = s.reopen(tmp_path / "shot.blend").objects["Ann"]
    api.clear()
    assert (c.belongings(rig), c.library()) == (start, actions)
    s.go_to(12)
    assert c.belongings(rig) != start
    api.layers(rig)[0].remove()
    s.go_to(12)
    assert (c.belongings(rig), c.library()) == (start, actions)


@pytest.mark.parametrize("held", ["active", "strip"])
def test_a_clip_that_an_import_left_playing_does_not_show(held):
    rig = c.walking(c.mannequin("Idle", "Walk", "Wave"))
    wanted = c.points(c.skins(rig))
    wave = c.action_of(rig, "Wave")
    if held == "active":
        versions.assign(rig, wave, versions.slots_of(wave)[0])
    else:
        rig.animation_data.nla_tracks["Wave"].mute = False
    assert_allclose(c.points(c.skins(rig)), wanted, atol=CLOSE)
    api.bake()
    assert_allclose(c.points(c.skins(rig)), wanted, atol=CLOSE)
    api.clear()
    assert rig.animation_data.action == (wave if held == "active" else None)


def test_baking_or_clearing_one_character_takes_its_shape_keys_along():
    first, second = api.populate(smiling_walker(), 2)
    api.bake(objects=[second.children[0]])
    assert [bool(s.curves(shapes_of(x))) for x in (first, second)] == [False, True]
    api.clear(objects=[second])
    assert not s.curves(shapes_of(second)) + s.curves(second)


def test_an_edit_to_a_clip_shows_and_is_built_once(scene, monkeypatch):
    rig = c.walking(c.mannequin())
    before, builds, build = c.bones(rig, ["Hand.L"]), [], figures.build
    monkeypatch.setattr(figures, "build", lambda *given: builds.append(1) or build(*given))
    api.bake()
    walk = c.action_of(rig, "Walk")
    walk.update_tag()
    api.populate(rig, 2)
    assert not builds
    assert not api.problems()
    api.populate(rig, 1)
    assert not api.is_stale()
    scene.behavior.show = "LIVE"
    for curve in versions.all_curves(walk):
        if curve.data_path.startswith('pose.bones["UpperArm.L"]') and curve.array_index == 1:
            for point in curve.keyframe_points:
                point.co.y += 0.4
    walk.update_tag()
    bpy.context.view_layer.update()
    s.go_to(2)
    setup = session_of(scene).setup
    for frame in range(3, 12):
        walk.update_tag()
        bpy.context.view_layer.update()
        s.go_to(frame)
        assert session_of(scene).setup is setup
    assert np.abs(c.bones(rig, ["Hand.L"]) - before).max() > 0.1
    assert builds == [1]
    assert api.is_stale()


def test_a_live_render_shows_the_pose_of_the_bake(scene, tmp_path):
    smiling_walker()
    scene.camera = s.thing("Camera", (0.6, -3.5, 0.9), bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler.x = np.pi / 2
    render = scene.render
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    render.resolution_x, render.resolution_y, render.film_transparent = 96, 96, True
    scene.behavior.use_range, scene.behavior.frame_end = True, 24

    def outlines(name):
        scene.frame_start, scene.frame_step, render.filepath = 18, 6, str(tmp_path / name)
        bpy.ops.render.render(animation=True)
        paths = sorted(tmp_path.glob(f"{name}*"))
        return np.array([bpy.data.images.load(str(x)).pixels[:][3::4] for x in paths])

    live = outlines("live")
    api.bake()
    assert np.abs(live[0] - live[1]).sum() > 200
    assert np.abs(outlines("baked") - live).sum() < 4
