"""An object's evaluated shape as arrays, in its own space and Blender's units."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Curve, Depsgraph, Object

from ...engine.shot import Prop
from ...space import vectors as v
from ...space.arrays import Floats, Indices, Vectors
from ...stage import shapes
from ..actors.bodies import GEOMETRY_TYPES

PAINTS = {"prefer": 1.0, "keep out": -1.0}  # vertex groups on the ground


def shape_of(parts: list[Object], depsgraph: Depsgraph) -> Prop:
    """The first object as a prop that is not yet placed, with the meshes and instances of all."""
    root = parts[0].evaluated_get(depsgraph)
    to_local = np.array(root.matrix_world.inverted_safe(), float)
    evaluated = [part.evaluated_get(depsgraph) for part in parts]
    meshes = []
    painted: dict[int, Floats] = {}
    for part in (part for part in evaluated if part.type in GEOMETRY_TYPES):
        matrix = np.eye(4) if part == root else to_local @ np.array(part.matrix_world)
        meshes.append(_triangles(part, matrix))
        painted |= {len(meshes) - 1: x for x in _paint(part.original, depsgraph)}
    for each in depsgraph.object_instances:
        # A curve also lists its own mesh as an instance.
        ours = each.is_instance and each.parent in evaluated
        if ours and each.object.type == "MESH" and each.parent.type in ("MESH", "EMPTY"):
            meshes.append(_triangles(each.object, to_local @ np.array(each.matrix_world)))
    offsets = np.cumsum([0, *(len(points) for points, _ in meshes)])
    vertices = np.concatenate([np.zeros((0, 3)), *(points for points, _ in meshes)])
    faces = [triangles + at for (_, triangles), at in zip(meshes, offsets, strict=False)]
    prop = Prop(
        parts[0].name,
        np.eye(4)[None],
        vertices,
        np.concatenate([np.zeros((0, 3), np.intp), *faces]),
    )
    if painted:
        paint = [painted.get(at, np.zeros(len(points))) for at, (points, _) in enumerate(meshes)]
        prop = replace(prop, paint=np.concatenate(paint))
    curve = parts[0].data
    if root.type == "CURVE" and isinstance(curve, Curve) and (lines := _centre_lines(curve)):
        (line, closed), *others = lines
        vertices = vertices if len(vertices) else line
        return replace(prop, vertices=vertices, line=line, closed=closed, more_lines=(*others,))
    return prop if len(vertices) else _marker(prop, parts[0])


def _paint(obj: Any, depsgraph: Depsgraph) -> list[Floats]:
    """The weights for walkers, if it has any."""
    groups = [x.name for x in obj.vertex_groups if x.name.lower() in PAINTS and obj.type == "MESH"]
    weights = [PAINTS[x.lower()] * vertex_weights(obj, x, depsgraph) for x in groups]
    return (
        [np.where(np.min(weights, 0) < 0, np.min(weights, 0), np.max(weights, 0))]
        if weights
        else []
    )


def _marker(prop: Prop, obj: Object) -> Prop:
    """An empty is what it draws: a cube is a box, a sphere a ball, a circle a disc."""
    box, kind = shapes.box(), obj.empty_display_type if obj.type == "EMPTY" else ""
    extent = 2 * obj.empty_display_size if kind else 1.0
    prop = replace(prop, is_marker=True)
    corners = box.vertices * extent * (1, kind != "CIRCLE", 1)
    if kind == "CUBE":
        return replace(prop, vertices=corners, triangles=box.triangles)
    return replace(prop, vertices=corners, round=kind in ("SPHERE", "CIRCLE"))


def _triangles(evaluated: Object, matrix: Floats) -> tuple[Vectors, Indices]:
    mesh = evaluated.to_mesh()
    try:
        if mesh is None:
            return np.zeros((0, 3)), np.zeros((0, 3), np.intp)
        points = np.empty(3 * len(mesh.vertices), np.float32)
        mesh.vertices.foreach_get("co", points)
        corners = np.empty(3 * len(mesh.loop_triangles), np.int32)
        mesh.loop_triangles.foreach_get("vertices", corners)
    finally:
        evaluated.to_mesh_clear()
    vertices = v.transformed(points.reshape(-1, 3).astype(float), matrix)
    return vertices, corners.reshape(-1, 3).astype(np.intp)


def _centre_lines(curve: Curve) -> list[tuple[Vectors, bool]]:
    lines = (_centre_line(curve, index) for index in range(len(curve.splines)))
    return [(points, closed) for points, closed in lines if len(points)]


def _centre_line(curve: Curve, index: int) -> tuple[Vectors, bool]:
    """The points of one spline, whatever its bevel, and whether it is closed."""
    spline = curve.splines[index]
    if spline.type == "POLY":
        return np.array([point.co[:3] for point in spline.points], float), spline.use_cyclic_u
    bare = curve.copy()
    holder = bpy.data.objects.new("line", bare)
    try:
        bare.dimensions, bare.bevel_mode = "3D", "ROUND"
        bare.bevel_depth = bare.extrude = bare.offset = 0
        for other in [each for at, each in enumerate(bare.splines) if at != index]:
            bare.splines.remove(other)
        bare.splines[0].resolution_u = max(spline.resolution_u, 24)
        return _triangles(holder, np.eye(4))[0], spline.use_cyclic_u
    finally:
        bpy.data.batch_remove([holder, bare])


def vertex_weights(obj: Object, group: str, depsgraph: Depsgraph) -> Floats:
    """One vertex group's weight on each vertex of the evaluated mesh."""
    index, evaluated = obj.vertex_groups[group].index, obj.evaluated_get(depsgraph)
    try:
        vertices = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph).vertices
        return np.array(
            [sum(x.weight for x in each.groups if x.group == index) for each in vertices]
        )
    finally:
        evaluated.to_mesh_clear()
