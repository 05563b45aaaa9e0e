"""The part of the scene API that is about a director's notes."""

import json
import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...api.notes import Instruction, refuse_unknown_keys
from ...engine.notes import note as n
from ...engine.notes.note import Identity
from ...model.problems import BehaviorError, Origin, suggest
from .. import data_version
from ..behaviors import links
from ..session import Setup, prepared
from ..units import metres_per_unit
from . import choices, choosing, handing, listing, locking, making, stored
from .locking import add_lock

__all__ = ["Note", "add_lock", "add_note", "hand_over", "lock", "notes"]


class Note:
    """One of a scene's notes."""

    def __init__(self, note: Any) -> None:
        self._scene, self._number = note.id_data, note.number

    @property
    def settings(self) -> Any:
        """Its Blender properties, which are the sidebar's fields."""
        data_version.refuse_newer(self._scene)
        for note in stored.notes_of(self._scene):
            if note.number == self._number:
                return note
        raise BehaviorError(Origin(self._scene.name), "This note was removed. Add it again.")

    @property
    def kind(self) -> str:
        return stored.kind_of(self.settings)

    @property
    def name(self) -> str:
        return str(self.settings.name)

    @name.setter
    def name(self, name: str) -> None:
        self.settings.name = name

    @property
    def muted(self) -> bool:
        return bool(self.settings.mute)

    def mute(self, muted: bool = True) -> None:
        """Switch it off, or with False, on again."""
        self.settings.mute = bool(muted)

    @property
    def actors(self) -> tuple[str, ...]:
        """The names of those that it is for, in or out of its region."""
        setup = prepared(self._scene)
        names = setup.timeline.program.cast.names
        return tuple(names[x] for x in choosing.rows_of_note(setup, self.settings))

    @property
    def target(self) -> Object | Collection | None:
        """Its mark, its volume, or what it looks at."""
        return links.target_of(self.settings.target)

    def assign(self, actors: Iterable[Object | str]) -> None:
        """Have it be for these actors, in place of its own."""
        setup, origin = prepared(self._scene), Origin(f"Note '{self.name}'")
        making.assign_rows(self.settings, setup, choosing.given_rows(setup, actors, origin))

    def move(self, to: int) -> None:
        """Give it another place in the list, counted from 0. Of two notes, the later one wins."""
        listing.move(self.settings, to)

    def remove(self) -> None:
        making.remove(self.settings)


def notes(scene: Scene | None = None) -> list[Note]:
    """A scene's notes, in order."""
    return [Note(each) for each in stored.notes_of(scene or bpy.context.scene)]


def lock(actors: Iterable[Object | str], *, name: str = "", scene: Scene | None = None) -> Note:
    """Keep these actors to the motion that they have now, while the rest react to it."""
    setup = prepared(scene := scene or bpy.context.scene)
    rows = choosing.given_rows(setup, actors, Origin("lock"))
    return Note(locking.lock(scene, setup, rows, name))


def hand_over(
    actors: Iterable[Object | str],
    *,
    name: str = "",
    tolerance: float = 0.0,
    scene: Scene | None = None,
) -> Note:
    """Turn these actors' motion into keys of your own, reduced within a tolerance in metres."""
    setup = prepared(scene := scene or bpy.context.scene)
    rows = choosing.given_rows(setup, actors, Origin("hand_over"))
    return Note(handing.hand_over(scene, setup, rows, name, tolerance))


def add_note(instruction: Instruction, *, scene: Scene | None = None) -> Note:
    """Store one of `behavior.notes`. Actors and places may be objects; a point gets an empty."""
    if not isinstance(instruction, Instruction):
        message = f"{instruction!r} is no note. Give one such as behavior.notes.hold()."
        raise BehaviorError(Origin(), message)
    scene, kind, given = scene or bpy.context.scene, instruction.kind, instruction.given
    if kind == n.LOCK:
        return Note(add_lock(scene, instruction.fields["recording"], ""))
    setup, origin = prepared(scene), Origin(f"Note '{given.get('name', kind)}'")
    refuse_unknown_keys(given, origin)
    rows = choosing.given_rows(setup, given["actors"], origin) if "actors" in given else None
    if rows is not None and "of" in given:
        raise BehaviorError(origin, "Give either 'actors' or 'of'.")
    region = _thing(scene, given["inside"], origin) if "inside" in given else None
    place = _place(scene, setup, instruction, origin)
    note = making.for_rows(scene, setup, kind, rows, str(given.get("name", "")))
    try:
        _fill(note, instruction, origin)
    except (TypeError, ValueError, BehaviorError) as error:
        listing.remove(note)
        if isinstance(error, BehaviorError):
            raise
        message = "Give names as text, and frames as whole numbers."
        raise BehaviorError(origin, message) from error
    links.point(note.region, region)
    if isinstance(place, np.ndarray):
        links.point(note.target, making.new_empty(scene, kind, place.tolist()))
    elif isinstance(place, tuple):
        note.whom = json.dumps([place])
    else:
        links.point(note.target, place)
    return Note(note)


def _fill(note: Any, instruction: Instruction, origin: Origin) -> None:
    given, fields = instruction.given, dict(instruction.fields)
    if "of" in given:
        note.scope, note.class_name = "CLASS", given["of"]
    markers = [marker.name for marker in note.id_data.timeline_markers]
    for side, bound in (("start", given.get("start")), ("end", given.get("end"))):
        if isinstance(bound, str) and bound not in markers:
            mend = suggest(bound, markers, "Add a marker of that name, or give a frame.")
            raise BehaviorError(origin, f"There is no cue '{bound}'. {mend}")
        if bound is not None:
            form = "cue" if isinstance(bound, str) else "frame"
            setattr(note, f"{form}_{side}", bound)
            setattr(note, side, form.upper())
    value, due = fields.pop("value", None), fields.pop("due", None)
    for field, each in fields.items():
        setattr(note, field, each)
    if due is not None:
        note.use_due, note.due = True, due
    if value is not None:
        if value.shape not in ((1,), (3,)):
            raise BehaviorError(origin, "Give one number as its value, or three.")
        choices.set_value(note, value)


def _thing(scene: Scene, given: object, origin: Origin) -> Object | Collection:
    if isinstance(given, Object | Collection):
        return given
    if not isinstance(given, str):
        raise BehaviorError(origin, f"{given!r} is no object. Give one, or a collection.")
    found: Object | Collection | None = scene.objects.get(given) or bpy.data.collections.get(given)
    if found is None:
        mend = suggest(given, scene.objects.keys(), "Add it first.")
        raise BehaviorError(origin, f"There is no object named '{given}'. {mend}")
    return found


def _place(
    scene: Scene, setup: Setup, instruction: Instruction, origin: Origin
) -> Object | Collection | Identity | np.ndarray[Any, Any] | None:
    """An array is a point, in Blender's units."""
    place, cast = instruction.place, setup.timeline.program.cast
    if instruction.kind not in stored.WITH_OBJECT:
        return None
    if instruction.kind == n.LOOK_AT and isinstance(place, str) and place in cast.names:
        row = cast.names.index(place)
        if setup.reading.instanced[row]:
            return cast.identities([row])[0]
    if isinstance(place, str) or not hasattr(place, "__len__"):
        return _thing(scene, place, origin)
    point: Any = place
    if len(point) != 3 or not all(isinstance(x, Real) and math.isfinite(x) for x in point):
        raise BehaviorError(origin, f"{place!r} is no point. Give three numbers, in metres.")
    return np.asarray(np.array(point, float) / metres_per_unit(scene))
