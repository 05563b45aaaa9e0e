"""A render's frames on disk: their names, and which of them are finished.

Each PNG carries the key of the render that made it. So nothing else needs keeping to resume one,
and a frame of another shot or of other settings is never taken for done.
"""

import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..api.outputs import write_whole

_HEADER = 33  # bytes of a PNG's signature and first chunk
# Blender's own notes that differ from one run to the next.
_PASSING = (
    b"Date\0",
    b"RenderTime\0",
    b"File\0",
    b"Frame\0",
    b"Memory\0",
    b"Hostname\0",
    b"cycles.",
)


@dataclass(frozen=True)
class Frames:
    folder: Path
    pattern: str  # a file's name, whose last run of # stands for the frame
    key: str

    @classmethod
    def at(cls, out: Path, count: int, key: str) -> "Frames":
        """`out` is a folder, or a name such as `shot_####.png`."""
        if not out.suffix or out.is_dir():
            return cls(out, "####.png", key)
        is_enough = "#" in out.name or count == 1
        return cls(out.parent, out.name if is_enough else f"{out.stem}####.png", key)

    def path(self, frame: int) -> Path:
        numbered = re.sub("#+(?=[^#]*$)", lambda run: f"{frame:0{len(run[0])}}", self.pattern)
        return self.folder / numbered

    def is_done(self, frame: int) -> bool:
        mark = self._mark(frame)
        try:
            with self.path(frame).open("rb") as file:
                is_ours = file.read(_HEADER + len(mark))[_HEADER:] == mark
                file.seek(-8, 2)
                return is_ours and file.read(4) == b"IEND"
        except OSError:
            return False

    def write(self, frame: int, views: Mapping[str, bytes]) -> None:
        path = self.path(frame)
        for view, png in views.items():
            kept = (x for x in _chunks(png) if x[4:8] != b"tEXt" or not x[8:].startswith(_PASSING))
            marked = b"".join((png[:_HEADER], self._mark(frame), *kept))
            write_whole(path.with_stem(path.stem + view), marked)

    def _mark(self, frame: int) -> bytes:
        chunk = f"tEXtBehavior\0{self.key} {frame}".encode()
        return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _chunks(png: bytes) -> Iterator[bytes]:
    start = _HEADER
    while start < len(png):
        end = start + 12 + int.from_bytes(png[start : start + 4])
        yield png[start:end]
        start = end
