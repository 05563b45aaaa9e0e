"""How a kind of node is described. Its class, sockets, menu entry, reading and writing follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from ...vocabulary.parameters import Kind, Parameter

RELATIONS, THREADS, MACHINE = TREES = (
    "BehaviorRelationsTree",
    "BehaviorThreadsTree",
    "BehaviorMachineTree",
)
# Sockets that a node has by its role. These and all other ids are part of the file format.
BEFORE, NEXT, OF, FEEDS, ENTER, TARGET, RESULT = (
    "@before",
    "@next",
    "@of",
    "@feeds",
    "@enter",
    "@target",
    "@result",
)
# Socket types, besides one for each field and one for each kind of result.
STEP, PART, FEED, ARROW, FREE, ADD_ON = (
    f"BehaviorSocket{x}" for x in ("Step", "Part", "Feed", "Arrow", "Free", "AddOn")
)
Color = tuple[float, float, float]


class Role(Enum):
    ITEM = auto()  # stands by itself
    LINE = auto()  # a step in a chain
    PART = auto()  # hangs from its holder
    ITEM_OR_PART = auto()
    FEED = auto()  # leads into a relation
    STATE = auto()  # belongs to the state or machine whose tree it is in
    VALUE = auto()
    GROUP = auto()  # a group, or one of the nodes that make its sockets


class Holds(Enum):
    # Properties of the node:
    TITLE = auto()  # the name that it declares
    NAME = auto()
    PATH = auto()  # a name with dots
    PATHS = auto()  # several, with commas
    EVENT = auto()
    EVENTS = auto()
    OWNER = auto()  # a class, or the world
    TEXT = auto()
    FLAG = auto()
    CHOICE = auto()
    # Sockets:
    VALUE = auto()
    VALUES = auto()  # any number, each with a name
    CHAIN = auto()
    PARTS = auto()
    FEEDS = auto()


@dataclass(frozen=True)
class Field:
    """One property or socket. Several sockets may fill one attribute of the model."""

    name: str
    holds: Holds
    label: str
    doc: str
    parameter: Parameter | None = None
    required: bool = False
    extra: bool = False  # hidden until it is set, or the node shows all
    offers: str = ""  # which of `naming.OFFERS` its search list has
    choices: tuple[tuple[str, str], ...] = ()  # the model's word, and its label
    takes: tuple[type, ...] = ()  # the lines that belong on this socket
    socket: str = ""
    icon: str = "NONE"

    @cached_property
    def id(self) -> str:
        """Blender's nodes have a `name` and a `parent` of their own."""
        if self.holds is Holds.TITLE:
            return "title"
        renamed = {"name": "subject", "parent": "parent_class"} if self.is_property else {}
        return self.socket or renamed.get(self.name, self.name)

    @cached_property
    def is_property(self) -> bool:
        return self.holds.value < Holds.VALUE.value


@dataclass(frozen=True, eq=False)
class Spec:
    key: str
    label: str
    doc: str
    category: str
    role: Role
    model: type
    fields: tuple[Field, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)  # attributes that tell its kind
    result: Kind | None = None  # of its value socket, if it has one
    color: Color | None = None
    icon: str = "NONE"
    width: int = 170
    caption: Callable[[Any], str] | None = None  # its header, from the node
    word: str = ""  # that it calls
    of_add_on: bool = False  # then its word and inputs differ from node to node

    @cached_property
    def id(self) -> str:
        return f"BehaviorNode_{self.key}"

    @cached_property
    def by_id(self) -> Mapping[str, Field]:
        return {each.id: each for each in self.fields}

    @cached_property
    def has_extras(self) -> bool:
        return any(each.extra for each in self.fields)

    def socket_type(self, of: Field) -> str:
        """Each has a class of its own, since a field's tooltip and range belong to its class."""
        return ADD_ON if self.of_add_on else f"BehaviorSocket_{self.key}_{of.id}"


def result_type(kind: Kind) -> str:
    return f"BehaviorSocketResult{kind.name.title()}"


def label_of(name: str) -> str:
    return name.replace("_", " ").title()


def value(
    name: str, label: str, parameter: Parameter, *, required: bool = False, extra: bool = False
) -> Field:
    return Field(name, Holds.VALUE, label, parameter.doc, parameter, required, extra)


def option(name: str, label: str, parameter: Parameter) -> Field:
    return value(name, label, parameter, extra=True)


def needed(name: str, label: str, parameter: Parameter) -> Field:
    return value(name, label, parameter, required=True)


def title(doc: str = "What other nodes call it by", *, required: bool = True) -> Field:
    return Field("name", Holds.TITLE, "Name", doc, required=required, extra=not required)


def named(name: str, label: str, doc: str, offers: str, holds: Holds = Holds.NAME) -> Field:
    return Field(name, holds, label, doc, required=True, offers=offers)


def maybe_named(name: str, label: str, doc: str, offers: str, holds: Holds = Holds.NAME) -> Field:
    return Field(name, holds, label, doc, extra=True, offers=offers)


def flag(name: str, label: str, doc: str, *, extra: bool = True) -> Field:
    return Field(name, Holds.FLAG, label, doc, extra=extra)


def choice(name: str, label: str, doc: str, words: tuple[str, ...] | Mapping[str, str]) -> Field:
    labels = words if isinstance(words, Mapping) else {word: label_of(word) for word in words}
    return Field(name, Holds.CHOICE, label, doc, choices=tuple(labels.items()))


def chain(label: str, doc: str, socket: str = "", takes: tuple[type, ...] = ()) -> Field:
    return Field("body", Holds.CHAIN, label, doc, takes=takes, socket=socket)


def parts(socket: str, doc: str, *takes: type, name: str = "body", extra: bool = False) -> Field:
    return Field(name, Holds.PARTS, label_of(socket), doc, extra=extra, takes=takes, socket=socket)


def condition(doc: str) -> Parameter:
    return Parameter(Kind.TRUTH, doc)


def anything(doc: str) -> Parameter:
    return Parameter(Kind.ANYTHING, doc)


CLASS = maybe_named("class_name", "For", "The class that it is for; without one, all", "classes")
OWNER = maybe_named(
    "class_name", "For", "A class, or the world; without one, each actor", "owners", Holds.OWNER
)
GUARD = option("guard", "While", condition("It is suspended while this is false"))
IDLE = flag("idle", "Idle", "It does nothing until it is started")
HEAD: Color = (0.13, 0.2, 0.27)
DECLARED: Color = (0.21, 0.2, 0.14)
