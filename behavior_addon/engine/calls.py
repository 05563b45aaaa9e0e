"""Match a call's arguments to a word's parameters, and call its function on arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..model.expressions import Call, Expression, written_unit
from ..model.problems import Origin, suggest
from ..space import vectors as v
from ..space.arrays import Array, Mask
from ..vocabulary.add_ons import WordError
from ..vocabulary.context import Maybe, Target
from ..vocabulary.parameters import Kind, Parameter
from ..vocabulary.registry import RANKING, Word
from .names import Scope
from .selection import Selection
from .values import Compiled, both, gathered, pure, reference, rows_of

_ACCEPTED = {
    Kind.TARGET: (Kind.VECTOR, Kind.THING, Kind.GROUP),
    Kind.AMOUNT: (Kind.NUMBER, Kind.VECTOR),
    Kind.ANYTHING: tuple(Kind),
    Kind.VECTOR: (Kind.VECTOR,),
}
_EXAMPLES = {
    Kind.NUMBER: "2.5",
    Kind.AMOUNT: "2.5",
    Kind.TRUTH: "true",
    Kind.VECTOR: "(1, 0, 0) or Goal.position",
    Kind.TEXT: '"words"',
    Kind.THING: "nearest(Bird)",
    Kind.GROUP: "a slot, or an object's name without quotes",
    Kind.TARGET: "(1, 0, 0), a slot, or an object's name without quotes",
}


def match(scope: Scope, call: Call, parameters: Mapping[str, Parameter]) -> dict[str, Expression]:
    """The expressions that a call gives, by parameter. Those left out have defaults."""
    positional = [name for name in parameters if name not in RANKING]
    takes = f"It takes: {', '.join(parameters) or 'nothing'}."
    if len(call.arguments) > len(positional):
        raise scope.fail(f"'{call.name}' was given too many values. {takes}")
    given = dict(zip(positional, call.arguments, strict=False))
    for name, value in call.keywords:
        if name not in parameters:
            mend = suggest(name, parameters, takes)
            raise scope.fail(f"'{call.name}' has no parameter '{name}'. {mend}")
        if name in given:
            raise scope.fail(f"'{call.name}' was given '{name}' twice. Remove one.")
        given[name] = value
    for name, parameter in parameters.items():
        if name not in given and parameter.default is None:
            raise scope.fail(f"'{call.name}' needs '{name}'. Add it, as {parameter.kind.value}.")
    return given


def conform(
    scope: Scope, what: str, parameter: Parameter, written: Expression, value: Compiled
) -> Compiled:
    """Check a value's kind, unit and range. A number computed out of range is clamped."""
    if parameter.kind is Kind.THING:
        value = nearest_of(value)
    if value.kind not in _ACCEPTED.get(parameter.kind, (parameter.kind,)):
        raise scope.fail(
            f"{what} must be {parameter.kind.value}, but this is {value.kind.value}. "
            f"Give something like {_EXAMPLES[parameter.kind]}."
        )
    unit = written_unit(written)
    if unit and parameter.unit and unit != parameter.unit:
        raise scope.fail(f"{what} is in {parameter.unit}, not {unit}. Change or drop the unit.")
    if parameter.choices and (value.constant is None or value.constant[0] not in parameter.choices):
        listed = ", ".join(f'"{choice}"' for choice in parameter.choices)
        if value.constant is None:
            raise scope.fail(f"{what} cannot be worked out as it runs. Write one of {listed}.")
        raise scope.fail(f"{what} has no such choice. Use one of {listed}.")
    low, high = parameter.minimum, parameter.maximum
    if value.kind is Kind.NUMBER and (low > -np.inf or high < np.inf):
        if value.constant is not None and not low <= value.constant[0] <= high:
            bound = f"at least {low:g}" if value.constant[0] < low else f"at most {high:g}"
            raise scope.fail(f"{what} cannot be {value.constant[0]:g}. Make it {bound}.")
        if value.constant is not None:
            return value
        return pure(
            Kind.NUMBER, lambda x: np.minimum(np.maximum(x, low), high), [value], scope.origin, what
        )
    return nearest_of(value) if parameter.kind is Kind.TARGET else value


def nearest_of(value: Compiled) -> Compiled:
    """Where one thing is wanted, a group stands for its nearest member."""
    if value.kind is not Kind.GROUP:
        return living(value)

    def run(me: Selection) -> Maybe:
        groups = value.run(me)
        found = np.full(me.count, -1)
        for mask, (group,) in by_group(me, groups.present, [groups.data]):
            view = me.moment.view.group(group)
            found[slice(None) if mask is None else mask] = me.only(mask).nearest(view)
        return reference(found)

    return Compiled(Kind.THING, run)


def living(value: Compiled) -> Compiled:
    """An actor that has been eliminated is absent, and so is a group that has only such."""
    if value.kind not in (Kind.THING, Kind.GROUP):
        return value

    def run(me: Selection) -> Maybe:
        view, (data, present) = me.moment.view, value.run(me)
        if view.present is None:
            return Maybe(data, present)
        if value.kind is Kind.THING:
            return Maybe(data, both(present, view.present[data]))
        empty = [x for x in np.unique(data[data >= 0]).tolist() if not len(view.group(x).members)]
        return Maybe(data, both(present, ~np.isin(data, empty) if empty else None))

    return Compiled(value.kind, run)


def _or_nobody(value: Compiled) -> Compiled:
    def run(me: Selection) -> Maybe:
        data, present = value.run(me)
        return Maybe(
            data if present is None else np.where(present, data, me.moment.view.cast.nobody)
        )

    return Compiled(Kind.GROUP, run)


def by_group(
    me: Selection, present: Mask | None, groups: list[Array]
) -> Iterator[tuple[Mask | None, list[int]]]:
    """Split the present rows by which groups they name. A mask of None is every row."""
    if present is not None and not present.any():
        return
    if all(len(ids) == 1 or ids.min() == ids.max() for ids in groups):
        whole = present is None or present.all()
        yield None if whole or present is None else me.full(present), [int(i[0]) for i in groups]
        return
    table = np.array([me.full(ids) for ids in groups])
    left = np.ones(me.count, bool) if present is None else me.full(present).copy()
    while left.any():
        ids = table[:, left.argmax()]
        mask = left & (table == ids[:, None]).all(axis=0)
        left &= ~mask
        yield mask, ids.tolist()


class BoundCall:
    """A word with its compiled arguments."""

    def __init__(
        self, word: Word, arguments: Mapping[str, Compiled], site: int, origin: Origin
    ) -> None:
        self.word, self.arguments, self.site, self.origin = word, arguments, site, origin
        self._grouped = [name for name, each in word.inputs.items() if each.kind is Kind.GROUP]
        self._by_movement = any(each.by_movement for each in word.inputs.values())
        self._constants = {
            name: each.constant
            for name, each in arguments.items()
            if each.constant is not None and word.inputs[name].kind is not Kind.TARGET
        }
        self._varying = {x: each for x, each in arguments.items() if x not in self._constants}
        for name in self._grouped:
            prepare = _or_nobody if word.inputs[name].may_be_empty else living
            self._varying[name] = prepare(arguments[name])
        self._repeated: tuple[int, dict[str, object]] = (-1, {})

    def _constants_for(self, count: int) -> dict[str, object]:
        if self._repeated[0] != count:
            self._repeated = (
                count,
                {
                    name: data if name in RANKING else np.repeat(data.T, count, axis=-1).T
                    for name, data in self._constants.items()
                },
            )
        return self._repeated[1]

    def batches(self, me: Selection) -> Iterator[tuple[Mask | None, Selection, dict[str, object]]]:
        """The actors that have every argument, split so that each batch names the same groups."""
        values, present = {}, None
        for name, argument in self._varying.items():
            values[name] = argument.run(me)
            present = both(present, values[name].present)
            if present is not None and not present.any():
                return
        kinds = [values[name].data for name in self._grouped]
        if self._by_movement:
            kinds.append(me.planar.astype(np.intp))
        for mask, ids in by_group(me, present, kinds):
            batch = me.only(mask)
            given = dict(self._constants_for(batch.count))
            for name, value in values.items():
                data = value.data if mask is None else rows_of(value.data, mask)
                if name in self._grouped:
                    given[name] = self._group(batch, name, ids[self._grouped.index(name)])
                elif self.word.inputs[name].kind is Kind.TARGET:
                    given[name] = _target(batch, self.arguments[name].kind, batch.full(data))
                else:
                    given[name] = data if name in RANKING else batch.full(data)
            batch.site = self.site
            yield mask, batch, given

    def run(self, batch: Selection, given: Mapping[str, object]) -> Any:
        try:
            return self.word.function(batch, **given)
        except WordError as error:
            batch.fail(self.origin, np.ones(1, bool), str(error))

    def sense(self, kind: Kind, me: Selection) -> Maybe:
        parts = []
        for mask, batch, given in self.batches(me):
            result = as_maybe(self.run(batch, given))
            if mask is None:
                return result
            parts.append((mask, result))
        return gathered(kind, me.count, parts)

    def _group(self, me: Selection, name: str, group: int) -> object:
        cast = me.moment.view.cast
        needs_curve = self.word.inputs[name].needs_curve and group != cast.nobody
        if needs_curve and all(each.prop.line is None for each in cast.groups[group].props):
            message = (
                f"the {name} of '{self.word.name}' is not a curve. Point it at a curve object."
            )
            me.fail(self.origin, np.ones(1, bool), message)
        if self.word.inputs[name].needs_objects and not cast.groups[group].props:
            message = (
                f"the {name} of '{self.word.name}' are actors. "
                "Point it at objects that have no behavior."
            )
            me.fail(self.origin, np.ones(1, bool), message)
        return me.moment.view.group(group)


def as_maybe(result: Array | Maybe) -> Maybe:
    return result if isinstance(result, Maybe) else Maybe(result)


def _target(me: Selection, kind: Kind, data: Array) -> Target:
    if kind is Kind.VECTOR:
        return Target(data, lambda x: np.zeros(me.count) if x == "radius" else v.zeros(me.count))
    return Target(me.about("position", data), lambda name: me.about(name, data))
