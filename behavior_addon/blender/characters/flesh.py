"""The outermost points of a character's meshes, each in the space of the joint that bears it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from bpy.types import Object

from ...rigs.skeleton import outermost
from ...space import vectors as v
from ...space.arrays import Indices, Vectors
from .joints import Layout, attachment
from .members import STILL, rigs_of

_MOST_VERTICES = 4000  # of one skin; their weights can only be read one at a time


def flesh_of(
    layout: Layout, members: Mapping[str, Any], skins: list[Object]
) -> tuple[Vectors, Indices]:
    """Also of `skins` that the armature deforms but does not hold. The scene must be up to date."""
    name_of = {obj: name for name, obj in members.items() if isinstance(obj, Object)}
    found: list[tuple[Vectors, Indices]] = [(np.zeros((0, 3)), np.zeros(0, np.intp))]
    for obj in (x for x in dict.fromkeys((*name_of, *skins)) if x.type == "MESH"):
        mesh: Any = obj.data
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        if rig := next((x for x in rigs_of(obj) if x in name_of and obj.vertex_groups), None):
            found.append(_skinned(layout, obj, points, rig, name_of[rig]))
        elif obj in name_of:
            found.append(_rigid(layout, obj, points, name_of))
    points, bearers = (np.concatenate(column) for column in zip(*found, strict=True))
    points, bearers = points[bearers >= 0], bearers[bearers >= 0]
    kept = outermost(points, bearers)
    return points[kept], bearers[kept]


def _skinned(
    layout: Layout, skin: Any, points: Vectors, rig: Any, member: str
) -> tuple[Vectors, Indices]:
    joint_of = [layout.index_of(member, group.name) for group in skin.vertex_groups]
    some = np.arange(0, len(points), len(points) // _MOST_VERTICES + 1)
    bearers = np.full(len(some), -1)
    for at, vertex in enumerate(some.tolist()):
        groups = skin.data.vertices[vertex].groups
        held = [(x.weight, joint_of[x.group]) for x in groups if x.group < len(joint_of)]
        bearers[at] = max((x for x in held if x[0] > 0 and x[1] >= 0), default=(0, -1))[1]
    own = v.transformed(
        points[some], np.array(rig.matrix_world.inverted_safe() @ skin.matrix_world)
    )
    for joint in np.unique(bearers[bearers >= 0]).tolist():
        rest = rig.data.bones[layout.joints[joint].bone].matrix_local
        own[bearers == joint] = v.transformed(own[bearers == joint], np.array(rest.inverted()))
    return own, bearers


def _rigid(
    layout: Layout, obj: Object, points: Vectors, name_of: Mapping[Object, str]
) -> tuple[Vectors, Indices]:
    matrix, bone = np.eye(4), ""
    while (joint := layout.index_of(name_of[obj], bone)) < 0 and obj.parent in name_of:
        bone, offset = attachment(obj)
        matrix, obj = offset @ np.array(obj.matrix_basis) @ matrix, obj.parent
    return v.transformed(points, matrix), np.full(
        len(points), joint if joint >= 0 else layout.index_of(STILL)
    )
