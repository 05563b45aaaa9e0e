"""The part of the scene API that is about a director's notes."""

from typing import Any

from bpy.types import Scene

from ...engine.notes import note as n
from ...engine.notes.note import Recording
from ..session import session_of
from . import listing, recordings, stored


def add_lock(scene: Scene, recording: Recording, name: str) -> Any:
    """Keep a recording's actors to it."""
    note = listing.new_note(scene, n.LOCK, name)
    recordings.store(note, recording)
    stored.assign(note, recording.actors)
    session_of(scene).changed = True
    return note
