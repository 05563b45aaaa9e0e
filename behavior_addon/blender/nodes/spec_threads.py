"""The nodes of the B-Threads editor."""

from dataclasses import replace

from ...model import document as model
from ...model import statements as st
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind, Parameter
from . import specs as s
from .specs import Color, Field, Holds, Role, Spec

THREADS, SYNCS, LOOPS, SCRIPTS = "Thread", "Sync", "Loop", "Script"
REQUEST: Color = (0.1, 0.3, 0.14)
WAIT: Color = (0.1, 0.21, 0.4)
BLOCK: Color = (0.4, 0.11, 0.1)
_LOOP: Color = (0.24, 0.19, 0.27)
_PRIORITY = s.option("priority", "Priority", p.number("Higher goes first", 0))
_STEPS, _AGAIN = (
    s.chain("Steps", "What it does, in order"),
    s.chain("Each Time", "What is repeated"),
)
_THREAD_OPTIONS = (
    _PRIORITY,
    s.option("every", "Every", p.seconds("A clock of its own: waiting for a tick takes this long")),
    s.GUARD,
)


def _events(name: str, label: str, doc: str, icon: str) -> Field:
    return Field(name, Holds.EVENTS, label, doc, extra=True, offers="events", icon=icon)


_SYNC = (
    _events("requests", "Request", "Events that it asks for, with commas", "COLLECTION_COLOR_04"),
    _events("waits", "Wait For", "Events that end this, with commas", "COLLECTION_COLOR_05"),
    _events(
        "blocks", "Block", "Events and actions that it forbids meanwhile", "COLLECTION_COLOR_01"
    ),
    s.flag("shuffled", "Shuffled", "Draw the order of the requests"),
    s.flag("forever", "For Ever", "Nothing is meant to end this"),
    replace(s.chain("Meanwhile", "What runs on every tick until this ends"), extra=True),
    s.option("duration", "For", p.seconds("It ends after this time")),
    s.option("until", "Until", s.condition("It ends once this holds")),
)


def _sync(key: str, doc: str, color: Color, main: str, *shown: str) -> Spec:
    """All syncs can do the same. They differ in what they are for, and so in what they show."""
    fields = tuple(
        replace(x, extra=x.name not in (main, *shown), required=x.name == main != "body")
        for x in _SYNC
    )
    label = s.label_of(key)
    return Spec(key, label, doc, SYNCS, Role.LINE, st.Sync, fields, color=color, width=190)


def _handler(trigger: str, doc: str, *fields: Field) -> Spec:
    group = s.value("group", "Of", p.group("Whom it is about; without one, any actor"))
    return Spec(
        f"on_{trigger}",
        f"On {trigger.title()}",
        doc,
        SCRIPTS,
        Role.PART,
        st.Handler,
        (s.chain("Do", "What runs, all at once"), group, *fields, _PRIORITY),
        {"trigger": trigger},
        color=WAIT,
    )


# fmt: off
SPECS = (
    Spec(
        "thread", "Thread", "One rule, told as a story in time", THREADS,
        Role.ITEM_OR_PART, model.Thread, (s.title(), s.OWNER, s.IDLE, _STEPS, *_THREAD_OPTIONS),
        color=s.HEAD,
        icon="SEQ_STRIP_DUPLICATE",
    ),
    Spec(
        "pair_thread", "Pair Thread", "A thread for each pair that comes near or touches",
        THREADS, Role.ITEM_OR_PART, model.Thread,
        (
            *(s.title(), s.CLASS, s.IDLE, _STEPS),
            s.needed("partner", "And", p.group("The pair's other end")),
            s.value("within", "Within", p.metres("The range; without one, it waits for contact")),
            *_THREAD_OPTIONS,
        ),
        color=s.HEAD,
        icon="LINKED",
    ),
    _sync("request", "Ask for an event, and go on once it has fired", REQUEST, "requests"),
    _sync("block", "Forbid events or actions meanwhile", BLOCK, "blocks", "waits", "duration"),
    _sync("do", "Run actions on every tick for a while", WAIT, "body", "duration", "until"),
    _sync("wait_for", "Stand until an event or a cue fires", WAIT, "waits"),
    _sync("wait_until", "Stand until a condition holds", WAIT, "until"),
    _sync("wait", "Stand for a time", WAIT, "", "duration"),
    Spec(
        "loop",
        "Loop",
        "Repeat without end",
        LOOPS,
        Role.LINE,
        st.Loop,
        (_AGAIN,),
        color=_LOOP,
        width=110,
    ),
    Spec(
        "while", "While", "Repeat while a condition holds", LOOPS, Role.LINE, st.Loop,
        (_AGAIN, s.needed("condition", "Condition", s.condition("Tested before each time"))),
        color=_LOOP,
    ),
    Spec(
        "repeat", "Repeat", "Repeat a number of times", LOOPS, Role.LINE, st.Loop,
        (_AGAIN, s.needed("count", "Times", p.number("How often", 3, low=0))),
        color=_LOOP,
    ),
    Spec("break", "Break", "Leave the innermost loop", LOOPS, Role.LINE, st.Break, width=110),
    Spec(
        "together", "Together", "Run motions at once, until their primitives end",
        LOOPS, Role.LINE, st.Together, (s.chain("At Once", "What runs on every tick"),),
        color=_LOOP,
        width=120,
    ),
    Spec(
        "script", "Script", "Commands that an actor carries out one by one",
        SCRIPTS, Role.ITEM, model.Script,
        (
            *(s.title(), s.CLASS, s.chain("Commands", "One a tick, in order")),
            s.parts("constraints", "Constraints nodes", st.Constraints, name="constraints"),
            s.parts("handlers", "On Proximity and the like", st.Handler, name="handlers"),
            _PRIORITY,
        ),
        color=s.HEAD,
        icon="TEXT",
    ),
    Spec(
        "constraints", "Constraints", "What steers the actor for as long as it is in a script",
        SCRIPTS, Role.PART, st.Constraints, (s.chain("Do", "What runs on every tick"),),
        color=s.HEAD,
        width=130,
    ),
    _handler(
        "proximity",
        "Each time one comes near",
        s.needed("within", "Within", p.metres("How near", 2)),
    ),
    _handler("collision", "Each time their shapes come to touch"),
    _handler("presence", "For each new actor"),
    _handler(
        "message",
        "For each message",
        s.value("text", "Text", Parameter(Kind.TEXT, "What it says; without one, anything")),
    ),
    Spec(
        "jump", "Jump To", "Leave this script for another", SCRIPTS, Role.LINE, st.Jump,
        (s.named("script", "", "The script", "scripts"),),
    ),
)
# fmt: on
