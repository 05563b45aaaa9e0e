"""One actor on one frame, and the words for what it deals with."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ...engine.links import Handle
from ...engine.notes.note import Note
from ...engine.poses import Poses
from ...engine.reasons import spans
from ...engine.reasons.blockers import Block
from ...engine.reasons.causes import causes_of
from ...engine.reasons.replay import Replayer, Testimony
from ...engine.reasons.spans import Since
from ...engine.reasons.traces import Spot, Trace
from ...language.expression_text import expression_text, quoted
from ...model.expressions import Binary
from ...model.problems import Origin, listed
from ...model.statements import WORLD
from ...vocabulary.parameters import Kind
from .explanation import Reason

_MOST_NAMES = 3
_LONGEST = 70  # characters of an expression


def number(value: float) -> str:
    return f"{round(value, 2 if abs(value) < 100 else 0) + 0.0:g}"


def code(text: str) -> str:
    return f"`{text if len(text) <= _LONGEST else text[: _LONGEST - 3].rstrip() + '...'}`"


def title(handle: Handle) -> str:
    whose = "the world's " if handle.owner == WORLD else ""
    return f"{whose}{type(handle.item).__name__.lower()} {handle.item.name}"


def reason(
    topic: str, text: str, origin: Origin, since: Since | None = None, names: Iterable[str] = ()
) -> Reason:
    """It makes a sentence of the text, and ends that with the time."""
    if since is not None:
        text += f", since frame {since.frame}" + " or earlier" * (not since.is_exact)
    when = None if since is None else since.frame
    return Reason(topic, f"{text[0].upper()}{text[1:]}.", origin, when, tuple(names))


@dataclass(frozen=True)
class Culprit:
    """Who stands in the way of something, as in "blocked by ..."."""

    words: str
    origin: Origin
    since: Since | None = None


def _compared(clause: Trace) -> Iterator[Trace]:
    """The values that a truth is made from."""
    for part in clause.decisive:
        if part.kind is Kind.TRUTH:
            yield from _compared(part)
        elif isinstance(clause.expression, Binary):
            yield part


class Case:
    def __init__(self, replayer: Replayer, row: int, frame: int) -> None:
        self.replayer, self.timeline, self.row = replayer, replayer.timeline, row
        self.testimony: Testimony = replayer.testimony(row, frame)
        self.program, self.moment = self.testimony.program, self.testimony.moment
        self.witness, self.company = self.testimony.witness, self.testimony.company
        self._frame = frame

    def since(self, holds: Callable[[Poses], object]) -> Since:
        return spans.since(self.timeline, self._frame, holds)

    def names(self, things: Iterable[int]) -> list[str]:
        return [self.program.cast.name_of(each) for each in things][:_MOST_NAMES]

    def within(self, spot: Spot) -> str:
        """The state, thread, relation or behavior that a line is in."""
        return spot.within.rpartition(".")[2]

    def shown(self, value: object, kind: Kind | None = None) -> str:
        if isinstance(value, bool) or value is None:
            return "absent" if value is None else str(value).lower()
        if isinstance(value, list):
            return f"({', '.join(map(number, value))})"
        if isinstance(value, int) and kind is Kind.THING:
            return self.program.cast.name_of(value) if value >= 0 else "absent"
        if isinstance(value, int) and kind is Kind.GROUP:
            ids = self.program.cast.groups[value].ids if value >= 0 else np.zeros(0, int)
            return self.program.cast.name_of(ids[0]) if len(ids) == 1 else f"a group of {len(ids)}"
        return number(value) if isinstance(value, int | float) else quoted(str(value))

    def why_false(self, condition: Trace) -> tuple[str, list[str]]:
        """The clauses that fail, with the values in them; and whom those come from."""
        clauses, texts, facts = list(condition.clauses()), [], {}
        for clause in clauses:
            texts.append(code(expression_text(clause.expression)))
            for part in _compared(clause):
                facts[code(expression_text(part.expression))] = self.shown(part.value, part.kind)
        names = self.names(causes_of(self.testimony, clauses).things)
        values = ", ".join(f"{text} is {value}" for text, value in facts.items())
        values += f"{', ' * bool(values)}going by {listed(names)}" if names else ""
        verdict = "is false" if len(texts) == 1 else "are false"
        return f"{listed(texts)} {verdict}" + f" ({values})" * bool(values), names

    def noted(self, note: Note) -> Culprit:
        start = self.timeline.timing.start
        began = Since(int(max(note.start, start)), True) if note.region is None else None
        return Culprit(f"the note '{note.name}'", note.origin, began)

    def culprits(self, blocks: Iterable[Block | Note]) -> list[Culprit]:
        return [self.noted(x) if isinstance(x, Note) else self._blocker(x) for x in blocks]

    def _blocker(self, block: Block) -> Culprit:
        bid, handle = block.bid, self.program.roll.handles[block.bid.thread]
        words = title(handle)
        if handle.owner != WORLD and block.slot != self.row:
            words += f" of {self.program.cast.name_of(block.slot)}"
        slot = 0 if handle.owner == WORLD else block.slot
        began = self.since(lambda poses: spans.stands_at(poses, bid.thread, slot, bid.sync))
        return Culprit(words, bid.origin, began)
