"""A fault or Ctrl-C inside Blender leaves the earlier bake or preset, or a whole new one."""

import errno
import signal
from pathlib import Path

import bpy
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.baking import bake
from behavior_addon.blender.behaviors import conversion, texts
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene", "ctrl_c")


def after_second_call(monkeypatch, name, then):
    real, calls = getattr(bake, name), []

    def counted(*arguments, **options):
        calls.append(name)
        if len(calls) == 2:
            then()
        return real(*arguments, **options)

    monkeypatch.setattr(bake, name, counted)


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError])
def test_a_bake_that_stops_between_two_actors_leaves_the_earlier_one(fault, scene, monkeypatch):
    def stop():
        raise fault

    birds = s.flock(3)
    api.bake()
    before, scene.behavior.seed = (s.keys_of(*birds), bpy.data.actions.keys()), 2
    after_second_call(monkeypatch, "draft_of", stop)
    with pytest.raises(fault):
        api.bake(frames=(1, 12))
    assert (s.keys_of(*birds), bpy.data.actions.keys()) == before


def test_ctrl_c_while_the_new_keys_go_on_waits_until_all_actors_have_theirs(scene, monkeypatch):
    birds = s.flock(3)
    api.bake(frames=(1, 12))
    after_second_call(monkeypatch, "stamp", lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        api.bake()
    assert {curve.range()[1] for bird in birds for curve in s.curves(bird)} == {24}
    assert {name for name, _, _ in s.keys_of(*birds)} == {bird.name for bird in birds}
    assert len(bpy.data.actions) == 3


def test_a_preset_that_cannot_be_written_whole_leaves_the_earlier_one(tmp_path, monkeypatch):
    def fail_with(error):
        def write_half(path, content, **_):
            path.write_bytes(content[:10].encode())
            raise error

        monkeypatch.setattr(Path, "write_text", write_half)

    monkeypatch.setattr(conversion, "preset_folder", lambda: tmp_path)
    text = "format 1\nbehavior Going:\n\tforward()"
    path = conversion.save_preset(texts.new_text("a", text), "Mine")
    newer = texts.new_text("b", f"{text}\n\twander()")
    fail_with(OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(BehaviorError, match=r"Mine\.behavior: No space left.*free space"):
        conversion.save_preset(newer, "Mine", replace=True)
    fail_with(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        conversion.save_preset(newer, "Mine", replace=True)
    assert [each.read_text("utf-8") for each in path.parent.iterdir()] == [text]
