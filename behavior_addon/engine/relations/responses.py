"""Run a response for every source, and reduce over them for the finalization."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...model import statements as st
from ...model.expressions import Call, Expression, Name, Number, Unary, children, walk
from ...space import vectors as v
from ...space.arrays import Array, Indices
from ...space.neighbours import total
from ...vocabulary import aspects
from ...vocabulary import parameters as p
from ...vocabulary.context import Maybe
from ...vocabulary.registry import WORDS
from ..expressions import compile_as
from ..names import Scope, stored
from ..resolver import Proposal
from ..selection import Selection, WorldSelection
from ..tasks import Task, written
from ..values import Compiled, Step, blank
from .meetings import NOBODY, Meetings

_ADDING = (
    *(aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.FACING),
    *(aspects.ACCELERATION, aspects.DRIFT),
)
REDUCTIONS = ("sum_of", "mean_of", "min_of", "max_of")


@dataclass
class GroupTask(Task):
    """A relation's task. Its slots are the responders, and `meetings` their sources."""

    meetings: Meetings = NOBODY
    responders: Selection | None = None  # what the meetings' lines run like


def only_proposes(block: st.Block, own: set[str]) -> bool:
    """Whether sources can be taken all at once. `own` names the values that differ among them."""
    lines = list(st.lines_of(block))
    lets = {line.name for line in lines if isinstance(line, st.Let)}
    for line in (line for line in lines if not isinstance(line, st.Let | st.Arm)):
        if not isinstance(line, st.Do) or WORDS[line.call.name].aspect not in _ADDING:
            return False
        priority = dict(line.call.keywords).get("priority", Number(0))
        parts = [x for x in walk(priority) if not isinstance(x, Number | Unary)]
        if not all(isinstance(x, Name) and x.name not in lets | own for x in parts):
            return False
    return True


def all_at_once(response: Step, meetings: Meetings, like: Selection) -> None:
    proposals = like.moment.proposals
    before = {aspect: len(proposals.get(aspect, ())) for aspect in _ADDING}
    response(meetings.select(like))
    for aspect, start in () if meetings.one_each else before.items():
        if len(proposals.get(aspect, ())) > start:
            proposals[aspect][start:] = [
                _one_for_each(each, like.moment.count) for each in proposals[aspect][start:]
            ]


def in_turns(response: Step, meetings: Meetings, like: Selection) -> None:
    for draw, turn in enumerate(meetings.turns()):
        response(pairs := turn.select(like, draw))
        for name, column in pairs.task.limits.items():  # they bind the finalization too
            before = like.task.limits.get(name, like.moment.columns[name])
            like.task.limits[name] = written(before, pairs.ids, column[pairs.ids])


def _one_for_each(proposal: Proposal, count: int) -> Proposal:
    """Its weighted mean for each actor, with the total weight, which resolves to the same."""
    rows, priority = proposal.rows, proposal.priority
    weight = total(rows, proposal.weight, count)
    value = total(rows, v.scaled(proposal.value, proposal.weight), count)
    if len(priority) > 1:
        priority = np.zeros(count)
        priority[rows] = proposal.priority
    value = v.scaled(value, 1 / np.maximum(weight, 1e-300))
    return replace(proposal, rows=np.arange(count), value=value, weight=weight, priority=priority)


def reductions(per_source: Scope) -> Mapping[str, Callable[[Scope, Call], Compiled]]:
    return dict.fromkeys(REDUCTIONS, partial(_reduction, per_source))


def outside_reductions(expression: Expression) -> Iterator[Expression]:
    """An expression and everything inside it, except for what a reduction is over."""
    yield expression
    if not (isinstance(expression, Call) and expression.name in REDUCTIONS):
        for child in children(expression):
            yield from outside_reductions(child)


def out_of_place(scope: Scope, call: Call) -> Compiled:
    raise scope.fail(f"'{call.name}' is over a relation's sources. Move it under its 'finally:'.")


def _nested(outer: str, scope: Scope, call: Call) -> Compiled:
    raise scope.fail(
        f"'{call.name}' cannot be inside '{outer}', which takes one source at a time. "
        f"Name it on the line above, and use that name: let x = {call.name}(...)"
    )


def _reduction(per_source: Scope, scope: Scope, call: Call) -> Compiled:
    if len(call.arguments) != 1 or call.keywords:
        raise scope.fail(f"'{call.name}' takes one value. Write it like: {call.name}(source.size)")
    lets = {x: kind for x, kind in scope.variables.items() if x not in per_source.variables}
    inner = replace(per_source, origin=scope.origin, variables=per_source.variables | lets)
    forms = dict(inner.links.forms)
    forms.update(dict.fromkeys(REDUCTIONS, partial(_nested, call.name)))
    inner = replace(inner, links=replace(inner.links, forms=forms)).within(call.name)
    value = compile_as(inner, f"The value of '{call.name}'", p.amount(""), call.arguments[0])

    def run(me: Selection) -> Maybe:
        task, is_world = me.task, isinstance(me, WorldSelection)
        assert isinstance(task, GroupTask) and task.responders is not None  # noqa: PT018
        meetings = task.meetings
        if not is_world and me.count < task.responders.count:
            meetings = meetings.only(np.isin(meetings.responders, me.ids))
        pairs = meetings.select(task.responders)
        owners = meetings.responders * (not is_world)
        for key in {stored(*each) for each in lets.items()} & task.variables.keys():
            data, present = task.variables[key]
            pairs.task.variables[key] = Maybe(
                data[owners], None if present is None else present[owners]
            )
        data, present = value.run(pairs)
        data = pairs.full(data)
        if present is not None:
            data, owners = data[pairs.full(present)], owners[pairs.full(present)]
        result, has = _reduced(call.name, owners, data, blank(value.kind, me.moment.count))
        return Maybe(result[me.slots], None if has is None else has[me.slots])

    return Compiled(value.kind, run)


def _reduced(how: str, owners: Indices, data: Array, empty: Array) -> Maybe:
    if how == "sum_of":
        return Maybe(total(owners, data, len(empty)))
    counts = np.bincount(owners, minlength=len(empty))
    if how == "mean_of":
        return Maybe((total(owners, data, len(empty)).T / np.maximum(counts, 1)).T, counts > 0)
    if len(starts := np.flatnonzero(np.diff(owners, prepend=-1))):
        extreme = np.minimum if how == "min_of" else np.maximum
        empty[owners[starts]] = extreme.reduceat(data, starts)
    return Maybe(empty, counts > 0)
