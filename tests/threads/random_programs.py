"""Seeded random texts of b-threads for still actors, their pairs and the world.

Every one comes to rest within a tick: a loop without an end waits for the tick, unless it neither
requests nor starts anything; and threads start one another in one direction only.

The order in which pairs run is no promise, so they do not race: they add to `met` and never read
it, read `mood` and never set it, never stop threads, and start one only straight after a pair's
event, which no two pairs of an actor have at once.
"""

from random import Random

TICKS, FPS = 6, 10
ACTORS, PAIRS, WORLDS = ["a", "b", "c", "d"], ["p", "q", "a"], ["u", "v", "b"]
CUES = ["go", "u"]
CLASSES = ["A", "B"]
SETS = {"Own": ["a", "b"], "Mixed": ["c", "world.u"], "Nested": ["Own", "d"]}


def program(seed):
    return "\n".join(_Author(Random(seed)).lines()) + "\n"


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Author:
    def __init__(self, chance):
        self.chance, self.pick = chance, chance.choice
        # Hearing an event from afar makes it shared, so most programs keep some of them private.
        self.public = chance.sample(ACTORS, chance.randint(1, 3))
        self.public_pairs = chance.sample(PAIRS, chance.randint(0, 2))
        self.shares_ticks = self.odds(0.2)
        counts = {"actor": (2, 4), "pair": (0, 3), "world": (0, 2)}
        kinds = [kind for kind, span in counts.items() for _ in range(chance.randint(*span))]
        self.kinds = {f"T{number}": kind for number, kind in enumerate(kinds)}
        self.start_order = chance.sample(list(self.kinds), len(kinds))
        self.started, self.name, self.kind, self.counters = set(), "", "", 0

    def odds(self, share):
        return self.chance.random() < share

    def lines(self):
        yield from ["world:", "    level = 0"]
        place = 0
        for name in CLASSES:
            yield from [f"actor {name}:", "    mood = floor(random(0, 3))", "    met = 0"]
            for _ in range(self.chance.randint(1, 3)):
                place += self.pick([1, 1, 2])
                yield f"populate 1 {name} at ({place % 5}, {place // 5}, 0), named {name}{place}"
        yield from (f"events {name} = {', '.join(members)}" for name, members in SETS.items())
        bodies = {name: self.body(name) for name in self.kinds}
        for name in self.chance.sample(list(bodies), len(bodies)):
            yield from [self.header(name), *_indented(bodies[name])]
        yield "set:"
        for tick in sorted(self.chance.choices(range(TICKS), k=3)):
            yield f'    cue("{self.pick(CUES)}", {tick / FPS} s)'

    def header(self, name):
        kind, (first, second) = self.kinds[name], self.chance.choices(CLASSES, k=2)
        owner = {
            "actor": self.pick([f" for {first}", ""]),
            "pair": f" for {first} and {second} within {self.pick([1.5, 2.5, 9])} m",
            "world": " for world",
        }[kind]
        priority = f", priority {self.chance.randint(0, 2)}" * self.odds(0.5)
        idle = ", idle" * (name in self.started and self.odds(0.6))
        return f"thread {name}{owner}{priority}{idle}:"

    def body(self, name):
        self.name, self.kind = name, self.kinds[name]
        opening = ["let k = 0", *(self.block(1) if self.odds(0.4) else [])]
        if self.odds(0.15):
            return opening + self.block(2)
        if self.odds(0.25):
            loop = self.sync(passive=True) + self.block(1, passive=True, in_loop=True)
        else:
            offer = self.pick(["tick"] * 6 + ["check", "step"])
            parts = [[f"wait for {offer}{self.blocks(0.3)}"], self.block(2, in_loop=True)]
            loop = [line for part in self.chance.sample(parts, 2) for line in part]
        return [*opening, "loop:", *_indented(loop)]

    def block(self, depth, **context):
        length = self.chance.randint(1, 3)
        return [line for _ in range(length) for line in self.statement(depth, **context)]

    def statement(self, depth, *, passive=False, in_loop=False):
        def inner(**changes):
            context = {"passive": passive, "in_loop": in_loop, **changes}
            return _indented(self.block(depth - 1, **context))

        match self.pick(["sync"] * 6 + ["set", "control"] * 2 + ["if", "if", "loop"] * (depth > 0)):
            case "sync":
                return self.sync(passive=passive)
            case "set":
                return [self.assignment()]
            case "control":
                return self.control(passive=passive, in_loop=in_loop)
            case "if":
                lines = [f"if {self.condition()}:", *inner()]
                lines += [f"elif {self.condition()}:", *inner()] if self.odds(0.2) else []
                return lines + (["else:", *inner()] if self.odds(0.5) else [])
        if self.odds(0.5):
            return [f"repeat {self.pick([2, 3, 'k % 3'])} times:", *inner(in_loop=True)]
        self.counters += 1
        name = f"i{self.counters}"
        return [f"let {name} = 0", f"while {name} < 2:", f"    {name} += 1", *inner(in_loop=True)]

    def assignment(self):
        own = {"actor": ["mood"], "pair": ["met", "other.met"], "world": ["level"]}[self.kind]
        return f"{self.pick(['k', *own])} += 1"

    def condition(self):
        own = {"actor": ["mood", "mood", "met"], "pair": ["mood", "other.mood"], "world": []}
        value = self.pick(["k", "world.level", *own[self.kind]])
        test = self.pick([f"{value} % 2 == 0", f"{value} % 3 < 1", f"not {value} < 2"])
        return f"{test} {self.pick(['and', 'or'])} {self.condition()}" if self.odds(0.15) else test

    def control(self, *, passive, in_loop):
        allowed = ("actor", "world") if self.kind == "world" else ("actor",)
        others = [name for name, kind in self.kinds.items() if kind in allowed]
        later = [x for x in self.start_order[self.start_order.index(self.name) :] if x in others]
        if later and not passive and self.odds(0.6):
            self.started.add(name := self.pick(later))
            return ["request p"] * (self.kind == "pair") + [f"start {name}"]
        ends = ["stop", *["break"] * (2 * in_loop)]
        ends += [f"stop {name}" for name in others if self.kind != "pair"]
        return [f"if {self.condition()}:", f"    {self.pick(ends)}"]

    def sync(self, *, passive):
        requests = [] if passive or self.odds(0.2) else self.some(self.requested)
        waits = self.some(self.awaited) if not requests or self.odds(0.3) else []
        # A way out, since a thread that is stuck exercises nothing more.
        waits += ["tick"] * self.odds(0.15 if requests else 0.5)
        clauses = {"request": requests, "wait for": waits}
        line = ", ".join(
            f"{word} {', '.join(events)}" for word, events in clauses.items() if events
        )
        lines = [line + self.blocks(0.35)]
        if len(requests + waits) > 1 and self.odds(0.4):
            event = self.pick(requests + waits).replace("cue ", "world.")
            reaction = self.assignment() if passive else f"request {self.requested()}"
            lines += [f"if happened({event}):", f"    {reaction}"]
        return lines

    def some(self, event):
        return [event() for _ in range(self.pick([1, 1, 2, 2, 3]))]

    def blocks(self, share):
        return f", block {', '.join(self.some(self.blocked))}" if self.odds(share) else ""

    def requested(self):
        world, end = f"world.{self.pick(WORLDS)}", self.pick(["self", "other"])
        if self.kind == "actor":
            return self.pick([*ACTORS, *ACTORS, f"self.{self.pick(ACTORS)}", *SETS, world, world])
        if self.kind == "pair":
            public = f"{end}.{self.pick(self.public)}"
            return self.pick([*PAIRS, *PAIRS, f"pair.{self.pick(PAIRS)}", public, public, world])
        return self.pick([*WORLDS, world])

    def awaited(self):
        if self.odds(0.5):
            return self.requested()
        group = self.pick([*CLASSES, "everyone"])
        options = [f"cue {self.pick(CUES)}", f"{group}.{self.pick(self.public)}"]
        options += [f"pair.{x}" for x in (self.public_pairs if self.kind == "world" else PAIRS)]
        if self.shares_ticks:
            options += [f"{group}.tick", "world.tick", *["other.tick"] * (self.kind == "pair")]
        return self.pick(options)

    def blocked(self):
        if self.odds(0.12):
            options = ["tick", "tick", "world.tick", "check", "step"]
            options += ["other.tick", "pair.tick"] * (self.kind == "pair")
            options += ["A.tick"] * (self.shares_ticks or self.kind != "actor")
            return self.pick(options)
        if self.odds(0.5):
            return self.requested()
        group = self.pick([*CLASSES, "everyone"])
        name = self.pick(self.public if self.kind == "actor" else [*ACTORS, "Own"])
        options = [f"cue {self.pick(CUES)}", f"pair.{self.pick(PAIRS)}", *[f"{group}.{name}"] * 2]
        return self.pick(options + [f"self.{name}", f"other.{name}"] * (self.kind == "pair"))
