"""The crowds of a reading, and the actors that they add to its populations."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...engine.shot import Population, side_by_side
from ...model.problems import BehaviorError, Origin
from ...space.arrays import Vectors
from .. import animation, data_paths, home, stored_json
from ..actors import bodies, populations, scattering
from ..actors.created import Nursery
from ..actors.roster import Roster
from ..characters.casting import Caster
from ..posing.mounts import Mounts
from ..properties import settings
from ..units import metres_per_unit
from . import forms, holders, models, starts
from .crowd import Crowd, Models

_COLUMNS = ("serials", "forward", "up", "size", "radius", "foot", "color", "bounds")


def with_instances(
    scene: Scene, owner: Object, population: Population, members: list[Object], scale: Vectors
) -> tuple[Population, list[Object], Vectors]:
    """A sidebar population with those of its actors that have no object.

    Also each actor's object or else its model, and its scale. An instance is read just as the
    object that it stands for would be.
    """
    if settings(owner).population.starts is None:
        return population, members, scale
    found = [(population, members, scale), *_instances(scene, owner, population.serials)]
    whole, objects, scales = _joined(found)
    instanced = ~np.isin(whole.serials, population.serials)
    return replace(whole, instanced=instanced, lone=False), objects, scales


def idle_crowds(scene: Scene, roll: Roster, acting: list[Object], caster: Caster) -> list[Crowd]:
    """Those that have no behavior running, and so stand at their starts."""
    found = []
    for owner in dict.fromkeys(settings(holder).creator for holder in roll.crowds.values()):
        if owner in (None, *acting) or settings(owner).population.starts is None:
            continue
        objects = populations.copies_of(owner)
        if parts := _instances(scene, owner, np.array(list(objects), int)):
            whole, _, scale = _joined(parts)
            whole = replace(whole, name=owner.name, instanced=np.ones(len(scale), bool))
            crowd = of_owner(scene, owner, whole, scale, caster)
            found.append(settled(crowd, whole, None, list(objects.values()), roll))
    return found


def _instances(
    scene: Scene, owner: Object, taken: Any
) -> list[tuple[Population, list[Object], Vectors]]:
    table, own = starts.load(owner), settings(owner)
    table, found = table[~np.isin(table.serial, taken)], []
    for at, mode in np.unique(np.column_stack([table.model, table.mode]), axis=0).tolist():
        rows, model = table[(table.model == at) & (table.mode == mode)], _model(owner, at)
        count, name = len(rows.serial), starts.MODES[mode]
        values = {
            "location": rows.position,
            data_paths.path_of_mode(name): rows.rotations(name),
            "scale": rows.scale,
        }
        for path, delta in home.values(model, data_paths.DELTA_PATHS).items():
            values[path] = np.tile(delta, (count, 1))
        tracks = {path: x[None].astype(float) for path, x in values.items()}
        mounts = Mounts.of(name, tracks, None, metres_per_unit(scene))
        box = own.population.models[at].bounds if own.population.looks else own.bounds
        bounds, scale = np.tile(box[:], (count, 1)), mounts.world_scale[0]
        population = replace(
            bodies.population_of([model] * count, mounts.own_pose(), scale, bounds, own.forward),
            serials=rows.serial.astype(int),
            names=tuple(map(f"{model.name}.".__add__, map("{:03d}".format, rows.serial.tolist()))),
        )
        if not any(curve.data_path == "color" for curve in animation.own_curves(model)):
            population = replace(population, color=rows.color.astype(float))
        found.append((population, [model] * count, scale))
    return found


def _model(owner: Object, at: int) -> Object:
    plan = settings(owner).population
    model: Object | None = plan.models[at].object if plan.looks else owner
    if model is None:
        message = (
            "An object that its instances looked like is gone. Press Regenerate, under Starts."
        )
        raise BehaviorError(Origin(owner.name), message)
    return model


def _joined(
    found: list[tuple[Population, list[Object], Vectors]],
) -> tuple[Population, list[Object], Vectors]:
    """In the order of their serials."""
    parts = [each[0] for each in found]
    order = np.concatenate([x.serials for x in parts]).argsort(kind="stable")
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(x, name) for x in parts])[order] for name in _COLUMNS
    }
    for name in ("position", "rotation"):
        columns[name] = side_by_side([getattr(x, name) for x in parts])[:, order]
    names, objects = [x for y in parts for x in y.names], [x for y in found for x in y[1]]
    return (
        replace(parts[0], names=tuple(map(names.__getitem__, order.tolist())), **columns),
        list(map(objects.__getitem__, order.tolist())),
        np.concatenate([each[2] for each in found])[order],
    )


def of_owner(
    scene: Scene, owner: Object, population: Population, scale: Vectors, caster: Caster
) -> Crowd:
    def modelling(serials: Any) -> Models:
        plan, table = settings(owner).population, starts.load(owner)
        if plan.starts is None or not plan.looks:
            originals = populations.originals_of(owner)
            return models.of_objects(originals, scattering.picks(owner, serials, originals), caster)
        picks = table.model[table.serial.searchsorted(serials).clip(max=len(table.serial) - 1)]
        originals = [_model(owner, at) for at in range(len(plan.models))]
        return models.of_objects(originals, picks, caster)

    own, units = settings(owner), scale / metres_per_unit(scene)
    home_of = partial(populations.collection_of, scene, owner)
    return Crowd(own.uid, population, units, modelling, own.population, home_of, owner=owner)


def of_nursery(owner: Object, pattern: Population, nursery: Nursery, caster: Caster) -> Crowd:
    """For the actors that an object's behavior creates."""
    scale, choice = np.array([nursery.start["scale"]]), settings(owner).population
    modelling = partial(models.of_nursery, nursery, caster)
    return Crowd(
        nursery.key, pattern, scale, modelling, choice, lambda: nursery.parent, owner=owner
    )


def wanted_objects(
    crowd: Crowd,
    count: int,
    members: list[Object],
    roll: Roster,
    keep: Callable[[Object], bool] = lambda _: False,
) -> tuple[list[int] | None, list[Object]]:
    """The serials that are to have objects, or None for all, and the members that are left."""
    if not (crowd.may_be_instanced and forms.is_instanced(crowd.choice, count, len(members))):
        return None, members
    for actor in (x for x in members if not settings(x).promoted and keep(x)):
        settings(actor).promoted = True
    members, asked = forms.thin_out(members), []
    if (holder := roll.crowds.get(crowd.key)) and (own := settings(holder).crowd).promoting:
        wish, own.promoting = own.promoting, ""
        asked = stored_json.read(holder, "a promotion", wish, [int], "Promote the actor again.")
    serials = {*asked, *(settings(actor).serial for actor in members)}
    return sorted(serial for serial in serials if serial < count), members


def with_objects(
    population: Population, serials: list[int] | None, objects: list[Object]
) -> Population:
    """With the names of the objects of some serials, or of all, and the others as instances."""
    if serials is None:
        return replace(population, names=tuple(actor.name for actor in objects))
    names = list(population.names)
    for serial, actor in zip(serials, objects, strict=True):
        names[serial] = actor.name
    return replace(population, names=tuple(names), instanced=~np.isin(population.serials, serials))


def settled(
    crowd: Crowd, population: Population, first_row: int | None, objects: list[Object], roll: Roster
) -> Crowd:
    """With its population as the shot has it, and with a holder if it needs one."""
    holder = roll.crowds.get(crowd.key)
    if population.instanced is not None:
        holder = holder or _new_holder(crowd, crowd.collection())
        for actor in (x for x in objects if x != crowd.owner and not settings(x).promoted):
            settings(actor).promoted = True
    scale = np.broadcast_to(crowd.scale, (len(population.serials), 3))
    known: dict[str, Any] = {"first_row": first_row, "objects": objects, "holder": holder}
    return replace(crowd, population=population, scale=scale, **known)


def _new_holder(crowd: Crowd, collection: Collection) -> Object:
    holder = holders.new_holder(crowd.population.name, crowd.key, collection)
    settings(holder).creator, settings(holder).troupe = crowd.owner, crowd.troupe
    return holder
