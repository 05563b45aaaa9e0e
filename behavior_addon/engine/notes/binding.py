"""Find what a shot's notes name. What is gone gives a warning, so a note outlives any edit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...model.document import Behavior
from ...model.problems import Problem, suggest
from ...model.statements import PAIR, WORLD
from ...space.arrays import Mask
from ...vocabulary.attributes import ATTRIBUTES, MOTION, READ_ONLY
from ...vocabulary.parameters import Kind
from ...vocabulary.registry import WORDS
from ..props import PropShape
from . import note as n
from .directions import BoundNote
from .note import Note

if TYPE_CHECKING:
    from ..compiler import Program

_WIDTHS = {Kind.NUMBER: 1, Kind.TRUTH: 1, Kind.VECTOR: 3}


def bind(program: "Program") -> list[BoundNote]:
    """The notes that can act. Call it once every event of the documents has its number."""
    bound = []
    for note in program.shot.notes or ():
        actors = _actors(program, note)
        whom = int(program.cast.rows_with([note.whom])[0]) if note.whom else -1
        faults = list(_faults(program, note, actors, whom))
        program.warnings += [Problem(note.origin, each, "warning") for each in faults[:1]]
        if faults:
            continue
        if note.kind == n.FORBID:
            for owner in _owners(program, note.word):
                program.events.number(owner, note.word)
        region = None if note.region is None else tuple(map(PropShape, note.region))
        bound.append(BoundNote(note, actors, region, tuple(map(PropShape, note.places)), whom))
    return bound


def _actors(program: "Program", note: Note) -> Mask:
    cast = program.cast
    result = np.ones(cast.count, bool)
    if (chosen := note.recording.actors if note.recording else note.actors) is not None:
        result = np.isin(np.arange(cast.count), cast.rows_with(chosen))
    if note.population is not None:
        result &= np.array([x.key == note.population for x in cast.shot.populations], bool)[
            cast.population
        ]
    return result & members(program, note.class_name) if note.class_name else result


def members(program: "Program", name: str) -> Mask:
    """Of a class or a population."""
    named = np.array([x.name == name for x in program.shot.populations], bool)
    classes = [part.members(name) for part in program.parts]
    return np.asarray(np.any([named[program.cast.population], *classes], axis=0))


def _owners(program: "Program", name: str) -> set[str]:
    """Whose events a name may stand for."""
    found = {owner for owner in ("", PAIR, WORLD) if (owner, name) in program.events.numbers}
    for machine in program.roll.machines:
        if name in (machine.item.name, *(node.name for node in machine.chart.nodes)):
            found.add(machine.handle.owner)
    is_relation = any(each.item.name == name for each in program.roll.relations)
    return found | {""} if is_relation or (name in WORDS and WORDS[name].result is None) else found


def choices(program: "Program", kind: str) -> list[str]:
    """What a note of some kind can name in this shot."""
    roll, names = program.roll, []
    if kind == n.FORBID:
        names += [node.name for each in roll.machines for node in each.chart.nodes]
        names += [x.item.name for x in roll.machines] + [x.item.name for x in roll.relations]
        names += [each.name for each in program.events.kinds if each.is_logged]
        names += sorted(program.effects.words)
    elif kind == n.EXEMPT:
        names += [x.item.name for x in roll.handles if x not in roll.holders]
        names += [x.name for part in program.parts for x in part.document.all(Behavior)]
    elif kind == n.OVERRIDE:
        names += overridable(program)
    elif kind == n.PLAY:
        names += [x for group in program.cast.ensemble.groups for x in group.character.titles]
    return [name for name in dict.fromkeys(names) if name]


def overridable(program: "Program") -> dict[str, Kind]:
    kinds = {name: kind for part in program.parts for name, kind in part.kinds.items()}
    own = {name: each.kind for name, each in ATTRIBUTES.items()} | program.attributes.kinds
    kinds |= {x: kind for x, kind in own.items() if x not in (*kinds, *READ_ONLY, *MOTION)}
    return {name: kind for name, kind in kinds.items() if kind in _WIDTHS}


def _faults(program: "Program", note: Note, actors: Mask, whom: int) -> Iterator[str]:
    if not actors.any():
        known = [*program.class_names, *(x.name for x in program.shot.populations)]
        mend = suggest(note.class_name, known) if note.class_name not in ("", *known) else ""
        yield f"None of its actors is in the shot. {mend or 'Choose others, or remove it.'}"
    if note.end <= note.start:
        yield "It ends before it starts. Change its frames or cues."
    if note.kind in (n.GO_TO, n.KEEP_OUT, n.LOOK_AT) and not note.places and whom < 0:
        yield "It has no object to go by. Pick one."
    if note.recording and abs(note.recording.dt - program.shot.timing.dt) > 1e-12:
        yield "It was locked at another tick or frame rate. Go back to that rate, or lock again."
    known = choices(program, note.kind)
    if note.kind == n.FORBID:
        is_known = bool(_owners(program, note.word))
    elif note.kind == n.PLAY:
        groups = program.cast.ensemble.groups
        is_known = any(x.character.matching(note.word) for x in groups if actors[x.rows].any())
    else:
        is_known = note.kind not in (n.EXEMPT, n.OVERRIDE) or note.word in known
    if note.kind in (n.FORBID, n.PLAY, n.EXEMPT, n.OVERRIDE) and not note.word:
        yield "It names nothing yet. Pick a name from its list."
    elif not is_known:
        mend = suggest(note.word, known, f"There is: {', '.join(known[:12]) or 'none'}.")
        yield f"The shot has no '{note.word}' for it. {mend}"
    elif note.kind == n.OVERRIDE:
        kind = overridable(program)[note.word]
        if (
            note.value is None
            or len(note.value) != _WIDTHS[kind]
            or not np.isfinite(note.value).all()
        ):
            yield f"'{note.word}' takes {kind.value}. Give it that."
        elif (
            note.word in ATTRIBUTES
            and not ATTRIBUTES[note.word].minimum <= note.value[0] <= ATTRIBUTES[note.word].maximum
        ):
            yield f"'{note.word}' cannot be {note.value[0]:g}. Give a value within its range."
