"""Bone names: in a curve's path, and without the namespace that other programs give them."""

import re

import bpy

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


def bare(name: str) -> str:
    """'Hips' for 'mixamorig:Hips', 'mixamorig7:Hips', 'Rig|Hips' and 'Hips'."""
    return name.replace("|", ":").rpartition(":")[2] or name


def bone_of(path: str) -> str:
    """The bone that a curve's data path leads into, or "" if none."""
    match = _BONE_PATH.match(path)
    return str(bpy.utils.unescape_identifier(match[1])) if match else ""
