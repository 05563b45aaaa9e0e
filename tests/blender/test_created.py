"""Actors that are created and eliminated during a shot."""

import bpy
import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender import handlers
from behavior_addon.blender.actors.roster import call_roll
from behavior_addon.blender.session import session_of
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

GUN = """
param shots = 3
slot shell: object
actor Gun
actor Bullet
thread Firing for Gun:
    repeat shots times:
        wait 0.125 s
        create Bullet like shell
    loop:
        wait for cue fire
        create 2 Bullet
script Flying for Bullet:
    uniform(speed=12 m/s, duration=0.25 s, direction=(1, 0, 0))
    eliminate
"""
FOUNTAIN = """format 1
param drops = 2
actor Spring
actor Drop
populate 2 Spring, spacing 3
thread Spouting for Spring:
    loop:
        wait 0.25 s
        create drops Drop with color = rgb(0, random(0, 1), 1)
script Falling for Drop:
    launch(speed=2 m/s, angle=70 deg, turn=random(0, 360))
    eliminate
set:
    timing(seconds=1)
    look(Drop, "dart", size=0.2)
"""


def armed(name="Gun", at=(0, 0, 0), text=None, **values):
    gun, sight = s.cube(name, at), s.cube("Sight", (0, 0, 1), size=0.2)
    sight.parent = gun
    return gun, api.add(gun, text or s.notes(GUN), **values)


def made():
    """The created actors, once the scene is up to date."""
    s.go_to(bpy.context.scene.frame_current)
    return [x for members in call_roll(bpy.context.scene).created.values() for x in members]


def assert_shows_lives():
    """Each actor and its parts are seen exactly while it is present, and where it is."""
    motion, objects = api.simulate(), bpy.context.scene.objects
    actors = [objects[name] for name in motion.actors]
    for frame in (*motion.frames, 9, 1, 6):
        shown, present = s.matrices(actors, [frame])[0], motion.present(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        drawn = {each.object.name for each in graph.object_instances}
        for actor, is_there in zip(actors, present, strict=True):
            for obj in (actor, *actor.children):
                assert (obj.name in drawn, not obj.hide_render) == (is_there, is_there), frame
        wanted = motion.positions(frame)[present]
        np.testing.assert_allclose(shown[present, :3, 3], wanted, atol=1e-4)


def test_created_actors_copy_their_creator_and_show_only_while_they_live():
    gun, _ = armed()
    s.select(gun)
    bullets = made()
    assert [x.name for x in bullets] == [f"Gun Bullet.00{n}" for n in range(3)]
    assert all(x.data == gun.data and len(x.children) == 1 for x in bullets)
    assert_shows_lives()
    assert bpy.context.selected_objects == [gun]
    for _ in range(2):
        assert api.bake() == 4
        assert_shows_lives()
    assert made() == bullets
    assert len(bpy.data.actions) == 7
    api.clear()
    assert_shows_lives()


def test_an_eliminated_object_of_the_users_is_hidden_and_given_back():
    actor, part = s.cube(), s.cube("Part")
    part.parent = actor
    layer = api.add(actor, s.notes("\nscript Brief:\n    uniform(duration=0.25 s)\n    eliminate"))
    assert_shows_lives()
    api.bake()
    assert_shows_lives()
    s.go_to(20)
    layer.remove()
    api.clear()
    assert not any(x.hide_viewport or x.hide_render for x in (actor, part))


@pytest.mark.parametrize("where", ["apart", "hidden", "on the gun"])
def test_the_like_object_is_copied_at_its_size_and_never_changed(scene, where):
    shell, fin = s.cube("Shell", (9, 9, 9)), s.cube("Fin", (0, 0, 1))
    shell.scale, fin.parent = (0.5, 0.5, 0.5), shell
    gun, layer = armed(shell=shell)
    shell.parent = gun if where == "on the gun" else None
    for obj in (shell, fin):
        obj.hide_viewport = obj.hide_render = where == "hidden"
    before = s.transform(shell), shell.hide_viewport
    assert all(x.data == shell.data and x.children[0].data == fin.data for x in made())
    assert session_of(scene).setup.reading.shot.populations[1].size == pytest.approx([1] * 3)
    api.bake()
    assert_shows_lives()
    assert (s.transform(shell), shell.hide_viewport) == before
    assert not any(x.animation_data or x.is_property_set("behavior") for x in (shell, fin))
    shell.location.x = 3
    assert not api.is_stale()
    api.clear()
    shell.scale = 2, 2, 2
    assert [tuple(x.scale) for x in made()] == [(2, 2, 2)] * 3
    layer["shell"] = None
    assert [x.data for x in made()] == [gun.data] * 3


def test_copies_follow_new_parts_and_regenerate_brings_other_changes():
    gun, _ = armed()
    made()
    s.cube("Grip").parent = gun
    assert [len(x.children) for x in made()] == [2] * 3
    gun.pass_index = 7
    s.select(gun)
    bpy.ops.behavior.regenerate()
    assert [x.pass_index for x in made()] == [7] * 3


def test_a_like_slot_refuses_what_is_no_pattern():
    _, layer = armed()
    for target, message in ((made()[0], "itself created"), (s.collection("Box"), "one object")):
        layer["shell"] = target
        (problem,) = api.problems()
        assert "slot 'shell'" in problem.message
        assert message in problem.message


def test_what_a_created_actor_creates_looks_like_it():
    shell = s.cube("Shell")
    bursting = GUN.replace("    eliminate", "    create Shard\n    eliminate") + "actor Shard"
    armed(text=s.notes(bursting), shell=shell)
    assert [x.data for x in made()] == [shell.data] * 6


def test_each_owner_of_a_shared_text_creates_its_own():
    text = s.notes(GUN)
    guns = [armed(x, (0, y, 0), text, shots=y)[0] for x, y in (("Left", 1), ("Right", 2))]
    api.populate(guns[0], 3)
    assert sorted(x.data.name for x in made()) == ["Left"] * 3 + ["Right"] * 2
    assert_shows_lives()
    api.bake(objects=[guns[1]])
    assert {x.data.name for x in made() if x.animation_data} == {"Right"}
    api.clear(objects=[guns[1]])
    assert not bpy.data.actions.keys()


def test_the_objects_follow_edits_and_go_with_their_line_or_behavior(scene):
    _, layer = armed()
    text, first = layer.settings.text, made()[0]
    for shots in (5, 1):
        layer["shots"] = shots
        assert (len(made()), made()[0], len(scene.objects)) == (shots, first, 2 + 2 * shots)
    api.fire_cue("fire", 12)
    assert len(made()) == 3
    bpy.data.objects.remove(made()[1].children[0])
    bpy.data.objects.remove(made()[1])
    assert_shows_lives()
    lines = text.as_string().splitlines()
    text.from_string("\n".join(x for x in lines if "create 2" not in x).replace("create", "#"))
    assert (made(), len(scene.objects)) == ([], 2)
    text.from_string("\n".join(lines))
    assert len(made()) == 3
    layer.remove()
    assert (len(bpy.data.objects), bpy.data.collections.keys()) == (2, [])


def test_a_stale_bake_keeps_its_actors_until_it_is_replaced_or_cleared(scene):
    _, layer = armed()
    api.bake()
    keys = s.keys_of(*(bullets := made()))
    layer["shots"] = 1
    assert api.is_stale()
    assert s.keys_of(*made()) == keys
    scene.behavior.show = "LIVE"
    for frame in range(1, 25):
        s.go_to(frame)
        assert all(x.hide_render and x.children[0].hide_viewport for x in bullets[1:])
    api.bake()
    assert (len(scene.objects), len(bpy.data.actions), api.is_stale()) == (4, 3, False)
    layer.remove()
    assert len(made()) == 1
    api.clear()
    assert len(scene.objects) == 2


def test_a_duplicate_of_a_created_actor_is_the_users_own(scene):
    armed()
    s.go_to(7)
    s.select(made()[0])
    bpy.ops.object.duplicate()
    duplicate = bpy.context.object
    api.layers(scene.objects["Gun"])[0]["shots"] = 2
    assert duplicate not in made()
    api.layers(scene.objects["Gun"])[0].remove()
    s.go_to(1)
    assert (len(scene.objects), duplicate.hide_viewport) == (3, False)


@pytest.mark.parametrize("baked", [False, True], ids=["live", "baked"])
def test_they_survive_undo_and_reopening(tmp_path, baked):
    _, layer = armed(shell=s.cube("Shell"))
    s.go_to(7)
    if baked:
        api.bake()
    names = sorted(bpy.data.objects.keys())
    bpy.ops.ed.undo_push()
    layer["shots"] = 6
    assert len(api.simulate().actors) == 7
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert_shows_lives()
    s.reopen(tmp_path / "gun.blend")
    assert_shows_lives()
    assert (sorted(bpy.data.objects.keys()), api.is_stale()) == (names, False)


def test_a_scene_text_creates_the_same_as_outside_blender(scene):
    layer = api.add_scene(behavior.parse(FOUNTAIN))
    inside, outside = api.simulate(), behavior.simulate(behavior.parse(FOUNTAIN), frames=(1, 24))
    assert (inside.actors, inside.events()) == (outside.actors, outside.events())
    for frame in inside.frames:
        np.testing.assert_array_equal(inside.positions(frame), outside.positions(frame))
    assert_shows_lives()
    s.go_to(10)
    drop = scene.objects["Drop.000"]
    assert max(drop.dimensions) == pytest.approx(0.2, abs=0.01)
    assert drop.color[:3] == pytest.approx(outside.attribute("color", 10)[2])
    layer["drops"] = 1
    assert len(made()) == 6
    api.bake()
    assert_shows_lives()
    layer.remove()
    assert not any(map(len, (bpy.data.objects, bpy.data.collections, bpy.data.actions)))


def test_the_census_is_not_repeated_for_the_same_shot(scene, monkeypatch):
    gun, layer = armed()
    s.go_to(24)
    ticks = s.ticks_counted(monkeypatch)
    gun.name = "Cannon"
    s.cube("Bystander")
    scene.timeline_markers.new("Shot 2", frame=3)
    layer.settings.text.from_string(f"format 1\n# A comment.{GUN}")
    api.bake()
    assert (api.is_stale(), ticks) == (False, [])


def test_runaway_creation_gives_one_message_and_makes_no_objects(scene):
    text = s.notes("""
        actor Cell
        thread Splitting:
            loop:
                create 40 Cell
                wait for tick
    """)
    api.add(s.cube("Egg"), text)
    s.go_to(10)
    (problem,) = api.problems()
    assert (problem.origin.line, "runaway creation" in problem.message) == (5, True)
    with pytest.raises(BehaviorError, match="runaway"):
        api.bake()
    assert (len(bpy.data.objects), len(bpy.data.collections)) == (1, 0)


def test_absent_frames_get_no_keys_and_record_gives_the_same(scene):
    armed()
    scene.frame_end, scene.render.use_motion_blur = 60, True
    bpy.ops.behavior.record()
    for frame in range(1, 61):
        s.go_to(frame)
    played = s.matrices(made()[:1], [7])
    bpy.ops.behavior.record()
    recorded = s.keys_of(*made())
    assert max(map(len, recorded.values())) < 14
    np.testing.assert_array_equal(s.matrices(made()[:1], [7]), played)
    api.bake()
    assert recorded == s.keys_of(*made())


@pytest.mark.parametrize("recording", [False, True], ids=["playing", "recording"])
def test_a_cue_in_playback_creates_at_once_and_is_counted_later(scene, monkeypatch, recording):
    armed(shots=0)
    scene.frame_end, session = 100, session_of(scene)
    s.go_to(1)
    if recording:
        bpy.ops.behavior.record()
    ticks = s.ticks_counted(monkeypatch)
    with monkeypatch.context() as playback:
        playback.setattr(handlers, "_is_hurried", lambda **_: True)
        for frame in range(2, 19):
            s.go_to(frame)
            if frame in (5, 15):
                api.fire_cue("fire")
            if frame in (8, 18):
                shown = [x for x in made() if not x.hide_viewport]
                assert [round(x.location.x, 4) for x in shown] == [1, 1]
    assert len(ticks) < 30
    assert session.is_rough
    if recording:
        bpy.ops.behavior.record()
    assert (len(made()), len(api.simulate().actors), api.is_stale()) == (4, 5, False)


def test_they_render_alike_live_and_baked_without_the_add_on(scene, tmp_path):
    armed(shots=1)
    scene.camera = s.thing("Camera", at=(0, 0, 12), data=bpy.data.cameras.new("Camera"))
    render = scene.render
    render.engine, render.use_motion_blur, render.film_transparent = "CYCLES", True, True
    render.resolution_x = render.resolution_y = 24
    scene.frame_end, scene.cycles.samples, scene.cycles.use_denoising = 13, 4, False
    render.filepath = f"{tmp_path}/live/##"
    bpy.ops.render.render(animation=True)
    api.bake()
    render.filepath = f"{tmp_path}/baked/##"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = "bpy.ops.wm.open_mainfile(filepath=os.path.abspath('shot.blend'))"
    s.in_new_process(
        f"{script}\nbpy.ops.render.render(animation=True)", tmp_path, with_add_on=False
    )
    live, baked = (
        np.array([bpy.data.images.load(str(x)).pixels[:] for x in sorted(folder.iterdir())])[
            :, 3::4
        ]
        for folder in (tmp_path / "live", tmp_path / "baked")
    )
    np.testing.assert_allclose(live, baked, atol=0.01)
    cover = baked.sum(axis=1)
    assert cover[8] > 1.7 * cover[0]
    assert cover[12] == pytest.approx(cover[0], rel=0.05)
