"""What a document's lines can reach besides attributes: threads, events and room for new actors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.document import Script, Switchable, Thread
from ..model.expressions import Call
from ..model.machines import Machine
from ..model.statements import PAIR, WORLD, Element, Event, lines_of
from ..space.arrays import Indices, Mask
from .relations.wiring import Wiring
from .threads.events import Events
from .values import Compiled

if TYPE_CHECKING:
    from .names import Scope


@dataclass(frozen=True, eq=False)
class Handle:
    """A thread, script, machine or relation in one part. Its `index` is that of its table."""

    index: int
    item: Switchable
    part: int
    members: Mask  # the actors of its class
    runs_for: Mask  # by slot, or by first end: where it is not muted

    @property
    def owner(self) -> str:
        """`WORLD`, `PAIR`, or "" for an actor."""
        if not isinstance(self.item, Thread | Machine):
            return ""
        if self.item.for_world:
            return WORLD
        return PAIR if isinstance(self.item, Thread) and self.item.partner is not None else ""

    def lines(self) -> Iterator[Element]:
        """Every line of it, with a script's constraints and handlers."""
        item = self.item
        sections = (*item.constraints, *item.handlers) if isinstance(item, Script) else ()
        return lines_of((item, *sections))


@dataclass(frozen=True)
class Links:
    events: Events = field(default_factory=Events)
    sets: Mapping[str, tuple[Event, ...]] = field(default_factory=dict)
    handles: tuple[Handle, ...] = ()  # this document's
    all_handles: tuple[Handle, ...] = ()
    nurseries: Mapping[str, Indices] = field(default_factory=dict)  # see `creation.nurseries`
    forms: Mapping[str, Callable[["Scope", Call], Compiled]] = field(default_factory=dict)
    state_names: tuple[str, ...] = ()  # and those of relations
    wiring: Wiring = field(default_factory=Wiring)
    is_traced: bool = False  # whether lines report to a witness
