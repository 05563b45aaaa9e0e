"""Digests that tell whether what an earlier run left is of the same shot."""

import hashlib
from argparse import Namespace
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..api.sources import source_text
from ..blender.files import blend_files
from .commands import is_blend


def of_shot(arguments: Namespace, *more: object) -> str:
    """Of the source, which must be open if it is a .blend, its options, and `more`."""
    options = (arguments.fps, arguments.seed, arguments.pre_roll, arguments.set, arguments.mute)
    if is_blend(arguments.source):
        source = repr((_of_file(arguments.source), *map(_stamp, blend_files.outside_files())))
    else:
        source = source_text(arguments.source)[0]
    character = getattr(arguments, "character", None)
    whole = (of_program(), source, character and _of_file(character), options, more)
    return hashlib.sha256(repr(whole).encode(errors="replace")).hexdigest()[:32]


@cache
def of_program() -> str:
    """Blender's version and a digest of our code, since either can change a picture."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r", b""))
    return f"Blender {blend_files.blender_version()} with Behavior {digest.hexdigest()[:8]}"


def _of_file(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(path: str) -> object:
    with suppress(OSError):
        return (found := Path(path).stat()).st_size, found.st_mtime_ns
    return None
