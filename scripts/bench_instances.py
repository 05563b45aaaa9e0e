"""Benchmarks of instanced crowds: live playback against Blender's Boids, and a large bake."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import behavior_addon as behavior
from bench_blender import boids
from bench_measures import RULES, SCENE, Comparison, Tally, timed

_BIRDS = f'{RULES}{SCENE}    look(Bird, "bird", size=0.5)\n'
_ROOT = Path(__file__).parents[1]


def playback() -> list[Comparison]:
    """Each plays frames that it has never simulated, in alternation, through `frame_set`."""
    count, frames = 10_000, range(2, 62)
    theirs, ours = boids(count), bpy.data.scenes.new("Ours")
    document = behavior.parse(_BIRDS)
    behavior.scene.add_scene(document, params={"count": count}, scene=ours, form="instances")
    ours.frame_set(1)
    steps = [(timed(ours.frame_set, x), timed(theirs.frame_set, x)) for x in frames]
    graph: Any = ours.view_layers[0].depsgraph
    drawn = [x.matrix_world.translation[:] for x in graph.object_instances if x.is_instance]
    np.testing.assert_allclose(
        drawn, behavior.scene.simulate(ours).positions(frames[-1]), atol=1e-4
    )
    cached = statistics.median(timed(ours.frame_set, x) for x in frames)
    mine, peer = (statistics.median(each) for each in zip(*steps, strict=True))
    return [
        Comparison(f"Live playback of {count:,} birds", mine, "Boids", peer, 4),
        Comparison("The same frames again, from our cache", cached, "Boids", peer),
    ]


def instances() -> list[Tally]:
    """The whole `behavior bake` command, saving included, in a process of its own."""
    if sys.platform == "win32":
        return []
    count, frames = 100_000, 250
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder) / "birds.behavior", Path(folder) / "birds.blend"
        source.write_text(_BIRDS, "utf-8")
        command = [sys.executable, "-m", "behavior_addon", "bake", str(source), "--out", str(out)]
        command += ["--as", "instances", "--set", f"count={count}", "--frames", f"1..{frames}"]
        began = time.perf_counter()
        with subprocess.Popen([*command, "--quiet"], cwd=_ROOT) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        cost = f"{time.perf_counter() - began:.0f} s, {out.stat().st_size / 1e6:.0f} MB on disk"
    what = f"Bake of {count:,} instances x {frames} frames ({cost}), peak GB"
    return [Tally(what, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 4)]
