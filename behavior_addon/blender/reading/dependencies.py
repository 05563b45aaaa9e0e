"""What an object's motion and shape depend on, and a cheap signature that changes when they do."""

from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import ID, Mesh, Object, Scene

from .. import animation, home, versions
from ..actors.bodies import Family
from ..posing.mounts import own_paths

_HASHED_VERTICES = 50_000
_OBJECT_FIELDS = ("parent_type", "parent_bone", "rotation_mode", "empty_display_type")

# How often Blender has reported a change to each data-block's geometry, by `session_uid`.
GEOMETRY_EDITS: Counter[int] = Counter()


def is_simulated(obj: Object, scene: Scene) -> bool:
    """Whether rigid-body physics moves it."""
    world = scene.rigidbody_world
    return bool(world and world.enabled and obj.rigid_body and obj.rigid_body.type == "ACTIVE")


def needs_of(obj: Object, scene: Scene) -> list[Object]:
    """An object and every object that it depends on, at any remove."""
    found = {obj: None}
    pending = [obj]
    while pending:
        for other in _direct_needs(pending.pop(), scene):
            if other not in found:
                found[other] = None
                pending.append(other)
    return list(found)


def _direct_needs(obj: Object, scene: Scene) -> Iterator[Object]:
    candidates: list[Any] = [obj.parent]
    bones = obj.pose.bones if obj.pose else ()
    for constraint in (*obj.constraints, *(x for bone in bones for x in bone.constraints)):
        if constraint.enabled:
            targets = (constraint, *getattr(constraint, "targets", ()))
            candidates += [getattr(each, "target", None) for each in targets]
    for modifier in obj.modifiers:
        candidates += [getattr(modifier, field, None) for field in ("object", "target")]
    candidates += [target.id for target in animation.driver_targets(obj)]
    if is_simulated(obj, scene) and scene.rigidbody_world.collection:
        candidates += scene.rigidbody_world.collection.all_objects
    return (each for each in candidates if isinstance(each, Object))


def shape_parts(obj: Object, family: Family) -> list[Object]:
    """The objects whose meshes make up a prop: itself, or an empty's or armature's descendants."""
    return [obj, *family.below(obj)] if obj.type in ("EMPTY", "ARMATURE") else [obj]


def can_move(obj: Object, scene: Scene) -> bool:
    return any(
        each.constraints
        or each.animation_data
        or each.parent_type != "OBJECT"
        or is_simulated(each, scene)
        or getattr(each.data, "animation_data", None)
        for each in needs_of(obj, scene)
    )


class Signatures:
    """Signatures for one look at a scene. They leave out whatever changes with the frame."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._own: dict[Object, int] = {}
        self._actions: dict[tuple[object, str], tuple[str, frozenset[tuple[str, int]]]] = {}

    def motion(self, obj: Object) -> int:
        """Covers an object's own transform and animation, but not what it depends on."""
        if obj not in self._own:
            keys, keyed = self.animation(obj)
            paths = own_paths(obj)
            found: list[object] = [
                obj.session_uid,
                keys,
                *(getattr(obj, x) for x in _OBJECT_FIELDS),
            ]
            numbers = array("d")
            for path, value in home.values(obj, paths).items():
                numbers.extend(
                    [x for at, x in enumerate(value) if (path, at) not in keyed] if keyed else value
                )
            if obj.parent:
                found += [obj.parent.session_uid, np.array(obj.matrix_parent_inverse).tolist()]
            found += [_unkeyed(constraint, keyed) for constraint in obj.constraints]
            if obj.rigid_body and (world := self._scene.rigidbody_world):
                found += [_unkeyed(obj.rigid_body, keyed), animation.plain_values(world)]
                found += [self._scene.gravity[:], world.point_cache.frame_end]
            self._own[obj] = hash((repr(found), numbers.tobytes()))
        return self._own[obj]

    def whole(self, objects: list[Object]) -> int:
        """Covers objects' motion and shape, and that of all they depend on."""
        needed = dict.fromkeys(each for obj in objects for each in needs_of(obj, self._scene))
        return hash(tuple((self.motion(each), self._shape(each)) for each in needed))

    def animation(self, block: ID) -> tuple[object, frozenset[tuple[str, int]]]:
        """A signature of the user's animation on a data-block, and the channels that it keys."""
        data = getattr(block, "animation_data", None)
        if data is None:
            return None, frozenset()
        strips = animation.strips_of(block)
        actions = [animation.own_action(block), *((x.action, versions.slot_of(x)) for x in strips)]
        found: list[object] = [
            animation.plain_values(x, frozenset({"strip_time", "influence"})) for x in strips
        ]
        keyed = frozenset((curve.data_path, curve.array_index) for curve in data.drivers)
        for action, slot in (each for each in actions if each[0] is not None):
            if (action, slot) not in self._actions:
                curves = versions.curves_of(action, slot)
                channels = frozenset((x.data_path, x.array_index) for x in curves if not x.mute)
                self._actions[action, slot] = animation.digest_of(curves), channels
            found.append(self._actions[action, slot][0])
            keyed |= self._actions[action, slot][1]
        found += [curve.driver.expression for curve in data.drivers]
        found += [self._driver_input(target) for target in animation.driver_targets(block)]
        return found or None, keyed

    def _driver_input(self, target: Any) -> object:
        source = target.id
        if source is None or not target.data_path or getattr(source, "animation_data", None):
            curves = animation.own_curves(source) if source else []
            return animation.plain_values(target), animation.digest_of(curves)
        try:
            value = source.path_resolve(target.data_path)
        except ValueError:
            return None
        return value if isinstance(value, int | float) and "frame" not in target.data_path else None

    def _shape(self, obj: Object) -> int:
        data, keyed = obj.data, self.animation(obj)[1]
        found: list[object] = [obj.empty_display_size, GEOMETRY_EDITS[obj.session_uid]]
        found += [_unkeyed(modifier, keyed) for modifier in obj.modifiers]
        if data is not None:
            found += [data.session_uid, self.animation(data)[0]]
        if isinstance(data, Mesh):
            found += [len(data.vertices), obj.vertex_groups.keys()]
            if len(data.vertices) <= _HASHED_VERTICES:
                points = np.empty(3 * len(data.vertices), np.float32)
                data.vertices.foreach_get("co", points)
                found.append(hash(points.tobytes()))
        for spline in getattr(data, "splines", ()):
            found += [spline.use_cyclic_u, *(tuple(point.co) for point in spline.points)]
            found += [(*x.co, *x.handle_left, *x.handle_right) for x in spline.bezier_points]
        return hash(repr(found))


def _unkeyed(struct: Any, keyed: frozenset[tuple[str, int]]) -> list[object]:
    prefix = f"{struct.path_from_id()}." if keyed else ""
    skip = frozenset(path.removeprefix(prefix) for path, _ in keyed if path.startswith(prefix))
    return animation.plain_values(struct, skip)
