"""Order an FBX file's top-level objects so that Blender reads all its skins back.

Skinned meshes are always at the top level. The importer moves each under its armature while it
walks that level, so one that comes before its armature makes it skip the next character. The
exporter sorts by name, so the order can be changed only in the file.
"""

import re
from pathlib import Path

# In binary FBX a record is its name's length and its name, then a type letter before each value.
_MESH = re.compile(rb"\x05ModelL(.{8})S.{4}[^\0]*\0\x01ModelS\x04\0\0\0Mesh", re.DOTALL)
_TOP_LEVEL = re.compile(rb"\x01CS\x02\0\0\0OOL(.{8})L\0{8}", re.DOTALL)


def put_meshes_last(path: Path) -> None:
    """Only ids of one size change places, so every offset in the file still holds."""
    content = path.read_bytes()
    meshes, links = set(_MESH.findall(content)), list(_TOP_LEVEL.finditer(content))
    ordered = sorted((link[1] for link in links), key=meshes.__contains__)
    with path.open("r+b") as file:
        for link, model in zip(links, ordered, strict=True):
            file.seek(link.start(1))
            file.write(model)
