"""What was released goes on working. Lines and files here are only ever added."""

import json

import bpy
import numpy as np
import pytest

import behavior_addon as behavior
from released import surface
from released.make_files import FILES, tracks

TOLERANCE = 1e-3  # metres


def test_the_public_surface_only_grows():
    now, pinned = surface.facts(), surface.pinned()
    assert sorted(pinned - now) == [], "Programs and files rely on these."
    assert sorted(now - pinned) == [], (
        "To promise these: PYTHONPATH=. python tests/released/surface.py"
    )


def _compare(motion, path):
    for frame, expected in json.loads(path.with_suffix(".json").read_text("utf-8")).items():
        found = tracks(motion)[frame]
        assert {name: x[3] for name, x in found.items()} == {
            name: x[3] for name, x in expected.items()
        }
        np.testing.assert_allclose(
            [found[name][:3] for name in expected],
            [x[:3] for x in expected.values()],
            atol=TOLERANCE,
        )


@pytest.mark.parametrize("path", sorted(FILES.glob("*.behavior")), ids=lambda path: path.stem)
def test_a_released_text_gives_the_same_tracks(path):
    _compare(behavior.simulate(path), path)


@pytest.mark.parametrize("path", sorted(FILES.glob("*.blend")), ids=lambda path: path.stem)
def test_a_released_blend_opens_whole_and_gives_the_same_tracks(path):
    behavior.register()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    _compare(behavior.scene.simulate(), path)
    assert behavior.scene.problems() == []
    assert not behavior.scene.is_stale()
    assert behavior.scene.takes() == ["First"] * (path.stem == "nodes_and_notes")
    assert behavior.scene.bake() > 5


def test_clearing_a_bake_from_before_action_slots_gives_back_the_users_keys():
    behavior.register()
    bpy.ops.wm.open_mainfile(filepath=str(FILES / "texts.blend"))
    behavior.scene.clear()
    bpy.context.scene.frame_set(48)
    assert behavior.scene.layers(bpy.data.objects["Dog"])[0]["speed"] == 1
