"""Have Blender save what we set on the library override of a linked object."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object, PropertyGroup

from .properties import has_settings, settings


def make_editable(objects: Iterable[Object]) -> None:
    """Blender lets a script change an override that is not editable, and then saves none of it."""
    for obj in objects:
        if obj.override_library and obj.override_library.is_system_override:
            obj.override_library.is_system_override = False


def prepare_to_save(objects: Iterable[Object]) -> None:
    """Blender 5 stores an override's settings only in the groups that its reference has too.

    For a missing group it notes a replacement of the whole, which it cannot apply on loading.
    """
    for obj in objects:
        override: Any = obj.override_library
        if override and override.reference and has_settings(obj):
            groups = set(_groups(settings(override.reference), "behavior"))
            for whole in [x for x in override.properties if x.rna_path in groups]:
                override.properties.remove(whole)


def _groups(group: Any, path: str) -> Iterator[str]:
    """Asking for one creates it, in memory only."""
    yield path
    for name in type(group).__annotations__:
        if isinstance(inner := getattr(group, name), PropertyGroup):
            yield from _groups(inner, f"{path}.{name}")
