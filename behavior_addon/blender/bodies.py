"""What an object is like as a body: its parts, its bounds, and which way it faces."""

from collections import defaultdict
from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Object

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Quaternions

GEOMETRY_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_AXES = {
    f"{sign}{name}": np.eye(3)[at] * int(f"{sign}1")
    for at, name in enumerate("XYZ")
    for sign in ("", "-")
}


class Family:
    """Parents to children. Blender's own lookup searches every object on each call."""

    def __init__(self, objects: Iterable[Object] | None = None) -> None:
        self._children: defaultdict[Object, list[Object]] = defaultdict(list)
        for obj in bpy.data.objects if objects is None else objects:
            if obj.parent is not None:
                self._children[obj.parent].append(obj)

    def below(self, obj: Object) -> list[Object]:
        """All descendants, each after its parent."""
        found = list(self._children.get(obj, ()))
        for child in found:
            found += self._children.get(child, ())
        return found


def ancestors(obj: Object) -> list[Object]:
    return [obj.parent, *ancestors(obj.parent)] if obj.parent else []


def character_of(obj: Object) -> Object:
    """The object to move for a click on this one: a skinned mesh stands for its armature."""
    rigs = [modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE"]
    return obj.parent if obj.parent is not None and obj.parent in rigs else obj


def measure(obj: Object, family: Family, metres: float) -> Floats:
    """The lowest and highest corner of an object and its parts, in its own space.

    The view layer must be up to date. Anything without geometry counts as 1 m across.
    """
    to_local = np.array(obj.matrix_world.inverted_safe())
    corners = [
        v.transformed(np.array(part.bound_box), to_local @ np.array(part.matrix_world))
        for part in (obj, *family.below(obj))
        if part.type in GEOMETRY_TYPES
    ]
    points = np.concatenate([np.zeros((0, 3)), *corners])
    if not len(points) or np.ptp(points, axis=0).max() < 1e-9:
        return np.repeat([-0.5, 0.5], 3) / metres
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def axes(obj: Object, forward: str, rotation: Quaternions) -> tuple[Floats, Floats]:
    """An object's own forward and up axes. Up is whichever points most nearly up at the start."""
    rise = rotations.to_matrix(rotation)[2] + (0, 1e-4, 2e-4)  # Z wins a tie, then Y
    if forward == "AUTO":
        # A model that came Y-up from another program has its front on +Z.
        forward = "Z" if rise[1] > 0.95 else "-Y"
        forward = "-Z" if obj.type in ("CAMERA", "LIGHT") else forward
    upright = [axis for name, axis in _AXES.items() if name[-1] != forward[-1]]
    return _AXES[forward], max(upright, key=lambda axis: float(axis @ rise))


def dimensions(bounds: Floats, scale: Floats, up: Floats) -> tuple[float, float, float]:
    """The size, radius and foot of a body with these bounds, at this scale."""
    corners = np.reshape(bounds, (2, 3)) * scale
    _, middle, longest = sorted(np.abs(corners[1] - corners[0]).tolist())
    radius = (longest * max(middle, longest / 4)) ** 0.5 / 2
    return max(longest, 1e-6), radius, -float((corners @ up).min())
