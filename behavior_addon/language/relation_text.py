"""Write single lines of relations and patterns."""

from ..model import relations as model
from ..model import statements as st
from ..model.machines import Hook
from .expression_text import expression_text
from .line_text import apart_from, clauses_text, events_text, flags_text, for_text

_ARROWS = {model.TEMPORAL: "->", model.STOCHASTIC: "<->"}


def relation_text(line: st.Element) -> str | None:
    """None for a line that is not peculiar to relations."""
    match line:
        case model.Relation():
            return _header(line)
        case model.Sense(call):
            return f"sense {expression_text(call)}"
        case model.When(condition):
            return f"when {expression_text(condition)}"
        case model.Strength(name, value, kind, other):
            text = f"strength {name} = {expression_text(value)}"
            text += f" {_ARROWS[kind]} {expression_text(other)}" if other else ""
            return text + flags_text(line, "once")
        case model.Switch(name, value):
            return f"switch {name} = {expression_text(value)}"
        case Hook(model.OTHERWISE | model.FINALLY | model.FINALLY_FOR_WORLD as moment):
            return f"{moment}:"
        case model.Arbitrate(aspects, class_name, guard):
            text = f"arbitrate {' and '.join(aspects)}{for_text(class_name)}"
            return text + clauses_text(**{"while": guard})
        case st.At(time):
            return f"at {expression_text(time)}:"
        case st.Upon(relation):
            return f"on {relation}:"
    return None


def _header(item: model.Relation) -> str:
    text = f"relation {item.name}"
    for word, cue in (("from", item.cue), ("until", item.until_cue)):
        text += f" {word} {events_text((st.Event(cue, st.CUE),))}" if cue else ""
    text += f" from {apart_from([st.CUE], item.source)}" if item.source else ""
    text += f" to {expression_text(item.responder)}" if item.responder else ""
    times = {"for": item.duration, "at least": item.at_least, "again after": item.again_after}
    text += clauses_text(**times) + (f", aspect {item.aspect}" if item.aspect else "")
    text += f", priority {apart_from(['by'], item.priority)}" if item.priority else ""
    text += clauses_text(**{"priority by": item.strength})
    text += f" above {expression_text(item.threshold)}" if item.threshold else ""
    text += clauses_text(**{"while": item.guard})
    return f"{text}{flags_text(item, 'strongest', 'suspended', 'muted')}:"
