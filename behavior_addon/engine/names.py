"""What the names in an expression mean.

The user's own names come first (variables, parameters, slots, attributes, classes, then the
scene's objects), so that a word added to the vocabulary later never changes a saved shot.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..model.document import ActorClass, Document, EventSet, Param, Populate, Set, Slot, heeded
from ..model.expressions import Call, Name, Text
from ..model.machines import ControlParameter, History, Input, Machine, Output, State, Variable
from ..model.problems import BehaviorError, Origin, suggest
from ..model.relations import Relation, Strength, Switch
from ..model.statements import WORLD, Assign, Let
from ..space import chance
from ..space.arrays import Mask
from ..vocabulary.add_ons import absence
from ..vocabulary.attributes import ATTRIBUTES
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from ..vocabulary.registry import WORDS
from .cast import Cast
from .cells import Cell, StateView
from .links import Handle, Links
from .values import Compiled, blank, reference

OBJECT = "object"  # object("Goal.001") names an object whose name is not a plain word
_NAMING = (
    Let
    | Assign
    | EventSet
    | Machine
    | State
    | History
    | Input
    | ControlParameter
    | Output
    | Variable
    | Relation
    | Strength
    | Switch
)


@dataclass
class Scope:
    """The names that one line can see. With no cast, only fixed values can be computed."""

    origin: Origin
    cast: Cast | None = None
    fixed: Mapping[str, Compiled] = field(default_factory=dict)  # classes, or known values
    inputs: Mapping[str, Kind] = field(default_factory=dict)  # parameters and slots
    attributes: Mapping[str, Kind] = field(default_factory=dict)  # those the document declares
    owners: Mapping[str, Mask] = field(default_factory=dict)  # which things have each attribute
    variables: dict[str, Kind] = field(default_factory=dict)
    place: tuple[object, ...] = ()  # what random sites here are named after
    sites: Counter[tuple[object, ...]] = field(default_factory=Counter)
    reads: set[str] = field(default_factory=set)  # the attributes and inputs used so far
    shared: Mapping[str, Kind] = field(default_factory=dict)  # the world's attributes
    links: Links = field(default_factory=Links)
    handle: Handle | None = None  # the thread or script that the line is in
    owner: str = ""  # what the line runs for: an actor, a `PAIR` or the `WORLD`
    provided: frozenset[str] = frozenset()  # variables that the engine sets, such as `other`
    ages: list[str] | None = None  # collects primitives' variables, where primitives can run
    cells: dict[str, Cell] = field(default_factory=dict)  # signals, and what states declare
    find_state: Callable[[Origin, str], StateView | None] | None = None
    wholes: Mapping[str, Compiled] = field(default_factory=dict)  # what a name means as a group
    firm: bool = False  # whether a relation runs this as it becomes active

    def fail(self, message: str) -> BehaviorError:
        return BehaviorError(self.origin, message)

    def _twin(self) -> "Scope":
        """Several times as fast as `replace`, and a long text makes thousands."""
        twin = object.__new__(Scope)
        twin.__dict__.update(self.__dict__)
        return twin

    def at(self, origin: Origin) -> "Scope":
        (twin := self._twin()).origin = origin
        return twin

    def within(self, *place: object) -> "Scope":
        (twin := self._twin()).place = (*self.place, *place)
        return twin

    def built_in(self) -> "Scope":
        """The scope of a word's defaults, which the user's names must not capture."""
        return Scope(self.origin, self.cast, owners=self.owners, reads=self.reads, links=self.links)

    def providing(self, variables: Mapping[str, Kind]) -> "Scope":
        """With the engine's variables, except those whose names the user has taken."""
        taken = {*self.cells, *self.inputs, *self.fixed, *self.attributes}
        free = {name: kind for name, kind in variables.items() if name not in taken}
        return replace(self, variables=self.variables | free, provided=frozenset(free))

    def need_a_body(self, what: str) -> None:
        if self.owner == WORLD:
            raise self.fail(
                f"{what} needs an actor, and this line is the world's. "
                "Move it to a thread for a class, and request an event to set that off."
            )

    def shared_kind(self, name: str) -> Kind:
        if name not in self.shared:
            mend = suggest(name, self.shared, "Declare it under 'world:'.")
            raise self.fail(f"The world has no attribute '{name}'. {mend}")
        return self.shared[name]

    def of_world(self, name: str) -> Compiled:
        if (kind := self.shared_kind(name)) in (Kind.THING, Kind.GROUP):
            return Compiled(kind, lambda me: reference(me.moment.shared[name]))
        return Compiled(kind, lambda me: Maybe(me.moment.shared[name]))

    def state(self, path: str) -> StateView | None:
        state = self.find_state(self.origin, path) if self.find_state else None
        if state is not None and not state.of_world:
            self.need_a_body(f"'{path}'")
        return state

    def cell_of_state(self, path: str, name: str) -> Cell | None:
        """`Walking.pace`. None if there is no such state, or if the name means something else."""
        head = path.partition(".")[0]
        if self.is_taken(head) or (state := self.state(path)) is None:
            return None
        if name not in state.cells and self.cast is not None and head not in self.cast.shot.names:
            if self.state(f"{path}.{name}") is not None:
                raise self.fail(f"'{path}.{name}' is a state. Ask about it with active(...).")
            mend = suggest(name, state.cells, "Declare it with 'output', 'control' or 'var'.")
            raise self.fail(f"'{path}' has no '{name}'. {mend}")
        return state.cells.get(name)

    def is_taken(self, name: str) -> bool:
        """Whether the user has given this name a meaning."""
        return any(
            name in x
            for x in (self.variables, self.cells, self.inputs, self.fixed, self.attributes)
        )

    def site(self, word: str) -> int:
        """An id for a call that survives edits: it is named after what the call is for."""
        self.sites[(*self.place, word)] += 1
        return chance.key_of(*self.place, word, self.sites[(*self.place, word)])

    def attribute_kind(self, name: str) -> Kind | None:
        return self.attributes.get(name, ATTRIBUTES[name].kind if name in ATTRIBUTES else None)

    def lookup(self, name: str) -> Compiled | None:
        """The value of a name, unless it is a sensor or unknown."""
        if name in self.variables:
            return _variable(name, self.variables[name])
        if name in self.cells:
            if not self.cells[name].of_world:
                self.need_a_body(f"'{name}'")
            return self.cells[name].value
        if name in self.inputs:
            self.reads.add(f"input {name}")
            if self.inputs[name] is Kind.GROUP:
                return Compiled(Kind.GROUP, lambda me: reference(me.gather(me.task.inputs[name])))
            return Compiled(self.inputs[name], lambda me: Maybe(me.gather(me.task.inputs[name])))
        if name in self.fixed:
            return self.fixed[name]
        if self.cast is None:
            return None
        if self.owner == WORLD and name in self.shared:
            return self.of_world(name)
        if kind := self.attribute_kind(name):
            return self.attribute(name, kind)
        return self.scene_object(name) if name in self.cast.shot.names else None

    def attribute(self, name: str, kind: Kind) -> Compiled:
        self.need_a_body(f"'{name}'")
        self.reads.add(name)
        owners = self.owners[name][: self.cast.count] if self.cast and name in self.owners else None
        if kind in (Kind.THING, Kind.GROUP):
            return Compiled(kind, lambda me: reference(me[name]))
        if owners is None or owners.all():
            return Compiled(kind, lambda me: Maybe(me[name]))
        return Compiled(kind, lambda me: Maybe(me[name], me.gather(owners)))

    def scene_object(self, name: str) -> Compiled:
        if self.cast is None or name not in self.cast.shot.names:
            known = (*self.cast.shot.names, *self.cast.shot.other_names) if self.cast else ()
            mend = suggest(name, known, "Add it to the scene, or use a slot.")
            raise self.fail(f"There is no object or collection named '{name}'. {mend}")
        return group_value(self.cast.group_of(self.cast.shot.names[name]))

    def unknown(self, name: str) -> BehaviorError:
        known = [
            *self.variables,
            *(x for x in self.cells if " " not in x),
            *self.inputs,
            *self.fixed,
        ]
        if self.cast is None:
            mend = suggest(name, known, "Only numbers and the parameters above can be used here.")
            return self.fail(f"'{name}' has no fixed value. {mend}")
        known += [*self.attributes, *ATTRIBUTES, *WORDS, *self.cast.shot.names]
        mend = "Declare it as a param, a slot or an attribute."
        if not name[0].islower():
            mend = "Add an object, collection or actor class of that name, or use a slot."
        if name in self.shared:
            return self.fail(f"'{name}' is the world's. Write: world.{name}")
        mend = suggest(name, [*known, *self.cast.shot.other_names], mend)
        return self.fail(absence(name) or f"The name '{name}' is unknown. {mend}")


def group_value(group: int) -> Compiled:
    value = reference(np.array([group]))
    return Compiled(Kind.GROUP, lambda _: value)


def stored(name: str, kind: Kind) -> str:
    """A variable's key. Two blocks side by side may use one name for different kinds."""
    return f"{name} {kind.name}"


def _variable(name: str, kind: Kind) -> Compiled:
    key, unset = stored(name, kind), Maybe(blank(kind, 1), np.zeros(1, bool))
    return Compiled(kind, lambda me: me.variable(key) or unset)


def scene_names(document: Document) -> Iterator[tuple[Origin, str]]:
    """The objects and collections that a document asks its scene for, by name.

    A bare name counts unless it starts in lower case: those are kept for the vocabulary.
    """
    own = {item.name for item in document.items if isinstance(item, Param | Slot | Populate)}
    for actor in document.all(ActorClass):
        own |= {actor.name, *(line.name for line in actor.attributes)}
    own |= {line.name for line in document.lines() if isinstance(line, _NAMING)}
    events = [(each.origin, event) for each in document.all(EventSet) for event in each.events]
    for line in document.lines():
        events += [(line.origin, x) for x in (*heeded(line), *getattr(line, "requests", ()))]
        own.add(getattr(line, "alias", ""))
    own |= {event.name for _, event in events}
    lines = [line for each in document.all(Set) for line in each.body]
    pieces = {line.name for line in lines if isinstance(line, Assign)}
    owners = [(origin, Name(event.owner)) for origin, event in events if event.owner]
    for origin, expression in (*document.expressions(), *owners):
        match expression:
            case Name(name) if name not in own and (name in pieces or not name[0].islower()):
                yield origin, name
            case Call(name=word, arguments=(Text(name),)) if word == OBJECT:
                yield origin, name


def curve_slots(document: Document) -> set[str]:
    """The slots that must hold a curve: by their kind, or since a word that needs one gets them."""
    found = {slot.name for slot in document.all(Slot) if slot.kind == "curve"}
    for _, call in document.expressions():
        if isinstance(call, Call) and call.name in WORDS:
            parameters = WORDS[call.name].parameters
            for name, value in (*zip(parameters, call.arguments, strict=False), *call.keywords):
                if name in parameters and parameters[name].needs_curve and isinstance(value, Name):
                    found.add(value.name)
    return found
