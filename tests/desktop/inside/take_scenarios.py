"""Takes and the shot report in a window. Each public function is a test, in a new file."""

import os
from pathlib import Path

import bpy
import shots
import user

_OUT = Path(os.environ["SCENARIO_OUT"])


def _bake():
    yield from user.point_at()
    yield from user.button("bake")
    yield from user.press("RET")
    yield from user.until(lambda: not user.session().baking)
    yield from user.settled()


def a_bake_leaves_a_report_and_takes_switch():
    scene = bpy.context.scene
    scene.frame_end = 60
    yield from shots.wanderers(12)
    user.api().add(
        bpy.context.view_layer.objects.active,
        bpy.context.window_manager.behavior_api.parse(_HUDDLE),
    )
    for _ in range(2):
        yield from user.button("new_seed")
        yield from user.settled()
        yield from _bake()
        yield from user.button("keep_take")
    assert "stale" not in (yield from user.read("PT_object"))
    assert "Overlap" in (yield from user.read("PT_report"))
    yield from user.button("go_to_flaw", index=0)
    assert scene.frame_current == scene.behavior.flaws[0].frame
    user.select()
    assert "Switch to Take" in (yield from user.read("PT_takes"))
    yield from user.settled()
    yield from user.screenshot(_OUT / "report.png")
    yield from user.edit(scene.behavior, "active_take", 0)
    yield from user.button("switch_take")
    yield from user.settled()
    assert scene.behavior.seed == scene.behavior.takes[0].seed
    assert "stale" not in (yield from user.read("PT_object"))


_HUDDLE = "format 1\nbehavior Huddle:\n    move(-position)"
