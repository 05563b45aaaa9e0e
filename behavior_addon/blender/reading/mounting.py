"""Read actors' own transforms and parents, and warn of whatever would override their motion."""

from itertools import groupby

import numpy as np
from bpy.types import Object, Scene

from ...model.problems import BehaviorError, Origin, Problem
from .. import animation, data_paths, home
from ..posing.mounts import Mounts, own_paths
from ..units import metres_per_unit
from .dependencies import is_simulated
from .inputs import Inputs
from .sampling import Work


def mounts_of(
    scene: Scene, inputs: Inputs, members: list[Object], *, all_alike: bool = False
) -> Work[Mounts]:
    for actor in members[:1] if all_alike else members:
        inputs.warnings += _overrides(actor, scene)
    for actor in members:
        if actor.parent is not None:
            reading = f"Its parent is '{actor.parent.name}'"
            inputs.refuse_cycle(actor.parent, Origin(actor.name), reading)
    children = [actor for actor in members if actor.parent is not None]
    spaces = yield from inputs.tracks([(actor.parent, actor) for actor in children])
    parents, metres = dict(zip(children, spaces, strict=True)), metres_per_unit(scene)
    parts = []
    for shared, run in groupby(members, _batch_of):
        actors = list(run)
        rows = [home.values(actor, own_paths(actor)) for actor in actors]
        if isinstance(shared, Object):
            tracks = yield from inputs.properties(shared, rows[0])
            own = {path: track[:, None] for path, track in tracks.items()}
        else:
            own = {path: np.array([[row[path] for row in rows]]) for path in rows[0]}
        for path, track in own.items():
            if len(faulty := np.flatnonzero(~np.isfinite(track).all(axis=(0, 2)))):
                message = f"Its {path} is not a number. Type it again, or mend its animation."
                raise BehaviorError(Origin(actors[faulty[0]].name), message)
        parts.append(Mounts.of(actors[0].rotation_mode, own, parents.get(actors[0]), metres))
    return Mounts.joined(parts)


def _batch_of(actor: Object) -> Object | str:
    """Equal for actors that can be read together: those that only we move, in one rotation mode."""
    return actor if actor.parent or animation.is_animated(actor) else actor.rotation_mode


def _overrides(actor: Object, scene: Scene) -> list[Problem]:
    """Warnings for whatever Blender applies on top of the channels that we write."""
    culprits = [
        f"The constraint '{x.name}'" for x in actor.constraints if x.enabled and x.influence
    ]
    drivers = actor.animation_data.drivers if actor.animation_data else ()
    culprits += [
        f"The driver on {x.data_path}"
        for x in drivers
        if x.data_path in data_paths.TRANSFORM_PATHS and not x.mute
    ]
    if is_simulated(actor, scene) and not actor.rigid_body.kinematic:
        culprits.append("Rigid-body physics")
    mend = "overrides the behavior's motion. Disable it, unless that is what you want."
    return [Problem(Origin(actor.name), f"{culprit} {mend}", "warning") for culprit in culprits]
