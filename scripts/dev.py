#!/usr/bin/env python3
"""Usage: python3 scripts/dev.py COMMAND

  demo [ARGS]               Bake and render a scene into out/demo
  test [--bpy X.Y] [ARGS]   Run pytest, on bpy 4.2, 4.5 or 5.2
  lint                      Check style, formatting, types and the import rules
  build                     Write the extension's zip into dist
  bench [NAMES]             Measure speed, of all or of those named; --help lists them
  fuzz text|shot [ARGS]     Fuzz the parser and printer, or the compiler and engine
  docs                      Write the reference pages

Needs Python 3.11 or 3.13. Each command installs what else it needs, once, into a .venv folder.
"""

# This file and those it imports must load on older Pythons too, to say which one is needed.
from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import environments
import extension_zip
from environments import ROOT


def demo(arguments: list[str]) -> int:
    return _run_with_bpy("-m", "behavior_addon", "demo", "--out", ROOT / "out/demo", *arguments)


def test(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("dev.py test", add_help=False, allow_abbrev=False)
    parser.add_argument("--bpy", choices=environments.PYTHON_FOR_BPY)
    options, for_pytest = parser.parse_known_args(arguments)
    python = environments.with_bpy("test", "cluster", "build", version=options.bpy)
    # By file, since the tests of one file may share a Blender window or a long simulation.
    spread = ["-n", "logical", "--maxprocesses", "4", "--dist", "loadfile"]
    return subprocess.call([python, "-m", "pytest", *spread, *for_pytest], cwd=ROOT)


def lint(arguments: list[str]) -> int:
    argparse.ArgumentParser("dev.py lint").parse_args(arguments)
    tools = environments.with_linters().parent
    checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
    # Every check runs, so that one pass shows all there is to mend.
    failed = [
        " ".join([tool, *options])
        for tool, *options in checks
        if subprocess.call([tools / tool, *options], cwd=ROOT)
    ]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def build(arguments: list[str]) -> int:
    argparse.ArgumentParser("dev.py build").parse_args(arguments)
    if not extension_zip.can_make_pages():
        try:
            return subprocess.call([environments.with_builder(), __file__, "build"])
        except environments.SetupError as error:
            print(f"{error}\nThe manual goes in as plain text.", file=sys.stderr)
    print(extension_zip.build(ROOT))
    return 0


def bench(arguments: list[str]) -> int:
    return _run_with_bpy(ROOT / "scripts/bench.py", *arguments, extras=("test", "bench"))


def fuzz(arguments: list[str]) -> int:
    return _run_on_checkout(environments.with_fuzzer(), ROOT / "scripts/fuzz.py", *arguments)


def docs(arguments: list[str]) -> int:
    return _run_with_bpy(ROOT / "scripts/reference.py", *arguments)


def _run_with_bpy(*arguments: str | Path, extras: tuple[str, ...] = ()) -> int:
    return _run_on_checkout(environments.with_bpy(*extras), *arguments)


def _run_on_checkout(python: Path, *arguments: str | Path) -> int:
    """Run Python on the checkout's package, in the caller's folder so that their paths hold."""
    variables = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.call([python, *arguments], env=variables)


_COMMANDS: dict[str, Callable[[list[str]], int]] = {
    command.__name__: command for command in (demo, test, lint, build, bench, fuzz, docs)
}


def main(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name not in _COMMANDS:
        asked = name in ("-h", "--help")
        print(__doc__, end="", file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    try:
        return _COMMANDS[name](arguments[1:])
    except environments.SetupError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
