"""Put a passing copy of a model into one pose after another."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh
from mathutils import Matrix

from ...space.arrays import Floats
from .. import animation, data_paths
from ..actors.bodies import Family
from ..characters.figures import Part
from ..characters.joints import channel_values
from ..characters.members import members_of, recognised
from ..reading.sampling import Scratch
from .crowd import Models


class Poser:
    """The copy stands at the origin of a scratch scene until the `with` block ends."""

    def __init__(self, scratch: Scratch, models: Models, variant: int, part: Part | None) -> None:
        self._scratch, self._part = scratch, part
        self.whole = models.make(variant, scratch.collection)
        self._data = {obj.data for obj in self.whole}
        root = self.whole[0]
        self._actions = {animation.own_action(x)[0] for x in self._blocks}
        root.constraints.clear()
        root.delta_location = root.delta_rotation_euler = (0, 0, 0)
        root.delta_rotation_quaternion, root.delta_scale = (1, 0, 0, 0), (1, 1, 1)
        root.matrix_basis = Matrix()
        for obj in self.whole:
            obj.hide_viewport = False
            for modifier in obj.modifiers:
                modifier.show_viewport = modifier.show_render
            if part is not None and animation.shape_keys_of(obj):
                obj.data = obj.data.copy()
                self._data.add(obj.data)
        for block in self._blocks if part else ():
            if block.animation_data:
                block.animation_data.action, block.animation_data.use_nla = None, False

    @property
    def _blocks(self) -> list[Any]:
        return [x for obj in self.whole for x in (obj, animation.shape_keys_of(obj)) if x]

    def __enter__(self) -> "Poser":
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove(self.whole)
        for blocks in (self._data, self._actions):
            bpy.data.batch_remove([x for x in blocks if x is not None and not x.users])

    @property
    def vertex_count(self) -> int:
        graph = self._scratch.updated()
        shown = (obj.evaluated_get(graph).data for obj in self.whole)
        return sum(len(mesh.vertices) for mesh in shown if isinstance(mesh, Mesh))

    def at(self, frames: Floats) -> Iterator[Depsgraph]:
        """As its own animation has it."""
        for frame in frames.tolist():
            yield self._scratch.at(int(frame // 1), frame % 1)

    def playing(self, clip: int, shares: Floats) -> Iterator[Depsgraph]:
        """Some way through one of its character's clips."""
        part, clips = self._part, np.full(len(shares), clip)
        assert part is not None
        members = recognised(members_of(self.whole[0], Family(self.whole)), list(part.armatures))
        poses, dials = (part.character.sample(x, clips, shares) for x in ("poses", "dials"))
        values = channel_values(part.joints, poses[:, None])
        tracks = [
            (members[joint.member], path, values[path.rpartition(".")[2]][:, 0, at].tolist())
            for at, joint in enumerate(part.joints)
            if joint.member in members and (joint.bone or part.character.moving[at])
            for path in joint.paths
        ]
        tracks += [
            (members[dial.member], dial.path, dials[:, at].tolist())
            for at, dial in enumerate(part.dials)
            if dial.member in members
        ]
        for step in range(len(shares)):
            for block, path, track in tracks:
                if not step or track[step] != track[step - 1]:
                    data_paths.write(block, path, track[step])
            yield self._scratch.updated()
