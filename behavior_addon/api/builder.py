"""Build in Python the same document that a text describes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ..language.parser import parse_events
from ..model import document as model
from ..model import statements as st
from ..model.document import Document
from ..model.expressions import Call, Expression, Name
from ..model.machines import Lines, Machine, Signals
from ..model.problems import BehaviorError, Origin
from ..model.relations import Arbitrate, Relation
from ..model.rules import EVENTUALLY, NEVER, Rule
from .terms import Term, Value, expression_of

Line = Term | st.Statement
Member = Line | st.Element  # of a state, a relation or a block of signals


def name(text: str) -> Term:
    """An attribute, variable or scene object, by name."""
    return Term(Name(text))


def call(word: str, /, *arguments: Value, **keywords: Value) -> Term:
    """A call of any word, those of a `set` included."""
    named = tuple((keyword, expression_of(value)) for keyword, value in keywords.items())
    return Term(Call(word, tuple(map(expression_of, arguments)), named))


def assign(attribute: str, value: Value) -> st.Assign:
    """The statement `attribute = value`."""
    return st.Assign(attribute, expression_of(value))


def let(variable: str, value: Value) -> st.Let:
    """The statement `let variable = value`."""
    return st.Let(variable, expression_of(value))


def when(condition: Value, *lines: Line, otherwise: Sequence[Line] = ()) -> st.Branch:
    """An `if`. A lone `when` in `otherwise` is an `elif`."""
    first, rest = st.Arm(expression_of(condition), block_of(lines)), block_of(otherwise)
    if len(rest) == 1 and isinstance(rest[0], st.Branch):
        return st.Branch((first, *rest[0].arms))
    return st.Branch((first, st.Arm(None, rest)) if rest else (first,))


def block_of(lines: Sequence[Line]) -> st.Block:
    block = []
    for line in lines:
        if isinstance(line, Term) and isinstance(line.expression, Call):
            line = st.Do(line.expression)
        if isinstance(line, st.Handler):
            raise BehaviorError(Origin("on"), "Give this to a script, in its list of handlers.")
        if not isinstance(line, st.Statement):
            message = "This does nothing. Give an action, or a statement such as assign(...)."
            raise BehaviorError(Origin(repr(line)), message)
        block.append(line)
    return tuple(block)


def members_of(lines: Sequence[Member]) -> Lines:
    return tuple(line if isinstance(line, st.Element) else block_of([line])[0] for line in lines)


def events_of(events: str | Sequence[str]) -> tuple[st.Event, ...]:
    texts = [events] if isinstance(events, str) else events
    return tuple(event for text in texts for event in parse_events(text, repr(text)))


def optional(value: "Value | None") -> Expression | None:
    return None if value is None else expression_of(value)


def name_of(term: Term | None) -> str:
    if term is None:
        return ""
    if not isinstance(term, Term) or not isinstance(term.expression, Name):
        raise BehaviorError(Origin(repr(term)), "This is not a class. Give what actor() returned.")
    return term.expression.name


def _owner(name: str, actor: Term | None, world: bool) -> str:
    if world and actor is not None:
        raise BehaviorError(Origin(name), "What is the world's has no actor. Remove one of them.")
    return name_of(actor)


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
        one_of: Sequence[str] = (),
        tooltip: str = "",
    ) -> Term:
        bounds, value = (optional(minimum), optional(maximum)), expression_of(default)
        self._items.append(model.Param(name, value, *bounds, fits_size, tooltip, tuple(one_of)))
        return Term(Name(name))

    def slot(
        self,
        name: str,
        kind: Literal["object", "objects", "curve", "prop"] = "object",
        tooltip: str = "",
    ) -> Term:
        self._items.append(model.Slot(name, kind, tooltip))
        return Term(Name(name))

    def actor(self, name: str = "", parent: Term | None = None, /, **attributes: Value) -> Term:
        lines = tuple(assign(attribute, value) for attribute, value in attributes.items())
        self._items.append(model.ActorClass(name, name_of(parent), lines))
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
        options = optional(spacing), optional(variation), optional(facing)
        self._items.append(
            model.Populate(expression_of(count), name_of(actor), placement, place, *options, named)
        )

    def behavior(self, name: str, *lines: Line, actor: Term | None = None) -> None:
        self._items.append(model.Behavior(name, name_of(actor), block_of(lines)))

    def world(self, **attributes: Value) -> Term:
        lines = tuple(assign(attribute, value) for attribute, value in attributes.items())
        self._items.append(model.WorldAttributes(lines))
        return Term(Name(st.WORLD))

    def events(self, name: str, *events: str) -> str:
        if not events:
            raise BehaviorError(Origin(name), "This set is empty. Give it an event or more.")
        self._items.append(model.EventSet(name, events_of(events)))
        return name

    def thread(
        self,
        name: str,
        *lines: Line,
        actor: Term | None = None,
        world: bool = False,
        partner: Term | None = None,
        within: "Value | None" = None,
        priority: "Value | None" = None,
        every: "Value | None" = None,
        while_: "Value | None" = None,
        idle: bool = False,
        muted: bool = False,
    ) -> None:
        if world and not (actor is None and partner is None):
            raise BehaviorError(
                Origin(name), "The world's thread has no actor. Remove one of them."
            )
        if within is not None and partner is None:
            raise BehaviorError(Origin(name), "'within' is a pair's range. Give a partner too.")
        pairing = optional(partner), optional(within)
        options = optional(priority), optional(every), optional(while_)
        self._items.append(
            model.Thread(
                name, name_of(actor), block_of(lines), world, *pairing, *options, idle, muted
            )
        )

    def script(
        self,
        name: str,
        *lines: Line,
        actor: Term | None = None,
        constraints: Sequence[Line] = (),
        handlers: Sequence[st.Handler] = (),
        priority: "Value | None" = None,
        muted: bool = False,
    ) -> None:
        if not all(isinstance(each, st.Handler) for each in handlers):
            raise BehaviorError(Origin(name), "This is not a handler. Give what on() returned.")
        sections = (st.Constraints(block_of(constraints)),) if constraints else ()
        parts = block_of(lines), sections, tuple(handlers)
        self._items.append(model.Script(name, name_of(actor), *parts, optional(priority), muted))

    def machine(
        self,
        name: str,
        *lines: Member,
        actor: Term | None = None,
        world: bool = False,
        parallel: bool = False,
        scxml: bool = False,
        every: "Value | None" = None,
        while_: "Value | None" = None,
        idle: bool = False,
        muted: bool = False,
    ) -> Term:
        options = parallel, scxml, optional(every), optional(while_), idle, muted
        self._items.append(
            Machine(name, _owner(name, actor, world), members_of(lines), world, *options)
        )
        return Term(Name(name))

    def signals(self, *lines: Member, actor: Term | None = None) -> None:
        self._items.append(Signals(name_of(actor), members_of(lines)))

    def relation(
        self,
        name: str,
        *lines: Member,
        source: Term | None = None,
        responder: Term | None = None,
        cue: str = "",
        until_cue: str = "",
        duration: "Value | None" = None,
        at_least: "Value | None" = None,
        again_after: "Value | None" = None,
        aspect: str = "",
        priority: "Value | None" = None,
        strength: "Value | None" = None,
        threshold: "Value | None" = None,
        while_: "Value | None" = None,
        strongest: bool = False,
        suspended: bool = False,
        muted: bool = False,
    ) -> Term:
        """`strength` and `threshold` are the text's `priority by ... above ...`."""
        if (cue and source is not None) or (until_cue and not cue):
            raise BehaviorError(Origin(name), "Give a source or a cue; until_cue goes with a cue.")
        if threshold is not None and strength is None:
            raise BehaviorError(Origin(name), "A threshold is for a strength. Give that too.")
        item = Relation(
            name,
            optional(source),
            optional(responder),
            members_of(lines),
            cue,
            until_cue,
            aspect=aspect,
        )
        item = replace(item, strongest=strongest, suspended=suspended, muted=muted)
        item = replace(item, duration=optional(duration), at_least=optional(at_least))
        item = replace(item, again_after=optional(again_after), guard=optional(while_))
        item = replace(item, priority=optional(priority), strength=optional(strength))
        self._items.append(replace(item, threshold=optional(threshold)))
        return Term(Name(name))

    def arbitrate(
        self, aspect: str, *others: str, actor: Term | None = None, while_: "Value | None" = None
    ) -> None:
        self._items.append(Arbitrate((aspect, *others), name_of(actor), optional(while_)))

    def pattern(
        self,
        name: str,
        *lines: Line,
        actor: Term | None = None,
        world: bool = False,
        lasting: "Value | None" = None,
        while_: "Value | None" = None,
        idle: bool = False,
        muted: bool = False,
    ) -> None:
        item = model.Pattern(name, _owner(name, actor, world), block_of(lines), world)
        self._items.append(
            replace(item, lasting=optional(lasting), guard=optional(while_), idle=idle, muted=muted)
        )

    def sequence(
        self,
        name: str,
        *lines: Line,
        actor: Term | None = None,
        world: bool = False,
        while_: "Value | None" = None,
        idle: bool = False,
        muted: bool = False,
    ) -> None:
        item = model.Sequence(name, _owner(name, actor, world), block_of(lines), world)
        self._items.append(replace(item, guard=optional(while_), idle=idle, muted=muted))

    def never(
        self,
        condition: Value,
        about: str = "",
        *,
        actor: Term | None = None,
        world: bool = False,
        within: "Value | None" = None,
    ) -> None:
        """A rule that is broken if the condition holds."""
        owner, test = _owner(NEVER, actor, world), expression_of(condition)
        self._items.append(Rule(NEVER, test, owner, world, optional(within), about))

    def eventually(
        self,
        condition: Value,
        about: str = "",
        *,
        actor: Term | None = None,
        world: bool = False,
        within: "Value | None" = None,
    ) -> None:
        """A rule that is broken unless the condition holds at some time."""
        owner, test = _owner(EVENTUALLY, actor, world), expression_of(condition)
        self._items.append(Rule(EVENTUALLY, test, owner, world, optional(within), about))

    def set(self, *lines: Line) -> None:
        self._items.append(model.Set(block_of(lines)))

    def document(self) -> Document:
        return Document(tuple(self._items), origin=Origin("Python"))
