"""The objects that stand for actors which are created during a shot.

Left to itself each is hidden, and only a pose or a bake shows it. One that the shot no longer needs
is deleted, unless it is part of a bake: then it stays until that bake goes.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from .. import animation, data_paths, home, stored_json
from ..baking import baked_state
from ..properties import has_settings, running_layers, settings
from .bodies import Family, ancestors
from .roster import Roster, call_roll, owner_of

_MARK = "behavior_created"  # on a collection of ours: the key of the actors that it holds
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")


@dataclass(frozen=True)
class Nursery:
    """How to make the objects for one class that one behavior creates."""

    key: str
    name: str
    likeness: str  # objects that were made to another are replaced
    start: Mapping[str, Any]  # the values of some of their properties
    make: Callable[[int, Collection], list[Object]]  # an actor and its parts, given its serial
    parent: Collection  # where their collection goes
    model: Object | None = None  # the user's object that they are copies of


def key_of(layer: Any, class_name: str = "") -> str:
    """With no class, what all of a layer's keys start with."""
    block = layer.id_data
    holder = settings(block).uid if isinstance(block, Object) else "scene"
    return f"{holder} {layer.path_from_id()} {class_name}"


def is_alike(first: str, second: str) -> bool:
    """Of two looks as they are stored. numpy 2 writes `np.float64(1.0)` where numpy 1 has `1.0`."""
    return first == second or _NUMPY.sub(r"\1", first) == _NUMPY.sub(r"\1", second)


def is_created(obj: Object) -> bool:
    """Whether it is a created actor, or hangs from one."""
    return any(has_settings(x) and settings(x).created for x in (obj, *ancestors(obj)))


def cast(
    scene: Scene, nursery: Nursery, serials: Sequence[int], members: list[Object]
) -> list[Object]:
    """An object for each serial, given the `members` that there are. Any others are left over."""
    kept: dict[int, Object] = {}
    outdated, made_to = [], json.dumps({"likeness": nursery.likeness, "start": nursery.start})
    for actor in members:
        own = settings(actor)
        if own.serial in kept:
            _release(actor)
        elif own.serial not in serials:
            continue
        elif own.generated == made_to or is_alike(_likeness_of(actor), nursery.likeness):
            kept[own.serial] = actor
        else:
            outdated.append(actor)
    if outdated:
        baked_state.delete_actors(outdated, Family())
    if missing := [serial for serial in serials if serial not in kept]:
        collection = _collection(scene, nursery)
        kept |= {serial: _made(nursery, serial, collection) for serial in missing}
    for actor in (actor for actor in kept.values() if settings(actor).generated != made_to):
        home.set_start(actor, nursery.start)
        settings(actor).generated = made_to
    return [kept[serial] for serial in serials]


def _likeness_of(actor: Object) -> str:
    made_to = stored_json.read(actor, "its look", settings(actor).generated, {"likeness": str})
    return str(made_to["likeness"])


def _made(nursery: Nursery, serial: int, collection: Collection) -> Object:
    whole = nursery.make(serial, collection)
    for obj in whole:
        settings(obj).when_present = json.dumps(
            {x: getattr(obj, x) for x in data_paths.HIDING_PATHS}
        )
        obj.hide_viewport = obj.hide_render = True
    actor = whole[0]
    actor.name = f"{nursery.name}.{serial:03d}"
    settings(actor).created, settings(actor).serial = nursery.key, serial
    return actor


def _release(duplicate: Object) -> None:
    """The user's duplicate is an ordinary object from now on, and stays as it is showing."""
    for obj in (duplicate, *Family().below(duplicate)):
        if has_settings(obj) and settings(obj).when_present:
            obj.property_unset("behavior")


def _collection(scene: Scene, nursery: Nursery) -> Collection:
    ours = (x for x in scene.collection.children_recursive if x.get(_MARK) == nursery.key)
    if (
        collection := next((x for x in ours if not (x.library or x.override_library)), None)
    ) is None:
        collection = bpy.data.collections.new(f"{nursery.name} Actors")
        collection[_MARK] = nursery.key
        nursery.parent.children.link(collection)
    return collection


def delete(scene: Scene, actors: list[Object]) -> None:
    """With their bakes, and the collections that this empties. Linked ones stay."""
    if actors := [actor for actor in actors if not actor.library]:
        baked_state.delete_actors(actors, Family())
        ours = (x for x in scene.collection.children_recursive if x.get(_MARK))
        bpy.data.batch_remove([x for x in ours if not (x.objects or x.children)])


def left_over(roll: Roster, in_use: Iterable[Object]) -> list[Object]:
    needed = set(in_use)
    return [actor for members in roll.created.values() for actor in members if actor not in needed]


def dismiss(scene: Scene, actors: Iterable[Object]) -> None:
    delete(scene, [actor for actor in actors if not animation.has_bake(actor)])


def dismiss_orphans(scene: Scene) -> None:
    """Those whose behavior no longer runs. This needs no simulation, so it can be done at once."""
    roll = call_roll(scene)
    running = tuple(key_of(x) for block in roll.holders(scene) for x in running_layers(block))
    orphans = (members for key, members in roll.created.items() if not key.startswith(running))
    dismiss(scene, (actor for members in orphans for actor in members))


def belonging_to(roll: Roster, objects: Iterable[Object]) -> list[Object]:
    """The actors created by the populations or scene texts that these objects are part of."""
    if not roll.created:
        return []
    makers = {_maker(x) for obj in objects for x in (obj, *ancestors(obj))}
    return [x for members in roll.created.values() if _maker(members[0]) in makers for x in members]


def _maker(obj: Object) -> object:
    troupe = has_settings(obj) and settings(obj).troupe
    return troupe.partition("/")[0] if troupe else owner_of(obj)
