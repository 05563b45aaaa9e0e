"""What a Dask worker does: run one errand in a process of its own, and hand back its files.

`bpy` needs a main thread and can crash, so no worker loads it. Files travel as bytes, so the
machines need no shared folder.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..model.problems import Origin, Problem

ORDERS, OUT = "errand.json", "out"  # in the errand's folder
_running: set["subprocess.Popen[str]"] = set()


@dataclass(frozen=True)
class Errand:
    """Either frames of a baked file to render, or the words of a `takes` command for one take."""

    program: str  # what the worker must be running
    outside_files: list[str]  # that it must see too
    frames: list[int] = field(default_factory=list)
    words: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    files: dict[str, bytes]
    fault: Problem | None = None


def run(errand: Errand, files: Mapping[str, bytes]) -> Outcome:
    from distributed import get_worker

    # Dask clears this folder after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as name:
        (out := (folder := Path(name)) / OUT).mkdir()
        for each, content in {**files, ORDERS: json.dumps(asdict(errand)).encode()}.items():
            (folder / each).write_bytes(content)
        fault = _carry_out(folder)
        return Outcome({x.name: x.read_bytes() for x in out.iterdir() if x.is_file()}, fault)


def _carry_out(folder: Path) -> Problem | None:
    paths = filter(None, (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.errand_process"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,  # once the worker is gone, writing progress here ends the process
        text=True,
        errors="replace",
    ) as process:
        _running.add(process)
        try:
            answer, said = process.communicate()
        finally:
            _running.discard(process)
    if process.returncode == 0:
        return None
    if process.returncode != 1 or not answer.startswith("{"):
        last = said.strip().rpartition("\n")[2]
        raise RuntimeError(f"Blender stopped with status {process.returncode}, after: {last}")
    fault = json.JSONDecoder().raw_decode(answer)[0]["problems"][0]
    origin = Origin(fault["source"], fault["line"] or 0, fault.get("node", ""))
    return Problem(origin, fault["message"])


def stop_all() -> None:
    """End the errands of the workers in this process."""
    for process in list(_running):
        process.kill()
