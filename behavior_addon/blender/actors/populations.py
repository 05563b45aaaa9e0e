"""Make an object, or a collection's objects, into a population of copies."""

import json
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...model.problems import BehaviorError, Origin
from ...space.arrays import Floats
from .. import animation, data_paths, home
from ..baking import baked_state
from ..behaviors import stacks
from ..instances import forms, holders, starts
from ..instances.starts import Starts
from ..properties import has_settings, settings, without_reactions
from ..units import metres_per_unit
from . import bodies, created, roster, scattering
from .copies import POSE_PATHS, Copier


def copies_of(owner: Object) -> dict[int, Object]:
    """A population's copies, by serial."""
    copies = (
        x
        for x in bpy.data.objects
        if has_settings(x) and settings(x).owner == owner and x.users_scene
    )
    return {settings(copy).serial: copy for copy in copies}


def new_holder(scene: Scene, looks: Collection) -> Object:
    """An empty that holds the behaviors of a population picked from a collection."""
    _looks_in(looks, None)
    holder = bpy.data.objects.new(f"{looks.name} Population", None)
    holder.location = scene.cursor.location
    scene.collection.objects.link(holder)
    with without_reactions():
        settings(holder).population.looks = looks
    return holder


def holder_of(scene: Scene, looks: Collection) -> Object | None:
    marked = (obj for obj in scene.objects if has_settings(obj))
    return next((obj for obj in marked if settings(obj).population.looks == looks), None)


def configure(scene: Scene, owner: Object, **choices: Any) -> None:
    """Set several of a population's settings, then update it once. A fault changes nothing."""
    plan = settings(owner).population
    before = {name: getattr(plan, name) for name in choices}
    with without_reactions():
        try:
            for name, value in choices.items():
                setattr(plan, name, value)
            changed = {name for name in choices if getattr(plan, name) != before[name]}
            update(scene, owner, rescatter=bool(changed - {"count", "form"}))
        except BehaviorError:
            for name, value in before.items():
                setattr(plan, name, value)
            raise


def update(scene: Scene, owner: Object, *, rescatter: bool = False, rebuild: bool = False) -> None:
    """Add or remove copies until they match the count. Those that stay keep their starts.

    `rescatter` places them all afresh, and `rebuild` also copies the originals afresh.
    """
    stacks.enlist(scene, [owner])
    plan, copies = settings(owner).population, copies_of(owner)
    originals, instanced = originals_of(owner), forms.is_instanced(plan, plan.count, len(copies))
    if plan.starts and plan.looks and [x.object for x in plan.models] != originals:
        rescatter = True  # its instances are to look like others, which may differ in size
    wanted = np.arange(0 if plan.looks else 1, plan.count)  # without looks, the owner is actor 0
    spare = roster.FIRST_SPARE_SERIAL
    going = {n: x for n, x in copies.items() if rebuild or plan.count <= n < spare}
    going |= {0: copies[0]} if 0 in copies and not plan.looks else {}
    staying = {n: x for n, x in copies.items() if n not in going}
    known = _known_starts(owner, staying, originals)
    known = known[
        ((known.serial < plan.count) | np.isin(known.serial, list(staying))) & (not rebuild)
    ]
    serials = wanted if rescatter else np.setdiff1d(wanted, known.serial)
    fixed = known[~np.isin(known.serial, serials)]
    scatters_owner = (
        not plan.looks and plan.count > 1 and scattering.has_place(plan) and not _is_tied(owner)
    )
    moves_owner = scatters_owner and (rescatter or not plan.unscattered)

    # Whatever can fail comes before any change to the scene.
    scene.view_layers[0].update()
    family, metres = bodies.Family(), metres_per_unit(scene)
    bounds = [
        bodies.measure(x, family, metres) if plan.looks else np.array(settings(x).bounds)
        for x in originals
    ]
    taken = [*fixed.position[~np.isin(fixed.serial, list(staying))].tolist()]
    standing = [staying[n] for n in set(fixed.serial.tolist()) & staying.keys()]
    standing += [] if moves_owner or plan.looks else [owner]
    taken += [scattering.start_matrix(obj, {}).translation[:] for obj in standing]
    serials = np.concatenate([np.zeros(int(moves_owner), int), serials])
    scattered = scattering.spots(scene, owner, serials, np.reshape(taken, (-1, 3)))
    placed = scattering.starts_on(scene, owner, originals, bounds, serials, scattered, known)
    table = starts.joined([placed[int(moves_owner) :], fixed])

    baked_state.delete_actors(list(going.values()), family)
    if plan.unscattered and not scatters_owner:
        home.set_start(owner, scattering.unscattered(owner))
        plan.unscattered = ""
    if moves_owner:
        own = home.values(owner, data_paths.TRANSFORM_PATHS)
        plan.unscattered = plan.unscattered or json.dumps(own)
        placed.give(0, owner)
    if instanced:
        # The first stays an object, for whatever needs one of the population to go by.
        kept = forms.thin_out(x for n, x in staying.items() if n)
        staying = {n: x for n, x in staying.items() if not n or x in kept}
    needed = np.isin(table.serial, [0, *staying]) | (not instanced)
    moved, copier = set(serials.tolist()), Copier()
    for row in np.flatnonzero(needed).tolist():
        serial, look = int(table.serial[row]), int(table.model[row])
        if (actor := staying.get(serial)) is None:
            whole = [originals[look], *family.below(originals[look])]
            settings(_copy(scene, owner, copier, whole, table, row)).bounds = bounds[look]
        elif serial in moved:
            table.give(row, actor)
            settings(actor).bounds = bounds[look]
    _keep_instances(
        scene, owner, table[table.serial < spare] if instanced else None, originals, bounds
    )
    if plan.collection is not None and needed.any():
        # Copies of a selected object are born selected, and the next G would move them all.
        for layer in scene.view_layers:
            layer.update()
            for obj in set(layer.objects.selected) & set(plan.collection.objects):
                obj.select_set(obj == layer.objects.active, view_layer=layer)
    if rebuild:
        created.delete(scene, created.belonging_to(roster.call_roll(scene), [owner]))
    if plan.collection is not None and not plan.collection.all_objects:
        bpy.data.collections.remove(plan.collection)
    owner.update_tag()


def promote(scene: Scene, owner: Object, serial: int) -> Object:
    """Give one of a population's instances an object, which starts where it did."""
    plan, table = settings(owner).population, starts.load(owner)
    row = int(table.serial.searchsorted(serial))
    model = plan.models[table.model[row]] if plan.looks else None
    original = model.object if model else owner
    actor = _copy(scene, owner, Copier(), [original, *bodies.Family().below(original)], table, row)
    settings(actor).bounds, settings(actor).promoted = (model or settings(owner)).bounds, True
    return actor


def keep_first_actors(scene: Scene, roll: roster.Roster) -> None:
    """Instances picked from a collection would be lost with the last object of their population."""
    for holder in roll.crowds.values():
        owner = settings(holder).creator
        plan = owner and owner.users_scene and settings(owner).population
        if plan and plan.starts and plan.looks and not copies_of(owner):
            update(scene, owner)


def _copy(
    scene: Scene, owner: Object, copier: Copier, whole: list[Object], table: Starts, row: int
) -> Object:
    actor = copier.copy(whole, int(table.serial[row]), collection_of(scene, owner))[0]
    settings(actor).owner = owner
    table.give(row, actor)
    home.set_start(actor, {"color": [*table.color[row].tolist(), actor.color[3]]})
    return actor


def _known_starts(owner: Object, copies: dict[int, Object], originals: list[Object]) -> Starts:
    """Those of the copies that there are, whether objects or instances."""
    whole = starts.joined(
        [starts.of_objects(copies, np.zeros(len(copies), int)), starts.load(owner)]
    )
    return replace(whole, model=scattering.picks(owner, whole.serial, originals))


def _keep_instances(
    scene: Scene, owner: Object, table: Starts | None, originals: list[Object], bounds: list[Floats]
) -> None:
    own, plan = settings(owner), settings(owner).population
    if table is None and plan.starts is None:
        return
    starts.store(owner, table)
    plan.models.clear()
    for original, box in zip(originals, bounds, strict=True) if table and plan.looks else ():
        model = plan.models.add()
        model.object, model.bounds = original, box
    holder = roster.call_roll(scene).crowds.get(own.uid)
    if holder is None and table is not None:
        settings(
            holders.new_holder(owner.name, own.uid, collection_of(scene, owner))
        ).creator = owner
    elif holder is not None and table is None and (plan.count < 2 or holders.is_spare(holder)):
        holders.delete([holder])


def originals_of(owner: Object) -> list[Object]:
    looks = settings(owner).population.looks
    return [owner] if looks is None else _looks_in(looks, owner)


def _looks_in(looks: Collection, owner: Object | None) -> list[Object]:
    members = [x for x in looks.all_objects if x != owner and roster.owner_of(x) == x]
    roots = [obj for obj in members if set(members).isdisjoint(bodies.ancestors(obj))]
    if roots := [x for x in roots if all(roster.owner_of(y) == y for y in bodies.ancestors(x))]:
        return roots
    message = f"The collection '{looks.name}' has nothing to copy. Put an object in it."
    raise BehaviorError(Origin((owner or looks).name), message)


def _is_tied(obj: Object) -> bool:
    """Whether a parent or the user's keys say where it is, so that it is not ours to scatter."""
    curves = (*animation.own_curves(obj), *animation.indirect_curves(obj))
    return obj.parent is not None or any(curve.data_path in POSE_PATHS for curve in curves)


def collection_of(scene: Scene, owner: Object) -> Collection:
    plan = settings(owner).population
    if plan.collection is None:
        plan.collection = bpy.data.collections.new(f"{owner.name} Population")
    if plan.collection not in scene.collection.children_recursive:
        scene.collection.children.link(plan.collection)
    collection: Collection = plan.collection
    return collection
