"""Refuse a shot whose actors would keep more values than memory holds, before any is made."""

from collections.abc import Sequence

from ..model.document import ActorClass, Document, Switchable
from ..model.machines import Signals, State, Variable
from ..model.problems import BehaviorError, Origin
from ..model.statements import Assign, lines_of

MAX_VALUES = 200_000_000


def refuse_too_much_state(documents: Sequence[Document], actors: int) -> None:
    """Every column has a row for each of the shot's actors, whichever of them use it."""
    attributes: set[str] = set()
    others = 0
    for document in documents:
        attributes |= {line.name for each in document.all(ActorClass) for line in each.attributes}
        for line in document.lines():
            others += isinstance(line, Switchable | State | Variable)
            if isinstance(line, Signals):
                others += sum(isinstance(each, Assign) for each in lines_of(line.body))
        refuse_values(document.origin, actors, len(attributes) + others)


def refuse_values(origin: Origin, actors: int, each: int) -> None:
    if actors * each > MAX_VALUES:
        raise BehaviorError(
            origin,
            f"{actors:,} actors would each keep {each:,} values, over the limit of {MAX_VALUES:,} "
            "in all. Lower the count, or have fewer attributes, threads, states and signals.",
        )
