"""Compile a transition."""

from dataclasses import dataclass

from ...model import machines as model
from ...model.expressions import Binary, Call, Expression, Member, Name, walk
from ...vocabulary import parameters as p
from ...vocabulary.attributes import ATTRIBUTES
from ..blocks import compile_block, compile_condition
from ..cells import Cell
from ..expressions import (
    compile_optional,
    compile_priority,
)
from ..names import Scope
from ..threads import references
from ..threads.events import Reference
from ..values import Compiled, Step
from .chart import Arrow, targets_of
from .states import CompiledState
from .tree import Node


@dataclass(frozen=True)
class Trigger:
    """A compiled transition."""

    arrow: Arrow
    events: list[Reference]
    condition: Compiled | None
    after: Compiled | None
    deadline: Cell | None
    chance: Compiled | None
    site: int
    blend: Compiled | None
    body: Step
    is_plain: bool  # only a condition, which is safe to work out for actors in other states too


def compile_transition(
    state: CompiledState, scope: Scope, line: model.Transition, root: Node, number: int
) -> Trigger:
    """`number` is its place among its machine's transitions."""
    node, scope = state.node, scope.within("go", *line.targets)
    targets = targets_of(line.targets, node, root, line.origin)
    arrow = Arrow(node, targets, line, compile_priority(scope, line.priority))
    events = references.waits(scope, line.events)
    for reference in events:
        scope.links.events.kinds[reference.event].overheard.append(line.origin)
    deadline, after = None, compile_optional(scope, "The time", p.seconds(""), line.after)
    if after is not None:
        deadline = state.cell(f".deadline {number}", p.number(""))
        state.resets.append((deadline, after, False))
    odds = p.number("", low=0, high=1) if events else p.number("", unit="Hz", low=0)
    if line.blend is not None:
        scope.need_a_body("'blend'")
    return Trigger(
        arrow,
        events,
        None if line.condition is None else compile_condition(scope, line.condition),
        after,
        deadline,
        compile_optional(scope, "The chance", odds, line.chance),
        scope.site("chance"),
        compile_optional(scope, "The blend", p.seconds(""), line.blend),
        compile_block(scope, line.body),
        not (line.events or line.after or line.chance) and _is_arithmetic(scope, line.condition),
    )


def _is_arithmetic(scope: Scope, condition: Expression | None) -> bool:
    """Whether it only adds, multiplies and compares an actor's own values, and so cannot fail."""

    def is_safe(part: Expression) -> bool:
        if isinstance(part, Name):
            fixed = scope.fixed.get(part.name)
            if fixed is not None and part.name not in scope.cells:
                return fixed.constant is not None
            return scope.is_taken(part.name) or part.name in ATTRIBUTES  # and so is no sensor
        divides = isinstance(part, Binary) and part.operator in ("/", "//", "%", "**")
        return not divides and not isinstance(part, Call | Member)

    return condition is not None and all(map(is_safe, walk(condition)))
