"""Write an expression into a socket: as its own value if that reads well, or else as nodes."""

import json
from collections.abc import Callable
from typing import Any

from ...language.expression_text import expression_text
from ...model import expressions as tree
from ...model.expressions import Expression
from . import literals
from .catalog import for_call, for_element, keyed
from .graph import socket_of
from .spec_values import positional
from .specs import RESULT, Spec

_INLINE, _ONE_NODE = 32, 60  # characters
_DEEPEST = 12
NewNode = Callable[[Any, Spec], Any]


def write_value(new: NewNode, socket: Any, value: Expression | None, depth: int = 0) -> None:
    if value is None:
        return
    has_calls = any(isinstance(each, tree.Call) for each in tree.walk(value))
    is_short = len(expression_text(value)) <= _INLINE
    is_plain = not has_calls and (is_short or not tree.children(value))
    if literals.literal(value) or is_plain or (is_short and _spec_for(value) is None):
        literals.put(socket, value)
    else:
        link_value(new, socket, value, depth)


def link_value(new: NewNode, socket: Any, value: Expression, depth: int = 0) -> None:
    """Always as a node of its own."""
    nodes, spec = socket.id_data, _spec_for(value) if depth < _DEEPEST else None
    node = new(nodes, spec or keyed("expression"))
    if spec is None:
        node.formula = expression_text(value)
    elif isinstance(value, tree.Call):
        write_call(new, node, value, depth + 1)
    else:
        for each in spec.fields:
            if each.is_property:
                setattr(node, each.id, getattr(value, each.name))
            else:
                write_value(
                    new, socket_of(node.inputs, each.id), getattr(value, each.name), depth + 1
                )
        node.hide = isinstance(value, tree.Name)
    socket.hide = False
    nodes.links.new(socket_of(node.outputs, RESULT), socket)


def _spec_for(value: Expression) -> Spec | None:
    """None where a formula is clearer. Sensors and conditions are worth their nodes."""
    if isinstance(value, tree.Call):
        spec = for_call(tree.Call, value)
        is_maths = spec is not None and spec.category == keyed("math").category
        return None if is_maths and len(expression_text(value)) <= _ONE_NODE else spec
    is_test = getattr(value, "operator", "") in (*tree.COMPARISONS, "and", "or", "not")
    if is_test or isinstance(value, tree.Name) or len(expression_text(value)) > _ONE_NODE:
        return for_element(value)
    return None


def write_call(new: NewNode, node: Any, call: tree.Call, depth: int = 0) -> None:
    given = (*zip(positional(node.spec), call.arguments, strict=False), *call.keywords)
    for name, value in given:
        write_value(new, socket_of(node.inputs, name), value, depth)
    hints = {"positional": len(call.arguments), "keywords": [name for name, _ in call.keywords]}
    node.written = json.dumps(hints)
