"""From a preset's name, a file or a document, with the user's options, to a shot."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..engine.params import controls
from ..engine.shot import Shot, Timing
from ..language.files import SUFFIX, find_preset, read_text
from ..language.parser import parse
from ..language.printer import to_text
from ..model.document import Document
from ..model.expressions import Expression
from ..model.problems import BehaviorError, Origin, suggest
from ..space.arrays import Array
from ..stage.production import scene_shot
from ..stage.sets import own_timing
from .notes import Instruction, with_notes

Source = str | Path | Document


@dataclass(frozen=True)
class Options:
    """What the user asked for in place of a source's own settings."""

    frames: tuple[int, int] | None = None
    fps: float | None = None
    seed: int | None = None
    params: Mapping[str, Expression] = field(default_factory=dict)
    muted: tuple[str, ...] = ()  # threads and scripts
    pre_roll: float | None = None
    notes: tuple[Instruction, ...] = ()

    def values(self, document: Document) -> dict[str, Array]:
        return {control.name: control.default for control in controls(document, self.params)}

    def timing(self, own: Timing, *, keep_length: bool = True) -> Timing:
        """Frames that start within the source's own are a part of that shot; others replace it.

        With `keep_length`, the shot lasts as many seconds at any frame rate.
        """
        if self.fps is not None and not 1 <= self.fps <= 1000:
            raise BehaviorError(Origin("fps"), f"{self.fps:g} is no frame rate. Give 1 to 1000.")
        if self.frames is not None and self.frames[1] < self.frames[0]:
            raise BehaviorError(Origin("frames"), "The last frame is before the first. Swap them.")
        if self.seed is not None and not 0 <= self.seed < 2**31:
            raise BehaviorError(Origin("seed"), f"{self.seed} is no seed. Give 0 to {2**31 - 1}.")
        fps = self.fps or own.fps
        length = max(round(len(own.frames) * (fps / own.fps if keep_length else 1)), 1)
        start, end = self.frames or (own.start, own.start + length - 1)
        if own.start <= start < own.start + length:
            start, end = own.start, max(end, own.start + length - 1)
        seed = own.seed if self.seed is None else self.seed
        pre_roll = own.pre_roll if self.pre_roll is None else float(self.pre_roll)
        return replace(own, start=start, end=end, fps=fps, seed=seed, pre_roll=pre_roll)

    def shown(self, timing: Timing) -> range:
        """The frames to write out."""
        return range(self.frames[0], self.frames[1] + 1) if self.frames else timing.frames


def source_text(source: Source) -> tuple[str, str]:
    """A source's text, and the name that messages call it by."""
    if isinstance(source, Document):
        return to_text(source), source.origin.source or "Python"
    path = Path(source)
    if isinstance(source, Path) or path.suffix.lower() == SUFFIX or path.is_file():
        return read_text(path), str(path)
    preset = find_preset(source)
    return read_text(preset.path), preset.path.name


def load(source: Source) -> Document:
    """The document of a preset's name or a `.behavior` file."""
    if isinstance(source, Document) and all(item.origin.line for item in source.items):
        return source
    # A document built in Python goes through its text, so that messages can give a line.
    return parse(*source_text(source))


def shot_of(source: Source, options: Options) -> Shot:
    document = load(source)
    values = options.values(document)
    refuse_unknown_threads(options.muted, [document], document.origin)
    timing = options.timing(own_timing(document, values))
    direct = partial(with_notes, options.notes) if options.notes else None
    return scene_shot(document, values, timing, options.muted, direct)


def refuse_unknown_threads(names: Iterable[str], documents: list[Document], origin: Origin) -> None:
    known = [item.name for document in documents for item in document.threads]
    for name in (name for name in names if name not in known):
        mend = suggest(name, known, f"It has: {', '.join(known) or 'none'}.")
        message = f"There is no thread, script, machine or relation '{name}' to mute."
        raise BehaviorError(origin, f"{message} {mend}")
