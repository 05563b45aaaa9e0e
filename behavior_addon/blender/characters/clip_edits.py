"""Tell when the keys of a clip that a character was built from have changed.

Blender reports an action for many things besides an edit, such as a new user. So a report only
casts doubt, and a digest of the keys settles it.
"""

from collections import Counter

from bpy.types import Action

from .. import animation, versions

_DIGESTS: dict[int, dict[str, str]] = {}  # by `session_uid` and slot
_DOUBTED: set[int] = set()
_EDITS: Counter[int] = Counter()


def _digest(action: Action, slot: str) -> str:
    span = action.use_frame_range and action.frame_range[:]
    return f"{span} {animation.digest_of(versions.curves_of(action, slot))}"


def watch(action: Action, slot: str) -> None:
    if slot not in (digests := _DIGESTS.setdefault(action.session_uid, {})):
        digests[slot] = _digest(action, slot)


def doubt(action: Action) -> None:
    _DOUBTED.add(action.session_uid)


def doubt_all() -> None:
    """For what Blender does not report: an undo, or what a script does to an idle action."""
    _DOUBTED.update(_DIGESTS)


def count(action: Action) -> int:
    """How often a watched action has been seen to change."""
    if (uid := action.session_uid) in _DOUBTED:
        _DOUBTED.remove(uid)
        known = _DIGESTS.get(uid, {})
        if (now := {slot: _digest(action, slot) for slot in known}) != known:
            _DIGESTS[uid] = now
            _EDITS[uid] += 1
    return _EDITS[uid]
