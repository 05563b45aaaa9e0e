"""Take the manual's picture of the sidebar. Needs X11 and ImageMagick.

python3 scripts/dev.py build
xvfb-run -s '-screen 0 1400x1000x24' blender --factory-startup --enable-event-simulate \
    --window-geometry 0 0 1400 1000 --python scripts/screenshots.py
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
    layer = user.api().add_scene("flock", params={"count": 1})
    mesh = next(obj for obj in _CONTEXT.scene.objects if "Bird" in obj.name).data.copy()
    layer.remove()
    bpy.data.batch_remove(list(bpy.data.texts))
    bird = bpy.data.objects.new("Bird", mesh)
    _CONTEXT.scene.collection.objects.link(bird)
    return bird


def _sidebar(user: Any) -> Iterator[None]:
    yield from user.turns()
    user.install(max((ROOT / "dist").glob("*.zip"), key=lambda path: path.stat().st_mtime))
    yield from user.press("ESC")
    yield from user.new_file()
    bird = _bird(user)
    user.select(bird)
    yield from user.button("add", preset="flock")
    user.api().add(bird, user.module("texts").new_text("scatter", _SCATTER))
    flock = user.api().populate(bird, 60)
    yield from user.scrub(_FRAME)
    yield from user.settled()
    view = user.area().spaces.active
    view.show_gizmo = view.show_region_toolbar = view.show_region_tool_header = False
    view.overlay.show_cursor = view.overlay.show_text = False
    view.shading.background_type, view.shading.background_color = "VIEWPORT", (0.35, 0.5, 0.7)
    view.shading.color_type = "VERTEX" if bird.data.color_attributes else "MATERIAL"
    view.overlay.show_floor = view.overlay.show_axis_x = view.overlay.show_axis_y = False
    _CONTEXT.preferences.system.viewport_aa = "8"
    places = user.positions(flock)
    centre, reach = places.mean(axis=0), places.std(axis=0).max()
    centre[0] += 0.7 * reach  # the sidebar covers the right of the view
    eye = centre[0], centre[1] - 5.5 * reach, centre[2] + 4 * reach
    yield from user.look_from(eye, centre)
    yield from user.rest(1)
    area, top = user.area(), user.window().height
    crop = f"{area.width}x{area.y + area.height - 24}+{area.x}+{top - area.y - area.height}"
    yield from user.screenshot(ROOT / "docs/images/sidebar.png", "-crop", crop, "+repage", "-strip")


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests/desktop/inside"))
    # The zip goes into a folder of its own, and the user's extensions stay as they are.
    folder = tempfile.TemporaryDirectory()
    repository = _CONTEXT.preferences.extensions.repos["User Default"]
    repository.use_custom_directory, repository.custom_directory = True, folder.name
    steps = _sidebar(importlib.import_module("user"))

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
