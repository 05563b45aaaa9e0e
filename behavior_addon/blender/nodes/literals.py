"""The value that an unlinked socket holds: a plain one in a widget, or a name or formula."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...language.expression_text import expression_text
from ...language.parser import parse_value
from ...model import expressions as tree
from ...model.expressions import Expression
from ...model.problems import BehaviorError
from ...vocabulary.parameters import Kind
from .specs import ADD_ON

UNSET, NUMBER, VECTOR, COLOR, TRUTH, TEXT, FORMULA = MODES = (
    *("UNSET", "NUMBER", "VECTOR", "COLOR", "TRUTH", "TEXT", "FORMULA"),
)
_LEAST, _LARGEST = 1e-3, 1e30  # a widget would show less as 0


@lru_cache(maxsize=4096)
def _number(value: float, unit: str = "") -> Expression:
    """Blender stores single precision. The shortest decimal that gives it is what was meant."""
    number = tree.Number(abs(float(str(np.nan_to_num(np.float32(value))))), unit)
    return tree.Unary("-", number) if value < 0 else number


def _plain(expression: Expression) -> tuple[float, str] | None:
    match expression:
        case tree.Number(value, unit):
            found = float(value), unit
        case tree.Unary("-", tree.Number(value, unit)):
            found = -float(value), unit
        case _:
            return None
    fits = not found[0] or _LEAST <= abs(found[0]) < _LARGEST
    return found if fits and _number(*found) == expression else None


def literal(expression: Expression) -> dict[str, Any] | None:
    """The properties of a socket that holds just this in a widget, if one can."""
    if number := _plain(expression):
        return {"mode": NUMBER, "number": number[0], "unit": number[1]}
    parts = [_plain(part) for part in tree.children(expression)]
    numbers = [part[0] for part in parts if part and not part[1]]
    match expression:
        case tree.Truth(truth):
            return {"mode": TRUTH, "truth": truth}
        case tree.Text(text) if text and text.isprintable():
            return {"mode": TEXT, "text": text}
        case tree.Vector() if len(numbers) == 3:
            return {"mode": VECTOR, "vector": numbers}
        case tree.Call("rgb", (_, _, _), ()) if len(numbers) == 3 and min(numbers) >= 0:
            return {"mode": COLOR, "tint": numbers}
    return None


@lru_cache(maxsize=4096)
def _parsed(formula: str) -> Expression | BehaviorError:
    try:
        return parse_value(formula, "")
    except BehaviorError as error:
        return error


def parsed(formula: str) -> Expression:
    if isinstance(result := _parsed(formula), BehaviorError):
        raise result.with_traceback(None)
    return result


def held(socket: Any) -> Expression | None:
    """None if it is not set. Raises `BehaviorError` for a formula that cannot be read."""
    mode = socket.mode
    if mode == UNSET:
        return None
    if mode == FORMULA:
        return parsed(socket.formula) if socket.formula.strip() else None
    if mode == NUMBER:
        return _number(socket.number, socket.unit)
    if mode == VECTOR:
        return tree.Vector(*map(_number, socket.vector))
    if mode == COLOR:
        return tree.Call("rgb", tuple(map(_number, socket.tint)))
    return tree.Truth(socket.truth) if mode == TRUTH else tree.Text(socket.text)


def showing(socket: Any) -> str:
    """The mode whose widget a socket has. One that is not set shows its default."""
    if socket.mode != UNSET:
        return str(socket.mode)
    parameter = socket.parameter
    if parameter.kind is Kind.TEXT:
        return TEXT
    return str(((parameter.default and literal(parameter.default)) or {}).get("mode", FORMULA))


def summary(socket: Any) -> str:
    """Its own value, as the text language has it."""
    if socket.mode == FORMULA:
        return str(socket.formula)
    value = held(socket) or socket.parameter.default
    return "" if value is None else expression_text(value)


def show_default(socket: Any) -> None:
    """Our own sockets have their defaults in their classes. Call it quietly."""
    if socket.bl_idname == ADD_ON and socket.mode == UNSET and socket.parameter.default:
        shown = literal(socket.parameter.default) or {}
        for name in shown.keys() & {"number", "vector", "truth"}:
            setattr(socket, name, shown[name])


def put(socket: Any, expression: Expression | None) -> None:
    """Call it quietly."""
    if expression is None:
        for name in ("mode", "unit", "number", "vector", "truth", "text", "formula"):
            socket.property_unset(name)
        show_default(socket)
        return
    values = literal(expression) or {"mode": FORMULA, "formula": expression_text(expression)}
    for name, value in values.items():
        setattr(socket, name, value)
