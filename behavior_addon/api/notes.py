"""A director's notes, for `simulate(source, notes=[...])`.

Each function takes `actors` (names), `of` (a class or population) and `inside` (a piece of the
set); with none of them it is for everyone. `start` and `end` are frames or the names of cues.
`scene.add_note` takes them too, and then Blender's objects can stand for their names.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypedDict, Unpack

import numpy as np

from ..engine.cast import Cast
from ..engine.notes import note as n
from ..engine.notes.note import Note, Recording
from ..engine.shot import Prop, Shot
from ..model.problems import BehaviorError, Origin, suggest
from ..vocabulary.clips import BODY_PARTS

__all__ = ["exempt", "forbid", "go_to", "hide", "hold", "keep_out", "look_at", "override", "play"]


class Named(Protocol):
    """An object or a collection of Blender's."""

    name: str


Place = str | Named | tuple[float, float, float]


class Range(TypedDict, total=False):
    actors: Sequence[str | Named]
    of: str
    inside: str | Named
    start: int | str
    end: int | str
    name: str


@dataclass(frozen=True)
class Instruction:
    """A note that still has its names to be looked up."""

    kind: str
    given: Range
    place: Place | None = None
    fields: dict[str, Any] = field(default_factory=dict)


def forbid(what: str, **where: Unpack[Range]) -> Instruction:
    """Block an action, an event, a relation, a machine, or entering a state."""
    return Instruction(n.FORBID, where, fields={"word": what})


def hold(**where: Unpack[Range]) -> Instruction:
    """Stand still, with every behavior suspended."""
    return Instruction(n.HOLD, where)


def go_to(mark: Place, *, by: int | None = None, **where: Unpack[Range]) -> Instruction:
    """Go to a mark, be there on the frame `by`, and stay until the note ends."""
    return Instruction(n.GO_TO, where, mark, {"due": by})


def play(
    clip: str, *, part: str = "body", loop: bool = False, **where: Unpack[Range]
) -> Instruction:
    if part not in BODY_PARTS:
        raise BehaviorError(
            Origin("play"), f"There is no part '{part}'. Use one of: {', '.join(BODY_PARTS)}."
        )
    return Instruction(n.PLAY, where, fields={"word": clip, "part": part, "loop": loop})


def look_at(target: Place, **where: Unpack[Range]) -> Instruction:
    return Instruction(n.LOOK_AT, where, target)


def override(what: str, value: float | Sequence[float], **where: Unpack[Range]) -> Instruction:
    """Give a parameter or an attribute another value."""
    return Instruction(
        n.OVERRIDE, where, fields={"word": what, "value": np.array(value, float, ndmin=1)}
    )


def exempt(rule: str, **where: Unpack[Range]) -> Instruction:
    """Be free of a behavior, thread, machine or relation, and of what it blocks."""
    return Instruction(n.EXEMPT, where, fields={"word": rule})


def keep_out(volume: str | Named, **where: Unpack[Range]) -> Instruction:
    return Instruction(n.KEEP_OUT, where, volume)


def hide(**where: Unpack[Range]) -> Instruction:
    """Leave the picture, and move nobody."""
    return Instruction(n.HIDE, where)


def locked(recording: Recording) -> Instruction:
    return Instruction(n.LOCK, {}, fields={"recording": recording})


def frames_between(
    start: int | str | None, end: int | str | None, cues: Sequence[tuple[int, str]]
) -> tuple[float, float]:
    """A cue stands for its first firing; for the end, its first after the start."""

    def frame(bound: int | str, after: float) -> float:
        if not isinstance(bound, str):
            return float(bound)
        return min((float(at) for at, name in cues if name == bound and at > after), default=np.inf)

    first = -np.inf if start is None else frame(start, -np.inf)
    return first, np.inf if end is None else frame(end, first)


def rows_named(cast: Cast, actors: Sequence[str | Named], origin: Origin) -> list[int]:
    rows = {name: row for row, name in enumerate(cast.names)}
    names = [actors] if isinstance(actors, str) else list(map(_name, actors))
    for name in (name for name in names if name not in rows):
        mend = suggest(name, list(rows)[:2000], "See `actors` for their names.")
        raise BehaviorError(origin, f"There is no actor '{name}'. {mend}")
    return [rows[name] for name in names]


def refuse_unknown_keys(given: Range, origin: Origin) -> None:
    for key in given.keys() - Range.__annotations__.keys():
        raise BehaviorError(
            origin, f"A note has no '{key}'. It takes: {', '.join(Range.__annotations__)}."
        )


def _name(thing: Any) -> Any:
    return getattr(thing, "name", thing)


def with_notes(
    instructions: Sequence[Instruction],
    shot: Shot,
    pieces: Callable[[Origin, str], list[Prop]],
    cues: Sequence[tuple[int, str]],
) -> Shot:
    cast, known, notes = Cast(shot), {name for _, name in cues}, []
    for number, each in enumerate(instructions, 1):
        given, place = each.given, _name(each.place)
        note = Note(given.get("name", f"{number}, {each.kind}"), each.kind, **each.fields)
        origin, bounds = note.origin, (given.get("start"), given.get("end"))
        refuse_unknown_keys(given, origin)
        for cue in (x for x in bounds if isinstance(x, str) and x not in known):
            raise BehaviorError(
                origin, f"There is no cue '{cue}'. Add it to the set, or give a frame."
            )
        start, end = frames_between(*bounds, cues)
        note = replace(note, start=start, end=end, class_name=given.get("of", ""))
        if "actors" in given:
            note = replace(note, actors=cast.identities(rows_named(cast, given["actors"], origin)))
        if "inside" in given:
            note = replace(note, region=tuple(pieces(origin, _name(given["inside"]))))
        if each.kind == n.LOOK_AT and place in cast.names:
            note = replace(note, whom=cast.identities([cast.names.index(place)])[0])
        elif isinstance(place, str):
            note = replace(note, places=tuple(pieces(origin, place)))
        elif place is not None:
            matrix = np.eye(4)
            matrix[:3, 3] = place
            note = replace(note, places=(Prop("Mark", matrix[None], np.zeros((1, 3))),))
        notes.append(note)
    return replace(shot, notes=tuple(notes) or None)
