"""What a .blend stores of its notes. Names and numbers are part of the format: only add to them."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Mesh, PropertyGroup, Scene

from ...engine.notes import note as n
from ...engine.notes.note import Identity
from ...model.problems import Origin
from ...vocabulary.clips import BODY_PARTS
from .. import stored_json
from ..properties import BehaviorBake, BehaviorLink, has_settings, settings

# By the engine's word: a tooltip and an icon.
KINDS: dict[str, tuple[str, Any]] = {
    n.FORBID: ("Block an action, an event, a relation, or entering a state", "CANCEL"),
    n.HOLD: ("Stand still until a frame or a cue", "PAUSE"),
    n.GO_TO: ("Go to a mark, and be there on a frame", "EMPTY_SINGLE_ARROW"),
    n.PLAY: ("Play one of the character's clips", "ACTION"),
    n.LOOK_AT: ("Look at an object or another actor", "VIEW_CAMERA"),
    n.OVERRIDE: ("Give a parameter or an attribute another value", "OPTIONS"),
    n.EXEMPT: ("Be free of a behavior, thread, machine or relation", "UNLINKED"),
    n.KEEP_OUT: ("Keep out of a volume, which may move", "CUBE"),
    n.LOCK: ("Keep the selected actors' motion as it is now, while the rest react to it", "LOCKED"),
    n.HIDE: ("Take actors out of the picture, and move nobody", "HIDE_ON"),
    n.HAND_OVER: ("Turn the selected actors' motion into keys of your own", "KEY_HLT"),
}
WITH_OBJECT = (n.GO_TO, n.LOOK_AT, n.KEEP_OUT)
FOR_GOOD = (n.LOCK, n.HAND_OVER)  # these have their actors for the whole shot

# Given a note. `registration` fills this in, because what needs a simulation imports this module.
HOOKS: dict[str, Callable[[Any], Any]] = {}
_FIXED: Any = {"options": set()}  # not keyable


def identifier(kind: str) -> str:
    return kind.upper().replace(" ", "_")


def kind_of(note: Any) -> str:
    """The engine's word, for anything that has a `kind_property`."""
    return str(note.kind).lower().replace("_", " ")


def kind_property() -> Any:
    items = [
        (identifier(kind), kind.title(), *about, number)
        for number, (kind, about) in enumerate(KINDS.items())
    ]
    return EnumProperty(name="Kind", items=items, **_FIXED)


def _hooked(name: str) -> Callable[[Any, Context], None]:
    def update(note: Any, _: Context) -> None:
        HOOKS[name](note)

    return update


def _searching(name: str) -> Any:
    return {"search": lambda note, _context, _typed: HOOKS[name](note)}


def _pin_population(note: Any, _: Context) -> None:
    owner = note.id_data.objects.get(note.class_name)
    is_owner = owner is not None and has_settings(owner) and settings(owner).owner is None
    note.population = settings(owner).uid if is_owner else ""


def _bound(name: str, unbounded: str) -> Any:
    items = [
        ("OPEN", unbounded, "With the shot"),
        ("FRAME", "Frame", "On a frame"),
        ("CUE", "Cue", "At a timeline marker, wherever that is moved to"),
    ]
    return EnumProperty(name=name, items=items, **_FIXED)


class BehaviorNote(PropertyGroup):
    number: IntProperty(description="Its identity, which no reordering changes")
    kind: kind_property()
    mute: BoolProperty(
        name="Mute", description="Switch this note off", update=_hooked("mute"), **_FIXED
    )
    scope: EnumProperty(
        name="For",
        description="Whom the note is for",
        items=[
            ("ALL", "Everyone", "Every actor"),
            ("ACTORS", "Chosen Actors", "The actors that were assigned to it"),
            ("CLASS", "Class", "A class or a population, however many it has"),
        ],
        **_FIXED,
    )
    actors: StringProperty(description="Their identities, as JSON")
    class_name: StringProperty(
        name="Class",
        description="A class or a population",
        update=_pin_population,
        **_searching("classes"),
    )
    population: StringProperty(description="The identity of the population that was named")
    region: PointerProperty(type=BehaviorLink)
    start: _bound("From", "The Start")
    frame_start: IntProperty(name="Frame", description="When it begins", default=1, **_FIXED)
    cue_start: StringProperty(name="Cue", description="The marker at which it begins")
    end: _bound("Until", "The End")
    frame_end: IntProperty(name="Frame", description="When it is over", default=250, **_FIXED)
    cue_end: StringProperty(name="Cue", description="The marker at which it is over")
    word: StringProperty(
        name="Name",
        description="What the note is about",
        update=_hooked("word"),
        **_searching("words"),
    )
    value_kind: EnumProperty(items=[(x, x, "") for x in ("NUMBER", "VECTOR", "TRUTH")], **_FIXED)
    value: FloatProperty(name="Value", description="In metres and seconds", **_FIXED)
    vector: FloatVectorProperty(name="Value", description="In metres and seconds", **_FIXED)
    truth: BoolProperty(name="Value", **_FIXED)
    target: PointerProperty(type=BehaviorLink)
    whom: StringProperty(description="The identity of an instance to look at, as JSON")
    use_due: BoolProperty(
        name="On Frame",
        description="Time the way, so as to arrive on a frame and not as soon as possible",
        **_FIXED,
    )
    due: IntProperty(name="Frame", description="When to be on the mark", default=48, **_FIXED)
    part: EnumProperty(
        name="Part",
        description="What plays the clip",
        items=[(x, x.replace("_", " ").title(), "") for x in BODY_PARTS],
        default="body",
        **_FIXED,
    )
    loop: BoolProperty(name="Loop", description="Play it until the note ends", **_FIXED)
    recording: PointerProperty(type=Mesh, description="Holds a lock's motion")
    stamp: StringProperty(description="A digest of that motion")
    keys_given: CollectionProperty(type=BehaviorBake, description="By actor and part, as JSON")


class BehaviorNotes(PropertyGroup):
    notes: CollectionProperty(type=BehaviorNote)
    active: IntProperty(name="Active Note", **_FIXED)
    made: IntProperty(description="How many notes there have ever been")


CLASSES = (BehaviorNote, BehaviorNotes)
_SCENE: Any = Scene


def attach() -> None:
    _SCENE.behavior_notes = PointerProperty(type=BehaviorNotes)


def detach() -> None:
    del _SCENE.behavior_notes


def book_of(scene: Scene) -> Any:
    """Asking creates it."""
    return scene.behavior_notes  # type: ignore[attr-defined]


def notes_of(scene: Scene) -> list[Any]:
    return list(book_of(scene).notes) if scene.is_property_set("behavior_notes") else []


def heeded(scene: Scene) -> list[Any]:
    return [note for note in notes_of(scene) if not note.mute]


def active_note(scene: Scene) -> Any:
    notes = notes_of(scene)
    return notes[at] if notes and 0 <= (at := book_of(scene).active) < len(notes) else None


def origin_of(note: Any) -> Origin:
    return n.Note(note.name, kind_of(note)).origin


def identities_in(note: Any, field: str = "actors") -> tuple[Identity, ...]:
    listed = getattr(note, field) or "[]"
    found = stored_json.read(origin_of(note), "its actors", listed, [(int, int)])
    return tuple((key, serial) for key, serial in found)


def assign(note: Any, actors: Iterable[Identity]) -> None:
    note.scope, note.actors = "ACTORS", json.dumps(sorted(set(actors)))
