"""A hand-over remembers its keys, since a lower count or Regenerate deletes an actor's objects."""

import json
from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene

from ...engine.cast import Cast
from ...engine.notes import note as n
from ...engine.notes.note import Identity
from ...model.problems import Problem
from .. import animation, stored_json
from ..baking import baked_state
from ..properties import settings
from ..reading.result import Reading
from . import stored

_FIELDS = ("action", "slot", "paths", "still")


def blocks_of(reading: Reading, actor: Object) -> dict[str, Any]:
    """Its objects and their shape keys, by names that hold for a new copy of it too."""
    found = {}
    for obj in (actor, *reading.family.below(actor)):
        name = "" if obj == actor else obj.name
        found[f"object {name}"] = obj
        if (keys := animation.shape_keys_of(obj)) is not None:
            found[f"shape keys {name}"] = keys
    return found


def give(note: Any, actor: Identity, name: str, block: Any) -> None:
    """Make a block's bake the user's own action."""
    animation.detach_bake(block)
    entry, own = note.keys_given.add(), settings(block)
    entry.name = json.dumps([actor, name])
    _copy(own.bake, entry)
    own.property_unset("bake")
    entry.action.name = f"{block.name} Keys"
    _put_on(note, entry, block)


def give_again(scene: Scene, reading: Reading, cast: Cast) -> bool:
    """To actors whose objects were made anew. True if there were any."""
    objects = dict(zip(reading.object_rows.tolist(), reading.objects, strict=True))
    gave = False
    for note, entry, row, name in _entries(scene, cast):
        if row not in objects or (block := blocks_of(reading, objects[row]).get(name)) is None:
            continue
        if not animation.is_handed_over(block):
            baked_state.take_off([block])
            _put_on(note, entry, block)
            gave = True
        elif settings(block).handed_by == note.number:
            _follow(entry, block)
    return gave


def warnings(scene: Scene, reading: Reading, cast: Cast) -> list[Problem]:
    found = {
        (note.name, row): None
        for note, _, row, _ in _entries(scene, cast)
        if reading.instanced[row]
    }
    return [
        Problem(
            n.Note(name, n.HAND_OVER).origin,
            f"'{cast.names[row]}' is an instance now, and cannot play its keys. Promote it.",
            "warning",
        )
        for name, row in found
    ]


def _entries(scene: Scene, cast: Cast) -> Iterator[tuple[Any, Any, int, str]]:
    for note in stored.heeded(scene):
        for entry in note.keys_given:
            (key, serial), name = stored_json.read(
                stored.origin_of(note), "its keys", entry.name, ((int, int), str)
            )
            if (row := int(cast.rows_with([(key, serial)])[0])) >= 0:
                yield note, entry, row, name


def _put_on(note: Any, entry: Any, block: Any) -> None:
    own = settings(block)
    if own.handed.action not in (None, entry.action):  # set aside by a muted hand-over
        own.handed.action.use_fake_user = True
    _copy(entry, own.handed)
    own.handed_by = note.number
    animation.give_keys(block)


def _follow(entry: Any, block: Any) -> None:
    """The animator may have put another action in its place."""
    if (own := animation.own_action(block)) != (entry.action, entry.slot):
        entry.action, entry.slot = own


def _copy(source: Any, target: Any) -> None:
    for field in _FIELDS:
        setattr(target, field, getattr(source, field))
