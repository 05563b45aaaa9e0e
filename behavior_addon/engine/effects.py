"""What a shot's lines may do to each actor, so that the tick and the bake skip all the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ..model import statements as st
from ..model.document import Behavior, Thread
from ..model.expressions import dotted
from ..model.machines import Signals, Transition
from ..space.arrays import Mask
from ..vocabulary.aspects import FORCE, LIMITS, ROOM, WHEELS, Aspect
from ..vocabulary.attributes import ATTRIBUTES, DRIVEN, ENTRANCE
from ..vocabulary.body import TELEPORTING
from ..vocabulary.registry import WORDS
from .cast import Cast
from .classes import Definition
from .parts import Part, members_at_any_depth
from .roll import Roll

_SPEED_LIMITS = ("max_speed", "min_speed", "max_acceleration")


class Effects:
    def __init__(self, cast: Cast) -> None:
        self._created = cast.created
        self.defined: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(cast.count, bool))
        self.assigned: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(cast.count, bool))
        self.blends = False
        self.words: set[str] = set()  # that any line runs
        self.aspects: set[Aspect | None] = set()  # that any line proposes for
        self.teleports = cast.created.copy()  # appearing is a cut too
        self.mortal = cast.created.copy()  # absent on some frames
        self.limited = np.zeros(cast.count, bool)  # by speed and force, since it steers or says so

    def define(self, attribute: str, actors: Mask) -> None:
        self.defined[attribute] |= actors
        self.limited |= actors & (attribute in _SPEED_LIMITS)
        self._add_entrance(attribute, actors)

    def add(self, lines: Iterable[st.Element], actors: Mask, partners: Mask) -> None:
        for line in lines:
            if isinstance(line, st.Do):
                self.words.add(line.call.name)
                self.aspects.add(WORDS[line.call.name].aspect)
                self.teleports |= actors & (line.call.name in TELEPORTING)
                self.limited |= actors & (WORDS[line.call.name].aspect in (FORCE, LIMITS, ROOM))
                for name in DRIVEN if WORDS[line.call.name].aspect is WHEELS else ():
                    self._assign(name, actors)
            elif isinstance(line, Transition):
                self.blends |= line.blend is not None
            elif isinstance(line, st.Eliminate):
                self.mortal |= actors
            elif isinstance(line, st.Assign):
                path = line.name.split(".")
                for name in path:
                    self._assign(name, partners if path[0] == st.OTHER else actors)
            elif isinstance(line, st.Create):
                for name, _ in line.values:
                    self._assign(name, self._created)

    def _assign(self, attribute: str, actors: Mask) -> None:
        self.assigned[attribute] |= actors
        self._add_entrance(attribute, actors)
        self.limited |= actors & (attribute in _SPEED_LIMITS)

    def _add_entrance(self, attribute: str, actors: Mask) -> None:
        if attribute == ENTRANCE:
            self.mortal |= actors
            self.teleports |= actors

    def sets(self, attribute: str) -> bool:
        return attribute in self.defined or attribute in self.assigned

    def having(self, attribute: str) -> Mask:
        """The actors with a value of their own for it."""
        nobody = np.zeros_like(self.mortal)
        result = self.defined.get(attribute, nobody) | (self.mortal & (attribute == "visible"))
        return result | self.assigned.get(attribute, nobody) if attribute in ATTRIBUTES else result


def effects_of(
    cast: Cast, parts: Sequence[Part], roll: Roll, definitions: Iterable[Definition]
) -> Effects:
    effects, everyone = Effects(cast), np.ones(cast.count, bool)
    for each in definitions:
        effects.define(each.attribute, each.actors)
    for part in parts:
        for item in (x for x in part.document.items if isinstance(x, Behavior | Signals)):
            effects.add(st.lines_of(item.body), part.members(item.class_name), everyone)
        for line in (x for x in part.document.lines() if isinstance(x, st.Upon)):
            effects.add(st.lines_of(line.body), part.actors, everyone)
    for relation in roll.relations:
        effects.add(st.lines_of(relation.item.body), relation.members, everyone)
    for machine in roll.machines:
        effects.add(machine.chart.root.lines(), machine.handle.members, everyone)
    for handle in (each for each in roll.threads if each not in roll.holders):
        part, thread, partners = parts[handle.part], handle.item, everyone
        name = dotted(thread.partner) if isinstance(thread, Thread) and thread.partner else ""
        if name and name in part.ancestries:
            partners = members_at_any_depth(parts, part, name)
        effects.add(handle.lines(), handle.members, partners)
    return effects
