"""Give a node the sockets that its kind has, and show those that are in use."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model.machines import Transition
from ...vocabulary.parameters import Kind
from . import literals
from . import specs as s
from .catalog import key_of, spec_of
from .graph import is_value, socket_of
from .read_lines import in_order
from .specs import Field, Holds, Role, Spec


class _Socket(NamedTuple):
    is_output: bool
    type: str
    identifier: str
    name: str
    doc: str


_BEFORE = _Socket(False, s.STEP, s.BEFORE, "Before", "The step that comes before this one")
_NEXT = _Socket(True, s.STEP, s.NEXT, "Next", "The step that comes after this one")
_SHAPES = {s.STEP: "DIAMOND", s.PART: "SQUARE", s.FEED: "SQUARE", s.ARROW: "DIAMOND"}


def _by_role(spec: Spec) -> Iterator[_Socket]:
    if spec.role is Role.LINE:
        yield from (_BEFORE, _NEXT)
    elif spec.role in (Role.PART, Role.ITEM_OR_PART):
        kind = s.ARROW if spec.model is Transition else s.PART
        yield _Socket(False, kind, s.OF, "From" if kind == s.ARROW else "Of", "What it belongs to")
    elif spec.role is Role.FEED:
        yield _Socket(True, s.FEED, s.FEEDS, "Relation", "Link it to a relation's Conditions")
    elif spec.role is Role.STATE:
        yield _Socket(False, s.ARROW, s.ENTER, "Enter", "Drag a transition or a state here")
    if spec.key == "transition":
        yield _Socket(True, s.ARROW, s.TARGET, "Target", "Drag it to the state to go to")
    if spec.result is not None:
        name = "Result" if spec.role is Role.VALUE and spec.key != "name" else "Value"
        yield _Socket(True, s.result_type(spec.result), s.RESULT, name, spec.doc)


def _of_field(spec: Spec, of: Field) -> _Socket:
    kind = {
        Holds.CHAIN: s.STEP,
        Holds.PARTS: s.ARROW if of.takes == (Transition,) else s.PART,
        Holds.FEEDS: s.FEED,
    }.get(of.holds) or spec.socket_type(of)
    return _Socket(of.holds in (Holds.CHAIN, Holds.PARTS), kind, of.id, of.label, of.doc)


def _add(node: Any, wanted: _Socket) -> Any:
    sockets = node.outputs if wanted.is_output else node.inputs
    many = wanted.type == s.FEED and not wanted.is_output
    socket = sockets.new(
        wanted.type, wanted.name, identifier=wanted.identifier, use_multi_input=many
    )
    socket.description = wanted.doc.rstrip(".").replace("`", "")
    socket.display_shape = _SHAPES.get(wanted.type, "CIRCLE")
    if wanted.type == s.STEP or (wanted.type == s.FEED and wanted.is_output):
        socket.link_limit = 1
    elif many:
        socket.link_limit = 0
    return socket


def fit(node: Any) -> None:
    """Add the sockets that it lacks: all for a new node, and for an old one, any that are newer."""
    spec = spec_of(node)
    assert spec is not None
    own = (x for x in spec.fields if not x.is_property and x.holds is not Holds.VALUES)
    has = {(each.is_output, each.identifier) for each in (*node.inputs, *node.outputs)}
    for wanted in (*_by_role(spec), *(_of_field(spec, each) for each in own)):
        if (wanted.is_output, wanted.identifier) not in has:
            socket, of = _add(node, wanted), spec.by_id.get(wanted.identifier)
            socket.hide = of is not None and of.extra and not node.show_all
    for socket in filter(is_value, node.inputs) if spec.of_add_on else ():
        literals.show_default(socket)


def add_like(node: Any, other: Any) -> Any:
    """An input that another node has, though its word does not declare it now."""
    return _add(node, _Socket(False, s.ADD_ON, other.identifier, other.name, other.description))


def add_named_value(node: Any) -> Any:
    """One more row, on a node that takes any number of named values."""
    spec = spec_of(node)
    assert spec is not None
    of = next(each for each in spec.fields if each.holds is Holds.VALUES)
    taken = {each.identifier for each in node.inputs}
    identifier = next(x for at in range(len(taken) + 1) if (x := f"{of.id}_{at}") not in taken)
    return _add(node, _of_field(spec, of)._replace(identifier=identifier))


def show_extras(node: Any) -> None:
    spec = spec_of(node)
    assert spec is not None
    for socket in (*node.inputs, *node.outputs):
        if (of := spec.by_id.get(socket.identifier)) is not None and of.extra:
            is_set = is_value(socket) and socket.mode != literals.UNSET
            socket.hide = not (node.show_all or is_set or socket.is_linked)


def _ports(tree: Any) -> Iterator[_Socket]:
    nodes = in_order(list(tree.nodes)) if tree else []
    if any(key_of(node) == "group_steps" for node in nodes):
        yield from (_BEFORE, _NEXT)
    for node in nodes:
        if key_of(node) == "group_input":
            yield _Socket(False, s.FREE, node.port, s.label_of(node.title), "")
        elif key_of(node) == "group_output":
            kind = s.result_type(Kind.ANYTHING)
            yield _Socket(True, kind, node.port, s.label_of(node.title), "")


def fit_group(node: Any) -> None:
    """A group has a socket for each of its tree's inputs and outputs."""
    if node.inner is not None and node.inner.is_missing:
        return  # its library may come back
    wanted = list(_ports(node.inner))
    for is_output, sockets in ((False, node.inputs), (True, node.outputs)):
        own = [each for each in wanted if each.is_output == is_output]
        for socket in [x for x in sockets if x.identifier not in {y.identifier for y in own}]:
            sockets.remove(socket)
        for at, each in enumerate(own):
            socket = socket_of(sockets, each.identifier) or _add(node, each)
            if socket.name != each.name:
                socket.name = each.name
            if sockets[at] != socket:
                sockets.move(list(sockets).index(socket), at)
