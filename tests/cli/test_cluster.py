"""Real Dask schedulers and workers, all on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

import psutil
import pytest
from distributed import Client

from behavior_addon.cli import errands
from cli.test_commands import ROOT, SMALL, behavior, python
from cli.test_rendering import QUICK, contents, started, wait_for

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler, and its two workers."""
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
            process = psutil.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", card := tmp_path / "card")
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]
        options = ("--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "scratch")
        workers = [start("worker", address, *options) for _ in range(2)]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_frames_equal_a_single_run_though_a_worker_is_killed(shot, whole, cluster, tmp_path):
    address, workers = cluster
    words = ("render", shot, "--out", out := tmp_path / "frames", *QUICK, "--scheduler", address)
    with started(*words) as process:
        wait_for(lambda: contents(out) and workers[0].children(), process)
        assert len(contents(out)) < 24
        workers[0].kill()
        assert process.wait(timeout=240) == 0, process.stderr.read()
    assert contents(out) == contents(whole)


def test_a_worker_that_would_make_another_picture_is_refused(cluster, tmp_path):
    script = "from behavior_addon.cli.fingerprints import of_program; print('=', of_program())"
    lines = python("-c", script).stdout.splitlines()  # among which are Blender's own
    (program,) = (line[2:] for line in lines if line.startswith("= "))
    jobs = [errands.Errand("another", []), errands.Errand(program, [str(tmp_path / "wood.png")])]
    with Client(cluster[0]) as client:
        faults = [
            each.fault.message for each in client.gather(client.map(errands.run, jobs, files={}))
        ]
    assert "Install the same" in faults[0]
    assert "wood.png" in faults[1]


def test_a_local_cluster_listens_on_loopback_only_and_makes_the_same_takes(tmp_path):
    (source := tmp_path / "-a 'shot'.behavior").write_text(SMALL)
    words = ("takes", source, "--seeds", "1..2", "--set", "count=2", "--frames", "3..4", *QUICK)
    listening = set()

    def look():
        with suppress(psutil.Error):
            for each in (own := psutil.Process(process.pid), *own.children(recursive=True)):
                listening.update(x.laddr.ip for x in each.net_connections() if x.status == "LISTEN")
        return list(tmp_path.glob("there/*.json"))

    with started(*words, "--out", tmp_path / "there", "--jobs", 2) as process:
        wait_for(look, process)
        assert (process.wait(timeout=240), "Traceback" in process.stderr.read()) == (0, False)
    assert listening == {"127.0.0.1"}
    assert behavior(*words, "--out", tmp_path / "here").returncode == 0
    for name in ("contact_sheet.png", "index.html", "seed-2.json"):
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_no_scheduler_or_no_dask_gets_one_message(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        done = behavior("render", "flock", "--out", tmp_path, "--scheduler", address)
    assert (done.returncode, done.stderr.count("\n"), address in done.stderr) == (1, 1, True)
    code = "import sys; sys.modules['distributed'] = None; import behavior_addon.__main__"
    done = python("-c", code, "render", "flock", "--out", tmp_path, "--jobs", 2)
    assert (done.returncode, done.stderr.count("\n"), "[cluster]" in done.stderr) == (1, 1, True)
