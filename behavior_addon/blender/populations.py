"""Make an object, or a collection's objects, into a population of copies."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Quaternion, Vector

from ..engine import scatter
from ..engine.props import PropShape
from ..model.document import ActorClass
from ..model.expressions import Truth
from ..model.problems import BehaviorError, Origin, suggest
from ..space import chance, rotation_modes, rotations
from ..space import vectors as v
from ..space.arrays import Floats
from ..stage.production import facing, sampler_for
from . import (
    animation,
    baked_state,
    bodies,
    created,
    data_paths,
    geometry,
    home,
    roster,
    sampling,
    sources,
    stacks,
)
from .characters.members import model_of
from .copies import POSE_PATHS, Copier
from .properties import (
    has_settings,
    is_character,
    metres_per_unit,
    settings,
    shot_frames,
    source_of,
    stack_of,
    without_reactions,
)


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
            update(scene, owner, rescatter=bool(changed - {"count"}))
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
    originals = _originals(owner)
    first = 0 if plan.looks else 1  # without looks, the owner itself is actor 0
    wanted = range(first, plan.count)
    spare = roster.FIRST_SPARE_SERIAL
    going = {n: x for n, x in copies.items() if rebuild or (n not in wanted and n < spare)}
    staying = {n: x for n, x in copies.items() if n not in going}
    serials = [n for n in wanted if rescatter or n not in staying]
    fixed = [x for n, x in staying.items() if n not in serials]
    scatters_owner = not plan.looks and plan.count > 1 and _has_place(plan) and not _is_tied(owner)
    if scatters_owner and (rescatter or not plan.unscattered):
        serials.insert(0, 0)
    elif not plan.looks:
        fixed.append(owner)

    # Whatever can fail comes before any change to the scene.
    scene.view_layers[0].update()
    family, metres = bodies.Family(), metres_per_unit(scene)
    bounds = [
        bodies.measure(x, family, metres) if plan.looks else np.array(settings(x).bounds)
        for x in originals
    ]
    unscattered = json.loads(plan.unscattered or "{}")
    models = [_start_matrix(x, unscattered if x == owner else {}) for x in originals]
    starts = _starts(scene, owner, serials, fixed)

    baked_state.delete_actors(list(going.values()), family)
    if plan.unscattered and not scatters_owner:
        home.set_start(owner, unscattered)
        plan.unscattered = ""
    picks = chance.uniform(
        chance.keys_for(chance.key_of(settings(owner).uid), np.array(serials, int)), 0
    )
    copier = Copier()
    for at, serial in enumerate(serials):
        look = int(picks[at] * len(originals))
        actor = owner if serial < first else staying.get(serial)
        if actor is None:
            whole = [originals[look], *family.below(originals[look])]
            actor = copier.copy(whole, serial, _collection(scene, owner))[0]
            settings(actor).owner = owner
        if actor == owner:
            plan.unscattered = plan.unscattered or json.dumps(
                home.values(owner, data_paths.TRANSFORM_PATHS)
            )
        settings(actor).bounds = bounds[look]
        scale = 1.0 if actor == owner else float(starts.scale[at])
        _place(actor, owner, models[look], starts.position[at] / metres, starts.heading[at], scale)
    if plan.collection is not None and serials:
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


def _originals(owner: Object) -> list[Object]:
    looks = settings(owner).population.looks
    return [owner] if looks is None else _looks_in(looks, owner)


def _looks_in(looks: Collection, owner: Object | None) -> list[Object]:
    members = [x for x in looks.all_objects if x != owner and roster.owner_of(x) == x]
    roots = [obj for obj in members if set(members).isdisjoint(bodies.ancestors(obj))]
    if roots := [x for x in roots if all(roster.owner_of(y) == y for y in bodies.ancestors(x))]:
        return roots
    message = f"The collection '{looks.name}' has nothing to copy. Put an object in it."
    raise BehaviorError(Origin((owner or looks).name), message)


def _has_place(plan: Any) -> bool:
    return plan.placement != "AROUND" and plan.place is not None


def _is_tied(obj: Object) -> bool:
    """Whether a parent or the user's keys say where it is, so that it is not ours to scatter."""
    curves = (*animation.own_curves(obj), *animation.indirect_curves(obj))
    return obj.parent is not None or any(curve.data_path in POSE_PATHS for curve in curves)


def _start_matrix(obj: Object, instead: dict[str, Any]) -> Matrix:
    """An object's world matrix at its start, whatever frame is showing."""
    own = home.values(obj, data_paths.TRANSFORM_PATHS) | instead
    values = np.array([own[data_paths.rotation_path(obj)]])
    turn = Quaternion(rotation_modes.to_quaternions(values, obj.rotation_mode)[0])
    local = Matrix.LocRotScale(Vector(own["location"]), turn, Vector(own["scale"]))
    return (
        local if obj.parent is None else obj.matrix_world @ obj.matrix_basis.inverted_safe() @ local
    )


def _starts(scene: Scene, owner: Object, serials: list[int], fixed: list[Object]) -> scatter.Starts:
    plan, metres = settings(owner).population, metres_per_unit(scene)
    spacing, origin = plan.spacing * metres, Origin(owner.name)
    if _has_place(plan):
        sampler = _sampler(scene, plan, origin)
    else:
        centre = (
            np.array(_start_matrix(owner, json.loads(plan.unscattered or "{}")).translation)
            * metres
        )
        size = stacks.size_of(scene, owner)
        sampler = scatter.around(centre, max(spacing, size), flat=_is_flat(owner))
        spacing = spacing or size  # a cluster always has room, so nobody starts inside another
    taken = np.array([_start_matrix(obj, {}).translation for obj in fixed]).reshape(-1, 3) * metres
    key = chance.key_of(settings(owner).uid, plan.seed)
    draw = partial(
        scatter.scatter,
        sampler,
        key,
        np.array(serials, int),
        variation=plan.variation,
        origin=origin,
        taken=taken,
    )
    if not spacing and _has_place(plan) and plan.placement == "ALONG":
        with suppress(BehaviorError):  # in single file, they keep apart if there is room
            return draw(spacing=stacks.size_of(scene, owner))
    return draw(spacing=spacing)


def _is_flat(owner: Object) -> bool:
    """Whether to cluster on a disc: yes, unless it is known to move in three dimensions."""
    own = settings(owner)
    if own.movement != "AUTO" or stacks.target_of(own.ground) is not None:
        return bool(own.movement != "FREE" or stacks.target_of(own.ground))
    if is_character(owner) and not any(x.role in ("FLY", "SWIM") for x in own.character.clips):
        return True
    documents = [sources.of(layer)[0] for layer in stack_of(owner) if source_of(layer)]
    lines = [
        line for each in documents for actor in each.all(ActorClass) for line in actor.attributes
    ]
    said = (line for line in lines if line.name in ("planar", "ground"))
    return next((line.value != Truth(False) for line in said), not documents)


def _sampler(scene: Scene, plan: Any, origin: Origin) -> scatter.Sampler:
    place, group = plan.place, plan.vertex_group if plan.placement == "ON" else ""
    if group and group not in place.vertex_groups:
        mend = suggest(group, place.vertex_groups.keys(), "Pick another, or clear the field.")
        raise BehaviorError(origin, f"'{place.name}' has no vertex group '{group}'. {mend}")
    with sampling.scratch_scene(scene) as scratch:
        stand_in = scratch.visible(place)
        graph = scratch.at(shot_frames(scene).start)
        matrix = np.array([stand_in.evaluated_get(graph).matrix_world], float)
        prop = sampling.placed(
            geometry.shape_of([stand_in], graph), place.name, matrix, metres_per_unit(scene)
        )
        weights = geometry.vertex_weights(stand_in, group, graph) if group else None
    if weights is None:
        return sampler_for(plan.placement.lower(), [prop], origin)
    weights = np.pad(weights, (0, len(prop.vertices) - len(weights)))[prop.triangles]
    if not weights.any():
        raise BehaviorError(
            origin, f"The vertex group '{group}' has no weight on any face. Paint some."
        )
    return scatter.on(PropShape(prop).corners(0), weights)


def _place(
    actor: Object, owner: Object, model: Matrix, position: Floats, heading: Floats, scale: float
) -> None:
    """Start an actor like its model, but turned to this heading, and standing on a surface."""
    plan = settings(owner).population
    _, turn, size = model.decompose()
    rotation = np.array(turn)
    forward, up = bodies.axes([actor], settings(model_of(actor) or owner).forward, rotation[None])
    if _has_place(plan):
        ahead = rotations.rotate(rotation[None], forward) * (1, 1, 0)
        level = facing(v.unit(ahead, np.array([0.0, -1.0, 0.0])))
        rotation = rotations.multiply(
            rotations.multiply(facing(heading[None]), rotations.inverse(level)), rotation
        )[0]
        if plan.placement == "ON":
            bounds = np.array(settings(actor).bounds)
            position = position + v.UP * bodies.dimensions(bounds, np.array([size]) * scale, up)[2]
    path = data_paths.rotation_path(actor)
    near = np.array([home.values(actor, [path])[path]])
    angles = rotation_modes.continuous(rotation[None, None], actor.rotation_mode, near)[0, 0]
    home.set_start(
        actor, {"location": position.tolist(), path: angles.tolist(), "scale": (size * scale)[:]}
    )


def _collection(scene: Scene, owner: Object) -> Collection:
    plan = settings(owner).population
    if plan.collection is None:
        plan.collection = bpy.data.collections.new(f"{owner.name} Population")
    if plan.collection not in scene.collection.children_recursive:
        scene.collection.children.link(plan.collection)
    collection: Collection = plan.collection
    return collection
