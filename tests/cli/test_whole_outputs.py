"""A full disk, Ctrl-C or an error midway leaves every file as it was."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
import pytest

from behavior_addon.api import outputs
from behavior_addon.blender.files import exporting, file_formats
from behavior_addon.cli.console import Console
from behavior_addon.cli.main import main

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.usefixtures("ctrl_c")

ROOT = Path(__file__).parents[2]
SHOT = """format 1
param pace = 1
param last = 100
actor Dot
populate 2 Dot, spacing 1
thread Moving:
    loop:
        request step_on
        move((pace, 0, sqrt(last - time)))
        wait for tick
set:
    timing(seconds=0.5)
"""
COMMANDS = {
    "simulate": "simulate {source} --tracks {out}/tracks.csv --events {out}/events.csv",
    "bake": "bake {source} --out {out}/shot.blend",
    "demo": "demo {source} --no-video --out {out}",
    **{x: f"export {{source}} --out {{out}}/shot{x}" for x in exporting.SUFFIXES},
}


def contents(folder):
    return {str(x.relative_to(folder)): x.is_file() and x.read_bytes() for x in folder.rglob("*")}


@contextmanager
def room_for(size):
    """No file grows past this many bytes. Python ignores the signal, so a write fails instead."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(params=[name for name in COMMANDS if name not in (".glb", ".usda")])
def words(request, tmp_path):
    """A command that has been run once, and would now write something else."""
    source = tmp_path / "shot.behavior"
    source.write_text(SHOT)
    found = [x.format(source=source, out=tmp_path) for x in COMMANDS[request.param].split()]
    assert main([*found, "--quiet"]) == 0
    return [*found, "--quiet", "--set", "pace=2"]


def test_faults_midway_leave_the_earlier_output_and_the_source(
    words, tmp_path, monkeypatch, capsys
):
    before = contents(tmp_path)
    assert main([*words, "--set", "last=0.3"]) == 1
    assert "line 9" in capsys.readouterr().err
    assert contents(tmp_path) == before

    with monkeypatch.context() as patch:
        patch.setattr(Console, "progress", lambda *_: signal.raise_signal(signal.SIGINT))
        assert main(words) == 130
    assert contents(tmp_path) == before

    with monkeypatch.context() as patch:  # once everything is written, but not yet in its place
        patch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
        assert main(words) == 130
    assert contents(tmp_path) == before

    assert main(words) == 0
    assert contents(tmp_path) != before


def test_a_full_disk_leaves_the_earlier_output_and_the_source(words, tmp_path, capsys):
    before = contents(tmp_path)
    largest = max(len(x) for name, x in before.items() if x and name != "shot.behavior")
    for share in (0, 0.5, 0.95):
        with room_for(int(share * largest)):
            status = main(words)
        assert contents(tmp_path) == before
        (message,) = capsys.readouterr().err.splitlines()
        assert status == 1
        assert message.startswith(f"error: {tmp_path}")
        assert "free space" in message


@pytest.mark.parametrize("suffix", [x for x in exporting.SUFFIXES if x != ".abc"])
@pytest.mark.usefixtures("capsys")  # pytest would keep what is printed in a file
def test_a_disk_that_fills_during_an_export_leaves_the_earlier_one(suffix, tmp_path, monkeypatch):
    (source := tmp_path / "shot.behavior").write_text(SHOT)
    (out := tmp_path / f"shot{suffix}").write_text("earlier")
    before, call = contents(tmp_path), file_formats.call
    with ExitStack() as stack:

        def call_with_little_room(*arguments, **options):
            stack.enter_context(room_for(1000))
            call(*arguments, **options)

        monkeypatch.setattr(file_formats, "call", call_with_little_room)
        status = main(["export", str(source), "--out", str(out), "--quiet"])
    assert (status, contents(tmp_path)) == (1, before)


def test_alembic_is_not_started_without_room_for_its_file(tmp_path, monkeypatch, capsys):
    (source := tmp_path / "shot.behavior").write_text(SHOT)
    words, usage = ["export", str(source), "--out", str(tmp_path / "a.abc")], shutil.disk_usage(".")
    assert main(words) == 0
    free = (tmp_path / "a.abc").stat().st_size * 3 // 4
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=free))
    assert main(words) == 1
    assert "which is not free" in capsys.readouterr().err


def test_baking_over_the_source_on_a_full_disk_keeps_it_and_its_backup(tmp_path):
    (source := tmp_path / "shot.behavior").write_text(SHOT)
    blend = tmp_path / "shot.blend"
    again = ["bake", str(blend), "--out", str(blend), "--overwrite", "--quiet"]
    assert main(["bake", str(source), "--out", str(blend), "--quiet"]) == 0
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False)
    before = contents(tmp_path)
    assert "shot.blend1" in before
    # There is room for the new file, which is compressed, but not for a copy of the old one.
    with room_for(blend.stat().st_size - 1):
        assert main(again) == 1
    assert contents(tmp_path) == before
    assert main(again) == 0
    assert (tmp_path / "shot.blend1").read_bytes() == before["shot.blend"]


def test_ctrl_c_inside_blenders_exporter_stops_the_command(tmp_path, monkeypatch):
    (source := tmp_path / "shot.behavior").write_text(SHOT)
    from io_scene_fbx import encode_bin

    def write_half(path, *_):
        Path(path).write_bytes(b"Kaydara")
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(encode_bin, "write", write_half)
    assert main(["export", str(source), "--out", str(tmp_path / "shot.fbx")]) == 130
    assert list(contents(tmp_path)) == ["shot.behavior"]


def test_ctrl_c_between_two_files_waits_until_both_are_in_place(tmp_path, monkeypatch):
    paths, replace = (tmp_path / "a.csv", tmp_path / "b.csv"), os.replace

    def write_both():
        with outputs.whole_files(*paths) as drafts:
            for draft in drafts:
                draft.write_text("new")

    monkeypatch.setattr(os, "replace", lambda *x: (replace(*x), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        write_both()
    assert contents(tmp_path) == {"a.csv": b"new", "b.csv": b"new"}


def test_a_table_keeps_its_link_and_its_permissions_and_may_have_the_longest_name(tmp_path):
    real, link = tmp_path / f"{'n' * 251}.csv", tmp_path / "link.csv"
    real.touch(0o640)
    link.symlink_to(real)
    assert main(["simulate", "wander", "--frames", "1..2", "--tracks", str(link), "--quiet"]) == 0
    assert link.is_symlink()
    assert real.read_text().startswith("frame,actor")
    assert real.stat().st_mode & 0o777 == 0o640


def test_names_that_the_terminal_cannot_show_stop_nothing(tmp_path):
    (source := tmp_path / "鳥 'a' \"b\".behavior").write_text(SHOT)
    command = [sys.executable, "-m", "behavior_addon", "check", str(source)]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert "\\u9ce5" in run.stdout


@pytest.mark.parametrize("command", ["simulate", "bake", ".gltf", ".fbx", ".abc", ".usdc"])
def test_a_path_may_hold_any_script_spaces_and_signs(command, tmp_path, capsys):
    folder = tmp_path / "طير 鳥 'a' \"b\" #1 {c} [d] %s $e"
    folder.mkdir()
    (source := folder / "é =1.behavior").write_text(SHOT)
    words = [x.format(source=source, out=folder) for x in COMMANDS[command].split()]
    assert main(words) == 0
    assert f"Wrote {words[-1]}" in capsys.readouterr().out
    assert Path(words[-1]).stat().st_size
    assert list(tmp_path.iterdir()) == [folder]
