"""The nodes of the Relations editor."""

from dataclasses import replace

from ...model import relations as model
from ...model import statements as st
from ...model.document import Pattern, Sequence
from ...model.machines import Hook
from ...vocabulary import parameters as p
from ...vocabulary.channels import CHANNELS
from . import specs as s
from .spec_machines import HOOKS, hook
from .spec_threads import BLOCK, REQUEST, WAIT
from .spec_values import arguments
from .specs import Color, Field, Holds, Role, Spec

RELATIONS, CONDITIONS, CONTROLS, PATTERNS = "Relation", "Condition", "Control", "Pattern"
_RELATION: Color = (0.3, 0.17, 0.26)
_FEED: Color = (0.12, 0.24, 0.24)
_TAKEN = (model.Sense, model.When, model.Strength, model.Switch)
_SHARED = (
    s.maybe_named("aspect", "Aspect", "What it competes for, where that is arbitrated", "aspects"),
    s.flag("suspended", "Starts Suspended", "It waits to be armed or activated"),
    s.flag("strongest", "Strongest Only", "It responds only to the source with the highest level"),
    s.chain("Response", "What runs on every active tick, for each source"),
    s.chain("Controls", "What it does to others as it becomes active", "controls", (st.Change,)),
    s.parts("moments", "Otherwise, Finally, On Entry and On Exit", Hook),
    s.value("responder", "Responders", p.group("Who reacts; without one, all these actors")),
    Field(
        "body",
        Holds.FEEDS,
        "Conditions",
        "Senses, conditions and parameters",
        takes=_TAKEN,
        socket="conditions",
    ),
    s.option("duration", "For", p.seconds("Its effective duration")),
    s.option(
        "at_least", "At Least", p.seconds("It stays active this long, on what it last sensed")
    ),
    s.option("again_after", "Again After", p.seconds("The rest before it can trigger again")),
    s.option("priority", "Priority", p.number("The highest wins its aspect", 0)),
    s.option("strength", "Priority By", p.number("The source's strength, which its level scales")),
    s.option("threshold", "Above", p.number("What strength times level must exceed", 0)),
    s.GUARD,
)
_CHANGES = {
    st.SUSPEND: ("Stop relations, machines or threads for now", BLOCK),
    st.ARM: ("Make relations potential, or let machines and threads resume", WAIT),
    st.ACTIVATE: ("Make relations active, whatever they sense", REQUEST),
}


def _feed(key: str, label: str, doc: str, kind: type, /, *fields: Field, **fixed: str) -> Spec:
    return Spec(key, label, doc, CONDITIONS, Role.FEED, kind, fields, fixed, color=_FEED)


# fmt: off
SPECS = (
    Spec(
        "relation", "Relation", "How responders react to a source",
        RELATIONS, Role.ITEM, model.Relation,
        (
            s.title(),
            s.value("source", "Source", p.group("What they react to; without one, themselves")),
            *_SHARED,
        ),
        color=_RELATION,
        caption=lambda node: node.title,
        icon="LINKED",
        width=190,
    ),
    Spec(
        "cue_relation", "Cue Relation", "How responders react to a timeline marker",
        RELATIONS, Role.ITEM, model.Relation,
        (
            s.title(),
            s.named("cue", "Cue", "The marker's name", "cues", Holds.TEXT),
            s.maybe_named(
                "until_cue", "Until", "The marker that ends the event", "cues", Holds.TEXT
            ),
            *_SHARED,
        ),
        color=_RELATION,
        caption=lambda node: node.title,
        icon="MARKER_HLT",
        width=190,
    ),
    Spec(
        "arbitrate", "Arbitrate", "Of the active relations with an aspect, only one responds",
        RELATIONS, Role.ITEM, model.Arbitrate,
        (s.named("aspects", "", "Aspects, with commas", "aspects", Holds.PATHS), s.CLASS, s.GUARD),
        color=s.DECLARED,
    ),
    *(
        replace(
            _feed(
                f"sense_{name}",
                name.title(),
                channel.doc.rstrip("."),
                model.Sense,
                *arguments(channel.parameters),
            ),
            word=name,
        )
        for name, channel in CHANNELS.items()
    ),
    _feed(
        "when", "When", "A condition that a source must meet", model.When,
        s.needed("condition", "Condition", s.condition("It can read the source and the channels")),
    ),
    _feed(
        "strength", "Strength", "A value of the relation, which others can set", model.Strength,
        s.title(), s.needed("value", "Value", p.amount("Its value", 1)),
        kind=model.VALUE,
    ),
    _feed(
        "temporal", "Temporal Strength", "A value that changes over the relation's duration",
        model.Strength, s.title(), s.needed("value", "From", p.amount("At the start", 1)),
        s.needed("other", "To", p.amount("At the end", 0)),
        kind=model.TEMPORAL,
    ),
    _feed(
        "stochastic", "Stochastic Strength", "A value that is drawn by chance", model.Strength,
        s.title(), s.flag("once", "Once", "For each activation, and not each tick", extra=False),
        s.needed("value", "From", p.amount("The least", 0)),
        s.needed("other", "To", p.amount("The most", 1)),
        kind=model.STOCHASTIC,
    ),
    _feed(
        "switch", "Relation Switch", "A truth that others can set", model.Switch, s.title(),
        s.needed("value", "Value", p.truth("What it starts as", default=False)),
    ),
    hook(model.OTHERWISE, "Otherwise", "On every tick while a relation is potential", HOOKS),
    hook(model.FINALLY, "Finally", "After the response, once for each responder", HOOKS),
    hook(model.FINALLY_FOR_WORLD, "Finally for World", "After that, once for all", HOOKS),
    *(
        Spec(
            kind, kind.title(), doc, CONTROLS, Role.LINE, st.Change,
            (
                s.named("targets", "", "What to change, with commas", "runners", Holds.PATHS),
                s.flag("held", "While Active", "Only for as long as its holder is", extra=False),
            ),
            {"kind": kind},
            color=color,
        )
        for kind, (doc, color) in _CHANGES.items()
    ),
    Spec(
        "pattern", "Pattern", "A named wiring of relations", PATTERNS, Role.ITEM, Pattern,
        (
            *(s.title(), s.OWNER, s.IDLE, s.chain("At Once", "What runs as it begins")),
            s.parts("moments", "At Time and On Relation nodes", st.At, st.Upon),
            s.value("lasting", "Lasting", p.seconds("Its natural length")),
            s.GUARD,
        ),
        color=s.HEAD,
        icon="NLA",
    ),
    Spec(
        "at", "At Time", "A time pattern", PATTERNS, Role.PART, st.At,
        (
            s.chain("Do", "What runs then"),
            s.needed("time", "Time", p.seconds("Since the pattern began", 1)),
        ),
        color=s.HEAD,
    ),
    Spec(
        "upon", "On Relation", "A relation pattern", PATTERNS, Role.PART, st.Upon,
        (
            s.named("relation", "", "The relation", "relations"),
            s.chain("Do", "What runs as it becomes active"),
        ),
        color=s.HEAD,
    ),
    Spec(
        "sequence", "Sequence", "Patterns in order", PATTERNS, Role.ITEM, Sequence,
        (s.title(), s.OWNER, s.IDLE, s.chain("Steps", "What it plays, in order"), s.GUARD),
        color=s.HEAD,
        icon="SEQ_SEQUENCER",
    ),
    Spec(
        "play", "Play", "Go through a pattern or a sequence", PATTERNS, Role.LINE, st.Play,
        (
            s.named("name", "", "What to play", "patterns"),
            s.flag("forever", "For Ever", "Without end"),
            s.value("duration", "For", p.seconds("Stretch or compress it to this time")),
            s.option("stretch", "Stretch", p.number("A factor on its times", 1, low=0)),
        ),
        color=WAIT,
    ),
)
# fmt: on
