"""A text that asks for too much is refused within a cap on memory and on processor time."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from behavior_addon.engine.threads import runs as thread_runs
from runs import fault

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

ROOT = Path(__file__).parents[2]
# Each file is checked by a child of its own, so that each has the caps to itself.
CAPPED = """
import os, resource, sys
from behavior_addon.cli.main import main
statuses = []
for path in sys.argv[1:]:
    if not os.fork():
        os.dup2(os.open(path + ".said", os.O_WRONLY | os.O_CREAT), 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        os._exit(main(["check", path]))
    statuses.append(os.waitstatus_to_exitcode(os.wait()[1]))
print(statuses)
"""


def times(count, line):
    """`{n}` is each line's number, and `{m}` the one before."""
    return "".join(line.format(n=n, m=n - 1) + "\n" for n in range(1, count + 1))


def crowd(count):
    return f"actor A\npopulate {count} A\n"


PART = "machine M0:\n  state S:\n    wander()\n"
PATTERN = "relation R:\n  wander()\npattern P0, lasting 1 s:\n  activate R\n"
TOO_MUCH = {
    "file": ("#" * 4_000_000, "over 4 MB"),
    "lines": (times(50_000, "param p{n} = 1"), "over 50,000 lines"),
    "line": ("param x = " + "1+" * 1_900_000, "line 2: This line is too long"),
    "joined lines": ("param x = (\n" + "1 +\n" * 1001 + "1)", "line 2: This line is too long"),
    "sum": ("param x = " + "1 + " * 101 + "1", "too long or nests too deeply"),
    "brackets": ("param x = " + "(" * 900 + "1" + ")" * 900, "nests too deeply"),
    "blocks": ("behavior B:\n" + "".join(" " * n + "if true:\n" for n in range(1, 999)), "40 deep"),
    "classes": ("actor A0\n" + times(4000, "actor A{n}(A{m})"), "100 deep"),
    "doubled events": ("events E0 = a\n" + times(39, "events E{n} = E{m}, E{m}"), "2,000 events"),
    "nested events": ("events E0 = a\n" + times(2000, "events E{n} = E{m}"), "40 deep"),
    "doubled parts": (
        PART + times(30, "machine M{n}:\n  state S:\n    run M{m}\n  state T:\n    run M{m}"),
        "2,000 states",
    ),
    "nested parts": (PART + times(600, "machine M{n}:\n  state S:\n    run M{m}"), "100 deep"),
    "long parts": (
        PART + "    wander()\n" * 2000 + "machine M:\n" + times(600, "  state S{n}:\n    run M0"),
        "50,000 lines",
    ),
    "doubled plays": (
        PATTERN + times(30, "sequence P{n}:\n  play P{m}\n  play P{m}"),
        "2,000 plays",
    ),
    "nested plays": (PATTERN + times(900, "sequence P{n}:\n  play P{m}"), "40 deep"),
    "long plays": (
        "sequence P0:\n" + "  wait 1 s\n" * 2000 + "sequence P:\n" + "  play P0\n" * 1000,
        "50,000 lines",
    ),
    "scattered": ("set:\n  scattered(count=1e9)", "5000"),
    "pieces": ("set:\n" + "  scattered(count=5000)\n" * 500, "line 7: .*20,000 pieces"),
    "group": ("set:\n  G0 = box()\n" + times(40, "  G{n} = group(G{m}, G{m})"), "20,000 pieces"),
    "terrain": ("set:\n" + "  terrain()\n" * 9000, "10,000,000 triangles"),
    "houses": ("set:\n" + "  terrace((0, 0, 0), (1e6, 0, 0), storeys=20)\n" * 99, "triangles"),
    "streets": ("set:\n  S = curve((0, 0, 0), (1e9, 0, 0))\n  lanes_of(S)", "line 4: .*350 km"),
    "keyed set": (
        'set:\n  timing(seconds=36000)\n  G = scattered("box", count=999)\n  key(G, 1, (1, 0, 0))',
        "line 5: .*objects times frames",
    ),
    "count": (crowd("1e12"), "line 3: .*count"),
    "counts": (
        "actor A\n" + times(200, "populate 1e6 A, named N{n}"),
        "line 4: .*1,000,000 actors",
    ),
    "created": ("actor A\nthread T for world:\n  create 1e12 A", "50,000 new actors"),
    "frames": ("set:\n  timing(seconds=36000, fps=1000)", "line 3: .*1,000,000 frames"),
    "ticks": ("set:\n  timing(seconds=36000, tick_rate=10000)", "line 3: .*10,000,000"),
    "pre-roll": ("set:\n  timing(pre_roll=3600, tick_rate=10000)", "line 3: .*10,000,000"),
    "actors x frames": (crowd(10**6) + "set:\n  timing(seconds=600)", "actors times frames"),
    "attributes": (crowd(50_000) + "actor:\n" + times(4001, "  a{n} = 1"), "200,000,000"),
    "threads": (crowd(50_000) + times(4001, "thread T{n}:\n  wait 1 s"), "200,000,000"),
    "window": (crowd(200_001) + "signals:\n  w = window(position, 1000)", "line 5: .*200,000,000"),
    "events": ("thread T:\n  repeat 1e9 times:\n    request a", "1,000 times in one tick"),
    "passes": ("thread T:\n  repeat 1e9 times:\n    wander()", "100 times without waiting"),
    "messages": (crowd(30_000) + 'thread T:\n  send "x" to kin', "2,000,000 pairs"),
    "pairs": (crowd(30_000) + "relation R from A:\n  flee(source)", "2,000,000 pairs"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    paths = {name: folder / f"{name}.behavior" for name in TOO_MUCH}
    for name, path in paths.items():
        path.write_text(f"format 1\n{TOO_MUCH[name][0]}")
    # Each of the library's threads would count against the cap.
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *paths.values()]
    run = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    statuses = json.loads(run.stdout.splitlines()[-1])
    said = (Path(f"{path}.said").read_text() for path in paths.values())
    return dict(zip(paths, zip(statuses, said, strict=True), strict=True))


@pytest.mark.parametrize("what", TOO_MUCH)
def test_too_much_is_refused_with_one_message(what, outcomes):
    status, said = outcomes[what]
    assert (status, said.count("\n")) == (1, 1), said
    assert re.search(rf"{re.escape(what)}\.behavior.*{TOO_MUCH[what][1]}", said)


def test_nested_loops_count_together(monkeypatch):
    monkeypatch.setattr(thread_runs, "MAX_ALL_PASSES", 500)
    text = "thread T:\n  repeat 99 times:\n    repeat 99 times:\n      let a = 1"
    assert "500 times without waiting" in fault(text).message
