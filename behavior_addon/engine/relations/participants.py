"""A relation's source and responders. One that is missing only keeps it from applying."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model.document import PROP, Document, Slot
from ...model.expressions import Call, Expression, Name
from ...model.problems import Problem, suggest
from ...model.relations import Relation
from ...space.arrays import Mask
from ...vocabulary.context import Maybe
from ...vocabulary.parameters import Kind
from ...vocabulary.registry import WORDS
from ..calls import by_group, nearest_of
from ..expressions import compile_arguments, compile_expression
from ..names import Scope, group_value
from ..parts import Part
from ..selection import Selection
from ..values import Compiled, both


@dataclass(frozen=True)
class Participants:
    scope: Scope
    item: Relation
    parts: Sequence[Part]
    warn: Callable[[Problem], None]

    def source(self) -> Compiled | None:
        """None if each responder is its own."""
        if (written := self.item.source) in (None, Name("self")):
            return None
        links = self.scope.links
        links = replace(links, forms={**links.forms, "nearest": _nearest_unhidden})
        inner = replace(self, scope=replace(self.scope, links=links))
        return _unhidden(inner._value(written, "A source"))

    def responders(self, part: Part) -> Mask | Compiled:
        """A mask if they are known before the shot runs."""
        written, cast = self.item.responder, self.scope.cast
        if written in (None, Name("self"), Name("everyone")):
            return part.actors
        if isinstance(written, Name) and written.name in part.ancestries:
            return part.members(written.name)
        if isinstance(written, Name) and cast and written.name in (*cast.shot.names, *part.kinds):
            self._warn_of_outsiders(part, written.name)
        return self._value(written, "The responders")

    def _value(self, written: Expression | None, what: str) -> Compiled:
        assert written is not None
        scope, cast = self.scope, self.scope.cast
        assert cast is not None
        is_proper = isinstance(written, Name) and not written.name[0].islower()
        if is_proper and isinstance(written, Name) and scope.lookup(written.name) is None:
            return group_value(cast.group_of_ids(np.flatnonzero(self._class(written.name))))
        value = compile_expression(scope, written)
        if value.kind not in (Kind.THING, Kind.GROUP):
            raise scope.fail(f"{what} cannot be {value.kind.value}. Name a class, slot or object.")
        return value

    def _class(self, name: str) -> Mask:
        """Another text's class, so that a prop can name those that it may meet."""
        cast, known = self.scope.cast, [x for part in self.parts for x in part.ancestries]
        assert cast is not None
        if name not in known:
            mend = suggest(name, [*known, *cast.shot.other_names], "It will once there is.")
            message = f"Nothing is called '{name}', so '{self.item.name}' does not apply. {mend}"
            self.warn(Problem(self.item.origin, message, "warning"))
        return np.asarray(np.any([part.members(name) for part in self.parts], axis=0))

    def _warn_of_outsiders(self, part: Part, name: str) -> None:
        cast = self.scope.cast
        assert cast is not None
        groups = [cast.group_of(cast.shot.names[name])] if name in cast.shot.names else []
        if part.kinds.get(name) is Kind.GROUP:
            groups = np.unique(part.inputs(0)[name]).tolist()
        sharing = np.any([x.actors for x in self.parts if x.document is part.document], axis=0)
        for ids in (cast.groups[group].ids for group in groups if group >= 0):
            if len(outsiders := np.setdiff1d(ids, np.flatnonzero(sharing))):
                mend = "Add this text to it, or give the text a slot of the kind 'prop'."
                if part.document.is_for_others:
                    mend = "Give it a behavior, so that it is an actor."
                message = f"'{cast.name_of(outsiders[0])}' cannot respond to this. {mend}"
                self.warn(Problem(self.item.origin, message, "warning"))


def _unhidden(source: Compiled) -> Compiled:
    """A source without the objects that keys hide."""

    def run(me: Selection) -> Maybe:
        view, (data, present) = me.moment.view, source.run(me)
        if not len(view.hidden):
            return Maybe(data, present)
        if source.kind is Kind.THING:
            return Maybe(data, both(present, ~np.isin(data, view.hidden)))
        left = np.full(len(data), -1)
        for group in np.unique(data[data >= 0]).tolist():
            ids = np.setdiff1d(view.cast.groups[group].ids, view.hidden)
            left[data == group] = view.cast.group_of_ids(ids)
        return Maybe(left, both(present, left >= 0))

    return Compiled(source.kind, run)


def _nearest_unhidden(scope: Scope, call: Call) -> Compiled:
    (group,) = compile_arguments(scope, call, WORDS[call.name].parameters).values()
    return nearest_of(_unhidden(group))


def unheld_props(document: Document) -> Iterator[Problem]:
    for slot in (x for x in document.all(Slot) if x.kind == PROP and document.is_scene):
        message = (
            f"No object can hold a text with 'populate' or 'set', so '{slot.name}' is no prop. "
            "Make it 'object', or move it and its relations to a text of their own."
        )
        yield Problem(slot.origin, message, "warning")


def among(me: Selection, responders: Compiled) -> Mask:
    """Which of these actors the relation names."""
    data, present = responders.run(me)
    if responders.kind is Kind.THING:
        return np.asarray(both(data == me.ids, present))
    result = np.zeros(me.count, bool)
    for mask, (group,) in by_group(me, present, [data]):
        rows = slice(None) if mask is None else mask
        result[rows] = np.isin(me.ids[rows], me.moment.view.group(group).members)
    return result
