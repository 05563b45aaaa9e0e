"""Which objects make up a character, under names that its copies share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from bpy.types import ID, ArmatureModifier, Object

from .. import animation
from ..actors.bodies import Family, ancestors
from ..properties import has_settings, is_character, settings

ROOT = "."
STILL = "(still parts)"  # no member, but a joint for the meshes that no clip moves
SHAPES = " shapes"  # after a mesh's name: its shape keys


def model_of(actor: Object) -> Object | None:
    """The object that holds an actor's character: itself, or what it was copied from."""
    if not has_settings(actor):
        return None
    candidates = actor, settings(actor).model or settings(actor).owner
    return next((x for x in candidates if x is not None and is_character(x)), None)


def rigs_of(skin: Object) -> list[Object]:
    return [x.object for x in skin.modifiers if isinstance(x, ArmatureModifier) and x.object]


def root_for(obj: Object, family: Family) -> Object:
    """The object to move, for a click on any part of a character."""
    line = [obj, *ancestors(obj)]
    for each in line:
        if is_character(each) or (has_settings(each) and settings(each).uid):
            return each
    rigs = [*rigs_of(obj), *(x for x in line if x.type == "ARMATURE")]
    if not rigs and any(x.type == "ARMATURE" for x in family.below(obj)):
        return obj
    if not rigs:
        return _top_of_parts(line, family)
    line = [rigs[0], *ancestors(rigs[0])]
    skins = {x for x in family.below(line[-1]) if rigs[0] in rigs_of(x)}
    return next(x for x in line if skins <= set(family.below(x)))


def _top_of_parts(line: list[Object], family: Family) -> Object:
    """For parented objects: the lowest of a line that holds all the parts that its clips move."""
    if line[0].type == "EMPTY" and not animation.is_animated(line[0]):
        return line[0]
    moved = [at for at, x in enumerate(line) if animation.is_animated(x)]
    top = line[min(moved[-1] + 1, len(line) - 1)] if moved else line[0]
    for above in ancestors(top):
        own = {top, *family.below(top)}
        clips = _clips_of(own)
        others = _clips_of(x for x in family.below(above) if x not in own)
        if clips & others or not clips:
            top = above
    return top


def _clips_of(objects: Iterable[Object]) -> set[object]:
    """What ties parts together: an action that they share, or the name of an NLA track."""
    blocks = [x for obj in objects for x in (obj, animation.shape_keys_of(obj)) if x]
    actions = filter(None, (animation.own_action(x)[0] for x in blocks))
    tracks = (y for x in blocks if x.animation_data for y in x.animation_data.nla_tracks)
    return {*actions, *(track.name for track in tracks)}


def members_of(root: Object, family: Family) -> dict[str, Any]:
    """Objects, each after its parent, and their shape keys. Names lose their numbers."""
    found: dict[str, ID] = {ROOT: root}
    seen: Counter[str] = Counter()
    for obj in family.below(root):
        stem = re.sub(r"(\.\d{3,})+$", "", obj.name)
        seen[stem] += 1
        found[stem if seen[stem] == 1 else f"{stem} {seen[stem]}"] = obj
    shapes = {f"{name}{SHAPES}": animation.shape_keys_of(obj) for name, obj in found.items()}
    return found | {name: keys for name, keys in shapes.items() if keys is not None}


def loose_skins(members: Mapping[str, Any]) -> list[Object]:
    """The meshes that a character's armatures deform, but that do not hang from it."""
    own = set(members.values())
    scenes = members[ROOT].users_scene
    others = (x for scene in scenes for x in scene.objects if x.modifiers and x not in own)
    return [x for x in others if not own.isdisjoint(rigs_of(x))]


def recognised(found: dict[str, Any], armatures: list[str]) -> dict[str, Any]:
    """The members, with a lone armature under its old name if it has been renamed."""
    rigs = [name for name, x in found.items() if getattr(x, "type", "") == "ARMATURE"]
    if len(armatures) == len(rigs) == 1:
        return {armatures[0] if name == rigs[0] else name: x for name, x in found.items()}
    return found
