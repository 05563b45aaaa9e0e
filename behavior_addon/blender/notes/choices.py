"""What a note's fields can name, as far as the last reading of its scene knows."""

from typing import Any

import numpy as np

from ...engine.compiler import Program
from ...engine.notes import binding
from ...engine.notes import note as n
from ...engine.tick import opening
from ...space.arrays import Array
from ..session import session_of
from .stored import identities_in, kind_of


def _program(note: Any) -> Program | None:
    setup = session_of(note.id_data).setup
    return setup.timeline.program if setup else None


def words(note: Any) -> list[str]:
    program = _program(note)
    return binding.choices(program, kind_of(note)) if program else []


def classes(note: Any) -> list[str]:
    if (program := _program(note)) is None:
        return []
    names = (*(x.name for x in program.shot.populations), *program.class_names)
    return [name for name in dict.fromkeys(names) if name]


def start_from_present(note: Any) -> None:
    """An override of something newly named takes its type and the value that it has."""
    program = _program(note) if kind_of(note) == n.OVERRIDE else None
    if program is None or (kind := binding.overridable(program).get(note.word)) is None:
        return
    rows = program.cast.rows_with(identities_in(note)[:1])
    if (value := _first_value(program, note.word, int(rows.max(initial=0)))) is not None:
        set_value(note, np.array(value, float, ndmin=1))
    note.value_kind = kind.name


def set_value(note: Any, value: Array) -> None:
    if len(value) == 3:
        note.value_kind, note.vector = "VECTOR", value.tolist()
    else:
        is_truth = note.value_kind == "TRUTH"
        note.value, note.truth = float(value[0]), bool(value[0])
        note.value_kind = "TRUTH" if is_truth else "NUMBER"


def _first_value(program: Program, name: str, row: int) -> Array | None:
    if not program.cast.count:
        return None
    populations = program.shot.populations
    own = populations[program.cast.population[row]]
    tracks = (
        x.values[name] for each in (own, *populations) for x in each.stack if name in x.values
    )
    if (track := next(tracks, None)) is not None:
        return np.asarray(track[0])
    column = opening(program).columns.get(name)
    return None if column is None else np.asarray(column[row])
