"""The socket classes. Their ids and properties are part of the file format."""

from collections.abc import Iterator
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, NodeSocket, UILayout

from ...language.expression_text import expression_text
from ...model.problems import BehaviorError
from ...vocabulary.parameters import Kind, Parameter
from . import drawing, edits, literals, naming
from .catalog import specs
from .specs import ADD_ON, ARROW, FEED, FREE, PART, STEP, Color, Field, Holds, result_type

FIXED: Any = {"options": set()}  # not keyable: a Parameter node is the way to key a value
_ORANGE: Color = (0.93, 0.62, 0.36)
_COLORS: dict[Kind, Color] = {
    Kind.NUMBER: (0.63, 0.63, 0.63),
    Kind.TRUTH: (0.8, 0.65, 0.84),
    Kind.VECTOR: (0.39, 0.39, 0.78),
    Kind.TEXT: (0.44, 0.7, 1.0),
    Kind.THING: _ORANGE,
    Kind.GROUP: _ORANGE,
    Kind.TARGET: _ORANGE,
    Kind.AMOUNT: (0.55, 0.55, 0.72),
    Kind.ANYTHING: (0.78, 0.78, 0.5),
}
_STRUCTURAL: dict[str, Color] = {
    STEP: (0.95, 0.95, 0.95),
    PART: (0.4, 0.75, 0.45),
    FEED: (0.25, 0.8, 0.75),
    ARROW: drawing.AMBER,
}
_SOFT_LIMIT = 1e6


def edited(holder: Any, _: Context) -> None:
    if not edits.is_quiet():
        edits.touch(holder.id_data)


def comments() -> dict[str, Any]:
    """The properties that hold what a text has after its # signs."""
    return {name: StringProperty(update=edited) for name in ("comment_above", "comment_beside")}


def _entering(mode: str) -> Any:
    """A widget shows the default until it is touched, and holds the value from then on."""

    def update(socket: Any, _: Context) -> None:
        if edits.is_quiet():
            return
        with edits.quietly(socket.id_data):
            socket.mode = mode
            if mode == literals.FORMULA:
                _take_formula(socket)
            elif mode == literals.TEXT and not socket.text:
                literals.put(socket, None)

    return update


def _take_formula(socket: Any) -> None:
    """A plain value that is typed in gets its own widget."""
    try:
        value = literals.held(socket)
    except BehaviorError:
        return  # the node says what is wrong
    if value is None or literals.literal(value):
        literals.put(socket, value)


def _value_properties(label: str, parameter: Parameter) -> dict[str, Any]:
    given = (parameter.default and literals.literal(parameter.default)) or {}
    doc = parameter.doc.rstrip(".").replace("`", "")
    if parameter.default is not None:
        doc += f". Default: {expression_text(parameter.default)}"

    def described(mode: str) -> dict[str, Any]:
        return {"name": label, "description": doc, "update": _entering(mode), **FIXED}

    return {
        "mode": EnumProperty(items=[(x, x, "") for x in literals.MODES], update=edited, **FIXED),
        "unit": StringProperty(update=edited),
        "number": FloatProperty(
            default=given.get("number", 0),
            soft_min=max(parameter.minimum, -_SOFT_LIMIT),
            soft_max=min(parameter.maximum, _SOFT_LIMIT),
            step=100 if parameter.unit.startswith("deg") else 10,
            **described(literals.NUMBER),
        ),
        "vector": FloatVectorProperty(
            default=given.get("vector", (0, 0, 0)), **described(literals.VECTOR)
        ),
        "tint": FloatVectorProperty(
            subtype="COLOR", min=0, soft_max=1, **described(literals.COLOR)
        ),
        "truth": BoolProperty(default=given.get("truth", False), **described(literals.TRUTH)),
        "text": StringProperty(search=naming.texts_for, **described(literals.TEXT)),
        "formula": StringProperty(search=naming.search("values"), **described(literals.FORMULA)),
    }


def _draw(socket: Any, _: Context, layout: UILayout, node: Any, text: str) -> None:
    drawing.socket(layout, socket, node, text)


def _class(name: str, color: Color, properties: dict[str, Any], **attributes: Any) -> type:
    body = {
        "bl_idname": name,
        "bl_label": attributes.pop("label", "Behavior"),
        "__annotations__": properties,
        "draw": _draw,
        "draw_color_simple": classmethod(lambda _: (*color, 1.0)),
    }
    return type(name, (NodeSocket,), body | attributes)


def _value_class(name: str, of: Field) -> type:
    parameter = of.parameter or Parameter(Kind.ANYTHING, of.doc)
    properties = _value_properties(of.label, parameter)
    if of.holds is Holds.VALUES:
        search = naming.search(of.offers)
        key = StringProperty(name=of.label, description=of.doc, search=search, update=edited)
        properties |= {"key": key, **comments()}
    label = parameter.kind.value.capitalize()
    return _class(
        name,
        _COLORS[parameter.kind],
        properties,
        label=label,
        carries_value=True,
        parameter=parameter,
    )


def _declared(socket: Any) -> Parameter:
    parameter: Parameter = socket.node.spec.by_id[socket.identifier].parameter
    return parameter


def _add_on_class() -> type:
    """One for all the inputs of other add-ons' words, which each look up what they are."""
    return _class(
        ADD_ON,
        _COLORS[Kind.ANYTHING],
        _value_properties("Value", Parameter(Kind.ANYTHING, "A value for an add-on's word")),
        label="Value",
        carries_value=True,
        parameter=property(_declared),
        draw_color=lambda socket, _, __: (*_COLORS[socket.parameter.kind], 1.0),
    )


def classes() -> Iterator[type]:
    yield from (_class(name, color, {}) for name, color in _STRUCTURAL.items())
    for kind, color in _COLORS.items():
        yield _class(
            result_type(kind), color, {}, label=kind.value.capitalize(), carries_value=True
        )
    yield _value_class(FREE, Field("value", Holds.VALUE, "Value", "A value for the group"))
    yield _add_on_class()
    for spec in specs().values():
        for each in (x for x in spec.fields if x.holds in (Holds.VALUE, Holds.VALUES)):
            yield _value_class(spec.socket_type(each), each)
