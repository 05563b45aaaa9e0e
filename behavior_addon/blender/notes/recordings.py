"""A lock's motion in the file.

It is text on an empty mesh of its own, since Blender copies a scene's properties at every edit.
"""

import hashlib
from collections import OrderedDict
from typing import Any

import bpy

from ...engine.notes import storage
from ...engine.notes.note import Recording
from ...model.problems import Origin

_FIELD = "behavior_recording"
_KEPT = 32
_READ: OrderedDict[str, Recording] = OrderedDict()  # by stamp


def store(note: Any, recording: Recording) -> None:
    text = storage.packed(recording)
    note.recording = bpy.data.meshes.new(".Locked Motion")
    note.recording[_FIELD] = text
    note.stamp = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def load(note: Any, origin: Origin) -> Recording:
    """The very same object each time, so that its digest is remembered too."""
    if note.recording is None or note.stamp not in _READ:
        text = note.recording.get(_FIELD, "") if note.recording else ""
        _READ[note.stamp] = storage.unpacked(text, origin)
    _READ.move_to_end(note.stamp)
    while len(_READ) > _KEPT:
        _READ.popitem(last=False)
    return _READ[note.stamp]


def discard(note: Any) -> None:
    """A copy of the scene may still need it."""
    holder, note.recording = note.recording, None
    if holder is not None and not holder.users:
        bpy.data.meshes.remove(holder)
