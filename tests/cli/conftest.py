import pytest

from cli.test_commands import SMALL, behavior, python
from cli.test_rendering import QUICK

TWO_CAMERAS = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene = bpy.context.scene
scene.cycles.use_denoising = False
scene.timeline_markers.new("Cut", frame=1).camera = scene.camera
away = bpy.data.objects.new('Away "B"', scene.camera.data)
away.location.z = -100
scene.collection.objects.link(away)
bpy.ops.wm.save_mainfile()
os._exit(0)
"""


@pytest.fixture(scope="session")
def shot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shot")
    (text := folder / "dots.behavior").write_text(SMALL)
    blend = folder / "dots.blend"
    assert behavior("bake", text, "--out", blend).returncode == 0
    assert python("-c", TWO_CAMERAS, blend).returncode == 0
    return blend


@pytest.fixture(scope="session")
def whole(shot):
    """The frames of one undisturbed run."""
    done = behavior("render", shot, "--out", folder := shot.with_name("whole"), *QUICK)
    assert done.returncode == 0, done.stderr
    return folder
