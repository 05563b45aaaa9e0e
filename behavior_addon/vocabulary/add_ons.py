"""The words of other add-ons, which come and go while Blender runs.

Each is called `prefix__name`. None of ours has two underscores in a row, so theirs never clash
with a later one of ours, and a name alone tells which add-on it needs.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .registry import WORDS, Word

JOINT = "__"
PREFIX = re.compile(r"[a-z][a-z0-9]{0,23}")
NAME = re.compile(r"(?!.{33})[a-z][a-z0-9]*(_[a-z0-9]+)*")
INSTALL_IT = "Install and enable that add-on; a bake plays without it."


class WordError(Exception):
    """An add-on's function failed. The engine adds the place, the frame and the actor."""


@dataclass(frozen=True)
class AddOn:
    prefix: str
    owner: str  # the function that declares its words, by name, so that a reloaded one is the same
    words: Sequence[Word]


ADD_ONS: dict[str, AddOn] = {}  # by prefix
REFUSED: dict[str, str] = {}  # by prefix: why an enabled add-on's words are not here
LISTENERS: list[Callable[[], None]] = []
_edition = 0


def edition() -> int:
    """It differs after words have come or gone."""
    return _edition


def replace(gone: Sequence[AddOn], new: AddOn | None = None) -> None:
    global _edition
    for each in gone:
        del ADD_ONS[each.prefix]
        for word in each.words:
            del WORDS[word.name]
    if new is not None:
        ADD_ONS[new.prefix] = new
        REFUSED.pop(new.prefix, None)
        WORDS.update({word.name: word for word in new.words})
    _edition += 1
    for listener in LISTENERS:
        listener()


def prefix_of(name: str) -> str:
    """Empty unless it has the form of an add-on's word."""
    prefix, _, rest = name.partition(JOINT)
    return prefix if PREFIX.fullmatch(prefix) and NAME.fullmatch(rest) else ""


def absence(name: str) -> str:
    """What to say of an unknown name, if it is an add-on's word. Otherwise empty."""
    if not (prefix := prefix_of(name)):
        return ""
    if prefix in ADD_ONS:
        known = ", ".join(word.name for word in ADD_ONS[prefix].words)
        return (
            f"The add-on with the prefix '{prefix}' has no '{name}'. "
            f"Get the version that has it, or use one of: {known}."
        )
    needs = f"'{name}' needs the add-on with the prefix '{prefix}'"
    if prefix in REFUSED:
        return f"{needs}, whose words were refused. {REFUSED[prefix]}"
    return f"{needs}. {INSTALL_IT}"
