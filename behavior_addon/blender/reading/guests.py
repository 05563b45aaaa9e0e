"""Hand the texts that props hold to the scene's actors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...engine.shot import Layer, Population, Things, digest_of
from ...model.document import PROP, Slot


@dataclass(frozen=True)
class Guest:
    """A prop's layer. If the prop is an actor too, `hosts` has its population, which is spared."""

    layer: Layer
    hosts: frozenset[int]


def with_guests(populations: Sequence[Population], guests: list[Guest]) -> tuple[Population, ...]:
    alike: defaultdict[str, list[Guest]] = defaultdict(list)
    for guest in guests:  # a hundred rocks with the same settings are one layer
        own = _own_slots(guest.layer)
        others = {name: x for name, x in guest.layer.slots.items() if name not in own}
        alike[digest_of(replace(guest.layer, slots=others))].append(guest)
    stacks = [list(each.stack) for each in populations]
    for group in alike.values():
        whole, hosts = _merged(group), {at for guest in group for at in guest.hosts}
        for at, stack in enumerate(stacks):
            if at not in hosts:
                stack.append(whole)
            elif rest := [guest for guest in group if at not in guest.hosts]:
                stack.append(_merged(rest))
    return tuple(replace(x, stack=tuple(stacks[at])) for at, x in enumerate(populations))


def _own_slots(layer: Layer) -> list[str]:
    return [slot.name for slot in layer.document.all(Slot) if slot.kind == PROP]


def _merged(guests: list[Guest]) -> Layer:
    first = guests[0].layer
    own = {name: _joined([x.layer.slots[name] for x in guests]) for name in _own_slots(first)}
    return replace(first, slots={**first.slots, **own}, guest=True)


def _joined(parts: list[Things]) -> Things:
    return Things(
        tuple(at for each in parts for at in each.props),
        tuple(at for each in parts for at in each.populations),
        tuple(at for each in parts for at in each.actors),
    )
