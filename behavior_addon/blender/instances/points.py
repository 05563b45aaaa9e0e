"""Tables kept as the points of a mesh: a row is a point, and a column is an attribute."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...space.arrays import Array

# By an array's kind and width: Blender's type of attribute.
_TYPES = {
    ("b", 1): "BOOLEAN",
    ("i", 1): "INT",
    ("f", 3): "FLOAT_VECTOR",
    ("f", 4): "QUATERNION",
}
_LAYOUTS: dict[str, tuple[str, Any, tuple[int, ...]]] = {
    "BOOLEAN": ("value", bool, ()),
    "INT": ("value", np.int32, ()),
    "FLOAT_VECTOR": ("vector", np.float32, (3,)),
    "QUATERNION": ("value", np.float32, (4,)),
}


def new_mesh(name: str, columns: Mapping[str, Array]) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(next(iter(columns.values()))))
    write(mesh, columns)
    return mesh


def new_object(name: str, columns: Mapping[str, Array]) -> Object:
    """It is in no scene."""
    return bpy.data.objects.new(name, new_mesh(name, columns))


def write(mesh: Any, columns: Mapping[str, Array]) -> None:
    """In bulk, which is also safe on a render's own thread."""
    for name, values in columns.items():
        kind = _TYPES[values.dtype.kind, values.shape[1] if values.ndim > 1 else 1]
        field, dtype, _ = _LAYOUTS[kind]
        if name not in mesh.attributes:
            mesh.attributes.new(name, kind, "POINT")
        mesh.attributes[name].data.foreach_set(field, np.ascontiguousarray(values, dtype).ravel())
    mesh.update_tag()


def read(mesh: Any, name: str, rows: range | None = None) -> Array:
    """A column, or some rows of it."""
    attribute = mesh.attributes[name]
    field, dtype, shape = _LAYOUTS[attribute.data_type]
    if rows is not None and len(rows) == 1:
        return np.array([getattr(attribute.data[rows[0]], field)], dtype)
    values = np.empty((len(attribute.data), *shape), dtype)
    attribute.data.foreach_get(field, values.ravel())
    return values if rows is None else values[rows.start : rows.stop].copy()
