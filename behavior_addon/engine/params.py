"""A document's parameters: their kinds, defaults and ranges, and the values that users give."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.document import Document, Param
from ..model.expressions import Call, Expression, written_unit
from ..model.problems import BehaviorError, Origin, suggest
from ..space.arrays import Array
from ..vocabulary.parameters import Kind, Parameter, number
from .expressions import compile_as, compile_expression, fixed_value
from .names import Scope
from .values import Compiled, constant


@dataclass(frozen=True)
class Control:
    """A parameter as the sidebar and the command line show it."""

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
        if kind is Kind.TEXT:
            raise scope.fail("A parameter cannot be a text. Use a number, a vector, true or false.")
        whole = document.counts_actors(param.name)
        low = _bound(scope, param.minimum, 0 if whole else -np.inf)
        unit = written_unit(param.default)
        parameter = Parameter(
            kind, param.tooltip, None, unit, low, _bound(scope, param.maximum, np.inf)
        )
        if param.name in given:
            scope = Scope(Origin(f"{document.origin.source}, the value for {param.name}"))
        written = given.get(param.name, param.default)
        value = fixed_value(scope.origin, compile_as(scope, f"'{param.name}'", parameter, written))
        if whole and (kind is not Kind.NUMBER or value[0] % 1):
            raise scope.fail(f"'{param.name}' counts actors. Make it a whole number.")
        known[param.name] = constant(kind, value[0])
        result.append(Control(param, parameter, value, whole))
    return result


def first_values(document: Document, values: Mapping[str, Array]) -> dict[str, Compiled]:
    """Parameters' values on the first frame, for whatever is worked out once."""
    return {
        each.name: constant(each.type.kind, values[each.name][0]) for each in controls(document)
    }


def _bound(scope: Scope, written: Expression | None, otherwise: float) -> float:
    if written is None:
        return otherwise
    return float(fixed_value(scope.origin, compile_as(scope, "A bound", number(""), written))[0])
