"""Read back what Blender draws of a crowd."""

import bpy
import numpy as np

from behavior_addon import scene as api
from behavior_addon.blender.instances import holders
from blender import scenes as s


def the_crowd():
    (holder,) = holders.crowds_in(bpy.context.scene)
    return holder


def drawn(frame, holder=None):
    """Each instance's matrix and the name of its pose, by its serial."""
    holder = holder or the_crowd()
    s.go_to(frame)
    found = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.parent.original == holder:
            serial = next(x for x in reversed(each.persistent_id[:]) if x != 2**31 - 1)
            own = np.array(each.object.original.matrix_basis.inverted())
            found[serial] = np.array(each.matrix_world) @ own, each.object.name
    return found


def places(frame, holder=None):
    return {serial: matrix[:3, 3] for serial, (matrix, _) in drawn(frame, holder).items()}


def vertices(frame, wanted):
    """The world positions of the vertices of some objects, or of one instance by its serial."""
    s.go_to(frame)
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        serial = next((x for x in reversed(each.persistent_id[:]) if x != 2**31 - 1), None)
        name = serial if each.is_instance else each.object.original
        if name in wanted and each.object.type == "MESH":
            own = np.array([x.co for x in each.object.data.vertices])
            matrix = np.array(each.matrix_world)
            found.append(own @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def motion():
    run = api.simulate()
    return run.actors, [(run.positions(x), run.rotations(x)) for x in run.frames]


def assert_same(first, second, atol=1e-4):
    """Of two results of `drawn`."""
    assert first.keys() == second.keys()
    for serial, (matrix, pose) in first.items():
        np.testing.assert_allclose(matrix, second[serial][0], atol=atol)
        assert pose == second[serial][1]


def census():
    return {
        x: len(getattr(bpy.data, x)) for x in ("objects", "meshes", "node_groups", "collections")
    }
