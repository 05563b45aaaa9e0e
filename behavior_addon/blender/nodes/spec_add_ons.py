"""The nodes for other add-ons' words.

All share two node classes and a socket class of ours, and a node stores the word that it stands
for. So it can be read, edited, copied and saved while its add-on is away.
"""

from dataclasses import replace
from functools import lru_cache

from ...model import statements as st
from ...model.expressions import Call
from ...vocabulary import add_ons
from ...vocabulary.parameters import Kind
from ...vocabulary.registry import WORDS
from . import specs as s
from .spec_values import arguments
from .specs import Role, Spec

_NO_WORD = "(none)"
ACTION, SENSOR = SPECS = (
    Spec(
        "add_on_action",
        "Add-on Action",
        "An action of another add-on",
        "",
        Role.LINE,
        st.Do,
        word=_NO_WORD,
        of_add_on=True,
    ),
    Spec(
        "add_on_sensor",
        "Add-on Sensor",
        "A sensor of another add-on",
        "",
        Role.VALUE,
        Call,
        result=Kind.ANYTHING,
        word=_NO_WORD,
        of_add_on=True,
    ),
)


def of_word(name: str) -> Spec | None:
    """For a new node. None unless an add-on declares that word."""
    if name not in WORDS or not add_ons.prefix_of(name):
        return None
    return of_node(SENSOR if WORDS[name].result else ACTION, name, ())


def of_node(kind: Spec, name: str, sockets: tuple[str, ...]) -> Spec:
    """The word's inputs, and then any others that the node has, since they may hold values."""
    return _spec(kind, name, sockets, add_ons.edition())


@lru_cache(maxsize=1024)
def _spec(kind: Spec, name: str, sockets: tuple[str, ...], _edition: int) -> Spec:
    word = WORDS.get(name) if add_ons.prefix_of(name) else None
    inputs = word.inputs if word else {}
    unknown = s.anything("An input that no enabled add-on declares")
    left = (s.value(x, s.label_of(x), unknown) for x in sockets if x not in inputs)
    return replace(
        kind,
        label=s.label_of(name.replace(add_ons.JOINT, "_")) or kind.label,
        doc=word.doc.rstrip(".").replace("`", "") if word else kind.doc,
        fields=(*arguments(inputs), *left),
        result=kind.result and ((word and word.result) or kind.result),
        word=name or _NO_WORD,
    )
