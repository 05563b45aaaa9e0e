import bpy
import pytest

import behavior_addon
from blender import installed


@pytest.fixture
def scene(capfd):
    """An empty scene of 24 frames, with the add-on registered.

    Blender only prints what a handler or a property's update raises, so a traceback fails the test.
    """
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    behavior_addon.register()
    bpy.context.scene.frame_end = 24
    yield bpy.context.scene
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed, printed


@pytest.fixture(scope="session")
def zips(tmp_path_factory):
    return installed.build_zips(tmp_path_factory.mktemp("zips"))
