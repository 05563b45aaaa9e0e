"""Keep the user's own values of the properties that we write, and put them back.

Before our first write to a property its value goes into the object's `home`, which is saved and
undone with the object. That is the actor's start, whatever frame is showing.
"""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Object

from ..space import rotation_modes
from . import stored_json
from .data_paths import POSE, STORED_VALUES, path_of_mode, read, rotation_path, write
from .properties import has_settings, settings


@lru_cache(maxsize=4096)
def _parsed(kept: str) -> Any:
    """One edit asks for each actor's many times. The lists in it are shared, so leave them be."""
    return stored_json.parsed(kept, STORED_VALUES)


def stored(obj: Object) -> dict[str, Any]:
    kept = has_settings(obj) and settings(obj).home
    if (found := _parsed(kept) if kept else {}) is None:
        stored_json.refuse(obj, "its start")
    values = dict(found)
    mode = values.pop("rotation_mode", None)
    if mode is not None and mode != obj.rotation_mode:
        # On a change of mode Blender converts the pose that is showing, but not the one kept here.
        old, new = path_of_mode(mode), rotation_path(obj)
        if old != new and old in values:
            turn = rotation_modes.to_quaternions(np.array([values.pop(old)]), mode)
            rest = np.zeros((1, len(read(obj, new))))
            values[new] = rotation_modes.continuous(turn[None], obj.rotation_mode, rest)[
                0, 0
            ].tolist()
    return values


def _store(obj: Object, kept: dict[str, Any]) -> None:
    settings(obj).home = json.dumps(kept | {"rotation_mode": getattr(obj, "rotation_mode", None)})


def values(obj: Object, paths: Iterable[str]) -> dict[str, Any]:
    """The user's own values, whether or not we have written over them."""
    kept = stored(obj)
    return {path: kept[path] if path in kept else read(obj, path) for path in paths}


def keep(obj: Object, paths: Iterable[str]) -> None:
    """Get ready to write these properties, and give back any others that we wrote before."""
    kept, wanted = stored(obj), values(obj, paths)
    if kept.keys() != wanted.keys():
        for path in kept.keys() - wanted.keys():
            write(obj, path, kept[path])
        _store(obj, wanted)


def restore(obj: Object) -> None:
    if kept := stored(obj):
        adopt_moves(obj)
        for path, value in (kept | stored(obj)).items():
            write(obj, path, value)
        settings(obj).home = settings(obj).shown = ""


def set_start(obj: Object, start: Mapping[str, Any]) -> None:
    """Change the user's own values, as if they had moved the object on the first frame."""
    kept = stored(obj)
    for path, value in start.items():
        write(obj, path, value)
    if kept:
        _store(obj, kept | {x: read(obj, x) for x in start if x in kept})
        settings(obj).shown = ""


def note_shown(obj: Object, *, first_frame: bool) -> None:
    """Call after writing a pose, so that `adopt_moves` can tell the user's changes from ours."""
    paths = (path for path in stored(obj) if path != POSE)
    shown = json.dumps({path: read(obj, path) for path in paths}) if first_frame else ""
    if settings(obj).shown != shown:
        settings(obj).shown = shown


def adopt_moves(obj: Object) -> None:
    """Take what the user changed while the first frame was showing as the new start."""
    if not (shown := settings(obj).shown):
        return
    written = stored_json.read(obj, "its pose", shown, STORED_VALUES)
    moved = {x: read(obj, x) for x, value in written.items() if read(obj, x) != value}
    if moved:
        _store(obj, stored(obj) | moved)
        note_shown(obj, first_frame=True)
