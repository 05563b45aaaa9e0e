"""Add Relation: one of the ready-made relations, between the user's own objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...language.files import Preset, read_text
from ...language.printer import to_text
from ...model.document import PROP, ActorClass, Document, Item, Param, Slot
from ...model.expressions import Name
from ...model.machines import Hook
from ...model.problems import BehaviorError, Origin
from ...model.relations import Relation
from ..actors import bodies, roster
from ..properties import own_layers, stack_of
from . import conversion, links, parameters, stacks

SOURCE = "source"


def add_relation(
    scene: Scene,
    preset: Preset,
    source: Object | Collection,
    responders: Sequence[Object],
    *,
    as_nodes: bool = False,
) -> list[Any]:
    """Give each responder the relation. With none, the source holds it for all the actors."""
    if isinstance(source, Object):
        source = bodies.character_of(source)
    if not responders:
        return [_for_everyone(scene, preset, source, as_nodes=as_nodes)]
    for responder in map(bodies.character_of, responders):
        if isinstance(source, Object) and responder in (source, *bodies.ancestors(source)):
            message = f"It is, or carries, the source '{source.name}'. Select another responder."
            raise BehaviorError(Origin(responder.name), message)
    shared = conversion.shared_source(preset.name, read_text(preset.path), as_nodes=as_nodes)
    layers = stacks.add_to_objects(scene, responders, shared)
    for layer in layers:
        owner = layer.id_data
        layer.name = f"{preset.title} {source.name}"
        links.point(layer.slots[SOURCE], source)
        # A behavior above it has settled whether the actor flies.
        if owner.type in ("CAMERA", "LIGHT") or len(own_layers(owner)) > 1:
            parameters.set_value(layer, "on_ground", False)
    return layers


def _for_everyone(
    scene: Scene, preset: Preset, source: Object | Collection, *, as_nodes: bool
) -> Any:
    if not isinstance(source, Object):
        message = "A collection cannot hold a relation. Give the responders too."
        raise BehaviorError(Origin(source.name), message)
    actors = [x for x in roster.call_roll(scene).populations if stack_of(x) and x != source]
    content = to_text(_on_a_prop(preset.document()))
    shared = conversion.shared_source(f"everyone_{preset.name}", content, as_nodes=as_nodes)
    (layer,) = stacks.add_to_objects(scene, [source], shared)
    layer.name = f"Everyone {preset.title} It"
    if actors:
        layer.fitted_size = float(np.median([stacks.size_of(scene, each) for each in actors]))
        parameters.sync(layer)
    return layer


def _on_a_prop(document: Document) -> Document:
    """The actors keep their own bodies, and do as they please while the relation is idle."""

    def changed(item: Item) -> Item:
        if isinstance(item, Slot) and item.name == SOURCE:
            return replace(item, kind=PROP)
        if isinstance(item, Relation):
            return replace(item, body=tuple(x for x in item.body if not isinstance(x, Hook)))
        return item

    items = [changed(item) for item in document.items if not isinstance(item, ActorClass)]
    used = {
        x for _, x in replace(document, items=tuple(items)).expressions() if isinstance(x, Name)
    }
    kept = (item for item in items if not isinstance(item, Param) or Name(item.name) in used)
    return replace(document, items=tuple(kept))
