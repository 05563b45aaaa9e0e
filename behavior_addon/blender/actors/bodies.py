"""What an object is like as a body: its parts, its bounds, and which way it faces."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Object

from ...engine.shot import Population
from ...space import rotations
from ...space import vectors as v
from ...space.arrays import Floats, Quaternions, Vectors
from .. import animation, home
from ..properties import has_settings, is_character, settings

GEOMETRY_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
AXES = {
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
    if whole := next((x for x in ancestors(obj) if is_character(x)), None):
        return obj if has_settings(obj) and settings(obj).uid else whole
    rigs = [each.object for each in obj.modifiers if isinstance(each, ArmatureModifier)]
    return obj.parent if obj.parent is not None and obj.parent in rigs else obj


def measure(obj: Object, family: Family, metres: float) -> Floats:
    """The lowest and highest corner of an object and its parts, in its own space.

    The view layer must be up to date. Anything without geometry counts as 1 m across.
    """
    model = (has_settings(obj) and settings(obj).model) or obj
    if is_character(model):  # as it stands, whatever pose is showing
        return np.array(settings(model).character.bounds)
    to_local = np.array(obj.matrix_world.inverted_safe())
    corners = [
        v.transformed(np.array(part.bound_box), to_local @ np.array(part.matrix_world))
        for part in (obj, *family.below(obj))
        if part.type in GEOMETRY_TYPES
    ]
    return bounds_of(np.concatenate([np.zeros((0, 3)), *corners]), metres)


def bounds_of(points: Vectors, metres: float) -> Floats:
    if not len(points) or np.ptp(points, axis=0).max() < 1e-9:
        return np.repeat([-0.5 / metres, 0.5 / metres], 3)
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def axes(objects: Sequence[Object], forward: str, rotation: Quaternions) -> tuple[Vectors, Vectors]:
    """Objects' own forward and up axes. Up is whichever points most nearly up at the start."""
    rise = rotations.to_matrix(rotation)[:, 2] + (0, 1e-4, 2e-4)  # Z wins a tie, then Y
    names = [forward] * len(objects)
    if forward == "AUTO":
        # A model that came Y-up from another program has its front on +Z.
        names = [
            "-Z" if obj.type in ("CAMERA", "LIGHT") else "Z" if y_up else "-Y"
            for obj, y_up in zip(objects, rise[:, 1] > 0.95, strict=True)
        ]
    ahead, choices = np.array([AXES[name] for name in names]), np.array(list(AXES.values()))
    heights = np.where(ahead @ choices.T == 0, rise @ choices.T, -np.inf)
    return ahead, choices[heights.argmax(axis=1)]


def dimensions(bounds: Floats, scale: Vectors, up: Vectors) -> tuple[Floats, Floats, Floats]:
    """The size, radius and foot of bodies with these (n, 6) bounds, at these scales."""
    corners = bounds.reshape(-1, 2, 3) * scale[:, None]
    _, middle, longest = np.sort(np.abs(corners[:, 1] - corners[:, 0]), axis=1).T
    radius = np.sqrt(longest * np.maximum(middle, longest / 4)) / 2
    return np.maximum(longest, 1e-6), radius, -(corners * up[:, None]).sum(axis=2).min(axis=1)


def population_of(
    objects: Sequence[Object],
    pose: tuple[Floats, Floats],
    scale: Vectors,
    bounds: Floats,
    forward: str,
) -> Population:
    """Objects as bodies, still with no identity or stack. `scale` is signed, and gives metres."""
    ahead, up = axes(objects, forward, pose[1][0])
    return Population(
        objects[0].name,
        0,
        np.arange(len(objects)),
        tuple(obj.name for obj in objects),
        *pose,
        ahead * np.where(scale < 0, -1, 1),
        up,
        *dimensions(bounds, scale, up),
        color=np.array(list(map(cache(_own_color), objects))),
        stack=(),
        bounds=np.sort(bounds.reshape(-1, 2, 3) * scale[:, None], axis=1),
    )


def _own_color(obj: Object) -> list[float]:
    color: list[float] = home.values(obj, ["color"])["color"][:3]
    if obj.animation_data is not None:
        for curve in animation.own_curves(obj):
            if curve.data_path == "color" and curve.array_index < 3 and curve.keyframe_points:
                color[curve.array_index] = curve.keyframe_points[0].co[1]
    return color
