"""Watch a run's rules. Each tick is looked at once, in a moment of its own that is thrown away."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...model.problems import Origin, Problem
from ...model.rules import NEVER, Rule
from ...space.arrays import Floats
from ..compiler import Program
from ..moment import Moment
from ..selection import Selection, WorldSelection
from ..tasks import Task
from ..values import holds
from ..world import View, World
from .rules import CompiledRule

_CAME, _DUE, _HELD = range(3)  # rows of a rule's record, in ticks; infinite until known
_SLACK = 1e-6


@dataclass(frozen=True)
class Breach:
    """A broken rule: the first frame and actor, and all who break it. The world's name is ""."""

    rule: Rule
    frame: int
    actor: str
    actors: tuple[str, ...]

    @property
    def origin(self) -> Origin:
        return self.rule.origin

    @property
    def problem(self) -> Problem:
        rule, more = self.rule, len(self.actors) - 1
        who = f"'{self.actor}'" if self.actor else "the world"
        what = f'the rule "{rule.about}"' if rule.about else f"this '{rule.kind}' rule"
        how = "holds" if rule.kind == NEVER else "has not held in time"
        others = f" So {'does 1 other' if more == 1 else f'do {more} others'}." * bool(more)
        message = f"On frame {self.frame}, {who} breaks {what}: its condition {how}.{others}"
        return Problem(rule.origin, f"{message} Change the behavior, or the rule.", "warning")


class Watch:
    def __init__(self, program: Program) -> None:
        self._program, self._timing = program, program.shot.timing
        self._records: list[Floats] = [np.full((3, len(x.members)), np.inf) for x in program.rules]
        self._seen = -1  # the pre-roll is not watched
        self._known: list[Breach] | None = None  # panels ask on every redraw
        self._last = math.floor(self._timing.ticks_at(self._timing.end))

    def look_at(self, world: World) -> None:
        """Worlds come in order. One that is only being replayed is passed over."""
        if not self._records or not self._seen < world.tick <= self._last:
            return
        moment = Moment(View(self._program.cast, world))
        with np.errstate(all="ignore"):
            for rule, record in zip(self._program.rules, self._records, strict=True):
                self._test(rule, record, moment)
        self._seen, self._known = world.tick, None

    def _test(self, rule: CompiledRule, record: Floats, moment: Moment) -> None:
        part, index, now = self._program.parts[rule.part], moment.view.index, moment.view.world.tick
        undecided = (record[_HELD] == np.inf) & (record[_DUE] >= now)
        if rule.item.for_world:
            rows = np.flatnonzero(undecided & part.is_on(index))
            inputs = part.settings(moment.view, of_world=True)
            me: Selection = WorldSelection.of(moment, Task(inputs, np.ones(1), 1))
        else:
            weight = part.strength(index)
            there = rule.members & moment.columns[".present"] & (weight > 0)
            rows = np.flatnonzero(undecided & there)
            me = Selection(moment, Task(part.settings(moment.view), weight, moment.count), rows)
        if not len(rows):
            return
        if (new := record[_CAME, rows] == np.inf).any():
            record[_CAME, rows[new]] = now
            if rule.within is not None:
                data, present = rule.within.run(me.only(new))
                ticks = np.floor(np.maximum(data, 0) / self._timing.dt + _SLACK)
                record[_DUE, rows[new]] = now + np.where(present is None or present, ticks, np.inf)
        record[_HELD, rows[me.full(holds(rule.condition.run(me)))]] = now

    def carry_over(self, old: "Watch", frame: float) -> None:
        """Take what another watch saw of a run that is the same up to this frame."""
        if frame < self._timing.start:
            return
        self._known = None
        self._seen = min(old._seen, math.ceil(self._timing.ticks_at(int(frame))))
        self._records = [record.copy() for record in old._records]
        for record in self._records:
            record[:, record[_CAME] > self._seen] = np.inf
            record[_HELD, record[_HELD] > self._seen] = np.inf

    def breaches(self) -> list[Breach]:
        """Those in the ticks that have run, the earliest first."""
        if self._known is None:
            self._known = self._gathered()
        return list(self._known)

    def _gathered(self) -> list[Breach]:
        found: defaultdict[tuple[Origin, Rule], list[tuple[float, str]]] = defaultdict(list)
        for rule, record in zip(self._program.rules, self._records, strict=True):
            ticks = record[_HELD]
            if rule.item.kind != NEVER:
                unmet = (record[_CAME] < np.inf) & (ticks == np.inf)
                ticks = np.where(unmet, np.minimum(record[_DUE], self._last), np.inf)
            for row in np.flatnonzero(ticks <= self._seen).tolist():
                name = "" if rule.item.for_world else self._program.cast.names[row]
                found[rule.item.origin, rule.item].append((ticks[row], name))
        breaches = []
        for (_, item), cases in found.items():
            cases.sort(key=lambda case: case[0])
            frame = math.ceil(cases[0][0] * self._timing.frames_per_tick - _SLACK)
            names = tuple(dict.fromkeys(name for _, name in cases))
            breaches.append(Breach(item, self._timing.start + frame, names[0], names))
        return sorted(breaches, key=lambda each: each.frame)

    @property
    def problems(self) -> list[Problem]:
        return [each.problem for each in self.breaches()]
