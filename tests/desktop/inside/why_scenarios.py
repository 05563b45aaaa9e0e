"""The inspector and the overlays. Each public function is a test, and starts in a new file."""

import os
import subprocess
from pathlib import Path

import bpy
import numpy as np
import user

_OUT = Path(os.environ["SCENARIO_OUT"])
_SHOT = """format 1
actor Sheep:
    planar = true
    max_speed = 2

populate 14 Sheep inside Pen, spacing 1.5

machine Day for Sheep:
    state Grazing:
        wander()
        separate(radius=2, angle=200 deg)
        cohere(radius=4.5, angle=200 deg)
        align(radius=4.5, angle=200 deg)
        go to Resting after random(0.5, 2)
    state Resting:
        brake()
        separate(radius=4.5, angle=200 deg)
        cohere(radius=4.5, angle=200 deg)
        go to Grazing after 0.6 s

relation Wary from Wolf to Sheep:
    when distance(source) < 7
    flee(source)

thread Apart for Sheep:
    wait 0.5 s
    block cohere for ever

set:
    Pen = box(size=(12, 9, 0.1), visible=false)
    Wolf = sphere(at=(-5, 2, 0.5))
    look(Sheep, "dart", size=0.6)
"""


def _flock(form="objects", frame=40):
    scene = bpy.context.scene
    scene.frame_end = 60
    (path := _OUT / "sheep.behavior").write_text(_SHOT)
    user.api().add_scene(path, form=form)
    scene.frame_set(frame)
    motion = user.api().simulate()
    name = motion.actors[[("Wary" in x) for x in motion.states(frame)].index(True)]
    user.select(user.api().pick(name) if form == "instances" else scene.objects[name])
    user.area().spaces.active.overlay.show_cursor = False
    yield from user.look_from((3, -11, 16), (3, 0, 0))
    yield from user.settled()
    yield from user.open_tab()
    return name


def _pixels(name, editor):
    part = user.region(editor)
    top = user.window().height - part.y - part.height
    yield from user.rest(0.3)
    yield from user.screenshot(path := _OUT / f"why_{name}.png")
    crop = f"{part.width * 2 // 3}x{part.height}+{part.x}+{top}"
    raw = subprocess.check_output(["convert", path, "-crop", crop, "-depth", "8", "gray:-"])
    return np.frombuffer(raw, np.uint8).astype(int)


def _inspector():
    return user.module("inspecting.asking").inspector_of(bpy.context.scene)


def _answered(frame):
    row = user.module("inspecting.asking").active_row(bpy.context)
    yield from user.until(lambda: _inspector() and _inspector().answer(row, frame))
    yield from user.turns()


def every_overlay_draws_while_it_is_on_and_none_outlives_the_addon():
    yield from _flock()
    bpy.context.window_manager.behavior_overlays.lanes = True
    assert "dragged taller" in (yield from user.read("PT_overlays"))
    bpy.context.window_manager.behavior_overlays.lanes = False
    yield from user.raise_timeline(70)
    for frame in (60, 40):  # so that the bar of cached frames stays as it is
        bpy.context.scene.frame_set(frame)
    with user.within("DOPESHEET_EDITOR"):
        bpy.ops.action.view_all()
    shown, editors = bpy.context.window_manager.behavior_overlays, ("VIEW_3D", "DOPESHEET_EDITOR")
    plain = {}
    for editor in editors:
        plain[editor] = yield from _pixels("plain", editor)

    def changed(name, editor):
        return (np.abs((yield from _pixels(name, editor)) - plain[editor]) > 25).sum()

    names = list(user.module("inspecting.toggles").OVERLAYS)
    for name in names:
        setattr(shown, name, True)
        assert (yield from changed(name, editors[name == "lanes"])) > 100, name
        setattr(shown, name, False)
    assert (yield from changed("off", editors[0])) < 20
    for name in names:
        setattr(shown, name, True)
    yield from _pixels("all", editors[0])
    yield from user.play_to(45)
    for name in names:
        setattr(shown, name, False)

    addon, modules = bpy.context.window_manager.behavior_api, user.module("inspecting.toggles")
    calls, of, asking = [], modules.of, user.module("inspecting.asking")
    modules.of = lambda context: calls.append(True) or of(context)  # both callbacks begin so
    asking.redraw(asking.VIEW, asking.TIMELINE)
    yield from user.until(lambda: len(calls) > 1)
    addon.unregister()
    calls.clear()
    asking.redraw(asking.VIEW, asking.TIMELINE)
    yield from user.rest(0.3)
    modules.of, late = of, len(calls)
    addon.register()
    assert not late
    yield from user.raise_timeline(-70)


def the_inspector_follows_a_picked_instance_and_rests_in_playback():
    with user.panels_alone("PT_why"):
        name = yield from _flock("instances")
        yield from _answered(40)
        words = yield from user.read("PT_why")
        assert f"{name} on frame 40" in words
        assert "blocked by thread Apart, since frame 13" in words
        yield from user.screenshot(_OUT / "why_inspector.png")

        module, frames = user.module("inspecting.inspector"), []
        explain = module.explain
        module.explain = lambda *given: frames.append(given[-1]) or explain(*given)
        yield from user.play_to(48)
        yield from _answered(bpy.context.scene.frame_current)
        module.explain = explain
        assert frames == [bpy.context.scene.frame_current]


def a_baked_actor_is_explained_without_changing_the_file_and_a_line_leads_to_its_text():
    with user.panels_alone("PT_why"):
        yield from _flock()
        user.api().bake()
        with user.within():
            bpy.ops.wm.save_as_mainfile(filepath=(path := str(_OUT / "why.blend")))
            bpy.ops.wm.open_mainfile(filepath=path)
        yield from user.turns()
        yield from user.open_tab()
        yield from _answered(40)
        assert "blocked by thread Apart" in (yield from user.read("PT_why"))
        assert not bpy.data.is_dirty

        yield from user.sidebar_click(down=70, across=0.84)
        yield from user.screenshot(_OUT / "why_jump.png")
        text = user.area("TEXT_EDITOR").spaces.active.text
        assert text.current_line.body.strip().startswith("align(")


def a_line_leads_to_its_node():
    with user.panels_alone("PT_why"):
        yield from _flock()
        user.api().layers(bpy.context.scene)[0].to_nodes()
        yield from user.settled()
        yield from _answered(40)
        yield from user.sidebar_click(down=70, across=0.84)
        yield from user.rest(0.5)
        yield from user.screenshot(_OUT / "why_node.png")
        assert user.area("NODE_EDITOR").spaces.active.edit_tree.nodes.active.bl_label == "Align"


def overlays_on_a_baked_file_fill_the_lanes_and_change_nothing():
    with user.panels_alone("PT_overlays"):
        yield from _flock()
        user.api().bake()
        with user.within():
            bpy.ops.wm.save_as_mainfile(filepath=(path := str(_OUT / "why.blend")))
            bpy.ops.wm.open_mainfile(filepath=path)
        yield from user.turns()
        yield from user.open_tab()
        yield from user.settled()
        assert user.session().setup.timeline.ticks_run == 0
        yield from user.raise_timeline(70)
        plain = yield from _pixels("baked_plain", "VIEW_3D")
        for down in (46, 66, 86, 106):
            for across in (0.25, 0.65):
                yield from user.sidebar_click(down, across)
        shown = bpy.context.window_manager.behavior_overlays
        assert all(getattr(shown, x) for x in user.module("inspecting.toggles").OVERLAYS)
        yield from user.until(lambda: _inspector().has_looked_ahead)
        assert _inspector().timeline.cached_frames == list(range(1, 61))
        assert (np.abs((yield from _pixels("baked", "VIEW_3D")) - plain) > 25).sum() > 2000
        assert not bpy.data.is_dirty
        yield from user.raise_timeline(-70)


def overlays_and_the_inspector_outlast_edits_faults_and_undo():
    """Blender only prints what drawing raises, and a printed traceback fails the test."""
    with user.panels_alone("PT_why", "PT_overlays"):
        yield from _flock("instances")
        scene, shown = bpy.context.scene, bpy.context.window_manager.behavior_overlays
        for name in user.module("inspecting.toggles").OVERLAYS:
            setattr(shown, name, True)
        yield from user.edit(scene.behavior, "seed", 5)
        for frame in (1, 200, -5, 30):
            scene.frame_set(frame)
            yield from _answered(min(max(frame, 1), 60))
        for eye in ((0, 0, 0.1), (0, -9, 0), (0, 0, 9000)):  # among them, facing away, far off
            yield from user.look_from(eye, (0, -20, 0))
        yield from user.edit(scene.behavior, "seed", 6)
        with user.within():
            bpy.ops.ed.undo()
        yield from user.settled()
        yield from _answered(bpy.context.scene.frame_current)

        [text] = bpy.data.texts
        text.from_string(_SHOT.replace("wander()", "wandr()"))
        yield from user.until(lambda: user.session().error)
        assert "Mend the fault first" in (yield from user.read("PT_why"))
        text.from_string(_SHOT)
        yield from user.until(_inspector)
        with user.within():
            bpy.ops.object.delete()
        yield from user.rest(0.5)
        assert "Select an actor" in (yield from user.read("PT_why"))
