"""The zip, installed into each version of Blender."""

import importlib.metadata
import sys

import pytest

from blender import installed

pytestmark = pytest.mark.packaging


@pytest.mark.parametrize("name", ["behavior", "tide"])
def test_blenders_own_validator_accepts_the_zip(zips, name, tmp_path):
    files = importlib.metadata.files("bpy")
    (validator,) = (file.locate() for file in files if file.name == "blender_ext.py")
    assert "Success" in installed.run([sys.executable, validator, "validate", zips[name]], tmp_path)


_SHOT = """
def api():
    return bpy.context.window_manager.behavior_api

bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_cube_add()
text = api().parse("format 1\\nbehavior Going:\\n    tide__drift(speed=2 + tide__level())\\n")
api().scene.add(bpy.data.objects["Cube"], text).to_nodes()

def place():
    bpy.context.scene.frame_set(1)
    bpy.context.scene.frame_set(12)
    return bpy.data.objects["Cube"].location[:]

first = place()
assert first[0] > 0.1, first
"""


def test_twenty_times_off_and_on_leave_nothing_behind_and_the_shot_plays(zips, tmp_path):
    script = f"""{_SHOT}
import leftovers

def use():
    yield
    assert place() == first

for _ in leftovers.cycles(use):
    pass
assert "behavior_addon" not in sys.modules, "an absolute import reached another copy"
print("Played", first)
"""
    assert "Played" in installed.run_installed(script, tmp_path, [zips["tide"], zips["behavior"]])


@pytest.mark.parametrize("where", ["module", pytest.param("desktop", marks=pytest.mark.desktop)])
def test_the_example_add_on_installs_after_ours_and_is_missed_once_removed(zips, where, tmp_path):
    script = f"""{_SHOT}
addon_utils.disable("bl_ext.user_default.tide", default_set=True)
print(*api().scene.problems())
addon_utils.enable("bl_ext.user_default.tide", default_set=True)
assert place() == first and not api().scene.problems()
"""
    blender = installed.desktop_blender() if where == "desktop" else None
    printed = installed.run_installed(script, tmp_path, zips.values(), blender=blender)
    assert "'tide__drift' needs the add-on with the prefix 'tide'" in printed
