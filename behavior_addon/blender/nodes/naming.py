"""The names in a behavior: those that a field offers, new ones, and renaming."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Context

from ...engine.threads.events import OFFERS as ENGINE_EVENTS
from ...language.expression_text import quoted
from ...language.line_text import events_text
from ...language.lines import KEYWORDS
from ...model import document as model
from ...model import machines, relations
from ...model import statements as st
from ...vocabulary.attributes import ATTRIBUTES, READ_ONLY
from ...vocabulary.channels import CHANNELS
from ...vocabulary.registry import WORDS
from ..properties import has_settings, settings
from . import edits, reading
from .catalog import key_of, spec_of
from .graph import family, is_value, tops
from .specs import Holds, Role, Spec

_SETTABLE = [name for name in ATTRIBUTES if name not in READ_ONLY]
_VARIABLES = (st.Let, machines.Variable, machines.Output, relations.Strength, relations.Switch)
_RUNNERS = (model.Thread, model.Script, machines.Machine, relations.Relation)
_INPUTS = (machines.Input, machines.ControlParameter)


class _Known:
    """What the behaviors that a tree is part of declare."""

    def __init__(self, tree: Any) -> None:
        self._nodes = [node for each in family(tree) for node in each.nodes if spec_of(node)]
        self._documents = [reading.read(top).document for top in tops(tree)]

    def titles(self, *kinds: type) -> list[str]:
        nodes = (node for node in self._nodes if issubclass(node.spec.model, kinds))
        return [node.title for node in nodes if getattr(node, "title", "")]

    def attributes(self, key: str = "actor") -> list[str]:
        sockets = (x for node in self._nodes if key_of(node) == key for x in node.inputs)
        return [each.key for each in sockets if each.key]

    def shared(self) -> list[str]:
        return [f"{st.WORLD}.{name}" for name in self.attributes("world")]

    def events(self) -> Iterator[str]:
        for line in (line for each in self._documents for line in each.lines()):
            own = (line.event,) if isinstance(line, st.Raise) else getattr(line, "requests", ())
            yield from (events_text((event,)) for event in (*own, *model.heeded(line)))
            if isinstance(line, st.Do):
                yield line.call.name
        yield from self.titles(model.EventSet, relations.Relation, machines.Machine, machines.State)
        yield from (events_text((st.Event(name, st.CUE),)) for name in _markers())
        yield from ENGINE_EVENTS


def _markers() -> list[str]:
    return [marker.name for marker in bpy.context.scene.timeline_markers]


def _things() -> list[str]:
    scene = bpy.context.scene
    objects = (x for x in scene.objects if not has_settings(x) or not settings(x).serial)
    return [each.name for each in (*scene.collection.children_recursive, *objects)]


def _as_value(name: str) -> str:
    return name if name.isidentifier() and not name[0].islower() else f"object({quoted(name)})"


def _values(known: _Known) -> Iterator[str]:
    yield from known.titles(model.Param, model.Slot, model.ActorClass, *_VARIABLES, *_INPUTS)
    yield from (*known.attributes(), *known.shared(), *ATTRIBUTES)
    if known.titles(relations.Relation):
        yield from ("source", "level", *(f"{x}{y}" for x in CHANNELS for y in ("", ".point")))
    yield from (name for name, word in WORDS.items() if word.result and not word.inputs)
    yield from map(_as_value, _things())


OFFERS: dict[str, Callable[[_Known], Iterable[str]]] = {
    "classes": lambda known: known.titles(model.ActorClass),
    "owners": lambda known: (*known.titles(model.ActorClass), st.WORLD),
    "attributes": lambda known: (*known.attributes(), *_SETTABLE),
    "events": _Known.events,
    "settable": lambda x: (*x.attributes(), *x.titles(*_VARIABLES), *x.shared(), *_SETTABLE),
    "runners": lambda known: known.titles(*_RUNNERS),
    "slots": lambda known: known.titles(model.Slot),
    "scripts": lambda known: known.titles(model.Script),
    "states": lambda known: known.titles(machines.State, machines.History),
    "ports": lambda known: known.titles(*_INPUTS),
    "outputs": lambda known: (*known.titles(machines.Output), machines.MOTION),
    "aspects": lambda _: ("motion", "facing"),
    "cues": lambda _: _markers(),
    "relations": lambda known: known.titles(relations.Relation),
    "patterns": lambda known: known.titles(model.Pattern, model.Sequence),
    "values": _values,
    "members": lambda known: (*"xyz", *known.attributes(), *ATTRIBUTES),
}


def search(offers: str, *, several: bool = False) -> Callable[[Any, Context, str], list[str]]:
    """What a field lists as the user types. One that takes several keeps those before a comma."""

    def found(holder: Any, _: Context, typed: str) -> list[str]:
        head = f"{typed.rpartition(',')[0]}, " if several and "," in typed else ""
        return [head + name for name in dict.fromkeys(OFFERS[offers](_Known(holder.id_data)))]

    return found


def texts_for(socket: Any, _: Context, __: str) -> list[str]:
    return _things() if key_of(socket.node) == "form_object" else list(socket.parameter.choices)


def first_title(spec: Spec) -> str:
    """Values start in lower case, and the rest in upper."""
    is_value_like = spec.role in (Role.FEED, Role.GROUP) or issubclass(
        spec.model, (model.Param, model.Slot, model.EventSet, *_VARIABLES, *_INPUTS)
    )
    words = spec.label.split()
    return f"{words[-1].lower()}1" if is_value_like else f"{''.join(words)}1"


def clashes(node: Any, other: Any) -> bool:
    """Parts of different holders, such as two threads' variables, may share a name."""
    is_local = node.spec.role in (Role.LINE, Role.PART, Role.FEED)
    return not is_local and getattr(other, "title", None) == node.title


def entitle(node: Any, wanted: str) -> None:
    """Give a node this name, or if that is taken, one with a number. Call it quietly."""
    nodes = (x for tree in family(node.id_data) for x in tree.nodes if x != node)
    taken, stem = {getattr(each, "title", "") for each in nodes}, wanted.rstrip("0123456789")
    numbered = (f"{stem}{number}" for number in range(2, len(taken) + 3))
    set_title(node, next(each for each in (wanted, *numbered) if each not in taken))


def set_title(node: Any, title: str) -> None:
    """Call it quietly."""
    node.title = node.last_title = title
    node.name = title or node.spec.label


def follow_title(node: Any) -> None:
    """After a user has renamed a node, have the nodes that named it do so still."""
    old, new = node.last_title, "_".join(node.title.split())
    trees = [tree for tree in family(node.id_data) if tree.library is None]
    nodes = [each for tree in trees for each in tree.nodes if spec_of(each) and each != node]
    taken = {getattr(each, "title", "") for each in nodes}
    with edits.quietly(*trees):
        if not new.isidentifier() or new in KEYWORDS or new in taken:
            node.title = new  # until that is mended, the others keep the name that they had
            return
        set_title(node, new)
        if key_of(node) == "state" and node.inner is not None:
            node.inner.name = new
        if old not in taken:
            rename_mentions(node, old, (*nodes, node))


def rename_mentions(node: Any, old: str, among: Iterable[Any]) -> None:
    """Have some nodes call this one by its title, in place of an old name. Call it quietly."""
    if not old or node.spec.role is Role.GROUP:
        return
    is_member = node.spec.role in (Role.STATE, Role.PART, Role.FEED)
    start = r"(?<!cue )" + (r"(?<!\w)" if is_member else r"(?<![\w.])")
    # Texts in quotes, cues, words that are called and their keywords stay as they are.
    name = re.compile(
        rf"""("(?:\\.|[^"\\])*"|'[^']*')|{start}{re.escape(old)}(?!\w|\s*\(|\s*=[^=])"""
    )
    for holder, field in (pair for each in among for pair in _mentions(each)):
        text = getattr(holder, field)
        if (changed := name.sub(lambda found: found[1] or node.title, text)) != text:
            setattr(holder, field, changed)


def _mentions(node: Any) -> Iterator[tuple[Any, str]]:
    """The texts of a node that can name others."""
    for each in (each for each in node.spec.fields if each.is_property):
        if each.id == "formula" or (
            each.offers
            and each.holds is not Holds.TEXT
            and each.offers not in ("members", "aspects")
        ):
            yield node, each.id
    yield from ((socket, "formula") for socket in node.inputs if is_value(socket))
