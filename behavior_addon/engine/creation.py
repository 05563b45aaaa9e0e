"""The `create` statement. New actors take rows that a shot's created populations hold ready."""

from collections.abc import Sequence

import numpy as np

from ..model import statements as st
from ..model.document import Document, Slot
from ..model.expressions import Number
from ..model.problems import BehaviorError, suggest
from ..space.arrays import Indices
from ..vocabulary import parameters as p
from .assignments import compile_values
from .expressions import compile_as
from .moment import Birth
from .names import Scope
from .selection import Selection
from .shot import Population
from .values import Step, or_zero

MAX_CREATED = 50_000
BORN = ".born"  # in the world's own columns: how many rows of each population are taken


class OutOfRoomError(Exception):
    """A created population is full. `census` catches this, and runs the shot again with more."""

    def __init__(self, wanted: Indices) -> None:
        super().__init__("A shot that creates actors must go through `census` first.")
        self.wanted = wanted  # by population


def created_classes(document: Document) -> dict[str, st.Create]:
    """The classes that a document creates, each with a line that says what it is like, if any."""
    found: dict[str, st.Create] = {}
    for line in (line for line in document.lines() if isinstance(line, st.Create)):
        if line.class_name not in found or (line.like and not found[line.class_name].like):
            found[line.class_name] = line
    return found


def nurseries(populations: Sequence[Population], document: Document) -> dict[str, Indices]:
    """For each class, the population that each population creates it in, and last the world."""
    homes: dict[str, dict[int, int]] = {}
    for index, each in enumerate(populations):
        if each.created and each.stack[0].document is document:
            homes.setdefault(each.stack[0].class_name or "", {})[each.family] = index
    return {
        name: np.array(
            [*(home.get(x.family, min(home.values())) for x in populations), min(home.values())]
        )
        for name, home in homes.items()
    }


def create(scope: Scope, line: st.Create) -> Step:
    scope = scope.within("create", line.class_name)
    count = compile_as(scope, "The count", p.number("", low=0), line.count or Number(1))
    values = compile_values(scope, line.values)
    homes = scope.links.nurseries[line.class_name]

    def run(me: Selection) -> None:
        moment, cast = me.moment, me.moment.view.cast
        counts = me.full(np.floor(or_zero(count.run(me)) + 0.5))
        born = moment.shared[BORN]
        if (over := born.sum() + counts.cumsum() > MAX_CREATED).any():
            message = (
                f"runaway creation: this line takes the shot past {MAX_CREATED:,} new actors. "
                "Create fewer, or stop new actors from creating more."
            )
            me.fail(scope.origin, over, message)
        if not counts.any():
            return
        new = me.repeated(counts.astype(np.intp))
        home = homes[np.append(cast.population, -1)[new.ids]]
        wanted = moment.shared[BORN] = born + np.bincount(home, minlength=len(born))
        if (wanted > np.diff(cast.first_rows)).any():
            raise OutOfRoomError(wanted)
        order, places = home.argsort(kind="stable"), np.empty_like(home)
        places[order] = np.arange(len(home)) - home[order].searchsorted(home[order])
        rows = cast.first_rows[home] + born[home] + places
        given = {name: value.run(new) for name, value in values.items()}
        moment.births.append(Birth(rows, new.ids, given))

    return run


def check_likes(document: Document) -> None:
    slots = [slot.name for slot in document.all(Slot)]
    for line in document.lines():
        if isinstance(line, st.Create) and line.like not in ("", *slots):
            mend = suggest(line.like, slots, f"Declare it with: slot {line.like}: object")
            message = f"'like' takes a slot, and '{line.like}' is none. {mend}"
            raise BehaviorError(line.origin, message)
