"""The steps of docs/first-shot.md, by their numbers."""

import os
from pathlib import Path

import bpy
import numpy as np
import user
import wiring


def _place(obj, location, scale=(1, 1, 1)):
    yield from user.edit(obj, "location", location)
    yield from user.edit(obj, "scale", scale)


def _go_to(frame):
    yield from user.scrub(frame)
    yield from user.settled()


def _hands(walkers):
    """The height of each one's higher hand."""
    shown = (x.evaluated_get(bpy.context.evaluated_depsgraph_get()) for x in walkers)
    return np.array([max(x.pose.bones[f"Hand.{side}"].head.z for side in "LR") for x in shown])


def _walking():
    """Steps 1 to 8. Gives the walkers."""
    with user.within("DOPESHEET_EDITOR"):
        bpy.ops.wm.read_homefile()
    yield from user.turns()
    yield from user.open_tab()
    yield from _place(wall := bpy.data.objects["Cube"], (0, 0, 1), (0.2, 3, 1))
    with user.within():
        bpy.ops.mesh.primitive_plane_add()
    yield from _place(square := bpy.data.objects["Plane"], (7, 0, 0), (3, 3, 1))
    yield from user.button("add_character", kind="MANNEQUIN")
    yield from user.edit(first := bpy.context.view_layer.objects.active, "location", (-8, 0, 0))
    assert "Walk to Goal" in (yield from user.read("MT_add"))
    yield from user.button("add", preset="walk_to_goal")
    (layer,) = user.api().layers(first)
    layer["goal"], layer["walls"] = square, wall
    yield from user.edit(first.behavior.population, "count", 30)
    yield from user.edit(bpy.context.scene, "frame_end", 400)
    yield from user.play_to(5)
    layer["pace"] = 1.2
    return [x for x in bpy.context.scene.objects if x.type == "ARMATURE"]


def the_first_shot_of_the_manual_works():
    walkers = yield from _walking()
    yield from _go_to(20)
    assert _hands(walkers).max() < 1.2

    yield from user.button("edit")
    yield from user.rest(0.5)
    node = yield from wiring.add("play clip")
    yield from wiring.drop(node, wiring.tree().nodes["Give Way"])
    yield from wiring.type_in(node, "clip", "Wave")
    user.api().nodes.set_value(node.inputs["Part"], "right arm")
    yield from user.settled()
    assert _hands(walkers).min() > 1.2

    yield from _go_to(40)
    user.select(late := walkers[7])
    yield from user.button("add_note", kind="HOLD")
    (note,) = user.api().notes()
    yield from user.edit(note.settings, "end", "FRAME")
    yield from user.edit(note.settings, "frame_end", 120)
    yield from _go_to(80)
    waiting = user.positions([late])
    reasons = user.api().simulate().explain(late.name, 80).reasons
    assert any(note.name in x.text and x.since == 40 for x in reasons)

    yield from user.edit(camera := bpy.data.objects["Camera"], "location", (0, -18, 7))
    yield from user.edit(camera, "rotation_euler", np.radians((70, 0, 20)))
    user.select(late, camera)
    assert f"Camera watches {late.name}" in (yield from user.read("MT_relation"))
    yield from user.button("add_relation", relation="watches")
    yield from user.settled()
    assert user.session().problems == []

    yield from user.point_at()
    yield from user.button("bake")
    yield from user.press("RET")
    yield from user.until(lambda: user.module("properties").settings(bpy.context.scene).report)
    yield from user.screenshot(Path(os.environ["SCENARIO_OUT"]) / "first-shot.png")
    bpy.context.scene.frame_set(115)
    assert np.allclose(user.positions([late]), waiting, atol=0.01)
    sight = user.positions([late])[0] - camera.matrix_world.translation
    assert -np.array(camera.matrix_world.col[2])[:3] @ sight > 0.98 * np.linalg.norm(sight)
    bpy.context.scene.frame_set(1)
    assert user.positions(walkers)[:, 0].max() < -0.5
    bpy.context.scene.frame_set(400)
    assert (user.positions(walkers)[:, 0] > 3).mean() > 0.9
