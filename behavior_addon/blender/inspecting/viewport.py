"""Draw the 3D view's overlays that are switched on, as far as their frame is known."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...space.arrays import Floats
from ..properties import settings
from ..session import session_of
from ..units import metres_per_unit
from . import toggles
from .asking import active_row, ask, inspector_of
from .brush import Brush
from .sketch import Sketch

_REPLAYED = ("cones", "neighbours", "arrows", "forces")  # the later lie over the earlier


def draw() -> None:
    context: Any = bpy.context
    own = toggles.of(context)
    shown = [name for name in toggles.OVERLAYS if name != "lanes" and getattr(own, name)]
    if shown and context.space_data.overlay.show_overlays:
        brush = Brush(context.region.width, context.region.height)
        paint(context, shown, brush, np.array(context.region_data.perspective_matrix))


def paint(context: Context, shown: Collection[str], brush: Brush, view: Floats) -> None:
    """`view` takes Blender's units to clip space."""
    scene = context.scene
    inspector = inspector_of(scene)
    if inspector is None or (session_of(scene).stale and settings(scene).show == "BAKED"):
        return
    frame, row = inspector.timeline.clamp(scene.frame_current), active_row(context)
    if (poses := inspector.timeline.cached(frame)) is None:
        inspector.wants_poses = True
        ask()
        return
    if not poses.present.any():
        return
    row = row if row is not None and poses.present[row] else None
    replayed = [x for x in _REPLAYED if x in shown and (row is not None or x not in toggles.OF_ONE)]
    testimony = inspector.testimony(row or 0, frame) if replayed else None
    if inspector.wants_replay:
        ask()
    with np.errstate(all="ignore"):  # what is behind the eye is NaN
        matrix = view / np.array([*[metres_per_unit(scene)] * 3, 1.0], np.float64)
        sketch = Sketch(brush, matrix, inspector, poses, row)
        if "trails" in shown:
            sketch.trails(frame)
        for name in replayed if testimony else ():
            getattr(sketch, name)(testimony)
        if "labels" in shown or "colors" in shown:
            sketch.states(labels="labels" in shown, colors="colors" in shown)
        sketch.finish()
