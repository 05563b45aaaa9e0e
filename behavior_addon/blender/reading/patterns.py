"""The user's objects as patterns, for the actors that a behavior on an object creates."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...engine.classes import ancestries
from ...engine.creation import created_classes
from ...engine.shot import Layer, Population
from ...model.document import Document, EventSet, Slot
from ...model.expressions import Name
from ...model.problems import BehaviorError, Origin
from ...model.statements import Sync
from ...space import chance, rotations
from ...space.arrays import Array, Floats, Quaternions, Vectors
from .. import animation, data_paths, home
from ..actors import bodies, created, roster
from ..actors.copies import Copier
from ..actors.created import Nursery
from ..characters.casting import Caster
from ..posing.mounts import Mounts, own_paths
from ..properties import has_settings, settings
from ..units import metres_per_unit
from .inputs import Inputs
from .sampling import Work


def pattern_slots(document: Document) -> set[str]:
    """The slots that only say what to copy. No actor reads what they hold, so it is no prop."""
    if not (names := {line.like for line in created_classes(document).values() if line.like}):
        return names
    syncs = [line for line in document.lines() if isinstance(line, Sync)]
    events = [x for sync in syncs for x in sync.waits + sync.blocks]
    events += [x for each in document.all(EventSet) for x in each.events]
    read = {x.name for _, x in document.expressions() if isinstance(x, Name)}
    return names - read - {event.owner for event in events}


class Patterns:
    """For one population, whose first actor is `creator`."""

    def __init__(
        self, scene: Scene, inputs: Inputs, caster: Caster, creator: Object, family: int
    ) -> None:
        self._scene, self._inputs, self._family = scene, inputs, family
        self._creator, self._owner = creator, roster.owner_of(creator)
        self._metres, self._caster = metres_per_unit(scene), caster

    def of(self, stored: Any, layer: Layer) -> Work[list[tuple[Population, Nursery]]]:
        """For each class that a layer creates: one row for the census, and how to make more."""
        document, found = layer.document, []
        for name in created_classes(document):
            model, key = self._model(stored, document, name), created.key_of(stored, name)
            below = self._inputs.family.below(model)
            whole = [model, *(part for part in below if not created.is_created(part))]
            rotation, scale = yield from self._start_of(model)
            bounds = self._bounds(whole)
            forward = settings(roster.owner_of(model)).forward if has_settings(model) else "AUTO"
            pose = np.zeros((1, 1, 3)), rotation[None]
            pattern = replace(
                bodies.population_of([model], pose, scale * self._metres, bounds, forward),
                name=f"{self._owner.name} {name}",
                key=chance.key_of(key),
                stack=(replace(layer, class_name=name),),
                family=self._family,
                created=True,
            )
            pattern = self._caster.cast(pattern, [model], scale * self._metres)
            start = {
                "scale": scale[0].round(7).tolist(),
                "delta_scale": [1, 1, 1],
                "color": (yield from self._first_values(model))["color"][0, 0].tolist(),
            }
            likeness = yield from self._likeness(whole)
            make, root = _Maker(self._owner, whole), self._scene.collection
            found.append((pattern, Nursery(key, pattern.name, likeness, start, make, root, model)))
        return found

    def _model(
        self, stored: Any, document: Document, name: str, seen: tuple[str, ...] = ()
    ) -> Object:
        """The object in the class's `like` slot, or else that of whoever creates the class."""
        lines, families = created_classes(document), ancestries(document)
        if lines[name].like in (slot.name for slot in document.all(Slot)):
            liked = self._liked(stored, lines[name].like)
            if liked is not None:
                return liked
        makers = {
            item.class_name
            for item in document.conduct
            if name in created_classes(replace(document, items=(item,)))
        }
        if makers.isdisjoint(next(iter(families.values()))):
            for other in (x for x in lines if x not in (name, *seen) and makers & {*families[x]}):
                return self._model(stored, document, other, (name, *seen))
        return self._creator

    def _liked(self, stored: Any, slot: str) -> Object | None:
        here, what = Origin(self._owner.name), f"The slot '{slot}' of {stored.name}"
        target = self._inputs.target_of(stored.slots[slot], here, what)
        if isinstance(target, Collection):
            raise BehaviorError(here, f"{what} says what to copy. Pick one object, no collection.")
        if target is not None and created.is_created(target):
            message = (
                f"{what} holds '{target.name}', which is itself created. Pick your own object."
            )
            raise BehaviorError(here, message)
        return target and bodies.character_of(target)

    def _first_values(self, obj: Object) -> Work[dict[str, Array]]:
        """The user's own, whatever frame is showing, as tracks of one frame and one actor."""
        tracks = yield from self._inputs.properties(
            obj, home.values(obj, (*own_paths(obj), "color"))
        )
        for path in (path for path, track in tracks.items() if not np.isfinite(track[0]).all()):
            message = f"Its {path} is not a number. Type it again, or mend its animation."
            raise BehaviorError(Origin(obj.name), message)
        return {path: track[:1, None] for path, track in tracks.items()}

    def _start_of(self, obj: Object) -> Work[tuple[Quaternions, Vectors]]:
        """Its rotation and scale in the world. A hidden object has no matrix to ask for them."""
        space = None
        if obj.parent is not None:
            turn, scale = yield from self._start_of(obj.parent)
            space = np.eye(4)[None].copy()
            space[:, :3, :3] = rotations.to_matrix(turn) * scale
            space = space @ np.array(obj.matrix_parent_inverse)
        mounts = Mounts.of(obj.rotation_mode, (yield from self._first_values(obj)), space, 1.0)
        return mounts.own_pose()[1][0], mounts.world_scale[0]

    def _bounds(self, whole: list[Object]) -> Floats:
        if whole[0] == self._creator:
            return np.array([settings(self._creator).bounds[:]])
        shape = self._inputs.shapes([whole])[0]
        points = shape.vertices if len(shape.triangles) else np.zeros((0, 3))
        return bodies.bounds_of(points, self._metres)[None]

    def _likeness(self, whole: list[Object]) -> Work[str]:
        """A digest of what copies do not share with their original. Saving does not change it."""
        found: list[object] = []
        for part in whole:
            action = animation.own_action(part)[0]
            found += [part.type, part.data and part.data.name, action and action.name]
            found += [part.instance_collection and part.instance_collection.name]
            found += [each.type for each in (*part.modifiers, *part.constraints)]
            if part != whole[0]:
                own = yield from self._first_values(part)
                found += [whole.index(part.parent), part.parent_bone]
                found += [(track.round(5) + 0.0).tolist() for track in own.values()]
        return hashlib.blake2b(repr(found).encode(), digest_size=8).hexdigest()


class _Maker:
    def __init__(self, owner: Object, whole: list[Object]) -> None:
        self._owner, self._whole, self._copier = owner, whole, Copier()

    def __call__(self, serial: int, collection: Collection) -> list[Object]:
        twins = self._copier.copy(self._whole, serial, collection)
        # A pattern is often put out of sight with all its parts, which its copies should not be.
        for path, is_hidden in home.values(self._whole[0], data_paths.HIDING_PATHS).items():
            for twin in twins if is_hidden else ():
                setattr(twin, path, False)
        settings(twins[0]).creator = self._owner
        return twins
