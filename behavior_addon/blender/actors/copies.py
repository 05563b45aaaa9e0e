"""Copy an object with its parts."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
from bpy.types import Collection, Object

from .. import animation, data_paths, versions
from ..properties import has_settings, is_character, settings

POSE_PATHS = (*data_paths.TRANSFORM_PATHS, *data_paths.DELTA_PATHS)


class Copier:
    """Copies share their original's data, as Alt-D does."""

    def __init__(self) -> None:
        self._actions: dict[Object, tuple[Any, str]] = {}

    def copy(self, whole: Sequence[Object], serial: int, collection: Collection) -> list[Object]:
        """A twin for an object and for each of its parts, which follow it in `whole`."""
        original, twins = whole[0], {part: animation.unbaked_copy(part) for part in whole}
        for part, twin in twins.items():
            animation.take_keys_back(twin)
            if twin.override_library:  # or reopening would give it its library's settings
                twin.make_local(clear_liboverride=True)
            twin.name = f"{part.name}.{serial:03d}"
            twin.property_unset("behavior")
            settings(twin).is_part = part != original
            collection.objects.link(twin)
            inverse = twin.matrix_parent_inverse.copy()
            twin.parent = twins.get(part.parent)
            twin.matrix_parent_inverse = inverse
            bones = twin.pose.bones if twin.pose else ()
            constraints = (*twin.constraints, *(x for bone in bones for x in bone.constraints))
            targets = (x for each in constraints for x in getattr(each, "targets", ()))
            for each in (*twin.modifiers, *constraints, *targets):
                for field in ("object", "target", "pole_target"):
                    if getattr(each, field, None) in twins:
                        setattr(each, field, twins[getattr(each, field)])
            _drive_by_twins(twin, twins)
        root = twins[original]
        root.hide_viewport = root.hide_render = False
        self._free_from_path(root, original)
        settings(root).serial = serial
        if has_settings(original) and (model := settings(original).model):
            settings(root).model = model
        elif is_character(original) or any(part.pose or part.animation_data for part in whole):
            settings(root).model = original
        return list(twins.values())

    def _free_from_path(self, copy: Object, original: Object) -> None:
        """Keep the original's other keys, such as its bones', but not those that place it."""

        def places(curve: Any) -> bool:
            return bool(curve.data_path in POSE_PATHS or curve.data_path.startswith("behavior."))

        if not any(map(places, animation.own_curves(copy))):
            return
        if original not in self._actions:
            action, slot, curves = versions.new_action(
                f"{original.name} Copies", *animation.own_action(copy)
            )
            for curve in [curve for curve in curves if places(curve)]:
                curves.remove(curve)
            self._actions[original] = (action if len(curves) else None), slot
            if not len(curves):
                bpy.data.actions.remove(action)
        versions.assign(copy, *self._actions[original])


def _drive_by_twins(twin: Any, twins: Mapping[Object, Object]) -> None:
    """Shape keys that a bone drives need a mesh of their own, or they would follow the original."""

    def targets(block: Any) -> list[Any]:
        return [x for x in animation.driver_targets(block) if x.id in twins]

    if targets(animation.shape_keys_of(twin)):
        twin.data = twin.data.copy()
        animation.disown(animation.shape_keys_of(twin))
    for target in (*targets(twin), *targets(animation.shape_keys_of(twin))):
        target.id = twins[target.id]
