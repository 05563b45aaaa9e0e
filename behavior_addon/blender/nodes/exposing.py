"""Change what a socket holds: another kind of value, or a parameter or slot in the sidebar."""

import math
from contextlib import suppress
from typing import Any

from ...language.expression_text import expression_text
from ...model import expressions as tree
from ...model.problems import BehaviorError
from ...model.units import UNITS
from ...vocabulary.attributes import ATTRIBUTES
from ...vocabulary.parameters import Kind, literal
from ...vocabulary.registry import WORDS
from . import edits, literals, settling, sizes
from .graph import place_of, put_at, socket_of
from .grouping import add_node
from .read_values import fail

_THINGS = (Kind.THING, Kind.GROUP, Kind.TARGET)
_MODES = {
    Kind.NUMBER: (literals.NUMBER,),
    Kind.TRUTH: (literals.TRUTH,),
    Kind.VECTOR: (literals.VECTOR, literals.COLOR),
    Kind.TEXT: (literals.TEXT,),
    Kind.THING: (),
    Kind.GROUP: (),
    Kind.TARGET: (literals.VECTOR,),
    Kind.AMOUNT: (literals.NUMBER, literals.VECTOR, literals.COLOR),
}
_ANY = (literals.NUMBER, literals.VECTOR, literals.COLOR, literals.TRUTH, literals.TEXT)


def modes_of(socket: Any) -> tuple[str, ...]:
    # A parameter's default says what kind it is.
    own = _ANY[:-1] if socket.node.spec.key == "param" else _MODES.get(socket.parameter.kind, _ANY)
    return (*own, literals.FORMULA)


def units_of(socket: Any) -> list[str]:
    base = socket.parameter.unit
    return [name for name, unit in UNITS.items() if not base or unit.base == base]


def _value(socket: Any) -> tree.Expression | None:
    with suppress(BehaviorError):
        return literals.held(socket) or socket.parameter.default
    return None


def set_mode(socket: Any, mode: str) -> None:
    """The value stays, where the new kind can hold it."""
    value = _value(socket)
    with edits.quietly(socket.id_data):
        if mode == literals.UNSET:
            literals.put(socket, None)
        elif mode == literals.FORMULA and socket.mode != mode:
            socket.formula = "" if value is None else expression_text(value)
        elif value and (literals.literal(value) or {}).get("mode") == mode:
            literals.put(socket, value)
        socket.mode = mode


def set_unit(socket: Any, unit: str) -> None:
    """Between units of one quantity, the amount stays the same."""
    old, new = UNITS.get(sizes.unit_of(socket)), UNITS.get(unit)
    with edits.quietly(socket.id_data):
        if old and new and old.base == new.base:
            socket.number *= old.factor / new.factor
        socket.mode, socket.unit = literals.NUMBER, unit


def _plain_default(socket: Any) -> tree.Expression:
    """A parameter starts as a plain value, and so cannot follow an attribute or a formula."""
    value, kind = _value(socket), socket.parameter.kind
    held = (value and literals.literal(value)) or {}
    if held.get("mode") == literals.NUMBER:
        number = tree.Number(abs(held["number"]), held["unit"] or socket.parameter.unit)
        return tree.Unary("-", number) if held["number"] < 0 else number
    if held.get("mode") == literals.TEXT or kind is Kind.TEXT:
        fail(socket.node, "The sidebar cannot hold a text. Set it here.")
    if value and held:
        return value
    if socket.mode != literals.UNSET:
        fail(socket.node, "It holds a formula. Put a plain value there, or name a Parameter in it.")
    plain: dict[Kind, tree.Expression] = {
        Kind.TRUTH: tree.Truth(True),
        Kind.VECTOR: tree.Vector(*[tree.Number(0)] * 3),
    }
    return plain.get(kind, tree.Number(1, socket.parameter.unit))


def expose(socket: Any) -> Any:
    """Link a new Parameter node to it, or for objects, a Slot. Gives that node."""
    nodes, owner, parameter = socket.id_data, socket.node, socket.parameter
    if socket.is_linked:
        fail(owner, "That input is linked. Cut the link first.")
    is_slot = parameter.kind in _THINGS and literals.showing(socket) != literals.VECTOR
    default = None if is_slot else _plain_default(socket)
    title = getattr(socket, "key", "") or "_".join(socket.name.lower().split())
    if (
        hasattr(socket, "key")
        or title in ATTRIBUTES
        or title in WORDS
        or len(title) < 4
        or title == "value"
    ):
        # A parameter would hide an attribute or a sensor of its name.
        prefix = "own" if hasattr(socket, "key") else owner.draw_label().lower()
        title = "_".join("".join(x if x.isalnum() else " " for x in f"{prefix} {title}").split())
    with edits.quietly(nodes):
        node = add_node(nodes, "slot" if is_slot else "param", 0, 0, title)
        node.tooltip = parameter.doc.rstrip(".").replace("`", "")
        if is_slot:
            node.kind = "curve" if parameter.needs_curve else "objects"
        else:
            literals.put(socket_of(node.inputs, "default"), default)
            for name, bound in (("minimum", parameter.minimum), ("maximum", parameter.maximum)):
                if math.isfinite(bound):
                    literals.put(socket_of(node.inputs, name), literal(float(bound)))
                    socket_of(node.inputs, name).hide = False
        node.hide = True
        node.width, (x, y) = sizes.wanted_width(node), place_of(owner)
        put_at(
            node, *settling.free_place(node, x - node.width - 30, y - sizes.height_of(owner) + 40)
        )
        nodes.links.new(node.outputs[0], socket)
    return node
