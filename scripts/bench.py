"""Compare our speed with a peer's, side by side in one run.

Run it with `python3 scripts/dev.py bench [NAMES]`. The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import behavior_addon as behavior
from bench_blender import bake, flock, length
from bench_characters import Memory, characters
from bench_crowds import avoidance, growth
from bench_instances import instances, playback
from bench_machines import machine
from bench_measures import Comparison, Tally
from bench_nodes import nodes
from bench_relations import relations
from bench_threads import harel, tap


def main() -> int:
    # Characters come first, since theirs is the measure of the whole process's memory.
    every = (
        characters,
        instances,
        flock,
        playback,
        avoidance,
        growth,
        bake,
        length,
        harel,
        tap,
        machine,
        relations,
        nodes,
    )
    benchmarks = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description="Compare our speed with a peer's.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(benchmarks)}")
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"there is no benchmark called {unknown.pop()}")
    behavior.register()
    print(f"bpy {bpy.app.version_string}, {os.cpu_count()} cores", flush=True)
    results: list[Comparison | Memory | Tally] = []
    for name in (name for name in benchmarks if name in names):
        results += (found := benchmarks[name]())
        print(*found, sep="\n", flush=True)
    return int(any(result.missed for result in results))


if __name__ == "__main__":
    os._exit(main())  # with an add-on loaded, bpy 4.x crashes or hangs in the usual exit
