"""What an animator does in a window. Each public function is a test, and starts in a new file."""

import os
from pathlib import Path

import bpy
import leftovers
import numpy as np
import shots
import user
from numpy.testing import assert_allclose, assert_raises_regex

_OUT = Path(os.environ["SCENARIO_OUT"])


def _is_showing(frame):
    """Whether the actors stand where the engine puts them on this frame."""
    setup = user.session().setup
    wanted = setup.timeline.poses(frame).position
    return np.allclose(user.positions(setup.reading.objects), wanted, rtol=1e-5, atol=1e-3)


def _keys(obj):
    stored = obj.behavior.bake
    curves = user.module("versions").curves_of(stored.action, stored.slot)
    return [[tuple(key.co) for key in curve.keyframe_points] for curve in curves]


def _start_bake():
    yield from user.point_at()
    assert (yield from user.button("bake")) == {"RUNNING_MODAL"}
    yield from user.press("RET")


def _bake():
    yield from _start_bake()
    yield from user.until(lambda: not user.session().baking)
    yield from user.settled()


def _undo(*, redo=False):
    yield from user.point_at()
    yield from user.press("Z", ctrl=True, shift=redo)
    yield from user.settled()


def _slow_down():
    """So many ticks that work is certain to be under way when the next key arrives."""
    yield from user.edit(bpy.context.scene.behavior, "tick_rate", 10_000)


def foxes_chase_a_ball():
    scene = bpy.context.scene
    fox, ball, pillars, length = shots.fox_and_set()
    yield from user.look_from((3 * length, 0, length), (0, 0, 0.3 * length))
    yield from user.click_on((0, 0, 0.3 * length))
    assert fox.select_get()
    yield from user.button("add", preset="chase")
    own = fox.parent.behavior
    yield from user.edit(own.population, "count", 50)
    assert list(bpy.context.view_layer.objects.selected) == [fox]
    slots = own.layers[0].slots
    yield from user.edit(slots["target"], "object", ball)
    yield from user.edit(slots["obstacles"], "use_collection", True)
    yield from user.edit(slots["obstacles"], "collection", pillars)
    yield from user.settled()
    assert not user.session().problems
    yield from user.play_to(10)
    live = {scene.frame_current: user.positions(shots.actors())}
    for frame in (120, 40):
        yield from user.scrub(frame)
        yield from user.settled()
        live[frame] = user.positions(shots.actors())
    yield from _bake()
    for frame, wanted in live.items():
        scene.frame_set(frame)
        assert_allclose(user.positions(shots.actors()), wanted, atol=1e-4 * length)
    bpy.ops.wm.save_as_mainfile(filepath=str(_OUT / "foxes.blend"))


def every_panel_and_menu_draws():
    assert "Select an object" in (yield from user.read("PT_object"))
    assert "collection first" in (yield from user.read("MT_populate"))
    words = yield from user.read("MT_add")
    assert all(each in words for each in ("Follow Path", "New Thread", "New Script"))
    cube = yield from shots.wanderers(3)
    assert "Speed (m/s)" in (yield from user.read("PT_object"))
    for panel, word in {"starts": "Spacing", "body": "Ground", "simulation": "Tick Rate"}.items():
        assert word in (yield from user.read(f"PT_{panel}"))
    user.select(shots.actors()[1])
    cube.constraints.new("LIMIT_LOCATION")
    yield from user.settled()
    words = yield from user.read("PT_object")
    assert "Copy of Cube" in words
    assert "overrides the behavior's motion" in words


def a_scene_preset_plays_and_can_be_removed():
    yield from user.button("add_scene", preset="flock")
    assert user.region().data.view_perspective == "CAMERA"
    yield from user.play_to(3)
    yield from user.settled()
    assert _is_showing(bpy.context.scene.frame_current)
    user.select(shots.actors()[0])
    assert "under Scene" in (yield from user.read("PT_object"))
    assert "Count" in (yield from user.read("PT_scene"))
    yield from user.button("remove", on_scene=True)
    yield from user.settled()
    assert not shots.actors()


def parameters_have_tooltips_and_take_keys():
    cube = yield from shots.wanderers(1)
    params = cube.behavior.layers[0].params
    assert all(params.id_properties_ui(name).as_dict()["description"] for name, _ in params.items())
    for frame, speed in ((1, 2.0), (20, 0.0)):
        params["speed"] = speed
        params.keyframe_insert('["speed"]', frame=frame)
    places = []
    for frame in (80, 100):
        yield from user.scrub(frame)
        yield from user.settled()
        places.append(user.positions([cube]))
    assert np.linalg.norm(places[0]) > 0.1
    assert_allclose(*places, atol=1e-3)


def a_far_jump_shows_progress_and_can_be_stopped():
    yield from shots.wanderers(3)
    yield from _slow_down()
    yield from user.scrub(240)
    yield from user.until(lambda: user.session().progress)
    yield from user.button("cancel")
    timeline = user.session().setup.timeline
    cached = timeline.cached_frames
    assert "Stopped" in (yield from user.read("PT_object"))
    assert timeline.cached_frames == cached
    assert 240 not in cached
    yield from user.edit(bpy.context.scene.behavior, "tick_rate", 0)
    yield from user.settled()
    assert _is_showing(240)


def typing_takes_effect_and_an_error_leads_to_its_line():
    cube = yield from shots.wanderers(1)
    user.api().layers(cube)[0].to_text()
    yield from user.scrub(20)
    yield from user.button("edit")
    text = cube.behavior.layers[0].text
    assert user.area("TEXT_EDITOR").spaces.active.text == text
    yield from user.point_at("TEXT_EDITOR")
    yield from user.press("END", ctrl=True)
    line = text.current_line_index + 1
    yield from user.write("    seek(vecter(0, 0, 0))")
    yield from user.until(lambda: user.session().problems)
    assert f"Go to Line {line}" in (yield from user.read("PT_object"))
    text.cursor_set(0)
    yield from user.button("edit", text=text.name, line=line)
    assert text.current_line_index == line - 1
    yield from user.point_at("TEXT_EDITOR")
    yield from user.press("END", shift=True)
    yield from user.write("    seek((90, 0, 0), weight=99)")
    yield from user.until(lambda: not user.session().problems)
    yield from user.settled()
    x, y, _ = user.positions([cube])[0]
    assert x > abs(y)


def dragging_on_the_first_frame_changes_the_start():
    cube = yield from shots.wanderers(1)
    yield from user.point_at()
    yield from user.press("G", "X")
    yield from user.rest(0.3)
    yield from user.press("FIVE", unicode="5")
    yield from user.rest(0.3)
    yield from user.press("RET")
    for frame in (30, 1):
        yield from user.scrub(frame)
        yield from user.settled()
    assert_allclose(cube.location, (5, 0, 0), atol=1e-5)
    yield from user.point_at()
    yield from user.press("G", "Y")
    yield from user.press("FIVE", unicode="5")
    yield from user.rest(0.3)
    yield from user.press("ESC")
    for frame in (30, 1):
        yield from user.scrub(frame)
        yield from user.settled()
    assert_allclose(cube.location, (5, 0, 0), atol=1e-5)


def escape_cancels_a_bake_and_keeps_the_earlier_one():
    bpy.context.scene.frame_end = 100
    cube = yield from shots.wanderers(3)
    yield from _bake()
    keys, actions = _keys(cube), bpy.data.actions.keys()
    yield from _slow_down()
    yield from _start_bake()
    assert user.session().baking
    yield from user.press("ESC")
    yield from user.settled()
    assert not user.session().baking
    assert (_keys(cube), bpy.data.actions.keys()) == (keys, actions)
    assert "stale" in (yield from user.read("PT_object"))


def live_baked_and_clear_show_the_right_take():
    scene = bpy.context.scene
    scene.frame_end = 40
    yield from shots.wanderers(3)
    yield from user.scrub(30)
    yield from _bake()
    baked = user.positions(shots.actors())
    yield from user.button("new_seed")
    yield from user.button("regenerate")
    yield from user.edit(scene.behavior, "show", "LIVE")
    yield from user.settled()
    assert _is_showing(30)
    assert not np.allclose(user.positions(shots.actors()), baked)
    yield from user.edit(scene.behavior, "show", "BAKED")
    yield from user.settled()
    assert_allclose(user.positions(shots.actors())[0], baked[0], atol=1e-5)
    yield from user.button("clear")
    yield from user.settled()
    assert not bpy.data.actions
    assert _is_showing(30)


def scattering_again_leaves_the_showing_frame_in_place():
    bpy.context.scene.frame_end = 40
    plan = (yield from shots.wanderers(3)).behavior.population
    yield from user.scrub(30)
    yield from user.edit(plan, "placement", "ON")
    yield from user.settled()
    assert _is_showing(30)
    yield from _bake()
    baked = user.positions(shots.actors())
    yield from user.edit(plan, "seed", 7)
    yield from user.settled()
    assert_allclose(user.positions(shots.actors()), baked, atol=1e-5)


def record_keys_the_frames_that_play():
    scene = bpy.context.scene
    cube = yield from shots.wanderers(3)
    yield from user.button("record")
    yield from user.until(lambda: scene.frame_current >= 8)
    assert "Stop" in (yield from user.read("PT_bake"))
    yield from user.button("record")
    assert not user.window().screen.is_animation_playing
    yield from user.settled()
    assert max(frame for frame, _ in _keys(cube)[0]) == scene.frame_current
    assert _is_showing(scene.frame_current)
    assert not user.session().stale


def the_sidebar_shows_a_machines_cues_and_state():
    bpy.ops.mesh.primitive_cube_add()
    yield from user.button("new", kind="MACHINE")
    yield from user.scrub(20)
    yield from user.settled()
    assert (yield from user.read("PT_cues")) == "home go"
    words = yield from user.read("PT_object")
    assert "State: Roaming" in words
    assert "Day machine" in words
    yield from user.button("cue", name="home")
    yield from user.scrub(200)
    yield from user.settled()
    assert "State: Home" in (yield from user.read("PT_object"))


def a_cue_button_fires_during_playback():
    scene = bpy.context.scene
    scene.frame_end = 500
    gun = yield from shots.gun()
    assert (yield from user.read("PT_cues")) == "fire reload"
    words = yield from user.read("PT_object")
    assert "Current script: Waiting" in words
    assert "Flying script" in words
    flying = {}

    def note(*_):
        flying[scene.frame_current] = sum(not x.hide_viewport for x in shots.actors() if x != gun)

    bpy.app.handlers.frame_change_post.append(note)
    yield from user.point_at()
    yield from user.press("SPACE")
    yield from user.until(lambda: scene.frame_current >= 10)
    yield from user.sidebar_click(down=50)
    (marker,) = scene.timeline_markers
    yield from user.until(lambda: scene.frame_current >= marker.frame + 20)
    assert user.window().screen.is_animation_playing
    bpy.app.handlers.frame_change_post.remove(note)
    assert user.session().is_rough  # so it did not wait for a census
    assert (flying[marker.frame], flying[marker.frame + 20]) == (0, 3)
    yield from user.point_at()
    yield from user.press("SPACE")
    yield from user.until(lambda: len(shots.actors()) == 4)
    yield from user.settled()
    assert _is_showing(scene.frame_current)
    assert "Current script: Cooling" in (yield from user.read("PT_object"))
    marker.name = "unknown"
    yield from user.until(lambda: shots.actors() == [gun])
    marker.name = "fire"
    yield from user.until(lambda: len(shots.actors()) == 4)
    yield from _undo()
    assert (len(bpy.context.scene.timeline_markers), len(bpy.data.objects)) == (0, 1)
    yield from _undo(redo=True)
    yield from user.until(lambda: len(shots.actors()) == 4)


def undo_and_redo_follow_edits_deletions_and_bakes():
    bpy.context.scene.frame_end = 40
    cube = yield from shots.wanderers(4)
    yield from user.scrub(20)
    yield from user.settled()
    before = user.positions(shots.actors())
    yield from user.edit(cube.behavior.population, "count", 6)
    yield from _undo()
    assert len(shots.actors()) == 4
    yield from _undo(redo=True)
    assert len(shots.actors()) == 6
    yield from _undo()
    for doomed in (0, 2):
        user.select(shots.actors()[doomed])
        yield from user.press("X", "RET")
        yield from user.settled()
        assert len(bpy.context.scene.objects) == 3
        yield from _undo()
        bpy.context.scene.frame_set(20)
        assert_allclose(user.positions(shots.actors()), before, atol=1e-5)
    yield from _bake()
    yield from _undo()
    assert not bpy.data.actions
    assert _is_showing(bpy.context.scene.frame_current)


def a_reopened_file_shows_the_same_and_then_rests():
    yield from shots.wanderers(3)
    yield from user.scrub(30)
    yield from user.settled()
    before, path = user.positions(shots.actors()), str(_OUT / "live.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    yield from user.new_file()
    assert user.session().setup is None
    with user.within():
        bpy.ops.wm.open_mainfile(filepath=path)
    yield from user.settled()
    assert_allclose(user.positions(shots.actors()), before, atol=1e-5)
    yield from user.rest(0.8)
    stirs = []

    def stir(*_):
        stirs.append(True)

    bpy.app.handlers.depsgraph_update_post.append(stir)
    handle = bpy.types.SpaceView3D.draw_handler_add(stir, (), "UI", "POST_PIXEL")
    yield from user.rest(0.8)
    bpy.types.SpaceView3D.draw_handler_remove(handle, "UI")
    bpy.app.handlers.depsgraph_update_post.remove(stir)
    assert not stirs
    assert not bpy.data.is_dirty


def _render(name, start):
    """Render frame 60 from above, once `start` has begun it, and return what covers each pixel."""
    scene = bpy.context.scene
    scene.render.filepath = str(_OUT / name)
    path = Path(scene.render.frame_path(frame=60))
    yield from start()
    yield from user.until(path.exists)
    yield from user.until(lambda: not user.module("handlers")._is_rendering())
    yield from user.settled()
    return np.array(bpy.data.images.load(str(path)).pixels)[3::4] > 0.5


def a_live_shot_renders_as_its_bake_does():
    scene = bpy.context.scene
    yield from shots.wanderers(5)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location.z = 30
    scene.collection.objects.link(scene.camera)
    scene.render.engine, scene.render.film_transparent = "BLENDER_WORKBENCH", True
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.display.render_aa = "OFF"
    bpy.context.preferences.view.render_display_type = "NONE"
    scene.behavior.use_range, scene.behavior.frame_end = True, 60
    scene.frame_start = scene.frame_end = 60

    def movie():
        yield from user.point_at()
        yield from user.press("F12", ctrl=True)

    def still():
        scene.frame_set(60)
        done = []
        bpy.app.handlers.render_complete.append(lambda *_: done.append(True))
        yield from user.press("F12")
        yield from user.until(lambda: done and not bpy.app.is_job_running("RENDER"))
        bpy.data.images["Render Result"].save_render(scene.render.frame_path(frame=60))

    def viewport():
        scene.frame_set(1)
        yield from user.button("new_seed")
        yield from user.settled()
        scene.behavior.seed -= 1  # so that nothing is cached
        with user.within():
            bpy.ops.render.opengl("INVOKE_DEFAULT", animation=True, view_context=False)

    live = []
    for start in (movie, still, viewport):
        live.append((yield from _render(start.__name__, start)))
    yield from _bake()
    baked = yield from _render("baked", movie)
    assert baked.any()
    assert [int((each != baked).sum()) for each in live] == [0, 0, 0]


def a_failed_scatter_gives_one_message_and_changes_nothing():
    plate = shots.primitive("plane", "Plate")
    plan = (yield from shots.wanderers(5)).behavior.population
    yield from user.edit(plan, "place", plate)
    yield from user.edit(plan, "placement", "ON")
    yield from user.settled()
    before = user.positions(shots.actors())
    yield from user.edit(plan, "spacing", 50)
    yield from user.settled()
    assert len(user.session().problems) == 1
    assert "There is no room" in (yield from user.read("PT_population"))
    assert_allclose(user.positions(shots.actors()), before)
    yield from _undo()
    assert not user.session().problems


def disabling_twenty_times_leaves_nothing_behind():
    yield from shots.wanderers(3)
    yield from user.scrub(20)

    def use():
        yield from user.settled()
        assert _is_showing(20)

    working = leftovers.census()
    assert working["timers"]
    assert working["keys"]
    yield from leftovers.cycles(use)


def undo_and_redo_during_playback_keep_it_playing():
    cube = yield from shots.wanderers(4)
    yield from user.edit(cube.behavior.population, "count", 7)
    yield from user.edit(bpy.context.scene.behavior, "seed", 5)
    yield from user.point_at()
    yield from user.press("SPACE")
    for redo, count in ((False, 7), (False, 4), (True, 7), (True, 7), (False, 7), (False, 4)):
        yield from user.press("Z", ctrl=True, shift=redo)
        assert len(shots.actors()) == count
        for _ in range(2):
            frame = bpy.context.scene.frame_current
            yield from user.until(lambda at=frame: bpy.context.scene.frame_current != at)
        yield from user.until(lambda: user.session().shown == bpy.context.scene.frame_current)
        assert _is_showing(bpy.context.scene.frame_current)
    yield from user.press("SPACE")
    assert not user.window().screen.is_animation_playing
    assert not user.session().problems


def each_scene_plays_its_own_shot_when_the_window_switches():
    yield from shots.wanderers(3)
    first = bpy.context.scene
    with user.within():
        bpy.ops.scene.new(type="FULL_COPY")
    second = user.window().scene
    yield from user.edit(second.behavior, "seed", 9)
    seen = []
    for scene in (second, first, second):
        user.window().scene = scene
        yield from user.turns()
        yield from user.scrub(30)
        yield from user.settled()
        assert _is_showing(30)
        seen.append(user.positions(user.session().setup.reading.objects))
    assert_allclose(seen[0], seen[2])
    assert seen[0].shape == seen[1].shape == (3, 3)
    assert not np.allclose(seen[0], seen[1])


def add_relation_says_what_it_will_do_and_shows_the_status():
    ball = shots.primitive("uv_sphere", "Ball", location=(9, 0, 0))
    cube = shots.primitive("cube", "Cube", size=1)
    assert "Every actor fears Cube" in (yield from user.read("MT_relation"))
    user.select(ball, cube)
    assert "Cube seeks Ball" in (yield from user.read("MT_relation"))
    yield from user.button("add_relation", relation="seeks")
    yield from user.play_to(30)
    yield from user.settled()
    assert user.positions([cube])[0, 0] > 0.3
    words = yield from user.read("PT_object")
    assert "Seek active" in words
    assert "Exclusive" in words
    yield from _undo()
    assert not shots.actors()


def a_character_is_imported_given_a_prop_and_exported():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    for frame, rig.pose.bones[0].location.x in ((1, 0), (9, 1)):
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_end = 12
    shots.primitive("cube", "Stray", size=0.3)
    yield from user.button("add", preset="wander")
    cone = shots.primitive("cone", "Cone", location=(2, 0, 0))
    bpy.ops.ed.undo_push()
    user.select(rig, cone)
    yield from user.point_at()
    assert (yield from user.button("attach_prop", bone="Bone")) == {"RUNNING_MODAL"}
    yield from user.press("RET", "RET")  # the list of bones, and the one that is lit
    yield from user.point_at("DOPESHEET_EDITOR")
    yield from user.press("RET")
    yield from user.until(lambda: cone.parent_bone == "Bone")
    yield from _undo()
    assert bpy.data.objects["Cone"].parent is None

    windows, path = bpy.context.window_manager.windows, _OUT / "shot.fbx"
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    asked = yield from user.button("export", filepath=str(_OUT / "shot"), file_format="FBX")
    assert asked == {"RUNNING_MODAL"}
    yield from user.until(lambda: any(x.type == "FILE_BROWSER" for x in windows[0].screen.areas))
    yield from user.point_at("FILE_BROWSER")
    yield from user.press("RET")
    yield from user.until(path.exists)
    yield from user.settled()
    assert not bpy.data.objects["Stray"].animation_data
    yield from user.scrub(7)
    assert _is_showing(7)

    with user.within():
        user.api().export(path.with_suffix(".glb"))
        if not bpy.app.build_options.alembic:
            alembic = path.with_suffix(".abc")
            assert_raises_regex(Exception, "built without", user.api().export, alembic)
    rig = bpy.data.objects["Armature"]
    user.select(rig)
    with user.within(part="UI"):
        bpy.ops.object.mode_set(mode="POSE")
        for file in (path, path.with_suffix(".glb")):
            assert len(user.module("characters.clip_files").clips_from_file(rig, file)) == 1
            importing = user.module("characters.importing")
            assert len(importing.import_character(file, bpy.context.scene.collection).objects) == 3
        assert (bpy.context.mode, bpy.context.selected_objects) == ("POSE", [rig])
    yield from user.settled()
