"""What a command prints: its result on stdout, and everything else on stderr."""

import ctypes
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field
from datetime import timedelta

from ..model.problems import Origin, Problem


@dataclass
class Result:
    summary: str
    details: Mapping[str, object] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)  # that did not stop the command
    traces: Mapping[tuple[Origin, str], list[str]] = field(default_factory=dict)  # by problem


class Console:
    def __init__(self, *, as_json: bool, quiet: bool) -> None:
        self._json, self._quiet = as_json, quiet
        self._last_progress = time.monotonic()
        # When each task began, and its share then.
        self._starts: dict[str, tuple[float, float]] = {}
        self._estimated: set[str] = set()

    def note(self, text: str) -> None:
        if not self._quiet:
            print(text, file=sys.stderr, flush=True)

    def progress(self, doing: str, share: float) -> None:
        if self._is_due():
            self._show(f"{doing} {share:4.0%}{self._time_left(doing, share)}")
        else:
            self._starts.setdefault(doing, (time.monotonic(), share))

    def count(self, doing: str, done: int, total: int) -> None:
        """Call as each of some slow steps begins. The first with a time left is always shown."""
        left = self._time_left(doing, done / total)
        if done < total and (self._is_due() or (left and doing not in self._estimated)):
            self._estimated |= {doing} if left else set()
            self._show(f"{doing} {done + 1} of {total}{left}")

    def _is_due(self) -> bool:
        return time.monotonic() - self._last_progress > (0.2 if sys.stderr.isatty() else 5)

    def _time_left(self, doing: str, share: float) -> str:
        """At the pace of this run, which may have begun partway."""
        began, first = self._starts.setdefault(doing, (time.monotonic(), share))
        if share <= first:
            return ""
        seconds = round((time.monotonic() - began) * (1 - share) / (share - first))
        return f", {str(timedelta(seconds=seconds)).removeprefix('0:')} left"

    def _show(self, text: str) -> None:
        self._last_progress = time.monotonic()
        if not self._quiet:
            line = f"{text:50}\r" if sys.stderr.isatty() else f"{text}\n"
            print(line, end="", file=sys.stderr, flush=True)

    def succeed(self, result: Result) -> None:
        for problem in (found := [*result.errors, *result.warnings]):
            print(f"{problem.severity}: {problem}", file=sys.stderr)
            for number, step in enumerate(result.traces.get((problem.origin, problem.message), ())):
                print(f"  {number + 1}. {step}", file=sys.stderr)
        if self._json:
            problems, ok = [_described(problem) for problem in found], not result.errors
            print(json.dumps({"ok": ok, **result.details, "problems": problems}, indent=2))
        elif not self._quiet:
            print(result.summary)

    def fail(self, problem: Problem) -> None:
        print(f"error: {problem}", file=sys.stderr)
        if self._json:
            print(json.dumps({"ok": False, "problems": [_described(problem)]}, indent=2))


def place_of(origin: Origin) -> dict[str, object]:
    place: dict[str, object] = {"source": origin.source, "line": origin.line or None}
    return place | ({"node": origin.node} if origin.node else {})


def _described(problem: Problem) -> dict[str, object]:
    return {"severity": problem.severity, **place_of(problem.origin), "message": problem.message}


@contextmanager
def blender_silenced() -> Iterator[None]:
    """Drop what Blender prints to stdout, which would drown the result or spoil its JSON."""
    sys.stdout.flush()
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        with suppress(OSError, TypeError):  # Windows has no C library under this name
            ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)


@contextmanager
def egl_chatter_dropped() -> Iterator[None]:
    """Blender reports each OpenGL version that it tries in vain as an error, which it is not."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "w") as real:
        os.dup2(held.fileno(), 2)
        try:
            with redirect_stderr(real):
                yield
        finally:
            os.dup2(real.fileno(), 2)
            held.seek(0)
            real.writelines(x.decode(errors="replace") for x in held if b"EGL_BAD_MATCH" not in x)
