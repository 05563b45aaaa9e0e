"""From a relation's source, channels and conditions to the meetings that enable it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ...model.expressions import Binary, Call, Expression, Member, Name, dotted, walk
from ...model.machines import only
from ...model.problems import suggest
from ...model.relations import Relation, Sense, When
from ...model.statements import expressions_of, lines_of
from ...space import vectors as v
from ...space.arrays import Indices, Mask, Vectors, take
from ...vocabulary import parameters as p
from ...vocabulary.channels import CHANNELS, SIGHT, SMELL
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ..blocks import compile_condition
from ..calls import by_group, living
from ..expressions import compile_arguments, compile_optional
from ..names import Scope, stored
from ..reach import all_with
from ..selection import Selection
from ..values import Compiled, holds, or_zero
from .channels import SENSES, Asking, Sensed, offsets
from .meetings import LEVEL, MERIT, NOBODY, RANK, SOURCE, Meetings
from .nearby import Responders, nearby

MEMBERS = {"point": Kind.VECTOR, "direction": Kind.VECTOR, "distance": Kind.NUMBER}
_TO_SOURCE = Call("distance", (Name("source"),))


def senses_of(scope: Scope, item: Relation) -> list[Sense]:
    """Its `sense` lines. A channel that it only reads is sensed with the defaults."""
    found = {}
    for line in only(item.body, Sense):
        here, name = scope.at(line.origin), line.call.name
        if name not in CHANNELS:
            mend = suggest(name, CHANNELS, f"The channels are {', '.join(CHANNELS)}.")
            raise here.fail(f"There is no channel '{name}'. {mend}")
        if name in found:
            raise here.fail(f"It senses by {name} twice. Remove one, or write two relations.")
        found[name] = line
    mentioned = {dotted(each) for each in expressions_of(lines_of((item,)))}
    for name in (
        x for x in CHANNELS if x in mentioned and x not in found and not scope.is_taken(x)
    ):
        if name == SMELL:
            raise scope.fail('This does not say what it smells. Add: sense smell("musk")')
        reach = _bound(item, Member(Name(SIGHT), "distance")) if name == SIGHT else None
        found[name] = Sense(Call(name, (reach,) if reach else ()), origin=item.origin)
    return list(found.values())


def _bound(item: Relation, distance: Expression) -> Expression | None:
    """What a condition says that a distance is below, which spares a search of all the sources."""
    pending = [line.condition for line in only(item.body, When)]
    while pending:
        match pending.pop():
            case Binary("and", left, right):
                pending += [left, right]
            case Binary("<" | "<=", left, limit) | Binary(">" | ">=", limit, left) if (
                left == distance
            ):
                names = {x.name for x in walk(limit) if isinstance(x, Name | Call)}
                if names.isdisjoint(("source", "level", "random", *CHANNELS)):
                    return limit
    return None


@dataclass(frozen=True)
class _Channel:
    name: str
    arguments: Mapping[str, Compiled]
    members: frozenset[str]  # those that some line reads


class Sensing:
    def __init__(
        self, outer: Scope, item: Relation, source: Compiled | None, members: Mask, read: set[str]
    ) -> None:
        """`read` has the names that any of its lines read."""
        self.source, self._everyone = source and living(source), Responders.of(members)
        self._origin, self.ranks = item.origin, False
        self.channels = []
        self.variables = {"level": Kind.NUMBER} | ({} if item.cue else {"source": Kind.THING})
        for line in senses_of(outer, item):
            here, name = replace(outer, origin=line.origin), line.call.name
            if item.cue or (source is None and name != SMELL):
                raise here.fail("It has no source to sense. After its name, write: from Hawk")
            wanted = frozenset(x for x in MEMBERS if f"{name}.{x}" in read)
            arguments = compile_arguments(here, line.call, CHANNELS[name].parameters)
            self.channels.append(
                _Channel(name, arguments, wanted | {"point"} if wanted else wanted)
            )
            self.variables |= {name: Kind.NUMBER} | {f"{name}.{x}": MEMBERS[x] for x in MEMBERS}
        self.scope = scope = replace(outer, variables=outer.variables | self.variables)
        if source is not None and source.kind is Kind.GROUP:
            scope.wholes = {"source": source}
        self._conditions = [
            compile_condition(scope.at(line.origin), line.condition)
            for line in only(item.body, When)
        ]
        bound = None if self.channels else _bound(item, _TO_SOURCE)
        self._within = compile_optional(outer, "The distance", p.metres(""), bound)
        self._strength = compile_optional(scope, "The strength", p.number(""), item.strength)
        self._threshold = compile_optional(scope, "The threshold", p.number(""), item.threshold)

    def askings(self, me: Selection) -> Iterator[Asking]:
        """The responders that have a source in the scene, split by which."""
        wants = any(each.members for each in self.channels) or len(self.channels) > 1
        if self.source is None:
            yield Asking(me, self._everyone, None, me.ids, wants)
            return
        view, (data, present) = me.moment.view, self.source.run(me)
        if self.source.kind is Kind.THING:
            has = np.ones(1, bool) if present is None else present
            if (some := me.only(has)).count:
                yield Asking(some, self._everyone, None, me.full(data)[me.full(has)], wants)
            return
        for mask, (group,) in by_group(me, present, [data]):
            members, some = view.group(group).members, me.only(mask)
            if len(members) == 1:
                some = some.only(some.ids != members[0])
            if len(members) and some.count:
                yield Asking(some, self._everyone, group, None, wants)

    def enabling(self, askings: list[Asking], awake: Mask) -> Meetings:
        parts = [self._detected(x) for x in _narrowed(askings, awake)]
        found = Meetings.joined(parts)
        for condition in self._conditions:
            if len(found):
                found = found.only(holds(condition.run(found.select(askings[0].me))))
        if not len(found):
            return NOBODY
        found = self._weighed(found, askings[0].me)
        if self._strength is None:
            return found
        least = Maybe(np.zeros(1))
        if self._threshold is not None:
            least = self._threshold.run(found.select(askings[0].me))
        return found.only(holds(Maybe(found.values[MERIT].data > least.data, least.present)))

    def _detected(self, asking: Asking) -> Meetings:
        if not self.channels:
            ids, sources = self._all_pairs(asking)
            return Meetings(ids, {SOURCE: Maybe(sources), LEVEL: Maybe(np.ones(len(ids)))})
        sensed = [self._sense(each, asking) for each in self.channels]
        if len(sensed) == 1:
            return self._meetings(asking.me, sensed[0], [(sensed[0], None)])
        every = Sensed.joined(sensed)
        return self._meetings(asking.me, every, [_among(every, each) for each in sensed])

    def _all_pairs(self, asking: Asking) -> tuple[Indices, Indices]:
        me = asking.me
        if asking.each is not None:
            return me.ids, asking.each
        assert asking.group is not None
        if self._within is None:
            members = me.moment.view.group(asking.group).members
            at, sources = all_with(me, members, self._origin, "Give it a range: sense sight(5 m)")
            return me.ids[at], sources
        reach = asking.by_actor(me.full(or_zero(self._within.run(me))) * 1.001)
        flat = bool(me.planar.any())
        pairs, near = nearby(me.moment.view, self._everyone, asking.group, reach, flat=flat)
        return pairs.first.take(near), pairs.second.take(near)

    @staticmethod
    def _sense(channel: _Channel, asking: Asking) -> Sensed:
        """As with any word, a responder that lacks an argument senses nothing."""
        me, given, has = asking.me, {}, np.ones(1, bool)
        for name, argument in channel.arguments.items():
            data, present = argument.run(me)
            if present is not None and argument.kind is Kind.GROUP:
                data = np.where(present, data, -1)
            elif present is not None:
                has = has & present
            given[name] = me.full(data)
        if not has.all():
            if not (some := list(_narrowed([asking], asking.by_actor(me.full(has))))):
                return Sensed.joined([])
            asking, given = some[0], {name: data[has] for name, data in given.items()}
        return SENSES[channel.name](asking, **given)

    def _meetings(
        self, me: Selection, every: Sensed, readings: list[tuple[Sensed, Mask | None]]
    ) -> Meetings:
        values = {SOURCE: Maybe(every.sources), LEVEL: Maybe(every.level)}
        for channel, (sensed, has) in zip(self.channels, readings, strict=True):
            values[stored(channel.name, Kind.NUMBER)] = Maybe(sensed.level)
            if channel.members:
                assert sensed.offset is not None
                values |= _geometry(me, channel, every.responders, Maybe(sensed.offset, has))
        return Meetings(every.responders, values)

    def _weighed(self, found: Meetings, like: Selection) -> Meetings:
        rank = found.values[LEVEL].data
        if self._strength is not None:
            rank = rank * or_zero(self._strength.run(found.select(like)))
            found = found.having(MERIT, rank)
        if not self.ranks:
            return found
        ends = (like.seen("position", x) for x in (found.values[SOURCE].data, found.responders))
        return found.having(RANK, rank - 1e-9 * v.length(reduce(np.subtract, ends)))

    def assumed(self, askings: list[Asking], rows: Mask) -> Meetings:
        """For responders that are called and sense nothing: the nearest source, at full level."""
        parts = []
        for asking in _narrowed(askings, rows):
            me, sources = asking.me, asking.nearest()
            offset = offsets(me.moment.view, me.ids, sources, np.full(me.count, np.inf))
            sensed = Sensed(me.ids, sources, np.ones(me.count), offset)
            found = self._meetings(me, sensed, [(sensed, None)] * len(self.channels))
            parts.append(self._weighed(found, me))
        return Meetings.joined(parts)

    def recalled(self, me: Selection) -> Meetings:
        """For responders that have lost their source: as it was when they last sensed it."""
        keys = [SOURCE, LEVEL, *(stored(each.name, Kind.NUMBER) for each in self.channels)]
        values = {key: Maybe(take(me.task.variables[key].data, me.ids)) for key in keys}
        for channel in (each for each in self.channels if each.members):
            point = me.variable(stored(f"{channel.name}.point", Kind.VECTOR))
            assert point is not None
            offset = Maybe(point.data - me.as_seen("position"), point.present)
            values |= _geometry(me, channel, me.ids, offset)
        return self._weighed(Meetings(me.ids, values), me)


def _narrowed(askings: list[Asking], actors: Mask) -> Iterator[Asking]:
    for each in askings:
        if (mask := actors if each.me.count == len(actors) else actors[each.me.ids]).any():
            sources = None if each.each is None else each.each[mask]
            yield replace(each, me=each.me.only(mask), each=sources)


def _among(every: Sensed, some: Sensed) -> tuple[Sensed, Mask]:
    """One channel's readings in the rows of all. Where it senses nothing, its level is 0."""
    at, size = every.codes.searchsorted(some.codes), len(every.level)
    level, offset, has = np.zeros(size), v.zeros(size), np.zeros(size, bool)
    level[at], offset[at], has[at] = some.level, some.offset, True
    return replace(every, level=level, offset=offset), has


def _geometry(me: Selection, channel: _Channel, ids: Indices, offset: Maybe) -> dict[str, Maybe]:
    def member(name: str) -> Vectors:
        if name == "point":
            return me.seen("position", ids) + offset.data
        return v.unit(offset.data) if name == "direction" else v.length(offset.data)

    return {
        stored(f"{channel.name}.{name}", MEMBERS[name]): Maybe(member(name), offset.present)
        for name in sorted(channel.members)
    }
