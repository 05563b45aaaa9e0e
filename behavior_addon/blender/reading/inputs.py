"""Turn what slots and names point at into the shot's props and actors."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...engine.names import scene_names
from ...engine.shot import Prop, Things
from ...model.document import Document
from ...model.problems import BehaviorError, Origin, Problem
from ...space.arrays import Array
from ..actors.bodies import Family, ancestors
from ..behaviors.links import point, target_of
from ..units import metres_per_unit, shot_frames
from . import prop_attributes, sampling
from .dependencies import Signatures, can_move, needs_of, shape_parts
from .sampling import Work


class Samples:
    """Samples from earlier readings, by signature, so that an edit reads only what it changed."""

    def __init__(self) -> None:
        self._old: dict[object, Any] = {}
        self._used: dict[object, Any] = {}

    def get(self, key: object) -> Any:
        if key in self._old:
            self._used[key] = self._old[key]
        return self._used.get(key)

    def put(self, key: object, value: object) -> None:
        self._used[key] = value

    def begin(self) -> None:
        self._old, self._used = self._old | self._used, {}

    def end(self) -> None:
        self._old = {}


def _named(scene: Scene, name: str) -> Any:
    """An accent may be part of its letter or follow it, as in names that come from macOS files."""
    spellings = dict.fromkeys((name, normalize("NFC", name), normalize("NFD", name)))
    found: list[Any] = [scene.objects.get(x) or bpy.data.collections.get(x) for x in spellings]
    return next((each for each in found if each is not None), None)


def link_names(scene: Scene, layer: Any, document: Document) -> None:
    """Bind the names in a text to the scene's objects, so that renaming one breaks nothing."""
    for name in dict.fromkeys(name for _, name in scene_names(document)):
        link = layer.links.get(name)
        if link is not None and link.pinned and target_of(link) is not None:
            continue
        found = _named(scene, name)
        if found is not None and (link is None or target_of(link) != found):
            link = link or layer.links.add()
            link.name = name
            point(link, found)


class Inputs:
    """Collects the props that one reading needs, then samples them together."""

    def __init__(self, scene: Scene, actors: set[Object], samples: Samples) -> None:
        self._scene, self._actors, self._samples = scene, actors, samples
        self._present = set(scene.objects)
        self.family, self.signatures = Family(scene.objects), Signatures(scene)
        self.warnings: list[Problem] = []
        self._props: dict[Object, int] = {}
        self._frames = shot_frames(scene)

    def apart(self) -> "Inputs":
        """For the same reading, with props and warnings of its own."""
        other = copy(self)
        other._props, other.warnings = {}, []
        return other

    def is_actor(self, obj: Object) -> bool:
        return obj in self._actors

    def target_of(self, link: Any, origin: Origin, what: str) -> Object | Collection | None:
        """What a link points at. A lost target gives a warning."""
        target = target_of(link)
        if target is not None and (isinstance(target, Collection) or target in self._present):
            return target
        if link.label:
            message = (
                f"{what} pointed at '{target.name if target else link.label}', which is no "
                "longer in the scene. Bring it back, or pick another."
            )
            self.warnings.append(Problem(origin, message, "warning"))
        return None

    def objects_of(self, link: Any, origin: Origin, what: str) -> list[Object]:
        """The objects that a link points at. Props among them are noted."""
        if (target := self.target_of(link, origin, what)) is None:
            return []
        if isinstance(target, Object):
            objects = [target]
        else:
            # An actor's parts go with the actor, and an empty's or armature's with that.
            members = dict.fromkeys(target.all_objects)
            holders = self._actors | {x for x in members if x.type in ("EMPTY", "ARMATURE")}
            objects = [x for x in members if x in self._actors or holders.isdisjoint(ancestors(x))]
        return self.noted(objects, origin, what)

    def noted(self, objects: list[Object], origin: Origin, what: str) -> list[Object]:
        for obj in objects:
            if obj not in self._actors and obj not in self._props:
                self.refuse_cycle(obj, origin, f"{what} reads '{obj.name}'")
                self._props[obj] = len(self._props)
        return objects

    def refuse_cycle(self, obj: Object, origin: Origin, reading: str) -> None:
        needs = needs_of(obj, self._scene)
        if actor := next((each for each in needs if each in self._actors), None):
            via = (
                "which is an actor too"
                if actor == obj
                else f"which depends on the actor '{actor.name}'"
            )
            raise BehaviorError(
                origin,
                f"{reading}, {via}. That is a cycle: inputs are read before actors move. "
                f"Point a slot at '{actor.name}' itself, "
                "or remove the parent, constraint or driver.",
            )

    def things(self, objects: list[Object], rows: Mapping[Object, Things]) -> Things:
        chosen = dict.fromkeys(rows[obj] for obj in objects if obj in rows)
        return Things(
            tuple(self._props[obj] for obj in objects if obj in self._props),
            tuple(at for each in chosen for at in each.populations),
            tuple(at for each in chosen for at in each.actors),
        )

    def props(self, attributes: set[str]) -> Work[dict[Object, Prop]]:
        objects = list(self._props)
        tracks = yield from self.tracks([(obj, None) for obj in objects])
        parts = [
            [x for x in shape_parts(obj, self.family) if x not in self._actors] for obj in objects
        ]
        metres = metres_per_unit(self._scene)
        props = {}
        for obj, shape, track in zip(objects, self.shapes(parts), tracks, strict=True):
            own = yield from self._attributes(obj, attributes)
            props[obj] = replace(sampling.placed(shape, obj.name, track, metres), attributes=own)
        return props

    def _attributes(self, obj: Object, wanted: set[str]) -> Work[dict[str, Array]]:
        paths = {x: path for x, path in prop_attributes.paths_of(obj).items() if x in wanted}
        tracks = (yield from self.properties(obj, dict(paths.values()))) if paths else {}
        found = {x: prop_attributes.attribute(obj, x, tracks[at]) for x, (at, _) in paths.items()}
        return {name: track for name, track in found.items() if track is not None}

    def shapes(self, wholes: list[list[Object]]) -> list[Prop]:
        """As `sampling.shapes` gives them."""
        keys = [("shape", self.signatures.whole(each), self._frames[0]) for each in wholes]
        missing = [at for at, key in enumerate(keys) if self._samples.get(key) is None]
        for at, shape in zip(
            missing, sampling.shapes(self._scene, [wholes[at] for at in missing]), strict=True
        ):
            self._samples.put(keys[at], shape)
        return [self._samples.get(key) for key in keys]

    def tracks(self, wanted: list[tuple[Object, Object | None]]) -> Work[list[Array]]:
        """World matrices, as `sampling.matrices` gives them. What cannot move is read once."""
        keys = [
            (self.signatures.whole([obj]), _attachment(child), self._frames)
            for obj, child in wanted
        ]
        missing = {k: x for k, x in zip(keys, wanted, strict=True) if self._samples.get(k) is None}
        for moves, frames in ((True, self._frames), (False, self._frames[:1])):
            batch = {k: x for k, x in missing.items() if can_move(x[0], self._scene) == moves}
            found = yield from sampling.matrices(self._scene, frames, list(batch.values()))
            for key, track in zip(batch, found, strict=True):
                if not np.isfinite(track).all():
                    message = "Its transform is not a number. Type it again, or mend its animation."
                    raise BehaviorError(Origin(batch[key][0].name), message)
                self._samples.put(key, track)
        return [self._samples.get(key) for key in keys]

    def properties(self, block: Object | Scene, values: dict[str, Any]) -> Work[dict[str, Array]]:
        """Tracks of data paths, as `sampling.properties` gives them."""
        if block.animation_data is None:
            return (yield from sampling.properties(self._scene, self._frames, block, values))
        signature, keyed = self.signatures.animation(block)
        needs = needs_of(block, self._scene)[1:] if isinstance(block, Object) else []
        still = {
            path: [
                x
                for at, x in enumerate(value if isinstance(value, list) else [value])
                if (path, at) not in keyed
            ]
            for path, value in values.items()
        }
        key = repr((signature, still)), self.signatures.whole(needs), self._frames
        if self._samples.get(key) is None:
            tracks = yield from sampling.properties(self._scene, self._frames, block, values)
            self._samples.put(key, tracks)
        found: dict[str, Array] = self._samples.get(key)
        return found


def _attachment(child: Object | None) -> object:
    if child is None:
        return None
    inverse = np.array(child.matrix_parent_inverse).tobytes()
    return child.parent_type, child.parent_bone, tuple(child.parent_vertices), inverse
