"""Check a shot's documents, and compile them into a program."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..model.document import ActorClass, Assign, Behavior, Do, Populate, lines_of
from ..model.problems import Origin
from ..space.arrays import Indices, Mask
from ..vocabulary.attributes import ATTRIBUTES, MOTION, READ_ONLY
from ..vocabulary.body import TELEPORTING
from ..vocabulary.parameters import Kind
from ..vocabulary.registry import WORDS
from .blocks import Step, compile_assignment, compile_block
from .cast import Cast
from .classes import Definition, following_keys, in_order
from .expressions import compile_expression
from .names import Scope, group_value
from .own_animation import OwnAnimation
from .parts import Part, parts_of
from .shot import Shot
from .values import Compiled

LOOKS = ("scale", "color", "visible")
_BAKED_KINDS = (Kind.NUMBER, Kind.VECTOR, Kind.TRUTH)


@dataclass(frozen=True)
class Routine:
    """One behavior, and the actors that it is for."""

    part: int
    rows: Indices
    run: Step


class Program:
    """A shot, ready to run. Making one raises `BehaviorError` for the first fault found."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        self.cast = cast = Cast(shot)
        self.parts = parts_of(cast)
        self.own = OwnAnimation(cast)
        self.kinds: dict[str, Kind] = {}  # of the attributes that documents declare
        self.routines: list[Routine] = []
        self.teleports = np.zeros(cast.count, bool)  # the actors that may jump
        self._owners: dict[str, Mask] = {}  # by thing id
        self._set_for: defaultdict[str, Mask] = defaultdict(lambda: np.zeros(cast.count, bool))
        self._assigned: set[str] = set()

        scopes = [self._scope(part) for part in self.parts]
        for part, scope in zip(self.parts, scopes, strict=True):
            self._declare_attributes(part, scope)
        definitions: list[Definition] = []
        for index, part in enumerate(self.parts):
            scope = replace(scopes[index], attributes=self._visible_attributes(part))
            # Where two layers give an attribute its first value, the upper one's is the stronger.
            definitions = self._classes(index, scope) + definitions
            self._behaviors(index, scope)
        self.definitions = in_order(self._defaults() + definitions)
        keyed = [part.keyed for part in self.parts]
        self.keyed_definitions = following_keys(self.definitions, keyed, self._assigned)

    @property
    def outputs(self) -> dict[str, Mask]:
        """The attributes to show and bake besides motion, each with the actors that have it."""
        names = [*LOOKS, *(name for name, kind in self.kinds.items() if kind in _BAKED_KINDS)]
        return {name: self._set_for[name] for name in names if self._set_for[name].any()}

    @cached_property
    def sets_combine(self) -> bool:
        """Comparing texts is slow, so the tick reads `combine` only if a document sets it."""
        return "combine" in {*self._set_for, *self._assigned}

    @property
    def class_names(self) -> list[str]:
        """Each actor's class; for an object with a nameless one, its population's name."""
        names = [population.name for population in self.shot.populations]
        for part in reversed(self.parts):
            for population, name in part.class_names.items():
                names[population] = name or names[population]
        return [names[population] for population in self.cast.population]

    def _scope(self, part: Part) -> Scope:
        siblings = [other for other in self.parts if other.document is part.document]
        groups: dict[str, Compiled] = {}
        for name in part.ancestries:
            rows = np.flatnonzero(np.any([other.members(name) for other in siblings], axis=0))
            groups[name] = group_value(self.cast.group_of_ids(rows))
        named = {item.name for item in part.document.all(Populate)} - set(groups)
        for index in part.class_names:
            if (name := self.shot.populations[index].name) in named:
                groups[name] = group_value(self.cast.group_of_ids(self.cast.rows_of(index)))
        varying = {name: kind for name, kind in part.kinds.items() if name not in part.constants}
        fixed = groups | part.constants
        return Scope(part.document.origin, self.cast, fixed, varying, self.kinds, self._owners)

    def _declare_attributes(self, part: Part, scope: Scope) -> None:
        """An attribute's first line gives its kind, which is the same throughout a shot."""
        for actor in part.document.all(ActorClass):
            for line in actor.attributes:
                here, name = replace(scope, origin=line.origin), line.name
                if name in READ_ONLY and name not in MOTION:
                    raise here.fail(f"'{name}' cannot be set here. {READ_ONLY[name]}")
                if name in ATTRIBUTES:
                    continue
                if name in part.kinds or name in part.ancestries:
                    raise here.fail(f"'{name}' is already a parameter, slot or class. Rename one.")
                if name not in self.kinds:
                    self.kinds[name] = compile_expression(here, line.value).kind
                    self._owners[name] = np.zeros(self.cast.count + len(self.cast.props), bool)
                self._owners[name][: self.cast.count] |= part.members(actor.name)

    def _visible_attributes(self, part: Part) -> dict[str, Kind]:
        """A document may use another's attributes, but only its own hide a word."""
        own = {line.name for actor in part.document.all(ActorClass) for line in actor.attributes}
        return {name: kind for name, kind in self.kinds.items() if name in own or name not in WORDS}

    def _defaults(self) -> list[Definition]:
        everyone = np.ones(self.cast.count, bool)
        definitions = []
        for name, attribute in ATTRIBUTES.items():
            if attribute.default is not None:
                scope = Scope(Origin(), self.cast)
                step = compile_assignment(scope, name, attribute.kind, attribute.default)
                definitions.append(
                    Definition(name, everyone, step, frozenset(scope.reads), Origin())
                )
        return definitions

    def _classes(self, index: int, scope: Scope) -> list[Definition]:
        part, definitions = self.parts[index], []
        for actor in sorted(part.document.all(ActorClass), key=lambda each: each.name != ""):
            members = part.members(actor.name)
            for line in actor.attributes:
                here = replace(scope, origin=line.origin, reads=set(), sites=Counter())
                kind = scope.attribute_kind(line.name)
                assert kind is not None
                step = compile_assignment(here.within(actor.name), line.name, kind, line.value)
                self._set_for[line.name] |= members
                reads = frozenset(here.reads)
                definitions.append(Definition(line.name, members, step, reads, line.origin, index))
        return definitions

    def _behaviors(self, index: int, scope: Scope) -> None:
        part = self.parts[index]
        for behavior in part.document.all(Behavior):
            members = part.members(behavior.class_name)
            here = replace(scope, sites=Counter()).within(behavior.name)
            run = compile_block(here, behavior.body)
            self.routines.append(Routine(index, np.flatnonzero(members), run))
            for line in lines_of(behavior.body):
                if isinstance(line, Do) and line.call.name in TELEPORTING:
                    self.teleports |= members
                elif isinstance(line, Assign):
                    self._assigned.add(line.name)
                    if line.name in LOOKS:
                        self._set_for[line.name] |= members
