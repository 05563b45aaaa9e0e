"""Read nodes into a document's lines. One that is faulty is left out, and the rest go on."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from operator import itemgetter
from typing import Any

from ...language.lines import MAX_NESTING
from ...language.parser import parse, parse_events
from ...model import document as model
from ...model import machines, relations
from ...model import statements as st
from ...model.expressions import Binary, Expression, Member, Name, Text
from ...model.problems import BehaviorError, Problem
from .catalog import key_of, spec_of
from .graph import socket_of
from .read_values import Values, checked_name, fail, hints_of, lacking, origin_of, refuse_unknown
from .specs import BEFORE, FEEDS, NEXT, OF, Field, Holds, Role, Spec

Ordered = list[tuple[int, Any]]  # lines, each with its node's `order`
_HOOKS: Mapping[type, tuple[str, ...]] = {relations.Relation: relations.MOMENTS}


def comment_of(holder: Any) -> st.Comment:
    above, beside = holder.comment_above, holder.comment_beside
    return st.Comment(tuple(above.split("\n")[:-1]), beside)


def in_order(nodes: list[Any]) -> list[Any]:
    return sorted(nodes, key=lambda node: (getattr(node, "order", 0), node.name))


class Lines:
    """Reads one tree."""

    def __init__(self, values: Values, problems: list[Problem], opened: list[Any]) -> None:
        self._values, self._wires, self.problems = values, values.wires, problems
        self._open = opened  # the nodes whose lines are being read

    def inside(self, node: Any) -> "Lines":
        return Lines(self._values.inside(node), self.problems, self._open)

    def attempt(self, node: Any, read: Callable[[Any], Ordered] | None = None) -> Ordered:
        """A node's lines: none if it is muted or faulty, and for a group, any number."""
        if node in self._open or len(self._open) >= MAX_NESTING - 2:
            message = "It leads back to itself, or lies too deep. Cut a link, or use a Loop node."
            self.problems.append(Problem(origin_of(node), message))
            return []
        self._open.append(node)
        try:
            return (read or self._lines)(node)
        except BehaviorError as error:
            self.problems.append(error.problem)
            return []
        finally:
            self._open.pop()

    def _lines(self, node: Any) -> Ordered:
        spec = spec_of(node) or refuse_unknown(node)
        if node.mute and not hasattr(spec.model, "muted"):
            return []
        if spec.key == "group":
            return [(node.order, line) for _, line in self._steps(node)]
        if spec.model is model.Set:
            return [(node.order, each) for each in _scenery(node)]
        return [(node.order, self._element(node, spec))]

    def _steps(self, node: Any) -> Ordered:
        starts = [x for x in (node.inner.nodes if node.inner else ()) if key_of(x) == "group_steps"]
        return self.inside(node).chain(in_order(starts)[0].outputs[0]) if starts else []

    def _following(self, socket: Any, identifier: str) -> Iterator[Any]:
        """The nodes that are linked here by their socket of that id."""
        for end in self._wires.ends(socket) if socket is not None and socket.is_linked else ():
            if end.identifier == identifier:
                yield end.node
            elif spec_of(end.node) is not None:
                message = f"It cannot be linked to '{socket.name}'. Join sockets of one colour."
                self.problems.append(Problem(origin_of(end.node), message))

    def chain(self, socket: Any) -> Ordered:
        lines: Ordered = []
        seen = set()
        while nodes := in_order(list(self._following(socket, BEFORE))):
            for node in nodes[1:]:
                message = "A chain cannot fork. Link this after the last of the other steps."
                self.problems.append(Problem(origin_of(node), message))
            if nodes[0] in seen:
                break
            seen.add(nodes[0])
            lines += self.attempt(nodes[0])
            socket = socket_of(nodes[0].outputs, NEXT)
        return lines

    def _members(self, holder: Spec, of: Field, socket: Any) -> Ordered:
        found: Ordered = []
        for node in in_order(
            list(self._following(socket, FEEDS if of.holds is Holds.FEEDS else OF))
        ):
            spec, moments = spec_of(node), _HOOKS.get(holder.model, machines.HOOKS)
            is_timely = spec is None or spec.fixed.get("moment", moments[0]) in moments
            if spec is None or (spec.model in of.takes and is_timely):
                found += self.attempt(node)
            else:
                message = f"This is not for a {holder.label}'s {of.label}, which takes: {of.doc}."
                self.problems.append(Problem(origin_of(node), message))
        return found

    def states(self, tree: Any) -> Ordered:
        nodes = [x for x in tree.nodes if (spec := spec_of(x)) and spec.role is Role.STATE]
        return [line for node in in_order(nodes) for line in self.attempt(node)]

    def _element(self, node: Any, spec: Spec) -> Any:
        inputs = {each.identifier: each for each in node.inputs}
        common: dict[str, Any] = {"origin": origin_of(node), "comment": comment_of(node)}
        if spec.word:
            return spec.model(self._values.call(node, spec, inputs), **common)
        given: dict[str, Any] = dict(spec.fixed)
        runs: dict[str, list[Ordered]] = {}
        for each in spec.fields:
            if each.is_property:
                given |= _property(node, each)
            elif each.holds is Holds.VALUE:
                given[each.name] = self._values.of_field(node, each, inputs)
            elif each.holds is Holds.VALUES:
                given[each.name] = tuple(self._named_values(node, each))
            else:
                runs.setdefault(each.name, []).append(self._run(node, spec, each, inputs))
        if spec.model is machines.Machine:
            runs["body"].append(self.states(node.id_data))
        elif spec.model is machines.State and node.inner is not None:
            runs["body"].append(self.within(node).states(node.inner))
        for name, lines in runs.items():
            given[name] = tuple(line for _, line in heapq.merge(*lines, key=itemgetter(0)))
        if spec.model is st.Branch:
            return _branch(node, st.Arm(given["condition"], given["body"], **common), given)
        if hasattr(spec.model, "muted"):
            given["muted"] = node.mute
        return _checked(node, spec.model(**_adjusted(spec, given), **common))

    def within(self, state: Any) -> "Lines":
        """A state's tree sees the inputs of the group that the state is in."""
        values = self._values
        inner = replace(values, wires=values.trees.of(state.inner))
        return Lines(inner, self.problems, self._open)

    def _run(self, node: Any, spec: Spec, of: Field, inputs: Mapping[str, Any]) -> Ordered:
        if of.holds is Holds.CHAIN:
            return self.chain(socket_of(node.outputs, of.id))
        socket = inputs.get(of.id) if of.holds is Holds.FEEDS else socket_of(node.outputs, of.id)
        return self._members(spec, of, socket)

    def _named_values(self, node: Any, of: Field) -> Iterator[Any]:
        for socket in (each for each in node.inputs if getattr(each, "key", "")):
            if (value := self._values.of_socket(socket)) is None:
                continue  # it is still being filled in
            key = checked_name(node, socket.key, "an attribute")
            line = st.Assign(key, value, origin=origin_of(node), comment=comment_of(socket))
            yield line if of.name == "attributes" else (key, value)


def _property(node: Any, of: Field) -> dict[str, Any]:
    held = getattr(node, of.id)
    if of.holds in (Holds.FLAG, Holds.CHOICE):
        return {of.name: held}
    if of.holds is Holds.PATHS:
        held = ",".join(filter(None, map(str.strip, held.split(","))))
    if not (held if of.holds is Holds.TEXT else (held := held.strip())):
        if of.required:
            lacking(node, of)
        return {of.name: () if of.holds in (Holds.PATHS, Holds.EVENTS) else ""}
    if of.holds is Holds.OWNER and held in (st.WORLD, "self"):
        return {of.name: "", "for_world": held == st.WORLD}
    if of.holds in (Holds.EVENT, Holds.EVENTS):
        return {of.name: _events(node, of, held)}
    if of.holds is Holds.PATHS:
        dots = of.offers == "states"
        return {of.name: tuple(checked_name(node, x, of.label, dots=dots) for x in held.split(","))}
    if of.holds is not Holds.TEXT:
        checked_name(node, held, of.label, dots=of.holds is Holds.PATH)
    return {of.name: held}


def _events(node: Any, of: Field, text: str) -> Any:
    try:
        events = parse_events(text, "")
    except BehaviorError as error:
        fail(node, error.problem.message)
    if of.holds is Holds.EVENT and len(events) > 1:
        fail(node, "It takes one event. Give each a node of its own.")
    return events[0] if of.holds is Holds.EVENT else events


def _adjusted(spec: Spec, given: dict[str, Any]) -> dict[str, Any]:
    """From what is handy on a node to what the model has."""
    if spec.model is st.Assign and (operator := given.pop("operation")) != "=":
        head, *rest = given["name"].split(".")
        start: Expression = Name(head)
        old = reduce(lambda owner, name: Member(owner, name), rest, start)
        given["value"] = Binary(operator, old, given["value"])
    if spec.model is model.Populate and given["place"] is None:
        given["placement"] = ""
    if spec.model is st.Sync:
        given["shuffled"] &= bool(given["requests"])
    return given


def _checked(node: Any, line: Any) -> Any:
    """Refuse what the text language has no way to say."""
    match line:
        case st.Sync() if line.forever == line.has_an_end:
            if line.forever:
                fail(node, "This both ends and lasts for ever. Turn off For Ever.")
            fail(node, "Nothing ends this. Give it an event, a time or a condition, or For Ever.")
        case st.Play() if sum(map(bool, (line.duration, line.stretch, line.forever))) > 1:
            fail(node, "Give it only one of For, Stretch and For Ever.")
        case st.Handler(text=text) if text is not None and not isinstance(text, Text):
            fail(node, "Its text must be plain words. Type them in, and cut any link.")
        case relations.Relation(threshold=threshold, strength=None) if threshold is not None:
            fail(node, "Above is a threshold for Priority By. Set that too.")
        case model.Thread(partner=partner, class_name=st.WORLD) if partner is not None:
            fail(node, "A pair is of actors. Give a class.")
    return line


def _branch(node: Any, first: st.Arm, given: Mapping[str, Any]) -> st.Branch:
    rest, hints = given["otherwise"], hints_of(node)
    if len(rest) == 1 and isinstance(rest[0], st.Branch) and "else" not in hints:
        return st.Branch((first, *rest[0].arms))
    if not rest and "else" not in hints:
        return st.Branch((first,))
    above, beside = hints.get("else", ((), ""))
    comment = st.Comment(tuple(above), beside)
    return st.Branch((first, st.Arm(None, rest, origin=first.origin, comment=comment)))


def _scenery(node: Any) -> tuple[model.Set, ...]:
    if node.scenery is None:
        fail(node, "It has no text. Pick one, or delete the node.")
    try:
        document = parse(node.scenery.as_string(), node.scenery.name)
    except BehaviorError as error:
        fail(node, str(error))
    if len(document.all(model.Set)) < len(document.items):
        fail(node, f"'{node.scenery.name}' may hold only a set. Make the rest of it with nodes.")
    return document.all(model.Set)
