"""Each construct of threads, scripts and relations is the same document in Python as in a text."""

from dataclasses import fields
from textwrap import indent
from typing import get_args

import pytest

import behavior_addon as behavior
from behavior_addon import Builder, assign, call, let, machines, name, quantity, when, words
from behavior_addon import relations as rel
from behavior_addon import statements as do
from behavior_addon.model import document as model
from behavior_addon.model import relations as related
from behavior_addon.model import statements as st
from runs import document, order

BIRD, SPEED, SECONDS = name("Bird"), name("speed"), quantity(2, "s")
WANDER = words.wander()

STATEMENTS = {
    "request hot": do.sync(request="hot"),
    "request shuffled hot, world.go": do.sync(request=["hot", "world.go"], shuffled=True),
    "wait for Bird.sunk, pair.hit, cue go": do.sync(wait=["Bird.sunk", "pair.hit", "cue go"]),
    'wait for cue "all clear", cue "v1.2"': do.sync(wait='cue "all clear", cue "v1.2"'),
    "wait for hot, block cold": do.sync(wait="hot", block="cold"),
    "wait 2 s": do.sync(duration=SECONDS),
    "wait 0": do.sync(duration=0),
    "wait until speed < 1": do.sync(until=SPEED < 1),
    "wait for hot, wait 2 s, until tired > 1": do.sync(
        wait="hot", duration=SECONDS, until=name("tired") > 1
    ),
    "block step until cue go": do.sync(block="step", wait="cue go"),
    "block step for ever": do.sync(block="step", forever=True),
    "do for 2 s:\n  wander()": do.sync(duration=SECONDS, do=[WANDER]),
    "loop:\n  wander()\n  break": do.loop(WANDER, do.break_()),
    "while speed > 0:\n  wander()": do.loop(WANDER, while_=SPEED > 0),
    "repeat 3 times:\n  wander()": do.loop(WANDER, times=3),
    "together:\n  wander()\n  eliminate": do.together(WANDER, do.eliminate()),
    "if happened(hot):\n  stop": when(call("happened", name("hot")), do.stop()),
    "let n = times(Bird.sunk)": let("n", call("times", BIRD["sunk"])),
    "next.position.z *= 2": assign("next.position.z", name("next")["position"]["z"] * 2),
    "start Fleeing": do.start("Fleeing"),
    "stop Fleeing": do.stop("Fleeing"),
    "suspend A, B while active": rel.suspend("A", "B", while_active=True),
    "arm A": rel.arm("A"),
    "activate A": rel.activate("A"),
    "play P for 2 s": rel.play("P", SECONDS),
    "play P, stretch 2": rel.play("P", stretch=2),
    "play P for ever": rel.play("P", forever=True),
    "jump to Rest": do.jump("Rest"),
    "raise world.go": do.raise_("world.go"),
    'send "hi" to Bird': do.send("hi", BIRD),
    'send "hi" to Bird within 5 with speed, nerve = 2': do.send(
        "hi", BIRD, within=5, values={"speed": SPEED, "nerve": 2}
    ),
    "create Bird": do.create(BIRD),
    "create 2 Bird like shell at (0, 0, 1) with speed": do.create(
        BIRD, 2, like=name("shell"), at=(0, 0, 1), values={"speed": SPEED}
    ),
}
HANDLERS = {
    "on proximity of Bird within 3:": do.on("proximity", group=BIRD, within=3),
    "on collision with any, priority 2:\n  wander()": do.on("collision", WANDER, priority=2),
    "on presence of Bird:": do.on("presence", group=BIRD),
    'on message "hi" from Bird:': do.on("message", text="hi", group=BIRD),
    "on message:": do.on("message"),
}
IN_RELATIONS = {
    "sense sight(5, angle=90)": rel.sense("sight", 5, angle=90),
    "when speed > 0": rel.when(SPEED > 0),
    "strength a = 2": rel.strength("a", 2),
    "strength a = 2 -> -1": rel.temporal("a", 2, -1),
    "strength a = -2 <-> 2, once": rel.stochastic("a", -2, 2, once=True),
    "switch left = true": rel.switch("left", True),
    "on exit:\n  wander()": machines.on("exit", WANDER),
    "otherwise:\n  wander()": rel.otherwise(WANDER),
    "finally:\n  wander()": rel.finally_(WANDER),
    "finally for world:": rel.finally_(world=True),
}
ITEMS = {
    "relation R from kin to Bird, strongest, suspended, muted:\n  wander()": lambda build: (
        build.relation(
            "R",
            WANDER,
            source=name("kin"),
            responder=BIRD,
            strongest=True,
            suspended=True,
            muted=True,
        )
    ),
    'relation R from cue go until cue "all clear", while true:': lambda build: build.relation(
        "R", cue="go", until_cue="all clear", while_=True
    ),
    "relation R, for 3, at least 2, again after 1:": lambda build: build.relation(
        "R", duration=3, at_least=2, again_after=1
    ),
    "relation R, aspect head, priority 1, priority by 2 above 3:": lambda build: build.relation(
        "R", aspect="head", priority=1, strength=2, threshold=3
    ),
    "arbitrate motion and head for Bird, while true": lambda build: build.arbitrate(
        "motion", "head", actor=BIRD, while_=True
    ),
    "pattern P for Bird, lasting 2, while true, idle, muted:": lambda build: build.pattern(
        "P", actor=BIRD, lasting=2, while_=True, idle=True, muted=True
    ),
    "pattern P for world:\n  at 1:\n    arm A\n  on B:\n    arm A": lambda build: build.pattern(
        "P", rel.at(1, rel.arm("A")), rel.on("B", rel.arm("A")), world=True
    ),
    "sequence S for Bird, while true, idle, muted:\n  play P": lambda build: build.sequence(
        "S", rel.play("P"), actor=BIRD, while_=True, idle=True, muted=True
    ),
    "world:\n  score = 0": lambda build: build.world(score=0),
    "events Water = hot, world.cold": lambda build: build.events("Water", "hot", "world.cold"),
    "thread T:\n  wander()": lambda build: build.thread("T", WANDER),
    "thread T for world:": lambda build: build.thread("T", world=True),
    "thread T for self and kin:": lambda build: build.thread("T", partner=name("kin")),
    "thread T for Bird and Bird within 3:": lambda build: build.thread(
        "T", actor=BIRD, partner=BIRD, within=3
    ),
    "thread T for Bird, priority -1, every 2 s, while speed > 0:": lambda build: build.thread(
        "T", actor=BIRD, priority=-1, every=SECONDS, while_=SPEED > 0
    ),
    "thread T, idle:": lambda build: build.thread("T", idle=True),
    "thread T, muted:": lambda build: build.thread("T", muted=True),
    "script S for Bird, priority 2, muted:\n  wander()": lambda build: build.script(
        "S", WANDER, actor=BIRD, priority=2, muted=True
    ),
    "script S:\n  constraints:\n    wander()\n  on message:": lambda build: build.script(
        "S", constraints=[WANDER], handlers=[do.on("message")]
    ),
}


def built(add):
    add(build := Builder())
    return build.document()


@pytest.mark.parametrize("text", STATEMENTS)
def test_a_statement_is_the_same_as_its_text(text):
    expected = document(f"thread T:\n{indent(text, '  ')}")
    assert built(lambda build: build.thread("T", STATEMENTS[text])) == expected


@pytest.mark.parametrize("text", HANDLERS)
def test_a_handler_is_the_same_as_its_text(text):
    expected = document(f"script S:\n{indent(text, '  ')}")
    assert built(lambda build: build.script("S", handlers=[HANDLERS[text]])) == expected


@pytest.mark.parametrize("text", IN_RELATIONS)
def test_a_relations_line_is_the_same_as_its_text(text):
    expected = document(f"relation R:\n{indent(text, '  ')}")
    assert built(lambda build: build.relation("R", IN_RELATIONS[text])) == expected


@pytest.mark.parametrize("text", ITEMS)
def test_an_item_is_the_same_as_its_text(text):
    assert built(ITEMS[text]) == document(text)


def test_these_cases_set_every_field_of_every_construct():
    lines = [*st.lines_of((*STATEMENTS.values(), *HANDLERS.values(), *IN_RELATIONS.values()))]
    lines += [line for add in ITEMS.values() for line in built(add).lines()]
    used = {(type(x), field.name) for x in lines for field in fields(x) if getattr(x, field.name)}
    kinds = {*get_args(st.Statement), st.Handler, st.Constraints} - {st.Branch}
    kinds |= {model.Thread, model.Script, model.EventSet, model.WorldAttributes}
    kinds |= {related.Relation, related.Sense, related.When, related.Strength, related.Switch}
    kinds |= {related.Arbitrate}
    assert {(kind, field.name) for kind in kinds for field in fields(kind)} - used == set()


def test_the_water_tap_runs_from_python():
    build = Builder()
    build.populate(1, build.actor("Tap"))
    for event in ("hot", "cold"):
        build.thread(event.title(), do.loop(do.sync(request=event), times=2))
    turns = do.sync(wait="hot", block="cold"), do.sync(wait="cold", block="hot")
    build.thread("Interleave", do.loop(*turns))
    assert order(behavior.simulate(build.document(), frames=(1, 2))) == "hot cold hot cold"


@pytest.mark.parametrize(
    ("mistake", "mend"),
    [
        (lambda: do.sync(block="step"), "or forever=True"),
        (lambda: do.sync(request="hot", forever=True), "either an end"),
        (lambda: do.sync(wait=""), "Give events on one line"),
        (lambda: do.sync(wait="cue all clear"), 'cue "all clear"'),
        (lambda: do.loop(while_=True, times=2), "only one of"),
        (lambda: do.loop(SPEED), "does nothing"),
        (lambda: do.create("Bird"), r"what actor\(\) returned"),
        (lambda: do.on("touch"), "one of proximity"),
        (lambda: do.on("proximity"), "takes within"),
        (lambda: do.on("collision", text="hi"), "Only a message"),
        (lambda: rel.play("P", 2, stretch=2), "only one of"),
        (lambda: Builder().relation("R", source=BIRD, cue="go"), "a source or a cue"),
        (lambda: Builder().relation("R", threshold=1), "Give that too"),
        (lambda: Builder().events("Water"), "empty"),
        (lambda: Builder().thread("T", world=True, actor=BIRD), "has no actor"),
        (lambda: Builder().thread("T", within=2), "Give a partner"),
        (lambda: Builder().script("S", do.on("message")), "list of handlers"),
        (lambda: Builder().script("S", handlers=[WANDER]), r"what on\(\) returned"),
    ],
)
def test_a_mistake_is_refused_with_its_mend(mistake, mend):
    with pytest.raises(behavior.BehaviorError, match=mend):
        mistake()
