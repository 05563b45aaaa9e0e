"""Read `.behavior` files, the presets among them."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ..model.document import Document
from ..model.problems import BehaviorError, Origin, suggest
from .parser import parse

SUFFIX = ".behavior"
MAX_BYTES = 4_000_000
PresetKind = Literal["scenes", "behaviors", "relations"]


def read_text(path: Path) -> str:
    """A file's text, whether saved as UTF-8, UTF-16 or Windows-1252, with any line ending."""
    origin = Origin(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BehaviorError(origin, f"{error.strerror}. Check the path.") from error
    if len(data) > MAX_BYTES:
        raise BehaviorError(origin, "This is over 4 MB, too large for a behavior. Check the path.")
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise BehaviorError(origin, "This is not plain text. Save the behavior as UTF-8 text.")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    if data.startswith(codecs.BOM_UTF8):
        return ("utf-8-sig",)
    if b"\0" in data[:2]:
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return ("utf-8", "cp1252")


@dataclass(frozen=True)
class Preset:
    """A shipped text: a complete scene, or a behavior or relation for the user's own objects."""

    name: str
    kind: PresetKind
    path: Path

    @property
    def title(self) -> str:
        return title_of_preset(self.name)

    def document(self) -> Document:
        return parse(read_text(self.path), self.path.name)


def title_of_preset(name: str) -> str:
    return name.replace("_", " ").title().replace(" And ", " and ").replace(" To ", " to ")


def presets(kind: PresetKind | None = None) -> list[Preset]:
    """The shipped presets, scenes first."""
    package = Path(__file__).resolve().parents[1]
    # Builds put the presets inside the package; a checkout keeps them beside it.
    folder = package / "presets" if (package / "presets").is_dir() else package.parent / "presets"
    kinds: tuple[PresetKind, ...] = (kind,) if kind else get_args(PresetKind)
    return [
        Preset(path.stem, each, path)
        for each in kinds
        for path in sorted((folder / each).glob(f"*{SUFFIX}"))
    ]


def find_preset(name: str, kind: PresetKind | None = None) -> Preset:
    """The preset called `name`, or `behaviors/name` where a scene has that name too."""
    known = presets(kind)
    for preset in known:
        if name.lower().replace(" ", "_") in (preset.name, f"{preset.kind}/{preset.name}"):
            return preset
    names = list(dict.fromkeys(preset.name for preset in known))
    mend = suggest(name, names, f"The presets are: {', '.join(names)}.")
    raise BehaviorError(Origin(name), f"No preset or file has this name. {mend}")
