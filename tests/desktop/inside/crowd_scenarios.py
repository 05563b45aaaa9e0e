"""Instanced crowds in a window. Each public function is a test, and starts in a new file."""

import os
from pathlib import Path

import bpy
import numpy as np
import shots
import user
from numpy.testing import assert_allclose

_OUT = Path(os.environ["SCENARIO_OUT"])


def _drawn():
    every = bpy.context.evaluated_depsgraph_get().object_instances
    return {x.persistent_id[0]: x.matrix_world.translation[:] for x in every if x.is_instance}


def _bake(picture):
    yield from user.point_at()
    assert (yield from user.button("bake")) == {"RUNNING_MODAL"}
    yield from user.screenshot(_OUT / picture)
    yield from user.press("RET")
    yield from user.until(lambda: not user.session().baking)
    yield from user.settled()


def _undo():
    yield from user.point_at()
    yield from user.press("Z", ctrl=True)
    yield from user.settled()


def typing_a_large_count_gives_instances_that_play_bake_and_undo():
    scene = bpy.context.scene
    scene.frame_end = 20
    yield from shots.wanderers(10_000)
    assert len(scene.objects) == 2
    assert "Automatic" in (yield from user.read("PT_population"))
    start = _drawn()
    assert len(start) == 9999
    yield from user.play_to(5)
    yield from user.scrub(15)
    yield from user.settled()
    live = _drawn()
    assert np.median([np.linalg.norm(np.subtract(live[n], start[n])) for n in live]) > 0.05
    yield from _bake("bake_dialog.png")
    assert "Clear" in (yield from user.read("PT_object"))
    assert_allclose(list(_drawn().values()), list(live.values()), atol=1e-4)
    yield from user.button("new_seed")
    yield from user.settled()
    assert "stale" in (yield from user.read("PT_object"))
    yield from _undo()
    yield from _undo()
    assert "Clear" not in (yield from user.read("PT_object"))
    assert_allclose(list(_drawn().values()), list(live.values()), atol=1e-4)


def a_click_picks_one_of_a_crowd_and_promote_gives_it_keys():
    scene = bpy.context.scene
    scene.frame_end = 30
    yield from user.button("add_character", kind="MANNEQUIN")
    yield from user.button("add", preset="mill_about")
    plan = bpy.context.view_layer.objects.active.behavior.population
    yield from user.edit(plan, "form", "INSTANCES")
    yield from user.edit(plan, "count", 30)
    yield from user.settled()
    yield from _bake("bake_small.png")
    yield from user.scrub(25)
    yield from user.settled()
    before = _drawn()
    first, second = sorted(before, key=lambda serial: before[serial][1])[:2]
    chest = np.add(before[first], (0, 0, 1.25))
    yield from user.look_from(np.add(chest, (0, -7, 2)), chest)
    yield from user.click_on(chest)
    crowd = bpy.context.view_layer.objects.active
    assert (crowd.name, crowd.behavior.crowd.picked) == ("Mannequin Crowd", first)
    yield from user.settled()
    yield from user.screenshot(_OUT / "picked.png")
    yield from user.button("edit")
    yield from user.rest(0.5)
    yield from user.screenshot(_OUT / "picked_nodes.png")
    words = yield from user.read("PT_object")
    assert f"Mannequin.{first:03d}" in words
    assert "State: Strolling" in words or "State: Standing" in words
    assert user.session().activity_of(crowd, 25) != user.session().activity_of(None, 25)

    chest = np.add(before[second], (0, 0, 1.25))
    yield from user.look_from(np.add(chest, (0, -4, 4)), chest)
    assert (yield from user.button("pick")) == {"RUNNING_MODAL"}
    yield from user.click_on(chest)
    assert crowd.behavior.crowd.picked == second
    yield from user.button("promote")
    yield from user.settled()
    hero = bpy.context.view_layer.objects.active
    assert (hero.name, hero.type) == (f"Mannequin.{second:03d}", "ARMATURE")
    assert hero.animation_data.action is not None
    assert_allclose(user.positions([hero])[0], before[second], atol=1e-4)
    assert _drawn() == {serial: x for serial, x in before.items() if serial != second}
    yield from user.screenshot(_OUT / "promoted.png")
    yield from _undo()
    assert _drawn() == before
