"""Statements that start and end threads, scripts and actors, and that send events and messages."""

from collections.abc import Callable

import numpy as np

from ..model import statements as st
from ..model.document import Script
from ..model.problems import suggest
from ..model.relations import Relation
from ..space.arrays import Indices
from ..vocabulary import parameters as p
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind, Parameter
from .assignments import compile_values
from .calls import by_group, living
from .expressions import compile_as, compile_expression, compile_optional
from .links import Handle
from .moment import Raised
from .names import Scope
from .reach import MAX_PAIRS, within_reach
from .selection import Selection
from .tasks import Firing, Table, written
from .threads import references
from .threads.events import Via
from .values import Step, both, rows_of
from .world import Mail

TEXT = "text"
FEWER = "Send to fewer actors, and do not answer every message with another."


def _named(scope: Scope, name: str, *, script: bool) -> list[Handle]:
    kind, other = ("script", "'start' or 'stop'") if script else ("thread", "'jump to'")
    handles = [x for x in scope.links.handles if isinstance(x.item, Script) == script]
    if found := [each for each in handles if each.item.name == name]:
        return found
    mend = suggest(name, [each.item.name for each in handles], "Write one in this text.")
    if any(each.item.name == name for each in scope.links.handles):
        mend = f"Use {other} for it."
    raise scope.fail(f"There is no {kind} '{name}'. {mend}")


def slots_of(scope: Scope, handle: Handle) -> Callable[[Selection], Indices]:
    """The rows of a thread that a line means: an actor's own, or for the world, all of them."""
    if handle.owner == st.PAIR or (handle.owner == st.WORLD != scope.owner):
        whose = "a pair's" if handle.owner == st.PAIR else "the world's"
        raise scope.fail(
            f"'{handle.item.name}' is {whose}, which this line cannot start, stop or suspend. "
            "Have it wait for an event, and request that here."
        )
    if handle.owner == st.WORLD:
        return lambda _: np.flatnonzero(handle.runs_for)

    def slots(me: Selection) -> Indices:
        allowed = handle.runs_for & me.moment.columns[".present"]
        return np.flatnonzero(allowed) if scope.owner == st.WORLD else me.ids[allowed[me.ids]]

    return slots


def _on_thread(scope: Scope, name: str, change: Callable[[Table, Indices], None]) -> Step:
    targets = [(x.index, slots_of(scope, x)) for x in _named(scope, name, script=False)]

    def run(me: Selection) -> None:
        for index, slots in targets:
            change(me.moment.tables[index], slots(me))

    return run


def start(scope: Scope, line: st.Start) -> Step:
    return _on_thread(scope, line.thread, Table.start)


def stop(scope: Scope, line: st.Stop) -> Step:
    own = scope.handle
    if own is not None and line.thread in ("", own.item.name):
        if isinstance(own.item, Relation):
            return _on_thread(scope, own.item.name, Table.stop)
        return lambda me: me.moment.tables[own.index].stop(me.slots)
    if not line.thread:
        raise scope.fail("A behavior has no end. Name a thread, as in: stop Fleeing")
    return _on_thread(scope, line.thread, Table.stop)


def jump(scope: Scope, line: st.Jump) -> Step:
    targets = _named(scope, line.script, script=True)
    scripts = [x for x in scope.links.handles if isinstance(x.item, Script)]
    suited = np.any([each.members for each in targets], axis=0)
    entries = [(x.index, slots_of(scope, x)) for x in targets]

    def run(me: Selection) -> None:
        rows: Indices = np.flatnonzero(suited & me.moment.columns[".present"])
        if scope.owner != st.WORLD:
            rows = me.ids
            if not suited[rows].all():
                message = (
                    f"the script '{line.script}' is for another class. "
                    "Write it for a class that this actor belongs to."
                )
                me.fail(scope.origin, ~suited[rows], message)
        for each in scripts:
            me.moment.tables[each.index].stop(rows)
        for index, slots in entries:
            me.moment.tables[index].start(slots(me))

    return run


def eliminate(scope: Scope, _: st.Eliminate) -> Step:
    scope.need_a_body("'eliminate'")
    threads = [x.index for x in scope.links.all_handles if x.owner != st.WORLD]

    def run(me: Selection) -> None:
        moment = me.moment
        moment.columns[".present"] = written(moment.columns[".present"], me.ids, np.zeros(1, bool))
        for table in (moment.tables[index] for index in threads):
            if table.ends is None:
                table.stop(me.ids)
            else:
                table.stop(np.isin(table.ends[0], me.ids) | np.isin(table.ends[1], me.ids))

    return run


def raise_(scope: Scope, line: st.Raise) -> Step:
    events = references.requests(scope, (line.event,))

    def run(me: Selection) -> None:
        partners = None if me.task.partners is None else me.task.partners[me.slots]
        for each in events:
            first, second = me.ids, partners if each.via is Via.PAIR else None
            if each.via is Via.WHOLE:
                first = np.zeros(1, np.intp)
            elif each.via is Via.OTHER and partners is not None:
                first = np.sort(partners[partners < me.moment.count])
            me.moment.raised.append(Raised(each.event, first, second, scope.origin))

    return run


def send(scope: Scope, line: st.Send) -> Step:
    scope = scope.within("send")
    values = compile_values(scope, line.values)
    values[TEXT] = compile_as(scope, "A message", Parameter(Kind.TEXT, ""), line.text)
    to = living(compile_expression(scope, line.to))
    if to.kind not in (Kind.THING, Kind.GROUP):
        raise scope.fail(f"A message cannot go to {to.kind.value}. Name a class or an actor.")
    if line.within and to.kind is Kind.THING:
        raise scope.fail("'within' picks from a class. Remove it, or put this line under an 'if'.")
    reach = compile_optional(scope, "The distance", p.metres(""), line.within)

    def run(me: Selection) -> None:
        contents = {name: value.run(me) for name, value in values.items()}
        data, present = to.run(me)
        present = both(present, contents[TEXT].present)
        rows: Indices = np.arange(me.count)
        found = []
        if to.kind is Kind.THING:
            at = rows if present is None else rows[me.full(present)]
            found.append((at, me.full(data)[at]))
        else:
            for mask, (group,) in by_group(me, present, [data]):
                at, things = within_reach(me.only(mask), group, reach, scope.origin)
                found.append((at if mask is None else rows[mask][at], things))
        for at, things in found:
            at, things = at[things < me.moment.count], things[things < me.moment.count]
            me.moment.messages += len(at)
            if me.moment.messages > MAX_PAIRS:
                message = f"a storm of messages: over {MAX_PAIRS:,} were sent in one tick. {FEWER}"
                me.fail(scope.origin, rows == at[-1], message)
            copies = {
                name: Maybe(
                    me.full(data)[at], me.full(np.ones(1, bool) if has is None else has)[at]
                )
                for name, (data, has) in contents.items()
            }
            me.moment.outbox.append(Mail(scope.origin, me.ids[at], things, copies))
        _log(me, contents[TEXT])

    return run


def _log(me: Selection, text: Maybe) -> None:
    if text.present is not None:
        text, me = Maybe(rows_of(text.data, me.full(text.present))), me.only(text.present)
    for each in dict.fromkeys(text.data.tolist()) if me.count else ():
        senders = me.ids[me.full(text.data == each)]
        me.moment.firings.append(Firing(f"message {each}", senders if senders[0] >= 0 else None))
