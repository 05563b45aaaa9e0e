"""Check a shot's documents, and compile them into a program."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..model.document import (
    ActorClass,
    Behavior,
    Populate,
    Script,
    Thread,
    WorldAttributes,
)
from ..model.expressions import Call, Text, dotted
from ..model.machines import Signals
from ..model.problems import Origin, Problem
from ..model.relations import Arbitrate
from ..model.statements import WORLD, Upon, lines_of
from ..space.arrays import Array, Indices, Mask
from ..vocabulary.attributes import ATTRIBUTES, DRIVEN, READ_ONLY
from ..vocabulary.channels import TOUCH
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from ..vocabulary.registry import WORDS
from .assignments import Target, compile_assignment
from .blocks import compile_block, compile_condition
from .cast import Cast
from .characters.playing import missing_clips
from .checks.rules import compile_rules
from .classes import Definition, following_keys, in_order
from .creation import check_likes, nurseries
from .effects import Effects
from .expressions import compile_expression
from .fields import unlaid
from .links import Handle, Links
from .machines import status
from .memory import refuse_too_much_state
from .names import Scope, group_value
from .notes.binding import bind
from .notes.direction import Direction
from .own_animation import OwnAnimation
from .parts import Part, parts_of
from .relations import responses
from .relations.patterns import UNMUTED
from .relations.structure import Arbitration, in_turn, unknown_aspects
from .relations.wiring import Hold, Wiring
from .roll import StateFinder, call_roll, events_of
from .selection import Selection
from .shot import SHOWN, Shot
from .signals import Network
from .tasks import written
from .threads import references
from .threads.strands import compile_strand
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
        self.kinds: dict[str, Kind] = {}  # of the attributes that documents declare
        self.shared_kinds: dict[str, Kind] = {}  # of the world's
        self.routines: list[Routine] = []
        self.world_definitions: list[tuple[int, Step]] = []  # each with its part
        self.effects = Effects(cast)
        self._owners: dict[str, Mask] = {}  # by thing id
        self.roll = call_roll(self.parts)
        self.events = events_of(self.parts, self.roll)
        self.networks: dict[int, Network] = {}  # by part; their tables come last
        self.wiring = Wiring()
        self.arbitrations: list[Arbitration] = []
        self.warnings: list[Problem] = []

        scopes = [self._scope(part) for part in self.parts]
        for index, scope in enumerate(scopes):
            self._declare_world(index, scope)
        for part, scope in zip(self.parts, scopes, strict=True):
            self._declare_attributes(part, scope)
        self._declare_props_attributes()
        definitions: list[Definition] = []
        for index, part in enumerate(self.parts):
            scope = scopes[index] = replace(
                scopes[index], attributes=self._visible_attributes(part)
            )
            # Where two layers give an attribute its first value, the upper one's is the stronger.
            definitions = self._classes(index, scope) + definitions
            scopes[index] = self._with_statuses(index, scope)
            self._behaviors(index, scopes[index])
        self.strands = [compile_strand(self._scope_of(x, scopes), x) for x in self.roll.threads]
        self.rules = [
            rule for at, x in enumerate(self.parts) for rule in compile_rules(scopes[at], at, x)
        ]
        self._note_effects()
        self.notes = bind(self)
        self._wire()
        for kind in self.events.kinds:
            kind.classify()
        self.definitions = in_order(self._defaults() + definitions)
        keyed = [part.keyed for part in self.parts]
        self.keyed_definitions = following_keys(self.definitions, keyed, set(self.effects.assigned))
        self.direction = Direction(self)
        cues = {name for part in self.parts for name in part.document.cues(marked_only=True)}
        cues |= {name for _, name in shot.cues}
        self.warnings += references.warnings(self.events, cues, cast.count)
        self.warnings += missing_clips(cast.ensemble, self.parts)
        self.warnings += [each for part in self.parts for each in part.document.doubts]
        self.warnings += unlaid([part.document for part in self.parts])
        self.warnings += unknown_aspects(self.arbitrations, self.roll.relations)
        self.warnings = list(dict.fromkeys(self.warnings))

    @property
    def outputs(self) -> dict[str, Mask]:
        """The attributes to show and bake besides motion, each with the actors that have it."""
        declared = [name for name, kind in self.kinds.items() if kind in _BAKED_KINDS]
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
        triggers = {handler.trigger for strand in self.strands for handler in strand.handlers}
        return not triggers.isdisjoint(("proximity", "collision"))

    @property
    def class_names(self) -> list[str]:
        """Each actor's class; for an object with a nameless one, its population's name."""
        names = [population.name for population in self.shot.populations]
        for part in (part for part in reversed(self.parts) if not part.is_guest):
            for population, name in part.class_names.items():
                names[population] = name or names[population]
        return [names[population] for population in self.cast.population]

    def _members(self, part: Part, class_name: str) -> Mask:
        """A class's actors, at whatever depth of their stacks they have its document."""
        siblings = [other for other in self.parts if other.document is part.document]
        result: Mask = np.any([other.members(class_name) for other in siblings], axis=0)
        return result

    def _scope(self, part: Part) -> Scope:
        groups: dict[str, Compiled] = {}
        for name in part.ancestries:
            rows = np.flatnonzero(self._members(part, name))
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
        scope = Scope(document.origin, self.cast, fixed, varying, self.kinds, self._owners)
        return replace(scope, shared=self.shared_kinds, links=links)

    def _declare_world(self, index: int, scope: Scope) -> None:
        for line in (
            x for each in self.parts[index].document.all(WorldAttributes) for x in each.attributes
        ):
            here = replace(scope, origin=line.origin, owner=WORLD, sites=Counter()).within(WORLD)
            if line.name not in self.shared_kinds:
                self.shared_kinds[line.name] = compile_expression(here, line.value).kind
            target = Target(line.name, self.shared_kinds[line.name], WORLD)
            self.world_definitions.append((index, compile_assignment(here, target, line.value)))

    def _declare_attributes(self, part: Part, scope: Scope) -> None:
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
                    self._owners[name] = np.zeros(self.cast.count + len(self.cast.props), bool)
                self._owners[name][: self.cast.count] |= part.members(actor.name)

    def _declare_props_attributes(self) -> None:
        """An object's custom property is a number, unless a class has declared it a truth."""
        cast = self.cast
        for name, has in cast.prop_has.items():
            if name in ATTRIBUTES or name == SHOWN:
                continue
            if self.kinds.setdefault(name, Kind.NUMBER) not in (Kind.NUMBER, Kind.TRUTH):
                del cast.prop_tracks[name]
                continue
            owners = self._owners.setdefault(name, np.zeros(cast.count + len(cast.props), bool))
            owners[cast.count :] = has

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
                step = compile_assignment(scope, Target(name, attribute.kind), attribute.default)
                definitions.append(
                    Definition(name, everyone, step, frozenset(scope.reads), Origin())
                )
        for name, (actors, values) in self.cast.ensemble.defaults().items():
            step = partial(_take_values, name, values)
            definitions.append(Definition(name, actors, step, frozenset(), Origin()))
        return definitions

    def _classes(self, index: int, scope: Scope) -> list[Definition]:
        part, definitions = self.parts[index], []
        for actor in sorted(part.document.all(ActorClass), key=lambda each: each.name != ""):
            members = part.members(actor.name)
            for line in actor.attributes:
                here = replace(scope, origin=line.origin, reads=set(), sites=Counter())
                kind = scope.attribute_kind(line.name)
                assert kind is not None
                step = compile_assignment(
                    here.within(actor.name), Target(line.name, kind), line.value
                )
                self.effects.define(line.name, members)
                reads = frozenset(here.reads)
                definitions.append(Definition(line.name, members, step, reads, line.origin, index))
        return definitions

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

    def _note_effects(self) -> None:
        everyone = np.ones(self.cast.count, bool)
        for part in self.parts:
            check_likes(part.document)
            for item in (x for x in part.document.items if isinstance(x, Behavior | Signals)):
                self.effects.note(lines_of(item.body), part.members(item.class_name), everyone)
            for line in (x for x in part.document.lines() if isinstance(x, Upon)):
                self.effects.note(lines_of(line.body), part.actors, everyone)
        for relation in self.roll.relations:
            self.effects.note(lines_of(relation.item.body), relation.members, everyone)
        for machine in self.roll.machines:
            self.effects.note(machine.chart.root.lines(), machine.handle.members, everyone)
        for handle in (each for each in self.roll.threads if each not in self.roll.holders):
            part, thread, partners = self.parts[handle.part], handle.item, everyone
            if (
                isinstance(thread, Thread)
                and (name := thread.partner and dotted(thread.partner))
                and name in part.ancestries
            ):
                partners = self._members(part, str(name))
            sections = (*thread.constraints, *thread.handlers) if isinstance(thread, Script) else ()
            self.effects.note(lines_of((thread, *sections)), handle.members, partners)


def _take_values(attribute: str, values: Array, me: Selection) -> None:
    me.moment.columns[attribute] = written(me.moment.columns[attribute], me.ids, values[me.ids])


def _unmuted(part: Part, scope: Scope, call: Call) -> Compiled:
    (name,) = (each.value for each in call.arguments if isinstance(each, Text))
    is_on = np.array([not part.mutes_for_all(name)]) if scope.owner == WORLD else part.unmuted(name)
    return Compiled(Kind.TRUTH, lambda me: Maybe(me.gather(is_on)))
