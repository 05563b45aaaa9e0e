"""Read a scene's notes for the engine. One that has lost something is left out, with a warning."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...api.notes import frames_between
from ...engine.notes import note as n
from ...engine.notes.note import Identity, Note
from ...engine.shot import Population, Things
from ...model.problems import BehaviorError, Origin, Problem
from ...space import chance
from .. import animation
from ..actors.bodies import ancestors
from ..actors.roster import Roster
from ..behaviors.links import target_of
from ..properties import settings
from ..reading.inputs import Inputs
from ..reading.sampling import Work
from . import recordings
from .stored import FOR_GOOD, WITH_OBJECT, heeded, identities_in, kind_of, notes_of


def signature(scene: Scene, targets: list[Any]) -> list[object]:
    """For the survey, to whose `targets` it adds the notes' objects."""
    found: list[object] = []
    for note in heeded(scene):
        found += [animation.plain_values(note), _bounds(note) != (None, None) and _markers(note)]
        for link in (note.target, note.region):
            targets.append(target := target_of(link))
            found.append((link.label, target and target.session_uid))
    return found


def clips_named(scene: Scene) -> list[str]:
    return [note.word for note in heeded(scene) if kind_of(note) == n.PLAY]


def locked_actors(scene: Scene) -> dict[Identity, n.Kept]:
    found = []
    for note in (x for x in heeded(scene) if kind_of(x) == n.LOCK):
        with suppress(BehaviorError):  # reading the note reports it
            found.append(recordings.load(note, Origin()))
    return n.kept_of(found)


def follow_renames(scene: Scene, roll: Roster) -> None:
    names = {settings(owner).uid: owner.name for owner in roll.populations}
    for note in notes_of(scene):
        if (name := names.get(note.population, note.class_name)) != note.class_name:
            note.class_name = name


def _bounds(note: Any) -> tuple[int | str | None, int | str | None]:
    start = {"FRAME": note.frame_start, "CUE": note.cue_start}.get(note.start)
    return start, {"FRAME": note.frame_end, "CUE": note.cue_end}.get(note.end)


def _markers(note: Any) -> list[tuple[int, str]]:
    wanted = _bounds(note)
    return [(x.frame, x.name) for x in note.id_data.timeline_markers if x.name in wanted]


def frames_of(note: Any) -> tuple[float, float]:
    """Infinite where it is open, or its cue is gone."""
    return frames_between(*_bounds(note), _markers(note))


class NoteReader:
    """Its `inputs` are its own, so that no note changes the shot's props."""

    def __init__(
        self, inputs: Inputs, populations: Sequence[Population], rows: Mapping[Object, Things]
    ) -> None:
        self._inputs, self._populations, self._rows = inputs, populations, rows
        self.warnings: list[Problem] = []

    def read(self, scene: Scene) -> Work[tuple[Note, ...] | None]:
        found = []
        for stored in heeded(scene):
            try:
                found.append(self._note(stored))
            except BehaviorError as error:
                self.warnings.append(replace(error.problem, severity="warning"))
        props = (yield from self._inputs.props(set())) if found else {}
        notes = (
            replace(
                note,
                places=tuple(props[x] for x in places),
                region=None if region is None else tuple(props[x] for x in region),
            )
            for note, places, region in found
        )
        return tuple(notes) or None

    def _note(self, stored: Any) -> tuple[Note, list[Object], list[Object] | None]:
        """Also its places and its region, which are still to be sampled."""
        note = Note(stored.name, kind_of(stored))
        if note.kind == n.LOCK:
            return replace(note, recording=recordings.load(stored, note.origin)), [], None
        note = replace(note, **_whom(stored))
        if note.kind in FOR_GOOD:
            return note, [], None
        note = replace(note, **_when(stored, note.origin), **_what(stored, note.kind))
        places = None
        if note.kind == n.LOOK_AT and (whom := self._looked_at(stored)):
            note = replace(note, whom=whom)
        elif note.kind in WITH_OBJECT:
            places = self._objects(stored.target, note.origin, "It")
        return note, places or [], self._objects(stored.region, note.origin, "Its region")

    def _looked_at(self, stored: Any) -> Identity | None:
        if (target := target_of(stored.target)) is None:
            return next(iter(identities_in(stored, "whom")), None)
        line = (target, *ancestors(target)) if isinstance(target, Object) else ()
        if (actor := next((x for x in line if x in self._rows), None)) is None:
            return None
        things = self._rows[actor]
        at = things.actors[0][0] if things.actors else things.populations[0]
        return self._populations[at].key, settings(actor).serial

    def _objects(self, link: Any, origin: Origin, what: str) -> list[Object] | None:
        objects = self._inputs.objects_of(link, origin, what)
        if self._inputs.warnings:
            raise BehaviorError(origin, self._inputs.warnings.pop().message)
        if actor := next((x for x in objects if self._inputs.is_actor(x)), None):
            message = f"'{actor.name}' is an actor. Pick an object that no behavior moves."
            raise BehaviorError(origin, message)
        return objects if target_of(link) is not None else None


def _whom(stored: Any) -> dict[str, Any]:
    if stored.scope == "ACTORS":
        return {"actors": identities_in(stored)}
    if stored.scope == "ALL":
        return {}
    if stored.population:
        return {"population": chance.key_of(stored.population)}
    return {"class_name": stored.class_name} if stored.class_name else {"actors": ()}


def _when(stored: Any, origin: Origin) -> dict[str, Any]:
    known = {name for _, name in _markers(stored)}
    for cue in (x for x in _bounds(stored) if isinstance(x, str) and x not in known):
        lack = f"There is no marker '{cue}'. Add it, or pick another." if cue else "Pick its cue."
        raise BehaviorError(origin, lack)
    return dict(zip(("start", "end"), frames_of(stored), strict=True))


def _what(stored: Any, kind: str) -> dict[str, Any]:
    if kind == n.GO_TO:
        return {"due": stored.due if stored.use_due else None}
    if kind == n.PLAY:
        return {"word": stored.word, "part": stored.part, "loop": stored.loop}
    if kind == n.OVERRIDE:
        given = {"VECTOR": stored.vector, "TRUTH": [stored.truth], "NUMBER": [stored.value]}
        # As it was typed, and not as single precision holds it.
        value = [float(f"{x:.7g}") for x in given[stored.value_kind]]
        return {"word": stored.word, "value": np.array(value)}
    return {"word": stored.word}
