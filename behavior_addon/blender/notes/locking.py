"""Lock actors to the motion that they have."""

from typing import Any

from bpy.types import Scene

from ...engine.notes import note as n
from ...engine.notes.note import Recording
from ...model.problems import BehaviorError, Origin
from ...space.arrays import Indices
from ..baking import bake
from ..properties import settings
from ..session import Setup, session_of
from . import listing, recordings, stored

MOST_POSES = 1_000_000  # actors times ticks


def add_lock(scene: Scene, recording: Recording, name: str) -> Any:
    """Keep a recording's actors to it."""
    note = listing.new_note(scene, n.LOCK, name)
    recordings.store(note, recording)
    stored.assign(note, recording.actors)
    session_of(scene).changed = True
    return note


def lock(scene: Scene, setup: Setup, rows: Indices, name: str = "") -> Any:
    refuse_to_keep(scene, setup, rows)
    timing, cast = setup.timeline.timing, setup.timeline.program.cast
    if len(rows) > (
        most := int(MOST_POSES // (timing.ticks_at(timing.end) - timing.first_tick + 1))
    ):
        message = f"A lock holds {most:,} actors in a shot of this length. Choose fewer."
        raise BehaviorError(Origin(scene.name), message)
    title = name or listing.title(n.LOCK, [cast.names[x] for x in rows])
    return add_lock(scene, setup.timeline.recording(rows), title)


def refuse_to_keep(scene: Scene, setup: Setup, rows: Indices, *, stale_too: bool = True) -> None:
    """What is kept has to be what the animator is looking at."""
    if not len(rows):
        raise BehaviorError(Origin(scene.name), "No actor is chosen. Select some first.")
    refuse_handed_over(setup, rows)
    if stale_too and settings(scene).show == "BAKED" and bake.is_stale(scene, setup):
        message = (
            "The bake is stale, so what you see is not what would be kept. "
            "Undo the edit, bake again, or switch to Live."
        )
        raise BehaviorError(Origin(scene.name), message)


def refuse_handed_over(setup: Setup, rows: Indices) -> None:
    program = setup.timeline.program
    if (handed := program.direction.handed_over) is not None and handed[rows].any():
        name = program.cast.names[rows[handed[rows].argmax()]]
        message = "It is handed over, and follows only its keys. Edit those, or mute that note."
        raise BehaviorError(Origin(name), message)
