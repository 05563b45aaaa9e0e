"""How much room a node takes. Blender knows that only once it has drawn the node."""

from collections.abc import Iterator
from typing import Any

from . import literals
from . import specs as s
from .graph import inner_of, is_value
from .specs import Field, Holds, Role

CHARACTER = 6.3  # the mean width of one, at an interface scale of 1
COLLAPSED = 30
SOCKET = 22
_HEADER, _BUTTON, _PADDING = 32, 25, 8
_WIDEST = 520
_ROOMY = (s.BEFORE, s.OF, s.ENTER, s.RESULT, s.FEEDS)  # rows that can spare room for the toggle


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


def has_inside(node: Any) -> bool:
    """Tab leaves an empty tree in a state that was only looked into."""
    return inner_of(node) is not None and len(node.inner.nodes) > 0


def toggle_socket(node: Any) -> Any:
    """That in whose row is the toggle for a node's other settings."""
    if node.spec.role is Role.ITEM:
        return None
    return next((x for x in (*node.inputs[:1], *node.outputs[:1]) if x.identifier in _ROOMY), None)


def has_toggle_among_buttons(node: Any) -> bool:
    return bool(node.spec.has_extras) and toggle_socket(node) is None


def unit_of(socket: Any) -> str:
    is_number = literals.showing(socket) == literals.NUMBER
    return str(socket.unit or socket.parameter.unit) if is_number else ""


def height_of(node: Any) -> float:
    inputs, outputs = shown_sockets(node.inputs), shown_sockets(node.outputs)
    if node.hide:
        return COLLAPSED + 10 * max(len(inputs) - 2, len(outputs) - 2, 0)
    vectors = sum(has_widget(x) and literals.showing(x) == literals.VECTOR for x in inputs)
    buttons = len(list(shown_properties(node))) + takes_named_values(node)
    buttons += node.spec.key in ("group", "set") or has_inside(node)
    many = sum(5 * len(each.links) for each in inputs if each.is_multi_input)
    rows = SOCKET * (len(inputs) + len(outputs)) + _BUTTON * (buttons + vectors)
    return _HEADER + rows + many + _PADDING * bool(buttons)


def label_width(label: str) -> float:
    return CHARACTER * len(label) + 14 if label else 0


def key_width(node: Any) -> float:
    """Of the column of names, on a node that takes named values."""
    return max(label_width(x.key or x.name) for x in node.inputs if hasattr(x, "key")) + 35


def wanted_width(node: Any) -> float:
    """Enough for all that it shows, within reason."""
    needs = [CHARACTER * len(node.draw_label()) + (75 if node.hide else 50)]
    for row, each in enumerate(() if node.hide else shown_properties(node)):
        if isinstance(text := getattr(node, each.id), str) and each.holds is not Holds.CHOICE:
            label = "" if each.holds is Holds.TITLE else each.label
            icons = (each.icon != "NONE") + (row == 0 and has_toggle_among_buttons(node))
            needs.append(label_width(label) + CHARACTER * len(text) + 75 + 20 * icons)
    for socket in () if node.hide else filter(has_widget, shown_sockets(node.inputs)):
        mode = literals.showing(socket)
        text = "0" * 22 if mode == literals.VECTOR else literals.summary(socket)
        if mode == literals.NUMBER:
            text = f"{socket.number:.2f} ({unit_of(socket)})"
        label_room = key_width(node) if hasattr(socket, "key") else label_width(socket.name)
        needs.append(label_room + CHARACTER * len(text) + (60 if mode == literals.NUMBER else 90))
    least = 100 if node.hide and node.spec.role is Role.VALUE else node.spec.width
    return float(min(max(least, *needs), _WIDEST))
