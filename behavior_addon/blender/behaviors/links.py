"""What a slot, a name or a note points at: an object or a collection."""

from typing import Any

from bpy.types import Collection, Object

from ...model.problems import BehaviorError, Origin


def point(link: Any, target: Object | Collection | None) -> None:
    if not isinstance(target, Object | Collection | None):
        message = f"The slot '{link.name}' cannot take {target!r}. Give an object or a collection."
        raise BehaviorError(Origin(link.id_data.name), message)
    link.use_collection = isinstance(target, Collection)
    link.collection, link.object = (target, None) if link.use_collection else (None, target)


def target_of(link: Any) -> Object | Collection | None:
    target: Object | Collection | None = link.collection if link.use_collection else link.object
    return target
