"""The attributes that a shot's documents declare: their kinds, owners and first values."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from ..model.document import (
    ActorClass,
    WorldAttributes,
)
from ..model.problems import Origin
from ..model.statements import WORLD
from ..space.arrays import Array, Mask
from ..vocabulary.attributes import ATTRIBUTES, READ_ONLY
from ..vocabulary.parameters import Kind
from ..vocabulary.registry import WORDS
from .assignments import Target, compile_assignment
from .cast import Cast
from .classes import Definition
from .expressions import compile_expression
from .names import Scope
from .parts import Part
from .selection import Selection
from .shot import SHOWN
from .tasks import written
from .values import Step


class Attributes:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self.kinds: dict[str, Kind] = {}  # of actors' and props'
        self.owners: dict[str, Mask] = {}  # by thing id
        self.shared_kinds: dict[str, Kind] = {}  # of the world's
        self.world_definitions: list[tuple[int, Step]] = []  # each with its part

    def declare_world(self, index: int, part: Part, scope: Scope) -> None:
        for line in (x for each in part.document.all(WorldAttributes) for x in each.attributes):
            here = replace(scope, origin=line.origin, owner=WORLD, sites=Counter()).within(WORLD)
            if line.name not in self.shared_kinds:
                self.shared_kinds[line.name] = compile_expression(here, line.value).kind
            target = Target(line.name, self.shared_kinds[line.name], WORLD)
            self.world_definitions.append((index, compile_assignment(here, target, line.value)))

    def declare_classes(self, part: Part, scope: Scope) -> None:
        """An attribute's first line gives its kind, which is the same throughout a shot."""
        for actor in part.document.all(ActorClass):
            for line in actor.attributes:
                here, name = scope.at(line.origin), line.name
                if name in READ_ONLY:
                    raise here.fail(f"'{name}' cannot be set here. {READ_ONLY[name]}")
                if name in ATTRIBUTES:
                    continue
                if name in part.kinds or name in part.ancestries:
                    raise here.fail(f"'{name}' is already a parameter, slot or class. Rename one.")
                if name not in self.kinds:
                    self.kinds[name] = compile_expression(here, line.value).kind
                    self.owners[name] = np.zeros(self._cast.count + len(self._cast.props), bool)
                self.owners[name][: self._cast.count] |= part.members(actor.name)

    def declare_props(self) -> None:
        """An object's custom property is a number, unless a class has declared it a truth."""
        cast = self._cast
        for name, has in cast.prop_has.items():
            if name in ATTRIBUTES or name == SHOWN:
                continue
            if self.kinds.setdefault(name, Kind.NUMBER) not in (Kind.NUMBER, Kind.TRUTH):
                del cast.prop_tracks[name]
                continue
            owners = self.owners.setdefault(name, np.zeros(cast.count + len(cast.props), bool))
            owners[cast.count :] = has

    def visible_to(self, part: Part) -> dict[str, Kind]:
        """A document may use another's attributes, but only its own hide a word."""
        own = {line.name for actor in part.document.all(ActorClass) for line in actor.attributes}
        return {name: kind for name, kind in self.kinds.items() if name in own or name not in WORDS}


def default_definitions(cast: Cast) -> list[Definition]:
    everyone = np.ones(cast.count, bool)
    definitions = []
    for name, attribute in ATTRIBUTES.items():
        if attribute.default is not None:
            scope = Scope(Origin(), cast)
            step = compile_assignment(scope, Target(name, attribute.kind), attribute.default)
            definitions.append(Definition(name, everyone, step, frozenset(scope.reads), Origin()))
    for name, (actors, values) in cast.ensemble.defaults().items():
        step = partial(_take_values, name, values)
        definitions.append(Definition(name, actors, step, frozenset(), Origin()))
    return definitions


def class_definitions(index: int, part: Part, scope: Scope) -> list[Definition]:
    """The lines of one part's classes, from the weakest to the strongest."""
    definitions = []
    for actor in sorted(part.document.all(ActorClass), key=lambda each: each.name != ""):
        members = part.members(actor.name)
        for line in actor.attributes:
            here = replace(scope, origin=line.origin, reads=set(), sites=Counter())
            kind = scope.attribute_kind(line.name)
            assert kind is not None
            step = compile_assignment(here.within(actor.name), Target(line.name, kind), line.value)
            reads = frozenset(here.reads)
            definitions.append(Definition(line.name, members, step, reads, line.origin, index))
    return definitions


def _take_values(attribute: str, values: Array, me: Selection) -> None:
    me.moment.columns[attribute] = written(me.moment.columns[attribute], me.ids, values[me.ids])
