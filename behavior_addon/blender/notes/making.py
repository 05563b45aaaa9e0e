"""Make a note of what is selected, as the sidebar does."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...engine.notes import note as n
from ...model.problems import BehaviorError
from ...space.arrays import Indices
from ..actors.bodies import ancestors
from ..behaviors import links
from ..session import Setup, prepared
from ..units import metres_per_unit, shot_frames
from . import choosing, handing, listing, locking, stored

# The name, look and size in metres of the empty that each kind is given.
_EMPTIES: dict[str, tuple[str, Any, float]] = {
    n.GO_TO: ("Mark", "PLAIN_AXES", 0.5),
    n.LOOK_AT: ("Sight", "SPHERE", 0.2),
    n.KEEP_OUT: ("Keep Out", "CUBE", 1.0),
}
_TIME_TO_ARRIVE = 3  # seconds


def from_selection(scene: Scene, kind: str, selected: Sequence[Object], tolerance: float) -> Any:
    """For the selected actors, or else for everyone, from the present frame on.

    A selected object that is no actor becomes its mark or volume.
    """
    setup = prepared(scene)
    rows = choosing.selected_rows(setup, selected)
    if kind == n.LOCK:
        return locking.lock(scene, setup, rows)
    if kind == n.HAND_OVER:
        return handing.hand_over(scene, setup, rows, tolerance=tolerance)
    note = for_rows(scene, setup, kind, rows if len(rows) else None)
    frame, frames = scene.frame_current, shot_frames(scene)
    note.frame_start, note.frame_end = frame, frames[-1]
    note.due = min(frame + round(_TIME_TO_ARRIVE * setup.timeline.timing.fps), frames[-1])
    if kind != n.HIDE and frames[0] < frame < frames[-1]:
        note.start = "FRAME"
    if kind in stored.WITH_OBJECT:
        others = [x for x in selected if not choosing.rows_of_object(setup, x)]
        target = next((x for x in others if set(others).isdisjoint(ancestors(x))), None)
        links.point(note.target, target or new_empty(scene, kind, scene.cursor.location[:]))
    return note


def for_rows(scene: Scene, setup: Setup, kind: str, rows: Indices | None, name: str = "") -> Any:
    cast = setup.timeline.program.cast
    if rows is not None and len(rows) == 1:
        locking.refuse_handed_over(setup, rows)
    names = [] if rows is None else [cast.names[x] for x in rows]
    note = listing.new_note(scene, kind, name or listing.title(kind, names))
    if rows is not None:
        stored.assign(note, cast.identities(rows.tolist()))
    return note


def new_empty(scene: Scene, kind: str, location: Sequence[float]) -> Object:
    name, look, size = _EMPTIES[kind]
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type, empty.empty_display_size = look, size / metres_per_unit(scene)
    empty.location, empty.show_name = location, True
    scene.collection.objects.link(empty)
    return empty


def assign_selection(note: Any, selected: Sequence[Object]) -> None:
    setup = prepared(note.id_data)
    assign_rows(note, setup, choosing.selected_rows(setup, selected))


def assign_rows(note: Any, setup: Setup, rows: Indices) -> None:
    origin = stored.origin_of(note)
    if stored.kind_of(note) in stored.FOR_GOOD:
        raise BehaviorError(origin, "It keeps the actors that it was made for. Add another.")
    if not len(rows):
        raise BehaviorError(origin, "No actor is selected. Select some first.")
    stored.assign(note, setup.timeline.program.cast.identities(rows.tolist()))


def remove(note: Any) -> None:
    """Its mark or volume stays, and so do the keys of a hand-over, as spare actions."""
    note.mute = True
    if stored.kind_of(note) == n.HAND_OVER:
        handing.release(note)
    listing.remove(note)
