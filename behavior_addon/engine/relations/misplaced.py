"""Explain `source`, `level` or a channel in a part of a relation that runs without them."""

from collections.abc import Iterable, Iterator

from ...model import relations as model
from ...model import statements as st
from ...model.expressions import Expression, Name
from ...model.machines import Hook, only
from ...vocabulary.channels import CHANNELS
from ..names import Scope
from .responses import outside_reductions

_SENSED = frozenset(("source", "level", *CHANNELS))
_PRIORITY = (
    "A plain priority cannot read '{}', which differs for each source. Write 'priority by 1' "
    "for the level itself, or multiply that, as in: priority by source.size"
)
_TOO_EARLY = "This is worked out before anything is sensed, so it cannot read '{}'. "
_WHEN = _TOO_EARLY + "Test that in a 'when' line."
_SETTING = _TOO_EARLY + "Use 'let' in the response instead."
_REST = (
    "'again after' is worked out when the source may be gone, so it cannot read '{}'. "
    "Keep the time in an attribute under 'on entry:', and use that."
)
_OTHERWISE = (
    "'otherwise:' runs while no source enables the relation, so it has no '{}'. "
    "Use 'source', which is the nearest, or move this line to the response."
)
_FOR_WORLD = (
    "'finally for world:' is for all the responders at once, so it has no one '{}'. "
    "Read it inside sum_of, mean_of, min_of or max_of."
)


def refuse(scope: Scope, item: model.Relation) -> None:
    assert scope.cast is not None
    own = {
        x.name
        for x in st.lines_of(item.body)
        if isinstance(x, st.Let | model.Strength | model.Switch)
    }
    free = {x for x in _SENSED - own if not scope.is_taken(x) and x not in scope.cast.shot.names}
    lacking = {_OTHERWISE: free - {"source"}, _FOR_WORLD: free - scope.shared.keys()}
    for line, expressions, message in _places(item):
        read = (x for each in expressions if each for x in outside_reductions(each))
        for name in (x.name for x in read if isinstance(x, Name)):
            if name in lacking.get(message, free):
                raise scope.at(line.origin).fail(message.format(name))


def _places(item: model.Relation) -> Iterator[tuple[st.Element, Iterable[Expression | None], str]]:
    yield item, [item.priority], _PRIORITY
    yield item, [item.guard], _WHEN
    yield item, [item.again_after], _REST
    for line in item.body:
        if isinstance(line, model.Sense | model.Strength | model.Switch):
            yield line, line.operands(), _WHEN if isinstance(line, model.Sense) else _SETTING
    messages = {model.OTHERWISE: _OTHERWISE, model.FINALLY_FOR_WORLD: _FOR_WORLD}
    for hook in (x for x in only(item.body, Hook) if x.moment in messages):
        yield from ((x, x.operands(), messages[hook.moment]) for x in st.lines_of(hook.body))
