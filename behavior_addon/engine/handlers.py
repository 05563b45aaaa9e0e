"""Cohen's events: proximity, collision, the presence of a new actor, and messages.

Handlers run as a tick starts, on what happened during the last one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..model import statements as st
from ..model.expressions import Name, Text
from ..model.problems import Origin
from ..space.arrays import Indices
from ..vocabulary import parameters as p
from ..vocabulary.attributes import ATTRIBUTES
from ..vocabulary.context import Maybe
from ..vocabulary.parameters import Kind
from .blocks import compile_block
from .calls import by_group
from .commands import FEWER, TEXT
from .expressions import MESSAGE, compile_optional, compile_priority
from .names import Scope, stored
from .reach import all_with
from .selection import Selection
from .tasks import NORMAL, Table
from .touch import Touches, of_last_tick
from .values import Compiled, Step, or_zero

MAX_MESSAGES = 1000  # for one actor and handler in a tick


@dataclass(frozen=True)
class ArmedHandler:
    trigger: str
    origin: Origin
    site: int
    priority: float
    group: Compiled | None
    within: Compiled | None
    text: str | None
    fields: Mapping[str, Kind]  # that a message may carry
    body: Step


@dataclass(frozen=True)
class _Cases:
    """Things that have happened, in order, each to one actor, with the variables to run on."""

    actors: Indices
    variables: Mapping[str, Maybe]
    origin: Origin


def compile_handler(scope: Scope, handler: st.Handler) -> ArmedHandler:
    scope = scope.at(handler.origin).within("on", handler.trigger)
    group = handler.group or (None if handler.trigger == "message" else Name("everyone"))
    inner, fields = scope if handler.group else scope.built_in(), {}
    provided = {st.OTHER: Kind.THING, NORMAL: Kind.VECTOR}
    if handler.trigger == "message":
        fields = {x: each.kind for x, each in ATTRIBUTES.items()} | dict(scope.attributes)
        fields[TEXT] = Kind.TEXT
        provided |= {f"{MESSAGE}.{name}": kind for name, kind in fields.items()}
    return ArmedHandler(
        handler.trigger,
        handler.origin,
        scope.site("on"),
        compile_priority(scope, handler.priority),
        compile_optional(inner, "What it is about", p.group(""), group),
        compile_optional(scope, "The distance", p.metres(""), handler.within),
        handler.text.value if isinstance(handler.text, Text) else None,
        fields,
        compile_block(scope.providing(provided), handler.body),
    )


def run_handlers(handler: ArmedHandler, me: Selection, script: Table) -> None:
    """Run the block once for each case. An actor that leaves the script gets no more of them."""
    if not me.count:
        return
    find = {"message": _messages, "presence": _arrivals}.get(handler.trigger, _meetings)
    draws = 0
    for cases in list(find(handler, me)):
        order = cases.actors.argsort(kind="stable")
        actors = cases.actors[order]
        turns = np.arange(len(actors)) - actors.searchsorted(actors)
        if handler.trigger == "message" and (flood := turns >= MAX_MESSAGES).any():
            message = (
                f"a storm of messages: this line sent it over {MAX_MESSAGES:,} in one tick. {FEWER}"
            )
            Selection(me.moment, me.task, actors[flood][:1]).fail(
                cases.origin, flood[flood], message
            )
        by_turn = np.split(order[turns.argsort(kind="stable")], np.bincount(turns).cumsum()[:-1])
        for rows in by_turn:
            if not len(rows := rows[script.counter[cases.actors[rows]] > 0]):
                continue
            draws += 1
            task = replace(me.task, variables={}, draws=np.array([draws]))
            one = Selection(me.moment, task, cases.actors[rows])
            for key, (data, present) in cases.variables.items():
                one.keep(key, Maybe(data[rows], None if present is None else present[rows]))
            handler.body(one)


def _groups(handler: ArmedHandler, me: Selection) -> Iterator[tuple[Selection, int]]:
    assert handler.group is not None
    groups = handler.group.run(me)
    for mask, (group,) in by_group(me, groups.present, [groups.data]):
        yield me.only(mask), group


def _messages(handler: ArmedHandler, me: Selection) -> Iterator[_Cases]:
    view = me.moment.view
    if not view.world.mail:
        return
    for mail in view.world.mail:
        wanted = np.zeros(len(mail.senders), bool)
        for some, group in _groups(handler, me) if handler.group else [(me, -1)]:
            is_from = group < 0 or np.isin(mail.senders, view.cast.groups[group].ids)
            wanted |= np.isin(mail.recipients, some.ids) & is_from
        if handler.text is not None:
            wanted &= mail.values[TEXT].data == handler.text
        if not wanted.any():
            continue
        variables = {
            stored(f"{MESSAGE}.{name}", handler.fields[name]): value
            for name, value in mail.values.items()
            if name in handler.fields
        }
        variables[stored(st.OTHER, Kind.THING)] = Maybe(mail.senders, mail.senders >= 0)
        chosen = {
            key: Maybe(data[wanted], None if present is None else present[wanted])
            for key, (data, present) in variables.items()
        }
        yield _Cases(mail.recipients[wanted], chosen, mail.origin)


def _arrivals(handler: ArmedHandler, me: Selection) -> Iterator[_Cases]:
    view = me.moment.view
    new = np.flatnonzero(view.world.columns[".born"] == view.world.tick)
    for some, group in _groups(handler, me) if len(new) else ():
        at, others = all_with(some, np.intersect1d(new, view.group(group).members), handler.origin)
        yield _Cases(some.ids[at], {stored(st.OTHER, Kind.THING): Maybe(others)}, handler.origin)


def _meetings(handler: ArmedHandler, me: Selection) -> Iterator[_Cases]:
    """Those that met during the last tick, and had not met during the one before."""
    view = me.moment.view
    parts = [_swept(handler, some, group) for some, group in _groups(handler, me)]
    found = Touches.joined(parts)
    found = found.only(found.time.argsort(kind="stable"))
    things = view.cast.count + len(view.cast.props)
    codes, earliest = np.unique(found.first * things + found.second, return_index=True)
    memory = me.moment.memory
    # Several parts can share a text, and so a site.
    memory[handler.site] = np.union1d(memory.get(handler.site, codes), codes)
    fresh = ~np.isin(codes, view.world.memory.get(handler.site, ()))
    if len((found := found.only(np.sort(earliest[fresh]))).first):
        variables = {
            stored(st.OTHER, Kind.THING): Maybe(found.second),
            stored(NORMAL, Kind.VECTOR): Maybe(found.normal),
        }
        yield _Cases(found.first, variables, handler.origin)


def _swept(handler: ArmedHandler, me: Selection, group: int) -> Touches:
    radii = None
    if handler.within is not None:
        radii = np.zeros(me.moment.count)
        radii[me.ids] = or_zero(handler.within.run(me))
    return of_last_tick(me.moment.view, me.ids, group, radii=radii)
