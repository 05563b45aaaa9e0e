"""Write single lines of threads and scripts."""

import re
from collections.abc import Container
from dataclasses import replace

from ..model import document as model
from ..model import expressions as tree
from ..model import statements as st
from ..model.expressions import Expression
from ..model.units import UNITS
from .expression_text import expression_text, quoted
from .statements import AFTER_CLASS, NO_CALL, PREPOSITIONS
from .syncs import NO_EVENT, NO_TIME

_LIKE_EVENTS = re.compile(r'(\w+(\.\w+)?|"([^"\\]|\\.)*")( or |$)')


def clauses_text(**clauses: Expression | None) -> str:
    return "".join(f", {word} {expression_text(value)}" for word, value in clauses.items() if value)


def flags_text(line: st.Element, *names: str) -> str:
    return "".join(f", {name}" for name in names if getattr(line, name))


def thread_text(item: model.Thread) -> str:
    owner = st.WORLD if item.for_world else item.class_name
    if item.partner is not None:
        owner = f"{owner or 'self'} and {expression_text(item.partner)}"
        owner += _phrases(within=item.within)
    text = f"{type(item).__name__.lower()} {item.name}{for_text(owner)}"
    text += clauses_text(lasting=item.lasting) if isinstance(item, model.Pattern) else ""
    text += clauses_text(**{"priority": item.priority, "every": item.every, "while": item.guard})
    return text + ", idle" * item.idle + ", muted" * item.muted + ":"


def for_text(owner: str) -> str:
    return f" for {owner}" if owner else ""


def counted_text(count: Expression, class_name: str) -> str:
    # Without brackets, a class called `m` would be read as the count's unit.
    floor = tree.ATOM_BINDING + 1 if class_name in (*UNITS, *AFTER_CLASS) else 0
    return f"{expression_text(count, floor)} {class_name}"


def apart_from(words: Container[str], expression: Expression) -> str:
    """In brackets, if it starts with a name that would be read as a word of the language."""
    text = expression_text(expression)
    return f"({text})" if re.split(r"\W", text)[0] in words else text


def line_text(line: st.Element) -> str:
    match line:
        case st.Do(call):
            return apart_from(NO_CALL, call)
        case st.Let(name, value) | st.Assign(name, value):
            return f"{'let ' * isinstance(line, st.Let)}{name} = {expression_text(value)}"
        case st.Sync():
            return _sync(line) + ":" * bool(line.body)
        case st.Loop(condition=None, count=None):
            return "loop:"
        case st.Loop(condition=condition, count=count):
            header = _phrases(**{"while": condition, "repeat": count}).lstrip()
            return f"{header} times:" if count else f"{header}:"
        case st.Start(thread) | st.Stop(thread):
            return f"{type(line).__name__.lower()} {thread}".rstrip()
        case st.Raise(event):
            return f"raise {events_text((event,))}"
        case st.Change(kind, targets, held):
            return f"{kind} {', '.join(targets)}" + " while active" * held
        case st.Play(name, duration, stretch, forever):
            text = f"play {name}" + (f" for {apart_from(NO_TIME, duration)}" if duration else "")
            return text + " for ever" * forever + clauses_text(stretch=stretch)
        case st.Jump(script):
            return f"jump to {script}"
        case st.Send(message, to, within, values):
            return f"send {expression_text(message)}{_phrases(to=to, within=within)}{_with(values)}"
        case st.Create(class_name, count, like, values):
            text = f"create {counted_text(count, class_name) if count else class_name}"
            text += f" like {like}" if like else ""
            if values and values[0][0] == "position":
                text, values = text + _phrases(at=values[0][1]), values[1:]
            return text + _with(values)
        case st.Handler(trigger, _, group, within, wanted, priority):
            text = f"on {trigger}" + (f" {expression_text(wanted)}" if wanted else "")
            text += f" {PREPOSITIONS[trigger]} {apart_from(['any'], group) if group else 'any'}"
            return f"{text}{_phrases(within=within)}{clauses_text(priority=priority)}:"
    return type(line).__name__.lower() + ":" * hasattr(line, "body")


def _phrases(**phrases: Expression | None) -> str:
    return "".join(f" {word} {expression_text(value)}" for word, value in phrases.items() if value)


def _with(values: st.Values) -> str:
    listed = ", ".join(f"{name} = {expression_text(value)}" for name, value in values)
    return f" with {listed}" if values else ""


def events_text(events: tuple[st.Event, ...]) -> str:
    def text(event: st.Event) -> str:
        is_word = event.name.isidentifier() and event.name not in NO_EVENT
        return str(event if is_word else replace(event, name=quoted(event.name)))

    return ", ".join(map(text, events))


def _sync(sync: st.Sync) -> str:
    clauses = []
    if sync.requests:
        clauses.append(f"request {'shuffled ' * sync.shuffled}{events_text(sync.requests)}")
    is_holding = not sync.requests and bool(sync.blocks or sync.body)
    if sync.waits and not is_holding:
        clauses.append(f"wait for {events_text(sync.waits)}")
    if sync.blocks:
        clauses.append(f"block {events_text(sync.blocks)}")
    text = ", ".join(clauses) or ("do" if sync.body else "wait")
    if sync.duration is not None:
        text += f" {'for ' * (text != 'wait')}{apart_from(NO_TIME, sync.duration)}"
    if sync.waits and is_holding:
        text += f" until {events_text(sync.waits)}"
    if sync.until is not None:
        condition = apart_from([st.CUE], sync.until)
        bare = text != "wait" and _LIKE_EVENTS.match(condition)
        text += f" until ({condition})" if bare else f" until {condition}"
    return text + " for ever" * sync.forever
