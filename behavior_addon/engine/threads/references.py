"""From events as they are written to references, and the values that ask about events."""

from collections.abc import Iterator

import numpy as np

from ...model.document import members
from ...model.expressions import Call, Member, Name, Text
from ...model.problems import Problem, suggest
from ...model.statements import CUE, OTHER, PAIR, WORLD, Event
from ...space.arrays import Indices, Mask
from ...vocabulary import parameters as p
from ...vocabulary.add_ons import absence
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ...vocabulary.registry import WORDS
from ..calls import by_group
from ..expressions import compile_as
from ..names import Scope
from ..selection import Selection
from ..tasks import LAST, WHOSE
from ..values import Compiled
from .events import CONTACT, OFFERS, Events, Reference, Via

_MANY_ACTORS = 32
_WHOSE = {"": "an actor", PAIR: "a pair", WORLD: "the world"}


def owner_kind(thread_owner: str, event: Event) -> str:
    """The kind of owner whose event this is, when a thread for `thread_owner` names it."""
    return {"": thread_owner, CUE: WORLD, WORLD: WORLD, PAIR: PAIR}.get(event.owner, "")


def requests(scope: Scope, events: tuple[Event, ...]) -> list[Reference]:
    found = []
    for event in members(events, scope.links.sets):
        if event.name in OFFERS:
            raise scope.fail(f"Only the engine offers '{event.name}'. Write: wait for {event}")
        if event.owner == CUE:
            raise scope.fail(f"Only a marker fires a cue. Write: request world.{event.name}")
        found.append(_reference(scope, event))
        if found[-1].via is Via.GROUP or (event.owner == PAIR and scope.owner != PAIR):
            raise scope.fail(
                f"A request is for one owner's event, and '{event}' stands for many. "
                f"Request world.{event.name}, and have the others wait for that."
            )
    return found


def waits(scope: Scope, events: tuple[Event, ...]) -> list[Reference]:
    return [_reference(scope, event) for event in members(events, scope.links.sets)]


def blocks(scope: Scope, events: tuple[Event, ...]) -> list[Reference]:
    """The world and pairs have no body, so to block an action, step or relation means actors'."""
    found, known = [], scope.links.events
    for event in members(events, scope.links.sets):
        is_bodily = known.is_action(event.name) or event.name in set(OFFERS) - {CONTACT}
        is_bodily |= event.name in known.conduct
        owners: tuple[str, ...] = (event.owner,)
        if is_bodily and not event.owner and (scope.owner, event.name) not in known.requested:
            owners = {WORLD: ("everyone",), PAIR: ("self", OTHER)}.get(scope.owner, owners)
        found += [_reference(scope, Event(event.name, owner)) for owner in owners]
    return found


def _reference(scope: Scope, event: Event) -> Reference:
    kind = owner_kind(scope.owner, event)
    if event.name == CONTACT and event.owner in ("", PAIR):
        kind = PAIR
    elif kind == PAIR != scope.owner and event.name in OFFERS:
        raise scope.fail(f"Only a pair's own thread can name its '{event.name}'. Remove 'pair.'.")
    number = scope.links.events.number(kind, event.name)
    if kind == WORLD:
        return Reference(number, Via.WHOLE)
    if kind == PAIR:
        return Reference(number, {PAIR: Via.PAIR, WORLD: Via.WHOLE}.get(scope.owner, Via.MY_PAIRS))
    if event.owner in ("", "self") and scope.owner != WORLD:
        return Reference(number, Via.SELF)
    if event.owner == OTHER and scope.owner == PAIR:
        return Reference(number, Via.OTHER)
    if event.owner in ("self", OTHER):
        raise scope.fail(
            f"This thread has no '{event.owner}' whose event it could mean. "
            f"Name a class, as in: Bird.{event.name}"
        )
    if event.owner in scope.links.state_names and not scope.is_taken(event.owner):
        raise scope.fail(f"A state's event has just the state's own name. Write: {event.name}")
    group = compile_as(scope, f"The owner of '{event}'", p.group(""), Name(event.owner))
    return Reference(number, Via.GROUP, group)


def _event_in(scope: Scope, call: Call) -> Event:
    match call:
        case Call(arguments=(Name(name) | Text(name),), keywords=()):
            return Event(name)
        case Call(arguments=(Member(Name(owner), name),), keywords=()):
            return Event(name, owner)
    raise scope.fail(f"'{call.name}' takes one event. Write it like: {call.name}(addHot)")


def happened(scope: Scope, call: Call) -> Compiled:
    """Whether this event ended the thread's last sync. A bare name stands for any owner's."""
    events = list(members((_event_in(scope, call),), scope.links.sets))
    kinds = scope.links.events.kinds
    awaited = {kind.name for kind in kinds if kind.listeners}
    if scope.handle is None or awaited.isdisjoint(event.name for event in events):
        mend = suggest(
            events[0].name, awaited, "Use it below a sync that requests or waits for it."
        )
        raise scope.fail(f"No sync above ends on '{events[0].name}'. {mend}")
    names = {event.name for event in events if not event.owner}
    references = [_reference(scope, event) for event in events if event.owner]

    def run(me: Selection) -> Maybe:
        last, whose = me.variable(LAST), me.variable(WHOSE)
        if last is None or whose is None:
            return Maybe(np.zeros(1, bool))
        number = me.full(last.data) - 1
        result = np.isin(number, [at for at, kind in enumerate(kinds) if kind.name in names])
        for each in references:
            result |= (number == each.event) & _means(me, each, me.full(whose.data))
        return Maybe(result)

    return Compiled(Kind.TRUTH, run)


def _means(me: Selection, reference: Reference, owners: Indices) -> Mask:
    if reference.via is Via.SELF:
        return np.asarray(owners == me.ids)
    if reference.via is Via.OTHER and me.task.partners is not None:
        return np.asarray(owners == me.task.partners[me.slots])
    result = np.full(me.count, reference.group is None)
    for rows, ids in groups_of(me, reference):
        result[rows] = np.isin(owners[rows], ids)
    return result


def groups_of(me: Selection, reference: Reference) -> Iterator[tuple[Mask | slice, Indices]]:
    """Parts of the selection, each with the actors whose event it means, present or not."""
    if reference.group is not None:
        groups = reference.group.run(me)
        for mask, (group,) in by_group(me, groups.present, [groups.data]):
            yield slice(None) if mask is None else mask, me.moment.view.cast.groups[group].ids


def times(scope: Scope, call: Call) -> Compiled:
    """How often an event has fired. Other actors' events count up to the tick's start."""
    references = waits(scope, (_event_in(scope, call),))
    kinds = scope.links.events.kinds
    for each in references:
        kind = kinds[each.event]
        if each.via in (Via.PAIR, Via.OTHER):
            raise scope.fail("A pair keeps no count of events. Count with 'let' and '+='.")
        if not can_fire(scope.links.events, kind.owner, kind.name) and kind.owner != WORLD:
            raise scope.fail(never_requested(scope.links.events, kind.owner, kind.name))
        kind.counted = True

    def run(me: Selection) -> Maybe:
        total, view = np.zeros(me.count), me.moment.view
        for each in references:
            tally = kinds[each.event].tally
            if each.via is Via.WHOLE:
                total += me.moment.shared[tally]
            elif each.group is None:
                total += me[tally]
            else:
                for rows, ids in groups_of(me, each):
                    total[rows] += view.things(tally)[ids].sum()
        return Maybe(total)

    return Compiled(Kind.NUMBER, run)


FORMS = {"happened": happened, "times": times}


def can_fire(events: Events, owner: str, name: str) -> bool:
    is_action = not owner and events.is_action(name)
    return (owner, name) in events.requested or name in OFFERS or is_action


def never_requested(events: Events, owner: str, name: str) -> str:
    if name not in WORDS and (missing := absence(name)):
        return missing
    prefixes = {WORLD: "world.", PAIR: "pair.", "": "everyone." if owner == WORLD else "self."}
    mend = f"For a marker of that name, write: cue {name}"
    actions = (word for word in WORDS if events.is_action(word))
    mend = suggest(name, [*(x for _, x in events.requested), *OFFERS, *actions], mend)
    for other in (each for each in prefixes if can_fire(events, each, name)):
        mend = f"For that of {_WHOSE[other]}, write: {prefixes[other]}{name}"
    return f"Nothing requests '{name}' for {_WHOSE[owner]}. {mend}"


def warnings(events: Events, cues: frozenset[str], actors: int) -> Iterator[Problem]:
    """Not errors, since a text that is switched off for now may be what requests an event."""
    for kind in events.kinds:
        places = [*(bid.origin for bid in (*kind.listeners, *kind.blockers)), *kind.overheard]
        is_cue = kind.owner == WORLD and kind.name in cues
        if places and not is_cue and not can_fire(events, kind.owner, kind.name):
            yield Problem(places[0], never_requested(events, kind.owner, kind.name), "warning")
        watchers = [bid for bid in kind.listeners if bid.reference.via is Via.GROUP]
        if watchers and actors > _MANY_ACTORS:
            message = (
                f"Waiting for other actors' '{kind.name}' makes it fire for one actor at a time, "
                f"which is slow. A count is fast: wait until times(everyone.{kind.name}) > 0"
            )
            yield Problem(watchers[0].origin, message, "warning")
