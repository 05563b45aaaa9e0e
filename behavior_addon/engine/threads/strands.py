"""Compile a shot's threads and scripts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model import statements as st
from ...model.document import EventSet, Script, Thread, members
from ...model.expressions import Call, Name, walk
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind
from ..blocks import compile_block, compile_condition
from ..expressions import compile_as, compile_optional, compile_priority
from ..handlers import ArmedHandler, compile_handler
from ..links import Handle
from ..names import Scope
from ..parts import Part
from ..tasks import IDLE, NORMAL, Table
from ..values import Compiled, Step
from .code import Instruction, Stand, flatten, may_write
from .events import CONTACT, Events
from .references import owner_kind


@dataclass(frozen=True)
class Strand:
    """A thread or script, ready to run."""

    handle: Handle
    code: list[Instruction]
    priority: float
    mentions: frozenset[str]  # names and words, so that only what is used is kept
    writes_from: frozenset[int]  # the instructions from which a pair's run may change actors
    guard: Compiled | None
    partner: Compiled | None
    within: Compiled | None
    contact_syncs: tuple[int, ...]
    constraints: tuple[Step, ...]
    handlers: tuple[ArmedHandler, ...]

    @property
    def keeps_time(self) -> bool:
        timed = any(isinstance(each, Stand) and each.duration for each in self.code)
        return timed or "elapsed" in self.mentions


def handles_of(parts: Sequence[Part]) -> list[Handle]:
    """In the order of declaration. A document has one of each world thread, however it is used."""
    handles: list[Handle] = []
    for index, part in enumerate(parts):
        siblings = [other for other in parts if other.document is part.document]
        for item in part.document.threads:
            chosen = part.members(item.class_name)
            runs_for = chosen & part.unmuted(item.name)
            if isinstance(item, Thread) and item.for_world:
                if part is not siblings[0]:
                    continue
                runs_for = np.array([not part.mutes_for_all(item.name)])
            handles.append(Handle(len(handles), item, index, chosen, runs_for & (not item.muted)))
    return handles


def events_of(parts: Sequence[Part], handles: Sequence[Handle]) -> Events:
    requested = set()
    for handle in handles:
        sets = {each.name: each.events for each in parts[handle.part].document.all(EventSet)}
        for line in (x for x in st.lines_of(handle.item.body) if isinstance(x, st.Sync)):
            requested |= {
                (owner_kind(handle.owner, x), x.name) for x in members(line.requests, sets)
            }
    return Events(frozenset(requested))


def first_table(handle: Handle, part: Part) -> Table:
    item = handle.item
    if handle.owner == st.PAIR:
        nobody = np.zeros(0, np.intp)
        return Table(nobody, ends=(nobody, nobody))
    starts = part.first_script_is(item.name) if isinstance(item, Script) else not item.idle
    return Table(np.where(handle.runs_for & starts, 0, IDLE))


def compile_strand(scope: Scope, handle: Handle) -> Strand:
    item = handle.item
    scope = replace(scope, origin=item.origin, sites=Counter(), owner=handle.owner, handle=handle)
    scope = scope.within(item.name)
    priority = compile_priority(scope, item.priority)
    partner = within = guard = None
    if isinstance(item, Thread) and item.partner is not None:
        partner = compile_as(scope, "A pair's other end", p.group(""), item.partner)
        within = compile_optional(scope, "The range", p.metres(""), item.within)
    inner = scope.providing({st.OTHER: Kind.THING, NORMAL: Kind.VECTOR})
    if isinstance(item, Thread) and item.guard is not None:
        guard = compile_condition(inner, item.guard)
    code = flatten(inner, item)
    events, syncs = scope.links.events, tuple[int, ...]()
    if (st.PAIR, CONTACT) in events.numbers and partner is not None:
        bids = events.kinds[events.numbers[st.PAIR, CONTACT]].listeners
        syncs = tuple(bid.sync for bid in bids if bid.thread == handle.index)
    if isinstance(item, Thread) and partner is not None:
        _check_pairing(scope, item, meets=bool(syncs))
    roots = (root for line in st.lines_of((item,)) for root in line.operands())
    mentions = {x.name for root in roots for x in walk(root) if isinstance(x, Name | Call)}
    sections, handlers = (item.constraints, item.handlers) if isinstance(item, Script) else ((), ())
    return Strand(
        handle,
        code,
        priority,
        frozenset(mentions),
        frozenset(at for at in range(len(code)) if may_write(code, at)),
        guard,
        partner,
        within,
        syncs,
        tuple(compile_block(scope.within("constraints"), each.body) for each in sections),
        tuple(compile_handler(scope, each) for each in handlers),
    )


def _check_pairing(scope: Scope, item: Thread, *, meets: bool) -> None:
    if item.within is None and not meets:
        raise scope.fail(
            "Nothing says which pairs this thread is for. "
            "Add 'within 2 m' after the two classes, or have it 'wait for contact'."
        )
    if item.idle:
        raise scope.fail("A pair's thread starts when the two meet. Remove 'idle', or use 'while'.")
