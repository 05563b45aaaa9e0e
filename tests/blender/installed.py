"""Run scripts in a Blender of their own, into which extensions are installed from their zips."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "scripts" / "examples"
# bpy can hang in an ordinary exit, and Blender's status would hide an exception.
_PRELUDE = """
import os, sys
sys.excepthook = lambda *x: (sys.__excepthook__(*x), sys.stderr.flush(), os._exit(1))
import bpy, addon_utils
sys.path.insert(0, {inside!r})
for archive in {archives!r}:
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
"""


def build_zips(folder):
    """Ours and the example add-on's. Tests in other processes may be using `dist`."""
    copy = folder / "checkout"
    for name in ("behavior_addon", "presets", "scripts"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "blender_manifest.toml"):
        shutil.copy(ROOT / name, copy)
    ours = subprocess.check_output([sys.executable, copy / "scripts/dev.py", "build"], text=True)
    tide = shutil.make_archive(folder / "tide", "zip", copy / "scripts/examples/tide")
    return {"behavior": str(copy / ours.strip()), "tide": str(tide)}


def desktop_blender():
    if (blender := shutil.which(os.environ.get("BLENDER", ""))) is None:
        refuse = pytest.fail if os.environ.get("BEHAVIOR_NEEDS_DESKTOP") else pytest.skip
        refuse("Set BLENDER to a desktop Blender, 4.2 or later.")
    return blender


def run(command, folder, **variables):
    """Gives what it printed. `folder` holds its Blender settings."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=inherited | {"BLENDER_USER_RESOURCES": str(folder), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def run_installed(script, folder, archives, *, blender=None):
    """With the `bpy` module, or in a desktop Blender's background."""
    inside = str(shutil.copytree(ROOT / "tests/desktop/inside", folder / "inside"))
    prelude = _PRELUDE.format(archives=list(archives), inside=inside)
    (path := folder / "script.py").write_text(f"{prelude}{script}\nsys.stdout.flush()\nos._exit(0)")
    start = [blender, "-b", "--python-exit-code", 1, "--python"] if blender else [sys.executable]
    return run([*start, path], folder)
