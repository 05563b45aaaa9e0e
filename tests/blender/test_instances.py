from textwrap import dedent

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError, parse
from behavior_addon import scene as api
from behavior_addon.blender.baking import bake, record
from behavior_addon.blender.instances import holders, picking, reels
from behavior_addon.blender.session import prepared, session_of
from behavior_addon.blender.staging import meshes
from blender import crowds as c
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

WALKERS = """
    actor Walker:
        planar = true
        max_speed = random(1.2, 1.4)
        velocity = heading * max_speed
    populate 6 Walker, spacing 3 m, variation 0.1
    machine Day for Walker:
        state Going:
            forward()
            look_at((0, 0, 9))
            go to Waving after 0.5 s
        state Waving:
            play_clip("Wave")
    set:
        look(Walker, "mannequin", size=1.75 m)
"""
SPARKS = """
    actor Gun
    actor Spark:
        velocity = (3, 0, 0)
        age = 0
    populate 1 Gun
    script Fire for Gun:
        repeat 4:
            create Spark
            wait 0.1 s
    behavior Fade for Spark:
        age = age + dt
        color = (age, 0, 1)
        scale = (1 + age, 1, 1)
        if age > 0.4:
            eliminate
"""


def _text(content, form="instances"):

    return api.add_scene(parse(f"format 1{dedent(content)}"), form=form)


def _flock(count=6, form="instances", **how):
    bird = s.cube("Bird")
    bird.rotation_euler, bird.scale = (0.2, 0, 1), (1, 2, 0.5)
    api.add(bird, "flock")
    api.populate(bird, count, form=form, **how)
    return bird


def _from_collection(form):
    looks = s.collection("Looks", s.cube("Small"), s.cube("Large", size=2))
    looks.objects["Large"].rotation_mode = "QUATERNION"
    first = api.populate(looks, 9, on=s.cube("Hill", size=30), spacing=2, form=form)[0]
    api.add(first, "wander")
    return first.behavior.owner.behavior.population


_POPULATIONS = {
    "around": lambda form: _flock(form=form).behavior.population,
    "inside": lambda form: _flock(form=form, inside=s.cube("Sky", size=9)).behavior.population,
    "looks": _from_collection,
    "text": lambda form: api.add_scene("fireflies", params={"count": 9}, form=form).settings,
    "characters": lambda form: _text(WALKERS, form).settings,
    "created": lambda form: _text(SPARKS, form).settings,
}


@pytest.mark.parametrize("kind", _POPULATIONS)
def test_the_simulation_is_the_same_as_objects_and_as_instances(kind):
    _POPULATIONS[kind]("objects")
    wanted, digest = c.motion(), prepared(bpy.context.scene).digest
    objects = len(prepared(bpy.context.scene).reading.objects)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 24
    choice = _POPULATIONS[kind]("instances")
    for form, count in (("INSTANCES", 1), ("OBJECTS", objects), ("INSTANCES", 1)):
        choice.form = form
        np.testing.assert_equal(c.motion(), wanted)
        assert prepared(bpy.context.scene).digest == digest
        assert len(prepared(bpy.context.scene).reading.objects) <= count
        assert len(holders.crowds_in(bpy.context.scene)) == (form == "INSTANCES")


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("units", [1, 0.01])
def test_instances_stand_where_the_objects_would_also_between_frames(scene, baked, units):
    scene.unit_settings.scale_length = units
    plan = _flock(form="objects").behavior.population
    frames = (1, 7, 7.25, 11.75, 24, 30)
    wanted = s.matrices([scene.objects[f"Bird.{n:03d}"] for n in range(1, 6)], frames)
    plan.form = "INSTANCES"
    if baked:
        assert api.bake() == 6
    for frame, matrices in zip(frames, wanted, strict=True):
        shown = c.drawn(frame)
        np.testing.assert_allclose([shown[n][0] for n in range(1, 6)], matrices, atol=5e-3)


def test_a_large_count_becomes_instances_by_itself_but_not_for_a_script(scene, monkeypatch):
    bird = _flock(4, form=None)
    before = api.simulate().positions(1)
    bird.behavior.population.count = 3000
    assert len(scene.objects) == 2
    np.testing.assert_array_equal(api.simulate().positions(1)[:4], before)
    assert len(c.drawn(1)) == 2999
    bird.behavior.population.count = 4
    assert sorted(scene.objects.keys()) == ["Bird", "Bird.001", "Bird.002", "Bird.003"]
    assert len(api.populate(s.thing("Other"), 1001)) == 1001


def test_instances_with_no_behavior_stand_at_their_starts():
    api.populate(cube := s.cube(), 5, form="objects")
    wanted = {n: bpy.data.objects[f"Actor.{n:03d}"].location[:] for n in range(1, 5)}
    cube.behavior.population.form = "INSTANCES"
    np.testing.assert_equal(c.places(3), wanted)


def test_copies_that_hold_the_users_work_stay_objects(scene):
    bird = _flock(7, form="objects")
    keyed, carrier, target, moved = (scene.objects[f"Bird.{n:03d}"] for n in range(1, 5))
    action = s.key(keyed, "location", {1: (0, 0, 5), 9: (1, 0, 5)})
    s.thing("Hat").parent = carrier
    s.shadower(target)
    moved.location.z = 40
    wanted = c.motion()
    api.bake(form="instances")
    assert sorted(c.drawn(1)) == [4, 5, 6]
    assert c.places(1)[4][2] == pytest.approx(40)
    assert keyed.behavior.bake.own_action == action
    np.testing.assert_equal(c.motion(), wanted)
    assert not api.is_stale()
    s.assert_shows_simulation([bird, carrier, target])


def test_a_bake_plays_without_the_add_on(tmp_path):
    _text(WALKERS)
    live = {frame: c.drawn(frame) for frame in (1, 9.25, 20)}
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    script = """
bpy.ops.wm.open_mainfile(filepath=os.path.abspath('crowd.blend'))
result = []
for frame in (1, 9.25, 20):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    every = bpy.context.evaluated_depsgraph_get().object_instances
    result.append({x.persistent_id[0]: ([y[:] for y in x.matrix_world], x.object.name)
                   for x in every if x.is_instance})
"""
    found = s.in_new_process(script, tmp_path, with_add_on=False)
    for shown, wanted in zip(found, live.values(), strict=True):
        assert len(wanted) == 6
        c.assert_same({int(serial): x for serial, x in shown.items()}, wanted)


def test_characters_show_their_own_phases_and_clips(scene):
    scene.frame_end = 48
    layer = _text(WALKERS.replace("look_at((0, 0, 9))", ""), "objects")
    api.simulate()
    bodies = [scene.objects[f"Walker.{n:03d}"].children[0] for n in range(6)]
    wanted = {frame: [c.vertices(frame, [body]) for body in bodies] for frame in (12, 44)}
    layer.settings.form = "INSTANCES"
    for frame, shapes in wanted.items():
        for serial, shape in enumerate(shapes):
            assert np.linalg.norm(c.vertices(frame, [serial]) - shape, axis=1).mean() < 0.05
    assert len({pose for _, pose in c.drawn(12).values()}) > 2
    assert c.drawn(44)[0][1] not in {c.drawn(frame)[0][1] for frame in range(1, 13)}
    (bearing,) = prepared(scene).timeline.poses(12).bearings
    assert bearing.feet is None


def test_a_users_character_and_its_prop_are_instanced(scene):
    character = api.add_character("mannequin")
    character.attach(s.cube("Case", size=0.2), "Hand.L")
    api.add(character.object, s.text("forward()"))
    copy = api.populate(character.object, 3, form="objects")[1]
    wanted = c.vertices(20, copy.children_recursive)
    api.bake(form="instances")
    shown = c.vertices(20, [1])
    assert len(shown) == len(wanted)
    gaps = np.linalg.norm(shown[:, None] - wanted, axis=2)
    assert gaps.min(axis=0).max() < 0.12


def test_a_models_own_cycle_plays_on_its_instances(scene):
    layer = api.add_scene("flock", params={"count": 3, "most_rigged": 0}, form="objects")
    wanted = [c.vertices(frame, [scene.objects["Bird.002"]]) for frame in range(10, 17)]
    layer.settings.form = "INSTANCES"
    poses = set()
    for frame, shape in enumerate(wanted, start=10):
        assert np.abs(c.vertices(frame, [2]) - shape).max() < 0.15
        poses.add(c.drawn(frame)[2][1])
    assert len(poses) > 4


def test_a_models_strips_play_on_its_instances_however_long_the_shot_gets(scene):
    (part := s.cube("Part")).parent = cube = s.thing()
    s.key(part, "location", {1: (0, 0, 0), 41: (0, 0, 4)})
    s.push_down(part)
    api.add(cube, s.text("brake()"))
    api.populate(cube, 2, variation=0, form="instances")
    for scene.frame_end in (21, 41):
        first, last = (c.vertices(frame, [1])[:, 2].mean() for frame in (1, scene.frame_end))
        assert last - first == pytest.approx((scene.frame_end - 1) / 10, abs=1e-4)


@pytest.mark.parametrize("baked", [False, True])
def test_instances_are_born_change_size_and_end(baked):
    _text(SPARKS)
    run = api.simulate()
    if baked:
        api.bake()
    counts = []
    for frame in run.frames:
        shown, there = c.drawn(frame), np.flatnonzero(run.present(frame)[1:])
        assert sorted(shown) == there.tolist()
        sizes = [np.linalg.norm(shown[n][0][:3, :3], axis=0) for n in there]
        wanted = run.attribute("scale", frame)[1:][there]
        np.testing.assert_allclose(np.reshape(sizes, (-1, 3)), wanted, atol=1e-5)
        counts.append(len(shown))
    assert (counts[0], max(counts), counts[-1]) == (0, 3, 0)


def _picture(scene, folder, frame):
    """Seen from above: 8 m by 2 m round the origin, at 8 pixels a metre."""
    if scene.camera is None:
        scene.camera = s.thing("Camera", (0, 0, 9), bpy.data.cameras.new("Camera"))
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 8
        s.thing("Sun", data=bpy.data.lights.new("Sun", "SUN"))
    render, scene.cycles.samples, scene.cycles.use_denoising = scene.render, 16, False
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 64, 16
    scene.view_settings.view_transform = "Standard"
    render.film_transparent, render.filepath = True, str(folder / "still.png")
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(render.filepath)
    pixels = np.array(image.pixels).reshape(16, 64, 4)
    bpy.data.images.remove(image)
    return pixels


def _lone_instance(*lines):
    """A cube that starts at the origin, whose original is out of sight."""
    cube = s.cube(at=(0, 50, 0), size=0.5)
    api.add(cube, s.text(*lines))
    api.populate(cube, 2, variation=0)[1].location = (0, 0, 0)
    api.populate(cube, 2, form="instances")
    return cube


@pytest.mark.parametrize("baked", [False, True])
def test_motion_is_blurred_and_a_teleport_leaves_no_streak(scene, tmp_path, baked):
    _lone_instance("move((24, 0, 0))", "if position.x > 2.5:", "    teleport(position - (6, 0, 0))")
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.8
    if baked:
        api.bake()
    xs = [c.places(frame)[1][0] for frame in range(1, 8)]
    jump = int(np.argmin(np.diff(xs))) + 1
    assert xs[jump] < xs[jump - 1] - 3
    for frame in (jump, jump + 1):
        lit = np.flatnonzero(_picture(scene, tmp_path, frame)[..., 3].max(axis=0) > 0.02) / 8 - 4
        assert 1.1 < np.ptp(lit) < 1.7  # its own 0.5 m, and the 0.8 m that it goes
        assert lit.mean() == pytest.approx(xs[frame - 1], abs=0.15)


def test_a_material_that_reads_the_objects_colour_reads_each_instances(scene, tmp_path):
    cube = _lone_instance("color = (1, 0, 0) if time < 0.2 s else (0, 0, 1)")
    cube.data.materials.append(meshes.material("Plain"))
    api.bake()
    early, late = (_picture(scene, tmp_path, frame)[8, 32] for frame in (3, 12))
    assert early[0] > 3 * early[2]
    assert late[2] > 3 * late[0]
    assert cube.data.materials[0].name == "Behavior Plain"


def test_the_parts_of_an_instance_keep_their_own_colours(scene, tmp_path):
    cube = _lone_instance("brake()")
    part = s.cube("Part", (2, 0, 0), 0.5)
    part.parent, cube.color, part.color = cube, (1, 0, 0, 1), (0, 0, 1, 1)
    for each in (cube, part):
        each.data.materials.append(meshes.material("Plain"))
    bpy.context.view_layer.objects.active = cube
    bpy.ops.behavior.regenerate()
    api.populate(cube, 2, form="objects")[1].location = (0, 0, 0)
    api.bake(form="instances")
    red, blue = _picture(scene, tmp_path, 1)[8, [32, 48]]
    assert red[0] > 3 * red[2]
    assert blue[2] > 3 * blue[0]


def test_with_a_shutter_that_never_closes_a_teleport_is_hidden(scene):
    _lone_instance("move((24, 0, 0))", "if position.x > 3.5:", "    teleport(position - (9, 0, 0))")
    jump = int(np.argmin(np.diff([c.places(frame)[1][0] for frame in range(1, 9)]))) + 1
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    api.bake()
    assert [frame for frame in range(1, 9) if not c.drawn(frame)] == [jump, jump + 1]


def test_a_reopened_bake_is_fresh_and_makes_no_more_poses(tmp_path):
    character = api.add_character("mannequin").object
    api.add(character, "wander")
    api.populate(character, 3, form="instances")
    api.bake()
    wanted, before = c.drawn(17), c.census()
    scene = s.reopen(tmp_path / "crowd.blend")
    assert not api.is_stale()
    scene.behavior.show = "LIVE"
    c.assert_same(c.drawn(17), wanted)
    assert c.census() == before


def test_duplicates_of_a_crowd_and_its_original_leave_it_alone(scene):
    bird = _flock()
    api.bake()
    crowd, wanted = c.the_crowd(), c.drawn(9)
    s.select(bird, crowd)
    bpy.ops.object.duplicate()
    assert len(api.simulate().actors) == 7
    assert c.the_crowd() == crowd
    c.assert_same(c.drawn(9), wanted)
    api.clear()
    c.assert_same(c.drawn(9, scene.objects["Bird Crowd.001"]), wanted)


def test_a_linked_crowd_plays_as_it_was_saved_whatever_is_baked_beside_it(tmp_path):
    _text(WALKERS)
    api.bake()
    wanted = c.drawn(9)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "crowd.blend"), link=True) as (_, linked):
        linked.objects = ["Walker Crowd"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.context.scene.frame_end = 24
    _text(WALKERS.replace("populate 6", "populate 3"))
    assert api.bake() == 3
    assert not api.is_stale()
    api.clear()
    c.assert_same(c.drawn(9, linked.objects[0]), wanted)


def test_a_crowd_goes_with_its_deleted_original(scene):
    bpy.data.objects.remove(_flock())
    assert not api.simulate().actors
    assert not scene.objects.keys()


def test_what_an_objects_behavior_creates_can_be_instances(scene):
    api.add(gun := s.cube("Gun"), s.notes(SPARKS.replace("    populate 1 Gun\n", "")))
    wanted = c.motion()
    api.bake(form="instances")
    assert sorted(scene.objects.keys()) == ["Gun", "Gun Spark Crowd"]
    np.testing.assert_equal(c.motion(), wanted)
    assert gun.behavior.population.form == "INSTANCES"
    np.testing.assert_allclose(c.places(6)[0], wanted[1][5][0][1], atol=1e-5)


@pytest.mark.parametrize("points", [18, 30, 48])
def test_a_bake_split_into_chunks_plays_the_same(monkeypatch, scene, points):
    scene.behavior.use_range, scene.behavior.frame_start, scene.behavior.frame_end = True, -6, 17
    _flock()
    times = np.arange(-7, 19, 0.65).tolist()
    live = [c.drawn(time) for time in times]
    monkeypatch.setattr(reels, "MOST_POINTS", points)
    api.bake()
    chunks = c.the_crowd().behavior.crowd.baked.chunks
    assert len(chunks) > 3
    assert max(len(each.object.data.vertices) for each in chunks) <= points
    for time, wanted in zip(times, live, strict=True):
        c.assert_same(c.drawn(time), wanted, atol=2e-3)


def test_a_bake_goes_stale_is_set_aside_and_is_cleared_without_a_trace(scene):
    bird = _flock()
    first, before = c.drawn(20), c.census()
    api.bake()
    api.bake()
    assert not api.is_stale()
    scene.behavior.seed += 1
    assert api.is_stale()
    c.assert_same(c.drawn(20), first)
    scene.behavior.show = "LIVE"
    assert np.abs(c.places(20)[1] - first[1][0][:3, 3]).max() > 0.01
    scene.behavior.show, scene.behavior.seed = "BAKED", scene.behavior.seed - 1
    assert not api.is_stale()
    bird.data.vertices[0].co.x += 1
    assert api.is_stale()
    api.clear()
    assert scene.behavior.show == "LIVE"
    np.testing.assert_equal(c.places(20), {n: x[:3, 3] for n, (x, _) in first.items()})
    assert c.census() == before


@pytest.mark.parametrize(
    ("old", "new"), [("keys", "instances"), ("instances", "keys"), ("instances",) * 2]
)
def test_a_cancelled_bake_keeps_the_one_before(scene, monkeypatch, old, new):
    _flock()
    monkeypatch.setattr(reels, "MOST_POINTS", 30)
    api.bake(form=old)

    def shown():
        crowds = holders.crowds_in(scene)
        return s.keys_of(*scene.objects), [c.places(20, x) for x in crowds], c.census()

    before = shown()
    scene.behavior.seed += 1
    work = bake.bake(scene, bake.BakeOptions(form=new))
    while next(work) < 0.5:
        pass
    work.close()
    np.testing.assert_equal(shown(), before)
    assert api.bake(form=new) == 6
    assert len(scene.objects) == (6 if new == "keys" else 2)
    assert not api.is_stale()


def test_undo_takes_a_bake_off_and_redo_puts_it_back():
    _flock()
    wanted = c.drawn(15)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.behavior.bake()
    bpy.ops.ed.undo_push()
    for step, is_baked in ((bpy.ops.ed.undo, False), (bpy.ops.ed.redo, True)):
        step()
        assert holders.plays_bake(c.the_crowd()) == is_baked
        c.assert_same(c.drawn(15), wanted)


def test_recording_bakes_a_crowd_when_it_stops(scene):
    _text(WALKERS)
    wanted = c.drawn(9)
    record.start(scene, bake.BakeOptions())
    s.go_to(12)
    record.stop(scene)
    assert holders.covers(c.the_crowd(), range(1, 13))
    c.assert_same(c.drawn(9), wanted)


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("kind", ["around", "looks", "characters", "created"])
def test_a_promoted_actor_leaves_the_instances_and_nobody_moves(scene, kind, baked):
    _POPULATIONS[kind]("instances")
    wanted = c.motion()
    if baked:
        api.bake()
    before = c.drawn(12)
    name = next(x for x in wanted[0] if x.endswith(".002"))
    actor = api.promote(name)
    assert actor.name == name
    assert bool(s.curves(actor)) == baked
    c.assert_same(c.drawn(12), {n: x for n, x in before.items() if n != 2})
    np.testing.assert_allclose(s.matrices([actor], [12])[0, 0], before[2][0], atol=1e-4)
    np.testing.assert_equal(c.motion(), wanted)
    assert not api.is_stale()
    api.bake()
    assert s.curves(actor)
    bpy.data.batch_remove([actor, *actor.children_recursive])
    assert not api.is_stale()
    c.assert_same(c.drawn(12), before)


def test_a_promoted_character_has_the_keys_that_it_would_among_objects(scene):
    layer = _text(WALKERS, "objects")
    api.bake()
    wanted = s.keys_of(scene.objects["Walker.003"])
    api.bake(form="instances")
    assert layer.settings.form == "INSTANCES"
    assert "Walker.003" not in scene.objects
    assert s.keys_of(api.promote("Walker.003")) == wanted


def test_a_ray_picks_the_instance_that_it_hits_and_the_editors_follow_it(scene):
    _text(WALKERS.replace("after 0.5 s", "after random(0.1, 1.5)"))
    api.bake()
    graph, states = bpy.context.evaluated_depsgraph_get(), api.simulate().states(18)
    assert len(set(states)) == 2
    for serial, place in c.places(18).items():
        ray = picking.Ray(np.add(place, (0, 0, 9)), np.array([0.0, 0, -1]))
        assert picking.nearest(scene, graph, ray) == (c.the_crowd(), serial)
        crowd = api.pick(f"Walker.{serial:03d}")
        assert bpy.context.view_layer.objects.active == crowd
        assert session_of(scene).states_of(crowd, 18) == states[serial]
        box = picking.picked_box(crowd, 18)
        assert np.linalg.norm(box.mean(axis=0)[:2] - place[:2]) < 0.4
    assert picking.nearest(scene, graph, picking.Ray(np.array([90.0, 0, 9]), ray.direction)) is None


def test_an_export_makes_objects_for_a_moment(scene, tmp_path):
    _flock()
    api.bake()
    wanted, before = c.drawn(20), c.census()
    (warning,) = api.export(tmp_path / "flock.glb")
    assert "5 were exported as objects" in warning.message
    c.assert_same(c.drawn(20), wanted)
    assert holders.plays_bake(c.the_crowd())
    assert c.census() == before
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "flock.glb"))
    assert len(bpy.data.objects) == 6
    found = s.path_of(bpy.data.objects["Bird.004"], [20])[0]
    np.testing.assert_allclose(found, wanted[4][0][:3, 3], atol=1e-3)


def test_the_expected_size_is_near_the_real_one(scene):
    _flock(300)
    expected = api.bake_size()
    api.bake()
    (chunk,) = c.the_crowd().behavior.crowd.baked.chunks
    assert expected == pytest.approx(33 * len(chunk.object.data.vertices), rel=0.1)
    assert api.bake_size(form="keys") > 10 * expected


def test_bad_requests_get_one_message_and_change_nothing(scene, tmp_path):
    bird = _flock(6000)
    api.bake(frames=(1, 2))
    before = c.census()
    scene.behavior.seed += 1
    for request, words in [
        (lambda: api.promote("Bird.003"), "stale"),
        (lambda: api.promote("Brid.003"), "Bird.003"),
        (lambda: api.pick("Bird"), "an object already"),
        (lambda: api.bake(form="points"), "no form"),
        (lambda: api.populate(bird, 3, form="keys"), "no form"),
        (lambda: api.export(tmp_path / "all.fbx"), "cannot hold moving instances"),
        (lambda: setattr(scene, "frame_end", 9000) or api.bake(form="keys"), "as instances"),
    ]:
        with pytest.raises(BehaviorError, match=words):
            request()
        assert c.census() == before


def test_a_deleted_crowd_comes_back_and_a_removed_text_takes_it_along(scene):
    layer = _text(WALKERS)
    wanted = c.drawn(5)
    bpy.data.objects.remove(c.the_crowd())
    api.simulate()
    c.assert_same(c.drawn(5), wanted)
    api.bake()
    layer.remove()
    assert not scene.objects.keys()
