"""Make the virtual environments that `dev.py` runs its commands in, once each."""

from __future__ import annotations

import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON_FOR_BPY = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13"}
_DEFAULT_BPY = {"3.11": "4.5", "3.13": "5.2"}
_THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_OURS = "made-by-dev-script"  # marks an environment that is safe to replace


class SetupError(Exception):
    """The machine lacks something. The message says what to install."""


def with_bpy(*extras: str, version: str | None = None) -> Path:
    """The interpreter of an environment where `bpy` imports. `extras` name requirement files."""
    default = _default_bpy()
    version = version or default
    folder = ROOT / (".venv" if version == default else f".venv-{version}")
    python = _environment(folder, PYTHON_FOR_BPY[version], [f"bpy-{version}", *extras])
    attempt = _capture(python, "-c", "import bpy, os; os._exit(0)")
    if attempt.returncode:
        # Loaded by path, because importing the package needs numpy.
        module = runpy.run_path(str(ROOT / "behavior_addon" / "cli" / "system_libraries.py"))
        raise SetupError(module["explain_import_failure"](attempt.stderr))
    return python


def with_linters() -> Path:
    """The interpreter of the environment that holds the linters and Blender's type stubs."""
    return _environment(ROOT / ".venv-lint", PYTHON_FOR_BPY[_default_bpy()], ["lint", "cluster"])


def with_builder() -> Path:
    """The interpreter of the environment that packs the zip. Any Python will do."""
    return _environment(ROOT / ".venv-build", _THIS_PYTHON, ["build"])


def with_fuzzer() -> Path:
    """The interpreter of the environment that holds Atheris."""
    return _environment(ROOT / ".venv-fuzz", PYTHON_FOR_BPY[_default_bpy()], ["fuzz"])


def _default_bpy() -> str:
    if _THIS_PYTHON not in _DEFAULT_BPY:
        raise SetupError(
            f"This is Python {_THIS_PYTHON}, and Blender's module is built only for 3.11 and 3.13. "
            "Install one of those and run this script with it, such as: python3.13 scripts/dev.py"
        )
    return _DEFAULT_BPY[_THIS_PYTHON]


def _environment(folder: Path, python_version: str, requirements: Sequence[str]) -> Path:
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if _version_of(python) != python_version:
        _create(folder, python_version)
    records = folder / "installed-requirements"
    records.mkdir(exist_ok=True)
    pins = [ROOT / "requirements" / f"{name}.txt" for name in requirements]
    if not all(_same_text(file, records / file.name) for file in pins):
        print(f"Installing {' and '.join(requirements)} into {folder.name}", file=sys.stderr)
        options = [f"--requirement={file}" for file in pins]
        if subprocess.call([python, "-m", "pip", "install", *options], stdout=sys.stderr):
            raise SetupError(
                "pip could not install the requirements; its reason is above. If it found no bpy, "
                "that release has no build for this system or processor."
            )
        for file in pins:
            shutil.copyfile(file, records / file.name)
    return python


def _same_text(pins: Path, record: Path) -> bool:
    return record.exists() and record.read_bytes() == pins.read_bytes()


def _create(folder: Path, python_version: str) -> None:
    if folder.exists() and not (folder / _OURS).exists():
        raise SetupError(
            f"{folder} is not a Python {python_version} environment, and this script did not "
            "make it. Move or remove it, then run this again."
        )
    base = _find_python(python_version)
    try:
        made = _capture(base, "-m", "venv", "--clear", folder)
    except KeyboardInterrupt:
        # A half-made environment has an interpreter but no pip, and would pass for a whole one.
        shutil.rmtree(folder, ignore_errors=True)
        raise
    if made.returncode:
        shutil.rmtree(folder, ignore_errors=True)
        if _capture(base, "-c", "import ensurepip, venv").returncode:
            raise SetupError(
                f"Python {python_version} lacks its venv or ensurepip module. "
                f"On Debian or Ubuntu: sudo apt-get install python{python_version}-venv"
            )
        raise SetupError(f"Could not make {folder}: {(made.stdout + made.stderr).strip()}")
    (folder / _OURS).touch()


def _find_python(version: str) -> Path:
    for candidate in _candidates(version):
        if _version_of(candidate) == version:
            return candidate
    raise SetupError(
        f"This bpy needs Python {version}, which is neither on PATH nor in pyenv. "
        f"Install it, for example with: pyenv install {version}"
    )


def _candidates(version: str) -> Iterator[Path]:
    yield Path(sys.executable)
    if found := shutil.which(f"python{version}"):
        yield Path(found)
    if launcher := shutil.which("py"):
        asked = _capture(launcher, f"-{version}", "-c", "import sys; print(sys.executable)")
        yield Path(asked.stdout.strip())
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    # Ending on a digit leaves out the free-threaded builds, which bpy does not support.
    for folder in sorted(pyenv.glob(f"versions/{version}.*[0-9]")):
        yield folder / ("python.exe" if os.name == "nt" else "bin/python")


def _version_of(python: Path) -> str:
    """Such as "3.11", or "" for an interpreter that is missing or does not start."""
    code = "import sys; print('%d.%d' % sys.version_info[:2])"
    try:
        return _capture(python, "-c", code).stdout.strip()
    except OSError:
        return ""


def _capture(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
