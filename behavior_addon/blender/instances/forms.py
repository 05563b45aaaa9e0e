"""Whether a population is objects or instances, and which of its objects must stay objects."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from .. import animation
from ..actors.bodies import Family
from ..actors.copies import POSE_PATHS
from ..baking import baked_state
from ..properties import has_settings, settings
from .stored import AUTO, INSTANCES, MOST_OBJECTS


def is_instanced(choice: Any, count: int, objects: int) -> bool:
    """For a population that has so many objects now. `choice` is whatever has the `form`.

    Where nobody has chosen, a large population that is already objects stays so.
    """
    if choice.form != AUTO:
        return choice.form == INSTANCES and count > 1
    return count > MOST_OBJECTS and (objects <= MOST_OBJECTS or choice.is_property_set("form"))


def spared(actors: Iterable[Object]) -> set[Object]:
    """Those that were promoted, or hold something of the user's that an instance could not."""
    actors = list(actors)
    kept = {actor for actor in actors if settings(actor).promoted}
    if not (others := [actor for actor in actors if actor not in kept]):
        return kept
    family = Family()
    wholes = {actor: [actor, *family.below(actor)] for actor in others}
    everything = [part for whole in wholes.values() for part in whole]
    users: Any = bpy.data.user_map(subset=everything)
    edited = set(baked_state.edited_objects(everything))
    pointed_at = {x.object for scene in bpy.data.scenes for x in _links(scene)}
    for actor, whole in wholes.items():
        inside = {*whole, *map(animation.shape_keys_of, whole)}
        outside = {user for part in whole for user in users[part]} - inside
        if (
            actor.parent
            or actor.constraints
            or any(x.data_path in POSE_PATHS for x in _curves(actor))
            or any(not (has_settings(x) and settings(x).is_part) for x in whole[1:])
            or any(map(_has_own_action, whole))
            or not edited.isdisjoint(whole)
            or not pointed_at.isdisjoint(whole)
            or any(not isinstance(user, Collection | Scene) for user in outside)
        ):
            kept.add(actor)
    return kept


def thin_out(actors: Iterable[Object]) -> list[Object]:
    """Delete the objects that instances can stand for. Gives the rest, which count as promoted."""
    kept = spared(actors := list(actors))
    if going := [actor for actor in actors if actor not in kept]:
        baked_state.delete_actors(going, Family())
    for actor in (actor for actor in kept if not settings(actor).promoted):
        settings(actor).promoted = True
    return [actor for actor in actors if actor in kept]


def _curves(obj: Object) -> list[Any]:
    return [*animation.own_curves(obj), *animation.indirect_curves(obj)]


def _has_own_action(obj: Object) -> bool:
    """One that it does not share with its original and the other copies."""
    action = animation.own_action(obj)[0]
    return action is not None and action.users - action.use_fake_user == 1


def _links(scene: Scene) -> list[Any]:
    layers = settings(scene).layers if has_settings(scene) else ()
    return [link for layer in layers for link in (*layer.slots, *layer.links)]
