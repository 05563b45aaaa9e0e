"""Takes note of all that bears on one actor, while some ticks run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...model import statements as st
from ...model.problems import Origin
from ...space import crowding
from ...space.arrays import Array, Floats
from ...vocabulary.context import Maybe, Motion, Neighbourhood
from ...vocabulary.parameters import Kind
from .traces import Deed, Key, Setting, Trace

if TYPE_CHECKING:
    from ..cells import Cell
    from ..moment import HardRule
    from ..selection import Selection
    from ..threads.company import Company

_NOTICEABLE = 0.9  # of its pace


@dataclass(frozen=True)
class Cone:
    word: str
    origin: Origin
    reach: float
    angle: float  # its whole width, in degrees


@dataclass
class Witness:
    """`gathers` names the children's outputs that each state's output is integrated from."""

    row: int
    gathers: Mapping[Key, Sequence[Key]]
    on_bids: Callable[["Company"], None]
    deeds: list[Deed] = field(default_factory=list)
    roots: list[Trace] = field(default_factory=list)  # those in no statement, such as conditions
    cones: dict[tuple[Origin, str], Cone] = field(default_factory=dict)
    neighbours: set[int] = field(default_factory=set)
    in_front: list[int] = field(default_factory=list)  # the most hindering first
    pace: float = 1.0  # what those leave of its speed
    corrections: list[str] = field(default_factory=list)  # the hard rules that changed its step
    company: "Company | None" = None  # of the last tick
    _settings: dict[Key, Setting] = field(default_factory=dict)
    _earlier_roots: int = 0
    _open: list[Trace | Deed] = field(default_factory=list)

    @property
    def last_roots(self) -> list[Trace]:
        """Those of the last tick."""
        return self.roots[self._earlier_roots :]

    def next_tick(self) -> None:
        self._earlier_roots = len(self.roots)
        self.in_front, self.pace, self.corrections = [], 1.0, []

    def place_in(self, me: "Selection") -> int | None:
        found = np.flatnonzero(me.ids == self.row)
        return int(found[0]) if len(found) else None

    def saw_bids(self, company: "Company") -> None:
        """Everything has been asked for, and what is blocked is about to be dropped."""
        self.company = company
        self.on_bids(company)
        rules = company.moment.hard_rules
        rules[:] = [replace(x, apply=partial(self._apply, x)) for x in rules]

    def _apply(self, rule: "HardRule", intended: Motion) -> Motion:
        allowed, own = rule.apply(intended), rule.rows == self.row
        if not np.allclose(allowed.position[own], intended.position[own], rtol=0):
            self.corrections.append(rule.word)
        return allowed

    def work_out(self, trace: Trace, key: Key | None, at: int, run: Callable[[], Maybe]) -> Maybe:
        (self._open[-1].parts if self._open else self.roots).append(trace)
        self._open.append(trace)
        result = run()
        self._open.pop()
        trace.value = value_at(result, at, trace.kind)
        trace.setting = None if key is None or trace.value is None else self._settings.get(key)
        return result

    def blame(self, thing: int) -> None:
        if self._open and isinstance(trace := self._open[-1], Trace):
            trace.blamed = thing

    def do(self, deed: Deed, run: Callable[[], None]) -> None:
        self.deeds.append(deed)
        self._open.append(deed)
        run()
        self._open.pop()
        if deed.key is not None and isinstance(line := deed.line, st.Let | st.Assign):
            value = deed.parts[0].value if deed.parts else None
            self._settings[deed.key] = Setting(line.name, deed.spot, value, deed.parts)

    def wrote(self, cell: "Cell", me: "Selection", written: Maybe) -> None:
        """A state's value or a signal: by an assignment, an equation or an integration."""
        if (at := self.place_in(me)) is None:
            return
        key, name = (cell.table, cell.key), cell.key.rpartition(" ")[2]
        if written.data.ndim > 1 + (cell.type.kind is Kind.VECTOR):
            return  # a signal's past values
        value = value_at(written, at, cell.type.kind)
        deed = self._open[-1] if self._open else None
        given = [self._settings[x] for x in self.gathers.get(key, ()) if x in self._settings]
        if value is None:
            self._settings.pop(key, None)
        elif isinstance(deed, Deed):
            self._settings[key] = Setting(name, deed.spot, value, deed.parts)
        elif given:
            chosen = [x for x in given if x.value == value] or given
            self._settings[key] = Setting(name, None, value, children=chosen)
        elif self.roots and (last := self.roots[-1]).value == value:
            self._settings[key] = Setting(name, last.spot, value, [last])
        else:
            self._settings.pop(key, None)

    def saw_neighbours(self, me: "Selection", found: Neighbourhood) -> None:
        if (at := self.place_in(me)) is not None:
            for side in found.sides:
                self.neighbours.update(side.others[side.askers == at].tolist())

    def gave_way(self, met: crowding.Meetings, ways: Array, moving: Array, headway: Floats) -> None:
        """Find who slows it, by working out its pace behind each of them alone."""

        def pace(among: crowding.Meetings) -> float:
            return float(crowding.paces(among, ways, moving, headway)[self.row].real)

        met = met.only((met.first == self.row) | (met.second == self.row))
        others, pairs = (met.first + met.second - self.row).tolist(), np.arange(len(met.first))
        self.neighbours.update(others)
        self.pace = pace(met)
        if self.pace < _NOTICEABLE:
            alone = sorted((pace(met.only(pairs == at)), other) for at, other in enumerate(others))
            self.in_front = [other for each, other in alone if each < (1 + alone[0][0]) / 2]


def value_at(value: Maybe, at: int, kind: Kind) -> object:
    """One row as a plain Python value, or None where it is absent."""
    data, present = value
    if present is not None and not present[min(at, len(present) - 1)]:
        return None
    row = data[min(at, len(data) - 1)]
    return str(row) if kind is Kind.TEXT else np.asarray(row).tolist()
