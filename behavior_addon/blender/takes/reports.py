"""The shot report that the sidebar lists, and going to one of its rows."""

from collections.abc import Generator
from typing import Any

import bpy
from bpy.types import Scene

from ...engine.report import Report, reporting
from ..instances import promoting
from ..properties import settings
from ..session import prepared
from ..ui.selection import select_only


def write(scene: Scene, frames: range | None = None) -> Generator[float, None, Report]:
    timeline, own = prepared(scene).timeline, settings(scene)
    report = yield from reporting(timeline, frames or timeline.timing.frames)
    forget(scene)
    own.report = str(report)
    for flaw in report.flaws:
        row = own.flaws.add()
        row.name, row.kind, row.frame, row.message = flaw.actor, flaw.kind, flaw.frame, flaw.message
    return report


def forget(scene: Scene) -> None:
    settings(scene).flaws.clear()
    settings(scene).report = ""


def go_to(scene: Scene, index: int) -> None:
    row = settings(scene).flaws[index]
    show_actor(scene, row.name, row.frame)


def show_actor(scene: Scene, name: str, frame: int) -> None:
    """Select an actor, or pick it in its crowd, and show a frame."""
    setup = prepared(scene)
    actor: Any = scene.objects.get(name)
    if actor not in setup.reading.rows:
        crowd, serial = promoting.find(setup, name)
        actor, settings(crowd.holder).crowd.picked = crowd.holder, serial
    scene.frame_set(frame)
    select_only(bpy.context.view_layer, actor)
