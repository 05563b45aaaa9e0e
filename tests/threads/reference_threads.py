"""A text's b-threads as plain Python generators, one for each thread and owner.

This follows docs/threads.md, uses nothing of the engine, and does not choose events.
An owner is a sorted tuple of actors' rows: none for the world, one for an actor, two for a pair.
"""

import math
import operator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from behavior_addon.model import document as model
from behavior_addon.model import expressions as tree
from behavior_addon.model import statements as st

WORLD, ACTOR, PAIR = range(3)  # kinds of owner, by the length of the tuple
OFFERS = ("tick", "check", "step")
_OPERATORS = {
    "+": operator.add,
    "%": operator.mod,
    "<": operator.lt,
    "==": operator.eq,
    "and": operator.and_,
    "or": operator.or_,
}


class Event(NamedTuple):
    name: str
    owner: tuple

    @property
    def kind(self):
        return len(self.owner), self.name


class Bid(NamedTuple):
    requests: list
    waits: list
    blocks: list


@dataclass
class Actor:
    class_name: str
    position: tuple
    attributes: dict


class _BreakError(Exception):
    pass


class _StopError(Exception):
    pass


def kind_of_thread(thread):
    return WORLD if thread.for_world else ACTOR if thread.partner is None else PAIR


class Play:
    """A document, its still actors, and every instance of its threads, best thread first."""

    def __init__(self, document, actors):
        self.document, self.actors = document, actors
        self.sets = {each.name: each.events for each in document.all(model.EventSet)}
        declared = [x for each in document.all(model.WorldAttributes) for x in each.attributes]
        self.world = {each.name: each.value.value for each in declared}
        ranked = sorted(document.threads, key=lambda x: -x.priority.value if x.priority else 0)
        self.instances = [
            Instance(self, thread, rank, ends)
            for rank, thread in enumerate(ranked)
            for ends in self._ends(thread)
        ]
        self.pairs = sorted({x.owner for x in self.instances if len(x.owner) == PAIR})
        self.mentioned = {kind for _, _, _, kind in self.mentions()}

    def rows(self, class_name):
        everyone = class_name in ("", "everyone")
        return [row for row, x in enumerate(self.actors) if everyone or x.class_name == class_name]

    def _ends(self, thread):
        if thread.partner is None:
            return [()] if thread.for_world else [(row,) for row in self.rows(thread.class_name)]
        found = []
        for first in self.rows(thread.class_name):
            for second in self.rows(thread.partner.name):
                gap = math.dist(self.actors[first].position, self.actors[second].position)
                if first != second and gap < thread.within.value and (second, first) not in found:
                    found.append((first, second))
        return found

    def members(self, written):
        for each in written:
            if each.name in self.sets:
                inner = self.sets[each.name]
                yield from self.members(st.Event(x.name, x.owner or each.owner) for x in inner)
            else:
                yield each

    def spelled_out(self, thread, written, *, blocking=False):
        """(prefix, kind of event) for events as a thread writes them."""
        own = kind_of_thread(thread)
        for each in self.members(written):
            prefixes = [each.owner]
            if blocking and not each.owner and each.name in OFFERS:
                prefixes = {WORLD: ["everyone"], ACTOR: [""], PAIR: ["self", "other"]}[own]
            for prefix in prefixes:
                owner = {"": own, "world": WORLD, "cue": WORLD, "pair": PAIR}.get(prefix, ACTOR)
                yield prefix, (owner, each.name)

    def mentions(self):
        """(kind of thread, whether it blocks, prefix, kind of event) for every event in a sync."""
        for thread in self.document.threads:
            for sync in (x for x in st.lines_of(thread.body) if isinstance(x, st.Sync)):
                for blocking, written in ((False, sync.requests + sync.waits), (True, sync.blocks)):
                    for prefix, kind in self.spelled_out(thread, written, blocking=blocking):
                        yield kind_of_thread(thread), blocking, prefix, kind

    def offers(self, cues):
        """One tick's offers, in groups. Send back those of each group that stayed blocked.

        An event that no thread mentions is left out, and counts as having fired. So is a marker
        that no thread waits for or blocks. Markers on one frame go by name.
        """

        def offer(name, owners):
            events = [Event(name, owner) for owner in owners]
            lapsed = yield [x for x in events if x.kind in self.mentioned]
            return [x.owner for x in events if x not in lapsed]

        yield []
        for name in sorted(x for x in cues if x in self.document.cues()):
            yield from offer(name, [()])
        world, actors = [()], [(row,) for row in range(len(self.actors))]
        for name in OFFERS:
            world_had = yield from offer(name, world)
            had = yield from offer(name, actors)
            yield from offer(name, [x for x in self.pairs if x[:1] in had and x[1:] in had])
            if name == "tick":
                world, actors = world_had, had

    def next_to_start(self):
        """The best instance that has been started and has not yet run, now under way."""
        for each in self.instances:
            if each.is_starting:
                each.is_starting, each.life = False, each.live()
                return each
        return None


class Instance:
    """One thread for one owner. `life` yields its bids and is sent the event that ends each."""

    def __init__(self, play, thread, rank, ends):
        self.play, self.thread, self.rank, self.ends = play, thread, rank, ends
        self.owner = tuple(sorted(ends))
        self.is_starting, self.life = not thread.idle, None
        self.variables, self.last = {}, None

    def live(self):
        with suppress(_StopError):
            yield from self._block(self.thread.body)
        self.life = None

    def events(self, written, *, blocking=False):
        return [
            Event(name, owner)
            for prefix, (kind, name) in self.play.spelled_out(
                self.thread, written, blocking=blocking
            )
            for owner in self._owners(prefix, kind)
        ]

    def _owners(self, prefix, kind):
        if kind == WORLD:
            return [()]
        if kind == PAIR:
            return [pair for pair in self.play.pairs if set(self.owner) <= set(pair)]
        if prefix in ("", "self", "other"):
            return [(self.ends[prefix == "other"],)]
        return [(row,) for row in self.play.rows(prefix)]

    def _block(self, block):
        for line in block:
            match line:
                case st.Sync(requests, waits, blocks):
                    shut = self.events(blocks, blocking=True)
                    self.last = yield Bid(self.events(requests), self.events(waits), shut)
                case st.Branch(arms):
                    open_arms = (x for x in arms if not x.condition or self._value(x.condition))
                    yield from self._block(next((x.body for x in open_arms), ()))
                case st.Loop():
                    yield from self._loop(line)
                case _:
                    self._command(line)

    def _loop(self, loop):
        for _ in range(int(self._value(loop.count))) if loop.count else count():
            if loop.condition and not self._value(loop.condition):
                return
            try:
                yield from self._block(loop.body)
            except _BreakError:
                return

    def _command(self, line):
        match line:
            case st.Let(name, value):
                self.variables[name] = self._value(value)
            case st.Assign(path, value):
                prefix, _, name = path.rpartition(".")
                self._holder(prefix, name)[name] = self._value(value)
            case st.Break():
                raise _BreakError
            case st.Stop(name) if name in ("", self.thread.name):
                raise _StopError
            case st.Stop(name):
                for each in self._called(name):
                    if each.life:
                        each.life.close()
                    each.is_starting, each.life = False, None
            case st.Start(name):
                for each in self._called(name):
                    each.is_starting = not each.life
            case _:
                raise NotImplementedError(line)

    def _called(self, name):
        named = (each for each in self.play.instances if each.thread.name == name)
        return [each for each in named if not self.ends or each.ends == self.ends[:1]]

    def _holder(self, prefix, name):
        if not prefix and name in self.variables:
            return self.variables
        if prefix == "world" or not self.ends:
            return self.play.world
        return self.play.actors[self.ends[prefix == "other"]].attributes

    def _value(self, expression):
        match expression:
            case tree.Number(value):
                return value
            case tree.Name(name):
                return self._holder("", name)[name]
            case tree.Member(tree.Name(prefix), name):
                return self._holder(prefix, name)[name]
            case tree.Unary("not", operand):
                return not self._value(operand)
            case tree.Binary(sign, left, right):
                return _OPERATORS[sign](self._value(left), self._value(right))
            case tree.Call("happened", (tree.Name(name),)):
                return self._happened(st.Event(name))
            case tree.Call("happened", (tree.Member(tree.Name(prefix), name),)):
                return self._happened(st.Event(name, prefix))
        raise NotImplementedError(expression)

    def _happened(self, written):
        return any(
            self.last in self.events([each]) if each.owner else self.last.name == each.name
            for each in self.play.members([written])
        )
