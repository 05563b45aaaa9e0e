"""Bone names: in a curve's path, and without the namespace that other programs give them."""

import re
from collections.abc import Sequence

import bpy

# Some glTF tools drop or replace the colon of Mixamo's namespace.
_NAMESPACE = re.compile(r".*[:|]|mixamorig\d*_?")
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def bare(name: str) -> str:
    """'Hips' for 'mixamorig:Hips', 'mixamorig7:Hips', 'mixamorig_Hips', 'Rig|Hips' and 'Hips'."""
    prefix = _NAMESPACE.match(name)
    return name[prefix.end() if prefix else 0 :] or name


def bone_of(path: str) -> str:
    """The bone that a curve's data path leads into, or "" if none."""
    match = _BONE_PATH.match(path)
    return str(bpy.utils.unescape_identifier(match[1])) if match else ""


def path_of(bone: str, channel: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(bone)}"].{channel}'


def matched(names: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """For each name that has one, the place of its namesake. The very same name comes first."""
    exact = {name: at for at, name in enumerate(others)}
    pairs = {at: exact[name] for at, name in enumerate(names) if name in exact}
    taken = set(pairs.values())
    free = {bare(x): at for at, x in reversed(list(enumerate(others))) if at not in taken}
    for at, name in enumerate(names):
        if at not in pairs and bare(name) in free:
            pairs[at] = free.pop(bare(name))
    return dict(sorted(pairs.items()))
