"""The scripts in scripts/examples, run as their docstrings say."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys

import bpy
import numpy as np
import pytest

from behavior_addon import scene as api
from blender import installed
from blender import scenes as s


def _chase(path, printed):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    cones = [obj for obj in bpy.data.objects if obj.name.startswith("Cone")]
    assert len(cones) == 12
    assert all(map(s.curves, cones))
    first, last = s.matrices([bpy.data.objects["Sphere"], *cones], (1, 72))[..., :3, 3]
    gaps = [np.linalg.norm(each[1:] - each[0], axis=1).mean() for each in (first, last)]
    assert gaps[1] < gaps[0] - 2


def _moths(path, printed):
    data = path.read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    channels = [x["target"] for each in gltf["animations"] for x in each["channels"]]
    assert len({x["node"] for x in channels if x["path"] == "translation"}) == 5


def _seed(path, printed):
    spreads = {int(x): float(y) for x, y in re.findall(r"Seed (\d) spreads (\S+)", printed)}
    assert len(set(spreads.values())) == 4
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert bpy.context.scene.behavior.seed == min(spreads, key=spreads.get)
    birds = [bpy.data.objects[name] for name in api.simulate().actors]
    assert all(map(s.curves, birds))
    spread = s.matrices(birds, [48])[0, :, :3, 3].std(axis=0).sum()
    assert spread == pytest.approx(min(spreads.values()), abs=0.01)


_CHECKS = {
    "bake_a_chase.py": ("chase.blend", _chase),
    "build_and_export.py": ("moths.glb", _moths),
    "pick_a_seed.py": ("flock.blend", _seed),
}
_SCRIPTS = sorted(path.name for path in installed.EXAMPLES.glob("*.py"))


@pytest.mark.parametrize("name", _SCRIPTS)
def test_an_example_runs_with_the_bpy_module(scene, name, tmp_path):
    out, check = _CHECKS[name]
    command = [sys.executable, installed.EXAMPLES / name, out]
    check(tmp_path / out, installed.run(command, tmp_path, PYTHONPATH=str(installed.ROOT)))


@pytest.fixture(scope="module")
def settings(zips, tmp_path_factory):
    """A desktop Blender's own folder, with the zip installed from its command line."""
    folder = tmp_path_factory.mktemp("settings")
    install = ("extension", "install-file", "--repo", "user_default", "--enable", zips["behavior"])
    installed.run([installed.desktop_blender(), "--command", *install], folder)
    return folder


@pytest.mark.desktop
@pytest.mark.parametrize("name", _SCRIPTS)
def test_an_example_runs_in_blender_with_the_zip_installed(scene, name, settings):
    out, check = _CHECKS[name]
    script = shutil.copy(installed.EXAMPLES / name, settings)
    command = [installed.desktop_blender(), "-b", "--python", script, "--", out]
    check(settings / out, installed.run(command, settings))


@pytest.mark.desktop
def test_blender_offers_the_command_line(settings):
    def command(*words):
        start = [installed.desktop_blender(), "-c", "behavior"]
        variables = os.environ | {"BLENDER_USER_RESOURCES": str(settings)}
        return subprocess.run([*start, *words], cwd=settings, env=variables, capture_output=True)

    small = ("--frames", "1..2", "--size", "64", "--json")
    made = json.loads(command("takes", "steering", "--seeds", "1..2", "--out", "t", *small).stdout)
    assert [(settings / each["mp4"]).stat().st_size > 0 for each in made["takes"]] == [True, True]
    assert [command(*words).returncode for words in (["check", "flok"], ["bake"])] == [1, 2]
