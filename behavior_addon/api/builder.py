"""Build in Python the same document that a text describes."""

from collections.abc import Sequence
from typing import Literal

from ..model import document as model
from ..model.document import Document
from ..model.expressions import Call, Expression, Name
from ..model.problems import BehaviorError, Origin
from .terms import Term, Value, expression_of

Line = Term | model.Statement


def name(text: str) -> Term:
    """An attribute, variable or scene object, by name."""
    return Term(Name(text))


def call(word: str, /, *arguments: Value, **keywords: Value) -> Term:
    """A call of any word, those of a `set` included."""
    named = tuple((keyword, expression_of(value)) for keyword, value in keywords.items())
    return Term(Call(word, tuple(map(expression_of, arguments)), named))


def assign(attribute: str, value: Value) -> model.Assign:
    """The statement `attribute = value`."""
    return model.Assign(attribute, expression_of(value))


def let(variable: str, value: Value) -> model.Let:
    """The statement `let variable = value`."""
    return model.Let(variable, expression_of(value))


def when(condition: Value, *lines: Line, otherwise: Sequence[Line] = ()) -> model.Branch:
    """An `if`. A lone `when` in `otherwise` is an `elif`."""
    first, rest = model.Arm(expression_of(condition), _block(lines)), _block(otherwise)
    if len(rest) == 1 and isinstance(rest[0], model.Branch):
        return model.Branch((first, *rest[0].arms))
    return model.Branch((first, model.Arm(None, rest)) if rest else (first,))


def _block(lines: Sequence[Line]) -> model.Block:
    block = []
    for line in lines:
        if isinstance(line, Term) and isinstance(line.expression, Call):
            line = model.Do(line.expression)
        if not isinstance(line, model.Assign | model.Let | model.Do | model.Branch):
            message = "This does nothing. Give an action, or assign(...), let(...) or when(...)."
            raise BehaviorError(Origin(repr(line)), message)
        block.append(line)
    return tuple(block)


def _optional(value: "Value | None") -> Expression | None:
    return None if value is None else expression_of(value)


def _name_of(term: Term | None) -> str:
    if term is None:
        return ""
    if not isinstance(term, Term) or not isinstance(term.expression, Name):
        raise BehaviorError(Origin(repr(term)), "This is not a class. Give what actor() returned.")
    return term.expression.name


class Builder:
    """Collects a document's items. Each method is the line of text with the same name."""

    def __init__(self, about: str = "") -> None:
        self._items: list[model.Item] = [model.About(about)] if about else []

    def param(
        self,
        name: str,
        default: Value,
        *,
        minimum: float | None = None,
        maximum: float | None = None,
        fits_size: bool = False,
        tooltip: str = "",
    ) -> Term:
        bounds = _optional(minimum), _optional(maximum)
        self._items.append(model.Param(name, expression_of(default), *bounds, fits_size, tooltip))
        return Term(Name(name))

    def slot(
        self, name: str, kind: Literal["object", "objects", "curve"] = "object", tooltip: str = ""
    ) -> Term:
        self._items.append(model.Slot(name, kind, tooltip))
        return Term(Name(name))

    def actor(self, name: str = "", parent: Term | None = None, /, **attributes: Value) -> Term:
        lines = tuple(assign(attribute, value) for attribute, value in attributes.items())
        self._items.append(model.ActorClass(name, _name_of(parent), lines))
        return Term(Name(name))

    def populate(
        self,
        count: Value,
        actor: Term,
        *,
        inside: Term | None = None,
        on: Term | None = None,
        along: Term | None = None,
        at: "Value | None" = None,
        spacing: "Value | None" = None,
        variation: "Value | None" = None,
        facing: "Value | None" = None,
        named: str = "",
    ) -> None:
        places = zip(model.PLACEMENTS, (inside, on, along, at), strict=True)
        given = [(word, expression_of(place)) for word, place in places if place is not None]
        if len(given) > 1:
            raise BehaviorError(Origin("populate"), "Give only one of inside, on, along and at.")
        placement, place = given[0] if given else ("", None)
        options = _optional(spacing), _optional(variation), _optional(facing)
        self._items.append(
            model.Populate(expression_of(count), _name_of(actor), placement, place, *options, named)
        )

    def behavior(self, name: str, *lines: Line, actor: Term | None = None) -> None:
        self._items.append(model.Behavior(name, _name_of(actor), _block(lines)))

    def set(self, *lines: Line) -> None:
        self._items.append(model.Set(_block(lines)))

    def document(self) -> Document:
        return Document(tuple(self._items), origin=Origin("Python"))
