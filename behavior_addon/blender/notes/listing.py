"""Add notes to a scene's list, move them in it, and take them out."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from bpy.types import Scene

from .. import data_version
from . import recordings
from .stored import book_of, identifier, notes_of


def title(kind: str, actors: Sequence[str]) -> str:
    """A first name for a note."""
    if not actors:
        return kind.title()
    return f"{kind.title()}: {actors[0] if len(actors) == 1 else f'{len(actors):,} actors'}"


def new_note(scene: Scene, kind: str, name: str = "") -> Any:
    """At the end, where it wins over the rest. It becomes the active one."""
    data_version.refuse_newer(scene)
    book, taken, name = book_of(scene), {x.name for x in notes_of(scene)}, name or kind.title()
    note = book.notes.add()
    note.name = next(x for at in count(1) if (x := f"{name} {at}" if at > 1 else name) not in taken)
    note.kind = identifier(kind)
    note.number = book.made = book.made + 1
    book.active = len(book.notes) - 1
    return note


def move(note: Any, to: int) -> None:
    scene = note.id_data
    book = book_of(scene)
    book.active = min(max(to, 0), len(book.notes) - 1)
    book.notes.move(notes_of(scene).index(note), book.active)


def remove(note: Any) -> None:
    scene = note.id_data
    book = book_of(scene)
    recordings.discard(note)
    book.notes.remove(notes_of(scene).index(note))
    book.active = max(min(book.active, len(book.notes) - 1), 0)
