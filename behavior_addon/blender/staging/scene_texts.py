"""Texts that bring their own actors and set, and the objects that stand for them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...engine.classes import ancestries
from ...engine.params import controls
from ...engine.shot import Population, Timing
from ...model.document import Document, Set
from ...space import rotation_modes
from ...space.arrays import Array
from ...stage.looks import body_of, is_painted
from ...stage.pieces import Stage
from ...stage.production import Troupe
from ...stage.sets import build_stage
from .. import data_paths, data_version, home, stored_json
from ..actors import created
from ..actors.bodies import Family
from ..actors.created import Nursery
from ..actors.roster import Roster, call_roll
from ..baking import baked_state
from ..behaviors import cues, links, parameters, sources, stacks
from ..behaviors.sources import Source
from ..characters.casting import Caster
from ..instances import holders, models
from ..instances.crowd import Crowd
from ..properties import is_character, settings
from ..units import metres_per_unit
from . import set_objects
from .costumes import Costume


def stage_of(document: Document, values: Mapping[str, Array], timing: Timing) -> Stage:
    """The set's description. Only the parameters that its text mentions make it worth redoing."""
    words = repr(document.all(Set))
    # Blender gives a count as an int and a text gives it as a float; both are the same set.
    first = {
        name: (track if track.dtype == bool else track.astype(float))[0].tolist()
        for name, track in values.items()
        if f"'{name}'" in words
    }
    return _stage(document, json.dumps(first), timing)


@lru_cache(maxsize=4)
def _stage(document: Document, given: str, timing: Timing) -> Stage:
    values = {control.name: control.default for control in controls(document)}
    values |= {name: np.array([x]) for name, x in json.loads(given).items()}
    stage = build_stage(document, values, timing)
    cues.refuse_long_names((name for _, name in stage.cues), document.origin)
    return stage


def add(scene: Scene, source: Source, values: Mapping[str, Array], timing: Timing) -> Any:
    """Add a behavior to a scene, and build its set. Its actors appear at the next reading."""
    document, known = sources.read(source)
    stage_of(document, values, timing)  # any fault in the set comes before any change
    stacks.prepare_scene(scene)
    layer = stacks.new_layer(scene, source)
    parameters.sync(layer)
    for control in known:
        parameters.set_value(layer, control.name, control.plain(values[control.name]))
    build_set(scene, layer, timing)
    return layer


def build_set(scene: Scene, layer: Any, timing: Timing) -> None:
    """Make the set's objects for the present parameters, in place of any that were made before."""
    parameters.sync(layer)
    document, known = sources.of(layer)
    values = {each.name: np.array([parameters.plain(layer.params[each.name])]) for each in known}
    stage = stage_of(document, values, timing)
    cues.replace_sets(scene, layer, stage.cues)
    _remove_set(layer)
    collection = bpy.data.collections.new(f"{layer.name} Set")
    _home_collection(scene, layer).children.link(collection)
    for name, target in set_objects.build(scene, stage, collection).items():
        link = layer.links.get(name) or layer.links.add()
        link.name, link.pinned = name, True
        links.point(link, target)


def remove(scene: Scene, layer: Any) -> None:
    """Take a text off a scene, with the actors, set and markers that it made."""
    data_version.refuse_newer_in(scene)
    cues.replace_sets(scene, layer, ())
    actors = [x for x in call_roll(scene).actors if settings(x).troupe.startswith(_prefix(layer))]
    created.delete(scene, actors)
    holders.delete(
        x for x in holders.crowds_in(scene) if settings(x).troupe.startswith(_prefix(layer))
    )
    _remove_set(layer)
    if layer.collection is not None and not layer.collection.all_objects:
        bpy.data.collections.remove(layer.collection)
    stacks.remove(layer)


def _remove_set(layer: Any) -> None:
    """Objects that the user put among the set's are theirs, and stay."""
    if layer.collection is None:
        return
    made = [obj for obj in layer.collection.all_objects if set_objects.MARK in obj]
    bpy.data.batch_remove(made)
    bpy.data.batch_remove([x for x in layer.collection.children_recursive if not x.all_objects])


def _home_collection(scene: Scene, layer: Any) -> Collection:
    if layer.collection is None:
        layer.collection = bpy.data.collections.new(layer.name)
    if layer.collection not in scene.collection.children_recursive:
        scene.collection.children.link(layer.collection)
    collection: Collection = layer.collection
    return collection


def _prefix(layer: Any) -> str:
    return f"{layer.order}/"


def members_of(layer: Any, troupes: list[Troupe], roll: Roster) -> list[list[Object]]:
    """The objects that each population has already. Any that it has no use for are deleted."""
    keys = [_prefix(layer) + troupe.population.name for troupe in troupes]
    counts = {key: len(each.population.serials) for key, each in zip(keys, troupes, strict=True)}
    kept: dict[str, dict[int, Object]] = {key: {} for key in keys}
    surplus = []
    for key, members in roll.troupes.items():
        for actor in members if key.startswith(_prefix(layer)) else ():
            if settings(actor).serial >= counts.get(key, 0):
                surplus.append(actor)
            elif kept[key].setdefault(settings(actor).serial, actor) != actor:
                settings(actor).troupe = ""  # the user's duplicate: an ordinary object from now on
    if surplus:
        baked_state.delete_actors(surplus, Family())
    return [list(each.values()) for each in kept.values()]


def crowd_of(scene: Scene, layer: Any, troupe: Troupe, caster: Caster) -> Crowd:
    population, look, settled = troupe.population, troupe.look, troupe.population.stack[0]
    model, name = stand_ins(layer, settled.document).get(settled.class_name or ""), population.name
    has_lamps = not (model or look.puppet) and any(part.glows for part in body_of(look).parts)
    return Crowd(
        _prefix(layer) + name,
        population,
        np.outer(_scales(scene, population), np.ones(3)),
        partial(models.of_look, scene, look, model, caster, painted=_is_painted(troupe)),
        layer,
        partial(_home_collection, scene, layer),
        troupe=_prefix(layer) + name,
        may_be_instanced=not (has_lamps or look.view),
    )


def stand_ins(layer: Any, document: Document) -> dict[str, Object]:
    """The user's characters that play a text's classes. A subclass has its parent's."""
    given = {x.name: x.object for x in layer.stand_ins if x.object and is_character(x.object)}
    lines = {name: [x for x in line if x in given] for name, line in ancestries(document).items()}
    return {name: given[line[-1]] for name, line in lines.items() if line}


def _costume(scene: Scene, layer: Any, troupe: Troupe) -> Costume:
    settled = troupe.population.stack[0]
    model = stand_ins(layer, settled.document).get(settled.class_name or "")
    return Costume(scene, troupe.look, model, painted=_is_painted(troupe))


def _scales(scene: Scene, population: Population) -> list[float]:
    sizes = population.size if population.casting is None else population.casting.scale[:, 0]
    scales: list[float] = (sizes / metres_per_unit(scene)).tolist()
    return scales


def nursery(scene: Scene, layer: Any, troupe: Troupe) -> Nursery:
    """For a class that the text creates as it runs, whose actors have its look."""
    pattern, look, costume = troupe.population, troupe.look, _costume(scene, layer, troupe)

    def make(serial: int, collection: Collection) -> list[Object]:
        whole = costume.make(f"{pattern.name}.{serial:03d}", serial, collection)
        settings(whole[0]).troupe = _prefix(layer) + pattern.name
        return whole

    return Nursery(
        created.key_of(layer, pattern.stack[0].class_name or ""),
        pattern.name,
        repr((replace(look, size=1), _is_painted(troupe))) + costume.rig,
        {"scale": _scales(scene, pattern)[:1] * 3, "color": [*look.color, 1]},
        make,
        _home_collection(scene, layer),
    )


def _is_painted(troupe: Troupe) -> bool:
    layer = troupe.population.stack[0]
    return is_painted(layer.document, layer.class_name or "")


def cast(
    scene: Scene, layer: Any, troupe: Troupe, members: list[Object], serials: list[int] | None
) -> list[Object]:
    """An object for each of some serials, or for every actor, given the present `members`."""
    population, metres = troupe.population, metres_per_unit(scene)
    key, kept = _prefix(layer) + population.name, {settings(x).serial: x for x in members}
    count, scales = len(population.serials), _scales(scene, population)
    angles = rotation_modes.continuous(population.rotation, "XYZ", np.zeros((count, 3)))[0]
    costume, collection = _costume(scene, layer, troupe), _home_collection(scene, layer)
    look, actors = repr((troupe.look, _is_painted(troupe))) + costume.rig, []
    for serial in range(count) if serials is None else serials:
        actor, name = kept.get(serial), population.names[serial]
        before = _generated(actor) if actor and settings(actor).generated else {}
        has_look = created.is_alike(before.get("look", ""), look)
        if actor and not has_look and not costume.put_on(actor, serial, collection):
            baked_state.delete_actors([actor], Family())
            actor, before = None, {}
        if actor is None:
            actor = costume.make(name, serial, collection)[0]
            settings(actor).troupe, settings(actor).serial = key, serial
        start = {
            "location": (population.position[0, serial] / metres).astype(np.float32).tolist(),
            "rotation_euler": angles[serial].astype(np.float32).tolist(),
        }
        now = {"start": start, "look": look, "size": scales[serial]}
        if before != now:
            if not before or is_unmoved(actor):
                home.set_start(actor, start)
            home.set_start(actor, {"scale": [now["size"]] * 3, "color": [*troupe.look.color, 1]})
            settings(actor).generated = json.dumps(now)
        actors.append(actor)
    return actors


def _generated(actor: Object) -> Any:
    shape = {"start": data_paths.STORED_VALUES, "look": str}
    mend = "Delete the object, and its text will make it again."
    return stored_json.read(actor, "its start", settings(actor).generated, shape, mend)


def is_unmoved(actor: Object) -> bool:
    """Whether it still starts where its text put it."""
    start = _generated(actor)["start"]
    return bool(actor.parent is None and home.values(actor, start) == start)
