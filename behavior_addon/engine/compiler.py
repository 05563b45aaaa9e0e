"""Check a shot's documents, and compile them into a program."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..model.document import (
    Behavior,
    Populate,
)
from ..model.expressions import Call, Text
from ..model.machines import Signals
from ..model.problems import Problem
from ..model.relations import Arbitrate
from ..model.statements import WORLD
from ..space.arrays import Indices, Mask
from ..vocabulary.attributes import DRIVEN
from ..vocabulary.channels import TOUCH
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from .attributes import Attributes, class_definitions, default_definitions
from .blocks import compile_block, compile_condition
from .cast import Cast
from .characters.playing import missing_clips
from .checks.rules import compile_rules
from .classes import Definition, following_keys, in_order
from .creation import check_likes, nurseries
from .effects import effects_of
from .fields import unlaid
from .links import Handle, Links
from .machines import status
from .memory import refuse_too_much_state
from .names import Scope, group_value
from .notes.binding import bind
from .notes.direction import Direction
from .own_animation import OwnAnimation
from .parts import Part, members_at_any_depth, parts_of
from .relations import responses
from .relations.patterns import UNMUTED
from .relations.structure import Arbitration, in_turn, unknown_aspects
from .relations.wiring import Hold, Wiring
from .roll import StateFinder, call_roll, events_of
from .shot import Shot
from .signals import Network
from .threads import references
from .threads.compiled import compile_thread
from .values import Compiled, Step

LOOKS = ("scale", "color", "visible")
_BAKED_KINDS = (Kind.NUMBER, Kind.VECTOR, Kind.TRUTH)
_FORMS = (
    references.FORMS | status.FORMS | dict.fromkeys(responses.REDUCTIONS, responses.out_of_place)
)


@dataclass(frozen=True)
class Routine:
    """One behavior, and the actors that it is for."""

    part: int
    rows: Indices
    run: Step
    name: str = ""


class Program:
    """A shot, ready to run. Making one raises `BehaviorError` for the first fault found."""

    def __init__(self, shot: Shot, *, traced: "Program | None" = None) -> None:
        """With `traced`, it is a slower twin of that program, whose lines report to a witness."""
        self.shot, self._is_traced = shot, traced is not None
        self.cast: Cast = Cast(shot) if traced is None else traced.cast
        cast = self.cast
        self.parts = parts_of(cast)
        refuse_too_much_state([part.document for part in self.parts], cast.count)
        self.own = OwnAnimation(cast)
        self.attributes = attributes = Attributes(cast)
        self.routines: list[Routine] = []
        self.roll = call_roll(self.parts)
        self.events = events_of(self.parts, self.roll)
        self.networks: dict[int, Network] = {}  # by part; their tables come last
        self.wiring = Wiring()
        self.arbitrations: list[Arbitration] = []
        self.warnings: list[Problem] = []

        scopes = [self._scope(part) for part in self.parts]
        for index, part in enumerate(self.parts):
            attributes.declare_world(index, part, scopes[index])
        for part, scope in zip(self.parts, scopes, strict=True):
            attributes.declare_classes(part, scope)
        attributes.declare_props()
        definitions: list[Definition] = []
        for index, part in enumerate(self.parts):
            scope = replace(scopes[index], attributes=attributes.visible_to(part))
            # Where two layers give an attribute its first value, the upper one's is the stronger.
            definitions = class_definitions(index, part, scope) + definitions
            scopes[index] = self._with_statuses(index, scope)
            self._behaviors(index, scopes[index])
        self.threads = [compile_thread(self._scope_of(x, scopes), x) for x in self.roll.threads]
        self.rules = [
            rule for at, x in enumerate(self.parts) for rule in compile_rules(scopes[at], at, x)
        ]
        for part in self.parts:
            check_likes(part.document)
        self.effects = effects_of(cast, self.parts, self.roll, definitions)
        self.notes = bind(self)
        self._wire()
        for kind in self.events.kinds:
            kind.classify()
        self.definitions = in_order(default_definitions(cast) + definitions)
        keyed = [part.keyed for part in self.parts]
        self.keyed_definitions = following_keys(self.definitions, keyed, set(self.effects.assigned))
        self.direction = Direction(self)
        self.warnings = list(dict.fromkeys((*self.warnings, *self._doubts())))

    @property
    def cues(self) -> frozenset[str]:
        """The names that a marker has, or that a line calls a cue."""
        written = (name for part in self.parts for name in part.document.cues(marked_only=True))
        return frozenset((*written, *(name for _, name in self.shot.cues)))

    @property
    def outputs(self) -> dict[str, Mask]:
        """The attributes to show and bake besides motion, each with the actors that have it."""
        declared = [name for name, kind in self.attributes.kinds.items() if kind in _BAKED_KINDS]
        names = [*LOOKS, "lamp", *DRIVEN, *declared]
        return {name: actors for name in names if (actors := self.effects.having(name)).any()}

    @property
    def teleports(self) -> Mask:
        """The actors that may jump."""
        return self.effects.teleports

    @property
    def looks_back(self) -> bool:
        """Whether a handler or a relation sweeps the last tick's motion."""
        if any(x.name == TOUCH for each in self.roll.relations for x in each.sensing.channels):
            return True
        triggers = {handler.trigger for thread in self.threads for handler in thread.handlers}
        return not triggers.isdisjoint(("proximity", "collision"))

    @property
    def class_names(self) -> list[str]:
        """Each actor's class; for an object with a nameless one, its population's name."""
        names = [population.name for population in self.shot.populations]
        for part in (part for part in reversed(self.parts) if not part.is_guest):
            for population, name in part.class_names.items():
                names[population] = name or names[population]
        return [names[population] for population in self.cast.population]

    def _doubts(self) -> Iterator[Problem]:
        """The warnings that only the whole shot can give."""
        documents = [part.document for part in self.parts]
        yield from references.warnings(self.events, self.cues, self.cast.count)
        yield from missing_clips(self.cast.ensemble, self.parts)
        yield from (each for document in documents for each in document.doubts)
        yield from unlaid(documents)
        yield from unknown_aspects(self.arbitrations, self.roll.relations)

    def _scope(self, part: Part) -> Scope:
        groups: dict[str, Compiled] = {}
        for name in part.ancestries:
            rows = np.flatnonzero(members_at_any_depth(self.parts, part, name))
            groups[name] = group_value(self.cast.group_of_ids(rows))
        named = {item.name for item in part.document.all(Populate)} - set(groups)
        for index in part.class_names:
            if (name := self.shot.populations[index].name) in named:
                groups[name] = group_value(self.cast.group_of_ids(self.cast.rows_of(index)))
        varying = {name: kind for name, kind in part.kinds.items() if name not in part.constants}
        fixed = groups | part.constants
        document = part.document
        links = Links(
            self.events,
            document.event_sets,
            tuple(x for x in self.roll.handles if self.parts[x.part].document is document),
            self.roll.handles,
            nurseries(self.shot.populations, document),
            {**_FORMS, UNMUTED: partial(_unmuted, part)},
            wiring=self.wiring,
            is_traced=self._is_traced,
        )
        known = self.attributes
        scope = Scope(document.origin, self.cast, fixed, varying, known.kinds, known.owners)
        return replace(scope, shared=known.shared_kinds, links=links)

    def _behaviors(self, index: int, scope: Scope) -> None:
        part = self.parts[index]
        for behavior in part.document.all(Behavior):
            members = part.members(behavior.class_name)
            here = replace(scope, sites=Counter()).within(behavior.name)
            run = compile_block(here, behavior.body)
            self.routines.append(Routine(index, np.flatnonzero(members), run, behavior.name))

    def _with_statuses(self, index: int, scope: Scope) -> Scope:
        """Compile signals, machines and relations. Gives the scope in which others read them."""
        part = self.parts[index]
        states = StateFinder(self.roll, self.parts, index)
        links = replace(scope.links, state_names=states.names)
        scope = replace(scope, links=links, find_state=partial(states.find, None))
        if blocks := part.document.all(Signals):
            table = len(self.roll.handles) + len(self.networks)
            network = self.networks[index] = Network(scope, blocks, table, part.members)
            scope = replace(scope, cells=network.cells)
            self.routines.append(Routine(index, np.flatnonzero(part.actors), network.act))
        own = [each for each in self.roll.machines if each.handle.part == index]
        relations = [each for each in self.roll.relations if each.handle.part == index]
        for relation in relations:
            relation.declare(scope)
        for machine in own:
            machine.declare(scope, states.find, part.members)
        for machine in own:
            machine.compile()
        for relation in relations:
            relation.compile(self.parts, self.warnings.append)
        for line in part.document.all(Arbitrate):
            here = scope.at(line.origin)
            guard = compile_condition(here, line.guard) if line.guard else None
            members = part.members(line.class_name)
            self.arbitrations.append(Arbitration(line.aspects, index, members, guard, line.origin))
        return scope

    def _wire(self) -> None:
        roll, wiring = self.roll, self.wiring
        by_table = {each.handle.index: each for each in roll.relations}
        for reaction in wiring.reactions:
            by_table[reaction.relation].attach(reaction)
        self.relations_in_turn = in_turn(roll.relations, wiring)
        self.holds: defaultdict[tuple[int, str], list[Hold]] = defaultdict(list)  # target, kind
        for hold in wiring.holds:
            self.holds[hold.target, hold.kind].append(hold)
        named = {target for _, target in wiring.controls} - set(by_table)
        named |= {
            x.handle.index
            for x in roll.machines
            if (x.handle.owner, x.item.name) in self.events.numbers
        }
        self.holdable = [roll.handles[table] for table in sorted(named)]  # besides relations

    def _scope_of(self, thread: Handle, scopes: list[Scope]) -> Scope:
        if thread not in self.roll.holders:
            return scopes[thread.part]
        machine, node = self.roll.holders[thread]
        scope = machine.scopes[node]
        return replace(scope, cells={x: cell for x, cell in scope.cells.items() if x != "elapsed"})


def _unmuted(part: Part, scope: Scope, call: Call) -> Compiled:
    (name,) = (each.value for each in call.arguments if isinstance(each, Text))
    is_on = np.array([not part.mutes_for_all(name)]) if scope.owner == WORLD else part.unmuted(name)
    return Compiled(Kind.TRUTH, lambda me: Maybe(me.gather(is_on)))
