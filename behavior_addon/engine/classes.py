"""Actor classes: who inherits from whom, and the order in which attributes get first values."""

from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from ..model.document import ActorClass, Conduct, Document, EventSet, Param, Populate, Slot
from ..model.machines import Signals
from ..model.problems import BehaviorError, Origin, suggest
from ..model.relations import Arbitrate
from ..model.rules import Rule
from ..model.statements import WORLD, Create
from ..space.arrays import Mask
from ..vocabulary.attributes import MOTION
from .values import Step

MAX_ANCESTORS = 100


def ancestries(document: Document) -> dict[str, tuple[str, ...]]:
    """Each class with its ancestors, the eldest first. Also checks that names are sound."""
    taken: dict[tuple[bool, str], Origin] = {}
    for item in document.items:
        if isinstance(item, Param | Slot | ActorClass | EventSet | Conduct) and not isinstance(
            item, Signals
        ):
            key = isinstance(item, Conduct), item.name
            if key in taken:
                raise BehaviorError(
                    item.origin,
                    f"'{item.name or 'actor'}' is already declared on {taken[key].spot}. "
                    "Rename or remove one of them.",
                )
            taken[key] = item.origin
    _ = document.event_sets
    found: dict[str, tuple[str, ...]] = {}
    for actor in document.all(ActorClass):
        if actor.parent and actor.parent not in found:
            mend = suggest(actor.parent, found, "Declare it above this line.")
            raise BehaviorError(actor.origin, f"There is no class '{actor.parent}' above. {mend}")
        found[actor.name] = (*(found[actor.parent] if actor.parent else ()), actor.name)
        if len(found[actor.name]) > MAX_ANCESTORS:
            message = f"Classes descend at most {MAX_ANCESTORS} deep. Give this an earlier parent."
            raise BehaviorError(actor.origin, message)
    for line in document.lines():
        if isinstance(
            line, Conduct | Populate | Create | Arbitrate | Rule
        ) and line.class_name not in {"", *found}:
            mend = suggest(line.class_name, found, f"Declare it with: actor {line.class_name}")
            if line.class_name == WORLD:
                mend = "Only a thread or a machine, with the signals in it, can be for the world."
            raise BehaviorError(line.origin, f"There is no class '{line.class_name}'. {mend}")
    # The nameless class describes every actor of the document.
    return {name: tuple(dict.fromkeys(("", *line))) for name, line in found.items()}


@dataclass(frozen=True, eq=False)
class Definition:
    """One line that gives an attribute its first value, for some actors."""

    attribute: str
    actors: Mask
    step: Step
    reads: frozenset[str]
    origin: Origin
    part: int | None = None  # None for a built-in default


def in_order(definitions: list[Definition]) -> list[Definition]:
    """Definitions, given from the weakest to the strongest, sorted by what they read.

    So `max_acceleration`, which defaults to twice `max_speed`, follows a subclass's speed.
    """
    effective: list[Definition] = []
    replaced: dict[str, Mask] = {}
    for each in reversed(definitions):
        gone = replaced.get(each.attribute, np.zeros_like(each.actors))
        if (each.actors & ~gone).any():
            effective.insert(0, replace(each, actors=each.actors & ~gone))
        if each.attribute not in each.reads:
            replaced[each.attribute] = gone | each.actors

    def needs(index: int, earlier: int) -> bool:
        each, other = effective[index], effective[earlier]
        if other.attribute == each.attribute:
            return earlier < index
        if f"other {other.attribute}" in each.reads:
            return True
        return other.attribute in each.reads and bool((each.actors & other.actors).any())

    numbers = range(len(effective))
    graph = {index: [other for other in numbers if needs(index, other)] for index in numbers}
    try:
        return [effective[index] for index in TopologicalSorter(graph).static_order()]
    except CycleError as error:
        loop = [effective[index] for index in error.args[1]]
        raise BehaviorError(
            max((each.origin for each in loop), key=lambda origin: origin.line),
            f"These attributes depend on each other: {' -> '.join(x.attribute for x in loop)}. "
            "Give one of them a plain value.",
        ) from None


def following_keys(
    ordered: list[Definition], keyed: list[set[str]], assigned: set[str]
) -> list[Definition]:
    """The definitions to run again on each tick, because a keyed parameter feeds them."""
    live: set[str] = set()
    for each in ordered:
        inputs = set() if each.part is None else {f"input {name}" for name in keyed[each.part]}
        if each.reads & (inputs | live) and each.attribute not in {*assigned, *MOTION}:
            live.add(each.attribute)
    return [each for each in ordered if each.attribute in live]
