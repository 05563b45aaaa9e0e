"""The Python API for takes and the shot report."""

from collections.abc import Iterable

import bpy
from bpy.types import Object, Scene

from ...api.notes import rows_named
from ...engine.report import Report
from ...engine.slices import finish
from ...model.problems import Origin
from ..notes.api import add_lock
from ..properties import settings
from ..session import prepared
from . import keeping, reports


def takes(scene: Scene | None = None) -> list[str]:
    return list(settings(scene or bpy.context.scene).takes.keys())


def keep_take(name: str = "", *, scene: Scene | None = None) -> str:
    """Keep the present bake, with its seed, counts and parameters. Gives the take's name."""
    return str(keeping.keep(scene or bpy.context.scene, name).name)


def switch_take(name: str, *, scene: Scene | None = None) -> None:
    """Bring back a take's keys and settings. A bake that is no take yet is kept first."""
    keeping.switch(scene or bpy.context.scene, name)
    reports.forget(scene or bpy.context.scene)


def remove_take(name: str, *, scene: Scene | None = None) -> None:
    keeping.remove(scene or bpy.context.scene, name)


def lock_from_take(
    name: str, actors: Iterable[Object | str], *, scene: Scene | None = None
) -> None:
    """Add a note that locks some actors to what they did in a take."""
    scene = scene or bpy.context.scene
    names = [each if isinstance(each, str) else each.name for each in actors]
    rows = rows_named(prepared(scene).timeline.program.cast, names, Origin(f"Take '{name}'"))
    add_lock(scene, keeping.motion_of(scene, name, rows), f"Lock from {name}")


def report(scene: Scene | None = None) -> Report:
    """Overlaps, stuck actors, missed marks and sliding feet. The sidebar lists them too."""
    return finish(reports.write(scene or bpy.context.scene))
