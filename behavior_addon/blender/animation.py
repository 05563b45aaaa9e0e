"""The user's animation on an object, and swapping it with our bake.

A bake is a copy of the user's active action with our curves in place of the matching ones, so
bone, light and parameter keys play on. Their action and NLA tracks are never changed.
"""

import hashlib
import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Key, Object

from . import data_paths, home, stored_json, versions
from .properties import has_settings, settings
from .stored_json import NUMBER

_PLAIN = {"action_blend_type": "REPLACE", "action_influence": 1.0, "action_extrapolation": "HOLD"}


def shape_keys_of(block: ID) -> Any:
    return getattr(getattr(block, "data", None), "shape_keys", None)


def with_shape_keys(objects: Iterable[Any]) -> list[Any]:
    """Objects, and those of their shape keys that we have posed. These stand in for objects."""
    objects = list(objects)
    keys = (shape_keys_of(obj) for obj in objects) if bpy.data.shape_keys else ()
    return list(dict.fromkeys([*objects, *(x for x in keys if x and has_settings(x))]))


def has_bake(obj: Object | Key) -> bool:
    return has_settings(obj) and settings(obj).bake.action is not None


def plays_bake(obj: Object | Key) -> bool:
    data = obj.animation_data
    return data is not None and has_bake(obj) and data.action == settings(obj).bake.action


def own_action(block: ID) -> tuple[Action | None, str]:
    """The user's active action and its slot, even while our bake stands in for it."""
    if isinstance(block, Object | Key) and plays_bake(block):
        return settings(block).bake.own_action, settings(block).bake.own_slot
    data = getattr(block, "animation_data", None)
    return (data.action, versions.slot_of(data)) if data else (None, "")


def own_curves(block: ID) -> list[FCurve]:
    return [curve for curve in versions.curves_of(*own_action(block)) if not curve.mute]


def strips_of(block: ID) -> list[Any]:
    """The NLA strips that play."""
    data = getattr(block, "animation_data", None)
    tracks = data.nla_tracks if data and data.use_nla else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if not strip.mute]


def is_animated(obj: Object) -> bool:
    """Whether the user gave it any animation."""
    data = obj.animation_data
    return data is not None and bool(data.drivers or data.nla_tracks or own_action(obj)[0])


def blended_curves(block: ID) -> list[FCurve]:
    """The user's active curves, if they are mixed into the NLA instead of replacing it."""
    data = getattr(block, "animation_data", None)
    if data is None or not (data.use_nla and data.nla_tracks):
        return []
    blending = {key: getattr(data, key) for key in _PLAIN}
    if isinstance(block, Object | Key) and plays_bake(block):
        blending |= _own_blending(block, settings(block).bake)
    return [] if blending == _PLAIN else own_curves(block)


def indirect_curves(block: ID) -> list[FCurve]:
    """Drivers, and curves that go through the NLA, which only Blender can evaluate."""
    data = getattr(block, "animation_data", None)
    if data is None:
        return []
    strips = [versions.curves_of(x.action, versions.slot_of(x)) for x in strips_of(block)]
    groups = (data.drivers, *strips, blended_curves(block))
    return [curve for curves in groups for curve in curves if not curve.mute]


def driver_targets(block: ID) -> list[Any]:
    data = getattr(block, "animation_data", None)
    drivers = [curve.driver for curve in data.drivers] if data else []
    return [target for driver in drivers for each in driver.variables for target in each.targets]


def attach_bake(obj: Object) -> None:
    if plays_bake(obj) or not has_bake(obj):
        return
    _put_on(obj, settings(obj).bake)


def paths_and_still(obj: Object, bake: Any) -> tuple[Any, Any]:
    """What a bake keys, and the values of what it leaves unkeyed."""
    read = partial(stored_json.read, obj, "its bake", mend="Bake again.")
    return read(bake.paths, dict), read(bake.still or "{}", data_paths.STORED_VALUES)


def _put_on(obj: Object, bake: Any) -> None:
    paths, still = paths_and_still(obj, bake)
    home.adopt_moves(obj)
    home.keep(obj, paths)
    settings(obj).shown = ""
    for path, placeholder in paths.items():
        if path.startswith("["):  # a curve cannot create the custom property that it keys
            data_paths.write(obj, path, placeholder)
    for path, value in still.items():
        data_paths.write(obj, path, value)
    data = obj.animation_data
    bake.own_action, bake.own_slot = own_action(obj)
    bake.own_blending = json.dumps({key: getattr(data, key) for key in _PLAIN}) if data else ""
    versions.assign(obj, bake.action, bake.slot)
    if data:
        for key, value in _PLAIN.items():
            setattr(data, key, value)


def detach_bake(obj: Object) -> None:
    if plays_bake(obj):
        _set_aside(obj, settings(obj).bake)


def _own_blending(block: ID, bake: Any) -> Any:
    shape = {f"{key}?": str if isinstance(x, str) else NUMBER for key, x in _PLAIN.items()}
    return stored_json.read(block, "its own action", bake.own_blending or "{}", shape)


def _set_aside(obj: Object, bake: Any) -> None:
    blending = _own_blending(obj, bake)
    data = obj.animation_data or obj.animation_data_create()
    versions.assign(obj, bake.own_action, bake.own_slot)
    for key, value in blending.items():
        if key in _PLAIN:
            setattr(data, key, value)
    if not (bake.own_blending or data.nla_tracks or data.drivers):
        obj.animation_data_clear()
    bake.own_action = None
    home.restore(obj)


def is_handed_over(obj: Object | Key) -> bool:
    return has_settings(obj) and bool(settings(obj).handed_over)


def is_keyed(obj: Object | Key) -> bool:
    """Whether it plays keys that came from us, and so needs no live poses."""
    return plays_bake(obj) or is_handed_over(obj)


def give_keys(obj: Object) -> None:
    """Have it play the keys of its hand-over. Its earlier action and start are kept for it."""
    own = settings(obj)
    _put_on(obj, own.handed)
    own.handed.action, own.handed_over = None, True


def take_keys_back(obj: Object) -> None:
    """Set aside whatever action the animator has by now, and be as before the hand-over."""
    if is_handed_over(obj):
        own = settings(obj)
        own.handed.action, own.handed.slot = own_action(obj)
        own.handed_over = False
        _set_aside(obj, own.handed)


def unbaked_copy(obj: Object) -> Object:
    """An unlinked copy as the user made it: at its start, with their own animation."""
    copy = obj.copy()
    detach_bake(copy)
    home.restore(copy)
    return copy


def disown(keys: Any) -> None:
    """Make the shape keys of a mesh's copy the user's own again, with no bake."""
    detach_bake(keys)
    take_keys_back(keys)
    home.restore(keys)
    keys.property_unset("behavior")


def digest_of(curves: Iterable[FCurve]) -> str:
    """A digest of all that gives curves their values."""
    digest = hashlib.blake2b(digest_size=12)
    for curve in curves:
        points = curve.keyframe_points
        digest.update(repr((curve.data_path, curve.array_index, curve.mute)).encode())
        buffer, codes = np.empty(2 * len(points), np.float32), np.empty(len(points), np.int32)
        for field in ("co", "handle_left", "handle_right"):
            points.foreach_get(field, buffer)
            digest.update(buffer.tobytes())
        for field in ("interpolation", "easing"):
            points.foreach_get(field, codes)
            digest.update(codes.tobytes())
        digest.update(repr((curve.extrapolation, [*map(plain_values, curve.modifiers)])).encode())
    return digest.hexdigest()


def plain_values(struct: Any, skip: frozenset[str] = frozenset()) -> list[object]:
    """The settings of a constraint, modifier or the like, with data-blocks by name."""
    found: list[object] = []
    for each in struct.bl_rna.properties:
        name = each.identifier
        if (
            each.is_readonly
            or name in skip
            or name in ("active", "is_active", "select", "show_expanded")
        ):
            continue
        value = getattr(struct, name)
        if each.type == "POINTER":
            found.append(value.name if isinstance(value, ID) else None)
        elif getattr(each, "is_array", False):
            found.append(np.array(value).tolist())
        elif each.type != "COLLECTION":
            found.append(sorted(value) if isinstance(value, set) else value)
    return found
