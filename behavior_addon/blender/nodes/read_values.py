"""Read what a socket is given: its own value, or the expression that its links make up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NoReturn

from ...language.lines import KEYWORDS, MAX_NESTING, MAX_TOKENS
from ...model import expressions as tree
from ...model.expressions import Expression
from ...model.problems import BehaviorError, Origin
from ...vocabulary.add_ons import prefix_of
from .. import stored_json
from . import literals
from .catalog import key_of, spec_of
from .graph import Wires, is_value, socket_of
from .spec_values import VARIABLES, positional
from .specs import Field, Holds, Role, Spec

_COMMENT = ([str], str)  # above and beside
_HINTS = {
    "positional?": int,
    "keywords?": [str],
    "else?": _COMMENT,
    "comment?": _COMMENT,
    "closing?": [str],
    "text?": str,
}


def origin_of(node: Any) -> Origin:
    return Origin(node.id_data.name_full, node=node.name)


def fail(node: Any, message: str) -> NoReturn:
    raise BehaviorError(origin_of(node), message)


def hints_of(holder: Any) -> dict[str, Any]:
    """How a node or tree was written as text. It means the same without, so damage is ignored."""
    return _hints(holder.written)


@lru_cache(maxsize=1024)
def _hints(written: str) -> dict[str, Any]:
    return stored_json.parsed(written, _HINTS) or {}


def checked_name(node: Any, text: str, label: str, *, dots: bool = False) -> str:
    parts = text.split(".") if dots else [text]
    if not all(part.isidentifier() and part not in KEYWORDS for part in parts):
        fail(node, f"'{text}' will not do for {label or 'this'}. Use letters, digits and _.")
    return text


def lacking(node: Any, of: Field) -> NoReturn:
    if of.id == "targets" and key_of(node) == "transition":
        fail(node, "It leads nowhere. Drag from its Target socket to a state.")
    mend = "Fill it in." if of.is_property else "Set it, or link something to it."
    fail(node, f"{of.label or of.doc} is empty. {mend}")


@dataclass
class Trees:
    """What one reading has learnt of each tree that it has been in."""

    wires: dict[Any, Wires] = field(default_factory=dict)

    def of(self, nodes: Any) -> Wires:
        if nodes not in self.wires:
            self.wires[nodes] = Wires(nodes)
        return self.wires[nodes]


@dataclass(frozen=True, eq=False)
class Values:
    """Reads one tree. In a group, `use` is the node that leads in, and `outer` reads that."""

    trees: Trees
    wires: Wires
    use: Any = None
    outer: "Values | None" = None
    known: dict[Any, tuple[Expression | None, int]] = field(default_factory=dict)  # with its size
    pending: list[Any] = field(default_factory=list)

    def inside(self, node: Any) -> "Values":
        reader: Values | None = self
        while reader is not None:
            if node.inner == node.id_data or (reader.use and reader.use.id_data == node.inner):
                fail(node, "A group cannot hold itself. Pick another tree.")
            reader = reader.outer
        return Values(self.trees, self.trees.of(node.inner), node, self)

    def of_field(self, node: Any, of: Field, inputs: Mapping[str, Any]) -> Expression | None:
        socket = inputs.get(of.id)
        found = None if socket is None else self.of_socket(socket)
        if found is None and of.required:
            assert of.parameter is not None
            return of.parameter.default or lacking(node, of)
        return found

    def of_socket(self, socket: Any) -> Expression | None:
        if socket.is_linked and (ends := self.wires.ends(socket)):
            return self._of_output(ends[0], socket.node)
        try:
            return literals.held(socket)
        except BehaviorError as error:
            fail(socket.node, f"{socket.name}: {error.problem.message}")

    def _of_output(self, output: Any, asker: Any) -> Expression | None:
        if output not in self.known:
            if output in self.pending:
                fail(asker, "Its links go round in a circle. Cut one.")
            if len(self.pending) >= MAX_NESTING // 2:
                fail(asker, "Too many values lead into each other here. Name one with a Let node.")
            self.pending.append(output)
            try:
                found = self._of_node(output.node, output, asker)
            finally:
                self.pending.pop()
            self.known[output] = found, 0 if found is None else sum(1 for _ in tree.walk(found))
        if self.known[output][1] > MAX_TOKENS // 4:
            fail(asker, "Too many values lead into this. Name one with a Let node.")
        return self.known[output][0]

    def _of_node(self, node: Any, output: Any, asker: Any) -> Expression | None:
        if (spec := spec_of(node)) is None:
            refuse_unknown(node)
        if not is_value(output):
            fail(asker, f"It needs a value, and '{output.name}' gives none. Cut that link.")
        inputs = {each.identifier: each for each in node.inputs}
        if node.mute:
            first = next((each for each in inputs.values() if is_value(each)), None)
            return None if first is None or spec.role is Role.ITEM else self.of_socket(first)
        if spec.role is Role.GROUP:
            return self._of_group(node, output)
        if spec.role is not Role.VALUE:
            return tree.Name(checked_name(node, node.title, "a name"))
        if spec.word:
            return self.call(node, spec, inputs)
        given = {each.name: self._part(node, each, inputs) for each in spec.fields}
        if spec.key == "expression":
            return _formula(node, given)
        return given["value"] if spec.key == "value" else spec.model(**spec.fixed, **given)  # type: ignore[no-any-return]

    def _part(self, node: Any, of: Field, inputs: Mapping[str, Any]) -> Any:
        if not of.is_property:
            return self.of_field(node, of, inputs)
        if not (text := getattr(node, of.id)):
            lacking(node, of)
        return checked_name(node, text, of.label) if of.holds is Holds.NAME else text

    def _of_group(self, node: Any, output: Any) -> Expression | None:
        if key_of(node) == "group_input":
            socket = self.use and socket_of(self.use.inputs, node.port)
            given = self.outer.of_socket(socket) if socket and self.outer else None
            return given or self.of_socket(node.inputs[0])
        ports = (x for x in (node.inner.nodes if node.inner else ()) if key_of(x) == "group_output")
        port = next((each for each in ports if each.port == output.identifier), None)
        return None if port is None else self.inside(node).of_socket(port.inputs[0])

    def call(self, node: Any, spec: Spec, inputs: Mapping[str, Any]) -> tree.Call:
        if spec.of_add_on and not prefix_of(spec.word):
            fail(node, "It stands for no add-on's word. Delete it, and use Add > Add-ons.")
        found = {each.name: self.of_field(node, each, inputs) for each in spec.fields}
        given = {name: value for name, value in found.items() if value is not None}
        hints, names, arguments = hints_of(node), positional(spec), []
        needed = sum(each.required for each in spec.fields)
        for name in names[: hints.get("positional", needed)]:
            if name not in given:
                break
            arguments.append(given.pop(name))
        order = dict.fromkeys((*hints.get("keywords", ()), *given))
        keywords = tuple((name, given[name]) for name in order if name in given)
        return tree.Call(spec.word, tuple(arguments), keywords)


def refuse_unknown(node: Any) -> NoReturn:
    fail(node, "This kind of node is not known. Enable the add-on that it is from, or update ours.")


def _formula(node: Any, given: Mapping[str, Any]) -> Expression:
    def filled(expression: Expression) -> Expression:
        if isinstance(expression, tree.Name) and expression.name in VARIABLES:
            return given[expression.name] or expression
        return tree.mapped(expression, filled)

    try:
        whole = literals.parsed(given["formula"])
    except BehaviorError as error:
        fail(node, error.problem.message)
    return filled(whole) if any(given[name] for name in VARIABLES) else whole
