"""Find the actions that are a character's clips, however an importer left them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Key, Object

from .. import animation, data_paths, versions
from ..properties import has_settings, settings
from .bone_names import bare, bone_of
from .members import ROOT, SHAPES

_UNTITLED = re.compile(r"NlaTrack|\[Action Stash\]")
_LAYERS = ("Base Layer", "BaseLayer", "Layer0")
_FITS = 0.8  # the share of an action's bones that a rig must have


class Source(NamedTuple):
    member: str
    action: Action
    slot: str


def find_clips(members: Mapping[str, Any]) -> dict[str, list[Source]]:
    """Its own actions and those that nobody uses; failing both, other rigs' that fit it."""
    clips: dict[str, list[Source]] = {}
    taken: set[tuple[Action, str]] = set()
    stems = {block.name for block in members.values()} | set(members)

    def add(name: str, source: Source) -> None:
        if source[1:] not in taken and versions.curves_of(source.action, source.slot):
            taken.add(source[1:])
            while any(x.member == source.member for x in clips.get(name, ())):
                name += "'"
            clips.setdefault(name, []).append(source)

    for member, block in members.items():
        for title, action, slot in _held_by(block):
            add(title or title_of(action, stems), Source(member, action, slot))
    others = [x for x in _animated_blocks() if x not in members.values()]
    in_use = {action for block in others for _, action, _ in _held_by(block)}
    bakes = {settings(x).bake.action for x in _animated_blocks() if has_settings(x)}
    loose = [x for x in bpy.data.actions if x not in bakes and not x.name.endswith("Edited Bake")]
    for among in ([x for x in loose if x not in in_use], loose):
        for action in among:
            for source in sources_in(action, members):
                add(title_of(action, stems), source)
        if clips := {name: x for name, x in clips.items() if any(map(_moves_a_joint, x))}:
            break
    return dict(sorted(clips.items(), key=lambda each: each[0].lower()))


def _animated_blocks() -> list[Any]:
    return [
        x for x in (*bpy.data.objects, *bpy.data.shape_keys) if x.animation_data or has_settings(x)
    ]


def _held_by(block: Any) -> Iterator[tuple[str, Action, str]]:
    """With the name of each one's NLA track, where that is the clip's."""
    for track in block.animation_data.nla_tracks if block.animation_data else ():
        is_titled = len(track.strips) == 1 and not _UNTITLED.match(track.name)
        for strip in (x for x in track.strips if x.action):
            title = re.sub(r"\.\d{3}$", "", track.name) if is_titled else ""
            yield title, strip.action, versions.slot_of(strip)
    action, slot = animation.own_action(block)
    if action is not None:
        yield "", action, slot or next(iter(versions.slots_of(action)), "")


def title_of(action: Action, owners: set[str]) -> str:
    """`Armature|Walk|Base Layer.001` is Walk."""
    parts = re.sub(r"\.\d{3}$", "", action.name).split("|")
    return "|".join(x for x in parts if x not in owners and x not in _LAYERS) or parts[-1]


def _moves_a_joint(source: Source) -> bool:
    paths = (x.data_path for x in versions.curves_of(source.action, source.slot))
    own = () if source.member == ROOT else data_paths.TRANSFORM_PATHS
    return any(x.startswith(("pose.bones", "key_blocks")) or x in own for x in paths)


def missing_bones(rig: Object, action: Action, slot: str) -> tuple[list[str], int]:
    """The bones that an action moves and a rig lacks, and how many it moves."""
    moved = dict.fromkeys(
        filter(None, (bone_of(x.data_path) for x in versions.curves_of(action, slot)))
    )
    known = {bare(bone.name) for bone in rig.pose.bones}
    return [name for name in moved if bare(name) not in known], len(moved)


def sources_in(action: Action, members: Mapping[str, Any]) -> Iterator[Source]:
    """Bones tell which armature a slot is for. Anything else has to be named by it."""
    for slot in versions.slots_of(action):
        named = {slot[2:], action.name.partition("|")[0]}
        paths = [curve.data_path for curve in versions.curves_of(action, slot)]
        for member, block in members.items():
            if isinstance(block, Key):
                is_named = not named.isdisjoint((block.name, member.removesuffix(SHAPES)))
                fits = is_named and any(x.startswith("key_blocks") for x in paths)
            elif block.pose:
                missing, moved = missing_bones(block, action, slot)
                fits = moved > 0 and len(missing) <= (1 - _FITS) * moved
            else:
                fits = block.name in named and not set(paths).isdisjoint(data_paths.TRANSFORM_PATHS)
            if fits:
                yield Source(member, action, slot)
                break
