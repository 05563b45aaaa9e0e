"""Write a document as text that reads back as the same document."""

from collections.abc import Iterator
from typing import assert_never

from ..model import document as model
from ..model import expressions as tree
from ..model.expressions import BINDING, COMPARISONS, Expression
from ..model.units import UNITS
from .lines import split_lines

_INDENT = "    "


def to_text(document: model.Document) -> str:
    """The document in the text language, comments included."""
    lines = list(_commented(document, f"format {document.format}", 0))
    previous: type = model.About
    for item in document.items:
        if type(item) is not previous or isinstance(item, model.ActorClass | model.Behavior):
            lines.append("")
        previous = type(item)
        lines += _item(item)
    if document.closing_comment:
        lines += ["", *_comment_lines(document.closing_comment, 0)]
    return "\n".join(lines) + "\n"


def _commented(element: model.Element, text: str, depth: int) -> Iterator[str]:
    yield from _comment_lines(element.comment.above, depth)
    beside = " ".join(split_lines(element.comment.beside))
    yield f"{_INDENT * depth}{text}" + (f"  # {beside}" if beside else "")


def _comment_lines(comments: tuple[str, ...], depth: int) -> Iterator[str]:
    for comment in comments:
        yield from (f"{_INDENT * depth}# {line}".rstrip() for line in split_lines(comment))


def _item(item: model.Item) -> Iterator[str]:
    body: model.Block = ()
    match item:
        case model.About():
            text = f"about {_quoted(item.text)}"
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
            # Without brackets, a class called `m` would be read as the count's unit.
            floor = tree.ATOM_BINDING + 1 if item.class_name in UNITS else 0
            text = f"populate {expression_text(item.count, floor)} {item.class_name}"
            if item.place is not None:
                text += f" {item.placement} {expression_text(item.place)}"
            text += _clauses(spacing=item.spacing, variation=item.variation, facing=item.facing)
            text += f", named {item.name}" if item.name else ""
        case model.Behavior():
            body = item.body
            text = f"behavior {item.name}" + (
                f" for {item.class_name}:" if item.class_name else ":"
            )
        case model.Set():
            text, body = "set:", item.body
        case _:
            assert_never(item)
    yield from _commented(item, text, 0)
    yield from _block(body, 1)


def _clauses(**clauses: Expression | None) -> str:
    return "".join(f", {word} {expression_text(value)}" for word, value in clauses.items() if value)


def _tooltip(text: str) -> str:
    return f", {_quoted(text)}" if text else ""


def _block(block: model.Block, depth: int) -> Iterator[str]:
    for statement in block:
        if isinstance(statement, model.Branch):
            for index, arm in enumerate(statement.arms):
                text = "else:"
                if arm.condition is not None:
                    text = f"{'elif' if index else 'if'} {expression_text(arm.condition)}:"
                yield from _commented(arm, text, depth)
                yield from _block(arm.body, depth + 1)
        elif isinstance(statement, model.Do):
            yield from _commented(statement, expression_text(statement.call), depth)
        else:
            let = "let " if isinstance(statement, model.Let) else ""
            text = f"{let}{statement.name} = {expression_text(statement.value)}"
            yield from _commented(statement, text, depth)


def _quoted(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\r", "\\r")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def expression_text(expression: Expression, floor: int = 0) -> str:
    """An expression as text, in brackets if it binds more loosely than `floor`."""
    text, binding = _bare(expression)
    return f"({text})" if binding < floor else text


def _bare(expression: Expression) -> tuple[str, int]:
    atom = tree.ATOM_BINDING
    match expression:
        case tree.Number(value, unit):
            return f"{repr(float(value)).removesuffix('.0')} {unit}".rstrip(), atom
        case tree.Truth(truth):
            return str(truth).lower(), atom
        case tree.Text(text):
            return _quoted(text), atom
        case tree.Name(name):
            return name, atom
        case tree.Vector():
            return f"({', '.join(map(expression_text, tree.children(expression)))})", atom
        case tree.Member(owner, name):
            return f"{expression_text(owner, atom + isinstance(owner, tree.Number))}.{name}", atom
        case tree.Unary("not", operand):
            return f"not {expression_text(operand, tree.NOT_BINDING)}", tree.NOT_BINDING
        case tree.Unary(sign, operand):
            return f"{sign}{expression_text(operand, tree.SIGN_BINDING)}", tree.SIGN_BINDING
        case tree.Binary(operator, left, right):
            binding = BINDING[operator]
            first = expression_text(left, binding + (operator == "**" or operator in COMPARISONS))
            second = expression_text(right, binding + (operator != "**"))
            return f"{first} {operator} {second}", binding
        case tree.Choice(condition, then, otherwise):
            first, test = (expression_text(x, tree.CHOICE_BINDING + 1) for x in (then, condition))
            return f"{first} if {test} else {expression_text(otherwise)}", tree.CHOICE_BINDING
        case tree.Call(name, arguments, keywords):
            parts = [expression_text(argument) for argument in arguments]
            parts += [f"{keyword}={expression_text(value)}" for keyword, value in keywords]
            return f"{name}({', '.join(parts)})", atom
        case _:
            assert_never(expression)
