"""Faults in a user's input: where each one is, and how to mend it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal


@dataclass(frozen=True)
class Origin:
    """Where an element was written: a file, text, tree or object, and its line or node."""

    source: str = ""
    line: int = 0
    node: str = ""
    comma: str = field(default="", compare=False, repr=False)  # such as "0,5", if the line has it

    @property
    def doubt(self) -> str:
        """A sentence about what may be a decimal comma, or nothing."""
        decimal = self.comma.replace(",", ".")
        return self.comma and f"{self.comma} is read as two values. For a decimal, write {decimal}."

    @property
    def spot(self) -> str:
        """The place within its source."""
        return f"node '{self.node}'" if self.node else f"line {self.line}" if self.line else ""

    def __str__(self) -> str:
        return ", ".join(part for part in (self.source, self.spot) if part)


@dataclass(frozen=True)
class Problem:
    """One message for the user. The message says what is wrong, then how to mend it."""

    origin: Origin
    message: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = str(self.origin)
        return f"{place}: {self.message}" if place else self.message


class BehaviorError(Exception):
    """The user's input cannot be used. Nothing has been changed."""

    def __init__(self, origin: Origin, message: str) -> None:
        if origin.comma and "decimal" not in message.lower():
            message = f"{message} {origin.doubt}"
        super().__init__(origin, message)
        self.problem = Problem(origin, message)

    def __str__(self) -> str:
        return str(self.problem)


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence offering the nearest known name, or `otherwise` if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.65)
    return f"Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else otherwise


def listed(words: Sequence[str], joint: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def names_listed(names: Iterable[str], joint: str = "and") -> str:
    """Each once, and in quotes."""
    return listed([f"'{name}'" for name in dict.fromkeys(names)], joint)
