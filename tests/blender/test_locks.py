import bpy
import numpy as np

from behavior_addon import scene as api
from behavior_addon.blender.notes.api import add_lock
from behavior_addon.blender.session import prepared
from behavior_addon.engine.notes import storage
from blender.scenes import flock, keys_of, reopen


def test_a_stored_lock_gives_the_same_curves_with_a_new_seed_after_reopening(scene, tmp_path):
    birds = flock(5)
    api.bake()
    names, locked, free = [x.name for x in birds], keys_of(*birds[:2]), keys_of(*birds[2:])
    add_lock(scene, prepared(scene).timeline.recording(np.arange(2)), "Leaders")
    assert api.is_stale()
    reopen(tmp_path / "locked.blend").behavior.seed = 2
    api.bake()
    birds = [bpy.data.objects[name] for name in names]
    assert keys_of(*birds[:2]) == locked
    assert keys_of(*birds[2:]) != free
    assert api.problems() == []


def test_an_edit_does_not_read_a_recording_again(scene, monkeypatch):
    flock(3)
    add_lock(scene, prepared(scene).timeline.recording(np.arange(1)), "Leader")
    before = prepared(scene).reading.shot.notes[0].recording
    monkeypatch.delattr(storage, "unpacked")
    scene.behavior.seed = 2
    assert prepared(scene).reading.shot.notes[0].recording is before
