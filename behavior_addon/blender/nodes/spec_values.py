"""The nodes for values and actions: the operators, and one for each word of the vocabulary."""

import sys
from collections.abc import Iterator, Mapping

from ...model import expressions as tree
from ...model import statements as st
from ...vocabulary import parameters as p
from ...vocabulary.add_ons import prefix_of
from ...vocabulary.parameters import Kind, Parameter
from ...vocabulary.registry import RANKING, WORDS, Word
from . import specs as s
from .spec_shared import EVENTS, INPUTS, SIGNALS
from .specs import Field, Holds, Role, Spec

MATHS, INTERVALS, GROUPS = "Maths", "Intervals", "Group"
ACTIONS, SENSORS = "Action", "Sensor"  # these have a submenu for each topic
VARIABLES = ("a", "b", "c")  # of the Expression node
_ARITHMETIC = {
    "+": "Add",
    "-": "Subtract",
    "*": "Multiply",
    "/": "Divide",
    "//": "Divide and Floor",
    "%": "Remainder",
    "**": "Power",
}
_ORDER = {
    "<": "Less Than",
    "<=": "At Most",
    ">": "Greater Than",
    ">=": "At Least",
    "==": "Equal",
    "!=": "Not Equal",
}
_INTERVALS = ("interval", "open", "close", "union", "intersection", "complement", "in", "out")
_MOST_SHOWN = 4  # of a word's parameters; the rest are behind the node's toggle


def arguments(parameters: Mapping[str, Parameter]) -> tuple[Field, ...]:
    return tuple(
        s.value(
            name,
            s.label_of(name),
            each,
            required=each.default is None,
            extra=each.default is not None
            and (at >= _MOST_SHOWN or name in ("priority", "stream")),
        )
        for at, (name, each) in enumerate(parameters.items())
    )


def _binary(key: str, doc: str, words: Mapping[str, str], side: Parameter, result: Kind) -> Spec:
    return Spec(
        key,
        s.label_of(key),
        doc,
        MATHS,
        Role.VALUE,
        tree.Binary,
        (
            s.choice("operator", "", "What it does", words),
            *(s.needed(name, label, side) for name, label in (("left", "A"), ("right", "B"))),
        ),
        result=result,
        caption=lambda node: words[node.operator],
        width=150,
    )


def _operator(key: str, doc: str, kind: type, result: Kind, *fields: Field, **fixed: str) -> Spec:
    return Spec(
        key, s.label_of(key), doc, MATHS, Role.VALUE, kind, fields, fixed, result, width=150
    )


def _form(word: str, doc: str, category: str, result: Kind, parameter: Parameter) -> Spec:
    return Spec(
        f"form_{word}",
        s.label_of(word),
        doc,
        category,
        Role.VALUE,
        tree.Call,
        (s.needed("subject", "Of", parameter),),
        result=result,
        word=word,
    )


_ASKED, _EACH = s.anything("A state or a relation"), p.amount("A value for each source")
_STATUS = f"{SENSORS}/Status"
# fmt: off
OPERATORS = (
    Spec(
        "name", "Name", "A parameter, slot, attribute, class, variable or object, by its name",
        INPUTS, Role.VALUE, tree.Name, (s.named("name", "", "The name", "values"),),
        result=Kind.ANYTHING,
        caption=lambda node: node.subject or "Name",
        color=(0.36, 0.22, 0.1),
        width=130,
    ),
    Spec(
        "value", "Value", "One value, to link to several nodes", INPUTS, Role.VALUE, object,
        (s.needed("value", "Value", p.amount("The value", 1)),),
        result=Kind.AMOUNT,
    ),
    Spec(
        "expression", "Expression", "A formula, as in the text language. It can use a, b and c",
        INPUTS, Role.VALUE, object,
        (
            Field("formula", Holds.TEXT, "", "Such as: 2 * a + speed", required=True),
            *(s.option(name, name, s.anything("A value for the formula")) for name in VARIABLES),
        ),
        result=Kind.ANYTHING,
        width=220,
    ),
    Spec(
        "member", "Attribute Of", "An attribute of an actor or object, or a part of a vector",
        INPUTS, Role.VALUE, tree.Member,
        (
            s.named("name", "", "What to read", "members"),
            s.needed("owner", "Of", p.target("Whose")),
        ),
        result=Kind.ANYTHING,
        width=150,
    ),
    _binary(
        "math",
        "Arithmetic on numbers and vectors",
        _ARITHMETIC,
        p.amount("A number or vector", 1),
        Kind.AMOUNT,
    ),
    _binary("compare", "Compare two values", _ORDER, p.amount("A value", 0), Kind.TRUTH),
    _binary(
        "and_or",
        "Join two conditions",
        {"and": "And", "or": "Or"},
        s.condition("A condition"),
        Kind.TRUTH,
    ),
    _operator(
        "not", "The opposite of a condition", tree.Unary, Kind.TRUTH,
        s.needed("operand", "Condition", s.condition("A condition")),
        operator="not",
    ),
    _operator(
        "negate", "Minus a number or vector", tree.Unary, Kind.AMOUNT,
        s.needed("operand", "Value", p.amount("A number or vector")),
        operator="-",
    ),
    _operator(
        "choose", "One value or another, by a condition", tree.Choice, Kind.ANYTHING,
        s.needed("condition", "If", s.condition("What to test")),
        s.needed("then", "Then", s.anything("Where it holds")),
        s.needed("otherwise", "Else", s.anything("Where it does not")),
    ),
    _operator(
        "vector", "A vector from three numbers", tree.Vector, Kind.VECTOR,
        *(s.needed(axis, axis.upper(), p.number("One of its parts", 0)) for axis in "xyz"),
    ),
    _form(
        "object",
        "An object or collection, whatever its name",
        INPUTS,
        Kind.GROUP,
        Parameter(Kind.TEXT, "Its name"),
    ),
    _form(
        "happened",
        "Whether an event ended the last sync",
        EVENTS,
        Kind.TRUTH,
        s.anything("An event"),
    ),
    _form("times", "How often an event has fired", EVENTS, Kind.NUMBER, s.anything("An event")),
    _form("status", "A state's or relation's status, as a text", _STATUS, Kind.TEXT, _ASKED),
    _form("active", "Whether a state or relation is active", _STATUS, Kind.TRUTH, _ASKED),
    _form("ended", "Whether a state or relation has ended", _STATUS, Kind.TRUTH, _ASKED),
    *(
        _form(f"{how}_of", f"Under Finally: the {noun} over the sources", MATHS, Kind.AMOUNT, _EACH)
        for how, noun in (("sum", "sum"), ("mean", "mean"), ("min", "least"), ("max", "most"))
    ),
)

GROUPING = (
    Spec(
        "group", "Group", "Another tree: its threads, machine or relations, steps and values",
        GROUPS, Role.GROUP, object,
        color=(0.14, 0.25, 0.14),
        caption=lambda node: node.inner.name if node.inner else "Group",
        icon="NODETREE",
        width=210,
    ),
    Spec(
        "group_input", "Group Input", "A value that each use of this group gives it",
        GROUPS, Role.GROUP, object,
        (
            s.title("The socket's label"),
            s.value("value", "Default", s.anything("If it is given none")),
        ),
        result=Kind.ANYTHING,
    ),
    Spec(
        "group_output", "Group Output", "A value that this group gives",
        GROUPS, Role.GROUP, object,
        (s.title("The socket's label"), s.needed("value", "Value", s.anything("What it gives"))),
    ),
    Spec(
        "group_steps", "Group Steps", "The steps that this group stands for in a chain",
        GROUPS, Role.GROUP, object, (s.chain("Steps", "What the group does"),),
        width=130,
    ),
)
# fmt: on


def _category(word: Word) -> str:
    if word.role in ("signal", "presence"):
        return INTERVALS if word.name in _INTERVALS else SIGNALS
    topic = (sys.modules[word.function.__module__].__doc__ or "Other").partition("\n")[0]
    if word.role == "maths" or word.function.__module__.endswith(".maths"):
        return MATHS
    return f"{SENSORS if word.result else ACTIONS}/{topic.rstrip('.')}"


def word_specs() -> Iterator[Spec]:
    for word in (each for each in WORDS.values() if not prefix_of(each.name)):
        role, kind = (Role.VALUE, tree.Call) if word.result else (Role.LINE, st.Do)
        yield Spec(
            f"word_{word.name}",
            s.label_of(word.name),
            word.doc.rstrip(".").replace("`", ""),
            _category(word),
            role,
            kind,
            arguments(word.inputs),
            result=word.result,
            word=word.name,
        )


def positional(spec: Spec) -> list[str]:
    """The parameters that a call may give without their names."""
    return [each.name for each in spec.fields if each.name not in RANKING]
