import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import behavior_addon
from behavior_addon.cli.main import main

ROOT = Path(__file__).parents[2]
SMALL = """format 1
param count = 3
actor Dot:
    color = rgb(1, 0, 0)
populate count Dot inside Pen, spacing 1
behavior Moving:
    move((6, 0, 0))
    wrap(Pen)
set:
    Pen = box(size=4, visible=false)
    timing(seconds=1)
"""


@pytest.fixture
def small(tmp_path):
    path = tmp_path / "small shot.behavior"
    path.write_text(SMALL)
    return path


def python(*words, **environment):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, env=os.environ | environment
    )


def behavior(*words, **environment):
    """The command in a process of its own, as those that load Blender need."""
    return python("-m", "behavior_addon", *words, **environment)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def baked(path, frame):
    """What a Blender without the add-on finds in a file."""
    code = (
        "import bpy, json, os, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]);"
        "s = bpy.context.scene; s.frame_set(int(sys.argv[2]));"
        "found = {o.name: o.matrix_world.translation[:] for o in s.objects};"
        "print(json.dumps([found, s.frame_start, s.frame_end]), file=sys.stderr, flush=True);"
        "os._exit(0)"
    )
    return json.loads(python("-c", code, path, frame).stderr.splitlines()[-1])


def test_presets_lists_every_preset_with_its_parameters(capsys):
    assert main(["presets"]) == 0
    assert "count = 200" in capsys.readouterr().out
    assert main(["presets", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["presets"]
    assert {x["name"] for x in listed if x["kind"] == "scene"} >= {"flock", "school", "steering"}
    own = {"flock", "wander", "follow_path", "chase", "flee", "follow_leader"}
    assert {x["name"] for x in listed if x["kind"] == "behavior"} >= own


def test_simulate_writes_a_row_for_each_actor_and_frame(tmp_path, small, capsys):
    tracks, events = tmp_path / "new" / "tracks.csv", tmp_path / "events.csv"
    options = ["--frames", "-24..48", "--fps", "60", "--set", "count=5", "--quiet"]
    assert (
        main(["simulate", str(small), "--tracks", str(tracks), "--events", str(events), *options])
        == 0
    )
    assert capsys.readouterr() == ("", "")
    table = rows(tracks)
    assert list(table[0]) == ["frame", "actor", "class", "x", "y", "z", "vx", "vy", "vz", "state"]
    assert (len(table), table[0]["frame"], table[-1]["frame"]) == (5 * 73, "-24", "48")
    assert (table[-1]["actor"], table[-1]["class"], float(table[-1]["vx"])) == ("Dot.004", "Dot", 6)
    x = np.array([float(row["x"]) for row in table]).reshape(73, 5)
    jumps = [(str(at - 23), f"Dot.00{actor}") for at, actor in np.argwhere(np.diff(x, axis=0) < 0)]
    assert [(row["frame"], row["actor"]) for row in rows(events)] == jumps != []


def test_the_seed_picks_the_take(tmp_path):
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        main(
            [
                "simulate",
                "wander",
                "--frames",
                "1..9",
                "--seed",
                seed,
                "--tracks",
                str(tmp_path / name),
            ]
        )
    assert rows(tmp_path / "a") == rows(tmp_path / "b") != rows(tmp_path / "c")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["simulate", "flok"], "Did you mean 'flock'?"),
        (["check", "missing.behavior"], "missing.behavior: No such file"),
        (["simulate", "flock", "--set", "cuont=3"], "Did you mean 'count'?"),
        (["simulate", "flock", "--set", "count=2.5"], "whole number"),
        (["simulate", "flock", "--set", "count=-1"], "at least 0"),
        (["simulate", "flock", "--set", "speed=1,5"], "Write 1.5"),
        (["simulate", "flock", "--set", "speed=fast"], "'fast' has no fixed value"),
        (["simulate", "flock", "--fps", "0"], "no frame rate"),
        (["simulate", "flock", "--frames", "1..9999999"], "at most 1,000,000"),
    ],
)
def test_bad_input_gives_one_message_and_status_1(words, message, capsys):
    assert main(words) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["fly"],
        ["bake", "flock"],
        ["check", "flock", "--frames", "9..1"],
        ["check", "flock", "--set", "x"],
    ],
)
def test_bad_usage_gives_status_2(words, capsys):
    assert main(words) == 2
    assert "usage:" in capsys.readouterr().err


def test_check_gives_the_file_and_line_as_json(small, capsys):
    assert main(["check", str(small)]) == 0
    small.write_text(SMALL.replace("wrap(Pen)", "wrap(Pne)"))
    capsys.readouterr()
    assert main(["check", str(small), "--json"]) == 1
    (problem,) = json.loads(capsys.readouterr().out)["problems"]
    assert (problem["source"], problem["line"]) == (str(small), 8)


def test_a_fault_midway_leaves_the_earlier_output_and_the_source_alone(tmp_path, small):
    tracks = tmp_path / "tracks.csv"
    tracks.write_text("earlier")
    small.write_text(text := SMALL.replace("(6, 0, 0)", "(sqrt(9 - frame), 0, 0)"))
    assert main(["simulate", str(small), "--tracks", str(tracks)]) == 1
    assert main(["simulate", str(small), "--frames", "1..2", "--tracks", str(small)]) == 1
    assert (tracks.read_text(), small.read_text()) == ("earlier", text)
    assert len(list(tmp_path.iterdir())) == 2


def test_the_demo_bakes_what_simulate_gives_and_renders_a_movie(tmp_path):
    done = behavior("demo", "--out", tmp_path, "--frames", "39..40", "--set", "count=20", "--json")
    assert json.loads(done.stdout)["actors"] == 21
    assert "Error" not in done.stderr
    assert (tmp_path / "flock.mp4").read_bytes()[4:8] == b"ftyp"
    found, *frames = baked(tmp_path / "flock.blend", 40)
    motion = behavior_addon.simulate("flock", params={"count": 20})
    assert frames == [39, 40]
    np.testing.assert_allclose(
        [found[name] for name in motion.actors], motion.positions(40), atol=1e-5
    )


def test_a_blend_can_be_simulated_and_baked_again_but_is_not_overwritten_unasked(tmp_path, small):
    blend, tracks = tmp_path / "shot.blend", tmp_path / "tracks.csv"
    assert behavior("bake", small, "--out", blend).returncode == 0
    saved = blend.read_bytes()
    refused = behavior("bake", blend, "--out", blend)
    assert (refused.returncode, "--overwrite" in refused.stderr) == (1, True)
    stale = behavior("simulate", blend, "--tracks", tracks, "--set", "count=4")
    assert "stale" in stale.stderr
    assert blend.read_bytes() == saved
    assert (
        behavior("bake", blend, "--out", blend, "--overwrite", "--set", "count=4").returncode == 0
    )
    assert Path(f"{blend}1").read_bytes() == saved
    last = rows(tracks)[-1]
    assert baked(blend, 24)[0][last["actor"]] == pytest.approx(
        [float(last[x]) for x in "xyz"], abs=1e-5
    )


def test_a_file_that_is_no_blend_gives_one_message(tmp_path):
    (broken := tmp_path / "broken.blend").write_text("words")
    done = behavior("check", broken)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "broken.blend" in done.stderr


@pytest.mark.parametrize("egl", ["present", "missing"])
def test_render_writes_frames_that_show_the_actors_with_or_without_egl(tmp_path, small, egl):
    environment = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"} if egl == "missing" else {}
    done = behavior(
        "render", small, "--out", tmp_path / "frames", "--frames", "2..3", **environment
    )
    assert done.returncode == 0, done.stderr
    if egl == "missing" and sys.platform == "linux":
        assert "Cycles" in done.stderr
    assert sorted(file.name for file in (tmp_path / "frames").iterdir()) == ["0002.png", "0003.png"]
    red, green, _ = np.array(Image.open(tmp_path / "frames" / "0003.png").convert("RGB"), int).T
    assert (red - green > 80).sum() > 20


def test_a_table_never_replaces_a_blend(tmp_path):
    (precious := tmp_path / "precious.blend").write_text("mine")
    assert main(["simulate", "wander", "--tracks", str(precious)]) == 1
    assert precious.read_text() == "mine"


def test_export_bakes_and_writes_one_animation_with_only_json_on_stdout(small, tmp_path):
    out = tmp_path / "new folder" / "shot.gltf"
    done = behavior(
        "export", small, "--out", out, "--frames", "3..12", "--set", "count=2", "--json"
    )
    assert (done.returncode, done.stderr) == (0, "")
    result = {"ok": True, "out": str(out), "frames": [3, 12], "problems": []}
    assert json.loads(done.stdout) == result
    assert sorted(path.name for path in out.parent.iterdir()) == ["shot.bin", "shot.gltf"]
    content = json.loads(out.read_text())
    (animation,) = content["animations"]
    moved = {content["nodes"][x["target"]["node"]]["name"] for x in animation["channels"]}
    assert len([name for name in moved if name.startswith("Dot")]) == 2
    assert "Pen" not in [node["name"] for node in content["nodes"]]
    times = content["accessors"][animation["samplers"][0]["input"]]
    assert [*times["min"], *times["max"]] == pytest.approx([3 / 24, 12 / 24])


def test_export_leaves_its_source_alone(small, tmp_path):
    source, link = tmp_path / "shot.blend", tmp_path / "link.fbx"
    assert behavior("bake", small, "--out", source).returncode == 0
    before = source.read_bytes()
    link.symlink_to(source)
    for out, message in ((link, "overwrite the source"), (tmp_path / "shot.obj", ".usdc")):
        done = behavior("export", source, "--out", out)
        assert (done.returncode, message in done.stderr) == (1, True)
    out = tmp_path / "shot.abc"
    done = behavior("export", source, "--out", out, "--seed", 4)
    assert (done.stdout, done.stderr) == (f"Wrote {out}\n", "")
    assert (source.read_bytes(), out.stat().st_size > 0) == (before, True)


def test_a_pre_roll_moves_actors_before_the_first_frame(small, tmp_path):
    def track(*options):
        assert main(["simulate", str(small), "--tracks", str(tmp_path / "t.csv"), *options]) == 0
        with (tmp_path / "t.csv").open() as file:
            return [(int(row["frame"]), row["x"]) for row in csv.DictReader(file)]

    early = [(frame - 12, x) for frame, x in track() if frame > 12]
    assert track("--pre-roll", "0.5")[: len(early)] == early
