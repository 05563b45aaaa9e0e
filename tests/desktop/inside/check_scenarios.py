"""The Checks panel in a window. Each public function is a test, and starts in a new file."""

import os
from pathlib import Path
from unittest import mock

import bpy
import shots
import user
import wiring as w

_OUT = Path(os.environ["SCENARIO_OUT"])
_FAULTY = """format 1
thread Left:
    wait for cue go
    request ready
    request left, block right
thread Right:
    wait for ready
    request right, block left
behavior Going:
    position.x += 0.1
never position.x > 0.95 m, "Stay near"
"""


def _read(*where):
    """Without quotes: Blender cannot describe a layout in which a label ends in one."""
    fields = user.module("ui.fields")
    draw = fields.paragraph

    def unquoted(context, layout, text, *icon):
        draw(context, layout, text.replace("'", ""), *icon)

    with mock.patch.object(fields, "paragraph", unquoted):
        return (yield from user.read(*where))


def checks_show_findings_and_breaches_and_lead_to_their_nodes():
    cube = shots.primitive("cube", "Cube", size=1)
    layer = user.api().add(cube, bpy.context.window_manager.behavior_api.parse(_FAULTY))
    yield from user.settled()
    yield from user.button("check", budget=1)
    assert "Search Further" in (yield from _read("PT_checks"))
    yield from user.button("check")
    yield from user.play_to(14)
    said = yield from _read("PT_checks")
    for words in ("deadlock", "Go to Line", "1. the cue go fires", "Frame 11: Cube"):
        assert words in said, said

    layer.to_nodes()
    yield from user.settled()
    assert "deadlock" not in (yield from _read("PT_checks"))
    yield from user.button("check")
    origin = user.session().exploration.findings[0].origin
    yield from w.open_editor("THREADS")
    yield from w.run(bpy.ops.behavior.edit, tree=origin.source, node=origin.node)
    assert w.tree().nodes.active.name == origin.node
    w.space().show_region_ui = True
    yield from user.turns(5)
    user.region(w.EDITOR, "UI").active_panel_category = "Behavior"
    user.region(w.EDITOR, "UI").tag_redraw()
    yield from user.rest(0.5)
    sidebar = user.region(w.EDITOR, "UI")
    yield from user.click(sidebar.x + 80, sidebar.y + sidebar.height - 16)  # folds Behaviors
    yield from user.rest(0.5)
    yield from user.screenshot(_OUT / "checks.png")
    assert "Go to Node" in (yield from _read("PT_tree_checks", w.EDITOR))
