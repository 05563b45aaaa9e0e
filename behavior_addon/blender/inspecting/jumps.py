"""The button that leads from a reason to its node, its line of text or its note."""

from dataclasses import dataclass

import bpy
from bpy.types import Scene

from ...model.problems import Origin
from ..notes import stored


@dataclass(frozen=True)
class Jump:
    operator: str  # in `bpy.ops.behavior`
    icon: str
    properties: dict[str, str | int]


def jump_to(scene: Scene, origin: Origin) -> Jump | None:
    if origin.node:
        return Jump("edit", "NODETREE", {"tree": origin.source, "node": origin.node})
    if origin.line and origin.source in bpy.data.texts:
        return Jump("edit", "TEXT", {"text": origin.source, "line": origin.line})
    for at, note in enumerate(stored.notes_of(scene)):
        if stored.origin_of(note) == origin:
            return Jump("show_note", "GREASEPENCIL", {"index": at})
    return None
