"""Compile a shot's threads and scripts."""

from collections import Counter
from dataclasses import dataclass, replace

from ...model import statements as st
from ...model.document import Script, Thread
from ...model.expressions import Call, Name
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind
from ..blocks import compile_block, compile_condition
from ..expressions import compile_as, compile_optional, compile_priority
from ..handlers import ArmedHandler, compile_handler
from ..links import Handle
from ..names import Scope
from ..tasks import NORMAL
from ..values import Compiled, Step
from .code import Instruction, Stand, flatten, may_write
from .events import CONTACT


@dataclass(frozen=True)
class CompiledThread:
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


def compile_thread(scope: Scope, handle: Handle) -> CompiledThread:
    item = handle.item
    assert isinstance(item, Thread | Script)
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
    read = st.expressions_of(st.lines_of((item,)))
    mentions = {x.name for x in read if isinstance(x, Name | Call)}
    sections, handlers = (item.constraints, item.handlers) if isinstance(item, Script) else ((), ())
    return CompiledThread(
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
