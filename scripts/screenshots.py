"""Take the manual's pictures of the sidebar and the node editors. Needs X11 and ImageMagick.

python3 scripts/dev.py build
xvfb-run -s '-screen 0 1400x1000x24' blender --factory-startup --enable-event-simulate \
    --window-geometry 0 0 1400 1000 --python scripts/screenshots.py [-- PICTURE ...]
"""

import importlib
import os
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[1]
_CONTEXT: Any = bpy.context
_FRAME = 90
_SCATTER = """format 1
param panic = 6, min 0, "How hard they fly apart"

thread StayApart:
    loop:
        wait for cue scare
        block cohere until cue calm

machine Nerves:
    state Calm:
        go to Bolting on cue scare
    state Bolting:
        separate(radius=4, weight=panic)
        go to Calm after 1 s
"""


def _bird(user: Any) -> Any:
    """A bird of the flock preset, as a plain object that a user might have modelled."""
    layer = user.api().add_scene("flock", params={"count": 1, "most_rigged": 0})
    mesh = next(obj for obj in _CONTEXT.scene.objects if "Bird" in obj.name).data.copy()
    layer.remove()
    bpy.data.batch_remove(list(bpy.data.texts))
    bird = bpy.data.objects.new("Bird", mesh)
    _CONTEXT.scene.collection.objects.link(bird)
    return bird


def _sidebar(user: Any) -> Iterator[None]:
    yield from user.new_file()
    bird = _bird(user)
    user.select(bird)
    yield from user.button("add", preset="flock")
    user.api().add(bird, user.module("behaviors.texts").new_text("scatter", _SCATTER))
    flock = user.api().populate(bird, 60)
    yield from user.scrub(_FRAME)
    yield from user.settled()
    view = _plain_view(user)
    view.shading.background_type, view.shading.background_color = "VIEWPORT", (0.35, 0.5, 0.7)
    view.shading.color_type = "VERTEX" if bird.data.color_attributes else "MATERIAL"
    view.overlay.show_floor = view.overlay.show_axis_x = view.overlay.show_axis_y = False
    places = user.positions(flock)
    centre, reach = places.mean(axis=0), places.std(axis=0).max()
    centre[0] += 0.7 * reach  # the sidebar covers the right of the view
    eye = centre[0], centre[1] - 5.5 * reach, centre[2] + 4 * reach
    yield from user.look_from(eye, centre)
    yield from user.rest(1)
    area = user.area()
    yield from _save(user, "sidebar", area, area.y + area.height - 24)


def _character(user: Any) -> Iterator[None]:
    yield from user.new_file()
    with user.panels_alone("PT_character", "PT_clip", "PT_anatomy"):
        yield from _mannequins(user)


def _mannequins(user: Any) -> Iterator[None]:
    yield from user.button("add_character", kind="MANNEQUIN")
    rig = _CONTEXT.view_layer.objects.active
    own = rig.behavior.character
    own.active_clip = own.clips.find("Walk")
    yield from user.button("add", preset="wander")
    crowd = user.api().populate(rig, 7, spacing=1.5)
    yield from user.scrub(30)
    yield from user.settled()
    view = _plain_view(user)
    view.overlay.show_bones, view.overlay.show_relationship_lines = False, False
    view.shading.color_type = "VERTEX"
    yield from user.point_at()
    x, y, _ = user.positions(crowd).mean(axis=0)
    yield from user.look_from((x + 1.5, y - 12, 4), (x + 1.5, y, 0.9))
    yield from user.open_tab()
    yield from user.rest(1)
    area = user.area()
    yield from _save(user, "character", area, area.y + area.height - 24)


def _why(user: Any) -> Iterator[None]:
    yield from user.new_file()
    with user.panels_alone("PT_overlays", "PT_why"):
        user.api().add_scene("traffic")
        scene, frame = _CONTEXT.scene, 200
        scene.frame_end = 360
        scene.frame_set(frame)
        yield from user.settled()
        yield from user.open_tab()
        motion = user.api().simulate()
        cars = zip(motion.actors, motion.states(frame), motion.velocities(frame), strict=True)
        held = {name: abs(way).sum() for name, states, way in cars if "Held" in states}
        car = scene.objects[min(held, key=held.__getitem__)]
        user.select(car)
        view, shown = _plain_view(user), _CONTEXT.window_manager.behavior_overlays
        view.shading.color_type, view.overlay.show_extras = "VERTEX", False
        view.overlay.show_floor = view.overlay.show_axis_x = view.overlay.show_axis_y = False
        view.overlay.show_relationship_lines = False
        for helper in (x for x in scene.objects if x.hide_render):
            helper.hide_set(True)
        shown.trails = shown.cones = shown.labels = shown.lanes = True
        yield from user.raise_timeline(110)
        with user.within("DOPESHEET_EDITOR"):
            bpy.ops.action.view_all()
        x, y, _ = user.positions([car])[0]
        yield from user.look_from((x + 14, y - 66, 66), (x + 14, y - 12, 0))
        inspector = user.module("inspecting.asking").inspector_of(scene)
        yield from user.until(lambda: inspector.has_looked_ahead)
        yield from user.rest(1)
        area = user.area()
        yield from _save(user, "why", area, area.y + area.height - 24)
        shown.trails = shown.cones = shown.labels = shown.lanes = False
        yield from user.raise_timeline(-110)


def _notes(user: Any) -> Iterator[None]:
    yield from user.new_file()
    api, notes = user.api(), _CONTEXT.window_manager.behavior_api.notes
    api.add_scene("counterflow", params={"count": 14})
    _CONTEXT.scene.frame_end = 180
    run = api.simulate()
    names, (x, y, _) = run.actors, run.positions(_FRAME).mean(axis=0)
    hero, place = names[:1], (x + 0.3, y - 0.3, 0.02)
    api.add_note(notes.hold(actors=names[5:6], start=40, name="One stays behind"))
    api.add_note(notes.override("max_speed", 2, name="Everyone hurries")).mute()
    wave = notes.play("Wave", part="arms", loop=True, actors=hero, start=80, name="Hero waves")
    api.add_note(wave)
    mark = api.add_note(notes.go_to(place, by=96, actors=hero, start=12, name="Hero's mark"))
    api.lock(names[1:4], name="Keep these three").move(0)
    mark.move(4)
    for obj in _CONTEXT.scene.objects:
        obj.hide_set(obj.type in ("LIGHT", "CAMERA", "EMPTY", "CURVE") and obj != mark.target)
    user.select(mark.target)
    yield from user.scrub(176)
    yield from user.settled()
    view = _plain_view(user)
    view.overlay.show_bones, view.overlay.show_relationship_lines = False, False
    view.overlay.show_floor = view.overlay.show_axis_x = view.overlay.show_axis_y = False
    view.shading.color_type = "VERTEX"
    yield from user.look_from((x + 1.3, y - 8, 6), (x + 1.3, y - 2, -0.6))
    yield from user.rest(1)
    yield from _save(user, "notes", user.area(), 509)


def _first_shot(user: Any) -> Iterator[None]:
    yield from importlib.import_module("tutorial_scenarios")._walking()
    yield from user.scrub(150)
    yield from user.settled()
    view = _plain_view(user)
    view.overlay.show_bones = view.overlay.show_relationship_lines = False
    view.overlay.show_extras, view.shading.color_type = False, "VERTEX"
    yield from user.look_from((-1, -19, 12), (3, 0, 0))
    yield from user.rest(1)
    area = user.area()
    yield from _save(user, "first-shot", area, area.y + area.height - 24)


def _plain_view(user: Any) -> Any:
    view = user.area().spaces.active
    view.show_gizmo = view.show_region_toolbar = view.show_region_tool_header = False
    view.overlay.show_cursor = view.overlay.show_text = False
    _CONTEXT.preferences.system.viewport_aa = "8"
    return view


def _save(user: Any, name: str, area: Any, height: int) -> Iterator[None]:
    crop = f"{area.width}x{height}+{area.x}+{user.window().height - area.y - area.height}"
    yield from user.screenshot(ROOT / f"docs/images/{name}.png", "-crop", crop, "+repage", "-strip")


def _editor(user: Any, name: str, add: str, frame: int, **choice: str) -> Iterator[None]:
    yield from user.new_file()
    bpy.ops.mesh.primitive_cube_add(size=1)
    yield from user.button(add, **choice)
    actor = _CONTEXT.view_layer.objects.active
    layers = user.api().layers(actor) or user.api().layers(_CONTEXT.scene)
    if name == "relations":
        bpy.ops.mesh.primitive_cube_add(size=1, location=(1.5, 0, 0))
        layers[0]["threat"] = _CONTEXT.view_layer.objects.active
        user.select(actor)
    _CONTEXT.scene.frame_set(frame)
    for area in (x for x in user.window().screen.areas if x.type in ("VIEW_3D", "NODE_EDITOR")):
        area.ui_type = layers[0].settings.tree.bl_idname
    yield from user.rest(0.5)
    with user.within("NODE_EDITOR"):
        bpy.ops.screen.screen_full_area()
    yield from user.rest(0.5)
    space = user.area("NODE_EDITOR").spaces.active
    space.show_region_ui, space.node_tree = False, layers[0].settings.tree
    yield from user.rest(0.5)
    with user.within("NODE_EDITOR"):
        least = 0.9 if name == "threads" else 0  # of that tree, only the first three threads
        user.module("nodes.framing").show(_CONTEXT.region, space.edit_tree, least_zoom=least)
    yield from user.rest(0.5)
    area = user.area("NODE_EDITOR")
    yield from _save(user, name, area, 628 if name == "threads" else area.height)
    with user.within("NODE_EDITOR"):
        bpy.ops.screen.screen_full_area()
    yield from user.turns()


def _all(user: Any) -> Iterator[None]:
    yield from user.turns()
    user.install(max((ROOT / "dist").glob("*.zip"), key=lambda path: path.stat().st_mtime))
    yield from user.press("ESC")
    pictures = {
        "character": _character(user),  # first, since a panel that was drawn shut stays shut
        "sidebar": _sidebar(user),
        "first-shot": _first_shot(user),
        "why": _why(user),
        "notes": _notes(user),
        "machine": _editor(user, "machine", "new", 20, kind="MACHINE"),
        "threads": _editor(user, "threads", "add_scene", 60, preset="water_tap"),
        "relations": _editor(user, "relations", "new", 10, kind="RELATIONS"),
    }
    for name in sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else pictures:
        yield from pictures[name]


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests/desktop/inside"))
    # The zip goes into a folder of its own, and the user's extensions stay as they are.
    folder = tempfile.TemporaryDirectory()
    repository = _CONTEXT.preferences.extensions.repos["User Default"]
    repository.use_custom_directory, repository.custom_directory = True, folder.name
    steps = _all(importlib.import_module("user"))

    def step() -> float:
        try:
            next(steps)
        except StopIteration:
            status = 0
        except Exception:  # noqa: BLE001 (Blender would print it and stay open for ever)
            traceback.print_exc()
            status = 1
        else:
            return 0.01
        folder.cleanup()
        os._exit(status)

    bpy.app.timers.register(step, persistent=True)


if __name__ == "__main__":
    main()
