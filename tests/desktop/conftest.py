"""One desktop Blender, with the built zip installed, that runs scenarios on request."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSIDE = Path(__file__).parent / "inside"
_PATIENCE = 240  # seconds; only so that a hang ends


class Desktop:
    def __init__(self, command, out, environment):
        self.out, self._command, self._environment = out, command, environment
        self._process = None

    def _start(self, settings, *arguments):
        folder = self.out / settings
        folder.mkdir(exist_ok=True)
        return subprocess.Popen(
            [*self._command, "--factory-startup", *map(str, arguments)],
            env=self._environment | {"BLENDER_USER_RESOURCES": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, scenario):
        """After a failure the window is closed, so that the next scenario starts clean."""
        self._process = self._process or self._start(
            "settings",
            *("--enable-event-simulate", "--window-geometry", 0, 0, 1000, 700),
            *("--python", INSIDE / "serve.py"),
        )
        print(scenario, file=self._process.stdin, flush=True)
        output = _read(self._process, f"End of {scenario}")
        if "Traceback" in output or f"End of {scenario}" not in output:
            self.close()
            pytest.fail(output, pytrace=False)

    def run_without_addon(self, path, script):
        self.close()
        with self._start("bare", "--background", path, "--python", INSIDE / script) as process:
            output = _read(process)
        assert "Traceback" not in output, output
        assert process.returncode == 0, output

    def close(self):
        if self._process is not None:
            with self._process as process:
                process.stdin.close()
                _read(process)
            self._process = None


def _read(process, last_line=None):
    def kill():
        # xvfb-run passes no signal on to Blender or its display.
        os.killpg(process.pid, signal.SIGTERM) if os.name == "posix" else process.kill()

    watchdog, lines = threading.Timer(_PATIENCE, kill), []
    watchdog.start()
    try:
        for line in process.stdout:
            lines.append(line)
            if line.strip() == last_line:
                break
    finally:
        watchdog.cancel()
    return "".join(lines)


@pytest.fixture(scope="session")
def fox():
    data = Path(os.environ.get("BEHAVIOR_TEST_DATA", ROOT.parent / "shared" / "data"))
    return data.resolve() / "characters" / "fox" / "Fox.glb"


def _go_without(reason):
    (pytest.fail if os.environ.get("BEHAVIOR_NEEDS_DESKTOP") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory, fox):
    blender = shutil.which(os.environ.get("BLENDER", ""))
    if blender is None:
        _go_without("Set BLENDER to a desktop Blender, 4.2 or later.")
    command = [blender]
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        if shutil.which("xvfb-run") is None:
            _go_without("There is no display. Install xvfb.")
        command = ["xvfb-run", "-a", "-s", "-screen 0 1000x700x24", blender]
    out = tmp_path_factory.mktemp("desktop")
    built = subprocess.check_output([sys.executable, ROOT / "scripts/dev.py", "build"], text=True)
    extension = shutil.copy(built.strip(), out)
    # A Blender in a sandbox may see only the temporary folder.
    fox = shutil.copy(fox, out) if fox.exists() else fox
    names = {"EXTENSION_ZIP": extension, "SCENARIO_OUT": str(out), "FOX": str(fox)}
    running = Desktop(command, out, os.environ | names)
    yield running
    running.close()
