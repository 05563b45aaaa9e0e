"""Lanes in the timeline, for the selected actor's states and relations."""

from typing import Any

import bpy
from bpy.types import Context

from ...engine.reasons.spans import Lane
from . import toggles
from .asking import active_row, ask, inspector_of
from .brush import Brush
from .colors import DARK, WHITE, Color, Palette

_BOTTOM, _MARKERS, _RULER, _HEIGHT = 21, 42, 24, 15  # pixels; above the bar of cached frames
_PAD = 3
_SUSPENDED: Color = (0.55, 0.55, 0.55)


def have_room(context: Context) -> bool:
    """Whether some timeline is tall enough for one lane."""
    least = (_RULER + _HEIGHT) * context.preferences.system.ui_scale
    areas = (x for window in context.window_manager.windows for x in window.screen.areas)
    regions = (x for area in areas if area.ui_type == "TIMELINE" for x in area.regions)
    return any(x.type == "WINDOW" and x.height >= least for x in regions)


def draw() -> None:
    context: Any = bpy.context
    if not toggles.of(context).lanes or context.area.ui_type != "TIMELINE":
        return
    inspector, row = inspector_of(context.scene), active_row(context)
    if inspector is None or row is None:
        return
    frame = inspector.timeline.clamp(context.scene.frame_current)
    inspector.wants_poses |= inspector.timeline.cached(frame) is None
    inspector.wants_lanes = not inspector.has_looked_ahead
    if inspector.wants_poses or inspector.wants_lanes:
        ask()
    lanes, brush = inspector.lanes(row), Brush(context.region.width, context.region.height)
    top, step = brush.size[1] - _RULER * brush.scale, _HEIGHT * brush.scale
    floor = (_MARKERS if context.scene.timeline_markers else _BOTTOM) * brush.scale
    room = max(int((top - floor) // step), 1)
    shown = sorted(lanes, key=_dullness)[:room] if len(lanes) > room else lanes
    titles = [lane.name for lane in shown]
    if len(lanes) > room:
        titles[-1] += f" (+{len(lanes) - room})"
    pad, view = _PAD * brush.scale, context.region.view2d
    edge = max(map(brush.measure, titles), default=0) + 2 * pad
    for at, (lane, title) in enumerate(zip(shown, titles, strict=True), 1):
        low = top - at * step
        _spans(brush, view, lane, complex(edge, low), inspector.palette)
        brush.box(complex(0, low), complex(edge, low + step), DARK, 0.8)
        brush.text(title, complex(pad, low + pad), WHITE)


def _dullness(lane: Lane) -> int:
    """Where there is not room for all, those that change most are shown."""
    return -sum(not span.is_suspended for span in lane.spans)


def _spans(brush: Brush, view: Any, lane: Lane, corner: complex, palette: Palette) -> None:
    """`corner` is the lower right one of the lane's title."""
    edge, low, pad = corner.real, corner.imag, _PAD * brush.scale
    high = low + (_HEIGHT - 1) * brush.scale
    for span in lane.spans:
        # What shows on a frame began during the one before.
        left, right = (
            view.view_to_region(x, 0, clip=False)[0] for x in (span.first - 1, span.last)
        )
        if right < 0 or left > brush.size[0]:
            continue
        color = _SUSPENDED if span.is_suspended else palette.state(span.name)
        brush.box(complex(left, low), complex(max(right - 1, left + 1), high), color, 0.85)
        text, start = "suspended" if span.is_suspended else span.name, max(left, edge) + pad
        if start + brush.measure(text) < right:
            brush.text(text, complex(start, low + pad), DARK)
