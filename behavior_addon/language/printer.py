"""Write a document as text that reads back as the same document."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import assert_never

from ..model import document as model
from ..model import expressions as tree
from ..model import statements as st
from ..model.expressions import Expression
from ..model.units import UNITS
from .expression_text import expression_text, quoted
from .lines import split_lines
from .statements import AFTER_CLASS, NO_CALL, PREPOSITIONS
from .syncs import NO_EVENT, NO_TIME

_INDENT = "    "
_LIKE_EVENTS = re.compile(r'(\w+(\.\w+)?|"([^"\\]|\\.)*")( or |$)')


def to_text(document: model.Document) -> str:
    """The document in the text language, comments included."""
    lines = list(_commented(document, f"format {document.format}", 0))
    previous: type = model.About
    for item in document.items:
        if type(item) is not previous or isinstance(item, model.ActorClass | model.Conduct):
            lines.append("")
        previous = type(item)
        lines += _item(item)
    if document.closing_comment:
        lines += ["", *_comment_lines(document.closing_comment, 0)]
    return "\n".join(lines) + "\n"


def _commented(element: st.Element, text: str, depth: int) -> Iterator[str]:
    yield from _comment_lines(element.comment.above, depth)
    beside = " ".join(split_lines(element.comment.beside))
    yield f"{_INDENT * depth}{text}" + (f"  # {beside}" if beside else "")


def _comment_lines(comments: tuple[str, ...], depth: int) -> Iterator[str]:
    for comment in comments:
        yield from (f"{_INDENT * depth}# {line}".rstrip() for line in split_lines(comment))


def _item(item: model.Item) -> Iterator[str]:
    body: tuple[st.Statement | st.Element, ...] = ()
    match item:
        case model.About():
            text = f"about {quoted(item.text)}"
        case model.Param():
            text = f"param {item.name} = {expression_text(item.default)}"
            text += _clauses(min=item.minimum, max=item.maximum)
            text += ", fits size" * item.fits_size + _tooltip(item.tooltip)
        case model.Slot():
            text = f"slot {item.name}: {item.kind}{_tooltip(item.tooltip)}"
        case model.ActorClass():
            body = item.attributes
            text = f"actor {item.name}".rstrip() + (f"({item.parent})" if item.parent else "")
            text += ":" if body or not item.name else ""
        case model.Populate():
            text = f"populate {_counted(item.count, item.class_name)}"
            if item.place is not None:
                text += f" {item.placement} {expression_text(item.place)}"
            text += _clauses(spacing=item.spacing, variation=item.variation, facing=item.facing)
            text += f", named {item.name}" if item.name else ""
        case model.WorldAttributes():
            text, body = "world:", item.attributes
        case model.EventSet():
            text = f"events {item.name} = {_events(item.events)}"
        case model.Behavior():
            text, body = f"behavior {item.name}{_for(item.class_name)}:", item.body
        case model.Thread():
            text, body = _thread(item), item.body
        case model.Script():
            text = f"script {item.name}{_for(item.class_name)}{_clauses(priority=item.priority)}"
            text += ", muted" * item.muted + ":"
            body = (*item.body, *item.constraints, *item.handlers)
        case model.Set():
            text, body = "set:", item.body
        case _:
            assert_never(item)
    yield from _commented(item, text, 0)
    yield from _block(body, 1)


def _clauses(**clauses: Expression | None) -> str:
    return "".join(f", {word} {expression_text(value)}" for word, value in clauses.items() if value)


def _tooltip(text: str) -> str:
    return f", {quoted(text)}" if text else ""


def _thread(item: model.Thread) -> str:
    owner = st.WORLD if item.for_world else item.class_name
    if item.partner is not None:
        owner = f"{owner or 'self'} and {expression_text(item.partner)}"
        owner += _phrases(within=item.within)
    text = f"thread {item.name}{_for(owner)}"
    text += _clauses(**{"priority": item.priority, "every": item.every, "while": item.guard})
    return text + ", idle" * item.idle + ", muted" * item.muted + ":"


def _for(owner: str) -> str:
    return f" for {owner}" if owner else ""


def _counted(count: Expression, class_name: str) -> str:
    # Without brackets, a class called `m` would be read as the count's unit.
    floor = tree.ATOM_BINDING + 1 if class_name in (*UNITS, *AFTER_CLASS) else 0
    return f"{expression_text(count, floor)} {class_name}"


def _apart_from(words: Container[str], expression: Expression) -> str:
    """In brackets, if it starts with a name that would be read as a word of the language."""
    text = expression_text(expression)
    return f"({text})" if re.split(r"\W", text)[0] in words else text


def _block(block: tuple[st.Statement | st.Element, ...], depth: int) -> Iterator[str]:
    for statement in block:
        if not isinstance(statement, st.Branch):
            yield from _commented(statement, _line(statement), depth)
            yield from _block(getattr(statement, "body", ()), depth + 1)
            continue
        for index, arm in enumerate(statement.arms):
            text = "else:"
            if arm.condition is not None:
                text = f"{'elif' if index else 'if'} {expression_text(arm.condition)}:"
            yield from _commented(arm, text, depth)
            yield from _block(arm.body, depth + 1)


def _line(line: st.Element) -> str:
    match line:
        case st.Do(call):
            return _apart_from(NO_CALL, call)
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
        case st.Jump(script):
            return f"jump to {script}"
        case st.Send(message, to, within, values):
            return f"send {expression_text(message)}{_phrases(to=to, within=within)}{_with(values)}"
        case st.Create(class_name, count, like, values):
            text = f"create {_counted(count, class_name) if count else class_name}"
            text += f" like {like}" if like else ""
            if values and values[0][0] == "position":
                text, values = text + _phrases(at=values[0][1]), values[1:]
            return text + _with(values)
        case st.Handler(trigger, _, group, within, wanted, priority):
            text = f"on {trigger}" + (f" {expression_text(wanted)}" if wanted else "")
            text += f" {PREPOSITIONS[trigger]} {_apart_from(['any'], group) if group else 'any'}"
            return f"{text}{_phrases(within=within)}{_clauses(priority=priority)}:"
    return type(line).__name__.lower() + ":" * hasattr(line, "body")


def _phrases(**phrases: Expression | None) -> str:
    return "".join(f" {word} {expression_text(value)}" for word, value in phrases.items() if value)


def _with(values: st.Values) -> str:
    listed = ", ".join(f"{name} = {expression_text(value)}" for name, value in values)
    return f" with {listed}" if values else ""


def _events(events: tuple[st.Event, ...]) -> str:
    def text(event: st.Event) -> str:
        is_word = event.name.isidentifier() and event.name not in NO_EVENT
        return str(event if is_word else replace(event, name=quoted(event.name)))

    return ", ".join(map(text, events))


def _sync(sync: st.Sync) -> str:
    clauses = []
    if sync.requests:
        clauses.append(f"request {'shuffled ' * sync.shuffled}{_events(sync.requests)}")
    is_holding = not sync.requests and bool(sync.blocks or sync.body)
    if sync.waits and not is_holding:
        clauses.append(f"wait for {_events(sync.waits)}")
    if sync.blocks:
        clauses.append(f"block {_events(sync.blocks)}")
    text = ", ".join(clauses) or ("do" if sync.body else "wait")
    if sync.duration is not None:
        text += f" {'for ' * (text != 'wait')}{_apart_from(NO_TIME, sync.duration)}"
    if sync.waits and is_holding:
        text += f" until {_events(sync.waits)}"
    if sync.until is not None:
        condition = _apart_from([st.CUE], sync.until)
        bare = text != "wait" and _LIKE_EVENTS.match(condition)
        text += f" until ({condition})" if bare else f" until {condition}"
    return text + " for ever" * sync.forever
