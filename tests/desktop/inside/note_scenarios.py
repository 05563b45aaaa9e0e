"""The Notes panel in a window. Each public function is a test, in a new file."""

import os
from pathlib import Path

import bpy
import numpy as np
import shots
import user

_OUT = Path(os.environ["SCENARIO_OUT"])
# Where things are in the panel: pixels down, and a share of the sidebar's width.
_ADD, _ROWS, _REMOVE, _UP = (47, 0.4), (78, 99), (72, 0.83), (93, 0.83)
_NAME, _MUTE = 0.45, 0.69


def _move_panel(tab):
    panel = bpy.types.BEHAVIOR_PT_notes
    bpy.utils.unregister_class(panel)
    panel.bl_category = tab
    bpy.utils.register_class(panel)
    user.area().tag_redraw()
    yield from user.turns(5)
    user.region(part="UI").active_panel_category = tab
    user.area().tag_redraw()
    yield from user.turns(5)


def _click(down, across):
    yield from user.sidebar_click(down, across)
    yield from user.settled()


def _add(letter):
    """An entry of the Add Note menu, by its underlined letter."""
    yield from user.sidebar_click(*_ADD)
    yield from user.press(letter)
    yield from user.settled()


def notes_are_added_muted_named_moved_and_undone_by_clicking():
    scene, notes = bpy.context.scene, user.api().notes
    scene.frame_end = 60
    yield from shots.wanderers(3)
    yield from _move_panel("Notes")  # alone in a tab, where no other panel shifts it
    actors = shots.actors()
    yield from user.scrub(40)
    yield from user.settled()
    free = user.positions(actors)
    yield from user.scrub(10)
    user.select(actors[1])
    yield from _add("H")
    assert [(x.kind, x.actors) for x in notes()] == [("hold", (actors[1].name,))]
    yield from user.scrub(40)
    yield from user.settled()
    assert np.linalg.norm(user.positions(actors) - free, axis=1)[1] > 0.3

    yield from _click(_ROWS[0], _MUTE)
    assert notes()[0].muted
    assert np.array_equal(user.positions(actors), free)

    yield from user.scrub(5)
    scene.cursor.location = 500, 0, 0
    yield from _add("G")
    yield from user.edit(notes()[1].settings, "use_due", True)
    yield from user.until(lambda: user.session().problems)
    assert scene.frame_current == 5
    assert "from its mark on frame 60" in (yield from user.read("PT_notes"))
    yield from user.screenshot(_OUT / "notes.png")

    part = user.region(part="UI")
    yield from user.point(part.x + _NAME * part.width, part.y + part.height - _ROWS[1])
    yield from user.press("LEFTMOUSE", ctrl=True)
    yield from user.write("Far")
    yield from user.press("RET")
    yield from _click(*_UP)
    assert [x.name for x in notes()] == ["Far", f"Hold: {actors[1].name}"]
    yield from _click(*_REMOVE)
    assert [x.kind for x in notes()] == ["hold"]
    assert user.session().problems == []
    yield from user.point_at()
    yield from user.press("Z", ctrl=True)
    yield from user.settled()
    assert [x.kind for x in notes()] == ["go to", "hold"]
    yield from _move_panel("Behavior")


def undoing_a_hand_over_gives_the_actor_back():
    bpy.context.scene.frame_end = 30
    name = (yield from shots.wanderers(3)).name
    yield from user.scrub(20)
    yield from user.settled()
    before = user.positions([bpy.data.objects[name]])
    yield from user.button("add_note", kind="HAND_OVER")
    yield from user.settled()
    assert bpy.data.objects[name].animation_data.action
    assert np.allclose(user.positions([bpy.data.objects[name]]), before, atol=1e-5)
    yield from user.point_at()
    yield from user.press("Z", ctrl=True)
    yield from user.scrub(20)
    yield from user.settled()
    assert (user.api().notes(), list(bpy.data.actions)) == ([], [])
    assert np.array_equal(user.positions([bpy.data.objects[name]]), before)


def every_kind_of_note_draws_its_fields():
    bpy.context.scene.frame_end = 30
    yield from shots.wanderers(3)
    actor = bpy.context.view_layer.objects.active
    assert "Hand Over" in (yield from user.read("MT_note"))
    captions = {
        "FORBID": "names nothing",
        "HOLD": "Until",
        "GO_TO": "Be There On",
        "PLAY": "Loop",
        "LOOK_AT": "Look At",
        "OVERRIDE": "Override",
        "EXEMPT": "Free Of",
        "KEEP_OUT": "Volume",
        "HIDE": "Only In",
        "LOCK": "recorded",
        "HAND_OVER": "yours",
    }
    for kind, caption in captions.items():
        user.select(actor)
        yield from user.button("add_note", kind=kind)
        yield from user.settled()
        shown = yield from user.read("PT_notes")
        assert caption in shown, (kind, shown)
        yield from user.button("remove_note")
    assert user.api().notes() == []
