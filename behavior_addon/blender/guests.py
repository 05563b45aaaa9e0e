"""Hand the texts that props hold to the scene's actors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..engine.shot import Layer, Population, Things, digest_of
from ..model.document import PROP, Slot


@dataclass(frozen=True)
class Guest:
    """A prop's layer. If the prop is an actor too, `hosts` has its population, which is spared."""

    layer: Layer
    hosts: frozenset[int]


def with_guests(populations: Sequence[Population], guests: list[Guest]) -> tuple[Population, ...]:
    merged: dict[str, Guest] = {}
    for guest in guests:  # a hundred rocks with the same settings are one layer
        own = [x.name for x in guest.layer.document.all(Slot) if x.kind == PROP]
        others = {name: x for name, x in guest.layer.slots.items() if name not in own}
        key = digest_of(replace(guest.layer, slots=others))
        if (like := merged.setdefault(key, guest)) is not guest:
            both = {name: _joined(like.layer.slots[name], guest.layer.slots[name]) for name in own}
            merged[key] = Guest(replace(like.layer, slots=others | both), like.hosts | guest.hosts)
    layers = [(replace(each.layer, guest=True), each.hosts) for each in merged.values()]
    return tuple(
        replace(each, stack=(*each.stack, *(layer for layer, hosts in layers if at not in hosts)))
        for at, each in enumerate(populations)
    )


def _joined(one: Things, other: Things) -> Things:
    return Things(
        one.props + other.props, one.populations + other.populations, one.actors + other.actors
    )
