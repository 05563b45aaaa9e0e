"""Conditions as the search sees them: what it keeps track of is known, and all else is free."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...model.document import Document, Param, members
from ...model.expressions import Binary, Call, Expression, Member, Name, Text, Unary, dotted, walk
from ...model.problems import BehaviorError, Origin
from ...model.statements import Event
from ..expressions import compile_expression
from ..names import Scope
from ..parts import Part
from ..relations.patterns import UNMUTED
from .situations import IMPOSSIBLE, RESET, UNUSUAL, USUAL, Local

Odds = tuple[int, int]  # the level of a move on which it holds, and of one on which it does not
# Given the locals, and the event that ended the last sync: "" for none, None if unknown.
Condition = Callable[[Sequence[Local], str | None], Odds]
FREE, TRUE, FALSE = (USUAL, USUAL), (USUAL, IMPOSSIBLE), (IMPOSSIBLE, USUAL)


def always(odds: Odds) -> Condition:
    return lambda _, __: odds


def both(first: Condition, second: Condition) -> Condition:
    def odds(locals_: Sequence[Local], last: str | None) -> Odds:
        one, other = first(locals_, last), second(locals_, last)
        return max(one[0], other[0]), min(one[1], other[1])

    return odds


def _negated(inner: Condition) -> Condition:
    return lambda locals_, last: inner(locals_, last)[::-1]


def is_the_engines(expression: Expression) -> bool:
    """Whether it comes from writing a pattern out. No user's name has a space."""
    return any(isinstance(x, Name | Call) and " " in x.name for x in walk(expression))


def _hidden_names(document: Document) -> set[str]:
    return {getattr(x, "name", "") for x in document.lines() if not isinstance(x, Param)}


@dataclass(frozen=True)
class Conditions:
    """`asking` gives the condition that a state or relation of some name is active."""

    part: Part
    asking: Callable[[Origin, str], Condition]

    def of(self, origin: Origin, expression: Expression | None) -> Condition:
        if expression is None:
            return always(TRUE)
        match expression:
            case Call(name, (Text(muted),)) if name == UNMUTED:
                return always((RESET, USUAL) if self.part.mutes_for_all(muted) else (USUAL, RESET))
            case _ if is_the_engines(expression):
                return always((USUAL, UNUSUAL))
            case Unary("not", inner):
                return _negated(self.of(origin, inner))
            case Binary("and", left, right):
                return both(self.of(origin, left), self.of(origin, right))
            case Binary("or", left, right):
                return _negated(both(*(_negated(self.of(origin, x)) for x in (left, right))))
            case Call("active", (state,)):
                return self.asking(origin, dotted(state))
            case Call("happened", (Name(name),)):
                sets = self.part.document.event_sets
                return _happened(list(members((Event(name),), sets)))
        if (value := self.fixed(origin, expression)) is None:
            return always(FREE)
        contrary = RESET if any(isinstance(x, Name) for x in walk(expression)) else IMPOSSIBLE
        return always((USUAL, contrary) if value else (contrary, USUAL))

    def fixed(self, origin: Origin, expression: Expression) -> float | None:
        """The value of what is made of plain values, and of parameters that never vary."""
        inner, constants = list(walk(expression)), self.part.constants
        names = {x.name for x in inner if isinstance(x, Name)}
        if any(isinstance(x, Call | Member) for x in inner) or not names <= constants.keys():
            return None
        if names and names & _hidden_names(self.part.document):
            return None
        try:
            value = compile_expression(Scope(origin, fixed=constants), expression).constant
        except BehaviorError:
            return None
        return None if value is None else float(value[0])


def _happened(events: list[Event]) -> Condition:
    """Of an event with an owner, the name alone does not tell."""
    odds = {each.name: FREE if each.owner else TRUE for each in events}
    return lambda _, last: FREE if last is None else odds.get(last, FALSE)
