"""Every kind of node, and which of them stands for a line or a call."""

from collections.abc import Iterator
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from ...model import statements as st
from ...model.expressions import Call
from . import (
    spec_add_ons,
    spec_machines,
    spec_relations,
    spec_rules,
    spec_shared,
    spec_threads,
    spec_values,
)
from .specs import ADD_ON, Holds, Spec

_ELSEWHERE = ("origin", "comment", "muted")  # any node has these


@cache
def specs() -> dict[str, Spec]:
    """By id."""
    own = (
        *(*spec_shared.DECLARATIONS, *spec_shared.LINES, *spec_threads.SPECS, *spec_machines.SPECS),
        *(*spec_relations.SPECS, *spec_rules.SPECS, *spec_values.OPERATORS, *spec_values.GROUPING),
    )
    return {spec.id: spec for spec in (*own, *spec_values.word_specs(), *spec_add_ons.SPECS)}


def keyed(key: str) -> Spec:
    return specs()[f"BehaviorNode_{key}"]


def spec_of(node: Any) -> Spec | None:
    """None for a frame, a reroute, or a node of a kind that we do not have."""
    spec = specs().get(node.bl_idname)
    if spec is None or not spec.of_add_on:
        return spec
    sockets = tuple(each.identifier for each in node.inputs if each.bl_idname == ADD_ON)
    return spec_add_ons.of_node(spec, node.word, sockets)


def key_of(node: Any) -> str:
    return str(node.bl_idname).removeprefix("BehaviorNode_")


@cache
def _of_model(model: type) -> tuple[Spec, ...]:
    return tuple(spec for spec in specs().values() if spec.model is model)


def for_call(model: type, call: Call) -> Spec | None:
    """None if the word is unknown, or is given what it does not take."""
    own = (each for each in _of_model(model) if each.word == call.name)
    spec = next(own, None) or spec_add_ons.of_word(call.name)
    if spec is None or spec.model is not model:
        return None
    if len(call.arguments) > len(names := spec_values.positional(spec)):
        return None
    given = [*names[: len(call.arguments)], *(name for name, _ in call.keywords)]
    return spec if len(set(given)) == len(given) and set(given) <= set(spec.by_id) else None


def for_element(element: Any) -> Spec | None:
    """The first kind that can hold all that it says, and needs nothing that it lacks."""
    if isinstance(call := getattr(element, "call", None), Call):
        return for_call(type(element), call)
    if isinstance(element, st.Sync):
        return _for_sync(element)
    candidates = _of_model(element.__class__)
    if len(candidates) == 1:
        return candidates[0]
    return next((spec for spec in candidates if _suits(spec, element)), None)


def _for_sync(sync: st.Sync) -> Spec:
    marks = {"request": sync.requests, "block": sync.blocks, "do": sync.body}
    marks_too = {"wait_for": sync.waits, "wait_until": sync.until}
    return keyed(next((key for key, has in (*marks.items(), *marks_too.items()) if has), "wait"))


def _suits(spec: Spec, element: Any) -> bool:
    if any(getattr(element, name) != value for name, value in spec.fixed.items()):
        return False
    for each in spec.fields:
        held = getattr(element, each.name)
        if (each.required and not held) or (each.choices and held not in dict(each.choices)):
            return False
    covered = {*spec.fixed, *_ELSEWHERE, *(each.name for each in spec.fields)}
    covered |= {"for_world"} if any(x.holds is Holds.OWNER for x in spec.fields) else set()
    return covered >= set(_said(element))


def _said(element: Any) -> Iterator[str]:
    for each in fields(element):
        if each.default is MISSING or getattr(element, each.name) != each.default:
            yield each.name
