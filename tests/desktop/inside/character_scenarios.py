"""Characters in a window. Each public function is a test, and starts in a new file."""

import bpy
import numpy as np
import user
from numpy.testing import assert_allclose


def _hand(rig):
    shown = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array(shown.matrix_world @ shown.pose.bones["Hand.L"].head)


def _undo():
    yield from user.point_at()
    yield from user.press("Z", ctrl=True)
    yield from user.settled()


def _wanderer():
    yield from user.button("add_character", kind="MANNEQUIN")
    yield from user.button("add", preset="wander")
    yield from user.scrub(40)
    yield from user.settled()
    return bpy.context.view_layer.objects.active


def a_character_is_set_up_and_corrected_in_its_panels():
    rig = user.module("characters.puppets").add_puppet("mannequin", bpy.context.collection)
    user.select(rig.children[0])
    assert "Set Up Character" in (yield from user.read("PT_character"))
    yield from user.button("set_up_character")
    assert "Add Clips from File" in (yield from user.read("PT_character"))
    own = rig.behavior.character
    own.active_clip = own.clips.find("Walk")
    words = yield from user.read("PT_clip")
    assert all(each in words for each in ("Speed", "Root Motion", "Foot.L", "Foot.R"))
    words = yield from user.read("PT_anatomy")
    assert all(each in words for each in ("Height", "Thigh.L", "Shin.R", "Set Up Again"))
    yield from user.button("add", preset="wander")
    yield from user.scrub(40)
    yield from user.settled()
    before = _hand(rig)
    yield from user.edit(own.clips["Walk"], "speed", 0.8)
    yield from user.settled()
    assert np.linalg.norm(_hand(rig) - before) > 0.01
    yield from user.edit(own, "head", "Haed")
    yield from user.settled()
    assert "Haed" in user.session().problems[0].message
    yield from _undo()
    yield from _undo()
    assert_allclose(_hand(bpy.data.objects["Mannequin"]), before, atol=1e-4)


def an_edit_to_a_clip_shows_is_read_once_and_can_be_undone():
    rig = yield from _wanderer()
    before = _hand(rig)
    source = rig.behavior.character.clips["Walk"].sources[0]
    for curve in user.module("versions").curves_of(source.action, source.slot):
        if "UpperArm.L" in curve.data_path and curve.array_index == 1:
            for point in curve.keyframe_points:
                point.co.y += 0.4
    yield from user.edit(source.action, "use_fake_user", True)
    yield from user.settled()
    assert np.linalg.norm(_hand(rig) - before) > 0.1
    setup = user.session().setup
    yield from user.play_to(55)
    yield from user.scrub(40)
    yield from user.settled()
    assert user.session().setup is setup
    yield from _undo()  # the scrub
    yield from _undo()
    yield from user.settled()
    assert_allclose(_hand(bpy.data.objects["Mannequin"]), before, atol=1e-4)
