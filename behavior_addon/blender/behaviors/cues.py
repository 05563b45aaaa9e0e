"""Cues: the timeline markers whose names a running text mentions."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from bpy.types import Scene, TimelineMarker

from ...model.document import Document
from ...model.problems import BehaviorError, Origin, suggest
from .. import stored_json
from ..actors.roster import Roster, call_roll
from ..properties import running_layers, source_of
from ..stored_json import NUMBER
from ..units import shot_frames
from . import sources

Cues = tuple[tuple[int, str], ...]  # frame and name, in firing order
_LONGEST_NAME = 63  # bytes in a marker's name


def _documents(scene: Scene, roll: Roster) -> Iterator[Document]:
    layers = (layer for block in roll.holders(scene) for layer in running_layers(block))
    for source in dict.fromkeys(map(source_of, layers)):
        with suppress(BehaviorError):  # reading the scene reports it
            yield sources.read(source)[0]


def mentioned(scene: Scene, roll: Roster, *, marked_only: bool = False) -> list[str]:
    """The events that a marker can fire, or only those that are written with the word `cue`."""
    documents = _documents(scene, roll)
    return list(dict.fromkeys(x for each in documents for x in each.cues(marked_only=marked_only)))


def placed(scene: Scene, roll: Roster) -> Cues:
    """The markers that can change the shot. Those on one frame fire in the order of their names."""
    if not scene.timeline_markers:
        return ()
    names, frames = set(mentioned(scene, roll)), shot_frames(scene)
    markers = ((marker.frame, marker.name) for marker in scene.timeline_markers)
    return tuple(sorted(cue for cue in markers if cue[1] in names and cue[0] in frames))


def offered(scene: Scene, roll: Roster) -> list[str]:
    """The names that get a button. The threads' own events get one only once they have a marker."""
    names = mentioned(scene, roll, marked_only=True) + [name for _, name in placed(scene, roll)]
    return list(dict.fromkeys(names))


def fire(scene: Scene, name: str, frame: int) -> TimelineMarker:
    """Leave a cue's marker on a frame, unless it has one there."""
    roll, frames = call_roll(scene), shot_frames(scene)
    if name not in (known := mentioned(scene, roll)):
        mend = suggest(name, known, f"In a thread, write: wait for cue {name}")
        raise BehaviorError(Origin(scene.name), f"No running text has a cue '{name}'. {mend}")
    if frame not in frames:
        message = f"A cue on frame {frame} would never fire. Use {frames[0]} to {frames[-1]}."
        raise BehaviorError(Origin(scene.name), message)
    refuse_long_names([name], Origin(scene.name))
    marker = _marker_at(scene, frame, name)
    return _new_marker(scene, frame, name) if marker is None else marker


def refuse_long_names(names: Iterable[str], origin: Origin) -> None:
    for name in (name for name in names if len(name.encode()) > _LONGEST_NAME):
        message = f"The cue '{name}' does not fit on a marker. Shorten it to {_LONGEST_NAME} bytes."
        raise BehaviorError(origin, message)


def replace_sets(scene: Scene, layer: Any, cues: Iterable[tuple[int, str]]) -> None:
    """Put these in place of the markers that a scene text's set made.

    A marker can hold no tag in Blender 5, so one that was moved or renamed counts as the user's.
    """
    markers = scene.timeline_markers
    made = stored_json.read(
        scene,
        f"the markers of {layer.name}",
        layer.markers or "[]",
        [(NUMBER, str)],
        "Open an earlier save.",
    )
    for frame, name in made:
        if (marker := _marker_at(scene, frame, name)) is not None:
            markers.remove(marker)
    new = [cue for cue in cues if _marker_at(scene, *cue) is None]
    for cue in new:
        _new_marker(scene, *cue)
    layer.markers = json.dumps(new)


def _marker_at(scene: Scene, frame: int, name: str) -> TimelineMarker | None:
    return next((x for x in scene.timeline_markers if (x.frame, x.name) == (frame, name)), None)


def _new_marker(scene: Scene, frame: int, name: str) -> TimelineMarker:
    marker = scene.timeline_markers.new(name, frame=frame)
    marker.select = False
    return marker
