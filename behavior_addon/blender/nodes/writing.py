"""Write a document as node trees that read back as the same document."""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any

import bpy

from ...language.files import SUFFIX
from ...language.line_text import events_text
from ...language.printer import to_text
from ...model import document as model
from ...model import machines, relations
from ...model import statements as st
from ...model.expressions import Binary, Name, dotted
from ...model.problems import BehaviorError, suggest
from ...vocabulary.add_ons import absence
from ...vocabulary.channels import CHANNELS
from ...vocabulary.registry import WORDS
from ..behaviors import texts
from . import edits, fitting, naming
from . import specs as s
from .arranging import arrange
from .catalog import for_element, keyed
from .graph import socket_of
from .spec_shared import OPERATIONS
from .specs import Field, Holds, Role, Spec
from .write_values import link_value, write_call, write_value

_OF_RELATIONS = (relations.Relation, relations.Arbitrate, model.Pattern, model.Sequence)


def new_tree(name: str, kind: str, *, is_inner: bool = False) -> Any:
    tree: Any = bpy.data.node_groups.new(name, kind)  # type: ignore[arg-type]
    tree.format, tree.is_inner, tree.use_fake_user = edits.FORMAT, is_inner, not is_inner
    return tree


def write(document: model.Document, name: str, text: str = "") -> Any:
    """Its outermost tree. `text` is kept, to give back its very layout while nothing is edited."""
    for line in document.lines():
        if isinstance(line, st.Do | relations.Sense) and for_element(line) is None:
            known = CHANNELS if isinstance(line, relations.Sense) else WORDS
            mend = suggest(line.call.name, set(known) - {line.call.name}, "Mend the line first.")
            mend = (
                "Mend its values first."
                if line.call.name in known
                else absence(line.call.name) or mend
            )
            raise BehaviorError(line.origin, f"No node can hold this '{line.call.name}'. {mend}")
    writer = _Writer(name)
    with edits.quietly():
        root = writer.document(document)
        comment = [document.comment.above, document.comment.beside]
        root.written = json.dumps(
            {"comment": comment, "closing": document.closing_comment, "text": text}
        )
        for tree in writer.trees:
            arrange(tree)
    for tree in writer.trees:
        edits.touch(tree)
    return root


def _kind_of(item: model.Item) -> str | None:
    if isinstance(item, machines.Machine):
        return s.MACHINE
    if isinstance(item, _OF_RELATIONS):
        return s.RELATIONS
    return s.THREADS if isinstance(item, model.Thread | model.Script) else None


def _comment(holder: Any, comment: st.Comment) -> None:
    if comment != st.Comment():
        holder.comment_above = "".join(f"{line}\n" for line in comment.above)
        holder.comment_beside = comment.beside


class _Writer:
    def __init__(self, name: str) -> None:
        self._name, self._orders = name, count(1)
        self.trees: list[Any] = []

    def _tree(self, name: str, kind: str, *, is_inner: bool = False) -> Any:
        self.trees.append(tree := new_tree(name, kind, is_inner=is_inner))
        return tree

    def _node(self, tree: Any, spec: Spec) -> Any:
        node = tree.nodes.new(spec.id)
        if spec.of_add_on:
            node.word = spec.word
        node.order, node.select = next(self._orders), False
        return node

    def _group(self, root: Any, name: str, kind: str) -> Any:
        node = self._node(root, keyed("group"))
        node.inner = self._tree(name, kind)
        node.inner.use_fake_user, node.name = False, name
        return node.inner

    def document(self, document: model.Document) -> Any:
        """Each editor gets what is its own, and each further machine gets a tree."""
        kinds = set(map(_kind_of, document.items))
        first = next((x for x in (s.MACHINE, s.RELATIONS) if x in kinds), s.THREADS)
        root = self._tree(self._name, first)
        homes = {first: root}
        used = {line.name for line in document.lines() if isinstance(line, machines.Use)}
        main = min(document.all(machines.Machine), key=lambda x: x.name in used, default=None)
        for item in document.items:
            is_steady = isinstance(item, model.Behavior | machines.Signals) and s.THREADS in kinds
            kind = s.THREADS if is_steady else _kind_of(item) or first
            if isinstance(item, machines.Machine) and item is not main:
                self._line(self._group(root, item.name, kind), item)
                continue
            if kind not in homes:
                noun = "Threads" if kind == s.THREADS else "Relations"
                homes[kind] = self._group(root, f"{self._name} {noun}", kind)
            self._line(homes[kind], item)
        return root

    def _line(self, tree: Any, line: Any) -> Any:
        if isinstance(line, st.Branch):
            return self._branch(tree, line.arms)
        spec = for_element(line)
        assert spec is not None, line
        node = self._node(tree, spec)
        _comment(node, st.Comment() if isinstance(line, model.Set) else line.comment)
        if spec.word:
            write_call(self._node, node, line.call)
        elif isinstance(line, model.Set):
            node.scenery = texts.new_text(
                f"{self._name} Set{SUFFIX}", to_text(model.Document((line,)))
            )
            node.scenery.use_fake_user = False
        elif isinstance(line, st.Assign):
            self._assign(node, line)
        else:
            self._fields(node, line)
        node.mute = getattr(line, "muted", False)
        node.hide = isinstance(line, model.Param | model.Slot)
        fitting.show_extras(node)
        return node

    def _assign(self, node: Any, line: st.Assign) -> None:
        node.subject, value = line.name, line.value
        if (
            isinstance(value, Binary)
            and value.operator in OPERATIONS
            and dotted(value.left) == line.name
        ):
            node.operation, value = value.operator, value.right
        write_value(self._node, socket_of(node.inputs, "value"), value)

    def _branch(self, tree: Any, arms: Sequence[st.Arm]) -> Any:
        node, (first, *rest) = self._node(tree, keyed("if")), arms
        _comment(node, first.comment)
        write_value(self._node, socket_of(node.inputs, "condition"), first.condition)
        self._chain(socket_of(node.outputs, "body"), first.body)
        if rest and rest[0].condition is None:
            node.written = json.dumps({"else": [rest[0].comment.above, rest[0].comment.beside]})
            self._chain(socket_of(node.outputs, "otherwise"), rest[0].body)
        elif rest:
            self._chain(socket_of(node.outputs, "otherwise"), [st.Branch(tuple(rest))])
        return node

    def _chain(self, socket: Any, lines: Sequence[Any]) -> None:
        for line in lines:
            socket = self._step(socket, line)

    def _step(self, socket: Any, line: Any) -> Any:
        """Gives the socket for the next."""
        node = self._line(socket.id_data, line)
        socket.hide = False
        socket.id_data.links.new(socket, socket_of(node.inputs, s.BEFORE))
        return socket_of(node.outputs, s.NEXT)

    def _fields(self, node: Any, line: Any) -> None:
        holders: dict[str, list[Field]] = {}
        for each in node.spec.fields:
            held = getattr(line, each.name)
            if each.is_property:
                _set_property(node, each, line)
            elif each.holds is Holds.VALUES:
                self._named_values(node, held)
            elif each.holds is not Holds.VALUE:
                holders.setdefault(each.name, []).append(each)
            elif each.name in ("source", "responder") and isinstance(held, Name):
                link_value(self._node, socket_of(node.inputs, each.id), held)
            else:
                write_value(self._node, socket_of(node.inputs, each.id), held)
        for name, fields in holders.items():
            self._members(node, fields, getattr(line, name))

    def _named_values(self, node: Any, values: Sequence[Any]) -> None:
        for each in values:
            socket = fitting.add_named_value(node)
            socket.key, value = (each.name, each.value) if isinstance(each, st.Assign) else each
            _comment(socket, getattr(each, "comment", st.Comment()))
            write_value(self._node, socket, value)

    def _members(self, node: Any, fields: list[Field], lines: Sequence[Any]) -> None:
        tree, ends = node.id_data, {x.id: socket_of(node.outputs, x.id) for x in fields}
        for line in lines:
            if isinstance(line, machines.State | machines.History):
                self._line(tree if node.spec.role is Role.ITEM else self._inside(node), line)
                continue
            takers = (each for each in fields if type(line) in each.takes)
            of = next(takers, None) or next(x for x in fields if x.holds is Holds.CHAIN)
            if of.holds is Holds.CHAIN:
                ends[of.id] = self._step(ends[of.id], line)
            elif of.holds is Holds.FEEDS:
                feed = socket_of(self._line(tree, line).outputs, s.FEEDS)
                tree.links.new(feed, socket_of(node.inputs, of.id))
            else:
                ends[of.id].hide = False
                tree.links.new(ends[of.id], socket_of(self._line(tree, line).inputs, s.OF))

    def _inside(self, state: Any) -> Any:
        if state.inner is None:
            state.inner = self._tree(state.title, s.MACHINE, is_inner=True)
        return state.inner


def _set_property(node: Any, of: Field, line: Any) -> None:
    held = getattr(line, of.name)
    if of.holds is Holds.TITLE:
        naming.set_title(node, held)
    elif of.holds is Holds.OWNER and line.for_world:
        setattr(node, of.id, st.WORLD)
    elif of.holds in (Holds.EVENT, Holds.EVENTS):
        setattr(node, of.id, events_text(held if isinstance(held, tuple) else (held,)))
    elif held:
        setattr(node, of.id, ", ".join(held) if of.holds is Holds.PATHS else held)
