"""Run one command, and turn its outcome into an exit status."""

import io
import os
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn

from ..model.problems import BehaviorError, Origin, Problem
from . import commands
from .arguments import parse_arguments
from .console import Console, Result, blender_silenced

_WITHOUT_BLENDER = {
    "presets": commands.list_presets,
    "explain": commands.explain,
    "simulate": commands.simulate,
    "check": commands.check,
}
_WITH_BLENDER = {  # the module of each
    "bake": "blender_commands",
    "export": "blender_commands",
    "demo": "renders",
    "render": "renders",
    "takes": "takes",
}


def _dispatch(arguments: Namespace, console: Console) -> Result:
    if arguments.command in _WITHOUT_BLENDER:
        return _WITHOUT_BLENDER[arguments.command](arguments, console)
    with blender_silenced():
        module = commands.in_blender(_WITH_BLENDER[arguments.command])
        result: Result = getattr(module, arguments.command)(arguments, console)
    return result


def main(words: Sequence[str]) -> int:
    """0 on success, 1 for a fault in the input, 2 for one in usage."""
    try:
        arguments = parse_arguments(words)
    except SystemExit as stop:
        return int(stop.code or 0)
    console = Console(as_json=arguments.json, quiet=arguments.quiet)
    try:
        console.succeed(result := _dispatch(arguments, console))
    except BehaviorError as error:
        console.fail(_in_file(error.problem, getattr(arguments, "source", "")))
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except OSError as error:
        message = f"{error.strerror or error}. Check the path, its permissions and the free space."
        console.fail(Problem(Origin(str(error.filename or "")), message))
        return 1
    except MemoryError:
        message = "The memory ran out. Lower the counts, or shorten the shot."
        console.fail(Problem(Origin(getattr(arguments, "source", "")), message))
        return 1
    except KeyboardInterrupt:
        console.note("Stopped.")
        return 130
    return 1 if result.errors else 0


def _in_file(problem: Problem, source: str) -> Problem:
    """A fault inside a .blend names the file as well as the text or object."""
    origin = problem.origin
    if not commands.is_blend(source) or commands.is_blend(origin.source):
        return problem
    return Problem(
        replace(origin, source=f"{source}: {origin.source}".rstrip(": ")), problem.message
    )


def run() -> NoReturn:
    exit_after(lambda: main(sys.argv[1:]))


def exit_after(work: Callable[[], int]) -> NoReturn:
    status = 70
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = work()
        sys.stdout.flush()
    except BrokenPipeError:
        pass
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    finally:
        sys.stderr.flush()
    # With an add-on loaded, `bpy` 4.x crashes or hangs in the interpreter's own exit.
    os._exit(status)
