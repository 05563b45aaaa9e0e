"""Write a document as text that reads back as the same document."""

from collections.abc import Iterator
from typing import assert_never

from ..model import document as model
from ..model import statements as st
from ..model.machines import Machine, Signals
from ..model.relations import Arbitrate, Relation
from ..model.rules import Rule
from .expression_text import expression_text, quoted
from .line_text import clauses_text, counted_text, events_text, for_text, thread_text
from .lines import split_lines
from .machine_text import member_text
from .relation_text import relation_text
from .rules import rule_text

_INDENT = "    "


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
            text += clauses_text(min=item.minimum, max=item.maximum)
            text += f", one of ({', '.join(map(quoted, item.choices))})" if item.choices else ""
            text += ", fits size" * item.fits_size + _tooltip(item.tooltip)
        case model.Slot():
            text = f"slot {item.name}: {item.kind}{_tooltip(item.tooltip)}"
        case model.ActorClass():
            body = item.attributes
            text = f"actor {item.name}".rstrip() + (f"({item.parent})" if item.parent else "")
            text += ":" if body or not item.name else ""
        case model.Populate():
            text = f"populate {counted_text(item.count, item.class_name)}"
            if item.place is not None:
                text += f" {item.placement} {expression_text(item.place)}"
            text += clauses_text(spacing=item.spacing, variation=item.variation, facing=item.facing)
            text += f", named {item.name}" if item.name else ""
        case model.WorldAttributes():
            text, body = "world:", item.attributes
        case model.EventSet():
            text = f"events {item.name} = {events_text(item.events)}"
        case model.Behavior():
            text, body = f"behavior {item.name}{for_text(item.class_name)}:", item.body
        case model.Thread():
            text, body = thread_text(item), item.body
        case model.Script():
            text = f"script {item.name}{for_text(item.class_name)}"
            text += clauses_text(priority=item.priority)
            text += ", muted" * item.muted + ":"
            body = (*item.body, *item.constraints, *item.handlers)
        case Machine() | Signals() | Relation():
            text, body = text_of(item), item.body
        case Arbitrate() | Rule():
            text = text_of(item)
        case model.Set():
            text, body = "set:", item.body
        case _:
            assert_never(item)
    yield from _commented(item, text, 0)
    yield from _block(body, 1)


def text_of(line: st.Element) -> str:
    if isinstance(line, Rule):
        return rule_text(line)
    return relation_text(line) or member_text(line)


def _tooltip(text: str) -> str:
    return f", {quoted(text)}" if text else ""


def _block(block: tuple[st.Statement | st.Element, ...], depth: int) -> Iterator[str]:
    for statement in block:
        if not isinstance(statement, st.Branch):
            yield from _commented(statement, text_of(statement), depth)
            yield from _block(getattr(statement, "body", ()), depth + 1)
            continue
        for index, arm in enumerate(statement.arms):
            text = "else:"
            if arm.condition is not None:
                text = f"{'elif' if index else 'if'} {expression_text(arm.condition)}:"
            yield from _commented(arm, text, depth)
            yield from _block(arm.body, depth + 1)
