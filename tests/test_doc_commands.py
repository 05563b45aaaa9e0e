"""The commands in the docs, cut down to a few actors, frames and pixels."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from behavior_addon.cli.arguments import parse_arguments

ROOT = Path(__file__).parents[1]
_TEXT = "".join(page.read_text("utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
_SHOWN = re.findall(r"^    behavior ([^#\n]+)", _TEXT, re.M)
_INLINE = re.findall(r"`behavior (\w+ [a-z][^`]* --out [^`]+)`", _TEXT)


def _run(words, folder):
    done = subprocess.run(
        [sys.executable, "-m", "behavior_addon", *words],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the files that the commands name."""
    made = tmp_path_factory.mktemp("commands")
    _run(["bake", "thrown_ball", "--out", "shot.blend"], made)
    _run(["export", "walk", "--out", "Hero.glb"], made)
    return made


@pytest.mark.parametrize("command", [*_SHOWN, *_INLINE])
def test_a_command_in_the_docs_runs(command, folder):
    words = shlex.split(command)
    if (given := parse_arguments(words)).command in ("render", "takes"):
        words += ["--size", "32", *["--seeds", "1"] * (given.command == "takes")]
    if "--scheduler" in words:  # which tests/cli/test_cluster.py tries with a real one
        del words[(at := words.index("--scheduler")) : at + 2]
    if given.source in ("murmuration", "plaza", "herd"):
        words += ["--set", "count=5"]
    words += ["--frames", "1..2"] * (given.command != "explain")
    assert _run(words, folder).strip()
