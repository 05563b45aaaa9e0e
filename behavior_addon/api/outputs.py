"""Write files so that they appear whole or not at all."""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..model.problems import BehaviorError, Origin

_DRAFT = ".partial-"
_SPARE = 2**20  # bytes


def is_draft(path: Path) -> bool:
    """Only a process that was killed leaves one behind."""
    return path.name.startswith(_DRAFT)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until a few steps that belong together are all done."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    held: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(signal.SIGINT, None)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report the system's refusal under the name that the user knows."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{error.strerror or error}. Check the path, its permissions and the free space."
        raise BehaviorError(Origin(str(path)), message) from error


@contextmanager
def whole_files(*paths: Path) -> Iterator[list[Path]]:
    """Gives a draft to write for each path. If the block ends well, all take their places.

    A draft is in its file's own folder. A device or a pipe, such as /dev/stdout, is its own draft.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path in paths:
            with writing_to(path):
                if path.is_file() or not path.exists():
                    (folder := path.resolve().parent).mkdir(parents=True, exist_ok=True)
                    drafts[path] = folder / f"{_DRAFT}{uuid4().hex[:12]}{path.suffix.lower()}"
        yield [drafts.get(path, path) for path in paths]
        put_in_place(drafts)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def demand_room(folder: Path, size: int) -> None:
    """Raise `OSError` unless about this many bytes can be written there."""
    usage = shutil.disk_usage(folder)
    if usage.total and usage.free < size:  # some network drives report no size at all
        raise OSError(errno.ENOSPC, f"This needs about {size / 1e6:,.0f} MB, which is not free")
    (probe := folder / f"{_DRAFT}{uuid4().hex[:12]}").touch()
    try:
        demand_growth(probe)
    finally:
        probe.unlink()


def demand_growth(path: Path) -> None:
    """Raise `OSError` if a file can grow no further, and so may have been cut short."""
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.write(os.urandom(_SPARE))  # which no file system can compress
        file.flush()
        os.fsync(file.fileno())
        file.truncate(size)


def put_in_place(drafts: Mapping[Path, Path]) -> None:
    """Move each finished draft to its path, in order, once all are on the disk.

    A symbolic link is followed, and a file that is replaced passes on its permissions.
    """
    for path, draft in drafts.items():
        with writing_to(path):
            # A network drive may report that it is full only now.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(path, draft)
    with uninterrupted():
        for path, draft in drafts.items():
            with writing_to(path):
                draft.replace(path.resolve())


def write_whole(path: Path, content: bytes) -> None:
    with whole_files(path) as (draft,), writing_to(path):
        draft.write_bytes(content)
