"""The bakes that objects hold: whether the user edited them, and taking them off."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Key, Object, Scene

from ...model.problems import BehaviorError, Problem
from .. import animation, keys, versions
from ..actors.bodies import Family
from ..actors.roster import call_roll
from ..instances import holders
from ..properties import has_settings, settings


def stamp(obj: Object, checksums: Iterable[int] | None = None) -> None:
    """Note a bake's keys as ours, so that later changes count as the user's edits.

    Whoever wrote all its curves can give their `checksums`, which saves reading them back.
    """
    settings(obj).bake.stamp = _keys_digest(obj) if checksums is None else str(sum(checksums))


def _keys_digest(obj: Object) -> str:
    stored, total = settings(obj).bake, 0
    for curve in versions.curves_of(stored.action, stored.slot):
        total += keys.read(curve).checksum
        if curve.mute or curve.modifiers or curve.extrapolation != "CONSTANT":
            total += int(animation.digest_of([curve]), 16)
    return str(total)


def keeps_linked_bake(obj: Object) -> bool:
    """A linked object's bake is its own file's business: we neither judge nor replace it."""
    return obj.library is not None and animation.has_bake(obj)


def baked_objects(scene: Scene) -> list[Object]:
    """But for linked ones."""
    blocks = animation.with_shape_keys(scene.objects)
    return [x for x in blocks if animation.has_bake(x) and not x.library]


def damage_in(scene: Scene) -> list[Problem]:
    """A warning of the first bake that should be playing, and could not be put on."""
    try:
        for obj in baked_objects(scene) if settings(scene).show == "BAKED" else ():
            if not animation.plays_bake(obj):
                animation.paths_and_still(obj, settings(obj).bake)
    except BehaviorError as error:
        return [replace(error.problem, severity="warning")]
    return []


def edited_objects(objects: Iterable[Object]) -> list[Object]:
    return [
        x for x in objects if animation.has_bake(x) and settings(x).bake.stamp != _keys_digest(x)
    ]


def covers(obj: Object, frames: range) -> bool:
    """Whether an object's bake has keys from the first of these frames to the last."""
    stored = settings(obj).bake
    spans = [
        x.range()[:]
        for x in versions.curves_of(stored.action, stored.slot)
        if x.data_path == "location"
    ]
    return all(first <= frames[0] and last >= frames[-1] for first, last in spans)


def plays_keys_throughout(scene: Scene) -> bool:
    """Whether every frame of the scene can be shown with nothing simulated."""
    roll, frames = call_roll(scene), range(scene.frame_start, scene.frame_end + 1)
    groups = [x for owner, x in roll.populations.items() if settings(owner).uid not in roll.crowds]
    actors = [obj for group in (*groups, *roll.troupes.values()) for obj in group]
    return (
        settings(scene).show == "BAKED"
        and all(animation.is_keyed(obj) for obj in actors)
        and all(covers(obj, frames) for obj in actors if animation.plays_bake(obj))
        and all(holders.covers(holder, frames) for holder in roll.crowds.values())
    )


def take_off(objects: list[Object], unedited: Iterable[Object] = ()) -> None:
    """Remove bakes. One that the user edited stays in the file as a spare action."""
    edited, actions = set(edited_objects(set(objects).difference(unedited))), set()
    for obj in (obj for obj in objects if animation.has_bake(obj)):
        action = settings(obj).bake.action
        animation.detach_bake(obj)
        settings(obj).property_unset("bake")
        if obj in edited:
            action.name, action.use_fake_user = f"{obj.name} Edited Bake", True
        actions.add(action)
    bpy.data.batch_remove([action for action in actions if action.users == 0])


def delete_actors(roots: list[Object], family: Family) -> None:
    """Delete actors that we made, with their parts and bakes. What the user attached stays."""
    below = [obj for root in roots for obj in family.below(root)]
    ours = {*roots, *(obj for obj in below if has_settings(obj) and settings(obj).is_part)}
    own_keys: Any = (
        x for x in animation.with_shape_keys(below) if isinstance(x, Key) and x.user.users == 1
    )
    take_off([*roots, *below, *own_keys])
    for obj in [obj for obj in below if obj not in ours and obj.parent in ours]:
        world = obj.matrix_world.copy()
        obj.parent = None
        obj.matrix_world = world
    bpy.data.batch_remove(list(ours))
