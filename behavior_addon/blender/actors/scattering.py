"""Where a population's actors start, and which original each is a copy of."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Quaternion, Vector

from ...engine import scatter
from ...engine.props import PropShape
from ...model.document import ActorClass
from ...model.expressions import Truth
from ...model.problems import BehaviorError, Origin, suggest
from ...space import chance, rotation_modes, rotations
from ...space import vectors as v
from ...space.arrays import Floats, Indices
from ...stage.production import facing, sampler_for
from .. import data_paths, home, stored_json
from ..behaviors import links, sources, stacks
from ..characters.members import model_of
from ..instances import starts
from ..instances.starts import Starts
from ..properties import is_character, settings, source_of, stack_of
from ..reading import geometry, sampling
from ..units import metres_per_unit, shot_frames
from . import bodies


def picks(owner: Object, serials: Indices, originals: list[Object]) -> Indices:
    """Which original each of some actors is a copy of."""
    keys = chance.keys_for(chance.key_of(settings(owner).uid), np.asarray(serials, int))
    return (chance.uniform(keys, 0) * len(originals)).astype(np.int32)


def has_place(plan: Any) -> bool:
    return plan.placement != "AROUND" and plan.place is not None


def unscattered(owner: Object) -> Any:
    """The original's own pose, by path, if it was scattered with its copies."""
    kept = settings(owner).population.unscattered or "{}"
    return stored_json.read(owner, "its first place", kept, data_paths.STORED_VALUES)


def start_matrix(obj: Object, instead: dict[str, Any]) -> Matrix:
    """An object's world matrix at its start, whatever frame is showing."""
    own = home.values(obj, data_paths.TRANSFORM_PATHS) | instead
    values = np.array([own[data_paths.rotation_path(obj)]])
    turn = Quaternion(rotation_modes.to_quaternions(values, obj.rotation_mode)[0])
    local = Matrix.LocRotScale(Vector(own["location"]), turn, Vector(own["scale"]))
    return (
        local if obj.parent is None else obj.matrix_world @ obj.matrix_basis.inverted_safe() @ local
    )


def spots(scene: Scene, owner: Object, serials: Indices, taken: Floats) -> scatter.Starts:
    plan, metres = settings(owner).population, metres_per_unit(scene)
    spacing, origin = plan.spacing * metres, Origin(owner.name)
    if has_place(plan):
        sampler = _sampler(scene, plan, origin)
    else:
        centre = np.array(start_matrix(owner, unscattered(owner)).translation) * metres
        size = stacks.size_of(scene, owner)
        sampler = scatter.around(centre, max(spacing, size), flat=_is_flat(owner))
        spacing = spacing or size  # a cluster always has room, so nobody starts inside another
    key = chance.key_of(settings(owner).uid, plan.seed)
    draw = partial(
        scatter.scatter,
        sampler,
        key,
        serials,
        variation=plan.variation,
        origin=origin,
        taken=taken * metres,
    )
    if not spacing and has_place(plan) and plan.placement == "ALONG":
        with suppress(BehaviorError):  # in single file, they keep apart if there is room
            return draw(spacing=stacks.size_of(scene, owner))
    return draw(spacing=spacing)


def _is_flat(owner: Object) -> bool:
    """Whether to cluster on a disc: yes, unless it is known to move in three dimensions."""
    own = settings(owner)
    if own.movement != "AUTO" or links.target_of(own.ground) is not None:
        return bool(own.movement != "FREE" or links.target_of(own.ground))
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


def starts_on(
    scene: Scene,
    owner: Object,
    originals: list[Object],
    bounds: list[Floats],
    serials: Indices,
    scattered: scatter.Starts,
    known: Starts,
) -> Starts:
    """Start each actor like its model, but turned to its heading, and standing on a surface."""
    plan, looks, parts = settings(owner).population, picks(owner, serials, originals), []
    for look in np.unique(looks).tolist():
        model, rows = originals[look], looks == look
        _, turn, size = start_matrix(
            model, unscattered(owner) if model == owner else {}
        ).decompose()
        rotation, count = np.array([turn]), int(rows.sum())
        forward, up = bodies.axes([model], settings(model_of(model) or owner).forward, rotation)
        position = scattered.position[rows] / metres_per_unit(scene)
        scale = np.where((serials[rows] == 0) & (model == owner), 1, scattered.scale[rows])[:, None]
        if has_place(plan):
            ahead = rotations.rotate(rotation, forward) * (1, 1, 0)
            level = rotations.inverse(facing(v.unit(ahead, np.array([0.0, -1.0, 0.0]))))
            heading = rotations.multiply(facing(scattered.heading[rows]), level)
            rotation = rotations.multiply(heading, rotation)
            if plan.placement == "ON":
                box = np.tile(bounds[look].astype(np.float32).astype(float), (count, 1))
                position = position + v.scaled(
                    v.UP, bodies.dimensions(box, np.array(size) * scale, up)[2]
                )
        own = starts.of_objects({0: model}, [look])[np.zeros(count, int)]
        before = starts.joined(
            [known[known.mode == own.mode[0]], replace(own, serial=serials[rows])]
        )
        before, mode = before[np.isin(before.serial, serials[rows])], model.rotation_mode
        turns, near = np.broadcast_to(rotation, (1, count, 4)), before.rotations(mode).astype(float)
        parts.append(
            replace(
                before,
                model=own.model,
                position=position.astype(np.float32),
                angles=starts.padded(rotation_modes.continuous(turns, mode, near)[0]),
                scale=np.array(size, np.float32) * scale.astype(np.float32),
            )
        )
    return starts.joined(parts)
