"""How much room a node takes. Blender knows that only once it has drawn the node."""

from collections.abc import Iterator
from typing import Any

from . import literals
from .graph import is_value
from .specs import Field, Holds, Role

CHARACTER = 6.3  # the mean width of one, at an interface scale of 1
COLLAPSED = 30
SOCKET = 22
_HEADER, _BUTTON, _PADDING = 32, 25, 8
_WIDEST = 520


def shown_properties(node: Any) -> Iterator[Field]:
    for each in (each for each in node.spec.fields if each.is_property):
        if not each.extra or node.show_all or getattr(node, each.id):
            yield each


def shown_sockets(sockets: Any) -> list[Any]:
    return [each for each in sockets if not each.hide or each.is_linked]


def has_widget(socket: Any) -> bool:
    return is_value(socket) and not socket.is_output and not socket.is_linked


def takes_named_values(node: Any) -> bool:
    return any(each.holds is Holds.VALUES for each in node.spec.fields)


def unit_of(socket: Any) -> str:
    is_number = literals.showing(socket) == literals.NUMBER
    return str(socket.unit or socket.parameter.unit) if is_number else ""


def height_of(node: Any) -> float:
    inputs, outputs = shown_sockets(node.inputs), shown_sockets(node.outputs)
    if node.hide:
        return COLLAPSED + 10 * max(len(inputs) - 2, len(outputs) - 2, 0)
    vectors = sum(has_widget(x) and literals.showing(x) == literals.VECTOR for x in inputs)
    buttons = len(list(shown_properties(node))) + takes_named_values(node)
    buttons += node.spec.key in ("group", "set") or bool(getattr(node, "inner", None))
    many = sum(5 * len(each.links) for each in inputs if each.is_multi_input)
    rows = SOCKET * (len(inputs) + len(outputs)) + _BUTTON * (buttons + vectors)
    return _HEADER + rows + many + _PADDING * bool(buttons)


def label_width(label: str) -> float:
    return CHARACTER * len(label) + 14 if label else 0


def wanted_width(node: Any) -> float:
    """Enough for all that it shows, within reason."""
    needs = [CHARACTER * len(node.draw_label()) + (75 if node.hide else 50)]
    for each in () if node.hide else shown_properties(node):
        if isinstance(text := getattr(node, each.id), str) and each.holds is not Holds.CHOICE:
            label = "" if each.holds is Holds.TITLE else each.label
            needs.append(
                label_width(label) + CHARACTER * len(text) + 75 + 20 * (each.icon != "NONE")
            )
    for socket in () if node.hide else filter(has_widget, shown_sockets(node.inputs)):
        label, mode = getattr(socket, "key", socket.name), literals.showing(socket)
        text = "0" * 22 if mode == literals.VECTOR else literals.summary(socket)
        if mode == literals.NUMBER:
            text = f"{socket.number:.2f} ({unit_of(socket)})"
        needs.append(
            label_width(label)
            + CHARACTER * len(text)
            + (60 if mode == literals.NUMBER else 90)
            + 35 * hasattr(socket, "key")
        )
    least = 100 if node.hide and node.spec.role is Role.VALUE else node.spec.width
    return float(min(max(least, *needs), _WIDEST))
