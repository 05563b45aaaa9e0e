"""Do what a user does, in Blender's window. Each generator yields to let Blender take a turn."""

import importlib
import subprocess
import time
from contextlib import contextmanager

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

EXTENSION = "bl_ext.user_default.behavior_addon"
PATIENCE = 60  # seconds; only so that a hang ends
_pointer = [0, 0]


def install(path):
    preferences = bpy.context.preferences
    preferences.view.show_splash = preferences.use_preferences_save = False
    preferences.view.smooth_view = 0
    preferences.system.viewport_aa = "OFF"  # there may be no graphics card
    bpy.ops.extensions.package_install_files(
        filepath=str(path), repo="user_default", enable_on_install=True
    )
    assert EXTENSION in preferences.addons


def module(name):
    return importlib.import_module(f"{EXTENSION}.blender.{name}")


def api():
    return bpy.context.window_manager.behavior_api.scene


def session():
    return module("session").session_of(bpy.context.scene)


def window():
    return bpy.context.window_manager.windows[0]


def area(kind="VIEW_3D"):
    return next(each for each in window().screen.areas if each.type == kind)


def region(kind="VIEW_3D", part="WINDOW"):
    return next(each for each in area(kind).regions if each.type == part)


def within(kind="VIEW_3D", part="WINDOW"):
    return bpy.context.temp_override(window=window(), area=area(kind), region=region(kind, part))


def turns(count=3):
    for _ in range(count):
        yield


def rest(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield


def until(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, "It never happened."
        yield


def settled():
    """Until the showing frame is up to date."""

    def is_settled():
        now = session()
        shown = now.paused or now.shown == bpy.context.scene.frame_current_final
        return shown and not now.changed and now.progress is None

    yield from turns()
    yield from until(is_settled)
    yield from turns(2)


def point(x, y):
    _pointer[:] = int(x), int(y)
    window().event_simulate("MOUSEMOVE", "NOTHING", x=int(x), y=int(y))
    yield from turns(2)


def point_at(kind="VIEW_3D"):
    part = region(kind)
    yield from point(part.x + part.width // 3, part.y + part.height // 2)


def send(key, value, **details):
    window().event_simulate(key, value, x=_pointer[0], y=_pointer[1], **details)


def press(*keys, **details):
    for key in keys:
        send(key, "PRESS", **details)
        send(key, "RELEASE")
        yield from turns(2)


def write(text):
    for character in text:
        send("A", "PRESS", unicode=character)
        send("A", "RELEASE")
    yield from turns()


def click(x, y):
    yield from point(x, y)
    yield from press("LEFTMOUSE")


def click_on(location):
    view = region()
    x, y = location_3d_to_region_2d(view, view.data, location)
    yield from click(view.x + x, view.y + y)


def button(name, /, **properties):
    """Run one of our operators as its button in the sidebar does."""
    with within(part="UI"):
        result = getattr(bpy.ops.behavior, name)("INVOKE_DEFAULT", True, **properties)
    yield from turns()
    return result


def sidebar_click(down, across=0.3):
    """Click in the sidebar, so many pixels from its top and such a share of its width."""
    part = region(part="UI")
    yield from click(part.x + across * part.width, part.y + part.height - down)


def edit(holder, name, value):
    """Change a property as its field does."""
    setattr(holder, name, value)
    holder.id_data.update_tag()
    with within():
        bpy.ops.ed.undo_push(message=name)
    yield from turns()


def scrub(frame):
    """Click in the timeline. Unlike `frame_set`, this does not wait for the simulation."""
    timeline = region("DOPESHEET_EDITOR")
    x, _ = timeline.view2d.view_to_region(frame, 0, clip=False)
    yield from click(timeline.x + x, timeline.y + timeline.height - 8)
    assert bpy.context.scene.frame_current == frame


def play_to(frame):
    yield from point_at()
    yield from press("SPACE")
    yield from until(lambda: bpy.context.scene.frame_current >= frame)
    yield from press("SPACE")
    assert not window().screen.is_animation_playing


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def new_file():
    with within("DOPESHEET_EDITOR"):
        bpy.ops.wm.read_homefile(use_empty=True)
    yield from turns()
    yield from open_tab()


def open_tab():
    area().spaces.active.show_region_ui = True
    yield from turns()
    yield from until(lambda: region(part="UI").active_panel_category != "UNSUPPORTED")
    region(part="UI").active_panel_category = "Behavior"
    region(part="UI").tag_redraw()
    yield from point_at()


def raise_timeline(pixels):
    """Drag the edge between the timeline and the 3D view up, or down if this is negative."""
    timeline = area("DOPESHEET_EDITOR")
    x, y, before = timeline.x + 200, timeline.y + timeline.height + 1, timeline.height
    yield from point(x, y)
    send("LEFTMOUSE", "PRESS")
    yield from turns()
    yield from point(x, y + pixels)
    send("LEFTMOUSE", "RELEASE")
    yield from until(lambda: area("DOPESHEET_EDITOR").height != before)
    yield from point_at()


def look_from(eye, at):
    from mathutils import Vector

    view, line = region().data, Vector(eye) - Vector(at)
    view.view_perspective, view.view_location, view.view_distance = "PERSP", at, line.length
    view.view_rotation = line.to_track_quat("Z", "Y")
    yield from turns()


def positions(objects):
    graph = bpy.context.evaluated_depsgraph_get()
    return np.array([obj.evaluated_get(graph).matrix_world.translation for obj in objects])


def screenshot(path, *options):
    """Through ImageMagick, because Blender's own screenshot is black on a virtual display."""
    yield from turns()
    subprocess.run(["import", "-window", "root", *options, str(path)], check=True)


def captions(item):
    if isinstance(item, list):
        return [caption for each in item for caption in captions(each)]
    return captions(item["items"]) if "items" in item else [item.get("draw_string", "")]


def read(name, where="VIEW_3D"):
    """The words in one of our panels or menus, opened under the pointer and drawn for real."""
    kind, drawn = getattr(bpy.types, f"BEHAVIOR_{name}"), []

    def note(self, _):
        drawn[:] = [" ".join(filter(None, captions(self.layout.introspect())))]

    plain = kind.draw
    kind.append(note)
    yield from point_at(where)
    with within(where, "UI"):
        show = bpy.ops.wm.call_menu if name.startswith("MT") else bpy.ops.wm.call_panel
        show("INVOKE_DEFAULT", name=kind.__name__)
    yield from until(lambda: drawn)
    kind.remove(note)
    kind.draw = plain  # Blender leaves its wrapper on, which would count as a hook of ours
    yield from press("ESC")
    return drawn[0]


@contextmanager
def panels_alone(*names):
    """Have only these of our panels in the sidebar, and open. They must not have been drawn yet."""
    every = [x for x in module("registration")._CLASSES if issubclass(x, bpy.types.Panel)]
    chosen = [getattr(bpy.types, f"BEHAVIOR_{name}") for name in names]
    options = [getattr(kind, "bl_options", set()) for kind in chosen]

    def swap(old, new, their_options):
        for kind in reversed(old):
            bpy.utils.unregister_class(kind)
        for kind, own in zip(chosen, their_options, strict=True):
            kind.bl_options = own
        for kind in new:
            bpy.utils.register_class(kind)

    swap(every, chosen, [set() for _ in chosen])
    try:
        yield
    finally:
        swap(chosen, every, options)
