import json
import re
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from behavior_addon.cli.main import main
from cli.test_commands import ROOT, behavior, python

QUICK = ("--engine", "cycles", "--samples", 1, "--size", "64x36")
DECODE = """
import bpy, os, sys
scene = bpy.context.scene
editor = scene.sequence_editor_create()
strips = editor.strips if hasattr(editor, "strips") else editor.sequences
scene.frame_end = strips.new_movie("Movie", sys.argv[1], 1, 1).frame_final_duration
scene.render.resolution_x, scene.render.resolution_y = bpy.data.movieclips.load(sys.argv[1]).size
scene.view_settings.view_transform, scene.render.filepath = "Standard", sys.argv[2] + "/"
bpy.ops.render.render(animation=True)
os._exit(0)
"""


def pixels(path):
    return np.array(Image.open(path).convert("RGB"), int)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.glob("[0-9]*")}


def times(folder):
    return {each.name: each.stat().st_mtime_ns for each in folder.glob("[0-9]*")}


def started(*words, **how):
    command = [sys.executable, "-m", "behavior_addon", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes, **how)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def test_size_camera_and_samples_are_used_and_changing_one_renders_again(shot, whole, tmp_path):
    first = pixels(whole / "0003.png")
    assert first.shape == (36, 64, 3)
    assert (first[..., 0] - first[..., 1] > 60).any()
    common = ("render", shot, "--out", out := tmp_path / "it's ##.png", "--frames", 3, *QUICK)
    assert behavior(*common, "--samples", 16).returncode == 0
    smooth = pixels(out := out.with_name("it's 03.png"))
    assert len(np.unique(smooth)) > len(np.unique(first))
    assert behavior(*common, "--camera", 'Away "B"').returncode == 0
    assert not (pixels(out)[..., 0] - pixels(out)[..., 1] > 60).any()
    refused = behavior(*common, "--camera", "Away B")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "Did you mean 'Away \"B\"'" in refused.stderr


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_render_goes_on_where_it_was(shot, whole, tmp_path, stop):
    words = ("render", shot, "--out", tmp_path, *QUICK, "--json")
    with started(*words) as process:
        wait_for((tmp_path / "0002.png").exists, process)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert contents(tmp_path).items() < contents(whole).items()
    (tmp_path / "0001.png").write_bytes(contents(whole)["0001.png"][:-20])
    kept = {name: at for name, at in times(tmp_path).items() if name != "0001.png"}
    done = behavior(*words)
    assert json.loads(done.stdout)["rendered"] == 24 - len(kept)
    assert re.search(rf"Rendering frame {len(kept) + 2} of 24, \d\d:\d\d left", done.stderr)
    assert kept.items() <= times(tmp_path).items()
    assert contents(tmp_path) == contents(whole)


def test_frames_are_kept_for_a_longer_range_but_not_for_another_seed(shot, tmp_path):
    def rendered(*words):
        done = behavior("render", shot, "--out", tmp_path, *QUICK, "--json", "--frames", *words)
        return json.loads(done.stdout)["rendered"]

    asked = (["2..3"], ["1..5"], ["1..2", "--again"], ["1..3", "--seed", 5])
    assert [rendered(*each) for each in asked] == [2, 3, 2, 3]


def test_a_full_disk_keeps_the_earlier_movie_and_the_frames_for_the_next(shot, whole, tmp_path):
    (movie := tmp_path / "映画 1.mp4").write_text("earlier")
    most = max(map(len, contents(whole).values())) + 600  # enough for a frame, but not a movie

    def cap():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    words = ("render", shot, "--out", movie, *QUICK, "--json")
    with started(*words, preexec_fn=cap) as process:
        assert "free space" in process.communicate()[1]
    assert (process.returncode, movie.read_text()) == (1, "earlier")
    assert json.loads(behavior(*words).stdout)["rendered"] == 0
    assert list(tmp_path.iterdir()) == [movie]
    assert python("-c", DECODE, movie, tmp_path / "decoded").returncode == 0
    assert contents(tmp_path / "decoded").keys() == contents(whole).keys()
    frames = np.array([pixels(each) for each in sorted(whole.iterdir())])
    for number in (0, 5, 11):
        errors = abs(frames - pixels(tmp_path / "decoded" / f"{number + 1:04}.png")).mean((1, 2, 3))
        assert (errors.argmin(), errors.min() < 4) == (number, True)


def test_an_engine_that_cannot_run_is_refused_if_it_was_asked_for(shot, tmp_path):
    without = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    done = behavior("render", shot, "--out", tmp_path, "--engine", "eevee", **without)
    assert (done.returncode, "libegl1" in done.stderr, contents(tmp_path)) == (1, True, {})


@pytest.mark.parametrize(
    "words",
    [
        "render flock --out x --size 0x5",
        "render flock --out x --size 99999x5",
        "render flock --out x --samples 0",
        "render flock --out x --jobs 2 --scheduler tcp://127.0.0.1:1",
        "takes flock --out x",
        "takes flock --out x --seeds 5..1",
        "takes flock --out x --seeds 1..999999999",
        "takes flock --out x --sweep count=1,,2",
    ],
)
def test_bad_options_give_status_2(words, capsys):
    assert main(words.split()) == 2
    assert "usage:" in capsys.readouterr().err
