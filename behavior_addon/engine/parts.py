"""Gather the layers that share a document, so that it is compiled and run once for all of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ..model.document import Document, Script, Slot
from ..space.arrays import Array, Floats, Mask, take
from ..vocabulary.parameters import Kind
from .cast import Cast
from .classes import ancestries
from .notes.note import OVERRIDE
from .params import controls
from .shot import Layer, Things, sample, side_by_side
from .world import View

# Columns, each before a parameter's name: the value that a note gives it, and to whom.
GIVEN, HAS_GIVEN = ".given ", ".has given "


class Part:
    """One document at one depth of the stack, with its actors and their settings as columns."""

    def __init__(self, cast: Cast, document: Document, layers: Mapping[int, Layer]) -> None:
        self.document = document
        self.ancestries = ancestries(document)
        first_class = next(iter(self.ancestries), "")
        self.class_names = {
            population: first_class if layer.class_name is None else layer.class_name
            for population, layer in layers.items()
        }
        self._cast, self._layers = cast, layers
        position = np.full(len(cast.shot.populations), -1)
        position[list(layers)] = np.arange(len(layers))
        self._layer_of_row = position[cast.population]
        self.actors: Mask = self._layer_of_row >= 0

        def table(tracks: list[Array]) -> Array:
            joined = side_by_side([track[:, None] for track in tracks])
            return joined[:, :1] if (joined == joined[:, :1]).all() else joined

        self.kinds: dict[str, Kind] = {}
        self._tables: dict[str, Array] = {}
        known = {control.name: control for control in controls(document)}
        for name, control in known.items():
            self.kinds[name] = control.type.kind
            self._tables[name] = control.meant(table([x.values[name] for x in layers.values()]))
        for slot in document.all(Slot):
            groups = [cast.group_of(x.slots.get(slot.name, Things())) for x in layers.values()]
            self.kinds[slot.name] = Kind.GROUP
            self._tables[slot.name] = table([np.array([group]) for group in groups])
        self.keyed = {name for name, each in self._tables.items() if len(each) > 1}
        self._noted = {x.word for x in cast.shot.notes or () if x.kind == OVERRIDE} & set(known)
        # A parameter that is the same for all, throughout, is folded into what uses it.
        self.constants = {
            name: known[name].fixed(each[0, 0])
            for name, each in self._tables.items()
            if each.shape[:2] == (1, 1)
            and self.kinds[name] is not Kind.GROUP
            and name not in self._noted
        }
        self._inputs = {name: self._column(each, 0) for name, each in self._tables.items()}

        populations = cast.shot.populations
        self._strength = table([layer.influence * layer.in_range for layer in layers.values()])
        # Out of range, an actor with no animation of its own stays where the behavior left it.
        self._claim = table(
            [
                layer.influence * (layer.in_range if len(populations[at].position) > 1 else 1.0)
                for at, layer in layers.items()
            ]
        )
        self.is_guest = any(layer.guest for layer in layers.values())
        self.always_full = bool((self._strength == 1).all())

    def members(self, class_name: str) -> Mask:
        """The actors of a class, its subclasses included."""
        chosen = np.zeros(len(self._cast.shot.populations), bool)
        for population, name in self.class_names.items():
            chosen[population] = class_name in self.ancestries.get(name, ("",))
        return chosen[self._cast.population]

    def first_script_is(self, name: str) -> Mask:
        """An actor starts in the first script for its class, or else for its nearest ancestor."""
        scripts, chosen = self.document.all(Script), []
        for population, own in self.class_names.items():
            line = reversed(self.ancestries.get(own, ("",)))
            if next((x.name for each in line for x in scripts if x.class_name == each), "") == name:
                chosen.append(population)
        return np.isin(self._cast.population, chosen)

    def unmuted(self, name: str) -> Mask:
        """The actors for which the animator has left something on."""
        populations = [at for at, layer in self._layers.items() if name not in layer.muted]
        return np.isin(self._cast.population, populations)

    def mutes_for_all(self, name: str) -> bool:
        return all(name in layer.muted for layer in self._layers.values())

    def is_on(self, index: float) -> bool:
        return bool(sample(self._strength, index).any())

    def world_inputs(self, index: float) -> dict[str, Array]:
        """The world has no settings of its own, and takes those of the first population."""
        return {name: sample(table, index)[:1] for name, table in self._tables.items()}

    def inputs(self, index: float) -> dict[str, Array]:
        return self._inputs | {name: self._column(self._tables[name], index) for name in self.keyed}

    def settings(self, view: View, *, of_world: bool = False) -> dict[str, Array]:
        """The inputs on a tick, with what notes override. The world heeds a note for everyone."""
        inputs = self.world_inputs(view.index) if of_world else self.inputs(view.index)
        for name in (x for x in self._noted if GIVEN + x in view.world.columns):
            value, has = (view.world.columns[x + name] for x in (GIVEN, HAS_GIVEN))
            value = value.astype(inputs[name].dtype)
            if not of_world:
                inputs[name] = np.where(has, value.T, inputs[name].T).T
            elif has.all():
                inputs[name] = value[:1]
        return inputs

    def strength(self, index: float) -> Floats:
        """How strongly it runs for each actor."""
        return self._column(self._strength, index) * self.actors

    def claim(self, index: float) -> Floats:
        """How far it takes each actor from the user's own animation."""
        return self._column(self._claim, index) * (self.actors & (not self.is_guest))

    def _column(self, table: Array, index: float) -> Array:
        row = sample(table, index)
        return row if len(row) == 1 else take(row, self._layer_of_row)


def parts_of(cast: Cast) -> list[Part]:
    """The shot's parts, from the top of the stacks down."""
    layers: defaultdict[tuple[int, int], dict[int, Layer]] = defaultdict(dict)
    for index, population in enumerate(cast.shot.populations):
        for depth, layer in enumerate(population.stack):
            layers[depth, id(layer.document)][index] = layer
    ordered = sorted(layers.items(), key=lambda item: item[0][0])
    return [Part(cast, next(iter(each.values())).document, each) for _, each in ordered]


def members_at_any_depth(parts: Sequence[Part], part: Part, class_name: str) -> Mask:
    """A class's actors, wherever in their stacks they have this part's document."""
    siblings = [other for other in parts if other.document is part.document]
    result: Mask = np.any([other.members(class_name) for other in siblings], axis=0)
    return result
