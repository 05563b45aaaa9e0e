"""A document's parameters: their kinds, defaults and ranges, and the values that users give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..model.document import Document, Param
from ..model.expressions import Call, Expression, Name, Text, written_unit
from ..model.problems import BehaviorError, Origin, suggest
from ..space.arrays import Array
from ..vocabulary.parameters import Kind, Parameter
from .expressions import compile_as, compile_expression, fixed_bound, fixed_value
from .names import Scope
from .values import Compiled, constant


@dataclass(frozen=True)
class Control:
    """A parameter as the sidebar and the command line show it.

    A choice is stored as its place among the words, so that it can be keyed like any number.
    """

    param: Param
    type: Parameter
    default: Array  # one row
    whole: bool

    @property
    def name(self) -> str:
        return self.param.name

    @property
    def is_color(self) -> bool:
        return isinstance(self.param.default, Call) and self.param.default.name == "rgb"

    def meant(self, stored: Array) -> Array:
        """Stored values as expressions and users see them."""
        words = np.array(self.type.choices, object)
        return words.take(np.rint(stored).astype(int), mode="clip") if len(words) else stored

    def plain(self, stored: Array) -> object:
        """The first of some stored values, as a user would give it in Python."""
        return self.meant(stored).tolist()[0]

    def fixed(self, meant: object) -> Compiled:
        return replace(constant(self.type.kind, meant), choices=self.type.choices)


def controls(document: Document, given: Mapping[str, Expression] | None = None) -> list[Control]:
    """The parameters in order. Those `given` replace defaults, and later defaults follow them."""
    given = given or {}
    names = [param.name for param in document.all(Param)]
    for name in given:
        if name not in names:
            listed = f"It has: {', '.join(names)}." if names else "It has none."
            mend = suggest(name, names, listed)
            raise BehaviorError(document.origin, f"There is no parameter '{name}'. {mend}")
    result = []
    known: dict[str, Compiled] = {}
    for param in document.all(Param):
        scope = Scope(param.origin, fixed=known)
        kind = compile_expression(scope, param.default).kind
        _check_choices(scope, param, kind)
        whole = document.counts_actors(param.name)
        low = fixed_bound(scope, param.minimum, 0 if whole else -np.inf)
        unit = written_unit(param.default)
        high = fixed_bound(scope, param.maximum, np.inf)
        parameter = Parameter(kind, param.tooltip, None, unit, low, high, param.choices)
        written = given.get(param.name, param.default)
        if param.name in given:
            scope = Scope(Origin(f"{document.origin.source}, the value for {param.name}"))
            if param.choices and isinstance(written, Name):  # a shell takes the quotes off
                written = Text(written.name)
        value = fixed_value(scope.origin, compile_as(scope, f"'{param.name}'", parameter, written))
        if whole and (kind is not Kind.NUMBER or value[0] % 1):
            raise scope.fail(f"'{param.name}' counts actors. Make it a whole number.")
        stored = np.array([param.choices.index(value[0])]) if param.choices else value
        result.append(Control(param, parameter, stored, whole))
        known[param.name] = result[-1].fixed(value[0])
    return result


def _check_choices(scope: Scope, param: Param, kind: Kind) -> None:
    example = f'param {param.name} = "calm", one of ("calm", "wild")'
    if kind is Kind.TEXT and not param.choices:
        raise scope.fail(f"A parameter that is a text needs its choices. Write it like: {example}")
    is_measured = param.minimum or param.maximum or param.fits_size
    if param.choices and (kind is not Kind.TEXT or is_measured):
        raise scope.fail(f"A choice is a text, with no range or size. Write it like: {example}")
    if len(set(param.choices)) < len(param.choices):
        raise scope.fail(f"'{param.name}' lists a choice twice. Remove one.")


def first_values(document: Document, values: Mapping[str, Array]) -> dict[str, Compiled]:
    """Parameters' values on the first frame, for whatever is worked out once."""
    return {x.name: x.fixed(x.meant(values[x.name])[0]) for x in controls(document)}
